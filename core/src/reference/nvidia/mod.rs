//! NVIDIA code, as its vendor's tools and others read it.

mod check;
mod code;
mod decode;
pub mod effects;
pub mod hazards;
mod listing;
mod rule;
#[cfg(feature = "simulator")]
pub mod simulate;
pub mod timing;

pub use check::check;
pub use code::{Code, Slot, WORD_BYTES};
pub use decode::{Decoded, decode};
pub use listing::{SlotText, Text, write_listing};
pub use rule::{Rule, Violation};
