//! What the semantics of inputs, outputs and system values mean.

use super::driver::DriverValue;
use super::syntax::File;
use crate::error::{Result, limit, unsupported};
use crate::front::shared::math::lanes::LaneSet;
use crate::front::shared::system;
use crate::interface::{Attribute, Stage, SystemValue};

/// The first location and the count of each of OpenGL's fixed-function varyings.
const LEGACY: [(&str, u32, u32); 4] =
    [("COLOR", 19, 2), ("BCOLOR", 21, 2), ("FOG", 23, 1), ("TEXCOORD", 24, 8)];

/// GLSL's too.
const CLIP_VERTEX_LOCATION: u32 = 18;

/// What a register's channels are. Those that it lacks read as (0, 0, 0, 1), and ignore writes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    /// The first attribute, and how many there are.
    Attributes(Attribute, u32),
    /// One attribute, in this channel.
    Channel(usize, Attribute),
    /// An output that becomes the clip distances.
    ClipVertex,
    /// An output that nothing can read.
    Dropped,
    Driver(DriverValue),
    /// The same in every channel.
    Word(SystemValue),
    Mask(SystemValue),
    Axes([SystemValue; 3]),
    Lanes(LaneSet),
    /// As an input, the facing is the sign of a float.
    FaceSign,
    VertexWithoutBase,
    TessCoord,
    SamplePosition,
    WorkgroupSize,
}

pub fn located(
    location: u32,
    at: fn(u32, u32) -> Option<Attribute>,
    words: u32,
) -> Result<Meaning> {
    let first = at(location, 0).ok_or(limit!("input or output locations", Attribute::LOCATIONS))?;
    Ok(Meaning::Attributes(first, words))
}

fn system_meaning(name: &str) -> Option<Meaning> {
    Some(match name {
        "VERTEXID" => Meaning::Word(SystemValue::VertexIndex),
        "VERTEXID_NOBASE" => Meaning::VertexWithoutBase,
        "INSTANCEID" => Meaning::Word(SystemValue::InstanceId),
        "BASEVERTEX" => Meaning::Word(SystemValue::BaseVertex),
        "BASEINSTANCE" => Meaning::Word(SystemValue::BaseInstance),
        "DRAWID" => Meaning::Word(SystemValue::DrawIndex),
        "INVOCATIONID" => Meaning::Word(SystemValue::InvocationId),
        "PRIM_ID" => Meaning::Word(SystemValue::PrimitiveId),
        "VERTICESIN" => Meaning::Word(SystemValue::PatchVertices),
        "TESSCOORD" => Meaning::TessCoord,
        "FACE" => Meaning::Mask(SystemValue::FrontFacing),
        "HELPER_INVOCATION" => Meaning::Mask(SystemValue::Helper),
        "SAMPLEID" => Meaning::Word(SystemValue::SampleIndex),
        "SAMPLEMASK" => Meaning::Word(SystemValue::SampleMask),
        "SAMPLEPOS" => Meaning::SamplePosition,
        "THREAD_ID" => Meaning::Axes(system::LOCAL_ID),
        "BLOCK_ID" => Meaning::Axes(system::WORKGROUP_ID),
        "GRID_SIZE" => Meaning::Axes(system::WORKGROUP_COUNT),
        "BLOCK_SIZE" => Meaning::WorkgroupSize,
        "TESS_DEFAULT_OUTER_LEVEL" => Meaning::Driver(DriverValue::OuterLevels),
        "TESS_DEFAULT_INNER_LEVEL" => Meaning::Driver(DriverValue::InnerLevels),
        "SUBGROUP_SIZE" => Meaning::Word(SystemValue::SubgroupSize),
        "SUBGROUP_INVOCATION" => Meaning::Word(SystemValue::Lane),
        "SUBGROUP_EQ_MASK" => Meaning::Lanes(LaneSet::Own),
        "SUBGROUP_LT_MASK" => Meaning::Lanes(LaneSet::Below),
        "SUBGROUP_LE_MASK" => Meaning::Lanes(LaneSet::UpToOwn),
        "SUBGROUP_GT_MASK" => Meaning::Lanes(LaneSet::Above),
        "SUBGROUP_GE_MASK" => Meaning::Lanes(LaneSet::FromOwn),
        _ => return None,
    })
}

/// `is_last` says whether the stage's outputs go to the rasteriser.
pub fn meaning(name: &str, index: u32, file: File, stage: Stage, is_last: bool) -> Result<Meaning> {
    let is_result = (file, stage) == (File::Output, Stage::Fragment);
    let legacy = LEGACY.iter().find(|&&(known, _, count)| known == name && index < count);
    let (first, words) = match (name, index, legacy) {
        ("POSITION", 0, _) if is_result => return Ok(Meaning::Channel(2, Attribute::DEPTH)),
        ("STENCIL", 0, _) if is_result => return Ok(Meaning::Channel(1, Attribute::STENCIL)),
        ("EDGEFLAG", 0, _) if (file, stage) == (File::Output, Stage::Vertex) => {
            return Ok(if is_last {
                Meaning::Channel(0, Attribute::EDGE_FLAG)
            } else {
                Meaning::Dropped
            });
        }
        ("CLIPVERTEX", 0, _) if file == File::Output && is_last && !is_result => {
            return Ok(Meaning::ClipVertex);
        }
        ("CLIPVERTEX", 0, _) => return located(CLIP_VERTEX_LOCATION, Attribute::generic, 4),
        ("COLOR", ..) if is_result => return located(index, Attribute::generic, 4),
        ("GENERIC", ..) => return located(index, Attribute::generic, 4),
        ("PATCH", ..) => return located(index, Attribute::patch, 4),
        (.., Some(&(_, first, _))) => {
            return located(first + index, Attribute::generic, if name == "FOG" { 1 } else { 4 });
        }
        ("FACE", ..) if file == File::Input => return Ok(Meaning::FaceSign),
        ("CLIPDIST", 0..2, _) => {
            (Attribute::DISTANCE.offset(4 * index).unwrap_or(Attribute::DISTANCE), 4)
        }
        ("POSITION", 0, _) => (Attribute::POSITION, 4),
        ("PSIZE", 0, _) => (Attribute::POINT_SIZE, 1),
        ("LAYER", 0, _) => (Attribute::LAYER, 1),
        ("VIEWPORT_INDEX", 0, _) => (Attribute::VIEWPORT, 1),
        ("VIEWPORT_MASK", 0, _) => (Attribute::VIEWPORT_MASK, 1),
        ("PCOORD", 0, _) => (Attribute::POINT_COORD, 2),
        ("TESSOUTER", 0, _) => (Attribute::TESS_OUTER, 4),
        ("TESSINNER", 0, _) => (Attribute::TESS_INNER, 2),
        ("SAMPLEMASK", 0, _) if is_result => (Attribute::SAMPLE_MASK, 1),
        ("PRIM_ID", 0, _) if file == File::Output || stage == Stage::Fragment => {
            (Attribute::PRIMITIVE_ID, 1)
        }
        _ => {
            return system_meaning(name)
                .filter(|_| file != File::Output)
                .ok_or(unsupported!("this semantic"));
        }
    };
    Ok(Meaning::Attributes(first, words))
}
