//! Works out the control codes that a listing leaves out, as the compiler would.

use super::Listing;
use crate::back::nvidia::encode::{encode, instruction_address};
use crate::back::nvidia::{self as back, Label, Line, set_control_codes, set_widths};
use crate::chip::Isa;
use crate::chip::nvidia::{Control, Op, Operand};
use crate::error::{Failure, Result, malformed};
use crate::storage::{Arena, List};

/// A listing does not say which registers a fragment shader's results are in, so all are finished.
const RESULT_REGISTERS: u8 = u8::MAX;

impl Listing<'_, '_> {
    pub fn fill_in_control_codes(&mut self, isa: Isa, arena: Arena) -> Result<()> {
        let count = self.statements.len();
        let addresses = arena.slice_with(count, |index| instruction_address(isa, index))?;
        let (mut lines, mut labels) = (List::with_capacity(arena, count), List::new(arena));
        for (statement, &address) in self.statements.iter().zip(&*addresses) {
            let here = |error: Failure| error.at(statement.offset);
            let what = malformed!("a listing with a `.word` must give all its control codes");
            let inst = statement.instruction.ok_or_else(|| here(what))?;
            // The pass trusts its instructions to be ones that the chip has.
            encode(isa, &inst, address).map_err(here)?;
            let mut line = Line::of(&inst).0;
            set_widths(&mut line, isa);
            if let (true, Operand::Imm(target)) =
                (has_relative_target(inst.op), inst.src[0].operand)
            {
                let index = addresses.partition_point(|&address| address < target);
                if index < count {
                    line.src[0] = back::Operand::label(Label::new(labels.len()));
                    labels.push(index as u32)?;
                }
            }
            lines.push(line)?;
        }
        set_control_codes(isa, &mut lines, &labels, &[], RESULT_REGISTERS, arena)?;
        for (statement, line) in self.statements.iter_mut().zip(lines.iter()) {
            statement.tail.control.get_or_insert(match isa.is_maxwell() {
                true => line.control.into(),
                false => Control { sched: line.control.sched(), ..Control::default() },
            });
        }
        Ok(())
    }
}

fn has_relative_target(op: Op) -> bool {
    matches!(op, Op::Bra { .. } | Op::Cal { .. } | Op::Pret { .. } | Op::Ssy | Op::Pbk | Op::Pcnt)
}
