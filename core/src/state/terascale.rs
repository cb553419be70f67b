//! The numbers of `docs/terascale-conventions.md`, for one program.

use super::TeraScaleState;
use super::vectors::{Semantic, UsedVector, inputs, vectors};
use crate::chip::capabilities::terascale::Chip;
use crate::interface::{
    Attribute, AttributeSet, DEPTH_EXPORT, FIRST_POSITION, FloatControl, Interpolation,
    LEVEL_WORDS, Outlet, Program, ResourceKind, Stage, SystemValue, Usage, Varying, Varyings,
    lds_word, ring_word,
};

const VECTOR_WORDS: u32 = 4;
const WHOLE_TARGET: u32 = 0xf;
const COLOR_TARGETS: u32 = 8;

pub fn state(program: &Program<'_>) -> Option<TeraScaleState> {
    let (chip, usage) = (chip_of(program)?, &program.usage);
    let images = program.reflection.resources.iter().filter(|it| it.kind == ResourceKind::Image);
    let (outlet, controls) = (outlet(program), program.modes.float_controls);
    let mut state = TeraScaleState {
        uniform_registers: program.uniform_registers,
        feeds_geometry: outlet == Outlet::Ring,
        strip_adjacency: program.strip_adjacency,
        first_buffer_target: images.filter_map(|it| Some(it.slot? + it.count)).fold(0, u32::max),
        truncates_singles: controls.has(FloatControl::Truncate32),
        truncates_doubles: controls.has(FloatControl::Truncate64),
        single_denormals: controls.has(FloatControl::KeepDenormals32),
        double_denormals: usage.doubles && !controls.has(FloatControl::FlushDenormals64),
        ..TeraScaleState::default()
    };
    match program.stage {
        _ if outlet == Outlet::Ring => state.input_ring_words = ring_reach(&usage.outputs),
        Stage::Vertex if chip.is_late() && outlet == Outlet::Lds => {
            state.feeds_tessellation = true;
            state.lds_input_words = lds_reach(&usage.outputs, false);
        }
        Stage::Vertex | Stage::TessEvaluation | Stage::Geometry => {
            state.position_exports = position_vectors(&usage.outputs).count_ones();
            state.parameter_exports = varyings(&usage.outputs).count().max(1).into();
        }
        Stage::Fragment => {
            state.color_exports =
                usage.outputs.iter().filter_map(Attribute::location).max().unwrap_or(0) + 1;
            state.color_mask = color_mask(&chip, &usage.outputs, state.color_exports);
            state.first_rat = state.color_exports;
            // The chip needs one pair even if nothing is interpolated.
            state.barycentric_pairs = if chip.is_late() { pairs(usage).max(1) } else { 0 };
        }
        _ => {}
    }
    if program.stage == Stage::Geometry {
        state.input_ring_words = ring_reach(&usage.inputs);
        state.output_vertex_words = VECTOR_WORDS * ring_vectors(&usage.outputs).count_ones();
        let words = state.output_vertex_words.saturating_mul(program.modes.output_vertices);
        state.output_ring_words =
            words.checked_next_multiple_of(chip.ring_alignment.into()).unwrap_or(u32::MAX);
    }
    if chip.is_late() && program.stage.is_tessellation() {
        let reach = |of_patch| match program.stage {
            Stage::TessControl => {
                lds_reach(&usage.outputs, of_patch).max(lds_reach(&usage.outputs_read, of_patch))
            }
            _ => lds_reach(&usage.inputs, of_patch),
        };
        (state.lds_output_words, state.lds_patch_words) =
            (reach(false), reach(true).max(LEVEL_WORDS));
        if program.stage == Stage::TessControl {
            state.lds_input_words = lds_reach(&usage.inputs, false);
        }
    }
    Some(state)
}

/// What is done for an emulator changes no place, so the ABI does not matter.
fn chip_of(program: &Program<'_>) -> Option<Chip> {
    Chip::of(program.target, false)
}

fn outlet(program: &Program<'_>) -> Outlet {
    let Program { stage, feeds_geometry, feeds_tessellation, .. } = *program;
    let outlet = |chip: Chip| Outlet::of(stage, chip.is_late(), feeds_geometry, feeds_tessellation);
    chip_of(program).map_or(Outlet::Other, outlet)
}

/// The words up to the end of the last vector, of a patch's own values or else of a vertex.
fn lds_reach(set: &AttributeSet, of_patch: bool) -> u32 {
    let words = set.iter().filter(|it| it.is_per_patch() == of_patch).filter_map(lds_word);
    words.max().map_or(0, |last| (last + 1).next_multiple_of(VECTOR_WORDS))
}

fn varyings(set: &AttributeSet) -> Varyings {
    let mut varyings = Varyings::default();
    set.iter().filter_map(Varying::of).for_each(|(varying, _)| varyings.insert(varying));
    varyings
}

/// The first attribute of a vector, whether or not that component is used.
fn first_attribute(vector: &UsedVector) -> Option<Attribute> {
    UsedVector { components: 1, ..*vector }.attributes()[0]
}

fn parameter(varyings: Varyings, vector: &UsedVector) -> Option<u32> {
    Some(varyings.number(Varying::of(first_attribute(vector)?)?.0).into())
}

/// How many of the lowest `count` bits are set.
fn set_below(bits: u64, count: u32) -> u32 {
    (bits & !(u64::MAX << count)).count_ones()
}

/// A bit for each vector of a ring's vertex that has one of the attributes.
fn ring_vectors(set: &AttributeSet) -> u64 {
    set.iter().filter_map(ring_word).fold(0, |bits, word| bits | 1 << (word as u32 / VECTOR_WORDS))
}

fn ring_reach(set: &AttributeSet) -> u32 {
    VECTOR_WORDS * (ring_vectors(set).checked_ilog2().unwrap_or(0) + 1)
}

/// Which of the four possible position exports has a vector: the position, the miscellany, or either of the distances.
fn position_vector(vector: &UsedVector) -> Option<u32> {
    match vector.semantic {
        Semantic::Position => Some(0),
        Semantic::PointSize | Semantic::EdgeFlag | Semantic::Layer | Semantic::Viewport => Some(1),
        Semantic::Distances => Some(2 + vector.index),
        _ => None,
    }
}

/// A bit for each of those that is exported. The position always is.
fn position_vectors(outputs: &AttributeSet) -> u64 {
    vectors(outputs)
        .filter_map(|it| position_vector(&it))
        .fold(1, |bits, number| bits | 1 << number)
}

/// A target below the highest keeps one bit, or the chip can hang (Mesa's `sfn_shader_fs.cpp`). Cemu knows
/// only whole masks.
fn color_mask(chip: &Chip, outputs: &AttributeSet, exports: u32) -> u32 {
    (0..exports.min(COLOR_TARGETS)).fold(0, |mask, target| {
        let is_written =
            Attribute::generic(target, 0).is_some_and(|it| outputs.mask(it, VECTOR_WORDS) != 0);
        let is_whole = is_written || chip.is_latte() || target + 1 == exports;
        mask | if is_whole { WHOLE_TARGET } else { 1 } << (VECTOR_WORDS * target)
    })
}

/// The barycentric pairs that the code reads. A centre pair comes with any input of its kind.
fn pairs(usage: &Usage) -> u8 {
    const PAIRS_OF_A_KIND: u8 = 3;
    let interpolated = usage.inputs.iter().filter(|&input| Varying::of(input).is_some());
    interpolated.fold(0, |pairs, input| {
        let places =
            [usage.sample_inputs.contains(input), true, usage.centroid_inputs.contains(input)];
        let own = places.into_iter().rev().fold(0, |bits, is_used| bits << 1 | u8::from(is_used));
        match usage.interpolation(input) {
            Interpolation::Flat => pairs,
            Interpolation::Perspective => pairs | own,
            Interpolation::Linear => pairs | own << PAIRS_OF_A_KIND,
        }
    })
}

/// Gives each input of a program its places.
pub fn input_placer(program: &Program<'_>) -> impl Fn(UsedVector) -> UsedVector + use<> {
    let (chip, stage, usage) = (chip_of(program), program.stage, &program.usage);
    let mut parameters = varyings(&usage.inputs);
    // GX2 has the point coordinate generated, in the register after all the others.
    let is_generated =
        chip.is_some_and(|chip| chip.is_latte()) && parameters.remove(Varying::POINT_COORD);
    let is_late = chip.is_some_and(|chip| chip.is_late());
    let reads = |semantic| inputs(program).any(|it| it.semantic == semantic);
    let position =
        if is_late { pairs(usage).count_ones().div_ceil(2) } else { parameters.count().into() };
    let facing = position + u32::from(reads(Semantic::Position));
    let sample = facing + u32::from(reads(Semantic::FrontFacing) || reads(Semantic::SampleMask));
    let generated = sample + u32::from(reads(Semantic::SampleIndex) || reads(Semantic::SampleMask));
    let (has_id, id_in_vertex) =
        (usage.reads(SystemValue::PrimitiveId), usage.inputs.contains(Attribute::PRIMITIVE_ID));

    move |mut vector| {
        let number = parameter(parameters, &vector);
        match (stage, vector.semantic) {
            _ if chip.is_none() => {}
            (Stage::Vertex, Semantic::PrimitiveId) => vector.register = Some(0),
            (Stage::Vertex, _) => vector.register = number.map(|number| number + 1),
            (Stage::TessControl | Stage::TessEvaluation | Stage::Geometry, semantic) => {
                let is_id = semantic == Semantic::PrimitiveId;
                vector.register = (is_id && has_id).then_some(0);
                let first = first_attribute(&vector).filter(|_| !is_id || id_in_vertex);
                match is_late && stage.is_tessellation() {
                    true => vector.lds_word = first.and_then(lds_word),
                    false => vector.ring_word = first.and_then(ring_word).map(|word| word as u32),
                }
            }
            (_, Semantic::Position) => vector.register = Some(position),
            (_, Semantic::FrontFacing | Semantic::SampleMask) => vector.register = Some(facing),
            (_, Semantic::SampleIndex) => vector.register = Some(sample),
            (_, Semantic::PointCoord) if is_generated => vector.register = Some(generated),
            _ => (vector.parameter, vector.register) = (number, number.filter(|_| !is_late)),
        }
        vector
    }
}

/// The same for its outputs.
pub fn output_placer(program: &Program<'_>) -> impl Fn(UsedVector) -> UsedVector + use<> {
    let (is_terascale, stage, outputs) =
        (chip_of(program).is_some(), program.stage, &program.usage.outputs);
    let (parameters, positions, in_ring) =
        (varyings(outputs), position_vectors(outputs), ring_vectors(outputs));
    let outlet = outlet(program);

    move |mut vector| {
        let word = first_attribute(&vector).and_then(ring_word).map(|word| word as u32);
        match (stage, vector.semantic) {
            _ if !is_terascale => {}
            _ if outlet == Outlet::Ring => vector.ring_word = word,
            _ if cfg!(feature = "radeon") && outlet == Outlet::Lds => {
                vector.lds_word = first_attribute(&vector).and_then(lds_word)
            }
            (Stage::Fragment, Semantic::Location) => vector.export = Some(vector.index),
            (Stage::Fragment, _) => vector.export = Some(DEPTH_EXPORT.into()),
            _ => {
                let export = |number| u32::from(FIRST_POSITION) + set_below(positions, number);
                let packed = |word| {
                    VECTOR_WORDS * set_below(in_ring, word / VECTOR_WORDS) + word % VECTOR_WORDS
                };
                vector.export = position_vector(&vector).map(export);
                vector.parameter = parameter(parameters, &vector);
                vector.ring_word = word.filter(|_| stage == Stage::Geometry).map(packed);
            }
        }
        vector
    }
}
