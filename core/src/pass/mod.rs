//! The passes by name, what they share, and what the pipeline asks of a back end.

mod back_end;
mod context;
#[cfg(feature = "simulator")]
pub mod dataflow;
mod list;
#[cfg(feature = "inspect")]
mod observer;
#[cfg(feature = "inspect")]
mod terse;

pub use back_end::{BackEnd, Code};
pub use context::Context;
pub(crate) use context::show;
pub use list::Pass;
#[cfg(feature = "inspect")]
pub use observer::{Form, Machine, Observer};
#[cfg(feature = "inspect")]
pub use terse::Terse;
