//! The machine IR: the chip's instructions on scalar variables, before they have slots or registers.
//!
//! Nodes are in an order that would run correctly, and markers divide them into blocks. A variable is
//! written once, unless it stands for a phi or a predicated select.
//!
//! Every node has its operands in up to four rows, each of a result and three sources. So a walk needs to
//! know nothing of what a node does, and for most nodes it reads one row.
//!
//! Adding to a function cannot fail. If the storage runs out, what did not fit is left out, and the
//! function is only fit for more additions and for [`Function::check`], which reports it.

mod arg;
mod node;

pub use arg::{Arg, BANK_VECTORS, Kind, channel};
pub use node::{Compute, Helpers, Marker, Node, Order, Purpose, Row, Work};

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

pub struct Function<'f> {
    pub nodes: List<'f, Node>,
    pub rows: List<'f, Row>,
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
            rows: List::new(arena),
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
        fn reserve<T: Copy>(list: &mut List<T>, more: usize) -> Result<(), Full> {
            let capacity = list.len() + more;
            // An estimate is seldom far out.
            list.set_capacity(capacity).map(|()| list.expect(capacity + capacity / 4 + 8))
        }
        reserve(&mut self.nodes, more.nodes)?;
        reserve(&mut self.rows, more.rows)?;
        reserve(&mut self.vars, more.vars)?;
        reserve(&mut self.literals, more.literals)?;
        reserve(&mut self.fetches, more.fetches)?;
        reserve(&mut self.controls, more.controls)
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

    /// Adds a node of one row.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn push_row(&mut self, work: Work, order: Order, row: Row) {
        let (id, first_row) = (NodeId::new(self.nodes.len()), self.rows.len() as u32);
        let node = Node { work, order, parts: 1, row_count: 1, first_row };
        if self.nodes.push(node).is_err() {
            self.is_full = true;
        } else {
            self.add_row(id, row);
        }
    }

    /// A variable can be missing only from a function that is full.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn add_row(&mut self, node: NodeId, row: Row) {
        if self.rows.push(row).is_err() {
            self.is_full = true;
            return;
        }
        let vars = &mut self.vars[..];
        if let Some(variable) = row.result.var().and_then(|var| vars.get_mut(var.index())) {
            variable.producer = node;
        }
        row.each_read(|var| vars.get_mut(var.index()).into_iter().for_each(|it| it.reads += 1));
    }

    pub fn push(&mut self, work: Work, order: Order, parts: usize, rows: &[Row]) {
        let (id, first_row) = (NodeId::new(self.nodes.len()), self.rows.len() as u32);
        let node = Node { work, order, parts: parts as u8, row_count: rows.len() as u8, first_row };
        if self.nodes.push(node).is_err() {
            self.is_full = true;
            return;
        }
        rows.iter().for_each(|&row| self.add_row(id, row));
    }

    /// Puts a node, which has its rows, in the place of another.
    #[inline]
    pub fn place(&mut self, id: NodeId, node: Node) {
        for var in self.rows[node.rows()].iter().filter_map(|row| row.result.var()) {
            self.vars[var].producer = id;
        }
        self.nodes[id] = node;
    }

    /// Adds an ALU node of one slot.
    pub fn push_alu(&mut self, compute: &Compute, order: Order, row: &Row) {
        self.push_row(Work::Alu(*compute), order, *row);
    }

    /// The same with two sources, and no place in the order.
    pub fn push_pair(&mut self, op: AluOp, purpose: Purpose, result: Arg, [a, b]: [Arg; 2]) {
        let row = Row::new(result, [a, b, Arg::UNUSED]);
        self.push_alu(&Compute::new(op, purpose), Order::Free, &row);
    }

    /// The same with a source that the address register must hold.
    pub fn push_indexed(&mut self, op: AluOp, order: Order, row: Row, index: Arg) {
        let work = Work::Alu(Compute::new(op, Purpose::Indexed));
        self.push(work, order, 1, &[row, Row::of(Arg::UNUSED, index)]);
    }

    pub fn push_move(&mut self, purpose: Purpose, to: Var, from: Arg) {
        self.push_row(
            Work::Alu(Compute::new(AluOp::Mov, purpose)),
            Order::Free,
            Row::of(to.into(), from),
        );
    }

    /// A copy of an operand, for a reader that cares where it is.
    pub fn gather(&mut self, from: Arg, channel: Option<Channel>) -> Arg {
        let copy = self.var(channel);
        self.push_move(Purpose::Gather, copy, from);
        copy.into()
    }

    /// Adds a node whose operands are vectors, each of which is to be one register.
    fn push_columns(&mut self, work: Work, order: Order, results: &[Arg], vectors: &[[Arg; 4]]) {
        let (mut rows, mut count) = ([Row::EMPTY; 4], results.len().max(1));
        rows.iter_mut().zip(results).for_each(|(row, &result)| row.result = result);
        for (column, vector) in vectors.iter().enumerate() {
            for (n, &source) in vector.iter().enumerate().filter(|(_, it)| it.is_used()) {
                (rows[n].sources[column], count) = (source, count.max(n + 1));
            }
        }
        self.push(work, order, vectors.len(), &rows[..count]);
    }

    pub fn push_fetch(
        &mut self,
        form: &FetchForm,
        order: Order,
        results: &[Arg],
        vectors: &[[Arg; 4]],
    ) {
        let work = Work::Fetch(self.fetches.len() as u32);
        self.is_full |= self.fetches.push(*form).is_err();
        self.push_columns(work, order, results, vectors);
    }

    pub fn push_control(&mut self, cf: &Cf, results: &[Arg], vectors: &[[Arg; 4]]) {
        let work = Work::Control(self.controls.len() as u32);
        self.is_full |= self.controls.push(*cf).is_err();
        self.push_columns(work, Order::Exclusive, results, vectors);
    }

    pub fn push_join(&mut self, phi: Arg) {
        self.has_phis = true;
        self.push_row(Work::Join, Order::Free, Row::of(phi, Arg::UNUSED));
    }

    pub fn push_marker(&mut self, marker: Marker) {
        let (work, order) = (Work::Marker(marker), Order::Free);
        let node = Node { work, order, parts: 0, row_count: 0, first_row: 0 };
        self.is_full |= self.nodes.push(node).is_err();
    }

    #[inline]
    pub fn delete(&mut self, node: NodeId) {
        let (node, vars) = (&mut self.nodes[node], &mut self.vars[..]);
        for row in &self.rows[node.rows()] {
            row.each_read(|var| vars[var].reads -= 1);
        }
        (node.work, node.row_count) = (Work::Deleted, 0);
    }

    /// A node's first.
    #[inline(always)]
    pub fn row(&self, node: &Node) -> &Row {
        &self.rows[node.first_row()]
    }

    #[inline]
    pub fn rows(&self, node: &Node) -> &[Row] {
        &self.rows[node.rows()]
    }

    /// One source from each row.
    #[inline]
    pub fn column(&self, node: &Node, column: usize) -> [Arg; 4] {
        let rows = self.rows(node);
        [0, 1, 2, 3].map(|n| rows.get(n).map_or(Arg::UNUSED, |row| row.sources[column]))
    }

    pub fn results(&self, node: &Node) -> [Arg; 4] {
        let rows = self.rows(node);
        [0, 1, 2, 3].map(|n| rows.get(n).map_or(Arg::UNUSED, |row| row.result))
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
