//! Single and double precision, and conversions.

use super::operands::{Kind::*, *};
use crate::chip::Isa;

fn signed_a(f: &Fields) -> Src {
    a(f).with_neg(f.flag(48)).with_abs(f.flag(46))
}

fn signed_b(f: &Fields, kind: Kind) -> Src {
    b(f, kind).with_neg(f.flag(45)).with_abs(f.flag(49))
}

fn factor_b(f: &Fields) -> Src {
    b(f, Float).with_neg(f.flag(48))
}

fn fused_sources(f: &Fields) -> [Src; 3] {
    [a(f), factor_b(f), c(f).with_neg(f.flag(49))]
}

fn set_sources(f: &Fields) -> [Src; 3] {
    let a = a(f).with_neg(f.flag(43)).with_abs(f.flag(54));
    [a, b(f, Float).with_neg(f.flag(53)).with_abs(f.flag(44)), p(f)]
}

fn setp_sources(f: &Fields) -> [Src; 3] {
    let a = a(f).with_neg(f.flag(43)).with_abs(f.flag(7));
    [a, b(f, Float).with_neg(f.flag(6)).with_abs(f.flag(44)), p(f)]
}

fn round(f: &Fields) -> Option<Round> {
    f.pick(39, ROUND)
}

fn compare(f: &Fields) -> Option<FloatCompare> {
    f.pick(48, FLOAT_COMPARE)
}

pub fn fadd(f: &Fields) -> Option<Instruction> {
    let op = Op::Fadd { round: round(f)?, ftz: f.flag(44), saturate: f.flag(50) };
    arithmetic(f, op, [signed_a(f), signed_b(f, Float)])
}

pub fn fadd32i(f: &Fields) -> Option<Instruction> {
    let op = Op::Fadd { round: Round::Nearest, ftz: f.flag(55), saturate: false };
    let a = a(f).with_neg(f.flag(56)).with_abs(f.flag(54));
    arithmetic(f, op, [a, b(f, Float).with_neg(f.flag(53)).with_abs(f.flag(57))])
}

pub fn fmul(f: &Fields) -> Option<Instruction> {
    let (denormals, scale) = (f.pick(44, DENORMALS)?, f.pick(41, SCALE)?);
    let op = Op::Fmul { round: round(f)?, denormals, scale, saturate: f.flag(50) };
    arithmetic(f, op, [a(f), factor_b(f)])
}

pub fn fmul32i(f: &Fields) -> Option<Instruction> {
    let (denormals, saturate) = (f.pick(53, DENORMALS)?, f.flag(55));
    let op = Op::Fmul { round: Round::Nearest, denormals, scale: Scale::One, saturate };
    arithmetic(f, op, [a(f), b(f, Float)])
}

pub fn ffma(f: &Fields) -> Option<Instruction> {
    let (round, denormals) = (f.pick(51, ROUND)?, f.pick(53, DENORMALS)?);
    arithmetic(f, Op::Ffma { round, denormals, saturate: f.flag(50) }, fused_sources(f))
}

pub fn ffma32i(f: &Fields) -> Option<Instruction> {
    let (denormals, saturate) = (f.pick(53, DENORMALS)?, f.flag(55));
    let op = Op::Ffma { round: Round::Nearest, denormals, saturate };
    arithmetic(f, op, [a(f).with_neg(f.flag(56)), b(f, Float), data(f).with_neg(f.flag(57))])
}

pub fn fmnmx(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Fmnmx { ftz: f.flag(44) }, [signed_a(f), signed_b(f, Float), p(f)])
}

pub fn fset(f: &Fields) -> Option<Instruction> {
    let (ftz, float_result) = (f.flag(55), f.flag(52));
    let op = Op::Fset { compare: compare(f)?, combine: combine(f)?, ftz, float_result };
    arithmetic(f, op, set_sources(f))
}

pub fn fsetp(f: &Fields) -> Option<Instruction> {
    let op = Op::Fsetp { compare: compare(f)?, combine: combine(f)?, ftz: f.flag(47) };
    set_predicates(f, op, setp_sources(f))
}

pub fn fcmp(f: &Fields) -> Option<Instruction> {
    let op = Op::Fcmp { compare: compare(f)?, ftz: f.flag(47) };
    guarded(f, op, [d(f)], [a(f), b(f, Float), c(f)])
}

pub fn fchk(f: &Fields) -> Option<Instruction> {
    const DIVIDE: u32 = 0;
    f.require(39..45, DIVIDE)?;
    guarded(f, Op::Fchk, [f.pred_dst(3)], [signed_a(f), signed_b(f, Float)])
}

pub fn fswzadd(f: &Fields) -> Option<Instruction> {
    let lanes = f.swizzle(28)?;
    let op = Op::Fswzadd { lanes, round: round(f)?, ftz: f.flag(44), ndv: f.flag(38) };
    arithmetic(f, op, [a(f), b(f, Float)])
}

pub fn mufu(f: &Fields) -> Option<Instruction> {
    let function = f.pick(20, MUFU_FUNCTION)?;
    if function == MufuFunction::Sqrt && f.isa == Isa::Sm50 {
        return None;
    }
    guarded(f, Op::Mufu { function, saturate: f.flag(50) }, [d(f)], [signed_a(f)])
}

pub fn rro(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Rro(f.pick(39, RANGE_REDUCTION)?), [d(f)], [signed_b(f, Float)])
}

pub fn dadd(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Dadd { round: round(f)? }, [signed_a(f), signed_b(f, Float)])
}

pub fn dmul(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Dmul { round: round(f)? }, [a(f), factor_b(f)])
}

pub fn dfma(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Dfma { round: f.pick(50, ROUND)? }, fused_sources(f))
}

pub fn dmnmx(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Dmnmx, [signed_a(f), signed_b(f, Float), p(f)])
}

pub fn dset(f: &Fields) -> Option<Instruction> {
    let op = Op::Dset { compare: compare(f)?, combine: combine(f)?, float_result: f.flag(52) };
    arithmetic(f, op, set_sources(f))
}

pub fn dsetp(f: &Fields) -> Option<Instruction> {
    set_predicates(f, Op::Dsetp { compare: compare(f)?, combine: combine(f)? }, setp_sources(f))
}

fn float_source(f: &Fields) -> Option<(FloatType, Src)> {
    let from = f.find(10..12, FLOAT_TYPE)?;
    Some((from, f.half_of(from, signed_b(f, Float), 41)?))
}

fn int_source(f: &Fields) -> Option<(IntType, Src)> {
    let from = f.pick(10, int_types(f.flag(13)))?;
    Some((from, signed_b(f, Int).with_part(f.part_of(from, 41)?)))
}

fn int_result(f: &Fields) -> Option<IntType> {
    f.pick(8, int_types(f.flag(12)))
}

/// No conversion joins a 64-bit type to one of 16 bits or fewer.
fn convertible(to: u32, from: u32) -> Option<()> {
    (to.max(from) < 64 || to.min(from) >= 32).then_some(())
}

pub fn f2f(f: &Fields) -> Option<Instruction> {
    let (to, (from, source)) = (f.find(8..10, FLOAT_TYPE)?, float_source(f)?);
    convertible(to.bits(), from.bits())?;
    let rounding = f.float_rounding(to, from, 39, 42)?;
    arithmetic(f, Op::F2f { to, from, rounding, ftz: f.flag(44), saturate: f.flag(50) }, [source])
}

pub fn f2i(f: &Fields) -> Option<Instruction> {
    let (to, (from, source)) = (int_result(f).filter(|to| to.bits() > 8)?, float_source(f)?);
    // The exception is a double to 16 bits, which nvdisasm reads and the Switch runs.
    if from != FloatType::F64 {
        convertible(to.bits(), from.bits())?;
    }
    if from != FloatType::F16 && f.flag(41) {
        return None;
    }
    arithmetic(f, Op::F2i { to, from, round: f.pick(39, INT_ROUND)?, ftz: f.flag(44) }, [source])
}

pub fn i2f(f: &Fields) -> Option<Instruction> {
    let (to, (from, source)) = (f.find(8..10, FLOAT_TYPE)?, int_source(f)?);
    convertible(to.bits(), from.bits())?;
    arithmetic(f, Op::I2f { to, from, round: round(f)? }, [source])
}

pub fn i2i(f: &Fields) -> Option<Instruction> {
    let (to, (from, source)) = (int_result(f)?, int_source(f)?);
    if to.bits().max(from.bits()) > 32 {
        return None;
    }
    arithmetic(f, Op::I2i { to, from, saturate: f.flag(50) }, [source])
}
