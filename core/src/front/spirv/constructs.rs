//! The blocks of a module, and the constructs that are open during the walk along them.

use super::call::Call;
use super::dominance::Node;
use super::switch::{Case, Switch};
use crate::error::Result;
use crate::ir::{Label, Variable};
use crate::storage::{Arena, List, index_type};

index_type! {
    pub BlockId
}

index_type! {
    pub JoinId
}

/// A block, or the head of a function, which holds its parameters.
#[derive(Clone, Copy)]
pub struct Block {
    pub id: u32,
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

    pub fn push_join(&mut self, block: BlockId) -> Result<()> {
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
