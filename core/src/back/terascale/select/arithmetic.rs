//! Arithmetic on 32 bits.

use super::Selector;
use super::survey::position_component;
use crate::back::terascale::machine::{Arg, Compute, Kind, NodeId, Purpose, Work};
use crate::back::terascale::prune::always_writes;
use crate::chip::terascale::{AluOp, Generation, Operation, OutputScale};
use crate::error::{Failure, Result, internal};
use crate::ir::{Number, Op, Rounding, Sign, Value};

const WORD_BITS: u32 = 32;

pub fn not_lowered() -> Failure {
    internal!("an operation that the chip lacks was not lowered")
}

fn by_sign(sign: Sign, signed: AluOp, unsigned: AluOp) -> AluOp {
    if sign == Sign::Signed { signed } else { unsigned }
}

impl Selector<'_, '_> {
    pub(super) fn arithmetic(&mut self, value: Value, op: Op, args: &[Value]) -> Result<Arg> {
        let (&first, last) = args.first().zip(args.last().copied()).ok_or(not_lowered())?;
        let (a, b) = (self.float(first), self.float(last));
        let float_op = match op {
            Op::FNeg => return Ok(a.negated()),
            Op::FAbs => return Ok(a.magnitude()),
            Op::FSat => return self.saturate(first),
            Op::FAdd => return self.add(value, first, last),
            Op::FMul => return self.multiply(value, first, last),
            Op::FMulZeroWins => return self.alu(AluOp::Mul, [a, b]),
            Op::FFma if self.chip.doubles => {
                let sources = [self.signed(a)?, self.signed(self.float(args[1]))?, self.signed(b)?];
                return self.alu(AluOp::Fma, sources);
            }
            Op::FMin => return self.alu(AluOp::MinDx10, [a, b]),
            Op::FMax => return self.alu(AluOp::MaxDx10, [a, b]),
            Op::FRound(rounding) => return self.round(a, rounding),
            Op::Convert { from, to, rounding } => return self.convert(first, from, to, rounding),
            Op::FRcp => match self.body.op(first) {
                Op::Interpolate { attribute, .. } if position_component(attribute) == Some(3) => {
                    return self.window_position(3);
                }
                _ => AluOp::RecipIeee,
            },
            Op::FRsq => AluOp::RecipsqrtIeee,
            Op::FSqrt => AluOp::SqrtIeee,
            Op::FExp2 => AluOp::ExpIeee,
            Op::FLog2 => AluOp::LogIeee,
            Op::FSin | Op::FSinTurns => AluOp::Sin,
            Op::FCos | Op::FCosTurns => AluOp::Cos,
            _ => return self.integer(op, args),
        };
        self.alu(float_op, [a])
    }

    fn round(&mut self, x: Arg, rounding: Rounding) -> Result<Arg> {
        match rounding {
            Rounding::Nearest => self.alu(AluOp::Rndne, [x]),
            Rounding::Down => self.alu(AluOp::Floor, [x]),
            Rounding::Up if self.chip.latte => Ok(self.alu(AluOp::Floor, [x.negated()])?.negated()),
            Rounding::Up => self.alu(AluOp::Ceil, [x]),
            Rounding::Zero => self.alu(AluOp::Trunc, [x]),
        }
    }

    /// The node of a float operation that has one reader, and so can take an output modifier.
    fn modifiable(&self, value: Value) -> Option<(NodeId, Compute)> {
        use Op::{FAdd, FCos, FCosTurns, FExp2, FFma, FLog2, FMax, FMin, FMul, FRcp, FRound, FRsq};
        let op = self.body.op(value);
        let gives_float = matches!(op, FAdd | FMul | FFma | FMin | FMax | FRound(_) | FRcp | FRsq)
            || matches!(
                op,
                Op::FSqrt | FExp2 | FLog2 | Op::FSin | FCos | Op::FSinTurns | FCosTurns
            );
        let (_, node, compute) =
            self.producer(value).filter(|_| gives_float && self.uses[value] == 1)?;
        (self.lows[value].is_plain() && !compute.clamp).then_some((node, compute))
    }

    fn modify(&mut self, value: Value, node: NodeId, compute: Compute) -> Result<Arg> {
        self.function.nodes[node].work = Work::Alu(compute);
        Ok(self.lows[value])
    }

    fn saturate(&mut self, x: Value) -> Result<Arg> {
        match self.modifiable(x) {
            Some((node, compute)) => self.modify(x, node, Compute { clamp: true, ..compute }),
            None => {
                let clamp = Compute { clamp: true, ..Compute::new(AluOp::Mov, Purpose::Plain) };
                self.compute(clamp, &mut [self.float(x)])
            }
        }
    }

    fn rounding_operation(&mut self, value: Value, op: AluOp, sources: &mut [Arg]) -> Result<Arg> {
        let purpose = if self.body.inst(value).precise { Purpose::Precise } else { Purpose::Plain };
        self.compute(Compute::new(op, purpose), sources)
    }

    fn multiply(&mut self, value: Value, a: Value, b: Value) -> Result<Arg> {
        let scale = match self.body.constant(b).map(|bits| f32::from_bits(bits as u32)) {
            Some(2.0) => OutputScale::Times2,
            Some(4.0) => OutputScale::Times4,
            Some(0.5) => OutputScale::Half,
            _ => OutputScale::None,
        };
        if scale != OutputScale::None
            && !self.body.controls.any()
            && !self.body.inst(value).precise
            && let Some((node, compute)) = self.modifiable(a)
            && !compute.has_modifiers()
            && !always_writes(compute.op)
        {
            return self.modify(a, node, Compute { scale, ..compute });
        }
        self.relieve_ports(a, b)?;
        self.rounding_operation(value, AluOp::MulIeee, &mut [self.float(a), self.float(b)])
    }

    /// A product of two uniforms takes both of a group's constant ports. One that is read often, as in a
    /// product of matrices, is better off in a register.
    fn relieve_ports(&mut self, a: Value, b: Value) -> Result<()> {
        const OFTEN: u32 = 4;
        let is_uniform = |value: Value| matches!(self.lows[value].kind, Kind::Uniform | Kind::File);
        let later = a.max(b);
        if is_uniform(a) && is_uniform(b) && self.uses[later] >= OFTEN && later >= self.block_start
        {
            self.lows[later] = self.alu(AluOp::Mov, [self.lows[later]])?;
        }
        Ok(())
    }

    /// For a term that is a product: the multiply-add of its kind, its factors, and its other readers.
    fn factors(&self, term: Value) -> Option<(AluOp, [Arg; 2], u32)> {
        let product = self.body.made_by(term, Op::FNeg).map_or(term, |[negated]| negated);
        let (_, node, compute) = self.producer(product)?;
        let &[a, b] = self.function.sources(&self.function.nodes[node]) else { return None };
        let term_arg = self.lows[term];
        let op = match compute.op {
            Operation::Alu(AluOp::MulIeee) => AluOp::MuladdIeee,
            // Its zero has no sign, so a negation cannot move to a factor.
            Operation::Alu(AluOp::Mul) if !term_arg.negate => AluOp::Muladd,
            _ => return None,
        };
        let is_plain = compute == Compute::new(compute.op, Purpose::Plain);
        let a = Arg { negate: a.negate ^ term_arg.negate, ..a };
        (is_plain && !a.absolute && !b.absolute && !term_arg.absolute).then_some((
            op,
            [a, b],
            self.uses[product].max(self.uses[term]) - 1,
        ))
    }

    /// `MULADD_IEEE` rounds its product, so it changes no bit.
    fn add(&mut self, value: Value, a: Value, b: Value) -> Result<Arg> {
        for (x, other) in [(a, b), (b, a)] {
            let negated = self.body.made_by(other, Op::FNeg);
            if negated.and_then(|[floor]| self.body.made_by(floor, Op::FRound(Rounding::Down)))
                == Some([x])
            {
                return self.alu(AluOp::Fract, [self.float(x)]);
            }
        }
        let fused = [(b, a), (a, b)].into_iter().filter_map(|(product, addend)| {
            let (op, factors, other_readers) = self.factors(product)?;
            let addend = Some(self.float(addend)).filter(|addend| !addend.absolute)?;
            Some((other_readers, op, [factors[0], factors[1], addend]))
        });
        match fused.min_by_key(|&(other_readers, ..)| other_readers) {
            Some((_, op, sources)) if !self.body.inst(value).precise => self.alu(op, sources),
            _ => self.rounding_operation(value, AluOp::Add, &mut [self.float(a), self.float(b)]),
        }
    }

    fn convert(&mut self, x: Value, from: Number, to: Number, rounding: Rounding) -> Result<Arg> {
        let sign =
            |number: Number| if number.is_signed_integer() { Sign::Signed } else { Sign::Unsigned };
        match (from, to) {
            (Number::F16, Number::F32) => self.unary(AluOp::Flt16ToFlt32, x),
            (Number::F32, Number::F16) => self.alu(AluOp::Flt32ToFlt16, [self.float(x)]),
            (_, Number::F32) => {
                let word = self.word(x)?;
                let extended = self.field(word, sign(from), 0, from.bits())?;
                self.alu(by_sign(sign(from), AluOp::IntToFlt, AluOp::UintToFlt), [extended])
            }
            (Number::F32, _) => {
                // On Evergreen, how the conversion rounds depends on its form and its slot.
                let truncates =
                    rounding == Rounding::Zero && self.chip.generation != Generation::Evergreen;
                let is_whole = matches!(self.body.op(x), Op::FRound(_));
                let whole = match truncates || is_whole {
                    true => self.float(x),
                    false => self.round(self.float(x), rounding)?,
                };
                let word =
                    self.alu(by_sign(sign(to), AluOp::FltToInt, AluOp::FltToUint), [whole])?;
                self.narrow(word, to)
            }
            _ => Err(not_lowered()),
        }
    }

    fn narrow(&mut self, word: Arg, to: Number) -> Result<Arg> {
        let most = u32::MAX >> (WORD_BITS - to.bits());
        match to.is_signed_integer() {
            _ if to.bits() == WORD_BITS => Ok(word),
            false => self.alu(AluOp::MinUint, [word, Arg::constant(most)]),
            true => {
                let below = self.alu(AluOp::MinInt, [word, Arg::constant(most / 2)])?;
                self.alu(AluOp::MaxInt, [below, Arg::constant(!(most / 2))])
            }
        }
    }

    fn unary(&mut self, op: AluOp, x: Value) -> Result<Arg> {
        let x = self.word(x)?;
        self.alu(op, [x])
    }

    fn binary(&mut self, op: AluOp, a: Value, b: Value) -> Result<Arg> {
        let sources = [self.word(a)?, self.word(b)?];
        self.alu(op, sources)
    }

    fn integer(&mut self, op: Op, args: &[Value]) -> Result<Arg> {
        let binary = match (op, args) {
            (Op::IAdd, &[a, b]) => return self.integer_add(a, b),
            (Op::INeg | Op::IAbs, &[x]) => {
                let x = self.word(x)?;
                let negated = self.alu(AluOp::SubInt, [Arg::ZERO, x])?;
                return if op == Op::INeg {
                    Ok(negated)
                } else {
                    self.alu(AluOp::MaxInt, [x, negated])
                };
            }
            (Op::Not, &[x]) => return self.unary(AluOp::NotInt, x),
            (Op::BitCount, &[x]) => return self.unary(AluOp::BcntInt, x),
            (Op::BitReverse, &[x]) => return self.unary(AluOp::BfrevInt, x),
            (Op::FindMsb(sign), &[x]) => {
                let from_top = self.unary(by_sign(sign, AluOp::FfbhInt, AluOp::FfbhUint), x)?;
                let from_bottom =
                    self.alu(AluOp::SubInt, [Arg::constant(WORD_BITS - 1), from_top])?;
                return self.alu(AluOp::CndgeInt, [from_top, from_bottom, from_top]);
            }
            (Op::BitExtract(sign), &[x, offset, count]) => {
                return self.extract(sign, x, offset, count);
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
                return self.shift_in_zeros(x, count);
            }
            (Op::And, _) => AluOp::AndInt,
            (Op::Or, _) => AluOp::OrInt,
            (Op::Xor, _) => AluOp::XorInt,
            (Op::Shl, &[x, count])
                if !self.chip.is_late() && self.body.constant(count) == Some(1) =>
            {
                return self.binary(AluOp::AddInt, x, x);
            }
            (Op::Shl, _) => AluOp::LshlInt,
            (Op::Shr(sign), _) => by_sign(sign, AluOp::AshrInt, AluOp::LshrInt),
            _ => return Err(not_lowered()),
        };
        self.binary(binary, args[0], args[args.len() - 1])
    }

    /// Cemu's `LSHR_INT` shifts in copies of the sign, so this takes the shift that does, and clears them.
    fn shift_in_zeros(&mut self, x: Value, count: Value) -> Result<Arg> {
        const SIGN: u32 = 1 << (WORD_BITS - 1);
        if self.body.possible_bits(x) as u32 & SIGN == 0 {
            return self.binary(AluOp::AshrInt, x, count);
        }
        let word = self.word(x)?;
        if let Some(count) = self.body.constant(count).map(|count| count as u32 % WORD_BITS) {
            return self.field(word, Sign::Unsigned, count, WORD_BITS - count);
        }
        let count = self.word(count)?;
        let shifted = self.alu(AluOp::AshrInt, [word, count])?;
        let top = self.alu(AluOp::AshrInt, [Arg::constant(SIGN), count])?;
        let copies = self.alu(AluOp::AddInt, [top, top])?;
        let kept = self.alu(AluOp::NotInt, [copies])?;
        self.alu(AluOp::AndInt, [shifted, kept])
    }

    fn has_24_bits(&self, value: Value) -> bool {
        self.chip.is_late() && self.body.possible_bits(value) >> 24 == 0
    }

    fn integer_add(&mut self, a: Value, b: Value) -> Result<Arg> {
        for (x, other) in [(a, b), (b, a)] {
            if let Some([subtrahend]) = self.body.made_by(other, Op::INeg) {
                return self.binary(AluOp::SubInt, x, subtrahend);
            }
            if let Some((_, node, compute)) = self.producer(other)
                && compute.is(AluOp::MulUint24)
                && self.lows[other].is_plain()
                && let &[p, q] = self.function.sources(&self.function.nodes[node])
            {
                let addend = self.word(x)?;
                return self.alu(AluOp::MuladdUint24, [p, q, addend]);
            }
        }
        self.binary(AluOp::AddInt, a, b)
    }

    /// Some bits of a word, where `offset + count` is at most 32 and `count` at least 1.
    pub(super) fn field(&mut self, x: Arg, sign: Sign, offset: u32, count: u32) -> Result<Arg> {
        let copies_sign = sign == Sign::Signed || self.chip.for_cemu;
        let right = if copies_sign { AluOp::AshrInt } else { AluOp::LshrInt };
        let needs_mask = copies_sign && sign == Sign::Unsigned;
        let mask = Arg::constant(u32::MAX >> (WORD_BITS - count));
        match sign {
            _ if count == WORD_BITS => Ok(x),
            _ if offset + count == WORD_BITS && !needs_mask => {
                self.alu(right, [x, Arg::constant(offset)])
            }
            Sign::Unsigned if offset == 0 => self.alu(AluOp::AndInt, [x, mask]),
            _ if self.chip.is_late() => {
                let op = by_sign(sign, AluOp::BfeInt, AluOp::BfeUint);
                self.alu(op, [x, Arg::constant(offset), Arg::constant(count)])
            }
            Sign::Unsigned => {
                let shifted = self.alu(right, [x, Arg::constant(offset)])?;
                self.alu(AluOp::AndInt, [shifted, mask])
            }
            Sign::Signed => {
                let top =
                    self.alu(AluOp::LshlInt, [x, Arg::constant(WORD_BITS - offset - count)])?;
                self.alu(right, [top, Arg::constant(WORD_BITS - count)])
            }
        }
    }

    fn extract(&mut self, sign: Sign, x: Value, offset: Value, count: Value) -> Result<Arg> {
        let word = self.word(x)?;
        if let Some((offset, count)) = fixed_field(self.body, offset, count) {
            return self.field(word, sign, offset, count);
        }
        let sources = [word, self.word(offset)?, self.word(count)?];
        self.alu(by_sign(sign, AluOp::BfeInt, AluOp::BfeUint), sources)
    }

    fn insert(&mut self, base: Value, field: Value, offset: Value, count: Value) -> Result<Arg> {
        let (offset, count) = fixed_field(self.body, offset, count).ok_or(not_lowered())?;
        let mask = u32::MAX >> (WORD_BITS - count) << offset;
        let (base, mut field) = (self.word(base)?, self.word(field)?);
        if offset > 0 {
            field = self.alu(AluOp::LshlInt, [field, Arg::constant(offset)])?;
        }
        if self.chip.is_late() {
            return self.alu(AluOp::BfiInt, [Arg::constant(mask), field, base]);
        }
        let kept = self.alu(AluOp::AndInt, [base, Arg::constant(!mask)])?;
        let inserted = self.alu(AluOp::AndInt, [field, Arg::constant(mask)])?;
        self.alu(AluOp::OrInt, [kept, inserted])
    }
}

/// A constant offset and count that name at least one bit, all within the word.
pub fn fixed_field(body: &crate::ir::Body, offset: Value, count: Value) -> Option<(u32, u32)> {
    let (offset, count) = (body.constant(offset)?, body.constant(count)?);
    (count > 0 && offset + count <= WORD_BITS.into()).then_some((offset as u32, count as u32))
}
