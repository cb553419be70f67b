//! The passes by name, what they share, and what the pipeline asks of a back end.

mod back_end;
mod context;
mod list;
#[cfg(feature = "inspect")]
mod observer;

pub use back_end::{BackEnd, Code};
pub use context::Context;
pub use list::Pass;
#[cfg(feature = "inspect")]
pub use observer::{Form, Observer};
