//! Places a `PRED_SET`, and in the next groups the instructions that it guards.
//!
//! A predicate lasts only for its clause. So it is set once all else that they wait for is under way, and
//! only if the clause has the room and the locks for them. Their groups hold nothing else, and neither
//! read nor leave a forwarded result, which Mesa allows only within one predicate selection.

use super::Scheduler;
use super::group::{Candidate, Group, Refusal};
use crate::back::terascale::machine::{Compute, NodeId, Purpose};
use crate::error::{Result, internal, require};

impl Scheduler<'_, '_> {
    pub(super) fn place_predicate(
        &mut self,
        item: usize,
        compute: Compute,
        group: &mut Group,
    ) -> Result<core::result::Result<(), Refusal>> {
        let later = item + 1..self.graph.items.len();
        let count = later.take_while(|&it| self.node(it).has_purpose(Purpose::Guarded)).count();
        let (guarded, mut trial) = (item + 1..item + 1 + count, *group);
        let sources = guarded.clone().flat_map(|it| self.function.sources(self.node(it)));
        if !self.has_room_for(1 + count as u32)
            || !trial.locks.add_all(sources, self.chip.lock_sets())
        {
            return Ok(Err(Refusal::Locks));
        }
        let placed = self.add_alone(item, compute, &mut trial);
        if placed.is_ok() {
            (*group, self.guarded) = (trial, guarded);
            self.take(item)?;
        }
        Ok(placed)
    }

    /// What finds no slot or no port goes to another such group.
    pub(super) fn predicated_group(&mut self) -> Result<()> {
        self.forget_results();
        let mut group = Group::new(self.out.locks.last().copied().unwrap_or_default());
        for item in self.guarded.clone() {
            let entry = self.graph.items[item];
            if let Some(compute) = self.node(item).compute()
                && !entry.done
                && entry.waits_for == 0
                && self.add_alone(item, compute, &mut group).is_ok()
            {
                self.take(item)?;
            }
        }
        require(group.filled != 0, internal!("a predicated node fits in no group"))?;
        if self.guarded.clone().all(|item| self.graph.items[item].done) {
            self.guarded = 0..0;
        }
        self.close_group(&group)?;
        self.forget_results();
        Ok(())
    }

    fn add_alone(
        &self,
        item: usize,
        compute: Compute,
        group: &mut Group,
    ) -> core::result::Result<(), Refusal> {
        let node = self.node(item);
        let (results, sources) = (self.function.results(node), &self.function.args[node.part(0)]);
        let node = NodeId::new(self.base + item);
        group.add(Candidate { node, compute, results, sources }, &self.surroundings())
    }

    fn forget_results(&mut self) {
        if let Some(clause) = &mut self.clause {
            clause.previous = [None; 5];
        }
    }
}
