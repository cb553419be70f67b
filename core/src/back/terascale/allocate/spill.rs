//! Moves variables to scratch memory until few enough are live. It runs only if allocation cannot succeed.
//!
//! Each write of one is followed by a store. Each node that reads it is preceded by a load, unless it comes
//! so soon after the write that the value can wait in its register.

use super::crowding::{Spilling, choose};
use crate::back::terascale::machine::{Arg, Function, Node, NodeId, Room, Var, Work, channel};
use crate::back::terascale::scratch::Cell;
use crate::chip::capabilities::terascale::Chip;
use crate::chip::terascale::Generation;
use crate::error::Result;
use crate::storage::{Arena, Full};

const NOT_SPILLED: u32 = u32::MAX;

/// The latest write to a spilled variable.
#[derive(Clone, Copy)]
struct Write {
    /// What holds the value.
    var: Var,
    /// The place of the node after it, counted before any were added. 0 if there was none.
    after: u32,
    /// The place after the last node that loaded it. A node loads it only once, as a `CUBE` has eight
    /// sources and the read ports for three variables.
    after_load: u32,
}

struct Spiller<'a, 'f> {
    function: &'a mut Function<'f>,
    chip: &'a Chip,
    /// For each variable.
    words: &'a [u32],
    /// For each word.
    writes: &'a mut [Write],
    first_element: u32,
    soon: usize,
    /// Where the next node goes.
    next: usize,
}

pub fn spill<'f>(
    function: &mut Function<'f>,
    chip: &Chip,
    limit: u8,
    Spilling { quarters, shortest, soon }: Spilling,
    arena: Arena<'f>,
) -> Result<()> {
    let registers = limit.saturating_sub(function.input_registers);
    let most_live = usize::from(registers) * usize::from(quarters);
    let words = arena.slice(function.vars.len(), NOT_SPILLED)?;
    let count =
        arena.nested(|scratch| choose(function, most_live, shortest.into(), words, scratch))?;
    let first_element = function.reserve_scratch(count.div_ceil(4))?;
    #[cfg(feature = "simulator")]
    function.first_slot.get_or_insert(first_element);
    function.nodes.retain(|node| !matches!(node.work, Work::Deleted | Work::Join));
    let writes =
        arena.slice(count as usize, Write { var: Var::new(0), after: 0, after_load: 0 })?;
    Spiller { function, chip, words, writes, first_element, soon: soon.into(), next: 0 }.run()
}

impl Spiller<'_, '_> {
    #[inline]
    fn word(&self, arg: Arg) -> Option<usize> {
        let &word = self.words.get(arg.var()?.index())?;
        (word != NOT_SPILLED).then_some(word as usize)
    }

    #[inline]
    fn is_soon(&self, after_write: u32, block_start: usize, read: usize) -> bool {
        after_write as usize > block_start && read < after_write as usize + self.soon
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
            for row in node.rows() {
                for (column, source) in self.function.rows[row].sources.into_iter().enumerate() {
                    let Some(word) = self.word(source) else { continue };
                    let Write { mut var, after, after_load } = self.writes[word];
                    if !self.is_soon(after, block_start, index) && after_load != index as u32 + 1 {
                        var = self.function.load_scratch(self.chip, self.cell(word));
                        self.writes[word] = Write { var, after, after_load: index as u32 + 1 };
                        self.take_new(count + added)?;
                    }
                    self.function.vars[var].reads += 1;
                    self.function.rows[row].sources[column] = source.renamed(var);
                }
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
                    loads +=
                        usize::from(after.is_some_and(|it| !self.is_soon(it, block_start, index)));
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
        self.writes[word] = Write { var, after: index as u32 + 1, after_load: 0 };
        self.function.store_scratch(self.chip, self.cell(word), var.into(), is_bound);
        Ok(())
    }

    #[inline]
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
