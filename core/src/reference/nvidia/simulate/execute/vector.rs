//! The video operations on two halves or four bytes, as the PTX manual defines them.
//!
//! PTX has no vector shift or selection, and no merge but a sum. Those follow the scalar operations.

use super::operands::extend;
use super::video::saturated;
use super::{Execution, Result};
use crate::chip::nvidia::{IntCompare, Operand, Selector, Vector, VectorMerge, VectorOp};

fn holds(compare: IntCompare, a: i64, b: i64) -> bool {
    match compare {
        IntCompare::False => false,
        IntCompare::Lt => a < b,
        IntCompare::Eq => a == b,
        IntCompare::Le => a <= b,
        IntCompare::Gt => a > b,
        IntCompare::Ne => a != b,
        IntCompare::Ge => a >= b,
        IntCompare::True => true,
    }
}

fn operate(op: VectorOp, bits: u32, [a, b]: [i64; 2], takes_a: bool) -> i64 {
    match op {
        VectorOp::Add { average: false } => a + b,
        VectorOp::Add { average: true } => (a + b + i64::from(a + b >= 0)) >> 1,
        VectorOp::AbsDiff => (a - b).abs(),
        VectorOp::MinMax { max: false } => a.min(b),
        VectorOp::MinMax { max: true } => a.max(b),
        VectorOp::Set(compare) => holds(compare, a, b).into(),
        VectorOp::Shift { right, wrap } => {
            let count = if wrap { b & i64::from(bits - 1) } else { b.clamp(0, bits.into()) };
            if right { a >> count } else { a << count }
        }
        VectorOp::Select if takes_a => a,
        VectorOp::Select => b,
    }
}

/// `word`, after it has met the value of the part at `index`.
fn merged(vector: Vector, word: u32, index: u32, value: i64) -> u32 {
    let (bits, signed) = (vector.lanes.bits(), vector.signed_result);
    let value = if vector.saturate { saturated(value.into(), bits, signed) as i64 } else { value };
    let (shift, whole) = (index * bits, extend(word, u32::BITS, signed));
    let (part, mask) = (extend(word >> shift, bits, signed), !(u32::MAX << bits) << shift);
    let replace = |value: i64| word & !mask | (value as u32) << shift & mask;
    match vector.merge {
        VectorMerge::Replace => replace(value),
        VectorMerge::EachMin => replace(value.min(part)),
        VectorMerge::EachMax => replace(value.max(part)),
        VectorMerge::Add => (whole + value) as u32,
        VectorMerge::Min => whole.min(value) as u32,
        VectorMerge::Max => whole.max(value) as u32,
    }
}

impl Execution<'_, '_> {
    pub(super) fn vector_video(&mut self, op: VectorOp, vector: Vector) -> Result {
        let (a, mut b, c) = (self.word(0, 0)?, self.word(1, 0)?, self.word(2, 0)?);
        let (bits, takes_a) = (vector.lanes.bits(), self.predicate(2));
        if let Operand::Imm(immediate) = self.src(1).operand {
            let part = !(u32::MAX << bits);
            b.fill((immediate & part) * (u32::MAX / part));
        }
        let sources = [
            (vector.a, vector.signed_a, self.src(0).neg),
            (vector.b, vector.signed_b, self.src(1).neg),
        ];
        let parts = (0..vector.lanes.count()).filter(|index| vector.mask >> index & 1 != 0);
        self.give(|lane| {
            let pool = u64::from(b[lane]) << u32::BITS | u64::from(a[lane]);
            parts.clone().fold(c[lane], |word, index| {
                let values = sources.map(|(Selector(digits), signed, neg)| {
                    let chosen = u32::from(digits) >> (4 * index) & 0xf;
                    let value = extend(pool.unbounded_shr(chosen * bits) as u32, bits, signed);
                    if neg { -value } else { value }
                });
                merged(vector, word, index, operate(op, bits, values, takes_a.contains(lane)))
            })
        })
    }
}
