//! Algebraic rules, tried on each instruction as it is built. A constant operand is always last.

mod float;
mod integer;

use super::Builder;
use crate::ir::{Cache, Op, Type, Value, evaluate};
use crate::storage::Full;

/// A rule's replacement is simplified in turn, this many levels deep.
const MAX_DEPTH: u8 = 4;

/// The simpler value, if a rule applies.
type Simpler = Result<Option<Value>, Full>;

impl Builder<'_> {
    /// False only if the instruction cannot be evaluated or put in another order, and no rule applies.
    #[inline]
    pub(super) fn may_simplify(&self, op: Op, args: &[Value]) -> bool {
        match op {
            Op::Extract(_) | Op::Resource(_) | Op::Texture(_) => false,
            Op::Input(_) | Op::Interpolate { .. } | Op::Output(_) => false,
            Op::Load { .. } => !self.is(args[1], 0),
            _ => true,
        }
    }

    /// The same but for the order, of a sum, a product or a multiply-add.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn may_simplify_common(&self, op: Op, args: &[Value]) -> bool {
        let is_negated = |&arg: &Value| matches!(self.body.op(arg), Op::FNeg);
        args.iter().any(|&arg| self.body.inst(arg).is_constant())
            || matches!(op, Op::FMul) && args.iter().all(is_negated)
    }

    pub(super) fn simplify(&mut self, op: Op, ty: Type, args: &[Value]) -> Simpler {
        if self.simplifying == MAX_DEPTH {
            return Ok(None);
        }
        self.simplifying += 1;
        let simpler = self.apply_rules(op, ty, args);
        self.simplifying -= 1;
        simpler
    }

    fn apply_rules(&mut self, op: Op, ty: Type, args: &[Value]) -> Simpler {
        match (op, args) {
            (Op::Select, &[condition, a, b]) => self.simplify_select(ty, condition, a, b),
            (Op::Load { .. } | Op::Store { .. } | Op::Atomic { .. }, _) => {
                self.simplify_address(op, ty, args)
            }
            (Op::Demote, &[condition]) => Ok(self.is(condition, 0).then_some(condition)),
            (Op::Narrow | Op::Widen, &[a]) if cfg!(feature = "narrow-types") => {
                self.simplify_width(op, ty, a)
            }
            (Op::Low, &[a]) => Ok(self.made_by(a, Op::Pack).map(|[low, _]| low)),
            (Op::High, &[a]) => Ok(self.made_by(a, Op::Pack).map(|[_, high]| high)),
            (Op::Pack, &[low, high]) => {
                let whole = self
                    .made_by(low, Op::Low)
                    .filter(|&whole| self.made_by(high, Op::High) == Some(whole));
                Ok(whole.map(|[whole]| whole))
            }
            (_, &[a]) => match self.fold_through_select(op, ty, a, 0)? {
                None => self.simplify_unary(op, a),
                folded => Ok(folded),
            },
            (Op::FCmp(..) | Op::ICmp(..), &[a, b]) => match self.body.constant(b) {
                Some(bits) if matches!(self.body.op(a), Op::Select) => {
                    self.fold_through_select(op, ty, a, bits)
                }
                _ => self.simplify_integer(op, a, b),
            },
            (Op::FAdd | Op::FMul | Op::FDiv | Op::FMin | Op::FMax, &[a, b]) => {
                self.simplify_float(op, a, b)
            }
            (Op::FFma, &[a, b, c]) => self.simplify_fma(a, b, c),
            (_, &[a, b]) => self.simplify_integer(op, a, b),
            _ => Ok(None),
        }
    }

    /// The operands of `value`, if `op` made it.
    fn made_by<const N: usize>(&self, value: Value, op: Op) -> Option<[Value; N]> {
        self.body.made_by(value, op)
    }

    fn is(&self, value: Value, bits: u64) -> bool {
        self.body.constant(value) == Some(bits)
    }

    fn simplify_unary(&mut self, op: Op, a: Value) -> Simpler {
        let inner = self.body.op(a);
        let operand = self.body.args(a).first().copied();
        match (op, inner, operand) {
            (Op::FNeg | Op::INeg | Op::Not | Op::BitReverse, _, _) if inner == op => Ok(operand),
            (Op::FAbs | Op::FSat | Op::IAbs, _, _) if inner == op => Ok(Some(a)),
            (Op::FRound(_), Op::FRound(_), _) => Ok(Some(a)),
            (Op::FAbs, Op::FSat, _) => Ok(Some(a)),
            (Op::FAbs, Op::FNeg, Some(x)) | (Op::IAbs, Op::INeg, Some(x)) => {
                self.emit(op, &[x]).map(Some)
            }
            _ => self.simplify_float_function(op, a),
        }
    }

    /// An operation on a choice between two constants is a choice between its two results.
    fn fold_through_select(&mut self, op: Op, ty: Type, a: Value, second: u64) -> Simpler {
        let Some([condition, x, y]) = self.made_by(a, Op::Select) else { return Ok(None) };
        let fold = |arm| self.body.result(op, self.ty(a), [self.body.constant(arm)?, second, 0, 0]);
        let (Some(x), Some(y)) = (fold(x), fold(y)) else { return Ok(None) };
        let (x, y) = (self.constant(ty, x)?, self.constant(ty, y)?);
        self.select(condition, x, y).map(Some)
    }

    fn simplify_select(&mut self, ty: Type, condition: Value, a: Value, b: Value) -> Simpler {
        if let Some(known) = self.body.constant(condition) {
            return Ok(Some(if known != 0 { a } else { b }));
        }
        if a == b {
            return Ok(Some(a));
        }
        if let Some([inverse]) = self.made_by(condition, Op::Not) {
            return self.select(inverse, b, a).map(Some);
        }
        let nested = |arm| self.made_by::<3>(arm, Op::Select).filter(|inner| inner[0] == condition);
        if let Some([_, a, _]) = nested(a) {
            return self.select(condition, a, b).map(Some);
        }
        if let Some([_, _, b]) = nested(b) {
            return self.select(condition, a, b).map(Some);
        }
        if ty != Type::Bool {
            return self.simplify_float_select(condition, a, b);
        }
        let known = |arm, if_condition| {
            if arm == condition { Some(if_condition) } else { self.body.constant(arm) }
        };
        match (known(a, 1), known(b, 0)) {
            (_, Some(0)) => self.and(condition, a).map(Some),
            (Some(1), _) => self.or(condition, b).map(Some),
            (_, Some(_)) => self.not(condition).and_then(|inverse| self.or(inverse, a)).map(Some),
            (Some(_), _) => self.not(condition).and_then(|inverse| self.and(inverse, b)).map(Some),
            (None, None) => Ok(None),
        }
    }

    /// Moves the constant part of an address into the instruction.
    fn simplify_address(&mut self, mut op: Op, ty: Type, args: &[Value]) -> Simpler {
        let &[handle, address, ..] = args else { return Ok(None) };
        // A storage buffer's offsets are added to a 64-bit address, where they would not wrap.
        let wraps = matches!(op, Op::Load { cache: Cache::Constant, .. })
            || !matches!(self.body.op(handle), Op::Resource(_));
        let (rest, constant) = match self.body.constant(address) {
            Some(0) => return Ok(None),
            Some(bits) => (self.u32(0)?, bits),
            None if wraps && let Some(parts) = self.split_constant_term(address)? => parts,
            None => return Ok(None),
        };
        if let Op::Load { offset, .. } | Op::Store { offset, .. } | Op::Atomic { offset, .. } =
            &mut op
        {
            *offset = offset.wrapping_add(constant as u32);
        }
        let mut args: crate::ir::Args = args.iter().copied().collect();
        args[1] = rest;
        self.emit_typed(op, ty, &args).map(Some)
    }

    /// Takes `x + c`, or a multiple of it, apart.
    fn split_constant_term(&mut self, sum: Value) -> Result<Option<(Value, u64)>, Full> {
        if let Some(parts) = self.body.with_constant(sum, Op::IAdd) {
            return Ok(Some(parts));
        }
        for scaling in [Op::Shl, Op::IMul] {
            if let Some((inner, scale)) = self.body.with_constant(sum, scaling)
                && let Some((x, term)) = self.body.with_constant(inner, Op::IAdd)
                && let Some(scaled) =
                    evaluate(scaling, Type::B32, [term, scale, 0, 0], self.body.denormals)
            {
                return Ok(Some((self.with_integer(scaling, x, scale)?, scaled)));
            }
        }
        Ok(None)
    }
}
