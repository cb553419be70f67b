//! The values of the GPU's registers, with which GX2's vertex and pixel structures start.

use bitfield::bitfield;

use crate::interface::{Interpolation, Program, Varying};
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
const LIST_WORDS: usize = 32;

bitfield! {
    /// `SQ_PGM_RESOURCES_VS` and `_PS`.
    pub struct Resources(pub u32);
    pub registers, set_registers: 7, 0;
    pub stack_entries, set_stack_entries: 15, 8;
    _, set_nan_clamps_to_zero: 21;
}

bitfield! {
    /// `PA_CL_VS_OUT_CNTL`.
    struct VertexOutputs(u32);
    _, set_clip: 7, 0;
    _, set_cull: 15, 8;
    _, set_point_size: 16;
    _, set_layer: 18;
    _, set_viewport: 19;
    _, set_miscellany: 21;
    _, set_low_distances: 22;
    _, set_high_distances: 23;
    _, set_side_bus: 24;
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
    _, set_early_then_late: 4;
    _, set_discards: 6;
    _, set_exports_mask: 8;
}

fn semantic(vector: UsedVector) -> u8 {
    let varying = vector.attributes().into_iter().flatten().find_map(Varying::of);
    varying.map_or(NO_SEMANTIC, |(varying, _)| FIRST_SEMANTIC + varying.index() as u8)
}

fn is_parameter(vector: &UsedVector) -> bool {
    vector.parameter.is_some()
}

fn low_bits(count: u32) -> u32 {
    1u32.checked_shl(count).map_or(u32::MAX, |bit| bit - 1)
}

fn resources(program: &Program) -> u32 {
    let mut resources = Resources(0);
    resources.set_registers(program.registers);
    resources.set_stack_entries(program.stack_entries);
    resources.set_nan_clamps_to_zero(true);
    resources.0
}

fn extend_list(registers: &mut Registers, items: impl Iterator<Item = u32>, filler: u32) {
    registers.extend(items.chain(core::iter::repeat(filler)).take(LIST_WORDS));
}

pub fn vertex(program: &Program) -> Registers {
    const SEMANTIC_WORDS: usize = 10;
    /// With more parameters than this, fewer vertices fit in the cache.
    const FEW_PARAMETERS: u32 = 21;
    let attributes = program.used_inputs().count() as u32;
    let parameters = program.state().terascale.unwrap_or_default().parameter_exports.max(1);
    let mut semantics = [NO_SEMANTIC; 4 * SEMANTIC_WORDS];
    let outputs = program.used_outputs().filter(is_parameter);
    semantics.iter_mut().zip(outputs).for_each(|(byte, output)| *byte = semantic(output));

    let mut registers = Registers::new();
    registers.extend([resources(program), 0, (parameters - 1) << 1, parameters.div_ceil(4)]);
    registers.extend(semantics.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)));
    registers.extend([vertex_outputs(program), !low_bits(attributes), attributes]);
    extend_list(&mut registers, program.used_inputs().map(|input| input.index), NO_SEMANTIC.into());
    let captures = program.reflection.captures.iter();
    registers.extend([captures.fold(0, |buffers, capture| buffers | 1 << capture.buffer)]);
    registers.extend(if parameters <= FEW_PARAMETERS { [14, 16] } else { [2, 4] });
    registers
}

fn vertex_outputs(program: &Program) -> u32 {
    let state = program.state();
    let written = |semantic, index| {
        program.used_outputs().any(|it| (it.semantic, it.index) == (semantic, index))
    };
    let miscellany =
        [Semantic::PointSize, Semantic::Layer, Semantic::Viewport].map(|it| written(it, 0));
    let ([point_size, layer, viewport], has_miscellany) = (miscellany, miscellany.contains(&true));
    let mut control = VertexOutputs(0);
    control.set_clip(state.clip_mask.into());
    control.set_cull(state.cull_mask.into());
    control.set_point_size(point_size);
    control.set_layer(layer);
    control.set_viewport(viewport);
    control.set_miscellany(has_miscellany);
    control.set_side_bus(has_miscellany);
    control.set_low_distances(written(Semantic::Distances, 0));
    control.set_high_distances(written(Semantic::Distances, 1));
    control.0
}

fn pixel_input(vector: UsedVector) -> PixelInput {
    let mut input = PixelInput(0);
    input.set_semantic(semantic(vector));
    input.set_flat(vector.interpolation == Some(Interpolation::Flat));
    input.set_linear(vector.interpolation == Some(Interpolation::Linear));
    input.set_centroid(vector.centroid);
    input.set_per_sample(vector.sample);
    input
}

pub fn pixel(program: &Program) -> Registers {
    let state = program.state();
    let settings = state.terascale.unwrap_or_default();
    let inputs = || program.used_inputs().filter(is_parameter).map(pixel_input);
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
    depth.set_exports_mask(state.writes_sample_mask);
    depth.set_early_then_late(true);
    depth.set_discards(state.discards);

    let exports =
        2 * settings.color_exports + u32::from(state.writes_depth || state.writes_sample_mask);
    let mut registers = Registers::new();
    registers.extend([
        resources(program),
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
