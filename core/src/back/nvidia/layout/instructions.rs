//! Turns allocated instructions into the hardware's.

use crate::back::nvidia::machine::{Code, Function, Inst, Label, Line, Operand};
use crate::back::nvidia::operations::test_predicates;
use crate::chip::nvidia::{BoolOp, Condition, Guard, LogicOp, Op, ResultTest};
use crate::storage::{Arena, Full, List};

/// The most registers that are given or taken at once: eight targets, the sample mask and depth.
const MAX_MOVES: usize = 34;

/// Puts each register's home in its place, and drops the copies that this makes unnecessary.
///
/// A marker has no result, so a label there then names its *partner*: a head's `Else` or `End`, and
/// an `Else`'s `End`.
pub fn settle(function: &mut Function, scratch: Arena) -> Result<(), Full> {
    let (registers, insts) = (&*function.registers, &mut *function.insts);
    let (mut open, mut kept) = (List::<u32>::new(scratch), 0);
    for index in 0..insts.len() {
        if insts[index].vanishes(registers) {
            continue;
        }
        insts[kept] = insts[index];
        let Inst { code, dst, src } = &mut insts[kept];
        dst.iter_mut().for_each(|result| *result = result.allocated(registers));
        src.iter_mut().for_each(|source| *source = source.allocated(registers));
        if let code @ (Code::Open { .. } | Code::Else | Code::End) = *code {
            if !matches!(code, Code::Open { .. })
                && let Some(earlier) = open.pop()
            {
                insts[earlier as usize].dst[0] = Operand::label(Label::new(kept));
            }
            if !matches!(code, Code::End) {
                open.push(kept as u32)?;
            }
        }
        kept += 1;
    }
    function.insts.truncate(kept);
    function.insts.set_capacity(kept)
}

fn copy(to: Operand, from: Operand) -> Line {
    if to.as_pred().is_some() {
        let sources = [from, Operand::TRUE, Operand::TRUE];
        return Line::new(test_predicates(BoolOp::And), &[to, Operand::TRUE], &sources);
    }
    Line::new(Op::MOV, &[to], &[if from.is_immediate() { from.long() } else { from }])
}

/// Writes the lines for anything that the scheduler could move.
#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn ordinary(inst: &Inst, guard: Guard, lines: &mut List<Line>) -> Result<(), Full> {
    match &inst.code {
        Code::Op(op) if !inst.src[1].is_long() => {
            lines.push(Line { guard, ..Line::new(*op, &inst.dst, &inst.src) })
        }
        _ => uncommon(inst, guard, lines),
    }
}

#[inline(never)]
fn uncommon(inst: &Inst, guard: Guard, lines: &mut List<Line>) -> Result<(), Full> {
    let Inst { code, dst, mut src } = *inst;
    let line = match code.op() {
        Some(op) => {
            if inst.accumulates() && src[2] != dst[0] {
                lines.push(Line {
                    guard,
                    ..copy(dst[0], core::mem::replace(&mut src[1], dst[0]))
                })?;
            }
            Line { guard, sets_cc: matches!(code, Code::AddWithCarry), ..Line::new(op, &dst, &src) }
        }
        None if matches!(code, Code::Copy) => Line { guard, ..copy(dst[0], src[0]) },
        None => {
            let guard = if guard == Guard::ALWAYS { src[0].as_guard() } else { guard };
            Line::jump(Op::Kil(Condition::True), guard, None)
        }
    };
    lines.push(line)
}

/// Writes the run of gives, or of takes, that `insts` starts with, and returns its length.
///
/// They happen at once, so each move comes after those that read what it overwrites.
pub fn parallel(insts: &[Inst], lines: &mut List<Line>) -> Result<usize, Full> {
    let (mut moves, mut count) = (heapless::Vec::<(Operand, Operand), MAX_MOVES>::new(), 0);
    for inst in insts {
        let (to, from) = match (insts[0].code, inst.code) {
            (Code::Give(_), Code::Give(fixed)) => (Operand::fixed(fixed), inst.src[0]),
            (Code::Take(_), Code::Take(fixed)) => (inst.dst[0], Operand::fixed(fixed)),
            _ => break,
        };
        if to != from {
            moves.push((to, from)).ok();
        }
        count += 1;
    }
    loop {
        let is_read = |register| moves.iter().any(|&(_, from)| from == register);
        if let Some(index) = moves.iter().position(|&(to, _)| !is_read(to)) {
            let (to, from) = moves.remove(index);
            lines.push(copy(to, from))?;
            continue;
        }
        // Only cycles are left. Exchanging two registers completes one move without needing a third.
        let Some((a, b)) = moves.pop() else { return Ok(count) };
        for (to, other) in [(a, b), (b, a), (a, b)] {
            let op = Op::Lop { op: LogicOp::Xor, test: ResultTest::False, extended: false };
            lines.push(Line::new(op, &[to, Operand::TRUE], &[to, other]))?;
        }
        moves.retain_mut(|(to, from)| {
            *from = if *from == a { b } else { *from };
            to != from
        });
    }
}
