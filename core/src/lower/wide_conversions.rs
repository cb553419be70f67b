//! Conversions between floats and 64-bit integers, through doubles and pairs of words.
//!
//! A double holds either word exactly, so each result is rounded only once. It leaves 64-bit integer
//! arithmetic behind.

use super::expand;
use crate::error::Result;
use crate::ir::{
    Builder, Built, Comparison, Family, Folding, Nan, Number, Op, Rounding, Shader, Sign, Type,
    Value,
};
use crate::storage::Storage;

const WORD: f64 = (1u64 << u32::BITS) as f64;
/// The low bits of a 64-bit integer that a double may have no room for.
const EXCESS_BITS: u32 = u64::BITS - f64::MANTISSA_DIGITS;

/// Those of halves must have been split already.
pub fn lower_wide_conversions(
    shader: &mut Shader<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
) -> Result<()> {
    let is_wide = |number: Number| !number.is_float() && number.bits() == u64::BITS;
    let lacks = |op, _| matches!(op, Op::Convert { from, to, .. } if is_wide(from) || is_wide(to));
    expand(shader, storage, folding, Family::Wide, &lacks, &|b, op, args| {
        b.set_precise(true);
        Ok(match op {
            Op::Convert { from, to, rounding } if from.is_float() => {
                to_integer(b, args[0], from, word_of(to), rounding)?
            }
            Op::Convert { from, to: Number::F64, rounding } => {
                to_double(b, args[0], word_of(from), rounding)?
            }
            Op::Convert { from, to, rounding } => {
                let odd = round_to_odd(b, args[0], word_of(from))?;
                let exact = to_double(b, odd, word_of(from), Rounding::Nearest)?;
                b.emit(Op::Convert { from: Number::F64, to, rounding }, &[exact])?
            }
            _ => args[0],
        })
    })
}

/// The type of its high word.
fn word_of(wide: Number) -> Number {
    if wide.is_signed_integer() { Number::S32 } else { Number::U32 }
}

fn compare(b: &mut Builder, x: Value, comparison: Comparison, bound: f64) -> Built {
    b.with_float(Op::FCmp(comparison, Nan::Fails), x, bound)
}

fn to_integer(b: &mut Builder, x: Value, from: Number, high: Number, rounding: Rounding) -> Built {
    let mut whole = b.emit(Op::FRound(rounding), &[x])?;
    if from != Number::F64 {
        whole = b.convert(from, Number::F64, whole)?;
    }
    let scaled = b.with_float(Op::FMul, whole, WORD.recip())?;
    let upper = b.emit(Op::FRound(Rounding::Down), &[scaled])?;
    let step = b.float(Type::B64, -WORD)?;
    let lower = b.ffma(upper, step, whole)?;
    let (low_word, high_word) =
        (b.convert(Number::F64, Number::U32, lower)?, b.convert(Number::F64, high, upper)?);

    // The high word has saturated by itself, and the low one must follow.
    let least = if high == Number::S32 { -WORD / 2.0 } else { 0.0 };
    let (zero, ones) = (b.u32(0)?, b.u32(u32::MAX)?);
    let (is_enough, is_too_much) = (
        compare(b, upper, Comparison::Ge, least)?,
        compare(b, upper, Comparison::Ge, least + WORD)?,
    );
    let low_word = b.select(is_enough, low_word, zero)?;
    let low_word = b.select(is_too_much, ones, low_word)?;
    b.pack(low_word, high_word)
}

fn to_double(b: &mut Builder, x: Value, high: Number, rounding: Rounding) -> Built {
    let lower = b.low(x).and_then(|word| b.convert(Number::U32, Number::F64, word))?;
    let upper = b.high(x).and_then(|word| b.convert(high, Number::F64, word))?;
    let upper = b.with_float(Op::FMul, upper, WORD)?;
    let nearest = b.fadd(upper, lower)?;
    if rounding == Rounding::Nearest {
        return Ok(nearest);
    }
    // The sum's error is exact. If the sum went the wrong way, its neighbour is the result.
    let error = b.fsub(upper, nearest).and_then(|gap| b.fadd(gap, lower))?;
    let (is_above, is_below) =
        (compare(b, error, Comparison::Lt, 0.0)?, compare(b, error, Comparison::Gt, 0.0)?);
    let is_negative = compare(b, nearest, Comparison::Lt, 0.0)?;
    let rises = match rounding {
        Rounding::Zero => is_negative,
        _ => b.bool(rounding == Rounding::Up)?,
    };
    let (moves, grows) = (b.select(rises, is_below, is_above)?, b.xor(rises, is_negative)?);
    let (larger, smaller) =
        (b.with_integer(Op::IAdd, nearest, 1)?, b.with_integer(Op::IAdd, nearest, u64::MAX)?);
    let neighbour = b.select(grows, larger, smaller)?;
    b.select(moves, neighbour, nearest)
}

/// Gathers the bits that a double cannot hold in the lowest one that it can, so that a narrower float
/// still sees whether any was set.
fn round_to_odd(b: &mut Builder, x: Value, high: Number) -> Built {
    const EXCESS: u64 = (1 << EXCESS_BITS) - 1;
    const EXACT: u64 = 1 << (u32::BITS - EXCESS_BITS);
    let (low_word, high_word) = (b.low(x)?, b.high(x)?);
    let excess = b.with_integer(Op::And, low_word, EXCESS)?;
    let carried = b.with_integer(Op::IAdd, excess, EXCESS)?;
    let gathered = b.or(low_word, carried).and_then(|it| b.with_integer(Op::And, it, !EXCESS))?;
    let bias = if high == Number::S32 { EXACT } else { 0 };
    let biased = b.with_integer(Op::IAdd, high_word, bias)?;
    let fits = b.with_integer(Op::ICmp(Comparison::Lt, Sign::Unsigned), biased, EXACT + bias)?;
    let low_word = b.select(fits, low_word, gathered)?;
    b.pack(low_word, high_word)
}
