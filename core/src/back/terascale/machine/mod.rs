//! The machine IR: the chip's instructions on scalar variables, before they have slots or registers.
//!
//! Nodes are in an order that would run correctly, and markers divide them into blocks. A variable is
//! written once, unless it stands for a phi or a predicated select.
//!
//! Adding to a function cannot fail. If the storage runs out, what did not fit is left out, and the
//! function is only fit for more additions and for [`Function::check`], which reports it.

mod arg;
mod node;

pub use arg::{Arg, BANK_VECTORS, Kind, channel};
pub use node::{Compute, Helpers, Marker, Node, Order, Purpose, Work};

use core::ops::{Deref, DerefMut};

use super::operations::traits;
use super::supplied::DriverValues;
use crate::chip::terascale::{AluOp, Cf, Channel, Fetch, FetchClauseOp};
use crate::error::{Result, limit, require};
use crate::interface::Attribute;
use crate::storage::{Arena, Full, List, index_type};
use arg::FIRST_LISTED;

index_type! {
    pub Var
}

index_type! {
    pub NodeId
}

/// The operands in a row: enough for one slot's result and sources.
const ROW: usize = 4;
const SIGN: u32 = 1 << 31;
const NO_NODE: NodeId = NodeId(u32::MAX);

#[derive(Clone, Copy, Debug)]
pub struct Variable {
    /// The next of the up to four variables that must share a register. They form a ring.
    pub mate: Var,
    producer: NodeId,
    /// How many sources name it. The scheduler counts them down.
    pub reads: u32,
    pub channel: Option<Channel>,
    /// Before allocation, only the program's inputs have one.
    pub register: Option<u8>,
    /// While the scheduler fills a group: the slot of the group before that has its value, plus one.
    pub forwarded: u8,
}

impl Variable {
    /// The last node that writes it, until the nodes are compacted.
    #[inline]
    pub fn producer(&self) -> Option<NodeId> {
        Some(self.producer).filter(|&node| node != NO_NODE)
    }

    pub fn set_producer(&mut self, node: NodeId) {
        self.producer = node;
    }

    /// Gives whether it had a producer.
    #[inline]
    pub fn forget_producer(&mut self) -> bool {
        core::mem::replace(&mut self.producer, NO_NODE) != NO_NODE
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

/// The operands of all nodes. Each node starts a row, so that most are written and read in one piece.
pub struct Args<'f>(List<'f, [Arg; ROW]>);

impl Args<'_> {
    /// The result and the sources of an ALU node that takes one slot. The sources that it lacks are unused.
    #[inline(always)]
    pub fn row(&self, node: &Node) -> &[Arg; ROW] {
        &self.0[node.row as usize]
    }
}

impl Deref for Args<'_> {
    type Target = [Arg];

    #[inline(always)]
    fn deref(&self) -> &[Arg] {
        self.0.as_flattened()
    }
}

impl DerefMut for Args<'_> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Arg] {
        self.0.as_flattened_mut()
    }
}

pub struct Function<'f> {
    pub nodes: List<'f, Node>,
    pub args: Args<'f>,
    pub vars: List<'f, Variable>,
    /// The wide literals. One with the sign bit is followed by the same without it.
    literals: List<'f, u32>,
    pub fetches: List<'f, FetchForm>,
    pub controls: List<'f, Cf>,
    is_full: bool,
    pub has_phis: bool,
    /// Whether selection would have chosen otherwise, had it been told that variables are spilled.
    pub rules_out_spills: bool,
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
    pub rows: usize,
    pub vars: usize,
    pub literals: usize,
    pub fetches: usize,
    pub controls: usize,
}

impl<'f> Function<'f> {
    pub fn new(arena: Arena<'f>) -> Self {
        Self {
            nodes: List::new(arena),
            args: Args(List::new(arena)),
            vars: List::new(arena),
            literals: List::new(arena),
            fetches: List::new(arena),
            controls: List::new(arena),
            is_full: false,
            has_phis: false,
            rules_out_spills: false,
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

    /// Takes the storage for so much more.
    pub fn reserve(&mut self, more: &Room) -> Result<(), Full> {
        self.nodes.set_capacity(self.nodes.len() + more.nodes)?;
        self.args.0.set_capacity(self.args.0.len() + more.rows)?;
        self.vars.set_capacity(self.vars.len() + more.vars)?;
        self.literals.set_capacity(self.literals.len() + more.literals)?;
        self.fetches.set_capacity(self.fetches.len() + more.fetches)?;
        self.controls.set_capacity(self.controls.len() + more.controls)
    }

    /// Whether all that was added is there.
    pub fn check(&self) -> Result<()> {
        require(!self.is_full, Full.into())?;
        let most = self.vars.len().max(self.literals.len());
        require(most <= FIRST_LISTED as usize, limit!("values in a program", FIRST_LISTED))
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.is_full
    }

    #[inline]
    pub fn var(&mut self, channel: Option<Channel>) -> Var {
        let mate = Var::new(self.vars.len());
        let variable =
            Variable { mate, producer: NO_NODE, reads: 0, channel, register: None, forwarded: 0 };
        if self.vars.push(variable).is_err() {
            self.is_full = true;
        }
        mate
    }

    #[inline]
    pub fn constant(&mut self, bits: u32) -> Arg {
        Arg::unlisted(bits).unwrap_or_else(|| self.literal(bits))
    }

    /// A constant that takes a word of its group.
    pub fn literal(&mut self, bits: u32) -> Arg {
        let number = FIRST_LISTED.wrapping_add(self.literals.len() as u32);
        self.is_full |= self.literals.push(bits).is_err()
            || bits & SIGN != 0 && self.literals.push(bits ^ SIGN).is_err();
        Arg::new(Kind::Literal, number, Channel::X)
    }

    #[inline]
    pub fn literal_bits(&self, literal: Arg) -> u32 {
        let index = literal.number().wrapping_sub(FIRST_LISTED);
        self.literals.get(index as usize).copied().unwrap_or(literal.number())
    }

    /// The same float. A literal is made positive, so that more of them are inline or shared.
    #[inline]
    pub fn as_float(&self, arg: Arg) -> Arg {
        if !arg.is(Kind::Literal) || !arg.is_plain() || self.literal_bits(arg) & SIGN == 0 {
            return arg;
        }
        Arg::unlisted(self.literal_bits(arg) ^ SIGN).unwrap_or(arg.plus(1)).negated()
    }

    /// Adds an ALU node of one slot, given its result and then its sources. Those that it lacks are unused.
    #[inline]
    pub fn push_row(&mut self, compute: Compute, order: Order, args: [Arg; ROW]) {
        let [result, a, b, c] = args;
        let source_count = u8::from(a.is_used()) + u8::from(b.is_used()) + u8::from(c.is_used());
        debug_assert!(compute.lds.is_some() || source_count == traits(compute.op).sources);
        let (id, row) = (NodeId::new(self.nodes.len()), self.args.0.len() as u32);
        let (work, slot_sources) = (Work::Alu(compute), source_count);
        let node = Node { work, order, result_count: 1, source_count, slot_sources, row };
        if self.args.0.push(args).is_err() || self.nodes.push(node).is_err() {
            self.is_full = true;
            return;
        }
        note_operands(&mut self.vars, id, &[result], &[a, b, c]);
    }

    pub fn push(&mut self, work: Work, order: Order, results: &[Arg], sources: &[Arg]) {
        let (result_count, source_count) = (results.len() as u8, sources.len() as u8);
        let slot_sources = match work {
            Work::Alu(_) if result_count > 1 => source_count / result_count,
            Work::Alu(Compute { purpose: Purpose::Indexed | Purpose::Guarded, .. }) => {
                source_count - 1
            }
            _ => source_count,
        };
        let (id, row) = (NodeId::new(self.nodes.len()), self.args.0.len() as u32);
        let node = Node { work, order, result_count, source_count, slot_sources, row };
        let rows = node.sources().end.div_ceil(ROW);
        if self.args.0.resize(rows, [Arg::UNUSED; ROW]).is_err() || self.nodes.push(node).is_err() {
            self.is_full = true;
            return;
        }
        self.args[node.results()].copy_from_slice(results);
        self.args[node.sources()].copy_from_slice(sources);
        note_operands(&mut self.vars, id, results, sources);
    }

    /// Adds a node from an earlier list of this function's, with the operands that it has.
    pub fn push_again(&mut self, node: Node) -> Result<NodeId, Full> {
        let id = NodeId::new(self.nodes.len());
        note_operands(&mut self.vars, id, &self.args[node.results()], &[]);
        self.nodes.push(node).map(|()| id)
    }

    /// Adds an ALU node that has two sources, and no place in the order.
    pub fn push_pair(&mut self, op: AluOp, purpose: Purpose, result: Arg, [a, b]: [Arg; 2]) {
        self.push_row(Compute::new(op, purpose), Order::Free, [result, a, b, Arg::UNUSED]);
    }

    pub fn push_move(&mut self, purpose: Purpose, to: Var, from: Arg) {
        let args = [to.into(), from, Arg::UNUSED, Arg::UNUSED];
        self.push_row(Compute::new(AluOp::Mov, purpose), Order::Free, args);
    }

    /// A copy of an operand, for a reader that cares where it is.
    pub fn gather(&mut self, from: Arg, channel: Option<Channel>) -> Arg {
        let copy = self.var(channel);
        self.push_move(Purpose::Gather, copy, from);
        copy.into()
    }

    pub fn push_fetch(&mut self, form: FetchForm, order: Order, results: &[Arg], sources: &[Arg]) {
        let work = Work::Fetch(self.fetches.len() as u32);
        self.is_full |= self.fetches.push(form).is_err();
        self.push(work, order, results, sources);
    }

    pub fn push_control(&mut self, cf: Cf, results: &[Arg], sources: &[Arg]) {
        let work = Work::Control(self.controls.len() as u32);
        self.is_full |= self.controls.push(cf).is_err();
        self.push(work, Order::Exclusive, results, sources);
    }

    pub fn push_join(&mut self, phi: Arg) {
        self.has_phis = true;
        self.push(Work::Join, Order::Free, &[phi], &[]);
    }

    pub fn push_marker(&mut self, marker: Marker) {
        let (work, order) = (Work::Marker(marker), Order::Free);
        let node = Node { work, order, result_count: 0, source_count: 0, slot_sources: 0, row: 0 };
        self.is_full |= self.nodes.push(node).is_err();
    }

    #[inline]
    pub fn delete(&mut self, node: NodeId) {
        let node = &mut self.nodes[node.index()];
        for var in self.args[node.sources()].iter().filter_map(|arg| arg.var()) {
            self.vars[var].reads -= 1;
        }
        (node.work, node.result_count, node.source_count) = (Work::Deleted, 0, 0);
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
        let variable = &self.vars[var];
        if let Some(channel) = variable.channel {
            return 1 << channel as u8;
        }
        let (mut open, mut mate) = (0b1111, variable.mate);
        while mate != var {
            let other = &self.vars[mate];
            open &= !other.channel.map_or(0, |channel| 1 << channel as u8);
            mate = other.mate;
        }
        open
    }
}

/// A variable can be missing only from a function that is full.
#[inline]
fn note_operands(vars: &mut [Variable], node: NodeId, results: &[Arg], sources: &[Arg]) {
    for result in results {
        if let Some(variable) = result.var().and_then(|var| vars.get_mut(var.index())) {
            variable.producer = node;
        }
    }
    for source in sources {
        if let Some(variable) = source.var().and_then(|var| vars.get_mut(var.index())) {
            variable.reads += 1;
        }
    }
}
