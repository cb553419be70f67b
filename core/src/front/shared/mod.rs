//! What any front end needs, so that no two can disagree.

#[cfg(any(feature = "spirv", feature = "tgsi"))]
pub mod lookup;
pub mod math;
mod request;
pub mod system;

pub use request::Request;
