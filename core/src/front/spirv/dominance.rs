//! The dominator tree of the blocks read so far, kept to refuse an id that is used out of reach.

use crate::storage::{Arena, Full, List, index_type};

index_type! {
    /// One visit to a block.
    pub Node
}

impl Node {
    /// Where an id without a definition is. It dominates nothing.
    pub const NOWHERE: Self = Self::new(0);
    /// The module's global section.
    pub const ROOT: Self = Self::new(1);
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
    pub fn new(arena: Arena<'f>, blocks: usize) -> Self {
        let entries = List::with_capacity(arena, Node::ROOT.index() + 1 + blocks);
        Self { entries, current: Node::ROOT, steps: 0 }
    }

    /// Must come first.
    pub fn begin(&mut self) -> Result<(), Full> {
        self.descend()?;
        self.entries[Node::NOWHERE].dominates_current = false;
        self.descend().map(drop)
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
