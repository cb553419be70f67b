//! A growable array in an arena. It doubles when it fills, in place if it is the newest allocation.
//! At the end of lasting memory it need not even move, and so grows by small steps.

use core::fmt;
use core::ops::{Deref, DerefMut};

use super::slots::Slots;
use super::{Arena, Full};

const LEAST_CAPACITY: usize = 8;
const SMALL_STEP: usize = 32;

/// Unless the list is its arena's newest allocation, growing abandons the old elements' memory until
/// the arena ends. So give a capacity if one is known.
pub struct List<'a, T> {
    slots: Slots<'a, T>,
    wanted_capacity: usize,
}

impl<'a, T: Copy> List<'a, T> {
    pub fn new(arena: Arena<'a>) -> Self {
        Self::with_capacity(arena, LEAST_CAPACITY)
    }

    /// The memory is taken when the first element arrives.
    pub fn with_capacity(arena: Arena<'a>, capacity: usize) -> Self {
        Self { slots: Slots::new(arena), wanted_capacity: capacity }
    }

    /// Makes the next growth, if one is needed, go straight to `capacity`.
    #[cfg(feature = "compiler")]
    pub fn expect(&mut self, capacity: usize) {
        self.wanted_capacity = capacity;
    }

    #[inline]
    pub fn push(&mut self, item: T) -> Result<(), Full> {
        if self.len() >= self.slots.capacity() {
            self.grow(self.len() + 1)?;
        }
        self.slots.push(item);
        Ok(())
    }

    #[inline]
    #[cfg(feature = "compiler")]
    pub fn extend_from_slice(&mut self, items: &[T]) -> Result<(), Full> {
        self.make_room(self.len() + items.len())?;
        // Most are so short that a call to copy them would cost more.
        items.iter().for_each(|&item| self.slots.push(item));
        Ok(())
    }

    #[cfg(feature = "compiler")]
    pub fn resize(&mut self, len: usize, fill: T) -> Result<(), Full> {
        self.make_room(len).map(|()| self.slots.resize(len, fill))
    }

    #[inline]
    #[cfg(feature = "compiler")]
    pub fn pop(&mut self) -> Option<T> {
        let &item = self.last()?;
        self.truncate(self.len() - 1);
        Some(item)
    }

    #[cfg(feature = "compiler")]
    pub fn swap_remove(&mut self, index: usize) -> T {
        let (item, last) = (self[index], self.len() - 1);
        self[index] = self[last];
        self.truncate(last);
        item
    }

    #[cfg(feature = "compiler")]
    pub fn retain(&mut self, mut keep: impl FnMut(&mut T) -> bool) {
        let (items, mut kept) = (&mut **self, 0);
        for index in 0..items.len() {
            if keep(&mut items[index]) {
                if kept < index {
                    items[kept] = items[index];
                }
                kept += 1;
            }
        }
        self.truncate(kept);
    }

    #[inline]
    #[cfg(feature = "compiler")]
    pub fn truncate(&mut self, len: usize) {
        self.slots.truncate(len);
    }

    #[cfg(feature = "compiler")]
    pub fn clear(&mut self) {
        self.truncate(0);
    }

    #[cfg(feature = "compiler")]
    pub fn into_slice(self) -> &'a mut [T] {
        self.slots.into_used()
    }

    /// Takes the elements of a newer list, and gives that list's memory back first.
    #[cfg(feature = "compiler")]
    pub fn replace_with(&mut self, other: List<'_, T>) -> Result<(), Full> {
        self.slots.replace_with(other.slots, core::mem::take(&mut self.wanted_capacity))
    }

    /// Moves the elements up by `count`, which is at most their number. What lies before them is stale.
    #[cfg(feature = "compiler")]
    pub fn shift(&mut self, count: usize) -> Result<(), Full> {
        self.expect(self.len() + count);
        self.make_room(self.len() + count).map(|()| self.slots.shift(count))
    }

    /// Takes memory, or gives it back, at once. All elements are kept.
    pub fn set_capacity(&mut self, capacity: usize) -> Result<(), Full> {
        self.wanted_capacity = 0;
        self.slots.set_capacity(capacity)
    }

    #[inline]
    #[cfg(feature = "compiler")]
    fn make_room(&mut self, needed: usize) -> Result<(), Full> {
        if needed > self.slots.capacity() { self.grow(needed) } else { Ok(()) }
    }

    #[cold]
    fn grow(&mut self, needed: usize) -> Result<(), Full> {
        self.set_capacity(if self.wanted_capacity >= needed {
            self.wanted_capacity
        } else if self.slots.can_extend() {
            needed + (needed / SMALL_STEP).max(SMALL_STEP.min(needed))
        } else {
            needed.max(self.slots.capacity().saturating_mul(2)).max(LEAST_CAPACITY)
        })
    }
}

impl<T> Deref for List<'_, T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        self.slots.used()
    }
}

impl<T> DerefMut for List<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        self.slots.used_mut()
    }
}

impl<T: fmt::Debug> fmt::Debug for List<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.deref().fmt(f)
    }
}
