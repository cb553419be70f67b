//! The values of number literals.

use super::language::{Feature, Language};
use super::token::{Bits64, Kind};
use super::types::Base;
use crate::error::{Failure, Result, malformed, require, unsupported};
use crate::ir::half_bits;

const MISSPELLED: Failure = malformed!("this is not a number");
const TOO_LARGE: Failure = malformed!("this integer is too large for its type");
const SMALL_TYPE: Failure = unsupported!("16-bit numbers");

/// A literal's type and value.
pub fn literal(text: &[u8], language: &Language) -> Result<Kind> {
    let after_digits = text.iter().find(|byte| !byte.is_ascii_digit());
    if matches!(after_digits, Some(b'.' | b'e' | b'E')) {
        return float(text, language);
    }
    let (value, suffix) = integer(text)?;
    let narrow = u32::try_from(value).map_err(|_| TOO_LARGE);
    let wide = || {
        let missing = malformed!("a 64-bit integer needs GL_ARB_gpu_shader_int64");
        require(language.has(Feature::Int64), missing).map(|()| Bits64::new(value))
    };
    match suffix {
        [] => narrow.map(Kind::Int),
        [b'u' | b'U'] if language.has(Feature::Integers) => narrow.map(Kind::Uint),
        [b'u' | b'U'] => Err(malformed!("an unsigned integer needs GLSL 1.30 or ES 3.00")),
        [b'l' | b'L'] => wide().map(Kind::Int64),
        [b'u' | b'U', b'l' | b'L'] => wide().map(Kind::Uint64),
        [b's' | b'S'] | [b'u' | b'U', b's' | b'S'] if language.has(Feature::Int16) => {
            // glslang keeps the low bits of a larger one.
            short(if suffix.len() == 1 { Base::Int16 } else { Base::Uint16 }, narrow?.into())
        }
        [b'f' | b'F'] => Err(malformed!("a float needs a point or an exponent")),
        _ => Err(MISSPELLED),
    }
}

fn short(base: Base, bits: u64) -> Result<Kind> {
    require(cfg!(feature = "narrow-types"), SMALL_TYPE).map(|()| Kind::Short(base, bits as u16))
}

/// The value of a decimal, octal or hexadecimal integer, and what follows its digits.
pub fn integer(text: &[u8]) -> Result<(u64, &[u8])> {
    let (radix, digits) = match text {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', ..] => (8, text),
        _ => (10, text),
    };
    let (mut value, mut count) = (0u64, 0);
    for digit in digits.iter().map_while(|&byte| char::from(byte).to_digit(radix.max(10))) {
        require(digit < radix, malformed!("an integer that starts with 0 is octal"))?;
        let shifted = value.checked_mul(radix.into());
        value = shifted.and_then(|value| value.checked_add(digit.into())).ok_or(TOO_LARGE)?;
        count += 1;
    }
    require(count > 0, MISSPELLED)?;
    Ok((value, &digits[count..]))
}

fn float(text: &[u8], language: &Language) -> Result<Kind> {
    let letters = text.iter().rev().take_while(|byte| byte.is_ascii_alphabetic()).count();
    let (digits, suffix) = text.split_at(text.len() - letters);
    let parsed = || str::from_utf8(digits).map_err(|_| MISSPELLED);
    match suffix {
        b"" | b"f" | b"F" => {
            let value =
                short_float(digits).map_or_else(|| parsed()?.parse().or(Err(MISSPELLED)), Ok);
            Ok(Kind::Float(value?.to_bits()))
        }
        b"lf" | b"LF" => {
            let missing = malformed!("a double needs GLSL 4.00 or GL_ARB_gpu_shader_fp64");
            require(language.has(Feature::Fp64), missing)?;
            let value: f64 = parsed()?.parse().or(Err(MISSPELLED))?;
            Ok(Kind::Double(Bits64::new(value.to_bits())))
        }
        b"hf" | b"HF" if language.has(Feature::Float16) => {
            require(cfg!(feature = "narrow-types"), SMALL_TYPE)?;
            short(Base::Float16, half_bits(parsed()?.parse().or(Err(MISSPELLED))?))
        }
        _ => Err(MISSPELLED),
    }
}

/// Most literals have at most seven digits and no exponent. The digits and their power of ten are then
/// both exact in a float, so one division rounds correctly.
fn short_float(text: &[u8]) -> Option<f32> {
    if text.len() > 8 {
        return None;
    }
    let (mut digits, mut scale) = (0, 0);
    for &byte in text {
        match byte {
            b'0'..=b'9' => (digits, scale) = (10 * digits + u32::from(byte - b'0'), 10 * scale),
            b'.' if scale == 0 => scale = 1u32,
            _ => return None,
        }
    }
    (scale > 0).then(|| digits as f32 / scale as f32)
}
