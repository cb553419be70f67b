//! A look at the shader between passes.

use core::fmt::{self, Display};

use super::Pass;
#[cfg(feature = "simulator")]
use super::dataflow::Dataflow;
use crate::error::Result;
use crate::ir::Shader;

/// What a pass leaves behind.
#[derive(Clone, Copy)]
pub enum Form<'f, 's> {
    Ir(&'f Shader<'s>),
    /// With the name of the code, unless that is the shader's main program.
    Machine(&'f dyn Machine, Option<&'static str>),
}

/// A back end's own form of the shader, or of a routine that it calls.
pub trait Machine: Display {
    /// How its values move between places, unless it is past allocation.
    #[cfg(feature = "simulator")]
    fn dataflow(&self) -> Option<&dyn Dataflow>;
}

impl Display for Form<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ir(shader) => shader.fmt(f),
            Self::Machine(machine, _) => machine.fmt(f),
        }
    }
}

/// Sees what each pass leaves. A failure ends the compilation.
pub type Observer<'o> = dyn FnMut(Pass, Form<'_, '_>) -> Result<()> + 'o;
