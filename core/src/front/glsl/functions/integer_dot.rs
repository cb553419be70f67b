//! The functions of `GL_EXT_integer_dot_product`.

use super::call::Call;
use super::table::{Group, group};
use crate::error::Result;
use crate::front::glsl::language::Feature::IntegerDotProduct;
use crate::front::shared::math::integer_dot::{bytes, dot};
use crate::ir::{Sign, Type};

pub const TABLE: &[Group] = &[group! {
    folds: false, if |language, _| language.has(IntegerDotProduct);
    Sum dotEXT(Gen, Gen) for INTEGERS in Vectors => Run(product);
    SignedSum dotEXT(Gen, GenOtherSign) for INTEGERS in Vectors => Run(product);
    Sum dotAccSatEXT(Gen, Gen, Sum) for INTEGERS in Vectors => Run(product);
    SignedSum dotAccSatEXT(Gen, GenOtherSign, SignedSum) for INTEGERS in Vectors => Run(product);
    Sum dotPacked4x8EXT(Scalar, Scalar) for WORDS => Run(product);
    Int dotPacked4x8EXT(Scalar, GenOtherSign) for WORDS => Run(product);
    Sum dotPacked4x8AccSatEXT(Scalar, Scalar, Sum) for WORDS => Run(product);
    Int dotPacked4x8AccSatEXT(Scalar, GenOtherSign, Int) for WORDS => Run(product);
}];

fn product(call: &mut Call) -> Result<()> {
    let (ty, mut x, mut y, z) = (call.ty(0), call.vector(0), call.vector(1), call.optional(2));
    let (x_sign, y_sign) = (ty.base().sign(), call.ty(1).base().sign());
    let b = &mut call.draft.builder;
    if ty.is_scalar() {
        (x, y) = (bytes(b, x[0], x_sign)?, bytes(b, y[0], y_sign)?);
    }
    let mut vectors = [(&x[..], x_sign), (&y[..], y_sign)];
    if y_sign == Sign::Signed {
        vectors.reverse();
    }
    let width = if ty.base().width() == Type::B64 { Type::B64 } else { Type::B32 };
    let sum = dot(b, width, vectors, z)?;
    call.give(&[sum])
}
