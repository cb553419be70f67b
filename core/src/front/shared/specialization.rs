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
    let width = if ty == Type::Bool { 32 } else { ty.bits() };
    let bits = match (given, is_float) {
        (Constant::Bool(value), false) => value.into(),
        (Constant::Integer(value), false) if (-1 << (width - 1)..1 << width).contains(&value) => {
            value as u64
        }
        (Constant::Integer(value), true) if ty.is_narrow() => half_bits(value as f64),
        (Constant::Float(value), true) if ty.is_narrow() => half_bits(value),
        (Constant::Integer(value), true) if ty == Type::B64 => (value as f64).to_bits(),
        (Constant::Integer(value), true) => (value as f32).to_bits().into(),
        (Constant::Float(value), true) if ty == Type::B64 => value.to_bits(),
        (Constant::Float(value), true) => (value as f32).to_bits().into(),
        _ => {
            return Err(malformed!("a specialisation constant's type cannot hold the given value"));
        }
    };
    Ok(truncate(bits, ty))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_takes_the_constants_type_or_is_refused() {
        use Constant::{Bool, Float, Integer};
        let cases = [
            (Integer(2), Type::B32, true, Some(2f32.to_bits().into())),
            (Integer(-2), Type::B64, true, Some((-2f64).to_bits())),
            (Float(0.5), Type::B32, true, Some(0.5f32.to_bits().into())),
            (Float(0.1), Type::B64, true, Some(0.1f64.to_bits())),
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
