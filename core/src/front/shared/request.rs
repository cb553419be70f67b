//! What the pipeline asks of a front end.

use crate::ir::{Denormals, Detail, Folding};
use crate::options::Options;

pub struct Request<'r> {
    pub options: &'r Options<'r>,
    pub folding: Folding,
    /// The target's own mode.
    pub denormals: Denormals,
    /// What a derivative is where the shader leaves the choice.
    pub derivative: Detail,
}
