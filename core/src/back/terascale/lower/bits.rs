//! Operations on bits that a chip has no instruction for.

use crate::back::terascale::select::fixed_field;
use crate::chip::capabilities::terascale::Chip;
use crate::error::Result;
use crate::ir::{Body, Builder, Built, Comparison, Op, Sign, Value};

const RIGHT: Op = Op::Shr(Sign::Unsigned);
/// The low halves of all fields of 2, 4, 8, 16 and 32 bits.
const LOW_HALVES: [u64; 5] = [0x5555_5555, 0x3333_3333, 0x0f0f_0f0f, 0x00ff_00ff, 0x0000_ffff];

#[inline]
pub fn is_lacking(body: &Body, value: Value, chip: &Chip) -> bool {
    match body.op(value) {
        Op::BitCount | Op::BitReverse | Op::FindMsb(_) => !chip.is_late(),
        Op::IMulHigh(_) => chip.is_latte(),
        Op::BitExtract(_) | Op::BitInsert => body
            .args(value)
            .last_chunk()
            .is_none_or(|&[offset, count]| fixed_field(body, offset, count).is_none()),
        _ => false,
    }
}

pub fn expand(b: &mut Builder, op: Op, args: &[Value], chip: &Chip) -> Result<Value> {
    Ok(match op {
        Op::BitCount => count(b, args[0])?,
        Op::BitReverse => reverse(b, args[0])?,
        Op::FindMsb(sign) => highest(b, args[0], sign)?,
        Op::IMulHigh(sign) => high_product(b, args[0], args[1], sign)?,
        Op::BitExtract(sign) => extract(b, sign, args[0], args[1], args[2], chip)?,
        _ => insert(b, args[0], args[1], args[2], args[3])?,
    })
}

/// The low half of each field, and its high half moved down.
fn halves(
    b: &mut Builder,
    x: Value,
    step: usize,
) -> core::result::Result<(Value, Value), crate::storage::Full> {
    let shifted = b.with_integer(RIGHT, x, 1 << step)?;
    Ok((
        b.with_integer(Op::And, x, LOW_HALVES[step])?,
        b.with_integer(Op::And, shifted, LOW_HALVES[step])?,
    ))
}

fn count(b: &mut Builder, x: Value) -> Built {
    (0..LOW_HALVES.len())
        .try_fold(x, |x, step| halves(b, x, step).and_then(|(low, high)| b.iadd(low, high)))
}

fn reverse(b: &mut Builder, x: Value) -> Built {
    (0..LOW_HALVES.len()).try_fold(x, |x, step| {
        let (low, high) = halves(b, x, step)?;
        b.with_integer(Op::Shl, low, 1 << step).and_then(|raised| b.or(raised, high))
    })
}

/// Converting to a float finds the top bit, once the bit below it is cleared so that rounding cannot carry.
fn highest(b: &mut Builder, mut x: Value, sign: Sign) -> Built {
    const FRACTION_BITS: u64 = 23;
    const BIAS: u64 = 127;
    if sign == Sign::Signed {
        x = b.with_integer(Op::Shr(Sign::Signed), x, 31).and_then(|signs| b.xor(x, signs))?;
    }
    let others = b.with_integer(RIGHT, x, 1).and_then(|below| b.not(below))?;
    let sparse = b.and(x, others)?;
    let float = b.convert(crate::ir::Number::U32, crate::ir::Number::F32, sparse)?;
    let exponent = b.with_integer(RIGHT, float, FRACTION_BITS)?;
    let place = b.with_integer(Op::IAdd, exponent, BIAS.wrapping_neg())?;
    b.with_integer(Op::IMax(Sign::Signed), place, u64::MAX)
}

fn high_product(b: &mut Builder, x: Value, y: Value, sign: Sign) -> Built {
    const WHOLE_WORD: usize = 4;
    let ((x_low, x_high), (y_low, y_high)) = (halves(b, x, WHOLE_WORD)?, halves(b, y, WHOLE_WORD)?);
    let carry = b.imul(x_low, y_low).and_then(|low| b.with_integer(RIGHT, low, 16))?;
    let first = b.imul(x_high, y_low).and_then(|cross| b.iadd(cross, carry))?;
    let (first_low, first_high) = halves(b, first, WHOLE_WORD)?;
    let second = b.imul(x_low, y_high).and_then(|cross| b.iadd(cross, first_low))?;
    let carries = b.with_integer(RIGHT, second, 16).and_then(|high| b.iadd(high, first_high))?;
    let mut product = b.imul(x_high, y_high).and_then(|high| b.iadd(high, carries))?;
    if sign == Sign::Signed {
        for (factor, other) in [(x, y), (y, x)] {
            let signs = b.with_integer(Op::Shr(Sign::Signed), factor, 31)?;
            product = b.and(signs, other).and_then(|excess| b.isub(product, excess))?;
        }
    }
    Ok(product)
}

fn extract(
    b: &mut Builder,
    sign: Sign,
    x: Value,
    offset: Value,
    count: Value,
    chip: &Chip,
) -> Built {
    if chip.is_late() && b.body().constant(count).is_none_or(|count| count < 32) {
        // The instruction takes five bits of each operand, and so has no field of the whole word.
        let (start, width) =
            (b.with_integer(Op::And, offset, 31)?, b.with_integer(Op::And, count, 31)?);
        let field = b.emit(Op::BitExtract(sign), &[x, start, width])?;
        let is_whole = b.with_integer(Op::ICmp(Comparison::Eq, Sign::Unsigned), count, 32)?;
        return b.select(is_whole, x, field);
    }
    let unused = b.ineg(count)?;
    let top = b.isub(unused, offset).and_then(|above| b.shl(x, above))?;
    let field = b.emit(Op::Shr(sign), &[top, unused])?;
    let is_empty = b.with_integer(Op::ICmp(Comparison::Eq, Sign::Unsigned), count, 0)?;
    b.select(is_empty, count, field)
}

fn insert(b: &mut Builder, base: Value, field: Value, offset: Value, count: Value) -> Built {
    let (ones, unused) = (b.u32(u32::MAX)?, b.ineg(count)?);
    let mask = b.ushr(ones, unused).and_then(|low| b.shl(low, offset))?;
    let changes = b.shl(field, offset).and_then(|moved| b.xor(moved, base))?;
    let result = b.and(changes, mask).and_then(|changes| b.xor(base, changes))?;
    let is_empty = b.with_integer(Op::ICmp(Comparison::Eq, Sign::Unsigned), count, 0)?;
    b.select(is_empty, base, result)
}
