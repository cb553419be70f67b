//! Predicates, operations across a warp, and control flow.

use super::operands::*;

fn predicate_logic(f: &Fields) -> Option<(BoolOp, BoolOp, [Src; 3])> {
    Some((f.pick(27, BOOL_OP)?, combine(f)?, [f.pred_src(14), f.pred_src(32), p(f)]))
}

pub fn pset(f: &Fields) -> Option<Instruction> {
    let (op, combine, src) = predicate_logic(f)?;
    arithmetic(f, Op::Pset { op, combine, float_result: f.flag(47) }, src)
}

pub fn psetp(f: &Fields) -> Option<Instruction> {
    let (op, combine, src) = predicate_logic(f)?;
    set_predicates(f, Op::Psetp { op, combine }, src)
}

pub fn cset(f: &Fields) -> Option<Instruction> {
    let condition = f.pick(10, CONDITION)?;
    arithmetic(f, Op::Cset { condition, combine: combine(f)?, float_result: f.flag(47) }, [p(f)])
}

pub fn csetp(f: &Fields) -> Option<Instruction> {
    set_predicates(f, Op::Csetp { condition: f.pick(10, CONDITION)?, combine: combine(f)? }, [p(f)])
}

fn flags_half(f: &Fields) -> Part {
    if f.flag(42) { Part::H1 } else { Part::Whole }
}

pub fn p2r(f: &Fields) -> Option<Instruction> {
    let op = Op::P2r { flags: Flags::Predicates, byte: flags_half(f) };
    guarded(f, op, [d(f)], [a(f), b(f, Kind::Int)])
}

pub fn r2p(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::R2p(Flags::Predicates), [], [a(f).with_part(flags_half(f)), b(f, Kind::Int)])
}

pub fn b2r(f: &Fields) -> Option<Instruction> {
    const RESULT: u32 = 1;
    f.require(35..37, RESULT)?;
    f.require(10..18, u8::MAX.into())?;
    guarded(f, Op::B2r, [d(f), f.pred_dst(48)], [])
}

pub fn s2r(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::S2r(SpecialReg(f.byte(23..31))), [d(f)], [])
}

pub fn nop(f: &Fields) -> Option<Instruction> {
    f.unconditional(10).and(guarded(f, Op::Nop, [], []))
}

pub fn vote(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Vote(f.pick(51, VOTE_MODE)?), [d(f), f.pred_dst(48)], [p(f)])
}

pub fn shfl(f: &Fields) -> Option<Instruction> {
    let lane = if f.flag(31) { Src::imm(f.unsigned(23..28)) } else { f.register(23) };
    let bounds = if f.flag(32) { Src::imm(f.unsigned(37..50)) } else { c(f) };
    guarded(f, Op::Shfl(f.pick(33, SHUFFLE_MODE)?), [d(f), f.pred_dst(51)], [a(f), lane, bounds])
}

pub fn bar(f: &Fields) -> Option<Instruction> {
    let mode = f.barrier_mode(35, p(f))?;
    let barrier = if f.flag(47) { Src::imm(f.unsigned(10..18)) } else { a(f) };
    let threads = if f.flag(46) { Src::imm(f.unsigned(23..35)) } else { f.register(23) };
    guarded(f, Op::Bar(mode), [], [barrier, threads, p(f)])
}

pub fn control(f: &Fields) -> Option<Instruction> {
    let constant = || f.flag(7).then(|| f.far_constant(39, 23));
    let relative = || constant().unwrap_or_else(|| f.relative_target(23..47));
    let absolute = || constant().unwrap_or_else(|| Src::imm(f.unsigned(23..55)));
    let condition = || f.pick(2, CONDITION);
    let (uniform, limit, no_increment) = (|| f.flag(9), || f.flag(8), || !f.flag(8));
    let leave = |op: fn(Condition) -> Op| only_guarded(f, op(condition()?), [], []);
    let (op, target) = match f.unsigned(55..61) << 3 {
        0x100 => {
            let op = Op::Jmx { condition: condition()?, limit: limit() };
            return only_guarded(f, op, [], [a(f), absolute()]);
        }
        0x108 => {
            let op = Op::Jmp { condition: condition()?, uniform: uniform(), limit: limit() };
            return only_guarded(f, op, [], [absolute()]);
        }
        0x120 => {
            let op = Op::Bra { condition: condition()?, uniform: uniform(), limit: limit() };
            return only_guarded(f, op, [], [relative()]);
        }
        0x128 => {
            let op = Op::Brx { condition: condition()?, limit: limit() };
            let offset = constant().unwrap_or_else(|| Src::imm(f.signed(23..47) as u32));
            return only_guarded(f, op, [], [a(f), offset]);
        }
        0x180 => return leave(Op::Exit),
        0x190 => return leave(Op::Ret),
        0x198 => return leave(Op::Kil),
        0x1a0 => return leave(Op::Brk),
        0x1a8 => return leave(Op::Cont),
        0x110 => (Op::Jcal { no_increment: no_increment() }, absolute()),
        0x130 => (Op::Cal { no_increment: no_increment() }, relative()),
        0x138 => (Op::Pret { no_increment: no_increment() }, relative()),
        0x148 => (Op::Ssy, relative()),
        0x150 => (Op::Pbk, relative()),
        0x158 => (Op::Pcnt, relative()),
        0x1b8 => (Op::Sam, Src::NONE),
        0x1c0 => (Op::Ram, Src::NONE),
        0x000 => (Op::Bpt { mode: f.pick(8, BREAKPOINT)?, code: f.unsigned(23..43) }, Src::NONE),
        _ => return None,
    };
    Some(Instruction::new(op, [], [target]))
}
