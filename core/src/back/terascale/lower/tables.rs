//! Turns constant tables back into arrays, for GX2, which has nowhere to bind a program's data.

use crate::error::Result;
use crate::ir::{Cache, Folding, Op, Shader, rewrite};
use crate::storage::{List, Storage};

/// Sets these arrays' ids apart from those of the front end.
const TABLE_ID: u32 = 1 << 31;

pub fn to_arrays(shader: &mut Shader, storage: &mut Storage, folding: Folding) -> Result<()> {
    let data = &shader.data[..];
    let array = |start: u32, bytes| Op::Array { id: TABLE_ID | start, bytes };
    rewrite(&mut shader.body, storage, folding, |rewriter| {
        let (old, mut filled) = (rewriter.old, List::new(rewriter.scratch));
        let zero = rewriter.builder.u32(0)?;
        for op in old.ops() {
            if let Op::Table { start, bytes } = op
                && !filled.contains(&start)
            {
                filled.push(start)?;
                let handle = rewriter.builder.emit(array(start, bytes), &[])?;
                let words = data.get(start as usize..).unwrap_or_default().as_chunks().0;
                for (offset, &word) in (0..bytes).step_by(4).zip(words) {
                    let value = rewriter.builder.u32(u32::from_le_bytes(word))?;
                    rewriter
                        .builder
                        .emit(Op::Store { offset, cache: Cache::Cached }, &[handle, zero, value])?;
                }
            }
        }
        rewriter.replace_each(|builder, value, args| {
            Ok(match old.op(value) {
                Op::Table { start, bytes } => Some(builder.emit(array(start, bytes), &[])?),
                Op::Load { offset, .. }
                    if matches!(builder.body().op(args[0]), Op::Array { .. }) =>
                {
                    Some(builder.emit_typed(
                        Op::Load { offset, cache: Cache::Cached },
                        old.ty(value),
                        args,
                    )?)
                }
                _ => None,
            })
        })
    })?;
    shader.data.clear();
    Ok(())
}
