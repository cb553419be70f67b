//! Powers, logarithms and the hyperbolic functions, in 32 bits.

#[cfg(feature = "high-level")]
use core::f64::consts::{LN_2, LOG2_E};

#[cfg(feature = "high-level")]
use super::common::compare;
#[cfg(feature = "high-level")]
use super::{affine, multiply_add};
#[cfg(feature = "high-level")]
use crate::ir::Comparison;
use crate::ir::{Builder, Built, Op, Value};

pub fn pow(b: &mut Builder, x: Value, y: Value) -> Built {
    let known = b.body().constant(y).filter(|_| b.may_be_inexact());
    match known.map(|bits| f32::from_bits(bits as u32)) {
        Some(0.5) => b.emit(Op::FSqrt, &[x]),
        Some(1.0) => Ok(x),
        Some(2.0) => b.fmul(x, x),
        Some(exponent @ (3.0 | 4.0)) => {
            let square = b.fmul(x, x)?;
            b.fmul(square, if exponent == 3.0 { x } else { square })
        }
        _ => {
            let logarithm = b.emit(Op::FLog2, &[x])?;
            let scaled = b.fmul(logarithm, y)?;
            b.emit(Op::FExp2, &[scaled])
        }
    }
}

/// e to the power of `factor * x`.
#[cfg(feature = "high-level")]
fn exp_of_multiple(b: &mut Builder, x: Value, factor: f64) -> Built {
    let scaled = b.with_float(Op::FMul, x, factor * LOG2_E)?;
    b.emit(Op::FExp2, &[scaled])
}

#[cfg(feature = "high-level")]
pub fn exp(b: &mut Builder, x: Value) -> Built {
    exp_of_multiple(b, x, 1.0)
}

#[cfg(feature = "high-level")]
pub fn log(b: &mut Builder, x: Value) -> Built {
    let logarithm = b.emit(Op::FLog2, &[x])?;
    b.with_float(Op::FMul, logarithm, LN_2)
}

/// `exp(x) / 2 + weight * exp(-x)`
#[cfg(feature = "high-level")]
fn hyperbolic(b: &mut Builder, x: Value, weight: f64) -> Built {
    let rising = exp(b, x)?;
    let falling = exp_of_multiple(b, x, -1.0)?;
    let (half, weight) = (b.with_float(Op::FMul, rising, 0.5)?, b.f32(weight as f32)?);
    multiply_add(b, falling, weight, half)
}

#[cfg(feature = "high-level")]
pub fn sinh(b: &mut Builder, x: Value) -> Built {
    hyperbolic(b, x, -0.5)
}

#[cfg(feature = "high-level")]
pub fn cosh(b: &mut Builder, x: Value) -> Built {
    hyperbolic(b, x, 0.5)
}

/// `1 - 2 / (exp(2x) + 1)`, which stays right when the power overflows.
#[cfg(feature = "high-level")]
pub fn tanh(b: &mut Builder, x: Value) -> Built {
    let power = exp_of_multiple(b, x, 2.0)?;
    let sum = b.with_float(Op::FAdd, power, 1.0)?;
    let inverse = b.emit(Op::FRcp, &[sum])?;
    affine(b, inverse, -2.0, 1.0)
}

/// `log(x + sqrt(x * x + bias))`
#[cfg(feature = "high-level")]
fn area(b: &mut Builder, x: Value, bias: f32) -> Built {
    let bias = b.f32(bias)?;
    let square = multiply_add(b, x, x, bias)?;
    let root = b.emit(Op::FSqrt, &[square])?;
    let sum = b.fadd(x, root)?;
    log(b, sum)
}

/// Works on the magnitude, since the sum cancels for a negative `x`.
#[cfg(feature = "high-level")]
pub fn asinh(b: &mut Builder, x: Value) -> Built {
    let magnitude = b.fabs(x)?;
    let result = area(b, magnitude, 1.0)?;
    let (negative, negated) = (compare(b, Comparison::Lt, x, 0.0)?, b.fneg(result)?);
    b.select(negative, negated, result)
}

#[cfg(feature = "high-level")]
pub fn acosh(b: &mut Builder, x: Value) -> Built {
    area(b, x, -1.0)
}

#[cfg(feature = "high-level")]
pub fn atanh(b: &mut Builder, x: Value) -> Built {
    let one = b.f32(1.0)?;
    let (above, below) = (b.fadd(one, x)?, b.fsub(one, x)?);
    let ratio = b.fdiv(above, below)?;
    let logarithm = b.emit(Op::FLog2, &[ratio])?;
    b.with_float(Op::FMul, logarithm, LN_2 / 2.0)
}
