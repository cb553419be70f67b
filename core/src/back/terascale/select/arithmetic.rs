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

/// A multiply-add that could stand for a sum.
#[derive(Clone, Copy)]
struct Fused {
    op: AluOp,
    sources: [Arg; 3],
    /// Those of its product.
    readers: u32,
    product: Value,
    node: NodeId,
}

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

    /// A multiply-add for a sum, if its term is a product.
    #[inline]
    fn fused(&self, term: Value, addend: Value) -> Option<Fused> {
        let term_arg = self.lows[term];
        term_arg.var()?;
        let product = self.negation_of(term).unwrap_or(term);
        let Producer { node, compute, sources: [a, b, _] } = self.producer(product)?;
        let op = match compute.op {
            AluOp::MulIeee => AluOp::MuladdIeee,
            // Its zero has no sign, so a negation cannot move to a factor.
            AluOp::Mul if !term_arg.is_negated() => AluOp::Muladd,
            _ => return None,
        };
        let is_plain = compute.purpose == Purpose::Plain && !compute.has_modifiers();
        let sources = [a.negated_if(term_arg.is_negated()), b, self.float(addend)];
        let readers = self.uses[product].max(self.uses[term]);
        (is_plain && !term_arg.is_absolute() && !sources.iter().any(|it| it.is_absolute()))
            .then_some(Fused { op, sources, readers, product, node })
    }

    #[inline]
    fn negation_of(&self, value: Value) -> Option<Value> {
        matches!(self.body.op(value), Op::FNeg).then(|| self.body.args(value)[0])
    }

    /// Whether a term is minus the floor of `x`.
    #[inline]
    fn leaves_fraction(&self, x: Value, term: Value) -> bool {
        self.negation_of(term).is_some_and(|floor| {
            matches!(self.body.op(floor), Op::FRound(Rounding::Down))
                && self.body.args(floor)[0] == x
        })
    }

    /// `MULADD_IEEE` rounds its product, so it changes no bit.
    #[inline]
    pub(super) fn add(&mut self, precise: bool, a: Value, b: Value) -> Arg {
        let mut best = None::<Fused>;
        for (x, term) in [(a, b), (b, a)] {
            if self.leaves_fraction(x, term) {
                return self.alu(AluOp::Fract, [self.float(x)]);
            }
            // No product has fewer readers than one.
            if !precise && best.is_none_or(|best| best.readers > 1) {
                let is_better = |it: &Fused| best.is_none_or(|best| it.readers < best.readers);
                best = self.fused(term, x).filter(is_better).or(best);
            }
        }
        match best {
            Some(fused) => {
                self.extend_product(&fused).unwrap_or_else(|| self.alu(fused.op, fused.sources))
            }
            None => self.rounding_operation(AluOp::Add, precise, a, b),
        }
    }

    /// Turns a product's own node into the multiply-add, if it is the last and has no other reader.
    #[inline]
    fn extend_product(&mut self, fused: &Fused) -> Option<Arg> {
        let is_private = fused.readers == 1 && matches!(self.body.op(fused.product), Op::FMul);
        let is_last = fused.node.index() + 1 == self.function.nodes.len();
        (is_private && is_last && !fused.sources.iter().all(|it| it.is_uniform())).then_some(())?;
        let node = &mut self.function.nodes[fused.node];
        node.work = Work::Alu(Compute::new(fused.op, Purpose::Plain));
        let row = &mut self.function.rows[node.first_row()];
        row.sources = fused.sources;
        fused.sources[2].var().into_iter().for_each(|var| self.function.vars[var].reads += 1);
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
