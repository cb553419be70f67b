//! The walk along a function's control flow, which turns its constructs into the IR's regions.
//!
//! A block where several ways meet is a join while its construct is open. A branch to a join either
//! falls off the end of the innermost construct's arm, or breaks; any other block is read on the
//! spot. Phis are variables, which each edge writes.

use spirv::Op;

use super::Translator;
use super::call::Call;
use super::dominance::Node;
use super::ids::{Definition, Operation};
use super::switch::{Case, Switch};
use super::words::{Instruction, Words};
use crate::error::{Failure, Result, internal, malformed};
use crate::ir::{Label, Type, Value, Variable};
use crate::storage::{Arena, List, index_type};

index_type! {
    pub BlockId
}

index_type! {
    pub JoinId
}

#[derive(Clone, Copy)]
pub struct Block {
    id: u32,
    /// The word after its label.
    pub start: u32,
    /// The word of its `OpLoopMerge`.
    loop_merge: Option<core::num::NonZeroU32>,
    /// The variables of its phis, if it has any.
    phis: Option<Variable>,
    pub join: Option<JoinId>,
    /// Its latest visit.
    node: Option<Node>,
    /// Whether it starts a case of a switch.
    pub is_case: bool,
    /// The latest search for fall-throughs that has reached it.
    pub search: u32,
}

#[derive(Clone, Copy)]
pub struct Join {
    block: BlockId,
    /// The region to break from to get there.
    pub exit: Option<Label>,
    /// What dominates all the edges so far.
    pub dominator: Option<Node>,
    /// A Boolean that each edge sets.
    pub flag: Option<Variable>,
    /// An outer join of the same block.
    shadowed: Option<JoinId>,
}

/// Where an edge starts.
#[derive(Clone, Copy)]
pub struct Origin {
    label: u32,
    node: Node,
}

#[derive(Clone, Copy)]
pub enum Construct {
    Call(Call),
    /// `merges` is false for a choice that has no merge block, and whose arms therefore all leave.
    If {
        otherwise: Option<BlockId>,
        header: Origin,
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

/// What the walk does next.
#[derive(Clone, Copy)]
pub enum Step {
    Enter(BlockId),
    /// Reads the rest of a block, from this word.
    Run(u32),
    /// Goes on after the innermost construct's present arm.
    Close,
    Done,
}

pub struct Flow<'f> {
    pub blocks: List<'f, Block>,
    pub joins: List<'f, Join>,
    pub frames: List<'f, Frame>,
    /// The cases of the open switches.
    pub cases: List<'f, Case>,
    pub searches: u32,
    /// The frame of the innermost call.
    pub call: usize,
    /// How many of the joins belong to its callers.
    pub outer_joins: usize,
    /// The id of the block that is being read.
    label: u32,
}

impl<'f> Flow<'f> {
    pub fn new(arena: Arena<'f>, expected_blocks: usize) -> Self {
        Self {
            blocks: List::with_capacity(arena, expected_blocks),
            joins: List::new(arena),
            frames: List::new(arena),
            cases: List::new(arena),
            searches: 0,
            call: 0,
            outer_joins: 0,
            label: 0,
        }
    }

    pub fn is_outside_constructs(&self) -> bool {
        self.call + 1 == self.frames.len()
    }

    pub fn top(&mut self) -> &mut Frame {
        let last = self.frames.len() - 1;
        &mut self.frames[last]
    }

    pub fn last_join(&self) -> JoinId {
        JoinId::new(self.joins.len() - 1)
    }
}

fn unstructured() -> Failure {
    malformed!("the control flow is not structured")
}

impl<'m> Translator<'m, '_, '_> {
    /// Notes where each function and block starts, from the present word to the module's end.
    pub fn find_blocks(&mut self) -> Result<()> {
        const FUNCTION: u16 = Op::Function as u16;
        const FUNCTION_END: u16 = Op::FunctionEnd as u16;
        const LABEL: u16 = Op::Label as u16;
        const PHI: u16 = Op::Phi as u16;
        const LOOP_MERGE: u16 = Op::LoopMerge as u16;
        let mut in_function = false;
        while self.draft.at < self.words.len() {
            let (opcode, operands) = self.words.raw_instruction(self.draft.at)?;
            let start = self.draft.at + 1 + operands.len();
            match (opcode, self.flow.blocks.last_mut()) {
                (FUNCTION, _) => {
                    in_function = true;
                    self.define(operands.get(1)?, Definition::Function(start))?
                }
                (FUNCTION_END, _) => in_function = false,
                (LABEL, _) => {
                    let id = operands.get(0)?;
                    self.define(id, Definition::Block(BlockId::new(self.flow.blocks.len())))?;
                    let block = Block {
                        id,
                        start,
                        loop_merge: None,
                        phis: None,
                        join: None,
                        node: None,
                        is_case: false,
                        search: 0,
                    };
                    self.flow.blocks.push(block)?;
                }
                (PHI, Some(block)) => block.phis = Some(Variable::new(0)),
                (LOOP_MERGE, Some(block)) => block.loop_merge = self.draft.at.try_into().ok(),
                _ => {}
            }
            self.draft.at = start;
        }
        if in_function { Err(malformed!("the module is cut short")) } else { Ok(()) }
    }

    pub fn block(&self, id: u32) -> Result<BlockId> {
        match self.definition(id)? {
            Definition::Block(block) => Ok(block),
            _ => Err(malformed!("an id is not a label")),
        }
    }

    /// Reads the entry point.
    pub fn walk(&mut self, function: u32) -> Result<()> {
        let mut step = self.call(function, None)?;
        loop {
            step = match step {
                Step::Enter(block) => self.enter(block)?,
                Step::Run(at) => self.run(at)?,
                Step::Close => self.close()?,
                Step::Done => return Ok(()),
            };
            let steps = core::mem::take(&mut self.dominance.steps);
            self.draft.spend(steps)?;
            self.watch_merging_effort(self.draft.steps_spent())?;
        }
    }

    pub fn origin(&self) -> Origin {
        Origin { label: self.flow.label, node: self.dominance.current() }
    }

    pub fn return_to(&mut self, origin: Origin) {
        self.flow.label = origin.label;
        self.dominance.move_to(origin.node);
    }

    /// Whether the way to the present block leads through this one.
    pub fn is_under_way(&self, block: BlockId) -> bool {
        self.flow.blocks[block].node.is_some_and(|node| self.dominance.dominates_current(node))
    }

    fn enter(&mut self, id: BlockId) -> Result<Step> {
        if self.is_under_way(id) {
            return Err(unstructured());
        }
        self.flow.blocks[id].node = Some(self.dominance.descend()?);
        let block = self.flow.blocks[id];
        self.flow.label = block.id;
        if let Some(at) = block.loop_merge {
            self.draft.at = at.get();
            self.begin_loop(id, self.words.instruction(self.draft.at)?.operands)?;
        }
        let end =
            self.for_each_phi(id, |this, phi, variable| this.read_variables(phi, variable))?;
        Ok(Step::Run(end))
    }

    /// Visits a block's phis, each with its first variable, and gives the word after them.
    fn for_each_phi(
        &mut self,
        block: BlockId,
        visit: impl Fn(&mut Self, Operation<'m>, Variable) -> Result<()>,
    ) -> Result<u32> {
        let Block { start: mut at, phis, .. } = self.flow.blocks[block];
        let Some(mut variable) = phis else { return Ok(at) };
        loop {
            self.draft.at = at;
            let Instruction { op, operands, end } = self.words.instruction(at)?;
            self.draft.spend(1 + operands.len() / 16)?;
            match op {
                Op::Phi => {
                    let phi = self.operation(operands)?;
                    visit(self, phi, variable)?;
                    variable = variable.offset(self.draft.types[phi.ty].scalars() as usize);
                }
                Op::Line | Op::NoLine => {}
                Op::ExtInst if self.is_ignored(operands)? => {}
                _ => return Ok(at),
            }
            at = end;
        }
    }

    fn declare_phis(&mut self, block: BlockId) -> Result<()> {
        if let Some(phis) = &mut self.flow.blocks[block].phis {
            *phis = self.draft.builder.next_variable();
            self.for_each_phi(block, |this, phi, _| {
                this.draft.declare_variables(phi.ty).map(drop)
            })?;
        }
        Ok(())
    }

    /// Writes a block's phis for the edge from the present block.
    pub fn write_phis(&mut self, block: BlockId) -> Result<()> {
        self.for_each_phi(block, |this, phi, variable| {
            let label = Some(this.flow.label);
            let incoming = phi.operands.groups(2).find(|pair| pair.optional(1) == label);
            let incoming = incoming.ok_or_else(|| malformed!("a phi lacks a predecessor"))?;
            this.write_variables(variable, phi.ty, incoming.get(0)?)
        })
        .map(drop)
    }

    fn push_join(&mut self, block: BlockId) -> Result<JoinId> {
        let id = JoinId::new(self.flow.joins.len());
        let shadowed = self.flow.blocks[block].join.replace(id);
        self.flow.joins.push(Join { block, exit: None, dominator: None, flag: None, shadowed })?;
        Ok(id)
    }

    /// Must come before the region that ends at the block, so that its variables outlive that.
    pub fn open_join(&mut self, block: BlockId) -> Result<JoinId> {
        if self.flow.blocks[block].join.is_none() {
            self.declare_phis(block)?;
        }
        self.push_join(block)
    }

    pub fn pop_join(&mut self) -> Join {
        let join = self.flow.joins[self.flow.last_join()];
        self.flow.joins.pop();
        self.flow.blocks[join.block].join = join.shadowed;
        join
    }

    /// Goes on at the innermost join, whose region has just ended.
    pub fn resume_at_join(&mut self) -> Result<Step> {
        let join = self.pop_join();
        match join.dominator {
            Some(dominator) if self.draft.builder.is_reachable() => {
                self.dominance.move_to(dominator);
                self.arrive(join.block)
            }
            _ => Ok(Step::Close),
        }
    }

    /// Takes the edge from the present block to another, unless control cannot be here.
    pub fn branch(&mut self, target: BlockId) -> Result<Step> {
        let Block { is_case, join, .. } = self.flow.blocks[target];
        if is_case && join.is_none() && !self.foresight.scattered_cases {
            self.foresight.scattered_cases = true;
            return Err(internal!("the module must be read again"));
        }
        self.take_edge(target)
    }

    /// The same, also for the edge from a switch to a case.
    pub fn take_edge(&mut self, target: BlockId) -> Result<Step> {
        if !self.draft.builder.is_reachable() {
            return Ok(Step::Close);
        }
        if self.flow.blocks[target].join.is_none() {
            self.declare_phis(target)?;
        }
        self.write_phis(target)?;
        self.arrive(target)
    }

    /// Gets to a block whose phis are written.
    pub fn arrive(&mut self, target: BlockId) -> Result<Step> {
        let Some(id) = self.flow.blocks[target].join else { return Ok(Step::Enter(target)) };
        if id.index() < self.flow.outer_joins {
            return Err(malformed!("a branch leaves its function"));
        }
        let join = &mut self.flow.joins[id];
        join.dominator =
            Some(self.dominance.meet(join.dominator.unwrap_or(self.dominance.current())));
        let Join { exit, flag, .. } = *join;
        if let Some(flag) = flag {
            let yes = self.draft.builder.bool(true)?;
            self.draft.builder.write(flag, yes)?;
        }
        if self.flow.top().fall != Some(id) {
            self.foresight.early_exits |= exit.is_none();
            self.draft.builder.break_to(exit.ok_or_else(unstructured)?)?;
        }
        Ok(Step::Close)
    }

    fn run(&mut self, mut at: u32) -> Result<Step> {
        let mut merge = None;
        loop {
            self.draft.at = at;
            let Instruction { op, operands, end } = self.words.instruction(at)?;
            self.draft.spend(1 + operands.len() / 16)?;
            at = end;
            match op {
                Op::SelectionMerge => merge = Some(self.block(operands.get(0)?)?),
                Op::LoopMerge => {}
                Op::Branch => return self.branch(self.block(operands.get(0)?)?),
                Op::BranchConditional => return self.branch_conditionally(operands, merge),
                Op::Switch => return self.begin_switch(operands, merge.ok_or_else(unstructured)?),
                Op::FunctionCall => {
                    let Operation { ty, id, operands } = self.operation(operands)?;
                    let site = Operation { ty, id, operands: operands.skip(1) };
                    return self.call(operands.get(0)?, Some((site, end)));
                }
                Op::Return => return self.leave_function(None),
                Op::ReturnValue => return self.leave_function(Some(operands.get(0)?)),
                Op::Kill | Op::TerminateInvocation | Op::Unreachable => {
                    if op != Op::Unreachable {
                        self.demote()?;
                    }
                    self.draft.builder.halt()?;
                    return Ok(Step::Close);
                }
                Op::Label | Op::FunctionEnd => return Err(malformed!("a block has no end")),
                Op::Phi => return Err(malformed!("a phi is not at the start of its block")),
                _ => self.instruction(op, operands)?,
            }
        }
    }

    fn branch_conditionally(&mut self, operands: Words, merge: Option<BlockId>) -> Result<Step> {
        let condition = self.scalar(operands.get(0)?, Type::Bool)?;
        let targets = [self.block(operands.get(1)?)?, self.block(operands.get(2)?)?];
        if merge.is_some() {
            return self.begin_if(condition, targets, merge);
        }
        if targets[0] == targets[1] {
            return self.branch(targets[0]);
        }
        // The target that breaks gets the if, and the other follows it.
        let fall = self.flow.top().fall;
        let [if_true, if_false] =
            targets.map(|target| self.flow.blocks[target].join.map(|join| Some(join) != fall));
        let (condition, [leaving, staying]) = match if_true.max(if_false) {
            None => return self.begin_if(condition, targets, None),
            best if best == if_true => (condition, targets),
            _ => (self.draft.builder.not(condition)?, [targets[1], targets[0]]),
        };
        self.draft.builder.begin_if(condition)?;
        self.flow.top().fall = None;
        self.branch(leaving)?;
        self.flow.top().fall = fall;
        self.draft.builder.end()?;
        self.branch(staying)
    }

    /// Gives the innermost join a block to break from, if the module has turned out to need that.
    pub fn begin_optional_block(&mut self) -> Result<()> {
        if self.foresight.early_exits {
            let join = self.flow.last_join();
            self.flow.joins[join].exit = Some(self.draft.builder.begin_block()?);
        }
        Ok(())
    }

    pub fn end_optional_block(&mut self) -> Result<()> {
        if self.foresight.early_exits { self.draft.builder.end() } else { Ok(()) }
    }

    fn begin_if(
        &mut self,
        condition: Value,
        targets: [BlockId; 2],
        merge: Option<BlockId>,
    ) -> Result<Step> {
        let fall = merge.map(|merge| self.open_join(merge)).transpose()?;
        if fall.is_some() {
            self.begin_optional_block()?;
        }
        let (otherwise, merges) = (Some(targets[1]), fall.is_some());
        let construct = Construct::If { otherwise, header: self.origin(), merges };
        self.flow.frames.push(Frame { construct, fall })?;
        self.draft.builder.begin_if(condition)?;
        self.branch(targets[0])
    }

    fn begin_loop(&mut self, header: BlockId, operands: Words) -> Result<()> {
        let (merge, next) = (self.block(operands.get(0)?)?, self.block(operands.get(1)?)?);
        if merge == header {
            return Err(unstructured());
        }
        let merge = self.open_join(merge)?;
        self.flow.joins[merge].exit = Some(self.draft.builder.begin_loop()?);
        let mut fall = self.push_join(header)?;
        let has_continue = next != header;
        if has_continue {
            fall = self.open_join(next)?;
        }
        self.flow.joins[fall].exit = Some(self.draft.builder.begin_block()?);
        self.draft.open_loops += 1;
        Ok(self
            .flow
            .frames
            .push(Frame { construct: Construct::LoopBody { has_continue }, fall: Some(fall) })?)
    }

    fn close(&mut self) -> Result<Step> {
        match self.flow.top().construct {
            Construct::Call(call) => self.end_call(call),
            Construct::Switch(switch) => self.end_case(switch),
            Construct::If { otherwise: Some(target), header, merges } => {
                self.flow.top().construct = Construct::If { otherwise: None, header, merges };
                self.draft.builder.begin_else()?;
                self.return_to(header);
                self.branch(target)
            }
            Construct::If { merges, .. } => {
                self.flow.frames.pop();
                self.draft.builder.end()?;
                if !merges {
                    return Ok(Step::Close);
                }
                self.end_optional_block()?;
                self.resume_at_join()
            }
            Construct::LoopBody { has_continue } => {
                self.draft.builder.end()?;
                let header = JoinId::new(self.flow.last_join().index() - usize::from(has_continue));
                *self.flow.top() = Frame { construct: Construct::LoopContinue, fall: Some(header) };
                if has_continue { self.resume_at_join() } else { Ok(Step::Close) }
            }
            Construct::LoopContinue => {
                self.flow.frames.pop();
                self.draft.open_loops -= 1;
                self.pop_join();
                self.draft.builder.end()?;
                self.resume_at_join()
            }
        }
    }
}
