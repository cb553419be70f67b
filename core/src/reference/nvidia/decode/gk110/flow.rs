//! Predicates, operations across a warp, and control flow.

use super::operands::*;

fn predicate_logic(f: &Fields) -> Option<(BoolOp, BoolOp, [Src; 3])> {
    Some((f.pick(27, BOOL_OP)?, combine(f)?, [f.pred_src(14), f.pred_src(32), p(f)]))
}

pub fn pset(f: &Fields) -> Option<Instruction> {
    let (op, combine, src) = predicate_logic(f)?;
    // No outside code confirms that this bit asks for a float, so such a word stays undecoded.
    f.require(47..48, 0)?;
    arithmetic(f, Op::Pset { op, combine, float_result: false }, src)
}

pub fn psetp(f: &Fields) -> Option<Instruction> {
    let (op, combine, src) = predicate_logic(f)?;
    set_predicates(f, Op::Psetp { op, combine }, src)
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
    let (relative, absolute) = (|| [f.relative_target(23..47)], || [Src::imm(f.unsigned(23..55))]);
    let condition = || f.pick(2, CONDITION);
    let (uniform, limit, no_increment) = (|| f.flag(9), || f.flag(8), || !f.flag(8));
    let leave = |op: fn(Condition) -> Op| only_guarded(f, op(condition()?), [], []);
    let (op, target) = match f.unsigned(55..61) << 3 {
        0x108 => {
            return only_guarded(
                f,
                Op::Jmp { condition: condition()?, uniform: uniform(), limit: limit() },
                [],
                absolute(),
            );
        }
        0x120 => {
            return only_guarded(
                f,
                Op::Bra { condition: condition()?, uniform: uniform(), limit: limit() },
                [],
                relative(),
            );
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
        0x1b8 => (Op::Sam, [Src::NONE]),
        0x1c0 => (Op::Ram, [Src::NONE]),
        0x000 => (Op::Bpt { mode: f.pick(8, BREAKPOINT)?, code: f.unsigned(23..43) }, [Src::NONE]),
        _ => return None,
    };
    Some(Instruction::new(op, [], target))
}
