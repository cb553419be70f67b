//! Fills one ALU group from the ready list, and keeps the rules of its clause.

use super::group::{Candidate, Group, Refusal, Surroundings, T, is_double, uses};
use super::{Clause, Locks, REPLICA, Scheduler, Step};
use crate::back::terascale::machine::{Arg, Compute, Kind, NodeId, Order, Purpose, Work, channel};
use crate::back::terascale::operations::{Unit, traits};
use crate::chip::capabilities::terascale::Chip;
use crate::chip::terascale::{AluOp, Operation};
use crate::error::{Result, internal};

pub const CLAUSE_UNITS: u32 = 128;
/// Five instructions and four literals.
const GROUP_UNITS: u32 = 7;
/// How many ready nodes may fail to fit before a group is given up as full.
const PATIENCE: usize = 16;

pub fn is_transcendental(compute: Compute, chip: &Chip) -> bool {
    matches!(compute.op, Operation::Alu(op) if traits(op).unit(chip.generation) == Unit::Transcendental)
}

impl<'f> Scheduler<'_, 'f> {
    pub(super) fn surroundings(&self) -> Surroundings<'_, 'f> {
        let previous = self.clause.as_ref().map_or(&[None; 5], |clause| &clause.previous);
        Surroundings {
            function: self.function,
            chip: self.chip,
            previous,
            preference: self.preference(),
        }
    }

    fn open_clause(&mut self) -> Result<()> {
        self.clause = Some(Clause::default());
        self.out.steps.push(Step::AluClause)?;
        Ok(self.out.locks.push(Locks::default())?)
    }

    pub(super) fn has_room_for(&self, groups: u32) -> bool {
        self.clause
            .as_ref()
            .is_some_and(|clause| clause.units + groups * GROUP_UNITS <= CLAUSE_UNITS)
    }

    pub(super) fn alu_group(&mut self) -> Result<()> {
        if !self.has_room_for(1) {
            self.open_clause()?;
        }
        let mut group = Group::new(self.out.locks.last().copied().unwrap_or_default());
        if let Some(item) = self.promised.take() {
            let broken = |_| internal!("a node cannot follow the one that it belongs to");
            self.place(item, &mut group)?.map_err(broken)?;
        }
        let (mut next, mut failures) = (0, 0);
        while let Some(ready) = self.ready_alu.get(next) {
            let item = ready.item as usize;
            next += 1;
            if !self.may_go(item) {
                continue;
            }
            match self.place(item, &mut group)? {
                Ok(()) if group.is_full(self.chip) => break,
                Err(Refusal::Locks) if group.filled == 0 && self.clause_has_begun() => {
                    self.open_clause()?;
                    (group, next) = (Group::default(), next - 1);
                }
                Err(_) if failures == PATIENCE && group.filled != 0 => break,
                Err(_) => failures = PATIENCE.min(failures + 1),
                Ok(()) => {}
            }
        }
        if group.filled == 0 {
            if !self.wrote_array {
                return Err(internal!("a node fits in no group"));
            }
            self.place_extra(AluOp::Nop, &[], &mut group)?.ok();
        }
        self.close_group(&group)
    }

    fn clause_has_begun(&self) -> bool {
        self.clause.as_ref().is_some_and(|clause| clause.units > 0)
    }

    /// Whether a `DOT4` in place of `links` nodes is likely to shorten the block.
    pub(super) fn dot_pays(&self, first: usize, links: usize) -> bool {
        /// Slots that groups must be expected to leave empty, for each that the `DOT4` wastes.
        const MARGIN: u32 = 3;
        let width = 4 + u32::from(self.chip.has_t_slot());
        let (height, links) = (u32::from(self.graph.items[first].height), links as u32);
        // Chains that are as urgent as one another overlap, while their `DOT4`s would queue.
        let ready =
            self.ready_alu.iter().take(8).map(|ready| self.graph.items[ready.item as usize]);
        let rivals = ready.filter(|item| !item.done && u32::from(item.height) + 1 >= height);
        height * width > self.waiting_slots + MARGIN * (4 - links)
            && (rivals.count() as u32) < links
    }

    fn place(
        &mut self,
        item: usize,
        group: &mut Group,
    ) -> Result<core::result::Result<(), Refusal>> {
        let node = *self.node(item);
        let Some(compute) = node.compute() else { return Ok(Err(Refusal::Other)) };
        if self.chip.predicates() && compute.purpose == Purpose::Predicate {
            return self.place_predicate(item, compute, group);
        }
        if group.filled.count_ones() <= 1 && self.place_dot(item, group)? {
            return Ok(Ok(()));
        }
        let mut sources = node.sources();
        let reads_array = self.function.sources(&node).first().is_some_and(|arg| arg.is_in_array());
        if reads_array && self.wrote_array {
            return Ok(Err(Refusal::Other));
        }
        let is_pushing = self.base + item + 1 < self.function.nodes.len()
            && self.node(item + 1).has_purpose(Purpose::Pop);
        if compute.purpose == Purpose::Indexed {
            sources.end -= 1;
            let index = self.function.args[sources.end];
            if self.clause.as_ref().is_some_and(|clause| clause.address != Some(index)) {
                return self.load_address(item, index, group);
            }
        } else if is_pushing && !self.has_room_for(2) {
            return Ok(Err(Refusal::Locks));
        }
        let candidate = Candidate {
            node: NodeId::new(self.base + item),
            compute,
            results: self.function.results(&node),
            sources: &self.function.args[sources],
        };
        let placed = group.add(candidate, &self.surroundings());
        if placed.is_ok() {
            self.take(item)?;
            if is_pushing {
                self.promised = Some(item + 1);
            }
            if compute.is(AluOp::MovaInt) {
                self.set_address(None);
            }
        }
        Ok(placed)
    }

    fn set_address(&mut self, address: Option<Arg>) {
        if let Some(clause) = &mut self.clause {
            clause.address = address;
        }
    }

    /// The address register is loaded a group before its use, and does not outlive the clause.
    fn load_address(
        &mut self,
        user: usize,
        index: Arg,
        group: &mut Group,
    ) -> Result<core::result::Result<(), Refusal>> {
        if !self.has_room_for(2) {
            return Ok(Err(Refusal::Locks));
        }
        if self.promised.is_some() || group.uses & uses::SEQUENCER != 0 {
            return Ok(Err(Refusal::Other));
        }
        let op = if self.chip.first_silicon { AluOp::MovaGprInt } else { AluOp::MovaInt };
        let placed = self.place_extra(op, &[index], group)?;
        if placed.is_ok() {
            group.uses |= uses::SEQUENCER;
            self.promised = Some(user);
            self.set_address(Some(index));
        }
        Ok(placed)
    }

    /// Places an instruction that the block has no node for.
    fn place_extra(
        &mut self,
        op: AluOp,
        sources: &[Arg],
        group: &mut Group,
    ) -> Result<core::result::Result<(), Refusal>> {
        let (node, compute) =
            (NodeId::new(self.function.nodes.len()), Compute::new(op, Purpose::Plain));
        let results = &[Arg::UNUSED];
        let placed = group.add(Candidate { node, compute, results, sources }, &self.surroundings());
        if placed.is_ok() {
            self.function.push(Work::Alu(compute), Order::Free, results, sources)?;
        }
        Ok(placed)
    }

    pub(super) fn close_group(&mut self, group: &Group) -> Result<()> {
        let t_channel = group.t_channel(&self.surroundings()).unwrap_or_default();
        let mut clause = self.clause.take().unwrap_or_default();
        let mut results = [None; 5];
        for (slot, lane) in group.lanes.iter().enumerate() {
            let Some(lane) = lane else { continue };
            let node = self.function.nodes[lane.node];
            let op = node.compute().map(|compute| compute.op).unwrap_or_default();
            let written = if slot == T { t_channel } else { slot };
            if let Some(var) = lane.result {
                self.settle(var, written);
                // A reduction's result is forwarded from x, whichever slot writes it.
                let forwarded = if op == AluOp::Dot4Ieee.into() { 0 } else { slot };
                results[forwarded] = Some(var).filter(|_| !is_double(op));
            }
            if lane.part != REPLICA && !is_double(op) {
                for source in &mut self.function.args[node.part(lane.part.into())] {
                    let var = source.var();
                    if let Some(slot) =
                        clause.previous.iter().position(|&v| var.is_some() && v == var)
                    {
                        (source.kind, source.number) = (Kind::Forwarded, slot as u32);
                        // The chip ignores the channel of PS, but Cemu finds the result by it.
                        let written = var.and_then(|var| self.function.vars[var].channel);
                        source.channel = written.filter(|_| slot == T).unwrap_or(channel(slot));
                    }
                }
            }
            self.out.steps.push(Step::Slot {
                node: lane.node,
                part: lane.part,
                channel: channel(written),
                swizzle: lane.reads.swizzle,
                last: group.filled >> slot == 1,
            })?;
        }
        clause.previous = results;
        clause.units += group.filled.count_ones() + group.constants.literal_units();
        self.clause = Some(clause).filter(|_| group.uses & uses::ENDS_CLAUSE == 0);
        self.wrote_array = self.chip.array_hazard && group.uses & uses::WRITES_ARRAY != 0;
        if let Some(locks) = self.out.locks.last_mut() {
            *locks = group.locks;
        }
        let items = &self.graph.items;
        self.ready_alu.retain(|ready| !items[ready.item as usize].done);
        Ok(self.land()?)
    }
}
