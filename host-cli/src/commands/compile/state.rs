//! The settings that a driver must program, as JSON. Each key is its field's name in Rust.

use serde_json::{Value, json};
use warpsmith::{Program, TeraScaleState, UsedVector};

pub fn settings(program: &Program<'_>) -> Value {
    let it = program.state();
    json!({
        "writes_memory": it.writes_memory,
        "clip_mask": it.clip_mask,
        "cull_mask": it.cull_mask,
        "input_primitive": it.input_primitive.map(|it| it.name()),
        "output_primitive": it.output_primitive.map(|it| it.name()),
        "output_vertices": it.output_vertices,
        "invocations": it.invocations,
        "streams": it.streams,
        "layer_viewport_relative": it.layer_viewport_relative,
        "domain": it.domain.map(|it| it.name()),
        "spacing": it.spacing.map(|it| it.name()),
        "winding": it.winding.map(|it| it.name()),
        "point_mode": it.point_mode,
        "discards": it.discards,
        "writes_depth": it.writes_depth,
        "writes_sample_mask": it.writes_sample_mask,
        "writes_stencil": it.writes_stencil,
        "per_sample": it.per_sample,
        "early_fragment_tests": it.early_fragment_tests,
        "post_depth_coverage": it.post_depth_coverage,
        "depth_bound": it.depth_bound.map(|it| it.name()),
        "terascale": it.terascale.map(terascale),
    })
}

fn terascale(it: TeraScaleState) -> Value {
    json!({
        "uniform_registers": it.uniform_registers,
        "feeds_geometry": it.feeds_geometry,
        "strip_adjacency": it.strip_adjacency,
        "position_exports": it.position_exports,
        "parameter_exports": it.parameter_exports,
        "input_ring_words": it.input_ring_words,
        "output_vertex_words": it.output_vertex_words,
        "output_ring_words": it.output_ring_words,
        "color_exports": it.color_exports,
        "color_mask": it.color_mask,
        "barycentric_pairs": it.barycentric_pairs,
        "first_rat": it.first_rat,
        "first_buffer_target": it.first_buffer_target,
        "feeds_tessellation": it.feeds_tessellation,
        "lds_input_words": it.lds_input_words,
        "lds_output_words": it.lds_output_words,
        "lds_patch_words": it.lds_patch_words,
        "truncates_singles": it.truncates_singles,
        "truncates_doubles": it.truncates_doubles,
        "single_denormals": it.single_denormals,
        "double_denormals": it.double_denormals,
    })
}

pub fn vector(it: UsedVector) -> Value {
    json!({
        "semantic": it.semantic.name(),
        "index": it.index,
        "components": it.components,
        "interpolation": it.interpolation.map(|it| it.name()),
        "centroid": it.centroid,
        "sample": it.sample,
        "register": it.register,
        "parameter": it.parameter,
        "export": it.export,
        "ring_word": it.ring_word,
        "lds_word": it.lds_word,
    })
}
