//! Live ranges, as sorted lists that can be merged without copying.
//!
//! Instruction `i` reads at position `2i` and writes at `2i + 1`.

use crate::back::nvidia::liveness::Liveness;
use crate::back::nvidia::machine::{Code, Function, Role, Virtual};
use crate::storage::{Arena, Full, List, index_type};

index_type! {
    pub RangeId
}

/// The end of a list.
pub const END: RangeId = RangeId(u32::MAX);

#[derive(Clone, Copy)]
pub struct Range {
    pub start: u32,
    pub end: u32,
    /// The register that its contents were first in. Copies of one value never get in each other's way.
    pub value: Virtual,
    pub next: RangeId,
}

pub struct Ranges<'f> {
    pub nodes: List<'f, Range>,
    /// Each register's list.
    pub first: &'f mut [RangeId],
    /// From the last to the first, the instructions that care which homes are chosen.
    pub ties: &'f [u32],
}

pub const fn read_position(index: usize) -> u32 {
    2 * index as u32
}

pub const fn write_position(index: usize) -> u32 {
    2 * index as u32 + 1
}

impl<'f> Ranges<'f> {
    /// Walks backwards. A range is taken to reach the function's start until its own start is met.
    pub fn find(function: &Function, liveness: &Liveness, arena: Arena<'f>) -> Result<Self, Full> {
        let count = function.registers.len();
        let mut ranges =
            Self { nodes: List::new(arena), first: arena.slice(count, END)?, ties: &[] };
        ranges.nodes.set_capacity(count + liveness.changes.len())?;
        let (mut ties, mut room) = (List::new(arena), Ok(()));
        for (block, changes) in liveness.backwards() {
            let end = read_position(block.end);
            for change in changes {
                match (change.is_live(), ranges.newest(change.register())) {
                    (true, Some(range)) if range.start == end => range.start = 0,
                    (true, _) => ranges.open(change.register(), end)?,
                    (false, Some(range)) if range.start == 0 => range.start = end,
                    (false, _) => {}
                }
            }
            for (index, inst) in block.clone().zip(&function.insts[block]).rev() {
                let written = write_position(index);
                inst.for_each_def(|register| match ranges.newest(register) {
                    Some(range) if range.start == 0 => range.start = written,
                    _ => room = room.and(ranges.prepend(register, written, written + 1)),
                });
                let is_tie = match inst.code {
                    Code::Copy => inst.src[0].is_virtual(),
                    Code::Give(_) | Code::Take(_) | Code::Call(_) => true,
                    _ => inst.accumulates(),
                };
                if is_tie {
                    ties.push(index as u32)?;
                    // If the addend's register cannot take the result, the immediate is put there first.
                    if let Some(factor) = inst.src[0].first().filter(|_| inst.accumulates()) {
                        ranges.open(factor, written + 1)?;
                    }
                }
                inst.for_each_use(|register| room = room.and(ranges.open(register, written)));
            }
        }
        room?;
        ranges.ties = ties.into_slice();
        ranges.name_values(function);
        Ok(ranges)
    }

    /// Gives the ranges of each copy the value of its source.
    fn name_values(&mut self, function: &Function) {
        let role = |register: Virtual| function.registers[register].role;
        for &index in self.ties.iter().rev() {
            if let Some((result, source)) = function.insts[index as usize].copied()
                && matches!(role(result), Role::Plain | Role::Temporary)
                && role(source) != Role::Edge
                && let Some(&mut Range { value, .. }) = self.newest(source)
            {
                let mut next = self.first[result];
                while let Some(range) = self.nodes.get_mut(next.index()) {
                    (range.value, next) = (value, range.next);
                }
            }
        }
    }

    #[inline]
    fn newest(&mut self, register: Virtual) -> Option<&mut Range> {
        self.nodes.get_mut(self.first[register].index())
    }

    /// Makes a register live before `end`.
    #[inline]
    fn open(&mut self, register: Virtual, end: u32) -> Result<(), Full> {
        match self.newest(register) {
            Some(range) if range.start == 0 => Ok(()),
            _ => self.prepend(register, 0, end),
        }
    }

    #[inline]
    fn prepend(&mut self, register: Virtual, start: u32, end: u32) -> Result<(), Full> {
        let next = core::mem::replace(&mut self.first[register], RangeId::new(self.nodes.len()));
        self.nodes.push(Range { start, end, value: register, next })
    }

    #[inline]
    pub fn get(&self, id: RangeId) -> Option<&Range> {
        self.nodes.get(id.index())
    }

    pub fn iter(&self, list: RangeId) -> impl Iterator<Item = &Range> {
        core::iter::successors(self.get(list), |range| self.get(range.next))
    }

    /// Whether two lists hold different values at some position.
    #[inline]
    pub fn interfere(&self, mut a: RangeId, mut b: RangeId) -> bool {
        while let (Some(x), Some(y)) = (self.get(a), self.get(b)) {
            if x.start < y.end && y.start < x.end && x.value != y.value {
                return true;
            }
            if x.end <= y.end { a = x.next } else { b = y.next }
        }
        false
    }

    /// Makes one list of two that do not interfere. It stops where the first of them ends.
    pub fn merge(&mut self, mut a: RangeId, mut b: RangeId) -> RangeId {
        let (mut head, mut tail) = (END, END);
        loop {
            if self.get(b).is_some_and(|y| self.get(a).is_none_or(|x| y.start < x.start)) {
                core::mem::swap(&mut a, &mut b);
            }
            let Some(&taken) = self.get(a) else { break };
            match self.nodes.get_mut(tail.index()) {
                Some(last) if taken.start < last.end => {
                    (last.end, last.next) = (last.end.max(taken.end), taken.next)
                }
                last => {
                    *last.map_or(&mut head, |last| &mut last.next) = a;
                    tail = a;
                    if b == END {
                        break;
                    }
                }
            }
            a = taken.next;
        }
        head
    }
}
