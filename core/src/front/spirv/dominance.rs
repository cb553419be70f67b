//! The dominator tree of the blocks read so far, kept to refuse an id that is used out of reach.

use crate::storage::{Arena, Full, List, index_type};

index_type! {
    /// One visit to a block.
    pub Node
}

impl Node {
    /// The module's global section.
    pub const ROOT: Self = Self::new(0);
}

#[derive(Clone, Copy)]
struct Entry {
    parent: Node,
    dominates_current: bool,
}

pub struct Dominance<'f> {
    entries: List<'f, Entry>,
    current: Node,
    /// How many links have been followed and not yet paid for.
    pub steps: u32,
}

impl<'f> Dominance<'f> {
    pub fn new(arena: Arena<'f>, expected: usize) -> Result<Self, Full> {
        let mut entries = List::with_capacity(arena, expected);
        entries.push(Entry { parent: Node::ROOT, dominates_current: true })?;
        Ok(Self { entries, current: Node::ROOT, steps: 0 })
    }

    #[inline]
    pub fn current(&self) -> Node {
        self.current
    }

    #[inline]
    pub fn dominates_current(&self, node: Node) -> bool {
        self.entries[node].dominates_current
    }

    /// Goes on to a new block whose immediate dominator is the current one.
    pub fn descend(&mut self) -> Result<Node, Full> {
        self.entries.push(Entry { parent: self.current, dominates_current: true })?;
        self.current = Node::new(self.entries.len() - 1);
        Ok(self.current)
    }

    /// The nearest block that dominates both `node` and the current one.
    pub fn meet(&mut self, mut node: Node) -> Node {
        while !self.dominates_current(node) {
            node = self.entries[node].parent;
            self.steps += 1;
        }
        node
    }

    pub fn move_to(&mut self, node: Node) {
        let common = self.meet(node);
        for (mut link, dominates) in [(self.current, false), (node, true)] {
            while link != common {
                self.entries[link].dominates_current = dominates;
                link = self.entries[link].parent;
            }
        }
        self.current = node;
    }
}
