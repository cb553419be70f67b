//! Which texture operations exist, and which operations a stage has.

use super::{Offsets, Texture, TextureOp};
use crate::interface::{Dimension, Shape};
#[cfg(any(feature = "text", feature = "register-machine"))]
use {
    super::{Op, syntax::attribute_run},
    crate::interface::{Attribute, Interpolation, Stage, SystemValue},
};

pub fn exists(Shape { dimension, arrayed, multisampled }: Shape) -> bool {
    use Dimension::{Cube, D1, D2};
    (!arrayed || matches!(dimension, D1 | D2 | Cube)) && (!multisampled || dimension == D2)
}

pub fn is_possible(Texture { op, shape, compare, offsets, .. }: Texture) -> bool {
    use Dimension::{Buffer, Cube, D2, D3, Rect};
    let filters = !shape.multisampled && shape.dimension != Buffer;
    let fits_shape = match op {
        TextureOp::Sample(_) | TextureOp::QueryLod => filters,
        TextureOp::Gather(gathered) => {
            filters && gathered.component() < 4 && matches!(shape.dimension, D2 | Cube | Rect)
        }
        TextureOp::Fetch => shape.dimension != Cube,
        TextureOp::Size | TextureOp::Levels | TextureOp::Samples => true,
    };
    let blends = matches!(op, TextureOp::Sample(_) | TextureOp::Gather(_));
    let fits_offsets = match offsets {
        Offsets::None => true,
        _ if matches!(shape.dimension, Cube | Buffer) => false,
        Offsets::One => blends || op == TextureOp::Fetch,
        Offsets::Four => matches!(op, TextureOp::Gather(_)),
    };
    exists(shape) && fits_shape && fits_offsets && (!compare || blends && shape.dimension != D3)
}

#[cfg(any(feature = "text", feature = "register-machine"))]
pub fn fits_stage(op: Op, stage: Stage) -> bool {
    use Stage::*;
    match op {
        Op::System(value) => has_system_value(stage, value),
        Op::Input(attribute) => has_attribute(stage, attribute, false),
        Op::Interpolate { attribute, mode, .. } => {
            stage == Fragment
                && mode != Interpolation::Flat
                && has_attribute(stage, attribute, false)
        }
        Op::Output(attribute) => has_attribute(stage, attribute, true),
        Op::ReadOutput(attribute) => stage == TessControl && has_attribute(stage, attribute, true),
        Op::SamplePosition(_) | Op::Derivative(..) | Op::Demote => stage == Fragment,
        Op::Texture(texture) => stage == Fragment || !texture.needs_derivatives(),
        Op::Emit(_) | Op::EndPrimitive(_) => stage == Geometry,
        Op::Barrier => matches!(stage, TessControl | Compute),
        Op::Shared => stage == Compute,
        _ => true,
    }
}

#[cfg(any(feature = "text", feature = "register-machine"))]
fn has_attribute(stage: Stage, attribute: Attribute, is_output: bool) -> bool {
    const COLOR_LOCATIONS: u32 = 8;
    let is_result =
        matches!(attribute, Attribute::DEPTH | Attribute::SAMPLE_MASK | Attribute::STENCIL);
    match (stage, is_output) {
        _ if attribute_run(attribute).is_none() => false,
        (Stage::Compute, _) => false,
        (Stage::Vertex, false) => attribute.location().is_some(),
        (Stage::Fragment, true) => {
            is_result || attribute.location().is_some_and(|at| at < COLOR_LOCATIONS)
        }
        (Stage::Fragment, false) => attribute < Attribute::EDGE_FLAG,
        (Stage::Vertex, true) if attribute == Attribute::EDGE_FLAG => true,
        (Stage::TessControl, true) | (Stage::TessEvaluation, false) if attribute.is_per_patch() => {
            true
        }
        (Stage::Vertex | Stage::TessEvaluation | Stage::Geometry, true)
            if attribute == Attribute::VIEWPORT_MASK =>
        {
            true
        }
        _ => attribute < Attribute::POINT_COORD,
    }
}

#[cfg(any(feature = "text", feature = "register-machine"))]
fn has_system_value(stage: Stage, value: SystemValue) -> bool {
    use Stage::*;
    use SystemValue::*;
    match value {
        VertexIndex | InstanceId | BaseVertex | BaseInstance | DrawIndex => stage == Vertex,
        InvocationId => matches!(stage, TessControl | Geometry),
        PrimitiveId => matches!(stage, Vertex | TessControl | TessEvaluation | Geometry),
        PatchVertices => matches!(stage, TessControl | TessEvaluation),
        TessCoordU | TessCoordV => stage == TessEvaluation,
        FrontFacing | SampleIndex | SampleMask | Helper => stage == Fragment,
        LocalIdX | LocalIdY | LocalIdZ | WorkgroupIdX | WorkgroupIdY | WorkgroupIdZ
        | WorkgroupCountX | WorkgroupCountY | WorkgroupCountZ => stage == Compute,
        Lane | SubgroupSize | Clock => true,
    }
}
