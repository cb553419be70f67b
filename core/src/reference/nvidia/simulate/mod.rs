//! Runs NVIDIA machine code, one warp instruction at a time.
//!
//! A [`Kernel`] is code that has been decoded once. A [`Warp`] steps through it, and reaches
//! everything outside itself through a [`Host`]. Whatever the hardware would get silently wrong
//! is a trap.

mod block;
mod execute;
mod flow;
mod host;
mod kernel;
mod lanes;
#[cfg(feature = "internals")]
mod launch;
mod registers;
mod timing;
mod warp;

pub use block::{Block, Grid};
pub use execute::{byte_in_gob, image_size, sample_grid, texel_at};
pub use host::{
    AttributeAccess, Host, Pipeline, Resources, SAMPLER_SHIFT, buffer_address, buffer_at, word_at,
};
pub use kernel::{AMPLE_STACK_ENTRIES, Kernel, Limits};
pub use lanes::{Mask, WARP_SIZE};
#[cfg(feature = "internals")]
pub use launch::Launch;
pub use warp::{Status, Warp};

/// A [`Cause::Fault`](crate::reference::world::Cause::Fault) with a formatted message.
macro_rules! fault {
    ($($message:tt)*) => { $crate::reference::world::Cause::Fault(alloc::format!($($message)*)) };
}
pub(crate) use fault;
