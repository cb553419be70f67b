//! Each stage's inputs, outputs and system values.

use alloc::vec::Vec;

use super::arithmetic::is_nan;
use super::lanes::{Doubt, each};
use super::shadow::{Memory, Touch};
use super::{Run, misplaced};
use crate::interface::{Attribute, Modes, SystemValue};
use crate::ir::{Location, Op, Type, Value};
use crate::reference::world::{
    self, Attributes, Cause, Draw, Emission, Fragment, InputPrimitive, Patch, Quad,
    RasterPrimitive, Vertex, sample_offset, snap_offset,
};

/// One invocation of a geometry shader.
#[derive(Clone, Default)]
pub struct Emitter {
    outputs: Attributes,
    vertices: u32,
    pub emissions: Vec<Emission>,
}

/// A batch. Its lists are indexed by invocation.
pub enum Io<'i> {
    Vertex { draw: &'i Draw, vertices: &'i [Vertex], outputs: &'i mut [Attributes] },
    Control { input: &'i InputPrimitive, patch: &'i mut Patch },
    Evaluation { patch: &'i Patch, points: &'i [[f32; 2]], outputs: &'i mut [Attributes] },
    Geometry { primitives: &'i [InputPrimitive], invocations: usize, emitters: &'i mut [Emitter] },
    Fragment { primitive: &'i RasterPrimitive, quads: &'i [Quad], fragments: &'i mut [Fragment] },
    Compute { size: [u32; 3], workgroup: [u32; 3], workgroups: [u32; 3] },
}

fn patch_word(patch: &Patch, attribute: Attribute, vertex: usize) -> Option<u32> {
    let owner =
        if attribute.is_per_patch() { &patch.shared } else { patch.vertices.get(vertex)? };
    Some(owner.get(attribute))
}

impl Io<'_> {
    pub fn is_discarded(&self, at: usize) -> bool {
        matches!(self, Self::Fragment { fragments, .. } if fragments[at].discarded)
    }

    fn system(&self, value: SystemValue, at: usize, modes: &Modes) -> Option<u32> {
        use SystemValue::*;
        let axis = |first: SystemValue| value as usize - first as usize;
        Some(match (self, value) {
            (Self::Vertex { vertices, .. }, VertexIndex) => vertices[at].index,
            (Self::Vertex { draw, .. }, InstanceId) => draw.instance_id,
            (Self::Vertex { draw, .. }, BaseVertex) => draw.base_vertex,
            (Self::Vertex { draw, .. }, BaseInstance) => draw.base_instance,
            (Self::Vertex { draw, .. }, DrawIndex) => draw.draw_index,
            (Self::Vertex { draw, .. }, PrimitiveId) => draw.primitive_id,
            (Self::Control { .. }, InvocationId) => at as u32,
            (Self::Control { input, .. }, PrimitiveId) => input.id,
            (Self::Control { input, .. }, PatchVertices) => input.vertices.len() as u32,
            (Self::Evaluation { patch, .. }, PrimitiveId) => patch.id,
            (Self::Evaluation { patch, .. }, PatchVertices) => patch.vertices.len() as u32,
            (Self::Evaluation { points, .. }, TessCoordU) => points[at][0].to_bits(),
            (Self::Evaluation { points, .. }, TessCoordV) => points[at][1].to_bits(),
            (Self::Geometry { invocations, .. }, InvocationId) => (at % invocations) as u32,
            (Self::Geometry { primitives, invocations, .. }, PrimitiveId) => {
                primitives[at / invocations].id
            }
            (Self::Fragment { primitive, .. }, FrontFacing) => primitive.front_facing.into(),
            (Self::Fragment { quads, .. }, SampleIndex) => quads[at / 4].sample,
            (Self::Fragment { primitive, quads, .. }, SampleMask) => {
                let widens = modes.per_sample && modes.whole_coverage;
                primitive.whole_coverage(quads[at / 4].coverage[at % 4], widens)
            }
            (Self::Fragment { .. }, Helper) => self.is_discarded(at).into(),
            (Self::Compute { size, .. }, LocalIdX) => at as u32 % size[0],
            (Self::Compute { size, .. }, LocalIdY) => at as u32 / size[0] % size[1],
            (Self::Compute { size, .. }, LocalIdZ) => at as u32 / size[0] / size[1],
            (Self::Compute { workgroup, .. }, WorkgroupIdX | WorkgroupIdY | WorkgroupIdZ) => {
                workgroup[axis(WorkgroupIdX)]
            }
            (
                Self::Compute { workgroups, .. },
                WorkgroupCountX | WorkgroupCountY | WorkgroupCountZ,
            ) => workgroups[axis(WorkgroupCountX)],
            _ => return None,
        })
    }

    fn input(&self, attribute: Attribute, at: usize, vertex: usize) -> Option<u32> {
        let owner = match self {
            Self::Vertex { vertices, .. } => &vertices[at].inputs,
            Self::Control { input, .. } => input.vertices.get(vertex)?,
            Self::Evaluation { patch, .. } => return patch_word(patch, attribute, vertex),
            Self::Geometry { primitives, invocations, .. } => {
                primitives[at / invocations].vertices.get(vertex)?
            }
            Self::Fragment { primitive, .. } => &primitive.provoking,
            Self::Compute { .. } => return None,
        };
        Some(owner.get(attribute))
    }

    /// `None` makes the output unwritten again.
    fn output(&mut self, attribute: Attribute, at: usize, bits: Option<u32>) {
        let owner = match self {
            Self::Vertex { outputs, .. } | Self::Evaluation { outputs, .. } => &mut outputs[at],
            Self::Control { patch, .. } if attribute.is_per_patch() => &mut patch.shared,
            Self::Control { patch, .. } => &mut patch.vertices[at],
            Self::Geometry { emitters, .. } => &mut emitters[at].outputs,
            Self::Fragment { fragments, .. } => {
                return match bits {
                    Some(bits) => fragments[at].set(attribute, bits),
                    None => fragments[at].unset(attribute),
                };
            }
            Self::Compute { .. } => return,
        };
        match bits {
            Some(bits) => owner.set(attribute, bits),
            None => owner.unset(attribute),
        }
    }
}

fn output_touch(by: Value, attribute: Attribute, vertex: usize, lane: usize) -> Touch {
    let memory = Memory::Outputs((!attribute.is_per_patch()).then_some(vertex));
    Touch { memory, offset: attribute.index() as u32, lane, by }
}

impl Run<'_, '_, '_> {
    pub fn read_stage(&mut self, value: Value, op: Op, args: &[Value]) -> Result<(), Cause> {
        let mut doubt = Doubt::undefined(self.lanes.doubtful(args));
        match op {
            Op::System(SystemValue::Clock) => doubt.undefined = u64::MAX,
            // A pixel that covers nothing has no centroid: one chip takes its centre, another the sample.
            Op::Interpolate { at: Location::Centroid, .. } if self.interpreter.modes.per_sample => {
                doubt.undefined = self.lanes.helpers
            }
            Op::Input(_) | Op::ReadOutput(_) => {
                self.forbid(doubt.undefined, "an undefined vertex")?
            }
            _ => {}
        }
        for lane in each(self.lanes.active) {
            let bits = self.stage_value(op, args, lane)?;
            self.lanes.set(value, lane, bits);
            if let Op::ReadOutput(attribute) = op {
                let vertex = self.lanes.word(args[0], lane) as usize;
                let read = self.shadow_read(output_touch(value, attribute, vertex, lane));
                doubt = read.merge(1 << lane, doubt);
            } else if matches!(op, Op::Interpolate { .. }) && is_nan(bits, Type::B32) {
                doubt.any_nan |= 1 << lane;
            }
        }
        self.lanes.set_doubt(value, doubt);
        Ok(())
    }

    #[inline]
    fn stage_value(&self, op: Op, args: &[Value], lane: usize) -> Result<u64, Cause> {
        let (lanes, at) = (&*self.lanes, self.lanes.first + lane);
        let index = || lanes.word(args[0], lane);
        let of_vertex = |word: Option<u32>| match word {
            None if self.is_strict() => {
                Err(Cause::OutOfRange { what: "the vertices", index: index().into() })
            }
            word => Ok(word.unwrap_or(0)),
        };
        Ok(u64::from(match (op, &*self.io) {
            (Op::System(SystemValue::Clock), _) => return Ok(lanes.steps),
            (Op::System(SystemValue::Lane), _) => lane as u32,
            (Op::System(SystemValue::SubgroupSize), _) => self.interpreter.subgroup_size as u32,
            (Op::System(system), io) => {
                io.system(system, at, &self.interpreter.modes).ok_or_else(|| misplaced(op))?
            }
            (Op::Input(attribute), io) => of_vertex(io.input(attribute, at, index() as usize))?,
            (Op::ReadOutput(attribute), Io::Control { patch, .. }) => {
                of_vertex(patch_word(patch, attribute, index() as usize))?
            }
            (Op::SamplePosition(axis), Io::Fragment { primitive, .. }) => {
                let sixteenths = 8 + sample_offset(primitive.samples, index())[axis as usize];
                (sixteenths as f32 / 16.0).to_bits()
            }
            (
                Op::Interpolate { attribute, mode, at: place },
                Io::Fragment { primitive, quads, .. },
            ) => {
                let quad = &quads[at / 4];
                let location = match place {
                    Location::Center => world::Location::Center,
                    Location::Centroid => world::Location::Centroid,
                    Location::Sample => world::Location::Sample(quad.sample),
                    Location::Offset => world::Location::Offset(
                        [0, 1].map(|axis| snap_offset(lanes.float(args[axis], lane))),
                    ),
                };
                let [x, y] = primitive.locate(quad, at % 4, location);
                primitive.interpolate(attribute, mode, x, y)
            }
            _ => return Err(misplaced(op)),
        }))
    }

    pub fn output(&mut self, by: Value, attribute: Attribute, written: Value) -> Result<(), Cause> {
        let doubt = self.lanes.doubt(written);
        for lane in each(self.lanes.active) {
            let (at, bits) = (self.lanes.first + lane, self.lanes.word(written, lane));
            let fixed = match &*self.io {
                Io::Control { patch, .. } => {
                    let changes = patch_word(patch, attribute, at) != Some(bits);
                    self.shadow_write(output_touch(by, attribute, at, lane), doubt, changes)?
                }
                _ => !self.is_strict() || doubt.lanes() >> lane & 1 == 0,
            };
            self.io.output(attribute, at, fixed.then_some(bits));
        }
        Ok(())
    }

    pub fn emit(&mut self, op: Op) -> Result<(), Cause> {
        let Io::Geometry { emitters, .. } = self.io else { return Err(misplaced(op)) };
        for lane in each(self.lanes.active) {
            let emitter = &mut emitters[self.lanes.first + lane];
            match op {
                Op::Emit(stream) if emitter.vertices < self.interpreter.modes.output_vertices => {
                    let outputs = core::mem::take(&mut emitter.outputs);
                    emitter.emissions.push(Emission::Vertex { stream: stream.into(), outputs });
                    emitter.vertices += 1;
                }
                Op::EndPrimitive(stream) => {
                    emitter.emissions.push(Emission::EndPrimitive { stream: stream.into() })
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub fn demote(&mut self, condition: Value) -> Result<(), Cause> {
        let undecided = self.lanes.doubtful(&[condition]) & !self.lanes.helpers;
        self.forbid(undecided, "a discard on an undefined value")?;
        let Io::Fragment { fragments, .. } = self.io else { return Err(misplaced(Op::Demote)) };
        let demoted = self.lanes.mask_of(condition);
        each(demoted).for_each(|lane| fragments[self.lanes.first + lane].discarded = true);
        self.lanes.make_helpers(demoted);
        Ok(())
    }

    pub fn halt(&mut self) -> Result<(), Cause> {
        if let Io::Control { .. } = self.io {
            self.forbid(u64::MAX, "a patch's outputs after a halt")?;
        }
        for at in each(self.lanes.active).map(|lane| self.lanes.first + lane) {
            match self.io {
                Io::Vertex { outputs, .. } | Io::Evaluation { outputs, .. } => {
                    outputs[at] = Attributes::default()
                }
                Io::Fragment { fragments, .. } => {
                    fragments[at] =
                        Fragment { discarded: fragments[at].discarded, ..Fragment::default() }
                }
                _ => {}
            }
        }
        self.lanes.alive &= !core::mem::take(&mut self.lanes.active);
        Ok(())
    }
}
