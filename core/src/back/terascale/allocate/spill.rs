//! Moves variables to scratch memory until few enough are live. It runs only if allocation cannot succeed.
//!
//! The variables that stay live the longest go. Each write of one is followed by a store, and each read
//! is preceded by a load, unless it comes so soon after the write that the value can wait in its register.

use crate::back::terascale::conventions::CLAUSE_TEMPORARIES;
use crate::back::terascale::liveness::{Interval, Liveness};
use crate::back::terascale::machine::{
    Arg, Function, Node, NodeId, Purpose, Room, Var, Work, channel,
};
use crate::back::terascale::scratch::Cell;
use crate::chip::capabilities::terascale::Chip;
use crate::chip::terascale::Generation;
use crate::error::Result;
use crate::storage::{Arena, BitSet, Full, List};

/// Spilling a shorter life than this would free nothing, as its load and store need registers too.
const SHORTEST_SPILLED: u32 = 16;
/// How many nodes after a write its value is still read from the register.
const SOON: usize = 8;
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

/// The latest write to a spilled variable.
#[derive(Clone, Copy)]
struct Write {
    /// What holds the value.
    var: Var,
    /// The place of the node after it, counted before any were added. 0 if there was none.
    after: u32,
}

struct Spiller<'a, 'f> {
    function: &'a mut Function<'f>,
    chip: &'a Chip,
    /// For each variable.
    words: &'a [u32],
    /// For each word.
    writes: &'a mut [Write],
    first_element: u32,
    /// Where the next node goes.
    next: usize,
}

pub fn spill<'f>(
    function: &mut Function<'f>,
    chip: &Chip,
    most_live: usize,
    arena: Arena<'f>,
) -> Result<()> {
    let words = arena.slice(function.vars.len(), NOT_SPILLED)?;
    let count = arena.nested(|scratch| choose(function, most_live, words, scratch))?;
    let first_element = function.reserve_scratch(count.div_ceil(4))?;
    #[cfg(feature = "simulator")]
    function.first_slot.get_or_insert(first_element);
    function.nodes.retain(|node| !matches!(node.work, Work::Deleted | Work::Join));
    let writes = arena.slice(count as usize, Write { var: Var::new(0), after: 0 })?;
    Spiller { function, chip, words, writes, first_element, next: 0 }.run()
}

impl Spiller<'_, '_> {
    #[inline]
    fn word(&self, arg: Arg) -> Option<usize> {
        let &word = self.words.get(arg.var()?.index())?;
        (word != NOT_SPILLED).then_some(word as usize)
    }

    #[inline]
    fn concerns(&self, node: &Node) -> bool {
        let is_spilled = |&arg: &Arg| self.word(arg).is_some();
        let mut rows = self.function.rows(node).iter();
        rows.any(|row| is_spilled(&row.result) || row.sources.iter().any(is_spilled))
    }

    fn cell(&self, word: usize) -> Cell {
        Cell::Fixed { element: self.first_element + word as u32 / 4, channel: channel(word) }
    }

    /// The nodes move to the end of their list, and come back with the loads and stores between them.
    fn run(&mut self) -> Result<()> {
        let (count, added) = (self.function.nodes.len(), self.reserve()?);
        let nodes = &mut self.function.nodes;
        let Some(&any) = nodes.first() else { return Ok(()) };
        nodes.resize(count + added, any)?;
        nodes.copy_within(..count, added);
        let mut block_start = 0;
        for index in 0..count {
            let node = self.function.nodes[added + index];
            if node.marker().is_some() {
                block_start = index;
            }
            if !self.concerns(&node) {
                self.put(node);
                continue;
            }
            for place in 3 * node.rows().start..3 * node.rows().end {
                let (row, column) = (place / 3, place % 3);
                let source = self.function.rows[row].sources[column];
                let Some(word) = self.word(source) else { continue };
                let Write { mut var, after } = self.writes[word];
                if !is_soon(after, block_start, index) {
                    var = self.function.load_scratch(self.chip, self.cell(word));
                    self.take_new(count + added)?;
                }
                self.function.vars[var].reads += 1;
                self.function.rows[row].sources[column] = source.renamed(var);
            }
            let id = self.put(node);
            for row in node.rows() {
                if let Some(word) = self.word(self.function.rows[row].result) {
                    self.store(id, row, word, index)?;
                    self.take_new(count + added)?;
                }
            }
        }
        self.function.nodes.truncate(self.next);
        Ok(())
    }

    /// Takes the storage, and gives how many nodes may be added.
    fn reserve(&mut self) -> Result<usize, Full> {
        let (mut loads, mut stores, mut copies, mut block_start) = (0, 0, 0, 0);
        for (index, node) in self.function.nodes.iter().enumerate() {
            if node.marker().is_some() {
                block_start = index;
            }
            let rows = self.function.rows(node);
            for row in rows {
                for &source in &row.sources {
                    let after = self.word(source).map(|word| self.writes[word].after);
                    loads += usize::from(after.is_some_and(|it| !is_soon(it, block_start, index)));
                }
            }
            for row in rows {
                let Some(word) = self.word(row.result) else { continue };
                stores += 1;
                copies += usize::from(!self.can_bind(node, row.result));
                self.writes[word].after = index as u32 + 1;
            }
        }
        self.writes.iter_mut().for_each(|write| write.after = 0);
        let fetches = if self.chip.generation() > Generation::R600 { loads } else { 0 };
        // The scheduler adds some too.
        let (added, spare) = (loads + stores + copies, self.function.nodes.len() / 32 + 8);
        self.function.reserve(&Room {
            nodes: added + spare,
            rows: added + spare,
            vars: added,
            literals: 0,
            fetches,
            controls: loads + stores - fetches,
        })?;
        Ok(added)
    }

    /// Whether a result can have the channel of its cell, which saves a copy.
    fn can_bind(&self, node: &Node, result: Arg) -> bool {
        let is_free = result.var().is_some_and(|var| self.function.vars[var].channel.is_none());
        is_free && node.compute().is_some()
    }

    /// Each write gets a variable of its own.
    fn store(&mut self, id: NodeId, row: usize, word: usize, index: usize) -> Result<()> {
        let result = self.function.rows[row].result;
        let is_bound = self.can_bind(&self.function.nodes[id], result);
        let own = result.var().and_then(|var| self.function.vars[var].channel);
        let var = self.function.var(if is_bound { Some(channel(word)) } else { own });
        self.function.check()?;
        self.function.vars[var].set_producer(id);
        self.function.rows[row].result = result.renamed(var);
        self.writes[word] = Write { var, after: index as u32 + 1 };
        self.function.store_scratch(self.chip, self.cell(word), var.into(), is_bound);
        Ok(())
    }

    fn put(&mut self, node: Node) -> NodeId {
        let id = NodeId::new(self.next);
        self.function.place(id, node);
        self.next += 1;
        id
    }

    /// Puts the nodes that were added from `first` on in their places.
    fn take_new(&mut self, first: usize) -> Result<()> {
        self.function.check()?;
        (first..self.function.nodes.len()).for_each(|new| _ = self.put(self.function.nodes[new]));
        self.function.nodes.truncate(first);
        Ok(())
    }
}

#[inline]
fn is_soon(after_write: u32, block_start: usize, read: usize) -> bool {
    after_write as usize > block_start && read < after_write as usize + SOON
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
        // One that is read all the time would cost many loads, so it goes only if everything must.
        let reads = if most_live > 0 { function.vars[var].reads } else { 1 };
        if (end.saturating_sub(start) / SHORTEST_SPILLED) < reads.max(1)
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
