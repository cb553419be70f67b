//! The opcodes that steer, and the looking ahead that switches and subroutines need.

use super::Translator;
use super::declarations::class_linkage;
use super::opcodes::{File, Opcode};
use super::tokens::{Instruction, Operand, Tokens};
use crate::error::{Result, at_most, malformed, require};
use crate::front::shared::flow::Mark;
use crate::front::shared::masks::is_set;
use crate::front::shared::operands::Kind;
use crate::ir::{Op, Value};

const MAX_LABELS: u32 = 1 << 16;
const MAX_PHASES: u32 = 1024;
/// Added to the position after a call, which is even, if an if ends there.
const ENDS_IF: u32 = 1;

/// Instructions as a switch sees them, each with its weight.
fn marks(tokens: Tokens) -> impl Iterator<Item = Result<(Mark, u32)>> {
    tokens.map(|instruction| {
        let instruction = instruction?;
        let mark = match instruction.opcode {
            Opcode::Switch => Mark::Switch,
            Opcode::EndSwitch => Mark::EndSwitch,
            Opcode::Default => Mark::Default,
            Opcode::Case => {
                let [label] = instruction.operands()?;
                label.number_in(File::Immediate32)?;
                Mark::Case(label.immediate[0])
            }
            _ => Mark::Other,
        };
        Ok((mark, 1))
    })
}

/// Each phase of a hull shader has its own labels.
fn subroutine(label: &Operand, phase: u32) -> Result<u32> {
    let number = label.number_in(File::Label)?;
    at_most!(number.saturating_add(1), "labels", MAX_LABELS).map(|()| phase * MAX_LABELS + number)
}

impl Translator<'_, '_, '_> {
    pub fn find_subroutines(&mut self) -> Result<()> {
        let (mut ahead, mut phase) = (self.code, 0);
        while let Some(instruction) = ahead.next().transpose()? {
            let blame = |failure: crate::error::Failure| failure.at(instruction.place);
            phase += u32::from(instruction.opcode.starts_phase());
            at_most!(phase, "phases", MAX_PHASES).map_err(blame)?;
            if instruction.opcode == Opcode::Label {
                let label = instruction.operands().and_then(|[label]| subroutine(&label, phase));
                self.flow.define(label.map_err(blame)?, ahead.offset())?;
            }
        }
        Ok(())
    }

    /// Reads the code of a program or a phase, with the subroutines that it calls.
    pub fn main_function(&mut self) -> Result<()> {
        self.flow.begin_main(&mut self.builder)?;
        while self.flow.is_open() {
            let (mut ahead, place) = (self.ahead, self.ahead.offset() as usize);
            let next = ahead.next().transpose()?;
            let next = next.filter(|it| it.opcode != Opcode::Label && !it.opcode.starts_phase());
            let done = self.flow.step(&self.builder, 1).and_then(|()| match next {
                Some(instruction) => {
                    self.ahead = ahead;
                    self.instruction(&instruction)
                }
                None => self.end_function(),
            });
            done.map_err(|failure| failure.at(place))?;
        }
        Ok(())
    }

    fn end_function(&mut self) -> Result<()> {
        require(self.flow.is_outermost(), malformed!("an if, a loop or a switch is still open"))?;
        if !self.flow.is_in_subroutine() {
            return self.flow.end_main(&mut self.builder);
        }
        let resume = self.flow.end_subroutine(&mut self.builder)?;
        self.ahead = self.code.from(resume & !ENDS_IF);
        if resume & ENDS_IF != 0 { self.flow.end_if(&mut self.builder) } else { Ok(()) }
    }

    /// Whether the first operand passes the instruction's test.
    fn condition(&mut self, instruction: &Instruction) -> Result<Value> {
        let [source] = instruction.operands()?;
        let word = self.read(&source, 0, Kind::Integer)?;
        let is_set = is_set(&mut self.builder, word)?;
        Ok(if instruction.head.tests_nonzero() { is_set } else { self.builder.not(is_set)? })
    }

    pub fn control(&mut self, instruction: &Instruction) -> Result<bool> {
        use Opcode::*;
        let opcode = instruction.opcode;
        if matches!(opcode, If | BreakIf | ContinueIf | RetIf | CallIf) {
            let condition = self.condition(instruction)?;
            self.flow.begin_if(&mut self.builder, condition)?;
        }
        let (flow, b) = (&mut self.flow, &mut self.builder);
        match opcode {
            Else => flow.begin_else(b)?,
            EndIf => flow.end_if(b)?,
            Loop => flow.begin_loop(b)?,
            EndLoop => flow.end_loop(b)?,
            Break | BreakIf => flow.break_out(b)?,
            Continue | ContinueIf => flow.continue_loop(b)?,
            Ret if flow.is_outermost() => self.end_function()?,
            Ret | RetIf => flow.leave_function(b)?,
            Call => instruction.operands().and_then(|[label]| self.call(&label, 0))?,
            CallIf => instruction.operands().and_then(|[_, label]| self.call(&label, ENDS_IF))?,
            Switch => {
                let [source] = instruction.operands()?;
                let selector = self.read(&source, 0, Kind::Integer)?;
                let next = marks(self.ahead).next().transpose()?;
                let next = next.map_or(Mark::Other, |(mark, _)| mark);
                self.flow.begin_switch(&mut self.builder, selector, next)?
            }
            Case | Default => {
                flow.label(b, &mut marks(self.code.from(instruction.place as u32)))?
            }
            EndSwitch => flow.end_switch(b)?,
            Discard => {
                let condition = self.condition(instruction)?;
                self.emit(Op::Demote, &[condition])?;
            }
            InterfaceCall => return Err(class_linkage()),
            // Only a debugging device acts on the last three.
            If | Nop | Abort | DebugBreak | CustomData => {}
            _ => return Ok(false),
        }
        if matches!(opcode, BreakIf | ContinueIf | RetIf) {
            self.flow.end_if(&mut self.builder)?;
        }
        Ok(true)
    }

    fn call(&mut self, label: &Operand, flags: u32) -> Result<()> {
        let (label, resume) = (subroutine(label, self.phase.number)?, self.ahead.offset() | flags);
        self.ahead = self.code.from(self.flow.call(&mut self.builder, label, resume)?);
        Ok(())
    }
}
