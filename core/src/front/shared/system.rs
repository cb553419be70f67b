//! What the front ends have in common: limits, and the values that a stage is given.

use crate::error::{Result, at_most, malformed, unsupported};
#[cfg(any(feature = "high-level", feature = "tgsi"))]
use crate::interface::{Attribute, Domain, Interpolation, SystemValue};
use crate::interface::{Modes, Stage};
#[cfg(any(feature = "high-level", feature = "tgsi"))]
use crate::ir::{Axis, Builder, Built, Location, Op, Value};

#[cfg(any(feature = "high-level", feature = "tgsi"))]
pub const COLOR_TARGETS: u32 = 8;
#[cfg(any(feature = "high-level", feature = "tgsi"))]
const STREAMS: u32 = 4;
#[cfg(any(feature = "text", feature = "tgsi"))]
const MAX_TEXT_BYTES: u32 = 1 << 24;
#[cfg(any(feature = "high-level", feature = "tgsi"))]
const MAX_INSTRUCTIONS: u32 = 1 << 19;
#[cfg(any(feature = "high-level", feature = "tgsi"))]
const MAX_OPERANDS: u32 = 1 << 22;
#[cfg(any(feature = "high-level", feature = "text"))]
pub const MAX_VARIABLE_BYTES: u32 = 1 << 20;
#[cfg(any(feature = "high-level", feature = "text"))]
pub const MAX_ELEMENTS: u32 = 1 << 16;
const MAX_WORKGROUP_SIZE: u32 = 1024;
const MAX_EMITTED_VERTICES: u32 = 1024;
pub const MAX_PATCH_VERTICES: u32 = 32;
const MAX_INVOCATIONS: u32 = 32;

#[cfg(any(feature = "high-level", feature = "tgsi"))]
pub const LOCAL_ID: [SystemValue; 3] =
    [SystemValue::LocalIdX, SystemValue::LocalIdY, SystemValue::LocalIdZ];
#[cfg(any(feature = "high-level", feature = "tgsi"))]
pub const WORKGROUP_ID: [SystemValue; 3] =
    [SystemValue::WorkgroupIdX, SystemValue::WorkgroupIdY, SystemValue::WorkgroupIdZ];
#[cfg(any(feature = "high-level", feature = "tgsi"))]
pub const WORKGROUP_COUNT: [SystemValue; 3] =
    [SystemValue::WorkgroupCountX, SystemValue::WorkgroupCountY, SystemValue::WorkgroupCountZ];

#[inline]
#[cfg(any(feature = "high-level", feature = "tgsi"))]
pub fn check_size(builder: &Builder) -> Result<()> {
    let body = builder.body();
    at_most!(body.len() as u32, "instructions once calls are inlined", MAX_INSTRUCTIONS)?;
    at_most!(body.operand_count() as u32, "operands once calls are inlined", MAX_OPERANDS)
}

#[cfg(any(feature = "text", feature = "tgsi"))]
pub fn check_length(text: &[u8]) -> Result<()> {
    at_most!(text.len().try_into().unwrap_or(u32::MAX), "bytes of text", MAX_TEXT_BYTES)
}

/// Where each line starts and ends. CRLF leaves an empty one between its two bytes.
#[cfg(any(feature = "text", feature = "tgsi"))]
pub fn lines(text: &[u8]) -> impl Iterator<Item = (usize, usize)> {
    text.split(|byte| matches!(byte, b'\r' | b'\n')).scan(0, |next, line| {
        let start = core::mem::replace(next, *next + line.len() + 1);
        Some((start, start + line.len()))
    })
}

/// Checks that a stage has the modes that it needs.
pub fn check_modes(stage: Stage, modes: &mut Modes) -> Result<()> {
    match stage {
        Stage::Compute => match modes.workgroup_size.into_iter().fold(1, u32::saturating_mul) {
            0 => Err(malformed!("a compute shader needs a workgroup size")),
            size => at_most!(size, "invocations in a workgroup", MAX_WORKGROUP_SIZE),
        },
        Stage::Geometry => {
            if modes.input_primitive.is_none() || modes.output_primitive.is_none() {
                return Err(malformed!("a geometry shader needs both its primitives"));
            }
            modes.invocations = modes.invocations.max(1);
            at_most!(modes.invocations, "geometry invocations", MAX_INVOCATIONS)?;
            at_most!(modes.output_vertices, "emitted vertices", MAX_EMITTED_VERTICES)
        }
        Stage::TessControl if modes.output_vertices == 0 => {
            Err(unsupported!("a tessellation control shader without a patch size"))
        }
        _ => at_most!(modes.output_vertices, "vertices in a patch", MAX_PATCH_VERTICES),
    }
}

#[cfg(any(feature = "high-level", feature = "tgsi"))]
pub fn stream(number: u32) -> Result<u8> {
    at_most!(number.saturating_add(1), "geometry streams", STREAMS).map(|()| number as u8)
}

/// A shader that names no domain, and still reads the third coordinate, has triangles.
#[cfg(any(feature = "high-level", feature = "tgsi"))]
pub fn tess_coord(b: &mut Builder, domain: Option<Domain>, axis: usize) -> Built {
    let u = b.emit(Op::System(SystemValue::TessCoordU), &[])?;
    let v = b.emit(Op::System(SystemValue::TessCoordV), &[])?;
    match (axis, domain) {
        (0, _) => Ok(u),
        (1, _) => Ok(v),
        (_, Some(Domain::Quads | Domain::Isolines)) => b.f32(0.0),
        _ => {
            let (one, sum) = (b.f32(1.0)?, b.fadd(u, v)?);
            b.fsub(one, sum)
        }
    }
}

/// A place to interpolate at other than the declared one.
#[derive(Clone, Copy)]
#[cfg(any(feature = "high-level", feature = "tgsi"))]
pub enum Sampling {
    Centroid,
    Offset([Value; 2]),
}

#[cfg(any(feature = "high-level", feature = "tgsi"))]
impl Sampling {
    pub fn at_sample(b: &mut Builder, sample: Value) -> Built<Self> {
        let mut from_center = |axis: Axis| {
            let position = b.emit(Op::SamplePosition(axis), &[sample])?;
            b.with_float(Op::FAdd, position, -0.5)
        };
        Ok(Self::Offset([from_center(Axis::X)?, from_center(Axis::Y)?]))
    }
}

/// A word of a fragment's inputs that is not flat.
#[cfg(any(feature = "high-level", feature = "tgsi"))]
pub struct Interpolant {
    pub attribute: Attribute,
    pub mode: Interpolation,
    pub declared: Location,
    /// Whether the shader runs for each sample, which moves its position there.
    pub per_sample: bool,
    pub integer_centers: bool,
}

#[cfg(any(feature = "high-level", feature = "tgsi"))]
impl Interpolant {
    pub fn read(&self, b: &mut Builder, sampling: Option<Sampling>) -> Built {
        let &Self { attribute, mode, .. } = self;
        let position = attribute.index().wrapping_sub(Attribute::POSITION.index());
        let (at, offset) = match &sampling {
            Some(Sampling::Offset(offset)) => (Location::Offset, &offset[..]),
            Some(Sampling::Centroid) => (Location::Centroid, &[][..]),
            None if position < 4 && self.per_sample => (Location::Sample, &[][..]),
            None => (self.declared, &[][..]),
        };
        let value = b.emit(Op::Interpolate { attribute, mode, at }, offset)?;
        if position < 2 && self.integer_centers {
            b.with_float(Op::FAdd, value, -0.5)
        } else {
            Ok(value)
        }
    }
}
