//! The values that the caller gives to specialisation constants.

use crate::error::{Result, malformed};
use crate::ir::{Type, half_bits};
use crate::options::{Constant, Options};

/// The bits that replace the default of the constant with this id and type, if any do.
pub fn given_bits(options: &Options, id: u32, ty: Type, is_float: bool) -> Result<Option<u64>> {
    if let Some(&(_, value)) = options.constants.iter().rfind(|given| given.0 == id) {
        return convert(value, ty, is_float).map(Some);
    }
    let given = options.specializations.iter().rfind(|given| given.id == id);
    Ok(given.map(|given| truncate(given.bits, ty)))
}

fn truncate(bits: u64, ty: Type) -> u64 {
    match ty {
        Type::Bool => (bits != 0).into(),
        _ => bits & ty.mask(),
    }
}

fn convert(given: Constant, ty: Type, is_float: bool) -> Result<u64> {
    let number = match (given, is_float) {
        (Constant::Bool(value), false) => return Ok(value.into()),
        (Constant::Integer(value), false) if can_hold(ty, value) => {
            return Ok(truncate(value as u64, ty));
        }
        (Constant::Integer(value), true) => to_double(value, ty),
        (Constant::Float(value), true) => value,
        _ => {
            return Err(malformed!("a specialisation constant's type cannot hold the given value"));
        }
    };
    Ok(match ty {
        _ if ty.is_narrow() => half_bits(number),
        Type::B64 => number.to_bits(),
        _ => (number as f32).to_bits().into(),
    })
}

/// With a sign or without one.
fn can_hold(ty: Type, value: i128) -> bool {
    let most = if ty == Type::Bool { Type::B32 } else { ty }.mask();
    (!i128::from(most >> 1)..=most.into()).contains(&value)
}

/// A double that rounds to a float of this type as the integer does. Casts would add 500 bytes to a firmware.
fn to_double(value: i128, ty: Type) -> f64 {
    let kept = if ty == Type::B64 { u64::MAX } else { (1 << f64::MANTISSA_DIGITS) - 1 };
    let (mut magnitude, mut scale) = (value.unsigned_abs(), if value < 0 { -1.0 } else { 1.0 });
    while magnitude > kept.into() {
        // The last bit tells whether any was lost.
        (magnitude, scale) = (magnitude >> 1 | magnitude & 1, scale * 2.0);
    }
    magnitude as u64 as f64 * scale
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_takes_the_constants_type_or_is_refused() {
        use Constant::{Bool, Float, Integer};
        const NEAR_TIE: i128 = (1 << 100) + (1 << 76) + 1;
        let cases = [
            (Integer(2), Type::B32, true, Some(2f32.to_bits().into())),
            (Integer(-2), Type::B64, true, Some((-2f64).to_bits())),
            (Float(0.5), Type::B32, true, Some(0.5f32.to_bits().into())),
            (Float(0.1), Type::B64, true, Some(0.1f64.to_bits())),
            (Integer(i128::MIN + 1), Type::B64, true, Some(((i128::MIN + 1) as f64).to_bits())),
            (Integer(NEAR_TIE), Type::B32, true, Some((NEAR_TIE as f32).to_bits().into())),
            (Integer(-(1 << 31) - 1), Type::B32, false, None),
            (Integer(-1), Type::B32, false, Some(0xffff_ffff)),
            (Integer(u64::MAX.into()), Type::B64, false, Some(u64::MAX)),
            (Integer(2), Type::Bool, false, Some(1)),
            (Integer(1 << 32), Type::B32, false, None),
            (Float(2.0), Type::B32, false, None),
            (Float(1.0), Type::Bool, false, None),
            (Bool(true), Type::B32, true, None),
        ];
        for (given, ty, is_float, bits) in cases {
            assert_eq!(convert(given, ty, is_float).ok(), bits, "{given:?} as {ty:?}");
        }
    }
}
