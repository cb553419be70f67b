//! By how much the live registers exceed a target, at each position where they do.
//!
//! A tree over those positions lowers a range, or finds its peak, in logarithmic time. Most of the
//! ranges that are asked about cross the highest peak, and until one does not, only the leaves are kept.

use core::ops::Range;

use crate::storage::{Arena, Full};

/// A run of positions.
#[derive(Clone, Copy, Default)]
struct Node {
    /// How much higher the excess is at its last position than just before it.
    rise: i32,
    /// The same for its highest position.
    peak: i32,
}

impl Node {
    const fn leaf(rise: i32) -> Self {
        Self { rise, peak: rise }
    }

    #[inline]
    fn then(self, later: Self) -> Self {
        Self { rise: self.rise + later.rise, peak: self.peak.max(self.rise + later.peak) }
    }
}

pub struct Excess<'f> {
    /// The second half are the leaves, and node `n` has the children `2n` and `2n + 1`.
    nodes: &'f mut [Node],
    /// For each position, the leaf of the next one that has any excess.
    leaves: &'f [i32],
    /// The leaf that was highest at first, and its excess now.
    summit: (usize, i32),
    has_tree: bool,
}

impl<'f> Excess<'f> {
    /// `rises` says how many more registers are live at each position than at the one before.
    pub fn new(rises: &'f mut [i32], target: i32, arena: Arena<'f>) -> Result<Self, Full> {
        let (mut excess, mut count) = (-target, 0);
        for entry in rises.iter_mut() {
            excess += *entry;
            *entry = excess;
            count += usize::from(excess > 0);
        }
        // The last leaf is where a range that reaches past all others ends.
        let first = count + 1;
        let nodes = arena.slice(2 * first, Node::default())?;
        let (mut leaf, mut before, mut summit) = (first, 0, (0, 0));
        for entry in rises.iter_mut() {
            let excess = core::mem::replace(entry, leaf as i32);
            if excess > 0 {
                nodes[leaf] = Node::leaf(excess - before);
                if excess > summit.1 {
                    summit = (leaf, excess);
                }
                (leaf, before) = (leaf + 1, excess);
            }
        }
        Ok(Self { nodes, leaves: rises, summit, has_tree: false })
    }

    #[inline]
    fn leaves(&self, range: Range<u32>) -> Range<usize> {
        self.leaves[range.start as usize] as usize..self.leaves[range.end as usize] as usize
    }

    /// Whether a range had any at first.
    #[inline]
    pub fn was_in(&self, range: Range<u32>) -> bool {
        !self.leaves(range).is_empty()
    }

    /// Joins the fewest nodes that cover some leaves.
    fn span(&self, Range { mut start, mut end }: Range<usize>) -> Node {
        const EMPTY: Node = Node { rise: 0, peak: i32::MIN / 2 };
        let (mut head, mut tail) = (EMPTY, EMPTY);
        while start < end {
            if start % 2 == 1 {
                head = head.then(self.nodes[start]);
            }
            if end % 2 == 1 {
                tail = self.nodes[end - 1].then(tail);
            }
            (start, end) = (start.div_ceil(2), end / 2);
        }
        head.then(tail)
    }

    pub fn is_in(&mut self, range: Range<u32>) -> bool {
        let (leaves, first) = (self.leaves(range), self.nodes.len() / 2);
        if leaves.is_empty() || self.summit.1 > 0 && leaves.contains(&self.summit.0) {
            return !leaves.is_empty();
        }
        if !core::mem::replace(&mut self.has_tree, true) {
            (1..first).rev().for_each(|node| self.refresh(node));
        }
        self.span(first..leaves.start).rise + self.span(leaves).peak > 0
    }

    #[inline]
    fn refresh(&mut self, node: usize) {
        self.nodes[node] = self.nodes[2 * node].then(self.nodes[2 * node + 1]);
    }

    /// One register less is live in a range.
    pub fn lower(&mut self, range: Range<u32>) {
        let leaves = self.leaves(range);
        if leaves.is_empty() {
            return;
        }
        self.summit.1 -= i32::from(leaves.contains(&self.summit.0));
        for (mut node, change) in [(leaves.start, -1), (leaves.end, 1)] {
            self.nodes[node] = Node::leaf(self.nodes[node].rise + change);
            while self.has_tree && node > 1 {
                node /= 2;
                self.refresh(node);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use core::mem::MaybeUninit;

    use super::*;
    use crate::storage::Storage;

    #[test]
    fn it_agrees_with_a_plain_array() {
        const TARGET: i32 = 20;
        let mut plain: [i32; 38] = core::array::from_fn(|position| position as i32 * 17 % 37);
        let mut rises: [i32; 38] =
            core::array::from_fn(|at| plain[at] - at.checked_sub(1).map_or(0, |it| plain[it]));
        let mut buffer = [MaybeUninit::uninit(); 2048];
        let storage = Storage::new(&mut buffer).unwrap();
        let mut excess = Excess::new(&mut rises, TARGET, storage.arena()).unwrap();
        let exceeds = |live: &[i32]| live.iter().any(|&live| live > TARGET);
        for step in 0..500 {
            // The first steps ask nothing, and so lower the leaves alone.
            let starts = if step < 9 { 0..0 } else { 0..38 };
            for (start, end) in starts.flat_map(|start| (start..38).map(move |end| (start, end))) {
                assert_eq!(excess.is_in(start..end), exceeds(&plain[start as usize..end as usize]));
            }
            let lowered = step * 7 % 37..(step * 7 % 37 + step * 11 % 20).min(37);
            plain[lowered.start as usize..lowered.end as usize].iter_mut().for_each(|it| *it -= 1);
            excess.lower(lowered);
        }
        assert!(!exceeds(&plain));
    }
}
