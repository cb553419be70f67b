//! ALU clauses, whose slots Cemu runs one after another.

use super::super::super::code::{Code, Group, SCALAR_SLOT, Slot};
use super::super::super::operations::is_double;
use super::Cemu;
use crate::chip::terascale::{
    AluClause, AluOp, Inline, Operand, Operation, PredicateSelect, Register,
};

fn is_lacking(op: AluOp) -> bool {
    use AluOp::*;
    matches!(op, Ceil | MulhiInt | MulhiUint | RecipInt | RecipUint | RecipClamped | Max4 | MulLit)
        || matches!(
            op,
            Killne | KillgeInt | KillgtUint | KillgeUint | PredSetgtUint | PredSetgeUint
        )
}

/// Cemu's `_isIntegerInstruction`.
fn is_integer(op: AluOp) -> bool {
    let name = op.name();
    name.contains("INT")
        || name.starts_with("SET") && name.ends_with("DX10")
        || op == AluOp::MovaFloor
}

/// Whether Cemu prints nothing for an inline integer in this operation. It has 1 for either kind of
/// integer, and -1 only for a signed one. A `MOV` takes the type of the program's registers.
fn drops(op: AluOp, inline: Inline, has_integers: bool) -> bool {
    let name = op.name();
    let reads_floats = match op {
        AluOp::Mov => !has_integers,
        _ => !name.contains("INT") || name.starts_with("FLT_TO"),
    };
    match inline {
        Inline::OneInt => reads_floats,
        Inline::MinusOneInt => reads_floats || name.contains("UINT"),
        _ => false,
    }
}

/// Whether any instruction of a clause makes Cemu keep its registers as integers.
pub fn has_integers(code: Code<'_>, clause: &AluClause) -> bool {
    let mut slots = code.groups(clause).map_while(Result::ok).flat_map(|group| group.slots);
    slots.any(|slot| matches!(slot.alu.op, Operation::Alu(op) if is_integer(op)))
}

/// Cemu reads PS from the register that the t slot wrote. It saves that register's old value only if
/// some operand that stands for it has a channel which an earlier slot has written there.
fn loses_scalar(group: &Group, scalar: &Slot) -> bool {
    let (home, channel) = (scalar.alu.destination.number, scalar.alu.channel);
    let (mut written, mut is_stale) = (0u8, false);
    for slot in &group.slots {
        for source in slot.sources() {
            let is_scalar = source.operand == Operand::PreviousScalar;
            let is_home = source.operand == Operand::Gpr(home) && source.channel == channel;
            if (is_scalar || is_home) && written >> source.channel as u8 & 1 != 0 {
                return false;
            }
            is_stale |= is_scalar && written >> channel as u8 & 1 != 0;
        }
        let writes_home = slot.alu.write && slot.alu.destination.number == home;
        written |= u8::from(writes_home) << slot.alu.channel as u8;
    }
    is_stale
}

impl Cemu<'_> {
    pub(super) fn alu_clause(&mut self, clause: &AluClause) {
        let mut previous = Group::default();
        for group in self.code.groups(clause).map_while(Result::ok) {
            self.address = group.address;
            group.slots.iter().for_each(|slot| self.slot(slot, &previous));
            let scalar = previous.slot(SCALAR_SLOT).filter(|slot| slot.alu.write);
            self.refuse(
                scalar.is_some_and(|scalar| loses_scalar(&group, scalar)),
                "cemu-forwarding",
                "Cemu reads PS from a register that an earlier slot has overwritten",
            );
            for slot in group.slots.iter().filter(|slot| slot.alu.write) {
                self.write(slot.alu.destination, slot.alu.channel);
            }
            previous = group;
        }
    }

    fn slot(&mut self, slot: &Slot, previous: &Group) {
        let Operation::Alu(op) = slot.alu.op else { return };
        self.refuse_lacking(is_lacking(op) || is_double(&slot.alu));
        let is_predicated = slot.alu.predicate != PredicateSelect::Off;
        self.refuse(
            is_predicated,
            "cemu-instruction",
            "Cemu runs a predicated instruction in every lane",
        );
        if op.name().starts_with("KILL") {
            self.kills.kill();
        }
        self.note(op == AluOp::LshrInt, "cemu-shift", "Cemu shifts in copies of the sign");
        for source in slot.sources() {
            match source.operand {
                Operand::Gpr(number) => self.read(Register::new(number), source.channel),
                Operand::Inline(inline) => self.refuse(
                    drops(op, inline, self.has_integers),
                    "cemu-constant",
                    "Cemu needs a literal for this inline integer",
                ),
                Operand::PreviousVector => self.refuse(
                    previous.slot(source.channel as usize).is_some_and(|from| {
                        from.alu.op == AluOp::Cube.into() && from.number != 0 && !from.alu.write
                    }),
                    "cemu-forwarding",
                    "Cemu forwards slot x's result from a CUBE slot that writes no register",
                ),
                _ => {}
            }
        }
    }
}
