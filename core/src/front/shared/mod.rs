//! What any front end needs, so that no two can disagree.

pub mod atomic;
pub mod built_in;
mod captures;
pub mod descriptor;
mod draft;
pub mod globals;
pub mod image;
pub mod layout;
pub mod lookup;
pub mod math;
mod memory;
pub mod pointer;
mod ports;
pub mod products;
mod request;
mod resources;
pub mod specialization;
mod stage_io;
pub mod system;
pub mod types;
mod uniforms;
pub mod varyings;

pub use draft::{Draft, MAX_SCALARS, Operand, Source, fits, wrong_type};
pub use request::Request;
