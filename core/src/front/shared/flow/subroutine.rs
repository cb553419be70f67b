//! Subroutines, which work on their callers' registers.
//!
//! A position is whatever the reader needs to go on from there, such as an offset in its input.

use super::{Construct, Exits, Flow};
use crate::error::{Result, at_most, malformed, unsupported};
use crate::ir::Builder;
use crate::storage::{Arena, List, compact_sort};

/// Direct3D's limit.
const MAX_CALL_DEPTH: u32 = 32;

#[derive(Clone, Copy)]
pub(super) struct Call {
    resume: u32,
}

pub(super) struct Subroutines<'f> {
    /// Each one's label, and the position of its first instruction.
    starts: List<'f, (u32, u32)>,
    is_sorted: bool,
    /// The labels of those that have been called and have not ended.
    running: heapless::Vec<u32, { MAX_CALL_DEPTH as usize }>,
}

impl<'f> Subroutines<'f> {
    pub fn new(arena: Arena<'f>) -> Self {
        Self { starts: List::new(arena), is_sorted: true, running: heapless::Vec::new() }
    }

    fn start(&mut self, label: u32) -> Result<u32> {
        if !core::mem::replace(&mut self.is_sorted, true) {
            compact_sort(&mut self.starts);
            if self.starts.windows(2).any(|pair| pair[0].0 == pair[1].0) {
                return Err(malformed!("two subroutines have the same label"));
            }
        }
        let found = self.starts.binary_search_by_key(&label, |&(label, _)| label);
        found
            .map(|index| self.starts[index].1)
            .map_err(|_| malformed!("no subroutine has this label"))
    }
}

impl Flow<'_> {
    /// A reader defines all its subroutines before the first call.
    pub fn define(&mut self, label: u32, start: u32) -> Result<()> {
        self.subroutines.is_sorted = false;
        Ok(self.subroutines.starts.push((label, start))?)
    }

    #[cfg(feature = "tgsi")]
    pub fn has_subroutines(&self) -> bool {
        !self.subroutines.starts.is_empty()
    }

    pub fn is_in_subroutine(&self) -> bool {
        !self.subroutines.running.is_empty()
    }

    /// Gives the position to go on from. `resume` is that of the instruction after the call. A
    /// conditional call stands between `begin_if` and, once it has ended, `end_if`.
    pub fn call(&mut self, b: &mut Builder, label: u32, resume: u32) -> Result<u32> {
        let start = self.subroutines.start(label)?;
        let running = &mut self.subroutines.running;
        if running.contains(&label) {
            return Err(unsupported!("recursion"));
        }
        at_most!(running.len() as u32 + 1, "nested calls", MAX_CALL_DEPTH)?;
        running.extend([label]);
        let (returns, is_in_loop) = (Some(b.begin_block()?), self.is_in_loop());
        let exits = Exits { returns, is_in_loop, ..Exits::default() };
        self.open(Construct::Call(Call { resume }), exits).map(|()| start)
    }

    /// Gives the position that the call said to resume at.
    pub fn end_subroutine(&mut self, b: &mut Builder) -> Result<u32> {
        let resume = match self.innermost() {
            Some(Construct::Call(call)) => call.resume,
            _ => 0,
        };
        self.subroutines.running.pop();
        self.close(b, |construct| matches!(construct, Construct::Call(_))).map(|()| resume)
    }
}
