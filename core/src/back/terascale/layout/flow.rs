//! Branches and loops: their targets, their pops, and the stack that they need.

use super::Layout;
use crate::back::terascale::machine::{Helpers, Marker};
use crate::chip::capabilities::terascale::{Chip, PushBug};
use crate::chip::terascale::{AluClauseOp, Cf, CfFlags, Flow, FlowOp, Generation};
use crate::error::{Result, internal, limit};
use crate::storage::{Arena, List};

/// The driver's field counts entries of four elements, whatever the chip's own entry size.
const COUNTED_ENTRY: u32 = 4;
const MAX_ENTRIES: u32 = 255;
const MAX_POPS: usize = 7;

pub struct Nesting<'f> {
    /// For each open region, the address of its `JUMP`, `ELSE` or loop start, and where its breaks begin.
    open: List<'f, (usize, usize)>,
    breaks: List<'f, usize>,
    /// For each open loop.
    helpers: List<'f, Helpers>,
    /// The branches that go past the last pop, from the innermost if that it closes.
    past_pop: heapless::Vec<usize, MAX_POPS>,
    loops: u32,
    pushes: u32,
    most_elements: u32,
}

impl<'f> Nesting<'f> {
    pub fn new(arena: Arena<'f>) -> Self {
        let (open, breaks, helpers) = (List::new(arena), List::new(arena), List::new(arena));
        let past_pop = heapless::Vec::new();
        Self { open, breaks, helpers, past_pop, loops: 0, pushes: 0, most_elements: 0 }
    }

    pub fn entries(&self) -> u32 {
        self.most_elements.div_ceil(COUNTED_ENTRY)
    }

    /// With the elements that the hardware keeps for itself.
    fn elements(&self, chip: &Chip, pushes: u32) -> u32 {
        let reserved = match chip.generation() {
            Generation::Cayman if self.loops + pushes > 0 => 2,
            _ if pushes == 0 => 0,
            Generation::Evergreen => 1,
            _ => 2,
        };
        self.loops * chip.stack_entry() + pushes + reserved
    }

    /// Compilers disagree on where the push is lost, so this avoids every place that one of them does.
    pub fn loses_push(&self, chip: &Chip) -> bool {
        match chip.push_bug() {
            PushBug::None => false,
            PushBug::InNestedLoops => self.loops >= 2,
            PushBug::AtEntryBoundary => {
                let entry = chip.stack_entry();
                let at_boundary = |elements: u32| elements > 0 && elements.is_multiple_of(entry);
                let mut near =
                    self.loops * entry + self.pushes..=self.elements(chip, self.pushes + 1);
                self.pushes + 2 >= entry || near.any(at_boundary)
            }
        }
    }
}

impl Layout<'_, '_> {
    /// Gives the instruction's address.
    pub(super) fn flow(&mut self, op: FlowOp, address: usize, pop_count: u8) -> Result<usize> {
        let flags = CfFlags::BARRIER;
        let flow = Flow { op, address: address as u32, pop_count, flags, ..Flow::default() };
        self.out.cf.push(Cf::Flow(flow))?;
        Ok(self.out.cf.len() - 1)
    }

    /// Sets the valid-pixel mode of the last instruction.
    fn skip_helpers(&mut self, skips: bool) {
        if let Some(Cf::Flow(flow)) = self.out.cf.last_mut() {
            flow.flags.valid_pixel = skips;
        }
    }

    fn aim(&mut self, branch: usize, target: usize, pop_count: u8) {
        if let Cf::Flow(flow) = &mut self.out.cf[branch] {
            (flow.address, flow.pop_count) = (target as u32, pop_count);
        }
        self.last_target = self.last_target.max(Some(target));
    }

    fn open(&mut self, op: FlowOp) -> Result<()> {
        let head = self.flow(op, 0, 0)?;
        let nesting = &mut self.nesting;
        nesting.most_elements =
            nesting.most_elements.max(nesting.elements(self.chip, nesting.pushes));
        if nesting.entries() > MAX_ENTRIES {
            return Err(limit!("entries of the control-flow stack", MAX_ENTRIES));
        }
        Ok(nesting.open.push((head, nesting.breaks.len()))?)
    }

    fn close(&mut self) -> Result<(usize, usize)> {
        self.nesting.open.pop().ok_or(internal!("the end of no region"))
    }

    pub(super) fn marker(&mut self, marker: Marker) -> Result<()> {
        match marker {
            Marker::If => {
                self.nesting.pushes += 1;
                return self.open(FlowOp::Jump);
            }
            Marker::Else => {
                let (jump, _) = self.close()?;
                self.aim(jump, self.out.cf.len(), 0);
                self.open(FlowOp::Else)?;
            }
            Marker::EndIf => {
                let (branch, _) = self.close()?;
                self.pop(branch)?;
                self.nesting.pushes -= 1;
            }
            Marker::Loop(_) | Marker::Block => {
                let helpers =
                    if let Marker::Loop(helpers) = marker { helpers } else { Helpers::Stay };
                self.nesting.loops += 1;
                self.nesting.helpers.push(helpers)?;
                self.open(FlowOp::LoopStartDx10)?;
                self.skip_helpers(helpers != Helpers::Stay);
                self.last_target = Some(self.out.cf.len());
            }
            Marker::Break | Marker::Abandon => {
                let address = self.flow(FlowOp::LoopBreak, 0, 0)?;
                self.nesting.breaks.push(address)?;
            }
            Marker::EndLoop => {
                let (start, first_break) = self.close()?;
                let end = self.flow(FlowOp::LoopEnd, start + 1, 0)?;
                let helpers = self.nesting.helpers.pop();
                self.skip_helpers(helpers == Some(Helpers::LeaveEachRound));
                self.aim(start, end + 1, 0);
                for index in first_break..self.nesting.breaks.len() {
                    self.aim(self.nesting.breaks[index], end, 0);
                }
                self.nesting.breaks.truncate(first_break);
                self.nesting.loops -= 1;
            }
        }
        // Another path joins here, and may have written.
        self.unacknowledged = self.writes_memory;
        Ok(())
    }

    /// Ifs that end together share one pop, and a branch past it pops for itself and for those around it.
    fn pop(&mut self, branch: usize) -> Result<()> {
        let here = self.out.cf.len();
        let aims_here = |&address: &usize| matches!(self.out.cf[address], Cf::Flow(flow) if flow.address as usize == here);
        let follows_pop = self.nesting.past_pop.last().is_some_and(aims_here);
        let has_room = !self.nesting.past_pop.is_full();
        match self.out.cf.last_mut() {
            Some(Cf::Alu(clause)) if follows_pop && clause.op == AluClauseOp::PopAfter => {
                clause.op = AluClauseOp::Pop2After;
            }
            Some(Cf::Flow(pop)) if follows_pop && has_room && pop.op == FlowOp::Pop => {
                pop.pop_count += 1
            }
            Some(Cf::Alu(clause))
                if clause.op == AluClauseOp::Plain && self.last_target != Some(here) =>
            {
                clause.op = AluClauseOp::PopAfter;
                self.nesting.past_pop.clear();
            }
            _ => {
                self.flow(FlowOp::Pop, here + 1, 1)?;
                self.nesting.past_pop.clear();
            }
        }
        self.nesting.past_pop.extend([branch]);
        for (pops, branch) in (1..).zip(self.nesting.past_pop.clone().into_iter().rev()) {
            self.aim(branch, self.out.cf.len(), pops);
        }
        Ok(())
    }
}
