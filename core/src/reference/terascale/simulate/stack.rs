//! The active mask and the stack that restores it.

use alloc::vec::Vec;

use super::{Lanes, fault};
use crate::reference::world::Cause;

#[derive(Clone, Copy)]
enum Entry {
    /// The lanes that were active at a push.
    Branch(Lanes),
    /// The loop around the one that began here.
    Loop(Option<Loop>),
}

#[derive(Clone, Copy)]
struct Loop {
    entered: Lanes,
    broken: Lanes,
    continued: Lanes,
    /// The iterations left, in a counted loop.
    remaining: Option<u32>,
    index: Option<i32>,
}

/// The loop constant that drivers load: it counts this often, from 0 in steps of 1.
const TRIP_COUNT: u32 = 4095;

#[derive(Default)]
pub struct Stack {
    pub active: Lanes,
    pub returns: Vec<u32>,
    entries: Vec<Entry>,
    innermost: Option<Loop>,
    loops: u32,
}

impl Stack {
    pub fn new(active: Lanes) -> Self {
        Self { active, ..Self::default() }
    }

    /// How many loops and how many pushes are live.
    pub fn depth(&self) -> (u32, u32) {
        (self.loops, self.entries.len() as u32 - self.loops)
    }

    pub fn loop_index(&self) -> Result<i32, Cause> {
        let index = self.innermost.and_then(|innermost| innermost.index);
        index.ok_or_else(|| fault("the loop index is read outside a counted loop"))
    }

    /// The lanes that a break or a continue has taken out of this iteration.
    fn departed(&self) -> Lanes {
        self.innermost.map_or(0, |innermost| innermost.broken | innermost.continued)
    }

    pub fn push(&mut self) {
        self.entries.push(Entry::Branch(self.active));
    }

    fn top_branch(&self) -> Result<Lanes, Cause> {
        match self.entries.last() {
            Some(Entry::Branch(lanes)) => Ok(lanes & !self.departed()),
            _ => Err(fault("no push is on top of the stack")),
        }
    }

    pub fn pop(&mut self, count: u8) -> Result<(), Cause> {
        for _ in 0..count {
            self.active = self.top_branch()?;
            self.entries.pop();
        }
        Ok(())
    }

    pub fn invert(&mut self) -> Result<(), Cause> {
        self.active = self.top_branch()? & !self.active;
        Ok(())
    }

    /// The lanes that are not `eligible` wait at the loop's end.
    pub fn enter_loop(&mut self, eligible: Lanes, counted: bool, indexed: bool) {
        self.entries.push(Entry::Loop(self.innermost));
        self.loops += 1;
        self.innermost = Some(Loop {
            entered: self.active,
            broken: self.active & !eligible,
            continued: 0,
            remaining: counted.then_some(TRIP_COUNT),
            index: indexed.then_some(0),
        });
        self.active &= eligible;
    }

    /// Takes lanes out of the loop, or out of this iteration. Returns whether none is left in it.
    pub fn depart(&mut self, lanes: Lanes, for_good: bool) -> Result<bool, Cause> {
        let innermost = self.innermost.as_mut().ok_or_else(|| fault("no loop is open"))?;
        *if for_good { &mut innermost.broken } else { &mut innermost.continued } |= lanes;
        self.active &= !lanes;
        let waiting = if for_good { 0 } else { innermost.continued };
        Ok(innermost.entered == innermost.broken | waiting)
    }

    /// Drops the pushes inside the innermost loop.
    pub fn unwind(&mut self) {
        while self.entries.pop_if(|entry| matches!(entry, Entry::Branch(_))).is_some() {}
    }

    /// Ends an iteration, which only `eligible` lanes may repeat. Returns whether any does.
    pub fn end_iteration(&mut self, eligible: Lanes) -> Result<bool, Cause> {
        let (Some(innermost), Some(&Entry::Loop(outer))) =
            (&mut self.innermost, self.entries.last())
        else {
            return Err(fault("no loop is on top of the stack"));
        };
        self.active = (self.active | core::mem::take(&mut innermost.continued)) & eligible;
        innermost.broken = innermost.entered & !self.active;
        innermost.remaining = innermost.remaining.map(|remaining| remaining - 1);
        innermost.index = innermost.index.map(|index| index + 1);
        if self.active != 0 && innermost.remaining != Some(0) {
            return Ok(true);
        }
        self.active = innermost.entered;
        self.innermost = outer;
        self.entries.pop();
        self.loops -= 1;
        Ok(false)
    }
}
