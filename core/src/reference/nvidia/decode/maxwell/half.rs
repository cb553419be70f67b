//! Pairs of halves.

use super::IMMEDIATE_SIGN;
use super::operands::{Kind::Int, *};
use crate::chip::Isa;

const SWIZZLE: &[Part] = &[Part::Whole, Part::Single, Part::LowTwice, Part::HighTwice];
const RESULT: &[HalfResult] =
    &[HalfResult::Pair, HalfResult::Single, HalfResult::MergeLow, HalfResult::MergeHigh];

/// The place of a field that the form with only registers has somewhere else than the others.
fn place(f: &Fields, with_registers: u32, otherwise: u32) -> u32 {
    if f.sources == Sources::Registers { with_registers } else { otherwise }
}

fn swizzled(f: &Fields, source: Src, low: u32) -> Option<Src> {
    Some(source.with_part(f.pick(low, SWIZZLE)?))
}

/// Every form reads this, so it also turns away the chip that has none.
fn first(f: &Fields) -> Option<Src> {
    let low = if f.sources == Sources::LongImmediateB { 53 } else { 47 };
    swizzled(f, a(f), low).filter(|_| f.isa != Isa::Sm50)
}

fn signed_a(f: &Fields) -> Option<Src> {
    Some(first(f)?.with_neg(f.flag(43)).with_abs(f.flag(44)))
}

/// The top ten bits of each half.
fn immediate(f: &Fields) -> Src {
    let high = u32::from(f.flag(IMMEDIATE_SIGN)) << 9 | f.unsigned(30..39);
    Src::imm(high << 22 | f.unsigned(20..30) << 6)
}

/// The second source. A constant's sign and magnitude bits differ between the operations.
fn signed_b(f: &Fields, neg: u32, abs: Option<u32>) -> Option<Src> {
    Some(match f.sources {
        Sources::ImmediateB => immediate(f),
        Sources::ConstantB => {
            b(f, Int).with_neg(f.flag(neg)).with_abs(abs.is_some_and(|bit| f.flag(bit)))
        }
        _ => swizzled(f, b(f, Int), 28)?.with_neg(f.flag(31)).with_abs(f.flag(30)),
    })
}

fn saturate(f: &Fields) -> bool {
    f.flag(place(f, 32, 52))
}

/// The result's old value, which only a merge reads.
fn kept(f: &Fields, result: HalfResult) -> Src {
    if result.merges() { data(f) } else { Src::NONE }
}

pub fn hadd2(f: &Fields) -> Option<Instruction> {
    let result = f.pick(49, RESULT)?;
    let op = Op::Hadd2 { result, ftz: f.flag(39), saturate: saturate(f) };
    guarded(f, op, [d(f)], [signed_a(f)?, signed_b(f, 56, Some(54))?, kept(f, result)])
}

pub fn hadd2_32i(f: &Fields) -> Option<Instruction> {
    let op = Op::Hadd2 { result: HalfResult::Pair, ftz: f.flag(55), saturate: saturate(f) };
    guarded(f, op, [d(f)], [first(f)?.with_neg(f.flag(56)), b(f, Int)])
}

pub fn hmul2(f: &Fields) -> Option<Instruction> {
    let result = f.pick(49, RESULT)?;
    let op = Op::Hmul2 { result, denormals: f.pick(39, DENORMALS)?, saturate: saturate(f) };
    let a = match f.sources {
        Sources::ImmediateB => signed_a(f)?,
        _ => first(f)?.with_abs(f.flag(44)),
    };
    guarded(f, op, [d(f)], [a, signed_b(f, 43, Some(54))?, kept(f, result)])
}

pub fn hmul2_32i(f: &Fields) -> Option<Instruction> {
    let denormals = f.pick(55, DENORMALS)?;
    let op = Op::Hmul2 { result: HalfResult::Pair, denormals, saturate: saturate(f) };
    guarded(f, op, [d(f)], [first(f)?, b(f, Int)])
}

pub fn hfma2(f: &Fields) -> Option<Instruction> {
    let (result, denormals) = (f.pick(49, RESULT)?, f.pick(place(f, 37, 57), DENORMALS)?);
    let factor = match f.sources {
        Sources::Registers => swizzled(f, b(f, Int), 28)?.with_neg(f.flag(31)),
        Sources::ConstantC => swizzled(f, b(f, Int), 53)?.with_neg(f.flag(56)),
        _ => signed_b(f, 56, None)?,
    };
    let addend = match f.sources {
        Sources::ConstantC => c(f),
        _ => swizzled(f, c(f), place(f, 35, 53))?,
    };
    let sources = [first(f)?, factor, addend.with_neg(f.flag(place(f, 30, 51))), kept(f, result)];
    guarded(f, Op::Hfma2 { result, denormals, saturate: saturate(f) }, [d(f)], sources)
}

pub fn hfma2_32i(f: &Fields) -> Option<Instruction> {
    let denormals = f.pick(55, DENORMALS)?;
    let op = Op::Hfma2 { result: HalfResult::Pair, denormals, saturate: false };
    guarded(f, op, [d(f)], [first(f)?, b(f, Int), data(f).with_neg(f.flag(52))])
}

fn compare(f: &Fields) -> Option<FloatCompare> {
    f.pick(place(f, 35, 49), FLOAT_COMPARE)
}

pub fn hset2(f: &Fields) -> Option<Instruction> {
    let (ftz, float_result) = (f.flag(place(f, 50, 54)), f.flag(place(f, 49, 53)));
    let op = Op::Hset2 { compare: compare(f)?, combine: combine(f)?, ftz, float_result };
    guarded(f, op, [d(f)], [signed_a(f)?, signed_b(f, 56, None)?, p(f)])
}

pub fn hsetp2(f: &Fields) -> Option<Instruction> {
    let (ftz, both) = (f.flag(6), f.flag(place(f, 49, 53)));
    let op = Op::Hsetp2 { compare: compare(f)?, combine: combine(f)?, ftz, both };
    set_predicates(f, op, [signed_a(f)?, signed_b(f, 56, Some(54))?, p(f)])
}
