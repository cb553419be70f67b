//! The limits and rules that the IR's text shares with the other front ends.

use crate::error::{Result, at_most, malformed, unsupported};
use crate::interface::{Modes, Stage};

#[cfg(any(feature = "text", feature = "tgsi"))]
const MAX_TEXT_BYTES: u32 = 1 << 24;
#[cfg(any(feature = "high-level", feature = "text"))]
pub const MAX_VARIABLE_BYTES: u32 = 1 << 20;
#[cfg(any(feature = "high-level", feature = "text"))]
pub const MAX_ELEMENTS: u32 = 1 << 16;
const MAX_WORKGROUP_SIZE: u32 = 1024;
const MAX_EMITTED_VERTICES: u32 = 1024;
pub const MAX_PATCH_VERTICES: u32 = 32;
const MAX_INVOCATIONS: u32 = 32;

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
