//! Places a `PRED_SET`, and in the next groups the instructions that it guards.
//!
//! A predicate lasts only for its clause. So it is set once all else that they wait for is under way, and
//! only if the clause has the room and the locks for them. Their groups hold nothing else, and neither
//! read nor leave a forwarded result, which Mesa allows only within one predicate selection.

use super::Scheduler;
use super::alu::Placed;
use super::graph::Role;
use super::group::Refusal;
use crate::error::{Result, internal, require};

impl Scheduler<'_, '_, '_> {
    pub(super) fn place_predicate(&mut self, item: usize) -> Placed {
        let later = &self.graph.items[item + 1..self.block.len()];
        let count = later.iter().take_while(|it| it.role == Role::Guarded).count();
        let (guarded, mut locks) = (item + 1..item + 1 + count, self.group.locks);
        let lock =
            |it| locks.add_all(&self.function.row(self.node(it)).sources, self.chip.lock_sets());
        if !self.has_room_for(1 + count as u32) || !guarded.clone().all(lock) {
            return Err(Refusal::Locks);
        }
        let before = core::mem::replace(&mut self.group.locks, locks);
        self.add(item).inspect_err(|_| self.group.locks = before)?;
        self.guarded = guarded;
        Ok(())
    }

    /// What finds no slot or no port goes to another such group.
    pub(super) fn predicated_group(&mut self) -> Result<()> {
        self.forget_results();
        for item in self.guarded.clone() {
            let entry = &self.graph.items[item];
            if !entry.done && entry.waits_for == 0 {
                self.add(item).ok();
            }
        }
        require(self.group.count() != 0, internal!("a predicated node fits in no group"))?;
        if self.guarded.clone().all(|item| self.graph.items[item].done) {
            self.guarded = 0..0;
        }
        self.close_group()?;
        self.forget_results();
        Ok(())
    }
}
