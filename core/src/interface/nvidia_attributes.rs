//! Where NVIDIA chips keep the values that pass between stages, as byte addresses.

use crate::interface::Attribute;
#[cfg(any(feature = "any-nvidia", feature = "dksh"))]
use crate::interface::SystemValue;

/// Runs of attributes at consecutive addresses: the first, how many, and its address.
const RUNS: [(Attribute, usize, u32); 9] = [
    (Attribute::GENERIC, 4 * Attribute::LOCATIONS as usize, 0x80),
    (Attribute::POSITION, 4, 0x70),
    // Followed by the layer, the viewport and the point size.
    (Attribute::PRIMITIVE_ID, 4, 0x60),
    (Attribute::DISTANCE, Attribute::DISTANCES as usize, 0x2c0),
    (Attribute::POINT_COORD, 2, 0x2e0),
    (Attribute::VIEWPORT_MASK, 1, 0x3a0),
    (Attribute::TESS_OUTER, 4, 0),
    (Attribute::TESS_INNER, 2, 0x10),
    (Attribute::PATCH, 4 * Attribute::LOCATIONS as usize, 0x20),
];

/// The address of an attribute. Those of a patch are a space of their own, which overlaps the
/// vertices'. Depth and the sample mask have none: they leave in registers.
pub fn attribute_address(attribute: Attribute) -> Option<u32> {
    RUNS.iter().find_map(|&(first, count, address)| {
        let word = attribute.index().checked_sub(first.index())?;
        (word < count).then(|| address + 4 * word as u32)
    })
}

/// The address of a system value that arrives as an attribute.
#[cfg(any(feature = "any-nvidia", feature = "dksh"))]
pub fn system_value_address(value: SystemValue) -> Option<u32> {
    match value {
        SystemValue::PrimitiveId => attribute_address(Attribute::PRIMITIVE_ID),
        // These two lie among the outputs.
        SystemValue::TessCoordU => Some(0x2f0),
        SystemValue::TessCoordV => Some(0x2f4),
        SystemValue::InstanceId => Some(0x2f8),
        SystemValue::VertexIndex => Some(0x2fc),
        SystemValue::FrontFacing => Some(0x3fc),
        _ => None,
    }
}
