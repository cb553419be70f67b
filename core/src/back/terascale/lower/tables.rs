//! Keeps constant tables in registers for GX2, which binds no data for a program.
//!
//! Those that do not fit become uniforms, which the application must upload.

use crate::back::terascale::supplied::VECTOR_BYTES;
use crate::error::Result;
use crate::ir::{Cache, Folding, Op, Shader, rewrite};
use crate::storage::{List, Storage};

/// Sets these arrays' ids apart from those of the front end. Only IR text can have such ids.
const TABLE_ID: u32 = 1 << 31;

pub fn may_fit_registers(shader: &Shader, registers: u32) -> bool {
    (1..(registers * VECTOR_BYTES) as usize).contains(&shader.data.len())
        && shader.body.ops().all(|op| table_of(op).is_none())
}

/// The shader keeps its data, in case [`from_arrays`] needs it.
pub fn to_arrays(shader: &mut Shader, storage: &mut Storage, folding: Folding) -> Result<()> {
    let data = &shader.data[..];
    let array = |start: u32, bytes| Op::Array { id: TABLE_ID | start, bytes };
    rewrite(&mut shader.body, storage, folding.min(Folding::Exact), |rewriter| {
        let (old, mut filled) = (rewriter.old, List::new(rewriter.scratch));
        let zero = rewriter.builder.u32(0)?;
        for op in old.ops() {
            if let Op::Table { start, bytes } = op
                && !filled.contains(&start)
            {
                filled.push(start)?;
                let handle = rewriter.builder.emit(array(start, bytes), &[])?;
                let words = data.get(start as usize..).unwrap_or_default().as_chunks().0;
                for (offset, &word) in (0..bytes.get()).step_by(4).zip(words) {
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
    })
}

fn table_of(op: Op) -> Option<Op> {
    let Op::Array { id, bytes } = op else { return None };
    let start = id.checked_sub(TABLE_ID)?;
    Some(Op::Table { start, bytes })
}

/// Undoes [`to_arrays`].
pub fn from_arrays(shader: &mut Shader, storage: &mut Storage, folding: Folding) -> Result<()> {
    rewrite(&mut shader.body, storage, folding.min(Folding::Exact), |rewriter| {
        let old = rewriter.old;
        rewriter.replace_each(|builder, value, args| {
            let is_table = |handle| matches!(builder.body().op(handle), Op::Table { .. });
            Ok(match old.op(value) {
                Op::Store { .. } if is_table(args[0]) => Some(args[0]),
                Op::Load { offset, .. } if is_table(args[0]) => {
                    let load = Op::Load { offset, cache: Cache::Constant };
                    Some(builder.emit_typed(load, old.ty(value), args)?)
                }
                op => table_of(op).map(|table| builder.emit(table, &[])).transpose()?,
            })
        })
    })
}
