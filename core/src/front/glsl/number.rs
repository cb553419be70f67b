//! The values of number literals.

use super::bytes::Start;
use super::decimal::{self, DOUBLE, SINGLE};
use super::language::{Feature, Language};
use super::ty::{Base, Ty};
use crate::error::{Failure, Result, malformed, require, unsupported};
use crate::ir::half_bits;
use crate::storage::List;

const MISSPELLED: Failure = malformed!("this is not a number");
const TOO_LARGE: Failure = malformed!("this integer is too large for its type");
const SMALL_TYPE: Failure = unsupported!("16-bit numbers");

/// The length, the type and the bits of the literal that a text starts with, if it is of the common kind.
///
/// That has at most seven digits and no exponent. The digits and their power of ten are then both exact
/// in a float, so one division rounds correctly.
#[inline]
pub fn short_literal(text: &[u8], language: &Language) -> Option<(usize, Ty, u32)> {
    const LONGEST: usize = 8;
    let (mut digits, mut scale, mut length) = (0, 0, 0);
    let mut next = loop {
        match *text.get(length).filter(|_| length <= LONGEST)? {
            byte @ b'0'..=b'9' => {
                (digits, scale) = (10 * digits + u32::from(byte - b'0'), 10 * scale)
            }
            b'.' if scale == 0 => scale = 1u32,
            other => break other,
        }
        length += 1;
    };
    let (ty, bits, has_suffix) = match next {
        _ if scale > 0 => {
            let bits = (digits as f32 / scale as f32).to_bits();
            (Ty::FLOAT, bits, next == b'f' && language.since(120, 300))
        }
        _ if length > 1 && text[0] == b'0' => return None,
        b'u' if language.has(Feature::Integers) => (Ty::UINT, digits, true),
        _ => (Ty::INT, digits, false),
    };
    if has_suffix {
        length += 1;
        next = *text.get(length)?;
    }
    (next != b'\\' && !Start::of(next).continues_word()).then_some((length, ty, bits))
}

/// A literal's base type and bits.
pub fn literal(text: &[u8], language: &Language) -> Result<(Base, u64)> {
    let after_digits = text.iter().find(|byte| !byte.is_ascii_digit());
    if matches!(after_digits, Some(b'.' | b'e' | b'E')) {
        return float(text, language);
    }
    let (value, suffix) = integer(text)?;
    let (is_unsigned, size) = match suffix {
        [b'u' | b'U', size @ ..] => (true, size),
        size => (false, size),
    };
    let [signed, unsigned] = match size {
        [] => {
            let missing = malformed!("an unsigned integer needs GLSL 1.30 or ES 3.00");
            require(!is_unsigned || language.has(Feature::Integers), missing)?;
            [Base::Int, Base::Uint]
        }
        [b'l' | b'L'] => {
            let missing = malformed!("a 64-bit integer needs GL_ARB_gpu_shader_int64");
            require(language.has(Feature::Int64), missing)?;
            return Ok((if is_unsigned { Base::Uint64 } else { Base::Int64 }, value));
        }
        [b's' | b'S'] if language.has(Feature::Int16) => [Base::Int16, Base::Uint16],
        [b'f' | b'F'] if !is_unsigned => {
            return Err(malformed!("a float needs a point or an exponent"));
        }
        _ => return Err(MISSPELLED),
    };
    require(value <= u32::MAX.into(), TOO_LARGE)?;
    require(size.is_empty() || cfg!(feature = "narrow-types"), SMALL_TYPE)?;
    // glslang keeps the low bits of a short that is too large.
    let bits = if size.is_empty() { value } else { (value as u16).into() };
    Ok((if is_unsigned { unsigned } else { signed }, bits))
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

/// Appends a number in decimal.
pub fn push_digits(text: &mut List<u8>, mut value: u32) -> Result<()> {
    let first = text.len();
    while value > 0 || text.len() == first {
        text.push(b'0' + (value % 10) as u8)?;
        value /= 10;
    }
    text[first..].reverse();
    Ok(())
}

fn float(text: &[u8], language: &Language) -> Result<(Base, u64)> {
    let letters = text.iter().rev().take_while(|byte| byte.is_ascii_alphabetic()).count();
    let (digits, suffix) = text.split_at(text.len() - letters);
    let (base, format) = match suffix {
        b"" | b"f" | b"F" => (Base::Float, SINGLE),
        b"lf" | b"LF" => {
            let missing = malformed!("a double needs GLSL 4.00 or GL_ARB_gpu_shader_fp64");
            require(language.has(Feature::Fp64), missing)?;
            (Base::Double, DOUBLE)
        }
        b"hf" | b"HF" if language.has(Feature::Float16) => {
            require(cfg!(feature = "narrow-types"), SMALL_TYPE)?;
            (Base::Float16, DOUBLE)
        }
        _ => return Err(MISSPELLED),
    };
    let bits = decimal::read(digits, format).ok_or(MISSPELLED)?;
    Ok((base, if base == Base::Float16 { half_bits(f64::from_bits(bits)) } else { bits }))
}
