//! The walk along a function's control flow, which turns its constructs into the IR's regions.
//!
//! A block where several ways meet is a join while its construct is open. A branch to a join either
//! falls off the end of the innermost construct's arm, or breaks; any other block is read on the spot.

use super::constructs::{Block, BlockId, Construct, Frame, JoinId, Origin, Step};
use super::dominance::Node;
use super::ids::Definition;
use super::numbers::op;
use super::operands::Outcome;
use super::phis::Visit;
use super::words::Words;
use super::{READ_AGAIN, Translator};
use crate::error::{Failure, Result, malformed, require};
use crate::ir::{Type, Value};

const UNSTRUCTURED: Failure = malformed!("the control flow is not structured");
pub const NOT_A_LABEL: Failure = malformed!("an id is not a label");

impl Translator<'_, '_, '_> {
    pub fn block(&mut self, index: u32) -> BlockId {
        let Definition::Block(block) = self.definition_at(index) else {
            self.fail(NOT_A_LABEL);
            return BlockId::new(0);
        };
        block
    }

    /// Reads the entry point.
    #[inline(never)]
    pub fn walk(&mut self, function: u32) -> Result<()> {
        (self.result, self.operands) = (Outcome::NOTHING, Words::NONE);
        self.call(function)?;
        while !self.flow.frames.is_empty() {
            self.check()?;
            match core::mem::replace(&mut self.flow.step, Step::Close) {
                Step::Enter(block) => self.enter(block).and_then(|()| self.run())?,
                Step::Run => self.run()?,
                Step::Close => self.close()?,
            }
            let steps = core::mem::take(&mut self.dominance.steps);
            self.draft.spend(steps)?;
            self.watch_merging_effort(self.draft.steps_spent())?;
        }
        self.check()
    }

    pub fn origin(&self) -> Origin {
        Origin { label: self.flow.label, node: self.dominance.current() }
    }

    pub fn return_to(&mut self, origin: Origin) {
        self.flow.label = origin.label;
        self.dominance.move_to(origin.node);
    }

    /// Makes a block the present one. If the way here leads through it, that is the failure given.
    pub fn descend_to(&mut self, block: BlockId, otherwise: Failure) -> Result<()> {
        let block = &mut self.flow.blocks[block];
        require(!self.dominance.dominates_current(block.node), otherwise)?;
        (block.node, self.flow.label) = (self.dominance.descend()?, block.id);
        Ok(())
    }

    fn enter(&mut self, block: BlockId) -> Result<()> {
        self.descend_to(block, UNSTRUCTURED)?;
        self.next = self.flow.blocks[block].loop_merge;
        if self.next != 0 {
            self.advance();
            self.begin_loop(block)?;
        }
        self.visit_phis(block, Visit::Read)
    }

    /// A join's phis have their variables already.
    fn declare_phis(&mut self, block: BlockId) -> Result<()> {
        if self.flow.is_join(block) { Ok(()) } else { self.visit_phis(block, Visit::Declare) }
    }

    /// Must come before the region that ends at the block, so that its variables outlive that.
    pub fn open_join(&mut self, block: BlockId) -> Result<()> {
        self.declare_phis(block)?;
        self.flow.push_join(block)
    }

    /// Goes on at the innermost join, whose region has just ended.
    pub fn resume_at_join(&mut self) -> Result<()> {
        let (block, dominator) = self.flow.pop_join();
        if dominator == Node::NOWHERE || !self.draft.builder.is_reachable() {
            return Ok(());
        }
        self.dominance.move_to(dominator);
        self.arrive(block)
    }

    /// Takes the edge from the present block to another, unless control cannot be here.
    pub fn branch(&mut self, target: BlockId) -> Result<()> {
        self.check()?;
        let Block { is_case, join, .. } = self.flow.blocks[target];
        if is_case && join.is_none() && !self.foresight.scattered_cases {
            self.foresight.scattered_cases = true;
            return Err(READ_AGAIN);
        }
        self.take_edge(target)
    }

    /// The same, also for the edge from a switch to a case.
    pub fn take_edge(&mut self, target: BlockId) -> Result<()> {
        if !self.draft.builder.is_reachable() {
            return Ok(());
        }
        self.declare_phis(target)?;
        self.visit_phis(target, Visit::Write)?;
        self.arrive(target)
    }

    /// Gets to a block whose phis are written.
    pub fn arrive(&mut self, target: BlockId) -> Result<()> {
        let Some(id) = self.flow.blocks[target].join else {
            self.flow.step = Step::Enter(target);
            return Ok(());
        };
        require(id >= self.flow.call.first_join, malformed!("a branch leaves its function"))?;
        let is_fall = self.flow.top().fall == Some(id);
        let (join, b) = (&mut self.flow.joins[id], &mut self.draft.builder);
        join.dominator = match join.dominator {
            Node::NOWHERE => self.dominance.current(),
            earlier => self.dominance.meet(earlier),
        };
        if let Some(flag) = join.flag {
            let yes = b.bool(true)?;
            b.write(flag, yes)?;
        }
        if is_fall {
            return Ok(());
        }
        self.foresight.early_exits |= join.exit.is_none();
        b.break_to(join.exit.ok_or(UNSTRUCTURED)?)
    }

    /// `merge` is what an `OpSelectionMerge` before the instruction has named.
    #[inline(never)]
    pub fn end_block(&mut self, opcode: u32, merge: Option<BlockId>) -> Result<()> {
        match opcode {
            op::Branch => {
                let target = self.block(0);
                self.branch(target)
            }
            op::BranchConditional => self.branch_conditionally(merge),
            op::Switch => self.begin_switch(merge.ok_or(UNSTRUCTURED)?),
            op::Return | op::ReturnValue => self.leave_function(opcode == op::ReturnValue),
            op::Kill | op::TerminateInvocation => {
                self.demote().and_then(|()| self.draft.builder.halt())
            }
            op::Unreachable => self.draft.builder.halt(),
            _ => Err(malformed!("a block has no end")),
        }
    }

    fn branch_conditionally(&mut self, merge: Option<BlockId>) -> Result<()> {
        let (mut condition, mut yes, mut no) =
            (self.scalar(0, Type::Bool), self.block(1), self.block(2));
        self.check()?;
        if merge.is_none() && yes == no {
            return self.branch(yes);
        }
        if merge.is_some() || !self.flow.is_join(yes) && !self.flow.is_join(no) {
            return self.begin_if(condition, [yes, no], merge);
        }
        // The target that breaks gets the if, and the other follows it.
        let fall = self.flow.top().fall.take();
        let breaks = |target: BlockId| self.flow.blocks[target].join.map(|join| Some(join) != fall);
        if breaks(no) > breaks(yes) {
            (condition, yes, no) = (self.draft.builder.not(condition)?, no, yes);
        }
        self.draft.builder.begin_if(condition)?;
        self.branch(yes)?;
        self.flow.top().fall = fall;
        self.draft.builder.end()?;
        self.branch(no)
    }

    /// Gives the innermost join a block to break from, if the module has turned out to need that.
    pub fn begin_optional_block(&mut self) -> Result<()> {
        if self.foresight.early_exits { self.begin_exit_block() } else { Ok(()) }
    }

    pub fn begin_exit_block(&mut self) -> Result<()> {
        self.draft.builder.begin_block().map(|exit| self.flow.set_exit(exit))
    }

    pub fn end_optional_block(&mut self) -> Result<()> {
        if self.foresight.early_exits { self.draft.builder.end() } else { Ok(()) }
    }

    /// Opens a construct whose arm may end at the innermost join.
    pub fn push_frame(&mut self, construct: &Construct, falls: bool) -> Result<()> {
        let fall = falls.then(|| self.flow.last_join());
        Ok(self.flow.frames.push(Frame { construct: *construct, fall })?)
    }

    fn begin_if(
        &mut self,
        condition: Value,
        targets: [BlockId; 2],
        merge: Option<BlockId>,
    ) -> Result<()> {
        if let Some(merge) = merge {
            self.open_join(merge)?;
            self.begin_optional_block()?;
        }
        let (header, merges) = (self.origin(), merge.is_some());
        self.push_frame(&Construct::Then { otherwise: targets[1], header, merges }, merges)?;
        self.draft.builder.begin_if(condition)?;
        self.branch(targets[0])
    }

    fn begin_loop(&mut self, header: BlockId) -> Result<()> {
        let (merge, next) = (self.block(0), self.block(1));
        self.check()?;
        require(merge != header, UNSTRUCTURED)?;
        self.open_join(merge)?;
        self.draft.builder.begin_loop().map(|exit| self.flow.set_exit(exit))?;
        self.flow.push_join(header)?;
        let has_continue = next != header;
        if has_continue {
            self.open_join(next)?;
        }
        self.begin_exit_block()?;
        self.draft.open_loops += 1;
        self.push_frame(&Construct::LoopBody { has_continue }, true)
    }

    fn close(&mut self) -> Result<()> {
        let joins = self.flow.joins.len();
        let frame = self.flow.top();
        match frame.construct {
            Construct::Call(outer) => self.end_call(&outer),
            Construct::Switch(mut switch) => self.end_case(&mut switch),
            Construct::Then { otherwise, header, merges } => {
                frame.construct = Construct::Else { merges };
                self.draft.builder.begin_else()?;
                self.return_to(header);
                self.branch(otherwise)
            }
            Construct::Else { merges } => {
                self.flow.pop_frame();
                self.draft.builder.end()?;
                if !merges {
                    return Ok(());
                }
                self.end_optional_block()?;
                self.resume_at_join()
            }
            Construct::LoopBody { has_continue } => {
                let header = JoinId::new(joins - 1 - usize::from(has_continue));
                (frame.construct, frame.fall) = (Construct::LoopContinue, Some(header));
                self.draft.builder.end()?;
                if has_continue { self.resume_at_join() } else { Ok(()) }
            }
            Construct::LoopContinue => {
                self.flow.pop_frame();
                self.draft.open_loops -= 1;
                self.flow.pop_join();
                self.draft.builder.end()?;
                self.resume_at_join()
            }
        }
    }
}
