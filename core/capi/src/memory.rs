//! The caller's arrays and buffers.

use core::ffi::{CStr, c_char, c_void};
use core::mem::{self, MaybeUninit};
use core::slice;

use warpsmith::ErrorKind;

use crate::error::Failure;

/// cbindgen:ignore
pub(crate) type Bytes<'a> = &'a mut [MaybeUninit<u8>];

/// What is left of a buffer whose start is being given out.
pub(crate) struct Room<'m>(pub(crate) Bytes<'m>);

/// Enough bytes for `count` items at any alignment.
pub(crate) fn room_for<T>(count: usize) -> usize {
    count.saturating_mul(size_of::<T>()).saturating_add(align_of::<T>())
}

impl<'m> Room<'m> {
    /// It takes [`room_for`] them wherever the buffer lies, so that a peak does not depend on that.
    pub(crate) fn slots<T>(&mut self, count: usize) -> Result<&'m mut [MaybeUninit<T>], Failure> {
        let full = || Failure::Core(ErrorKind::StorageFull.into());
        let taken;
        (taken, self.0) =
            mem::take(&mut self.0).split_at_mut_checked(room_for::<T>(count)).ok_or_else(full)?;
        // SAFETY: any bytes are a valid `MaybeUninit`.
        let (_, slots, _) = unsafe { taken.align_to_mut() };
        slots.get_mut(..count).ok_or_else(full)
    }

    pub(crate) fn place<T>(&mut self, item: T) -> Result<&'m mut T, Failure> {
        Ok(self.slots(1)?[0].write(item))
    }

    /// Places what `convert` makes of each item.
    pub(crate) fn place_all<I, T>(
        &mut self,
        items: &[I],
        mut convert: impl FnMut(&I) -> Result<T, Failure>,
    ) -> Result<&'m mut [T], Failure> {
        let slots = self.slots(items.len())?;
        for (slot, item) in slots.iter_mut().zip(items) {
            slot.write(convert(item)?);
        }
        // SAFETY: each of them has just been written.
        Ok(unsafe { slots.assume_init_mut() })
    }
}

pub(crate) fn zeroed(bytes: Bytes<'_>) -> &mut [u8] {
    bytes.fill(MaybeUninit::new(0));
    // SAFETY: every byte has just been set.
    unsafe { bytes.assume_init_mut() }
}

/// The size of what one of the core's writers makes.
pub(crate) fn size_written(
    write: impl Fn(&mut [u8]) -> Result<usize, warpsmith::Error>,
) -> Result<usize, warpsmith::Error> {
    match write(&mut []) {
        Err(warpsmith::Error { kind: ErrorKind::OutputTooSmall { needed, .. }, .. }) => Ok(needed),
        other => other,
    }
}

/// Has one of the core's writers fill `out`. `*size` becomes the size that is needed, even if that is
/// more than it was.
///
/// # Safety
/// As for [`bytes_mut`].
pub(crate) unsafe fn fill(
    out: *mut c_void,
    size: Option<&mut usize>,
    write: impl Fn(&mut [u8]) -> Result<usize, warpsmith::Error>,
) -> Result<(), Failure> {
    let size = size.ok_or(Failure::Argument("`size` is null"))?;
    // SAFETY: the caller vouches for the pointer.
    let out = unsafe { bytes_mut(out, *size)? };
    *size = size_written(&write)?;
    write(zeroed(out.get_mut(..*size).ok_or(Failure::Short)?))?;
    Ok(())
}

/// # Safety
/// Unless it is null, `start` must point to `count` items that outlive `'a` unchanged.
pub(crate) unsafe fn items<'a, T>(start: *const T, count: usize) -> Result<&'a [T], Failure> {
    match count {
        0 => Ok(&[]),
        _ if start.is_null() => Err(Failure::Argument("a null pointer has a size")),
        // SAFETY: the caller vouches for the pointer.
        _ => Ok(unsafe { slice::from_raw_parts(start, count) }),
    }
}

/// # Safety
/// Unless it is null, `start` must point to `size` bytes that nothing else uses during `'a`.
pub(crate) unsafe fn bytes_mut<'a>(start: *mut c_void, size: usize) -> Result<Bytes<'a>, Failure> {
    match size {
        0 => Ok(&mut []),
        _ if start.is_null() => Err(Failure::Argument("a null pointer has a size")),
        // SAFETY: the caller vouches for the pointer.
        _ => Ok(unsafe { slice::from_raw_parts_mut(start.cast(), size) }),
    }
}

/// # Safety
/// Unless it is null, `start` must point to a string that outlives `'a`.
pub(crate) unsafe fn text<'a>(start: *const c_char) -> Result<Option<&'a str>, Failure> {
    // SAFETY: the caller vouches for the pointer.
    let text = (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) }.to_str());
    text.transpose().map_err(|_| Failure::Argument("a name is not UTF-8"))
}
