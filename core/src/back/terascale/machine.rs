//! The machine IR: the chip's instructions on scalar variables, before they have slots or registers.
//!
//! Nodes are in an order that would run correctly, and markers divide them into blocks. A variable is
//! written once, unless it stands for a phi or a predicated select.

use core::ops::Range;

use super::supplied::DriverValues;
use crate::chip::terascale::{
    AluOp, Cf, Channel, Fetch, FetchClauseOp, Inline, Operation, OutputScale, PredicateSelect,
};
use crate::interface::Attribute;
use crate::storage::{Arena, Full, List, index_type};

index_type! {
    pub Var
}

index_type! {
    pub NodeId
}

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    /// The next of the up to four variables that must share a register. They form a ring.
    pub mate: Var,
    /// The last node that writes it.
    pub producer: Option<NodeId>,
    pub channel: Option<Channel>,
    /// Before allocation, only the program's inputs have one.
    pub register: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Unused,
    Var,
    Literal,
    Inline(Inline),
    /// The number is a bank times `BANK_VECTORS`, plus a vector.
    Uniform,
    /// The constant file.
    File,
    RelativeFile,
    Parameter,
    /// Part of an indexed array, which has its registers from the start.
    Register,
    RelativeRegister,
    /// The previous group's result in the slot of this number.
    Forwarded,
}

pub const BANK_VECTORS: u32 = 4096;

/// A source or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Arg {
    pub kind: Kind,
    pub number: u32,
    /// A variable's is in its own entry. In a result of a wide node, this is the slot.
    pub channel: Channel,
    pub negate: bool,
    pub absolute: bool,
}

impl Arg {
    pub const UNUSED: Self = Self::new(Kind::Unused, 0, Channel::X);
    pub const ZERO: Self = Self::inline(Inline::Zero);
    pub const ONE: Self = Self::inline(Inline::One);

    pub const fn new(kind: Kind, number: u32, channel: Channel) -> Self {
        Self { kind, number, channel, negate: false, absolute: false }
    }

    pub const fn inline(inline: Inline) -> Self {
        Self::new(Kind::Inline(inline), 0, Channel::X)
    }

    pub const fn constant(bits: u32) -> Self {
        match bits {
            0 => Self::ZERO,
            1 => Self::inline(Inline::OneInt),
            u32::MAX => Self::inline(Inline::MinusOneInt),
            _ if bits == 1f32.to_bits() => Self::ONE,
            _ if bits == 0.5f32.to_bits() => Self::inline(Inline::Half),
            _ => Self::new(Kind::Literal, bits, Channel::X),
        }
    }

    #[inline]
    pub fn var(self) -> Option<Var> {
        (self.kind == Kind::Var).then_some(Var(self.number))
    }

    /// The variable, if it has no modifiers.
    pub fn plain_var(self) -> Option<Var> {
        self.var().filter(|_| self.is_plain())
    }

    pub fn is_plain(self) -> bool {
        !self.negate && !self.absolute
    }

    pub fn is_used(self) -> bool {
        self.kind != Kind::Unused
    }

    pub fn negated(self) -> Self {
        Self { negate: !self.negate, ..self }
    }

    pub fn magnitude(self) -> Self {
        Self { negate: false, absolute: true, ..self }
    }

    pub fn is_in_array(self) -> bool {
        matches!(self.kind, Kind::Register | Kind::RelativeRegister)
    }
}

impl From<Var> for Arg {
    fn from(var: Var) -> Self {
        Self::new(Kind::Var, var.0, Channel::X)
    }
}

pub fn channel(index: usize) -> Channel {
    Channel::ALL[index % 4]
}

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
    pub op: Operation,
    pub purpose: Purpose,
    pub clamp: bool,
    pub scale: OutputScale,
    pub predicate: PredicateSelect,
}

impl Compute {
    pub fn new(op: impl Into<Operation>, purpose: Purpose) -> Self {
        let (scale, predicate) = (OutputScale::None, PredicateSelect::Off);
        Self { op: op.into(), purpose, clamp: false, scale, predicate }
    }

    pub fn is(&self, op: AluOp) -> bool {
        self.op == op.into()
    }

    pub fn has_modifiers(&self) -> bool {
        self.clamp || self.scale != OutputScale::None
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
    result_count: u8,
    source_count: u8,
    first: u32,
}

impl Node {
    #[inline]
    pub fn results(&self) -> Range<usize> {
        self.first as usize..self.first as usize + usize::from(self.result_count)
    }

    #[inline]
    pub fn sources(&self) -> Range<usize> {
        self.results().end..self.results().end + usize::from(self.source_count)
    }

    pub fn compute(&self) -> Option<Compute> {
        if let Work::Alu(compute) = self.work { Some(compute) } else { None }
    }

    pub fn has_purpose(&self, purpose: Purpose) -> bool {
        self.compute().is_some_and(|compute| compute.purpose == purpose)
    }

    #[inline]
    fn has_spare_source(&self) -> bool {
        self.compute().is_some_and(|it| matches!(it.purpose, Purpose::Indexed | Purpose::Guarded))
    }

    /// The sources of one slot of an ALU node.
    #[inline]
    pub fn part(&self, part: usize) -> Range<usize> {
        let count = usize::from(match self.result_count {
            1 => self.source_count - u8::from(self.has_spare_source()),
            parts => self.source_count / parts,
        });
        let start = self.sources().start + part * count;
        start..start + count
    }

    pub fn delete(&mut self) {
        *self = Self { work: Work::Deleted, result_count: 0, source_count: 0, ..*self };
    }
}

/// A fetch without its registers. The destination swizzle says what each result takes.
#[derive(Clone, Copy, Debug)]
pub struct FetchForm {
    pub fetch: Fetch,
    pub clause: FetchClauseOp,
    /// Helper lanes skip it.
    pub valid_pixel: bool,
}

pub struct Function<'f> {
    pub nodes: List<'f, Node>,
    pub args: List<'f, Arg>,
    pub vars: List<'f, Variable>,
    pub fetches: List<'f, FetchForm>,
    pub controls: List<'f, Cf>,
    pub calls_fetch_shader: bool,
    /// An input that the code reads, though the IR does not.
    pub added_input: Option<Attribute>,
    pub driver_values: DriverValues,
    /// The registers that the hardware fills before the program starts.
    pub input_registers: u8,
    /// For each channel, the end of the indexed arrays, which follow the inputs.
    pub array_ends: [u8; 4],
    pub scratch_elements: u32,
    /// The first scratch element that holds spilled variables.
    #[cfg(feature = "simulator")]
    pub first_slot: Option<u32>,
}

/// How much a program is expected to need.
#[derive(Clone, Copy, Default)]
pub struct Room {
    pub nodes: usize,
    pub args: usize,
    pub vars: usize,
    pub fetches: usize,
}

impl<'f> Function<'f> {
    pub fn new(arena: Arena<'f>, room: Room) -> Self {
        Self {
            nodes: List::with_capacity(arena, room.nodes),
            args: List::with_capacity(arena, room.args),
            vars: List::with_capacity(arena, room.vars),
            fetches: List::with_capacity(arena, room.fetches),
            controls: List::new(arena),
            calls_fetch_shader: false,
            added_input: None,
            driver_values: DriverValues::default(),
            input_registers: 0,
            array_ends: [0; 4],
            scratch_elements: 0,
            #[cfg(feature = "simulator")]
            first_slot: None,
        }
    }

    #[inline]
    pub fn var(&mut self, channel: Option<Channel>) -> Result<Var, Full> {
        let var = Var::new(self.vars.len());
        self.vars.push(Variable { mate: var, producer: None, channel, register: None })?;
        Ok(var)
    }

    #[inline]
    pub fn push(
        &mut self,
        work: Work,
        order: Order,
        results: &[Arg],
        sources: &[Arg],
    ) -> Result<NodeId, Full> {
        let id = NodeId::new(self.nodes.len());
        let (result_count, source_count) = (results.len() as u8, sources.len() as u8);
        let first = self.args.len() as u32;
        self.nodes.push(Node { work, order, result_count, source_count, first })?;
        self.args.extend_from_slice(results)?;
        self.args.extend_from_slice(sources)?;
        for var in results.iter().filter_map(|result| result.var()) {
            self.vars[var].producer = Some(id);
        }
        Ok(id)
    }

    pub fn push_move(&mut self, purpose: Purpose, to: Var, from: Arg) -> Result<NodeId, Full> {
        self.push(Work::Alu(Compute::new(AluOp::Mov, purpose)), Order::Free, &[to.into()], &[from])
    }

    /// A copy of an operand, for a reader that cares where it is.
    pub fn gather(&mut self, from: Arg, channel: Option<Channel>) -> Result<Arg, Full> {
        let copy = self.var(channel)?;
        self.push_move(Purpose::Gather, copy, from)?;
        Ok(copy.into())
    }

    pub fn push_fetch(
        &mut self,
        form: FetchForm,
        order: Order,
        results: &[Arg],
        sources: &[Arg],
    ) -> Result<NodeId, Full> {
        self.fetches.push(form)?;
        self.push(Work::Fetch(self.fetches.len() as u32 - 1), order, results, sources)
    }

    pub fn push_control(&mut self, cf: Cf, results: &[Arg], sources: &[Arg]) -> Result<(), Full> {
        self.controls.push(cf)?;
        let work = Work::Control(self.controls.len() as u32 - 1);
        self.push(work, Order::Exclusive, results, sources).map(drop)
    }

    pub fn push_marker(&mut self, marker: Marker) -> Result<(), Full> {
        self.push(Work::Marker(marker), Order::Free, &[], &[]).map(drop)
    }

    #[inline]
    pub fn results(&self, node: &Node) -> &[Arg] {
        &self.args[node.results()]
    }

    #[inline]
    pub fn sources(&self, node: &Node) -> &[Arg] {
        &self.args[node.sources()]
    }

    #[inline]
    pub fn written(&self, node: &Node) -> impl Iterator<Item = Var> {
        self.results(node).iter().filter_map(|arg| arg.var())
    }

    #[inline]
    pub fn read(&self, node: &Node) -> impl Iterator<Item = Var> {
        self.sources(node).iter().filter_map(|arg| arg.var())
    }

    /// A variable, and then those that share its register.
    #[inline]
    pub fn ring(&self, first: Var) -> impl Iterator<Item = Var> {
        let vars = &self.vars;
        core::iter::successors(Some(first), move |&var| {
            Some(vars[var].mate).filter(|&mate| mate != first)
        })
    }

    /// Makes one ring of two different ones.
    pub fn join_rings(&mut self, a: Var, b: Var) {
        (self.vars[a].mate, self.vars[b].mate) = (self.vars[b].mate, self.vars[a].mate);
    }

    /// The channels that a variable can still take, with x in bit 0.
    #[inline]
    pub fn open_channels(&self, var: Var) -> u8 {
        if let Some(channel) = self.vars[var].channel {
            return 1 << channel as u8;
        }
        let taken = self.ring(var).skip(1).filter_map(|mate| self.vars[mate].channel);
        taken.fold(0b1111, |open, channel| open & !(1 << channel as u8))
    }

    /// How often each variable is read.
    pub fn count_reads(&self, counts: &mut [u32]) {
        counts.fill(0);
        for var in self.nodes.iter().flat_map(|node| self.read(node)) {
            counts[var] += 1;
        }
    }
}
