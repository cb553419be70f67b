//! Moves every output to the end of the shader, for stages whose results leave all at once.

use crate::error::Result;
use crate::interface::{Attribute, AttributeSet};
use crate::ir::{Folding, Op, Shader, Type, rewrite};
use crate::storage::Storage;

pub fn sink_outputs(
    shader: &mut Shader<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
) -> Result<()> {
    let body = &shader.body;
    let last_end = body.regions().iter().map(|region| region.end.index()).max();
    if !body.ops().take(last_end.unwrap_or(0)).any(|op| matches!(op, Op::Output(_))) {
        return Ok(());
    }
    rewrite(&mut shader.body, storage, folding, |rewriter| {
        let old = rewriter.old;
        let variables = rewriter.builder.variables(Type::B32, Attribute::COUNT as u32)?;
        let mut written = AttributeSet::default();
        rewriter.replace_each(|builder, value, args| {
            let Op::Output(attribute) = old.op(value) else { return Ok(None) };
            written.insert(attribute);
            builder.write(variables.offset(attribute.index()), args[0])?;
            Ok(Some(args[0]))
        })?;
        for attribute in written.iter() {
            let value = rewriter.builder.read(variables.offset(attribute.index()))?;
            rewriter.builder.emit(Op::Output(attribute), &[value])?;
        }
        Ok(())
    })
}
