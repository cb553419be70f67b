//! The constructs that Cemu gets wrong in every form that is right for the chip.

use super::lookups::nudges_gather;
use crate::interface::{
    Attribute, Dimension, EmulatorFault, EmulatorFaults, Primitive, Shape, Stage, SystemValue,
};
use crate::ir::{Body, Lod, Offsets, Op, Shader, Texture, TextureOp, Value};

/// How many parameters Cemu passes from a geometry shader.
const GEOMETRY_LOCATIONS: usize = 16;

/// The first word of location 28. With the four vectors of built-in variables before them in the ring,
/// later ones exceed the 32 that Cemu's host passes between stages.
const FAR_INPUTS: usize = 4 * 28;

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
                asks_size |= texture.op == TextureOp::Size || nudges_gather(texture);
                of_texture(body, value, texture, &mut faults);
                if hides_integers(shader, value, texture.shape) {
                    faults.insert(EmulatorFault::TextureKind);
                }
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
                let is_operand = body.constant(body.args(value)[1]).is_some();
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
            Op::Input(input)
                if is_geometry
                    && (FAR_INPUTS..Attribute::POSITION.index()).contains(&input.index()) =>
            {
                EmulatorFault::GeometryInputs
            }
            Op::Output(output) if output.distance().is_some() => EmulatorFault::ClipDistances,
            Op::Output(Attribute::POINT_SIZE)
                if is_geometry && shader.modes.output_primitive == Some(Primitive::Points) =>
            {
                EmulatorFault::GeometryOutputs
            }
            Op::Output(Attribute::LAYER | Attribute::VIEWPORT | Attribute::SAMPLE_MASK)
            | Op::Output(Attribute::PRIMITIVE_ID | Attribute::STENCIL | Attribute::EDGE_FLAG)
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
    let has_operands = uniform_registers || names_uniform && !fetches_uniform;
    if fetches_texels && shader.stage != Stage::Fragment && !has_operands {
        faults.insert(EmulatorFault::TexelFetch);
    }
    if is_geometry && (!shader.captures.is_empty() || locations(shader) > GEOMETRY_LOCATIONS) {
        faults.insert(EmulatorFault::GeometryOutputs);
    }
    faults
}

fn locations(shader: &Shader) -> usize {
    let written = shader.usage().outputs;
    let is_written = |&location: &u32| {
        (0..4).filter_map(|word| Attribute::generic(location, word)).any(|it| written.contains(it))
    };
    (0..Attribute::LOCATIONS).filter(is_written).count()
}

/// Cemu declares an integer texture only if it is 1D or 2D, with no layers.
fn hides_integers(shader: &Shader, value: Value, shape: Shape) -> bool {
    let body = &shader.body;
    let Op::Resource(id) = body.op(body.args(value)[0]) else { return false };
    let is_deep = shape.arrayed || matches!(shape.dimension, Dimension::D3 | Dimension::Cube);
    is_deep && shader.resources[id].holds_integers
}

fn of_texture(body: &Body, value: Value, texture: Texture, faults: &mut EmulatorFaults) {
    use Dimension::{Buffer, Cube, D1, D2, D3};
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
                dimension == D1 && arrayed || compare && compares_wrongly,
            );
        }
        TextureOp::Fetch => {
            let is_flat = matches!(dimension, D1 | D2) && !arrayed;
            note(EmulatorFault::TexelFetch, has_level || multisampled || !is_flat);
        }
        TextureOp::Size => {
            note(EmulatorFault::TextureQuery, matches!(dimension, D3 | Cube | Buffer));
            note(EmulatorFault::TextureKind, dimension == D1 && arrayed);
        }
        TextureOp::Levels | TextureOp::Samples | TextureOp::QueryLod => {
            note(EmulatorFault::TextureQuery, true);
        }
        TextureOp::Gather(_) => {}
    }
}
