//! The primitive ID for a fragment shader that has no geometry shader before it.
//!
//! The rasteriser has none to give, so the program before it passes it on as a parameter (Mesa's `as_gs_a`).

use crate::error::Result;
use crate::interface::{Attribute, SystemValue};
use crate::ir::{Folding, Op, Shader, rewrite};
use crate::storage::Storage;

pub fn export(shader: &mut Shader<'_>, storage: &mut Storage<'_>, folding: Folding) -> Result<()> {
    rewrite(&mut shader.body, storage, folding, |rewriter| {
        // It comes first, since a lane may halt before the end.
        let id = rewriter.builder.emit(Op::System(SystemValue::PrimitiveId), &[])?;
        rewriter.builder.emit(Op::Output(Attribute::PRIMITIVE_ID), &[id])?;
        rewriter.refold()
    })
}
