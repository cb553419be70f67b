//! Room in an arena for some elements, of which the first are in use.
//!
//! It doubles when it fills, in place if it is the newest allocation. At the end of lasting memory it
//! need not even move, and so grows by small steps.

#![allow(unsafe_code)]

use core::marker::PhantomData;
use core::ptr::NonNull;
use core::slice;

use super::{Arena, Full};

const LEAST_CAPACITY: usize = 8;
const SMALL_STEP: usize = 32;

/// `start` has room for `capacity` elements, which nothing else refers to, and the first `len` are written.
///
/// A slice and a length would do, but then every access would check two bounds, and growing would have to
/// fill the new room. It is told the elements' size, so that firmware holds one copy of its code.
#[repr(C)] // With the start and the length side by side, Arm loads both at once.
struct Room<'a> {
    start: NonNull<u8>,
    len: usize,
    capacity: usize,
    /// What the next growth goes to, if that is enough.
    wanted_capacity: usize,
    arena: Arena<'a>,
}

pub struct Slots<'a, T> {
    room: Room<'a>,
    elements: PhantomData<&'a mut [T]>,
}

impl Room<'_> {
    #[cold]
    #[inline(never)]
    fn grow(&mut self, size: usize, more: usize) -> Result<(), Full> {
        let needed = self.len.checked_add(more).ok_or(Full)?;
        let capacity = if self.wanted_capacity >= needed {
            self.wanted_capacity
        } else if self.capacity == 0 {
            needed.max(LEAST_CAPACITY)
        } else if self.arena.can_extend(self.start.as_ptr(), self.capacity * size) {
            needed.saturating_add((needed / SMALL_STEP).max(SMALL_STEP.min(needed)))
        } else {
            needed.max(self.capacity.saturating_mul(2))
        };
        self.set_capacity(size, capacity)
    }

    #[inline]
    fn set_capacity(&mut self, size: usize, capacity: usize) -> Result<(), Full> {
        let capacity = capacity.max(self.len);
        let bytes = capacity.checked_mul(size).ok_or(Full)?;
        // SAFETY: the old room came from this arena, or is empty, and the only pointer to it is replaced.
        self.start = unsafe {
            self.arena.reallocate(self.start, self.capacity * size, bytes, self.len * size)?
        };
        (self.capacity, self.wanted_capacity) = (capacity, 0);
        Ok(())
    }
}

impl<'a, T> Slots<'a, T> {
    #[inline]
    pub fn new(arena: Arena<'a>, wanted_capacity: usize) -> Self {
        const { assert!(align_of::<T>() <= Arena::GRAIN) };
        let start = NonNull::<T>::dangling().cast();
        Self {
            room: Room { start, len: 0, capacity: 0, wanted_capacity, arena },
            elements: PhantomData,
        }
    }

    #[inline(always)]
    fn start(&self) -> NonNull<T> {
        self.room.start.cast()
    }

    #[inline(always)]
    pub fn used(&self) -> &[T] {
        // SAFETY: by the room's invariant.
        unsafe { slice::from_raw_parts(self.start().as_ptr(), self.room.len) }
    }

    #[inline(always)]
    pub fn used_mut(&mut self) -> &mut [T] {
        // SAFETY: by the room's invariant.
        unsafe { slice::from_raw_parts_mut(self.start().as_ptr(), self.room.len) }
    }

    #[cfg(feature = "compiler")]
    pub fn into_used(self) -> &'a mut [T] {
        // SAFETY: by the room's invariant, and it lasts as long as its arena.
        unsafe { slice::from_raw_parts_mut(self.start().as_ptr(), self.room.len) }
    }
}

impl<T: Copy> Slots<'_, T> {
    #[cfg(feature = "compiler")]
    pub fn expect(&mut self, capacity: usize) {
        self.room.wanted_capacity = capacity;
    }

    /// Makes room for `more` elements.
    #[inline(always)]
    fn reserve(&mut self, more: usize) -> Result<(), Full> {
        match more > self.room.capacity - self.room.len {
            true => self.room.grow(size_of::<T>(), more),
            false => Ok(()),
        }
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) -> Result<(), Full> {
        self.reserve(1)?;
        let len = self.room.len;
        // SAFETY: the slot is inside the room.
        unsafe { self.start().add(len).write(item) };
        self.room.len = len + 1;
        Ok(())
    }

    /// Adds `item(0)` and so on.
    #[inline]
    #[cfg(feature = "compiler")]
    pub fn extend_with(&mut self, count: usize, item: impl Fn(usize) -> T) -> Result<(), Full> {
        self.reserve(count)?;
        let (start, len) = (self.start(), self.room.len);
        for index in 0..count {
            // SAFETY: the slot is inside the room.
            unsafe { start.add(len + index).write(item(index)) };
        }
        self.room.len = len + count;
        Ok(())
    }

    #[inline]
    #[cfg(feature = "compiler")]
    pub fn truncate(&mut self, len: usize) {
        self.room.len = self.room.len.min(len);
    }

    /// Takes the elements of `other`. Any new room for them can be where `other` was, so that the two
    /// never need memory together.
    #[cfg(feature = "compiler")]
    pub fn replace_with(&mut self, other: &mut Slots<'_, T>) -> Result<(), Full> {
        let (elements, len) = (other.start(), other.room.len);
        (self.room.len, other.room.len) = (0, 0);
        other.set_capacity(0)?;
        let wanted = core::mem::take(&mut self.room.wanted_capacity);
        if self.room.capacity < len {
            self.set_capacity(wanted.max(len))?;
        }
        // SAFETY: the room holds `len`. An arena never writes to memory that it takes back or gives out, and lists
        // with no elements copy nothing. So the elements are as they were, though the room may overlap them.
        unsafe { elements.copy_to(self.start(), len) };
        self.room.len = len;
        Ok(())
    }

    /// All elements are kept. The arena's newest allocation leaves no waste behind.
    #[inline]
    #[cfg(feature = "compiler")]
    pub fn set_capacity(&mut self, capacity: usize) -> Result<(), Full> {
        self.room.set_capacity(size_of::<T>(), capacity)
    }
}
