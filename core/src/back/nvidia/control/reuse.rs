//! Marks operands for the cache in front of the ALU, which spares the register banks a read.

use crate::back::nvidia::machine::Line;
use crate::chip::nvidia::{Guard, Op, Reg};

const SLOTS: usize = 3;

/// The register in each of the hardware's operand slots.
fn slots(inst: &Line) -> [Option<Reg>; SLOTS] {
    let [a, b, c, _] =
        inst.src.map(|source| source.as_reg().filter(|&register| register != Reg::ZERO));
    match inst.op {
        // An addition is a multiply-add with no second factor.
        Op::Fadd { .. } => [a, None, b],
        Op::Ffma { .. }
        | Op::Xmad { .. }
        | Op::Iadd3 { .. }
        | Op::Lop3 { .. }
        | Op::Fcmp { .. }
        | Op::Icmp { .. }
        | Op::Bfi => [a, b, c],
        Op::Fmul { .. }
        | Op::Fmnmx { .. }
        | Op::Fset { .. }
        | Op::Fsetp { .. }
        | Op::Iadd { .. }
        | Op::Iscadd { .. }
        | Op::Imnmx { .. }
        | Op::Iset { .. }
        | Op::Isetp { .. }
        | Op::Lop { .. }
        | Op::Sel
        | Op::Shl { .. }
        | Op::Shr { .. }
        | Op::Bfe { .. } => [a, b, None],
        _ => [None; SLOTS],
    }
}

/// The reuse flags of `inst`, for the registers that `next` reads in the same slots.
pub fn reuse_flags(inst: &Line, next: &Line) -> u8 {
    if inst.guard != Guard::ALWAYS || next.guard != Guard::ALWAYS {
        return 0;
    }
    let (these, those) = (slots(inst), slots(next));
    let is_kept = |slot: usize| {
        these[slot].is_some_and(|register| {
            those[slot] == Some(register) && inst.dst[0].as_reg() != Some(register)
        })
    };
    (0..SLOTS).filter(|&slot| is_kept(slot)).fold(0, |flags, slot| flags | 1 << slot)
}
