//! Refuses the fixed-function features that the chip or the driver lacks, which no code can replace.

use crate::chip::capabilities::has_viewport_masks;
use crate::error::{Result, lacks, require, unsupported};
use crate::interface::{Attribute, Stage};
use crate::ir::{Op, Shader};
use crate::options::Options;

pub fn check_support(shader: &Shader<'_>, options: &Options<'_>) -> Result<()> {
    let (modes, abi) = (&shader.modes, options.abi);
    if matches!(shader.stage, Stage::Fragment | Stage::Compute) {
        return Ok(());
    }
    if !has_viewport_masks(options.target) {
        let writes_mask = shader.body.ops().any(|op| op == Op::Output(Attribute::VIEWPORT_MASK));
        require(!modes.layer_viewport_relative, lacks!("viewport-relative layers"))?;
        require(!writes_mask, lacks!("viewport masks"))?;
    }
    if !abi.cull_distances && modes.cull_distances > 0 {
        const WHAT: &str = "cull distances, which the ABI's driver would take for clip distances";
        require(!modes.culls(shader.stage, shader.usage().outputs), unsupported!(WHAT))?;
    }
    require(
        abi.transform_feedback || shader.captures.is_empty() && options.stream_outputs.is_empty(),
        unsupported!("transform feedback, which the ABI's driver lacks"),
    )
}
