//! Double precision. An operation reads high words in its first slots and low words in its last,
//! and gives the low word in its first slot and the high word in its second.

use super::super::code::SCALAR_SLOT;
use super::arithmetic::extreme;
use super::float_mode::{FloatMode, single_word};
use super::wave::{POISONED, Row};
use super::{Lanes, POISON, each, unmodelled};
use crate::chip::terascale::AluOp::{self, *};
use crate::reference::world::Cause;

fn join(high: u32, low: u32) -> f64 {
    f64::from_bits(u64::from(high) << 32 | u64::from(low))
}

/// The low word, then the high one.
fn split(result: f64) -> [u32; 2] {
    let bits = if result.is_nan() { u64::MAX >> 1 } else { result.to_bits() };
    [bits as u32, (bits >> 32) as u32]
}

/// The results of one slot, from the sources of the whole group.
pub fn slot(
    op: AluOp,
    mode: &FloatMode,
    slot: usize,
    sources: &[[Row; 3]],
    lanes: Lanes,
) -> Result<Row, Cause> {
    let mut row = POISONED;
    for lane in each(lanes) {
        let source = |slot: usize, index: usize| sources[slot][index][lane];
        row[lane] = match op {
            Recip64 | RecipClamped64 | Recipsqrt64 | RecipsqrtClamped64 | Sqrt64 => {
                let [low, high] = split(first_guess(op, join(source(slot, 0), source(slot, 1))));
                [low, high, POISON, POISON, high][slot]
            }
            _ if slot == SCALAR_SLOT => POISON,
            Mul64 | Fma64 => {
                let [a, b, c] = [0, 1, 2]
                    .map(|index| mode.double.limit(join(source(0, index), source(3, index))));
                split(if op == Mul64 {
                    mode.double.multiply(a, b)
                } else {
                    mode.double.multiply_add(a, b, c)
                })[slot % 2]
            }
            _ => {
                let [high, low] = [slot & !1, slot | 1].map(|at| [0, 1].map(|n| source(at, n)));
                pair(op, mode, high, low)?[slot % 2]
            }
        };
    }
    Ok(row)
}

fn first_guess(op: AluOp, a: f64) -> f64 {
    let result = match op {
        Recip64 | RecipClamped64 => 1.0 / a,
        Sqrt64 => libm::sqrt(a),
        _ => 1.0 / libm::sqrt(a),
    };
    let clamps = matches!(op, RecipClamped64 | RecipsqrtClamped64);
    if clamps { result.clamp(f64::MIN, f64::MAX) } else { result }
}

/// An operation in two slots, given the sources of each.
fn pair(op: AluOp, mode: &FloatMode, high: [u32; 2], low: [u32; 2]) -> Result<[u32; 2], Cause> {
    let [a, b] = [0, 1].map(|index| mode.double.limit(join(high[index], low[index])));
    let truth = |holds: bool| [if holds { u32::MAX } else { 0 }, POISON];
    Ok(match op {
        Add64 => split(mode.double.add(a, b)),
        Min64 | Max64 => split(extreme(a, b, op == Max64)),
        Fract64 => split(mode.double.add(a, -libm::floor(a))),
        Ldexp64 => split(libm::ldexp(a, high[1] as i32)),
        Sete64 => truth(a == b),
        Setne64 => truth(a != b),
        Setgt64 => truth(a > b),
        Setge64 => truth(a >= b),
        Flt64ToFlt32 => [single_word(mode.single.round(a)), POISON],
        Flt32ToFlt64 => split(mode.single.read(high[0])),
        _ => return Err(unmodelled(op)),
    })
}
