//! Joins the two sides of each copy into one register, where their ranges and vectors allow.

use super::ranges::{END, RangeId, Ranges};
use crate::back::nvidia::machine::{Code, Function, Register, Role, Virtual};
use crate::storage::{Arena, Full};

/// A longer walk to where two lists meet would make a huge switch's copies take quadratic time.
const MAX_WALK: usize = 128;

/// A group is a vector that others have been merged into. Each of its lanes has a list of ranges,
/// and the others have none left.
pub struct Groups<'f> {
    pub ranges: Ranges<'f>,
    /// The register that each was merged into, or itself.
    merged_into: &'f mut [Virtual],
    /// The hardware register that would save a move.
    pub wishes: &'f mut [Option<u8>],
}

/// Which copies to join.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Joining {
    None,
    /// Those into and out of phis.
    Phis,
    All,
}

impl<'f> Groups<'f> {
    pub fn find(
        function: &Function,
        ranges: Ranges<'f>,
        joining: Joining,
        arena: Arena<'f>,
    ) -> Result<Self, Full> {
        let (registers, insts) = (&*function.registers, &*function.insts);
        let mut groups = Self {
            merged_into: arena.slice_with(registers.len(), Virtual::new)?,
            wishes: arena.slice(registers.len(), None)?,
            ranges,
        };
        // Going backwards, a growing group's new ranges are at the head of its list.
        for &index in groups.ranges.ties {
            let inst = &insts[index as usize];
            let (result, source) = match inst.code {
                Code::Give(fixed) | Code::Take(fixed) => {
                    if let Some(register) = inst.src[0].first().or(inst.dst[0].first()) {
                        let leader = groups.leader(register);
                        groups.wishes[leader] = Some(fixed.0);
                    }
                    continue;
                }
                Code::Copy => (inst.dst[0].first(), inst.src[0].plain_register()),
                _ if joining == Joining::All => (inst.dst[0].first(), inst.src[2].first()),
                _ => continue,
            };
            let (Some(result), Some(source)) = (result, source) else { continue };
            let has = |role| registers[result].role == role || registers[source].role == role;
            if joining == Joining::All
                || joining == Joining::Phis
                    && (has(Role::Edge) || has(Role::Joined))
                    && !has(Role::Temporary)
            {
                groups.join(registers, result, source);
            }
        }
        Ok(groups)
    }

    #[inline]
    pub fn is_leader(&self, register: Virtual) -> bool {
        self.merged_into[register] == register
    }

    #[inline]
    pub fn leader(&mut self, mut register: Virtual) -> Virtual {
        while !self.is_leader(register) {
            self.merged_into[register] = self.merged_into[self.merged_into[register]];
            register = self.merged_into[register];
        }
        register
    }

    fn can_merge(&self, mut a: RangeId, mut b: RangeId) -> bool {
        let (Some(x), Some(y)) = (self.ranges.get(a), self.ranges.get(b)) else { return true };
        let meeting = x.start.max(y.start);
        if y.start < x.start {
            core::mem::swap(&mut a, &mut b);
        }
        for _ in 0..=MAX_WALK {
            match self.ranges.get(a) {
                Some(range) if range.end <= meeting => a = range.next,
                _ => return !self.ranges.interfere(a, b),
            }
        }
        false
    }

    fn join(&mut self, registers: &[Register], a: Virtual, b: Virtual) {
        let (mut wide, mut narrow) = (self.leader(a), self.leader(b));
        if registers[wide].span < registers[narrow].span {
            core::mem::swap(&mut wide, &mut narrow);
        }
        let (Register { span, lane, .. }, wide_lane) = (registers[narrow], registers[wide].lane);
        let start_of = |register: Virtual, lane: u8| register.index() - usize::from(lane);
        if wide_lane & (span - 1) != lane || start_of(wide, wide_lane) == start_of(narrow, lane) {
            return;
        }
        let (into, from) = (start_of(wide, lane), start_of(narrow, lane));
        for lane in 0..usize::from(span) {
            if !self.can_merge(self.ranges.first[into + lane], self.ranges.first[from + lane]) {
                return;
            }
        }
        for lane in 0..usize::from(span) {
            let (into, from) = (into + lane, from + lane);
            let list = core::mem::replace(&mut self.ranges.first[from], END);
            self.ranges.first[into] = self.ranges.merge(self.ranges.first[into], list);
            self.wishes[into] = self.wishes[into].or(self.wishes[from]);
            self.merged_into[from] = Virtual::new(into);
        }
    }
}
