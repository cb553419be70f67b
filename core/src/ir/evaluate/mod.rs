//! The meaning of each arithmetic operation, for the constant folder and the interpreter alike.

mod controlled;
mod convert;
mod float;
#[cfg(feature = "narrow-types")]
mod halves;
mod integer;

pub(super) use controlled::evaluate_under;

use super::{Denormals, Number, Op, Rounding, Type};

/// The one NaN that arithmetic gives, so that results do not depend on the host.
pub const NAN_32: u32 = 0x7fff_ffff;
pub const NAN_64: u64 = 0x7fff_ffff_ffff_ffff;

/// The nearest half.
pub fn half_bits(value: f64) -> u64 {
    convert::convert(value.to_bits(), Number::F64, Number::F16, Rounding::Nearest, Denormals::Keep)
}

/// The result of an arithmetic operation, or `None` for any other.
///
/// `ty` is the type of the first operand. Values are zero-extended, a Boolean is 0 or 1, and unused
/// operands are ignored.
#[inline]
pub fn evaluate(op: Op, ty: Type, args: [u64; 4], denormals: Denormals) -> Option<u64> {
    let [a, b, c, _] = args;
    Some(match op {
        Op::Select => {
            if a != 0 {
                b
            } else {
                c
            }
        }
        Op::Pack => a | b << 32,
        Op::Low => a & Type::B32.mask(),
        Op::High => a >> 32,
        // Whoever reads a narrow value knows its width, and this does not know the result's.
        Op::Narrow | Op::Widen if cfg!(feature = "narrow-types") => a & ty.mask(),
        #[cfg(feature = "narrow-types")]
        Op::HAdd(..) | Op::HMul(..) | Op::HFma(..) => return halves::halves(op, [a, b, c]),
        Op::FNeg => a ^ ty.sign_bit(),
        Op::FAbs => a & !ty.sign_bit(),
        Op::Convert { from, to, rounding } => convert::convert(a, from, to, rounding, denormals),
        _ => {
            let float = match ty {
                Type::B64 => float::double(op, [a, b, c]),
                _ => float::single(op, [a, b, c], denormals),
            };
            return float.or_else(|| integer::integer(op, ty, args));
        }
    })
}
