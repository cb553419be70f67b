//! Conversions and bit casts that have 8 or 16 bits on one side.

use super::linear::{Components, components};
use crate::ir::Comparison::{Gt, Ne};
use crate::ir::{Builder, Built, Nan, Number, Op, Rounding, Sign, Type, Value};

/// To or from a float. `rounding` holds for a half that is made.
pub fn convert(b: &mut Builder, from: Number, to: Number, x: Value, rounding: Rounding) -> Built {
    let sign = |it: Number| if it.is_signed_integer() { Sign::Signed } else { Sign::Unsigned };
    let widened = |it: Number| match it {
        Number::F16 => Number::F32,
        _ if it.bits() < u32::BITS => Number::integer(Type::B32, sign(it)),
        _ => it,
    };
    let x = if from.is_float() { b.half_to_single(x)? } else { b.extend(x, sign(from))? };
    // An integer that a single cannot hold is far past the largest half.
    let wide = match (widened(from), widened(to)) {
        (Number::F64, _) if to == Number::F16 => round_to_odd(b, x)?,
        (from, to) if from == to => x,
        (from, to) => b.convert(from, to, x)?,
    };
    match (to, to.bits()) {
        (Number::F16, _) => {
            // No multiply-add may swallow a rounding that the shader asks for.
            let was_precise = b.set_precise(true);
            let half = b.single_to_half(wide, rounding);
            b.set_precise(was_precise);
            half
        }
        (_, 8) => b.narrow(Type::B8, wide),
        (_, 16) => b.narrow(Type::B16, wide),
        _ => Ok(wide),
    }
}

/// A double as a single whose last bit is set if any was lost, so that a second rounding is as good as one.
fn round_to_odd(b: &mut Builder, x: Value) -> Built {
    let nearest = b.convert(Number::F64, Number::F32, x)?;
    let back = b.convert(Number::F32, Number::F64, nearest)?;
    let is_inexact = b.emit(Op::FCmp(Ne, Nan::Fails), &[back, x])?;
    let (rounded, exact) = (b.fabs(back)?, b.fabs(x)?);
    let (overshoots, smaller) =
        (b.fcmp(Gt, rounded, exact)?, b.with_integer(Op::IAdd, nearest, u64::MAX)?);
    let (truncated, sticky) =
        (b.select(overshoots, smaller, nearest)?, b.bool_to_word(is_inexact)?);
    b.or(truncated, sticky)
}

/// Works out a function of a half in singles, where its steps would overflow or lose too much.
pub fn in_singles<const N: usize>(
    b: &mut Builder,
    mut args: [Value; N],
    function: impl FnOnce(&mut Builder, [Value; N]) -> Built,
) -> Built {
    let is_half = b.ty(args[0]).is_narrow();
    if is_half {
        for arg in &mut args {
            *arg = b.half_to_single(*arg)?;
        }
    }
    let result = function(b, args)?;
    if is_half { b.single_to_half(result, Rounding::Nearest) } else { Ok(result) }
}

/// The same bits in scalars of another width, the first lowest. Bits that fill no result are dropped.
pub fn regroup(b: &mut Builder, parts: &[Value], to: Type) -> Built<Components> {
    let (from, bits) = (b.ty(parts[0]).bits() as usize, to.bits() as usize);
    let count = (parts.len() * from / bits).min(Components::new().capacity());
    components(count, |index| {
        let first = index * bits;
        if from == bits {
            return Ok(parts[index]);
        }
        if from > bits {
            return part(b, parts[first / from], (first % from) as u32, to);
        }
        let parts = &parts[first / from..][..bits / from];
        if to != Type::B64 {
            return join(b, parts).and_then(|word| b.narrow(to, word));
        }
        let (low, high) = parts.split_at(parts.len() / 2);
        let (low, high) = (join(b, low)?, join(b, high)?);
        b.pack(low, high)
    })
}

/// The narrow value that starts at a bit of a wider one.
pub fn part(b: &mut Builder, whole: Value, offset: u32, ty: Type) -> Built {
    let word = match b.ty(whole) {
        Type::B64 => b.emit(if offset < u32::BITS { Op::Low } else { Op::High }, &[whole])?,
        _ => b.in_word(whole)?,
    };
    let shifted = match offset % u32::BITS {
        0 => word,
        count => b.with_integer(Op::Shr(Sign::Unsigned), word, count.into())?,
    };
    b.narrow(ty, shifted)
}

/// Narrow values side by side in a word. Its bits above them may be anything.
pub fn join(b: &mut Builder, parts: &[Value]) -> Built {
    let (bits, mut word) = (b.ty(parts[0]).bits(), b.in_word(parts[0])?);
    for (offset, &part) in (1..).map(|index| index * bits).zip(&parts[1..]) {
        let field = b.in_word(part)?;
        if b.body().with_constant(field, Op::Shr(Sign::Unsigned)) != Some((word, offset.into())) {
            let (offset, count) = (b.u32(offset)?, b.u32(bits)?);
            word = b.emit(Op::BitInsert, &[word, field, offset, count])?;
        }
    }
    Ok(word)
}
