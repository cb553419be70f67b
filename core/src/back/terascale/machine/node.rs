//! What a node does, and where its operands are.

use core::ops::Range;

use super::{Arg, Var};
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
    /// One of those. A second row reads its own result, which stays in the lanes that it skips.
    Guarded,
    /// A second row has the source that must be in the address register.
    Indexed,
    /// Takes the result of the node before it from the LDS queue.
    Pop,
    /// Has no result, and is only there to make Cemu keep its registers as integers.
    StandIn,
}

/// An ALU operation. It is *wide* if it takes several slots, and then has a row for each.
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

    /// Whether its operation and its operands say all.
    #[inline]
    pub fn is_usual(&self) -> bool {
        use Purpose::{Edge, Gather, Plain, Precise};
        matches!(self.purpose, Plain | Precise | Gather | Edge)
            & !self.clamp
            & (self.scale == OutputScale::None)
            & (self.predicate == PredicateSelect::Off)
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
    /// An index of `Function::fetches`. Each column is one register, and the last is the fetch's own.
    Fetch(u32),
    /// An index of `Function::controls`. The first column of sources is the data, and the second any index.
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

/// The operands of one slot, or one component of each vector that a fetch or a transfer names.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub result: Arg,
    /// Those that it lacks are unused.
    pub sources: [Arg; 3],
}

impl Row {
    pub const EMPTY: Self = Self::of(Arg::UNUSED, Arg::UNUSED);

    #[inline(always)]
    pub const fn new(result: Arg, sources: [Arg; 3]) -> Self {
        Self { result, sources }
    }

    /// With one source.
    #[inline(always)]
    pub const fn of(result: Arg, source: Arg) -> Self {
        Self::new(result, [source, Arg::UNUSED, Arg::UNUSED])
    }

    /// The variables among the sources.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn each_read(&self, mut visit: impl FnMut(Var)) {
        for source in &self.sources {
            if let Some(var) = source.var() {
                visit(var);
            }
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub work: Work,
    pub order: Order,
    /// The slots of an ALU node, or the columns of sources that another has.
    pub(super) parts: u8,
    /// Only markers and deleted nodes have none.
    pub(super) row_count: u8,
    pub(super) first_row: u32,
}

impl Node {
    #[inline(always)]
    pub fn parts(&self) -> usize {
        self.parts.into()
    }

    #[inline(always)]
    pub fn row_count(&self) -> usize {
        self.row_count.into()
    }

    #[inline(always)]
    pub fn first_row(&self) -> usize {
        self.first_row as usize
    }

    #[inline]
    pub fn rows(&self) -> Range<usize> {
        self.first_row()..self.first_row() + self.row_count()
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
