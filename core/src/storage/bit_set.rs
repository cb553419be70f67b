//! A set of small numbers in an arena.

use super::{Arena, Full};

const WORD_BITS: usize = u32::BITS as usize;

pub struct BitSet<'a> {
    words: &'a mut [u32],
}

impl<'a> BitSet<'a> {
    /// An empty set for the numbers below `bound`.
    pub fn new(arena: Arena<'a>, bound: usize) -> Result<Self, Full> {
        Ok(Self { words: arena.slice(bound.div_ceil(WORD_BITS), 0)? })
    }

    #[inline]
    pub fn contains(&self, number: usize) -> bool {
        self.words[number / WORD_BITS] >> (number % WORD_BITS) & 1 != 0
    }

    /// Returns whether the number is new.
    #[inline]
    pub fn insert(&mut self, number: usize) -> bool {
        let new = !self.contains(number);
        self.words[number / WORD_BITS] |= 1 << (number % WORD_BITS);
        new
    }

    #[cfg(feature = "any-nvidia")]
    pub fn insert_all(&mut self, mut numbers: core::ops::Range<usize>) {
        while !numbers.is_empty() {
            let shift = numbers.start % WORD_BITS;
            let count = numbers.len().min(WORD_BITS - shift);
            self.words[numbers.start / WORD_BITS] |= u32::MAX >> (WORD_BITS - count) << shift;
            numbers.start += count;
        }
    }

    #[cfg(feature = "any-nvidia")]
    pub fn clear(&mut self) {
        self.words.fill(0);
    }
}

#[cfg(test)]
mod tests {
    use core::mem::MaybeUninit;

    use super::*;
    use crate::storage::Storage;

    #[test]
    fn a_range_is_inserted_exactly() {
        let mut buffer = [MaybeUninit::uninit(); 128];
        let mut set = BitSet::new(Storage::new(&mut buffer).unwrap().arena(), 100).unwrap();
        for range in (0..100).flat_map(|start| (start..=100).map(move |end| start..end)) {
            set.clear();
            set.insert_all(range.clone());
            assert!((0..100).all(|number| set.contains(number) == range.contains(&number)));
        }
    }
}
