//! Which nodes of a block must wait for which, and how urgent each is.

use core::ops::Range;

use crate::back::terascale::machine::{Function, Node, Order, Purpose, Work};
use crate::storage::{Arena, Full, List};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Item {
    first_edge: u32,
    pub waits_for: u32,
    /// The most groups that must follow, counting its own.
    pub height: u16,
    /// The most fetch clauses that must follow, counting its own.
    pub level: u8,
    pub done: bool,
}

#[derive(Clone, Copy)]
pub struct Edge {
    /// Twice the later item, plus one if it may share a group with the earlier one.
    target: u32,
    next: u32,
}

impl Edge {
    pub fn item(self) -> usize {
        self.target as usize / 2
    }

    /// A group reads before it writes, so a write need not wait for an earlier read.
    pub fn is_weak(self) -> bool {
        self.target % 2 == 1
    }
}

pub struct Graph<'f> {
    /// One for each node of the block.
    pub items: List<'f, Item>,
    edges: List<'f, Edge>,
    /// For each variable, the nearest node that writes it. Entries from other blocks are stale.
    writers: &'f mut [u32],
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

impl<'f> Graph<'f> {
    pub fn new(arena: Arena<'f>, function: &Function) -> Result<Self, Full> {
        let blocks = function.nodes.split(|node| matches!(node.work, Work::Marker(_)));
        let (nodes, edges) = blocks.fold((0, 0), |(nodes, edges), block| {
            let sources = block.iter().map(|node| node.sources().len()).sum::<usize>();
            (block.len().max(nodes), sources.max(edges))
        });
        Ok(Self {
            items: List::with_capacity(arena, nodes),
            edges: List::with_capacity(arena, edges),
            writers: arena.slice(function.vars.len(), NONE)?,
        })
    }

    #[inline]
    pub fn edges(&self, item: usize) -> Edges {
        Edges(self.items[item].first_edge)
    }

    #[inline]
    fn connect(&mut self, from: usize, to: usize, weak: bool) -> Result<(), Full> {
        let edge =
            Edge { target: 2 * to as u32 + u32::from(weak), next: self.items[from].first_edge };
        if self.edges.get(edge.next as usize).is_some_and(|last| last.target == edge.target) {
            return Ok(());
        }
        self.items[from].first_edge = self.edges.len() as u32;
        self.items[to].waits_for += 1;
        self.edges.push(edge)
    }

    /// What a guarded node waits for, its predicate waits for too, though they may share a group.
    fn hold_predicate(&mut self, nodes: &[Node], from: usize, guarded: usize) -> Result<(), Full> {
        match nodes[..=guarded].iter().rposition(|node| !node.has_purpose(Purpose::Guarded)) {
            Some(setter) if from < setter && setter < guarded => self.connect(from, setter, true),
            _ => Ok(()),
        }
    }

    #[inline]
    pub fn build(
        &mut self,
        function: &Function,
        block: Range<usize>,
        predicates: bool,
    ) -> Result<(), Full> {
        self.items.clear();
        self.edges.clear();
        let fresh = Item { first_edge: NONE, waits_for: 0, height: 0, level: 0, done: false };
        self.items.resize(block.len(), fresh)?;
        let nodes = &function.nodes[block.clone()];
        let item_of = |writer: u32| (writer as usize).wrapping_sub(block.start);

        let (mut exclusive, mut setter) = (None, 0);
        for (item, node) in nodes.iter().enumerate() {
            let is_guarded = predicates && node.has_purpose(Purpose::Guarded);
            if is_guarded {
                self.connect(setter, item, false)?;
            } else {
                setter = item;
            }
            for var in function.read(node) {
                let writer = item_of(self.writers[var]);
                if writer < item {
                    self.connect(writer, item, false)?;
                    if is_guarded {
                        self.hold_predicate(nodes, writer, item)?;
                    }
                }
            }
            function.written(node).for_each(|var| self.writers[var] = (block.start + item) as u32);
            if let Some(earlier) = exclusive.filter(|_| node.order != Order::Free) {
                self.connect(earlier, item, false)?;
            }
            if node.order == Order::Exclusive {
                exclusive = Some(item);
            }
        }

        // Each entry is now the block's last write. Going backwards makes it the next write.
        exclusive = None;
        for (item, node) in nodes.iter().enumerate().rev() {
            let is_later = |writer: usize| item < writer && writer < nodes.len();
            for var in function.read(node) {
                let writer = item_of(self.writers[var]);
                if is_later(writer) {
                    let both_alu = node.compute().is_some() && nodes[writer].compute().is_some();
                    self.connect(item, writer, both_alu)?;
                    if predicates {
                        self.hold_predicate(nodes, item, writer)?;
                    }
                }
            }
            for var in function.written(node) {
                let writer = item_of(self.writers[var]);
                if is_later(writer) {
                    self.connect(item, writer, false)?;
                }
                self.writers[var] = (block.start + item) as u32;
            }
            match (node.order, exclusive) {
                (Order::Exclusive, _) => exclusive = Some(item),
                (Order::Shared, Some(later)) => self.connect(item, later, false)?,
                _ => {}
            }
            self.rank(item, node.work);
        }
        Ok(())
    }

    #[inline]
    fn rank(&mut self, item: usize, work: Work) {
        let own_group = u16::from(matches!(work, Work::Alu(_)));
        let (mut height, mut level) = (own_group, 0);
        let mut edges = self.edges(item);
        while let Some(edge) = edges.next(self) {
            let later = &self.items[edge.item()];
            height =
                height.max(later.height.saturating_add(own_group * u16::from(!edge.is_weak())));
            level = level.max(later.level);
        }
        self.items[item].height = height;
        self.items[item].level = level.saturating_add(u8::from(matches!(work, Work::Fetch(_))));
    }
}
