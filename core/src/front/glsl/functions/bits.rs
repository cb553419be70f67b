//! The integer functions, and those that pack numbers or reinterpret their bits.

use super::call::{Scalars, Vectors};
use super::table::{Group, group};
use crate::front::glsl::language::Feature::{
    BitEncoding, ExplicitTypes, Fp64, GpuShader5, Int64, IntegerFunctions, Packing,
};
use crate::front::shared::math::common;
use crate::front::shared::math::linear::{Components, components};
use crate::front::shared::math::packing::{self, Field};
use crate::ir::Sign::{Signed, Unsigned};
use crate::ir::{Builder, Built, Op, Type, Value};

const UNORM8: Field = Field::Normalized(Unsigned, 8);
const SNORM8: Field = Field::Normalized(Signed, 8);
const UNORM16: Field = Field::Normalized(Unsigned, 16);
const SNORM16: Field = Field::Normalized(Signed, 16);

pub const TABLE: &[Group] = &[
    group! {
        folds: true, if |language, _| language.has(IntegerFunctions);
        Gen bitfieldExtract(Gen, Int, Int) for WORDS =>
            Each(|b, a| a.apply(b, Op::BitExtract(a.base.sign())));
        Gen bitfieldInsert(Gen, Gen, Int, Int) for WORDS => Each(|b, a| a.apply(b, Op::BitInsert));
        Gen bitfieldReverse(Gen) for WORDS => Each(|b, a| a.apply(b, Op::BitReverse));
        GenInt bitCount(Gen) for WORDS => Each(|b, a| common::bit_count(b, a.x));
        GenInt findLSB(Gen) for WORDS => Each(|b, a| common::find_lsb(b, a.x));
        GenInt findMSB(Gen) for WORDS => Each(|b, a| a.apply(b, Op::FindMsb(a.base.sign())));
        Gen uaddCarry(Gen, Gen, GenOut) for UINT => Pairs(|b, a| common::add_with_carry(b, a.x, a.y));
        Gen usubBorrow(Gen, Gen, GenOut) for UINT =>
            Pairs(|b, a| common::subtract_with_borrow(b, a.x, a.y));
        Void umulExtended(Gen, Gen, GenOut, GenOut) for UINT => Pairs(high_and_low);
        Void imulExtended(Gen, Gen, GenOut, GenOut) for INT => Pairs(high_and_low);
    },
    group! {
        folds: true, if |language, _| language.has(BitEncoding) || language.has(GpuShader5);
        GenInt floatBitsToInt(Gen) for FLOAT => Each(same);
        GenUint floatBitsToUint(Gen) for FLOAT => Each(same);
        GenFloat intBitsToFloat(Gen) for INT => Each(same);
        GenFloat uintBitsToFloat(Gen) for UINT => Each(same);
    },
    group! {
        folds: true, if |language, _| language.has(Packing) || language.since(0, 300);
        Uint packSnorm2x16(Vec2) => ToScalar(|b, a| packing::pack(b, SNORM16, a.x));
        Vec2 unpackSnorm2x16(Uint) => ToVector(|b, a| unpack(b, SNORM16, a));
        Uint packHalf2x16(Vec2) => ToScalar(|b, a| packing::pack(b, Field::Half, a.x));
        Vec2 unpackHalf2x16(Uint) => ToVector(|b, a| unpack(b, Field::Half, a));
    },
    group! {
        folds: true,
        if |language, _| language.has(Packing) || language.has(GpuShader5) || language.since(0, 300);
        Uint packUnorm2x16(Vec2) => ToScalar(|b, a| packing::pack(b, UNORM16, a.x));
        Vec2 unpackUnorm2x16(Uint) => ToVector(|b, a| unpack(b, UNORM16, a));
    },
    group! {
        folds: true, if |language, _| language.has(Packing) || language.has(GpuShader5);
        Uint packUnorm4x8(Vec4) => ToScalar(|b, a| packing::pack(b, UNORM8, a.x));
        Vec4 unpackUnorm4x8(Uint) => ToVector(|b, a| unpack(b, UNORM8, a));
        Uint packSnorm4x8(Vec4) => ToScalar(|b, a| packing::pack(b, SNORM8, a.x));
        Vec4 unpackSnorm4x8(Uint) => ToVector(|b, a| unpack(b, SNORM8, a));
    },
    group! {
        folds: true, if |language, _| language.has(Fp64);
        Double packDouble2x32(Uvec2) => ToScalar(join);
        Uvec2 unpackDouble2x32(Double) => ToVector(split);
    },
    group! {
        folds: true, if |language, _| language.has(Int64);
        Int64 packInt2x32(Gen) for INT in Two => ToScalar(join);
        Gen unpackInt2x32(Int64) for INT in Two => ToVector(split);
        Uint64 packUint2x32(Uvec2) => ToScalar(join);
        Uvec2 unpackUint2x32(Uint64) => ToVector(split);
        GenInt64 bitCount(Gen) for INT64 | UINT64 => Each(wide_bit_count);
        GenInt64 doubleBitsToInt64(Gen) for DOUBLE => Each(same);
        GenUint64 doubleBitsToUint64(Gen) for DOUBLE => Each(same);
        GenDouble int64BitsToDouble(Gen) for INT64 => Each(same);
        GenDouble uint64BitsToDouble(Gen) for UINT64 => Each(same);
    },
    group! {
        folds: true, if |language, _| language.has(Int64) && language.has(ExplicitTypes);
        Int64 pack64(Gen) for INT in Two => ToScalar(join);
        Uint64 pack64(Uvec2) => ToScalar(join);
        Gen unpack32(Int64) for INT in Two => ToVector(split);
        Uvec2 unpack32(Uint64) => ToVector(split);
    },
];

pub fn same(_: &mut Builder, a: &Scalars) -> Built {
    Ok(a.x)
}

fn wide_bit_count(b: &mut Builder, a: &Scalars) -> Built {
    common::bit_count(b, a.x).and_then(|count| common::resize(b, count, Type::B64, Unsigned))
}

fn high_and_low(b: &mut Builder, a: &Scalars) -> Built<[Value; 2]> {
    common::multiply_extended(b, a.x, a.y, a.base.sign()).map(|[low, high]| [high, low])
}

fn unpack(b: &mut Builder, field: Field, a: &Vectors) -> Built<Components> {
    components(field.per_word(), |index| packing::unpack(b, field, a.x[0], index))
}

fn join(b: &mut Builder, a: &Vectors) -> Built {
    b.pack(a.x[0], a.x[1])
}

fn split(b: &mut Builder, a: &Vectors) -> Built<Components> {
    components(2, |index| if index == 0 { b.low(a.x[0]) } else { b.high(a.x[0]) })
}
