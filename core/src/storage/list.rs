//! A growable array in an arena.

use core::fmt;
use core::ops::{Deref, DerefMut};

use super::slots::Slots;
use super::{Arena, Full};

/// Unless the list is its arena's newest allocation, growing abandons the old elements' memory until
/// the arena ends. So give a capacity if one is known.
pub struct List<'a, T> {
    slots: Slots<'a, T>,
}

impl<'a, T: Copy> List<'a, T> {
    pub fn new(arena: Arena<'a>) -> Self {
        Self::with_capacity(arena, 0)
    }

    /// The memory is taken when the first element arrives.
    pub fn with_capacity(arena: Arena<'a>, capacity: usize) -> Self {
        Self { slots: Slots::new(arena, capacity) }
    }

    /// Makes the next growth, if one is needed, go straight to `capacity`.
    #[cfg(feature = "compiler")]
    pub fn expect(&mut self, capacity: usize) {
        self.slots.expect(capacity);
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn push(&mut self, item: T) -> Result<(), Full> {
        self.slots.push(item)
    }

    #[inline]
    #[cfg(feature = "compiler")]
    pub fn extend_from_slice(&mut self, items: &[T]) -> Result<(), Full> {
        self.slots.extend_with(items.len(), |index| items[index])
    }

    #[cfg(feature = "compiler")]
    pub fn resize(&mut self, len: usize, fill: T) -> Result<(), Full> {
        self.truncate(len);
        self.slots.extend_with(len - self.len(), |_| fill)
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
    pub fn replace_with(&mut self, other: &mut List<'_, T>) -> Result<(), Full> {
        self.slots.replace_with(&mut other.slots)
    }

    /// Moves the elements, if there are any, up by `count`. What lies before them is stale.
    #[cfg(feature = "compiler")]
    pub fn shift(&mut self, count: usize) -> Result<(), Full> {
        let (len, Some(&filler)) = (self.len(), self.first()) else { return Ok(()) };
        self.expect(len + count);
        self.slots.extend_with(count, |_| filler)?;
        self.copy_within(..len, count);
        Ok(())
    }

    /// Takes memory, or gives it back, at once. All elements are kept.
    #[cfg(feature = "compiler")]
    pub fn set_capacity(&mut self, capacity: usize) -> Result<(), Full> {
        self.slots.set_capacity(capacity)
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

#[cfg(test)]
mod tests {
    use core::mem::MaybeUninit;

    use super::*;
    use crate::storage::Storage;

    #[test]
    fn a_list_takes_the_place_of_the_one_that_replaces_it() {
        for (old_len, new_len) in [(0, 0), (0, 50), (20, 5), (20, 50), (50, 0)] {
            let mut buffer = [MaybeUninit::uninit(); 1024];
            let storage = Storage::new(&mut buffer).unwrap();
            let [mut old, mut new] = [(); 2].map(|()| List::new(storage.arena()));
            old.resize(old_len, 1u32).unwrap();
            (0..new_len).for_each(|item| new.push(item).unwrap());
            let peak = storage.peak_bytes();
            old.replace_with(&mut new).unwrap();
            assert_eq!(storage.peak_bytes(), peak);
            storage.arena().slice(60, 9u32).unwrap();
            assert!(old.iter().copied().eq(0..new_len) && new.is_empty());
        }
    }

    #[test]
    fn shifting_keeps_every_element() {
        for count in 0..=30 {
            let mut buffer = [MaybeUninit::uninit(); 256];
            let mut list = List::new(Storage::new(&mut buffer).unwrap().arena());
            (0..10u32).for_each(|item| list.push(item).unwrap());
            list.shift(count).unwrap();
            assert!(list[count..].iter().copied().eq(0..10));
            assert!(list[..count].iter().all(|&stale| stale < 10));
        }
    }
}
