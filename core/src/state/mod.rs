//! What a driver must program around a program's code.
//!
//! It is worked out on request, so a compilation pays nothing for it. The stand-in drivers know a program
//! by this and its reflection alone, which makes whatever is missing here fail their runs.

#[cfg(feature = "any-terascale")]
mod terascale;
mod vectors;

pub use vectors::{Semantic, UsedVector};

use crate::interface::{
    Attribute, DepthBound, Domain, Modes, Primitive, Program, Spacing, Stage, Usage, Winding,
};

/// The fixed-function settings that a program needs. Those of other stages are 0, false or `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct State {
    /// Whether it writes a storage buffer or an image. A hidden fragment must then run all the same,
    /// unless `early_fragment_tests` is set.
    pub writes_memory: bool,

    /// A bit for each of the eight distances that is written, and clips.
    pub clip_mask: u8,
    /// A bit for each that is written, and culls.
    pub cull_mask: u8,

    /// What a geometry shader takes.
    pub input_primitive: Option<Primitive>,
    /// What it makes strips of.
    pub output_primitive: Option<Primitive>,
    /// The most vertices that a geometry shader emits, or the size of a tessellation control shader's patch.
    pub output_vertices: u32,
    /// How often a geometry shader runs for each primitive.
    pub invocations: u32,
    /// A bit for each vertex stream that it emits to.
    pub streams: u8,
    /// Whether the viewport's index is added to the layer that it writes.
    pub layer_viewport_relative: bool,

    /// The tessellator's domain. Either tessellation stage may give this and the next three.
    pub domain: Option<Domain>,
    /// How it divides an edge.
    pub spacing: Option<Spacing>,
    /// The order of its triangles' vertices.
    pub winding: Option<Winding>,
    /// Whether it makes points.
    pub point_mode: bool,

    /// Whether a fragment shader can discard.
    pub discards: bool,
    /// Whether it writes its depth.
    pub writes_depth: bool,
    /// Whether it writes its coverage mask.
    pub writes_sample_mask: bool,
    /// Whether it runs for each sample.
    pub per_sample: bool,
    /// Whether the depth and stencil tests come before it.
    pub early_fragment_tests: bool,
    /// Whether its coverage mask leaves out the samples that failed those tests.
    pub post_depth_coverage: bool,
    /// What it promises of the depth that it writes.
    pub depth_bound: Option<DepthBound>,
    /// Whether it writes its stencil reference.
    pub writes_stencil: bool,

    /// What only those chips need. NVIDIA's take the like from the program header.
    pub terascale: Option<TeraScaleState>,
}

/// The rest of a TeraScale program's [`State`]. A geometry shader's exports are its copy shader's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TeraScaleState {
    /// Whether the shader's one block of uniforms is in the constant file.
    pub uniform_registers: bool,
    /// Whether a vertex or tessellation evaluation shader writes a ring for a geometry shader, and exports nothing.
    pub feeds_geometry: bool,
    /// Whether a geometry shader is only for triangle strips with adjacency. It then needs the primitive ID.
    pub strip_adjacency: bool,
    /// How many position vectors are exported.
    pub position_exports: u32,
    /// How many parameters are exported. Without any, a masked one stands in.
    pub parameter_exports: u32,
    /// The words of a vertex that this program reaches in the ring before a geometry shader. The ring's
    /// item size is the larger of the two stages' numbers.
    pub input_ring_words: u32,
    /// The words of a vertex that a geometry shader emits, in any stream.
    pub output_vertex_words: u32,
    /// The words that each invocation of it needs in the output ring, for each stream that it emits to.
    pub output_ring_words: u32,
    /// How many colours are exported, masked ones included.
    pub color_exports: u32,
    /// Four bits for each colour target: `CB_SHADER_MASK`.
    pub color_mask: u32,
    /// On Evergreen and Cayman, a bit for each barycentric pair to enable: sample, centre and centroid with
    /// perspective, then the same without.
    pub barycentric_pairs: u8,
    /// The RAT of target 0. A fragment shader's colours take those before it.
    pub first_rat: u32,
    /// The target of the storage buffer in slot 0. The images take those before it.
    pub first_buffer_target: u32,
    /// Whether a vertex shader writes the LDS for tessellation, and exports nothing.
    pub feeds_tessellation: bool,
    /// The words that this program reaches in a patch's input vertex, in the LDS. Here and in the next two,
    /// the driver takes the largest of the stages' numbers.
    pub lds_input_words: u32,
    /// The same for an output vertex of the control shader.
    pub lds_output_words: u32,
    /// The same for the patch's own values, which start with its levels.
    pub lds_patch_words: u32,
    /// On Evergreen and Cayman, whether singles round towards zero: `SINGLE_ROUND` in `SQ_PGM_RESOURCES_2`.
    pub truncates_singles: bool,
    /// The same for `DOUBLE_ROUND`.
    pub truncates_doubles: bool,
    /// Whether to set `ALLOW_SINGLE_DENORM_IN` and `_OUT` there.
    pub single_denormals: bool,
    /// The same for `ALLOW_DOUBLE_DENORM_IN` and `_OUT`.
    pub double_denormals: bool,
}

impl State {
    /// The part that is the same on every chip.
    pub(crate) fn of(stage: Stage, modes: &Modes, usage: &Usage) -> Self {
        let distances = usage.outputs.mask(Attribute::DISTANCE, Attribute::DISTANCES) as u8;
        let clipping = !u8::MAX.unbounded_shl(modes.clip_distances);
        let declared =
            !u8::MAX.unbounded_shl(modes.clip_distances.saturating_add(modes.cull_distances));
        Self {
            writes_memory: usage.writes_memory,
            clip_mask: distances & clipping,
            cull_mask: distances & declared & !clipping,
            input_primitive: modes.input_primitive,
            output_primitive: modes.output_primitive,
            output_vertices: modes.output_vertices,
            invocations: if stage == Stage::Geometry { modes.invocations.max(1) } else { 0 },
            streams: usage.streams,
            layer_viewport_relative: modes.layer_viewport_relative,
            domain: modes.domain,
            spacing: modes.spacing,
            winding: modes.winding,
            point_mode: modes.point_mode,
            discards: usage.discards,
            writes_depth: usage.outputs.contains(Attribute::DEPTH),
            writes_sample_mask: usage.outputs.contains(Attribute::SAMPLE_MASK),
            writes_stencil: usage.outputs.contains(Attribute::STENCIL),
            per_sample: modes.per_sample,
            early_fragment_tests: modes.early_fragment_tests,
            post_depth_coverage: modes.post_depth_coverage,
            depth_bound: modes.depth_bound,
            terascale: None,
        }
    }
}

impl Program<'_> {
    /// The settings that a driver must program. A program that was read from a container has only
    /// those that the format holds.
    pub fn state(&self) -> State {
        State {
            #[cfg(feature = "any-terascale")]
            terascale: terascale::state(self),
            ..State::of(self.stage, &self.modes, &self.usage)
        }
    }
}

/// The state of a shader that is interpreted, and so has no chip.
#[cfg(feature = "internals")]
pub fn of_shader(shader: &crate::ir::Shader<'_>) -> State {
    State::of(shader.stage, &shader.modes, &shader.usage())
}
