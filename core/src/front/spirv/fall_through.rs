//! Orders a switch's cases so that each is followed by the one that it falls into.
//!
//! The module's own order nearly always does that. It need not, and a reading that finds a case
//! falling anywhere else starts again, with a search of each case's blocks.

use spirv::Op;

use super::Translator;
use super::flow::BlockId;
use super::words::Instruction;
use crate::error::{Result, malformed};
use crate::storage::{List, compact_sort};

impl Translator<'_, '_, '_> {
    /// Sorts the cases from `first` on, which are in the order of their blocks. The switch's merge must
    /// be a join already.
    pub fn order_cases(&mut self, first: usize) -> Result<()> {
        let count = self.flow.cases.len() - first;
        // By the first case of each target: the one that it falls into, and whether any falls into it.
        let links = self.draft.scratch.slice(count, (None, false))?;
        let mut pending = List::new(self.draft.scratch);
        self.flow.searches += 1;
        for index in 0..count {
            let start = self.flow.cases[first + index].target;
            if self.case_of(first, start) != Some(index) {
                continue;
            }
            pending.push(start)?;
            while let Some(block) = pending.pop() {
                let known = &mut self.flow.blocks[block];
                if known.join.is_some() {
                    continue;
                }
                let is_new = known.search != self.flow.searches;
                match self.case_of(first, block).filter(|&other| other != index) {
                    Some(other) => (links[index].0, links[other].1) = (Some(other), true),
                    None if is_new => {
                        self.flow.blocks[block].search = self.flow.searches;
                        self.push_successors(block, &mut pending)?;
                    }
                    None => {}
                }
            }
        }
        let mut rank = 0;
        for head in (0..count).filter(|&head| !links[head].1) {
            let mut next = Some(head);
            while let Some(index) = next.filter(|&it| self.flow.cases[first + it].rank == 0) {
                rank += 1;
                let cases = &mut self.flow.cases[first + index..];
                let target = cases[0].target;
                cases.iter_mut().take_while(|it| it.target == target).for_each(|it| it.rank = rank);
                next = links[index].0;
            }
        }
        compact_sort(&mut self.flow.cases[first..]);
        Ok(())
    }

    /// The first of the cases that lead to a block, counted from `first`.
    fn case_of(&self, first: usize, block: BlockId) -> Option<usize> {
        let cases = &self.flow.cases[first..];
        let index = cases.partition_point(|case| case.target < block);
        cases.get(index).filter(|case| case.target == block).map(|_| index)
    }

    fn push_successors(&mut self, block: BlockId, pending: &mut List<BlockId>) -> Result<()> {
        let mut at = self.flow.blocks[block].start;
        loop {
            let Instruction { op, operands, end } = self.words.instruction(at)?;
            self.draft.spend(1 + operands.len() / 16)?;
            at = end;
            let targets = match op {
                Op::Branch => 0..1,
                Op::BranchConditional => 1..3,
                Op::Switch => 1..operands.len(),
                Op::Label | Op::FunctionEnd => return Ok(()),
                _ => continue,
            };
            // A switch's labels have one or two words between them, by the selector's width.
            let is_label = |word| operands.get(word).and_then(|id| self.block(id)).is_ok();
            let fits = |step: &usize| {
                (targets.len().saturating_sub(1)).is_multiple_of(*step)
                    && targets.clone().step_by(*step).all(is_label)
            };
            let step = if op == Op::Switch { [2, 3].into_iter().find(fits) } else { Some(1) };
            for word in targets.step_by(step.ok_or(malformed!("an id is not a label"))?) {
                pending.push(self.block(operands.get(word)?)?)?;
            }
            return Ok(());
        }
    }
}
