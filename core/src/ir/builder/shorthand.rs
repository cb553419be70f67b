//! Short names for common instructions.

use super::Builder;
use crate::ir::{Built, Comparison, Nan, Number, Op, Rounding, Sign, Type, Value, half_bits};

macro_rules! shorthands {
    ($($(#[$gate:meta])* $name:ident($($arg:ident),*) = $op:expr;)*) => {
        $($(#[$gate])* pub fn $name(&mut self, $($arg: Value),*) -> Built {
            self.emit($op, &[$($arg),*])
        })*
    };
}

impl Builder<'_> {
    shorthands! {
        fdiv(a, b) = Op::FDiv;
        fneg(a) = Op::FNeg;
        fabs(a) = Op::FAbs;
        fmin(a, b) = Op::FMin;
        fmax(a, b) = Op::FMax;
        iadd(a, b) = Op::IAdd;
        ineg(a) = Op::INeg;
        imul(a, b) = Op::IMul;
        and(a, b) = Op::And;
        or(a, b) = Op::Or;
        xor(a, b) = Op::Xor;
        not(a) = Op::Not;
        #[cfg(any(feature = "any-terascale", feature = "high-level", feature = "register-machine"))]
        shl(a, count) = Op::Shl;
        #[cfg(any(feature = "any-terascale", feature = "high-level", feature = "register-machine"))]
        ushr(a, count) = Op::Shr(Sign::Unsigned);
        select(condition, if_true, if_false) = Op::Select;
        pack(low, high) = Op::Pack;
        low(a) = Op::Low;
        high(a) = Op::High;
    }

    pub fn bool(&mut self, value: bool) -> Built {
        self.constant(Type::Bool, value.into())
    }

    pub fn u32(&mut self, value: u32) -> Built {
        self.constant(Type::B32, value.into())
    }

    pub fn f32(&mut self, value: f32) -> Built {
        self.u32(value.to_bits())
    }

    /// A float constant of any width.
    pub fn float(&mut self, ty: Type, value: f64) -> Built {
        if ty.is_narrow() {
            return self.constant(ty, half_bits(value));
        }
        if ty == Type::B64 { self.constant(ty, value.to_bits()) } else { self.f32(value as f32) }
    }

    /// An operation on a value and an integer constant of its type, or a shift by a constant.
    pub fn with_integer(&mut self, op: Op, a: Value, bits: u64) -> Built {
        let ty = if matches!(op, Op::Shl | Op::Shr(_)) { Type::B32 } else { self.ty(a) };
        let b = self.constant(ty, bits)?;
        self.emit(op, &[a, b])
    }

    /// An operation on a value and a float constant of its type.
    pub fn with_float(&mut self, op: Op, a: Value, value: f64) -> Built {
        let b = self.float(self.ty(a), value)?;
        self.emit(op, &[a, b])
    }

    pub fn fsub(&mut self, a: Value, b: Value) -> Built {
        let negated = self.fneg(b)?;
        self.fadd(a, negated)
    }

    pub fn isub(&mut self, a: Value, b: Value) -> Built {
        let negated = self.ineg(b)?;
        self.iadd(a, negated)
    }

    /// Compares as GLSL does: only "not equal" holds for a NaN.
    pub fn fcmp(&mut self, comparison: Comparison, a: Value, b: Value) -> Built {
        let nan = if comparison == Comparison::Ne { Nan::Passes } else { Nan::Fails };
        self.emit(Op::FCmp(comparison, nan), &[a, b])
    }

    pub fn ucmp(&mut self, comparison: Comparison, a: Value, b: Value) -> Built {
        self.emit(Op::ICmp(comparison, Sign::Unsigned), &[a, b])
    }

    #[cfg(feature = "high-level")]
    pub fn scmp(&mut self, comparison: Comparison, a: Value, b: Value) -> Built {
        self.emit(Op::ICmp(comparison, Sign::Signed), &[a, b])
    }

    /// Converts as GLSL does: towards zero to an integer, and otherwise to the nearest.
    pub fn convert(&mut self, from: Number, to: Number, a: Value) -> Built {
        let rounding = if to.is_float() { Rounding::Nearest } else { Rounding::Zero };
        self.emit(Op::Convert { from, to, rounding }, &[a])
    }

    /// 1 or 0.
    pub fn bool_to_word(&mut self, condition: Value) -> Built {
        let (one, zero) = (self.u32(1)?, self.u32(0)?);
        self.select(condition, one, zero)
    }
}
