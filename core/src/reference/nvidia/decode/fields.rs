//! Reads a word's fields, and remembers which bits were read.

use core::cell::Cell;
use core::ops::Range;

use super::{Form, Sources};
use crate::isa::nvidia::{Dst, Guard, Pred, Src};
use crate::target::Isa;

const PREDICATE_BITS: u32 = 3;

pub struct Fields {
    pub isa: Isa,
    pub sources: Sources,
    word: u64,
    address: u32,
    read: Cell<u64>,
}

impl Fields {
    pub fn new(isa: Isa, word: u64, address: u32, form: &Form) -> Self {
        Self { isa, sources: form.sources, word, address, read: form.mask.into() }
    }

    pub fn unread(&self) -> u64 {
        self.word & !self.read.get()
    }

    pub fn unsigned(&self, bits: Range<u32>) -> u32 {
        let mask = ((1 << bits.len()) - 1) << bits.start;
        self.read.set(self.read.get() | mask);
        ((self.word & mask) >> bits.start) as u32
    }

    pub fn signed(&self, bits: Range<u32>) -> i32 {
        let spare = u32::BITS - bits.len() as u32;
        (self.unsigned(bits) << spare) as i32 >> spare
    }

    pub fn byte(&self, bits: Range<u32>) -> u8 {
        self.unsigned(bits) as u8
    }

    pub fn flag(&self, bit: u32) -> bool {
        self.unsigned(bit..bit + 1) != 0
    }

    /// The entry of `values` that the field at `low` selects. The field is just wide enough for
    /// the table, and any codes past its end are illegal.
    pub fn pick<T: Copy>(&self, low: u32, values: &[T]) -> Option<T> {
        let width = values.len().next_power_of_two().ilog2();
        values.get(self.unsigned(low..low + width) as usize).copied()
    }

    /// The value that is paired with the field's code.
    pub fn find<T: Copy>(&self, bits: Range<u32>, values: &[(u32, T)]) -> Option<T> {
        let code = self.unsigned(bits);
        values.iter().find(|(known, _)| *known == code).map(|(_, value)| *value)
    }

    /// Rejects the word unless the field holds `code`.
    pub fn require(&self, bits: Range<u32>, code: u32) -> Option<()> {
        (self.unsigned(bits) == code).then_some(())
    }

    pub fn pred_dst(&self, low: u32) -> Dst {
        Dst::pred(self.byte(low..low + PREDICATE_BITS))
    }

    /// A predicate, with the bit above it that negates it.
    pub fn guard(&self, low: u32) -> Guard {
        let pred = Pred(self.byte(low..low + PREDICATE_BITS));
        Guard { pred, not: self.flag(low + PREDICATE_BITS) }
    }

    pub fn pred_src(&self, low: u32) -> Src {
        self.guard(low).into()
    }

    /// A branch target, which the word gives as a distance from the next word.
    pub fn relative_target(&self, bits: Range<u32>) -> Src {
        let next = self.address.wrapping_add(size_of::<u64>() as u32);
        Src::imm(next.wrapping_add_signed(self.signed(bits)))
    }
}

/// Two negation bits, which mean "plus one" when both are set.
#[derive(Clone, Copy)]
pub struct Signs {
    pub first: bool,
    pub second: bool,
    pub plus_one: bool,
}

impl Fields {
    pub fn signs(&self, first: u32, second: u32) -> Signs {
        let (first, second) = (self.flag(first), self.flag(second));
        Signs { first: first && !second, second: second && !first, plus_one: first && second }
    }
}
