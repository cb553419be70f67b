//! Which nodes of a block must wait for which, and how urgent each is.
//!
//! One walk from the block's end builds it. Each read hangs an edge on its variable, and the next write
//! that the walk meets takes them all. By then everything that waits for the writer has its rank.

use core::ops::Range;

use crate::back::terascale::machine::{Function, Node, Order, Purpose, Row, Var, Work};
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
    Pop,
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

impl Trace {
    const NONE: Self = Self { readers: NONE, next_writer: NONE };
}

/// The later nodes that wait for an earlier one, though they read nothing of it.
struct Pending {
    /// The edges of the ordered nodes up to the next exclusive one, and that one.
    ordered: u32,
    exclusive: Option<usize>,
    /// How many guarded nodes follow directly.
    guarded: usize,
}

pub struct Graph<'f> {
    /// The first are those of the block's nodes.
    pub items: &'f mut [Item],
    edges: List<'f, Edge>,
    traces: &'f mut [Trace],
    /// How many the earlier blocks had.
    past_edges: u32,
    /// The block's nodes.
    block: Range<u32>,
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

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn of(node: &Node, chip: &Chip) -> Self {
        use Purpose::{Edge, Gather, Plain, Precise};
        let compute = match &node.work {
            Work::Alu(compute) => compute,
            Work::Fetch(_) => return Self { role: Role::Fetch, ..Self::BLANK },
            _ => return Self::BLANK,
        };
        let unit = traits(compute.op).unit(chip.generation());
        let is_replicated = unit == Unit::Transcendental && !chip.has_t_slot();
        let slots = if is_replicated { 3 } else { node.parts() as u8 };
        let role = match compute.purpose {
            Plain | Precise | Gather | Edge if slots == 1 && node.order == Order::Free => {
                Role::Ordinary
            }
            Purpose::Branch => Role::Branch,
            Purpose::Guarded if chip.predicates() => Role::Guarded,
            Purpose::Pop if chip.is_late() => Role::Pop,
            _ => Role::Special,
        };
        Self { role, unit, slots, ..Self::BLANK }
    }
}

impl<'f> Graph<'f> {
    /// For blocks of at most `items` nodes.
    pub fn new(arena: Arena<'f>, vars: usize, items: usize) -> Result<Self, Full> {
        Ok(Self {
            items: arena.slice(items, Item::BLANK)?,
            traces: arena.slice(vars, Trace::NONE)?,
            // It is the newest list, and so can grow with no waste.
            edges: List::with_capacity(arena, 2 * items + 8),
            past_edges: 0,
            block: 0..0,
        })
    }

    #[inline]
    pub fn edges(&self, item: usize) -> Edges {
        Edges(self.items[item].first_edge)
    }

    /// Gives how many slots the block's nodes take.
    #[inline(never)]
    pub fn build(
        &mut self,
        function: &Function,
        block: Range<usize>,
        chip: &Chip,
    ) -> Result<u32, Full> {
        self.past_edges += self.edges.len() as u32;
        self.edges.clear();
        self.block = block.start as u32..block.end as u32;
        let (mut slots, mut pending) = (0, Pending { ordered: NONE, exclusive: None, guarded: 0 });
        for (index, node) in function.nodes[block].iter().enumerate().rev() {
            let (mut item, row) = (Item::of(node, chip), function.row(node));
            let trace = row.result.var().map_or(Trace::NONE, |var| self.write(var, index));
            // The first result's readers are the item's first edges, just as they are.
            item.first_edge = trace.readers;
            let (mut edges, mut meets_guarded) =
                (Edges(item.first_edge), item.role == Role::Guarded);
            while let Some(edge) = edges.next(self) {
                let later = &mut self.items[edge.item()];
                later.waits_for += 1;
                (item.height, item.level) =
                    (item.height.max(later.height), item.level.max(later.level));
                meets_guarded |= later.role == Role::Guarded;
            }
            item.height = item.height.saturating_add(u16::from(item.slots > 0));
            item.level = item.level.saturating_add(u8::from(item.role == Role::Fetch));
            slots += u32::from(item.slots);
            self.items[index] = item;
            if node.row_count() > 1
                || node.order != Order::Free
                || self.is_in_block(trace.next_writer)
                || chip.predicates() && (meets_guarded || pending.guarded > 0)
            {
                self.connect_rest(index, node.order, function.rows(node), trace, &mut pending)?;
            }
            self.read(row, index)?;
        }
        Ok(slots)
    }

    #[inline]
    fn is_in_block(&self, item: u32) -> bool {
        item.wrapping_sub(self.block.start) < self.block.end - self.block.start
    }

    /// Gives what was known of the variable, with the edge counted from the block's first.
    #[inline]
    fn write(&mut self, var: Var, item: usize) -> Trace {
        let trace = Trace { readers: NONE, next_writer: self.block.start + item as u32 };
        let Trace { readers, next_writer } = core::mem::replace(&mut self.traces[var], trace);
        Trace { readers: readers.wrapping_sub(self.past_edges), next_writer }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn read(&mut self, row: &Row, item: usize) -> Result<(), Full> {
        for source in &row.sources {
            let Some(var) = source.var() else { continue };
            let (trace, first) = (&mut self.traces[var], self.past_edges + self.edges.len() as u32);
            let next = core::mem::replace(&mut trace.readers, first).wrapping_sub(self.past_edges);
            let writer = trace.next_writer;
            self.edges.push(Edge { target: 2 * item as u32, next })?;
            if self.is_in_block(writer) {
                self.read_before_write(item, (writer - self.block.start) as usize)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn read_before_write(&mut self, item: usize, writer: usize) -> Result<(), Full> {
        if writer == item {
            return Ok(());
        }
        self.connect(item, writer, self.items[writer].slots > 0)?;
        self.hold_leader(item, writer)
    }

    /// The edges that most nodes lack. `first` is what `write` gave for the first row.
    #[inline(never)]
    fn connect_rest(
        &mut self,
        item: usize,
        order: Order,
        rows: &[Row],
        first: Trace,
        pending: &mut Pending,
    ) -> Result<(), Full> {
        for (n, row) in rows.iter().enumerate() {
            let Some(var) = row.result.var() else { continue };
            let trace = if n == 0 { first } else { self.write(var, item) };
            self.adopt(item, trace.readers, n == 0)?;
            if self.is_in_block(trace.next_writer) {
                let writer = (trace.next_writer - self.block.start) as usize;
                self.connect(item, writer, false)?;
                self.hold_leader(item, writer)?;
            }
        }
        for row in &rows[1..] {
            self.read(row, item)?;
        }
        if order == Order::Exclusive {
            self.adopt(item, core::mem::replace(&mut pending.ordered, NONE), false)?;
            pending.exclusive = Some(item);
        } else if let Some(later) = pending.exclusive.filter(|_| order == Order::Shared) {
            self.connect(item, later, false)?;
        }
        if order != Order::Free {
            let next = core::mem::replace(&mut pending.ordered, self.edges.len() as u32);
            self.edges.push(Edge { target: 2 * item as u32, next })?;
        }
        if self.items[item].role == Role::Guarded {
            pending.guarded += 1;
        } else {
            for later in item + 1..item + 1 + core::mem::take(&mut pending.guarded) {
                self.connect(item, later, false)?;
            }
        }
        Ok(())
    }

    /// Gives an item a list of edges that lacked their start, unless it `has_them` already.
    fn adopt(&mut self, item: usize, mut next: u32, has_them: bool) -> Result<(), Full> {
        while let Some(&edge) = self.edges.get(next as usize) {
            if !has_them {
                self.edges[next as usize].next = self.rank(item, edge.item(), false, next);
            }
            self.hold_leader(item, edge.item())?;
            next = edge.next;
        }
        Ok(())
    }

    /// The edge is weak only if the item is in a group too.
    fn connect(&mut self, item: usize, later: usize, may_share: bool) -> Result<(), Full> {
        let is_weak = may_share && self.items[item].slots > 0;
        let next = self.rank(item, later, is_weak, self.edges.len() as u32);
        self.edges.push(Edge { target: 2 * later as u32 + u32::from(is_weak), next })
    }

    /// Makes an edge the item's first, and gives the one that was.
    #[inline]
    fn rank(&mut self, item: usize, later: usize, is_weak: bool, edge: u32) -> u32 {
        self.items[later].waits_for += 1;
        let (Item { height, level, .. }, item) = (self.items[later], &mut self.items[item]);
        item.height = item.height.max(height.saturating_add(u16::from(item.slots > 0 && !is_weak)));
        item.level = item.level.max(level.saturating_add(u8::from(item.role == Role::Fetch)));
        item.has_weak_edges |= is_weak;
        core::mem::replace(&mut item.first_edge, edge)
    }

    /// Once a predicate is set its guarded nodes cannot wait, and nor can a pop once its access to the LDS is
    /// placed. So what such a follower waits for, its leader waits for too, though they may share a group.
    #[inline]
    fn hold_leader(&mut self, item: usize, later: usize) -> Result<(), Full> {
        let follows = |item: usize| {
            cfg!(feature = "radeon") && matches!(self.items[item].role, Role::Guarded | Role::Pop)
        };
        if !follows(later) {
            return Ok(());
        }
        match (item + 1..later).rev().find(|&item| !follows(item)) {
            Some(leader) => self.connect(item, leader, true),
            None => Ok(()),
        }
    }
}
