//! Stream outputs that the caller asks for, which replace the shader's own.

use crate::error::{Failure, Result, malformed};
use crate::interface::{Attribute, Capture, FEEDBACK_BUFFERS, Stage};
use crate::ir::Shader;
use crate::options::{Options, StreamOutput};

pub const OUT_OF_RANGE: Failure =
    malformed!("a stream output's place or components are out of range");

/// They become the shader's captures, so that its reflection tells a driver of them too.
pub fn adopt(shader: &mut Shader, options: &Options) -> Result<()> {
    let is_last_stage =
        shader.stage == Stage::Geometry || shader.stage == Stage::Vertex && !options.feeds_geometry;
    if options.stream_outputs.is_empty() || !is_last_stage {
        return Ok(());
    }
    shader.captures.truncate(0);
    shader.modes.feedback_strides = [0; FEEDBACK_BUFFERS];
    for &StreamOutput { location, component, components, stream, buffer, offset } in
        options.stream_outputs
    {
        let vector = location.map_or(Some(Attribute::POSITION), |at| Attribute::generic(at, 0));
        let first = vector.filter(|_| component < 4).and_then(|it| it.offset(component));
        let words = Capture::new("", first.ok_or(OUT_OF_RANGE)?, components);
        shader.captures.push(Capture { stream, buffer, offset, ..words })?;
        let stride = shader.modes.feedback_strides.get_mut(buffer as usize).ok_or(OUT_OF_RANGE)?;
        *stride = offset.saturating_add(components.saturating_mul(4)).max(*stride);
    }
    Ok(())
}
