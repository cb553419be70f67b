//! Fills one ALU group from the ready list, and keeps the rules of its clause.

use super::candidate::{Candidate, uses};
use super::graph::Role;
use super::group::{Forwarding, Refusal, Surroundings, T};
use super::{Locks, Scheduler, Step};
use crate::back::terascale::machine::{
    Arg, Compute, Kind, NodeId, Order, Purpose, Row, Var, Work, channel,
};
use crate::back::terascale::operations::is_double;
use crate::chip::terascale::{AluOp, BankSwizzle, Channel};
use crate::error::{Result, internal, require};
use crate::storage::Full;

pub const CLAUSE_UNITS: u32 = 128;
/// Five instructions and four literals.
const GROUP_UNITS: u32 = 7;
/// How many ready nodes may fail to fit before a group is given up as full.
const PATIENCE: usize = 16;

pub type Placed = core::result::Result<(), Refusal>;

/// The open ALU clause.
pub struct Clause {
    units: u32,
    /// The results of its last group that can be forwarded.
    previous: [Var; 5],
    previous_count: usize,
    /// What the address register holds.
    address: Option<Arg>,
}

impl Clause {
    /// It has no room.
    pub const CLOSED: Self =
        Self { units: CLAUSE_UNITS, previous: [Var::new(0); 5], previous_count: 0, address: None };
}

/// The result of a slot of the group before. The chip ignores the channel of PS, but Cemu finds the
/// result by it.
#[inline]
pub fn forwarded(slot: u8, written: Channel) -> Arg {
    let channel = if usize::from(slot) == T { written } else { channel(slot.into()) };
    Arg::new(Kind::Forwarded, slot.into(), channel)
}

impl Scheduler<'_, '_, '_> {
    fn open_clause(&mut self) -> Result<(), Full> {
        self.forget_results();
        (self.clause.units, self.clause.address) = (0, None);
        self.group.locks = Locks::default();
        self.out.steps.push(Step::AluClause)?;
        self.out.locks.push(Locks::default())
    }

    #[inline]
    pub(super) fn end_clause(&mut self) {
        self.clause.units = CLAUSE_UNITS;
    }

    #[inline]
    pub(super) fn forget_results(&mut self) {
        let count = core::mem::take(&mut self.clause.previous_count);
        for &var in self.clause.previous.iter().take(count) {
            self.function.vars[var].forwarded = 0;
        }
    }

    #[inline]
    pub(super) fn has_room_for(&self, groups: u32) -> bool {
        self.clause.units + groups * GROUP_UNITS <= CLAUSE_UNITS
    }

    pub(super) fn alu_group(&mut self) -> Result<()> {
        if !self.has_room_for(1) {
            self.open_clause()?;
        }
        if let Some(item) = self.promised.take() {
            let is_placed =
                self.graph.items[item].waits_for == 0 && self.place_special(item).is_ok();
            require(is_placed, internal!("a node cannot follow the one that it belongs to"))?;
        }
        let (mut next, mut failures) = (0, 0);
        while let Some(item) = self.ready_alu.get(next) {
            next += 1;
            if !self.may_go(item) {
                continue;
            }
            match self.place(item) {
                Ok(()) if self.group.count() == self.chip.slots() => break,
                Ok(()) => {}
                Err(Refusal::Locks) if self.group.count() == 0 && self.clause.units > 0 => {
                    self.open_clause()?;
                    next -= 1;
                }
                Err(_) if failures == PATIENCE && self.group.count() != 0 => break,
                Err(_) => failures = PATIENCE.min(failures + 1),
            }
        }
        if self.group.count() == 0 {
            require(self.wrote_array, internal!("a node fits in no group"))?;
            self.place_extra(Compute::new(AluOp::Nop, Purpose::Plain), &[Row::EMPTY]).ok();
        }
        Ok(self.close_group()?)
    }

    #[inline]
    fn place(&mut self, item: usize) -> Placed {
        if self.group.count() <= 1 && self.may_start_dot(item) && self.place_dot(item) {
            return Ok(());
        }
        let (entry, id) = (&self.graph.items[item], self.id(item));
        let (function, node) = (&*self.function, &self.function.nodes[id]);
        let (first_row, row) = (node.first_row(), function.row(node));
        let (Role::Ordinary, Some(var)) = (entry.role, row.result.var()) else {
            return self.place_special(item);
        };
        let around = Surroundings { function, chip: self.chip, live: &self.live };
        self.group.add_single(id, row, entry.unit, &|| function.open_channels(var), &around)?;
        self.consume(first_row, true);
        self.launch(item);
        Ok(())
    }

    #[inline(never)]
    fn place_special(&mut self, item: usize) -> Placed {
        let node = self.node(item);
        let &compute = node.compute().ok_or(Refusal::Other)?;
        if self.chip.predicates() && compute.purpose == Purpose::Predicate {
            return self.place_predicate(item);
        }
        let rows = self.function.rows(node);
        if self.wrote_array && rows[0].sources[0].is_in_array() {
            return Err(Refusal::Other);
        }
        let is_pushing = self.chip.is_late()
            && item + 1 < self.block.len()
            && self.graph.items[item + 1].role == Role::Pop;
        if let (Purpose::Indexed, &[_, Row { sources: [index, ..], .. }]) = (compute.purpose, rows)
            && self.clause.address != Some(index)
        {
            return self.load_address(item, index);
        }
        if is_pushing && !self.has_room_for(2) {
            return Err(Refusal::Locks);
        }
        self.add(item)?;
        if is_pushing {
            self.promised = Some(item + 1);
        }
        if compute.op == AluOp::MovaInt {
            self.clause.address = None;
        }
        Ok(())
    }

    /// Puts an item in the group as it is.
    pub(super) fn add(&mut self, item: usize) -> Placed {
        let id = self.id(item);
        let (function, node) = (&*self.function, &self.function.nodes[id]);
        let &compute = node.compute().ok_or(Refusal::Other)?;
        let rows = &function.rows(node)[..node.parts()];
        let around = Surroundings { function, chip: self.chip, live: &self.live };
        self.group.add(&Candidate { node: id, compute, rows }, &around)?;
        self.take(item, !is_double(compute.op));
        Ok(())
    }

    /// The address register is loaded a group before its use, and does not outlive the clause.
    fn load_address(&mut self, user: usize, index: Arg) -> Placed {
        if !self.has_room_for(2) {
            return Err(Refusal::Locks);
        }
        if self.promised.is_some() || self.group.uses & uses::SEQUENCER != 0 {
            return Err(Refusal::Other);
        }
        let op = if self.chip.is_first_silicon() { AluOp::MovaGprInt } else { AluOp::MovaInt };
        self.place_extra(Compute::new(op, Purpose::Plain), &[Row::of(Arg::UNUSED, index)])?;
        self.group.uses |= uses::SEQUENCER;
        (self.promised, self.clause.address) = (Some(user), Some(index));
        Ok(())
    }

    /// Places an instruction that the block has no node for. Waiting nodes read all that it does.
    pub(super) fn place_extra(&mut self, compute: Compute, rows: &[Row]) -> Placed {
        let node = NodeId::new(self.function.nodes.len());
        let around = Surroundings { function: self.function, chip: self.chip, live: &self.live };
        self.group.add(&Candidate { node, compute, rows }, &around)?;
        self.function.push(Work::Alu(compute), Order::Free, rows.len(), rows);
        if !self.function.is_full() {
            self.function.nodes[node].rows().for_each(|row| self.consume(row, true));
        }
        Ok(())
    }

    #[inline]
    pub(super) fn close_group(&mut self) -> Result<(), Full> {
        if self.function.is_full() {
            return Err(Full);
        }
        self.forget_results();
        let mut slots = self.group.filled();
        let t_channels = if slots >> T != 0 { self.group.t_channels(self.function) } else { 0 };
        let t_channel = if t_channels != 0 { self.live.emptiest(t_channels) } else { None };
        while slots != 0 {
            let slot = slots.trailing_zeros() as usize;
            slots &= slots - 1;
            let (lane, swizzle) = self.group.slot(slot);
            let written = if slot == T { t_channel.unwrap_or_default() } else { slot };
            self.out.steps.push(Step::Slot {
                node: lane.node,
                part: lane.part,
                channel: channel(written),
                swizzle: BankSwizzle::ALL[usize::from(swizzle)],
                last: slots == 0,
            })?;
            let (Some(var), forwarding) = (lane.result.var(), lane.forwarding) else { continue };
            let variable = &mut self.function.vars[var];
            self.live.settle(variable, written);
            if forwarding != Forwarding::None {
                variable.forwarded = if forwarding == Forwarding::X { 1 } else { slot as u8 + 1 };
                self.clause.previous[self.clause.previous_count] = var;
                self.clause.previous_count += 1;
            }
        }
        let group = &mut self.group;
        let units = group.count() as u32 + group.constants.literal_units();
        self.clause.units += units;
        self.out.alu_units += units as usize;
        self.out.slots += group.count();
        self.wrote_array = self.chip.has_array_hazard() && group.uses & uses::WRITES_ARRAY != 0;
        if let Some(locks) = self.out.locks.last_mut() {
            *locks = group.locks;
        }
        let ends_clause = group.uses & uses::ENDS_CLAUSE != 0;
        group.clear(self.chip);
        if ends_clause {
            self.end_clause();
        }
        self.ready_alu.drop_done(self.graph.items, self.in_flight_count);
        self.land();
        Ok(())
    }
}
