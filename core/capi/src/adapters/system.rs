//! All that the adapters take from the C library.

use core::ffi::{c_int, c_void};
use core::ptr::NonNull;
use core::{fmt, mem, slice};

use super::NO_MEMORY;
use crate::error::Failure;
use crate::memory::Bytes;

const STANDARD_ERROR: c_int = 2;

unsafe extern "C" {
    safe fn malloc(size: usize) -> *mut c_void;
    pub(super) fn free(start: *mut c_void);
    /// Unlike `stderr`, which is a macro, this has one name in every C library.
    fn write(descriptor: c_int, start: *const c_void, size: usize) -> isize;
}

/// Memory from `malloc`.
pub(super) struct Block {
    start: NonNull<c_void>,
    size: usize,
}

impl Block {
    pub(super) fn new(size: usize) -> Result<Self, Failure> {
        let start = isize::try_from(size).ok().and_then(|_| NonNull::new(malloc(size)));
        Ok(Self { start: start.ok_or(NO_MEMORY)?, size })
    }

    pub(super) fn bytes(&mut self) -> Bytes<'_> {
        // SAFETY: `malloc` gave these bytes, and only `self` has them.
        unsafe { slice::from_raw_parts_mut(self.start.as_ptr().cast(), self.size) }
    }

    /// # Safety
    /// Every byte must have been set.
    pub(super) unsafe fn contents(&self) -> &[u8] {
        // SAFETY: as for `bytes`.
        unsafe { slice::from_raw_parts(self.start.as_ptr().cast(), self.size) }
    }

    /// Leaves it to the caller to [`free`].
    pub(super) fn release(self) -> *mut c_void {
        mem::ManuallyDrop::new(self).start.as_ptr()
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: it came from `malloc`.
        unsafe { free(self.start.as_ptr()) }
    }
}

pub(super) struct StandardError;

impl fmt::Write for StandardError {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let mut rest = text.as_bytes();
        while !rest.is_empty() {
            // SAFETY: the pointer comes from a slice, with its size.
            let written = unsafe { write(STANDARD_ERROR, rest.as_ptr().cast(), rest.len()) };
            let written = usize::try_from(written).ok().filter(|&count| count > 0);
            rest = written.and_then(|count| rest.get(count..)).ok_or(fmt::Error)?;
        }
        Ok(())
    }
}
