//! A result or a source, with its modifiers, in one word.
//!
//! ```text
//!              31  30  29  28                      7   6   3   2    1    0
//! virtual      1   file  | number                    | shape | not  abs  neg
//! fixed        0   1   1 | count, resource           | part  | not  abs  neg
//! constant     0   1   0 | bank, offset              | part  | not  abs  neg
//! immediate    0   0  form   | long, 20 bits         | part  | not  abs  neg
//! label        0   0   0   0 | one more than its number; or 0, for no operand
//! ```
//!
//! Only a single word has parts, so a virtual register's *shape* is either its part or its size.
//! An immediate holds the low 20 bits of a small integer, or else the high 20 of a short float. Any
//! other is *listed*: it holds its position in a list of words.

mod immediates;
#[cfg(test)]
mod tests;

use super::{File, Register, Virtual};
use crate::chip::nvidia::{Guard, Part, Pred, Reg};

const NEG: u32 = 1 << 0;
const ABS: u32 = 1 << 1;
const NOT: u32 = 1 << 2;
const SIGNS: u32 = NEG | ABS | NOT;

const SHAPE_SHIFT: u32 = 3;
const SHAPE: u32 = 0xf << SHAPE_SHIFT;
/// The shapes after the last part count further words in their low two bits.
const LAST_PART: u32 = Part::Single as u32;
const ALIGNED_TO_FOUR: u32 = 12;
const MODIFIERS: u32 = SIGNS | SHAPE;

const NUMBER_SHIFT: u32 = 7;
const KIND: u32 = 7 << 29;
const CONSTANT: u32 = 2 << 29;
const FIXED: u32 = 3 << 29;
const VIRTUAL: u32 = 1 << 31;
const FILE_SHIFT: u32 = 30;

const RESOURCE_BITS: u32 = 9;
const COUNT_SHIFT: u32 = NUMBER_SHIFT + RESOURCE_BITS;
#[cfg(feature = "assemble")]
const COUNT: u32 = 0xff << COUNT_SHIFT;

const IMMEDIATE_BITS: u32 = 20;
const DROPPED_BITS: u32 = u32::BITS - IMMEDIATE_BITS;
const LONG: u32 = 1 << (NUMBER_SHIFT + IMMEDIATE_BITS);
const FORM: u32 = 0xf << 28;
const LISTED: u32 = 1 << 28;
const LOW_BITS: u32 = 2 << 28;
const HIGH_BITS: u32 = 3 << 28;

const BANK_SHIFT: u32 = NUMBER_SHIFT + u16::BITS;
/// It stands for all later ones too. No chip has so many.
const LAST_BANK: u32 = 63;

const _: () = assert!(LAST_PART == 8 && Part::ALL.len() == 9);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Operand(u32);

impl Operand {
    pub const NONE: Self = Self(0);
    pub const ZERO: Self = Self::fixed(Reg::ZERO);
    pub const TRUE: Self = Self::predicate(Pred::TRUE);

    pub const MAX_VIRTUALS: u32 = 1 << (FILE_SHIFT - NUMBER_SHIFT);
    pub const MAX_LISTED: u32 = 1 << IMMEDIATE_BITS;
    /// As [resources](Self::for_each_resource), the predicates follow the general registers.
    pub const FIRST_PREDICATE: usize = 256;

    /// The field of this many bits that starts above the modifiers.
    #[inline]
    const fn number(self, bits: u32) -> u32 {
        self.0 >> NUMBER_SHIFT & ((1 << bits) - 1)
    }

    #[inline]
    const fn shape(self) -> u32 {
        (self.0 & SHAPE) >> SHAPE_SHIFT
    }

    /// A label is none too.
    #[cfg(feature = "inspect")]
    pub const fn is_none(self) -> bool {
        self.0 < LISTED
    }

    /// A number that no other operand has.
    #[inline]
    pub const fn key(self) -> u32 {
        self.0
    }

    /// Virtual or fixed.
    #[inline]
    pub const fn is_register(self) -> bool {
        self.0 >= FIXED
    }
}

/// Virtual registers.
impl Operand {
    #[inline]
    pub const fn of_file(file: File, register: Virtual) -> Self {
        Self(VIRTUAL | (file as u32) << FILE_SHIFT | (register.index() as u32) << NUMBER_SHIFT)
    }

    #[inline]
    pub const fn scalar(register: Virtual) -> Self {
        Self::of_file(File::Words, register)
    }

    /// From one to four words that start at this register, and are aligned to their own size.
    #[inline]
    pub const fn spanning(self, words: usize) -> Self {
        debug_assert!(words >= 1 && words <= 4);
        let shape = if words > 1 { LAST_PART + words as u32 - 1 } else { 0 };
        Self(self.0 & !SHAPE | shape << SHAPE_SHIFT)
    }

    /// However few words it has.
    pub const fn aligned_to_four(self) -> Self {
        Self(self.0 | ALIGNED_TO_FOUR << SHAPE_SHIFT)
    }

    #[inline]
    pub const fn is_virtual(self) -> bool {
        self.0 >= VIRTUAL
    }

    #[inline]
    pub const fn first(self) -> Option<Virtual> {
        match self.is_virtual() {
            true => Some(Virtual::new(self.number(FILE_SHIFT - NUMBER_SHIFT) as usize)),
            false => None,
        }
    }

    /// One more than the number of a virtual register, or else 0. It takes no branch.
    #[inline]
    pub const fn slot(self) -> usize {
        ((self.number(FILE_SHIFT - NUMBER_SHIFT) + 1) & (self.0 as i32 >> (u32::BITS - 1)) as u32)
            as usize
    }

    /// Of a virtual register.
    #[inline]
    pub const fn file(self) -> File {
        if self.0 >> FILE_SHIFT & 1 == 0 { File::Words } else { File::Predicates }
    }

    /// Whether a virtual register has several words, or more alignment than it needs for one.
    #[inline]
    pub const fn is_vector(self) -> bool {
        self.shape() > LAST_PART
    }

    /// If not, one of them may be a vector.
    #[inline]
    pub const fn are_scalars([a, b, c]: [Self; 3]) -> bool {
        Self(a.0 | b.0 | c.0).shape() < LAST_PART
    }

    /// Of a virtual register.
    #[inline]
    pub const fn words(self) -> usize {
        if self.is_vector() { self.shape() as usize % 4 + 1 } else { 1 }
    }

    /// What the number of a virtual register's home must be a multiple of.
    pub const fn alignment(self) -> usize {
        if self.shape() >= ALIGNED_TO_FOUR { 4 } else { self.words().next_power_of_two() }
    }

    #[inline]
    pub fn registers(self) -> impl DoubleEndedIterator<Item = Virtual> + Clone {
        let range = self.first().map_or(0..0, |first| first.index()..first.index() + self.words());
        range.map(Virtual::new)
    }

    /// The operand itself counts its words down, so the usual single one pays for no loop.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn for_each_register(mut self, mut visit: impl FnMut(Virtual)) {
        if !self.is_virtual() {
            return;
        }
        loop {
            visit(Virtual::new(self.number(FILE_SHIFT - NUMBER_SHIFT) as usize));
            if self.0 & LAST_PART << SHAPE_SHIFT == 0 || self.shape().is_multiple_of(4) {
                break;
            }
            self.0 += (1 << NUMBER_SHIFT) - (1 << SHAPE_SHIFT);
        }
    }

    /// The register, if this is a virtual one and has no modifier.
    #[inline]
    pub fn plain_register(self) -> Option<Virtual> {
        self.first().filter(|_| self == self.bare())
    }

    /// One word of a vector, or of a constant in memory.
    #[inline]
    pub const fn word(self, index: usize) -> Self {
        match self.as_constant() {
            Some((bank, offset)) => {
                Self::constant(bank as u32, offset.wrapping_add(4 * index as u16))
            }
            None if self.is_virtual() => {
                Self((self.0 & !MODIFIERS) + ((index as u32) << NUMBER_SHIFT))
            }
            None => self,
        }
    }

    /// The same virtual operand, starting at another register.
    #[inline]
    pub const fn renamed(self, first: Virtual) -> Self {
        Self(self.0 & MODIFIERS | Self::of_file(self.file(), first).0)
    }

    /// With a virtual register's home in its place.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn allocated(self, registers: &[Register]) -> Self {
        let Some(first) = self.first() else { return self };
        let file = self.file() as u32 * Self::FIRST_PREDICATE as u32;
        let home = FIXED | (file | u32::from(registers[first].home)) << NUMBER_SHIFT;
        match self.is_vector() {
            true => Self(home | (self.words() as u32) << COUNT_SHIFT | self.0 & SIGNS),
            false => Self(home | 1 << COUNT_SHIFT | self.0 & MODIFIERS),
        }
    }
}

/// The hardware's registers.
impl Operand {
    #[inline]
    pub const fn fixed(register: Reg) -> Self {
        let count = (register.0 != Reg::ZERO.0) as u32;
        Self(FIXED | count << COUNT_SHIFT | (register.0 as u32) << NUMBER_SHIFT)
    }

    #[inline]
    pub const fn predicate(predicate: Pred) -> Self {
        let count = (predicate.0 < Pred::TRUE.0) as u32;
        let resource = (Self::FIRST_PREDICATE + predicate.index()) as u32;
        Self(FIXED | count << COUNT_SHIFT | resource << NUMBER_SHIFT)
    }

    #[inline]
    pub const fn is_fixed(self) -> bool {
        self.0 & KIND == FIXED
    }

    /// The number in a file, if it is a fixed register of that one.
    #[inline]
    const fn fixed_in(self, file: File) -> Option<u8> {
        const FILE: u32 = (Operand::FIRST_PREDICATE as u32) << NUMBER_SHIFT;
        match self.0 & (KIND | FILE) == FIXED | (file as u32 * FILE) {
            true => Some(self.number(u8::BITS) as u8),
            false => None,
        }
    }

    #[inline]
    pub fn as_reg(self) -> Option<Reg> {
        self.fixed_in(File::Words).map(Reg)
    }

    #[inline]
    pub fn as_pred(self) -> Option<Pred> {
        self.fixed_in(File::Predicates).map(Pred)
    }

    /// Of a fixed predicate. Anything else always holds.
    #[inline]
    pub fn as_guard(self) -> Guard {
        self.as_pred().map_or(Guard::ALWAYS, |pred| Guard { pred, not: self.not() })
    }

    /// Visits the fixed registers that it reads or writes, numbered over both files. `RZ` and `PT` have none.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn for_each_resource(mut self, mut visit: impl FnMut(usize)) {
        // Only a virtual register is higher, and that is negative.
        while self.0 as i32 >= (FIXED | 1 << COUNT_SHIFT) as i32 {
            visit(self.number(RESOURCE_BITS) as usize);
            self.0 -= (1 << COUNT_SHIFT) - (1 << NUMBER_SHIFT);
        }
    }

    /// With this many resources, if it is a general register. They end before `RZ`.
    #[cfg(feature = "assemble")]
    pub fn with_words(self, words: u8) -> Self {
        let Some(Reg(first)) = self.as_reg() else { return self };
        Self(self.0 & !COUNT | u32::from(words.min(Reg::ZERO.0 - first)) << COUNT_SHIFT)
    }
}

/// Modifiers.
impl Operand {
    #[inline]
    pub const fn neg(self) -> bool {
        self.0 & NEG != 0
    }

    #[inline]
    pub const fn abs(self) -> bool {
        self.0 & ABS != 0
    }

    #[inline]
    pub const fn not(self) -> bool {
        self.0 & NOT != 0
    }

    #[inline]
    pub fn part(self) -> Part {
        Part::ALL.get(self.shape() as usize).copied().unwrap_or(Part::Whole)
    }

    #[inline]
    pub const fn negated(self) -> Self {
        self.negated_if(true)
    }

    #[inline]
    pub const fn negated_if(self, condition: bool) -> Self {
        Self(self.0 ^ (condition as u32 * NEG))
    }

    /// The magnitude is taken before the sign.
    #[inline]
    pub const fn with_abs(self, abs: bool) -> Self {
        Self(self.0 & !ABS | (abs as u32 * ABS))
    }

    #[inline]
    pub const fn inverted(self) -> Self {
        self.inverted_if(true)
    }

    #[inline]
    pub const fn inverted_if(self, condition: bool) -> Self {
        Self(self.0 ^ (condition as u32 * NOT))
    }

    /// Of one word.
    #[inline]
    pub const fn with_part(self, part: Part) -> Self {
        Self(self.0 & !SHAPE | (part as u32) << SHAPE_SHIFT)
    }

    /// Without its modifiers.
    #[inline]
    pub const fn bare(self) -> Self {
        Self(self.0 & !if self.is_vector() { SIGNS } else { MODIFIERS })
    }

    /// The same modifiers on a bare operand.
    #[inline]
    pub const fn at(self, place: Self) -> Self {
        Self(self.0 ^ self.bare().0 | place.0)
    }

    #[inline]
    pub const fn has(self, it: Trait) -> bool {
        self.0 & it as u32 != 0
    }

    #[inline]
    pub const fn without(self, it: Trait) -> Self {
        Self(self.0 & !(it as u32))
    }
}

/// What an encoder must find a field for, in an allocated operand. One with none of them is `NONE`.
#[derive(Clone, Copy)]
#[repr(u32)]
#[allow(clippy::enum_clike_unportable_variant, reason = "it has 32 bits everywhere")]
pub enum Trait {
    Place = !MODIFIERS,
    Neg = NEG,
    Abs = ABS,
    Not = NOT,
    Part = SHAPE,
}
