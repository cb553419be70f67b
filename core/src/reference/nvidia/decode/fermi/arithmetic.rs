//! Floats, integers, conversions and moves.

use super::operands::{Kind::*, *};

fn signed_a(f: &Fields) -> Src {
    a(f).with_neg(f.flag(9)).with_abs(f.flag(7))
}

fn signed_b(f: &Fields, kind: Kind) -> Option<Src> {
    Some(b(f, kind)?.with_neg(f.flag(8)).with_abs(f.flag(6)))
}

fn float_pair(f: &Fields) -> Option<[Src; 2]> {
    Some([signed_a(f), signed_b(f, Float)?])
}

fn floats_and_predicate(f: &Fields) -> Option<[Src; 3]> {
    Some([signed_a(f), signed_b(f, Float)?, p(f)])
}

fn fused_sources(f: &Fields) -> [Src; 3] {
    let ([a, b, c], product) = (abc(f, Float), f.flag(9));
    [a.with_neg(product && is_long(f)), b.with_neg(product && !is_long(f)), c.with_neg(f.flag(8))]
}

fn round(f: &Fields) -> Option<Round> {
    if is_long(f) { Some(Round::Nearest) } else { f.pick(55, ROUND) }
}

fn float_compare(f: &Fields) -> Option<FloatCompare> {
    f.pick(55, FLOAT_COMPARE)
}

pub fn fadd(f: &Fields) -> Option<Instruction> {
    arithmetic(
        f,
        Op::Fadd { round: round(f)?, ftz: f.flag(5), saturate: f.flag(49) },
        float_pair(f)?,
    )
}

pub fn fadd32i(f: &Fields) -> Option<Instruction> {
    arithmetic(
        f,
        Op::Fadd { round: round(f)?, ftz: f.flag(5), saturate: false },
        [signed_a(f), b(f, Float)?],
    )
}

fn multiply(f: &Fields, scale: Scale, neg: bool) -> Option<Instruction> {
    let op =
        Op::Fmul { round: round(f)?, denormals: f.pick(6, DENORMALS)?, scale, saturate: f.flag(5) };
    arithmetic(f, op, [a(f), b(f, Float)?.with_neg(neg)])
}

pub fn fmul(f: &Fields) -> Option<Instruction> {
    multiply(f, f.pick(49, SCALE)?, f.flag(57))
}

pub fn fmul32i(f: &Fields) -> Option<Instruction> {
    multiply(f, Scale::One, false)
}

pub fn ffma(f: &Fields) -> Option<Instruction> {
    let op = Op::Ffma { round: round(f)?, denormals: f.pick(6, DENORMALS)?, saturate: f.flag(5) };
    arithmetic(f, op, fused_sources(f))
}

pub fn fmnmx(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Fmnmx { ftz: f.flag(5) }, floats_and_predicate(f)?)
}

pub fn fset(f: &Fields) -> Option<Instruction> {
    let (compare, combine) = (float_compare(f)?, combine(f)?);
    arithmetic(
        f,
        Op::Fset { compare, combine, ftz: f.flag(59), float_result: f.flag(5) },
        floats_and_predicate(f)?,
    )
}

pub fn fsetp(f: &Fields) -> Option<Instruction> {
    let op = Op::Fsetp { compare: float_compare(f)?, combine: combine(f)?, ftz: f.flag(59) };
    set_predicates(f, op, floats_and_predicate(f)?)
}

pub fn fcmp(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Fcmp { compare: float_compare(f)?, ftz: f.flag(5) }, [d(f)], abc(f, Float))
}

pub fn fswz(f: &Fields) -> Option<Instruction> {
    let (source, lanes) = (f.pick(6, QUAD_SOURCE)?, f.swizzle(32)?);
    let op = Op::Fswz { source, lanes, round: round(f)?, ftz: f.flag(5), ndv: f.flag(9) };
    arithmetic(f, op, [a(f), register(f, 26)])
}

pub fn rro(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Rro(f.pick(5, RANGE_REDUCTION)?), [d(f)], [signed_b(f, Float)?])
}

pub fn mufu(f: &Fields) -> Option<Instruction> {
    let op = Op::Mufu { function: f.pick(26, &MUFU_FUNCTION[..8])?, saturate: f.flag(5) };
    guarded(f, op, [d(f)], [signed_a(f)])
}

pub fn dadd(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Dadd { round: round(f)? }, float_pair(f)?)
}

pub fn dmul(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Dmul { round: round(f)? }, [a(f), b(f, Float)?.with_neg(f.flag(9))])
}

pub fn dfma(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Dfma { round: round(f)? }, fused_sources(f))
}

pub fn dmnmx(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Dmnmx, floats_and_predicate(f)?)
}

pub fn dset(f: &Fields) -> Option<Instruction> {
    let op = Op::Dset { compare: float_compare(f)?, combine: combine(f)?, float_result: f.flag(5) };
    arithmetic(f, op, floats_and_predicate(f)?)
}

pub fn dsetp(f: &Fields) -> Option<Instruction> {
    set_predicates(
        f,
        Op::Dsetp { compare: float_compare(f)?, combine: combine(f)? },
        floats_and_predicate(f)?,
    )
}

fn float_source(f: &Fields) -> Option<(FloatType, Src)> {
    let from = f.find(23..25, FLOAT_TYPE)?;
    Some((from, f.half_of(from, signed_b(f, Float)?, 56)?))
}

fn int_source(f: &Fields) -> Option<(IntType, Src)> {
    let from = f.pick(23, int_types(f.flag(9)))?;
    Some((from, signed_b(f, Int)?.with_part(f.part_of(from, 55)?)))
}

fn int_result(f: &Fields) -> Option<IntType> {
    f.pick(20, int_types(f.flag(7)))
}

pub fn f2f(f: &Fields) -> Option<Instruction> {
    let (to, (from, source)) = (f.find(20..22, FLOAT_TYPE)?, float_source(f)?);
    let rounding = f.float_rounding(to, from, 49, 7)?;
    arithmetic(f, Op::F2f { to, from, rounding, ftz: f.flag(55), saturate: f.flag(5) }, [source])
}

pub fn f2i(f: &Fields) -> Option<Instruction> {
    let (from, source) = float_source(f)?;
    arithmetic(
        f,
        Op::F2i { to: int_result(f)?, from, round: f.pick(49, INT_ROUND)?, ftz: f.flag(55) },
        [source],
    )
}

pub fn i2f(f: &Fields) -> Option<Instruction> {
    let (from, source) = int_source(f)?;
    arithmetic(
        f,
        Op::I2f { to: f.find(20..22, FLOAT_TYPE)?, from, round: f.pick(49, ROUND)? },
        [source],
    )
}

pub fn i2i(f: &Fields) -> Option<Instruction> {
    let (from, source) = int_source(f)?;
    arithmetic(f, Op::I2i { to: int_result(f)?, from, saturate: f.flag(5) }, [source])
}

pub fn mov(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Mov { lanes: f.byte(5..9) }, [d(f)], [b(f, Int)?])
}

pub fn sel(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Sel, [d(f)], [a(f), b(f, Int)?, p(f)])
}

pub fn prmt(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Prmt(f.pick(5, PERMUTE_MODE)?), [d(f)], abc(f, Int))
}

fn signed(f: &Fields) -> bool {
    f.flag(5)
}

/// The field is as wide as a float's, but integers are never unordered, so its top bit is idle.
fn int_compare(f: &Fields) -> Option<IntCompare> {
    f.pick(55, INT_COMPARE)
}

fn inverted_pair(f: &Fields) -> Option<[Src; 2]> {
    Some([a(f).with_not(f.flag(9)), b(f, Int)?.with_not(f.flag(8))])
}

pub fn iadd(f: &Fields) -> Option<Instruction> {
    let signs = f.signs(9, 8);
    let op = Op::Iadd { saturate: f.flag(5), extended: f.flag(6), plus_one: signs.plus_one };
    arithmetic(f, op, [a(f).with_neg(signs.first), b(f, Int)?.with_neg(signs.second)])
}

pub fn iscadd(f: &Fields) -> Option<Instruction> {
    let signs = f.signs(56, 55);
    let op = Op::Iscadd { shift: f.byte(5..10), plus_one: signs.plus_one };
    arithmetic(f, op, [a(f).with_neg(signs.first), b(f, Int)?.with_neg(signs.second)])
}

pub fn iscadd32i(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Iscadd { shift: f.byte(5..10), plus_one: false }, [a(f), b(f, Int)?])
}

pub fn imul(f: &Fields) -> Option<Instruction> {
    arithmetic(
        f,
        Op::Imul { signed_a: f.flag(7), signed_b: f.flag(5), high: f.flag(6) },
        [a(f), b(f, Int)?],
    )
}

pub fn imad(f: &Fields) -> Option<Instruction> {
    let (signs, [a, b, c]) = (f.signs(9, 8), abc(f, Int));
    let op = Op::Imad {
        signed_a: f.flag(7),
        signed_b: f.flag(5),
        high: f.flag(6),
        saturate: !is_long(f) && f.flag(56),
        extended: !is_long(f) && f.flag(55),
        plus_one: signs.plus_one,
    };
    arithmetic(f, op, [a.with_neg(signs.first), b, c.with_neg(signs.second)])
}

pub fn imadsp(f: &Fields) -> Option<Instruction> {
    only_on(f, Isa::Sm30)?;
    arithmetic(f, f.imadsp(7, 5, 55)?, abc(f, Int))
}

pub fn isad(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Isad { signed: signed(f) }, abc(f, Int))
}

pub fn imnmx(f: &Fields) -> Option<Instruction> {
    arithmetic(
        f,
        Op::Imnmx { signed: signed(f), step: f.pick(6, MIN_MAX_STEP)? },
        [a(f), b(f, Int)?, p(f)],
    )
}

pub fn iset(f: &Fields) -> Option<Instruction> {
    let (compare, combine) = (int_compare(f)?, combine(f)?);
    let op = Op::Iset {
        compare,
        signed: signed(f),
        combine,
        extended: f.flag(6),
        float_result: f.flag(7),
    };
    arithmetic(f, op, [a(f), b(f, Int)?, p(f)])
}

pub fn isetp(f: &Fields) -> Option<Instruction> {
    let op = Op::Isetp {
        compare: int_compare(f)?,
        signed: signed(f),
        combine: combine(f)?,
        extended: f.flag(6),
    };
    set_predicates(f, op, [a(f), b(f, Int)?, p(f)])
}

pub fn icmp(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Icmp { compare: int_compare(f)?, signed: signed(f) }, [d(f)], abc(f, Int))
}

pub fn lop(f: &Fields) -> Option<Instruction> {
    let op = Op::Lop { op: f.pick(6, LOGIC_OP)?, test: ResultTest::False, extended: f.flag(5) };
    Some(guarded(f, op, [d(f), Dst::PT], inverted_pair(f)?)?.with_cc(sets_cc(f)))
}

pub fn shl(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Shl { wrap: f.flag(9), extended: f.flag(6) }, [a(f), b(f, Int)?])
}

pub fn shr(f: &Fields) -> Option<Instruction> {
    let op =
        Op::Shr { signed: signed(f), wrap: f.flag(9), reverse: f.flag(8), extended: f.flag(7) };
    arithmetic(f, op, [a(f), b(f, Int)?])
}

pub fn bfe(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Bfe { signed: signed(f), reverse: f.flag(8) }, [a(f), b(f, Int)?])
}

pub fn bfi(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Bfi, abc(f, Int))
}

pub fn flo(f: &Fields) -> Option<Instruction> {
    arithmetic(
        f,
        Op::Flo { signed: signed(f), shift_amount: f.flag(6) },
        [b(f, Int)?.with_not(f.flag(8))],
    )
}

pub fn popc(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Popc, [d(f)], inverted_pair(f)?)
}
