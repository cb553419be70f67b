//! Double-precision operations in terms of multiply-add. Each result is correctly rounded.
//!
//! The operands are scaled to near 1, where a 32-bit estimate can start Newton's method and no step
//! overflows. The last step tests the result's neighbour, so the estimate's own error never shows.

use super::expand;
use crate::error::Result;
#[cfg(feature = "any-terascale")]
use crate::ir::Rounding;
use crate::ir::{
    Builder, Built, Comparison, Family, Folding, Nan, Number, Op, Shader, Sign, Type, Value,
};
use crate::storage::{Full, Storage};

const BIAS: u64 = 1023;
/// Where the exponent starts in the high word.
const EXPONENT_SHIFT: u64 = 20;
const SIGN: u64 = Type::B32.sign_bit();
/// A power of two that makes every denormal normal.
const LIFT: u64 = 64;

/// Leaves only division and square root of the operations that need a routine.
pub fn reduce_functions(
    shader: &mut Shader<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
) -> Result<()> {
    let lacks = |op, ty| ty == Type::B64 && matches!(op, Op::FRcp | Op::FRsq | Op::FSat);
    expand(shader, storage, folding, Family::Wide, &lacks, &|b, op, args| {
        let one = b.float(Type::B64, 1.0)?;
        Ok(match op {
            Op::FRcp => b.fdiv(one, args[0])?,
            Op::FRsq => b.emit(Op::FSqrt, args).and_then(|root| b.fdiv(one, root))?,
            _ => b.with_float(Op::FMax, args[0], 0.0).and_then(|natural| b.fmin(natural, one))?,
        })
    })
}

/// Expands division, square root and rounding in place. It leaves 64-bit integer arithmetic behind.
#[cfg(feature = "any-terascale")]
pub fn inline_routines(
    shader: &mut Shader<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
) -> Result<()> {
    let lacks = |op, ty| ty == Type::B64 && matches!(op, Op::FDiv | Op::FSqrt | Op::FRound(_));
    expand(shader, storage, folding, Family::Wide, &lacks, &|b, op, args| {
        b.set_precise(true);
        Ok(match op {
            Op::FRound(rounding) => round(b, args[0], rounding)?,
            Op::FSqrt => square_root(b, args[0])?,
            _ => divide(b, args[0], args[1])?,
        })
    })
}

fn power_of_two(b: &mut Builder, exponent: Value) -> Built {
    let biased = b.with_integer(Op::IAdd, exponent, BIAS)?;
    let (low, high) = (b.u32(0)?, b.with_integer(Op::Shl, biased, EXPONENT_SHIFT)?);
    b.pack(low, high)
}

fn is_ordinary(b: &mut Builder, x: Value) -> Built {
    let magnitude = b.fabs(x)?;
    let above_zero = b.with_float(Op::FCmp(Comparison::Gt, Nan::Fails), magnitude, 0.0)?;
    let finite = b.with_float(Op::FCmp(Comparison::Lt, Nan::Fails), magnitude, f64::INFINITY)?;
    b.and(above_zero, finite)
}

/// A finite number's magnitude as a mantissa from 1 to 2, and an exponent.
fn normalize(b: &mut Builder, x: Value) -> core::result::Result<(Value, Value), Full> {
    let magnitude = b.fabs(x)?;
    let denormal =
        b.with_float(Op::FCmp(Comparison::Lt, Nan::Fails), magnitude, f64::MIN_POSITIVE)?;
    let (lift, zero) = (b.u32(LIFT as u32)?, b.u32(0)?);
    let lift = b.select(denormal, lift, zero)?;
    let factor = power_of_two(b, lift)?;
    let normal = b.fmul(magnitude, factor)?;
    let (low, high) = (b.low(normal)?, b.high(normal)?);
    let fraction = b.with_integer(Op::And, high, (1 << EXPONENT_SHIFT) - 1)?;
    let mantissa = b.with_integer(Op::Or, fraction, BIAS << EXPONENT_SHIFT)?;
    let biased = b.with_integer(Op::Shr(Sign::Unsigned), high, EXPONENT_SHIFT)?;
    let exponent = b.with_integer(Op::IAdd, biased, BIAS.wrapping_neg())?;
    Ok((b.pack(low, mantissa)?, b.isub(exponent, lift)?))
}

fn estimate(b: &mut Builder, op: Op, x: Value) -> Built {
    let single = b.convert(Number::F64, Number::F32, x)?;
    let result = b.emit(op, &[single])?;
    b.convert(Number::F32, Number::F64, result)
}

/// `whole - x * y`, rounded once.
fn residual(b: &mut Builder, whole: Value, x: Value, y: Value) -> Built {
    let negated = b.fneg(x)?;
    b.ffma(negated, y, whole)
}

/// The next double after a positive one, upwards if `direction` is positive.
fn neighbour(b: &mut Builder, x: Value, direction: Value) -> Built {
    let upwards = b.with_float(Op::FCmp(Comparison::Gt, Nan::Fails), direction, 0.0)?;
    let (up, down) = (b.constant(Type::B64, 1)?, b.constant(Type::B64, u64::MAX)?);
    let step = b.select(upwards, up, down)?;
    b.iadd(x, step)
}

fn with_sign(b: &mut Builder, magnitude: Value, sign_word: Value) -> Built {
    let sign = b.with_integer(Op::And, sign_word, SIGN)?;
    let (low, high) = (b.low(magnitude)?, b.high(magnitude)?);
    let high = b.or(high, sign)?;
    b.pack(low, high)
}

/// `x * 2^exponent` in two steps, of which only the second can round.
fn scale(b: &mut Builder, x: Value, exponent: Value) -> Built {
    let half = b.with_integer(Op::Shr(Sign::Signed), exponent, 1)?;
    let rest = b.isub(exponent, half)?;
    let (first, second) = (power_of_two(b, half)?, power_of_two(b, rest)?);
    let partly = b.fmul(x, first)?;
    b.fmul(partly, second)
}

/// The builder must be in `precise` mode, here and in the other routines.
pub fn divide(b: &mut Builder, x: Value, y: Value) -> Built {
    let ((dividend, x_exponent), (divisor, y_exponent)) = (normalize(b, x)?, normalize(b, y)?);
    let one = b.float(Type::B64, 1.0)?;
    let mut inverse = estimate(b, Op::FRcp, divisor)?;
    let error = residual(b, one, divisor, inverse)?;
    inverse = b.ffma(inverse, error, inverse)?;
    let mut quotient = b.fmul(dividend, inverse)?;
    let mut rest = residual(b, dividend, divisor, quotient)?;
    quotient = b.ffma(rest, inverse, quotient)?;
    rest = residual(b, dividend, divisor, quotient)?;

    let other = neighbour(b, quotient, rest)?;
    let other_rest = residual(b, dividend, divisor, other)?;
    let sizes = (b.fabs(other_rest)?, b.fabs(rest)?);
    let closer = b.fcmp(Comparison::Lt, sizes.0, sizes.1)?;
    (quotient, rest) = (b.select(closer, other, quotient)?, b.select(closer, other_rest, rest)?);

    // Beyond these exponents the result is 0 or infinite anyway.
    let exponent = b.isub(x_exponent, y_exponent)?;
    let exponent = b.with_integer(Op::IMax(Sign::Signed), exponent, -1100i64 as u64)?;
    let exponent = b.with_integer(Op::IMin(Sign::Signed), exponent, 1100)?;
    quotient = break_false_tie(b, quotient, rest, exponent)?;
    let magnitude = scale(b, quotient, exponent)?;
    let words = (b.high(x)?, b.high(y)?);
    let signs = b.xor(words.0, words.1)?;
    let result = with_sign(b, magnitude, signs)?;

    // With a zero, an infinity or a NaN, only the other operand's sign matters.
    let (x_ordinary, y_ordinary) = (is_ordinary(b, x)?, is_ordinary(b, y)?);
    let signed_one = with_sign(b, one, words.1)?;
    let special_inverse = estimate(b, Op::FRcp, y)?;
    let factor = b.select(y_ordinary, signed_one, special_inverse)?;
    let special = b.fmul(x, factor)?;
    let ordinary = b.and(x_ordinary, y_ordinary)?;
    b.select(ordinary, result, special)
}

/// A denormal result is rounded twice. If the first rounding landed on a tie of the second, moves off it.
fn break_false_tie(b: &mut Builder, quotient: Value, rest: Value, exponent: Value) -> Built {
    const HALF_OF_LEAST_DENORMAL: i64 = -1075;
    let rounded = scale(b, quotient, exponent)?;
    let undo = b.ineg(exponent)?;
    let restored = scale(b, rounded, undo)?;
    let lost = b.fsub(quotient, restored)?;
    let lost = b.fabs(lost)?;
    let tie_exponent = b.with_integer(Op::IAdd, undo, HALF_OF_LEAST_DENORMAL as u64)?;
    let tie_exponent = b.with_integer(Op::IMax(Sign::Signed), tie_exponent, -100i64 as u64)?;
    let tie_distance = power_of_two(b, tie_exponent)?;
    let tied = b.fcmp(Comparison::Eq, lost, tie_distance)?;
    let inexact = b.with_float(Op::FCmp(Comparison::Ne, Nan::Fails), rest, 0.0)?;
    let (falsely, nudged) = (b.and(tied, inexact)?, neighbour(b, quotient, rest)?);
    b.select(falsely, nudged, quotient)
}

pub fn square_root(b: &mut Builder, x: Value) -> Built {
    let (mantissa, exponent) = normalize(b, x)?;
    let odd = b.with_integer(Op::And, exponent, 1)?;
    let factor = power_of_two(b, odd)?;
    let square = b.fmul(mantissa, factor)?;

    let inverse = estimate(b, Op::FRsq, square)?;
    let half_inverse = b.with_float(Op::FMul, inverse, 0.5)?;
    let mut root = b.fmul(square, inverse)?;
    for _ in 0..3 {
        let rest = residual(b, square, root, root)?;
        root = b.ffma(rest, half_inverse, root)?;
    }
    // Of two neighbours, the upper is the nearer exactly when their product is below the square.
    let rest = residual(b, square, root, root)?;
    let other = neighbour(b, root, rest)?;
    let excess = residual(b, square, root, other)?;
    let upper_is_nearer = b.with_float(Op::FCmp(Comparison::Gt, Nan::Fails), excess, 0.0)?;
    let (upper, lower) = (b.fmax(root, other)?, b.fmin(root, other)?);
    root = b.select(upper_is_nearer, upper, lower)?;

    let half_exponent = b.with_integer(Op::Shr(Sign::Signed), exponent, 1)?;
    let factor = power_of_two(b, half_exponent)?;
    let result = b.fmul(root, factor)?;

    let (ordinary, negative) =
        (is_ordinary(b, x)?, b.with_float(Op::FCmp(Comparison::Lt, Nan::Fails), x, 0.0)?);
    let (result, nan) = (b.select(ordinary, result, x)?, b.constant(Type::B64, crate::ir::NAN_64)?);
    b.select(negative, nan, result)
}

#[cfg(feature = "any-terascale")]
fn round(b: &mut Builder, x: Value, rounding: Rounding) -> Built {
    /// From here on every double is whole.
    const WHOLE: f64 = (1u64 << 52) as f64;
    let magnitude = b.fabs(x)?;
    let raised = b.with_float(Op::FAdd, magnitude, WHOLE)?;
    let nearest = b.with_float(Op::FAdd, raised, -WHOLE)?;
    let (too_high, too_low) =
        (b.fcmp(Comparison::Gt, nearest, magnitude)?, b.fcmp(Comparison::Lt, nearest, magnitude)?);
    let (less, more) =
        (b.with_float(Op::FAdd, nearest, -1.0)?, b.with_float(Op::FAdd, nearest, 1.0)?);
    let (inward, outward) = (b.select(too_high, less, nearest)?, b.select(too_low, more, nearest)?);
    let negative = b.with_float(Op::FCmp(Comparison::Lt, Nan::Fails), x, 0.0)?;
    let whole = match rounding {
        // The sum was truncated, so the choice is still to be made.
        Rounding::Nearest if b.body().controls.truncates(u64::BITS) => {
            let (fraction, last_bit) = (b.fsub(magnitude, nearest)?, b.low(raised)?);
            let is_odd = b.with_integer(Op::And, last_bit, 1)?;
            let is_odd = b.with_integer(Op::ICmp(Comparison::Ne, Sign::Unsigned), is_odd, 0)?;
            let [above, from] = [Comparison::Gt, Comparison::Ge]
                .map(|comparison| b.with_float(Op::FCmp(comparison, Nan::Fails), fraction, 0.5));
            let rises = b.select(is_odd, from?, above?)?;
            b.select(rises, more, nearest)?
        }
        Rounding::Nearest => nearest,
        Rounding::Zero => inward,
        Rounding::Down => b.select(negative, outward, inward)?,
        Rounding::Up => b.select(negative, inward, outward)?,
    };
    let sign = b.high(x)?;
    let signed = with_sign(b, whole, sign)?;
    let has_fraction = b.with_float(Op::FCmp(Comparison::Lt, Nan::Fails), magnitude, WHOLE)?;
    b.select(has_fraction, signed, x)
}
