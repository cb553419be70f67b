//! Floats, integers, conversions and moves.

use super::operands::{Kind::*, *};
use crate::reference::nvidia::decode::fields::Signs;

fn signed_a(f: &Fields) -> Src {
    a(f).with_neg(f.flag(51)).with_abs(f.flag(49))
}

fn signed_b(f: &Fields, kind: Kind) -> Src {
    b(f, kind).with_neg(f.flag(48)).with_abs(f.flag(52))
}

fn factor_b(f: &Fields) -> Src {
    b(f, Float).with_neg(f.flag(51))
}

fn fused_sources(f: &Fields) -> [Src; 3] {
    [a(f), factor_b(f), c(f).with_neg(f.flag(52))]
}

fn compared(f: &Fields, abs_a: u32, neg_b: u32) -> [Src; 3] {
    let a = a(f).with_neg(f.flag(46)).with_abs(f.flag(abs_a));
    [a, b(f, Float).with_neg(f.flag(neg_b)).with_abs(f.flag(47)), p(f)]
}

fn set_sources(f: &Fields) -> [Src; 3] {
    compared(f, 57, 56)
}

fn setp_sources(f: &Fields) -> [Src; 3] {
    compared(f, 9, 8)
}

fn round(f: &Fields) -> Option<Round> {
    f.pick(42, ROUND)
}

fn ftz(f: &Fields) -> bool {
    f.flag(47)
}

fn saturate(f: &Fields) -> bool {
    f.flag(53)
}

fn float_compare(f: &Fields) -> Option<FloatCompare> {
    f.pick(51, FLOAT_COMPARE)
}

pub fn fadd(f: &Fields) -> Option<Instruction> {
    arithmetic(
        f,
        Op::Fadd { round: round(f)?, ftz: ftz(f), saturate: saturate(f) },
        [signed_a(f), signed_b(f, Float)],
    )
}

pub fn fadd32i(f: &Fields) -> Option<Instruction> {
    let src = [
        a(f).with_neg(f.flag(59)).with_abs(f.flag(57)),
        b(f, Float).with_neg(f.flag(56)).with_abs(f.flag(60)),
    ];
    arithmetic(f, Op::Fadd { round: Round::Nearest, ftz: f.flag(58), saturate: false }, src)
}

pub fn fmul(f: &Fields) -> Option<Instruction> {
    let (denormals, scale) = (f.pick(47, DENORMALS)?, f.pick(44, SCALE)?);
    arithmetic(
        f,
        Op::Fmul { round: round(f)?, denormals, scale, saturate: saturate(f) },
        [a(f), factor_b(f)],
    )
}

pub fn fmul32i(f: &Fields) -> Option<Instruction> {
    let (denormals, saturate) = (f.pick(56, DENORMALS)?, f.flag(58));
    arithmetic(
        f,
        Op::Fmul { round: Round::Nearest, denormals, scale: Scale::One, saturate },
        [a(f), b(f, Float)],
    )
}

pub fn ffma(f: &Fields) -> Option<Instruction> {
    let (round, denormals) = (f.pick(54, ROUND)?, f.pick(56, DENORMALS)?);
    arithmetic(f, Op::Ffma { round, denormals, saturate: saturate(f) }, fused_sources(f))
}

pub fn ffma32i(f: &Fields) -> Option<Instruction> {
    let op =
        Op::Ffma { round: Round::Nearest, denormals: f.pick(56, DENORMALS)?, saturate: f.flag(58) };
    arithmetic(f, op, [a(f).with_neg(f.flag(59)), b(f, Float), data(f).with_neg(f.flag(60))])
}

pub fn fmnmx(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Fmnmx { ftz: ftz(f) }, [signed_a(f), signed_b(f, Float), p(f)])
}

pub fn fset(f: &Fields) -> Option<Instruction> {
    let (compare, combine) = (float_compare(f)?, combine(f)?);
    arithmetic(
        f,
        Op::Fset { compare, combine, ftz: f.flag(58), float_result: f.flag(55) },
        set_sources(f),
    )
}

pub fn fsetp(f: &Fields) -> Option<Instruction> {
    set_predicates(
        f,
        Op::Fsetp { compare: float_compare(f)?, combine: combine(f)?, ftz: f.flag(50) },
        setp_sources(f),
    )
}

pub fn fcmp(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Fcmp { compare: float_compare(f)?, ftz: f.flag(50) }, [d(f)], abc(f, Float))
}

pub fn fchk(f: &Fields) -> Option<Instruction> {
    const DIVIDE: u32 = 0;
    f.require(42..48, DIVIDE)?;
    guarded(f, Op::Fchk, [f.pred_dst(5)], [signed_a(f), signed_b(f, Float)])
}

pub fn fswz(f: &Fields) -> Option<Instruction> {
    let (source, lanes) = (f.pick(44, QUAD_SOURCE)?, f.swizzle(31)?);
    arithmetic(
        f,
        Op::Fswz { source, lanes, round: round(f)?, ftz: ftz(f), ndv: f.flag(41) },
        [a(f), b(f, Float)],
    )
}

pub fn mufu(f: &Fields) -> Option<Instruction> {
    // The function's field has a fourth bit, which no function of these chips sets.
    f.require(26..27, 0)?;
    guarded(
        f,
        Op::Mufu { function: f.pick(23, &MUFU_FUNCTION[..8])?, saturate: saturate(f) },
        [d(f)],
        [signed_a(f)],
    )
}

pub fn rro(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Rro(f.pick(42, RANGE_REDUCTION)?), [d(f)], [signed_b(f, Float)])
}

pub fn dadd(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Dadd { round: round(f)? }, [signed_a(f), signed_b(f, Float)])
}

pub fn dmul(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Dmul { round: round(f)? }, [a(f), factor_b(f)])
}

pub fn dfma(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Dfma { round: f.pick(53, ROUND)? }, fused_sources(f))
}

pub fn dmnmx(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Dmnmx, [signed_a(f), signed_b(f, Float), p(f)])
}

pub fn dset(f: &Fields) -> Option<Instruction> {
    let op =
        Op::Dset { compare: float_compare(f)?, combine: combine(f)?, float_result: f.flag(55) };
    arithmetic(f, op, set_sources(f))
}

pub fn dsetp(f: &Fields) -> Option<Instruction> {
    set_predicates(
        f,
        Op::Dsetp { compare: float_compare(f)?, combine: combine(f)? },
        setp_sources(f),
    )
}

fn float_source(f: &Fields) -> Option<(FloatType, Src)> {
    let from = f.find(12..14, FLOAT_TYPE)?;
    Some((from, f.half_of(from, signed_b(f, Float), 44)?))
}

fn int_source(f: &Fields) -> Option<(IntType, Src)> {
    let from = f.pick(12, int_types(f.flag(15)))?;
    Some((from, signed_b(f, Int).with_part(f.part_of(from, 44)?)))
}

fn int_result(f: &Fields) -> Option<IntType> {
    f.pick(10, int_types(f.flag(14)))
}

pub fn f2f(f: &Fields) -> Option<Instruction> {
    let (to, (from, source)) = (f.find(10..12, FLOAT_TYPE)?, float_source(f)?);
    let rounding = f.float_rounding(to, from, 42, 45)?;
    arithmetic(f, Op::F2f { to, from, rounding, ftz: ftz(f), saturate: saturate(f) }, [source])
}

pub fn f2i(f: &Fields) -> Option<Instruction> {
    let (from, source) = float_source(f)?;
    arithmetic(
        f,
        Op::F2i { to: int_result(f)?, from, round: f.pick(42, INT_ROUND)?, ftz: ftz(f) },
        [source],
    )
}

pub fn i2f(f: &Fields) -> Option<Instruction> {
    let (from, source) = int_source(f)?;
    arithmetic(f, Op::I2f { to: f.find(10..12, FLOAT_TYPE)?, from, round: round(f)? }, [source])
}

pub fn i2i(f: &Fields) -> Option<Instruction> {
    let (from, source) = int_source(f)?;
    arithmetic(f, Op::I2i { to: int_result(f)?, from, saturate: saturate(f) }, [source])
}

pub fn mov(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Mov { lanes: f.byte(42..46) }, [d(f)], [b(f, Int)])
}

pub fn mov32i(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Mov { lanes: f.byte(14..18) }, [d(f)], [b(f, Int)])
}

pub fn sel(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Sel, [d(f)], [a(f), b(f, Int), p(f)])
}

pub fn prmt(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Prmt(f.pick(51, PERMUTE_MODE)?), [d(f)], abc(f, Int))
}

fn signed(f: &Fields) -> bool {
    f.flag(51)
}

fn extended(f: &Fields) -> bool {
    f.flag(46)
}

fn int_compare(f: &Fields) -> Option<IntCompare> {
    f.pick(52, INT_COMPARE)
}

fn inverted_pair(f: &Fields, not_a: u32, not_b: u32) -> [Src; 2] {
    [a(f).with_not(f.flag(not_a)), b(f, Int).with_not(f.flag(not_b))]
}

fn sum(f: &Fields, op: impl FnOnce(bool) -> Op) -> Option<Instruction> {
    let signs = f.signs(52, 51);
    arithmetic(
        f,
        op(signs.plus_one),
        [a(f).with_neg(signs.first), b(f, Int).with_neg(signs.second)],
    )
}

pub fn iadd(f: &Fields) -> Option<Instruction> {
    sum(f, |plus_one| Op::Iadd { saturate: saturate(f), extended: extended(f), plus_one })
}

pub fn iadd32i(f: &Fields) -> Option<Instruction> {
    let op = Op::Iadd { saturate: f.flag(57), extended: f.flag(56), plus_one: false };
    arithmetic(f, op, [a(f).with_neg(f.flag(59)), b(f, Int)])
}

pub fn iscadd(f: &Fields) -> Option<Instruction> {
    sum(f, |plus_one| Op::Iscadd { shift: f.byte(42..47), plus_one })
}

pub fn iscadd32i(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Iscadd { shift: f.byte(56..61), plus_one: false }, [a(f), b(f, Int)])
}

pub fn imul(f: &Fields) -> Option<Instruction> {
    arithmetic(
        f,
        Op::Imul { signed_a: f.flag(43), signed_b: f.flag(44), high: f.flag(42) },
        [a(f), b(f, Int)],
    )
}

pub fn imul32i(f: &Fields) -> Option<Instruction> {
    arithmetic(
        f,
        Op::Imul { signed_a: f.flag(57), signed_b: f.flag(58), high: f.flag(56) },
        [a(f), b(f, Int)],
    )
}

pub fn imad(f: &Fields) -> Option<Instruction> {
    let Signs { first, second, plus_one } = f.signs(55, 54);
    let (signed_a, signed_b, high, extended) = (signed(f), f.flag(56), f.flag(57), f.flag(52));
    let op = Op::Imad { signed_a, signed_b, high, saturate: saturate(f), extended, plus_one };
    arithmetic(f, op, [a(f).with_neg(first), b(f, Int), c(f).with_neg(second)])
}

pub fn imad32i(f: &Fields) -> Option<Instruction> {
    let Signs { first, second, plus_one } = f.signs(59, 58);
    let (signed_a, signed_b, high) = (f.flag(57), f.flag(60), f.flag(56));
    let op = Op::Imad { signed_a, signed_b, high, saturate: false, extended: false, plus_one };
    arithmetic(f, op, [a(f).with_neg(first), b(f, Int), data(f).with_neg(second)])
}

pub fn imadsp(f: &Fields) -> Option<Instruction> {
    arithmetic(f, f.imadsp(51, 56, 54)?, abc(f, Int))
}

pub fn isad(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Isad { signed: signed(f) }, abc(f, Int))
}

pub fn imnmx(f: &Fields) -> Option<Instruction> {
    arithmetic(
        f,
        Op::Imnmx { signed: signed(f), step: f.pick(46, MIN_MAX_STEP)? },
        [a(f), b(f, Int), p(f)],
    )
}

pub fn iset(f: &Fields) -> Option<Instruction> {
    let (compare, combine) = (int_compare(f)?, combine(f)?);
    let op = Op::Iset {
        compare,
        signed: signed(f),
        combine,
        extended: extended(f),
        float_result: f.flag(47),
    };
    arithmetic(f, op, [a(f), b(f, Int), p(f)])
}

pub fn isetp(f: &Fields) -> Option<Instruction> {
    let op = Op::Isetp {
        compare: int_compare(f)?,
        signed: signed(f),
        combine: combine(f)?,
        extended: extended(f),
    };
    set_predicates(f, op, [a(f), b(f, Int), p(f)])
}

pub fn icmp(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Icmp { compare: int_compare(f)?, signed: signed(f) }, [d(f)], abc(f, Int))
}

fn logic(f: &Fields, op: LogicOp, extended: bool, src: [Src; 2]) -> Option<Instruction> {
    let op = Op::Lop { op, test: ResultTest::False, extended };
    Some(guarded(f, op, [d(f), Dst::PT], src)?.with_cc(sets_cc(f)))
}

pub fn lop(f: &Fields) -> Option<Instruction> {
    logic(f, f.pick(44, LOGIC_OP)?, extended(f), inverted_pair(f, 42, 43))
}

pub fn lop32i(f: &Fields) -> Option<Instruction> {
    logic(f, f.pick(56, LOGIC_OP)?, f.flag(60), inverted_pair(f, 58, 59))
}

pub fn shl(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Shl { wrap: f.flag(42), extended: extended(f) }, [a(f), b(f, Int)])
}

pub fn shr(f: &Fields) -> Option<Instruction> {
    arithmetic(
        f,
        Op::Shr {
            signed: signed(f),
            wrap: f.flag(42),
            reverse: f.flag(43),
            extended: f.find(46..48, &[(0, false), (2, true)])?,
        },
        [a(f), b(f, Int)],
    )
}

pub fn shf<const RIGHT: bool>(f: &Fields) -> Option<Instruction> {
    let op = Op::Shf {
        right: RIGHT,
        ty: f.find(40..42, FUNNEL_TYPE)?,
        wrap: f.flag(53),
        high: f.flag(51),
        extended: f.flag(52),
    };
    let count =
        if f.sources == Sources::ImmediateB { Src::imm(f.unsigned(23..29)) } else { b(f, Int) };
    arithmetic(f, op, [a(f), count, c(f)])
}

pub fn bfe(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Bfe { signed: signed(f), reverse: f.flag(43) }, [a(f), b(f, Int)])
}

pub fn bfi(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Bfi, abc(f, Int))
}

pub fn flo(f: &Fields) -> Option<Instruction> {
    arithmetic(
        f,
        Op::Flo { signed: signed(f), shift_amount: f.flag(44) },
        [b(f, Int).with_not(f.flag(43))],
    )
}

pub fn popc(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Popc, [d(f)], inverted_pair(f, 42, 43))
}
