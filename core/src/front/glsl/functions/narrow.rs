//! The functions that only numbers of 8 and 16 bits have.

use super::bits::same;
use super::call::{Call, Scalars};
use super::table::{Group, group};
use crate::error::Result;
use crate::front::glsl::language::Feature::{Float16, Int16, Int64};
use crate::front::shared::math::{common, narrow};
use crate::ir::{Builder, Built, Op, Sign, Type, Value};

pub const TABLE: &[Group] = &[
    group! {
        folds: true, if |_, _| true;
        Packed packFloat2x16(Gen) for HALF in Two => Run(regroup);
        Gen unpackFloat2x16(Packed) for HALF in Two => Run(regroup);
        Packed packInt2x16(Gen) for INT16 in Two => Run(regroup);
        Gen unpackInt2x16(Packed) for INT16 in Two => Run(regroup);
        Packed packUint2x16(Gen) for UINT16 in Two => Run(regroup);
        Gen unpackUint2x16(Packed) for UINT16 in Two => Run(regroup);
        Packed pack16(Gen) for BYTES in Two => Run(regroup);
        Packed pack32(Gen) for BYTES in Four => Run(regroup);
        Packed pack32(Gen) for SHORTS in Two => Run(regroup);
        Gen unpack8(Packed) for BYTES in Two => Run(regroup);
        Gen unpack8(Packed) for BYTES in Four => Run(regroup);
        Gen unpack16(Packed) for SHORTS in Two => Run(regroup);
        Packed packInt4x16(Gen) for INT16 in Four => Run(regroup);
        Packed packUint4x16(Gen) for UINT16 in Four => Run(regroup);
        Packed pack64(Gen) for SHORTS in Four => Run(regroup);

        Gen bitfieldExtract(Gen, Signed, Signed) for BYTES | SHORTS => Each(extract);
        Gen bitfieldInsert(Gen, Gen, Signed, Signed) for BYTES | SHORTS => Each(insert);
        Gen bitfieldReverse(Gen) for BYTES | SHORTS => Each(|b, a| a.apply(b, Op::BitReverse));
        GenSigned bitCount(Gen) for BYTES | SHORTS =>
            Each(|b, a| common::bit_count(b, a.x).and_then(|count| b.narrow(a.base.width(), count)));
        GenSigned findLSB(Gen) for BYTES | SHORTS =>
            Each(|b, a| common::find_lsb(b, a.x).and_then(|bit| b.narrow(a.base.width(), bit)));
        GenSigned findMSB(Gen) for BYTES | SHORTS =>
            Each(|b, a| a.apply(b, Op::FindMsb(a.base.sign())).and_then(|bit| b.narrow(a.base.width(), bit)));
    },
    group! {
        folds: true, if |language, _| language.has(Int64);
        Gen unpackInt4x16(Packed) for INT16 in Four => Run(regroup);
        Gen unpackUint4x16(Packed) for UINT16 in Four => Run(regroup);
        Gen unpack16(Packed) for SHORTS in Four => Run(regroup);
    },
    group! {
        folds: true, if |language, _| language.has(Float16) && language.has(Int16);
        GenInt16 halfBitsToInt16(Gen) for HALF => Each(same);
        GenInt16 float16BitsToInt16(Gen) for HALF => Each(same);
        GenUint16 halfBitsToUint16(Gen) for HALF => Each(same);
        GenUint16 float16BitsToUint16(Gen) for HALF => Each(same);
        GenHalf int16BitsToHalf(Gen) for INT16 => Each(same);
        GenHalf int16BitsToFloat16(Gen) for INT16 => Each(same);
        GenHalf uint16BitsToHalf(Gen) for UINT16 => Each(same);
        GenHalf uint16BitsToFloat16(Gen) for UINT16 => Each(same);
        Gen frexp(Gen, GenInt16Out) for HALF => Pairs(frexp);
    },
];

fn regroup(call: &mut Call) -> Result<()> {
    let (parts, to) = (call.vector(0), call.result);
    let regrouped = narrow::regroup(&mut call.draft.builder, &parts, to.base().width())?;
    call.give(&regrouped)
}

fn extract(b: &mut Builder, a: &Scalars) -> Built {
    let (offset, count) = (b.extend(a.y, Sign::Unsigned)?, b.extend(a.z, Sign::Unsigned)?);
    b.emit(Op::BitExtract(a.base.sign()), &[a.x, offset, count])
}

fn insert(b: &mut Builder, a: &Scalars) -> Built {
    let (offset, count) = (b.extend(a.z, Sign::Unsigned)?, b.extend(a.w, Sign::Unsigned)?);
    b.emit(Op::BitInsert, &[a.x, a.y, offset, count])
}

fn frexp(b: &mut Builder, a: &Scalars) -> Built<[Value; 2]> {
    let [significand, exponent] = common::frexp(b, a.x)?;
    Ok([significand, common::resize(b, exponent, Type::B16, Sign::Signed)?])
}
