//! IEEE 754 arithmetic in all four rounding directions, which the host offers only for the nearest.
//!
//! Every operation first finds its result exactly, or with a sticky bit far below the rounding
//! position, and then rounds once.

use crate::chip::nvidia::{IntRound, Round};

/// A binary interchange format. Its values are passed as bits, in the low end of a `u64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    exponent_bits: u32,
    fraction_bits: u32,
}

pub const HALF: Format = Format { exponent_bits: 5, fraction_bits: 10 };
pub const SINGLE: Format = Format { exponent_bits: 8, fraction_bits: 23 };
pub const DOUBLE: Format = Format { exponent_bits: 11, fraction_bits: 52 };

/// The number `magnitude * 2^exponent`.
#[derive(Clone, Copy)]
struct Exact {
    negative: bool,
    magnitude: u128,
    exponent: i32,
}

impl Exact {
    /// `value` must be finite.
    fn new(value: f64) -> Self {
        let bits = value.to_bits();
        let biased = (bits >> 52 & 0x7ff) as i32;
        let hidden = u64::from(biased != 0) << 52;
        Self {
            negative: value.is_sign_negative(),
            magnitude: u128::from(bits & ((1 << 52) - 1) | hidden),
            exponent: biased.max(1) - 1075,
        }
    }

    fn times(self, other: Self) -> Self {
        Self {
            negative: self.negative != other.negative,
            magnitude: self.magnitude * other.magnitude,
            exponent: self.exponent + other.exponent,
        }
    }

    /// Moves the leading one to bit 126, which leaves room for a carry.
    fn normalized(self) -> Self {
        let shift = self.magnitude.leading_zeros() - 1;
        Self { magnitude: self.magnitude << shift, exponent: self.exponent - shift as i32, ..self }
    }

    fn plus(self, other: Self, rounding: Round) -> Self {
        // Opposite numbers cancel to +0, except when rounding down.
        let zero = Self { negative: rounding == Round::Down, magnitude: 0, exponent: 0 };
        match (self.magnitude, other.magnitude) {
            (0, 0) if self.negative != other.negative => return zero,
            (_, 0) => return self,
            (0, _) => return other,
            _ => {}
        }
        let (a, b) = (self.normalized(), other.normalized());
        let a_is_larger = (a.exponent, a.magnitude) >= (b.exponent, b.magnitude);
        let (large, small) = if a_is_larger { (a, b) } else { (b, a) };
        let aligned = shift_right_sticky(small.magnitude, large.exponent.abs_diff(small.exponent));
        let magnitude = if large.negative == small.negative {
            large.magnitude + aligned
        } else {
            large.magnitude - aligned
        };
        if magnitude == 0 { zero } else { Self { magnitude, ..large } }
    }
}

/// Shifts right, and keeps in the lowest bit whether anything was lost.
fn shift_right_sticky(value: u128, shift: u32) -> u128 {
    let kept = value.unbounded_shr(shift);
    kept | u128::from(kept.unbounded_shl(shift) != value)
}

impl Format {
    const fn sign(self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    const fn infinity(self) -> u64 {
        ((1 << self.exponent_bits) - 1) << self.fraction_bits
    }

    /// The power of two that the smallest denormal is.
    const fn least_exponent(self) -> i32 {
        2 - (1 << (self.exponent_bits - 1)) - self.fraction_bits as i32
    }

    /// The NaN that arithmetic gives.
    pub const fn nan(self) -> u64 {
        self.sign() - 1
    }

    /// The value of `bits`, which a double holds exactly.
    pub fn widen(self, bits: u64) -> f64 {
        match self {
            DOUBLE => f64::from_bits(bits),
            SINGLE => f64::from(f32::from_bits(bits as u32)),
            _ => {
                let unsigned = bits & (self.sign() - 1);
                let steps = (unsigned >> self.fraction_bits).saturating_sub(1);
                let significand = (unsigned - (steps << self.fraction_bits)) as f64;
                let magnitude = match unsigned.cmp(&self.infinity()) {
                    core::cmp::Ordering::Greater => f64::NAN,
                    core::cmp::Ordering::Equal => f64::INFINITY,
                    core::cmp::Ordering::Less => {
                        libm::scalbn(significand, self.least_exponent() + steps as i32)
                    }
                };
                if bits & self.sign() == 0 { magnitude } else { -magnitude }
            }
        }
    }

    pub fn narrow(self, value: f64, rounding: Round) -> u64 {
        if value.is_nan() {
            self.nan()
        } else if value.is_infinite() {
            self.infinity() | if value < 0.0 { self.sign() } else { 0 }
        } else {
            self.round(Exact::new(value), rounding)
        }
    }

    pub fn integer(self, value: i128, rounding: Round) -> u64 {
        let exact = Exact { negative: value < 0, magnitude: value.unsigned_abs(), exponent: 0 };
        self.round(exact, rounding)
    }

    /// `a * b + c`, rounded once.
    pub fn multiply_add(self, a: f64, b: f64, c: f64, rounding: Round) -> u64 {
        if !a.is_finite() || !b.is_finite() {
            return self.narrow(a * b + c, rounding);
        }
        if !c.is_finite() {
            return self.narrow(c, rounding);
        }
        self.round(Exact::new(a).times(Exact::new(b)).plus(Exact::new(c), rounding), rounding)
    }

    pub fn multiply(self, a: f64, b: f64, rounding: Round) -> u64 {
        // A zero of the product's own sign changes nothing in any direction.
        let zero = if a.is_sign_negative() == b.is_sign_negative() { 0.0 } else { -0.0 };
        self.multiply_add(a, b, zero, rounding)
    }

    fn round(self, exact: Exact, rounding: Round) -> u64 {
        let sign = if exact.negative { self.sign() } else { 0 };
        if exact.magnitude == 0 {
            return sign;
        }
        let leading = exact.exponent + exact.magnitude.ilog2() as i32;
        let unit = (leading - self.fraction_bits as i32).max(self.least_exponent());
        // Two bits below the unit: the half, and whether there is anything else.
        let shift = unit - 2 - exact.exponent;
        let quarters = if shift >= 0 {
            shift_right_sticky(exact.magnitude, shift.unsigned_abs())
        } else {
            exact.magnitude << shift.unsigned_abs()
        };
        let (whole, rest) = (quarters >> 2, quarters & 3);
        let outward = rounding == if exact.negative { Round::Down } else { Round::Up };
        let nearest = rounding == Round::Nearest;
        let increment = if nearest { rest + (whole & 1) > 2 } else { outward && rest != 0 };
        // The hidden bit, and any carry out of it, add themselves to the exponent field.
        let field = u128::from(unit.abs_diff(self.least_exponent())) << self.fraction_bits;
        let largest = self.infinity() - u64::from(!nearest && !outward);
        sign | (field + whole + u128::from(increment)).min(largest.into()) as u64
    }
}

pub fn round_to_integer(value: f64, rounding: IntRound) -> f64 {
    match rounding {
        IntRound::Nearest => libm::rint(value),
        IntRound::Floor => libm::floor(value),
        IntRound::Ceil => libm::ceil(value),
        IntRound::Trunc => libm::trunc(value),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Seeded bits whose exponents are often close enough to cancel.
    fn samples() -> impl Iterator<Item = [u64; 3]> {
        let mut state = 0x9e37_79b9_7f4a_7c15_u64;
        let mut next = move |mask: u64| {
            state ^= state << 13;
            state ^= state >> 7;
            state ^= state << 17;
            state & mask | !mask & 0x3ff0_0000_3f80_0000
        };
        (0..30_000).map(move |round| {
            let mask = [u64::MAX, 0x801f_ffff_80ff_ffff, 0x8030_0003_8180_0003][round % 3];
            [next(mask), next(mask), next(mask)]
        })
    }

    #[test]
    fn nearest_agrees_with_the_host() {
        for bits in samples() {
            let [a, b, c] = bits.map(f64::from_bits);
            let expected = DOUBLE.narrow(a.mul_add(b, c), Round::Zero);
            assert_eq!(DOUBLE.multiply_add(a, b, c, Round::Nearest), expected, "{bits:x?}");
            if !a.is_nan() {
                assert_eq!(SINGLE.narrow(a, Round::Nearest), (a as f32).to_bits().into());
            }
            let [a, b, c] = bits.map(|bits| f32::from_bits(bits as u32));
            let ours = SINGLE.multiply_add(a.into(), b.into(), c.into(), Round::Nearest);
            assert_eq!(ours, SINGLE.narrow(a.mul_add(b, c).into(), Round::Zero), "{bits:x?}");
        }
    }

    #[test]
    fn directions_bracket_the_exact_product() {
        for bits in samples() {
            let [a, b, _] = bits.map(|bits| SINGLE.widen(bits));
            let exact = a * b;
            if exact.is_nan() {
                continue;
            }
            let [down, up, zero] = [Round::Down, Round::Up, Round::Zero]
                .map(|rounding| SINGLE.multiply(a, b, rounding));
            assert!(SINGLE.widen(down) <= exact && exact <= SINGLE.widen(up), "{bits:x?}");
            assert_eq!(down.abs_diff(up), u64::from(SINGLE.widen(down) != exact));
            assert_eq!(zero, down.min(up));
        }
    }

    #[test]
    fn cancellation_is_negative_only_when_rounding_down() {
        assert_eq!(SINGLE.multiply_add(1.0, 1.0, -1.0, Round::Down), 0x8000_0000);
        assert_eq!(SINGLE.multiply_add(1.0, 1.0, -1.0, Round::Up), 0);
    }

    #[test]
    fn every_half_survives_widening() {
        assert_eq!(HALF.widen(0x7bff), 65504.0);
        for bits in (0..=0xffff).filter(|bits| bits & 0x7fff <= 0x7c00) {
            assert_eq!(HALF.narrow(HALF.widen(bits), Round::Up), bits);
        }
    }
}
