//! Moves variables to scratch memory until few enough are live. It runs only after allocation has failed.
//!
//! The variables that stay live the longest go. Each write of one is followed by a store, and each read
//! is preceded by a load.

use crate::back::terascale::liveness::{Interval, Liveness};
use crate::back::terascale::machine::{Arg, Function, NodeId, Purpose, Var, Work, channel};
use crate::back::terascale::scratch::Cell;
use crate::chip::capabilities::terascale::Chip;
use crate::error::Result;
use crate::storage::{Arena, List};

/// Spilling a shorter life than this would free nothing, as its load and store need registers too.
const SHORTEST_SPILLED: u32 = 16;

pub fn spill<'f>(
    function: &mut Function<'f>,
    chip: &Chip,
    most_live: usize,
    arena: Arena<'f>,
) -> Result<()> {
    let words = arena.slice(function.vars.len(), None)?;
    let count = choose(function, intervals(function, arena)?, most_live, words, arena)?;
    let first = function.reserve_scratch(count.div_ceil(4))?;
    #[cfg(feature = "simulator")]
    function.first_slot.get_or_insert(first);
    let cell = |arg: &Arg| {
        let word = words.get(arg.var()?.index()).copied().flatten()?;
        Some(Cell::Fixed { element: first + word / 4, channel: channel(word as usize) })
    };
    let room = List::with_capacity(arena, 2 * function.nodes.len());
    for node in core::mem::replace(&mut function.nodes, room).iter() {
        let mut sources: heapless::Vec<Arg, 12> = function.sources(node).iter().copied().collect();
        for source in &mut sources {
            if let Some(cell) = cell(source) {
                source.number = function.load_scratch(chip, cell)?.number;
            }
        }
        let spilled: heapless::Vec<Arg, 4> = function.results(node).iter().copied().collect();
        let mut results = spilled.clone();
        for result in results.iter_mut().filter(|result| cell(result).is_some()) {
            let channel = result.var().and_then(|var| function.vars[var].channel);
            result.number = function.var(channel)?.index() as u32;
        }
        if !matches!(node.work, Work::Deleted | Work::Join) {
            function.push(node.work, node.order, &results, &sources)?;
            for (old, new) in spilled.iter().zip(results) {
                cell(old).map_or(Ok(()), |cell| function.store_scratch(chip, cell, new))?;
            }
        }
    }
    Ok(())
}

fn intervals<'f>(function: &Function, arena: Arena<'f>) -> Result<&'f [Interval]> {
    let mut liveness = Liveness::new(arena, function.vars.len())?;
    for (time, node) in (1..).zip(function.nodes.iter()) {
        if let Work::Marker(marker) = node.work {
            liveness.cross(marker, time)?;
        }
        function.read(node).for_each(|var| liveness.read(var, time));
        function.written(node).for_each(|var| _ = liveness.write(var, time));
    }
    Ok(liveness.finish())
}

/// Gives each spilled variable a word, and counts the words.
fn choose(
    function: &Function,
    intervals: &[Interval],
    most_live: usize,
    words: &mut [Option<u32>],
    arena: Arena,
) -> Result<u32> {
    let mut live = List::<Var>::with_capacity(arena, most_live + 1);
    let mut count = 0;
    for (time, node) in (1..).zip(function.nodes.iter()) {
        for var in function.written(node) {
            let Interval { start, end, .. } = intervals[var];
            if start != time || end < start + SHORTEST_SPILLED || !may_spill(function, var) {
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
fn may_spill(function: &Function, var: Var) -> bool {
    let variable = function.vars[var];
    let is_copy = |node: NodeId| function.nodes[node].has_purpose(Purpose::Gather);
    variable.register.is_none() && !variable.producer.is_some_and(is_copy)
}
