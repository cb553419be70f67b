//! Control-flow instructions.

use alloc::boxed::Box;

use super::fetch::FetchState;
use super::wave::{Clause, ClauseState, Event, POISONED};
use super::{Lanes, Run, Status, Step, fault, out_of_range, unmodelled};
use crate::chip::terascale::{
    AluClause, AluClauseOp, AluExtension, Cf, CfFlags, Condition, Flow, FlowOp, Generation,
};
use crate::reference::view::{Register, terascale as view};
use crate::reference::world::Cause;

const MAX_CALL_DEPTH: usize = 32;
/// Far more emits and cuts than the 1024 vertices that a geometry program may make.
const MAX_EVENTS: usize = 1 << 20;

enum Next {
    Following,
    Jump(u32),
    /// The instruction's clause has more to run.
    Stay(Clause),
    End,
}

fn end_or_follow(flags: CfFlags) -> Next {
    if flags.end_of_program { Next::End } else { Next::Following }
}

fn continue_fetch_clause(flags: CfFlags, step: &Step, state: Box<FetchState>) -> Next {
    if state.position < step.fetches.len() {
        Next::Stay(Clause::Fetch(state))
    } else {
        end_or_follow(flags)
    }
}

/// Every lane of each quad that has one of `lanes`.
pub fn whole_quads(lanes: Lanes) -> Lanes {
    let pairs = lanes | lanes >> 1;
    ((pairs | pairs >> 2) & 0x1111_1111_1111_1111) * 0xf
}

impl Run<'_, '_> {
    pub(super) fn advance(&mut self) -> Result<Status, Cause> {
        self.wave.address = self.wave.pc;
        let step = self.machine.step_at(self.wave, self.wave.pc);
        let step = step.ok_or_else(|| fault("execution leaves the control-flow program"))?;
        let step = step.as_ref().map_err(|unreadable| {
            self.wave.address = unreadable.address;
            fault(unreadable.why.text())
        })?;
        let mut status = Status::Running;
        let next = match (self.wave.clause.take(), &step.cf) {
            (Some(Clause::Alu(mut state)), Cf::Alu(clause)) => {
                let group = &step.groups[state.position];
                (self.wave.address, state.position) = (group.address, state.position + 1);
                status = self.group(group, &mut state)?;
                self.continue_alu_clause(clause, step, state)?
            }
            (Some(Clause::Fetch(mut state)), Cf::Fetch(clause)) => {
                let (address, fetch) = &step.fetches[state.position];
                (self.wave.address, state.position) = (*address, state.position + 1);
                self.fetch(fetch, &mut state)?;
                continue_fetch_clause(clause.flags, step, state)
            }
            _ => self.begin(step)?,
        };
        match next {
            Next::Following => self.wave.pc += 1,
            Next::Jump(target) => self.wave.pc = target,
            Next::Stay(clause) => self.wave.clause = Some(clause),
            Next::End if self.wave.stack.depth() == (0, 0) => {
                return self.wave.end_colours(self.machine.chip).map(|()| Status::Finished);
            }
            Next::End => return Err(fault("the program ends with its stack in use")),
        }
        Ok(status)
    }

    fn begin(&mut self, step: &Step) -> Result<Next, Cause> {
        if self.wave.journal.is_on {
            let instruction = view::of_cf(self.machine.chip, self.wave.pc, step.cf);
            let lanes = self.lanes(view::flags(&step.cf));
            self.wave.journal.begin(instruction, self.wave.stack.active, lanes);
        }
        self.wave.steps += (1 + step.groups.len() + step.fetches.len()) as u64;
        if self.wave.steps > self.world.step_limit {
            return Err(Cause::Runaway);
        }
        let flags = match &step.cf {
            Cf::Flow(flow) => return self.flow(flow),
            Cf::Alu(clause) => {
                let state = self.begin_alu_clause(clause)?;
                return self.continue_alu_clause(clause, step, state);
            }
            Cf::AluExtended(_) => CfFlags::default(),
            Cf::Fetch(clause) => {
                let state = Box::new(FetchState::new(self.lanes(clause.flags)));
                return Ok(continue_fetch_clause(clause.flags, step, state));
            }
            Cf::Export(export) => self.export(export).map(|()| export.transfer.flags)?,
            Cf::Memory(access) => self.memory(access).map(|()| access.transfer.flags)?,
            Cf::Rat(access) => self.rat(access).map(|()| access.transfer.flags)?,
        };
        Ok(end_or_follow(flags))
    }

    /// The lanes that an instruction with these flags runs in.
    pub(super) fn lanes(&self, flags: CfFlags) -> Lanes {
        let lanes = self.wave.stack.active & self.eligible(flags);
        if flags.whole_quad && self.world.raster.is_some() { whole_quads(lanes) } else { lanes }
    }

    fn eligible(&self, flags: CfFlags) -> Lanes {
        if flags.valid_pixel { self.wave.valid } else { Lanes::MAX }
    }

    fn measure_stack(&mut self) -> Result<(), Cause> {
        let (loops, pushes) = self.wave.stack.depth();
        let chip = self.machine.chip;
        self.wave.stack_peak = self.wave.stack_peak.max(chip.stack_size(loops, pushes));
        // Mesa reserves two more elements on Cayman and LLVM does not, so only the checker asks for them.
        let size = match chip.generation {
            Generation::Cayman => loops + pushes.div_ceil(chip.entry_elements()),
            _ => chip.stack_size(loops, pushes),
        };
        if size > self.machine.limits.stack_size {
            return Err(out_of_range("the declared stack size", size));
        }
        Ok(())
    }

    fn flow(&mut self, flow: &Flow) -> Result<Next, Cause> {
        let passing = match flow.condition {
            Condition::Active => self.lanes(flow.flags),
            Condition::False => 0,
            Condition::Bool | Condition::NotBool => return Err(unmodelled("Boolean constants")),
        };
        let eligible = self.eligible(flow.flags);
        let stack = &mut self.wave.stack;
        let jumps = match flow.op {
            FlowOp::Push => {
                stack.push();
                stack.active &= passing;
                self.measure_stack()?;
                false
            }
            FlowOp::Pop => stack.pop(flow.pop_count).map(|()| false)?,
            FlowOp::Jump => passing == 0 && stack.pop(flow.pop_count).map(|()| true)?,
            FlowOp::Else => {
                stack.invert()?;
                stack.active & eligible == 0 && stack.pop(flow.pop_count).map(|()| true)?
            }
            FlowOp::LoopStart | FlowOp::LoopStartDx10 | FlowOp::LoopStartNoAl => {
                if passing != 0 {
                    let (counted, indexed) =
                        (flow.op != FlowOp::LoopStartDx10, flow.op == FlowOp::LoopStart);
                    stack.enter_loop(eligible, counted, indexed);
                    self.measure_stack()?;
                }
                passing == 0
            }
            FlowOp::LoopEnd => stack.end_iteration(eligible)?,
            FlowOp::LoopBreak | FlowOp::LoopContinue => {
                let all_left = stack.depart(passing, flow.op == FlowOp::LoopBreak)?;
                if all_left {
                    stack.unwind();
                }
                all_left
            }
            FlowOp::Call if stack.returns.len() == MAX_CALL_DEPTH => {
                return Err(out_of_range("the call depth", MAX_CALL_DEPTH));
            }
            FlowOp::Call => {
                stack.returns.extend((passing != 0).then_some(self.wave.pc + 1));
                passing != 0
            }
            FlowOp::CallFs
                if self.machine.fetch_shader.is_some() && self.wave.fetched.is_none() =>
            {
                self.wave.after_fetch_shader = Some(self.wave.pc + 1);
                return Ok(Next::Jump(0));
            }
            FlowOp::Return => {
                let back = self.wave.after_fetch_shader.take().or_else(|| stack.returns.pop());
                return back.map(Next::Jump).ok_or_else(|| fault("no call is open"));
            }
            FlowOp::End => return Ok(Next::End),
            _ => self.side_effect(flow, passing).map(|()| false)?,
        };
        if self.wave.journal.is_on
            && matches!(flow.op, FlowOp::LoopStart | FlowOp::LoopEnd)
            && let Ok(index) = self.wave.stack.loop_index()
        {
            self.wave.journal.note_write(Register::LoopIndex, passing, |_| index as u32);
        }
        Ok(if jumps { Next::Jump(flow.address) } else { end_or_follow(flow.flags) })
    }

    fn side_effect(&mut self, flow: &Flow, lanes: Lanes) -> Result<(), Cause> {
        match flow.op {
            FlowOp::Nop => {}
            FlowOp::CallFs => {
                let fetched = self.wave.fetched.clone().unwrap_or_default();
                self.declared(fetched.len() as i64 / 4)?;
                (4..).zip(&fetched).for_each(|(row, words)| self.wave.write_row(row, words, lanes));
            }
            FlowOp::EmitVertex | FlowOp::EmitCutVertex | FlowOp::CutVertex => {
                if self.wave.events.len() == MAX_EVENTS {
                    return Err(Cause::Runaway);
                }
                self.wave.events.push(Event { op: flow.op, stream: flow.count, lanes });
            }
            FlowOp::Kill => self.wave.valid &= !lanes,
            FlowOp::WaitAck if flow.address == 0 => self.wave.acknowledgements.wait(),
            op => return Err(unmodelled(op)),
        }
        Ok(())
    }

    /// The prefix of the ALU clause that is running.
    fn extension(&self) -> AluExtension {
        match self.machine.step_at(self.wave, self.wave.pc.wrapping_sub(1)) {
            Some(Ok(Step { cf: Cf::AluExtended(extension), .. })) => *extension,
            _ => AluExtension::default(),
        }
    }

    fn begin_alu_clause(&mut self, clause: &AluClause) -> Result<Box<ClauseState>, Cause> {
        match clause.op {
            AluClauseOp::PushBefore => {
                self.wave.stack.push();
                self.measure_stack()?;
            }
            AluClauseOp::ReactivateBefore => return Err(unmodelled(clause.op)),
            _ => {}
        }
        self.wave.results.fill(POISONED);
        let lanes = self.lanes(view::flags(&Cf::Alu(*clause)));
        let (staying, windows) = (self.wave.stack.active, self.banks(clause, &self.extension())?);
        Ok(Box::new(ClauseState { lanes, staying, windows, ..ClauseState::default() }))
    }

    /// Ends the clause, unless it has more to run.
    fn continue_alu_clause(
        &mut self,
        clause: &AluClause,
        step: &Step,
        state: Box<ClauseState>,
    ) -> Result<Next, Cause> {
        if state.position < step.groups.len() && state.lanes != 0 {
            return Ok(Next::Stay(Clause::Alu(state)));
        }
        self.wave.address = self.wave.pc;
        if state.used_temporaries {
            self.wave.registers[4 * 124..].fill(POISONED);
        }
        let stack = &mut self.wave.stack;
        let leaving = stack.active & !state.staying;
        stack.active &= state.staying;
        match clause.op {
            AluClauseOp::PopAfter => stack.pop(1)?,
            AluClauseOp::Pop2After => stack.pop(2)?,
            AluClauseOp::ElseAfter => stack.invert()?,
            AluClauseOp::Break | AluClauseOp::Continue => {
                stack.depart(leaving, clause.op == AluClauseOp::Break)?;
            }
            _ => {}
        }
        Ok(Next::Following)
    }
}
