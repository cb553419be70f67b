//! A look at the shader between passes.

use super::Pass;
use crate::error::Result;
use crate::ir::Shader;

/// What a pass leaves behind.
#[derive(Clone, Copy)]
pub enum Form<'f, 's> {
    Ir(&'f Shader<'s>),
}

/// Sees what each pass leaves. A failure ends the compilation.
pub type Observer<'o> = dyn FnMut(Pass, Form<'_, '_>) -> Result<()> + 'o;
