//! The "common" functions, at any float width, and those on integers.

pub use super::basic::*;
use super::{affine, multiply_add, narrow};
use crate::ir::Comparison::{Eq, Ge, Lt, Ne};
use crate::ir::{Axis, Builder, Built, Detail, Number, Op, Rounding, Sign, Type, Value};

/// What is left of `x` when the quotient is rounded as given.
pub fn remainder(b: &mut Builder, x: Value, y: Value, rounding: Rounding) -> Built {
    narrow::in_singles(b, [x, y], |b, [x, y]| {
        let quotient = b.fdiv(x, y)?;
        let whole = b.emit(Op::FRound(rounding), &[quotient])?;
        let negated = b.fneg(whole)?;
        multiply_add(b, negated, y, x)
    })
}

/// The signed remainder that has the sign of `y`.
pub fn integer_modulo(b: &mut Builder, x: Value, y: Value) -> Built {
    let ty = b.ty(x);
    let positive = b.body().constant(y).filter(|&bits| bits != 0 && bits < ty.sign_bit());
    if let Some(power) = positive.filter(|bits| bits.is_power_of_two()) {
        return b.with_integer(Op::And, x, power - 1);
    }
    let rest = b.emit(Op::IRem(Sign::Signed), &[x, y])?;
    let zero = b.constant(ty, 0)?;
    let wrong_sign = if positive.is_some() {
        b.scmp(Lt, rest, zero)?
    } else {
        let signs = b.xor(rest, y)?;
        let (differ, inexact) = (b.scmp(Lt, signs, zero)?, b.ucmp(Ne, rest, zero)?);
        b.and(differ, inexact)?
    };
    let wrapped = b.iadd(rest, y)?;
    b.select(wrong_sign, wrapped, rest)
}

pub fn step(b: &mut Builder, edge: Value, x: Value) -> Built {
    let reached = b.fcmp(Ge, x, edge)?;
    bool_to_float(b, b.ty(x), reached)
}

pub fn smooth_step(b: &mut Builder, low: Value, high: Value, x: Value) -> Built {
    let (distance, span) = (b.fsub(x, low)?, b.fsub(high, low)?);
    let ratio = b.fdiv(distance, span)?;
    let t = saturate(b, ratio)?;
    let (square, slope) = (b.fmul(t, t)?, affine(b, t, -2.0, 3.0)?);
    b.fmul(square, slope)
}

pub fn is_nan(b: &mut Builder, x: Value) -> Built {
    b.fcmp(Ne, x, x)
}

pub fn is_infinite(b: &mut Builder, x: Value) -> Built {
    let magnitude = b.fabs(x)?;
    compare(b, Eq, magnitude, f64::INFINITY)
}

/// The fraction and the whole part.
pub fn modf(b: &mut Builder, x: Value) -> Built<[Value; 2]> {
    let whole = b.emit(Op::FRound(Rounding::Zero), &[x])?;
    Ok([b.fsub(x, whole)?, whole])
}

/// Counts the set bits of any width.
pub fn bit_count(b: &mut Builder, x: Value) -> Built {
    if b.ty(x) != Type::B64 {
        return b.emit(Op::BitCount, &[x]);
    }
    let (low, high) = (b.low(x)?, b.high(x)?);
    let (low, high) = (b.emit(Op::BitCount, &[low])?, b.emit(Op::BitCount, &[high])?);
    b.iadd(low, high)
}

pub fn resize_float(b: &mut Builder, x: Value, to: Type) -> Built {
    let (from, to) = (Number::float(b.ty(x)), Number::float(to));
    if from == to { Ok(x) } else { convert(b, from, to, x) }
}

/// Converts to or from a float, as GLSL does.
pub fn convert(b: &mut Builder, from: Number, to: Number, x: Value) -> Built {
    match cfg!(feature = "narrow-types") && from.bits().min(to.bits()) < u32::BITS {
        true => narrow::convert(b, from, to, x, b.half_controls.rounding()),
        false => b.convert(from, to, x),
    }
}

/// The sum, and 1 if it wrapped.
pub fn add_with_carry(b: &mut Builder, x: Value, y: Value) -> Built<[Value; 2]> {
    let sum = b.iadd(x, y)?;
    let wrapped = b.ucmp(Lt, sum, x)?;
    with_flag(b, sum, wrapped)
}

/// The difference, and 1 if it wrapped.
pub fn subtract_with_borrow(b: &mut Builder, x: Value, y: Value) -> Built<[Value; 2]> {
    let (difference, wrapped) = (b.isub(x, y)?, b.ucmp(Lt, x, y)?);
    with_flag(b, difference, wrapped)
}

fn with_flag(b: &mut Builder, x: Value, flag: Value) -> Built<[Value; 2]> {
    let word = b.bool_to_word(flag)?;
    Ok([x, resize(b, word, b.ty(x), Sign::Unsigned)?])
}

/// The low and the high half of a product.
pub fn multiply_extended(b: &mut Builder, x: Value, y: Value, sign: Sign) -> Built<[Value; 2]> {
    Ok([b.imul(x, y)?, b.emit(Op::IMulHigh(sign), &[x, y])?])
}

/// GLSL's `fwidth`.
pub fn filter_width(b: &mut Builder, value: Value, detail: Detail) -> Built {
    let mut along = |axis| b.emit(Op::Derivative(axis, detail), &[value]);
    let (x, y) = (along(Axis::X)?, along(Axis::Y)?);
    let (x, y) = (b.fabs(x)?, b.fabs(y)?);
    b.fadd(x, y)
}
