//! What emulators need before a tessellation control invocation can use its own outputs.

use crate::error::Result;
use crate::interface::{Attribute, SystemValue};
use crate::ir::{Body, Comparison, Folding, Op, Shader, Sign, Type, Value, rewrite};
use crate::storage::Storage;

/// Keeps private copies of those that it reads back. No other invocation can write its vertex, so a
/// copy is never stale.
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

/// Starts a shader that writes a vertex, but never reads its invocation's number, with a test of that
/// number which no invocation fails.
pub fn depend_on_invocation(
    shader: &mut Shader<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
) -> Result<()> {
    const INVOCATION: Op = Op::System(SystemValue::InvocationId);
    let writes_vertex = |op| matches!(op, Op::Output(attribute) if !attribute.is_per_patch());
    if shader.body.ops().any(|op| op == INVOCATION) || !shader.body.ops().any(writes_vertex) {
        return Ok(());
    }
    let vertices = shader.modes.output_vertices;
    rewrite(&mut shader.body, storage, folding, |rewriter| {
        let b = &mut rewriter.builder;
        let invocation = b.emit(INVOCATION, &[])?;
        let is_beyond =
            b.with_integer(Op::ICmp(Comparison::Ge, Sign::Unsigned), invocation, vertices.into())?;
        b.begin_if(is_beyond)?;
        b.halt()?;
        b.end()?;
        rewriter.replace_each(|_, _, _| Ok(None))
    })
}
