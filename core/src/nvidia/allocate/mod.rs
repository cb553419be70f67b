//! Register allocation: live ranges with holes, coalescing into aligned vectors, and first fit.
//!
//! If a register file overflows, enough values are spilled to bring its pressure down, and the
//! whole is tried again. Each further try leaves more slack for the gaps that alignment makes.

mod assign;
mod coalesce;
mod ranges;
mod spill;

use super::liveness::Liveness;
use super::machine::{File, Function, Routine};
use super::schedule::schedule;
use crate::error::{Error, Result};
use crate::storage::Storage;
use coalesce::Groups;
use ranges::Ranges;

const PREDICATES: u32 = 7;
/// Registers are granted in steps of this.
const REGISTER_STEP: u32 = 8;
/// What the scheduler leaves of a step, for alignment.
const SCHEDULING_SLACK: u32 = 4;
const MAX_TRIES: u32 = 10;
/// Coalescing ties ranges to each other's alignment, so the last tries go without.
const COALESCING_TRIES: u32 = 6;

/// How many registers of each file there are, or a routine overwrites.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    pub words: u32,
    pub predicates: u32,
}

impl Counts {
    const fn of(self, file: File) -> u32 {
        match file {
            File::Words => self.words,
            File::Predicates => self.predicates,
        }
    }
}

pub struct Constraints {
    pub registers: u32,
    /// Using fewer than this gains nothing.
    pub free_registers: u32,
    pub clobbers: [Counts; Routine::ALL.len()],
    pub schedules: bool,
}

/// Schedules the function, and gives each of its registers a home.
pub fn allocate(
    function: &mut Function<'_>,
    constraints: &Constraints,
    storage: &mut Storage<'_>,
) -> Result<Counts> {
    let available = Counts { words: constraints.registers, predicates: PREDICATES };
    let mut tries = Counts::default();
    if u32::from(function.result_registers) <= available.words {
        while tries.words < MAX_TRIES && tries.predicates < MAX_TRIES {
            let frame = storage.frame();
            let arena = frame.arena();
            let liveness = Liveness::find(function, arena)?;
            if constraints.schedules && tries.words + tries.predicates == 0 {
                schedule(function, &liveness, arena, |needed| {
                    let step = (needed + SCHEDULING_SLACK / 2)
                        .next_multiple_of(REGISTER_STEP)
                        .max(constraints.free_registers);
                    step.min(available.words).saturating_sub(SCHEDULING_SLACK)
                })?;
            }
            let mut groups =
                Groups::new(function, Ranges::find(function, &liveness, arena)?, arena)?;
            if tries.words < COALESCING_TRIES {
                groups.coalesce(function);
            }
            let file =
                match assign::assign(function, groups, available, &constraints.clobbers, arena)? {
                    Ok(used) => return Ok(used),
                    Err(overflowing) => overflowing,
                };
            let (tries, slack) = match file {
                File::Words => (&mut tries.words, 2 + u32::from(function.reserved)),
                File::Predicates => (&mut tries.predicates, 1),
            };
            *tries += 1;
            let target = available
                .of(file)
                .saturating_sub(slack * *tries + available.of(file) / 32 * (*tries - 1));
            spill::spill(function, &liveness, file, target, &constraints.clobbers, arena)?;
        }
    }
    Err(Error::limit("registers", available.words))
}
