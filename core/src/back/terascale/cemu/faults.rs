//! The constructs that Cemu gets wrong in every form that is right for the chip.

use crate::interface::{
    Attribute, Dimension, EmulatorFault, EmulatorFaults, Shape, Stage, SystemValue,
};
use crate::ir::{Body, Lod, Offsets, Op, Shader, Texture, TextureOp, Value};

/// Of the final IR, so what lowering has found a way round no longer counts.
pub fn faults(shader: &Shader, uniform_registers: bool) -> EmulatorFaults {
    let (body, mut faults) = (&shader.body, EmulatorFaults::default());
    let (mut has_arrays, mut asks_size) = (false, false);
    let (mut fetches_texels, mut names_uniform, mut fetches_uniform) = (false, false, false);
    let is_geometry = shader.stage == Stage::Geometry;
    let (mut has_cut, mut last_emit, mut loops) = (false, None, Value::new(0)..Value::new(0));
    for value in body.values() {
        let fault = match body.op(value) {
            Op::Texture(texture) => {
                fetches_texels |= texture.op == TextureOp::Fetch;
                asks_size |= texture.op == TextureOp::Size;
                of_texture(body, value, texture, &mut faults);
                continue;
            }
            Op::Loop(id) if !loops.contains(&value) => {
                loops = value..body.region(id).end;
                continue;
            }
            Op::EndPrimitive(_)
                if last_emit
                    .is_some_and(|emit| loops.contains(&emit) && loops.contains(&value)) =>
            {
                EmulatorFault::PrimitiveEnd
            }
            Op::EndPrimitive(_) => {
                has_cut = true;
                continue;
            }
            Op::Emit(_) if has_cut => EmulatorFault::PrimitiveEnd,
            Op::Emit(_) => {
                last_emit = Some(value);
                continue;
            }
            Op::Load { .. }
                if matches!(body.op(body.args(value)[0]), Op::Resource(_) | Op::Table { .. }) =>
            {
                let is_operand = uniform_registers || body.constant(body.args(value)[1]).is_some();
                *if is_operand { &mut names_uniform } else { &mut fetches_uniform } = true;
                continue;
            }
            Op::Array { .. } => {
                has_arrays = true;
                continue;
            }
            Op::Input(_) if is_geometry && body.constant(body.args(value)[0]) != Some(0) => {
                EmulatorFault::GeometryInputs
            }
            Op::Output(output)
                if (Attribute::DISTANCE..Attribute::POINT_COORD).contains(&output) =>
            {
                EmulatorFault::ClipDistances
            }
            Op::Output(Attribute::LAYER | Attribute::VIEWPORT | Attribute::SAMPLE_MASK)
            | Op::System(SystemValue::SampleMask | SystemValue::SampleIndex)
            | Op::System(SystemValue::Helper | SystemValue::PrimitiveId) => EmulatorFault::BuiltIns,
            _ => continue,
        };
        faults.insert(fault);
    }
    // With an indexed write Cemu's registers are one array, but a size still goes to a plain variable.
    if has_arrays && asks_size {
        faults.insert(EmulatorFault::TextureQuery);
    }
    // Before the pixel stage, Cemu declares a fetch's scale only in its block of uniform operands.
    if fetches_texels && shader.stage != Stage::Fragment && (fetches_uniform || !names_uniform) {
        faults.insert(EmulatorFault::TexelFetch);
    }
    faults
}

fn of_texture(body: &Body, value: Value, texture: Texture, faults: &mut EmulatorFaults) {
    use Dimension::{Buffer, Cube, D1, D2, D3, Rect};
    let Texture { op, shape: Shape { dimension, arrayed, multisampled }, compare, .. } = texture;
    let level = texture.split(body.args(value)).and_then(|args| args.level);
    let has_level = level.is_some_and(|level| body.constant(level) != Some(0));
    let mut note = |fault, applies: bool| {
        if applies {
            faults.insert(fault);
        }
    };
    match op {
        TextureOp::Sample(lod) => {
            let is_plain = dimension == D2 && !arrayed && texture.offsets == Offsets::None;
            note(EmulatorFault::TextureBias, lod == Lod::Bias && has_level);
            note(EmulatorFault::GradientsOrOffsets, lod == Lod::Gradient && !is_plain);
            let compares_wrongly =
                dimension == Cube || lod == Lod::Explicit && (has_level || arrayed);
            note(
                EmulatorFault::TextureKind,
                dimension == Rect || dimension == D1 && arrayed || compare && compares_wrongly,
            );
        }
        TextureOp::Fetch => {
            let is_flat = matches!(dimension, D1 | D2 | Rect) && !arrayed;
            note(EmulatorFault::TexelFetch, has_level || multisampled || !is_flat);
        }
        TextureOp::Size => {
            note(EmulatorFault::TextureQuery, has_level || matches!(dimension, D3 | Cube | Buffer));
        }
        TextureOp::Levels | TextureOp::Samples | TextureOp::QueryLod => {
            note(EmulatorFault::TextureQuery, true);
        }
        TextureOp::Gather(_) => note(EmulatorFault::TextureKind, dimension == Rect),
    }
}
