//! Orders a switch's cases so that each is followed by the one that it falls into.
//!
//! The module's own order nearly always does that. It need not, and a reading that finds a case
//! falling anywhere else starts again, with a search of each case's blocks.

use super::Translator;
use super::constructs::BlockId;
use super::flow::NOT_A_LABEL;
use super::ids::{Definition, Entry};
use super::numbers::op;
use crate::error::Result;
use crate::storage::{List, compact_sort};

/// What is known about the first case of each target.
#[derive(Clone, Copy, Default)]
struct Link {
    falls_into: Option<u32>,
    is_fallen_into: bool,
}

impl Translator<'_, '_, '_> {
    /// Sorts the cases from `first` on, which are in the order of their blocks. The switch's merge must
    /// be a join already.
    #[cold]
    pub fn order_cases(&mut self, first: usize) -> Result<()> {
        let count = self.flow.cases.len() - first;
        let links = self.draft.scratch.slice(count, Link::default())?;
        // Every block that an edge has led to, of which the first `done` have been looked at.
        let (mut reached, mut done) = (List::new(self.draft.scratch), 0);
        for index in 0..count {
            let start = self.flow.cases[first + index].target;
            if self.case_of(first, start) == Some(index) {
                reached.push(start)?;
            }
            while let Some(&block) = reached.get(done) {
                done += 1;
                let other = self.case_of(first, block).filter(|&other| other != index);
                let known = &mut self.flow.blocks[block];
                match other {
                    _ if known.join.is_some() => {}
                    Some(other) => {
                        (links[index].falls_into, links[other].is_fallen_into) =
                            (Some(other as u32), true)
                    }
                    None if known.is_found => {}
                    None => {
                        known.is_found = true;
                        self.push_successors(block, &mut reached)?;
                    }
                }
            }
        }
        reached.iter().for_each(|&block| self.flow.blocks[block].is_found = false);

        let (cases, mut rank) = (&mut self.flow.cases[first..], 0);
        for head in (0..count).filter(|&head| !links[head].is_fallen_into) {
            let mut next = Some(head);
            while let Some(index) = next.filter(|&index| cases[index].rank == 0) {
                rank += 1;
                let target = cases[index].target;
                let alike = cases[index..].iter_mut().take_while(|it| it.target == target);
                alike.for_each(|it| it.rank = rank);
                next = links[index].falls_into.map(|index| index as usize);
            }
        }
        compact_sort(cases);
        Ok(())
    }

    /// The first of the cases that lead to a block, counted from `first`.
    fn case_of(&self, first: usize, block: BlockId) -> Option<usize> {
        let cases = &self.flow.cases[first..];
        let index = cases.partition_point(|case| case.target < block);
        cases.get(index).filter(|case| case.target == block).map(|_| index)
    }

    fn push_successors(&mut self, block: BlockId, reached: &mut List<BlockId>) -> Result<()> {
        self.next = self.flow.blocks[block].start;
        let (first, end, step) = loop {
            let (opcode, len) = (self.advance(), self.operands.len());
            self.draft.spend(1 + len / 16)?;
            match opcode {
                op::Branch => break (0, 1, 1),
                op::BranchConditional => break (1, 3, 1),
                // Its labels have one or two words between them, by the selector's width.
                op::Switch
                    if len % 2 == 0 && (0..len / 2).all(|it| self.label(2 * it + 1).is_some()) =>
                {
                    break (1, len, 2);
                }
                op::Switch => break (1, len, 3),
                op::Label | op::FunctionEnd => return Ok(()),
                _ => {}
            }
        };
        let mut index = first;
        while index < end {
            reached.push(self.label(index).ok_or(NOT_A_LABEL)?)?;
            index += step;
        }
        Ok(())
    }

    fn label(&self, index: u32) -> Option<BlockId> {
        match self.ids.get(self.operands.optional(index)? as usize)? {
            &Entry { definition: Definition::Block(block), .. } => Some(block),
            _ => None,
        }
    }
}
