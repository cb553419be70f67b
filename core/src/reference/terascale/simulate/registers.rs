//! A wavefront's registers by their public names.

use super::wave::{Clause, ClauseState, REGISTERS};
use super::{Lanes, Machine, Wave};
use crate::reference::view::Register;

impl Machine {
    /// The row of a channel, if a wavefront has it.
    fn row(&self, register: Register, lane: usize) -> Option<usize> {
        let Register::Channel(number, channel @ 0..4) = register else { return None };
        let is_declared = u32::from(number) < self.limits.registers.min(REGISTERS as u32);
        let exists = is_declared || self.chip.is_clause_temporary(number.into());
        (exists && lane < self.chip.wavefront)
            .then_some(4 * usize::from(number) + usize::from(channel))
    }
}

impl Wave {
    fn alu_clause(&self) -> Option<&ClauseState> {
        if let Clause::Alu(state) = self.clause.as_ref()? { Some(state) } else { None }
    }

    pub fn active(&self) -> Lanes {
        self.stack.active
    }

    /// `None` for a register that is absent, or that holds nothing at present.
    pub fn value(&self, machine: &Machine, register: Register, lane: usize) -> Option<u32> {
        if lane >= machine.chip.wavefront {
            return None;
        }
        Some(match register {
            Register::Predicate(0) => (self.alu_clause()?.predicate? >> lane & 1) as u32,
            Register::Previous(slot) => {
                self.alu_clause().and(self.results.get(usize::from(slot)))?[lane]
            }
            Register::Address(channel) => {
                self.alu_clause()?.address.get(usize::from(channel))?.as_ref()?[lane]
            }
            Register::Queue(queue) => {
                self.alu_clause()?.queues.get(usize::from(queue))?.front()?[lane]
            }
            Register::LoopIndex => self.stack.loop_index().ok()? as u32,
            Register::ResourceIndex(number) => {
                (*self.resource_indices.get(usize::from(number))?)?
            }
            _ => self.registers[machine.row(register, lane)?][lane],
        })
    }

    /// Only the channels of general registers can be set. Returns whether this was one.
    pub fn set_value(
        &mut self,
        machine: &Machine,
        register: Register,
        lane: usize,
        value: u32,
    ) -> bool {
        machine.row(register, lane).map(|row| self.registers[row][lane] = value).is_some()
    }
}
