//! Fermi's 32-bit forms, apart from those of the video operations.

use super::operands::*;
use crate::reference::nvidia::decode::Form;

/// Each row is a reader, a mask, and the values that a word has under it.
macro_rules! forms {
    ($($read:path, $mask:literal: $($bits:literal),+;)*) => {
        &[$($(Form { bits: $bits, mask: $mask, sources: Sources::Registers, read: $read },)+)*]
    };
}

pub const FORMS: &[Form] = forms! {
    miscellaneous, 0x3ff: 0x008;
    shift, 0x3ff: 0x208;
    i2i, 0x1ff: 0x018;
    mov_immediate, 0x1ff: 0x118;
    mov, 0xff: 0x28;
    convert, 0x1ef: 0x088;
    fmul, 0xff: 0xa8;
    isetp, 0x7f: 0x48;
    ipa, 0x7f: 0x09;
    fadd, 0x7f: 0x49;
    fsetp, 0x7f: 0x59;
    attribute, 0x2f: 0x29;
    transfer, 0x2e: 0x0a;
    imul, 0x3f: 0x2a;
    iadd, 0x3f: 0x2c;
    ldc, 0x1f: 0x1c;
    imad, 0x1f: 0x0d;
    lop, 0x1f: 0x1d;
    ffma, 0x0f: 0x0e;
    control, 0x1f: 0x1f;
};

fn plain<const S: usize>(f: &Fields, op: Op, src: [Src; S]) -> Option<Instruction> {
    only_guarded(f, op, [d(f)], src)
}

fn set_predicate<const S: usize>(f: &Fields, op: Op, src: [Src; S]) -> Option<Instruction> {
    only_guarded(f, op, [f.pred_dst(17), Dst::PT], src)
}

/// The field at `low` is a register, or a word of the bank that the two bits at `selector` choose.
fn register_or_constant(f: &Fields, selector: u32, low: u32) -> Src {
    let bank = f.find(selector..selector + 2, &[(1, 0), (2, 1), (3, 16)]);
    bank.map_or_else(
        || register(f, low),
        |bank| Src::constant(bank, f.unsigned(low..low + 6) as u16 * 4),
    )
}

fn second(f: &Fields) -> Src {
    register_or_constant(f, 8, 26)
}

/// Eight bits: six where a second register would be, and two more on top.
fn small_number(f: &Fields) -> i32 {
    f.signed(8..10) << 6 | f.unsigned(26..32) as i32
}

/// Eight bits, of which the low two are apart.
fn offset(f: &Fields) -> i32 {
    f.signed(26..32) << 2 | f.unsigned(8..10) as i32
}

fn second_or_number(f: &Fields) -> Src {
    if f.flag(7) { Src::imm(small_number(f) as u32) } else { second(f) }
}

fn miscellaneous(f: &Fields) -> Option<Instruction> {
    if f.flag(31) {
        let op = Op::Mufu { function: f.pick(26, &MUFU_FUNCTION[..8])?, saturate: false };
        return f.require(29..30, 0).and(plain(f, op, [a(f).with_abs(f.flag(30))]));
    }
    let combine = BoolOp::And;
    match f.unsigned(28..31) {
        0 if !f.flag(27) => only_guarded(f, Op::Nop, [], []),
        1 if !f.flag(27) => {
            set_predicate(f, Op::Csetp { condition: f.pick(20, CONDITION)?, combine }, [Src::PT])
        }
        1 => {
            let second = Src::pred(f.byte(14..17)).with_not(f.flag(24));
            set_predicate(
                f,
                Op::Psetp { op: f.pick(25, BOOL_OP)?, combine },
                [f.pred_src(20), second, Src::PT],
            )
        }
        4 => plain(f, Op::S2r(SpecialReg(f.byte(20..28))), []),
        5 => {
            let barrier = if f.flag(26) { Src::imm(f.unsigned(20..24)) } else { a(f) };
            let mode = f.pick(27, &[BarrierMode::Sync, BarrierMode::Arrive])?;
            only_guarded(f, Op::Bar(mode), [], [barrier, Src::imm(0), Src::PT])
        }
        7 => plain(f, Op::Rro(f.pick(26, RANGE_REDUCTION)?), [a(f)]),
        _ => None,
    }
}

fn shift(f: &Fields) -> Option<Instruction> {
    let (wrap, extended) = (false, false);
    let op = if f.flag(31) {
        Op::Shr { signed: true, wrap, reverse: false, extended }
    } else {
        Op::Shl { wrap, extended }
    };
    plain(f, op, [a(f), Src::imm(f.unsigned(26..31))])
}

fn conversion(f: &Fields, op: Op) -> Option<Instruction> {
    let source = register(f, 26).with_neg(f.flag(22)).with_abs(f.flag(25));
    Some(plain(f, op, [source])?.with_cc(f.flag(23)))
}

fn i2i(f: &Fields) -> Option<Instruction> {
    let ty = |wide, signed| int_types(f.flag(signed))[1 + usize::from(f.flag(wide))];
    conversion(f, Op::I2i { to: ty(21, 20), from: ty(24, 9), saturate: false })
}

fn convert(f: &Fields) -> Option<Instruction> {
    let (float, ftz) = (FloatType::F32, false);
    let int = || if f.flag(24) { IntType::S32 } else { IntType::U32 };
    let f2f = |rounding| Op::F2f { to: float, from: float, rounding, ftz, saturate: f.flag(24) };
    conversion(
        f,
        match (f.flag(4), f.flag(9)) {
            (false, false) => Op::I2f { to: float, from: int(), round: f.pick(20, ROUND)? },
            (false, true) => Op::F2i { to: int(), from: float, round: f.pick(20, INT_ROUND)?, ftz },
            (true, false) => f2f(FloatRounding::Precision(Round::Nearest)),
            (true, true) => f2f(FloatRounding::Integer(f.pick(20, INT_ROUND)?)),
        },
    )
}

fn mov_immediate(f: &Fields) -> Option<Instruction> {
    let bits = if f.flag(9) { f.unsigned(20..32) << 20 } else { f.signed(20..32) as u32 };
    plain(f, Op::MOV, [Src::imm(bits)])
}

fn mov(f: &Fields) -> Option<Instruction> {
    plain(f, Op::MOV, [register_or_constant(f, 8, 20)])
}

fn fmul(f: &Fields) -> Option<Instruction> {
    let op = Op::Fmul {
        round: Round::Nearest,
        denormals: Denormals::Keep,
        scale: Scale::One,
        saturate: false,
    };
    plain(f, op, [a(f), second(f)])
}

fn fadd(f: &Fields) -> Option<Instruction> {
    let op = Op::Fadd { round: Round::Nearest, ftz: false, saturate: false };
    plain(f, op, [a(f).with_neg(f.flag(7)), second(f)])
}

/// The multiply-adds have their addend where the guard would be.
fn ffma(f: &Fields) -> Option<Instruction> {
    let op = Op::Ffma { round: Round::Nearest, denormals: Denormals::Keep, saturate: false };
    let (b, c) = if f.flag(5) {
        f.find(6..8, &[(1, ()), (2, ()), (3, ())])?;
        (register(f, 26), register_or_constant(f, 6, 8))
    } else {
        (register_or_constant(f, 6, 26), register(f, 8))
    };
    Some(Instruction::new(op, [d(f)], [a(f), b.with_neg(f.flag(4)), c]))
}

fn imad(f: &Fields) -> Option<Instruction> {
    let (signed_a, signed_b) = (f.flag(5), f.flag(5));
    let op = Op::Imad {
        signed_a,
        signed_b,
        high: false,
        saturate: false,
        extended: false,
        plus_one: false,
    };
    Some(Instruction::new(op, [d(f)], [a(f), register_or_constant(f, 6, 26), register(f, 8)]))
}

fn imul(f: &Fields) -> Option<Instruction> {
    plain(
        f,
        Op::Imul { signed_a: f.flag(6), signed_b: f.flag(6), high: false },
        [a(f), second_or_number(f)],
    )
}

fn iadd(f: &Fields) -> Option<Instruction> {
    let op = Op::Iadd { saturate: false, extended: false, plus_one: false };
    plain(f, op, [a(f).with_neg(f.flag(6)), second_or_number(f)])
}

fn lop(f: &Fields) -> Option<Instruction> {
    let op = Op::Lop { op: f.pick(5, LOGIC_OP)?, test: ResultTest::False, extended: false };
    only_guarded(f, op, [d(f), Dst::PT], [a(f), second_or_number(f)])
}

fn isetp(f: &Fields) -> Option<Instruction> {
    let op = Op::Isetp {
        compare: f.pick(14, INT_COMPARE)?,
        signed: true,
        combine: BoolOp::And,
        extended: false,
    };
    set_predicate(f, op, [a(f), second_or_number(f), Src::PT])
}

fn fsetp(f: &Fields) -> Option<Instruction> {
    let compare = FLOAT_COMPARE[(f.unsigned(14..17) << 1 | f.unsigned(7..8)) as usize];
    set_predicate(
        f,
        Op::Fsetp { compare, combine: BoolOp::And, ftz: false },
        [a(f), second(f), Src::PT],
    )
}

fn attribute_offset(f: &Fields, low: u32) -> u16 {
    (f.unsigned(low..low + 6) << 2 | f.unsigned(8..10)) as u16 * 4
}

fn ipa(f: &Fields) -> Option<Instruction> {
    let mode = f.pick(7, &[Interpolation::Multiply, Interpolation::ShadeModel])?;
    let op =
        Op::Ipa { offset: attribute_offset(f, 26), mode, at: SampleAt::Default, saturate: false };
    plain(f, op, [Src::RZ, a(f), Src::RZ])
}

fn attribute(f: &Fields) -> Option<Instruction> {
    let (offset, words) = (attribute_offset(f, 20) as i16, f.byte(6..8) + 1);
    let attributes = Attributes { offset, words, output: false, patch: false };
    if f.flag(4) {
        only_guarded(f, Op::Ast(attributes), [], [Src::RZ, register(f, 26), data(f)])
    } else {
        plain(f, Op::Ald(attributes), [Src::RZ, register(f, 26)])
    }
}

fn transfer(f: &Fields) -> Option<Instruction> {
    let (space, wide) = match (f.flag(0), f.flag(6)) {
        (true, wide) => (Space::Generic, wide),
        (false, true) => (Space::Shared, false),
        (false, false) => (Space::Local, false),
    };
    let size = f.pick(7, &[Size::B32, Size::B64])?;
    let access = Access {
        space,
        size,
        cache: Cache::Default,
        wide,
        offset: offset(f) * size.bytes() as i32,
    };
    if f.flag(4) {
        only_guarded(f, Op::St(access), [], [a(f), data(f)])
    } else {
        plain(f, Op::Ld { access, uniform: false }, [a(f)])
    }
}

fn ldc(f: &Fields) -> Option<Instruction> {
    let op = Op::Ldc { size: Size::B32, indexing: ConstIndexing::Offset };
    plain(f, op, [a(f), Src::constant(f.byte(5..8), (offset(f) * 4) as u16)])
}

fn control(f: &Fields) -> Option<Instruction> {
    use Breakpoint::*;
    const BYTES: i32 = 4;
    let target = |bits| [f.target_at(BYTES + f.signed(bits) * BYTES)];
    let condition = || f.pick(5, CONDITION);
    match f.unsigned(28..32) {
        0..4 => only_guarded(
            f,
            Op::Bra { condition: condition()?, uniform: f.flag(28), limit: f.flag(29) },
            [],
            target(14..28),
        ),
        4 => Some(Instruction::new(Op::Ssy, [], target(14..28))),
        5 => Some(Instruction::new(Op::Cal { no_increment: !f.flag(5) }, [], target(6..28))),
        8 if f.flag(27) => only_guarded(f, Op::Exit(condition()?), [], []),
        8 => {
            let op =
                Op::Bpt { mode: f.pick(5, &[Drain, Call, Pause, Trap])?, code: f.unsigned(7..27) };
            Some(Instruction::new(op, [], []))
        }
        9 if !f.flag(27) => only_guarded(f, Op::Ret(condition()?), [], []),
        _ => None,
    }
}
