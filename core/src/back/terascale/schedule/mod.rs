//! Orders each block's nodes, packs them into groups and clauses, and chooses every variable's channel.
//!
//! It is a list scheduler that works downwards. A node is *ready* once all that it must wait for
//! (see `graph`) has landed. Each round makes one ALU group, one fetch clause or one control-flow
//! instruction from the ready nodes. What leads to a fetch goes first, so that fetches meet in few
//! clauses, and then what has the longest way to go. It looks only a bounded distance ahead in the
//! block, and while many variables are live it hardly looks ahead at all.
//!
//! The invariant is that the open group can always be encoded: a node joins only if a slot, the read
//! ports, the literals and the clause's constant locks allow it. Results land when the group or the
//! fetch clause closes, so nothing reads a result of its own group.
//!
//! ```text
//! a = MUL p, q            x: a = MUL p, q      a and c are ready, and share a group
//! b = ADD a, r            y: c = MUL r, r
//! c = MUL r, r            z: b = ADD PV.x, r   a is forwarded, and needs no register
//! ```

mod alu;
mod candidate;
mod dot;
mod graph;
mod group;
mod live;
mod locks;
mod ports;
mod predicated;
mod ready;

pub use alu::CLAUSE_UNITS;
pub use locks::Locks;
pub use ports::Constants;

use core::ops::Range;

use super::machine::{Function, Node, NodeId, Work};
use crate::chip::capabilities::terascale::Chip;
use crate::chip::terascale::{BankSwizzle, Channel};
use crate::error::{Result, internal};
use crate::storage::{Arena, Full, List};
use alu::Clause;
use graph::Graph;
use group::Group;
use live::Live;
use ready::ReadyList;

/// The `part` of a Cayman slot that repeats an operation and writes nothing.
pub const REPLICA: u8 = u8::MAX;

#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// Starts a clause, which has the next of the schedule's locks.
    AluClause,
    FetchClause,
    Slot {
        node: NodeId,
        part: u8,
        channel: Channel,
        swizzle: BankSwizzle,
        last: bool,
    },
    /// A fetch, a control-flow instruction or a marker.
    Node(NodeId),
}

pub struct Schedule<'f> {
    pub steps: List<'f, Step>,
    pub locks: List<'f, Locks>,
    /// The size of all ALU clauses, in 8-byte units.
    pub alu_units: usize,
    /// How many of the steps are slots.
    pub slots: usize,
}

/// How freely the scheduler may lengthen lives.
#[derive(Clone, Copy)]
pub struct Pressure {
    /// Below this many live variables, any node may go.
    pub comfortable: u16,
    /// Above it, a node that adds to them must be this close to the first waiting one.
    pub reach: u16,
    /// How far past the first waiting node it looks at all.
    pub window: u16,
    /// If not, the window moves on only once all of it is scheduled. The stores and the loads of spilled
    /// variables then come in runs, where each would have ended an ALU clause.
    pub slides: bool,
}

struct Scheduler<'a, 'f, 'g> {
    function: &'a mut Function<'f>,
    chip: &'a Chip,
    pressure: Pressure,
    out: &'a mut Schedule<'f>,
    graph: Graph<'g>,
    /// The block's nodes. The first is item 0.
    block: Range<usize>,
    oldest: usize,
    /// The items before it have been considered for the ready lists.
    horizon: usize,
    waiting: usize,
    /// How many slots the waiting nodes take.
    waiting_slots: u32,
    ready_alu: ReadyList<'g>,
    ready_fetches: ReadyList<'g>,
    /// These are all exclusive, so only one is ever ready.
    ready_control: Option<usize>,
    /// The items of the open group or fetch clause, whose results are not there yet.
    in_flight: [u32; 16],
    in_flight_count: usize,
    /// An item that the next group must hold, and in this clause.
    promised: Option<usize>,
    /// The items that the next groups must hold, since their predicate is set.
    guarded: Range<usize>,
    clause: Clause,
    group: Group,
    wrote_array: bool,
    live: Live,
}

/// What the scheduler's tables must have room for.
#[derive(Default)]
struct Extent {
    longest_block: usize,
    slots: usize,
    /// The nodes that end an ALU clause.
    others: usize,
}

impl Extent {
    fn of(nodes: &[Node]) -> Self {
        let (mut extent, mut start) = (Self::default(), 0);
        for (index, node) in nodes.iter().enumerate() {
            match node.work {
                Work::Alu(_) => {
                    extent.slots += node.parts();
                    continue;
                }
                Work::Marker(_) => {
                    let length = index - core::mem::replace(&mut start, index + 1);
                    extent.longest_block = extent.longest_block.max(length);
                }
                _ => {}
            }
            extent.others += 1;
        }
        extent.longest_block = extent.longest_block.max(nodes.len() - start);
        extent
    }
}

pub fn schedule<'f>(
    function: &mut Function<'f>,
    chip: &Chip,
    pressure: Pressure,
    arena: Arena<'f>,
) -> Result<Schedule<'f>> {
    let Extent { longest_block, slots, others } = Extent::of(&function.nodes);
    let mut out =
        Schedule { steps: List::new(arena), locks: List::new(arena), alu_units: 0, slots: 0 };
    // A `DOT4` takes more slots than its chain, and so does what Cayman replicates.
    let slots = slots + slots / if chip.has_t_slot() { 4 } else { 2 };
    out.steps.set_capacity(slots + 2 * others + function.fetches.len() + 4)?;
    out.locks.set_capacity(others + slots / 64 + 2)?;
    let mut live = Live::NONE;
    for variable in function.vars.iter().filter(|variable| variable.register.is_some()) {
        live.add(variable.channel.unwrap_or_default() as usize);
    }
    arena.nested(|scratch| {
        let window = longest_block.min(pressure.window.into());
        let mut scheduler = Scheduler {
            ready_alu: ReadyList::new(scratch, window)?,
            ready_fetches: ReadyList::new(scratch, window.min(function.fetches.len()))?,
            graph: Graph::new(scratch, function.vars.len(), longest_block)?,
            function,
            chip,
            pressure,
            out: &mut out,
            block: 0..0,
            oldest: 0,
            horizon: 0,
            waiting: 0,
            waiting_slots: 0,
            ready_control: None,
            in_flight: [0; _],
            in_flight_count: 0,
            promised: None,
            guarded: 0..0,
            clause: Clause::CLOSED,
            group: Group::new(chip),
            wrote_array: false,
            live,
        };
        scheduler.run()
    })?;
    Ok(out)
}

impl Scheduler<'_, '_, '_> {
    #[inline]
    fn id(&self, item: usize) -> NodeId {
        NodeId::new(self.block.start + item)
    }

    #[inline]
    fn node(&self, item: usize) -> &Node {
        &self.function.nodes[self.block.start + item]
    }

    fn run(&mut self) -> Result<()> {
        let (count, mut start) = (self.function.nodes.len(), 0);
        while start < count {
            let rest = &self.function.nodes[start..count];
            let end = start + rest.iter().take_while(|node| node.marker().is_none()).count();
            if start < end {
                self.block = start..end;
                self.schedule_block()?;
            }
            if end < count {
                self.out.steps.push(Step::Node(NodeId::new(end)))?;
            }
            start = end + 1;
        }
        Ok(())
    }

    fn schedule_block(&mut self) -> Result<()> {
        self.waiting_slots = self.graph.build(self.function, self.block.clone(), self.chip)?;
        (self.oldest, self.horizon, self.waiting) = (0, 0, self.block.len());
        while self.waiting > 0 {
            self.widen_horizon();
            if self.chip.predicates() && !self.guarded.is_empty() {
                self.predicated_group()?;
                continue;
            }
            let has_choice = !self.ready_fetches.is_empty() || self.ready_control.is_some();
            if !has_choice || self.promised.is_some() {
                self.alu_group()?;
                continue;
            }
            let level = |item: usize| self.graph.items[item].level;
            let fills_a_clause = self.ready_fetches.len() >= self.chip.fetches_in_a_clause();
            let (alu, fetch) = (self.first(&self.ready_alu), self.first(&self.ready_fetches));
            let is_fence = |item: usize| matches!(self.node(item).work, Work::Fence);
            match (alu, fetch, self.ready_control) {
                (_, _, Some(item)) if is_fence(item) => self.control(item)?,
                (Some(alu), Some(fetch), _) if level(alu) >= level(fetch) && !fills_a_clause => {
                    self.alu_group()?
                }
                (_, Some(fetch), _) => self.fetch_clause(fetch)?,
                (Some(_), None, _) => self.alu_group()?,
                (None, None, Some(item)) => self.control(item)?,
                (None, None, None) => return Err(internal!("no node can be scheduled")),
            }
        }
        self.end_clause();
        Ok(())
    }

    /// Counts an item as scheduled. What reads its results must still wait for `land`.
    fn take(&mut self, item: usize, forwards: bool) {
        self.node(item).rows().for_each(|row| self.consume(row, forwards));
        self.launch(item);
    }

    /// The same, once its rows are consumed.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn launch(&mut self, item: usize) {
        let entry = &mut self.graph.items[item];
        entry.done = true;
        self.waiting -= 1;
        self.waiting_slots -= u32::from(entry.slots);
        self.in_flight[self.in_flight_count] = item as u32;
        self.in_flight_count += 1;
        if entry.has_weak_edges {
            self.release_weak(item);
        }
    }

    /// Counts a row's reads as done, and turns those of the last group's results into forwarded ones.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn consume(&mut self, row: usize, forwards: bool) {
        let Function { rows, vars, .. } = &mut *self.function;
        let vars = &mut vars[..];
        for source in &mut rows[row].sources {
            let Some(var) = source.var() else { continue };
            let variable = &mut vars[var];
            variable.reads -= 1;
            let Some(written) = variable.channel else { continue };
            if variable.reads == 0 {
                self.live.remove(written as usize);
            }
            if variable.forwarded != 0 && forwards {
                *source = source.replaced(alu::forwarded(variable.forwarded - 1, written));
            }
        }
    }

    /// Makes the results of the items in flight available.
    #[inline]
    fn land(&mut self) {
        for index in 0..core::mem::take(&mut self.in_flight_count) {
            self.release(self.in_flight[index] as usize, false);
        }
    }

    /// Schedules a node that is not in a group, and so can swizzle its results.
    fn take_whole(&mut self, item: usize) -> Result<(), Full> {
        self.take(item, false);
        for row in self.node(item).rows() {
            if let Some(var) = self.function.rows[row].result.var() {
                let slot = self.live.emptiest(self.function.open_channels(var));
                self.live.settle(&mut self.function.vars[var], slot.unwrap_or_default());
            }
        }
        self.out.steps.push(Step::Node(self.id(item)))
    }

    fn control(&mut self, item: usize) -> Result<(), Full> {
        self.ready_control = None;
        if let Work::Fence = self.node(item).work {
            self.take(item, false);
        } else {
            self.end_clause();
            self.take_whole(item)?;
        }
        self.land();
        Ok(())
    }

    fn fetch_clause(&mut self, first: usize) -> Result<(), Full> {
        let kind = |scheduler: &Self, item: usize| match scheduler.node(item).work {
            Work::Fetch(form) => {
                let form = &scheduler.function.fetches[form as usize];
                Some((form.clause, form.valid_pixel))
            }
            _ => None,
        };
        self.end_clause();
        self.out.steps.push(Step::FetchClause)?;
        let (mut room, wanted) = (self.chip.fetches_in_a_clause(), kind(self, first));
        let mut next = 0;
        while let Some(item) = self.ready_fetches.get(next) {
            let instructions = self.node(item).parts();
            if instructions <= room && kind(self, item) == wanted && self.may_go(item) {
                room -= instructions;
                self.take_whole(item)?;
            }
            next += 1;
        }
        self.ready_fetches.drop_done(self.graph.items, usize::MAX);
        self.land();
        Ok(())
    }
}
