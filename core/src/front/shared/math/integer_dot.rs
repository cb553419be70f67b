//! Integer dot products. No chip here has an instruction for them.

use super::basic::{Components, resize};
use super::linear::components;
use crate::ir::{Builder, Built, Comparison, Op, Sign, Type, Value};

/// The four bytes of a word, as words.
pub fn bytes(b: &mut Builder, word: Value, sign: Sign) -> Built<Components> {
    components(4, |byte| {
        let (offset, count) = (b.u32(byte as u32 * u8::BITS)?, b.u32(u8::BITS)?);
        b.emit(Op::BitExtract(sign), &[word, offset, count])
    })
}

/// Each component is extended to `ty` by its vector's sign. Only adding the accumulator saturates, and
/// it has the first vector's sign.
pub fn dot(
    b: &mut Builder,
    ty: Type,
    [(x, x_sign), (y, y_sign)]: [(&[Value], Sign); 2],
    accumulator: Option<Value>,
) -> Built {
    let mut sum = b.constant(ty, 0)?;
    for (&x, &y) in x.iter().zip(y) {
        let (x, y) = (resize(b, x, ty, x_sign)?, resize(b, y, ty, y_sign)?);
        sum = b.imul(x, y).and_then(|product| b.iadd(product, sum))?;
    }
    accumulator.map_or(Ok(sum), |accumulator| add_saturating(b, sum, accumulator, x_sign))
}

fn add_saturating(b: &mut Builder, x: Value, y: Value, sign: Sign) -> Built {
    if sign == Sign::Unsigned {
        let room = b.not(y)?;
        return b.emit(Op::IMin(sign), &[x, room]).and_then(|fitting| b.iadd(fitting, y));
    }
    // A sum has wrapped if it lies on the other side of `x` than the sign of `y` says.
    let (ty, sum, less) = (b.ty(x), b.iadd(x, y)?, Op::ICmp(Comparison::Lt, sign));
    let (has_fallen, should_fall) = (b.emit(less, &[sum, x])?, b.with_integer(less, y, 0)?);
    let (least, most) = (b.constant(ty, ty.sign_bit())?, b.constant(ty, ty.sign_bit() - 1)?);
    let (has_wrapped, end) = (b.xor(has_fallen, should_fall)?, b.select(should_fall, least, most)?);
    b.select(has_wrapped, end, sum)
}
