//! A dominator tree that grows by leaves. Skew-binary jump pointers make each query logarithmic.

use crate::storage::{Arena, Full, List, index_type};

index_type! {
    /// A stretch of straight code.
    pub Node
}

#[derive(Clone, Copy)]
struct Links {
    parent: Node,
    jump: Node,
    depth: u32,
}

pub struct Tree<'f>(List<'f, Links>);

impl<'f> Tree<'f> {
    pub const ROOT: Node = Node::new(0);

    pub fn new(arena: Arena<'f>, capacity: usize) -> Result<Self, Full> {
        let mut nodes = List::with_capacity(arena, capacity);
        nodes.push(Links { parent: Self::ROOT, jump: Self::ROOT, depth: 0 })?;
        Ok(Self(nodes))
    }

    pub fn add(&mut self, parent: Node) -> Result<Node, Full> {
        let above = self.0[parent];
        let jumped = self.0[above.jump];
        let is_even = above.depth - jumped.depth == jumped.depth - self.0[jumped.jump].depth;
        let jump = if is_even { jumped.jump } else { parent };
        self.0.push(Links { parent, jump, depth: above.depth + 1 })?;
        Ok(Node::new(self.0.len() - 1))
    }

    fn ancestor(&self, mut node: Node, depth: u32) -> Node {
        while self.0[node].depth > depth {
            let Links { parent, jump, .. } = self.0[node];
            node = if self.0[jump].depth >= depth { jump } else { parent };
        }
        node
    }

    pub fn dominates(&self, above: Node, below: Node) -> bool {
        self.ancestor(below, self.0[above].depth) == above
    }

    /// The nearest node that dominates both.
    pub fn meet(&self, a: Node, b: Node) -> Node {
        let (mut a, mut b) = (self.ancestor(a, self.0[b].depth), self.ancestor(b, self.0[a].depth));
        while a != b {
            let (left, right) = (self.0[a], self.0[b]);
            (a, b) = if left.jump == right.jump {
                (left.parent, right.parent)
            } else {
                (left.jump, right.jump)
            };
        }
        a
    }
}
