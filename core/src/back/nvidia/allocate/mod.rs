//! Register allocation: live ranges with holes, coalescing into aligned vectors, and first fit.
//!
//! 1. `ranges` finds where each virtual register is live, as a sorted list of ranges. Each range
//!    knows its value, so a copy and its source never get in each other's way.
//! 2. `coalesce` merges the two sides of a copy into a *group*, if their lists do not interfere and
//!    their lanes line up. A scalar that is copied into a vector is then made in its lane.
//! 3. `assign` gives each group the lowest aligned registers that are free wherever it is live.
//!    Groups that wish for a fixed register choose first, then vectors, then scalars.
//!
//! The invariant is that no hardware register holds two different values at one position. A range
//! is never split, so a value has one home, and allocation adds no move.
//!
//! ```text
//! 0  v0 = ipa          v0 [1, 5)     v0 joins v2, and v1 joins v3
//! 1  v1 = ipa          v1 [3, 7)
//! 2  v2 = copy v0      v2 [5, 9)     the pair takes R0 and R1, and both copies vanish
//! 3  v3 = copy v1      v3 [7, 9)
//! 4  v4 = tex v2:2     v4 [9, ..)    R0 is free again
//! ```
//!
//! If a register file overflows, `victims` chooses values that bring its pressure down, `spill` moves
//! them out, and the whole is tried again. Each further try leaves more slack for the gaps that
//! alignment makes.

mod assign;
mod coalesce;
mod pressure;
mod ranges;
mod spill;
mod victims;

#[cfg(feature = "inspect")]
use super::inspect::View;
use super::liveness::Liveness;
use super::machine::{File, Function, Routine};
use super::schedule::schedule;
use crate::error::{Result, limit};
use crate::pass::{Context, Pass, show};
use coalesce::{Groups, Joining};
use ranges::Ranges;
use victims::Slot;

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
    context: &mut Context<'_, '_>,
) -> Result<Counts> {
    let available = Counts { words: constraints.registers, predicates: PREDICATES };
    let goal = constraints.free_registers.min(available.words);
    let mut budget = constraints.schedules.then_some(goal.saturating_sub(SCHEDULING_SLACK));
    let mut may_reschedule = true;
    let mut tries = Counts::default();
    while u32::from(function.result_registers) <= available.words
        && tries.words.max(tries.predicates) < MAX_TRIES
    {
        let frame = context.storage.frame();
        let arena = frame.arena();
        let liveness = Liveness::find(function, arena)?;
        let mut scheduled = None;
        if let Some(budget) = budget.take() {
            scheduled =
                Some(arena.nested(|scratch| schedule(function, &liveness, scratch, budget))?);
            show!(context, Pass::Schedule, function.insts.len(), View::rewritten(function));
        }
        let joining = if tries.words < COALESCING_TRIES { Joining::All } else { Joining::None };
        let outcome = match scheduled {
            // Only copies that share a register could make it fit, and gaps seldom leave them that gain.
            Some(pressure) if pressure > available.words => Err(File::Words),
            _ => arena.nested(|scratch| {
                let ranges = Ranges::find(function, &liveness, scratch)?;
                let groups = Groups::find(function, ranges, joining, scratch)?;
                assign::assign(function, groups, available, &constraints.clobbers, scratch)
            })?,
        };
        let file = match outcome {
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
        let slots = arena.slice(function.registers.len(), Slot::Register)?;
        arena.nested(|scratch| {
            let clobbers = &constraints.clobbers;
            victims::choose(function, &liveness, (file, target), clobbers, slots, scratch)
        })?;
        spill::rewrite(function, slots, arena)?;
        show!(context, Pass::Spill, function.insts.len(), View::rewritten(function));
    }
    Err(limit!("registers", = available.words))
}
