//! The optimisations that need more than the builder can see.

use crate::error::Result;
use crate::ir::Shader;
use crate::pipeline::Context;

pub fn optimize<'s>(_shader: &mut Shader<'s>, _context: &mut Context<'_, 's>) -> Result<()> {
    Ok(())
}
