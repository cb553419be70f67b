//! Sample positions, where the driver keeps no table of them.

use super::expand;
use crate::error::{Result, require, unsupported};
use crate::interface::{Attribute, Interpolation, SystemValue};
use crate::ir::{Family, Folding, Location, Op, Rounding, Shader};
use crate::storage::Storage;

/// The shaded sample lies at the fraction of the fragment's position. Any other is left to a chip that
/// `finds_others`, or else refused.
pub fn locate_own_sample(
    shader: &mut Shader<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
    finds_others: bool,
) -> Result<()> {
    const OTHER_SAMPLE: &str = "the position of a sample other than gl_SampleID, as in \
        interpolateAtSample: the ABI's driver has no table of sample positions";
    let (lacks, per_sample) =
        (|op, _| matches!(op, Op::SamplePosition(_)), shader.modes.per_sample);
    expand(shader, storage, folding, Family::UncommonAttribute, &lacks, &|b, op, args| {
        let is_own = per_sample && b.body().op(args[0]) == Op::System(SystemValue::SampleIndex);
        if !is_own {
            require(finds_others, unsupported!(OTHER_SAMPLE))?;
            return Ok(b.emit(op, args)?);
        }
        let Op::SamplePosition(axis) = op else { return Ok(args[0]) };
        let attribute = Attribute::POSITION.offset(axis as u32).unwrap_or(Attribute::POSITION);
        let (mode, at) = (Interpolation::Linear, Location::Sample);
        let position = b.emit(Op::Interpolate { attribute, mode, at }, &[])?;
        let corner = b.emit(Op::FRound(Rounding::Down), &[position])?;
        Ok(b.fsub(position, corner)?)
    })
}
