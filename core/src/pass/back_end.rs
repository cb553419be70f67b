//! The record through which a family of chips joins the pipeline.

use super::Context;
use crate::error::Result;
use crate::interface::{Attribute, CopyShader, EmulatorFaults, Units};
#[cfg(any(feature = "high-level", feature = "register-machine"))]
use crate::ir::Detail;
use crate::ir::{Denormals, Shader};

pub struct BackEnd {
    pub denormals: Denormals,
    /// The cheaper kind of derivative.
    #[cfg(any(feature = "high-level", feature = "register-machine"))]
    pub derivative: Detail,
    /// How many simple instructions it is worth running for nothing, to save a branch.
    pub branch_cost: u32,
    /// Rewrites the optimised IR until the family can express all of it.
    pub lower: for<'s> fn(&mut Shader<'s>, &mut Context<'_, 's>) -> Result<()>,
    /// It may lower the alignment of resources to what its code needs.
    pub generate: for<'s> fn(&mut Shader<'s>, &mut Context<'_, 's>) -> Result<Code<'s>>,
}

/// What a back end makes.
pub struct Code<'s> {
    pub bytes: &'s [u8],
    pub registers: u32,
    pub local_bytes: u32,
    pub stack_entries: u32,
    pub copy_shader: Option<CopyShader<'s>>,
    /// An input that the code reads, though the IR does not.
    pub added_input: Option<Attribute>,
    pub units: Units,
    pub emulator_faults: EmulatorFaults,
}
