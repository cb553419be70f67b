//! The Warpsmith shader compiler for C and C++. `include/warpsmith.h` is generated from this crate.
//!
//! No function allocates or keeps state, so threads may compile at once, each in its own memory.

#![cfg_attr(not(feature = "std"), no_std)]

mod cache_key;
mod container;
mod error;
#[cfg(feature = "nvidia")]
mod fixups;
mod options;
mod program;

use core::ffi::{c_char, c_void};
use core::mem::MaybeUninit;
use core::{ptr, slice};

pub use crate::container::*;
pub use crate::error::{Error, Status};
use crate::error::{Failure, report};
#[cfg(feature = "nvidia")]
pub use crate::fixups::*;
pub use crate::options::*;
pub use crate::program::*;

const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "\0");

/// The library's version, such as "1.2.3".
#[unsafe(no_mangle)]
pub extern "C" fn warpsmith_version() -> *const c_char {
    VERSION.as_ptr().cast()
}

/// Compiles a SPIR-V module in `memory`, which needs no alignment and no initial contents.
///
/// On success `*program` points into `memory`, and is valid until that is changed. It does not
/// refer to `input` or `options`. `error` may be null.
///
/// # Safety
/// Each pointer must be valid for its size, and `memory` must overlap no other argument.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn warpsmith_compile(
    input: *const c_void,
    input_size: usize,
    options: Option<&Options>,
    memory: *mut c_void,
    memory_size: usize,
    program: Option<&mut *const Program>,
    error: Option<&mut Error>,
) -> Status {
    report(error, || {
        let program = program.ok_or(Failure::Argument("`program` is null"))?;
        *program = ptr::null();
        let options = options.ok_or(Failure::Argument("`options` is null"))?;
        // SAFETY: the caller vouches for the pointers.
        let (input, memory, settings) = unsafe {
            (items(input.cast(), input_size)?, bytes_mut(memory, memory_size)?, options.read()?)
        };
        let (slot, storage) =
            split_slot(memory).ok_or(warpsmith::Error::from(warpsmith::ErrorKind::StorageFull))?;
        *program = slot.write(Program(warpsmith::compile(input, &settings.options(), storage)?));
        Ok(())
    })
}

/// Writes a SHA-256 of everything that decides a compilation's result: the input, the options
/// and the compiler's own sources.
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
        key.bytes = cache_key::of(&warpsmith::SOURCE_DIGEST, &settings.options(), input);
        Ok(())
    })
}

/// Equal for two compilations only if they give the same program. It does not depend on the host.
#[repr(C)]
pub struct CacheKey {
    /// The hash.
    pub bytes: [u8; 32],
}

/// Room for the program at the start of `memory`, and the rest.
fn split_slot(
    memory: &mut [MaybeUninit<u8>],
) -> Option<(&mut MaybeUninit<Program>, &mut [MaybeUninit<u8>])> {
    let (front, rest) = memory.split_at_mut_checked(PROGRAM_ROOM)?;
    // SAFETY: any bytes are a valid `MaybeUninit`.
    let (_, slots, _) = unsafe { front.align_to_mut() };
    Some((slots.first_mut()?, rest))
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
