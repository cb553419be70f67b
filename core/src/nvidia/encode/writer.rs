//! Lays instructions out in groups behind their control words.

use super::{encode, maxwell};
use crate::error::{ErrorKind, Result};
use crate::isa::nvidia::{Condition, Control, Instruction, Op, Src};
use crate::target::Isa;

const WORD_BYTES: usize = 8;

/// How many instructions follow each control word.
const fn group_size(_: Isa) -> usize {
    3
}

/// The byte address of a program's `index`th instruction.
pub const fn instruction_address(isa: Isa, index: usize) -> u32 {
    ((index + index / group_size(isa) + 1) * WORD_BYTES) as u32
}

/// The size of this many instructions after [`CodeWriter::close`].
pub const fn closed_bytes(isa: Isa, instructions: usize) -> usize {
    (instructions / group_size(isa) + 1) * (group_size(isa) + 1) * WORD_BYTES
}

/// Fills a buffer with code, from its start.
pub struct CodeWriter<'c> {
    isa: Isa,
    words: &'c mut [[u8; WORD_BYTES]],
    count: usize,
}

impl<'c> CodeWriter<'c> {
    pub fn new(isa: Isa, buffer: &'c mut [u8]) -> Self {
        Self { isa, words: buffer.as_chunks_mut().0, count: 0 }
    }

    /// Where the next instruction goes.
    pub fn address(&self) -> u32 {
        instruction_address(self.isa, self.count)
    }

    pub fn push(&mut self, instruction: &Instruction, control: Control) -> Result<()> {
        self.push_word(encode(self.isa, instruction, self.address())?, control)
    }

    pub fn push_word(&mut self, word: u64, control: Control) -> Result<()> {
        let (index, slot) = (self.address() as usize / WORD_BYTES, self.slot());
        let group = self.words.get_mut(index - slot - 1..=index);
        let Some([control_word, .., place]) = group else {
            return Err(ErrorKind::StorageFull.into());
        };
        let earlier = if slot == 0 { 0 } else { u64::from_le_bytes(*control_word) };
        *control_word = (earlier | maxwell::control_bits(control, slot)?).to_le_bytes();
        *place = word.to_le_bytes();
        self.count += 1;
        Ok(())
    }

    /// The next instruction's place in its group.
    fn slot(&self) -> usize {
        self.count % group_size(self.isa)
    }

    /// Ends the program with a branch to itself, which stops the prefetcher, and fills the group.
    pub fn close(mut self) -> Result<&'c mut [u8]> {
        // As in ptxas's code, a branch to the first of a group names the control word.
        let target = self.address() - if self.slot() == 0 { WORD_BYTES as u32 } else { 0 };
        let branch = Op::Bra { condition: Condition::True, uniform: false, limit: false };
        let branch = Instruction::new(branch, [], [Src::imm(target)]);
        self.push(&branch, Control::stall(Control::MAX_STALL))?;
        while self.slot() != 0 {
            self.push(&Instruction::NOP, Control::PADDING)?;
        }
        Ok(self.finish())
    }

    /// The code so far, with nothing added.
    pub fn finish(self) -> &'c mut [u8] {
        let end = |last| instruction_address(self.isa, last) as usize / WORD_BYTES + 1;
        let words = self.count.checked_sub(1).map_or(0, end);
        self.words[..words].as_flattened_mut()
    }
}
