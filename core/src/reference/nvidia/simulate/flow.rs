//! The divergence stack: which lanes run, where, and when the others rejoin them.

use alloc::vec::Vec;

use super::fault;
use super::lanes::Mask;
use crate::reference::world::Cause;

/// A place where lanes wait for each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meeting {
    Sync,
    Break,
    Continue,
    Return,
}

impl Meeting {
    const COUNT: usize = 4;

    /// The instruction that goes there, and the one that sets it up.
    fn mnemonics(self) -> (&'static str, &'static str) {
        match self {
            Self::Sync => ("SYNC", "SSY"),
            Self::Break => ("BRK", "PBK"),
            Self::Continue => ("CONT", "PCNT"),
            Self::Return => ("RET", "CAL"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Meeting(Meeting),
    /// The side of a branch that runs second.
    Deferred,
    /// The lanes that were active before `SAM`.
    Saved,
}

#[derive(Clone, Copy, Debug)]
struct Entry {
    kind: Kind,
    address: u32,
    lanes: Mask,
}

#[derive(Clone, Debug, Default)]
pub struct Flow {
    /// Of the next instruction.
    pub address: u32,
    active: Mask,
    /// The lanes that have not ended.
    alive: Mask,
    /// The lanes on their way to each kind of meeting.
    parked: [Mask; Meeting::COUNT],
    stack: Vec<Entry>,
    capacity: usize,
}

impl Flow {
    pub fn start(&mut self, lanes: Mask, capacity: usize) {
        self.stack.clear();
        self.parked = [Mask::NONE; Meeting::COUNT];
        (self.address, self.active, self.alive, self.capacity) = (0, lanes, lanes, capacity);
    }

    /// Empty only when the warp has ended.
    pub fn active(&self) -> Mask {
        self.active
    }

    /// The lanes that wait for their turn.
    pub fn waiting(&self) -> Mask {
        self.alive & !self.active
    }

    /// The lanes that are active only because of `SAM`.
    pub fn woken(&self) -> Mask {
        let saved = self.stack.last().filter(|entry| entry.kind == Kind::Saved);
        saved.map_or(Mask::NONE, |entry| self.active & !entry.lanes)
    }

    fn push(&mut self, kind: Kind, address: u32, lanes: Mask) -> Result<(), Cause> {
        if self.stack.len() >= self.capacity {
            return Err(fault!("the control-flow stack overflows its {} entries", self.capacity));
        }
        self.stack.push(Entry { kind, address, lanes });
        Ok(())
    }

    /// Arranges for the active lanes to meet at `address`.
    pub fn prepare(&mut self, meeting: Meeting, address: u32) -> Result<(), Cause> {
        self.push(Kind::Meeting(meeting), address, self.active)
    }

    /// Sends `lanes` to `target`. The other active lanes go on from here later.
    pub fn branch(&mut self, lanes: Mask, target: u32) -> Result<(), Cause> {
        if lanes.is_empty() {
            return Ok(());
        }
        if lanes != self.active {
            self.push(Kind::Deferred, self.address, self.active & !lanes)?;
        }
        (self.address, self.active) = (target, lanes);
        Ok(())
    }

    /// Parks `lanes` until the innermost meeting of this kind.
    pub fn meet(&mut self, meeting: Meeting, lanes: Mask) -> Result<(), Cause> {
        if lanes.is_empty() {
            return Ok(());
        }
        let kind = Kind::Meeting(meeting);
        // The hardware marks the lanes that break, continue or return, but not those that sync:
        // any entry that holds them would wake them.
        let mut entries = self.stack.iter().rev().filter(|entry| !(entry.lanes & lanes).is_empty());
        let found = match meeting {
            Meeting::Sync => entries.next().is_some_and(|entry| entry.kind == kind),
            _ => entries.any(|entry| entry.kind == kind),
        };
        if !found {
            let (instruction, setup) = meeting.mnemonics();
            return Err(fault!("{instruction} has no matching {setup} on the stack"));
        }
        self.parked[meeting as usize] |= lanes;
        self.deactivate(lanes);
        Ok(())
    }

    pub fn exit(&mut self, lanes: Mask) {
        self.alive &= !lanes;
        self.deactivate(lanes);
    }

    pub fn wake_quads(&mut self) -> Result<(), Cause> {
        self.push(Kind::Saved, self.address, self.active)?;
        self.active = self.active.touched_quads();
        Ok(())
    }

    pub fn restore_quads(&mut self) -> Result<(), Cause> {
        let saved = self.stack.pop_if(|entry| entry.kind == Kind::Saved);
        self.active = saved.ok_or_else(|| fault!("RAM has no matching SAM on the stack"))?.lanes;
        self.deactivate(!self.alive);
        Ok(())
    }

    fn deactivate(&mut self, lanes: Mask) {
        self.active &= !lanes;
        while self.active.is_empty()
            && let Some(entry) = self.stack.pop()
        {
            if let Kind::Meeting(meeting) = entry.kind {
                self.parked[meeting as usize] &= !entry.lanes;
            }
            let runnable = self.parked.iter().fold(self.alive, |lanes, &parked| lanes & !parked);
            (self.address, self.active) = (entry.address, entry.lanes & runnable);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn four_lanes(capacity: usize) -> Flow {
        let mut flow = Flow::default();
        flow.start(Mask(0b1111), capacity);
        flow
    }

    #[test]
    fn a_lane_that_breaks_skips_the_inner_meeting() -> Result<(), Cause> {
        let mut flow = four_lanes(16);
        flow.prepare(Meeting::Break, 0x200)?;
        flow.prepare(Meeting::Sync, 0x100)?;
        flow.branch(Mask(0b0011), 0x80)?;
        flow.meet(Meeting::Break, Mask(0b0001))?;
        flow.meet(Meeting::Sync, Mask(0b0010))?;
        assert_eq!((flow.address, flow.active), (0, Mask(0b1100)));
        flow.exit(Mask(0b1000));
        flow.meet(Meeting::Sync, Mask(0b0100))?;
        assert_eq!((flow.address, flow.active), (0x100, Mask(0b0110)));
        flow.meet(Meeting::Break, Mask(0b0110))?;
        assert_eq!((flow.address, flow.active), (0x200, Mask(0b0111)));
        Ok(())
    }

    #[test]
    fn sync_cannot_leave_a_loop() -> Result<(), Cause> {
        let mut flow = four_lanes(16);
        flow.prepare(Meeting::Sync, 0x200)?;
        flow.prepare(Meeting::Break, 0x100)?;
        assert!(flow.meet(Meeting::Sync, Mask(1)).is_err());
        assert!(flow.meet(Meeting::Continue, Mask(1)).is_err());
        Ok(())
    }

    #[test]
    fn only_a_branch_that_splits_the_warp_takes_an_entry() {
        let mut flow = four_lanes(0);
        assert!(flow.branch(Mask(0b1111), 0x80).is_ok());
        assert!(flow.branch(Mask(0b0111), 0x80).is_err());
    }
}
