//! The video operations that work on two halves or four bytes at once.

use super::*;
use crate::back::nvidia::encode::vectors::{IMMEDIATE_BYTE, SecondSource, VectorFields, sum_mode};
use Class::{Immediate, Plain};
use VectorLanes::{Four, Two};
use VectorOp::{AbsDiff, Add, MinMax, Select, Set, Shift};

pub fn encode(w: &mut Word, op: VectorOp, vector: Vector) -> bool {
    let (class, top) = match (op, vector.lanes) {
        (Add { .. }, Four) => (Immediate, 0xd00),
        (Add { .. }, Two) => (Immediate, 0x200),
        (AbsDiff, Four) => (Plain, 0x800),
        (AbsDiff, Two) => (Plain, 0xa80),
        (MinMax { .. }, Four) => (Plain, 0xf00),
        (MinMax { .. }, Two) => (Immediate, 0xf00),
        (Set(_), Four) => (Plain, 0xe80),
        (Set(_), Two) => (Plain, 0x100),
        (Select, Four) => (Plain, 0x874),
        (Select, Two) => (Plain, 0x790),
        (Shift { .. }, _) => return false,
    };
    classed(w, class, top);
    result_and_a(w);
    let VectorFields { selector_a, b, mask, merge } = VectorFields::of(w, op, vector);
    let Vector { lanes, signed_a, signed_b, signed_result, saturate, .. } = vector;
    fields! { w: 39..=40 => mask.above(2), 50 => w.sets_cc() }
    match (b, lanes) {
        (SecondSource::Register { selector }, Four) => {
            fields! { w: 23..=30 => w.reg(B), 31..=34 => selector, 35..=38 => selector_a }
        }
        (SecondSource::Immediate(bits), Four) => {
            fields! { w: 23..=30 => bits, 31..=34 => IMMEDIATE_BYTE, 35..=38 => selector_a }
        }
        (SecondSource::Register { selector }, Two) => {
            fields! { w: 23..=30 => w.reg(B), 33..=36 => selector, 37..=40 => selector_a, 53 => true }
        }
        (SecondSource::Immediate(bits), Two) => {
            fields! { w: 23..=38 => bits, 39..=40 => selector_a }
        }
    }
    match (op, lanes) {
        (Select, _) => fields! { w: 42..=45 => w.pred(C), 46..=47 => mask, 48..=49 => merge },
        (Set(_), Two) => fields! { w: 42..=49 => w.reg(C), 54..=55 => mask, 51..=52 => merge },
        _ => fields! { w: 42..=49 => w.reg(C), 54..=55 => mask, 56..=57 => merge },
    }
    match (op, lanes) {
        (Set(compare), Four) => fields! { w: 41 => signed_a, 58 => signed_b, 51..=53 => compare },
        (Set(compare), Two) => fields! { w: 41 => signed_a, 56 => signed_b, 57..=59 => compare },
        _ => fields! { w: 41 => signed_result, 51 => signed_a, 52 => signed_b },
    }
    match (op, lanes) {
        (Add { average }, Four) => fields! { w: 53 => saturate, 58..=59 => sum_mode(w, average) },
        (Add { average }, Two) => fields! { w: 58 => saturate, 59..=60 => sum_mode(w, average) },
        (MinMax { max }, Four) => fields! { w: 53 => saturate, 58 => max },
        (MinMax { max }, Two) => fields! { w: 58 => saturate, 59 => max },
        (Select, Two) => fields! { w: 54 => saturate },
        (_, Four) => fields! { w: 53 => saturate },
        (_, Two) => fields! { w: 58 => saturate },
    }
    true
}
