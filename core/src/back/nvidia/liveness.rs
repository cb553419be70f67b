//! Basic blocks, and the registers that are live at the end of each.
//!
//! The edges are those of a single lane. Inactive lanes keep their registers, so two arms of a
//! divergent if can use the same ones.

use core::ops::Range;

use super::machine::{Code, Function, Role, Virtual};
use crate::error::{Failure, limit};
use crate::ir::RegionKind;
use crate::storage::{Arena, Full, List, compact_sort, index_type, long_sort};

index_type! {
    pub BlockId
}

/// The one cost that grows faster than the shader does.
const MAX_LIVE_ACROSS_BLOCKS: u32 = 1 << 23;
const NO_BLOCK: BlockId = BlockId(u32::MAX);

/// Instructions that the scheduler may reorder, then any that it may not.
#[derive(Clone, Copy)]
pub struct Block {
    start: u32,
    end: u32,
    /// Where its live registers are in the list of all.
    live_start: u32,
    live_end: u32,
    pub loop_depth: u32,
}

impl Block {
    pub fn insts(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

pub struct Liveness<'f> {
    pub blocks: &'f [Block],
    live: &'f [Virtual],
}

/// Edges as (to, from), sorted.
struct Predecessors<'f> {
    edges: &'f [(BlockId, BlockId)],
    first: &'f [u32],
}

impl<'f> Liveness<'f> {
    pub fn find(function: &Function, arena: Arena<'f>) -> Result<Self, Failure> {
        let blocks = split(function, arena)?;
        if blocks.len() == 1 {
            return Ok(Self { blocks, live: &[] });
        }
        let predecessors = connect(function, blocks, arena)?;
        let mut search = Search::new(function, blocks, arena)?;
        // Counting first spares a list that would grow to several times its final size.
        search.run(function, &predecessors, |block, _| blocks[block].live_end += 1)?;
        let mut total = 0;
        for block in blocks.iter_mut() {
            block.live_start = total;
            total += core::mem::replace(&mut block.live_end, total);
        }
        let live = arena.slice(total as usize, Virtual::new(0))?;
        search.run(function, &predecessors, |block, register| {
            live[blocks[block].live_end as usize] = register;
            blocks[block].live_end += 1;
        })?;
        Ok(Self { blocks, live })
    }

    pub fn live_out(&self, block: &Block) -> &[Virtual] {
        &self.live[block.live_start as usize..block.live_end as usize]
    }
}

fn split<'f>(function: &Function, arena: Arena<'f>) -> Result<&'f mut [Block], Full> {
    let insts = &function.insts;
    let ends_after = |index: usize| {
        let code = insts[index].code;
        code.is_flow()
            || !code.is_ordinary()
                && insts.get(index + 1).is_some_and(|next| next.code.is_ordinary())
    };
    let ends = (0..insts.len()).filter(|&index| ends_after(index)).map(|index| index as u32 + 1);
    let mut blocks = List::with_capacity(arena, ends.clone().count() + 1);
    let mut start = 0;
    for end in ends.chain([insts.len() as u32]) {
        blocks.push(Block {
            start: core::mem::replace(&mut start, end),
            end,
            live_start: 0,
            live_end: 0,
            loop_depth: 0,
        })?;
    }
    Ok(blocks.into_slice())
}

#[derive(Clone, Copy)]
struct OpenRegion {
    kind: RegionKind,
    /// The block that ends with its head.
    entry: BlockId,
}

fn connect<'f>(
    function: &Function,
    blocks: &mut [Block],
    arena: Arena<'f>,
) -> Result<Predecessors<'f>, Full> {
    let mut edges = List::with_capacity(arena, 2 * blocks.len());
    // An edge to a region's end first names the region's entry, and is redirected once the end is known.
    let mut exits = List::new(arena);
    let after_end = arena.slice(blocks.len(), NO_BLOCK)?;
    let (mut open, mut labels) = (List::<OpenRegion>::new(arena), List::<OpenRegion>::new(arena));
    let mut loop_depth = 0;
    let mut reached = true;
    for index in 0..blocks.len() - 1 {
        let (here, next) = (BlockId::new(index), BlockId::new(index + 1));
        blocks[here].loop_depth = loop_depth;
        let code = function.insts[blocks[here].insts().end - 1].code;
        let falls = core::mem::replace(&mut reached, !code.is_terminator());
        match (code, open.last().copied()) {
            (Code::Open { kind, .. }, _) => {
                open.push(OpenRegion { kind, entry: here })?;
                if kind != RegionKind::If {
                    labels.push(OpenRegion { kind, entry: here })?;
                }
                loop_depth += u32::from(kind == RegionKind::Loop);
                edges.push((next, here))?;
            }
            (Code::Else, Some(region)) => {
                edges.push((next, region.entry))?;
                if falls {
                    exits.push((region.entry, here))?;
                }
            }
            (Code::End, Some(region)) => {
                open.pop();
                if region.kind != RegionKind::If {
                    labels.pop();
                }
                loop_depth -= u32::from(region.kind == RegionKind::Loop);
                after_end[region.entry] = next;
                let target = if region.kind == RegionKind::Loop {
                    BlockId::new(region.entry.index() + 1)
                } else {
                    next
                };
                if falls {
                    edges.push((target, here))?;
                }
            }
            (Code::Break { through_block }, _) => {
                if let Some(label) = labels.iter().nth_back(through_block.into()) {
                    exits.push((label.entry, here))?;
                }
            }
            (Code::Halt | Code::Unreachable, _) => {}
            _ => edges.push((next, here))?,
        }
    }
    exits.iter().try_for_each(|&(entry, from)| edges.push((after_end[entry], from)))?;
    compact_sort(&mut edges);
    let edges = &*edges.into_slice();
    let mut position = 0;
    let first = arena.slice_with(blocks.len() + 1, |block| {
        position += edges[position..].iter().take_while(|(to, _)| to.index() < block).count();
        position as u32
    })?;
    Ok(Predecessors { edges, first })
}

impl Predecessors<'_> {
    fn of(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        self.edges[self.first[block] as usize..self.first[block.index() + 1] as usize]
            .iter()
            .map(|&(_, from)| from)
    }
}

/// Walks back from each use in another block to the register's definition.
struct Search<'f> {
    defined_in: &'f [BlockId],
    /// Sorted, so that each register is finished before the next starts.
    far_uses: &'f [(Virtual, BlockId)],
    /// The last register that was found live at each block's end.
    visited: &'f mut [Option<Virtual>],
    pending: List<'f, BlockId>,
}

impl<'f> Search<'f> {
    fn new(function: &Function, blocks: &[Block], arena: Arena<'f>) -> Result<Self, Full> {
        let defined_in = arena.slice(function.registers.len(), NO_BLOCK)?;
        let mut far_uses = List::with_capacity(arena, function.insts.len() / 2);
        for (index, block) in blocks.iter().enumerate() {
            let here = BlockId::new(index);
            for inst in &function.insts[block.insts()] {
                for register in inst.src.iter().flat_map(|source| source.registers()) {
                    if defined_in[register] != here {
                        far_uses.push((register, here))?;
                    }
                }
                inst.for_each_def(|register| defined_in[register] = here);
            }
        }
        long_sort(&mut far_uses);
        Ok(Self {
            defined_in,
            far_uses: far_uses.into_slice(),
            visited: arena.slice(blocks.len(), None)?,
            pending: List::new(arena),
        })
    }

    fn run(
        &mut self,
        function: &Function,
        predecessors: &Predecessors,
        mut found: impl FnMut(BlockId, Virtual),
    ) -> Result<(), Failure> {
        self.visited.fill(None);
        let mut allowance = MAX_LIVE_ACROSS_BLOCKS;
        for &(register, block) in self.far_uses {
            let is_edge = function.registers[register].role == Role::Edge;
            let mut next = Some(block);
            while let Some(block) = next {
                for from in predecessors.of(block) {
                    if self.visited[from].replace(register) != Some(register) {
                        allowance = allowance.checked_sub(1).ok_or(limit!(
                            "live values, summed over all blocks",
                            MAX_LIVE_ACROSS_BLOCKS,
                        ))?;
                        found(from, register);
                        if !is_edge && from != self.defined_in[register] {
                            self.pending.push(from)?;
                        }
                    }
                }
                next = self.pending.pop();
            }
        }
        Ok(())
    }
}
