//! The way from an input to machine code.

use core::mem::MaybeUninit;

use crate::error::{Error, ErrorKind, Failure, Place, Result, unsupported};
#[cfg(feature = "any-terascale")]
use crate::interface::Primitive;
use crate::interface::{Link, Program, ResourceKind, Stage};
use crate::ir::Shader;
use crate::options::{OptLevel, Options, estimate_storage};
use crate::pass::{Code, Context, Pass};
use crate::storage::Storage;
use crate::{back, front, link, lower, opt};

/// Compiles one shader, using no memory but `buffer` and a little stack.
///
/// The buffer's contents and size never change the result, and it can be used again after any error.
pub fn compile<'s>(
    input: &[u8],
    options: &Options<'_>,
    buffer: &'s mut [MaybeUninit<u8>],
) -> Result<Program<'s>, Error> {
    within(buffer, input, options, |context| translate(front::read(input, context)?, context))
}

/// Does `work` on an input in `buffer`, and says how much to lend next if that is too small.
pub fn within<'c, 's, T>(
    buffer: &'s mut [MaybeUninit<u8>],
    input: &[u8],
    options: &'c Options<'c>,
    work: impl FnOnce(&mut Context<'c, 's>) -> Result<T, Error>,
) -> Result<T, Error> {
    let lent = buffer.len();
    let advise = |error: Error| error.advised(lent, estimate_storage(input, options));
    work(&mut start(options, buffer).map_err(|failure| advise(failure.into()))?).map_err(advise)
}

/// Everything after the front end.
pub fn translate<'s>(
    mut shader: Shader<'s>,
    context: &mut Context<'_, 's>,
) -> Result<Program<'s>, Error> {
    let Context { options, back_end, .. } = *context;
    let explain = |failure: Failure| failure.locate(Place::Value).on(options.target);
    prepare(&mut shader, context)?;
    options.abi.check(shader.stage)?;
    lower::check_support(&shader, options).map_err(explain)?;
    (back_end.lower)(&mut shader, context).map_err(explain)?;
    link::assign_slots(&mut shader, options.abi, &mut context.storage)?;
    context.show(Pass::Final, &shader)?;
    let code = (back_end.generate)(&mut shader, context).map_err(explain)?;
    Ok(program(shader, code, context))
}

/// The part that is the same for every chip.
pub fn prepare<'s>(shader: &mut Shader<'s>, context: &mut Context<'_, 's>) -> Result<(), Error> {
    optimize(shader, context)?;
    if shader.stage == Stage::Fragment && !shader.body.regions().is_empty() {
        let unchecked = unchecked_buffers(shader, context.options);
        context.run(Pass::Helpers, shader, |shader, storage, folding| {
            lower::keep_helpers(shader, storage, folding, unchecked)
        })?;
    }
    Ok(())
}

/// The kinds of buffer that a fragment shader could fault in. TeraScale's fetches check their own
/// bounds, and so do NVIDIA's constant banks.
fn unchecked_buffers(shader: &Shader, options: &Options) -> &'static [ResourceKind] {
    if !options.target.isa.is_nvidia() || options.robust_buffer_access {
        return &[];
    }
    // Slots are given later, so this is the most that they can come to.
    let mut slots = 0u32;
    for block in shader.resources.iter().filter(|it| it.kind == ResourceKind::UniformBuffer) {
        let set = options.abi.bound_set(block.set);
        let first = set.map_or(slots, |set| set.uniform.saturating_add(block.binding));
        slots = slots.max(first.saturating_add(block.count));
    }
    match slots > options.abi.stage(Stage::Fragment).uniform_banks {
        true => &[ResourceKind::StorageBuffer, ResourceKind::UniformBuffer],
        false => &[ResourceKind::StorageBuffer],
    }
}

/// Of that, the part which runs nothing that the source would not.
pub fn optimize<'s>(shader: &mut Shader<'s>, context: &mut Context<'_, 's>) -> Result<(), Error> {
    if let Some(requested) = context.options.stage.filter(|&stage| stage != shader.stage) {
        return Err(ErrorKind::WrongStage { requested, found: shader.stage }.into());
    }
    context.show(Pass::Read, shader)?;
    if context.options.opt_level > OptLevel::None {
        opt::optimize(shader, context)?;
    }
    // uam and CafeGLSL seat what is left after their own optimisers.
    #[cfg(feature = "high-level")]
    if context.options.opt_level == OptLevel::Full {
        link::locations::close_gaps(shader)?;
    }
    // Only now, so that the vertex inputs keep the locations that they would have alone.
    let Link { before, after, .. } = context.options.link;
    if context.options.link != Link::NONE {
        context.run(Pass::Link, shader, |shader, storage, folding| {
            link::routes::follow(shader, [before, after], storage, folding)
        })?;
        if context.options.opt_level > OptLevel::None {
            opt::optimize(shader, context)?;
        }
    }
    if context.options.robust_buffer_access {
        context.run(Pass::Bounds, shader, lower::check_bounds)?;
    }
    Ok(())
}

pub fn start<'c, 's>(
    options: &'c Options<'c>,
    buffer: &'s mut [MaybeUninit<u8>],
) -> Result<Context<'c, 's>> {
    resume(options, Storage::new(buffer)?)
}

/// The same, in storage that may hold earlier results.
pub fn resume<'c, 's>(options: &'c Options<'c>, storage: Storage<'s>) -> Result<Context<'c, 's>> {
    let back_end = back::of(options.target)
        .ok_or(unsupported!("this build has no back end for the target"))?;
    Ok(Context::new(options, back_end, storage))
}

fn program<'s>(shader: Shader<'s>, code: Code<'s>, context: &Context<'_, 's>) -> Program<'s> {
    let (stage, modes, mut usage) = (shader.stage, shader.modes, shader.usage());
    code.added_input.into_iter().for_each(|input| usage.inputs.insert(input));
    usage.units = code.units;
    let (reflection, data) = shader.into_declarations();
    Program {
        target: context.options.target,
        stage,
        code: code.bytes,
        data,
        registers: code.registers,
        local_bytes: code.local_bytes,
        stack_entries: code.stack_entries,
        copy_shader: code.copy_shader,
        reflection,
        emulator_faults: code.emulator_faults,
        peak_bytes: context.storage.peak_bytes(),
        modes,
        usage,
        #[cfg(all(feature = "reference", any(feature = "any-nvidia", feature = "dksh")))]
        stored_header: None,
        #[cfg(feature = "gsh")]
        gx2_structure: &[],
        #[cfg(feature = "any-terascale")]
        uniform_registers: context.options.uniform_registers,
        #[cfg(feature = "any-terascale")]
        feeds_geometry: context.options.feeds_geometry,
        #[cfg(feature = "any-terascale")]
        feeds_tessellation: context.options.feeds_tessellation,
        #[cfg(feature = "any-terascale")]
        strip_adjacency: context.options.strip_adjacency
            && modes.input_primitive == Some(Primitive::TrianglesAdjacency),
    }
}
