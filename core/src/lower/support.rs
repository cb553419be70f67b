//! Refuses what no code can replace: fixed-function features that the chip or the driver lacks, and misaligned accesses.

use crate::chip::capabilities::{has_float_modes, has_viewport_masks};
use crate::error::{Result, lacks, require, unsupported};
use crate::interface::{Attribute, FloatControl, Stage};
use crate::ir::{Body, Family, Op, Shader};
use crate::options::Options;

pub fn check_support(shader: &Shader<'_>, options: &Options<'_>) -> Result<()> {
    let (modes, abi) = (&shader.modes, options.abi);
    for &control in FloatControl::ALL.iter().filter(|&&it| modes.float_controls.has(it)) {
        let is_in_instructions =
            options.target.isa.is_nvidia() && control != FloatControl::FlushDenormals64;
        let lacking = match control {
            FloatControl::KeepDenormals32 => lacks!("32-bit denormals"),
            FloatControl::FlushDenormals64 => lacks!("flushing of 64-bit denormals"),
            FloatControl::Truncate32 | FloatControl::Truncate64 => lacks!("rounding towards zero"),
        };
        require(has_float_modes(options.target) || is_in_instructions, lacking)?;
    }
    check_alignment(&shader.body)?;
    if matches!(shader.stage, Stage::Fragment | Stage::Compute) {
        return Ok(());
    }
    if !has_viewport_masks(options.target) {
        let writes_mask = shader.body.may_have(Family::UncommonAttribute)
            && shader.body.ops().any(|op| op == Op::Output(Attribute::VIEWPORT_MASK));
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

/// Folding can show an address that was not known when the input was read.
fn check_alignment(body: &Body) -> Result<()> {
    if ![Family::OddOffset, Family::Wide, Family::ImageOrAtomic]
        .into_iter()
        .any(|it| body.may_have(it))
    {
        return Ok(());
    }
    body.values().try_for_each(|value| match body.op(value) {
        Op::Load { offset, .. } | Op::Store { offset, .. } | Op::Atomic { offset, .. } => body
            .check_alignment(body.args(value)[1], offset, body.accessed_type(value))
            .map_err(|failure| failure.at(value.index())),
        _ => Ok(()),
    })
}
