//! Loads and stores of 8 and 16 bits.
//!
//! Only storage buffers and shared memory are accessed by bytes, since other invocations may write the
//! neighbours there. The components of a vector that fill an aligned word still move as that word. A
//! uniform is cut out of its word, and a private array gives each scalar a word of its own.

use super::layout::{Leaves, Position};
use super::math::narrow;
use super::memory::Address;
use super::pointer::{Home, Pointer, misaligned};
use super::{Draft, fits};
use crate::error::{Result, require};
use crate::interface::{ResourceId, ResourceKind};
use crate::ir::{Op, Type, Value};

pub const WORD_BYTES: u32 = 4;
const WITHIN_WORD: u64 = WORD_BYTES as u64 - 1;

/// The size of a memory that some chips reach only by words.
pub fn whole_words(bytes: u32) -> u32 {
    match cfg!(feature = "narrow-types") {
        true => bytes.checked_next_multiple_of(WORD_BYTES).unwrap_or(bytes),
        false => bytes,
    }
}

impl Draft<'_, '_, '_> {
    /// The leaf's type, and how many leaves from it on are known to fill a word, or else 1.
    fn narrow_run(&self, leaf: &Position, rest: &Leaves, dynamic: Value) -> Result<(Type, u32)> {
        let ty = self.types[leaf.ty].scalar;
        require(leaf.offset.is_multiple_of(ty.bytes()), misaligned())?;
        let count = WORD_BYTES / ty.bytes();
        let is_aligned = self.is_whole_words(dynamic) && leaf.offset.is_multiple_of(WORD_BYTES);
        Ok((ty, if is_aligned && rest.next_in_line(ty.bytes()) >= count - 1 { count } else { 1 }))
    }

    fn is_whole_words(&self, dynamic: Value) -> bool {
        self.builder.body().possible_bits(dynamic) & WITHIN_WORD == 0
    }

    /// Puts a leaf in the pool, and any that it takes from the `rest`.
    pub(super) fn load_narrow(
        &mut self,
        pointer: &Pointer,
        address @ [handle, dynamic]: Address,
        leaf @ Position { offset, cache, .. }: Position,
        rest: &mut Leaves,
    ) -> Result<()> {
        let (ty, count) = self.narrow_run(&leaf, rest, dynamic)?;
        let (is_aligned, b) = (self.is_whole_words(dynamic), &mut self.builder);
        let load = |offset| Op::Load { offset, cache };
        let is_uniform =
            |id: ResourceId| self.shader.resources[id].kind != ResourceKind::StorageBuffer;
        let value = match pointer.home {
            Home::Private { spread, .. } => {
                b.emit(load(offset << spread), &address).and_then(|word| b.narrow(ty, word))?
            }
            _ if count > 1 => {
                let word = b.emit(load(offset), &address)?;
                (1..count).for_each(|_| _ = rest.next(&self.types));
                return Ok(self.pool.extend_from_slice(&narrow::regroup(b, &[word], ty)?)?);
            }
            Home::Buffer(id) if is_uniform(id) && is_aligned => {
                let within = offset % WORD_BYTES;
                let word = b.emit(load(offset - within), &address)?;
                narrow::part(b, word, within * u8::BITS, ty)?
            }
            Home::Buffer(id) if is_uniform(id) => {
                let byte = b.with_integer(Op::IAdd, dynamic, offset.into())?;
                let start = b.with_integer(Op::And, byte, !WITHIN_WORD)?;
                let word = b.emit(load(0), &[handle, start])?;
                // A shift's count is taken modulo 32.
                let bit = b.with_integer(Op::IMul, byte, u8::BITS.into())?;
                b.ushr(word, bit).and_then(|shifted| b.narrow(ty, shifted))?
            }
            _ => b.emit_typed(load(offset), ty, &address)?,
        };
        Ok(self.pool.push(value)?)
    }

    /// Stores the pool's scalar `at` to a leaf, and gives how many it took with those for the `rest`.
    pub(super) fn store_narrow(
        &mut self,
        pointer: &Pointer,
        [handle, dynamic]: Address,
        leaf @ Position { offset, cache, .. }: Position,
        rest: &mut Leaves,
        at: usize,
    ) -> Result<usize> {
        let (ty, count) = self.narrow_run(&leaf, rest, dynamic)?;
        let (values, b) = (&self.pool[at..][..count as usize], &mut self.builder);
        fits(values.iter().all(|&value| b.ty(value) == ty))?;
        let (offset, stored, count) = match pointer.home {
            Home::Private { spread, .. } => (offset << spread, b.in_word(values[0])?, 1),
            _ if count > 1 => (offset, narrow::join(b, values)?, values.len()),
            _ => (offset, values[0], 1),
        };
        (1..count).for_each(|_| _ = rest.next(&self.types));
        b.emit(Op::Store { offset, cache }, &[handle, dynamic, stored])?;
        Ok(count)
    }
}
