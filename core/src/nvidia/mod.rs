//! The NVIDIA back end: select, schedule, allocate, lay out, time and encode.

mod allocate;
mod control;
mod emit;
pub mod encode;
mod generate;
mod layout;
mod liveness;
mod machine;
mod prepare;
mod routines;
mod schedule;
mod select;
mod traits;

pub use control::set_control_codes;
pub use layout::{Label, Line};

use crate::ir::Denormals;
use crate::pipeline::BackEnd;

/// Denormals cost these chips nothing, so they are kept.
pub const BACK_END: BackEnd =
    BackEnd { denormals: Denormals::Keep, lower: prepare::prepare, generate: generate::generate };
