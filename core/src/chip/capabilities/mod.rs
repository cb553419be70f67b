//! What each chip can do, and its quirks, as far as the compiler cares.

#[cfg(feature = "glsl")]
pub mod facilities;
#[cfg(feature = "any-nvidia")]
pub mod nvidia;
#[cfg(feature = "terascale")]
pub mod terascale;
