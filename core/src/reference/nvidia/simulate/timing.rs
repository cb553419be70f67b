//! Steps the scoreboard along the path that a warp takes.
//!
//! Most warps take the same path as the one before, so a path that was found sound is remembered,
//! and the scoreboard runs only from where a warp leaves it.

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;

use super::fault;
use super::kernel::{Kernel, Step};
use super::lanes::Mask;
use crate::reference::nvidia::Violation;
use crate::reference::nvidia::effects::Location;
use crate::reference::nvidia::hazards::Scoreboard;
use crate::reference::world::Cause;

const MAX_REMEMBERED: usize = 1 << 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Issue {
    pub step: u32,
    pub lanes: Mask,
    /// Whether the lanes end here, and the hardware reads their results.
    pub delivers: bool,
}

#[derive(Clone, Default)]
pub struct Timing {
    sound_path: Vec<Issue>,
    /// How much of that path this warp has followed.
    followed: usize,
    /// Present once the warp has left it.
    scoreboard: Option<Box<Scoreboard>>,
}

impl Timing {
    pub fn start(&mut self) {
        (self.followed, self.scoreboard) = (0, None);
    }

    #[inline]
    pub fn issue(&mut self, kernel: &Kernel, issue: Issue) -> Result<(), Cause> {
        if self.scoreboard.is_none() && self.sound_path.get(self.followed) == Some(&issue) {
            self.followed += 1;
            return Ok(());
        }
        self.explore(kernel, issue)
    }

    fn explore(&mut self, kernel: &Kernel, issue: Issue) -> Result<(), Cause> {
        let scoreboard = match &mut self.scoreboard {
            Some(scoreboard) => scoreboard,
            none => {
                let scoreboard = none.insert(Box::new(Scoreboard::new(kernel.isa, kernel.delays)));
                self.sound_path.truncate(self.followed);
                self.sound_path.iter().try_for_each(|&issue| check(scoreboard, kernel, issue))?;
                scoreboard
            }
        };
        check(scoreboard, kernel, issue)?;
        if self.sound_path.len() < MAX_REMEMBERED {
            self.sound_path.push(issue);
        }
        Ok(())
    }
}

fn check(scoreboard: &mut Scoreboard, kernel: &Kernel, issue: Issue) -> Result<(), Cause> {
    let Step { slot, is_target, .. } = &kernel.steps[issue.step as usize];
    if *is_target {
        scoreboard.start_block();
    }
    let mut first = None;
    scoreboard.issue(slot, issue.lanes.0, |violation| {
        first = first.or(Some(violation).filter(|it| !kernel.tolerated.contains(&it.rule)));
    });
    if let Some(Violation { rule, cause }) = first {
        let see = cause.map(|cause| format!(" (see {cause:#06x})")).unwrap_or_default();
        return Err(fault!("{}: {}{see}", rule.name(), rule.message()));
    }
    for &register in kernel.limits.result_registers.iter().filter(|_| issue.delivers) {
        if let Some(cause) = scoreboard.unfinished_write(Location::Reg(register), issue.lanes.0) {
            return Err(fault!(
                "the thread ends before its result R{} is written (see {cause:#06x})",
                register.0
            ));
        }
    }
    Ok(())
}
