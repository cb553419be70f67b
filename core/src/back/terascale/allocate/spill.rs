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
    let word = |arg: Arg| words.get(arg.var()?.index()).copied().filter(|&it| it != NOT_SPILLED);
    let cell =
        |word: u32| Cell::Fixed { element: first + word / 4, channel: channel(word as usize) };
    let old = core::mem::replace(&mut function.nodes, List::new(arena));
    let kept = || old.iter().filter(|node| !matches!(node.work, Work::Deleted | Work::Join));
    let (mut nodes, mut loads, mut stores) = (0, 0, 0);
    for node in kept() {
        nodes += 1;
        for row in function.rows(node) {
            loads += row.sources.iter().filter(|&&source| word(source).is_some()).count();
            stores += usize::from(word(row.result).is_some());
        }
    }
    let fetches = if chip.generation() > Generation::R600 { loads } else { 0 };
    // Few stores need a copy or a variable of their own.
    let (added, spare) = (loads + stores, nodes / 16 + 8);
    function.reserve(&Room {
        nodes: nodes + added + spare,
        rows: added + spare,
        vars: loads + spare,
        literals: 0,
        fetches,
        controls: added - fetches,
    })?;
    let mut is_stored = BitSet::new(arena, count as usize)?;
    for &node in kept() {
        for row in node.rows() {
            for n in 0..3 {
                let source = function.rows[row].sources[n];
                let Some(word) = word(source) else { continue };
                let loaded = function.load_scratch(chip, cell(word));
                function.check()?;
                function.vars[loaded].reads = 1;
                function.rows[row].sources[n] = source.renamed(loaded);
            }
        }
        let id = function.push_again(node)?;
        for row in node.rows() {
            let result = function.rows[row].result;
            let Some((mut var, word)) = result.var().zip(word(result)) else { continue };
            // A fetch can write any channel, whichever an earlier write was bound to.
            let bound = function.vars[var].channel.filter(|_| !matches!(node.work, Work::Fetch(_)));
            // A phi has several writes, which must not stay in one variable.
            if !is_stored.insert(word as usize) {
                var = function.var(bound);
                function.check()?;
            }
            let can_bind =
                node.compute().is_some() && bound.is_none_or(|it| it == channel(word as usize));
            function.vars[var]
                .restart(id, if can_bind { Some(channel(word as usize)) } else { bound });
            function.rows[row].result = result.renamed(var);
            function.store_scratch(chip, cell(word), var.into(), can_bind);
        }
    }
    function.check()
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
    for var in function.rows.iter().filter_map(|row| row.result.var()) {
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
