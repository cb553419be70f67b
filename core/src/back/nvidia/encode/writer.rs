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

/// Where a control word has each instruction's share.
#[derive(Clone, Copy)]
struct ControlWord {
    /// The bits that mark Kepler's as such.
    marker: u64,
    first_bit: u32,
    share_bits: u32,
}

impl ControlWord {
    const fn of(isa: Isa) -> Self {
        match isa {
            Isa::Sm30 => Self { marker: 0x2000_0000_0000_0007, first_bit: 4, share_bits: 8 },
            Isa::Sm35 => Self { marker: 0x0800_0000_0000_0000, first_bit: 2, share_bits: 8 },
            _ => Self { marker: 0, first_bit: 0, share_bits: 21 },
        }
    }
}

/// Fills a buffer with code, from its start.
pub struct CodeWriter<'c> {
    isa: Isa,
    buffer: &'c mut [u8],
    len: usize,
    /// How many instructions a group has, or 0, and how many the open one still lacks.
    group_size: usize,
    lacking: usize,
    control: ControlWord,
    /// Where the open group's control word lies.
    group_start: usize,
}

impl<'c> CodeWriter<'c> {
    pub fn new(isa: Isa, buffer: &'c mut [u8]) -> Self {
        let (group_size, control) = (group_size(isa).unwrap_or(0), ControlWord::of(isa));
        Self { isa, buffer, len: 0, group_size, lacking: 0, control, group_start: 0 }
    }

    /// Where the next instruction goes.
    pub fn address(&self) -> u32 {
        let opens_group = self.lacking == 0 && self.group_size != 0;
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
        if self.group_size != 0 {
            if self.lacking == 0 {
                (self.lacking, self.group_start) = (self.group_size, self.len);
                self.append(self.control.marker.to_le_bytes())?;
            }
            let share = if self.isa.is_maxwell() {
                control.maxwell_share()
            } else {
                control.sched().into()
            };
            let slot = (self.group_size - self.lacking) as u32;
            let bits =
                u64::from(share) << (self.control.first_bit + slot * self.control.share_bits);
            if let Some(control_word) = self.buffer[self.group_start..].first_chunk_mut() {
                *control_word = (u64::from_le_bytes(*control_word) | bits).to_le_bytes();
            }
            self.lacking -= 1;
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
            if self.lacking == 0 {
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
