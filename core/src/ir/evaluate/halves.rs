//! Arithmetic on pairs of halves.

use super::convert::widen;
use super::half_bits;
use crate::ir::{Lanes, Number, Op};

const HALF_BITS: u32 = 16;

/// A double holds a product of halves exactly, and a sum so nearly that rounding it again is as good as once.
pub(super) fn halves(op: Op, args: [u64; 3]) -> Option<u64> {
    let lane = |lane: u32| {
        let read = |index: usize, lanes| {
            let half = match lanes {
                Lanes::Both => lane,
                Lanes::Low => 0,
                Lanes::High => 1,
            };
            widen(args[index] >> (half * HALF_BITS), Number::F16)
        };
        let exact = match op {
            Op::HAdd(a, b) => read(0, a) + read(1, b),
            Op::HMul(a, b) => read(0, a) * read(1, b),
            Op::HFma(a, b, c) => read(0, a) * read(1, b) + read(2, c),
            _ => return None,
        };
        Some(half_bits(exact) << (lane * HALF_BITS))
    };
    Some(lane(0)? | lane(1)?)
}
