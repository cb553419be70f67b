//! Gives a tessellation control invocation private copies of the outputs that it reads back.

use crate::error::Result;
use crate::interface::{Attribute, SystemValue};
use crate::ir::{Body, Folding, Op, Shader, Type, Value, rewrite};
use crate::storage::Storage;

/// No other invocation can write its vertex, so a copy is never stale.
pub fn copy_own_outputs(
    shader: &mut Shader<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
) -> Result<()> {
    let reads_own = |body: &Body, value: Value| {
        matches!(body.op(value), Op::ReadOutput(attribute) if !attribute.is_per_patch())
            && body.op(body.args(value)[0]) == Op::System(SystemValue::InvocationId)
    };
    if !shader.body.values().any(|value| reads_own(&shader.body, value)) {
        return Ok(());
    }
    rewrite(&mut shader.body, storage, folding, |rewriter| {
        let (old, copies) = (rewriter.old, rewriter.builder.next_variable());
        (0..Attribute::COUNT).try_for_each(|_| rewriter.builder.variable(Type::B32).map(drop))?;
        rewriter.replace_each(|b, value, args| {
            Ok(match old.op(value) {
                Op::Output(attribute) if !attribute.is_per_patch() => {
                    b.write(copies.offset(attribute.index()), args[0]).map(|()| None)?
                }
                Op::ReadOutput(attribute) if reads_own(old, value) => {
                    Some(b.read(copies.offset(attribute.index()))?)
                }
                _ => None,
            })
        })
    })
}
