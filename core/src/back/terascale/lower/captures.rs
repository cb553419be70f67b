//! Stream outputs that the caller asks for, which replace the shader's own.

use crate::error::{Failure, Result, malformed};
use crate::interface::{Capture, FEEDBACK_BUFFERS};
use crate::ir::Shader;
use crate::options::{Options, StreamOutput};

pub const OUT_OF_RANGE: Failure =
    malformed!("a stream output's place or components are out of range");

/// They become the shader's captures, so that its reflection tells a driver of them too.
pub fn adopt(shader: &mut Shader, options: &Options) -> Result<()> {
    if options.stream_outputs.is_empty() {
        return Ok(());
    }
    shader.captures.clear();
    shader.modes.feedback_strides = [0; FEEDBACK_BUFFERS];
    for output in options.stream_outputs {
        let StreamOutput { components, stream, buffer, offset, .. } = *output;
        let words = Capture::new("", output.first().ok_or(OUT_OF_RANGE)?, components);
        shader.captures.push(Capture { stream, buffer, offset, ..words })?;
        let stride = shader.modes.feedback_strides.get_mut(buffer as usize).ok_or(OUT_OF_RANGE)?;
        *stride = offset.saturating_add(components.saturating_mul(4)).max(*stride);
    }
    Ok(())
}
