//! Powers, logarithms and the hyperbolic functions, in 32 bits.

use core::f64::consts::{LN_2, LOG2_E};

pub use super::basic::pow;
use super::common::compare;
use super::{affine, multiply_add};
use crate::ir::{Builder, Built, Comparison, Op, Value};

/// e to the power of `factor * x`.
fn exp_of_multiple(b: &mut Builder, x: Value, factor: f64) -> Built {
    let scaled = b.with_float(Op::FMul, x, factor * LOG2_E)?;
    b.emit(Op::FExp2, &[scaled])
}

pub fn exp(b: &mut Builder, x: Value) -> Built {
    exp_of_multiple(b, x, 1.0)
}

pub fn log(b: &mut Builder, x: Value) -> Built {
    let logarithm = b.emit(Op::FLog2, &[x])?;
    b.with_float(Op::FMul, logarithm, LN_2)
}

/// `exp(x) / 2 + weight * exp(-x)`
fn hyperbolic(b: &mut Builder, x: Value, weight: f64) -> Built {
    let rising = exp(b, x)?;
    let falling = exp_of_multiple(b, x, -1.0)?;
    let (half, weight) = (b.with_float(Op::FMul, rising, 0.5)?, b.f32(weight as f32)?);
    multiply_add(b, falling, weight, half)
}

pub fn sinh(b: &mut Builder, x: Value) -> Built {
    hyperbolic(b, x, -0.5)
}

pub fn cosh(b: &mut Builder, x: Value) -> Built {
    hyperbolic(b, x, 0.5)
}

/// `1 - 2 / (exp(2x) + 1)`, which stays right when the power overflows.
pub fn tanh(b: &mut Builder, x: Value) -> Built {
    let power = exp_of_multiple(b, x, 2.0)?;
    let sum = b.with_float(Op::FAdd, power, 1.0)?;
    let inverse = b.emit(Op::FRcp, &[sum])?;
    affine(b, inverse, -2.0, 1.0)
}

/// `log(x + sqrt(x * x + bias))`
fn area(b: &mut Builder, x: Value, bias: f32) -> Built {
    let bias = b.f32(bias)?;
    let square = multiply_add(b, x, x, bias)?;
    let root = b.emit(Op::FSqrt, &[square])?;
    let sum = b.fadd(x, root)?;
    log(b, sum)
}

/// Works on the magnitude, since the sum cancels for a negative `x`.
pub fn asinh(b: &mut Builder, x: Value) -> Built {
    let magnitude = b.fabs(x)?;
    let result = area(b, magnitude, 1.0)?;
    let (negative, negated) = (compare(b, Comparison::Lt, x, 0.0)?, b.fneg(result)?);
    b.select(negative, negated, result)
}

pub fn acosh(b: &mut Builder, x: Value) -> Built {
    area(b, x, -1.0)
}

pub fn atanh(b: &mut Builder, x: Value) -> Built {
    let one = b.f32(1.0)?;
    let (above, below) = (b.fadd(one, x)?, b.fsub(one, x)?);
    let ratio = b.fdiv(above, below)?;
    let logarithm = b.emit(Op::FLog2, &[ratio])?;
    b.with_float(Op::FMul, logarithm, LN_2 / 2.0)
}
