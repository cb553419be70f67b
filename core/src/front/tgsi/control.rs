//! The opcodes that steer, and the looking ahead that switches and subroutines need.

use super::Translator;
use super::syntax::{Cursor, File, Instruction, Lines, wrong_count};
use crate::error::{Result, malformed, unsupported};
use crate::front::shared::flow::Mark;
use crate::front::shared::masks::is_set;
use crate::front::shared::operands::{Kind, undeclared};
use crate::ir::Comparison;

/// The instructions from some line on, as a switch sees them, each with its weight.
fn marks(lines: Lines, immediates: &[[u32; 4]]) -> impl Iterator<Item = Result<(Mark, u32)>> {
    lines.map(move |mut line| {
        let mark = mark(&mut line, immediates).map_err(super::at(line.place()))?;
        Ok((mark, line.weight()))
    })
}

fn mark(line: &mut Cursor, immediates: &[[u32; 4]]) -> Result<Mark> {
    let (opcode, place) = line.opcode()?;
    Ok(match opcode {
        "SWITCH" => Mark::Switch,
        "ENDSWITCH" => Mark::EndSwitch,
        "DEFAULT" => Mark::Default,
        "CASE" => Mark::Case(label(&Instruction::parse(opcode, place, line)?, immediates)?),
        _ => Mark::Other,
    })
}

fn label(case: &Instruction, immediates: &[[u32; 4]]) -> Result<u32> {
    let [source] = case.operands()?;
    if source.file != File::Immediate || source.index.indirect.is_some() {
        return Err(unsupported!("an operand here that is not an immediate").at(source.place));
    }
    let words = immediates.get(source.index.base as usize).ok_or(undeclared().at(source.place))?;
    let word = words[usize::from(source.swizzle[0])].cast_signed();
    let word = if source.absolute { word.wrapping_abs() } else { word };
    Ok(if source.negate { word.wrapping_neg() } else { word }.cast_unsigned())
}

impl Translator<'_, '_, '_> {
    /// Like the others of its kind, says whether it knows the opcode.
    pub fn control(&mut self, instruction: &Instruction) -> Result<bool> {
        let (flow, b) = (&mut self.flow, &mut self.builder);
        match instruction.opcode {
            "IF" | "UIF" => self.begin_if(instruction),
            "ELSE" => flow.begin_else(b),
            "ENDIF" => flow.end_if(b),
            "BGNLOOP" => flow.begin_loop(b),
            "ENDLOOP" => flow.end_loop(b),
            "BRK" => flow.break_out(b),
            "CONT" => flow.continue_loop(b),
            "SWITCH" => {
                let [source] = instruction.operands()?;
                let selector = self.read(source, 0, Kind::Integer)?;
                let next = marks(self.lines, &self.files.immediates).next().transpose()?;
                self.flow.begin_switch(
                    &mut self.builder,
                    selector,
                    next.map_or(Mark::Other, |(mark, _)| mark),
                )
            }
            "CASE" | "DEFAULT" => {
                let own = match instruction.opcode {
                    "CASE" => label(instruction, &self.files.immediates).map(Mark::Case),
                    _ => Ok(Mark::Default),
                };
                flow.label(
                    b,
                    &mut [own.map(|own| (own, 0))]
                        .into_iter()
                        .chain(marks(self.lines, &self.files.immediates)),
                )
            }
            "ENDSWITCH" => flow.end_switch(b),
            "CAL" => self.call(instruction),
            "RET" => flow.leave_function(b),
            "BGNSUB" if flow.is_outermost() && !flow.is_in_subroutine() => self.skip_subroutine(),
            "BGNSUB" => Err(malformed!("a subroutine starts inside another construct")),
            "ENDSUB" => flow.end_subroutine(b).map(|resume| self.lines.go_to(resume)),
            "END" => {
                flow.end_main(b)?;
                self.ended = true;
                self.finish_outputs()
            }
            "NOP" => Ok(()),
            _ => return Ok(false),
        }
        .map(|()| true)
    }

    fn begin_if(&mut self, instruction: &Instruction) -> Result<()> {
        let [source] = instruction.operands()?;
        let condition = if instruction.opcode == "UIF" {
            let word = self.read(source, 0, Kind::Integer)?;
            is_set(&mut self.builder, word)?
        } else {
            let (number, zero) = (self.read(source, 0, Kind::Float)?, self.builder.f32(0.0)?);
            self.builder.fcmp(Comparison::Ne, number, zero)?
        };
        self.flow.begin_if(&mut self.builder, condition)
    }

    fn call(&mut self, instruction: &Instruction) -> Result<()> {
        let label = instruction.label.filter(|_| instruction.all.is_empty());
        if !self.flow.has_subroutines() {
            self.find_subroutines()?;
        }
        let resume = self.lines.position();
        let start = self.flow.call(&mut self.builder, label.ok_or_else(wrong_count)?, resume)?;
        self.lines.go_to(start);
        Ok(())
    }

    /// A subroutine's label is the count of the instructions before it, whatever numbers they show.
    fn find_subroutines(&mut self) -> Result<()> {
        let (mut lines, mut count) = (self.lines, 0);
        lines.go_to(0);
        lines.next();
        while let Some(mut line) = lines.next() {
            match line.opcode().map_err(super::at(line.place()))?.0 {
                "DCL" | "IMM" | "PROPERTY" => continue,
                "BGNSUB" => self.flow.define(count, lines.position())?,
                _ => {}
            }
            count += 1;
        }
        Ok(())
    }

    /// Only a call translates a subroutine. Where it stands, its syntax is checked.
    pub fn skip_subroutine(&mut self) -> Result<()> {
        for mut line in &mut self.lines {
            let parsed = line.opcode().and_then(|(opcode, place)| match opcode {
                "DCL" | "IMM" | "PROPERTY" => Err(malformed!("a declaration is in a subroutine")),
                "BGNSUB" => Err(malformed!("a subroutine starts inside another construct")),
                _ => Instruction::parse(opcode, place, &mut line),
            });
            if parsed.map_err(super::at(line.place()))?.opcode == "ENDSUB" {
                return Ok(());
            }
        }
        Err(malformed!("a subroutine has no ENDSUB"))
    }
}
