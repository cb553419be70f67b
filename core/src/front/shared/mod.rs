//! What any front end needs, so that no two can disagree.

#[cfg(feature = "high-level")]
pub mod atomic;
#[cfg(feature = "high-level")]
pub mod built_in;
#[cfg(feature = "high-level")]
mod captures;
#[cfg(feature = "high-level")]
pub mod descriptor;
#[cfg(feature = "high-level")]
mod draft;
#[cfg(feature = "register-machine")]
pub mod flow;
#[cfg(feature = "high-level")]
pub mod globals;
#[cfg(feature = "high-level")]
pub mod image;
#[cfg(feature = "high-level")]
pub mod layout;
pub mod limits;
#[cfg(any(feature = "high-level", feature = "register-machine"))]
pub mod lookup;
#[cfg(feature = "register-machine")]
pub mod masks;
#[cfg(any(feature = "high-level", feature = "register-machine"))]
pub mod math;
#[cfg(feature = "high-level")]
mod memory;
#[cfg(feature = "high-level")]
mod narrow_memory;
#[cfg(feature = "register-machine")]
pub mod operands;
#[cfg(feature = "high-level")]
pub mod pointer;
#[cfg(feature = "high-level")]
mod ports;
#[cfg(feature = "high-level")]
pub mod products;
mod request;
#[cfg(feature = "high-level")]
mod resources;
#[cfg(feature = "high-level")]
pub mod specialization;
#[cfg(feature = "high-level")]
mod stage_io;
#[cfg(any(feature = "high-level", feature = "register-machine"))]
pub mod system;
#[cfg(any(feature = "spirv", feature = "dxbc"))]
pub mod tessellator;
#[cfg(feature = "high-level")]
pub mod types;
#[cfg(feature = "high-level")]
mod uniforms;
#[cfg(feature = "high-level")]
pub mod varyings;

#[cfg(feature = "glsl")]
pub use captures::NARROW_CAPTURE;
#[cfg(feature = "glsl")]
pub use draft::Source;
#[cfg(feature = "high-level")]
pub use draft::{Draft, Operand, Sizes, fits, wrong_type};
pub use request::Request;
