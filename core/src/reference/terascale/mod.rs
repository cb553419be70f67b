//! The reference tools for AMD TeraScale.

mod check;
mod chip;
pub(super) mod code;
mod decode;
#[cfg(feature = "simulator")]
mod dispatch;
pub(super) mod effects;
#[cfg(feature = "gsh")]
pub(super) mod gx2;
#[cfg(feature = "internals")]
mod launch;
pub(super) mod listing;
mod operations;
#[cfg(feature = "simulator")]
pub mod simulate;

pub use check::check;
pub use chip::Chip;
pub use code::Code;
#[cfg(feature = "internals")]
pub use decode::{decode_alu, decode_cf, decode_fetch};
#[cfg(feature = "simulator")]
pub use dispatch::dispatch;
#[cfg(feature = "internals")]
pub use launch::{Kernel, launch};
pub use listing::Listing;
