//! The way from an input to machine code.

use core::mem::MaybeUninit;

use crate::error::{Error, ErrorKind, Result};
use crate::interface::{Reflection, named_enum};
use crate::ir::{Denormals, Folding, Shader};
use crate::options::{OptLevel, Options};
use crate::program::{CopyShader, Program};
use crate::storage::Storage;
use crate::{front, lower, opt};

/// Sees the IR after each pass, by the pass's name.
pub type Observer<'o> = dyn FnMut(&'static str, &Shader<'_>) -> Result<()> + 'o;

/// A front end together with its input.
pub trait Source<'s>: FnOnce(&front::Request<'_>, &mut Storage<'s>) -> Result<Shader<'s>> {}
impl<'s, F: FnOnce(&front::Request<'_>, &mut Storage<'s>) -> Result<Shader<'s>>> Source<'s> for F {}

/// The name under which the observer sees the IR that the back end gets.
pub const FINAL: &str = "final";

named_enum! {
    /// The optimisations that can be left out one by one.
    OptionalPass {
        TailBreaks = "tail-breaks",
        Unroll = "unroll",
        Arrays = "arrays",
        Flatten = "flatten",
        Fuse = "fuse",
        Schedule = "schedule",
    }
}

/// What the passes of one compilation share.
pub struct Context<'c, 's> {
    pub options: &'c Options<'c>,
    pub storage: Storage<'s>,
    pub observer: &'c mut Observer<'c>,
}

/// What a back end makes.
pub struct Machine<'s> {
    pub code: &'s [u8],
    pub registers: u32,
    pub local_bytes: u32,
    pub stack_entries: u32,
    pub copy_shader: Option<CopyShader<'s>>,
}

/// One family's part of the pipeline.
pub struct BackEnd {
    pub denormals: Denormals,
    /// Rewrites the optimised IR until the family can express all of it.
    pub lower: for<'s> fn(&mut Shader<'s>, &mut Context<'_, 's>) -> Result<()>,
    pub generate: for<'s> fn(&Shader<'s>, &mut Context<'_, 's>) -> Result<Machine<'s>>,
}

impl<'s> Context<'_, 's> {
    pub fn folding(&self) -> Folding {
        match self.options.opt_level {
            OptLevel::Full => Folding::Inexact,
            OptLevel::Exact | OptLevel::None => Folding::Exact,
        }
    }

    /// Runs a pass, and shows its result to the observer.
    pub fn run(
        &mut self,
        name: &'static str,
        shader: &mut Shader<'s>,
        pass: impl FnOnce(&mut Shader<'s>, &mut Storage<'s>, Folding) -> Result<()>,
    ) -> Result<()> {
        if OptionalPass::from_name(name).is_some_and(|pass| self.options.skips(pass)) {
            return Ok(());
        }
        let folding = self.folding();
        pass(shader, &mut self.storage, folding)?;
        self.observe(name, shader)
    }

    fn observe(&mut self, name: &'static str, shader: &Shader<'_>) -> Result<()> {
        #[cfg(feature = "defmt")]
        defmt::trace!("{=str}: {=usize} instructions", name, shader.body.len());
        (self.observer)(name, shader)
    }
}

fn back_end(options: &Options) -> Option<&'static BackEnd> {
    match options.target.isa {
        #[cfg(feature = "maxwell")]
        isa if isa.is_maxwell() || isa.is_nvidia() && cfg!(feature = "nvidia") => {
            Some(&crate::nvidia::BACK_END)
        }
        #[cfg(feature = "terascale")]
        isa if !isa.is_nvidia() => Some(&crate::terascale::BACK_END),
        _ => None,
    }
}

/// Compiles one shader, using no memory but `buffer` and a little stack.
///
/// The buffer's contents and size never change the result, and it can be used again after any error.
pub fn compile<'s>(
    input: &[u8],
    options: &Options<'_>,
    buffer: &'s mut [MaybeUninit<u8>],
) -> Result<Program<'s>> {
    compile_observed(input, options, buffer, &mut |_, _| Ok(()))
}

pub fn compile_observed<'s>(
    input: &[u8],
    options: &Options<'_>,
    buffer: &'s mut [MaybeUninit<u8>],
    observer: &mut Observer<'_>,
) -> Result<Program<'s>> {
    compile_from(|request, storage| front::read(input, request, storage), options, buffer, observer)
}

pub fn compile_from<'s>(
    source: impl Source<'s>,
    options: &Options<'_>,
    buffer: &'s mut [MaybeUninit<u8>],
    observer: &mut Observer<'_>,
) -> Result<Program<'s>> {
    let back_end =
        back_end(options).ok_or(Error::unsupported("this build has no back end for the target"))?;
    let context = &mut Context { options, storage: Storage::new(buffer)?, observer };
    let mut shader = optimized(source, context)?;
    options.abi.check(shader.stage)?;
    (back_end.lower)(&mut shader, context)?;
    lower::assign_slots(&mut shader, options.abi, &mut context.storage)?;
    context.observe(FINAL, &shader)?;
    let usage = shader.usage();
    let Machine { code, registers, local_bytes, stack_entries, copy_shader } =
        (back_end.generate)(&shader, context)?;
    Ok(Program {
        target: options.target,
        stage: shader.stage,
        code,
        data: shader.data.into_slice(),
        registers,
        local_bytes,
        stack_entries,
        copy_shader,
        reflection: Reflection {
            resources: shader.resources.into_slice(),
            inputs: shader.inputs.into_slice(),
            outputs: shader.outputs.into_slice(),
        },
        peak_bytes: context.storage.peak_bytes(),
        modes: shader.modes,
        usage,
        #[cfg(feature = "gsh")]
        uniform_registers: options.uniform_registers,
        #[cfg(feature = "gsh")]
        feeds_geometry: options.feeds_geometry,
    })
}

/// The input as IR, simplified only as far as `folding` lets the builder.
pub fn read<'s>(
    input: &[u8],
    options: &Options<'_>,
    storage: &mut Storage<'s>,
    folding: Folding,
) -> Result<Shader<'s>> {
    read_from(|request, storage| front::read(input, request, storage), options, storage, folding)
}

fn read_from<'s>(
    source: impl Source<'s>,
    options: &Options<'_>,
    storage: &mut Storage<'s>,
    folding: Folding,
) -> Result<Shader<'s>> {
    let denormals = back_end(options).map_or(Denormals::Keep, |back_end| back_end.denormals);
    let shader = source(&front::Request { options, folding, denormals }, storage)?;
    match options.stage {
        Some(requested) if requested != shader.stage => {
            Err(ErrorKind::WrongStage { requested, found: shader.stage }.into())
        }
        _ => Ok(shader),
    }
}

/// The input as IR after the optimisations that do not depend on the chip.
pub fn read_optimized<'s>(input: &[u8], context: &mut Context<'_, 's>) -> Result<Shader<'s>> {
    optimized(|request, storage| front::read(input, request, storage), context)
}

fn optimized<'s>(source: impl Source<'s>, context: &mut Context<'_, 's>) -> Result<Shader<'s>> {
    let folding = context.folding();
    let mut shader = read_from(source, context.options, &mut context.storage, folding)?;
    context.observe("read", &shader)?;
    if context.options.opt_level > OptLevel::None {
        opt::optimize(&mut shader, context)?;
    }
    Ok(shader)
}
