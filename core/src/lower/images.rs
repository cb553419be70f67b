//! Converts a loaded texel from its format in code, for chips whose image loads give only bytes.

use crate::error::{Result, unsupported};
use crate::interface::{Channel, ImageFormat};
use crate::ir::{
    Body, Builder, Built, Family, Folding, ImageOp, Number, Op, Shader, Sign, Value, rewrite,
};
use crate::storage::Storage;

const ALPHA: usize = 3;
/// The bits of a half below its sign. The smaller floats have no sign, and a shorter fraction.
const HALF_MAGNITUDE_BITS: u32 = 15;

pub fn unpack_image_loads(
    shader: &mut Shader<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
) -> Result<()> {
    let converts = |op| matches!(op, Op::Image { op: ImageOp::Load, .. });
    if !shader.body.may_have(Family::ImageOrAtomic) || !shader.body.ops().any(converts) {
        return Ok(());
    }
    let resources = &shader.resources;
    let format_of = |body: &Body, load: Value| {
        let format = if let Op::Resource(id) = body.op(body.args(load)[0]) {
            resources[id].format
        } else {
            None
        };
        format.ok_or(unsupported!("a load from an image with no declared format, on this chip"))
    };
    rewrite(&mut shader.body, storage, folding, |rewriter| {
        let old = rewriter.old;
        rewriter.replace_each(|b, value, args| match (old.op(value), old.args(value)) {
            (Op::Image { op: ImageOp::Load, shape, cache }, _) => {
                Ok(Some(b.emit(Op::Image { op: ImageOp::LoadPacked, shape, cache }, args)?))
            }
            (Op::Extract(component), &[load]) if converts(old.op(load)) => {
                b.set_precise(true);
                Ok(Some(unpack(b, args[0], format_of(old, load)?, component.into())?))
            }
            _ => Ok(None),
        })
    })
}

fn unpack(b: &mut Builder, packed: Value, format: ImageFormat, component: usize) -> Built {
    let (channel, widths) = (format.channel(), format.widths());
    let stored =
        if format == ImageFormat::Bgra8 && component < ALPHA { 2 - component } else { component };
    let Some(&width) = widths.get(stored) else {
        let is_integer = matches!(channel, Channel::Unsigned | Channel::Signed);
        return b.u32(u32::from(component == ALPHA) * if is_integer { 1 } else { 1f32.to_bits() });
    };
    let position: u32 = widths[..stored].iter().sum();
    let word = b.emit(Op::Extract((position / 32) as u8), &[packed])?;
    if width == 32 {
        return Ok(word);
    }
    let sign = if matches!(channel, Channel::Signed | Channel::Snorm) {
        Sign::Signed
    } else {
        Sign::Unsigned
    };
    let bounds = [word, b.u32(position % 32)?, b.u32(width)?];
    let field = b.emit(Op::BitExtract(sign), &bounds)?;
    match channel {
        Channel::Unsigned | Channel::Signed => Ok(field),
        Channel::Unorm => normalize(b, field, width),
        Channel::Snorm => {
            normalize(b, field, width - 1).and_then(|ratio| b.with_float(Op::FMax, ratio, -1.0))
        }
        Channel::Float => {
            let half =
                b.with_integer(Op::Shl, field, HALF_MAGNITUDE_BITS.saturating_sub(width).into())?;
            b.convert(Number::F16, Number::F32, half)
        }
    }
}

/// Divides by the largest number of this width. One correction makes the quotient the nearest.
fn normalize(b: &mut Builder, field: Value, width: u32) -> Built {
    let most = ((1u32 << width) - 1) as f32;
    let (number, inverse, negated) =
        (b.convert(Number::S32, Number::F32, field)?, b.f32(most.recip())?, b.f32(-most)?);
    let estimate = b.fmul(number, inverse)?;
    let rest = b.ffma(estimate, negated, number)?;
    b.ffma(rest, inverse, estimate)
}
