//! Arithmetic under the fields of `SQ_PGM_RESOURCES_2`, on Evergreen and Cayman.
//!
//! Transcendental operations, `CUBE`, `MAX4` and interpolation are modelled as if the fields were not there.

use super::arithmetic::{NAN, SIGN, extreme, one_if};
use super::{POISON, unmodelled};
use crate::chip::nvidia::Round;
use crate::chip::terascale::AluOp::{self, *};
use crate::chip::terascale::OutputScale;
use crate::reference::rounding::{DOUBLE, Format, HALF, SINGLE};
use crate::reference::world::Cause;

/// How floats of one width are treated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Precision {
    format: Format,
    rounding: Round,
    keeps_denormals: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatMode {
    pub single: Precision,
    pub double: Precision,
}

impl Precision {
    const fn new(format: Format, truncates: bool, keeps_denormals: bool) -> Self {
        let rounding = if truncates { Round::Zero } else { Round::Nearest };
        Self { format, rounding, keeps_denormals }
    }

    /// A number of this format as the arithmetic sees it, or leaves it.
    pub fn limit(self, x: f64) -> f64 {
        let least =
            if self.format == SINGLE { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
        if !self.keeps_denormals && x.abs() < least { 0f64.copysign(x) } else { x }
    }

    fn settle(self, bits: u64) -> f64 {
        self.limit(self.format.widen(bits))
    }

    pub fn round(self, x: f64) -> f64 {
        self.settle(self.format.narrow(x, self.rounding))
    }

    pub fn multiply_add(self, a: f64, b: f64, c: f64) -> f64 {
        self.settle(self.format.multiply_add(a, b, c, self.rounding))
    }

    pub fn add(self, a: f64, b: f64) -> f64 {
        self.multiply_add(a, 1.0, b)
    }

    pub fn multiply(self, a: f64, b: f64) -> f64 {
        self.settle(self.format.multiply(a, b, self.rounding))
    }

    fn product(self, a: f64, b: f64, ieee: bool) -> f64 {
        if !ieee && (a == 0.0 || b == 0.0) { 0.0 } else { self.multiply(a, b) }
    }

    pub fn read(self, word: u32) -> f64 {
        self.settle(word.into())
    }
}

/// The word of a number that a single holds exactly.
pub fn single_word(x: f64) -> u32 {
    if x.is_nan() { NAN } else { (x as f32).to_bits() }
}

impl FloatMode {
    pub const USUAL: Self = Self::new([false; 2], [false, true]);

    /// Each pair is for singles, then for doubles.
    pub const fn new(truncates: [bool; 2], keeps_denormals: [bool; 2]) -> Self {
        Self {
            single: Precision::new(SINGLE, truncates[0], keeps_denormals[0]),
            double: Precision::new(DOUBLE, truncates[1], keeps_denormals[1]),
        }
    }

    pub fn has_usual_singles(&self) -> bool {
        self.single == Self::USUAL.single
    }

    /// `None` for an operation that the mode does not change.
    pub fn compute(&self, op: AluOp, words: [u32; 3]) -> Result<Option<u32>, Cause> {
        let it = self.single;
        let [a, b, c] = words.map(|word| it.read(word));
        let choose = |holds: bool| words[if holds { 1 } else { 2 }];
        let all = |holds: bool| u32::from(holds).wrapping_neg();
        Ok(Some(match op {
            Add => single_word(it.add(a, b)),
            Mul | MulIeee => single_word(it.product(a, b, op == MulIeee)),
            Muladd | MuladdIeee => single_word(it.add(it.product(a, b, op == MuladdIeee), c)),
            Fma => single_word(it.multiply_add(a, b, c)),
            Max => single_word(if a >= b { a } else { b }),
            Min => single_word(if a < b { a } else { b }),
            MaxDx10 | MinDx10 => single_word(extreme(a, b, op == MaxDx10)),
            Fract => single_word(it.add(a, -libm::floor(a))),
            Ceil => single_word(libm::ceil(a)),
            Floor => single_word(libm::floor(a)),
            Cnde => choose(a == 0.0),
            Cndgt => choose(a > 0.0),
            Cndge => choose(a >= 0.0),
            Sete | Kille | PredSetne => one_if(a == b),
            Setne | Killne | PredSete => one_if(a != b),
            Setgt | Killgt => one_if(a > b),
            Setge | Killge => one_if(a >= b),
            PredSetgt => one_if(a > b) ^ one_if(true),
            PredSetge => one_if(a >= b) ^ one_if(true),
            SeteDx10 => all(a == b),
            SetneDx10 => all(a != b),
            SetgtDx10 => all(a > b),
            SetgeDx10 => all(a >= b),
            FltToIntFloor => libm::floor(a) as i32 as u32,
            IntToFlt => single_word(it.round(words[0].cast_signed().into())),
            UintToFlt => single_word(it.round(words[0].into())),
            Flt32ToFlt16 if a.is_nan() => !SIGN >> 16,
            Flt32ToFlt16 => HALF.narrow(a, it.rounding) as u32,
            MuladdM2 | MuladdM4 | MuladdD2 | MuladdIeeeM2 | MuladdIeeeM4 | MuladdIeeeD2 => {
                return Err(unmodelled(format_args!("{op} under this float mode")));
            }
            _ => return Ok(None),
        }))
    }

    pub fn dot(&self, a: [u32; 4], b: [u32; 4], ieee: bool) -> u32 {
        let it = self.single;
        let products = (0..4).map(|slot| it.product(it.read(a[slot]), it.read(b[slot]), ieee));
        products.reduce(|sum, next| it.add(sum, next)).map_or(POISON, single_word)
    }

    /// No source says what an output modifier does in another mode than the usual.
    pub fn modify(&self, result: u32, scale: OutputScale) -> Result<u32, Cause> {
        if scale != OutputScale::None {
            return Err(unmodelled("an output modifier under this float mode"));
        }
        let x = self.single.read(result);
        Ok(single_word(if x > 0.0 { x.min(1.0) } else { 0.0 }))
    }
}
