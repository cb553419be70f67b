//! Live ranges, as sorted lists that can be merged without copying.
//!
//! Instruction `i` reads at position `2i` and writes at `2i + 1`.

use crate::back::nvidia::liveness::Liveness;
use crate::back::nvidia::machine::{Function, Role, Virtual};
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
}

pub const fn read_position(index: usize) -> u32 {
    2 * index as u32
}

pub const fn write_position(index: usize) -> u32 {
    2 * index as u32 + 1
}

impl<'f> Ranges<'f> {
    pub fn find(function: &Function, liveness: &Liveness, arena: Arena<'f>) -> Result<Self, Full> {
        let count = function.registers.len();
        let values = arena.slice_with(count, Virtual::new)?;
        let is_fixed = |register: Virtual| function.registers[register].role != Role::Edge;
        for (result, source) in function.insts.iter().filter_map(|inst| inst.copied()) {
            if is_fixed(result) && is_fixed(source) {
                values[result] = values[source];
            }
        }

        let expected = count + 2 * liveness.blocks.len() + 320;
        let mut ranges =
            Self { nodes: List::with_capacity(arena, expected), first: arena.slice(count, END)? };
        for block in liveness.blocks.iter().rev() {
            // A range is assumed to reach back to its block's start until its definition is met.
            let start = read_position(block.insts().start);
            for &register in liveness.live_out(block) {
                ranges.cover(
                    register,
                    values[register],
                    start,
                    read_position(block.insts().end),
                )?;
            }
            for index in block.insts().rev() {
                let (inst, written) = (&function.insts[index], write_position(index));
                for register in inst.dst.iter().flat_map(|place| place.registers()) {
                    match ranges.nodes.get_mut(ranges.first[register].index()) {
                        Some(range) if range.start <= written => range.start = written,
                        _ => ranges.cover(register, values[register], written, written + 1)?,
                    }
                }
                for (position, source) in inst.src.iter().enumerate() {
                    // If the addend's register cannot take the result, the immediate is put there first.
                    let outlasts_result = position == 0 && inst.accumulates();
                    for register in source.registers() {
                        ranges.cover(
                            register,
                            values[register],
                            start,
                            written + u32::from(outlasts_result),
                        )?;
                    }
                }
            }
        }
        Ok(ranges)
    }

    /// Adds a range that starts no later than the register's others.
    fn cover(
        &mut self,
        register: Virtual,
        value: Virtual,
        start: u32,
        end: u32,
    ) -> Result<(), Full> {
        match self.nodes.get_mut(self.first[register].index()) {
            Some(range) if range.start <= end => {
                (range.start, range.end) = (start, range.end.max(end))
            }
            _ => {
                self.first[register] =
                    self.add(Range { start, end, value, next: self.first[register] })?
            }
        }
        Ok(())
    }

    pub fn add(&mut self, range: Range) -> Result<RangeId, Full> {
        self.nodes.push(range)?;
        Ok(RangeId::new(self.nodes.len() - 1))
    }

    pub fn get(&self, id: RangeId) -> Option<&Range> {
        self.nodes.get(id.index())
    }

    pub fn iter(&self, list: RangeId) -> impl Iterator<Item = &Range> {
        core::iter::successors(self.get(list), |range| self.get(range.next))
    }

    /// Whether two lists hold different values at some position.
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
