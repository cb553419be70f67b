//! Moves, integer arithmetic and bit operations.

use super::operands::{Kind::*, *};

const RESULT_TEST: &[ResultTest] =
    &[ResultTest::False, ResultTest::True, ResultTest::Zero, ResultTest::NonZero];

const XMAD_ADDEND: &[XmadAddend] = {
    use XmadAddend::*;
    &[Whole, Low, High, SignFixUp, PlusShiftedB]
};

fn signed(f: &Fields) -> bool {
    f.flag(48)
}

fn compare(f: &Fields) -> Option<IntCompare> {
    f.pick(49, INT_COMPARE)
}

/// An arithmetic instruction that also writes a predicate.
fn with_predicate<const S: usize>(f: &Fields, op: Op, src: [Src; S]) -> Option<Instruction> {
    Some(guarded(f, op, [d(f), f.pred_dst(48)], src)?.with_cc(f.flag(CC)))
}

pub fn mov(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Mov { lanes: f.byte(39..43) }, [d(f)], [b(f, Int)])
}

pub fn mov32i(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Mov { lanes: f.byte(12..16) }, [d(f)], [b(f, Int)])
}

pub fn sel(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Sel, [d(f)], [a(f), b(f, Int), p(f)])
}

pub fn iadd(f: &Fields) -> Option<Instruction> {
    let signs = f.signs(49, 48);
    let op = Op::Iadd { saturate: f.flag(50), extended: f.flag(43), plus_one: signs.plus_one };
    arithmetic(f, op, [a(f).with_neg(signs.first), b(f, Int).with_neg(signs.second)])
}

pub fn iadd32i(f: &Fields) -> Option<Instruction> {
    let signs = Some(f.signs(56, 55)).filter(|signs| !signs.second)?;
    let op = Op::Iadd { saturate: f.flag(54), extended: f.flag(53), plus_one: signs.plus_one };
    arithmetic(f, op, [a(f).with_neg(signs.first), b(f, Int)])
}

pub fn iadd3(f: &Fields) -> Option<Instruction> {
    let mut src =
        [a(f).with_neg(f.flag(51)), b(f, Int).with_neg(f.flag(50)), c(f).with_neg(f.flag(49))];
    let mut shift = AddShift::None;
    if f.sources == Sources::Registers {
        shift = f.pick(37, &[AddShift::None, AddShift::Right, AddShift::Left])?;
        for (source, low) in src.iter_mut().zip([35, 33, 31]) {
            source.part = f.pick(low, &[Part::Whole, Part::H0, Part::H1])?;
        }
    }
    arithmetic(f, Op::Iadd3 { shift, extended: f.flag(48) }, src)
}

pub fn iscadd(f: &Fields) -> Option<Instruction> {
    let signs = f.signs(49, 48);
    let op = Op::Iscadd { shift: f.byte(39..44), plus_one: signs.plus_one };
    arithmetic(f, op, [a(f).with_neg(signs.first), b(f, Int).with_neg(signs.second)])
}

pub fn iscadd32i(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Iscadd { shift: f.byte(53..58), plus_one: false }, [a(f), b(f, Int)])
}

pub fn lea(f: &Fields) -> Option<Instruction> {
    let op = Op::Lea { shift: f.byte(39..44), high: false, extended: f.flag(46) };
    with_predicate(f, op, [a(f).with_neg(f.flag(45)), b(f, Int)])
}

pub fn lea_high(f: &Fields) -> Option<Instruction> {
    let (shift, neg, extended) = match f.sources {
        Sources::Registers => (f.byte(28..33), f.flag(37), f.flag(38)),
        _ => (f.byte(51..56), f.flag(56), f.flag(57)),
    };
    with_predicate(
        f,
        Op::Lea { shift, high: true, extended },
        [a(f).with_neg(neg), b(f, Int), c(f)],
    )
}

pub fn imul(f: &Fields) -> Option<Instruction> {
    let op = Op::Imul { signed_a: f.flag(40), signed_b: f.flag(41), high: f.flag(39) };
    arithmetic(f, op, [a(f), b(f, Int)])
}

pub fn imul32i(f: &Fields) -> Option<Instruction> {
    let op = Op::Imul { signed_a: f.flag(54), signed_b: f.flag(55), high: f.flag(53) };
    arithmetic(f, op, [a(f), b(f, Int)])
}

pub fn imad(f: &Fields) -> Option<Instruction> {
    let signs = f.signs(52, 51);
    let op = Op::Imad {
        signed_a: f.flag(48),
        signed_b: f.flag(53),
        high: f.flag(54),
        saturate: f.flag(50),
        extended: f.flag(49),
        plus_one: signs.plus_one,
    };
    arithmetic(f, op, [a(f).with_neg(signs.first), b(f, Int), c(f).with_neg(signs.second)])
}

pub fn imad32i(f: &Fields) -> Option<Instruction> {
    let signs = f.signs(56, 55);
    let op = Op::Imad {
        signed_a: f.flag(54),
        signed_b: f.flag(57),
        high: f.flag(53),
        saturate: false,
        extended: false,
        plus_one: signs.plus_one,
    };
    arithmetic(f, op, [a(f).with_neg(signs.first), b(f, Int), data(f).with_neg(signs.second)])
}

pub fn xmad(f: &Fields) -> Option<Instruction> {
    let half =
        |source: Src, bit| source.with_part(if f.flag(bit) { Part::H1 } else { Part::Whole });
    let (b, shift_product, merge) = match f.sources {
        Sources::Registers => (half(b(f, Int), 35), f.flag(36), f.flag(37)),
        Sources::ImmediateB => (Src::imm(f.unsigned(20..36)), f.flag(36), f.flag(37)),
        Sources::ConstantB => (half(b(f, Int), 52), f.flag(55), f.flag(56)),
        _ => (half(b(f, Int), 52), false, false),
    };
    let (addend, extended) = match f.sources {
        Sources::Registers | Sources::ImmediateB => (f.pick(50, XMAD_ADDEND)?, f.flag(38)),
        _ => (f.pick(50, &XMAD_ADDEND[..4])?, f.flag(54)),
    };
    let (signed_a, signed_b) = (f.flag(48), f.flag(49));
    let op = Op::Xmad { signed_a, signed_b, shift_product, merge, addend, extended };
    arithmetic(f, op, [half(a(f), 53), b, c(f)])
}

pub fn imnmx(f: &Fields) -> Option<Instruction> {
    let op = Op::Imnmx { signed: signed(f), step: f.pick(43, MIN_MAX_STEP)? };
    arithmetic(f, op, [a(f), b(f, Int), p(f)])
}

pub fn iset(f: &Fields) -> Option<Instruction> {
    let (compare, combine) = (compare(f)?, combine(f)?);
    let (extended, float_result) = (f.flag(43), f.flag(44));
    let op = Op::Iset { compare, signed: signed(f), combine, extended, float_result };
    arithmetic(f, op, [a(f), b(f, Int), p(f)])
}

pub fn isetp(f: &Fields) -> Option<Instruction> {
    let (compare, combine) = (compare(f)?, combine(f)?);
    let op = Op::Isetp { compare, signed: signed(f), combine, extended: f.flag(43) };
    set_predicates(f, op, [a(f), b(f, Int), p(f)])
}

pub fn icmp(f: &Fields) -> Option<Instruction> {
    guarded(
        f,
        Op::Icmp { compare: compare(f)?, signed: signed(f) },
        [d(f)],
        [a(f), b(f, Int), c(f)],
    )
}

pub fn lop(f: &Fields) -> Option<Instruction> {
    let (op, test) = (f.pick(41, LOGIC_OP)?, f.pick(44, RESULT_TEST)?);
    let src = [a(f).with_not(f.flag(39)), b(f, Int).with_not(f.flag(40))];
    with_predicate(f, Op::Lop { op, test, extended: f.flag(43) }, src)
}

pub fn lop32i(f: &Fields) -> Option<Instruction> {
    let op = Op::Lop { op: f.pick(53, LOGIC_OP)?, test: ResultTest::False, extended: f.flag(57) };
    let src = [a(f).with_not(f.flag(55)), b(f, Int).with_not(f.flag(56))];
    Some(guarded(f, op, [d(f), Dst::PT], src)?.with_cc(f.flag(LONG_CC)))
}

pub fn lop3(f: &Fields) -> Option<Instruction> {
    let op =
        Op::Lop3 { table: f.byte(28..36), test: f.pick(36, RESULT_TEST)?, extended: f.flag(38) };
    with_predicate(f, op, [a(f), b(f, Int), c(f)])
}

pub fn lop3_wide(f: &Fields) -> Option<Instruction> {
    let extended = f.flag(if f.sources == Sources::ImmediateB { 57 } else { 56 });
    let op = Op::Lop3 { table: f.byte(48..56), test: ResultTest::False, extended };
    Some(guarded(f, op, [d(f), Dst::PT], [a(f), b(f, Int), c(f)])?.with_cc(f.flag(CC)))
}

pub fn shl(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Shl { wrap: f.flag(39), extended: f.flag(43) }, [a(f), b(f, Int)])
}

pub fn shr(f: &Fields) -> Option<Instruction> {
    let extended = f.find(43..45, &[(0, false), (2, true)])?;
    let op = Op::Shr { signed: signed(f), wrap: f.flag(39), reverse: f.flag(40), extended };
    arithmetic(f, op, [a(f), b(f, Int)])
}

pub fn shf<const RIGHT: bool>(f: &Fields) -> Option<Instruction> {
    let ty = f.find(37..39, FUNNEL_TYPE)?;
    let op = Op::Shf { right: RIGHT, ty, wrap: f.flag(50), high: f.flag(48), extended: f.flag(49) };
    let count = match f.sources {
        Sources::ImmediateB => Src::imm(f.unsigned(20..26)),
        _ => b(f, Int),
    };
    arithmetic(f, op, [a(f), count, c(f)])
}

pub fn bfe(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Bfe { signed: signed(f), reverse: f.flag(40) }, [a(f), b(f, Int)])
}

pub fn bfi(f: &Fields) -> Option<Instruction> {
    arithmetic(f, Op::Bfi, [a(f), b(f, Int), c(f)])
}

pub fn flo(f: &Fields) -> Option<Instruction> {
    let op = Op::Flo { signed: signed(f), shift_amount: f.flag(41) };
    arithmetic(f, op, [b(f, Int).with_not(f.flag(40))])
}

pub fn popc(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Popc, [d(f)], [b(f, Int).with_not(f.flag(40))])
}

pub fn prmt(f: &Fields) -> Option<Instruction> {
    f.require(51..52, 0)?;
    guarded(f, Op::Prmt(f.pick(48, PERMUTE_MODE)?), [d(f)], [a(f), b(f, Int), c(f)])
}
