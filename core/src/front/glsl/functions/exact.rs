//! The values of built-in functions in constant expressions, in doubles, for rounding to a float.
//!
//! They are made from the few functions that the constant folder has anyway, since a library's
//! own would take 10 KiB more of a firmware's flash.

use core::f64::consts::{FRAC_PI_2, LN_2, PI};

pub use libm::exp;
use libm::{cos, log2, rint, sin, sqrt};

/// Below this, a function that starts as `x` still equals it as a float.
const TINY: f64 = 1.0 / 8192.0;

pub fn tan(x: f64) -> f64 {
    sin(x) / cos(x)
}

pub fn asin(x: f64) -> f64 {
    atan2(x, sqrt((1.0 - x) * (1.0 + x)))
}

pub fn acos(x: f64) -> f64 {
    atan2(sqrt((1.0 - x) * (1.0 + x)), x)
}

pub fn atan(x: f64) -> f64 {
    atan2(x, 1.0)
}

/// Newton's steps on the tangent, within the first eighth of the circle.
pub fn atan2(y: f64, x: f64) -> f64 {
    let is_steep = y.abs() > x.abs();
    let slope = match (y.abs(), x.abs()) {
        (0.0, 0.0) => 0.0,
        (f64::INFINITY, f64::INFINITY) => 1.0,
        (y, x) if is_steep => x / y,
        (y, x) => y / x,
    };
    let mut angle = (0..6).fold(slope, |at, _| at - (sin(at) - slope * cos(at)) * cos(at));
    if is_steep {
        angle = FRAC_PI_2 - angle;
    }
    if x.is_sign_negative() { PI - angle } else { angle }.copysign(y)
}

pub fn log(x: f64) -> f64 {
    log2(x) * LN_2
}

/// GLSL leaves a negative base undefined, and other compilers give what C does.
pub fn pow(x: f64, y: f64) -> f64 {
    let is_whole = |y: f64| rint(y) == y;
    let size = match x.abs() {
        base if base == 1.0 || y == 0.0 => 1.0,
        base => exp(y * log(base)),
    };
    match is_whole(y) {
        true if !is_whole(y / 2.0) => size.copysign(x),
        false if x < 0.0 && x.is_finite() => f64::NAN,
        _ => size,
    }
}

/// An odd function that starts as `x`, from its form for the rest of the positive numbers.
#[inline(never)]
fn odd(x: f64, positive: fn(f64) -> f64) -> f64 {
    if x.abs() < TINY { x } else { positive(x.abs()).copysign(x) }
}

pub fn sinh(x: f64) -> f64 {
    odd(x, |x| (exp(x) - exp(-x)) / 2.0)
}

pub fn cosh(x: f64) -> f64 {
    (exp(x) + exp(-x)) / 2.0
}

pub fn tanh(x: f64) -> f64 {
    odd(x, |x| 1.0 - 2.0 / (exp(2.0 * x) + 1.0))
}

pub fn asinh(x: f64) -> f64 {
    odd(x, |x| log(x + sqrt(x * x + 1.0)))
}

pub fn acosh(x: f64) -> f64 {
    log(x + sqrt(x - 1.0) * sqrt(x + 1.0))
}

pub fn atanh(x: f64) -> f64 {
    odd(x, |x| log((1.0 + x) / (1.0 - x)) / 2.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn samples(step: usize) -> impl Iterator<Item = f64> + Clone {
        let spread = (0..f32::INFINITY.to_bits()).step_by(step).map(f32::from_bits);
        let edges = [0.5, 1.0, 2.0, 3.0, 10.0, f32::INFINITY, f32::NAN];
        spread.chain(edges).flat_map(|x| [x.into(), (-x).into()])
    }

    fn is_same_float(a: f64, b: f64) -> bool {
        (a as f32).to_bits() == (b as f32).to_bits() || a.is_nan() && b.is_nan()
    }

    #[test]
    fn each_function_rounds_to_the_same_float_as_libms() {
        type Unary = fn(f64) -> f64;
        let pairs: [(Unary, Unary); _] = [
            (tan, libm::tan),
            (asin, libm::asin),
            (acos, libm::acos),
            (atan, libm::atan),
            (log, libm::log),
            (sinh, libm::sinh),
            (cosh, libm::cosh),
            (tanh, libm::tanh),
            (asinh, libm::asinh),
            (atanh, libm::atanh),
            (acosh, |x| if x < 1.0 { f64::NAN } else { libm::acosh(x) }),
        ];
        for (index, (ours, theirs)) in pairs.into_iter().enumerate() {
            for x in samples(300_007) {
                assert!(is_same_float(ours(x), theirs(x)), "function {index} of {x}");
            }
        }
        let coarse = samples(17_000_023);
        for (x, y) in coarse.clone().flat_map(|x| coarse.clone().map(move |y| (x, y))) {
            assert!(is_same_float(atan2(x, y), libm::atan2(x, y)), "atan({x}, {y})");
            assert!(is_same_float(pow(x, y), libm::pow(x, y)), "pow({x}, {y})");
        }
    }
}
