//! Double precision. An operation takes two or four slots, whose last reads the low words.

use super::Selector;
use super::arithmetic::not_lowered;
use super::conditions::Test;
use crate::back::terascale::machine::{Arg, Kind};
use crate::chip::terascale::{AluOp, Channel};
use crate::error::{Result, lacks};
use crate::ir::{Number, Op, Type, Value};

const X: u8 = 0b0001;
const XY: u8 = 0b0011;
const XYZW: u8 = 0b1111;

impl Selector<'_, '_> {
    #[inline]
    pub(super) fn is_double(&self, value: Value, args: &[Value]) -> bool {
        let is_wide = |&value: &Value| self.body.ty(value) == Type::B64;
        self.survey.has_pairs && (is_wide(&value) || args.first().is_some_and(is_wide))
    }

    pub(super) fn double(&mut self, value: Value, op: Op, args: &[Value]) -> Result<Arg> {
        let &first = args.first().ok_or(not_lowered())?;
        if matches!(op, Op::FNeg | Op::FAbs) {
            let high = self.highs[first];
            self.highs[value] = if op == Op::FNeg { high.negated() } else { high.magnitude() };
            return Ok(self.lows[first]);
        }
        if !self.chip.has_doubles() {
            return Err(lacks!("double precision"));
        }
        let [low, high, ..] = match op {
            Op::FAdd => self.in_slots(2, AluOp::Add64, XY, args),
            Op::FMin => self.in_slots(2, AluOp::Min64, XY, args),
            Op::FMax => self.in_slots(2, AluOp::Max64, XY, args),
            Op::FMul => self.in_slots(4, AluOp::Mul64, XY, args),
            Op::FFma => self.in_slots(4, AluOp::Fma64, XYZW, args),
            Op::Convert { from: Number::F32, to: Number::F64, .. } => {
                self.wide(AluOp::Flt32ToFlt64, 0..2, XY, &[self.float(first), Arg::ZERO])
            }
            Op::Convert { from: Number::F64, to: Number::F32, .. } => {
                return Ok(self.in_slots(2, AluOp::Flt64ToFlt32, X, args)[0]);
            }
            _ => return self.compare_doubles(op, args),
        };
        self.highs[value] = high;
        Ok(low)
    }

    fn compare_doubles(&mut self, op: Op, args: &[Value]) -> Result<Arg> {
        let test = args.try_into().ok().and_then(|operands| Test::of(op, operands));
        let test = test.filter(|_| op.reads_floats()).ok_or(not_lowered())?;
        let op = test.pick([AluOp::Sete64, AluOp::Setne64, AluOp::Setgt64, AluOp::Setge64]);
        let [result, ..] = self.in_slots(2, op, X, &test.operands);
        if test.inverted { Ok(self.alu(AluOp::NotInt, [result])) } else { Ok(result) }
    }

    /// With the low words in x and the high ones in y, the read ports always suffice.
    fn in_slots(&mut self, slots: usize, op: AluOp, written: u8, args: &[Value]) -> [Arg; 4] {
        let (mut highs, mut lows) =
            (heapless::Vec::<Arg, 3>::new(), heapless::Vec::<Arg, 3>::new());
        for (n, &arg) in args.iter().enumerate().take(3) {
            let high = if args.len() == 3 { self.signed(self.highs[arg]) } else { self.highs[arg] };
            highs.extend([self.half(high, Channel::Y, n)]);
            let low = self.word(arg);
            lows.extend([self.half(low, Channel::X, n)]);
        }
        let parts = core::iter::repeat_n(&highs, slots - 1).chain([&lows]);
        let sources: heapless::Vec<Arg, 12> = parts.flatten().copied().collect();
        self.wide(op, 0..slots, written, &sources)
    }

    /// A group has four literals, which is enough for two operands.
    fn half(&mut self, word: Arg, channel: Channel, operand: usize) -> Arg {
        if word.is(Kind::Inline) || word.is(Kind::Literal) && operand < 2 {
            return word;
        }
        word.replaced(self.function.gather(word.without_modifiers(), Some(channel)))
    }
}
