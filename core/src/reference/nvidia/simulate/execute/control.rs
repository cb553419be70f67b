//! Branches, the end of a thread, and barriers.

use super::super::fault;
use super::super::flow::Meeting;
use super::super::lanes::Mask;
use super::super::warp::{Arrival, Status};
use super::{Execution, Result};
use crate::chip::nvidia::{BarrierMode, Condition, ConstIndexing, Op, Operand, Size};
use crate::reference::nvidia::effects::is_absolute;

const BARRIERS: u32 = 16;

impl Execution<'_, '_> {
    /// A source that is the same in every lane.
    fn uniform(&self, index: usize) -> Result<u32> {
        Ok(self.word(index, 0)?[self.lanes.into_iter().next().unwrap_or(0)])
    }

    fn passing(&self, condition: Condition) -> Result<Mask> {
        Ok(self.lanes & self.condition(condition)?)
    }

    /// What a distance in a register or a constant counts from. The code starts at address 0.
    fn origin(&self) -> u32 {
        if is_absolute(self.instruction.op) { 0 } else { self.warp.flow.address }
    }

    fn target(&self) -> Result<u32> {
        let is_constant = matches!(self.src(0).operand, Operand::Const { .. });
        Ok(self.uniform(0)?.wrapping_add(if is_constant { self.origin() } else { 0 }))
    }

    fn prepare(&mut self, meeting: Meeting) -> Result {
        let target = self.target()?;
        self.warp.flow.prepare(meeting, target)
    }

    fn meet(&mut self, meeting: Meeting, condition: Condition) -> Result {
        let lanes = self.passing(condition)?;
        self.warp.flow.meet(meeting, lanes)
    }

    /// A `uniform` branch is taken only if every active lane takes it.
    fn branch(&mut self, condition: Condition, uniform: bool) -> Result {
        let (lanes, target) = (self.passing(condition)?, self.target()?);
        if uniform && lanes != self.warp.flow.active() {
            return Ok(());
        }
        self.warp.flow.branch(lanes, target)
    }

    /// Takes one target at a time. The lanes with another come back to this instruction.
    fn branch_indirectly(&mut self, condition: Condition) -> Result {
        self.lanes = self.passing(condition)?;
        let Some(first) = self.lanes.into_iter().next() else { return Ok(()) };
        let mut distances = self.word(0, 0)?;
        for lane in self.lanes {
            let register = distances[lane];
            distances[lane] = match self.src(1).operand {
                Operand::Imm(offset) => register.wrapping_add(offset),
                _ => {
                    self.indexed_constant(lane, register, Size::B32, ConstIndexing::Offset)? as u32
                }
            };
        }
        let (lanes, target) = (self.lanes, self.origin().wrapping_add(distances[first]));
        let together = lanes.matching(|lane| distances[lane] == distances[first]);
        let flow = &mut self.warp.flow;
        if together != lanes {
            flow.address -= size_of::<u64>() as u32;
        }
        flow.branch(together, target)
    }

    fn call(&mut self) -> Result {
        let (target, flow) = (self.target()?, &mut self.warp.flow);
        flow.prepare(Meeting::Return, flow.address)?;
        flow.branch(self.lanes, target)
    }

    fn kill(&mut self, condition: Condition) -> Result {
        if !self.host.pipeline.has_quads() {
            return Err(fault!("only a fragment shader can use KIL"));
        }
        self.warp.helpers |= self.passing(condition)?;
        self.warp.flow.exit(self.warp.helpers.whole_quads());
        Ok(())
    }

    pub(super) fn transfer_control(&mut self) -> Result {
        match self.instruction.op {
            Op::Bra { condition, uniform, .. } | Op::Jmp { condition, uniform, .. } => {
                self.branch(condition, uniform)
            }
            Op::Brx { condition, .. } | Op::Jmx { condition, .. } => {
                self.branch_indirectly(condition)
            }
            Op::Cal { .. } | Op::Jcal { .. } => self.call(),
            Op::Pret { .. } => self.prepare(Meeting::Return),
            Op::Ssy => self.prepare(Meeting::Sync),
            Op::Pbk => self.prepare(Meeting::Break),
            Op::Pcnt => self.prepare(Meeting::Continue),
            Op::Sync(condition) => self.meet(Meeting::Sync, condition),
            Op::Brk(condition) => self.meet(Meeting::Break, condition),
            Op::Cont(condition) => self.meet(Meeting::Continue, condition),
            Op::Ret(condition) => self.meet(Meeting::Return, condition),
            Op::Exit(condition) => self.passing(condition).map(|lanes| self.warp.flow.exit(lanes)),
            Op::Kil(condition) => self.kill(condition),
            Op::Sam => self.warp.flow.wake_quads(),
            Op::Ram => self.warp.flow.restore_quads(),
            _ => self.unsupported(),
        }
    }

    pub(super) fn barrier(&mut self, mode: BarrierMode) -> Result<Status> {
        if !self.warp.flow.waiting().is_empty() {
            return Err(fault!("the warp reaches a barrier before it has reconverged"));
        }
        let (barrier, threads) = (self.uniform(0)? % BARRIERS, self.uniform(1)?);
        let votes = self.lanes & self.predicate(2);
        Ok(Status::Barrier(Arrival { barrier, threads, mode, lanes: self.lanes, votes }))
    }

    pub fn barrier_result(&mut self) -> Result {
        let reduction = self.warp.reduction;
        self.write_predicate(1, Mask::all_if(reduction != 0));
        self.give(|_| reduction)
    }
}
