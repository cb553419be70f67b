//! Moves variables to scratch memory until few enough are live. It runs only if allocation cannot succeed.
//!
//! The variables that stay live the longest go. Each write of one is followed by a store, and each read
//! is preceded by a load.

use crate::back::terascale::conventions::CLAUSE_TEMPORARIES;
use crate::back::terascale::liveness::{Interval, Liveness};
use crate::back::terascale::machine::{Arg, Function, NodeId, Purpose, Room, Var, Work, channel};
use crate::back::terascale::scratch::Cell;
use crate::chip::capabilities::terascale::Chip;
use crate::chip::terascale::Generation;
use crate::error::Result;
use crate::storage::{Arena, BitSet, Full, List};

/// Spilling a shorter life than this would free nothing, as its load and store need registers too.
const SHORTEST_SPILLED: u32 = 16;
const NOT_SPILLED: u32 = u32::MAX;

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

pub fn spill<'f>(
    function: &mut Function<'f>,
    chip: &Chip,
    most_live: usize,
    arena: Arena<'f>,
) -> Result<()> {
    let words = arena.slice(function.vars.len(), NOT_SPILLED)?;
    let count = arena.nested(|scratch| choose(function, most_live, words, scratch))?;
    let first = function.reserve_scratch(count.div_ceil(4))?;
    #[cfg(feature = "simulator")]
    function.first_slot.get_or_insert(first);
    let cell = |arg: Arg| {
        let &word = words.get(arg.var()?.index()).filter(|&&word| word != NOT_SPILLED)?;
        Some(Cell::Fixed { element: first + word / 4, channel: channel(word as usize) })
    };
    let old = core::mem::replace(&mut function.nodes, List::new(arena));
    let kept = || old.iter().filter(|node| !matches!(node.work, Work::Deleted | Work::Join));
    let (mut nodes, mut loads, mut stores) = (0, 0, 0);
    for node in kept() {
        let spilled = |args: &[Arg]| args.iter().filter(|&&arg| cell(arg).is_some()).count();
        nodes += 1;
        loads += spilled(function.sources(node));
        stores += spilled(function.results(node));
    }
    let (fetches, added) =
        (if chip.generation() > Generation::R600 { loads } else { 0 }, loads + 2 * stores);
    function.reserve(&Room {
        nodes: nodes + added + nodes / 16,
        rows: added + stores + 2 * (loads - fetches) + nodes / 8,
        vars: added,
        literals: 0,
        fetches,
        controls: stores + loads - fetches,
    })?;
    for &node in kept() {
        for source in node.sources() {
            if let Some(cell) = cell(function.args[source]) {
                let loaded = function.load_scratch(chip, cell);
                function.check()?;
                function.vars[loaded].reads = 1;
                function.args[source] = function.args[source].renamed(loaded);
            }
        }
        let id = function.push_again(node)?;
        for result in node.results() {
            let arg = function.args[result];
            if let Some((var, cell)) = arg.var().zip(cell(arg)) {
                let own = function.var(function.vars[var].channel);
                function.store_scratch(chip, cell, own.into());
                function.check()?;
                function.args[result] = arg.renamed(own);
                function.vars[own].set_producer(id);
            }
        }
    }
    Ok(())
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
        function.read(node).for_each(|var| liveness.read(var, time + 1));
        function.written(node).for_each(|var| _ = liveness.write(var, time + 1));
        time += u32::from(!node.has_purpose(Purpose::Gather));
    }
    Ok(liveness.finish())
}

/// Gives each spilled variable a word, and counts the words.
fn choose(
    function: &Function,
    most_live: usize,
    words: &mut [u32],
    arena: Arena,
) -> Result<u32, Full> {
    let intervals = intervals(function, arena)?;
    let mut seen = BitSet::new(arena, intervals.len())?;
    // With their ends, the latest first.
    let mut live = List::<(u32, Var)>::with_capacity(arena, most_live + 1);
    let mut count = 0;
    for var in function.nodes.iter().flat_map(|node| function.written(node)) {
        let Interval { start, end, .. } = intervals[var];
        if end < start + SHORTEST_SPILLED || !may_spill(function, var) || !seen.insert(var.index())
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
