//! Arithmetic on integers of 32 bits, and on their fields.

use super::Selector;
use super::arithmetic::not_lowered;
use super::operands::Producer;
use crate::back::terascale::machine::Arg;
use crate::chip::terascale::AluOp;
use crate::error::Result;
use crate::ir::{Op, Sign, Value};

pub const WORD_BITS: u32 = 32;

pub fn by_sign(sign: Sign, signed: AluOp, unsigned: AluOp) -> AluOp {
    if sign == Sign::Signed { signed } else { unsigned }
}

impl Selector<'_, '_> {
    pub(super) fn unary(&mut self, op: AluOp, x: Value) -> Arg {
        let x = self.word(x);
        self.alu(op, [x])
    }

    pub(super) fn binary(&mut self, op: AluOp, a: Value, b: Value) -> Arg {
        let sources = [self.word(a), self.word(b)];
        self.alu(op, sources)
    }

    pub(super) fn integer(&mut self, op: Op, args: &[Value]) -> Result<Arg> {
        let binary = match (op, args) {
            (Op::INeg | Op::IAbs, &[x]) => {
                let x = self.word(x);
                let negated = self.alu(AluOp::SubInt, [Arg::ZERO, x]);
                return if op == Op::INeg {
                    Ok(negated)
                } else {
                    Ok(self.alu(AluOp::MaxInt, [x, negated]))
                };
            }
            (Op::Not, &[x]) => return Ok(self.unary(AluOp::NotInt, x)),
            (Op::BitCount | Op::BitReverse | Op::FindMsb(_), _) if !self.chip.is_late() => {
                return Err(not_lowered());
            }
            (Op::BitCount, &[x]) => return Ok(self.unary(AluOp::BcntInt, x)),
            (Op::BitReverse, &[x]) => return Ok(self.unary(AluOp::BfrevInt, x)),
            (Op::FindMsb(sign), &[x]) => {
                let from_top = self.unary(by_sign(sign, AluOp::FfbhInt, AluOp::FfbhUint), x);
                let from_bottom = self.alu(AluOp::SubInt, [Arg::small(WORD_BITS - 1), from_top]);
                return Ok(self.alu(AluOp::CndgeInt, [from_top, from_bottom, from_top]));
            }
            (Op::BitExtract(sign), &[x, offset, count]) => {
                return Ok(self.extract(sign, x, offset, count));
            }
            (Op::BitInsert, &[base, field, offset, count]) => {
                return self.insert(base, field, offset, count);
            }
            (Op::IMul, &[a, b]) if self.has_24_bits(a) && self.has_24_bits(b) => AluOp::MulUint24,
            (Op::IMul, _) => AluOp::MulloInt,
            (Op::IMulHigh(sign), _) => by_sign(sign, AluOp::MulhiInt, AluOp::MulhiUint),
            (Op::IMin(sign), _) => by_sign(sign, AluOp::MinInt, AluOp::MinUint),
            (Op::IMax(sign), _) => by_sign(sign, AluOp::MaxInt, AluOp::MaxUint),
            (Op::Shr(Sign::Unsigned), &[x, count]) if self.chip.for_cemu => {
                return Ok(self.shift_in_zeros(x, count));
            }
            (Op::Xor, _) => AluOp::XorInt,
            (Op::Shl, &[x, count])
                if !self.chip.is_late() && self.body.constant(count) == Some(1) =>
            {
                return Ok(self.binary(AluOp::AddInt, x, x));
            }
            (Op::Shl, _) => AluOp::LshlInt,
            (Op::Shr(sign), _) => by_sign(sign, AluOp::AshrInt, AluOp::LshrInt),
            _ => return Err(not_lowered()),
        };
        Ok(self.binary(binary, args[0], args[args.len() - 1]))
    }

    /// Cemu's `LSHR_INT` shifts in copies of the sign, so this takes the shift that does, and clears them.
    fn shift_in_zeros(&mut self, x: Value, count: Value) -> Arg {
        const SIGN: u32 = 1 << (WORD_BITS - 1);
        if self.body.possible_bits(x) as u32 & SIGN == 0 {
            return self.binary(AluOp::AshrInt, x, count);
        }
        let word = self.word(x);
        if let Some(count) = self.body.constant(count).map(|count| count as u32 % WORD_BITS) {
            return self.field(word, Sign::Unsigned, count, WORD_BITS - count);
        }
        let count = self.word(count);
        let shifted = self.alu(AluOp::AshrInt, [word, count]);
        let sign = self.function.constant(SIGN);
        let top = self.alu(AluOp::AshrInt, [sign, count]);
        let copies = self.alu(AluOp::AddInt, [top, top]);
        let kept = self.alu(AluOp::NotInt, [copies]);
        self.alu(AluOp::AndInt, [shifted, kept])
    }

    fn has_24_bits(&self, value: Value) -> bool {
        self.chip.is_late() && self.body.possible_bits(value) >> 24 == 0
    }

    pub(super) fn integer_add(&mut self, a: Value, b: Value) -> Arg {
        for (x, other) in [(a, b), (b, a)] {
            if let Some([subtrahend]) = self.body.made_by(other, Op::INeg) {
                return self.binary(AluOp::SubInt, x, subtrahend);
            }
            if self.chip.is_late()
                && let Some(Producer { compute, sources: [p, q, _], .. }) = self.producer(other)
                && compute.op == AluOp::MulUint24
                && self.lows[other].is_plain()
            {
                let addend = self.word(x);
                return self.alu(AluOp::MuladdUint24, [p, q, addend]);
            }
        }
        self.binary(AluOp::AddInt, a, b)
    }

    /// Some bits of a word, where `offset + count` is at most 32 and `count` at least 1.
    pub(super) fn field(&mut self, x: Arg, sign: Sign, offset: u32, count: u32) -> Arg {
        let copies_sign = sign == Sign::Signed || self.chip.for_cemu;
        let right = if copies_sign { AluOp::AshrInt } else { AluOp::LshrInt };
        let needs_mask = copies_sign && sign == Sign::Unsigned;
        let mask = u32::MAX >> (WORD_BITS - count);
        match sign {
            _ if count == WORD_BITS => x,
            _ if offset + count == WORD_BITS && !needs_mask => {
                self.alu(right, [x, Arg::small(offset)])
            }
            Sign::Unsigned if offset == 0 => self.with_constant(AluOp::AndInt, x, mask),
            _ if self.chip.is_late() => {
                let op = by_sign(sign, AluOp::BfeInt, AluOp::BfeUint);
                self.alu(op, [x, Arg::small(offset), Arg::small(count)])
            }
            Sign::Unsigned => {
                let shifted = self.alu(right, [x, Arg::small(offset)]);
                self.with_constant(AluOp::AndInt, shifted, mask)
            }
            Sign::Signed => {
                let top = self.alu(AluOp::LshlInt, [x, Arg::small(WORD_BITS - offset - count)]);
                self.alu(right, [top, Arg::small(WORD_BITS - count)])
            }
        }
    }

    fn extract(&mut self, sign: Sign, x: Value, offset: Value, count: Value) -> Arg {
        let word = self.word(x);
        if let Some((offset, count)) = fixed_field(self.body, offset, count) {
            return self.field(word, sign, offset, count);
        }
        let sources = [word, self.word(offset), self.word(count)];
        self.alu(by_sign(sign, AluOp::BfeInt, AluOp::BfeUint), sources)
    }

    fn insert(&mut self, base: Value, field: Value, offset: Value, count: Value) -> Result<Arg> {
        let (offset, count) = fixed_field(self.body, offset, count).ok_or(not_lowered())?;
        let mask = u32::MAX >> (WORD_BITS - count) << offset;
        let (base, mut field) = (self.word(base), self.word(field));
        if offset > 0 {
            field = self.alu(AluOp::LshlInt, [field, Arg::small(offset)]);
        }
        if self.chip.is_late() {
            let mask = self.function.constant(mask);
            return Ok(self.alu(AluOp::BfiInt, [mask, field, base]));
        }
        let kept = self.with_constant(AluOp::AndInt, base, !mask);
        let inserted = self.with_constant(AluOp::AndInt, field, mask);
        Ok(self.alu(AluOp::OrInt, [kept, inserted]))
    }
}

/// A constant offset and count that name at least one bit, all within the word.
pub fn fixed_field(body: &crate::ir::Body, offset: Value, count: Value) -> Option<(u32, u32)> {
    let (offset, count) = (body.constant(offset)?, body.constant(count)?);
    (count > 0 && offset + count <= WORD_BITS.into()).then_some((offset as u32, count as u32))
}
