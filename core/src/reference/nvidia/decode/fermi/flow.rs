//! Predicates, operations across a warp, and control flow.

use super::operands::*;

fn three_predicates(f: &Fields) -> [Src; 3] {
    [f.pred_src(20), f.pred_src(26), p(f)]
}

pub fn pset(f: &Fields) -> Option<Instruction> {
    let op = Op::Pset { op: f.pick(30, BOOL_OP)?, combine: combine(f)?, float_result: f.flag(5) };
    arithmetic(f, op, three_predicates(f))
}

pub fn psetp(f: &Fields) -> Option<Instruction> {
    set_predicates(
        f,
        Op::Psetp { op: f.pick(30, BOOL_OP)?, combine: combine(f)? },
        three_predicates(f),
    )
}

pub fn cset(f: &Fields) -> Option<Instruction> {
    let op = Op::Cset {
        condition: f.pick(20, CONDITION)?,
        combine: combine(f)?,
        float_result: f.flag(5),
    };
    arithmetic(f, op, [p(f)])
}

pub fn csetp(f: &Fields) -> Option<Instruction> {
    set_predicates(f, Op::Csetp { condition: f.pick(20, CONDITION)?, combine: combine(f)? }, [p(f)])
}

pub fn s2r(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::S2r(SpecialReg(f.byte(26..34))), [d(f)], [])
}

pub fn nop(f: &Fields) -> Option<Instruction> {
    const NO_EVENT: u32 = 0;
    f.require(50..51, NO_EVENT)?;
    f.unconditional(5)?;
    guarded(f, Op::Nop, [], [])
}

pub fn vote(f: &Fields) -> Option<Instruction> {
    guarded(f, Op::Vote(f.pick(5, VOTE_MODE)?), [d(f), f.pred_dst(54)], [f.pred_src(20)])
}

pub fn shfl(f: &Fields) -> Option<Instruction> {
    only_on(f, Isa::Sm30)?;
    let lane = if f.flag(5) { Src::imm(f.unsigned(26..31)) } else { register(f, 26) };
    let bounds = if f.flag(6) { Src::imm(f.unsigned(42..55)) } else { register(f, 49) };
    guarded(
        f,
        Op::Shfl(f.pick(55, SHUFFLE_MODE)?),
        [d(f), split_predicate(f)],
        [a(f), lane, bounds],
    )
}

/// A plain barrier is a count that nothing receives.
pub fn bar(f: &Fields) -> Option<Instruction> {
    use BarrierMode::*;
    let barrier = if f.flag(47) { Src::imm(f.unsigned(20..24)) } else { a(f) };
    let threads = if f.flag(46) { Src::imm(f.unsigned(26..38)) } else { register(f, 26) };
    let (dst, src) = ([d(f), f.pred_dst(53)], [barrier, threads, p(f)]);
    let plain = dst == [Dst::RZ, Dst::PT] && p(f) == Src::PT;
    match f.find(5..8, &[(0, Count), (1, All), (2, Any), (4, Arrive)])? {
        Count if plain => guarded(f, Op::Bar(Sync), [], src),
        Arrive => guarded(f, Op::Bar(Arrive), [], src).filter(|_| plain),
        mode => guarded(f, Op::Bar(mode), dst, src),
    }
}

pub fn control(f: &Fields) -> Option<Instruction> {
    use Breakpoint::*;
    let constant = |flag| f.flag(flag).then(|| f.far_constant(42, 26));
    let relative = || constant(14).unwrap_or_else(|| f.relative_target(26..50));
    let absolute = || constant(14).unwrap_or_else(|| Src::imm(f.unsigned(26..58)));
    // nvdisasm has this flag in another place than envydis, whose bit is therefore refused.
    let meeting =
        || f.require(14..15, 0).map(|()| constant(16).unwrap_or_else(|| f.relative_target(26..50)));
    let condition = || f.pick(5, CONDITION);
    let (uniform, limit, no_increment) = (|| f.flag(15), || f.flag(16), || !f.flag(16));
    let push = |op, target| Some(Instruction::new(op, [], [target]));
    let leave = |op: fn(Condition) -> Op| only_guarded(f, op(condition()?), [], []);
    let bare = |op| Some(Instruction::new(op, [], []));
    match f.unsigned(59..64) << 3 {
        0x00 => only_guarded(
            f,
            Op::Jmp { condition: condition()?, uniform: uniform(), limit: limit() },
            [],
            [absolute()],
        ),
        0x08 => {
            let op = Op::Jmx { condition: condition()?, limit: limit() };
            only_guarded(f, op, [], [a(f), absolute()])
        }
        0x10 => push(Op::Jcal { no_increment: no_increment() }, absolute()),
        0x40 => only_guarded(
            f,
            Op::Bra { condition: condition()?, uniform: uniform(), limit: limit() },
            [],
            [relative()],
        ),
        0x48 => {
            let offset = constant(14).unwrap_or_else(|| Src::imm(f.signed(26..50) as u32));
            only_guarded(f, Op::Brx { condition: condition()?, limit: limit() }, [], [a(f), offset])
        }
        0x50 => push(Op::Cal { no_increment: no_increment() }, relative()),
        0x60 => push(Op::Ssy, meeting()?),
        0x68 => push(Op::Pbk, meeting()?),
        0x70 => push(Op::Pcnt, meeting()?),
        0x78 => push(Op::Pret { no_increment: no_increment() }, relative()),
        0x80 => leave(Op::Exit),
        0x90 => leave(Op::Ret),
        0x98 => leave(Op::Kil),
        0xa8 => leave(Op::Brk),
        0xb0 => leave(Op::Cont),
        0xc0 => bare(Op::Sam),
        0xc8 => bare(Op::Ram),
        0xd0 => bare(Op::Bpt {
            mode: f.pick(14, &[Drain, Call, Pause, Trap])?,
            code: f.unsigned(26..46),
        }),
        _ => None,
    }
}
