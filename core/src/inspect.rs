//! A look inside a compilation, for tools.

mod diagrams;

use core::fmt::{self, Display};
use core::mem::MaybeUninit;

use crate::error::Error;
use crate::front;
use crate::interface::{Program, Reflection, Stage};
use crate::ir::Shader;
use crate::options::Options;
use crate::pass::{Form, Pass};

/// Compiles as [`compile`](crate::compile()) does, and shows what each pass leaves.
pub fn compile<'s>(
    input: &[u8],
    options: &Options<'_>,
    buffer: &'s mut [MaybeUninit<u8>],
    mut show: impl FnMut(Pass, &Snapshot<'_, '_>),
) -> Result<Program<'s>, Error> {
    let observer = &mut |pass, form: Form<'_, '_>| {
        show(pass, &Snapshot(form));
        Ok(())
    };
    crate::compile::within(buffer, input, options, |context| {
        context.observer = Some(observer);
        crate::compile::translate(front::read(input, context)?, context)
    })
}

/// Stops before the shader is lowered for a chip, and shows what each pass leaves until then.
pub fn optimize<'s>(
    input: &[u8],
    options: &Options<'_>,
    buffer: &'s mut [MaybeUninit<u8>],
    mut show: impl FnMut(Pass, &Snapshot<'_, '_>),
) -> Result<Ir<'s>, Error> {
    let observer = &mut |pass, form: Form<'_, '_>| {
        show(pass, &Snapshot(form));
        Ok(())
    };
    crate::compile::within(buffer, input, options, |context| {
        context.observer = Some(observer);
        let mut shader = front::read(input, context)?;
        crate::compile::prepare(&mut shader, context)?;
        Ok(Ir { shader, peak_bytes: context.storage.peak_bytes() })
    })
}

/// The stage of each of a SPIR-V module's entry points, and the bytes of its name. Other input has none.
#[cfg(feature = "spirv")]
pub fn entry_points(module: &[u8]) -> impl Iterator<Item = (Stage, impl Iterator<Item = u8>)> {
    front::spirv::entry_points(module)
}

/// What a pass has left. It prints as IR or as machine IR. The latter is for people, and may change.
pub struct Snapshot<'f, 's>(Form<'f, 's>);

impl Snapshot<'_, '_> {
    /// The name of the code, such as `copy shader`, unless that is the shader's main program.
    pub fn part(&self) -> Option<&'static str> {
        match self.0 {
            Form::Ir(_) => None,
            Form::Machine(_, part) => part,
        }
    }
}

impl Display for Snapshot<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A shader's optimised IR. It prints as the text that [`Language::Ir`](crate::Language::Ir) reads.
pub struct Ir<'s> {
    shader: Shader<'s>,
    peak_bytes: usize,
}

impl<'s> Ir<'s> {
    /// Its stage.
    pub fn stage(&self) -> Stage {
        self.shader.stage
    }

    /// How much of the storage it needed.
    pub fn peak_bytes(&self) -> usize {
        self.peak_bytes
    }

    /// The line after `#line N` is numbered N plus this, in the version of GLSL that it was read as.
    #[cfg(feature = "glsl")]
    pub fn line_offset(&self) -> u32 {
        self.shader.line_offset
    }

    /// What it declares. No resource has a slot yet.
    pub fn into_reflection(self) -> Reflection<'s> {
        self.shader.into_declarations().0
    }

    #[cfg(feature = "internals")]
    #[doc(hidden)]
    pub fn shader(&self) -> &Shader<'s> {
        &self.shader
    }
}

impl Display for Ir<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.shader.fmt(f)
    }
}
