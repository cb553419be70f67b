//! What the pipeline asks of a front end.

#[cfg(any(feature = "high-level", feature = "register-machine"))]
use crate::ir::Detail;
use crate::ir::{Denormals, Folding};
use crate::options::Options;

pub struct Request<'r> {
    pub options: &'r Options<'r>,
    pub folding: Folding,
    /// The target's own mode.
    pub denormals: Denormals,
    /// What a derivative is where the shader leaves the choice.
    #[cfg(any(feature = "high-level", feature = "register-machine"))]
    pub derivative: Detail,
}
