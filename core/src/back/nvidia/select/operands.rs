//! Turns IR values into operands of the kind that an instruction's field can hold.

use super::Selector;
use super::recent::Made;
use crate::back::nvidia::encode::fits_short_double;
use crate::back::nvidia::machine::{File, Operand, Role};
use crate::back::nvidia::operations::{IADD, test_predicates};
use crate::chip::nvidia::{self as isa, BoolOp, LogicOp};
use crate::ir::{Op, Type, Value};

pub const SIGN: u32 = 1 << 31;

/// How an immediate is stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Integer,
    Float,
}

impl Kind {
    /// Whether only a 32-bit immediate's form could take this operand.
    #[inline]
    pub fn is_long(self, source: Operand) -> bool {
        if self == Self::Float { source.is_wide_float() } else { source.is_wide_integer() }
    }

    /// For an operation that has such a form.
    #[inline]
    pub fn any_immediate(self, source: Operand) -> Operand {
        if self.is_long(source) { source.long() } else { source }
    }
}

pub const fn logic(op: LogicOp) -> isa::Op {
    isa::Op::Lop { op, test: isa::ResultTest::False, extended: false }
}

/// Puts a register first if there is one, since only the second operand can be anything else.
#[inline]
pub fn register_first(a: Operand, b: Operand) -> (Operand, Operand) {
    if !a.is_register() && b.is_register() { (b, a) } else { (a, b) }
}

impl Selector<'_, '_, '_> {
    pub(super) fn is_modifier(&self, value: Value) -> bool {
        matches!(
            self.body.op(value),
            Op::FNeg | Op::FAbs | Op::INeg | Op::Not | Op::Pack | Op::Low | Op::High
        )
    }

    /// A word as a register, an immediate or a constant, with no modifier.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn word(&mut self, value: Value) -> Operand {
        let place = self.places[value];
        if place != Operand::NONE && !place.is_vector() { place } else { self.half(value, 0) }
    }

    /// An immediate of any width.
    pub(super) fn immediate(&mut self, bits: u32) -> Operand {
        let added = self.out.add_immediate(bits);
        self.or_refuse(added)
    }

    /// The same, but `RZ` for 0.
    pub(super) fn literal(&mut self, bits: u32) -> Operand {
        if bits == 0 { Operand::ZERO } else { self.immediate(bits) }
    }

    pub(super) fn bits_of(&self, source: Operand) -> Option<u32> {
        source.is_immediate().then(|| source.bits(&self.out.immediates))
    }

    /// One word of a value of either width.
    #[inline(never)]
    pub(super) fn half(&mut self, mut value: Value, mut index: usize) -> Operand {
        loop {
            let place = self.places[value];
            if place != Operand::NONE {
                return place.word(index);
            }
            let inst = self.body.inst(value);
            let args = self.body.args_of(inst);
            (value, index) = match inst.op {
                Op::Const => return self.literal((inst.bits() >> (32 * index)) as u32),
                Op::Pack => (args[index], 0),
                Op::Low | Op::Widen => (args[0], 0),
                Op::High => (args[0], 1),
                Op::Extract(component) => return self.component(args[0], component),
                _ => {
                    let made = Made::Value(value);
                    return self.remember(made, |this| this.apply_modifier(value)).word(index);
                }
            };
        }
    }

    /// A modifier as an instruction of its own. Bit operations keep a NaN or a denormal as it is.
    pub(super) fn apply_modifier(&mut self, value: Value) -> Operand {
        let &[operand] = self.body.args(value) else { return self.not_lowered() };
        let (logic_op, mask) = match self.body.op(value) {
            Op::Not if self.body.ty(value) == Type::Bool => {
                let sources = [self.predicate(operand).inverted(), Operand::TRUE, Operand::TRUE];
                return self.emit_test(test_predicates(BoolOp::And), &sources);
            }
            Op::INeg => {
                let a = self.word(operand);
                return self.emit(IADD, &[Operand::ZERO, a.negated()]);
            }
            Op::Not => {
                let a = self.word(operand);
                return self.emit(logic(LogicOp::PassB), &[Operand::ZERO, a.inverted()]);
            }
            Op::FNeg => (LogicOp::Xor, SIGN),
            Op::FAbs => (LogicOp::And, !SIGN),
            _ => return self.not_lowered(),
        };
        let top = super::words_of(self.body.ty(value)) - 1;
        let signed = self.half(operand, top);
        let sources = [self.in_register(signed), self.immediate(mask).long()];
        let changed = self.emit(logic(logic_op), &sources);
        if top == 0 {
            return changed;
        }
        let low = self.half(operand, 0);
        self.vector(&[low, changed])
    }

    /// A float of either width, with its sign and magnitude modifiers.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn float_operand(&mut self, value: Value) -> Operand {
        let place = self.places[value];
        let is_modified = matches!(self.body.op(value), Op::FNeg | Op::FAbs);
        if place == Operand::NONE || is_modified { self.modified_float(value) } else { place }
    }

    #[inline(never)]
    fn modified_float(&mut self, mut value: Value) -> Operand {
        let (mut neg, mut abs) = (false, false);
        while let op @ (Op::FNeg | Op::FAbs) = self.body.op(value) {
            neg ^= matches!(op, Op::FNeg) && !abs;
            abs |= matches!(op, Op::FAbs);
            value = self.body.args(value)[0];
        }
        let place =
            if self.body.ty(value) == Type::B64 { self.double(value) } else { self.word(value) };
        match self.bits_of(place) {
            Some(bits) if neg || abs => {
                self.immediate((if abs { bits & !SIGN } else { bits }) ^ (u32::from(neg) * SIGN))
            }
            _ => place.with_abs(abs).negated_if(neg),
        }
    }

    /// The same for a field that has a sign but no magnitude bit.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn signed_operand(&mut self, value: Value) -> Operand {
        let source = self.float_operand(value);
        if source.abs() { self.magnitude(value) } else { source }
    }

    /// An absolute value, or its negative, with the sign bit already cleared.
    #[inline(never)]
    fn magnitude(&mut self, value: Value) -> Operand {
        let (inner, neg) =
            self.body.made_by(value, Op::FNeg).map_or((value, false), |[inner]| (inner, true));
        let place =
            if self.body.ty(value) == Type::B64 { self.pair(inner) } else { self.word(inner) };
        place.negated_if(neg)
    }

    /// An integer with its sign, or bits with their inversion.
    pub(super) fn operand_through(&mut self, value: Value, modifier: Op) -> Operand {
        match self.body.made_by(value, modifier) {
            Some([inner]) if matches!(modifier, Op::INeg) => self.word(inner).negated(),
            Some([inner]) => self.word(inner).inverted(),
            None => self.word(value),
        }
    }

    pub(super) fn predicate(&mut self, mut value: Value) -> Operand {
        let mut not = false;
        while let Some([inner]) = self.body.made_by(value, Op::Not) {
            (value, not) = (inner, !not);
        }
        match self.body.constant(value) {
            Some(bits) => Operand::TRUE.inverted_if(not ^ (bits == 0)),
            None => self.places[value].inverted_if(not),
        }
    }

    /// A double as a pair of registers, a constant, or the high word of a short immediate.
    fn double(&mut self, value: Value) -> Operand {
        match self.body.constant(value) {
            Some(bits) if fits_short_double(bits) => self.literal((bits >> 32) as u32),
            _ if self.places[value] != Operand::NONE => self.places[value],
            _ => self.pair(value),
        }
    }

    /// 64 bits in an aligned pair of registers.
    pub(super) fn pair(&mut self, value: Value) -> Operand {
        if self.places[value].is_virtual() {
            return self.places[value];
        }
        self.remember(Made::Pair(value), |this| {
            let words = [this.half(value, 0), this.half(value, 1)];
            this.vector(&words)
        })
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn in_register(&mut self, source: Operand) -> Operand {
        if source.is_register() { source } else { self.moved(source) }
    }

    #[inline(never)]
    fn moved(&mut self, source: Operand) -> Operand {
        let bare = source.bare();
        let made = match bare.is_listed() {
            true => Made::Listed(bare.bits(&self.out.immediates)),
            false => Made::Moved(bare),
        };
        source.at(self.remember(made, |this| {
            let register = this.new_word();
            this.copy(register, bare);
            register
        }))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn register(&mut self, value: Value) -> Operand {
        let source = self.word(value);
        self.in_register(source)
    }

    /// For a field that takes a register, a constant or a 20-bit immediate.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn short(&mut self, source: Operand, kind: Kind) -> Operand {
        if kind.is_long(source) { self.moved(source) } else { source }
    }

    pub(super) fn short_integer(&mut self, value: Value) -> Operand {
        let source = self.word(value);
        self.short(source, Kind::Integer)
    }

    /// Consecutive, aligned registers with these words. No words are `RZ`.
    pub(super) fn vector(&mut self, words: &[Operand]) -> Operand {
        match *words {
            [] => return Operand::ZERO,
            [word] => return self.in_register(word),
            [lowest, ..] if let Some(first) = lowest.first() => {
                let (register, span) = (self.out.registers[first], words.len().next_power_of_two());
                let is_aligned =
                    usize::from(register.span) >= span && usize::from(register.lane) % span == 0;
                if is_aligned
                    && words
                        .iter()
                        .enumerate()
                        .all(|(lane, &word)| word == Operand::scalar(first.offset(lane)))
                {
                    return lowest.spanning(words.len());
                }
            }
            _ => {}
        }
        self.aligned_vector(words, words.len().next_power_of_two())
    }

    /// The same, always in new registers, and with this alignment.
    pub(super) fn aligned_vector(&mut self, words: &[Operand], alignment: usize) -> Operand {
        let vector = self.out.add_aligned(File::Words, Role::Plain, words.len(), alignment);
        let vector = self.or_refuse(vector);
        for (lane, &word) in words.iter().enumerate() {
            self.copy(vector.word(lane), word);
            if word.first().is_some_and(|register| self.out.registers[register].is_traced) {
                self.mark_traced(vector.word(lane));
            }
        }
        vector
    }

    /// Emulators know an address by its low word alone.
    pub(super) fn mark_traced(&mut self, place: Operand) {
        if let Some(register) = place.first() {
            self.out.registers[register].is_traced = self.chip.emulated;
        }
    }
}
