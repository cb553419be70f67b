//! A warp's registers by their public names.

use super::kernel::Kernel;
use super::lanes::{Mask, WARP_SIZE};
use super::warp::{Flags, Warp};
use crate::chip::nvidia::Pred;
use crate::reference::view::{Instruction, Register};

impl Kernel {
    /// Whether its warps have this register in this lane.
    pub fn has(&self, register: Register, lane: usize) -> bool {
        lane < WARP_SIZE
            && match register {
                Register::General(number) => u32::from(number) < self.limits.registers,
                Register::Predicate(number) => number < Pred::TRUE.0,
                register => register == Register::ConditionCode,
            }
    }
}

/// These take only what the kernel [has](Kernel::has).
impl Warp {
    pub fn value(&self, register: Register, lane: usize) -> u32 {
        let Flags { zero, sign, carry, overflow } = self.flags;
        let bit = |flag: Mask| u32::from(flag.contains(lane));
        match register {
            Register::General(number) => self.registers[usize::from(number)][lane],
            Register::Predicate(number) => bit(self.predicates[usize::from(number)]),
            _ => bit(zero) | bit(sign) << 1 | bit(carry) << 2 | bit(overflow) << 3,
        }
    }

    pub fn set_value(&mut self, register: Register, lane: usize, value: u32) {
        let set = |flag: &mut Mask, is_set| flag.assign(Mask(1 << lane), Mask::all_if(is_set));
        match register {
            Register::General(number) => self.registers[usize::from(number)][lane] = value,
            Register::Predicate(number) => {
                set(&mut self.predicates[usize::from(number)], value != 0)
            }
            _ => {
                for (bit, flag) in self.flags.in_order().into_iter().enumerate() {
                    set(flag, value >> bit & 1 != 0);
                }
            }
        }
    }

    pub(super) fn note_writes(&mut self, instruction: Instruction, lanes: Mask) {
        let mut journal = core::mem::take(&mut self.journal);
        for register in instruction.writes() {
            journal.note_write(register, lanes.0.into(), |lane| self.value(register, lane));
        }
        self.journal = journal;
    }
}
