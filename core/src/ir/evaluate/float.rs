//! Floating-point arithmetic.

use super::{NAN_32, NAN_64};
use crate::ir::{Denormals, Nan, Op, Rounding};

pub(super) fn flush(x: f32) -> f32 {
    if x.is_subnormal() { 0f32.copysign(x) } else { x }
}

pub(super) fn round(x: f64, rounding: Rounding) -> f64 {
    let nearest = libm::rint(x);
    let step = match rounding {
        Rounding::Down | Rounding::Zero
            if nearest > x && (x > 0.0 || rounding == Rounding::Down) =>
        {
            -1.0
        }
        Rounding::Up | Rounding::Zero if nearest < x && (x < 0.0 || rounding == Rounding::Up) => {
            1.0
        }
        _ => return nearest,
    };
    (nearest + step).copysign(x)
}

/// The operations that never round, and so are the same at either width.
#[inline]
fn exact(op: Op, a: f64, b: f64) -> Option<f64> {
    Some(match op {
        Op::FMin | Op::FMax if a.is_nan() => b,
        Op::FMin | Op::FMax if b.is_nan() => a,
        Op::FMin => core::cmp::min_by(a, b, f64::total_cmp),
        Op::FMax => core::cmp::max_by(a, b, f64::total_cmp),
        Op::FSat if a > 0.0 => a.min(1.0),
        Op::FSat => 0.0,
        Op::FRound(rounding) => round(a, rounding),
        _ => return None,
    })
}

#[inline]
fn compare(op: Op, a: f64, b: f64) -> Option<u64> {
    let Op::FCmp(comparison, nan) = op else { return None };
    Some(a.partial_cmp(&b).map_or(nan == Nan::Passes, |order| comparison.holds(order)).into())
}

/// Exact for whole powers, and without the 4 KiB table of libm's.
fn exp2(power: f64) -> f64 {
    const PAST_EVERY_DOUBLE: f64 = 2048.0;
    let power = power.clamp(-PAST_EVERY_DOUBLE, PAST_EVERY_DOUBLE);
    let whole = round(power, Rounding::Down);
    libm::ldexp(libm::exp((power - whole) * core::f64::consts::LN_2), whole as i32)
}

/// The model of the hardware's approximations: the nearest float to the true result.
#[inline]
fn function(op: Op, a: f64) -> Option<f64> {
    Some(match op {
        Op::FRcp => 1.0 / a,
        Op::FRsq => 1.0 / libm::sqrt(a),
        Op::FSqrt => libm::sqrt(a),
        Op::FExp2 => exp2(a),
        Op::FLog2 => libm::log2(a),
        Op::FSin => libm::sin(a),
        Op::FCos => libm::cos(a),
        #[cfg(any(feature = "any-terascale", feature = "text"))]
        Op::FSinTurns => libm::sin(a * core::f64::consts::TAU),
        #[cfg(any(feature = "any-terascale", feature = "text"))]
        Op::FCosTurns => libm::cos(a * core::f64::consts::TAU),
        _ => return None,
    })
}

#[cfg(any(feature = "any-terascale", feature = "text"))]
pub(super) fn snap_to_cube(
    direction: [f32; 3],
    multiply_add: impl Fn(f32, f32, f32) -> f32,
) -> [f32; 3] {
    let [x, y, z] = direction.map(f32::abs);
    let major = if z >= x && z >= y { 2 } else { usize::from(y >= x) };
    let scale = flush(1.0 / (2.0 * direction[major]).abs());
    core::array::from_fn(|axis| match direction[axis] {
        along if axis != major => 2.0 * multiply_add(along, scale, 1.5) - 3.0,
        outward if outward < 0.0 => -1.0,
        _ => 1.0,
    })
}

#[inline]
pub(super) fn single(op: Op, args: [u64; 3], denormals: Denormals) -> Option<u64> {
    let limit = |x: f32| if denormals == Denormals::Flush { flush(x) } else { x };
    let [a, b, c] = args.map(|bits| limit(f32::from_bits(bits as u32)));
    let result = match op {
        Op::FAdd => a + b,
        Op::FMulZeroWins if a == 0.0 || b == 0.0 => 0.0,
        Op::FMul | Op::FMulZeroWins => a * b,
        Op::FFma => libm::fmaf(a, b, c),
        Op::FDiv => a / b,
        #[cfg(any(feature = "any-terascale", feature = "text"))]
        Op::CubeSnap(axis) => {
            *snap_to_cube([a, b, c], |x, y, z| flush(x * y) + z).get(usize::from(axis))?
        }
        Op::FCmp(..) => return compare(op, a.into(), b.into()),
        _ => match exact(op, a.into(), b.into()) {
            Some(result) => result as f32,
            None => flush(function(op, flush(a).into())? as f32),
        },
    };
    Some(if result.is_nan() { NAN_32 } else { limit(result).to_bits() }.into())
}

#[inline]
pub(super) fn double(op: Op, args: [u64; 3]) -> Option<u64> {
    let [a, b, c] = args.map(f64::from_bits);
    let result = match op {
        Op::FAdd => a + b,
        Op::FMul => a * b,
        Op::FFma => libm::fma(a, b, c),
        Op::FDiv => a / b,
        Op::FCmp(..) => return compare(op, a, b),
        _ => exact(op, a, b).or_else(|| function(op, a))?,
    };
    Some(if result.is_nan() { NAN_64 } else { result.to_bits() })
}

#[test]
fn powers_of_two_round_to_the_same_floats_as_libms() {
    let steps = (-160_000..130_000).map(|step| f64::from(step as f32 / 1000.0));
    for power in steps.chain([f64::INFINITY, f64::NEG_INFINITY, 1e30, -1e30]) {
        assert_eq!(exp2(power) as f32, libm::exp2(power) as f32, "{power}");
    }
    assert!(exp2(f64::NAN).is_nan());
}

#[test]
fn rounding_agrees_with_libm() {
    let sizes =
        (0..24).map(|step| f64::from(step) / 4.0).chain([1e-300, 4e15 + 0.5, 1e300, f64::INFINITY]);
    for x in sizes.flat_map(|x| [x, -x]) {
        let ours = [Rounding::Down, Rounding::Up, Rounding::Zero].map(|it| round(x, it).to_bits());
        assert_eq!(ours, [libm::floor(x), libm::ceil(x), libm::trunc(x)].map(f64::to_bits), "{x}");
    }
}
