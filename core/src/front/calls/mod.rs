//! The front end for a shader that its host describes by calls.

mod flow;
mod interface;
mod op;
mod value;

use core::panic::Location;

pub use flow::{Label, Variable};
pub use interface::{Attribute, TextureShape};
pub use op::Op;
pub use value::Value;

use crate::error::{Error, Place, Result, malformed};
use crate::front::text::{Declarations, Line, operation};
use crate::interface::Stage;
use crate::ir::{self, Effect, Shader, Type, check_signature, validate};
use crate::pass::Context;
use crate::storage::List;
use flow::Arm;

pub fn read<'s>(
    stage: Stage,
    describe: impl FnOnce(&mut Builder<'s, '_>),
    context: &mut Context<'_, 's>,
) -> Result<Shader<'s>, Error> {
    const EXPECTED_INSTRUCTIONS: usize = 64;
    let (folding, denormals) = (context.folding, context.back_end.denormals);
    let (arena, frame) = (context.storage.arena(), context.storage.frame());
    let scratch = frame.arena();
    let mut builder = Builder {
        shader: Shader::new(arena, stage, denormals),
        declarations: Declarations::new(arena, scratch),
        body: ir::Builder::new(scratch, folding, denormals, EXPECTED_INSTRUCTIONS),
        open: List::new(scratch),
        arms: 0,
        arrays: 0,
        error: None,
    };
    describe(&mut builder);
    let Builder { mut shader, mut declarations, body, error, .. } = builder;
    error.map_or(Ok(()), Err)?;
    declarations.attach_members(&mut shader)?;
    body.finish(&mut shader.body)?;
    validate(&shader, scratch).map_err(|failure| failure.locate(Place::Value))?;
    Ok(shader)
}

/// The shader that [`compile`](crate::build::compile) is making. It is simplified as it grows, and every call is checked.
pub struct Builder<'s, 'f> {
    shader: Shader<'s>,
    declarations: Declarations<'s, 'f>,
    body: ir::Builder<'f>,
    open: List<'f, Arm>,
    /// How many arms and private arrays there have been.
    arms: u32,
    arrays: u32,
    error: Option<Error>,
}

impl Builder<'_, '_> {
    /// Adds an operation, and gives its result if it has one.
    #[track_caller]
    pub fn op(&mut self, op: Op, operands: &[Value]) -> Value {
        self.attempt(Value::NONE, |this| {
            let is_writable = operands.first().is_some_and(|&memory| this.is_writable(memory));
            let (inner, ty) = op.meaning(is_writable);
            this.emit(inner, ty, operands)
        })
    }

    /// Adds any operation of the IR but control flow, spelled as in the IR's text form:
    /// `"texture(gather.x, 2d)"`. This reaches those that [`Op`] does not name.
    #[track_caller]
    pub fn spelled_op(&mut self, spelling: &str, operands: &[Value]) -> Value {
        self.attempt(Value::NONE, |this| {
            let mut line = Line::new(spelling, 0);
            let op = operation(&mut line)?;
            line.finish()?;
            if op.effect() == Effect::Control {
                return Err(malformed!("control flow has methods of its own"));
            }
            this.emit(op, None, operands)
        })
    }

    /// Adds any declaration of the IR's text form: `".mode input_primitive triangles"`.
    #[track_caller]
    pub fn declare(&mut self, declaration: &str) {
        self.attempt((), |this| {
            let mut line = Line::new(declaration, 0);
            if !this.declarations.read(&mut line, &mut this.shader)? {
                return Err(malformed!("a declaration starts with a dot"));
            }
            let (controls, built) = (this.shader.modes.float_controls, this.body.body());
            if controls != built.controls && built.values().len() > 0 {
                return Err(malformed!("float controls must come before any instruction"));
            }
            this.body.set_controls(controls);
            line.finish()
        });
    }

    /// Whether the float operations that follow must round exactly as written. At first they need not.
    pub fn set_precise(&mut self, precise: bool) {
        self.body.set_precise(precise);
    }

    /// Does `work` unless an earlier call has failed, and keeps its error.
    #[track_caller]
    fn attempt<T>(&mut self, otherwise: T, work: impl FnOnce(&mut Self) -> Result<T>) -> T {
        if self.error.is_some() {
            return otherwise;
        }
        let caller = Location::caller();
        work(self).unwrap_or_else(|failure| {
            let place = Place::Text { line: caller.line(), column: caller.column() };
            self.error = Some(Error::from(failure).at(place));
            otherwise
        })
    }

    /// `ty` is for a load, whose operands do not say how wide it is.
    fn emit(&mut self, op: ir::Op, ty: Option<Type>, operands: &[Value]) -> Result<Value> {
        let mut args = ir::Args::new();
        for &operand in operands {
            let too_many = |_| malformed!("the number of operands is wrong");
            args.push(self.resolve(operand)?).map_err(too_many)?;
        }
        let body = self.body.body();
        let operand_type = |index: usize| args.get(index).map_or(Type::Void, |&arg| body.ty(arg));
        let ty = ty.unwrap_or_else(|| op.result_type(operand_type));
        // Where control cannot reach, even a handle is only a placeholder.
        if self.body.is_reachable() {
            check_signature(&self.shader, body, op, ty, &args)?;
        }
        let result = self.body.emit_typed(op, ty, &args)?;
        Ok(if ty == Type::Void { Value::NONE } else { self.scoped(result) })
    }
}
