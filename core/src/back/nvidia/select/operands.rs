//! Turns IR values into operands of the kind that an instruction's field can hold.

use super::{Selector, not_lowered};
use crate::back::nvidia::encode::{fits_short_double, fits_short_float, fits_short_integer};
use crate::back::nvidia::machine::{Code, File, Place, Role, Source, Virtual};
use crate::back::nvidia::operations::test_predicates;
use crate::chip::nvidia::{self as isa, BoolOp, LogicOp};
use crate::error::Result;
use crate::ir::{Op, Type, Value};

pub const SIGN: u32 = 1 << 31;
/// A cheap value is made again rather than kept alive across more instructions than this.
const RECENT_DISTANCE: usize = 64;

/// What a register was filled with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Made {
    Moved(Place),
    Value(Value),
    Pair(Value),
    SampleOffset(Value, Value),
    W(Place),
    Reduced(Value, isa::RangeReduction),
    Address { handle: Value, index: Place },
    Vertex { vertex: Value, output: bool },
    Handle(Value, Value),
}

/// Values that are made where they are first needed, and shared by the uses that follow soon.
#[derive(Default)]
pub struct Recent {
    /// Oldest first, each with the count of instructions when it was last used.
    entries: heapless::Vec<(Made, Place, usize), 24>,
}

impl Recent {
    /// Forgets the registers from `first` on, where control may arrive without having made them.
    pub fn forget_from(&mut self, first: Virtual) {
        self.entries.retain(|(_, place, _)| place.first().is_none_or(|register| register < first));
    }
}

/// How an immediate is stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Integer,
    Float,
}

impl Kind {
    pub fn fits(self, bits: u32) -> bool {
        if self == Self::Float { fits_short_float(bits) } else { fits_short_integer(bits) }
    }

    /// Whether only a 32-bit immediate's form could take this operand.
    pub fn is_long(self, source: Source) -> bool {
        matches!(source.place, Place::Imm(bits) if !self.fits(bits))
    }

    /// For an operation that has such a form.
    pub fn any_immediate(self, source: Source) -> Source {
        match source.place {
            Place::Imm(bits) if !self.fits(bits) => source.at(Place::LongImm(bits)),
            _ => source,
        }
    }
}

pub const fn logic(op: LogicOp) -> isa::Op {
    isa::Op::Lop { op, test: isa::ResultTest::False, extended: false }
}

pub const IADD: isa::Op = isa::Op::Iadd { saturate: false, extended: false, plus_one: false };

/// Puts a register first if there is one, since only the second operand can be anything else.
pub fn register_first(a: Source, b: Source) -> (Source, Source) {
    if !a.place.is_register() && b.place.is_register() { (b, a) } else { (a, b) }
}

impl Selector<'_, '_, '_> {
    /// Modifiers, constants and mere names: most uses take them in, so they get no instruction of their own.
    pub(super) fn is_made_on_demand(&self, value: Value) -> bool {
        match self.body.op(value) {
            Op::Const | Op::Pack | Op::Low | Op::High | Op::Extract(_) => true,
            Op::Resource(_) | Op::Bindless | Op::Shared | Op::Array { .. } | Op::Table { .. } => {
                true
            }
            Op::Widen => cfg!(feature = "narrow-types"),
            // A chain of these is broken, so that looking through them stays shallow.
            Op::FNeg | Op::FAbs | Op::INeg | Op::Not => !self.is_modifier(self.body.args(value)[0]),
            Op::Load { .. } => self.fixed_constant(value).is_some(),
            _ => false,
        }
    }

    fn is_modifier(&self, value: Value) -> bool {
        matches!(
            self.body.op(value),
            Op::FNeg | Op::FAbs | Op::INeg | Op::Not | Op::Pack | Op::Low | Op::High
        )
    }

    pub(super) fn remember(
        &mut self,
        made: Made,
        make: impl FnOnce(&mut Self) -> Result<Place>,
    ) -> Result<Place> {
        let now = self.out.insts.len();
        let known = self.recent.entries.iter().rposition(|&(other, ..)| other == made);
        let place = match known.map(|index| self.recent.entries.remove(index)) {
            Some((_, place, used)) if now - used <= RECENT_DISTANCE => place,
            _ => make(self)?,
        };
        if self.recent.entries.is_full() {
            self.recent.entries.remove(0);
        }
        self.recent.entries.push((made, place, now)).ok();
        Ok(place)
    }

    /// A word as a register, an immediate or a constant, with no modifier.
    pub(super) fn word(&mut self, value: Value) -> Result<Source> {
        self.half(value, 0).map(Source::new)
    }

    /// One word of a value of either width.
    pub(super) fn half(&mut self, mut value: Value, mut index: usize) -> Result<Place> {
        loop {
            if !matches!(self.places[value], Place::None) {
                return Ok(self.places[value].word(index));
            }
            let args = self.body.args(value);
            (value, index) = match self.body.op(value) {
                Op::Const => {
                    return Ok(immediate((self.body.inst(value).bits() >> (32 * index)) as u32));
                }
                Op::Pack => (args[index], 0),
                Op::Low | Op::Widen => (args[0], 0),
                Op::High => (args[0], 1),
                Op::Extract(component) => return self.component(args[0], component),
                Op::Load { .. } => {
                    return Ok(self.fixed_constant(value).ok_or_else(not_lowered)?.word(index));
                }
                _ => {
                    return Ok(self
                        .remember(Made::Value(value), |this| this.apply_modifier(value))?
                        .word(index));
                }
            };
        }
    }

    /// A modifier as an instruction of its own. Bit operations keep a NaN or a denormal as it is.
    pub(super) fn apply_modifier(&mut self, value: Value) -> Result<Place> {
        let (op, operand) =
            (self.body.op(value), *self.body.args(value).first().ok_or_else(not_lowered)?);
        let (logic_op, mask) = match op {
            Op::Not if self.body.ty(value) == Type::Bool => {
                let inverse = self.predicate(operand)?.inverted();
                return self.emit_test(
                    test_predicates(BoolOp::And),
                    &[inverse, Source::TRUE, Source::TRUE],
                );
            }
            Op::INeg => {
                return self
                    .word(operand)
                    .and_then(|a| self.emit(IADD, &[Source::ZERO, a.negated()]));
            }
            Op::Not => {
                return self
                    .word(operand)
                    .and_then(|a| self.emit(logic(LogicOp::PassB), &[Source::ZERO, a.inverted()]));
            }
            Op::FNeg => (LogicOp::Xor, SIGN),
            Op::FAbs => (LogicOp::And, !SIGN),
            _ => return Err(not_lowered()),
        };
        let top = super::words_of(self.body.ty(value)) - 1;
        let signed = self.half(operand, top).and_then(|word| self.in_register(word.into()))?;
        let changed = self.emit(logic(logic_op), &[signed, Place::LongImm(mask).into()])?;
        if top == 0 {
            return Ok(changed);
        }
        let low = self.half(operand, 0)?;
        self.vector(&[low, changed])
    }

    /// A float of either width, with its sign and magnitude modifiers.
    pub(super) fn float_operand(&mut self, mut value: Value) -> Result<Source> {
        let mut source = Source::NONE;
        while let op @ (Op::FNeg | Op::FAbs) = self.body.op(value) {
            source.neg ^= matches!(op, Op::FNeg) && !source.abs;
            source.abs |= matches!(op, Op::FAbs);
            value = self.body.args(value)[0];
        }
        let place = if self.body.ty(value) == Type::B64 {
            self.double(value)?
        } else {
            self.half(value, 0)?
        };
        Ok(match place {
            Place::Imm(bits) => Source::imm(
                (if source.abs { bits & !SIGN } else { bits }) ^ (u32::from(source.neg) * SIGN),
            ),
            _ => source.at(place),
        })
    }

    /// The same for a field that has a sign but no magnitude bit.
    pub(super) fn signed_operand(&mut self, value: Value) -> Result<Source> {
        let source = self.float_operand(value)?;
        if !source.abs {
            return Ok(source);
        }
        let (inner, neg) =
            self.body.made_by(value, Op::FNeg).map_or((value, false), |[inner]| (inner, true));

        let place =
            if self.body.ty(value) == Type::B64 { self.pair(inner)? } else { self.half(inner, 0)? };
        Ok(Source { neg, ..Source::new(place) })
    }

    /// An integer with its sign, or bits with their inversion.
    pub(super) fn operand_through(&mut self, value: Value, modifier: Op) -> Result<Source> {
        match self.body.made_by(value, modifier) {
            Some([inner]) if modifier == Op::INeg => Ok(self.word(inner)?.negated()),
            Some([inner]) => Ok(self.word(inner)?.inverted()),
            None => self.word(value),
        }
    }

    pub(super) fn predicate(&mut self, mut value: Value) -> Result<Source> {
        let mut not = false;
        while let Some([inner]) = self.body.made_by(value, Op::Not) {
            (value, not) = (inner, !not);
        }
        Ok(match self.body.constant(value) {
            Some(bits) => Source { not: not ^ (bits == 0), ..Source::TRUE },
            None => Source { not, ..Source::new(self.places[value]) },
        })
    }

    /// A double as a pair of registers, a constant, or the high word of a short immediate.
    fn double(&mut self, value: Value) -> Result<Place> {
        match (self.body.constant(value), self.fixed_constant(value)) {
            (Some(bits), _) if fits_short_double(bits) => Ok(immediate((bits >> 32) as u32)),
            (_, Some(constant)) => Ok(constant),
            _ => self.pair(value),
        }
    }

    /// 64 bits in an aligned pair of registers.
    pub(super) fn pair(&mut self, value: Value) -> Result<Place> {
        if self.places[value] != Place::None {
            return Ok(self.places[value]);
        }
        self.remember(Made::Pair(value), |this| {
            let words = [this.half(value, 0)?, this.half(value, 1)?];
            this.vector(&words)
        })
    }

    pub(super) fn in_register(&mut self, source: Source) -> Result<Source> {
        if source.place.is_register() {
            return Ok(source);
        }
        let place = self.remember(Made::Moved(source.place), |this| {
            let register = this.new_vector(1)?;
            this.push(Code::Copy, &[register], &[source.place.into()]).map(|()| register)
        })?;
        Ok(source.at(place))
    }

    pub(super) fn register(&mut self, value: Value) -> Result<Source> {
        self.word(value).and_then(|source| self.in_register(source))
    }

    /// For a field that takes a register, a constant or a 20-bit immediate.
    pub(super) fn short(&mut self, source: Source, kind: Kind) -> Result<Source> {
        if kind.is_long(source) { self.in_register(source) } else { Ok(source) }
    }

    pub(super) fn short_integer(&mut self, value: Value) -> Result<Source> {
        self.word(value).and_then(|source| self.short(source, Kind::Integer))
    }

    /// Consecutive, aligned registers with these words. No words are `RZ`.
    pub(super) fn vector(&mut self, words: &[Place]) -> Result<Place> {
        match *words {
            [] => return Ok(Place::ZERO),
            [word] => return Ok(self.in_register(word.into())?.place),
            [Place::Virtual { first, .. }, ..] => {
                let (register, span) = (self.out.registers[first], words.len().next_power_of_two());
                let is_aligned =
                    usize::from(register.span) >= span && usize::from(register.lane) % span == 0;
                if is_aligned
                    && words
                        .iter()
                        .enumerate()
                        .all(|(lane, &word)| word == Place::scalar(first.offset(lane)))
                {
                    return Ok(Place::vector(first, words.len()));
                }
            }
            _ => {}
        }
        self.aligned_vector(words, words.len().next_power_of_two())
    }

    /// The same, always in new registers, and with this alignment.
    pub(super) fn aligned_vector(&mut self, words: &[Place], alignment: usize) -> Result<Place> {
        let vector = self.out.add_aligned(File::Words, Role::Plain, words.len(), alignment)?;
        for (lane, &word) in words.iter().enumerate() {
            self.push(Code::Copy, &[vector.word(lane)], &[word.into()])?;
            if word.first().is_some_and(|register| self.out.registers[register].is_traced) {
                self.mark_traced(vector.word(lane));
            }
        }
        Ok(vector)
    }

    /// Emulators know an address by its low word alone.
    pub(super) fn mark_traced(&mut self, place: Place) {
        if let Some(register) = place.first() {
            self.out.registers[register].is_traced = self.chip.emulated;
        }
    }
}

pub const fn immediate(bits: u32) -> Place {
    if bits == 0 { Place::ZERO } else { Place::Imm(bits) }
}
