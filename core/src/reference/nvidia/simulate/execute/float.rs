//! Floating-point arithmetic.

use super::super::lanes::{Mask, WARP_SIZE};
use super::operands::SIGN;
use super::{Execution, Result};
use crate::chip::nvidia::{
    Denormals, MufuFunction, QuadSource, RangeReduction, Round, Scale, SwizzleOp,
};
use crate::reference::rounding::{DOUBLE, SINGLE};

const NAN: u32 = SINGLE.nan() as u32;
/// An angle this near a zero of the sine or cosine reduces to it: on a Switch, the cosine of the float
/// nearest to a right angle is 0.
const ANGLE_STEP: f32 = f32::EPSILON / 2.0;

#[inline]
pub fn flush(value: f32) -> f32 {
    let bits = value.to_bits();
    if bits & f32::INFINITY.to_bits() == 0 { f32::from_bits(bits & SIGN) } else { value }
}

/// The bits of a result: NaN is canonical, and saturates to 0.
#[inline]
pub fn finish(value: f32, ftz: bool, saturate: bool) -> u32 {
    let value = if ftz { flush(value) } else { value };
    match saturate {
        true if value > 0.0 => value.min(1.0).to_bits(),
        true => 0,
        false if value.is_nan() => NAN,
        false => value.to_bits(),
    }
}

fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

#[inline]
fn add(a: f32, b: f32, round: Round) -> f32 {
    match round {
        Round::Nearest => a + b,
        _ => single(SINGLE.multiply_add(a.into(), 1.0, b.into(), round)),
    }
}

/// The factors of a product in which, if asked, zero beats infinity and NaN.
#[inline]
pub fn factors<T: Copy + Default + PartialEq>(a: T, b: T, denormals: Denormals) -> (T, T) {
    let zero = T::default();
    let zero_wins = denormals == Denormals::FlushZeroWins && (a == zero || b == zero);
    if zero_wins { (zero, zero) } else { (a, b) }
}

/// The minimum or maximum, which ignores one NaN and puts -0 below +0.
#[inline]
pub fn extreme(a: f64, b: f64, minimum: bool) -> f64 {
    if b.is_nan() || !a.is_nan() && a.total_cmp(&b).is_lt() == minimum { a } else { b }
}

/// `RRO` gives a fixed-point form that only `MUFU` reads. Here it only scrambles the bits below the
/// sign, so that the pair is exact and either one alone is wrong.
fn scramble(value: f32, reduction: RangeReduction) -> f32 {
    let key = match reduction {
        RangeReduction::SinCos => 0x0155_5555,
        RangeReduction::Ex2 => 0x02aa_aaaa,
    };
    f32::from_bits(value.to_bits() ^ key)
}

fn neighbour(source: QuadSource, lane: usize) -> usize {
    let first = lane / 4 * 4;
    match source {
        QuadSource::Lane0 => first,
        QuadSource::Lane1 => first + 1,
        QuadSource::Lane2 => first + 2,
        QuadSource::Lane3 => first + 3,
        QuadSource::Horizontal => lane ^ 1,
        QuadSource::Vertical => lane ^ 2,
    }
}

fn approximate(function: MufuFunction, x: f64) -> f64 {
    match function {
        MufuFunction::Cos => libm::cos(x),
        MufuFunction::Sin => libm::sin(x),
        MufuFunction::Ex2 => libm::exp2(x),
        MufuFunction::Lg2 => libm::log2(x),
        MufuFunction::Rcp | MufuFunction::Rcp64H => 1.0 / x,
        MufuFunction::Rsq | MufuFunction::Rsq64H => 1.0 / libm::sqrt(x),
        MufuFunction::Sqrt => libm::sqrt(x),
    }
}

fn approximate_high_word(function: MufuFunction, high: u32) -> u32 {
    let flush = |x: f64| if x.is_subnormal() { libm::copysign(0.0, x) } else { x };
    let result = flush(approximate(function, flush(f64::from_bits(u64::from(high) << 32))));
    if result.is_nan() { NAN } else { (result.to_bits() >> 32) as u32 }
}

/// Whether a reciprocal and two corrections would overflow or lose bits in dividing `a` by `b`.
fn division_is_hard(a: f32, b: f32) -> bool {
    let [a, b] = [a, b].map(|value| i32::from((value.to_bits() >> 23) as u8) - 127);
    !((-102..=127).contains(&a) && (-125..=124).contains(&b) && (-124..=126).contains(&(a - b)))
}

impl Execution<'_, '_> {
    pub(super) fn singles(&self, index: usize, ftz: bool) -> Result<[f32; WARP_SIZE]> {
        let src = self.src(index);
        let keep = if src.abs { !SIGN } else { u32::MAX };
        let flip = if src.neg { SIGN } else { 0 };
        let mut values = [0.0; WARP_SIZE];
        for (value, bits) in values.iter_mut().zip(&self.word(index, 0)?) {
            let signed = f32::from_bits(bits & keep ^ flip);
            *value = if ftz { flush(signed) } else { signed };
        }
        Ok(values)
    }

    pub(super) fn doubles(&self, index: usize) -> Result<[f64; WARP_SIZE]> {
        let bits = self.pair(index)?;
        Ok(self.each(|lane| self.signed(index, f64::from_bits(bits[lane]))))
    }

    /// Applies a source's `abs` and `neg`.
    #[inline]
    pub(super) fn signed(&self, index: usize, value: f64) -> f64 {
        let src = self.src(index);
        let value = if src.abs { value.abs() } else { value };
        if src.neg { -value } else { value }
    }

    #[inline]
    fn give_single(&mut self, ftz: bool, saturate: bool, value: impl Fn(usize) -> f32) -> Result {
        let bits = self.each(|lane| finish(value(lane), ftz, saturate));
        self.write(0, &bits);
        self.flag_float(|lane| f32::from_bits(bits[lane]).into());
        Ok(())
    }

    #[inline]
    fn give_double(&mut self, value: impl Fn(usize) -> f64) -> Result {
        let canonical = |value: f64| if value.is_nan() { DOUBLE.nan() } else { value.to_bits() };
        let bits = self.each(|lane| canonical(value(lane)));
        self.write_pair(&bits);
        self.flag_float(|lane| f64::from_bits(bits[lane]));
        Ok(())
    }

    pub(super) fn fadd(&mut self, round: Round, ftz: bool, saturate: bool) -> Result {
        let (a, b) = (self.singles(0, ftz)?, self.singles(1, ftz)?);
        self.give_single(ftz, saturate, |lane| add(a[lane], b[lane], round))
    }

    pub(super) fn fmul(
        &mut self,
        round: Round,
        denormals: Denormals,
        scale: Scale,
        saturate: bool,
    ) -> Result {
        let ftz = denormals != Denormals::Keep;
        let (a, b) = (self.singles(0, ftz)?, self.singles(1, ftz)?);
        let scale = match scale {
            Scale::One => 1.0,
            Scale::Div2 => 0.5,
            Scale::Div4 => 0.25,
            Scale::Div8 => 0.125,
            Scale::Mul2 => 2.0,
            Scale::Mul4 => 4.0,
            Scale::Mul8 => 8.0,
        };
        self.give_single(ftz, saturate, |lane| {
            let (a, b) = factors(a[lane], b[lane], denormals);
            let exact = f64::from(a) * f64::from(b) * scale;
            if round == Round::Nearest { exact as f32 } else { single(SINGLE.narrow(exact, round)) }
        })
    }

    pub(super) fn ffma(&mut self, round: Round, denormals: Denormals, saturate: bool) -> Result {
        let ftz = denormals != Denormals::Keep;
        let (a, b, c) = (self.singles(0, ftz)?, self.singles(1, ftz)?, self.singles(2, ftz)?);
        self.give_single(ftz, saturate, |lane| {
            let (a, b) = factors(a[lane], b[lane], denormals);
            match round {
                Round::Nearest => libm::fmaf(a, b, c[lane]),
                _ => single(SINGLE.multiply_add(a.into(), b.into(), c[lane].into(), round)),
            }
        })
    }

    pub(super) fn fmnmx(&mut self, ftz: bool) -> Result {
        let (a, b, minimum) = (self.singles(0, ftz)?, self.singles(1, ftz)?, self.predicate(2));
        self.give_single(ftz, false, |lane| {
            extreme(a[lane].into(), b[lane].into(), minimum.contains(lane)) as f32
        })
    }

    pub(super) fn fchk(&mut self) -> Result {
        let (a, b) = (self.singles(0, false)?, self.singles(1, false)?);
        self.write_predicate(0, self.lanes.matching(|lane| division_is_hard(a[lane], b[lane])));
        Ok(())
    }

    /// The lanes that have derivatives.
    pub(super) fn differentiable(&self, ndv: bool) -> Mask {
        if ndv { Mask::ALL } else { self.lanes.whole_quads() }
    }

    pub(super) fn fswzadd(
        &mut self,
        source: Option<QuadSource>,
        ops: [SwizzleOp; 4],
        round: Round,
        ftz: bool,
        ndv: bool,
    ) -> Result {
        let (a, b) = (self.singles(0, ftz)?, self.singles(1, ftz)?);
        let a = self.each(|lane| a[source.map_or(lane, |source| neighbour(source, lane))]);
        let whole = self.differentiable(ndv);
        self.give_single(ftz, false, |lane| match ops[lane % 4] {
            _ if !whole.contains(lane) => 0.0,
            SwizzleOp::Add => add(a[lane], b[lane], round),
            SwizzleOp::BMinusA => add(-a[lane], b[lane], round),
            SwizzleOp::AMinusB => add(a[lane], -b[lane], round),
            SwizzleOp::MoveB => add(0.0, b[lane], round),
        })
    }

    pub(super) fn rro(&mut self, reduction: RangeReduction) -> Result {
        let a = self.singles(0, false)?;
        self.give(|lane| scramble(a[lane], reduction).to_bits())
    }

    pub(super) fn mufu(&mut self, function: MufuFunction, saturate: bool) -> Result {
        let a = self.singles(0, false)?;
        let reduction = match function {
            MufuFunction::Rcp64H | MufuFunction::Rsq64H => {
                return self.give(|lane| approximate_high_word(function, a[lane].to_bits()));
            }
            MufuFunction::Sin | MufuFunction::Cos => Some(RangeReduction::SinCos),
            MufuFunction::Ex2 => Some(RangeReduction::Ex2),
            _ => None,
        };
        let has_steps = self.fixed_point_angles && reduction == Some(RangeReduction::SinCos);
        self.give_single(true, saturate, |lane| {
            let x = reduction.map_or(a[lane], |reduction| scramble(a[lane], reduction));
            let y = approximate(function, flush(x).into()) as f32;
            if has_steps && x.abs() > 1.0 && y.abs() < ANGLE_STEP { 0.0 } else { y }
        })
    }

    pub(super) fn dadd(&mut self, round: Round) -> Result {
        let (a, b) = (self.doubles(0)?, self.doubles(1)?);
        self.give_double(|lane| match round {
            Round::Nearest => a[lane] + b[lane],
            _ => f64::from_bits(DOUBLE.multiply_add(a[lane], 1.0, b[lane], round)),
        })
    }

    pub(super) fn dmul(&mut self, round: Round) -> Result {
        let (a, b) = (self.doubles(0)?, self.doubles(1)?);
        self.give_double(|lane| match round {
            Round::Nearest => a[lane] * b[lane],
            _ => f64::from_bits(DOUBLE.multiply(a[lane], b[lane], round)),
        })
    }

    pub(super) fn dfma(&mut self, round: Round) -> Result {
        let (a, b, c) = (self.doubles(0)?, self.doubles(1)?, self.doubles(2)?);
        self.give_double(|lane| match round {
            Round::Nearest => libm::fma(a[lane], b[lane], c[lane]),
            _ => f64::from_bits(DOUBLE.multiply_add(a[lane], b[lane], c[lane], round)),
        })
    }

    pub(super) fn dmnmx(&mut self) -> Result {
        let (a, b, minimum) = (self.doubles(0)?, self.doubles(1)?, self.predicate(2));
        self.give_double(|lane| extreme(a[lane], b[lane], minimum.contains(lane)))
    }
}
