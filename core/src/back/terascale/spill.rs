//! Moves variables to scratch memory until few enough are live. It runs only after allocation has failed.
//!
//! The variables that stay live the longest go. Each write of one is followed by a store, and each read
//! is preceded by a load.

use super::liveness::{Interval, Lifetimes};
use super::machine::{Arg, Mir, NodeId, Purpose, Var, Work, channel};
use super::scratch::Cell;
use crate::chip::capabilities::terascale::Chip;
use crate::error::Result;
use crate::storage::{Arena, List};

/// Spilling a shorter life than this would free nothing, as its load and store need registers too.
const SHORTEST_SPILLED: u32 = 16;

pub fn spill<'f>(mir: &mut Mir<'f>, chip: &Chip, most_live: usize, arena: Arena<'f>) -> Result<()> {
    let words = arena.slice(mir.vars.len(), None)?;
    let count = choose(mir, intervals(mir, arena)?, most_live, words, arena)?;
    let first = mir.reserve_scratch(count.div_ceil(4))?;
    let cell = |arg: &Arg| {
        let word = words.get(arg.var()?.index()).copied().flatten()?;
        Some(Cell::Fixed { element: first + word / 4, channel: channel(word as usize) })
    };
    let room = List::with_capacity(arena, 2 * mir.nodes.len());
    for node in core::mem::replace(&mut mir.nodes, room).iter() {
        let mut sources: heapless::Vec<Arg, 12> = mir.sources(node).iter().copied().collect();
        for source in &mut sources {
            if let Some(cell) = cell(source) {
                source.number = mir.load_scratch(chip, cell)?.number;
            }
        }
        let spilled: heapless::Vec<Arg, 4> = mir.results(node).iter().copied().collect();
        let mut results = spilled.clone();
        for result in results.iter_mut().filter(|result| cell(result).is_some()) {
            let channel = result.var().and_then(|var| mir.vars[var].channel);
            result.number = mir.var(channel)?.index() as u32;
        }
        if !matches!(node.work, Work::Deleted | Work::Join) {
            mir.push(node.work, node.order, &results, &sources)?;
            for (old, new) in spilled.iter().zip(results) {
                cell(old).map_or(Ok(()), |cell| mir.store_scratch(chip, cell, new))?;
            }
        }
    }
    Ok(())
}

fn intervals<'f>(mir: &Mir, arena: Arena<'f>) -> Result<&'f [Interval]> {
    let mut lifetimes = Lifetimes::new(arena, mir.vars.len())?;
    for (time, node) in (1..).zip(mir.nodes.iter()) {
        if let Work::Marker(marker) = node.work {
            lifetimes.cross(marker, time)?;
        }
        mir.read(node).for_each(|var| lifetimes.read(var, time));
        mir.written(node).for_each(|var| _ = lifetimes.write(var, time));
    }
    Ok(lifetimes.finish())
}

/// Gives each spilled variable a word, and counts the words.
fn choose(
    mir: &Mir,
    intervals: &[Interval],
    most_live: usize,
    words: &mut [Option<u32>],
    arena: Arena,
) -> Result<u32> {
    let mut live = List::<Var>::with_capacity(arena, most_live + 1);
    let mut count = 0;
    for (time, node) in (1..).zip(mir.nodes.iter()) {
        for var in mir.written(node) {
            let Interval { start, end, .. } = intervals[var];
            if start != time || end < start + SHORTEST_SPILLED || !may_spill(mir, var) {
                continue;
            }
            live.push(var)?;
            if live.len() > most_live {
                live.retain(|var| intervals[*var].end > time);
            }
            if live.len() > most_live
                && let Some(longest) = (0..live.len()).max_by_key(|&n| intervals[live[n]].end)
            {
                words[live.swap_remove(longest)] = Some(count);
                count += 1;
            }
        }
    }
    Ok(count)
}

/// An input has no write to store after, and a copy must stay beside its reader.
fn may_spill(mir: &Mir, var: Var) -> bool {
    let variable = mir.vars[var];
    let is_copy = |node: NodeId| mir.nodes[node].has_purpose(Purpose::Gather);
    variable.register.is_none() && !variable.producer.is_some_and(is_copy)
}
