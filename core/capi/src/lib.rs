//! The Warpsmith shader compiler for C and C++. `include/warpsmith.h` is generated from this crate.
//!
//! No function allocates or keeps state, so threads may compile at once, each in its own memory.

#![cfg_attr(not(feature = "std"), no_std)]

mod cache_key;
mod container;
mod error;
#[cfg(feature = "nvidia")]
mod fixups;
mod glsl;
mod options;
mod program;
mod state;
mod state_enums;

use core::ffi::{c_char, c_void};
use core::mem::MaybeUninit;
use core::{ptr, slice};

pub use crate::container::*;
pub use crate::error::{Error, Status};
use crate::error::{Failure, report, report_in_words};
#[cfg(feature = "nvidia")]
pub use crate::fixups::*;
pub use crate::glsl::*;
pub use crate::options::*;
pub use crate::program::*;
pub use crate::state::*;
pub use crate::state_enums::*;

const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "\0");

/// The library's version, such as "1.2.3".
#[unsafe(no_mangle)]
pub extern "C" fn warpsmith_version() -> *const c_char {
    VERSION.as_ptr().cast()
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
    report_in_words(error, |words| {
        // SAFETY: the caller vouches for the pointers. `program` may point into the options, so they
        // are copied before it is borrowed.
        let (options, program) = unsafe { (options.as_ref().copied(), program.as_mut()) };
        let program = program.ok_or(Failure::Argument("`program` is null"))?;
        *program = ptr::null();
        let options = options.ok_or(Failure::Argument("`options` is null"))?;
        // SAFETY: the caller vouches for the pointers.
        let (input, memory, settings) = unsafe {
            (items(input.cast(), input_size)?, bytes_mut(memory, memory_size)?, options.read()?)
        };
        let (size, defines) = (memory.len(), settings.caller.defines()?);
        let (slot, memory) = split_room::<Program>(memory, 1)?;
        let (room, storage) = split_room::<(&str, &str)>(memory, defines.len())?;
        let room = aligned(room, defines.len())?;
        for (place, define) in room.iter_mut().zip(defines) {
            place.write(define?);
        }
        let (mut options, taken) = (settings.options()?, size - storage.len());
        // SAFETY: each of them has just been written.
        options.glsl.defines = unsafe { room.assume_init_ref() };
        let compiled = warpsmith::compile(input, &options, storage);
        *words = settings.caller.first_error();
        let mut compiled = compiled?;
        compiled.peak_bytes += taken;
        *program = aligned(slot, 1)?[0].write(Program(compiled));
        Ok(())
    })
}

/// Writes a SHA-256 of everything that decides a compilation's result: the input, the options
/// and the compiler's own sources. It cannot see included files, so `glsl.include` must be null.
///
/// # Safety
/// Each pointer must be valid for its size.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn warpsmith_cache_key(
    input: *const c_void,
    input_size: usize,
    options: Option<&Options>,
    key: Option<&mut CacheKey>,
    error: Option<&mut Error>,
) -> Status {
    report(error, || {
        let key = key.ok_or(Failure::Argument("`key` is null"))?;
        let options = options.ok_or(Failure::Argument("`options` is null"))?;
        // SAFETY: the caller vouches for the pointers.
        let (input, settings) =
            unsafe { (items::<u8>(input.cast(), input_size)?, options.read()?) };
        if settings.caller.has_includes() {
            return Err(Failure::Argument(
                "a key cannot cover included files; put them in the text",
            ));
        }
        let (options, defines) = (settings.options()?, settings.caller.defines()?);
        key.bytes = cache_key::of(&warpsmith::SOURCE_DIGEST, &options, defines, input)?;
        Ok(())
    })
}

/// Equal for two compilations only if they give the same program. It does not depend on the host.
#[repr(C)]
pub struct CacheKey {
    /// The hash.
    pub bytes: [u8; 32],
}

type Bytes<'a> = &'a mut [MaybeUninit<u8>];

/// Enough bytes for `count` items at any alignment.
fn room_for<T>(count: usize) -> usize {
    count.saturating_mul(size_of::<T>()).saturating_add(align_of::<T>())
}

fn split_room<T>(
    memory: Bytes<'_>,
    count: usize,
) -> Result<(Bytes<'_>, Bytes<'_>), warpsmith::Error> {
    memory
        .split_at_mut_checked(room_for::<T>(count))
        .ok_or(warpsmith::ErrorKind::StorageFull.into())
}

fn aligned<T>(room: Bytes<'_>, count: usize) -> Result<&mut [MaybeUninit<T>], warpsmith::Error> {
    // SAFETY: any bytes are a valid `MaybeUninit`.
    let (_, slots, _) = unsafe { room.align_to_mut() };
    slots.get_mut(..count).ok_or(warpsmith::ErrorKind::StorageFull.into())
}

fn zeroed(bytes: &mut [MaybeUninit<u8>]) -> &mut [u8] {
    bytes.fill(MaybeUninit::new(0));
    // SAFETY: every byte has just been set.
    unsafe { bytes.assume_init_mut() }
}

/// # Safety
/// Unless it is null, `start` must point to `count` items that outlive `'a` unchanged.
unsafe fn items<'a, T>(start: *const T, count: usize) -> Result<&'a [T], Failure> {
    match count {
        0 => Ok(&[]),
        _ if start.is_null() => Err(Failure::Argument("a null pointer has a size")),
        // SAFETY: the caller vouches for the pointer.
        _ => Ok(unsafe { slice::from_raw_parts(start, count) }),
    }
}

/// # Safety
/// Unless it is null, `start` must point to `size` bytes that nothing else uses during `'a`.
unsafe fn bytes_mut<'a>(
    start: *mut c_void,
    size: usize,
) -> Result<&'a mut [MaybeUninit<u8>], Failure> {
    match size {
        0 => Ok(&mut []),
        _ if start.is_null() => Err(Failure::Argument("a null pointer has a size")),
        // SAFETY: the caller vouches for the pointer.
        _ => Ok(unsafe { slice::from_raw_parts_mut(start.cast(), size) }),
    }
}

/// Only a bug in the compiler gets here.
#[cfg(not(any(feature = "std", test)))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        safe fn abort() -> !;
    }
    abort()
}
