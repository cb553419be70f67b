//! The lines of the constant cache that an ALU clause locks.

use crate::back::terascale::machine::{Arg, BANK_VECTORS, Kind};
use crate::chip::terascale::{KcacheLock, KcacheMode, Operand};

const LINE_VECTORS: u16 = 16;

/// Up to two lines of one bank, in vectors from the start of the first bank.
#[derive(Clone, Copy, Default)]
struct Set {
    start: u16,
    length: u16,
}

#[derive(Clone, Copy, Default)]
pub struct Locks([Set; 4]);

fn bank(vector: u16) -> u8 {
    (vector / BANK_VECTORS as u16) as u8
}

impl Locks {
    /// How the clause names a vector, if it is locked.
    #[inline]
    pub fn operand(&self, vector: u32) -> Option<Operand> {
        self.0.iter().zip(0..).find_map(|(lock, set)| {
            let index = vector.wrapping_sub(lock.start.into());
            (index < lock.length.into()).then_some(Operand::Kcache { set, index: index as u8 })
        })
    }

    /// Locks a vector's line, if that takes no more than `sets` sets.
    #[inline]
    pub fn add(&mut self, vector: u32, sets: usize) -> bool {
        self.operand(vector).is_some() || self.add_line(vector, sets)
    }

    fn add_line(&mut self, vector: u32, sets: usize) -> bool {
        let Ok(vector) = u16::try_from(vector) else { return false };
        let start = vector - vector % LINE_VECTORS;
        for lock in self.0.iter_mut().take(sets) {
            let adjoins = lock.start.abs_diff(start) == LINE_VECTORS;
            *lock = match lock.length {
                0 => Set { start, length: LINE_VECTORS },
                LINE_VECTORS if adjoins && bank(lock.start) == bank(start) => {
                    Set { start: start.min(lock.start), length: 2 * LINE_VECTORS }
                }
                _ => continue,
            };
            return true;
        }
        false
    }

    /// The same for each uniform among some operands.
    pub fn add_all(&mut self, operands: &[Arg], sets: usize) -> bool {
        operands.iter().all(|arg| !arg.is(Kind::Uniform) || self.add(arg.number(), sets))
    }

    /// As a clause has one of its sets.
    #[inline]
    pub fn lock(&self, set: usize) -> KcacheLock {
        let Set { start, length } = self.0[set];
        let mode = match length {
            0 => KcacheMode::Unlocked,
            LINE_VECTORS => KcacheMode::OneLine,
            _ => KcacheMode::TwoLines,
        };
        let line = (start % BANK_VECTORS as u16 / LINE_VECTORS) as u8;
        KcacheLock { mode, bank: bank(start), line }
    }

    /// Whether the clause needs the `ALU_EXTENDED` prefix.
    pub fn is_extended(&self) -> bool {
        self.0[2].length > 0
    }
}
