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

    #[inline]
    pub fn remove(&mut self, number: usize) {
        self.words[number / WORD_BITS] &= !(1 << (number % WORD_BITS));
    }

    pub fn clear(&mut self) {
        self.words.fill(0);
    }
}
