//! Reads TGSI, the text that Mesa's Gallium drivers dump, into the IR.
//!
//! Each channel of a temporary is a variable of the builder, so one pass over the lines gives SSA.

mod alu;
mod declarations;
mod memory;
mod registers;
mod resources;
mod special;
mod syntax;
mod texture;
mod varyings;

use crate::error::{Error, Failure, Place, Result, malformed, unsupported};
use crate::front::shared::Request;
use crate::front::shared::limits::{check_length, lines};
use crate::front::shared::system::check_size;
use crate::interface::Stage;
use crate::ir::{Builder, Comparison, Label, Op, Shader, Value, fits_stage};
use crate::storage::{List, Storage};
use declarations::Properties;
use registers::{Files, Kind};
use resources::Units;
use syntax::{Cursor, Instruction};
use varyings::Varyings;

/// An open construct.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Construct {
    If,
    Loop,
}

#[derive(Clone, Copy)]
struct Loop {
    exit: Label,
    next: Label,
}

struct Translator<'r, 'f, 's> {
    request: &'r Request<'r>,
    shader: Shader<'s>,
    builder: Builder<'f>,
    properties: Properties,
    files: Files<'f>,
    varyings: Varyings<'f>,
    units: Units<'f>,
    constructs: List<'f, Construct>,
    loops: List<'f, Loop>,
    /// The block that a return leaves. It opens at the first instruction.
    main: Option<Label>,
    ended: bool,
}

pub fn read<'s>(
    input: &[u8],
    request: &Request<'_>,
    storage: &mut Storage<'s>,
) -> Result<Shader<'s>, Error> {
    check_length(input)?;
    let text = input.strip_prefix("\u{feff}".as_bytes()).unwrap_or(input);
    translate(text, request, storage)
        .map_err(|failure| failure.locate(|offset| Place::in_text(text, offset)))
}

fn translate<'s>(
    text: &[u8],
    request: &Request<'_>,
    storage: &mut Storage<'s>,
) -> Result<Shader<'s>> {
    let lines = lines(text).map(|(start, end)| Cursor::new(start, &text[start..end]));
    let mut lines = lines.filter(|line| !line.is_empty());
    let mut header = lines.next().unwrap_or(Cursor::new(0, b""));
    let stage = declarations::stage(&mut header).map_err(|error| error.at(header.place()))?;

    let shader = Shader::new(storage.arena(), stage, request.denormals);
    let frame = storage.frame();
    let scratch = frame.arena();
    let mut translator = Translator {
        request,
        shader,
        builder: Builder::new(scratch, request.folding, request.denormals, text.len() / 32 + 64),
        properties: Properties::default(),
        files: Files::new(scratch),
        varyings: Varyings::new(scratch),
        units: Units::new(scratch),
        constructs: List::new(scratch),
        loops: List::new(scratch),
        main: None,
        ended: false,
    };
    let mut last = header.place();
    for mut line in lines {
        last = line.place();
        translator.line(&mut line).map_err(|error| error.at(line.place()))?;
    }
    let Translator { builder, mut shader, ended: true, .. } = translator else {
        return Err(malformed!("the text stops before END").at(last));
    };
    builder.finish(&mut shader.body)?;
    Ok(shader)
}

impl Translator<'_, '_, '_> {
    fn line(&mut self, line: &mut Cursor) -> Result<()> {
        let (mut word, mut place) = (line.word()?, line.place());
        if self.ended {
            return Err(unsupported!("a subroutine, or anything else after END"));
        }
        if matches!(word, "DCL" | "IMM" | "PROPERTY") {
            if self.main.is_some() && word != "IMM" {
                return Err(malformed!("a declaration comes after an instruction"));
            }
            match word {
                "DCL" => self.declare(line)?,
                "IMM" => self.immediate(line)?,
                _ => self.property(line)?,
            }
            return line.finish();
        }
        if word.bytes().all(|byte| byte.is_ascii_digit()) {
            line.expect(b':')?;
            (word, place) = (line.word()?, line.place());
        }
        let instruction = Instruction::parse(word, place, line)?;
        self.instruction(&instruction).map_err(|error| error.at(place))
    }

    fn instruction(&mut self, instruction: &Instruction) -> Result<()> {
        if self.main.is_none() {
            self.finish_declarations()?;
            self.main = Some(self.builder.begin_block()?);
        }
        check_size(&self.builder)?;
        self.builder.set_precise(instruction.precise || self.properties.invariant);
        let known = self.alu(instruction)?
            || self.control(instruction)?
            || self.texture(instruction)?
            || self.memory(instruction)?
            || self.special(instruction)?;
        if known { Ok(()) } else { Err(unsupported!("this opcode")) }
    }

    /// Like the others of its kind, says whether it knows the opcode.
    fn control(&mut self, instruction: &Instruction) -> Result<bool> {
        match instruction.opcode {
            "IF" | "UIF" => {
                let [source] = instruction.operands()?;
                let condition = if instruction.opcode == "UIF" {
                    let word = self.read(source, 0, Kind::Integer)?;
                    alu::is_set(&mut self.builder, word)?
                } else {
                    let (number, zero) =
                        (self.read(source, 0, Kind::Float)?, self.builder.f32(0.0)?);
                    self.builder.fcmp(Comparison::Ne, number, zero)?
                };
                self.constructs.push(Construct::If)?;
                self.builder.begin_if(condition)?;
            }
            "ELSE" => self.builder.begin_else()?,
            "ENDIF" => self.close(Construct::If)?,
            "BGNLOOP" => {
                self.constructs.push(Construct::Loop)?;
                let exit = self.builder.begin_loop()?;
                self.loops.push(Loop { exit, next: self.builder.begin_block()? })?;
            }
            "ENDLOOP" => {
                self.close(Construct::Loop)?;
                self.loops.pop();
                self.builder.end()?;
            }
            "BRK" | "CONT" => {
                let innermost = self.loops.last().ok_or(malformed!("this is outside any loop"))?;
                self.builder.break_to(if instruction.opcode == "BRK" {
                    innermost.exit
                } else {
                    innermost.next
                })?;
            }
            "RET" => self.main.map_or(Ok(()), |main| self.builder.break_to(main))?,
            "END" if self.constructs.is_empty() => {
                self.ended = true;
                self.builder.end()?;
                self.finish_outputs()?;
            }
            "END" => return Err(malformed!("an if or a loop is still open")),
            "NOP" => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn close(&mut self, construct: Construct) -> Result<()> {
        if self.constructs.pop() != Some(construct) {
            return Err(malformed!("this does not close the innermost if or loop"));
        }
        self.builder.end()
    }

    fn check_stage(&self, op: Op) -> Result<()> {
        match fits_stage(op, self.shader.stage) {
            true => Ok(()),
            false => Err(malformed!("this stage has no such operation, input or output")),
        }
    }

    /// Adds an instruction that only some stages have.
    fn emit(&mut self, op: Op, args: &[Value]) -> Result<Value> {
        self.check_stage(op)?;
        Ok(self.builder.emit(op, args)?)
    }

    fn is_stage(&self, stage: Stage) -> bool {
        self.shader.stage == stage
    }
}

/// Blames an operand, or whatever else has a place, for an error.
fn at(place: usize) -> impl Fn(Failure) -> Failure {
    move |error| error.at(place)
}
