//! Maxwell's six barriers: counters that an instruction raises until it has read or written its registers.

use super::operands::{Operands, Set};
use crate::chip::nvidia::Control;

const COUNT: usize = Control::BARRIERS as usize;

/// The registers that each barrier may still be guarding.
#[derive(Clone, Copy, Default)]
pub struct Pending {
    writes: [Set; COUNT],
    reads: [Set; COUNT],
    /// A bit for each barrier that guards any.
    pub busy: u8,
}

pub fn barriers_in(mask: u8) -> impl Iterator<Item = usize> {
    (0..COUNT).filter(move |barrier| mask >> barrier & 1 != 0)
}

impl Pending {
    /// The barriers that an instruction must wait on.
    pub fn conflicts(&self, operands: &Operands) -> u8 {
        let conflicts = |&barrier: &usize| {
            let (writes, reads) = (&self.writes[barrier], &self.reads[barrier]);
            operands.reads.iter().any(|&read| writes.contains(read))
                || operands
                    .writes
                    .iter()
                    .any(|&written| writes.contains(written) || reads.contains(written))
        };
        barriers_in(self.busy).filter(conflicts).fold(0, |mask, barrier| mask | 1 << barrier)
    }

    /// The barriers that guard something which `other` does not know of.
    pub fn beyond(&self, other: &Self) -> u8 {
        let is_known = |barrier: usize| {
            other.writes[barrier].includes(&self.writes[barrier])
                && other.reads[barrier].includes(&self.reads[barrier])
        };
        barriers_in(self.busy)
            .filter(|&barrier| !is_known(barrier))
            .fold(0, |mask, barrier| mask | 1 << barrier)
    }

    pub fn with_writes(&self) -> u8 {
        barriers_in(self.busy)
            .filter(|&barrier| self.writes[barrier] != Set::default())
            .fold(0, |mask, barrier| mask | 1 << barrier)
    }

    pub fn release(&mut self, mask: u8) {
        for barrier in barriers_in(mask & self.busy) {
            (self.writes[barrier], self.reads[barrier]) = Default::default();
        }
        self.busy &= !mask;
    }

    pub fn guard_writes(&mut self, barrier: u8, registers: &Set) {
        self.writes[usize::from(barrier)].add(registers);
        self.busy |= 1 << barrier;
    }

    pub fn guard_reads(&mut self, barrier: u8, registers: &Set) {
        self.reads[usize::from(barrier)].add(registers);
        self.busy |= 1 << barrier;
    }

    /// Adds what may be pending along another path.
    pub fn join(&mut self, other: &Self) {
        for barrier in barriers_in(other.busy) {
            self.writes[barrier].add(&other.writes[barrier]);
            self.reads[barrier].add(&other.reads[barrier]);
        }
        self.busy |= other.busy;
    }
}
