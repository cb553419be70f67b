//! Arithmetic under a shader's float controls.
//!
//! The host only rounds to nearest. So a truncated sum or product is worked out in integers, as a
//! multiply-add: exactly, or with one bit far below the result's last that stands for all that was lost.

use super::convert::to_float;
use super::evaluate;
use crate::interface::{FloatControl, FloatControls};
use crate::ir::{Denormals, Number, Op, Rounding, Type};

/// `digits * 2^exponent`, which is not zero.
#[derive(Clone, Copy)]
struct Term {
    exponent: i32,
    digits: u128,
    is_negative: bool,
}

impl Term {
    fn of(x: f64) -> Self {
        const DIGITS: i32 = f64::MANTISSA_DIGITS as i32;
        let (fraction, exponent) = libm::frexp(x.abs());
        let digits = (libm::ldexp(fraction, DIGITS) as u64).into();
        Self { exponent: exponent - DIGITS, digits, is_negative: x < 0.0 }
    }

    /// Moves the leading digit to a bit. Any that falls off the end sets the last.
    fn with_top(self, top: u32) -> Self {
        let shift = top as i32 - self.digits.ilog2() as i32;
        match u32::try_from(shift) {
            Ok(up) => Self { exponent: self.exponent - shift, digits: self.digits << up, ..self },
            Err(_) => self.lowered(shift.unsigned_abs()),
        }
    }

    fn lowered(self, shift: u32) -> Self {
        let kept = self.digits.unbounded_shr(shift);
        let digits = kept | u128::from(kept.unbounded_shl(shift) != self.digits);
        Self { exponent: self.exponent + shift as i32, digits, ..self }
    }

    fn plus(self, other: Self) -> Option<Self> {
        let [a, b] = [self, other].map(|term| term.with_top(u128::BITS - 2));
        let (large, small) =
            if (a.exponent, a.digits) < (b.exponent, b.digits) { (b, a) } else { (a, b) };
        let less = small.lowered(large.exponent.abs_diff(small.exponent)).digits;
        let digits =
            if a.is_negative == b.is_negative { large.digits + less } else { large.digits - less };
        (digits != 0).then_some(Self { digits, ..large })
    }
}

/// `a * b + c` towards zero, or `None` where nothing is rounded.
fn truncated(format: Number, [a, b, c]: [f64; 3]) -> Option<u64> {
    if a == 0.0 || b == 0.0 || ![a, b, c].iter().all(|x| x.is_finite()) {
        return None;
    }
    let (a, b) = (Term::of(a), Term::of(b));
    let mut result = Term {
        exponent: a.exponent + b.exponent,
        digits: a.digits * b.digits,
        is_negative: a.is_negative != b.is_negative,
    };
    if c != 0.0 {
        result = result.plus(Term::of(c))?;
    }
    let Term { exponent, digits, is_negative } = result.with_top(u64::BITS - 1);
    Some(to_float(is_negative, digits as u64, exponent, format, Rounding::Zero))
}

fn flush(bits: u64, ty: Type) -> u64 {
    let least_normal = if ty == Type::B64 {
        f64::MIN_POSITIVE.to_bits()
    } else {
        f32::MIN_POSITIVE.to_bits().into()
    };
    if bits & !ty.sign_bit() < least_normal { bits & ty.sign_bit() } else { bits }
}

/// Like [`evaluate`]. `denormals` already says whether those of 32 bits are kept.
#[cold]
pub fn evaluate_under(
    controls: FloatControls,
    mut op: Op,
    ty: Type,
    mut args: [u64; 4],
    denormals: Denormals,
) -> Option<u64> {
    let flushes = |ty| match ty {
        Type::B64 => controls.has(FloatControl::FlushDenormals64),
        _ => denormals == Denormals::Flush,
    };
    let limit = |bits, ty| if flushes(ty) { flush(bits, ty) } else { bits };
    let (reads, gives) = match &mut op {
        Op::Convert { from, to, rounding } => {
            if to.is_float() && *rounding == Rounding::Nearest && controls.truncates(to.bits()) {
                *rounding = Rounding::Zero;
            }
            (*from == Number::F64, *to == Number::F64)
        }
        #[cfg(any(feature = "any-terascale", feature = "text"))]
        &mut Op::CubeSnap(axis) => {
            let direction =
                [args[0], args[1], args[2]].map(|bits| f32::from_bits(flush(bits, ty) as u32));
            let apply = |op, a: f32, b: f32| {
                let args = [a.to_bits().into(), b.to_bits().into(), 0, 0];
                f32::from_bits(evaluate_under(controls, op, ty, args, denormals).unwrap_or(0) as u32)
            };
            let snapped = super::float::snap_to_cube(direction, |a, b, c| {
                apply(Op::FAdd, apply(Op::FMul, a, b), c)
            });
            let result = *snapped.get(usize::from(axis))?;
            return Some(if result.is_nan() { super::NAN_32 } else { result.to_bits() }.into());
        }
        Op::FNeg | Op::FAbs => (false, false),
        Op::FCmp(..) => (true, false),
        op => (op.reads_floats(), op.reads_floats()),
    };
    if reads {
        args = args.map(|bits| limit(bits, ty));
    }
    let [a, b, c, _] = args.map(|bits| match ty {
        Type::B64 => f64::from_bits(bits),
        _ => f32::from_bits(bits as u32).into(),
    });
    let terms = match op {
        Op::FAdd => Some([a, 1.0, b]),
        Op::FMul | Op::FMulZeroWins => Some([a, b, 0.0]),
        Op::FFma => Some([a, b, c]),
        _ => None,
    };
    let format = if ty == Type::B64 { Number::F64 } else { Number::F32 };
    let terms = terms.filter(|_| controls.truncates(ty.bits()));
    let result = terms.and_then(|terms| truncated(format, terms));
    let result = result.or_else(|| evaluate(op, ty, args, denormals))?;
    Some(match op {
        _ if !gives => result,
        Op::Convert { .. } => limit(result, Type::B64),
        _ => limit(result, ty),
    })
}
