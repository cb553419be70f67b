//! How many registers are live at each position, in a tree that adds to a range or finds its peak in logarithmic time.

use core::ops::Range;

use crate::storage::{Arena, Full};

#[derive(Clone, Copy, Default)]
struct Node {
    /// What was added to all positions below it.
    added: i32,
    /// The most at any of them, counting only what was added from here down.
    peak: i32,
}

/// Node 1 is the root, node `n` has the children `2n` and `2n + 1`, and the second half are the positions.
pub struct Pressure<'f> {
    nodes: &'f mut [Node],
}

impl<'f> Pressure<'f> {
    pub fn new(arena: Arena<'f>, positions: usize) -> Result<Self, Full> {
        Ok(Self { nodes: arena.slice(2 * positions, Node::default())? })
    }

    /// Visits the fewest nodes that cover a range.
    fn cover(leaves: usize, range: Range<u32>, mut visit: impl FnMut(usize)) {
        let (mut low, mut high) = (leaves + range.start as usize, leaves + range.end as usize);
        while low < high {
            if low % 2 == 1 {
                visit(low);
            }
            if high % 2 == 1 {
                visit(high - 1);
            }
            (low, high) = (low.div_ceil(2), high / 2);
        }
    }

    fn ancestors(node: usize) -> impl Iterator<Item = usize> {
        (1..=node.ilog2()).map(move |level| node >> level)
    }

    pub fn add(&mut self, range: Range<u32>, count: i32) {
        let leaves = self.nodes.len() / 2;
        if range.is_empty() {
            return;
        }
        Self::cover(leaves, range.clone(), |node| {
            self.nodes[node].added += count;
            self.nodes[node].peak += count;
        });
        for node in [range.start, range.end - 1]
            .into_iter()
            .flat_map(|end| Self::ancestors(leaves + end as usize))
        {
            self.nodes[node].peak = self.nodes[node].added
                + self.nodes[2 * node].peak.max(self.nodes[2 * node + 1].peak);
        }
    }

    pub fn exceeds(&self, range: Range<u32>, limit: i32) -> bool {
        let mut exceeds = false;
        Self::cover(self.nodes.len() / 2, range, |node| {
            exceeds = exceeds
                || Self::ancestors(node).map(|above| self.nodes[above].added).sum::<i32>()
                    + self.nodes[node].peak
                    > limit;
        });
        exceeds
    }

    pub fn peak(&self) -> i32 {
        self.nodes[1].peak
    }
}

#[cfg(test)]
mod tests {
    use core::mem::MaybeUninit;

    use super::*;
    use crate::storage::Storage;

    #[test]
    fn it_agrees_with_a_plain_array() {
        let mut buffer = [MaybeUninit::uninit(); 2048];
        let mut tree = Pressure::new(Storage::new(&mut buffer).unwrap().arena(), 37).unwrap();
        let mut plain = [0; 37];
        for step in 0..500 {
            let range = |seed: u32| seed * 7 % 37..(seed * 7 % 37 + seed * 11 % 20).min(37);
            let (changed, asked, count) = (range(step), range(step / 3 + 5), step as i32 % 5 - 2);
            tree.add(changed.clone(), count);
            plain[changed.start as usize..changed.end as usize]
                .iter_mut()
                .for_each(|live| *live += count);
            if let Some(&peak) = plain[asked.start as usize..asked.end as usize].iter().max() {
                assert!(tree.exceeds(asked.clone(), peak - 1) && !tree.exceeds(asked, peak));
            }
            assert_eq!(Some(&tree.peak()), plain.iter().max());
        }
    }
}
