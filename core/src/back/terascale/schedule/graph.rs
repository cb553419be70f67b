//! Which nodes of a block must wait for which, and how urgent each is.
//!
//! One walk from the block's end builds it. Each read hangs an edge on its variable, and the next write
//! that the walk meets takes them all. By then everything that waits for the writer has its rank.

use core::ops::Range;

use crate::back::terascale::machine::{Function, Node, Order, Purpose, Work};
use crate::back::terascale::operations::{Unit, traits};
use crate::chip::capabilities::terascale::Chip;
use crate::storage::{Arena, Full, List};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// An ALU node of one slot, which writes a variable and concerns neither its clause nor the other slots.
    Ordinary,
    /// Any other ALU node that is not named here.
    Special,
    Branch,
    Guarded,
    Fetch,
    Control,
}

#[derive(Clone, Copy)]
pub struct Item {
    first_edge: u32,
    pub waits_for: u32,
    /// The most groups that must follow, counting its own.
    pub height: u16,
    /// The most fetch clauses that must follow, counting its own.
    pub level: u8,
    pub done: bool,
    pub role: Role,
    pub unit: Unit,
    pub slots: u8,
    pub has_weak_edges: bool,
}

#[derive(Clone, Copy)]
pub struct Edge {
    /// Twice the later item, plus one if it may share a group with the earlier one.
    target: u32,
    next: u32,
}

impl Edge {
    #[inline(always)]
    pub fn item(self) -> usize {
        self.target as usize / 2
    }

    /// A group reads before it writes, so a write need not wait for an earlier read.
    #[inline(always)]
    pub fn is_weak(self) -> bool {
        self.target % 2 == 1
    }
}

/// What the walk has seen of a variable. Edges and items are counted through the whole function here, so
/// that what earlier blocks left is out of range.
#[derive(Clone, Copy)]
struct Trace {
    /// The first of the edges that lack their writer.
    readers: u32,
    next_writer: u32,
}

pub struct Graph<'f> {
    /// The first are those of the block's nodes.
    pub items: &'f mut [Item],
    edges: List<'f, Edge>,
    traces: &'f mut [Trace],
    /// How many the earlier blocks had.
    past_edges: u32,
}

/// Walks an item's edges without borrowing the graph.
pub struct Edges(u32);

impl Edges {
    #[inline]
    pub fn next(&mut self, graph: &Graph) -> Option<Edge> {
        let edge = *graph.edges.get(self.0 as usize)?;
        self.0 = edge.next;
        Some(edge)
    }
}

impl Item {
    const BLANK: Self = Self {
        first_edge: NONE,
        waits_for: 0,
        height: 0,
        level: 0,
        done: false,
        role: Role::Control,
        unit: Unit::Absent,
        slots: 0,
        has_weak_edges: false,
    };

    #[inline]
    fn of(node: &Node, chip: &Chip) -> Self {
        use Purpose::{Edge, Gather, Plain, Precise};
        let compute = match &node.work {
            Work::Alu(compute) => compute,
            Work::Fetch(_) => return Self { role: Role::Fetch, ..Self::BLANK },
            _ => return Self::BLANK,
        };
        let unit = traits(compute.op).unit(chip.generation());
        let is_replicated = unit == Unit::Transcendental && !chip.has_t_slot();
        let slots = if is_replicated { 3 } else { node.result_count() as u8 };
        let role = match compute.purpose {
            Plain | Precise | Gather | Edge if slots == 1 && node.order == Order::Free => {
                Role::Ordinary
            }
            Purpose::Branch => Role::Branch,
            Purpose::Guarded if chip.predicates() => Role::Guarded,
            _ => Role::Special,
        };
        Self { role, unit, slots, ..Self::BLANK }
    }

    /// Ranks it before a later item, which then waits for it.
    #[inline]
    fn precede(&mut self, later: &mut Self, is_weak: bool) {
        later.waits_for += 1;
        // Its own group is added at the end, and a weak edge must not count that.
        self.height = self.height.max(later.height - u16::from(is_weak));
        self.level = self.level.max(later.level);
        self.has_weak_edges |= is_weak;
    }
}

impl<'f> Graph<'f> {
    /// For blocks of at most `items` nodes, and with about `edges` edges.
    pub fn new(arena: Arena<'f>, vars: usize, items: usize, edges: usize) -> Result<Self, Full> {
        Ok(Self {
            items: arena.slice(items, Item::BLANK)?,
            traces: arena.slice(vars, Trace { readers: NONE, next_writer: NONE })?,
            edges: List::with_capacity(arena, edges),
            past_edges: 0,
        })
    }

    #[inline]
    pub fn edges(&self, item: usize) -> Edges {
        Edges(self.items[item].first_edge)
    }

    /// Gives how many slots the block's nodes take.
    pub fn build(
        &mut self,
        function: &Function,
        block: Range<usize>,
        chip: &Chip,
    ) -> Result<u32, Full> {
        self.past_edges += self.edges.len() as u32;
        self.edges.clear();
        let (base, past_edges) = (block.start as u32, self.past_edges);
        let nodes = &function.nodes[block];
        let (mut slots, mut ordered, mut exclusive, mut guarded) = (0, NONE, None, 0);
        for (index, node) in nodes.iter().enumerate().rev() {
            let (mut item, index) = (Item::of(node, chip), index as u32);
            let is_later = |writer: u32| writer.wrapping_sub(base) < nodes.len() as u32;
            for var in function.written(node) {
                let trace = Trace { readers: NONE, next_writer: base + index };
                let Trace { readers, next_writer } =
                    core::mem::replace(&mut self.traces[var], trace);
                self.adopt(&mut item, index, readers.wrapping_sub(past_edges))?;
                if is_later(next_writer) {
                    self.connect(&mut item, next_writer - base, false)?;
                }
            }
            for var in function.read(node) {
                let trace = &mut self.traces[var];
                let first = past_edges + self.edges.len() as u32;
                let next = core::mem::replace(&mut trace.readers, first).wrapping_sub(past_edges);
                let writer = trace.next_writer;
                self.edges.push(Edge { target: 2 * index, next })?;
                if is_later(writer) && writer != base + index {
                    let both_alu = item.slots > 0 && self.items[(writer - base) as usize].slots > 0;
                    self.connect(&mut item, writer - base, both_alu)?;
                    self.hold_predicate(&mut item, index, writer - base)?;
                }
            }
            if node.order != Order::Free {
                if node.order == Order::Exclusive {
                    self.adopt(&mut item, index, core::mem::replace(&mut ordered, NONE))?;
                    exclusive = Some(index);
                } else if let Some(later) = exclusive {
                    self.connect(&mut item, later, false)?;
                }
                let next = core::mem::replace(&mut ordered, self.edges.len() as u32);
                self.edges.push(Edge { target: 2 * index, next })?;
            }
            if item.role == Role::Guarded {
                guarded += 1;
            } else if guarded > 0 {
                for later in index + 1..index + 1 + core::mem::take(&mut guarded) {
                    self.connect(&mut item, later, false)?;
                }
            }
            item.height = item.height.saturating_add(u16::from(item.slots > 0));
            item.level = item.level.saturating_add(u8::from(item.role == Role::Fetch));
            slots += u32::from(item.slots);
            self.items[index as usize] = item;
        }
        Ok(slots)
    }

    /// Gives an item a list of edges that lacked their start.
    #[inline]
    fn adopt(&mut self, item: &mut Item, index: u32, mut first: u32) -> Result<(), Full> {
        while let Some(edge) = self.edges.get_mut(first as usize) {
            let next = core::mem::replace(&mut edge.next, item.first_edge);
            (item.first_edge, first) = (first, next);
            let reader = edge.item();
            let later = &mut self.items[reader];
            item.precede(later, false);
            if later.role == Role::Guarded {
                self.hold_predicate(item, index, reader as u32)?;
            }
        }
        Ok(())
    }

    #[inline]
    fn connect(&mut self, item: &mut Item, later: u32, is_weak: bool) -> Result<(), Full> {
        item.precede(&mut self.items[later as usize], is_weak);
        let next = core::mem::replace(&mut item.first_edge, self.edges.len() as u32);
        self.edges.push(Edge { target: 2 * later + u32::from(is_weak), next })
    }

    /// What a guarded node waits for, its predicate waits for too, though they may share a group.
    #[inline]
    fn hold_predicate(&mut self, item: &mut Item, index: u32, later: u32) -> Result<(), Full> {
        let is_guarded = |item: u32| self.items[item as usize].role == Role::Guarded;
        match (index + 1..later + 1).rev().find(|&item| !is_guarded(item)) {
            Some(setter) if setter < later && cfg!(feature = "radeon") => {
                self.connect(item, setter, item.slots > 0)
            }
            _ => Ok(()),
        }
    }
}
