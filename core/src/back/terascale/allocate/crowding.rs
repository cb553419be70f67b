//! Whether variables must be spilled, and which. Those that stay live the longest go.

use crate::back::terascale::conventions::CLAUSE_TEMPORARIES;
use crate::back::terascale::liveness::{Interval, Liveness};
use crate::back::terascale::machine::{Function, NodeId, Purpose, Var, Work};
use crate::storage::{Arena, BitSet, Full, List};

/// How much is spilled.
#[derive(Clone, Copy)]
pub struct Spilling {
    /// The quarters of the registers' channels that long-lived variables may take.
    pub quarters: u8,
    /// The shortest life that is spilled, in nodes. It exceeds that of the flag for a helper lane, whose
    /// second write keeps part of the first, and so needs the same register.
    pub shortest: u8,
    /// How many nodes after a write its value is still read from the register.
    pub soon: u8,
}

impl Spilling {
    /// For a limit of a few registers, where even short lives crowd one another.
    pub const ALL: Self = Self { quarters: 0, shortest: 4, soon: 0 };

    /// Spilling a short life seldom frees anything, as its load and store need registers too.
    pub const fn above(quarters: u8) -> Self {
        Self { quarters, shortest: 16, soon: 8 }
    }
}

/// Whether too many variables are live together in any order that a scheduler with this window can reach.
/// Only a long program is asked, since a short one is as quickly tried.
pub fn must_spill(function: &Function, limit: u8, window: u16, arena: Arena) -> Result<bool, Full> {
    let channels = 4 * (i32::from(limit) + i32::from(CLAUSE_TEMPORARIES));
    if function.vars.len() < 8 * channels as usize {
        return Ok(false);
    }
    let changes = arena.slice(function.nodes.len() + 1, 0)?;
    for &Interval { start, end, .. } in intervals(function, arena)? {
        if end > start + u32::from(window) {
            changes[start as usize] += 1;
            changes[(end - u32::from(window)) as usize] -= 1;
        }
    }
    let mut live = 0;
    Ok(changes.iter().any(|change| {
        live += change;
        live > channels
    }))
}

/// Time counts the nodes that are sure to be scheduled.
fn intervals<'f>(function: &Function, arena: Arena<'f>) -> Result<&'f [Interval], Full> {
    let (mut liveness, mut time) = (Liveness::new(arena, function.vars.len())?, 0);
    for node in function.nodes.iter() {
        match node.work {
            Work::Deleted | Work::Join => continue,
            Work::Marker(marker) => liveness.cross(marker, time + 1)?,
            _ => {}
        }
        for row in function.rows(node) {
            row.each_read(|var| liveness.read(var, time + 1));
            row.result.var().into_iter().for_each(|var| _ = liveness.write(var, time + 1));
        }
        time += u32::from(!node.has_purpose(Purpose::Gather));
    }
    Ok(liveness.finish())
}

/// Gives each spilled variable a word, and counts the words.
pub fn choose(
    function: &Function,
    most_live: usize,
    shortest: u32,
    words: &mut [u32],
    arena: Arena,
) -> Result<u32, Full> {
    let intervals = intervals(function, arena)?;
    let mut seen = BitSet::new(arena, intervals.len())?;
    // With their ends, the latest first.
    let mut live = List::<(u32, Var)>::with_capacity(arena, most_live + 1);
    let mut count = 0;
    for var in function.rows.iter().filter_map(|row| row.result.var()) {
        let Interval { start, end, .. } = intervals[var];
        // One that is read all the time would cost many loads, so it goes only if everything must.
        let reads = if most_live > 0 { function.vars[var].reads } else { 1 };
        if (end.saturating_sub(start) / shortest) < reads.max(1)
            || !may_spill(function, var)
            || !seen.insert(var.index())
        {
            continue;
        }
        while live.last().is_some_and(|&(end, _)| end <= start) {
            live.pop();
        }
        let (place, last) = (live.partition_point(|&(other, _)| other > end), live.len());
        live.push((end, var))?;
        live.copy_within(place..last, place + 1);
        live[place] = (end, var);
        if last >= most_live {
            words[live[0].1] = count;
            count += 1;
            live.copy_within(1.., 0);
            live.pop();
        }
    }
    Ok(count)
}

/// An input has no write to store after, and a copy must stay beside its reader.
fn may_spill(function: &Function, var: Var) -> bool {
    let variable = function.vars[var];
    let is_copy = |node: NodeId| function.nodes[node].has_purpose(Purpose::Gather);
    variable.register.is_none() && !variable.producer().is_some_and(is_copy)
}
