//! Reads TGSI, the text that Mesa's Gallium drivers dump, into the IR.
//!
//! Each channel of a temporary is a variable of the builder, so one pass over the lines gives SSA.

mod alu;
mod control;
mod declarations;
mod driver;
mod memory;
mod products;
mod registers;
mod resources;
mod sample;
mod semantics;
mod special;
mod syntax;
mod texture;
mod varyings;

use crate::error::{Error, Failure, Place, Result, malformed, unsupported};
use crate::front::shared::Request;
use crate::front::shared::flow::Flow;
use crate::front::shared::limits::check_length;
use crate::front::shared::operands;
use crate::interface::Stage;
use crate::ir::{Builder, Op, Shader, Value};
use crate::storage::Storage;
use declarations::Properties;
use driver::Supplied;
use registers::Files;
use resources::Units;
use syntax::{Cursor, Instruction, Lines};
use varyings::Varyings;

struct Translator<'r, 'f, 's> {
    request: &'r Request<'r>,
    shader: Shader<'s>,
    builder: Builder<'f>,
    properties: Properties,
    files: Files<'f>,
    varyings: Varyings<'f>,
    units: Units<'f>,
    supplied: Supplied,
    flow: Flow<'f>,
    /// The lines that come next.
    lines: Lines<'r>,
    ended: bool,
}

pub fn read<'s>(
    input: &[u8],
    request: &Request<'_>,
    storage: &mut Storage<'s>,
) -> Result<Shader<'s>, Error> {
    check_length(input)?;
    let text = input.strip_prefix("\u{feff}".as_bytes()).unwrap_or(input);
    let mut indexed_temporaries = None;
    let mut outcome = translate(text, request, storage, &mut indexed_temporaries);
    if indexed_temporaries.is_some() {
        outcome = translate(text, request, storage, &mut indexed_temporaries);
    }
    outcome.map_err(|failure| failure.locate(|offset| Place::in_text(text, offset)))
}

/// An index that can reach any temporary ends the first reading, and sets `indexed_temporaries` to their
/// count. The second then keeps them all in one array.
fn translate<'s>(
    text: &[u8],
    request: &Request<'_>,
    storage: &mut Storage<'s>,
    indexed_temporaries: &mut Option<u32>,
) -> Result<Shader<'s>> {
    let mut lines = Lines::new(text);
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
        files: Files::new(scratch, *indexed_temporaries),
        varyings: Varyings::new(scratch),
        units: Units::new(scratch, request.options),
        supplied: Supplied::default(),
        flow: Flow::new(scratch),
        lines,
        ended: false,
    };
    let mut last = header.place();
    while let Some(mut line) = translator.lines.next() {
        last = line.place();
        let outcome = translator.line(&mut line);
        *indexed_temporaries = translator.files.indexed_temporaries;
        outcome.map_err(|error| error.at(line.place()))?;
    }
    let Translator { builder, mut shader, ended: true, .. } = translator else {
        return Err(malformed!("the text stops before END").at(last));
    };
    builder.finish(&mut shader.body)?;
    Ok(shader)
}

impl Translator<'_, '_, '_> {
    fn line(&mut self, line: &mut Cursor) -> Result<()> {
        self.flow.step(&self.builder, line.weight())?;
        let (word, place) = line.opcode()?;
        if self.ended {
            if word != "BGNSUB" {
                return Err(malformed!("only subroutines can follow END"));
            }
            return Instruction::parse(word, place, line).and_then(|_| self.skip_subroutine());
        }
        if matches!(word, "DCL" | "IMM" | "PROPERTY") {
            if self.flow.is_in_subroutine() {
                return Err(malformed!("a declaration is in a subroutine"));
            }
            if self.flow.is_open() && word != "IMM" {
                return Err(malformed!("a declaration comes after an instruction"));
            }
            match word {
                "DCL" => self.declare(line)?,
                "IMM" => self.immediate(line)?,
                _ => self.property(line)?,
            }
            return line.finish();
        }
        let instruction = Instruction::parse(word, place, line)?;
        self.instruction(&instruction).map_err(|error| error.at(place))
    }

    fn instruction(&mut self, instruction: &Instruction) -> Result<()> {
        if !self.flow.is_open() {
            self.finish_declarations()?;
            self.flow.begin_main(&mut self.builder)?;
        }
        self.builder.set_precise(instruction.precise || self.properties.invariant);
        let known = self.zero_wins(instruction)?
            || self.alu(instruction)?
            || self.control(instruction)?
            || self.texture(instruction)?
            || self.sample(instruction)?
            || self.memory(instruction)?
            || self.special(instruction)?;
        if known { Ok(()) } else { Err(unsupported!("this opcode")) }
    }

    fn check_stage(&self, op: Op) -> Result<()> {
        operands::check_stage(op, self.shader.stage)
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
