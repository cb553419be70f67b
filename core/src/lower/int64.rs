//! 64-bit integer arithmetic and selects, as pairs of words. Conversions, loads and atomics stay.

use super::expand;
use crate::error::{Result, internal};
use crate::ir::{Builder, Built, Comparison, Family, Folding, Op, Shader, Sign, Type, Value};
use crate::storage::Storage;

#[derive(Clone, Copy)]
struct Pair {
    low: Value,
    high: Value,
}

pub fn lower_int64(
    shader: &mut Shader<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
) -> Result<()> {
    let lacks = |op, ty| {
        ty == Type::B64
            && matches!(
                op,
                Op::IAdd
                    | Op::INeg
                    | Op::IAbs
                    | Op::IMul
                    | Op::IMulHigh(_)
                    | Op::IMin(_)
                    | Op::IMax(_)
                    | Op::ICmp(..)
                    | Op::And
                    | Op::Or
                    | Op::Xor
                    | Op::Not
                    | Op::Shl
                    | Op::Shr(_)
                    | Op::Select
            )
    };
    expand(shader, storage, folding, Family::Wide, &lacks, &|b, op, args| {
        let result = match (op, args) {
            (Op::Select, &[condition, x, y]) => {
                let (x, y) = (split(b, x)?, split(b, y)?);
                select(b, condition, x, y)?
            }
            (Op::Shl | Op::Shr(_), &[x, count]) => {
                split(b, x).and_then(|x| shift(b, op, x, count))?
            }
            (Op::ICmp(comparison, sign), &[x, y]) => {
                let (x, y) = (split(b, x)?, split(b, y)?);
                return Ok(compare(b, comparison, sign, x, y)?);
            }
            (_, &[x]) => split(b, x).and_then(|x| unary(b, op, x))?,
            (_, &[x, y]) => {
                let (x, y) = (split(b, x)?, split(b, y)?);
                binary(b, op, x, y)?
            }
            _ => return Err(internal!("a 64-bit operation has the wrong operands")),
        };
        Ok(b.pack(result.low, result.high)?)
    })
}

fn split(b: &mut Builder, value: Value) -> Built<Pair> {
    Ok(Pair { low: b.low(value)?, high: b.high(value)? })
}

fn select(b: &mut Builder, condition: Value, x: Pair, y: Pair) -> Built<Pair> {
    Ok(Pair { low: b.select(condition, x.low, y.low)?, high: b.select(condition, x.high, y.high)? })
}

fn unary(b: &mut Builder, op: Op, x: Pair) -> Built<Pair> {
    match op {
        Op::Not => Ok(Pair { low: b.not(x.low)?, high: b.not(x.high)? }),
        Op::INeg => negate(b, x),
        _ => {
            let (negative, negated) = (is_negative(b, x)?, negate(b, x)?);
            select(b, negative, negated, x)
        }
    }
}

fn binary(b: &mut Builder, op: Op, x: Pair, y: Pair) -> Built<Pair> {
    match op {
        Op::IAdd => add(b, x, y),
        Op::IMul => {
            let Pair { low, high } = product(b, x.low, y.low)?;
            let (first, second) = (b.imul(x.low, y.high)?, b.imul(x.high, y.low)?);
            let high = b.iadd(high, first)?;
            Ok(Pair { low, high: b.iadd(high, second)? })
        }
        Op::IMulHigh(sign) => high_product(b, sign, x, y),
        Op::IMin(sign) => {
            compare(b, Comparison::Lt, sign, x, y).and_then(|less| select(b, less, x, y))
        }
        Op::IMax(sign) => {
            compare(b, Comparison::Lt, sign, x, y).and_then(|less| select(b, less, y, x))
        }
        _ => Ok(Pair { low: b.emit(op, &[x.low, y.low])?, high: b.emit(op, &[x.high, y.high])? }),
    }
}

fn is_negative(b: &mut Builder, x: Pair) -> Built {
    b.with_integer(Op::ICmp(Comparison::Lt, Sign::Signed), x.high, 0)
}

fn add(b: &mut Builder, x: Pair, y: Pair) -> Built<Pair> {
    let low = b.iadd(x.low, y.low)?;
    let carries = b.ucmp(Comparison::Lt, low, x.low)?;
    let (carry, high) = (b.bool_to_word(carries)?, b.iadd(x.high, y.high)?);
    Ok(Pair { low, high: b.iadd(high, carry)? })
}

fn negate(b: &mut Builder, x: Pair) -> Built<Pair> {
    let borrows = b.with_integer(Op::ICmp(Comparison::Ne, Sign::Unsigned), x.low, 0)?;
    let (inverted, negated) = (b.not(x.high)?, b.ineg(x.high)?);
    Ok(Pair { low: b.ineg(x.low)?, high: b.select(borrows, inverted, negated)? })
}

fn product(b: &mut Builder, x: Value, y: Value) -> Built<Pair> {
    Ok(Pair { low: b.imul(x, y)?, high: b.emit(Op::IMulHigh(Sign::Unsigned), &[x, y])? })
}

fn high_product(b: &mut Builder, sign: Sign, x: Pair, y: Pair) -> Built<Pair> {
    let zero = b.u32(0)?;
    let word = |low| Pair { low, high: zero };
    let mut product_plus =
        |x, y, addend| product(b, x, y).and_then(|product| add(b, product, word(addend)));
    let lowest = product_plus(x.low, y.low, zero)?;
    let first = product_plus(x.high, y.low, lowest.high)?;
    let second = product_plus(x.low, y.high, first.low)?;
    let highest = product_plus(x.high, y.high, first.high)?;
    let mut result = add(b, highest, word(second.high))?;
    if sign == Sign::Signed {
        // Read as unsigned, a negative factor is 2^64 too large.
        for (factor, other) in [(x, y), (y, x)] {
            let (negative, negated) = (is_negative(b, factor)?, negate(b, other)?);
            let excess = select(b, negative, negated, word(zero))?;
            result = add(b, result, excess)?;
        }
    }
    Ok(result)
}

fn compare(b: &mut Builder, comparison: Comparison, sign: Sign, x: Pair, y: Pair) -> Built {
    let low = b.ucmp(comparison, x.low, y.low)?;
    let high = b.emit(Op::ICmp(comparison, sign), &[x.high, y.high])?;
    match comparison {
        Comparison::Eq => b.and(low, high),
        Comparison::Ne => b.or(low, high),
        _ => b.ucmp(Comparison::Eq, x.high, y.high).and_then(|tied| b.select(tied, low, high)),
    }
}

fn shift(b: &mut Builder, op: Op, x: Pair, count: Value) -> Built<Pair> {
    const RIGHT: Op = Op::Shr(Sign::Unsigned);
    // Bits leave the `source` word for the `sink`.
    let (source, sink, forward, backward) = if op == Op::Shl {
        (x.low, x.high, Op::Shl, RIGHT)
    } else {
        (x.high, x.low, RIGHT, Op::Shl)
    };
    let shifted_source = b.emit(op, &[source, count])?;
    let shifted_sink = b.emit(forward, &[sink, count])?;
    // Going back by 32 - count takes two steps, since a count of 32 would mean 0.
    let (one_back, others) = (b.with_integer(backward, source, 1)?, b.not(count)?);
    let others = b.with_integer(Op::And, others, 31)?;
    let crossing = b.emit(backward, &[one_back, others])?;
    let near_sink = b.or(shifted_sink, crossing)?;

    let fill =
        if op == Op::Shr(Sign::Signed) { b.with_integer(op, source, 31)? } else { b.u32(0)? };
    let whole_word = b.with_integer(Op::And, count, 32)?;
    let far = b.with_integer(Op::ICmp(Comparison::Ne, Sign::Unsigned), whole_word, 0)?;
    let (source, sink) =
        (b.select(far, fill, shifted_source)?, b.select(far, shifted_source, near_sink)?);
    Ok(if op == Op::Shl {
        Pair { low: source, high: sink }
    } else {
        Pair { low: sink, high: source }
    })
}
