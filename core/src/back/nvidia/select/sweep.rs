//! Drops the instructions whose results were all taken in by others.

use super::constants::merge_constant_moves;
use crate::back::nvidia::machine::{Code, Function, Inst, Operand, Role};
use crate::back::nvidia::operations::Ordering;
use crate::chip::nvidia::Op;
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

/// Returns the position of the first gap, and how many moves from constant banks remain.
fn make_gaps(function: &mut Function<'_>, scratch: Arena<'_>) -> Result<(usize, usize), Full> {
    let (registers, insts) = (&*function.registers, &mut *function.insts);
    // By `Operand::slot`.
    let used = scratch.slice(registers.len() + 1, false)?;
    let (mut first_gap, mut constant_moves, mut needs_carry) = (insts.len(), 0, false);
    for (index, inst) in insts.iter_mut().enumerate().rev() {
        let result = inst.dst[0];
        let mut needed = result.is_virtual() && used[result.slot()];
        if !needed {
            inst.for_each_def(|def| {
                needed |= used[def.offset(1)] || registers[def].role == Role::Edge
            });
            needed |= Ordering::of(inst) == Ordering::Writes;
            needed |= needs_carry && matches!(inst.code, Code::AddWithCarry);
        }
        if !needed {
            (*inst, first_gap) = (GAP, index);
            continue;
        }
        match inst.code {
            Code::Op(Op::Iadd { extended: true, .. }) => needs_carry = true,
            Code::AddWithCarry => needs_carry = false,
            Code::Copy => constant_moves += usize::from(inst.src[0].is_constant()),
            _ => {}
        }
        for source in inst.src {
            used[source.slot()] = true;
            if source.is_vector() {
                source.for_each_register(|register| used[register.offset(1)] = true);
            }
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
