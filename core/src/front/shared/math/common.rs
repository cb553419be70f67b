//! The "common" functions, at either float width, and those on integers.

#[cfg(feature = "high-level")]
use super::affine;
use super::multiply_add;
#[cfg(feature = "high-level")]
use crate::ir::Comparison::{Eq, Ge};
use crate::ir::Comparison::{Gt, Lt, Ne};
#[cfg(feature = "high-level")]
use crate::ir::{Axis, Detail, Number};
use crate::ir::{Builder, Built, Comparison, Nan, Op, Rounding, Sign, Type, Value};

/// Compares with a constant. A NaN fails.
pub fn compare(b: &mut Builder, comparison: Comparison, x: Value, bound: f64) -> Built {
    b.with_float(Op::FCmp(comparison, Nan::Fails), x, bound)
}

/// 1.0 or 0.0.
pub fn bool_to_float(b: &mut Builder, ty: Type, condition: Value) -> Built {
    let (one, zero) = (b.float(ty, 1.0)?, b.float(ty, 0.0)?);
    b.select(condition, one, zero)
}

pub fn sign(b: &mut Builder, x: Value) -> Built {
    let (above, below) = (compare(b, Gt, x, 0.0)?, compare(b, Lt, x, 0.0)?);
    let (above, below) = (bool_to_float(b, b.ty(x), above)?, bool_to_float(b, b.ty(x), below)?);
    b.fsub(above, below)
}

pub fn integer_sign(b: &mut Builder, x: Value) -> Built {
    let at_most_one = b.with_integer(Op::IMin(Sign::Signed), x, 1)?;
    b.with_integer(Op::IMax(Sign::Signed), at_most_one, u64::MAX)
}

pub fn fract(b: &mut Builder, x: Value) -> Built {
    let floor = b.emit(Op::FRound(Rounding::Down), &[x])?;
    b.fsub(x, floor)
}

/// What is left of `x` when the quotient is rounded as given.
#[cfg(feature = "high-level")]
pub fn remainder(b: &mut Builder, x: Value, y: Value, rounding: Rounding) -> Built {
    let quotient = b.fdiv(x, y)?;
    let whole = b.emit(Op::FRound(rounding), &[quotient])?;
    let negated = b.fneg(whole)?;
    multiply_add(b, negated, y, x)
}

/// The signed remainder that has the sign of `y`.
#[cfg(feature = "high-level")]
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

pub fn saturate(b: &mut Builder, x: Value) -> Built {
    if b.ty(x) == Type::B32 {
        return b.emit(Op::FSat, &[x]);
    }
    let positive = b.with_float(Op::FMax, x, 0.0)?;
    b.with_float(Op::FMin, positive, 1.0)
}

pub fn clamp(b: &mut Builder, x: Value, low: Value, high: Value) -> Built {
    let bounds = [low, high].map(|bound| b.body().constant(bound));
    if b.ty(x) == Type::B32 && bounds == [Some(0), Some(1f32.to_bits().into())] {
        return saturate(b, x);
    }
    let raised = b.fmax(x, low)?;
    b.fmin(raised, high)
}

pub fn integer_clamp(b: &mut Builder, [x, low, high]: [Value; 3], sign: Sign) -> Built {
    let raised = b.emit(Op::IMax(sign), &[x, low])?;
    b.emit(Op::IMin(sign), &[raised, high])
}

/// Vulkan allows both forms. Only the longer is symmetric, which `precise` code relies on.
pub fn mix(b: &mut Builder, x: Value, y: Value, weight: Value) -> Built {
    if b.is_precise() {
        let one = b.float(b.ty(x), 1.0)?;
        let rest = b.fsub(one, weight)?;
        let from_x = b.fmul(x, rest)?;
        return multiply_add(b, y, weight, from_x);
    }
    let span = b.fsub(y, x)?;
    multiply_add(b, span, weight, x)
}

#[cfg(feature = "high-level")]
pub fn step(b: &mut Builder, edge: Value, x: Value) -> Built {
    let reached = b.fcmp(Ge, x, edge)?;
    bool_to_float(b, b.ty(x), reached)
}

#[cfg(feature = "high-level")]
pub fn smooth_step(b: &mut Builder, low: Value, high: Value, x: Value) -> Built {
    let (distance, span) = (b.fsub(x, low)?, b.fsub(high, low)?);
    let ratio = b.fdiv(distance, span)?;
    let t = saturate(b, ratio)?;
    let (square, slope) = (b.fmul(t, t)?, affine(b, t, -2.0, 3.0)?);
    b.fmul(square, slope)
}

#[cfg(feature = "high-level")]
pub fn is_nan(b: &mut Builder, x: Value) -> Built {
    b.fcmp(Ne, x, x)
}

#[cfg(feature = "high-level")]
pub fn is_infinite(b: &mut Builder, x: Value) -> Built {
    let magnitude = b.fabs(x)?;
    compare(b, Eq, magnitude, f64::INFINITY)
}

/// The fraction and the whole part.
#[cfg(feature = "high-level")]
pub fn modf(b: &mut Builder, x: Value) -> Built<[Value; 2]> {
    let whole = b.emit(Op::FRound(Rounding::Zero), &[x])?;
    Ok([b.fsub(x, whole)?, whole])
}

/// Where the exponent lies in a float's highest word.
struct ExponentField {
    shift: u32,
    bits: u32,
    bias: u32,
}

impl ExponentField {
    fn of(ty: Type) -> Self {
        match ty {
            Type::B64 => Self { shift: 20, bits: 11, bias: 1023 },
            _ => Self { shift: 23, bits: 8, bias: 127 },
        }
    }
}

/// The significand, from 0.5 up to 1, and the exponent. A denormal counts as zero.
pub fn frexp(b: &mut Builder, x: Value) -> Built<[Value; 2]> {
    let wide = b.ty(x) == Type::B64;
    let ExponentField { shift, bits, bias } = ExponentField::of(b.ty(x));
    let top = if wide { b.high(x)? } else { x };
    let (offset, count, zero) = (b.u32(shift)?, b.u32(bits)?, b.u32(0)?);
    let biased = b.emit(Op::BitExtract(Sign::Unsigned), &[top, offset, count])?;
    let normal = b.ucmp(Ne, biased, zero)?;

    let half = b.u32(bias - 1)?;
    let scaled = b.emit(Op::BitInsert, &[top, half, offset, count])?;
    let signed_zero = b.with_integer(Op::And, top, Type::B32.sign_bit())?;
    let mut significand = b.select(normal, scaled, signed_zero)?;
    if wide {
        let low = b.low(x)?;
        let low = b.select(normal, low, zero)?;
        significand = b.pack(low, significand)?;
    }
    let exponent = b.isub(biased, half)?;
    Ok([significand, b.select(normal, exponent, zero)?])
}

/// Scales in two steps, as one power of two cannot span the range. The lowest step is zero.
pub fn ldexp(b: &mut Builder, x: Value, exponent: Value) -> Built {
    let ExponentField { shift, bias, .. } = ExponentField::of(b.ty(x));
    let (least, most) = (b.u32((2 * bias).wrapping_neg())?, b.u32(2 * bias)?);
    let exponent = integer_clamp(b, [exponent, least, most], Sign::Signed)?;
    let both = b.iadd(exponent, most)?;
    let first = b.with_integer(Op::Shr(Sign::Unsigned), both, 1)?;
    [first, b.isub(both, first)?].into_iter().try_fold(x, |scaled, biased| {
        let mut power = b.with_integer(Op::Shl, biased, shift.into())?;
        if b.ty(x) == Type::B64 {
            let zero = b.u32(0)?;
            power = b.pack(zero, power)?;
        }
        b.fmul(scaled, power)
    })
}

/// The lowest set bit of a word, or -1.
pub fn find_lsb(b: &mut Builder, x: Value) -> Built {
    let negated = b.ineg(x)?;
    let lowest = b.and(x, negated)?;
    b.emit(Op::FindMsb(Sign::Unsigned), &[lowest])
}

/// Counts the set bits of either width.
#[cfg(feature = "high-level")]
pub fn bit_count(b: &mut Builder, x: Value) -> Built {
    if b.ty(x) == Type::B32 {
        return b.emit(Op::BitCount, &[x]);
    }
    let (low, high) = (b.low(x)?, b.high(x)?);
    let (low, high) = (b.emit(Op::BitCount, &[low])?, b.emit(Op::BitCount, &[high])?);
    b.iadd(low, high)
}

#[cfg(feature = "high-level")]
pub fn resize_float(b: &mut Builder, x: Value, to: Type) -> Built {
    let (from, to) = (Number::float(b.ty(x)), Number::float(to));
    if from == to { Ok(x) } else { b.convert(from, to, x) }
}

/// Extends or truncates an integer.
pub fn resize(b: &mut Builder, x: Value, to: Type, sign: Sign) -> Built {
    match (b.ty(x), to, sign) {
        (Type::B64, Type::B32, _) => b.low(x),
        (Type::B32, Type::B64, Sign::Unsigned) => {
            let zero = b.u32(0)?;
            b.pack(x, zero)
        }
        (Type::B32, Type::B64, Sign::Signed) => {
            let signs = b.with_integer(Op::Shr(Sign::Signed), x, 31)?;
            b.pack(x, signs)
        }
        _ => Ok(x),
    }
}

/// The sum, and 1 if it wrapped.
#[cfg(feature = "high-level")]
pub fn add_with_carry(b: &mut Builder, x: Value, y: Value) -> Built<[Value; 2]> {
    let sum = b.iadd(x, y)?;
    let wrapped = b.ucmp(Lt, sum, x)?;
    with_flag(b, sum, wrapped)
}

/// The difference, and 1 if it wrapped.
#[cfg(feature = "high-level")]
pub fn subtract_with_borrow(b: &mut Builder, x: Value, y: Value) -> Built<[Value; 2]> {
    let (difference, wrapped) = (b.isub(x, y)?, b.ucmp(Lt, x, y)?);
    with_flag(b, difference, wrapped)
}

#[cfg(feature = "high-level")]
fn with_flag(b: &mut Builder, x: Value, flag: Value) -> Built<[Value; 2]> {
    let word = b.bool_to_word(flag)?;
    Ok([x, resize(b, word, b.ty(x), Sign::Unsigned)?])
}

/// The low and the high half of a product.
#[cfg(feature = "high-level")]
pub fn multiply_extended(b: &mut Builder, x: Value, y: Value, sign: Sign) -> Built<[Value; 2]> {
    Ok([b.imul(x, y)?, b.emit(Op::IMulHigh(sign), &[x, y])?])
}

/// GLSL's `fwidth`.
#[cfg(feature = "high-level")]
pub fn filter_width(b: &mut Builder, value: Value, detail: Detail) -> Built {
    let mut along = |axis| b.emit(Op::Derivative(axis, detail), &[value]);
    let (x, y) = (along(Axis::X)?, along(Axis::Y)?);
    let (x, y) = (b.fabs(x)?, b.fabs(y)?);
    b.fadd(x, y)
}
