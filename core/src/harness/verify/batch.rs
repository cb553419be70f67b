//! One call of an executor, with made-up inputs.

use alloc::vec::Vec;
use core::array::from_fn;

use super::Random;
use super::trial::Style;
use super::uses::Use;
use crate::interface::{Attribute, Primitive, Stage, SystemValue};
use crate::ir::{Op, Shader};
use crate::reference::world::{
    Attributes, Draw, InputPrimitive, Patch, Quad, RasterPrimitive, Vertex,
};

#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "there is one for each trial")]
pub enum Batch {
    Vertices(Draw, Vec<Vertex>),
    Control(InputPrimitive),
    Evaluation(Patch, Vec<[f32; 2]>),
    Geometry(Vec<InputPrimitive>),
    Fragments(RasterPrimitive, Vec<Quad>),
    Compute([u32; 3]),
}

const MAX_PATCH_VERTICES: u32 = 32;

/// Makes vertices whose attributes lie around common values.
struct Maker<'m> {
    random: &'m mut Random,
    style: Style,
    common: Vec<(Attribute, Use, u32)>,
}

impl Maker<'_> {
    fn vertex(&mut self) -> Attributes {
        let mut vertex = Attributes::default();
        for &(attribute, used, common) in &self.common {
            let fresh = self.style.word(used, self.random);
            let nearby = f32::from_bits(common) + self.random.between(-0.02, 0.02) as f32;
            vertex.set(
                attribute,
                match used.is_integer() {
                    _ if self.style.diverges => fresh,
                    true => common,
                    false => nearby.to_bits(),
                },
            );
        }
        vertex
    }

    fn primitive(&mut self, vertices: u32) -> InputPrimitive {
        InputPrimitive {
            id: self.random.below(4),
            vertices: (0..vertices).map(|_| self.vertex()).collect(),
        }
    }

    fn triangle(&mut self, samples: u32) -> RasterPrimitive {
        let mut primitive =
            RasterPrimitive::triangle([[-1.0, -2.0], [31.0, 1.0], [2.0, 23.0]].map(|[x, y]| {
                let mut corner = self.vertex();
                let [z, w] = [(0.1, 0.9), (0.5, 1.5)]
                    .map(|(low, high)| self.random.between(low, high) as f32);
                corner.set_floats(
                    Attribute::POSITION,
                    &[x, y, z, if self.style.diverges { w } else { 1.0 }],
                );
                corner
            }));
        (primitive.front_facing, primitive.samples) = (self.random.one_in(2), samples);
        primitive
    }

    fn quad(&mut self, index: u32, samples: u32, per_sample: bool) -> Quad {
        let sample = if per_sample { self.random.below(samples) } else { 0 };
        let coverage = from_fn(|pixel| match () {
            () if pixel > 0 && self.random.one_in(6) => 0,
            () if per_sample => 1 << sample,
            () => 1 + self.random.below((1 << samples) - 1),
        });
        Quad { x: 2 * (index % 6), y: 2 * (index / 6), coverage, sample }
    }
}

/// The input attributes, and how each is used.
fn inputs(shader: &Shader<'_>, uses: &[Use]) -> Vec<(Attribute, Use)> {
    let mut inputs: Vec<_> = (shader.body.values())
        .filter_map(|value| match shader.body.op(value) {
            Op::Input(attribute) => Some((attribute, uses[value])),
            Op::Interpolate { attribute, .. } => Some((attribute, Use::Float)),
            _ => None,
        })
        .collect();
    inputs.sort_unstable_by(|a, b| b.cmp(a));
    inputs.dedup_by_key(|input| input.0);
    inputs
}

/// Enough for every constant vertex index, and for one input to each output vertex.
fn patch_size(shader: &Shader<'_>) -> u32 {
    let body = &shader.body;
    let reads = body.values().filter(|&value| matches!(body.op(value), Op::Input(_)));
    let last = reads.filter_map(|value| body.constant(body.args(value)[0])).max().unwrap_or(0);
    (last as u32).saturating_add(1).max(shader.modes.output_vertices).clamp(4, MAX_PATCH_VERTICES)
}

impl Batch {
    /// With about `lanes` invocations, where the stage leaves a choice.
    pub(super) fn new(
        shader: &Shader<'_>,
        uses: &[Use],
        style: Style,
        lanes: u32,
        random: &mut Random,
    ) -> Self {
        let common = inputs(shader, uses)
            .into_iter()
            .map(|(input, used)| (input, used, style.word(used, random)));
        let mut maker = Maker { common: common.collect(), random, style };
        match shader.stage {
            Stage::Vertex => {
                let [base_vertex, base_instance, draw_index, instance_id] =
                    from_fn(|_| maker.random.below(3));
                let vertices =
                    (0..lanes).map(|n| Vertex { index: base_vertex + n, inputs: maker.vertex() });
                Self::Vertices(
                    Draw {
                        base_vertex,
                        base_instance,
                        draw_index,
                        instance_id,
                        primitive_id: instance_id ^ base_vertex,
                    },
                    vertices.collect(),
                )
            }
            Stage::TessControl => Self::Control(maker.primitive(patch_size(shader))),
            Stage::TessEvaluation => {
                let size =
                    if maker.random.one_in(4) { MAX_PATCH_VERTICES } else { patch_size(shader) };
                let InputPrimitive { id, vertices } = maker.primitive(size);
                let patch = Patch { id, vertices, shared: maker.vertex() };
                let point = |_| from_fn(|_| maker.random.below(129) as f32 / 256.0);
                Self::Evaluation(patch, (0..lanes).map(point).collect())
            }
            Stage::Geometry => {
                let size = shader.modes.input_primitive.map_or(1, Primitive::vertex_count);
                let count = lanes.div_ceil(shader.modes.invocations.max(1));
                Self::Geometry((0..count).map(|_| maker.primitive(size)).collect())
            }
            Stage::Fragment => {
                let (samples, per_sample) = (maker.random.pick(&[1, 4]), shader.modes.per_sample);
                let quads =
                    (0..lanes.div_ceil(4)).map(|index| maker.quad(index, samples, per_sample));
                let quads = quads.collect();
                Self::Fragments(maker.triangle(samples), quads)
            }
            Stage::Compute => {
                let mut workgroups = [1; 3];
                workgroups[maker.random.below(3) as usize] += u32::from(style.diverges);
                Self::Compute(workgroups)
            }
        }
    }

    /// Changes an input of most invocations.
    pub(super) fn edit(&mut self, attribute: Attribute, change: impl Fn(u32) -> u32) {
        let edit = |vertex: &mut Attributes| vertex.set(attribute, change(vertex.get(attribute)));
        let axis = attribute.index().wrapping_sub(Attribute::POSITION.index());
        match self {
            Self::Vertices(_, vertices) => {
                let spared = vertices.len().saturating_sub(1);
                vertices[..spared].iter_mut().for_each(|vertex| edit(&mut vertex.inputs))
            }
            Self::Control(primitive) => primitive.vertices.iter_mut().for_each(edit),
            Self::Evaluation(patch, _) => {
                patch.vertices.iter_mut().chain([&mut patch.shared]).for_each(edit)
            }
            Self::Geometry(primitives) => {
                primitives.iter_mut().flat_map(|primitive| &mut primitive.vertices).for_each(edit)
            }
            Self::Fragments(_, quads) if axis < 2 => {
                let corner = (f32::from_bits(change(0)) as u32).min(4096) & !1;
                quads.iter_mut().for_each(|quad| *[&mut quad.x, &mut quad.y][axis] = corner);
            }
            Self::Fragments(primitive, _) => {
                let mut corners = primitive.vertices().clone();
                corners.iter_mut().for_each(edit);
                let settings = (primitive.front_facing, primitive.samples);
                *primitive = RasterPrimitive::triangle(corners);
                (primitive.front_facing, primitive.samples) = settings;
            }
            Self::Compute(_) => {}
        }
    }

    pub(super) fn set_system_value(&mut self, value: SystemValue, bits: u32) {
        match (self, value) {
            (Self::Vertices(_, vertices), SystemValue::VertexIndex) => vertices[0].index = bits,
            (Self::Vertices(draw, _), SystemValue::InstanceId) => draw.instance_id = bits,
            (Self::Vertices(draw, _), SystemValue::BaseInstance) => draw.base_instance = bits,
            (Self::Vertices(draw, _), SystemValue::DrawIndex) => draw.draw_index = bits,
            (
                Self::Control(InputPrimitive { id, .. }) | Self::Evaluation(Patch { id, .. }, _),
                SystemValue::PrimitiveId,
            ) => *id = bits,
            (Self::Geometry(primitives), SystemValue::PrimitiveId) => primitives[0].id = bits,
            (Self::Evaluation(_, points), SystemValue::TessCoordU | SystemValue::TessCoordV) => {
                let axis = usize::from(value == SystemValue::TessCoordV);
                points[0][axis] = f32::from_bits(bits).clamp(0.0, 1.0)
            }
            (Self::Fragments(primitive, _), SystemValue::FrontFacing) => {
                primitive.front_facing = bits != 0
            }
            _ => {}
        }
    }
}
