//! The NVIDIA back end: select, schedule, allocate, lay out, time and encode.

mod allocate;
mod control;
mod emit;
pub mod encode;
mod fixups;
mod generate;
mod jumps;
mod layout;
mod liveness;
mod machine;
mod prepare;
mod routines;
mod schedule;
mod select;
mod traits;

pub use control::set_control_codes;
pub use fixups::Fixups;
pub use layout::{Label, Line};

use crate::ir::Denormals;
use crate::pipeline::BackEnd;

/// Denormals are flushed, as the chips' transcendental unit does anyway and as shaders have come to expect.
pub const BACK_END: BackEnd =
    BackEnd { denormals: Denormals::Flush, lower: prepare::prepare, generate: generate::generate };
