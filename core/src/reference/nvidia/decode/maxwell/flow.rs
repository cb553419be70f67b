//! Predicates, operations across a warp, and control flow.

use super::operands::*;

fn three_predicates(f: &Fields) -> [Src; 3] {
    [f.pred_src(12), f.pred_src(29), p(f)]
}

pub fn pset(f: &Fields) -> Option<Instruction> {
    let op = Op::Pset { op: f.pick(24, BOOL_OP)?, combine: combine(f)?, float_result: f.flag(44) };
    arithmetic(f, op, three_predicates(f))
}

pub fn psetp(f: &Fields) -> Option<Instruction> {
    set_predicates(
        f,
        Op::Psetp { op: f.pick(24, BOOL_OP)?, combine: combine(f)? },
        three_predicates(f),
    )
}

pub fn cset(f: &Fields) -> Option<Instruction> {
    let condition = f.pick(8, CONDITION)?;
    arithmetic(f, Op::Cset { condition, combine: combine(f)?, float_result: f.flag(44) }, [p(f)])
}

pub fn csetp(f: &Fields) -> Option<Instruction> {
    set_predicates(f, Op::Csetp { condition: f.pick(8, CONDITION)?, combine: combine(f)? }, [p(f)])
}

pub fn p2r(f: &Fields) -> Option<Instruction> {
    let op = Op::P2r { flags: f.pick(40, FLAGS)?, byte: f.pick(41, BYTES)? };
    guarded(f, op, [d(f)], [a(f), b(f, Kind::Int)])
}

pub fn r2p(f: &Fields) -> Option<Instruction> {
    guarded(
        f,
        Op::R2p(f.pick(40, FLAGS)?),
        [],
        [a(f).with_part(f.pick(41, BYTES)?), b(f, Kind::Int)],
    )
}

pub fn s2r(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::S2r(SpecialReg(f.byte(20..28))), [d(f)], [])
}

pub fn cs2r(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Cs2r(SpecialReg(f.byte(20..28))), [d(f)], [])
}

pub fn vote(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Vote(f.pick(48, VOTE_MODE)?), [d(f), f.pred_dst(45)], [p(f)])
}

pub fn shfl(f: &Fields) -> Option<Instruction> {
    let lane = if f.flag(28) { Src::imm(f.unsigned(20..25)) } else { f.register(20) };
    let bounds = if f.flag(29) { Src::imm(f.unsigned(34..47)) } else { c(f) };
    guarded(f, Op::Shfl(f.pick(30, SHUFFLE_MODE)?), [d(f), f.pred_dst(48)], [a(f), lane, bounds])
}

fn condition(f: &Fields) -> Option<Condition> {
    f.pick(0, CONDITION)
}

/// The operations that name a target. Those that push one have no guard.
pub fn transfer(f: &Fields) -> Option<Instruction> {
    let constant = || f.flag(5).then(|| f.far_constant(36, 20));
    let relative = || constant().unwrap_or_else(|| f.relative_target(20..44));
    let absolute = || constant().unwrap_or_else(|| Src::imm(f.unsigned(20..52)));
    let push = |op, target| Some(Instruction::new(op, [], [target]));
    let (uniform, limit, no_increment) = (|| f.flag(7), || f.flag(6), || !f.flag(6));
    match f.unsigned(52..56) {
        0x0 => {
            let op = Op::Jmx { condition: condition(f)?, limit: limit() };
            guarded(f, op, [], [a(f), absolute()])
        }
        0x1 => {
            let op = Op::Jmp { condition: condition(f)?, uniform: uniform(), limit: limit() };
            guarded(f, op, [], [absolute()])
        }
        0x4 => {
            let op = Op::Bra { condition: condition(f)?, uniform: uniform(), limit: limit() };
            guarded(f, op, [], [relative()])
        }
        0x5 => {
            let op = Op::Brx { condition: condition(f)?, limit: limit() };
            guarded(
                f,
                op,
                [],
                [a(f), constant().unwrap_or_else(|| Src::imm(f.signed(20..44) as u32))],
            )
        }
        0x2 => push(Op::Jcal { no_increment: no_increment() }, absolute()),
        0x6 => push(Op::Cal { no_increment: no_increment() }, relative()),
        0x7 => push(Op::Pret { no_increment: no_increment() }, relative()),
        0x9 => push(Op::Ssy, relative()),
        0xa => push(Op::Pbk, relative()),
        0xb => push(Op::Pcnt, relative()),
        _ => None,
    }
}

/// The operations that take lanes out of the active mask, and their neighbours.
pub fn leave(f: &Fields) -> Option<Instruction> {
    let conditional = |op: fn(Condition) -> Op| guarded(f, op(condition(f)?), [], []);
    let unguarded = |op| Some(Instruction::new(op, [], []));
    match f.unsigned(52..56) {
        0x0 => {
            const RELEASE_REFERENCE: u32 = 0;
            f.require(5..6, RELEASE_REFERENCE)?;
            conditional(Op::Exit)
        }
        0x2 => conditional(Op::Ret),
        0x3 => conditional(Op::Kil),
        0x4 => conditional(Op::Brk),
        0x5 => conditional(Op::Cont),
        0x7 => unguarded(Op::Sam),
        0x8 => unguarded(Op::Ram),
        0xa => {
            let mode = f.pick(6, BREAKPOINT)?;
            unguarded(Op::Bpt { mode, code: f.unsigned(20..40) })
        }
        _ => None,
    }
}

pub fn sync(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Sync(condition(f)?), [], [])
}

pub fn bar(f: &Fields) -> Option<Instruction> {
    let mode = f.barrier_mode(32, p(f))?;
    let barrier = if f.flag(44) { Src::imm(f.unsigned(8..16)) } else { a(f) };
    let threads = if f.flag(43) { Src::imm(f.unsigned(20..32)) } else { f.register(20) };
    guarded(f, Op::Bar(mode), [], [barrier, threads, p(f)])
}

pub fn b2r(f: &Fields) -> Option<Instruction> {
    const RESULT: u32 = 1;
    f.require(32..34, RESULT)?;
    guarded(f, Op::B2r, [d(f), f.pred_dst(45)], []).filter(|_| a(f) == Src::RZ)
}

pub fn depbar(f: &Fields) -> Option<Instruction> {
    let at_most = f.flag(29).then(|| (f.byte(26..29), f.byte(20..26)));
    if at_most.is_some_and(|(barrier, _)| barrier >= Control::BARRIERS) {
        return None;
    }
    guarded(f, Op::Depbar { mask: f.byte(0..6), at_most }, [], [])
}

pub fn nop(f: &Fields) -> Option<Instruction> {
    const NO_TRIGGER: u32 = 0;
    f.require(13..14, NO_TRIGGER)?;
    f.require(20..36, 0)?;
    f.unconditional(8).and(guarded(f, Op::Nop, [], []))
}
