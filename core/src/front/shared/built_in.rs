//! Built-in variables: which are attributes, and how the others are worked out.

use super::Draft;
use super::math::lanes::{self, LaneSet};
use super::system::{self, LOCAL_ID, WORKGROUP_COUNT, WORKGROUP_ID};
use super::varyings::{Direction, Wire};
use crate::error::{Failure, Result, unsupported};
use crate::interface::{Attribute, Stage, SystemValue};
use crate::ir::{Axis, Built, Op, Sign, Type, Value};

/// They go by SPIR-V's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "spirv"), expect(dead_code, reason = "GLSL does not name them all"))]
pub enum BuiltIn {
    Position,
    PointSize,
    ClipDistance,
    CullDistance,
    Layer,
    ViewportIndex,
    #[cfg(feature = "glsl")]
    ViewportMask,
    PrimitiveId,
    TessLevelOuter,
    TessLevelInner,
    FragCoord,
    PointCoord,
    FragDepth,
    FragStencilRef,
    SampleMask,
    VertexIndex,
    InstanceId,
    InstanceIndex,
    BaseVertex,
    BaseInstance,
    DrawIndex,
    InvocationId,
    PatchVertices,
    TessCoord,
    FrontFacing,
    HelperInvocation,
    SampleId,
    SamplePosition,
    LocalInvocationId,
    WorkgroupId,
    NumWorkgroups,
    WorkgroupSize,
    GlobalInvocationId,
    LocalInvocationIndex,
    SubgroupId,
    NumSubgroups,
    SubgroupSize,
    SubgroupLocalInvocationId,
    SubgroupEqMask,
    SubgroupLtMask,
    SubgroupLeMask,
    SubgroupGeMask,
    SubgroupGtMask,
    DeviceIndex,
    /// One that no stage has here.
    Other,
}

/// A built-in input that is just a system value, with a bit for each stage that has it.
struct Given(BuiltIn, u8, SystemValue);

const GIVEN: &[Given] = {
    const VERTEX: u8 = 1 << Stage::Vertex as u8;
    const CONTROL: u8 = 1 << Stage::TessControl as u8;
    const EVALUATION: u8 = 1 << Stage::TessEvaluation as u8;
    const GEOMETRY: u8 = 1 << Stage::Geometry as u8;
    const FRAGMENT: u8 = 1 << Stage::Fragment as u8;
    &[
        Given(BuiltIn::VertexIndex, VERTEX, SystemValue::VertexIndex),
        Given(BuiltIn::InstanceId, VERTEX, SystemValue::InstanceId),
        Given(BuiltIn::BaseVertex, VERTEX, SystemValue::BaseVertex),
        Given(BuiltIn::BaseInstance, VERTEX, SystemValue::BaseInstance),
        Given(BuiltIn::DrawIndex, VERTEX, SystemValue::DrawIndex),
        Given(BuiltIn::InvocationId, CONTROL | GEOMETRY, SystemValue::InvocationId),
        Given(BuiltIn::PrimitiveId, CONTROL | EVALUATION | GEOMETRY, SystemValue::PrimitiveId),
        Given(BuiltIn::PatchVertices, CONTROL | EVALUATION, SystemValue::PatchVertices),
        Given(BuiltIn::FrontFacing, FRAGMENT, SystemValue::FrontFacing),
        Given(BuiltIn::HelperInvocation, FRAGMENT, SystemValue::Helper),
        Given(BuiltIn::SampleId, FRAGMENT, SystemValue::SampleIndex),
        Given(BuiltIn::SampleMask, FRAGMENT, SystemValue::SampleMask),
        Given(BuiltIn::SubgroupSize, u8::MAX, SystemValue::SubgroupSize),
        Given(BuiltIn::SubgroupLocalInvocationId, u8::MAX, SystemValue::Lane),
    ]
};

pub fn unavailable() -> Failure {
    unsupported!("a built-in variable that this stage does not have")
}

/// Whether a stage that sees several vertices has it once for each.
pub fn belongs_to_vertex(built_in: BuiltIn) -> bool {
    use BuiltIn::{ClipDistance, CullDistance, PointSize, Position};
    matches!(built_in, Position | PointSize | ClipDistance | CullDistance)
}

fn lane_set(built_in: BuiltIn) -> Option<LaneSet> {
    Some(match built_in {
        BuiltIn::SubgroupEqMask => LaneSet::Own,
        BuiltIn::SubgroupLtMask => LaneSet::Below,
        BuiltIn::SubgroupLeMask => LaneSet::UpToOwn,
        BuiltIn::SubgroupGeMask => LaneSet::FromOwn,
        BuiltIn::SubgroupGtMask => LaneSet::Above,
        _ => return None,
    })
}

/// Word `index` of a built-in that has `words`.
fn word_of(first: Attribute, words: u32, index: u32) -> Wire {
    first.offset(index).filter(|_| index < words).map_or(Wire::Unavailable, Wire::Attribute)
}

pub fn distance(index: u32) -> Wire {
    word_of(Attribute::DISTANCE, Attribute::DISTANCES, index)
}

impl Draft<'_, '_, '_> {
    /// What scalar `index` of a built-in is connected to.
    pub fn built_in_wire(
        &mut self,
        built_in: BuiltIn,
        index: u32,
        direction: Direction,
        in_block: bool,
    ) -> Wire {
        use Direction::{In, Out};
        use Stage::{Compute, Fragment, Geometry, TessControl, TessEvaluation, Vertex};
        let side = (self.shader.stage, direction);
        let has_vertices = !matches!(side, (Compute | Fragment, _) | (Vertex, In));
        let has_distances = has_vertices || side == (Fragment, In);
        let has_layers = matches!(side, (Vertex | TessEvaluation | Geometry, Out) | (Fragment, In));
        let has_levels = matches!(side, (TessControl, Out) | (TessEvaluation, In));
        let taken = &mut self.varyings.taken[direction as usize];
        let (first, words) = match built_in {
            // A block has both arrays whether or not they are used. The capabilities tell.
            BuiltIn::ClipDistance if in_block && !self.habits.clips => return Wire::Nothing,
            BuiltIn::CullDistance if in_block && !self.habits.culls => return Wire::Nothing,
            BuiltIn::ClipDistance if has_distances => {
                taken.clip_distances = taken.clip_distances.saturating_add(1);
                return distance(u32::from(taken.clip_distances) - 1);
            }
            BuiltIn::CullDistance if has_distances => {
                taken.cull_distances = taken.cull_distances.saturating_add(1);
                return Wire::CullDistance(taken.cull_distances - 1);
            }
            BuiltIn::SampleMask if index > 0 => return Wire::Nothing,
            BuiltIn::Position if has_vertices => (Attribute::POSITION, 4),
            BuiltIn::PointSize if has_vertices => (Attribute::POINT_SIZE, 1),
            BuiltIn::Layer if has_layers => (Attribute::LAYER, 1),
            BuiltIn::ViewportIndex if has_layers => (Attribute::VIEWPORT, 1),
            #[cfg(feature = "glsl")]
            BuiltIn::ViewportMask if has_layers && direction == Out => {
                (Attribute::VIEWPORT_MASK, 1)
            }
            BuiltIn::PrimitiveId if matches!(side, (Geometry, Out) | (Fragment, In)) => {
                (Attribute::PRIMITIVE_ID, 1)
            }
            BuiltIn::TessLevelOuter if has_levels => (Attribute::TESS_OUTER, 4),
            BuiltIn::TessLevelInner if has_levels => (Attribute::TESS_INNER, 2),
            BuiltIn::FragCoord if side == (Fragment, In) => (Attribute::POSITION, 4),
            BuiltIn::PointCoord if side == (Fragment, In) => (Attribute::POINT_COORD, 2),
            BuiltIn::FragDepth if side == (Fragment, Out) => (Attribute::DEPTH, 1),
            BuiltIn::SampleMask if side == (Fragment, Out) => (Attribute::SAMPLE_MASK, 1),
            BuiltIn::FragStencilRef if side == (Fragment, Out) => (Attribute::STENCIL, 1),
            BuiltIn::Other => return Wire::Unavailable,
            _ if direction == In => return Wire::System(built_in, index as u16),
            _ => return Wire::Unavailable,
        };
        word_of(first, words, index)
    }

    pub fn system(&mut self, value: SystemValue) -> Built {
        self.builder.emit(Op::System(value), &[])
    }

    /// A component of a built-in input, whose declared type is `ty`.
    #[inline(never)]
    pub fn system_input(&mut self, built_in: BuiltIn, component: u32, ty: Type) -> Result<Value> {
        use Stage::{Compute, Fragment, TessEvaluation, Vertex};
        let axis = component as usize;
        let stage = self.shader.stage;
        let is_given = |row: &&Given| row.0 == built_in && row.1 & 1 << stage as u8 != 0;
        if let Some(&Given(.., value)) = GIVEN.iter().find(is_given).filter(|_| component == 0) {
            return Ok(self.system(value)?);
        }
        Ok(match (built_in, stage, component) {
            (BuiltIn::InstanceIndex, Vertex, 0) => {
                let id = self.system(SystemValue::InstanceId)?;
                let base = self.system(SystemValue::BaseInstance)?;
                self.builder.iadd(id, base)
            }
            (BuiltIn::TessCoord, TessEvaluation, 0..3) => {
                system::tess_coord(&mut self.builder, self.shader.modes.domain, axis)
            }
            (BuiltIn::SamplePosition, Fragment, 0..2) => {
                let sample = self.system(SystemValue::SampleIndex)?;
                self.builder.emit(Op::SamplePosition(Axis::ALL[axis]), &[sample])
            }
            (BuiltIn::LocalInvocationId, Compute, 0..3) => self.local_id(axis),
            (BuiltIn::WorkgroupId, Compute, 0..3) => self.system(WORKGROUP_ID[axis]),
            (BuiltIn::NumWorkgroups, Compute, 0..3) => self.system(WORKGROUP_COUNT[axis]),
            (BuiltIn::WorkgroupSize, Compute, 0..3) => {
                self.builder.u32(self.shader.modes.workgroup_size[axis])
            }
            (BuiltIn::GlobalInvocationId, Compute, 0..3) => {
                let workgroup = self.system(WORKGROUP_ID[axis])?;
                self.add_local_id(workgroup, axis)
            }
            (BuiltIn::LocalInvocationIndex, Compute, 0) => self.local_index(),
            (BuiltIn::SubgroupId, Compute, 0) => {
                let index = self.local_index()?;
                self.in_subgroups(index)
            }
            (BuiltIn::NumSubgroups, Compute, 0) => {
                let [x, y, z] = self.shader.modes.workgroup_size;
                let last = self.builder.u32(x * y * z - 1)?;
                let last = self.in_subgroups(last)?;
                self.builder.with_integer(Op::IAdd, last, 1)
            }
            (BuiltIn::DeviceIndex, _, 0) => self.builder.u32(0),
            _ => {
                let mask = lane_set(built_in).ok_or_else(unavailable)?.build(&mut self.builder)?;
                match ty {
                    Type::B64 => Ok(mask),
                    _ => lanes::word(&mut self.builder, mask, axis),
                }
            }
        }?)
    }

    fn local_id(&mut self, axis: usize) -> Built {
        match self.shader.modes.workgroup_size[axis] {
            1 => self.builder.u32(0),
            _ => self.system(LOCAL_ID[axis]),
        }
    }

    /// `outer * size + id` along an axis of the workgroup.
    fn add_local_id(&mut self, outer: Value, axis: usize) -> Built {
        let size = self.shader.modes.workgroup_size[axis];
        let (first, id) =
            (self.builder.with_integer(Op::IMul, outer, size.into())?, self.local_id(axis)?);
        self.builder.iadd(first, id)
    }

    fn local_index(&mut self) -> Built {
        let plane = self.local_id(2)?;
        let row = self.add_local_id(plane, 1)?;
        self.add_local_id(row, 0)
    }

    /// Divides by the subgroup's size, a power of two.
    fn in_subgroups(&mut self, invocations: Value) -> Built {
        let size = self.system(SystemValue::SubgroupSize)?;
        let shift = self.builder.emit(Op::FindMsb(Sign::Unsigned), &[size])?;
        self.builder.ushr(invocations, shift)
    }
}
