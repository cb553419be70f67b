//! A hash table of instructions, from which the newest can be withdrawn when their region ends.

use core::hash::{Hash, Hasher};
use core::mem::discriminant;

use crate::ir::{Body, Op, Type, Value};
use crate::storage::{Arena, Full, List};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Entry {
    hash: u32,
    value: Value,
    older: u32,
}

pub(super) struct Numbering<'f> {
    /// Each bucket's newest entry. The length is a power of two.
    buckets: List<'f, u32>,
    entries: List<'f, Entry>,
    first_size: usize,
}

/// A multiply and a rotation for each word: keys are tiny, and the order of entries never shows.
struct WordHasher(u32);

impl Hasher for WordHasher {
    fn write(&mut self, bytes: &[u8]) {
        for chunk in bytes.chunks(4) {
            self.write_u32(chunk.iter().fold(0, |word, &byte| word << 8 | u32::from(byte)));
        }
    }

    #[inline]
    fn write_u32(&mut self, word: u32) {
        self.0 = (self.0 ^ word).wrapping_mul(0x9e37_79b9).rotate_left(15);
    }

    #[inline]
    fn write_usize(&mut self, word: usize) {
        self.write_u32(word as u32);
    }

    fn finish(&self) -> u64 {
        self.0.into()
    }
}

impl<'f> Numbering<'f> {
    pub fn new(arena: Arena<'f>, expected: usize) -> Self {
        let first_size = expected.next_power_of_two().max(32);
        Self {
            buckets: List::new(arena),
            entries: List::with_capacity(arena, first_size),
            first_size,
        }
    }

    /// Of an operation's fields, only those count that many instructions can differ in.
    #[inline(always)]
    pub fn hash(op: &Op, args: &[Value]) -> u32 {
        let mut hasher = WordHasher(0);
        discriminant(op).hash(&mut hasher);
        hasher.write_u32(match *op {
            Op::Const(bits) => (bits.get() ^ bits.get() >> 27) as u32 ^ (bits.get() >> 59) as u32,
            Op::Load { offset, .. } | Op::Array { id: offset, .. } => offset,
            Op::Table { start, bytes } => start ^ bytes.rotate_left(16),
            Op::Input(attribute) | Op::Interpolate { attribute, .. } => attribute.index() as u32,
            Op::Resource(id) => id.index() as u32,
            Op::Extract(component) => component.into(),
            _ => 0,
        });
        args.iter().for_each(|arg| arg.hash(&mut hasher));
        hasher.write_u32(0);
        hasher.0
    }

    #[inline]
    fn bucket(&self, hash: u32) -> usize {
        hash as usize & self.buckets.len().wrapping_sub(1)
    }

    /// The newest equal instruction.
    #[inline(always)]
    pub fn find(&self, body: &Body, hash: u32, op: &Op, ty: Type, args: &[Value]) -> Option<Value> {
        let mut entry = self.entries.get(*self.buckets.get(self.bucket(hash))? as usize)?;
        loop {
            let value = entry.value;
            if entry.hash == hash
                && body.inst(value).op == *op
                && body.ty(value) == ty
                && body.args(value).iter().eq(args)
            {
                return Some(value);
            }
            entry = self.entries.get(entry.older as usize)?;
        }
    }

    #[inline(always)]
    pub fn insert(&mut self, hash: u32, value: Value) -> Result<(), Full> {
        if self.entries.len() >= self.buckets.len() {
            self.grow()?;
        }
        let bucket = self.bucket(hash);
        let older = core::mem::replace(&mut self.buckets[bucket], self.entries.len() as u32);
        self.entries.push(Entry { hash, value, older })
    }

    #[cold]
    fn grow(&mut self) -> Result<(), Full> {
        let size = (2 * self.buckets.len()).max(self.first_size);
        self.buckets.clear();
        self.buckets.resize(size, NONE)?;
        for (index, entry) in (0..).zip(self.entries.iter_mut()) {
            entry.older = core::mem::replace(&mut self.buckets[entry.hash as usize % size], index);
        }
        Ok(())
    }

    /// From the oldest to the newest.
    pub fn values(&self) -> impl Iterator<Item = Value> {
        self.entries.iter().map(|entry| entry.value)
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn truncate(&mut self, len: usize) {
        while self.entries.len() > len
            && let Some(entry) = self.entries.pop()
        {
            let bucket = self.bucket(entry.hash);
            self.buckets[bucket] = entry.older;
        }
    }
}
