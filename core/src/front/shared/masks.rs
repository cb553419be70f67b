//! Truth in a register machine, which has no Booleans.

use crate::ir::Comparison::Ne;
use crate::ir::Sign::Unsigned;
use crate::ir::{Builder, Built, Op, Value};

/// All ones or zero.
pub fn mask(b: &mut Builder, condition: Value) -> Built {
    let (ones, zero) = (b.u32(u32::MAX)?, b.u32(0)?);
    b.select(condition, ones, zero)
}

/// The condition that a word was made from by [`mask`].
fn unmask(b: &Builder, word: Value) -> Option<Value> {
    let body = b.body();
    let (Op::Select, &[condition, ones, zero]) = (body.op(word), body.args(word)) else {
        return None;
    };
    (body.constant(ones) == Some(u32::MAX.into()) && body.constant(zero) == Some(0))
        .then_some(condition)
}

pub fn is_set(b: &mut Builder, word: Value) -> Built {
    unmask(b, word).map_or_else(|| b.with_integer(Op::ICmp(Ne, Unsigned), word, 0), Ok)
}

/// Logic on masks is turned back into logic on their conditions.
pub fn logic(b: &mut Builder, op: Op, args: &[Value]) -> Built {
    let conditions: Option<heapless::Vec<Value, 2>> =
        args.iter().map(|&arg| unmask(b, arg)).collect();
    if let Some(conditions) = conditions {
        let condition = b.emit(op, &conditions)?;
        return mask(b, condition);
    }
    if let (Op::And, &[x, y]) = (op, args)
        && let Some((condition, other)) = unmask(b, x).zip(Some(y)).or(unmask(b, y).zip(Some(x)))
    {
        let zero = b.u32(0)?;
        return b.select(condition, other, zero);
    }
    b.emit(op, args)
}
