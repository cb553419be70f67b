//! Drops the instructions whose results were all taken in by others.

use super::constants::merge_constant_moves;
use crate::back::nvidia::machine::{Code, Function, Inst, Operand, Role};
use crate::back::nvidia::operations::Ordering;
use crate::error::Result;
use crate::storage::{Arena, Full};

/// Stands where an instruction was, until the others close up over it.
pub const GAP: Inst = Inst { code: Code::Copy, ..Inst::UNUSED };

#[inline]
fn is_gap(inst: &Inst) -> bool {
    inst.src[0] == Operand::NONE && matches!(inst.code, Code::Copy)
}

/// `widest_constants` is how many words one load may take from a bank.
pub fn sweep(function: &mut Function<'_>, widest_constants: u16, scratch: Arena<'_>) -> Result<()> {
    let (first_gap, constant_moves) = scratch.nested(|scratch| make_gaps(function, scratch))?;
    close_gaps(function, first_gap);
    if constant_moves > 1 && widest_constants > 1 {
        let first_gap = merge_constant_moves(function, widest_constants, scratch)?;
        close_gaps(function, first_gap);
    }
    Ok(())
}

/// Returns the position of the first gap, and a bound on the moves from constant banks that remain.
fn make_gaps(function: &mut Function<'_>, scratch: Arena<'_>) -> Result<(usize, usize), Full> {
    let (registers, insts) = (&*function.registers, &mut *function.insts);
    // By `Operand::slot`.
    let used = scratch.slice(registers.len() + 1, false)?;
    let (mut first_gap, mut constant_moves) = (insts.len(), 0);
    for (index, inst) in insts.iter_mut().enumerate().rev() {
        let result = inst.dst[0];
        let mut needed = result.is_virtual() && used[result.slot()];
        if !needed {
            inst.for_each_def(|def| {
                needed |= used[def.offset(1)] || registers[def].role == Role::Edge
            });
            needed |= Ordering::of(inst) == Ordering::Writes;
            // The addition that takes the carry is the next instruction.
            needed |= matches!(inst.code, Code::AddWithCarry) && first_gap != index + 1;
        }
        if !needed {
            (*inst, first_gap) = (GAP, index);
            continue;
        }

        constant_moves += usize::from(inst.src[0].is_constant());
        match inst.scalar_sources() {
            Some(sources) => sources.iter().for_each(|source| used[source.slot()] = true),
            None => inst.for_each_use(|register| used[register.offset(1)] = true),
        }
    }
    Ok((first_gap, constant_moves))
}

fn close_gaps(function: &mut Function<'_>, first_gap: usize) {
    let (insts, mut kept) = (&mut *function.insts, first_gap);
    for index in first_gap..insts.len() {
        if !is_gap(&insts[index]) {
            insts[kept] = insts[index];
            kept += 1;
        }
    }
    function.insts.truncate(kept);
}
