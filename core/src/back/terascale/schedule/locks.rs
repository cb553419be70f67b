//! The lines of the constant cache that an ALU clause locks.

use crate::back::terascale::machine::{Arg, BANK_VECTORS, Kind};
use crate::chip::terascale::{KcacheLock, KcacheMode, Operand};

const LINE_VECTORS: u32 = 16;

#[derive(Clone, Copy, Default)]
pub struct Locks(pub [KcacheLock; 4]);

/// A uniform vector's bank, and its place in it.
fn split(vector: u32) -> (u8, u32) {
    ((vector / BANK_VECTORS) as u8, vector % BANK_VECTORS)
}

impl Locks {
    /// How the clause names a vector, if it is locked.
    #[inline]
    pub fn operand(&self, vector: u32) -> Option<Operand> {
        let (bank, vector) = split(vector);
        (0..).zip(&self.0).find_map(|(set, lock)| {
            let index = vector.wrapping_sub(u32::from(lock.line) * LINE_VECTORS);
            (lock.bank == bank && index < lock.mode as u32 * LINE_VECTORS)
                .then_some(Operand::Kcache { set, index: index as u8 })
        })
    }

    /// Locks a vector's line, if that takes no more than `sets` sets.
    #[inline]
    pub fn add(&mut self, vector: u32, sets: usize) -> bool {
        if self.operand(vector).is_some() {
            return true;
        }
        let (bank, vector) = split(vector);
        let line = (vector / LINE_VECTORS) as u8;
        for lock in &mut self.0[..sets] {
            *lock = match lock.mode {
                KcacheMode::Unlocked => KcacheLock { mode: KcacheMode::OneLine, bank, line },
                KcacheMode::OneLine if lock.bank == bank && lock.line.abs_diff(line) == 1 => {
                    KcacheLock { mode: KcacheMode::TwoLines, bank, line: line.min(lock.line) }
                }
                _ => continue,
            };
            return true;
        }
        false
    }

    /// The same for each uniform among some operands.
    pub fn add_all<'a>(
        &mut self,
        operands: impl IntoIterator<Item = &'a Arg>,
        sets: usize,
    ) -> bool {
        operands.into_iter().all(|arg| arg.kind != Kind::Uniform || self.add(arg.number, sets))
    }

    /// Whether the clause needs the `ALU_EXTENDED` prefix.
    pub fn is_extended(&self) -> bool {
        self.0[2].mode != KcacheMode::Unlocked
    }
}
