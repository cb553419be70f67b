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
#[cfg(any(feature = "compiler", feature = "dksh"))]
pub use code::WORD_BYTES;
pub use code::{Code, Slot};
#[cfg(feature = "internals")]
pub use decode::{Decoded, decode};
#[cfg(feature = "internals")]
pub use listing::Text;
pub use listing::{SlotText, write_listing};
#[cfg(feature = "simulator")]
pub use rule::{Rule, Violation};
