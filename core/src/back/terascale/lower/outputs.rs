//! Brings the writes of outputs to where they are exported: the end of the program, or each emit.
//!
//! The hardware has no way for some lanes to stop, so a halt becomes a break to the end.

use crate::error::Result;
use crate::interface::{Attribute, Stage};
use crate::ir::{Builder, Folding, Op, Shader, Type, Variable, rewrite};
use crate::storage::{List, Storage};

/// Whether some output is written in another block than the one that exports it.
pub fn are_scattered(shader: &Shader) -> bool {
    let (body, mut depth) = (&shader.body, 0u32);
    if body.regions().is_empty() && shader.stage != Stage::Geometry {
        return false;
    }
    body.ops().any(|op| {
        match op {
            Op::If(_) | Op::Block(_) | Op::Loop(_) => depth += 1,
            Op::End(_) => depth -= 1,
            _ => {}
        }
        matches!(op, Op::Output(_)) && (depth > 0 || shader.stage == Stage::Geometry)
    })
}

pub fn gather(shader: &mut Shader, storage: &mut Storage, folding: Folding) -> Result<()> {
    let (written, emits) = (shader.usage().outputs, shader.stage == Stage::Geometry);
    rewrite(&mut shader.body, storage, folding, |rewriter| {
        let mut outputs = List::new(rewriter.scratch);
        for attribute in written.iter() {
            outputs.push((attribute, rewriter.builder.variable(Type::B32)?))?;
        }
        let whole = rewriter.builder.begin_block()?;
        for value in rewriter.old.values() {
            match rewriter.old.op(value) {
                Op::Output(attribute) => {
                    let new = rewriter.get(rewriter.old.args(value)[0]);
                    let found = outputs.partition_point(|&(other, _)| other < attribute);
                    rewriter.builder.write(outputs[found].1, new)?;
                }
                Op::Emit(_) => {
                    write_out(&mut rewriter.builder, &outputs)?;
                    rewriter.copy(value)?;
                }
                Op::Halt => rewriter.builder.break_to(whole)?,
                _ => rewriter.copy(value)?,
            }
        }
        rewriter.builder.end()?;
        if emits { Ok(()) } else { write_out(&mut rewriter.builder, &outputs) }
    })
}

/// A control shader writes its outputs where it stands, since other invocations read them. Any of them may
/// write a level, so all meet before the first hands the levels to the tessellator.
pub fn meet_at_the_end(shader: &mut Shader, storage: &mut Storage, folding: Folding) -> Result<()> {
    let is_alone = shader.modes.output_vertices <= 1;
    rewrite(&mut shader.body, storage, folding, |rewriter| {
        let whole = rewriter.builder.begin_block()?;
        for value in rewriter.old.values() {
            match rewriter.old.op(value) {
                Op::Halt => rewriter.builder.break_to(whole)?,
                _ => rewriter.copy(value)?,
            }
        }
        rewriter.builder.end()?;
        if !is_alone {
            rewriter.builder.emit(Op::Barrier, &[])?;
        }
        Ok(())
    })
}

/// Cemu declares a block for what a vertex shader writes to the ring, and GLSL has no empty blocks.
pub fn write_a_position(
    shader: &mut Shader,
    storage: &mut Storage,
    folding: Folding,
) -> Result<()> {
    rewrite(&mut shader.body, storage, folding, |rewriter| {
        let zero = rewriter.builder.u32(0)?;
        rewriter.builder.emit(Op::Output(Attribute::POSITION), &[zero])?;
        rewriter.refold()
    })
}

fn write_out(builder: &mut Builder, outputs: &[(Attribute, Variable)]) -> Result<()> {
    for &(attribute, variable) in outputs {
        let value = builder.read(variable)?;
        builder.emit(Op::Output(attribute), &[value])?;
    }
    Ok(())
}
