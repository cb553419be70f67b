//! Finds the instructions and their control codes in raw machine code.

use super::decode::decode;
use crate::isa::nvidia::{Control, Instruction};
use crate::target::Isa;

pub const WORD_BYTES: u32 = 8;

/// Raw code. Bytes after its last whole word are left out.
#[derive(Clone, Copy)]
pub struct Code<'c> {
    bytes: &'c [u8],
    pub isa: Isa,
}

/// One instruction's place in the code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    pub address: u32,
    /// The address after this word, which may be a control word's.
    pub next: u32,
    pub word: u64,
    /// `None` if the word cannot be decoded.
    pub instruction: Option<Instruction>,
    /// The word's set bits that its form does not read.
    pub ignored: u64,
    pub control: Control,
}

impl Slot {
    pub fn bytes(&self) -> u32 {
        self.next - self.address
    }
}

impl<'c> Code<'c> {
    pub fn new(bytes: &'c [u8], isa: Isa) -> Self {
        Self { bytes, isa }
    }

    /// The number of words, control words included.
    pub fn words(&self) -> usize {
        self.bytes.len() / WORD_BYTES as usize
    }

    /// The bytes that one control word covers, itself included.
    fn group_bytes(&self) -> u32 {
        4 * WORD_BYTES
    }

    fn word(&self, address: u32) -> Option<u64> {
        self.bytes.get(address as usize..)?.first_chunk().copied().map(u64::from_le_bytes)
    }

    /// The instruction that runs on a jump to `address`: the one there, or the one after a control
    /// word. There is none at an unaligned address or past the end.
    pub fn at(&self, address: u32) -> Option<Slot> {
        if !address.is_multiple_of(WORD_BYTES) {
            return None;
        }
        let group = address - address % self.group_bytes();
        let address = address.max(group + WORD_BYTES);
        let control = maxwell_control(self.word(group)?, (address - group) / WORD_BYTES - 1);
        let word = self.word(address)?;
        let decoded = decode(self.isa, word, address);
        Some(Slot {
            address,
            next: address.checked_add(WORD_BYTES)?,
            word,
            instruction: decoded.map(|decoded| decoded.instruction),
            ignored: decoded.map_or(0, |decoded| decoded.ignored),
            control,
        })
    }

    /// Every instruction, in order.
    pub fn slots(self) -> impl Iterator<Item = Slot> + 'c {
        core::iter::successors(self.at(0), move |slot| self.at(slot.next))
    }
}

bitfield::bitfield! {
    struct MaxwellCode(u32);
    u8;
    stall, _: 3, 0;
    stays, _: 4;
    write_barrier, _: 7, 5;
    read_barrier, _: 10, 8;
    wait, _: 16, 11;
    reuse, _: 20, 17;
}

fn maxwell_control(word: u64, position: u32) -> Control {
    const CODE_BITS: u32 = 21;
    const NO_BARRIER: u8 = 7;
    let code = MaxwellCode((word >> (position * CODE_BITS)) as u32);
    let barrier = |number| (number != NO_BARRIER).then_some(number);
    Control {
        yields: !code.stays(),
        write_barrier: barrier(code.write_barrier()),
        read_barrier: barrier(code.read_barrier()),
        wait: code.wait(),
        reuse: code.reuse(),
        ..Control::stall(code.stall())
    }
}
