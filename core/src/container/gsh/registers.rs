//! The values of the GPU's registers, with which GX2's vertex and pixel structures start.

use bitfield::bitfield;

use crate::interface::{
    Attribute, AttributeSet, Interpolation, Program, SystemValue, Varying, Varyings,
};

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

fn varyings(attributes: &AttributeSet) -> Varyings {
    let mut varyings = Varyings::default();
    attributes.iter().filter_map(Varying::of).for_each(|(varying, _)| varyings.insert(varying));
    varyings
}

fn semantic(varying: Varying) -> u8 {
    FIRST_SEMANTIC + varying.index() as u8
}

/// A bit for each of the `count` attributes from `first` on that the set has.
fn mask(set: &AttributeSet, first: Attribute, count: u32) -> u32 {
    (0..count)
        .filter(|&n| first.offset(n).is_some_and(|it| set.contains(it)))
        .fold(0, |mask, n| mask | 1 << n)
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
    let (inputs, outputs) = (varyings(&program.usage.inputs), varyings(&program.usage.outputs));
    let (attributes, parameters) = (u32::from(inputs.count()), u32::from(outputs.count()).max(1));
    let mut semantics = [NO_SEMANTIC; 4 * SEMANTIC_WORDS];
    semantics.iter_mut().zip(outputs.iter()).for_each(|(byte, varying)| *byte = semantic(varying));

    let mut registers = Registers::new();
    registers.extend([resources(program), 0, (parameters - 1) << 1, parameters.div_ceil(4)]);
    registers.extend(semantics.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)));
    registers.extend([vertex_outputs(program), !low_bits(attributes), attributes]);
    extend_list(
        &mut registers,
        inputs.iter().map(|input| input.index() as u32),
        NO_SEMANTIC.into(),
    );
    let captures = program.reflection.captures.iter();
    registers.extend([captures.fold(0, |buffers, capture| buffers | 1 << capture.buffer)]);
    registers.extend(if parameters <= FEW_PARAMETERS { [14, 16] } else { [2, 4] });
    registers
}

fn vertex_outputs(program: &Program) -> u32 {
    let (written, modes) = (&program.usage.outputs, &program.modes);
    let distances = mask(written, Attribute::DISTANCE, Attribute::DISTANCES);
    let has_miscellany = mask(written, Attribute::LAYER, 3) != 0;
    let mut control = VertexOutputs(0);
    control.set_clip(distances & low_bits(modes.clip_distances));
    control.set_cull(distances & !low_bits(modes.clip_distances));
    control.set_point_size(written.contains(Attribute::POINT_SIZE));
    control.set_layer(written.contains(Attribute::LAYER));
    control.set_viewport(written.contains(Attribute::VIEWPORT));
    control.set_miscellany(has_miscellany);
    control.set_side_bus(has_miscellany);
    control.set_low_distances(distances & 0xf != 0);
    control.set_high_distances(distances >> 4 != 0);
    control.0
}

fn pixel_input(program: &Program, varying: Varying) -> PixelInput {
    let usage = &program.usage;
    let (first, count) = varying.attributes();
    let first = Attribute::from_index(first).unwrap_or(Attribute::GENERIC);
    let any = |set: &AttributeSet| mask(set, first, count as u32) != 0;
    let mut input = PixelInput(0);
    input.set_semantic(semantic(varying));
    input.set_flat(!any(&usage.perspective_inputs) && !any(&usage.linear_inputs));
    input.set_linear(any(&usage.linear_inputs));
    input.set_centroid(any(&usage.centroid_inputs));
    input.set_per_sample(any(&usage.sample_inputs));
    input
}

pub fn pixel(program: &Program) -> Registers {
    let usage = &program.usage;
    let mut inputs = varyings(&usage.inputs);
    // Cemu would take an input with the point sprite bit for an ordinary varying.
    let has_point_coord = inputs.remove(Varying::POINT_COORD);
    let has_position = mask(&usage.inputs, Attribute::POSITION, 4) != 0;
    let has_coverage = usage.reads(SystemValue::SampleMask);
    let has_facing = has_coverage || usage.reads(SystemValue::FrontFacing);
    let has_sample_index = has_coverage || usage.reads(SystemValue::SampleIndex);
    // The position takes an interpolator's place, which is why it counts as an input.
    let count = u32::from(inputs.count()) + u32::from(has_position);

    let mut control = PixelControl(0);
    control.set_inputs(count);
    control.set_has_position(has_position);
    control.set_position_register(if has_position { count - 1 } else { 0 });
    control.set_sampling(1);
    control.set_perspective(true);
    control.set_linear(inputs.iter().any(|varying| pixel_input(program, varying).linear()));
    control.set_has_facing(has_facing);
    control.set_facing_register(if has_facing { count } else { 0 });
    control.set_has_sample_index(has_sample_index);
    control.set_sample_register(if has_sample_index { count + u32::from(has_facing) } else { 0 });
    if has_point_coord {
        control.set_generated(1);
        control.set_generated_register(count + u32::from(has_facing) + u32::from(has_sample_index));
    }

    let mut depth = DepthControl(0);
    depth.set_exports_depth(usage.outputs.contains(Attribute::DEPTH));
    depth.set_exports_mask(usage.outputs.contains(Attribute::SAMPLE_MASK));
    depth.set_early_then_late(true);
    depth.set_discards(usage.discards);

    // Each target up to the highest is exported, and Cemu knows only whole masks.
    let targets = usage.outputs.iter().filter_map(Attribute::location).max().unwrap_or(0) + 1;
    let exports_depth = mask(&usage.outputs, Attribute::DEPTH, 2) != 0;
    let exports = 2 * targets + u32::from(exports_depth);
    let mut registers = Registers::new();
    registers.extend([
        resources(program),
        exports,
        control.0 as u32,
        (control.0 >> 32) as u32,
        count,
    ]);
    extend_list(&mut registers, inputs.iter().map(|varying| pixel_input(program, varying).0), 0);
    registers.extend([low_bits(4 * targets), low_bits(targets), depth.0, has_position.into()]);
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
