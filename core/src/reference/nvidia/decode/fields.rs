//! Reads a word's fields, and remembers which bits were read.

use core::cell::Cell;
use core::ops::Range;

use super::values::*;
use super::{Form, Sources};
use crate::chip::Isa;
use crate::chip::nvidia::*;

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
        self.target_at(size_of::<u64>() as i32 + self.signed(bits))
    }

    pub fn target_at(&self, distance: i32) -> Src {
        Src::imm(self.address.wrapping_add_signed(distance))
    }

    /// A constant whose offset is 16 bits of bytes, as a branch names it.
    pub fn far_constant(&self, bank: u32, offset: u32) -> Src {
        Src::constant(self.byte(bank..bank + 5), self.unsigned(offset..offset + 16) as u16)
    }

    /// An 8-bit register field.
    pub fn register(&self, low: u32) -> Src {
        Src::reg(self.byte(low..low + 8))
    }
}

/// Two negation bits, which mean "plus one" when both are set.
#[derive(Clone, Copy)]
pub struct Signs {
    pub first: bool,
    pub second: bool,
    pub plus_one: bool,
}

/// How an ordinary immediate's 20 bits become 32.
#[derive(Clone, Copy)]
pub enum Kind {
    Int,
    Float,
}

impl Kind {
    pub fn immediate(self, field: u32) -> Src {
        const SPARE: u32 = 12;
        Src::imm(match self {
            Self::Int => ((field << SPARE) as i32 >> SPARE) as u32,
            Self::Float => field << SPARE,
        })
    }
}

/// Groups of fields that several encodings have, each in its own place.
impl Fields {
    /// Rejects the word unless its test of the condition code always holds.
    pub fn unconditional(&self, low: u32) -> Option<()> {
        (self.pick(low, CONDITION)? == Condition::True).then_some(())
    }

    /// One past the last size is a uniform 128-bit load.
    pub fn size_or_uniform(&self, low: u32) -> (Size, bool) {
        self.pick(low, SIZE).map_or((Size::B128, true), |size| (size, false))
    }

    /// The first lane's operation is in the highest bits.
    pub fn swizzle(&self, low: u32) -> Option<[SwizzleOp; 4]> {
        let lane = |shift| self.pick(low + shift, SWIZZLE_OP);
        Some([lane(6)?, lane(4)?, lane(2)?, lane(0)?])
    }

    /// A conversion's float source. An immediate half has no place in the instruction set.
    pub fn half_of(&self, from: FloatType, source: Src, high: u32) -> Option<Src> {
        match (from, source.operand) {
            (FloatType::F16, Operand::Imm(_)) => None,
            (FloatType::F16, _) if self.flag(high) => Some(source.with_part(Part::H1)),
            _ => Some(source),
        }
    }

    /// The part of a conversion's integer source, which the field gives as a byte's number.
    pub fn part_of(&self, from: IntType, low: u32) -> Option<Part> {
        match from.bits() {
            16 => self.find(low..low + 2, &[(0, Part::Whole), (2, Part::H1)]),
            _ => self.pick(low, BYTES),
        }
    }

    pub fn float_rounding(
        &self,
        to: FloatType,
        from: FloatType,
        mode: u32,
        integer: u32,
    ) -> Option<FloatRounding> {
        Some(match self.pick(mode, ROUND)? {
            _ if to == from && self.flag(integer) => {
                FloatRounding::Integer(self.pick(mode, INT_ROUND)?)
            }
            round if to != from || round == Round::Nearest => FloatRounding::Precision(round),
            Round::Down => FloatRounding::Pass,
            _ => return None,
        })
    }

    /// A video operation's second source: a register with its selector, or else 16 immediate bits.
    pub fn video_source(
        &self,
        register: Option<(Src, u32)>,
        low: u32,
        signed: bool,
    ) -> Option<(IntType, Src)> {
        match register {
            Some((source, selector)) => {
                video_operand(selector, signed).map(|(ty, part)| (ty, source.with_part(part)))
            }
            None if signed => Some((IntType::S16, Src::imm(self.signed(low..low + 16) as u32))),
            None => Some((IntType::U16, Src::imm(self.unsigned(low..low + 16)))),
        }
    }

    /// Each factor's code has its sign in the low bit. The addend is signed if either is. The
    /// disassemblers have `b`'s two widths the other way round; NAK's tests on hardware have them so.
    pub fn imadsp(&self, a: u32, b: u32, c: u32) -> Option<Op> {
        use IntField::*;
        const FIELDS: &[IntField] = &[U32, S32, U24, S24, U16Low, S16Low, U16High, S16High];
        const DESCRIBED: u32 = 3;
        let addend = self.unsigned(c..c + 2);
        if addend == DESCRIBED {
            return Some(Op::Imadsp(None));
        }
        let addend = FIELDS[(addend << 1 | u32::from(self.flag(a) | self.flag(b))) as usize];
        Some(Op::Imadsp(Some([
            self.pick(a, FIELDS)?,
            self.pick(b, &[U16Low, S16Low, U24, S24])?,
            addend,
        ])))
    }

    /// Only a reduction may have another predicate than `PT`.
    pub fn barrier_mode(&self, low: u32, predicate: Src) -> Option<BarrierMode> {
        use BarrierMode::*;
        match self.unsigned(low..low + 3) {
            0 if predicate == Src::PT => Some(Sync),
            1 if predicate == Src::PT => Some(Arrive),
            2 => self.pick(low + 3, &[Count, All, Any]),
            _ => None,
        }
    }

    pub fn signs(&self, first: u32, second: u32) -> Signs {
        let (first, second) = (self.flag(first), self.flag(second));
        Signs { first: first && !second, second: second && !first, plus_one: first && second }
    }
}
