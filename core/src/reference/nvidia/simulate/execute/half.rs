//! Pairs of halves.
//!
//! Each lane's exact result is rounded to a half once. No test on hardware says how an inexact
//! `.F32` source or result is treated: here a source keeps all its bits, and a result is the half
//! widened, as in yuzu.

use core::array::from_fn;

use super::super::lanes::{Mask, WARP_SIZE};
use super::compare::{Relation, combined};
use super::float::factors;
use super::operands::part_shift;
use super::{Execution, Result};
use crate::chip::nvidia::{BoolOp, Denormals, FloatCompare, HalfResult, Operand, Part, Round};
use crate::reference::rounding::{HALF, SINGLE};

const HALF_BITS: u32 = 16;
const LOW_HALF: u32 = 0xffff;
const ONE: u32 = 0x3c00;

/// The low half and the high half in each lane.
type Pairs = [[f64; 2]; WARP_SIZE];

/// The low half of `bits`, with a denormal made zero if `ftz`.
pub fn half(bits: u32, ftz: bool) -> f64 {
    const EXPONENT: u32 = 0x7c00;
    const SIGN: u32 = 0x8000;
    HALF.widen((bits & if ftz && bits & EXPONENT == 0 { SIGN } else { LOW_HALF }).into())
}

/// The bits of `a * b + c`.
pub fn multiply_add([a, b, c]: [f64; 3], ftz: bool, saturate: bool) -> u32 {
    let value = half(HALF.multiply_add(a, b, c, Round::Nearest) as u32, ftz);
    let value = match saturate {
        true if value > 0.0 => value.min(1.0),
        true => 0.0,
        false => value,
    };
    HALF.narrow(value, Round::Nearest) as u32
}

pub fn packed(half: impl Fn(usize) -> u32) -> u32 {
    half(1) << HALF_BITS | half(0)
}

impl Execution<'_, '_> {
    fn halves(&self, index: usize, ftz: bool) -> Result<Pairs> {
        let src = self.src(index);
        if src.part == Part::Single || matches!(src.operand, Operand::Const { .. }) {
            return Ok(self.singles(index, ftz)?.map(|value| [value.into(); 2]));
        }
        let shifts =
            if src.part == Part::Whole { [0, HALF_BITS] } else { [part_shift(src.part); 2] };
        let words = self.word(index, 0)?;
        Ok(self
            .each(|lane| shifts.map(|shift| self.signed(index, half(words[lane] >> shift, ftz)))))
    }

    /// `terms` gives two factors and an addend, for a lane and one of its halves.
    fn give_halves(
        &mut self,
        result: HalfResult,
        ftz: bool,
        saturate: bool,
        terms: impl Fn(usize, usize) -> [f64; 3],
    ) -> Result {
        let last = self.instruction.src.iter().rposition(|src| src.operand != Operand::None);
        let old = self.word(last.unwrap_or_default(), 0)?;
        self.give(|lane| {
            let new = packed(|which| multiply_add(terms(lane, which), ftz, saturate));
            match result {
                HalfResult::Pair => new,
                HalfResult::Single => SINGLE.narrow(half(new, false), Round::Nearest) as u32,
                HalfResult::MergeLow => old[lane] & !LOW_HALF | new & LOW_HALF,
                HalfResult::MergeHigh => old[lane] & LOW_HALF | new & !LOW_HALF,
            }
        })
    }

    pub(super) fn hadd2(&mut self, result: HalfResult, ftz: bool, saturate: bool) -> Result {
        let (a, b) = (self.halves(0, ftz)?, self.halves(1, ftz)?);
        self.give_halves(result, ftz, saturate, |lane, which| [a[lane][which], 1.0, b[lane][which]])
    }

    pub(super) fn hmul2(
        &mut self,
        result: HalfResult,
        denormals: Denormals,
        saturate: bool,
    ) -> Result {
        let ftz = denormals != Denormals::Keep;
        let (a, b) = (self.halves(0, ftz)?, self.halves(1, ftz)?);
        self.give_halves(result, ftz, saturate, |lane, which| {
            let (a, b) = factors(a[lane][which], b[lane][which], denormals);
            // Adding -0 changes no product, not even the sign of a zero.
            [a, b, -0.0]
        })
    }

    pub(super) fn hfma2(
        &mut self,
        result: HalfResult,
        denormals: Denormals,
        saturate: bool,
    ) -> Result {
        let ftz = denormals != Denormals::Keep;
        let (a, b, c) = (self.halves(0, ftz)?, self.halves(1, ftz)?, self.halves(2, ftz)?);
        self.give_halves(result, ftz, saturate, |lane, which| {
            let (a, b) = factors(a[lane][which], b[lane][which], denormals);
            [a, b, c[lane][which]]
        })
    }

    /// The lanes in which the low halves pass, and those in which the high halves do.
    fn compare_halves(
        &self,
        compare: FloatCompare,
        combine: BoolOp,
        ftz: bool,
    ) -> Result<[Mask; 2]> {
        let (a, b) = (self.halves(0, ftz)?, self.halves(1, ftz)?);
        Ok(from_fn(|which| {
            let order = |lane: usize| a[lane][which].partial_cmp(&b[lane][which]);
            combined(combine, Relation::new(self.lanes, order).float(compare), self.predicate(2))
        }))
    }

    pub(super) fn hset2(
        &mut self,
        compare: FloatCompare,
        combine: BoolOp,
        ftz: bool,
        float_result: bool,
    ) -> Result {
        let holds = self.compare_halves(compare, combine, ftz)?;
        let truth = if float_result { ONE } else { LOW_HALF };
        self.give(|lane| packed(|which| if holds[which].contains(lane) { truth } else { 0 }))
    }

    pub(super) fn hsetp2(
        &mut self,
        compare: FloatCompare,
        combine: BoolOp,
        ftz: bool,
        both: bool,
    ) -> Result {
        let [low, high] = self.compare_halves(compare, combine, ftz)?;
        self.write_predicate(0, if both { low & high } else { low });
        self.write_predicate(1, if both { !(low & high) } else { high });
        Ok(())
    }
}
