//! The stretch of a program over which each variable needs its place.
//!
//! One interval is enough although lanes leave loops at different times, because a write reaches only
//! the active lanes.

use super::machine::{Marker, Var};
use crate::storage::{Arena, Full, List};

const NO_LOOP: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub struct Interval {
    /// An input starts at 0.
    pub start: u32,
    pub end: u32,
    /// A loop that it is read in, and that it must therefore last through.
    through: u32,
    pub leaves_its_clause: bool,
}

impl Interval {
    pub fn is_read(&self) -> bool {
        self.end > 0
    }
}

pub struct Liveness<'f> {
    intervals: &'f mut [Interval],
    loop_ends: List<'f, u32>,
    /// The start and the number of each open loop.
    open_loops: List<'f, (u32, u32)>,
    /// For each open block or loop, whether it is a loop.
    repeats: List<'f, bool>,
    /// When the innermost open loop started, or else 0.
    loop_start: u32,
    /// When the ALU clause that is being walked started.
    pub clause_start: u32,
}

impl<'f> Liveness<'f> {
    pub fn new(arena: Arena<'f>, vars: usize) -> Result<Self, Full> {
        let unseen = Interval { start: 0, end: 0, through: NO_LOOP, leaves_its_clause: false };
        Ok(Self {
            intervals: arena.slice(vars, unseen)?,
            loop_ends: List::new(arena),
            open_loops: List::new(arena),
            repeats: List::new(arena),
            loop_start: 0,
            clause_start: 0,
        })
    }

    pub fn cross(&mut self, marker: Marker, time: u32) -> Result<(), Full> {
        match marker {
            Marker::Block => self.repeats.push(false)?,
            Marker::Loop(_) => {
                self.repeats.push(true)?;
                self.open_loops.push((time, self.loop_ends.len() as u32))?;
                self.loop_ends.push(time)?;
            }
            Marker::EndLoop if self.repeats.pop() == Some(true) => {
                if let Some((_, number)) = self.open_loops.pop() {
                    self.loop_ends[number as usize] = time;
                }
            }
            _ => {}
        }
        self.loop_start = self.open_loops.last().map_or(0, |&(start, _)| start);
        Ok(())
    }

    #[inline]
    pub fn read(&mut self, var: Var, time: u32) {
        let interval = &mut self.intervals[var];
        interval.end = time;
        interval.leaves_its_clause |= interval.start < self.clause_start;
        if interval.start < self.loop_start {
            self.read_in_loop(var);
        }
    }

    #[inline(never)]
    fn read_in_loop(&mut self, var: Var) {
        let interval = &mut self.intervals[var];
        let outside = self.open_loops.partition_point(|&(start, _)| start <= interval.start);
        interval.through = self.open_loops[outside].1;
    }

    /// Gives whether it is the first access.
    #[inline]
    pub fn write(&mut self, var: Var, time: u32) -> bool {
        let interval = &mut self.intervals[var];
        let first = interval.start == 0 && interval.end == 0;
        if first {
            interval.start = time;
        } else {
            self.read(var, time);
        }
        first
    }

    pub fn finish(self) -> &'f mut [Interval] {
        if !self.loop_ends.is_empty() {
            for interval in self.intervals.iter_mut() {
                let loop_end = self.loop_ends.get(interval.through as usize);
                interval.end = interval.end.max(loop_end.copied().unwrap_or(0));
            }
        }
        self.intervals
    }
}
