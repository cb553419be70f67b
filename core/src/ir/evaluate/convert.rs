//! Conversions between number formats, in every rounding mode.

use super::float::{flush, round};
use crate::ir::{Denormals, Number, Rounding};

/// The widths of a float's exponent and fraction.
fn fields(format: Number) -> (u32, u32) {
    match format {
        Number::F16 => (5, 10),
        Number::F32 => (8, 23),
        _ => (11, 52),
    }
}

pub(super) fn convert(
    bits: u64,
    from: Number,
    to: Number,
    rounding: Rounding,
    denormals: Denormals,
) -> u64 {
    let limit = |bits: u64, format: Number| match (format, denormals) {
        (Number::F32, Denormals::Flush) => flush(f32::from_bits(bits as u32)).to_bits().into(),
        _ => bits,
    };
    if !from.is_float() {
        let unused = 64 - from.bits();
        let signed = (bits << unused) as i64 >> unused;
        return match from.is_signed_integer() {
            true => to_float(signed < 0, signed.unsigned_abs(), 0, to, rounding),
            false => to_float(false, bits << unused >> unused, 0, to, rounding),
        };
    }
    let value = widen(limit(bits, from), from);
    if !to.is_float() {
        return to_integer(value, from, to, rounding);
    }
    if value.is_nan() {
        return (1 << (to.bits() - 1)) - 1;
    }
    if value.is_infinite() {
        return to_float(value < 0.0, 1, f64::MAX_EXP, to, Rounding::Nearest);
    }
    let (fraction, exponent) = libm::frexp(value.abs());
    let digits = f64::MANTISSA_DIGITS as i32;
    let magnitude = libm::ldexp(fraction, digits) as u64;
    limit(to_float(value.is_sign_negative(), magnitude, exponent - digits, to, rounding), to)
}

pub(super) fn widen(bits: u64, format: Number) -> f64 {
    match format {
        Number::F64 => f64::from_bits(bits),
        Number::F32 => f32::from_bits(bits as u32).into(),
        _ => {
            let fraction = (bits & 0x3ff) as f64;
            let magnitude = match (bits >> 10 & 0x1f) as i32 {
                0 => libm::ldexp(fraction, -24),
                31 if fraction == 0.0 => f64::INFINITY,
                31 => f64::NAN,
                exponent => libm::ldexp(fraction + 1024.0, exponent - 25),
            };
            if bits & 0x8000 != 0 { -magnitude } else { magnitude }
        }
    }
}

fn to_integer(value: f64, from: Number, to: Number, rounding: Rounding) -> u64 {
    let top_bit = 1 << (to.bits() - 1);
    // No API defines a NaN's integer. This is what NVIDIA's converter gives.
    if value.is_nan() && (from == Number::F64 || to.bits() == 64) {
        return top_bit;
    }
    let whole = round(value, rounding);
    let bits = match (to.is_signed_integer(), whole < 0.0) {
        (true, true) => (-whole as u64).min(top_bit).wrapping_neg(),
        (true, false) => (whole as u64).min(top_bit - 1),
        (false, _) => (whole as u64).min(top_bit | (top_bit - 1)),
    };
    bits & to.ty().mask()
}

/// Rounds `magnitude * 2^exponent` to a float.
pub(super) fn to_float(
    negative: bool,
    magnitude: u64,
    exponent: i32,
    format: Number,
    rounding: Rounding,
) -> u64 {
    let (exponent_bits, fraction_bits) = fields(format);
    let sign = u64::from(negative) << (exponent_bits + fraction_bits);
    let Some(top) = magnitude.checked_ilog2() else { return sign };
    let bias = (1 << (exponent_bits - 1)) - 1;
    let scale = (top as i32 + exponent).max(1 - bias);

    // The result's digits above the binary point of a 64.64 number, and the rest below it.
    let shift = 64 + exponent - (scale - fraction_bits as i32);
    let fixed = if shift >= 0 { u128::from(magnitude) << shift } else { 1 };
    let (digits, rest) = ((fixed >> 64) as u64, fixed as u64);
    let outward = match rounding {
        Rounding::Nearest => true,
        Rounding::Down => negative,
        Rounding::Up => !negative,
        Rounding::Zero => false,
    };
    const HALF: u64 = 1 << 63;
    let carry = match rounding {
        Rounding::Nearest => rest > HALF || rest == HALF && digits % 2 == 1,
        _ => outward && rest != 0,
    };
    // The leading digit adds one to the exponent field, and a denormal has none.
    let bits = (((scale + bias - 1) as u64) << fraction_bits) + digits + u64::from(carry);
    let infinity = ((1u64 << exponent_bits) - 1) << fraction_bits;
    sign | bits.min(infinity - u64::from(!outward))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn nearest(bits: u64, from: Number, to: Number) -> u64 {
        convert(bits, from, to, Rounding::Nearest, Denormals::Keep)
    }

    #[test]
    fn rounding_to_nearest_agrees_with_the_host() {
        let mut bits = 1u64;
        for round in 0..100_000 {
            bits = bits
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1_442_695_040_888_963_407);
            let integer = bits as i64 >> (round % 64);
            assert_eq!(
                nearest(integer as u64, Number::S64, Number::F32),
                (integer as f32).to_bits().into()
            );
            assert_eq!(nearest(bits, Number::U64, Number::F64), (bits as f64).to_bits());
            let double = libm::ldexp(integer as f64, round % 400 - 250);
            assert_eq!(
                nearest(double.to_bits(), Number::F64, Number::F32),
                (double as f32).to_bits().into()
            );
        }
    }

    #[test]
    fn every_half_survives_a_round_trip() {
        for half in (0..=0xffff).filter(|half| half & 0x7fff <= 0x7c00) {
            assert_eq!(
                nearest(nearest(half, Number::F16, Number::F32), Number::F32, Number::F16),
                half
            );
        }
    }

    #[test]
    fn directed_rounding_overflows_only_outwards() {
        let half = |x: f32, rounding| {
            convert(x.to_bits().into(), Number::F32, Number::F16, rounding, Denormals::Keep)
        };
        assert_eq!(half(1e9, Rounding::Zero), 0x7bff);
        assert_eq!(half(1e9, Rounding::Up), 0x7c00);
        assert_eq!(half(-1e9, Rounding::Up), 0xfbff);
        assert_eq!(half(1e-30, Rounding::Up), 1);
        assert_eq!(half(f32::INFINITY, Rounding::Zero), 0x7c00);
    }
}
