//! A growable array in an arena. It doubles when it fills, in place if it is the newest allocation.

use core::fmt;
use core::ops::{Deref, DerefMut};

use super::{Arena, Full};

const LEAST_CAPACITY: usize = 8;

/// Unless the list is its arena's newest allocation, growing abandons the old elements' memory until
/// the arena ends. So give a capacity if one is known.
pub struct List<'a, T> {
    slots: &'a mut [T],
    len: usize,
    wanted_capacity: usize,
    arena: Arena<'a>,
}

impl<'a, T: Copy> List<'a, T> {
    pub fn new(arena: Arena<'a>) -> Self {
        Self::with_capacity(arena, LEAST_CAPACITY)
    }

    /// The memory is taken when the first element arrives.
    pub fn with_capacity(arena: Arena<'a>, capacity: usize) -> Self {
        Self { slots: &mut [], len: 0, wanted_capacity: capacity, arena }
    }

    /// Makes the next growth, if one is needed, go straight to `capacity`.
    #[cfg(feature = "compiler")]
    pub fn expect(&mut self, capacity: usize) {
        self.wanted_capacity = capacity;
    }

    #[inline]
    pub fn push(&mut self, item: T) -> Result<(), Full> {
        match self.slots.get_mut(self.len) {
            Some(slot) => *slot = item,
            // Growing fills the new slots with the item.
            None => self.grow(self.len + 1, item)?,
        }
        self.len += 1;
        Ok(())
    }

    #[inline]
    #[cfg(feature = "compiler")]
    pub fn extend_from_slice(&mut self, items: &[T]) -> Result<(), Full> {
        let end = self.len + items.len();
        if let Some(&fill) = items.first().filter(|_| end > self.slots.len()) {
            self.grow(end, fill)?;
        }
        // Most are so short that a call to copy them would cost more.
        self.slots[self.len..end].iter_mut().zip(items).for_each(|(slot, &item)| *slot = item);
        self.len = end;
        Ok(())
    }

    #[cfg(feature = "compiler")]
    pub fn resize(&mut self, len: usize, fill: T) -> Result<(), Full> {
        let old_slots = self.len.min(len)..self.slots.len().min(len);
        if len > self.slots.len() {
            self.grow(len, fill)?;
        }
        self.slots[old_slots].fill(fill);
        self.len = len;
        Ok(())
    }

    #[inline]
    #[cfg(feature = "compiler")]
    pub fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        Some(self.slots[self.len])
    }

    #[cfg(feature = "compiler")]
    pub fn swap_remove(&mut self, index: usize) -> T {
        let item = self[index];
        self.len -= 1;
        self.slots[index] = self.slots[self.len];
        item
    }

    #[cfg(feature = "compiler")]
    pub fn retain(&mut self, mut keep: impl FnMut(&mut T) -> bool) {
        let mut kept = 0;
        for index in 0..self.len {
            if keep(&mut self.slots[index]) {
                if kept < index {
                    self.slots[kept] = self.slots[index];
                }

                kept += 1;
            }
        }
        self.len = kept;
    }

    #[inline]
    #[cfg(feature = "compiler")]
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    #[cfg(feature = "compiler")]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[cfg(feature = "compiler")]
    pub fn into_slice(self) -> &'a mut [T] {
        &mut self.slots[..self.len]
    }

    /// Takes memory, or gives it back, at once. All elements are kept.
    pub fn set_capacity(&mut self, capacity: usize, fill: T) -> Result<(), Full> {
        self.wanted_capacity = 0;
        self.arena.resize(&mut self.slots, capacity.max(self.len), fill)
    }

    #[cold]
    fn grow(&mut self, needed: usize, fill: T) -> Result<(), Full> {
        let capacity = if self.wanted_capacity >= needed {
            self.wanted_capacity
        } else {
            needed.max(self.slots.len().saturating_mul(2)).max(LEAST_CAPACITY)
        };
        self.set_capacity(capacity, fill)
    }
}

impl<T> Deref for List<'_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        &self.slots[..self.len]
    }
}

impl<T> DerefMut for List<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.slots[..self.len]
    }
}

impl<T: fmt::Debug> fmt::Debug for List<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.deref().fmt(f)
    }
}
