//! GLSL's built-in functions in terms of IR operations.
//!
//! Products and sums are separate instructions, ordered so that they fuse into chains. Whatever
//! depends on an operand being constant either changes no bit or asks `may_be_inexact` first.

pub mod basic;
#[cfg(feature = "high-level")]
pub mod common;
#[cfg(feature = "high-level")]
pub mod exponential;
#[cfg(any(feature = "spirv", all(feature = "glsl", feature = "khr-extensions")))]
pub mod integer_dot;
pub mod lanes;
#[cfg(feature = "high-level")]
pub mod linear;
#[cfg(feature = "high-level")]
pub mod narrow;
pub mod packing;
#[cfg(feature = "high-level")]
pub mod scan;
#[cfg(feature = "high-level")]
pub mod trigonometry;

use crate::ir::{Builder, Built, Value};

/// `x * y + z`
pub fn multiply_add(b: &mut Builder, x: Value, y: Value, z: Value) -> Built {
    let product = b.fmul(x, y)?;
    b.fadd(product, z)
}

/// `x * scale + bias`
#[cfg(feature = "high-level")]
fn affine(b: &mut Builder, x: Value, scale: f64, bias: f64) -> Built {
    let (scale, bias) = (b.float(b.ty(x), scale)?, b.float(b.ty(x), bias)?);
    multiply_add(b, x, scale, bias)
}
