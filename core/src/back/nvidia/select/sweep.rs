//! Drops the instructions whose results were all taken in by others.

use crate::back::nvidia::machine::{Code, Function, Inst, Role};
use crate::back::nvidia::operations::Ordering;
use crate::chip::nvidia::Op;
use crate::storage::{Arena, Full};

/// Returns how many of the others start with a constant, as a move from a bank does.
pub fn sweep(function: &mut Function<'_>, scratch: Arena<'_>) -> Result<usize, Full> {
    let registers = &*function.registers;
    let used = scratch.slice_with(registers.len(), |index| registers[index].role == Role::Edge)?;
    let insts = &mut *function.insts;
    // Those that are kept gather at the end.
    let (mut kept_from, mut constant_moves, mut needs_carry) = (insts.len(), 0, false);
    for index in (0..insts.len()).rev() {
        let inst: Inst = insts[index];
        let mut needed = false;
        inst.for_each_def(|def| needed |= used[def]);
        match inst.code {
            Code::AddWithCarry => needed |= core::mem::take(&mut needs_carry),
            Code::Op(Op::Iadd { extended: true, .. }) => {
                needed |= needs_carry;
                needs_carry = needed;
            }
            _ => {}
        }
        if needed || Ordering::of(&inst) == Ordering::Writes {
            inst.for_each_use(|source| used[source] = true);
            constant_moves += usize::from(inst.src[0].is_constant());
            kept_from -= 1;
            if kept_from != index {
                insts[kept_from] = inst;
            }
        }
    }
    let count = insts.len() - kept_from;
    insts.copy_within(kept_from.., 0);
    function.insts.truncate(count);
    Ok(constant_moves)
}
