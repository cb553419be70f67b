//! The conversions that a chip lacks: those of 64-bit integers, of doubles to and from integers, and
//! before Evergreen those of halves. They leave 64-bit integer arithmetic behind.

use crate::chip::capabilities::terascale::Chip;
use crate::error::{Result, lacks, require};
use crate::ir::{Body, Builder, Built, Comparison, Number, Op, Rounding, Sign, Type, Value};

const RIGHT: Op = Op::Shr(Sign::Unsigned);
const SIGN: u64 = Type::B32.sign_bit();
/// The bits of a single's fraction that a half lacks.
const DROPPED: u64 = 13;
/// The difference of the two formats' biases, in a single's exponent.
const REBIAS: u64 = (127 - 15) << 23;
const HALF_INFINITY: u64 = 0x7c00;
const SINGLE_INFINITY: u64 = 0x7f80_0000;
/// Its last bit is worth as much as that of a denormal half.
const DENORMAL_ANCHOR: f32 = 0.5;

pub fn is_lacking(op: Op, body: &Body, chip: &Chip) -> bool {
    let Op::Convert { from, to, rounding } = op else { return false };
    let is_nearest = rounding == Rounding::Nearest;
    !match (from, to) {
        (Number::F32, Number::F64) => true,
        (Number::F64, Number::F32) => is_nearest,
        (Number::F16, Number::F32) => chip.is_late(),
        (Number::F32, Number::F16) => {
            chip.is_late() && is_nearest && !body.controls.truncates(u32::BITS)
        }
        (Number::F32, integer) => !integer.is_float() && integer.bits() <= 32,
        (integer, Number::F32) => !integer.is_float() && integer.bits() <= 32 && is_nearest,
        _ => false,
    }
}

pub fn expand(b: &mut Builder, op: Op, x: Value, chip: &Chip) -> Result<Value> {
    let Op::Convert { from, to, rounding } = op else { return Ok(x) };
    let directed = lacks!("a conversion to a float that does not round to nearest");
    require(!to.is_float() || rounding == Rounding::Nearest || to.bits() > from.bits(), directed)?;
    b.set_precise(true);
    let step = |b: &mut Builder, from, to, rounding, x| match (Op::Convert { from, to, rounding }) {
        op if is_lacking(op, b.body(), chip) => expand(b, op, x, chip),
        op => Ok(b.emit(op, &[x])?),
    };
    Ok(match (from, to) {
        _ if from == to => x,
        (Number::F16, Number::F32) => from_half(b, x)?,
        (Number::F32, Number::F16) => to_half(b, x)?,
        (Number::F16, _) | (_, Number::F16) => {
            let single = step(b, from, Number::F32, Rounding::Nearest, x)?;
            step(b, Number::F32, to, rounding, single)?
        }
        (Number::F32 | Number::F64, _) => {
            let is_single = from == Number::F32;
            require(
                is_single || rounding == Rounding::Zero,
                lacks!("rounding a double as it is converted"),
            )?;
            let whole = if is_single { b.emit(Op::FRound(rounding), &[x])? } else { x };
            to_integer(b, whole, to)?
        }
        (_, Number::F64) => to_double(b, x, from)?,
        _ if from.bits() == 64 => to_single(b, x, from.is_signed_integer())?,
        _ => b.convert(from, to, x)?,
    })
}

fn compare(b: &mut Builder, comparison: Comparison, x: Value, constant: u64) -> Built {
    b.with_integer(Op::ICmp(comparison, Sign::Signed), x, constant)
}

fn from_half(b: &mut Builder, half: Value) -> Built {
    let magnitude = b.with_integer(Op::And, half, 0x7fff)?;
    let moved = b.with_integer(Op::Shl, magnitude, DROPPED)?;
    let normal = b.with_integer(Op::IAdd, moved, REBIAS)?;
    let special = b.with_integer(Op::Or, moved, SINGLE_INFINITY)?;
    let anchored = b.with_integer(Op::Or, magnitude, DENORMAL_ANCHOR.to_bits().into())?;
    let denormal = b.with_float(Op::FAdd, anchored, -f64::from(DENORMAL_ANCHOR))?;
    let (is_special, is_denormal) = (
        compare(b, Comparison::Ge, magnitude, HALF_INFINITY)?,
        compare(b, Comparison::Lt, magnitude, 0x400)?,
    );
    let large = b.select(is_special, special, normal)?;
    let result = b.select(is_denormal, denormal, large)?;
    let sign =
        b.with_integer(Op::Shl, half, 16).and_then(|top| b.with_integer(Op::And, top, SIGN))?;
    b.or(result, sign)
}

fn to_half(b: &mut Builder, single: Value) -> Built {
    const LEAST_NORMAL: u64 = REBIAS + (1 << 23);
    let magnitude = b.with_integer(Op::And, single, SIGN - 1)?;
    let odd = b
        .with_integer(RIGHT, magnitude, DROPPED)
        .and_then(|kept| b.with_integer(Op::And, kept, 1))?;
    let biased =
        b.with_integer(Op::IAdd, magnitude, ((1u64 << (DROPPED - 1)) - 1).wrapping_sub(REBIAS))?;
    let rounded = b.iadd(biased, odd).and_then(|sum| b.with_integer(RIGHT, sum, DROPPED))?;
    let normal = b.with_integer(Op::IMin(Sign::Unsigned), rounded, HALF_INFINITY)?;
    let mut small = magnitude;
    if b.body().controls.truncates(u32::BITS) {
        // The sum below would truncate, so it gets a whole number of a denormal half's steps.
        const STEPS: f64 = (1 << 24) as f64;
        let steps = b.with_float(Op::FMul, small, STEPS)?;
        let whole = b.emit(Op::FRound(Rounding::Nearest), &[steps])?;
        small = b.with_float(Op::FMul, whole, STEPS.recip())?;
    }
    let anchored = b.with_float(Op::FAdd, small, DENORMAL_ANCHOR.into())?;
    let denormal = b.with_integer(Op::And, anchored, 0x7ff)?;
    let (is_nan, is_denormal) = (
        compare(b, Comparison::Gt, magnitude, SINGLE_INFINITY)?,
        compare(b, Comparison::Lt, magnitude, LEAST_NORMAL)?,
    );
    let (number, nan) = (b.select(is_denormal, denormal, normal)?, b.u32(0x7fff)?);
    let sign =
        b.with_integer(RIGHT, single, 16).and_then(|top| b.with_integer(Op::And, top, 0x8000))?;
    let signed = b.or(number, sign)?;
    b.select(is_nan, nan, signed)
}

/// Shifts the digits into place, which truncates, and saturates by the exponent.
fn to_integer(b: &mut Builder, x: Value, to: Number) -> Built {
    let zero = b.u32(0)?;
    let (bits, exponent_bits) = match b.ty(x) {
        Type::B64 => (x, 11),
        _ => (b.pack(zero, x)?, 8),
    };
    let (top, bias) = (b.high(bits)?, (1u64 << (exponent_bits - 1)) - 1);
    let biased = b
        .with_integer(Op::Shl, top, 1)
        .and_then(|rest| b.with_integer(RIGHT, rest, 32 - exponent_bits))?;
    let digits = b.with_integer(Op::Shl, bits, exponent_bits)?;
    let digits = b.with_integer(Op::Or, digits, Type::B64.sign_bit())?;
    let distance = b.u32(bias as u32 + 63).and_then(|most| b.isub(most, biased))?;
    let mut magnitude = b.ushr(digits, distance)?;
    if to.ty() == Type::B32 {
        magnitude = b.low(magnitude)?;
    }
    let value_bits = to.bits() - u32::from(to.is_signed_integer());
    let (nothing, most) = (b.constant(to.ty(), 0)?, u64::MAX >> (64 - value_bits));
    let (is_small, is_large) = (
        compare(b, Comparison::Lt, biased, bias)?,
        compare(b, Comparison::Ge, biased, bias + u64::from(value_bits))?,
    );
    magnitude = b.select(is_small, nothing, magnitude)?;
    let positive =
        b.constant(to.ty(), most).and_then(|most| b.select(is_large, most, magnitude))?;
    let negative = match to.is_signed_integer() {
        true => {
            let (least, negated) = (b.constant(to.ty(), !most)?, b.ineg(magnitude)?);
            b.select(is_large, least, negated)?
        }
        false => nothing,
    };
    compare(b, Comparison::Lt, top, 0)
        .and_then(|is_negative| b.select(is_negative, negative, positive))
}

/// A word is the low half of the fraction of 2^52, which is then taken away.
fn word_to_double(b: &mut Builder, word: Value, is_signed: bool) -> Built {
    const ANCHOR: f64 = (1u64 << 52) as f64;
    let excess = if is_signed { SIGN } else { 0 };
    let (low, high) =
        (b.with_integer(Op::Xor, word, excess)?, b.u32((ANCHOR.to_bits() >> 32) as u32)?);
    b.pack(low, high)
        .and_then(|anchored| b.with_float(Op::FAdd, anchored, -(ANCHOR + excess as f64)))
}

fn to_double(b: &mut Builder, x: Value, from: Number) -> Built {
    let is_signed = from.is_signed_integer();
    if from.bits() < 32 {
        return b
            .convert(from, Number::F32, x)
            .and_then(|single| b.convert(Number::F32, Number::F64, single));
    }
    if from.bits() == 32 {
        return word_to_double(b, x, is_signed);
    }
    let low = b.low(x).and_then(|low| word_to_double(b, low, false))?;
    let high = b.high(x).and_then(|high| word_to_double(b, high, is_signed))?;
    b.with_float(Op::FMul, high, (1u64 << 32) as f64).and_then(|high| b.fadd(high, low))
}

/// Converts the top 32 significant bits, with any bits below them noted in the last, and scales the result.
fn to_single(b: &mut Builder, x: Value, is_signed: bool) -> Built {
    let magnitude = if is_signed { b.emit(Op::IAbs, &[x])? } else { x };
    let highest =
        b.high(magnitude).and_then(|high| b.emit(Op::FindMsb(Sign::Unsigned), &[high]))?;
    let distance = b.with_integer(Op::IAdd, highest, 1)?;
    let top = b.ushr(magnitude, distance)?;
    let is_inexact =
        b.shl(top, distance).and_then(|kept| b.ucmp(Comparison::Ne, kept, magnitude))?;
    let (word, sticky) = (b.low(top)?, b.bool_to_word(is_inexact)?);
    let small = b.or(word, sticky).and_then(|word| b.convert(Number::U32, Number::F32, word))?;
    let result = b.with_integer(Op::Shl, distance, 23).and_then(|scale| b.iadd(small, scale))?;
    let sign = b
        .high(x)
        .and_then(|high| b.with_integer(Op::And, high, if is_signed { SIGN } else { 0 }))?;
    b.or(result, sign)
}
