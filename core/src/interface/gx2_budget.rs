//! The shares of the Wii U's registers and stack that `GX2SetShaderMode` gives the stages, from wut's
//! `gx2/shaders.h`.

use super::Stage;

#[derive(Clone, Copy)]
pub struct Gx2Budget {
    pub registers: u32,
    pub stack_entries: u32,
}

impl Gx2Budget {
    /// The least that a program can be drawn with. A pixel shader cannot know whether a geometry shader
    /// precedes it, but uniform registers rule that out.
    pub fn of(stage: Stage, feeds_geometry: bool, uniform_registers: bool) -> Self {
        let (registers, stack_entries) = match stage {
            Stage::Vertex if feeds_geometry => (44, 32),
            Stage::Vertex => (48, 64),
            Stage::Geometry => (64, 48),
            _ if uniform_registers => (200, 192),
            _ => (76, 176),
        };
        Self { registers, stack_entries }
    }
}
