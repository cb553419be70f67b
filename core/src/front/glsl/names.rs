//! Each distinct spelling as a small number, with all that is known of it, so that a word of the text
//! takes one search.

use super::code::FunctionId;
use super::compact::id_type;
use super::preprocess::{MacroId, Predefined};
use super::symbols::BindingId;
use super::token::{Detail, Token};
use crate::error::{Result, at_most};
use crate::storage::{Arena, List};

id_type! {
    /// An identifier or a keyword, or a number or a string that a macro handles.
    pub Name
}

pub const MAX_TOKEN_BYTES: u32 = 1 << 16;
/// Only names that were made to collide come near this.
const MAX_CHAIN: u32 = 64;
const FIRST_BUCKETS: usize = 128;

/// A hash of a text, eight bytes at a time. No two shorter texts of one length have the same.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Key(u64);

impl Key {
    pub const START: Self = Self(0);
    pub const CHUNK: usize = size_of::<u64>();

    /// The last chunk is never full, and is filled up with zeros.
    #[inline]
    pub fn with(self, chunk: u64) -> Self {
        Self((self.0.rotate_left(29) ^ chunk).wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    fn of(text: &[u8]) -> Self {
        let (chunks, rest) = text.as_chunks();
        let key = chunks.iter().fold(Self::START, |key, &it| key.with(u64::from_le_bytes(it)));
        key.with(rest.iter().rfold(0, |chunk, &byte| chunk << u8::BITS | u64::from(byte)))
    }

    /// A product's high bits are its best.
    #[inline]
    fn bucket(self, buckets: usize) -> usize {
        (((self.0 >> u32::BITS) * buckets as u64) >> u32::BITS) as usize
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Entry<'t> {
    /// What the parser gets for it.
    pub token: Token,
    pub predefined: Predefined,
    /// The number of the struct that last had a field of this name.
    pub field_of: u16,
    pub detail: Detail,
    pub definition: Option<MacroId>,
    pub binding: Option<BindingId>,
    /// The latest function of this name, even if a variable hides it.
    pub function: Option<FunctionId>,
    next_in_bucket: Option<Name>,
    key: Key,
    text: &'t [u8],
}

pub struct Names<'t> {
    entries: List<'t, Entry<'t>>,
    buckets: List<'t, Option<Name>>,
    arena: Arena<'t>,
}

impl<'t> core::ops::Index<Name> for Names<'t> {
    type Output = Entry<'t>;

    #[inline]
    fn index(&self, name: Name) -> &Entry<'t> {
        &self.entries[name]
    }
}

impl<'t> core::ops::IndexMut<Name> for Names<'t> {
    #[inline]
    fn index_mut(&mut self, name: Name) -> &mut Entry<'t> {
        &mut self.entries[name]
    }
}

impl<'t> Names<'t> {
    pub fn new(arena: Arena<'t>, expected: usize) -> Self {
        Self { entries: List::with_capacity(arena, expected), buckets: List::new(arena), arena }
    }

    #[inline]
    pub fn text(&self, name: Name) -> &'t [u8] {
        self[name].text
    }

    pub fn intern(&mut self, text: &'t [u8]) -> Result<Name> {
        let key = Key::of(text);
        match self.find(text, key) {
            Some((name, _)) => Ok(name),
            None => self.add(text, key),
        }
    }

    /// For a text that does not last. It is copied if it is new.
    pub fn intern_copy(&mut self, text: &[u8]) -> Result<Name> {
        match self.find(text, Key::of(text)) {
            Some((name, _)) => Ok(name),
            None => self.intern(self.arena.copy(text)?),
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn find(&self, text: &[u8], key: Key) -> Option<(Name, &Entry<'t>)> {
        let mut name = (*self.buckets.get(key.bucket(self.buckets.len()))?)?;
        loop {
            let entry = &self[name];
            if entry.key == key
                && entry.text.len() == text.len()
                && (text.len() < Key::CHUNK || are_chunks_equal(entry.text, text))
            {
                return Some((name, entry));
            }
            name = entry.next_in_bucket?;
        }
    }

    /// It must be new.
    pub fn add(&mut self, text: &'t [u8], key: Key) -> Result<Name> {
        at_most!(text.len() as u32, "characters in a token", MAX_TOKEN_BYTES)?;
        let name = Name::new(self.entries.len());
        if name.index() == self.buckets.len() {
            // The parser may still ask for a name after the storage is full.
            self.buckets.resize((4 * name.index()).max(FIRST_BUCKETS), None)?;
            self.buckets.fill(None);
            (0..name.index()).for_each(|index| self.link(Name::new(index)));
        }
        self.entries.push(Entry {
            token: Token::Unsettled,
            predefined: Predefined::NotAsked,
            field_of: 0,
            detail: Detail::NONE,
            definition: None,
            binding: None,
            function: None,
            next_in_bucket: None,
            key,
            text,
        })?;
        self.link(name);
        let chain = core::iter::successors(Some(name), |&name| self[name].next_in_bucket);
        at_most!(chain.count() as u32, "names with one hash", MAX_CHAIN).map(|()| name)
    }

    fn link(&mut self, name: Name) {
        let entry = &mut self.entries[name];
        let bucket = entry.key.bucket(self.buckets.len());
        entry.next_in_bucket = self.buckets[bucket].replace(name);
    }
}

/// Where the keys and the full chunks agree, so does the rest.
#[inline]
fn are_chunks_equal(first: &[u8], second: &[u8]) -> bool {
    let words = |text| <[u8]>::as_chunks(text).0.iter().map(|&it| u64::from_ne_bytes(it));
    words(first).zip(words(second)).all(|(first, second)| first == second)
}

#[cfg(test)]
mod tests {
    use core::mem::MaybeUninit;
    use std::{format, vec};

    use super::*;
    use crate::storage::Storage;

    #[test]
    fn names_are_dense_and_survive_growth() {
        let mut buffer = vec![MaybeUninit::uninit(); 16 << 20];
        let mut names = Names::new(Storage::new(&mut buffer).unwrap().arena(), 0);
        let spell = |index: usize| format!("{}{index:x}", &"a_long_prefix_"[..index % 15]);
        for _ in 0..2 {
            for index in 0..if cfg!(miri) { 200 } else { 50_000 } {
                let text = spell(index) + &"_".repeat(index % 15 % 2 * (index % 15));
                let name = names.intern_copy(text.as_bytes()).unwrap();
                assert_eq!((names.text(name), name.index()), (text.as_bytes(), index));
            }
        }
    }

    #[test]
    fn names_outlast_a_growth_that_fails() {
        let count = FIRST_BUCKETS + 2;
        let texts: vec::Vec<_> = (0..count).map(|index| format!("n{index}")).collect();
        let mut buffer = vec![MaybeUninit::uninit(); count * size_of::<Entry>() + 1024];
        let mut names = Names::new(Storage::new(&mut buffer).unwrap().arena(), count);
        for _ in 0..2 {
            for (index, text) in texts.iter().enumerate() {
                let name = names.intern(text.as_bytes()).ok();
                assert_eq!(name, (index < FIRST_BUCKETS).then(|| Name::new(index)));
            }
        }
    }
}
