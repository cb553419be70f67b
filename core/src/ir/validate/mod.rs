//! Checks everything that passes and back ends take for granted about a finished shader.

mod declarations;
mod dominance;
mod signature;
mod structure;

pub use signature::check_signature;

use super::Shader;
use crate::error::Result;
use crate::storage::Arena;

/// A failure's position is the offending instruction, if there is one.
pub fn validate(shader: &Shader<'_>, scratch: Arena<'_>) -> Result<()> {
    declarations::check(shader)?;
    structure::check(&shader.body, scratch)?;
    let body = &shader.body;
    for value in body.values() {
        check_signature(shader, body, body.op(value), body.ty(value), body.args(value))
            .map_err(|failure| failure.at(value.index()))?;
    }
    declarations::check_arrays(&shader.body, scratch)
}
