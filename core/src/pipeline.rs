//! The stages of a pipeline together.
//!
//! Linking has two phases. The first optimises every stage, passes constants forwards and needs backwards,
//! and leaves a route for each word between two stages. The second is an ordinary compilation of each stage,
//! with those routes among its options. So a linked stage can be inspected and verified like any other.

use core::fmt;
use core::mem::MaybeUninit;

use crate::compile::{optimize, resume, translate};
use crate::error::{Error, malformed};
use crate::interface::{Attribute, Link, Program, Reflection, Route, Stage};
use crate::ir::Shader;
use crate::options::{Options, estimate_storage, glsl};
use crate::storage::{Full, List, Storage};
use crate::{front, link::routes};

const MOST_STAGES: usize = 5;

/// One stage of a pipeline.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// The shader.
    pub input: &'a [u8],
    /// Its settings, which must name its `stage`. The pipeline sets `previous_stage`, `feeds_geometry`,
    /// `feeds_tessellation` and `link`.
    pub options: Options<'a>,
}

/// A failure in one stage of a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct PipelineError {
    /// The stage's position among the sources.
    pub index: usize,
    /// What went wrong there.
    pub error: Error,
}

impl fmt::Display for PipelineError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "source {}: {}", self.index, self.error)
    }
}

impl core::error::Error for PipelineError {}

impl From<Full> for PipelineError {
    fn from(full: Full) -> Self {
        blame(0)(full)
    }
}

fn blame<E: Into<Error>>(index: usize) -> impl Fn(E) -> PipelineError {
    move |error| PipelineError { index, error: error.into() }
}

/// Says how much to lend next, if the error is that `lent` bytes were too few.
fn advise(sources: &[Source<'_>], lent: usize) -> impl Fn(PipelineError) -> PipelineError {
    let estimates = sources.iter().map(|source| estimate_storage(source.input, &source.options));
    let estimate = estimates.fold(0, usize::saturating_add);
    move |failure| PipelineError { error: failure.error.advised(lent, estimate), ..failure }
}

/// Compiles the stages of one pipeline, in their order, in one buffer. GLSL's varyings are matched by name.
///
/// With `linked`, they are [linked](link) too, and then work only with each other. The last program's
/// `peak_bytes` is what the whole call needed.
pub fn compile_pipeline<'s>(
    sources: &[Source<'_>],
    linked: bool,
    buffer: &'s mut [MaybeUninit<u8>],
) -> Result<&'s [Program<'s>], PipelineError> {
    check_order(sources)?;
    let advise = advise(sources, buffer.len());
    compile_stages(sources, linked, buffer).map_err(advise)
}

fn compile_stages<'s>(
    sources: &[Source<'_>],
    linked: bool,
    buffer: &'s mut [MaybeUninit<u8>],
) -> Result<&'s [Program<'s>], PipelineError> {
    let room = if linked { room_for_links(sources) } else { 0 };
    let (for_links, buffer) = buffer.split_at_mut_checked(room).ok_or(Full)?;
    let (links, peak_bytes) = if linked { plan(sources, for_links, buffer)? } else { (&[][..], 0) };
    let mut storage = Storage::new(buffer)?;
    let mut programs = List::<Program>::with_capacity(storage.arena(), sources.len());
    let compile = |index: usize, options: Options<'_>, storage| {
        let options = Options { link: links.get(index).copied().unwrap_or_default(), ..options };
        let mut context = resume(&options, storage).map_err(blame(index))?;
        let shader = front::read(sources[index].input, &mut context).map_err(blame(index))?;
        Ok::<_, PipelineError>((
            translate(shader, &mut context).map_err(blame(index))?,
            context.storage,
        ))
    };
    for index in 0..sources.len() {
        let (previous, program);
        previous = programs.last().map(|program| program.reflection);
        (program, storage) =
            compile(index, options_of(sources, index, previous.as_ref()), storage)?;
        programs.push(program)?;
    }
    if let [earlier @ .., last, fragment] = &mut programs[..]
        && fragment.lacks_primitive_id_from(last)
    {
        let (index, previous) = (earlier.len(), earlier.last().map(|it| &it.reflection));
        let mut options =
            Options { exports_primitive_id: true, ..options_of(sources, index, previous) };
        let host = options.glsl.host.map(WithoutWarnings);
        options.glsl.host = host.as_ref().map(|host| host as _);
        (*last, storage) = compile(index, options, storage)?;
    }
    programs.iter_mut().for_each(|it| it.peak_bytes = room + storage.peak_bytes().max(peak_bytes));
    Ok(programs.into_slice())
}

/// Works out how the stages of one pipeline can be made to fit each other: what the next stage never reads
/// is removed, constants are passed on, and the other varyings are packed.
///
/// It gives a value of [`Options::link`] for each stage. [`compile_pipeline`] does this and the rest in one call.
pub fn link<'s>(
    sources: &[Source<'_>],
    buffer: &'s mut [MaybeUninit<u8>],
) -> Result<&'s [Link<'s>], PipelineError> {
    check_order(sources)?;
    let advise = advise(sources, buffer.len());
    let parts = buffer.split_at_mut_checked(room_for_links(sources)).ok_or(Full.into());
    Ok(parts.and_then(|(for_links, rest)| plan(sources, for_links, rest)).map_err(advise)?.0)
}

fn check_order(sources: &[Source<'_>]) -> Result<(), PipelineError> {
    let mut previous: Option<Stage> = None;
    for (index, source) in sources.iter().enumerate() {
        let unnamed = malformed!("each source of a pipeline must name its stage");
        let stage = source.options.stage.ok_or(unnamed).map_err(blame(index))?;
        if previous.replace(stage).is_some_and(|previous| !previous.can_feed(stage)) {
            return Err(blame(index)(malformed!(
                "this stage cannot follow the one before it in a pipeline"
            )));
        }
    }
    Ok(())
}

fn options_of<'a>(
    sources: &[Source<'a>],
    index: usize,
    previous: Option<&'a Reflection<'a>>,
) -> Options<'a> {
    let options = sources[index].options;
    let next = sources.get(index + 1).and_then(|next| next.options.stage);
    Options {
        previous_stage: previous.or(options.previous_stage),
        feeds_geometry: next.map_or(options.feeds_geometry, |next| next == Stage::Geometry),
        feeds_tessellation: next.map_or(options.feeds_tessellation, Stage::is_tessellation),
        link: Link::NONE,
        ..options
    }
}

/// Enough for the routes after each stage, its link, and an allocator's own state.
fn room_for_links(sources: &[Source<'_>]) -> usize {
    const ALLOCATOR_BYTES: usize = 128;
    ALLOCATOR_BYTES
        + sources.len() * size_of::<Link>()
        + sources.len().saturating_sub(1) * size_of::<[Route; Attribute::COUNT]>()
}

/// For a stage that is read twice, whose warnings must come once.
struct WithoutWarnings<'h>(&'h dyn glsl::Host);

impl glsl::Host for WithoutWarnings<'_> {
    fn include(&self, include: &glsl::Include<'_>) -> Result<glsl::File<'_>, &str> {
        self.0.include(include)
    }

    fn report(&self, diagnostic: &glsl::Diagnostic<'_>) {
        if diagnostic.severity != glsl::Severity::Warning {
            self.0.report(diagnostic);
        }
    }
}

/// The first phase. It also says how much of `buffer` it needed, all of which is free again.
fn plan<'l>(
    sources: &[Source<'_>],
    for_links: &'l mut [MaybeUninit<u8>],
    buffer: &mut [MaybeUninit<u8>],
) -> Result<(&'l [Link<'l>], usize), PipelineError> {
    let (arena, mut storage) = (Storage::new(for_links)?.arena(), Storage::new(buffer)?);
    let mut shaders = heapless::Vec::<Shader, MOST_STAGES>::new();
    let mut between = heapless::Vec::<&mut [Route], MOST_STAGES>::new();
    for (index, source) in sources.iter().enumerate() {
        if let Some(earlier) = shaders.last() {
            between.extend([routes::from(earlier, arena)?]);
        }
        let (previous, host) =
            (shaders.last().map(Shader::reflection), source.options.glsl.host.map(WithoutWarnings));
        let mut options = options_of(sources, index, previous.as_ref());
        options.link.before = between.last().map_or(&[], |routes| routes);
        options.glsl.host = host.as_ref().map(|host| host as _);
        let mut context = resume(&options, storage).map_err(blame(index))?;
        let mut shader = front::read(source.input, &mut context).map_err(blame(index))?;
        optimize(&mut shader, &mut context).map_err(blame(index))?;
        storage = context.storage;
        shaders.extend([shader]);
    }
    for (index, routes) in between.iter_mut().enumerate().rev() {
        let ([.., earlier], [later, ..]) = shaders.split_at_mut(index + 1) else { continue };
        let mut context = resume(&sources[index].options, storage).map_err(blame(index))?;
        routes::settle(routes, earlier, context.options, later).map_err(blame(index))?;
        if index > 0 {
            routes::follow(earlier, [&[], routes], &mut context.storage, context.folding)
                .map_err(blame(index))?;
        }
        storage = context.storage;
    }
    let links = arena.slice(sources.len(), Link::NONE)?;
    for (index, routes) in between.into_iter().enumerate() {
        let routes = &*routes;
        (links[index].after, links[index + 1].before) = (routes, routes);
        links[index].domain = shaders[index + 1].modes.domain;
    }
    Ok((links, storage.peak_bytes()))
}
