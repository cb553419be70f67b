//! The tangent and the inverse trigonometric functions, in 32 bits.
//!
//! Vulkan allows the inverses 4096 units in the last place, a relative error of 2.4e-4 at the
//! least. Each polynomial is the minimax fit for relative error on 0..1, lowest power first.

use core::f32::consts::{FRAC_PI_2, PI};

use super::common::compare;
use super::multiply_add;
use crate::ir::Comparison::{Gt, Lt};
use crate::ir::{Builder, Built, Op, Type, Value};

/// `asin(x) / x`, in powers of `sqrt(1 - |x|)`.
const ASIN: [f32; 5] = [1.570_537_3, -1.398_886, 1.415_558_6, -0.918_927_9, 0.331_882_86];
/// `acos(x) / sqrt(1 - x)`, in powers of `x`.
const ACOS: [f32; 4] = [1.570_725_4, -0.212_052_51, 0.074_093_23, -0.018_616_41];
/// `atan(x) / x`, in powers of `x * x`.
const ATAN: [f32; 5] = [0.999_97, -0.331_700_8, 0.185_215_49, -0.091_926_27, 0.023_863_25];

fn polynomial(b: &mut Builder, x: Value, coefficients: &[f32]) -> Built {
    let last = coefficients.len() - 1;
    let highest = b.f32(coefficients[last])?;
    coefficients[..last].iter().rev().try_fold(highest, |sum, &coefficient| {
        let coefficient = b.f32(coefficient)?;
        multiply_add(b, sum, x, coefficient)
    })
}

/// `sqrt(1 - |x|)`
fn root_of_complement(b: &mut Builder, x: Value) -> Built {
    let (one, magnitude) = (b.f32(1.0)?, b.fabs(x)?);
    let complement = b.fsub(one, magnitude)?;
    b.emit(Op::FSqrt, &[complement])
}

/// `whole - angle` where the condition holds.
fn mirror(b: &mut Builder, condition: Value, whole: f32, angle: Value) -> Built {
    let whole = b.f32(whole)?;
    let mirrored = b.fsub(whole, angle)?;
    b.select(condition, mirrored, angle)
}

/// Gives an angle that is not negative the sign of `x`.
fn with_sign_of(b: &mut Builder, angle: Value, x: Value) -> Built {
    let sign = b.with_integer(Op::And, x, Type::B32.sign_bit())?;
    b.or(angle, sign)
}

fn atan_up_to_one(b: &mut Builder, x: Value) -> Built {
    let square = b.fmul(x, x)?;
    let ratio = polynomial(b, square, &ATAN)?;
    b.fmul(ratio, x)
}

pub fn tan(b: &mut Builder, x: Value) -> Built {
    let (sine, cosine) = (b.emit(Op::FSin, &[x])?, b.emit(Op::FCos, &[x])?);
    b.fdiv(sine, cosine)
}

pub fn asin(b: &mut Builder, x: Value) -> Built {
    let root = root_of_complement(b, x)?;
    let ratio = polynomial(b, root, &ASIN)?;
    b.fmul(ratio, x)
}

pub fn acos(b: &mut Builder, x: Value) -> Built {
    let (root, magnitude) = (root_of_complement(b, x)?, b.fabs(x)?);
    let ratio = polynomial(b, magnitude, &ACOS)?;
    let (angle, negative) = (b.fmul(ratio, root)?, compare(b, Lt, x, 0.0)?);
    mirror(b, negative, PI, angle)
}

pub fn atan(b: &mut Builder, x: Value) -> Built {
    let magnitude = b.fabs(x)?;
    let inverse = b.emit(Op::FRcp, &[magnitude])?;
    let reduced = b.fmin(magnitude, inverse)?;
    let (angle, steep) = (atan_up_to_one(b, reduced)?, compare(b, Gt, magnitude, 1.0)?);
    let angle = mirror(b, steep, FRAC_PI_2, angle)?;
    with_sign_of(b, angle, x)
}

pub fn atan2(b: &mut Builder, y: Value, x: Value) -> Built {
    let (height, width) = (b.fabs(y)?, b.fabs(x)?);
    let (shorter, longer) = (b.fmin(height, width)?, b.fmax(height, width)?);
    let ratio = b.fdiv(shorter, longer)?;
    // Shaders expect a number at the origin, and saturating turns its NaN into 0.
    let reduced = b.emit(Op::FSat, &[ratio])?;
    let (angle, steep) = (atan_up_to_one(b, reduced)?, b.fcmp(Gt, height, width)?);
    let (angle, left) = (mirror(b, steep, FRAC_PI_2, angle)?, compare(b, Lt, x, 0.0)?);
    let angle = mirror(b, left, PI, angle)?;
    with_sign_of(b, angle, y)
}
