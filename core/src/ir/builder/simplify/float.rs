//! Rules for floats. The inexact ones are those that Vulkan allows outside `precise` code: they may
//! change a rounding, the sign of a zero, or what becomes of a NaN, an infinity or a denormal.

use super::{Builder, Simpler};
use crate::ir::{Comparison, Op, Type, Value};

const SMALL_TERM: f64 = 16.0;

impl Builder<'_> {
    fn number(&self, value: Value) -> Option<f64> {
        let bits = self.body.constant(value)?;
        Some(if self.ty(value) == Type::B64 {
            f64::from_bits(bits)
        } else {
            f32::from_bits(bits as u32).into()
        })
    }

    /// The other operand and the constant, if `op` made `value` and a rule may look inside it.
    fn with_number(&self, value: Value, op: Op) -> Option<(Value, f64)> {
        let [x, constant] = self.made_by(value, op).filter(|_| !self.body.inst(value).precise)?;
        Some((x, self.number(constant)?))
    }

    pub(super) fn simplify_float(&mut self, op: Op, a: Value, b: Value) -> Simpler {
        let ty = self.ty(a);
        let number = self.number(b);
        if matches!(op, Op::FMin)
            && number == Some(1.0)
            && ty == Type::B32
            && let Some((x, 0)) = self.body.with_constant(a, Op::FMax)
        {
            return self.emit(Op::FSat, &[x]).map(Some);
        }
        if matches!(op, Op::FMul)
            && let (Some([x]), Some([y])) = (self.made_by(a, Op::FNeg), self.made_by(b, Op::FNeg))
        {
            return self.fmul(x, y).map(Some);
        }
        if !self.may_be_inexact() {
            return Ok(None);
        }
        let simpler = match (op, number) {
            (Op::FAdd, Some(0.0)) | (Op::FMul | Op::FDiv, Some(1.0)) => Ok(a),
            (Op::FMul, Some(-1.0)) => self.fneg(a),
            (Op::FMul, Some(0.0)) => self.float(ty, 0.0),
            (Op::FMul, Some(outer)) => match self.with_number(a, Op::FMul) {
                Some((x, inner)) if ((inner * outer) as f32).is_normal() => {
                    self.with_float(Op::FMul, x, inner * outer)
                }
                _ => return Ok(None),
            },
            // Adding a large constant and taking it away again is how shaders round, so that stays.
            (Op::FAdd, Some(outer)) => match self.with_number(a, Op::FAdd) {
                Some((x, inner)) if inner.abs().max(outer.abs()) <= SMALL_TERM => {
                    self.with_float(Op::FAdd, x, inner + outer)
                }
                _ => return Ok(None),
            },
            (Op::FMin | Op::FMax, _) if a == b => Ok(a),
            (Op::FMax, Some(0.0)) | (Op::FMin, Some(1.0)) if self.body.op(a) == Op::FSat => Ok(a),
            (Op::FMax, Some(0.0))
                if ty == Type::B32
                    && let Some((x, 1.0)) = self.with_number(a, Op::FMin) =>
            {
                self.emit(Op::FSat, &[x])
            }
            (Op::FDiv, _) if ty == Type::B32 => {
                self.emit(Op::FRcp, &[b]).and_then(|inverse| self.fmul(a, inverse))
            }
            _ => return Ok(None),
        };
        simpler.map(Some)
    }

    /// `x < y ? x : y` and its like, which differ from a minimum only for NaN and the sign of zero.
    pub(super) fn simplify_float_select(
        &mut self,
        condition: Value,
        a: Value,
        b: Value,
    ) -> Simpler {
        let (Op::FCmp(comparison, _), &[x, y]) =
            (self.body.op(condition), self.body.args(condition))
        else {
            return Ok(None);
        };
        let first_is_less = match comparison {
            Comparison::Lt | Comparison::Le => true,
            Comparison::Gt | Comparison::Ge => false,
            Comparison::Eq | Comparison::Ne => return Ok(None),
        };
        if !self.may_be_inexact()
            || self.body.inst(condition).precise
            || ![[a, b], [b, a]].contains(&[x, y])
        {
            return Ok(None);
        }
        self.emit(if first_is_less == (a == x) { Op::FMin } else { Op::FMax }, &[x, y]).map(Some)
    }

    pub(super) fn simplify_fma(&mut self, a: Value, b: Value, c: Value) -> Simpler {
        let trivial = matches!(self.number(b), Some(0.0 | 1.0 | -1.0))
            || self.number(c) == Some(0.0)
            || self.number(a).is_some();
        if !trivial || !self.may_be_inexact() {
            return Ok(None);
        }
        let product = self.fmul(a, b)?;
        self.fadd(product, c).map(Some)
    }

    pub(super) fn simplify_float_function(&mut self, op: Op, a: Value) -> Simpler {
        if !self.may_be_inexact() || self.body.inst(a).precise {
            return Ok(None);
        }
        match (op, self.body.op(a), self.body.args(a).first().copied()) {
            (Op::FRcp, Op::FRcp, x) | (Op::FExp2, Op::FLog2, x) => Ok(x),
            (Op::FRcp, Op::FSqrt, Some(x)) => self.emit(Op::FRsq, &[x]).map(Some),
            (Op::FExp2, Op::FMul, _) => self.simplify_power(a),
            _ => Ok(None),
        }
    }

    /// `exp2(log2(x) * c)` is how a power is written.
    fn simplify_power(&mut self, product: Value) -> Simpler {
        let Some((logarithm, exponent)) = self.with_number(product, Op::FMul) else {
            return Ok(None);
        };
        let Some([x]) = self.made_by(logarithm, Op::FLog2) else { return Ok(None) };
        match exponent {
            0.5 => self.emit(Op::FSqrt, &[x]).map(Some),
            2.0 => self.fmul(x, x).map(Some),
            3.0 => self.fmul(x, x).and_then(|square| self.fmul(square, x)).map(Some),
            4.0 => self.fmul(x, x).and_then(|square| self.fmul(square, square)).map(Some),
            _ => Ok(None),
        }
    }
}
