//! Arithmetic on floats of 32 bits, and conversions.

use super::Selector;
use super::integers::{WORD_BITS, by_sign};
use super::operands::Producer;
use super::survey::position_component;
use crate::back::terascale::machine::{Arg, Compute, NodeId, Purpose, Work};
use crate::back::terascale::prune::always_writes;
use crate::chip::terascale::{AluOp, Generation, OutputScale};
use crate::error::{Failure, Result, internal};
use crate::ir::{Number, Op, Rounding, Sign, Value};

const HALF: u32 = 0.5f32.to_bits();
const TWO: u32 = 2f32.to_bits();
const FOUR: u32 = 4f32.to_bits();

pub fn not_lowered() -> Failure {
    internal!("an operation that the chip lacks was not lowered")
}

impl Selector<'_, '_> {
    pub(super) fn arithmetic(&mut self, op: Op, args: &[Value]) -> Result<Arg> {
        let (&first, last) = args.first().zip(args.last().copied()).ok_or(not_lowered())?;
        let (a, b) = (self.float(first), self.float(last));
        let float_op = match op {
            Op::FAbs => return Ok(a.magnitude()),
            Op::FSat => return Ok(self.saturate(first)),
            Op::FMulZeroWins => return Ok(self.alu(AluOp::Mul, [a, b])),
            Op::FFma if self.chip.has_doubles() => {
                let sources = [self.signed(a), self.signed(self.float(args[1])), self.signed(b)];
                return Ok(self.alu(AluOp::Fma, sources));
            }
            Op::FMin => return Ok(self.alu(AluOp::MinDx10, [a, b])),
            Op::FMax => return Ok(self.alu(AluOp::MaxDx10, [a, b])),
            Op::FRound(rounding) => return Ok(self.round(a, rounding)),
            Op::Convert { from, to, rounding } => return self.convert(first, from, to, rounding),
            Op::FRcp => match self.body.op(first) {
                Op::Interpolate { attribute, .. } if position_component(attribute) == Some(3) => {
                    return Ok(self.window_position(3));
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
        Ok(self.alu(float_op, [a]))
    }

    fn round(&mut self, x: Arg, rounding: Rounding) -> Arg {
        match rounding {
            Rounding::Nearest => self.alu(AluOp::Rndne, [x]),
            Rounding::Down => self.alu(AluOp::Floor, [x]),
            Rounding::Up if self.chip.is_latte() => self.alu(AluOp::Floor, [x.negated()]).negated(),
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
        let producer = self.producer(value).filter(|_| gives_float && self.uses[value] == 1)?;
        let compute = *producer.compute;
        (self.lows[value].is_plain() && !compute.clamp).then_some((producer.node, compute))
    }

    fn modify(&mut self, value: Value, node: NodeId, compute: Compute) -> Arg {
        self.function.nodes[node].work = Work::Alu(compute);
        self.lows[value]
    }

    fn saturate(&mut self, x: Value) -> Arg {
        match self.modifiable(x) {
            Some((node, compute)) => self.modify(x, node, Compute { clamp: true, ..compute }),
            None => {
                let clamp = Compute { clamp: true, ..Compute::new(AluOp::Mov, Purpose::Plain) };
                self.compute(&clamp, self.float(x), Arg::UNUSED, Arg::UNUSED)
            }
        }
    }

    #[inline]
    fn rounding_operation(&mut self, op: AluOp, precise: bool, a: Value, b: Value) -> Arg {
        let purpose = if precise { Purpose::Precise } else { Purpose::Plain };
        self.compute(&Compute::new(op, purpose), self.float(a), self.float(b), Arg::UNUSED)
    }

    #[inline]
    pub(super) fn multiply(&mut self, precise: bool, a: Value, b: Value) -> Arg {
        let scale = match self.body.constant(b).map(|bits| bits as u32) {
            Some(TWO) => OutputScale::Times2,
            Some(FOUR) => OutputScale::Times4,
            Some(HALF) => OutputScale::Half,
            _ => OutputScale::None,
        };
        if scale != OutputScale::None
            && !self.body.controls.any()
            && !precise
            && let Some((node, compute)) = self.modifiable(a)
            && !compute.has_modifiers()
            && !always_writes(compute.op)
        {
            return self.modify(a, node, Compute { scale, ..compute });
        }
        self.relieve_ports(a, b);
        self.rounding_operation(AluOp::MulIeee, precise, a, b)
    }

    /// A product of two uniforms takes both of a group's constant ports. One that is read often, as in a
    /// product of matrices, is better off in a register.
    #[inline]
    fn relieve_ports(&mut self, a: Value, b: Value) {
        const OFTEN: u32 = 4;
        let later = a.max(b);
        let are_uniform = self.lows[a].is_uniform() && self.lows[b].is_uniform();
        if are_uniform && self.uses[later] >= OFTEN && later >= self.block_start {
            self.lows[later] = self.alu(AluOp::Mov, [self.lows[later]]);
        }
    }

    /// The value under a term's negation, if it has one.
    #[inline]
    fn unsigned(&self, term: Value) -> Value {
        match self.lows[term].is_negated() && matches!(self.body.op(term), Op::FNeg) {
            true => self.body.args(term)[0],
            false => term,
        }
    }

    /// Whether a term is minus the floor of `x`.
    #[inline]
    fn leaves_fraction(&self, x: Value, term: Value) -> bool {
        let floor = self.unsigned(term);
        floor != term && self.body.made_by(floor, Op::FRound(Rounding::Down)) == Some([x])
    }

    /// How many read a term, if it is a product that a multiply-add can take in.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn product_readers(&self, term: Value, addend: Value) -> Option<u32> {
        let (arg, product) = (self.lows[term], self.unsigned(term));
        let Producer { compute, sources: [a, b, _], .. } = self.producer(product)?;
        // The zero of `MUL` has no sign, so a negation cannot move to a factor.
        let is_product =
            compute.op == AluOp::MulIeee || compute.op == AluOp::Mul && !arg.is_negated();
        let is_plain = compute.purpose == Purpose::Plain && !compute.has_modifiers();
        let is_absolute = [arg, a, b, self.lows[addend]].iter().any(|it| it.is_absolute());
        (is_product && is_plain && !is_absolute).then(|| self.uses[product].max(self.uses[term]))
    }

    /// `MULADD_IEEE` rounds its product, so it changes no bit.
    #[inline(never)]
    pub(super) fn add(&mut self, precise: bool, a: Value, b: Value) -> Arg {
        if self.lows[a].is_negated() || self.lows[b].is_negated() {
            for (x, term) in [(a, b), (b, a)] {
                if self.leaves_fraction(x, term) {
                    return self.alu(AluOp::Fract, [self.float(x)]);
                }
            }
        }
        let fused = match self.product_readers(b, a) {
            _ if precise => None,
            Some(1) => self.multiply_add(b, a, 1),
            second => match (self.product_readers(a, b), second) {
                (Some(first), _) if second.is_none_or(|second| first < second) => {
                    self.multiply_add(a, b, first)
                }
                (_, Some(second)) => self.multiply_add(b, a, second),
                _ => None,
            },
        };
        fused.unwrap_or_else(|| self.rounding_operation(AluOp::Add, precise, a, b))
    }

    /// It takes over the product's own node, if that is the last and has no other reader.
    fn multiply_add(&mut self, term: Value, addend: Value, readers: u32) -> Option<Arg> {
        let (product, c) = (self.unsigned(term), self.float(addend));
        let Producer { node, compute, sources: [a, b, _] } = self.producer(product)?;
        let op = if compute.op == AluOp::Mul { AluOp::Muladd } else { AluOp::MuladdIeee };
        let sources = [a.negated_if(self.lows[term].is_negated()), b, c];
        let is_private = readers == 1 && matches!(self.body.op(product), Op::FMul);
        let is_last = node.index() + 1 == self.function.nodes.len();
        if !is_private || !is_last || sources.iter().all(|it| it.is_uniform()) {
            return Some(self.alu(op, sources));
        }
        let node = &mut self.function.nodes[node];
        node.work = Work::Alu(Compute::new(op, Purpose::Plain));
        let row = &mut self.function.rows[node.first_row()];
        row.sources = sources;
        c.var().into_iter().for_each(|var| self.function.vars[var].reads += 1);
        Some(row.result)
    }

    fn convert(&mut self, x: Value, from: Number, to: Number, rounding: Rounding) -> Result<Arg> {
        let sign =
            |number: Number| if number.is_signed_integer() { Sign::Signed } else { Sign::Unsigned };
        match (from, to) {
            (Number::F16, Number::F32) => Ok(self.unary(AluOp::Flt16ToFlt32, x)),
            (Number::F32, Number::F16) => Ok(self.alu(AluOp::Flt32ToFlt16, [self.float(x)])),
            (_, Number::F32) => {
                let word = self.word(x);
                let extended = self.field(word, sign(from), 0, from.bits());
                Ok(self.alu(by_sign(sign(from), AluOp::IntToFlt, AluOp::UintToFlt), [extended]))
            }
            (Number::F32, _) => {
                // On Evergreen, how the conversion rounds depends on its form and its slot.
                let truncates =
                    rounding == Rounding::Zero && self.chip.generation() != Generation::Evergreen;
                let is_whole = matches!(self.body.op(x), Op::FRound(_));
                let whole = match truncates || is_whole {
                    true => self.float(x),
                    false => self.round(self.float(x), rounding),
                };
                let word = self.alu(by_sign(sign(to), AluOp::FltToInt, AluOp::FltToUint), [whole]);
                Ok(self.narrow(word, to))
            }
            _ => Err(not_lowered()),
        }
    }

    fn narrow(&mut self, word: Arg, to: Number) -> Arg {
        let most = u32::MAX >> (WORD_BITS - to.bits());
        match to.is_signed_integer() {
            _ if to.bits() == WORD_BITS => word,
            false => self.with_constant(AluOp::MinUint, word, most),
            true => {
                let below = self.with_constant(AluOp::MinInt, word, most / 2);
                self.with_constant(AluOp::MaxInt, below, !(most / 2))
            }
        }
    }
}
