//! The functions that TGSI has too. The modules of their kinds pass them on to the other front ends.

use super::multiply_add;
use crate::ir::Comparison::{Gt, Lt, Ne};
use crate::ir::{Builder, Built, Comparison, Nan, Op, Rounding, Sign, Type, Value};

/// The components of a scalar, a vector or a matrix.
pub type Components = heapless::Vec<Value, 16>;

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

pub fn saturate(b: &mut Builder, x: Value) -> Built {
    if b.ty(x) == Type::B32 {
        return b.emit(Op::FSat, &[x]);
    }
    let positive = b.with_float(Op::FMax, x, 0.0)?;
    b.with_float(Op::FMin, positive, 1.0)
}

/// The bits of a constant that has 32 at most.
fn single(b: &Builder, x: Value) -> Option<u32> {
    b.body().constant(x).map(|bits| bits as u32)
}

pub fn clamp(b: &mut Builder, x: Value, low: Value, high: Value) -> Built {
    if b.ty(x) == Type::B32 && single(b, low) == Some(0) && single(b, high) == Some(1f32.to_bits())
    {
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
    let (is_half, x) = (b.ty(x).is_narrow(), b.half_to_single(x)?);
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
    if is_half {
        significand = b.single_to_half(significand, Rounding::Nearest)?;
    }
    let exponent = b.isub(biased, half)?;
    Ok([significand, b.select(normal, exponent, zero)?])
}

/// Scales in two steps, as one power of two cannot span the range. The lowest step is zero.
pub fn ldexp(b: &mut Builder, x: Value, exponent: Value) -> Built {
    let (is_half, x) = (b.ty(x).is_narrow(), b.half_to_single(x)?);
    let ExponentField { shift, bias, .. } = ExponentField::of(b.ty(x));
    let (least, most) = (b.u32((2 * bias).wrapping_neg())?, b.u32(2 * bias)?);
    let exponent = integer_clamp(b, [exponent, least, most], Sign::Signed)?;
    let both = b.iadd(exponent, most)?;
    let first = b.with_integer(Op::Shr(Sign::Unsigned), both, 1)?;
    let mut scaled = x;
    for &biased in &[first, b.isub(both, first)?] {
        let mut power = b.with_integer(Op::Shl, biased, shift.into())?;
        if b.ty(x) == Type::B64 {
            let zero = b.u32(0)?;
            power = b.pack(zero, power)?;
        }
        scaled = b.fmul(scaled, power)?;
    }
    if is_half { b.single_to_half(scaled, b.half_controls.rounding()) } else { Ok(scaled) }
}

/// The lowest set bit of a word, or -1.
pub fn find_lsb(b: &mut Builder, x: Value) -> Built {
    let negated = b.ineg(x)?;
    let lowest = b.and(x, negated)?;
    b.emit(Op::FindMsb(Sign::Unsigned), &[lowest])
}

/// Extends or truncates an integer.
pub fn resize(b: &mut Builder, x: Value, to: Type, sign: Sign) -> Built {
    if to.is_narrow() {
        let word = if b.ty(x) == Type::B64 { b.low(x)? } else { b.extend(x, sign)? };
        return b.narrow(to, word);
    }
    let x = b.extend(x, sign)?;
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

pub fn pow(b: &mut Builder, x: Value, y: Value) -> Built {
    let known = single(b, y).map(f32::from_bits);
    let exponent = known.filter(|_| b.may_be_inexact()).unwrap_or(0.0);
    if exponent == 0.5 {
        return b.emit(Op::FSqrt, &[x]);
    }
    let whole = exponent as u32;
    if matches!(whole, 1..=4) && whole as f32 == exponent {
        let square = if whole > 1 { b.fmul(x, x)? } else { x };
        return if whole > 2 {
            b.fmul(square, if whole == 3 { x } else { square })
        } else {
            Ok(square)
        };
    }
    let logarithm = b.emit(Op::FLog2, &[x])?;
    // Lighting code meets pow(0, 0), for which Mesa and uam give 1 by this product.
    let is_plain = single(b, logarithm).map(f32::from_bits).or(known).is_some_and(f32::is_normal);
    let scaled = b.emit(if is_plain { Op::FMul } else { Op::FMulZeroWins }, &[logarithm, y])?;
    b.emit(Op::FExp2, &[scaled])
}

/// Its terms have every `stride`th component of `x`, and each of `y`.
pub(super) fn sum_of_products(b: &mut Builder, x: &[Value], stride: usize, y: &[Value]) -> Built {
    let mut sum = b.fmul(x[0], y[0])?;
    for index in 1..y.len() {
        sum = multiply_add(b, x[index * stride], y[index], sum)?;
    }
    Ok(sum)
}

pub fn dot(b: &mut Builder, x: &[Value], y: &[Value]) -> Built {
    sum_of_products(b, x, 1, &y[..x.len()])
}
