//! Joins the two sides of each copy into one register, where their ranges and vectors allow.

use super::ranges::{RangeId, Ranges};
use crate::back::nvidia::machine::{Code, Function, Register, Role, Virtual};
use crate::storage::{Arena, Full};

const MAX_WALK: usize = 128;

/// A group is a vector that others have been merged into. Each of its lanes has a list of ranges.
pub struct Groups<'f> {
    pub ranges: Ranges<'f>,
    /// The register that each was merged into, or itself.
    merged_into: &'f mut [Virtual],
    /// The hardware register that would save a move.
    pub wishes: &'f mut [Option<u8>],
}

impl<'f> Groups<'f> {
    pub fn new(function: &Function, ranges: Ranges<'f>, arena: Arena<'f>) -> Result<Self, Full> {
        let wishes = arena.slice(function.registers.len(), None)?;
        for inst in function.insts.iter() {
            let (place, fixed) = match inst.code {
                Code::Give(fixed) => (inst.src[0], fixed),
                Code::Take(fixed) => (inst.dst[0], fixed),
                _ => continue,
            };
            place.registers().for_each(|register| _ = wishes[register].get_or_insert(fixed.0));
        }
        Ok(Self {
            ranges,
            merged_into: arena.slice_with(function.registers.len(), Virtual::new)?,
            wishes,
        })
    }

    pub fn leader(&mut self, mut register: Virtual) -> Virtual {
        while self.merged_into[register] != register {
            self.merged_into[register] = self.merged_into[self.merged_into[register]];
            register = self.merged_into[register];
        }
        register
    }

    /// Goes backwards, so that a growing group's new ranges are at the head of its list.
    pub fn coalesce(&mut self, function: &Function) {
        for inst in function.insts.iter().rev() {
            let addend = || {
                Some((inst.dst[0].first()?, inst.src[2].first()?)).filter(|_| inst.accumulates())
            };
            if let Some((result, source)) = inst.copied().or_else(addend) {
                self.join(&function.registers, result, source);
            }
        }
    }

    /// Joins only the copies into and out of phis.
    pub fn coalesce_phis(&mut self, function: &Function) {
        for (result, source) in function.insts.iter().rev().filter_map(|inst| inst.copied()) {
            let roles = [result, source].map(|register| function.registers[register].role);
            if roles.contains(&Role::Edge) && !roles.contains(&Role::Temporary) {
                self.join(&function.registers, result, source);
            }
        }
    }

    /// Whether a merge would walk so far that a huge switch's copies would take quadratic time.
    fn is_far_into(&self, long: RangeId, other: RangeId) -> bool {
        let start = self.ranges.get(other).map_or(0, |range| range.start);
        self.ranges.iter(long).take_while(|range| range.end <= start).nth(MAX_WALK).is_some()
    }

    fn join(&mut self, registers: &[Register], a: Virtual, b: Virtual) {
        let (mut wide, mut narrow) = (self.leader(a), self.leader(b));
        if registers[wide].span < registers[narrow].span {
            core::mem::swap(&mut wide, &mut narrow);
        }
        let Register { span, lane, .. } = registers[narrow];
        let start_of = |register: Virtual| register.index() - usize::from(registers[register].lane);
        if registers[wide].lane % span != lane || start_of(wide) == start_of(narrow) {
            return;
        }
        let lanes = |register: Virtual| {
            (register.index() - usize::from(lane)..).take(span.into()).map(Virtual::new)
        };
        let pairs = lanes(wide).zip(lanes(narrow));
        let clashes = |(into, from): (Virtual, Virtual)| {
            let [a, b] = [into, from].map(|register| self.ranges.first[register]);
            self.is_far_into(a, b) || self.is_far_into(b, a) || self.ranges.interfere(a, b)
        };
        if pairs.clone().any(clashes) {
            return;
        }
        for (into, from) in pairs {
            self.ranges.first[into] =
                self.ranges.merge(self.ranges.first[into], self.ranges.first[from]);
            self.wishes[into] = self.wishes[into].or(self.wishes[from]);
            self.merged_into[from] = into;
        }
    }
}
