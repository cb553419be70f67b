//! Division, which no chip has: exact for integers, and by the reciprocal for 32-bit floats.
//!
//! It leaves 64-bit integer arithmetic behind, so it runs before that is lowered.

use super::expand;
use crate::error::Result;
use crate::ir::{
    Builder, Built, Comparison, Family, Folding, Number, Op, Shader, Sign, Type, Value,
};
use crate::storage::{Full, Storage};

/// 2^32 less two steps of a float, so that a reciprocal with an error of one step never scales too high.
const BELOW_2_TO_32: f32 = 4_294_966_784.0;

pub fn lower_division(
    shader: &mut Shader<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
) -> Result<()> {
    let lacks =
        |op, ty| matches!(op, Op::IDiv(_) | Op::IRem(_)) || op == Op::FDiv && ty == Type::B32;
    expand(shader, storage, folding, Family::Division, &lacks, &|b, op, args| {
        let (dividend, divisor) = (args[0], args[1]);
        let (quotient, remainder) = match op {
            Op::IDiv(Sign::Unsigned) | Op::IRem(Sign::Unsigned) => unsigned(b, dividend, divisor)?,
            Op::IDiv(Sign::Signed) | Op::IRem(Sign::Signed) => signed(b, dividend, divisor)?,
            _ => {
                let inverse = b.emit(Op::FRcp, &[divisor])?;
                return Ok(b.fmul(dividend, inverse)?);
            }
        };
        Ok(if matches!(op, Op::IDiv(_)) { quotient } else { remainder })
    })
}

fn unsigned(b: &mut Builder, dividend: Value, divisor: Value) -> Result<(Value, Value)> {
    let quotient = match b.body().constant(divisor) {
        _ if b.ty(dividend) == Type::B64 => return long_division(b, dividend, divisor),
        Some(constant @ 1..) => unsigned_by_constant(b, dividend, constant)?,
        _ => return Ok(by_reciprocal(b, dividend, divisor)?),
    };
    Ok((quotient, remainder(b, dividend, divisor, quotient)?))
}

fn signed(b: &mut Builder, dividend: Value, divisor: Value) -> Result<(Value, Value)> {
    let ty = b.ty(dividend);
    if let (Type::B32, Some(constant @ 2..0x8000_0000)) = (ty, b.body().constant(divisor)) {
        let quotient = signed_by_constant(b, dividend, constant)?;
        return Ok((quotient, remainder(b, dividend, divisor, quotient)?));
    }
    let magnitudes = (b.emit(Op::IAbs, &[dividend])?, b.emit(Op::IAbs, &[divisor])?);
    let (quotient, remainder) = unsigned(b, magnitudes.0, magnitudes.1)?;
    let signs = b.xor(dividend, divisor)?;
    Ok((with_sign_of(b, quotient, signs)?, with_sign_of(b, remainder, dividend)?))
}

fn with_sign_of(b: &mut Builder, magnitude: Value, sign: Value) -> Built {
    let negative = b.with_integer(Op::ICmp(Comparison::Lt, Sign::Signed), sign, 0)?;
    let negated = b.ineg(magnitude)?;
    b.select(negative, negated, magnitude)
}

fn remainder(b: &mut Builder, dividend: Value, divisor: Value, quotient: Value) -> Built {
    let negated = b.ineg(divisor)?;
    let product = b.imul(quotient, negated)?;
    b.iadd(dividend, product)
}

/// A multiplier of 2^`exponent` / `divisor`, rounded up, if it is exact for dividends below 2^`width`.
fn multiplier(divisor: u64, exponent: u32, width: u32) -> Option<u64> {
    let multiplier = power_over(exponent, divisor);
    let excess = u128::from(multiplier) * u128::from(divisor) - (1 << exponent);
    (excess << width <= 1 << exponent).then_some(multiplier)
}

/// 2^`exponent` / `divisor`, rounded up, for an exponent from 1 to 64 and a divisor above 1.
fn power_over(exponent: u32, divisor: u64) -> u64 {
    (u64::MAX >> (u64::BITS - exponent)) / divisor + 1
}

fn unsigned_by_constant(b: &mut Builder, dividend: Value, divisor: u64) -> Built {
    const SHIFT: Op = Op::Shr(Sign::Unsigned);
    let log = divisor.ilog2();
    if divisor.is_power_of_two() {
        return b.with_integer(SHIFT, dividend, log.into());
    }
    let width = u64::BITS - b.body().possible_bits(dividend).leading_zeros();
    if let Some((shift, factor)) =
        (0..=log).find_map(|shift| Some((shift, multiplier(divisor, 32 + shift, width)?)))
    {
        let high = b.with_integer(Op::IMulHigh(Sign::Unsigned), dividend, factor)?;
        return b.with_integer(SHIFT, high, shift.into());
    }
    // The multiplier has 33 bits. Its top one adds the dividend, halved first so as not to overflow.
    let factor = power_over(33 + log, divisor);
    let high = b.with_integer(Op::IMulHigh(Sign::Unsigned), dividend, factor)?;
    let gap = b.isub(dividend, high)?;
    let half = b.with_integer(SHIFT, gap, 1)?;
    let sum = b.iadd(half, high)?;
    b.with_integer(SHIFT, sum, log.into())
}

fn signed_by_constant(b: &mut Builder, dividend: Value, divisor: u64) -> Built {
    const SHIFT: Op = Op::Shr(Sign::Signed);
    let log = divisor.ilog2();
    let sign = b.with_integer(SHIFT, dividend, 31)?;
    if divisor.is_power_of_two() {
        let bias = b.with_integer(Op::And, sign, divisor - 1)?;
        let biased = b.iadd(dividend, bias)?;
        return b.with_integer(SHIFT, biased, log.into());
    }
    let (shift, factor) = (0..log)
        .find_map(|shift| Some((shift, multiplier(divisor, 32 + shift, 31)?)))
        .unwrap_or((log, (1u64 << (32 + log)).div_ceil(divisor)));
    let mut high = b.with_integer(Op::IMulHigh(Sign::Signed), dividend, factor)?;
    if factor >= Type::B32.sign_bit() {
        high = b.iadd(high, dividend)?;
    }
    let floor = b.with_integer(SHIFT, high, shift.into())?;
    b.isub(floor, sign)
}

/// One Newton step on a float's estimate leaves the quotient at most two too low.
fn by_reciprocal(
    b: &mut Builder,
    dividend: Value,
    divisor: Value,
) -> core::result::Result<(Value, Value), Full> {
    const HIGH: Op = Op::IMulHigh(Sign::Unsigned);
    let precise = b.set_precise(true);
    let float = b.convert(Number::U32, Number::F32, divisor)?;
    let inverse = b.emit(Op::FRcp, &[float])?;
    // A truncated divisor is up to a step too low.
    let truncates = b.body().controls.truncates(u32::BITS);
    let scale = if truncates { BELOW_2_TO_32.next_down().next_down() } else { BELOW_2_TO_32 };
    let scaled = b.with_float(Op::FMul, inverse, scale.into())?;
    let estimate = b.convert(Number::F32, Number::U32, scaled)?;
    b.set_precise(precise);

    let negated = b.ineg(divisor)?;
    let error = b.imul(estimate, negated)?;
    let step = b.emit(HIGH, &[estimate, error])?;
    let inverse = b.iadd(estimate, step)?;
    let mut quotient = b.emit(HIGH, &[dividend, inverse])?;
    let mut rest = remainder(b, dividend, divisor, quotient)?;
    for _ in 0..2 {
        let too_low = b.ucmp(Comparison::Ge, rest, divisor)?;
        let (raised, lowered) = (b.with_integer(Op::IAdd, quotient, 1)?, b.iadd(rest, negated)?);
        quotient = b.select(too_low, raised, quotient)?;
        rest = b.select(too_low, lowered, rest)?;
    }
    Ok((quotient, rest))
}

/// One bit of the quotient for each trip of a loop, shifted in as the dividend's are shifted out.
fn long_division(b: &mut Builder, dividend: Value, divisor: Value) -> Result<(Value, Value)> {
    let (digits, rest, trips) =
        (b.variable(Type::B64)?, b.variable(Type::B64)?, b.variable(Type::B32)?);
    b.write(digits, dividend)?;
    let exit = b.begin_loop()?;
    let (old_digits, old_rest, trip) = (b.read(digits)?, b.read(rest)?, b.read(trips)?);
    let incoming = b.with_integer(Op::Shr(Sign::Unsigned), old_digits, 63)?;
    let doubled = b.with_integer(Op::Shl, old_rest, 1)?;
    let widened = b.or(doubled, incoming)?;
    let fits = b.ucmp(Comparison::Ge, widened, divisor)?;
    let reduced = b.isub(widened, divisor)?;
    let new_rest = b.select(fits, reduced, widened)?;
    let shifted = b.with_integer(Op::Shl, old_digits, 1)?;
    let with_one = b.with_integer(Op::Or, shifted, 1)?;
    let new_digits = b.select(fits, with_one, shifted)?;
    let next = b.with_integer(Op::IAdd, trip, 1)?;
    for (variable, value) in [(digits, new_digits), (rest, new_rest), (trips, next)] {
        b.write(variable, value)?;
    }
    let done = b.with_integer(Op::ICmp(Comparison::Eq, Sign::Unsigned), next, 64)?;
    b.break_if(done, exit)?;
    b.end()?;
    Ok((b.read(digits)?, b.read(rest)?))
}
