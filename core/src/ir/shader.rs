//! A whole shader: its instructions and its declarations.

use super::{Body, Denormals, Family, ImageOp, Location, Number, Op, Type};
use crate::interface::{
    Capture, Interpolation, Linkage, Modes, Reflection, Resource, ResourceId, Stage, Subroutine,
    Usage, Variable,
};
use crate::storage::{Arena, List};

pub struct Shader<'s> {
    pub stage: Stage,
    pub modes: Modes,
    pub resources: List<'s, Resource<'s>>,
    pub inputs: List<'s, Variable<'s>>,
    pub outputs: List<'s, Variable<'s>>,
    pub captures: List<'s, Capture<'s>>,
    pub subroutines: List<'s, Subroutine<'s>>,
    pub linkage: Linkage<'s>,
    /// Whether each element of an array of resources has a binding of its own, as in OpenGL.
    pub binds_elements: bool,
    /// A bit for each location of a vertex input or a fragment output that it has only while it is used.
    #[cfg(feature = "high-level")]
    pub open_locations: u64,
    /// What `#line` adds to its number, in the version of GLSL that it was read as.
    #[cfg(feature = "glsl")]
    pub line_offset: u32,
    /// What `Op::Table` reads, in little-endian order.
    pub data: List<'s, u8>,
    pub body: Body<'s>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Buffer(ResourceId),
    Shared,
    Private,
    Data,
}

impl<'s> Shader<'s> {
    pub fn new(arena: Arena<'s>, stage: Stage, denormals: Denormals) -> Self {
        Self {
            stage,
            modes: Modes::default(),
            resources: List::new(arena),
            inputs: List::new(arena),
            outputs: List::new(arena),
            captures: List::new(arena),
            subroutines: List::new(arena),
            linkage: Linkage::default(),
            binds_elements: true,
            #[cfg(feature = "high-level")]
            open_locations: 0,
            #[cfg(feature = "glsl")]
            line_offset: 0,
            data: List::new(arena),
            body: Body::new(arena, denormals),
        }
    }

    #[cfg(any(feature = "spirv", feature = "text"))]
    pub fn set_controls(&mut self, controls: crate::interface::FloatControls) {
        self.modes.float_controls = controls;
        self.body.set_controls(controls);
    }

    pub fn reflection(&self) -> Reflection<'_> {
        let Modes { clip_distances, cull_distances, .. } = self.modes;
        let first_cull_distance = (cull_distances > 0).then_some(clip_distances);
        Reflection {
            resources: &self.resources,
            inputs: &self.inputs,
            outputs: &self.outputs,
            captures: &self.captures,
            subroutines: &self.subroutines,
            feedback_strides: self.modes.feedback_strides,
            origin_lower_left: self.modes.origin_lower_left,
            broadcast_color: self.modes.broadcast_color,
            blend_equations: self.modes.blend_equations,
            linkage: Linkage { first_cull_distance, ..self.linkage },
        }
    }

    /// What outlasts the compilation: the reflection and the constant data.
    pub fn into_declarations(self) -> (Reflection<'s>, &'s [u8]) {
        let Reflection { feedback_strides, origin_lower_left, broadcast_color, linkage, .. } =
            self.reflection();
        let first_cull_distance = linkage.first_cull_distance;
        let reflection = Reflection {
            resources: self.resources.into_slice(),
            inputs: self.inputs.into_slice(),
            outputs: self.outputs.into_slice(),
            captures: self.captures.into_slice(),
            subroutines: self.subroutines.into_slice(),
            feedback_strides,
            origin_lower_left,
            broadcast_color,
            blend_equations: self.modes.blend_equations,
            linkage: Linkage { first_cull_distance, ..self.linkage },
        };
        (reflection, self.data.into_slice())
    }

    pub fn usage(&self) -> Usage {
        let body = &self.body;
        let mut usage = Usage::default();
        let is_wide = body.may_have(Family::Wide);
        for inst in body.insts() {
            match inst.op {
                Op::Input(attribute) => usage.inputs.insert(attribute),
                Op::Interpolate { attribute, mode, at } => {
                    usage.inputs.insert(attribute);
                    match at {
                        Location::Centroid => usage.centroid_inputs.insert(attribute),
                        Location::Sample => usage.sample_inputs.insert(attribute),
                        Location::Center | Location::Offset => {}
                    }
                    match mode {
                        Interpolation::Perspective => usage.perspective_inputs.insert(attribute),
                        Interpolation::Linear => usage.linear_inputs.insert(attribute),
                        Interpolation::Flat => {}
                    }
                }
                Op::Output(attribute) => usage.outputs.insert(attribute),
                Op::ReadOutput(attribute) => usage.outputs_read.insert(attribute),
                Op::System(system) => usage.add_read(system),
                Op::Emit(stream) => usage.streams |= 1 << (stream % 4),
                Op::Demote => usage.discards = true,
                Op::Barrier => usage.barriers = true,
                Op::Store { .. } | Op::Atomic { .. } => {
                    usage.writes_memory |=
                        matches!(body.space(body.args_of(inst)[0]), Some(Space::Buffer(_)))
                }
                Op::Image { op: ImageOp::Store | ImageOp::Atomic(_), .. } => {
                    usage.writes_memory = true
                }
                Op::Convert { from, to, .. } => {
                    usage.doubles |= from == Number::F64 || to == Number::F64
                }
                Op::FAdd
                | Op::FMul
                | Op::FFma
                | Op::FDiv
                | Op::FMin
                | Op::FMax
                | Op::FRound(_)
                | Op::FSqrt
                | Op::FCmp(..)
                    if is_wide =>
                {
                    usage.doubles |= body.ty(body.args_of(inst)[0]) == Type::B64;
                }
                _ => {}
            }
        }
        usage
    }
}
