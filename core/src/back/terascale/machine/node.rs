//! What a node does, and where its operands are.

use core::ops::Range;

use super::ROW;
use crate::chip::terascale::{AluOp, Operation, OutputScale, PredicateSelect, ShareOp};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Plain,
    /// Must not become part of a `DOT4`, whose rounding the manuals leave open.
    Precise,
    /// Puts an operand into the register or the channel that its reader needs. Often it can go.
    Gather,
    /// Gives a phi its value along one edge.
    Edge,
    /// Sets the execute mask for the `If` that follows.
    Branch,
    /// Sets the predicate for the nodes that directly follow.
    Predicate,
    /// One of those. It has one more source: its own result, which stays in the lanes that it skips.
    Guarded,
    /// Has one more source, which must be in the address register.
    Indexed,
    /// Takes the result of the node before it from the LDS queue.
    Pop,
    /// Has no result, and is only there to make Cemu keep its registers as integers.
    StandIn,
}

/// An ALU operation. With several results it is *wide*: each has its own slot, and its own sources.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Compute {
    /// `Nop` in an access to the LDS.
    pub op: AluOp,
    pub lds: Option<ShareOp>,
    pub purpose: Purpose,
    pub clamp: bool,
    pub scale: OutputScale,
    pub predicate: PredicateSelect,
}

impl Compute {
    #[inline(always)]
    pub const fn new(op: AluOp, purpose: Purpose) -> Self {
        let (scale, predicate) = (OutputScale::None, PredicateSelect::Off);
        Self { op, lds: None, purpose, clamp: false, scale, predicate }
    }

    #[inline]
    pub fn has_modifiers(&self) -> bool {
        self.clamp || self.scale != OutputScale::None
    }

    /// `WRITE_REL` puts its second operand in the word after the first.
    #[inline]
    pub fn operation(&self) -> Operation {
        match self.lds.filter(|_| cfg!(feature = "radeon")) {
            Some(op) => Operation::Lds { op, offset: u8::from(op == ShareOp::WriteRel) },
            None => Operation::Alu(self.op),
        }
    }
}

/// What a loop does with helper lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Helpers {
    Stay,
    LeaveAtStart,
    /// Also those that the loop has discarded.
    LeaveEachRound,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marker {
    If,
    Else,
    EndIf,
    Loop(Helpers),
    /// A loop that never repeats, since only loops can be left early.
    Block,
    EndLoop,
    Break,
    /// A break for helper lanes, which leaves undefined all that the loop computes.
    Abandon,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Work {
    Deleted,
    Alu(Compute),
    /// An index of `Function::fetches`. Each four sources are one register, and the last four the fetch's own.
    Fetch(u32),
    /// An index of `Function::controls`. The sources are the data's four, then any index.
    Control(u32),
    /// Only keeps ordered nodes apart.
    Fence,
    /// Where its result, a phi, starts to be read.
    Join,
    Marker(Marker),
}

/// Whether a node must keep its place among the other ordered ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Free,
    /// May pass other shared nodes.
    Shared,
    Exclusive,
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub work: Work,
    pub order: Order,
    pub(super) result_count: u8,
    pub(super) source_count: u8,
    /// How many sources each slot of an ALU node has.
    pub(super) slot_sources: u8,
    /// The row where its results start. The sources follow them.
    pub(super) row: u32,
}

impl Node {
    #[inline(always)]
    pub fn result_count(&self) -> usize {
        self.result_count.into()
    }

    #[inline(always)]
    pub fn source_count(&self) -> usize {
        self.source_count.into()
    }

    #[inline]
    pub fn results(&self) -> Range<usize> {
        let first = ROW * self.row as usize;
        first..first + self.result_count()
    }

    #[inline]
    pub fn sources(&self) -> Range<usize> {
        self.results().end..self.results().end + self.source_count()
    }

    /// The sources of one slot of an ALU node.
    #[inline]
    pub fn part(&self, part: usize) -> Range<usize> {
        let count = usize::from(self.slot_sources);
        let start = self.results().end + part * count;
        start..start + count
    }

    #[inline(always)]
    pub fn compute(&self) -> Option<&Compute> {
        if let Work::Alu(compute) = &self.work { Some(compute) } else { None }
    }

    #[inline]
    pub fn has_purpose(&self, purpose: Purpose) -> bool {
        matches!(&self.work, Work::Alu(compute) if compute.purpose == purpose)
    }

    #[inline]
    pub fn marker(&self) -> Option<Marker> {
        if let Work::Marker(marker) = self.work { Some(marker) } else { None }
    }
}
