//! The calls that compile.

use core::ffi::c_void;
use core::ptr;

use warpsmith::ErrorKind;

use crate::caller::Caller;
use crate::error::{Error, Failure, Status, conclude};
use crate::lists::Lists;
use crate::memory::{Bytes, Room, bytes_mut, items, room_for};
use crate::options::Options;
use crate::program::Program;

/// cbindgen:ignore
const MOST_STAGES: usize = 5;

/// The most that the core skips to align its storage. Its own sizes leave that out, but a C caller's
/// must hold wherever the memory lies.
///
/// cbindgen:ignore
const MOST_SKIPPED: usize = align_of::<u64>() - 1;

/// One stage of a pipeline.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Source {
    /// The shader.
    pub input: *const c_void,
    /// Its size in bytes.
    pub input_size: usize,
    /// Its settings, which must name its `stage`. The pipeline sets `previous_stage`, `feeds_geometry` and
    /// `feeds_tessellation`.
    pub options: *const Options,
}

/// How much memory to lend `warpsmith_compile` at first, or 0 if an argument is bad. For a pipeline, add
/// up its stages'.
///
/// It is about twice what a typical shader needs. A few need more, and `memory_to_try` in the error then
/// has the next size.
///
/// # Safety
/// Each pointer must be valid for its size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn warpsmith_estimate_memory(
    input: *const c_void,
    input_size: usize,
    options: Option<&Options>,
) -> usize {
    let estimate = |options: &Options| {
        // SAFETY: the caller vouches for the pointers.
        let (input, core, lists) =
            unsafe { (items(input.cast(), input_size)?, options.read()?, Lists::of(options)?) };
        let own = room_for::<Program>(1) + Caller::room(&lists, options) + MOST_SKIPPED;
        Ok::<_, Failure>(warpsmith::estimate_storage(input, &core).saturating_add(own))
    };
    options.and_then(|options| estimate(options).ok()).unwrap_or(0)
}

/// Compiles a shader in `memory`, which needs no alignment and no initial contents.
///
/// On success `*program` points into `memory`, and is valid until that is changed. It does not
/// refer to `input` or `options`. On failure it is null. `program` may be `&options->previous_stage`,
/// which links the next stage with this one. `error` may be null.
///
/// # Safety
/// Each pointer must be valid for its size, and `memory` must overlap no other argument.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn warpsmith_compile(
    input: *const c_void,
    input_size: usize,
    options: *const Options,
    memory: *mut c_void,
    memory_size: usize,
    program: *mut *const Program,
    error: Option<&mut Error>,
) -> Status {
    let call = Call { sources: &[Source { input, input_size, options }], memory, memory_size };
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        call.make::<1>(program, error, |sources, storage| {
            let compiled = warpsmith::compile(sources[0].input, &sources[0].options, storage);
            Ok([compiled.map_err(|error| (0, error))?].into())
        })
    }
}

/// Compiles the `count` stages of one pipeline, in their order, in one `memory`. GLSL's varyings are
/// matched by name.
///
/// With `linked`, what the next stage never reads is removed, constants are passed on and varyings are
/// packed, so the programs work only with each other. `programs` gets one for each source, or nulls. The
/// `peak_bytes` of each is the whole call's. The rest is as for `warpsmith_compile`.
///
/// # Safety
/// Each pointer must be valid for its size, and `memory` must overlap no other argument.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn warpsmith_compile_pipeline(
    sources: *const Source,
    count: usize,
    linked: bool,
    memory: *mut c_void,
    memory_size: usize,
    programs: *mut *const Program,
    error: Option<&mut Error>,
) -> Status {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        let sources = match items(sources, count) {
            Ok(sources) => sources,
            Err(failure) => return conclude(error, Err(failure), 0, None),
        };
        Call { sources, memory, memory_size }.make::<MOST_STAGES>(
            programs,
            error,
            |sources, storage| {
                let compiled = warpsmith::compile_pipeline(sources, linked, storage);
                Ok(compiled.map_err(|it| (it.index, it.error))?.iter().copied().collect())
            },
        )
    }
}

struct Call<'a> {
    sources: &'a [Source],
    memory: *mut c_void,
    memory_size: usize,
}

/// The programs, or the index of the source to blame and its error.
///
/// cbindgen:ignore
type Compiled<const N: usize> =
    Result<heapless::Vec<warpsmith::Program<'static>, N>, (usize, warpsmith::Error)>;

impl Call<'_> {
    /// Has `work` compile up to `N` sources, and tells the caller how that went.
    ///
    /// # Safety
    /// As for [`warpsmith_compile_pipeline`].
    unsafe fn make<const N: usize>(
        &self,
        programs: *mut *const Program,
        error: Option<&mut Error>,
        work: impl FnOnce(&[warpsmith::Source<'_>], Bytes<'static>) -> Compiled<N>,
    ) -> Status {
        let mut callers = heapless::Vec::<Caller, N>::new();
        let run = || {
            // `programs` may point into the options, so they are copied before it is written.
            // SAFETY: the caller vouches for the pointers.
            let gathered = unsafe { self.gather(&mut callers) };
            if programs.is_null() {
                return Err((0, Failure::Argument("there is no place for a program")));
            }
            // SAFETY: as above.
            unsafe {
                (0..self.sources.len()).for_each(|index| programs.add(index).write(ptr::null()));
                gathered?;
                let compiled = self.compile(&callers, work)?;
                for (index, (caller, program)) in callers.iter().zip(compiled).enumerate() {
                    caller.log_warnings(&program.0);
                    programs.add(index).write(program);
                }
            }
            Ok(())
        };
        let Err((index, mut failure)) = run() else { return conclude(error, Ok(()), 0, None) };
        if let Failure::Core(cause) = &mut failure
            && cause.kind == ErrorKind::StorageFull
        {
            // SAFETY: as above.
            cause.storage_to_try = Some(unsafe { self.next_size(&callers) });
        }
        let words = callers.get(index).and_then(|caller| caller.log_failure(&failure));
        conclude(error, Err(failure), index, words)
    }

    /// # Safety
    /// The sources' options must be null or valid.
    unsafe fn gather<const N: usize>(
        &self,
        callers: &mut heapless::Vec<Caller, N>,
    ) -> Result<(), (usize, Failure)> {
        let miscounted = (0, Failure::Argument("a pipeline has from 1 to 5 stages"));
        for (index, source) in self.sources.iter().take(N).enumerate() {
            // SAFETY: the caller vouches for the pointers.
            let caller = unsafe { source.options.as_ref().map(|&options| Caller::new(options)) };
            callers.extend([caller.ok_or((index, Failure::Argument("`options` is null")))?]);
        }
        if (1..=N).contains(&self.sources.len()) { Ok(()) } else { Err(miscounted) }
    }

    /// The start of the memory holds the programs and the options' arrays, and the core gets the rest.
    ///
    /// # Safety
    /// As for [`warpsmith_compile_pipeline`].
    unsafe fn compile<const N: usize>(
        &self,
        callers: &[Caller],
        work: impl FnOnce(&[warpsmith::Source<'_>], Bytes<'static>) -> Compiled<N>,
    ) -> Result<&'static [Program], (usize, Failure)> {
        // SAFETY: the caller vouches for the pointer.
        let mut room =
            Room(unsafe { bytes_mut(self.memory, self.memory_size) }.map_err(|it| (0, it))?);
        let mut sources = heapless::Vec::<_, N>::new();
        for (index, (source, caller)) in self.sources.iter().zip(callers).enumerate() {
            let blame = |failure| (index, failure);
            // SAFETY: as above.
            let input = unsafe { items(source.input.cast(), source.input_size) }.map_err(blame)?;
            sources.extend([warpsmith::Source {
                input,
                options: caller.options(&mut room).map_err(blame)?,
            }]);
        }
        let slots = room.slots(sources.len()).map_err(|failure| (0, failure))?;
        let taken = self.memory_size - room.0.len() + MOST_SKIPPED;
        let compiled = work(&sources, room.0).map_err(|(index, error)| (index, error.into()))?;
        for (slot, mut program) in slots.iter_mut().zip(compiled) {
            program.peak_bytes += taken;
            slot.write(Program(program));
        }
        // SAFETY: the core gives a program for each source.
        Ok(unsafe { slots.assume_init_ref() })
    }

    /// As the core advises, but with this library's own share of the memory.
    ///
    /// # Safety
    /// As for [`warpsmith_compile_pipeline`].
    unsafe fn next_size(&self, callers: &[Caller]) -> usize {
        let estimates = self.sources.iter().zip(callers).map(|(source, caller)| {
            // SAFETY: the caller vouches for the pointers.
            unsafe {
                warpsmith_estimate_memory(source.input, source.input_size, Some(caller.given()))
            }
        });
        estimates.fold(0, usize::saturating_add).max(self.memory_size.saturating_mul(2))
    }
}
