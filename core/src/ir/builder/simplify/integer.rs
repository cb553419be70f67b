//! Rules for integers and Booleans. All are exact.

use super::{Builder, Simpler};
use crate::ir::{Comparison, Op, Sign, Type, Value, evaluate};

impl Builder<'_> {
    pub(super) fn simplify_integer(&mut self, op: Op, a: Value, b: Value) -> Simpler {
        let ty = self.ty(a);
        if let Op::ICmp(comparison @ (Comparison::Eq | Comparison::Ne), Sign::Signed) = op {
            return self.ucmp(comparison, a, b).map(Some);
        }
        if let Some(bits) = self.body.constant(b) {
            return self.simplify_with_constant(op, a, bits);
        }
        let opposite = |inverse| {
            self.made_by(a, inverse) == Some([b]) || self.made_by(b, inverse) == Some([a])
        };
        match op {
            Op::And | Op::Or | Op::IMin(_) | Op::IMax(_) if a == b => Ok(Some(a)),
            Op::Xor if a == b => self.constant(ty, 0).map(Some),
            Op::ICmp(comparison, _) if a == b => self.bool(comparison.holds(a.cmp(&b))).map(Some),
            Op::IAdd if opposite(Op::INeg) => self.constant(ty, 0).map(Some),
            Op::IAdd => Ok(self.remainder_of_sum(a, b).or_else(|| self.remainder_of_sum(b, a))),
            Op::And if opposite(Op::Not) => self.constant(ty, 0).map(Some),
            Op::Or if opposite(Op::Not) => self.constant(ty, ty.mask()).map(Some),
            Op::Shl | Op::Shr(_) if self.is(a, 0) => Ok(Some(a)),
            Op::Shl | Op::Shr(_) => match self.body.with_constant(b, Op::And) {
                Some((count, mask)) if (!mask as u32).is_multiple_of(ty.bits()) => {
                    self.emit(op, &[a, count]).map(Some)
                }
                _ => Ok(None),
            },
            _ => Ok(None),
        }
    }

    /// The other term, if `negated` takes one back out of `sum`. HLSL's instance ID is such a difference,
    /// and then needs no base instance from the driver.
    fn remainder_of_sum(&self, sum: Value, negated: Value) -> Option<Value> {
        let [taken] = self.made_by(negated, Op::INeg)?;
        match self.made_by(sum, Op::IAdd)? {
            [kept, term] | [term, kept] if term == taken => Some(kept),
            _ => None,
        }
    }

    fn simplify_with_constant(&mut self, op: Op, a: Value, bits: u64) -> Simpler {
        let ty = self.ty(a);
        let ones = ty.mask();
        let simpler = match op {
            Op::IAdd | Op::Or | Op::Xor | Op::Shl | Op::Shr(_) if bits == 0 => Ok(a),
            Op::IMul | Op::IDiv(_) if bits == 1 => Ok(a),
            Op::IMul | Op::And | Op::IMulHigh(_) if bits == 0 => self.constant(ty, 0),
            Op::Or if bits == ones => self.constant(ty, ones),
            Op::Xor if bits == ones => self.not(a),
            Op::IMul | Op::IDiv(Sign::Signed) if bits == ones => self.ineg(a),
            Op::And if self.body.possible_bits(a) & !bits == 0 => Ok(a),
            Op::And if self.body.possible_bits(a) & bits == 0 => self.constant(ty, 0),
            Op::IMul if bits.is_power_of_two() => {
                self.with_integer(Op::Shl, a, bits.ilog2().into())
            }
            Op::IDiv(Sign::Unsigned) if bits.is_power_of_two() => {
                self.with_integer(Op::Shr(Sign::Unsigned), a, bits.ilog2().into())
            }
            Op::IRem(Sign::Unsigned) if bits.is_power_of_two() => {
                self.with_integer(Op::And, a, bits - 1)
            }
            Op::Shr(Sign::Signed) if self.is_natural(a) => {
                self.with_integer(Op::Shr(Sign::Unsigned), a, bits)
            }
            Op::IDiv(Sign::Signed) if bits < ty.sign_bit() && self.is_natural(a) => {
                self.with_integer(Op::IDiv(Sign::Unsigned), a, bits)
            }
            Op::IRem(Sign::Signed) if bits < ty.sign_bit() && self.is_natural(a) => {
                self.with_integer(Op::IRem(Sign::Unsigned), a, bits)
            }
            Op::ICmp(Comparison::Lt, Sign::Unsigned) if bits == 0 => self.bool(false),
            Op::ICmp(Comparison::Ge, Sign::Unsigned) if bits == 0 => self.bool(true),
            _ => return self.join_constants(op, a, bits),
        };
        simpler.map(Some)
    }

    fn is_natural(&self, value: Value) -> bool {
        self.body.possible_bits(value) & self.ty(value).sign_bit() == 0
    }

    /// Makes one operation of two that each have a constant.
    fn join_constants(&mut self, op: Op, a: Value, outer: u64) -> Simpler {
        let ty = self.ty(a);
        let Some((x, inner)) = self.body.with_constant(a, op) else { return Ok(None) };
        let joined = match op {
            Op::IAdd | Op::IMul | Op::And | Op::Or | Op::Xor | Op::IMin(_) | Op::IMax(_) => {
                evaluate(op, ty, [inner, outer, 0, 0], self.body.denormals)
            }
            Op::Shl | Op::Shr(_) if ty != Type::Bool => {
                Some(inner + outer).filter(|&count| count < ty.bits().into())
            }
            _ => None,
        };
        joined.map(|bits| self.with_integer(op, x, bits)).transpose()
    }
}
