//! Turns allocated instructions into the hardware's.

use crate::back::nvidia::machine::{Code, File, Function, Inst, Place, Source};
use crate::back::nvidia::operations::test_predicates;
use crate::chip::nvidia::{
    BoolOp, Condition, Dst, Guard, Instruction, LogicOp, Op, Operand, Pred, Reg, ResultTest, Src,
};
use crate::error::{Result, internal};

/// The most registers that are given or taken at once: eight targets, the sample mask and depth.
const MAX_MOVES: usize = 34;

pub type Moves = heapless::Vec<(Reg, Src), MAX_MOVES>;

#[inline]
pub fn source(function: &Function, source: Source) -> Src {
    let operand = match source.place {
        Place::None => Operand::None,
        Place::Virtual { first, .. } => match function.registers[first] {
            register if register.file == File::Words => Operand::Reg(Reg(register.home)),
            register => Operand::Pred(Pred(register.home)),
        },
        Place::Fixed(register) => Operand::Reg(register),
        Place::True => Operand::Pred(Pred::TRUE),
        Place::Imm(bits) => Operand::Imm(bits),
        Place::LongImm(bits) => Operand::LongImm(bits),
        Place::Const { bank, offset } => Operand::Const { bank, offset },
    };
    Src { operand, neg: source.neg, abs: source.abs, not: source.not, part: source.part }
}

pub fn result(function: &Function, place: Place) -> Dst {
    match source(function, place.into()).operand {
        Operand::Reg(register) => Dst::Reg(register),
        Operand::Pred(predicate) => Dst::Pred(predicate),
        _ => Dst::None,
    }
}

pub fn guard(function: &Function, condition: Source) -> Guard {
    match source(function, condition).operand {
        Operand::Pred(pred) => Guard { pred, not: condition.not },
        _ => Guard::ALWAYS,
    }
}

/// Whether the allocator has made a copy unnecessary.
#[inline]
pub fn vanishes(function: &Function, inst: &Inst) -> bool {
    matches!(inst.code, Code::Copy)
        && source(function, inst.dst[0].into()) == source(function, inst.src[0])
}

fn copy(to: Dst, from: Src) -> Instruction {
    match (to, from.operand) {
        (Dst::Pred(_), _) => {
            Instruction::new(test_predicates(BoolOp::And), [to, Dst::PT], [from, Src::PT, Src::PT])
        }
        (_, Operand::Imm(bits)) => Instruction::new(Op::MOV, [to], [Src::long_imm(bits)]),
        _ => Instruction::new(Op::MOV, [to], [from]),
    }
}

/// Writes the instructions for anything that the scheduler could move.
pub fn ordinary(
    function: &Function,
    inst: &Inst,
    mut write: impl FnMut(Instruction) -> Result<()>,
) -> Result<()> {
    if vanishes(function, inst) {
        return Ok(());
    }
    let ([first, second], [a, b, c, d]) = (inst.dst, inst.src);
    let dst = [result(function, first), result(function, second)];
    let mut src =
        [source(function, a), source(function, b), source(function, c), source(function, d)];
    match inst.code {
        Code::Copy => write(copy(dst[0], src[0])),
        Code::Kill => write(
            Instruction::new(Op::Kil(Condition::True), [], [])
                .guarded(guard(function, inst.src[0])),
        ),
        Code::Op(op) | Code::OpWithCarry(op) | Code::Conversion(op) => {
            if inst.accumulates()
                && let own = source(function, first.into())
                && src[2] != own
            {
                write(copy(dst[0], core::mem::replace(&mut src[1], own)))?;
            }
            write(Instruction::new(op, dst, src).with_cc(matches!(inst.code, Code::OpWithCarry(_))))
        }
        _ => Err(internal!("control flow was taken for an ordinary instruction")),
    }
}

/// The moves that a run of gives, or of takes, stands for.
pub fn moves(function: &Function, run: &[Inst]) -> Moves {
    let pair = |inst: &Inst| match (inst.code, result(function, inst.dst[0])) {
        (Code::Give(fixed), _) => Some((fixed, source(function, inst.src[0]))),
        (Code::Take(fixed), Dst::Reg(home)) => Some((home, Src::reg(fixed.0))),
        _ => None,
    };
    run.iter().filter_map(pair).take(MAX_MOVES).collect()
}

/// Writes moves that happen at once, each after those that read what it overwrites.
pub fn parallel(mut moves: Moves, mut write: impl FnMut(Instruction) -> Result<()>) -> Result<()> {
    loop {
        moves.retain(|&(to, from)| from != Src::reg(to.0));
        let is_read = |register: Reg| moves.iter().any(|&(_, from)| from == Src::reg(register.0));
        if let Some(index) = moves.iter().position(|&(to, _)| !is_read(to)) {
            let (to, from) = moves.remove(index);
            write(copy(Dst::Reg(to), from))?;
            continue;
        }
        // Only cycles are left. Exchanging two registers completes one move without needing a third.
        let Some((a, Src { operand: Operand::Reg(b), .. })) = moves.pop() else { return Ok(()) };
        for (to, other) in [(a, b), (b, a), (a, b)] {
            let op = Op::Lop { op: LogicOp::Xor, test: ResultTest::False, extended: false };
            write(Instruction::new(
                op,
                [Dst::Reg(to), Dst::PT],
                [Src::reg(to.0), Src::reg(other.0)],
            ))?;
        }
        for (_, from) in moves.iter_mut().filter(|(_, from)| *from == Src::reg(a.0)) {
            *from = Src::reg(b.0);
        }
    }
}
