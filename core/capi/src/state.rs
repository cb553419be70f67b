//! What a driver must program around a program's code.

use core::mem::MaybeUninit;

use crate::program::{Program, give};
use crate::state_enums::{
    DepthBound, Domain, Interpolation, Primitive, Semantic, Spacing, Winding,
};

/// The fixed-function settings that a program needs. Those of other stages are 0.
#[repr(C)]
#[derive(Debug)]
pub struct State {
    /// Whether it writes a storage buffer or an image. A hidden fragment must then run all the same,
    /// unless `early_fragment_tests` is set.
    pub writes_memory: bool,
    /// A bit for each of the eight distances that is written, and clips.
    pub clip_mask: u8,
    /// A bit for each that is written, and culls.
    pub cull_mask: u8,
    /// What a geometry shader takes.
    pub input_primitive: Primitive,
    /// What it makes strips of.
    pub output_primitive: Primitive,
    /// The most vertices that a geometry shader emits, or the size of a tessellation control shader's patch.
    pub output_vertices: u32,
    /// How often a geometry shader runs for each primitive.
    pub invocations: u32,
    /// A bit for each vertex stream that it emits to.
    pub streams: u8,
    /// Whether the viewport's index is added to the layer that it writes.
    pub layer_viewport_relative: bool,
    /// The tessellator's domain. Either tessellation stage may give this and the next three.
    pub domain: Domain,
    /// How it divides an edge.
    pub spacing: Spacing,
    /// The order of its triangles' vertices.
    pub winding: Winding,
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
    pub depth_bound: DepthBound,
    /// Whether it writes its stencil reference.
    pub writes_stencil: bool,
}

impl From<warpsmith::State> for State {
    fn from(it: warpsmith::State) -> Self {
        Self {
            writes_memory: it.writes_memory,
            clip_mask: it.clip_mask,
            cull_mask: it.cull_mask,
            input_primitive: it.input_primitive.into(),
            output_primitive: it.output_primitive.into(),
            output_vertices: it.output_vertices,
            invocations: it.invocations,
            streams: it.streams,
            layer_viewport_relative: it.layer_viewport_relative,
            domain: it.domain.into(),
            spacing: it.spacing.into(),
            winding: it.winding.into(),
            point_mode: it.point_mode,
            discards: it.discards,
            writes_depth: it.writes_depth,
            writes_sample_mask: it.writes_sample_mask,
            per_sample: it.per_sample,
            early_fragment_tests: it.early_fragment_tests,
            post_depth_coverage: it.post_depth_coverage,
            depth_bound: it.depth_bound.into(),
            writes_stencil: it.writes_stencil,
        }
    }
}

/// The rest of a TeraScale program's state. A geometry shader's exports are its copy shader's.
#[repr(C)]
#[derive(Debug)]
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

impl From<warpsmith::TeraScaleState> for TeraScaleState {
    fn from(it: warpsmith::TeraScaleState) -> Self {
        Self {
            uniform_registers: it.uniform_registers,
            feeds_geometry: it.feeds_geometry,
            strip_adjacency: it.strip_adjacency,
            position_exports: it.position_exports,
            parameter_exports: it.parameter_exports,
            input_ring_words: it.input_ring_words,
            output_vertex_words: it.output_vertex_words,
            output_ring_words: it.output_ring_words,
            color_exports: it.color_exports,
            color_mask: it.color_mask,
            barycentric_pairs: it.barycentric_pairs,
            first_rat: it.first_rat,
            first_buffer_target: it.first_buffer_target,
            feeds_tessellation: it.feeds_tessellation,
            lds_input_words: it.lds_input_words,
            lds_output_words: it.lds_output_words,
            lds_patch_words: it.lds_patch_words,
            truncates_singles: it.truncates_singles,
            truncates_doubles: it.truncates_doubles,
            single_denormals: it.single_denormals,
            double_denormals: it.double_denormals,
        }
    }
}

/// Up to four words that the code reads or writes, and where the driver must put or find them.
/// A place that it does not have is -1.
#[repr(C)]
#[derive(Debug)]
pub struct UsedVector {
    /// What it holds. An output and an input are linked if this and the index are the same.
    pub semantic: Semantic,
    /// Which vector of that kind it is.
    pub index: u32,
    /// A bit for each component that is used.
    pub components: u8,
    /// How the rasteriser sets up a fragment shader's input.
    pub interpolation: Interpolation,
    /// Whether that is evaluated at the centroid.
    pub centroid: bool,
    /// Whether it is evaluated at the sample being shaded.
    pub sample: bool,
    /// On TeraScale chips: the register in which an input arrives.
    pub register: i32,
    /// On TeraScale chips: its number among the parameters that are exported, or interpolated.
    pub parameter: i32,
    /// On TeraScale chips: the position export or the pixel export that has an output.
    pub export: i32,
    /// On TeraScale chips: its first word in a vertex of a ring.
    pub ring_word: i32,
    /// On Evergreen and Cayman: its first word in the LDS, from the start of its vertex or of its patch's own values.
    pub lds_word: i32,
}

impl From<warpsmith::UsedVector> for UsedVector {
    fn from(it: warpsmith::UsedVector) -> Self {
        Self {
            semantic: it.semantic.into(),
            index: it.index,
            components: it.components,
            interpolation: it.interpolation.into(),
            centroid: it.centroid,
            sample: it.sample,
            register: it.register.map_or(-1, u32::cast_signed),
            parameter: it.parameter.map_or(-1, u32::cast_signed),
            export: it.export.map_or(-1, u32::cast_signed),
            ring_word: it.ring_word.map_or(-1, u32::cast_signed),
            lds_word: it.lds_word.map_or(-1, u32::cast_signed),
        }
    }
}

/// The settings that a driver must program. `program` must not be null, here and in the functions that follow.
#[unsafe(no_mangle)]
pub extern "C" fn warpsmith_state(program: &Program) -> State {
    program.0.state().into()
}

/// Fills in the rest of them, or returns false if the program is not for a TeraScale chip.
#[unsafe(no_mangle)]
pub extern "C" fn warpsmith_terascale_state(
    program: &Program,
    out: &mut MaybeUninit<TeraScaleState>,
) -> bool {
    give(program.0.state().terascale, out)
}

/// Fills in a vector that the code reads, built-in or not, or returns false if `index` is past the last.
#[unsafe(no_mangle)]
pub extern "C" fn warpsmith_used_input(
    program: &Program,
    index: usize,
    out: &mut MaybeUninit<UsedVector>,
) -> bool {
    give(program.0.used_inputs().nth(index), out)
}

/// The same for one that it writes.
#[unsafe(no_mangle)]
pub extern "C" fn warpsmith_used_output(
    program: &Program,
    index: usize,
    out: &mut MaybeUninit<UsedVector>,
) -> bool {
    give(program.0.used_outputs().nth(index), out)
}

/// Fills in the 80 bytes that an NVIDIA chip expects just before the code of a graphics stage. Returns false
/// for any other program, and for one that exceeds a field.
#[cfg(feature = "maxwell")]
#[unsafe(no_mangle)]
pub extern "C" fn warpsmith_program_header(
    program: &Program,
    out: &mut MaybeUninit<ProgramHeader>,
) -> bool {
    give(program.0.program_header().ok().map(|bytes| ProgramHeader { bytes }), out)
}

/// An NVIDIA shader program header.
#[repr(C)]
pub struct ProgramHeader {
    /// In the order that the chip reads them.
    pub bytes: [u8; 80],
}
