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
mod dot;
mod graph;
mod group;
mod locks;
mod ports;
mod predicated;

pub use alu::{CLAUSE_UNITS, is_transcendental};
pub use locks::Locks;
pub use ports::Constants;

use core::cmp::Reverse;
use core::ops::Range;

use super::machine::{Arg, Function, Node, NodeId, Purpose, Var, Work, channel};
use crate::chip::capabilities::terascale::Chip;
use crate::chip::terascale::{BankSwizzle, Channel};
use crate::error::{Result, internal};
use crate::storage::{Arena, Full, List};
use graph::Graph;

/// The `part` of a Cayman slot that repeats an operation and writes nothing.
pub const REPLICA: u8 = u8::MAX;

/// How far past the first waiting node the scheduler looks.
const WINDOW: usize = 256;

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
}

/// How freely the scheduler may lengthen lives.
#[derive(Clone, Copy)]
pub struct Pressure {
    /// Below this many live variables, any node may go.
    pub comfortable: u32,
    /// Above it, a node that adds to them must be this close to the first waiting one.
    pub reach: usize,
}

/// A node whose turn could come. The most urgent sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ready {
    urgency: Reverse<u32>,
    item: u32,
}

/// The open ALU clause.
#[derive(Default)]
struct Clause {
    units: u32,
    /// The results of its last group, by slot.
    previous: [Option<Var>; 5],
    /// What the address register holds.
    address: Option<Arg>,
}

struct Scheduler<'a, 'f> {
    function: &'a mut Function<'f>,
    chip: &'a Chip,
    pressure: Pressure,
    out: Schedule<'f>,
    graph: Graph<'f>,
    /// The node of item 0.
    base: usize,
    oldest: usize,
    /// The items before it have been considered for the ready lists.
    horizon: usize,
    waiting: usize,
    /// How many slots the waiting nodes take.
    waiting_slots: u32,
    ready_alu: List<'f, Ready>,
    ready_fetches: List<'f, Ready>,
    /// These are all exclusive, so only one is ever ready.
    ready_control: Option<usize>,
    /// The items of the open group or fetch clause, whose results are not there yet.
    in_flight: heapless::Vec<usize, 16>,
    /// An item that the next group must hold, and in this clause.
    promised: Option<usize>,
    /// The items that the next groups must hold, since their predicate is set.
    guarded: Range<usize>,
    clause: Option<Clause>,
    wrote_array: bool,
    /// For each variable, the reads that are still to be scheduled.
    unread: &'a mut [u32],
    live: [u32; 4],
}

pub fn schedule<'f>(
    function: &mut Function<'f>,
    chip: &Chip,
    pressure: Pressure,
    reads: &mut [u32],
    arena: Arena<'f>,
) -> Result<Schedule<'f>> {
    function.count_reads(reads);
    let count = function.nodes.len();
    let mut live = [0; 4];
    for variable in function.vars.iter().filter(|variable| variable.register.is_some()) {
        live[variable.channel.unwrap_or_default() as usize] += 1;
    }
    let slots: usize = function.nodes.iter().map(|node| slots(node, chip).max(1) as usize).sum();
    let mut scheduler = Scheduler {
        out: Schedule {
            steps: List::with_capacity(arena, slots + slots / 4 + 4),
            locks: List::new(arena),
        },
        graph: Graph::new(arena, function)?,
        function,
        chip,
        pressure,
        base: 0,
        oldest: 0,
        horizon: 0,
        waiting: 0,
        waiting_slots: 0,
        ready_alu: List::with_capacity(arena, count.min(WINDOW)),
        ready_fetches: List::new(arena),
        ready_control: None,
        in_flight: heapless::Vec::new(),
        promised: None,
        guarded: 0..0,
        clause: None,
        wrote_array: false,
        unread: reads,
        live,
    };
    let mut start = 0;
    for index in 0..count {
        if let Work::Marker(_) = scheduler.function.nodes[index].work {
            scheduler.block(start..index)?;
            scheduler.out.steps.push(Step::Node(NodeId::new(index)))?;
            start = index + 1;
        }
    }
    scheduler.block(start..count)?;
    Ok(scheduler.out)
}

fn slots(node: &Node, chip: &Chip) -> u32 {
    match node.compute() {
        Some(compute) if !chip.has_t_slot() && alu::is_transcendental(compute, chip) => 3,
        Some(_) => node.results().len() as u32,
        None => 0,
    }
}

impl Scheduler<'_, '_> {
    #[inline]
    fn node(&self, item: usize) -> &Node {
        &self.function.nodes[self.base + item]
    }

    fn block(&mut self, nodes: Range<usize>) -> Result<()> {
        self.graph.build(self.function, nodes.clone(), self.chip.predicates())?;
        (self.base, self.oldest, self.horizon, self.waiting) = (nodes.start, 0, 0, nodes.len());
        self.waiting_slots =
            self.function.nodes[nodes].iter().map(|node| slots(node, self.chip)).sum();
        self.clause = None;
        while self.waiting > 0 {
            self.widen_horizon()?;
            let level = |item: usize| self.graph.items[item].level;
            let fills_a_clause = self.ready_fetches.len() >= self.chip.fetches_in_a_clause();
            let (alu, fetch) = (self.first(&self.ready_alu), self.first(&self.ready_fetches));
            match (alu, fetch, self.ready_control) {
                _ if self.chip.predicates() && !self.guarded.is_empty() => {
                    self.predicated_group()?
                }
                _ if self.promised.is_some() => self.alu_group()?,
                (_, _, Some(item)) if self.node(item).work == Work::Fence => self.control(item)?,
                (Some(alu), Some(fetch), _) if level(alu) >= level(fetch) && !fills_a_clause => {
                    self.alu_group()?
                }
                (_, Some(fetch), _) => self.fetch_clause(fetch)?,
                (Some(_), None, _) => self.alu_group()?,
                (None, None, Some(item)) => self.control(item)?,
                (None, None, None) => return Err(internal!("no node can be scheduled")),
            }
        }
        Ok(())
    }

    fn widen_horizon(&mut self) -> core::result::Result<(), Full> {
        while self.graph.items.get(self.oldest).is_some_and(|item| item.done) {
            self.oldest += 1;
        }
        while self.horizon < self.graph.items.len().min(self.oldest + WINDOW) {
            self.horizon += 1;
            self.offer(self.horizon - 1)?;
        }
        Ok(())
    }

    /// Puts an item in its ready list, if its time has come.
    #[inline]
    fn offer(&mut self, item: usize) -> core::result::Result<(), Full> {
        let entry = self.graph.items[item];
        if entry.waits_for > 0 || entry.done || item >= self.horizon {
            return Ok(());
        }
        let mut urgency = u32::from(entry.level) << 20 | u32::from(entry.height) << 1;
        let list = match self.node(item).work {
            Work::Alu(compute) if compute.purpose == Purpose::Guarded => return Ok(()),
            Work::Alu(compute) if compute.purpose == Purpose::Branch => {
                urgency = 0;
                &mut self.ready_alu
            }
            Work::Alu(compute) => {
                let is_wide = self.node(item).results().len() > 1;
                urgency |= u32::from(is_wide || alu::is_transcendental(compute, self.chip));
                &mut self.ready_alu
            }
            Work::Fetch(_) => &mut self.ready_fetches,
            _ => {
                self.ready_control = Some(item);
                return Ok(());
            }
        };
        let ready = Ready { urgency: Reverse(urgency), item: item as u32 };
        let place = list.partition_point(|other| *other < ready);
        list.push(ready)?;
        let end = list.len() - 1;
        list.copy_within(place..end, place + 1);
        list[place] = ready;
        Ok(())
    }

    fn first(&self, list: &[Ready]) -> Option<usize> {
        list.iter().map(|ready| ready.item as usize).find(|&item| self.may_go(item))
    }

    #[inline]
    fn may_go(&self, item: usize) -> bool {
        let node = self.node(item);
        if self.graph.items[item].done {
            return false;
        }
        if node.has_purpose(Purpose::Branch) {
            return self.waiting == 1;
        }
        self.live.iter().sum::<u32>() < self.pressure.comfortable
            || item <= self.oldest + self.pressure.reach
            || self.function.written(node).count()
                <= self.function.read(node).filter(|&var| self.unread[var] == 1).count()
    }

    /// Counts an item as scheduled. What reads its results must still wait for `land`.
    fn take(&mut self, item: usize) -> core::result::Result<(), Full> {
        let node = *self.node(item);
        self.graph.items[item].done = true;
        self.waiting -= 1;
        self.waiting_slots -= slots(&node, self.chip);
        for var in self.function.read(&node) {
            self.unread[var] -= 1;
            if let (0, Some(channel)) = (self.unread[var], self.function.vars[var].channel) {
                self.live[channel as usize] = self.live[channel as usize].saturating_sub(1);
            }
        }
        self.in_flight.push(item).map_err(|_| Full)?;
        self.release(item, true)
    }

    #[inline]
    fn release(&mut self, item: usize, weak: bool) -> core::result::Result<(), Full> {
        let mut edges = self.graph.edges(item);
        while let Some(edge) = edges.next(&self.graph) {
            if edge.is_weak() == weak {
                self.graph.items[edge.item()].waits_for -= 1;
                self.offer(edge.item())?;
            }
        }
        Ok(())
    }

    /// Makes the results of the items in flight available.
    fn land(&mut self) -> core::result::Result<(), Full> {
        while let Some(item) = self.in_flight.pop() {
            self.release(item, false)?;
        }
        Ok(())
    }

    /// Fixes a result's channel. Taking its producer away marks it as counted among the live.
    fn settle(&mut self, var: Var, slot: usize) {
        let variable = &mut self.function.vars[var];
        variable.channel = Some(channel(slot));
        self.live[slot] += u32::from(variable.producer.take().is_some() && self.unread[var] > 0);
    }

    /// The channels, from the one with the fewest live variables.
    #[inline]
    fn preference(&self) -> [u8; 4] {
        let mut keys: [u32; 4] = core::array::from_fn(|slot| self.live[slot] << 2 | slot as u32);
        for (a, b) in [(0, 1), (2, 3), (0, 2), (1, 3), (1, 2)] {
            (keys[a], keys[b]) = (keys[a].min(keys[b]), keys[a].max(keys[b]));
        }
        keys.map(|key| key as u8 % 4)
    }

    /// Gives channels to the results of a node that can swizzle them.
    fn place_results(&mut self, item: usize) {
        for result in self.node(item).results() {
            if let Some(var) = self.function.args[result].var() {
                let open = self.function.open_channels(var);
                let slot = self.preference().into_iter().find(|slot| open >> slot & 1 != 0);
                self.settle(var, slot.unwrap_or_default().into());
            }
        }
    }

    fn control(&mut self, item: usize) -> Result<()> {
        self.ready_control = None;
        if self.node(item).work != Work::Fence {
            self.clause = None;
            self.out.steps.push(Step::Node(NodeId::new(self.base + item)))?;
        }
        self.take(item)?;
        self.place_results(item);
        Ok(self.land()?)
    }

    fn fetch_clause(&mut self, first: usize) -> Result<()> {
        let kind = |scheduler: &Self, item: usize| match scheduler.node(item).work {
            Work::Fetch(form) => {
                let form = &scheduler.function.fetches[form as usize];
                Some((form.clause, form.valid_pixel))
            }
            _ => None,
        };
        self.clause = None;
        self.out.steps.push(Step::FetchClause)?;
        let mut room = self.chip.fetches_in_a_clause();
        for index in 0..self.ready_fetches.len() {
            let item = self.ready_fetches[index].item as usize;
            let instructions = self.node(item).sources().len().div_ceil(4);
            if instructions <= room && kind(self, item) == kind(self, first) && self.may_go(item) {
                room -= instructions;
                self.out.steps.push(Step::Node(NodeId::new(self.base + item)))?;
                self.take(item)?;
                self.place_results(item);
            }
        }
        let items = &self.graph.items;
        self.ready_fetches.retain(|ready| !items[ready.item as usize].done);
        Ok(self.land()?)
    }
}
