//! Kepler's count of pending fetches, which has six bits. ptxas and NAK never let it overflow.
//!
//! One entry of the scoreboard holds the room that is left, so the path with the least prevails.

use super::{Issue, Kind, MAX_COUNT, Pending, Scoreboard, Span};
use crate::chip::nvidia::{Guard, Op};
use crate::reference::nvidia::effects::texture_of;

impl Scoreboard {
    /// Returns whether the chip can count this instruction.
    pub(super) fn count_fetches(&mut self, issue: &Issue) -> bool {
        let is_count = |entry: &Pending| entry.kind == Kind::Fetches;
        let counts = self.pending.iter().filter(|entry| is_count(entry));
        let before = || counts.map(|entry| entry.progress).min().unwrap_or(MAX_COUNT);
        let room = match issue.instruction.op {
            _ if !self.isa.is_kepler() => return true,
            Op::Texdepbar(most) if issue.instruction.guard == Guard::ALWAYS => {
                Some(before().max(MAX_COUNT.saturating_sub(most)))
            }
            op if texture_of(op).is_some() => before().checked_sub(1),
            _ => return true,
        };
        self.pending.retain(|entry| !is_count(entry));
        let count = Pending {
            progress: room.unwrap_or(0),
            guard: Guard::ALWAYS,
            lanes: Self::ALL_LANES,
            ..issue.pending(Kind::Fetches, Span::NONE, 0)
        };
        (room == Some(MAX_COUNT) || self.add(count)) && room.is_some()
    }
}
