//! Passes the tessellator's settings from a control shader to its evaluation shader.
//!
//! Direct3D declares them in the first of those, and SPIR-V in either, but deko3d looks only in the second.

use crate::interface::{Domain, Modes, Stage, Tessellator};
use crate::ir::Shader;
use crate::options::Options;

/// Before an evaluation shader's code is read, since its coordinates depend on the domain.
pub fn inherit(shader: &mut Shader, options: &Options) {
    let offered = options.previous_stage.map(|control| control.linkage.tessellator);
    if let Some(Tessellator::Offered { domain, spacing, winding, point_mode }) = offered
        && shader.stage == Stage::TessEvaluation
    {
        let modes = &mut shader.modes;
        modes.domain = modes.domain.or(domain);
        modes.spacing = modes.spacing.or(spacing);
        modes.winding = modes.winding.or(winding);
        modes.point_mode |= point_mode;
    }
}

/// Notes what a finished shader offers, or lacks.
pub fn conclude(shader: &mut Shader, options: &Options) {
    let Modes { domain, spacing, winding, point_mode, .. } = shader.modes;
    let needs_winding = !point_mode && domain != Some(Domain::Isolines);
    let is_incomplete = spacing.is_none() || needs_winding && winding.is_none();
    shader.linkage.tessellator = match shader.stage {
        Stage::TessControl => Tessellator::Offered { domain, spacing, winding, point_mode },
        Stage::TessEvaluation if is_incomplete && options.previous_stage.is_none() => {
            Tessellator::Unknown
        }
        _ => Tessellator::InModes,
    };
}
