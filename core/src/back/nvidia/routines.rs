//! Builds the routines that shaders call, through the same IR and back end as the shaders.

use super::machine::Routine;
use crate::error::{Result, internal};
use crate::interface::{Attribute, Stage};
use crate::ir::{Builder, Denormals, Family, Folding, Op, Shader, Type, Value};
use crate::lower;
use crate::storage::Storage;

/// More than any routine has instructions.
const EXPECTED_SIZE: usize = 256;

impl Routine {
    pub fn is_called_by(self, shader: &Shader) -> bool {
        let op = match self {
            Self::Divide => Op::FDiv,
            Self::SquareRoot => Op::FSqrt,
        };
        shader.body.may_have(Family::Wide)
            && shader.body.insts().iter().any(|inst| inst.ty == Type::B64 && inst.op == op)
    }

    /// Its inputs are the words of its parameters, and its outputs those of its result.
    pub fn build<'s>(self, storage: &mut Storage<'s>) -> Result<Shader<'s>> {
        let mut shader = Shader::new(storage.arena(), Stage::Compute, Denormals::Keep);
        let frame = storage.frame();
        let mut builder =
            Builder::new(frame.arena(), Folding::Exact, Denormals::Keep, EXPECTED_SIZE);
        builder.set_precise(true);
        let (x, y) = (parameter(&mut builder, 0)?, parameter(&mut builder, 1)?);
        let result = match self {
            Self::Divide => lower::double::divide(&mut builder, x, y)?,
            Self::SquareRoot => lower::double::square_root(&mut builder, x)?,
        };
        for (index, half) in [builder.low(result)?, builder.high(result)?].into_iter().enumerate() {
            builder.emit(Op::Output(word(index)?), &[half])?;
        }
        builder.finish(&mut shader.body)?;
        drop(frame);
        lower::lower_int64(&mut shader, storage, Folding::Exact)?;
        Ok(shader)
    }
}

fn word(index: usize) -> Result<Attribute> {
    Attribute::from_index(index).ok_or(internal!("a routine has too many parameters"))
}

fn parameter(builder: &mut Builder, index: usize) -> Result<Value> {
    let vertex = builder.u32(0)?;
    let low = builder.emit(Op::Input(word(2 * index)?), &[vertex])?;
    let high = builder.emit(Op::Input(word(2 * index + 1)?), &[vertex])?;
    Ok(builder.pack(low, high)?)
}
