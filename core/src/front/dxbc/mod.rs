//! Reads Direct3D's bytecode, of shader models 4.0 to 5.0, into the IR.
//!
//! The signatures say what each input and output register is, and the declarations make the resources.
//! Each channel of a register is a variable of the builder, so one pass over the code gives SSA. Where
//! Direct3D defines what the IR leaves open, the test for it is written out here.

mod alu;
mod constants;
mod container;
mod control;
mod declarations;
mod definitions;
mod hull;
mod memory;
mod opcodes;
mod queries;
mod registers;
mod resources;
mod signature;
mod special;
mod system;
mod texture;
mod tokens;
mod varyings;

use crate::error::{Error, Place, Result, malformed};
use crate::front::shared::Request;
use crate::front::shared::flow::Flow;
use crate::front::shared::limits::check_modes;
use crate::front::shared::operands;
use crate::front::shared::tessellator;
use crate::interface::{Primitive, Stage};
use crate::ir::{Builder, Op, Shader, Value};
use crate::storage::{Arena, Storage};
use container::Container;
use hull::Phase;
use registers::Registers;
use resources::Bound;
use tokens::{Instruction, Tokens};
use varyings::Varyings;

/// `'i` is the lifetime of the request and the input, `'f` that of the scratch memory, and `'s` that of the result.
struct Translator<'i, 'f, 's> {
    request: &'i Request<'i>,
    container: Container<'i>,
    code: Tokens<'i>,
    /// The instructions that are still to be read.
    ahead: Tokens<'i>,
    lasting: Arena<'s>,
    shader: Shader<'s>,
    builder: Builder<'f>,
    flow: Flow<'f>,
    registers: Registers<'i, 'f>,
    varyings: Varyings<'f>,
    bound: Bound<'f>,
    phase: Phase,
    /// Without this leave, all arithmetic is precise.
    allows_refactoring: bool,
}

pub fn read<'s>(
    input: &[u8],
    request: &Request<'_>,
    storage: &mut Storage<'s>,
) -> Result<Shader<'s>, Error> {
    let mut shader =
        translate(input, request, storage).map_err(|failure| failure.locate(Place::Byte))?;
    tessellator::conclude(&mut shader, request.options);
    Ok(shader)
}

fn translate<'s>(
    input: &[u8],
    request: &Request<'_>,
    storage: &mut Storage<'s>,
) -> Result<Shader<'s>> {
    let container = Container::parse(input)?;
    let (stage, code) = Tokens::program(container.code)?;
    let lasting = storage.arena();
    let frame = storage.frame();
    let scratch = frame.arena();
    let expected = code.bytes().len() / 6 + 64;
    let mut builder = Builder::new(scratch, request.folding, request.denormals, expected);
    let mut translator = Translator {
        request,
        container,
        code,
        ahead: code,
        lasting,
        shader: Shader::new(lasting, stage, request.denormals),
        varyings: Varyings::new(scratch, &mut builder)?,
        builder,
        flow: Flow::new(scratch),
        registers: Registers::new(scratch),
        bound: Bound::new(scratch),
        phase: Phase::default(),
        allows_refactoring: false,
    };
    translator.program()?;
    let Translator { builder, mut shader, .. } = translator;
    builder.finish(&mut shader.body)?;
    Ok(shader)
}

impl Translator<'_, '_, '_> {
    fn program(&mut self) -> Result<()> {
        self.read_signatures()?;
        self.find_subroutines()?;
        self.declarations()?;
        if self.is_stage(Stage::TessControl) {
            return self.hull_phases();
        }
        tessellator::inherit(&mut self.shader, self.request.options);
        if self.is_stage(Stage::Geometry) {
            // vkd3d declares none for a shader without a stream.
            self.shader.modes.output_primitive.get_or_insert(Primitive::Points);
        }
        check_modes(self.shader.stage, &mut self.shader.modes)?;
        self.main_function()?;
        if self.is_stage(Stage::Geometry) { Ok(()) } else { self.store_outputs(0) }
    }

    /// Each of these says whether it knows the opcode.
    fn instruction(&mut self, instruction: &Instruction) -> Result<()> {
        let is_precise = !self.allows_refactoring || instruction.head.precise_channels() != 0;
        self.builder.set_precise(is_precise);
        let known = self.alu(instruction)?
            || self.control(instruction)?
            || self.texture(instruction)?
            || self.query(instruction)?
            || self.memory(instruction)?
            || self.special(instruction)?;
        if known { Ok(()) } else { Err(malformed!("this opcode cannot stand among the code")) }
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

/// A name that outlasts the input.
fn keep_name<'s>(lasting: Arena<'s>, name: &str, suffix: &str) -> Result<&'s str> {
    let kept = lasting.slice(name.len() + suffix.len(), 0)?;
    kept.iter_mut().zip(name.bytes().chain(suffix.bytes())).for_each(|(to, byte)| *to = byte);
    Ok(str::from_utf8(kept).unwrap_or_default())
}
