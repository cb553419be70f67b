//! The functions of angles, the exponential functions and the common ones.

use core::f64::consts::PI;

use super::call::{Call, Scalars};
use super::exact;
use super::table::{Approximation, Group, group};
use crate::error::Result;
use crate::front::glsl::language::Feature::{
    GpuShader4, GpuShader5, IntegerFunctions, IntegerMix, Integers, TrinaryMinMax,
};
use crate::front::glsl::ty::Base;
use crate::front::shared::math::{common, exponential, trigonometry};
use crate::ir::{Builder, Built, Op, Rounding, Type};

pub const TABLE: &[Group] = &[
    group! {
        folds: true, if |language, base| base.is_float() || language.has(Integers);
        Gen radians(Gen) for SINGLES => Each(|b, a| b.with_float(Op::FMul, a.x, PI / 180.0));
        Gen degrees(Gen) for SINGLES => Each(|b, a| b.with_float(Op::FMul, a.x, 180.0 / PI));
        Gen sin(Gen) for SINGLES => Each(|b, a| a.apply(b, Op::FSin));
        Gen cos(Gen) for SINGLES => Each(|b, a| a.apply(b, Op::FCos));
        Gen tan(Gen) for SINGLES => Near(&Approximation(|b, a| trigonometry::tan(b, a.x), |x, _| exact::tan(x)));
        Gen asin(Gen) for SINGLES => Near(&Approximation(|b, a| trigonometry::asin(b, a.x), |x, _| exact::asin(x)));
        Gen acos(Gen) for SINGLES => Near(&Approximation(|b, a| trigonometry::acos(b, a.x), |x, _| exact::acos(x)));
        Gen atan(Gen) for SINGLES => Near(&Approximation(|b, a| trigonometry::atan(b, a.x), |x, _| exact::atan(x)));
        Gen atan(Gen, Gen) for SINGLES => Near(&Approximation(|b, a| trigonometry::atan2(b, a.x, a.y), exact::atan2));

        Gen pow(Gen, Gen) for SINGLES => Near(&Approximation(|b, a| exponential::pow(b, a.x, a.y), exact::pow));
        Gen exp(Gen) for SINGLES => Near(&Approximation(|b, a| exponential::exp(b, a.x), |x, _| exact::exp(x)));
        Gen log(Gen) for SINGLES => Near(&Approximation(|b, a| exponential::log(b, a.x), |x, _| exact::log(x)));
        Gen exp2(Gen) for SINGLES => Each(|b, a| a.apply(b, Op::FExp2));
        Gen log2(Gen) for SINGLES => Each(|b, a| a.apply(b, Op::FLog2));
        Gen sqrt(Gen) for REALS => Each(|b, a| a.apply(b, Op::FSqrt));
        Gen inversesqrt(Gen) for REALS => Each(|b, a| a.apply(b, Op::FRsq));

        Gen abs(Gen) for REALS => Each(|b, a| b.fabs(a.x));
        Gen abs(Gen) for SIGNED => Each(|b, a| a.apply(b, Op::IAbs));
        Gen sign(Gen) for REALS => Each(|b, a| common::sign(b, a.x));
        Gen sign(Gen) for SIGNED => Each(|b, a| common::integer_sign(b, a.x));
        Gen floor(Gen) for REALS => Each(|b, a| a.apply(b, Op::FRound(Rounding::Down)));
        Gen ceil(Gen) for REALS => Each(|b, a| a.apply(b, Op::FRound(Rounding::Up)));
        Gen fract(Gen) for REALS => Each(|b, a| common::fract(b, a.x));
        Gen mod(Gen, Gen) for REALS => Each(modulo);
        Gen mod(Gen, Scalar) for REALS in Vectors => Each(modulo);
        Gen min(Gen, Gen) for NUMBERS => Each(|b, a| a.apply(b, least(a.base)));
        Gen min(Gen, Scalar) for NUMBERS in Vectors => Each(|b, a| a.apply(b, least(a.base)));
        Gen max(Gen, Gen) for NUMBERS => Each(|b, a| a.apply(b, greatest(a.base)));
        Gen max(Gen, Scalar) for NUMBERS in Vectors => Each(|b, a| a.apply(b, greatest(a.base)));
        Gen clamp(Gen, Gen, Gen) for NUMBERS => Each(clamp);
        Gen clamp(Gen, Scalar, Scalar) for NUMBERS in Vectors => Each(clamp);
        Gen mix(Gen, Gen, Gen) for REALS => Each(mix);
        Gen mix(Gen, Gen, Scalar) for REALS in Vectors => Each(mix);
        Gen step(Gen, Gen) for REALS => Each(step);
        Gen step(Scalar, Gen) for REALS in Vectors => Each(step);
        Gen smoothstep(Gen, Gen, Gen) for REALS => Each(smooth_step);
        Gen smoothstep(Scalar, Scalar, Gen) for REALS in Vectors => Each(smooth_step);
    },
    group! {
        folds: true, if |language, _| language.since(130, 300);
        Gen sinh(Gen) for SINGLES => Near(&Approximation(|b, a| exponential::sinh(b, a.x), |x, _| exact::sinh(x)));
        Gen cosh(Gen) for SINGLES => Near(&Approximation(|b, a| exponential::cosh(b, a.x), |x, _| exact::cosh(x)));
        Gen tanh(Gen) for SINGLES => Near(&Approximation(|b, a| exponential::tanh(b, a.x), |x, _| exact::tanh(x)));
        Gen asinh(Gen) for SINGLES => Near(&Approximation(|b, a| exponential::asinh(b, a.x), |x, _| exact::asinh(x)));
        Gen acosh(Gen) for SINGLES => Near(&Approximation(|b, a| exponential::acosh(b, a.x), |x, _| exact::acosh(x)));
        Gen atanh(Gen) for SINGLES => Near(&Approximation(|b, a| exponential::atanh(b, a.x), |x, _| exact::atanh(x)));
        Gen trunc(Gen) for REALS => Each(truncate);
        Gen roundEven(Gen) for REALS => Each(round);
        Gen modf(Gen, GenOut) for REALS => Pairs(|b, a| common::modf(b, a.x));
        Gen mix(Gen, Gen, GenBool) for REALS | BYTES | SHORTS | INT64 | UINT64 => Each(choose);
        GenBool isnan(Gen) for REALS => Each(|b, a| common::is_nan(b, a.x));
        GenBool isinf(Gen) for REALS => Each(|b, a| common::is_infinite(b, a.x));
    },
    group! {
        folds: true, if |language, _| language.has(Integers);
        Gen round(Gen) for REALS => Each(round);
    },
    group! {
        folds: true, if |language, _| language.has(GpuShader4);
        Gen truncate(Gen) for FLOAT => Each(truncate);
    },
    group! {
        folds: true, if |language, _| language.has(IntegerMix);
        Gen mix(Gen, Gen, GenBool) for WORDS | BOOL => Each(choose);
    },
    group! {
        folds: true, if |language, base| base != Base::Float || language.has(GpuShader5);
        Gen fma(Gen, Gen, Gen) for REALS => Each(|b, a| a.apply(b, Op::FFma));
    },
    group! {
        folds: true,
        if |language, base| base != Base::Float || language.has(IntegerFunctions);
        Gen frexp(Gen, GenIntOut) for REALS => Pairs(|b, a| common::frexp(b, a.x));
        Gen ldexp(Gen, GenInt) for REALS => Each(|b, a| common::ldexp(b, a.x, a.y));
    },
    group! {
        folds: true, if |language, _| language.has(TrinaryMinMax);
        Gen min3(Gen, Gen, Gen) for SHORTS | WORDS | SINGLES => Each(|b, a| of_three(b, a, least(a.base)));
        Gen max3(Gen, Gen, Gen) for SHORTS | WORDS | SINGLES => Each(|b, a| of_three(b, a, greatest(a.base)));
        Gen mid3(Gen, Gen, Gen) for SHORTS | WORDS | SINGLES => Each(median);
    },
    group! {
        folds: false, if |language, _| !language.is_es();
        Scalar noise1(Gen) for FLOAT => Run(noise);
        Vec2 noise2(Gen) for FLOAT => Run(noise);
        Vec3 noise3(Gen) for FLOAT => Run(noise);
        Vec4 noise4(Gen) for FLOAT => Run(noise);
    },
];

pub fn least(base: Base) -> Op {
    if base.is_float() { Op::FMin } else { Op::IMin(base.sign()) }
}

pub fn greatest(base: Base) -> Op {
    if base.is_float() { Op::FMax } else { Op::IMax(base.sign()) }
}

fn truncate(b: &mut Builder, a: &Scalars) -> Built {
    a.apply(b, Op::FRound(Rounding::Zero))
}

fn round(b: &mut Builder, a: &Scalars) -> Built {
    a.apply(b, Op::FRound(Rounding::Nearest))
}

fn modulo(b: &mut Builder, a: &Scalars) -> Built {
    common::remainder(b, a.x, a.y, Rounding::Down)
}

fn clamp(b: &mut Builder, a: &Scalars) -> Built {
    match a.base.is_float() {
        true => common::clamp(b, a.x, a.y, a.z),
        false => common::integer_clamp(b, [a.x, a.y, a.z], a.base.sign()),
    }
}

fn mix(b: &mut Builder, a: &Scalars) -> Built {
    common::mix(b, a.x, a.y, a.z)
}

fn choose(b: &mut Builder, a: &Scalars) -> Built {
    b.select(a.z, a.y, a.x)
}

fn step(b: &mut Builder, a: &Scalars) -> Built {
    common::step(b, a.x, a.y)
}

fn smooth_step(b: &mut Builder, a: &Scalars) -> Built {
    common::smooth_step(b, a.x, a.y, a.z)
}

fn of_three(b: &mut Builder, a: &Scalars, op: Op) -> Built {
    let of_two = b.emit(op, &[a.x, a.y])?;
    b.emit(op, &[of_two, a.z])
}

fn median(b: &mut Builder, a: &Scalars) -> Built {
    let (least, greatest) = (least(a.base), greatest(a.base));
    let (low, high) = (b.emit(least, &[a.x, a.y])?, b.emit(greatest, &[a.x, a.y])?);
    let capped = b.emit(least, &[high, a.z])?;
    b.emit(greatest, &[low, capped])
}

/// GLSL 4.40 defines it as zero, which is what drivers gave before.
fn noise(call: &mut Call) -> Result<()> {
    let zero = call.draft.builder.constant(Type::B32, 0)?;
    call.give(&[zero; 4][..call.result.rows() as usize])
}
