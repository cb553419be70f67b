//! The NVIDIA back end: select, schedule, allocate, lay out, time and encode.

mod allocate;
mod control;
pub mod encode;
mod fixups;
mod generate;
#[cfg(feature = "narrow-types")]
mod halves;
#[cfg(feature = "inspect")]
mod inspect;
mod layout;
mod liveness;
mod lower;
mod machine;
mod operations;
mod routines;
mod schedule;
mod select;
mod survey;

#[cfg(feature = "assemble")]
pub use control::{set_control_codes, set_widths};
pub use fixups::Fixups;
#[cfg(feature = "assemble")]
pub use machine::{Label, Line, Operand};

use crate::ir::Denormals;
use crate::pass::BackEnd;

pub const BACK_END: BackEnd = BackEnd {
    // The transcendental unit flushes them anyway, and shaders have come to expect it.
    denormals: Denormals::Flush,
    // Lanes trade with their own neighbours.
    #[cfg(any(feature = "high-level", feature = "register-machine"))]
    derivative: crate::ir::Detail::Fine,
    // With its stalls and its reconvergence.
    branch_cost: 10,
    lower: lower::lower,
    generate: generate::generate,
};
