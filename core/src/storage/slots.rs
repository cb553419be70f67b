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

    /// Whether growing takes no copy and leaves no waste.
    pub fn can_extend(&self) -> bool {
        self.arena.can_extend(self.start.as_ptr().cast(), self.capacity * size_of::<T>())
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

    /// Panics if there is no room.
    #[inline]
    #[cfg(feature = "compiler")]
    pub fn resize(&mut self, len: usize, fill: T) {
        assert!(len <= self.capacity);
        // SAFETY: the slots are inside the room.
        (self.len..len).for_each(|index| unsafe { self.start.add(index).write(fill) });
        self.len = len;
    }

    /// Takes the elements of `other`. If it needs more room for them it takes `capacity`, which can be
    /// where `other` was, so that the two never need memory together.
    #[cfg(feature = "compiler")]
    pub fn replace_with(&mut self, mut other: Slots<'_, T>, capacity: usize) -> Result<(), Full> {
        let (elements, len) = (other.start, other.len);
        (self.len, other.len) = (0, 0);
        other.set_capacity(0)?;
        if self.capacity < len {
            self.set_capacity(capacity.max(len))?;
        }
        // SAFETY: the room holds `len`. An arena never writes to memory that it takes back or gives out, and lists
        // with no elements copy nothing. So the elements are as they were, though the room may overlap them.
        unsafe { elements.copy_to(self.start, len) };
        self.len = len;
        Ok(())
    }

    /// Moves the elements up. The first `count` places then hold copies of some of them.
    #[cfg(feature = "compiler")]
    pub fn shift(&mut self, count: usize) {
        assert!(count <= self.len && count <= self.capacity - self.len);
        // SAFETY: both ranges are inside the room, and they leave no gap, so every place below the new length is written.
        unsafe { self.start.copy_to(self.start.add(count), self.len) };
        self.len += count;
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
