//! Room in an arena for some elements, of which the first are in use.

#![allow(unsafe_code)]

use core::marker::PhantomData;
use core::ptr::NonNull;
use core::slice;

use super::{Arena, Full};

/// `start` has room for `capacity` elements, which nothing else refers to, and the first `len` are written.
///
/// A slice and a length would do, but then every access would check two bounds, and growing would have to
/// fill the new room.
pub struct Slots<'a, T> {
    start: NonNull<T>,
    len: usize,
    capacity: usize,
    arena: Arena<'a>,
    elements: PhantomData<&'a mut [T]>,
}

impl<'a, T> Slots<'a, T> {
    pub fn new(arena: Arena<'a>) -> Self {
        Self { start: NonNull::dangling(), len: 0, capacity: 0, arena, elements: PhantomData }
    }

    #[inline(always)]
    pub fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline(always)]
    pub fn used(&self) -> &[T] {
        // SAFETY: by the type's invariant.
        unsafe { slice::from_raw_parts(self.start.as_ptr(), self.len) }
    }

    #[inline(always)]
    pub fn used_mut(&mut self) -> &mut [T] {
        // SAFETY: by the type's invariant.
        unsafe { slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }

    #[cfg(feature = "compiler")]
    pub fn into_used(self) -> &'a mut [T] {
        // SAFETY: by the type's invariant, and the room lasts as long as its arena.
        unsafe { slice::from_raw_parts_mut(self.start.as_ptr(), self.len) }
    }
}

impl<T: Copy> Slots<'_, T> {
    /// Panics if there is no room.
    #[inline(always)]
    pub fn push(&mut self, item: T) {
        assert!(self.len < self.capacity);
        // SAFETY: the slot is inside the room.
        unsafe { self.start.add(self.len).write(item) };
        self.len += 1;
    }

    #[inline]
    #[cfg(feature = "compiler")]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    /// All elements are kept. The arena's newest allocation leaves no waste behind.
    #[inline]
    pub fn set_capacity(&mut self, capacity: usize) -> Result<(), Full> {
        const { assert!(align_of::<T>() <= Arena::GRAIN) };
        let (size, capacity) = (size_of::<T>(), capacity.max(self.len));
        let bytes = capacity.checked_mul(size).ok_or(Full)?;
        // SAFETY: the old room came from this arena, or is empty, and the only pointer to it is replaced.
        let start = unsafe {
            self.arena.reallocate(
                self.start.cast(),
                self.capacity * size,
                bytes,
                self.len * size,
            )?
        };
        (self.start, self.capacity) = (start.cast(), capacity);
        Ok(())
    }
}
