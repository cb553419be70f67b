//! The geometric, matrix and relational functions.

use super::call::{Scalars, Vectors};
use super::table::{Group, group};
use crate::front::glsl::ty::Base;
use crate::front::shared::math::linear::{self, Components, components};
use crate::ir::Comparison::{self, Eq, Ge, Gt, Le, Lt, Ne};
use crate::ir::{Builder, Built, Op, Value};

pub const TABLE: &[Group] = &[
    group! {
        folds: true, if |_, _| true;
        Scalar length(Gen) for REALS => ToScalar(|b, a| linear::length(b, a.x));
        Scalar distance(Gen, Gen) for REALS => ToScalar(|b, a| linear::distance(b, a.x, a.y));
        Scalar dot(Gen, Gen) for REALS => ToScalar(|b, a| linear::dot(b, a.x, a.y));
        Gen cross(Gen, Gen) for REALS in Three => ToVector(|b, a| linear::cross(b, a.x, a.y));
        Gen normalize(Gen) for REALS => ToVector(|b, a| linear::normalize(b, a.x));
        Gen faceforward(Gen, Gen, Gen) for REALS =>
            ToVector(|b, a| linear::face_forward(b, a.x, a.y, a.z));
        Gen reflect(Gen, Gen) for REALS => ToVector(|b, a| linear::reflect(b, a.x, a.y));
        Gen refract(Gen, Gen, Scalar) for REALS =>
            ToVector(|b, a| linear::refract(b, a.x, a.y, a.z[0]));
        Gen matrixCompMult(Gen, Gen) for REALS in Matrices => Each(|b, a| b.fmul(a.x, a.y));

        GenBool lessThan(Gen, Gen) for NUMBERS in Vectors => Each(|b, a| relate(b, a, Lt));
        GenBool lessThanEqual(Gen, Gen) for NUMBERS in Vectors => Each(|b, a| relate(b, a, Le));
        GenBool greaterThan(Gen, Gen) for NUMBERS in Vectors => Each(|b, a| relate(b, a, Gt));
        GenBool greaterThanEqual(Gen, Gen) for NUMBERS in Vectors => Each(|b, a| relate(b, a, Ge));
        GenBool equal(Gen, Gen) for ALL in Vectors => Each(|b, a| relate(b, a, Eq));
        GenBool notEqual(Gen, Gen) for ALL in Vectors => Each(|b, a| relate(b, a, Ne));
        Bool any(Gen) for BOOL in Vectors => ToScalar(|b, a| reduce(b, a, Op::Or));
        Bool all(Gen) for BOOL in Vectors => ToScalar(|b, a| reduce(b, a, Op::And));
        Gen not(Gen) for BOOL in Vectors => Each(|b, a| b.not(a.x));
    },
    group! {
        folds: true, if |language, _| language.since(120, 300);
        Gen outerProduct(Column, Line) for REALS in Matrices =>
            ToVector(|b, a| linear::product(b, a.x, a.y, 1));
        Transposed transpose(Gen) for REALS in Matrices => ToVector(transpose);
    },
    group! {
        folds: true, if |language, _| language.since(140, 300);
        Gen inverse(Gen) for REALS in Squares => ToVector(|b, a| linear::inverse(b, a.x));
    },
    group! {
        folds: true, if |language, _| language.since(150, 300);
        Scalar determinant(Gen) for REALS in Squares => ToScalar(|b, a| linear::determinant(b, a.x));
    },
];

pub fn compare(b: &mut Builder, comparison: Comparison, base: Base, x: Value, y: Value) -> Built {
    match (base, comparison) {
        (Base::Bool, Ne) => b.xor(x, y),
        (Base::Bool, _) => b.xor(x, y).and_then(|differ| b.not(differ)),
        _ if base.is_float() => b.fcmp(comparison, x, y),
        (_, Eq | Ne) => b.ucmp(comparison, x, y),
        _ => b.emit(Op::ICmp(comparison, base.sign()), &[x, y]),
    }
}

fn relate(b: &mut Builder, a: &Scalars, comparison: Comparison) -> Built {
    compare(b, comparison, a.base, a.x, a.y)
}

fn reduce(b: &mut Builder, a: &Vectors, op: Op) -> Built {
    a.x[1..].iter().try_fold(a.x[0], |all, &next| b.emit(op, &[all, next]))
}

fn transpose(_: &mut Builder, a: &Vectors) -> Built<Components> {
    let (rows, columns) = (a.ty.rows() as usize, a.ty.columns() as usize);
    components(a.x.len(), |index| Ok(a.x[index % columns * rows + index / columns]))
}
