//! Each distinct identifier as a small number, so that later steps compare and index instead of hashing.

use crate::error::{Result, at_most, internal};
use crate::storage::{Arena, List, index_type};

index_type! {
    /// An identifier or a keyword. They count from 0 in the order in which they are first seen.
    pub Name
}

pub const MAX_TOKEN_BYTES: u32 = 1 << 16;
/// Only names that were made to collide come near this.
const MAX_CHAIN: u32 = 64;
const FIRST_BUCKETS: usize = 64;
const NO_ENTRY: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Entry<'t> {
    text: &'t str,
    hash: u32,
    /// The next entry in the same bucket.
    next: u32,
}

pub struct Names<'t> {
    entries: List<'t, Entry<'t>>,
    /// The first entry of each chain. There are none, or a power of two.
    buckets: List<'t, u32>,
    arena: Arena<'t>,
}

#[inline]
fn hash(text: &[u8]) -> u32 {
    let mix = |hash: u32, word: u32| (hash.rotate_left(13) ^ word).wrapping_mul(0x9e37_79b1);
    let length = text.len() as u32;
    let hash = match (text.last_chunk(), text) {
        (Some(&last), _) => {
            let words = text[..text.len() - 1].as_chunks().0.iter();
            let hash = words.fold(length, |hash, &word| mix(hash, u32::from_le_bytes(word)));
            mix(hash, u32::from_le_bytes(last))
        }
        (None, &[first, .., last] | &[first @ last]) => {
            mix(0, u32::from_le_bytes([first, text[text.len() / 2], last, length as u8]))
        }
        (None, _) => 0,
    };
    // A product's high bits are its best, and the low ones choose the bucket.
    (hash ^ hash >> 15).wrapping_mul(0x85eb_ca6b).rotate_left(16)
}

impl<'t> Names<'t> {
    pub fn new(arena: Arena<'t>) -> Self {
        Self {
            entries: List::with_capacity(arena, FIRST_BUCKETS),
            buckets: List::new(arena),
            arena,
        }
    }

    #[inline]
    pub fn text(&self, name: Name) -> &'t str {
        self.entries[name].text
    }

    pub fn intern(&mut self, text: &'t str) -> Result<Name> {
        self.intern_bytes(text.as_bytes())
    }

    /// The bytes must be UTF-8.
    #[inline]
    pub fn intern_bytes(&mut self, text: &'t [u8]) -> Result<Name> {
        let hash = hash(text);
        self.search(text, hash).or_else(|chain| self.add(text, hash, chain))
    }

    /// For a text that does not last. It is copied if it is new.
    pub fn intern_copy(&mut self, text: &[u8]) -> Result<Name> {
        let hash = hash(text);
        self.search(text, hash).or_else(|chain| self.add(self.arena.copy(text)?, hash, chain))
    }

    /// The name, or else the length of the chain that it would join.
    #[inline]
    fn search(&self, text: &[u8], hash: u32) -> Result<Name, u32> {
        let bucket = hash as usize & self.buckets.len().wrapping_sub(1);
        let (mut index, mut chain) = (*self.buckets.get(bucket).unwrap_or(&NO_ENTRY) as usize, 0);
        while let Some(entry) = self.entries.get(index) {
            if entry.hash == hash && entry.text.as_bytes() == text {
                return Ok(Name::new(index));
            }
            (index, chain) = (entry.next as usize, chain + 1);
        }
        Err(chain)
    }

    #[inline(never)]
    fn add(&mut self, text: &'t [u8], hash: u32, chain: u32) -> Result<Name> {
        at_most!(text.len() as u32, "characters in a token", MAX_TOKEN_BYTES)?;
        at_most!(chain + 1, "names with one hash", MAX_CHAIN)?;
        let text = str::from_utf8(text).map_err(|_| internal!("a name that is not UTF-8"))?;
        let index = self.entries.len();
        if index == self.buckets.len() {
            self.buckets.resize((2 * index).max(FIRST_BUCKETS), NO_ENTRY)?;
            self.buckets.fill(NO_ENTRY);
            (0..index).for_each(|index| self.link(index));
        }
        self.entries.push(Entry { text, hash, next: NO_ENTRY })?;
        self.link(index);
        Ok(Name::new(index))
    }

    fn link(&mut self, index: usize) {
        let entry = &mut self.entries[index];
        let bucket = entry.hash as usize & (self.buckets.len() - 1);
        entry.next = core::mem::replace(&mut self.buckets[bucket], index as u32);
    }
}

#[cfg(test)]
mod tests {
    use core::mem::MaybeUninit;
    use std::{format, vec};

    use super::*;
    use crate::storage::Storage;

    #[test]
    fn names_are_dense_and_survive_growth() {
        let mut buffer = vec![MaybeUninit::uninit(); 8 << 20];
        let mut names = Names::new(Storage::new(&mut buffer).unwrap().arena());
        let spell = |index: usize| format!("{}{index:x}", &"a_long_prefix_"[..index % 15]);
        for _ in 0..2 {
            for index in 0..if cfg!(miri) { 200 } else { 50_000 } {
                let text = spell(index) + &"_".repeat(index % 15 % 2 * (index % 15));
                let name = names.intern_copy(text.as_bytes()).unwrap();
                assert_eq!((names.text(name), name.index()), (&*text, index));
            }
        }
    }
}
