//! The walk along a function's control flow, which turns its constructs into the IR's regions.
//!
//! A block where several ways meet is a join while its construct is open. A branch to a join either
//! falls off the end of the innermost construct's arm, or breaks; any other block is read on the spot.

use super::call::Call;
use super::dominance::Node;
use super::ids::Definition;
use super::numbers::op;
use super::operands::Outcome;
use super::phis::Visit;
use super::switch::{Case, Switch};
use super::words::Words;
use super::{READ_AGAIN, Translator};
use crate::error::{Failure, Result, malformed, require};
use crate::ir::{Label, Type, Value, Variable};
use crate::storage::{Arena, List, index_type};

const UNSTRUCTURED: Failure = malformed!("the control flow is not structured");
pub const NOT_A_LABEL: Failure = malformed!("an id is not a label");

index_type! {
    pub BlockId
}

index_type! {
    pub JoinId
}

/// A block, or the head of a function, which holds its parameters.
#[derive(Clone, Copy)]
pub struct Block {
    id: u32,
    /// The word after its label.
    pub start: u32,
    /// The word of its `OpLoopMerge`, or 0.
    pub loop_merge: u32,
    /// The id of the block at which the construct around it ends, or 0.
    pub merge: u32,
    pub has_phis: bool,
    /// The first of their variables.
    pub phis: Variable,
    pub join: Option<JoinId>,
    /// Its latest visit.
    pub node: Node,
    /// Whether it starts a case of a switch.
    pub is_case: bool,
    /// Whether the search for fall-throughs has reached it.
    pub is_found: bool,
    /// Of a head: whether any block but the function's last returns.
    pub returns_early: bool,
}

impl Block {
    pub fn new(id: u32, start: u32, merge: u32) -> Self {
        Self {
            id,
            start,
            loop_merge: 0,
            merge,
            has_phis: false,
            phis: Variable::new(0),
            join: None,
            node: Node::NOWHERE,
            is_case: false,
            is_found: false,
            returns_early: false,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Join {
    block: BlockId,
    /// The region to break from to get there.
    pub exit: Option<Label>,
    /// What dominates all the edges so far, or nowhere if there are none.
    pub dominator: Node,
    /// A Boolean that each edge sets.
    pub flag: Option<Variable>,
    /// An outer join of the same block.
    shadowed: Option<JoinId>,
}

/// Where an edge starts.
#[derive(Clone, Copy)]
pub struct Origin {
    pub label: u32,
    pub node: Node,
}

#[derive(Clone, Copy)]
pub enum Construct {
    /// It keeps the caller's own call.
    Call(Call),
    /// `merges` is false for a choice that has no merge block, and whose arms therefore all leave.
    Then {
        otherwise: BlockId,
        header: Origin,
        merges: bool,
    },
    Else {
        merges: bool,
    },
    LoopBody {
        has_continue: bool,
    },
    LoopContinue,
    Switch(Switch),
}

#[derive(Clone, Copy)]
pub struct Frame {
    pub construct: Construct,
    /// The join that the present arm reaches by just ending.
    pub fall: Option<JoinId>,
}

#[derive(Clone, Copy)]
pub enum Step {
    Enter(BlockId),
    /// Reads the rest of a block.
    Run,
    /// Goes on after the innermost construct's present arm.
    Close,
}

pub struct Flow<'f> {
    pub blocks: List<'f, Block>,
    pub joins: List<'f, Join>,
    pub frames: List<'f, Frame>,
    /// The cases of the open switches.
    pub cases: List<'f, Case>,
    /// The innermost.
    pub call: Call,
    /// The id of the block that is being read.
    pub label: u32,
    /// What the walk does next. Unless a step says otherwise, that is to close.
    pub step: Step,
}

impl<'f> Flow<'f> {
    pub fn new(arena: Arena<'f>, blocks: List<'f, Block>) -> Self {
        Self {
            blocks,
            joins: List::new(arena),
            frames: List::new(arena),
            cases: List::new(arena),
            call: Call::NONE,
            label: 0,
            step: Step::Close,
        }
    }

    #[inline]
    pub fn is_outside_constructs(&self) -> bool {
        self.call.frames as usize == self.frames.len()
    }

    pub fn top(&mut self) -> &mut Frame {
        let last = self.frames.len() - 1;
        &mut self.frames[last]
    }

    pub fn pop_frame(&mut self) {
        self.frames.truncate(self.frames.len() - 1);
    }

    pub fn last_join(&self) -> JoinId {
        JoinId::new(self.joins.len() - 1)
    }

    pub fn is_join(&self, block: BlockId) -> bool {
        self.blocks[block].join.is_some()
    }

    /// Says which region to break from to get to the innermost join.
    pub fn set_exit(&mut self, exit: Label) {
        let join = self.last_join();
        self.joins[join].exit = Some(exit);
    }

    fn push_join(&mut self, block: BlockId) -> Result<()> {
        let shadowed = self.blocks[block].join.replace(JoinId::new(self.joins.len()));
        let dominator = Node::NOWHERE;
        Ok(self.joins.push(Join { block, exit: None, dominator, flag: None, shadowed })?)
    }

    /// Gives its block, and what dominates the edges to it.
    pub fn pop_join(&mut self) -> (BlockId, Node) {
        let Join { block, dominator, shadowed, .. } = self.joins[self.last_join()];
        self.joins.truncate(self.last_join().index());
        self.blocks[block].join = shadowed;
        (block, dominator)
    }
}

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
