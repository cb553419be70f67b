//! The nodes whose turn could come, and which of them may go.

use super::Scheduler;
use super::graph::{Item, Role};
use crate::back::terascale::operations::Unit;
use crate::storage::{Arena, Full};

/// Items, from the most urgent. Among equals the earlier comes first.
pub struct ReadyList<'g> {
    /// The complement of the urgency, and below it the item.
    keys: &'g mut [u64],
    len: usize,
}

impl<'g> ReadyList<'g> {
    pub fn new(arena: Arena<'g>, most: usize) -> Result<Self, Full> {
        Ok(Self { keys: arena.slice(most, 0)?, len: 0 })
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    #[inline]
    pub fn get(&self, place: usize) -> Option<usize> {
        (place < self.len).then(|| self.keys[place] as u32 as usize)
    }

    #[inline]
    pub fn items(&self) -> impl Iterator<Item = usize> {
        self.keys[..self.len].iter().map(|&key| key as u32 as usize)
    }

    #[inline]
    fn insert(&mut self, item: usize, urgency: u32) {
        let key = u64::from(!urgency) << u32::BITS | item as u64;
        let (keys, mut place) = (&mut self.keys[..=self.len], self.len);
        while place > 0 && keys[place - 1] > key {
            keys[place] = keys[place - 1];
            place -= 1;
        }
        keys[place] = key;
        self.len += 1;
    }

    /// Removes the items that are done, of which there are at most `most`.
    #[inline]
    pub fn drop_done(&mut self, items: &[Item], most: usize) {
        let (keys, mut kept, mut next) = (&mut self.keys[..self.len], 0, 0);
        while next < keys.len() && next - kept < most {
            keys[kept] = keys[next];
            kept += usize::from(!items[keys[next] as u32 as usize].done);
            next += 1;
        }
        if next < keys.len() {
            keys.copy_within(next.., kept);
        }
        self.len -= next - kept;
    }
}

impl Scheduler<'_, '_, '_> {
    #[inline]
    pub(super) fn widen_horizon(&mut self) {
        while self.graph.items[self.oldest].done {
            self.oldest += 1;
        }
        if !self.pressure.slides && self.oldest < self.horizon {
            return;
        }
        let end = self.block.len().min(self.oldest + usize::from(self.pressure.window));
        for item in core::mem::replace(&mut self.horizon, end)..end {
            if self.graph.items[item].waits_for == 0 {
                self.offer(item);
            }
        }
    }

    /// Ends the waits for an item along its weak edges, or along the others.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(super) fn release(&mut self, item: usize, weak: bool) {
        let mut edges = self.graph.edges(item);
        while let Some(edge) = edges.next(&self.graph) {
            if edge.is_weak() == weak {
                let later = &mut self.graph.items[edge.item()];
                later.waits_for -= 1;
                if later.waits_for == 0 && edge.item() < self.horizon {
                    self.offer(edge.item());
                }
            }
        }
    }

    #[inline(never)]
    pub(super) fn release_weak(&mut self, item: usize) {
        self.release(item, true);
    }

    /// Puts an item that waits for nothing in its ready list.
    #[inline]
    fn offer(&mut self, item: usize) {
        let entry = &self.graph.items[item];
        let is_awkward = entry.slots > 1 || entry.unit == Unit::Transcendental;
        let rank = u32::from(entry.level) << u16::BITS | u32::from(entry.height);
        let urgency = 2 * rank + u32::from(is_awkward);
        let (list, urgency) = match entry.role {
            _ if entry.done => return,
            Role::Ordinary | Role::Special | Role::Pop => (&mut self.ready_alu, urgency),
            Role::Branch => (&mut self.ready_alu, 0),
            Role::Fetch => (&mut self.ready_fetches, urgency),
            Role::Guarded => return,
            Role::Control => return self.ready_control = Some(item),
        };
        list.insert(item, urgency);
    }

    #[inline]
    pub(super) fn first(&self, list: &ReadyList) -> Option<usize> {
        list.items().find(|&item| self.may_go(item))
    }

    #[inline]
    pub(super) fn may_go(&self, item: usize) -> bool {
        let entry = &self.graph.items[item];
        match entry.role {
            _ if entry.done => false,
            Role::Branch => self.waiting == 1,
            _ => {
                self.live.total < self.pressure.comfortable.into()
                    || item <= self.oldest + usize::from(self.pressure.reach)
                    || self.ends_as_many_lives(item)
            }
        }
    }

    /// As it starts.
    fn ends_as_many_lives(&self, item: usize) -> bool {
        let (vars, mut ended, mut started) = (&self.function.vars[..], 0, 0);
        for row in self.function.rows(self.node(item)) {
            row.each_read(|var| ended += u32::from(vars[var].reads == 1));
            started += u32::from(row.result.var().is_some());
        }
        started <= ended
    }
}
