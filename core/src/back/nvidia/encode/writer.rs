//! Lays instructions out in groups behind their control words.

use super::encode_line;
use crate::back::nvidia::machine::{BRA, ControlBits, Line, Operand};
use crate::chip::Isa;
use crate::chip::nvidia::{Control, Op};
use crate::error::Result;
#[cfg(any(feature = "assemble", feature = "internals"))]
use crate::error::unencodable;
use crate::storage::Full;

const WORD_BYTES: usize = 8;

/// How many instructions follow each control word. Fermi has no such words.
const fn group_size(isa: Isa) -> Option<usize> {
    match isa {
        Isa::Sm20 => None,
        Isa::Sm30 | Isa::Sm35 => Some(7),
        _ => Some(3),
    }
}

/// The byte address of a program's `index`th instruction, if none before it is short.
pub const fn instruction_address(isa: Isa, index: usize) -> u32 {
    let control_words = if let Some(size) = group_size(isa) { index / size + 1 } else { 0 };
    ((index + control_words) * WORD_BYTES) as u32
}

/// The size of this many instructions after [`CodeWriter::close`].
pub const fn closed_bytes(isa: Isa, instructions: usize) -> usize {
    match group_size(isa) {
        Some(size) => (instructions / size + 1) * (size + 1) * WORD_BYTES,
        None => (instructions + 1) * WORD_BYTES,
    }
}

/// An instruction's share of its control word, with the bits that mark Kepler's as such.
#[inline]
fn control_bits(isa: Isa, control: ControlBits, slot: usize) -> u64 {
    const MAXWELL_SHARE_BITS: usize = 21;
    let sched = u64::from(control.sched()) << (8 * slot);
    match isa {
        Isa::Sm30 => 0x2000_0000_0000_0007 | sched << 4,
        Isa::Sm35 => 0x0800_0000_0000_0000 | sched << 2,
        _ => u64::from(control.maxwell_share()) << (MAXWELL_SHARE_BITS * slot),
    }
}

#[cfg(any(feature = "assemble", feature = "internals"))]
fn check_for_maxwell(control: Control) -> Result<()> {
    let Control { stall, write_barrier, read_barrier, wait, reuse, .. } = control;
    Err(match () {
        () if stall > Control::MAX_STALL => unencodable!("a stall over 15"),
        () if write_barrier.max(read_barrier) >= Some(Control::BARRIERS) => {
            unencodable!("a barrier past 5")
        }
        () if wait >> Control::BARRIERS != 0 => unencodable!("a wait on a barrier past 5"),
        () if reuse > 0xf => unencodable!("a reuse slot past 3"),
        () => return Ok(()),
    })
}

/// Fills a buffer with code, from its start.
pub struct CodeWriter<'c> {
    isa: Isa,
    buffer: &'c mut [u8],
    len: usize,
    /// The next instruction's place in its group.
    slot: usize,
}

impl<'c> CodeWriter<'c> {
    pub fn new(isa: Isa, buffer: &'c mut [u8]) -> Self {
        Self { isa, buffer, len: 0, slot: 0 }
    }

    /// Where the next instruction goes.
    pub fn address(&self) -> u32 {
        let opens_group = self.slot == 0 && group_size(self.isa).is_some();
        (self.len + if opens_group { WORD_BYTES } else { 0 }) as u32
    }

    #[inline]
    pub(in crate::back::nvidia) fn push(&mut self, line: &Line, immediates: &[u32]) -> Result<()> {
        let word = encode_line(self.isa, line, immediates, self.address())?;
        Ok(self.put(word, line.control)?)
    }

    #[cfg(any(feature = "assemble", feature = "internals"))]
    pub fn push_word(&mut self, word: u64, control: Control) -> Result<()> {
        if self.isa.is_maxwell() {
            check_for_maxwell(control)?;
        }
        Ok(self.put(word, control.into())?)
    }

    #[inline]
    fn put(&mut self, word: u64, control: ControlBits) -> Result<(), Full> {
        if let Some(size) = group_size(self.isa) {
            let bits = control_bits(self.isa, control, self.slot);
            if self.slot == 0 {
                self.append([0; WORD_BYTES])?;
            }
            let start = self.len - (self.slot + 1) * WORD_BYTES;
            if let Some(control_word) = self.buffer[start..].first_chunk_mut() {
                *control_word = (u64::from_le_bytes(*control_word) | bits).to_le_bytes();
            }
            self.slot = if self.slot + 1 == size { 0 } else { self.slot + 1 };
        }
        self.append(word.to_le_bytes())
    }

    /// One of Fermi's 32-bit forms.
    #[cfg(any(feature = "assemble", feature = "internals"))]
    pub fn push_short(&mut self, word: u32) -> Result<()> {
        if self.isa != Isa::Sm20 {
            return Err(unencodable!("a short form, which only Fermi has"));
        }
        Ok(self.append(word.to_le_bytes())?)
    }

    fn append<const N: usize>(&mut self, bytes: [u8; N]) -> Result<(), Full> {
        *self.buffer[self.len..].first_chunk_mut().ok_or(Full)? = bytes;
        self.len += N;
        Ok(())
    }

    /// Ends the program with a branch to itself, which stops the prefetcher, and fills the group.
    pub fn close(mut self) -> Result<&'c mut [u8]> {
        // As in ptxas's code for Maxwell, a branch to the first of a group names the control word.
        let target = if self.isa.is_maxwell() { self.len as u32 } else { self.address() };
        let mut line = Line::new(BRA, &[], &[Operand::listed(0)]);
        line.control.set_stall(Control::MAX_STALL);
        loop {
            self.push(&line, &[target])?;
            if self.slot == 0 {
                break;
            }
            line = Line { control: Control::PADDING.into(), ..Line::new(Op::Nop, &[], &[]) };
        }
        Ok(self.finish())
    }

    /// The code so far, with nothing added.
    pub fn finish(self) -> &'c mut [u8] {
        &mut self.buffer[..self.len]
    }
}
