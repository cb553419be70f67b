//! Integer arithmetic and bit operations.

use super::operands::{Kind, logic, register_first};
use super::{HAS_OLDER_CHIPS, Selector};
use crate::back::nvidia::machine::{Code, Operand};
use crate::back::nvidia::operations::IADD;
use crate::chip::nvidia::{
    self as isa, AddShift, IntType, LogicOp, MinMaxStep, Part, PermuteMode, ResultTest, XmadAddend,
};
use crate::ir::{Op, Sign, Type, Value};

const HALF_WORD: u64 = 0xffff;
/// The truth tables of `LOP3`'s three operands.
const OPERAND_TABLES: [u8; 3] = [0xf0, 0xcc, 0xaa];

/// The operand of `BFE` and `BFI`.
#[inline(always)]
pub const fn field(position: u32, width: u32) -> Operand {
    Operand::imm(width << 8 | position)
}

pub const fn shift_add(shift: u8) -> isa::Op {
    isa::Op::Iscadd { shift, plus_one: false }
}

pub const fn extract(signed: bool) -> isa::Op {
    isa::Op::Bfe { signed, reverse: false }
}

pub const SHIFT_LEFT: isa::Op = isa::Op::Shl { wrap: true, extended: false };

pub const fn shift_right(signed: bool) -> isa::Op {
    isa::Op::Shr { signed, wrap: true, reverse: false, extended: false }
}

pub const fn xmad(shift_product: bool, merge: bool, addend: XmadAddend) -> isa::Op {
    isa::Op::Xmad {
        signed_a: false,
        signed_b: false,
        shift_product,
        merge,
        addend,
        extended: false,
    }
}

pub const XMAD: isa::Op = xmad(false, false, XmadAddend::Whole);

pub const MULTIPLY_ADD: isa::Op = isa::Op::Imad {
    signed_a: false,
    signed_b: false,
    high: false,
    saturate: false,
    extended: false,
    plus_one: false,
};
const MULTIPLY: isa::Op = isa::Op::Imul { signed_a: false, signed_b: false, high: false };

pub const fn multiply_high(signed: bool) -> isa::Op {
    isa::Op::Imul { signed_a: signed, signed_b: signed, high: true }
}

pub const fn min_max(signed: bool) -> isa::Op {
    isa::Op::Imnmx { signed, step: MinMaxStep::Whole }
}

impl Selector<'_, '_, '_> {
    pub(super) fn integer(&mut self, value: Value) -> Operand {
        let (op, args) = (self.body.op(value), self.body.args(value));
        if self.body.ty(value) == Type::B64 && !matches!(op, Op::FNeg | Op::FAbs) {
            return self.not_lowered();
        }
        match op {
            Op::IAdd => self.add(args[0], args[1]),
            Op::IMul => self.multiply(args[0], args[1], Operand::ZERO),
            Op::And | Op::Or | Op::Xor => self.bitwise(value),
            Op::IMulHigh(sign) => {
                let (a, b) = register_first(self.word(args[0]), self.word(args[1]));
                self.high_product(a, b, sign == Sign::Signed)
            }
            Op::IMin(sign) | Op::IMax(sign) => {
                let (a, b) = register_first(self.word(args[0]), self.word(args[1]));
                let (a, b) = (self.in_register(a), self.short(b, Kind::Integer));
                self.emit(
                    min_max(sign == Sign::Signed),
                    &[a, b, Operand::TRUE.inverted_if(matches!(op, Op::IMax(_)))],
                )
            }
            Op::Shl | Op::Shr(_) => {
                let (a, count) = (self.register(args[0]), self.short_integer(args[1]));
                self.emit(
                    if matches!(op, Op::Shl) {
                        SHIFT_LEFT
                    } else {
                        shift_right(matches!(op, Op::Shr(Sign::Signed)))
                    },
                    &[a, count],
                )
            }
            Op::IAbs => {
                let a = self.register(args[0]).with_abs(true);
                self.emit(
                    isa::Op::I2i { to: IntType::S32, from: IntType::S32, saturate: false },
                    &[a],
                )
            }
            Op::BitCount => {
                let a = self.register(args[0]);
                self.emit(
                    isa::Op::Popc,
                    &[a, if self.chip.masked_bit_count { a } else { Operand::NONE }],
                )
            }
            Op::FindMsb(sign) => {
                let a = self.short_integer(args[0]);
                self.emit(isa::Op::Flo { signed: sign == Sign::Signed, shift_amount: false }, &[a])
            }
            Op::BitReverse => {
                let a = self.register(args[0]);
                self.emit(isa::Op::Bfe { signed: false, reverse: true }, &[a, field(0, 32)])
            }
            Op::BitExtract(sign) => {
                let (a, bounds) = (self.register(args[0]), self.field_operand(args[1], args[2]));
                self.emit(extract(sign == Sign::Signed), &[a, bounds])
            }
            Op::BitInsert => {
                let (insert, bounds) =
                    (self.register(args[1]), self.field_operand(args[2], args[3]));
                let base = self.register(args[0]);
                self.emit(isa::Op::Bfi, &[insert, bounds, base])
            }
            _ => self.apply_modifier(value),
        }
    }

    fn field_operand(&mut self, position: Value, width: Value) -> Operand {
        let byte = |value| self.body.constant(value).map(|bits| u32::from(bits as u8));
        if let (Some(position), Some(width)) = (byte(position), byte(width)) {
            return field(position, width);
        }
        let (position, width) = (self.register(position), self.register(width));
        match self.chip.emulated {
            true => self.emit(isa::Op::Bfi, &[width, field(8, 8), position]),
            // The low bytes of the two sources.
            false => {
                self.emit(isa::Op::Prmt(PermuteMode::Index), &[position, Operand::imm(0x40), width])
            }
        }
    }

    fn add(&mut self, a: Value, b: Value) -> Operand {
        for (term, other) in [(b, a), (a, b)] {
            if let Some([x, y]) = self.only_use_of(term, Op::IMul) {
                let addend = self.register(other);
                return self.multiply(x, y, addend);
            }
            let (scaled, neg) =
                self.only_use_of(term, Op::INeg).map_or((term, false), |[inner]| (inner, true));
            if let Some((x, shift)) =
                self.body.with_constant(scaled, Op::Shl).filter(|_| self.uses[scaled] == 1)
            {
                let x = self.register(x).negated_if(neg);
                let other =
                    if neg { self.word(other) } else { self.operand_through(other, Op::INeg) };
                let other = self.short(other, Kind::Integer);
                return self.emit(shift_add(shift as u8 % 32), &[x, other]);
            }
        }
        for (term, other) in [(a, b), (b, a)] {
            if self.chip.three_input_integers
                && let Some([x, y]) = self.only_use_of(term, Op::IAdd)
                && self
                    .maker(term)
                    .is_some_and(|inst| matches!(inst.code, Code::Op(isa::Op::Iadd { .. })))
                && let Some(sum) = self.add_three([x, y, other])
            {
                return sum;
            }
        }
        let (a, b) = (self.operand_through(a, Op::INeg), b);
        // Two signs together would mean "plus one".
        let b = if a.neg() { self.word(b) } else { self.operand_through(b, Op::INeg) };
        let (a, b) = register_first(a, b);
        let a = self.in_register(a);
        self.emit(IADD, &[a, Kind::Integer.any_immediate(b)])
    }

    fn add_three(&mut self, terms: [Value; 3]) -> Option<Operand> {
        let mut sources = [Operand::NONE; 3];
        for (source, term) in sources.iter_mut().zip(terms) {
            *source = self.operand_through(term, Op::INeg);
        }
        if sources.iter().all(|source| source.neg())
            || !put_flexible_second(&mut sources, |_, _| ())
        {
            return None;
        }
        Some(self.emit(isa::Op::Iadd3 { shift: AddShift::None, extended: false }, &sources))
    }

    /// Maxwell multiplies 16 bits at full rate, so up to three of those beat one `IMAD`.
    fn multiply(&mut self, mut a: Value, mut b: Value, addend: Operand) -> Operand {
        if HAS_OLDER_CHIPS && !self.chip.short_multiply {
            return self.multiply_at_once(a, b, addend);
        }
        let is_narrow = |value| self.body.possible_bits(value) <= HALF_WORD;
        if is_narrow(a) && !is_narrow(b) {
            (a, b) = (b, a);
        }
        let (a_is_narrow, b_is_narrow) = (is_narrow(a), is_narrow(b));
        let (a, b) = (self.register(a), self.word(b));
        let b = if b_is_narrow && b.is_immediate() { b } else { self.in_register(b) };
        let low = self.emit(XMAD, &[a, b, addend]);
        if a_is_narrow {
            return low;
        }
        let a_high = a.with_part(Part::H1);
        if b_is_narrow {
            return self.emit(xmad(true, false, XmadAddend::Whole), &[a_high, b, low]);
        }
        let cross = self
            .emit(xmad(false, true, XmadAddend::Whole), &[a, b.with_part(Part::H1), Operand::ZERO]);
        self.emit(
            xmad(true, false, XmadAddend::PlusShiftedB),
            &[a_high, cross.with_part(Part::H1), low],
        )
    }

    /// yuzu has no full-width multiply and no carry in `XMAD`. So for emulators this is long
    /// multiplication by halves, in which no partial sum overflows.
    pub(super) fn high_product(&mut self, a: Operand, b: Operand, signed: bool) -> Operand {
        let a = self.in_register(a);
        if !self.chip.emulated {
            return self.emit(multiply_high(signed), &[a, Kind::Integer.any_immediate(b)]);
        }
        let b = self.in_register(b);
        let mut step = |x: Operand, y: Operand, addend, sum: Operand| {
            let [signed_a, signed_b] = [x, y].map(|half| signed && half.part() == Part::H1);
            let (shift_product, merge, extended) = (false, false, false);
            let op = isa::Op::Xmad { signed_a, signed_b, shift_product, merge, addend, extended };
            self.emit(op, &[x, y, sum])
        };
        let (top, one) = (|word: Operand| word.with_part(Part::H1), Operand::imm(1));
        let lowest = step(a, b, XmadAddend::Whole, Operand::ZERO);
        let first = step(top(a), b, XmadAddend::High, lowest);
        let second = step(a, top(b), XmadAddend::Low, first);
        let highest = if signed {
            let product = step(top(a), top(b), XmadAddend::Whole, Operand::ZERO);
            step(top(first), one, XmadAddend::Whole, product)
        } else {
            step(top(a), top(b), XmadAddend::High, first)
        };
        step(top(second), one, XmadAddend::Whole, highest)
    }

    fn multiply_at_once(&mut self, a: Value, b: Value, addend: Operand) -> Operand {
        let (a, b) = register_first(self.word(a), self.word(b));
        let a = self.in_register(a);
        if addend == Operand::ZERO {
            return self.emit(MULTIPLY, &[a, Kind::Integer.any_immediate(b)]);
        }

        let b = self.short(b, Kind::Integer);
        self.emit(MULTIPLY_ADD, &[a, b, addend])
    }

    /// The word, position and width, if `value` is a run of another word's bits.
    pub(super) fn unsigned_field(&self, value: Value) -> Option<(Value, u32, u32)> {
        const RIGHT: Op = Op::Shr(Sign::Unsigned);
        let body = self.body;
        if let Some([word, position, width]) = body.made_by(value, Op::BitExtract(Sign::Unsigned)) {
            return Some((word, body.constant(position)? as u32, body.constant(width)? as u32));
        }
        if let Some((word, count)) = body.with_constant(value, RIGHT) {
            return Some((word, count as u32 % 32, 32 - count as u32 % 32));
        }
        let (masked, mask) =
            body.with_constant(value, Op::And).filter(|&(_, mask)| (mask + 1).is_power_of_two())?;
        let width = mask.trailing_ones();
        let shifted =
            body.with_constant(masked, RIGHT).or(body.with_constant(masked, Op::Shr(Sign::Signed)));
        let (word, position) =
            shifted.filter(|&(_, count)| count + u64::from(width) <= 32).unwrap_or((masked, 0));
        Some((word, position as u32, width))
    }

    fn bitwise(&mut self, value: Value) -> Operand {
        let (op, args) = (self.body.op(value), self.body.args(value));
        if let Some((word, position @ 1.., width)) = self.unsigned_field(value) {
            let word = self.register(word);
            return self.emit(extract(false), &[word, field(position, width)]);
        }
        for (inner, other) in [(args[0], args[1]), (args[1], args[0])] {
            if let Some(result) = self.logic_of_three(op, inner, other) {
                return result;
            }
        }
        let (a, b) = register_first(
            self.operand_through(args[0], Op::Not),
            self.operand_through(args[1], Op::Not),
        );
        let a = self.in_register(a);
        let op = match op {
            Op::And => LogicOp::And,
            Op::Or => LogicOp::Or,
            _ => LogicOp::Xor,
        };
        self.emit(logic(op), &[a, Kind::Integer.any_immediate(b)])
    }

    fn logic_of_three(&mut self, outer_op: Op, inner: Value, other: Value) -> Option<Operand> {
        let inner_op = self.body.op(inner);
        let fuses = self.chip.three_input_integers
            && matches!(inner_op, Op::And | Op::Or | Op::Xor)
            && self
                .maker(inner)
                .is_some_and(|inst| matches!(inst.code, Code::Op(isa::Op::Lop { .. })));
        let [x, y] = self.only_use_of(inner, inner_op).filter(|_| fuses)?;
        let mut sources = [Operand::NONE; 3];
        for (source, operand) in sources.iter_mut().zip([x, y, other]) {
            *source = self.operand_through(operand, Op::Not);
        }
        let mut tables = OPERAND_TABLES;
        let inverted = sources.map(|source| source.not());
        if !put_flexible_second(&mut sources, |a, b| tables.swap(a, b)) {
            return None;
        }
        let [x, y, other] =
            core::array::from_fn(|n| if inverted[n] { !tables[n] } else { tables[n] });
        let apply = |op, a: u8, b: u8| match op {
            Op::And => a & b,
            Op::Or => a | b,
            _ => a ^ b,
        };
        let op = isa::Op::Lop3 {
            table: apply(outer_op, apply(inner_op, x, y), other),
            test: ResultTest::False,
            extended: false,
        };
        Some(self.emit(op, &sources.map(|source| source.bare())))
    }
}

/// Orders three operands so that only the second is not a register, if that can be done.
fn put_flexible_second(sources: &mut [Operand; 3], mut on_swap: impl FnMut(usize, usize)) -> bool {
    if let Some(index) = sources.iter().position(|source| !source.is_register()) {
        sources.swap(index, 1);
        on_swap(index, 1);
    }
    sources[0].is_register() && sources[2].is_register() && !Kind::Integer.is_long(sources[1])
}
