//! The values of the GPU's registers, with which GX2's structures start.

use bitfield::bitfield;

use crate::interface::{Interpolation, Primitive, Program, Stage, Varying};
use crate::state::{Semantic, UsedVector};

pub type Registers = heapless::Vec<u32, 52>;

pub const NO_SEMANTIC: u8 = 0xff;
/// Of location 0. CafeGLSL numbers them so, and its shaders therefore link with these.
pub const FIRST_SEMANTIC: u8 = 0x8a;

/// Where some lists start, in words. Each has its length in the word before it.
pub const OUTPUT_SEMANTICS: usize = 4;
pub const ATTRIBUTE_SEMANTICS: usize = 17;
pub const PIXEL_INPUTS: usize = 5;
pub const COLOUR_MASK: usize = 37;
pub const OUTPUT_CONTROL: usize = 14;
const LIST_WORDS: usize = 32;
pub const OUTPUT_SEMANTIC_WORDS: usize = 10;
/// The same for a geometry shader's registers, of which these describe its copy shader.
pub const COPY_OUTPUTS: usize = 3;
pub const COPY_RESOURCES: usize = 4;
pub const COPY_SEMANTICS: usize = 8;
pub const OUTPUT_PRIMITIVE: usize = 1;
pub const OUTPUT_VERTEX_WORDS: usize = 5;

/// In the order of `VGT_GS_OUT_PRIM_TYPE`.
pub const OUTPUT_PRIMITIVES: [Primitive; 3] =
    [Primitive::Points, Primitive::Lines, Primitive::Triangles];

bitfield! {
    /// `SQ_PGM_RESOURCES_VS`, `_GS` and `_PS`.
    pub struct Resources(pub u32);
    pub registers, set_registers: 7, 0;
    pub stack_entries, set_stack_entries: 15, 8;
    _, set_nan_clamps_to_zero: 21;
}

bitfield! {
    /// `PA_CL_VS_OUT_CNTL`.
    pub struct VertexOutputs(pub u32);
    pub clip, set_clip: 7, 0;
    pub cull, set_cull: 15, 8;
    pub point_size, set_point_size: 16;
    pub edge_flag, set_edge_flag: 17;
    pub layer, set_layer: 18;
    pub viewport, set_viewport: 19;
    _, set_miscellany: 21;
    _, set_low_distances: 22;
    _, set_high_distances: 23;
    _, set_side_bus: 24;
}

bitfield! {
    /// `VGT_GS_MODE`.
    struct GeometryMode(u32);
    _, set_scenario: 1, 0;
    /// How often 1024 can be halved and still count the vertices.
    _, set_cut_mode: 4, 3;
}

bitfield! {
    /// `SPI_PS_IN_CONTROL_0`, and `_1` above it.
    struct PixelControl(u64);
    u32;
    _, set_inputs: 5, 0;
    _, set_has_position: 8;
    _, set_position_register: 14, 10;
    _, set_generated: 18, 15;
    _, set_generated_register: 25, 19;
    _, set_sampling: 27, 26;
    _, set_perspective: 28;
    _, set_linear: 29;
    _, set_has_facing: 40;
    _, set_facing_register: 48, 44;
    _, set_has_sample_index: 56;
    _, set_sample_register: 61, 57;
}

bitfield! {
    /// `SPI_PS_INPUT_CNTL`.
    pub struct PixelInput(pub u32);
    pub u8, semantic, set_semantic: 7, 0;
    pub flat, set_flat: 10;
    _, set_centroid: 11;
    pub linear, set_linear: 12;
    _, set_per_sample: 18;
}

bitfield! {
    /// `DB_SHADER_CONTROL`.
    struct DepthControl(u32);
    _, set_exports_depth: 0;
    _, set_exports_stencil: 1;
    _, set_early_then_late: 4;
    _, set_discards: 6;
    _, set_exports_mask: 8;
}

fn cafe_semantic(vector: UsedVector) -> u8 {
    let varying = vector.attributes().into_iter().flatten().find_map(Varying::of);
    varying.map_or(NO_SEMANTIC, |(varying, _)| FIRST_SEMANTIC + varying.index() as u8)
}

/// The bytes by which the stages of one file link.
///
/// After a geometry shader, Cemu takes a pixel input's semantic for the number of a parameter
/// (`LatteDecompilerEmitGLSLHeader.hpp`). So in a file with both stages, that is the semantic of each
/// varying that the geometry shader writes. The chip only compares the bytes.
pub struct Semantics {
    renumbered: heapless::Vec<u8, LIST_WORDS>,
}

impl Semantics {
    pub fn of(programs: &[Program]) -> Self {
        let has_pixels = programs.iter().any(|program| program.stage == Stage::Fragment);
        let may_change = has_pixels && programs.iter().all(|it| it.gx2_structure.is_empty());
        let writers = programs.iter().filter(|it| may_change && it.stage == Stage::Geometry);
        let widest = writers.max_by_key(|program| parameter_count(program));
        let outputs = widest.into_iter().flat_map(|it| it.used_outputs().filter(is_parameter));
        Self { renumbered: outputs.map(cafe_semantic).take(LIST_WORDS).collect() }
    }

    fn byte(&self, vector: UsedVector) -> u8 {
        let usual = cafe_semantic(vector);
        self.renumbered.iter().position(|&it| it == usual).map_or(usual, |number| number as u8)
    }
}

fn is_parameter(vector: &UsedVector) -> bool {
    vector.parameter.is_some()
}

fn low_bits(count: u32) -> u32 {
    1u32.checked_shl(count).map_or(u32::MAX, |bit| bit - 1)
}

impl Resources {
    pub fn with_counts(mut self, registers: u32, stack_entries: u32) -> u32 {
        self.set_registers(registers);
        self.set_stack_entries(stack_entries);
        self.0
    }
}

fn resources(registers: u32, stack_entries: u32) -> u32 {
    let mut resources = Resources(0);
    resources.set_nan_clamps_to_zero(true);
    resources.with_counts(registers, stack_entries)
}

fn extend_list(registers: &mut Registers, items: impl Iterator<Item = u32>, filler: u32) {
    registers.extend(items.chain(core::iter::repeat(filler)).take(LIST_WORDS));
}

fn parameter_count(program: &Program) -> u32 {
    program.state().terascale.unwrap_or_default().parameter_exports.max(1)
}

/// `SPI_VS_OUT_CONFIG`, and the list of `SPI_VS_OUT_ID`.
fn extend_parameters(registers: &mut Registers, program: &Program, semantics: &Semantics) {
    let mut bytes = [NO_SEMANTIC; 4 * OUTPUT_SEMANTIC_WORDS];
    let outputs = program.used_outputs().filter(is_parameter);
    bytes.iter_mut().zip(outputs).for_each(|(byte, output)| *byte = semantics.byte(output));
    let count = parameter_count(program);
    registers.extend([(count - 1) << 1, count.div_ceil(4)]);
    registers.extend(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes));
}

/// `VGT_STRMOUT_BUFFER_EN`. Only the last stage before the rasteriser streams out.
pub fn stream_out_buffers(program: &Program) -> u32 {
    let captures = program.reflection.captures.iter().filter(|_| !feeds_geometry(program));
    captures.fold(0, |buffers, capture| buffers | 1 << capture.buffer)
}

fn feeds_geometry(program: &Program) -> bool {
    program.state().terascale.is_some_and(|it| it.feeds_geometry)
}

/// `primitive_id` is `VGT_PRIMITIVEID_EN`, which Mesa's `r600_state.c` sets for a geometry shader that
/// reads the ID.
pub fn vertex(program: &Program, semantics: &Semantics, primitive_id: bool) -> Registers {
    /// With more parameters than this, fewer vertices fit in the cache.
    const FEW_PARAMETERS: u32 = 21;
    let attributes = program.used_inputs().count() as u32;
    let outputs = if feeds_geometry(program) { 0 } else { vertex_outputs(program) };
    let mut registers = Registers::new();
    registers.extend([resources(program.registers, program.stack_entries), primitive_id.into()]);
    extend_parameters(&mut registers, program, semantics);
    registers.extend([outputs, !low_bits(attributes), attributes]);
    extend_list(&mut registers, program.used_inputs().map(|input| input.index), NO_SEMANTIC.into());
    registers.extend([stream_out_buffers(program)]);
    registers.extend(if parameter_count(program) <= FEW_PARAMETERS { [14, 16] } else { [2, 4] });
    registers
}

pub fn geometry(program: &Program, semantics: &Semantics) -> Registers {
    /// The one with both rings and a copy shader.
    const SCENARIO_G: u32 = 3;
    let state = program.state();
    let primitive = OUTPUT_PRIMITIVES.iter().position(|&it| Some(it) == state.output_primitive);
    let mut mode = GeometryMode(0);
    mode.set_scenario(SCENARIO_G);
    let suffice = [512, 256, 128].into_iter().filter(|&most| state.output_vertices <= most);
    mode.set_cut_mode(suffice.count() as u32);
    let mut registers = Registers::new();
    registers.extend([
        resources(program.registers, program.stack_entries),
        primitive.unwrap_or(0) as u32,
        mode.0,
        vertex_outputs(program),
        program.copy_shader.map_or(0, |copy| resources(copy.registers, copy.stack_entries)),
        state.terascale.unwrap_or_default().output_vertex_words,
    ]);
    extend_parameters(&mut registers, program, semantics);
    registers.extend([stream_out_buffers(program)]);
    registers
}

fn vertex_outputs(program: &Program) -> u32 {
    let state = program.state();
    let written = |semantic, index| {
        program.used_outputs().any(|it| (it.semantic, it.index) == (semantic, index))
    };
    let miscellany = [Semantic::PointSize, Semantic::EdgeFlag, Semantic::Layer, Semantic::Viewport]
        .map(|it| written(it, 0));
    let ([point_size, edge_flag, layer, viewport], has_miscellany) =
        (miscellany, miscellany.contains(&true));
    let mut control = VertexOutputs(0);
    control.set_clip(state.clip_mask.into());
    control.set_cull(state.cull_mask.into());
    control.set_point_size(point_size);
    control.set_edge_flag(edge_flag);
    control.set_layer(layer);
    control.set_viewport(viewport);
    control.set_miscellany(has_miscellany);
    control.set_side_bus(has_miscellany);
    control.set_low_distances(written(Semantic::Distances, 0));
    control.set_high_distances(written(Semantic::Distances, 1));
    control.0
}

fn pixel_input(vector: UsedVector, semantics: &Semantics) -> PixelInput {
    let mut input = PixelInput(0);
    input.set_semantic(semantics.byte(vector));
    input.set_flat(vector.interpolation == Some(Interpolation::Flat));
    input.set_linear(vector.interpolation == Some(Interpolation::Linear));
    input.set_centroid(vector.centroid);
    input.set_per_sample(vector.sample);
    input
}

pub fn pixel(program: &Program, semantics: &Semantics) -> Registers {
    let state = program.state();
    let settings = state.terascale.unwrap_or_default();
    let inputs = || program.used_inputs().filter(is_parameter).map(|it| pixel_input(it, semantics));
    let register = |semantic| program.used_inputs().find(|it| it.semantic == semantic)?.register;
    let position = register(Semantic::Position);
    let facing = register(Semantic::FrontFacing).or(register(Semantic::SampleMask));
    let (sample_index, point_coord) =
        (register(Semantic::SampleIndex), register(Semantic::PointCoord));
    // The position takes an interpolator's place, which is why it counts as an input.
    let count = inputs().count() as u32 + u32::from(position.is_some());

    let mut control = PixelControl(0);
    control.set_inputs(count);
    control.set_has_position(position.is_some());
    control.set_position_register(position.unwrap_or(0));
    control.set_sampling(1);
    control.set_perspective(true);
    control.set_linear(inputs().any(|input| input.linear()));
    control.set_has_facing(facing.is_some());
    control.set_facing_register(facing.unwrap_or(0));
    control.set_has_sample_index(sample_index.is_some());
    control.set_sample_register(sample_index.unwrap_or(0));
    // Cemu would take an input with the point sprite bit for an ordinary varying.
    control.set_generated(point_coord.is_some().into());
    control.set_generated_register(point_coord.unwrap_or(0));

    let mut depth = DepthControl(0);
    depth.set_exports_depth(state.writes_depth);
    depth.set_exports_stencil(state.writes_stencil);
    depth.set_exports_mask(state.writes_sample_mask);
    depth.set_early_then_late(true);
    depth.set_discards(state.discards);

    let has_depth_export = state.writes_depth || state.writes_sample_mask || state.writes_stencil;
    let exports = 2 * settings.color_exports + u32::from(has_depth_export);
    let mut registers = Registers::new();
    registers.extend([
        resources(program.registers, program.stack_entries),
        exports,
        control.0 as u32,
        (control.0 >> 32) as u32,
        count,
    ]);
    extend_list(&mut registers, inputs().map(|input| input.0), 0);
    registers.extend([
        settings.color_mask,
        low_bits(settings.color_exports),
        depth.0,
        position.is_some().into(),
    ]);
    registers
}

impl PixelInput {
    pub fn interpolation(&self) -> Interpolation {
        match (self.flat(), self.linear()) {
            (true, _) => Interpolation::Flat,
            (_, true) => Interpolation::Linear,
            _ => Interpolation::Perspective,
        }
    }
}
