//! The reference tools for AMD TeraScale.

mod check;
mod chip;
pub(super) mod code;
mod decode;
pub(super) mod effects;
#[cfg(feature = "simulator")]
mod launch;
pub(super) mod listing;
mod operations;
#[cfg(feature = "simulator")]
pub mod simulate;

pub use check::check;
pub use chip::Chip;
pub use code::Code;
pub use decode::{decode_alu, decode_cf, decode_fetch};
#[cfg(feature = "simulator")]
pub use launch::{Kernel, dispatch, launch};
pub use listing::Listing;
