//! Vectors packed into one word, with the first component lowest.

#[cfg(feature = "spirv")]
use crate::ir::Comparison;
use crate::ir::{Builder, Built, Number, Op, Rounding, Sign, Type, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// A fraction of the largest integer with that sign and that many bits.
    Normalized(Sign, u32),
    Half,
}

impl Field {
    const fn bits(self) -> u32 {
        match self {
            Self::Normalized(_, bits) => bits,
            Self::Half => 16,
        }
    }

    pub const fn per_word(self) -> usize {
        (32 / self.bits()) as usize
    }
}

fn largest(sign: Sign, bits: u32) -> f64 {
    f64::from((1u32 << (bits - u32::from(sign == Sign::Signed))) - 1)
}

/// Unlike the rounding that ends an operation on halves, no multiply-add may swallow this one.
fn round_to_half(b: &mut Builder, x: Value) -> Built {
    let was_precise = b.set_precise(b.is_precise() || cfg!(feature = "narrow-types"));
    let half = b.convert(Number::F32, Number::F16, x);
    b.set_precise(was_precise);
    half
}

fn encode(b: &mut Builder, field: Field, x: Value) -> Built {
    let Field::Normalized(sign, bits) = field else {
        return round_to_half(b, x);
    };
    let clamped = match sign {
        Sign::Unsigned => b.emit(Op::FSat, &[x])?,
        Sign::Signed => {
            let raised = b.with_float(Op::FMax, x, -1.0)?;
            b.with_float(Op::FMin, raised, 1.0)?
        }
    };
    let scaled = b.with_float(Op::FMul, clamped, largest(sign, bits))?;
    let to = Number::integer(Type::B32, sign);
    b.emit(Op::Convert { from: Number::F32, to, rounding: Rounding::Nearest }, &[scaled])
}

/// There are [`Field::per_word`] components.
pub fn pack(b: &mut Builder, field: Field, components: &[Value]) -> Built {
    let mut word = encode(b, field, components[0])?;
    for (index, &component) in (1..).zip(&components[1..]) {
        let bits = encode(b, field, component)?;
        let (offset, count) = (b.u32(index * field.bits())?, b.u32(field.bits())?);
        word = b.emit(Op::BitInsert, &[word, bits, offset, count])?;
    }
    Ok(word)
}

pub fn unpack(b: &mut Builder, field: Field, word: Value, index: usize) -> Built {
    let (offset, count) = (b.u32(index as u32 * field.bits())?, b.u32(field.bits())?);
    let Field::Normalized(sign, bits) = field else {
        let mut half = b.emit(Op::BitExtract(Sign::Unsigned), &[word, offset, count])?;
        if cfg!(feature = "khr-extensions") {
            half = b.flush_half(half)?;
        }
        return b.convert(Number::F16, Number::F32, half);
    };
    let integer = b.emit(Op::BitExtract(sign), &[word, offset, count])?;
    let whole = b.convert(Number::integer(Type::B32, sign), Number::F32, integer)?;
    let fraction = b.with_float(Op::FDiv, whole, largest(sign, bits))?;
    match sign {
        Sign::Unsigned => Ok(fraction),
        Sign::Signed => b.with_float(Op::FMax, fraction, -1.0),
    }
}

/// Rounds to the nearest half that is not a denormal.
#[cfg(feature = "spirv")]
pub fn quantize(b: &mut Builder, x: Value) -> Built {
    const LEAST_NORMAL_HALF: f64 = 1.0 / 16384.0;
    let half = b.convert(Number::F32, Number::F16, x)?;
    let rounded = b.convert(Number::F16, Number::F32, half)?;
    let magnitude = b.fabs(rounded)?;
    let tiny = super::basic::compare(b, Comparison::Lt, magnitude, LEAST_NORMAL_HALF)?;
    let signed_zero = b.with_integer(Op::And, x, Type::B32.sign_bit())?;
    b.select(tiny, signed_zero, rounded)
}
