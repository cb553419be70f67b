//! Register allocation: live ranges with holes, coalescing into aligned vectors, and first fit.
//!
//! If a register file overflows, enough values are spilled to bring its pressure down, and the
//! whole is tried again. Each further try leaves more slack for the gaps that alignment makes.

mod assign;
mod coalesce;
mod pressure;
mod ranges;
mod spill;

use super::liveness::Liveness;
use super::machine::{File, Function, Routine};
use super::schedule::schedule;
use crate::error::{Result, limit};
use crate::storage::Storage;
use coalesce::Groups;
use ranges::Ranges;

const PREDICATES: u32 = 7;
/// What the scheduler leaves for alignment.
const SCHEDULING_SLACK: u32 = 3;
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
    let goal = constraints.free_registers.min(available.words);
    let mut budget = constraints.schedules.then_some(goal.saturating_sub(SCHEDULING_SLACK));
    let mut may_reschedule = true;
    let mut tries = Counts::default();
    while u32::from(function.result_registers) <= available.words
        && tries.words.max(tries.predicates) < MAX_TRIES
    {
        let frame = storage.frame();
        let arena = frame.arena();
        let liveness = Liveness::find(function, arena)?;
        let scheduled =
            budget.take().map(|budget| schedule(function, &liveness, arena, budget)).transpose()?;
        let mut groups = Groups::new(function, Ranges::find(function, &liveness, arena)?, arena)?;
        if tries.words < COALESCING_TRIES {
            groups.coalesce(function);
        }
        let file = match assign::assign(function, groups, available, &constraints.clobbers, arena)?
        {
            // Gaps between vectors took more than the slack, so the scheduler gets that much less.
            Ok(used)
                if used.words > goal
                    && scheduled.is_some_and(|pressure| pressure < goal)
                    && may_reschedule =>
            {
                budget = Some(goal.saturating_sub(SCHEDULING_SLACK + 2 + used.words - goal));
                may_reschedule = false;
                continue;
            }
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
        drop(frame);
        spill::spill(function, file, target, &constraints.clobbers, storage.frame().arena())?;
    }
    Err(limit!("registers", = available.words))
}
