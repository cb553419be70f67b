//! The state that a program gives its driver: its values, and that a run notices a wrong one.

use warpsmith::internals::harness::driver::terascale::Driver;
use warpsmith::internals::harness::verify::record_final;
use warpsmith::internals::interface::Attribute;
use warpsmith::internals::reference::world::{Device, Executor, Patch};
use warpsmith::{
    Abi, DepthBound, Interpolation, Language, Options, Primitive, Program, Semantic, Stage, State,
    StreamOutput, Target, TeraScaleState, UsedVector, compile,
};

const FRAGMENT: &str = "#version 450
layout(location = 1) flat in vec2 steady;
layout(location = 4) noperspective centroid in vec4 across;
layout(location = 6) in vec4 unused;
layout(location = 0) out vec4 albedo;
layout(location = 2) out vec2 glow;
layout(depth_greater) out float gl_FragDepth;
void main() {
    if (across.x < 0.0) discard;
    albedo = vec4(gl_FragCoord.xy, gl_PointCoord);
    glow = gl_FrontFacing ? steady : across.xw;
    gl_FragDepth = across.w;
}";

const VERTEX: &str = "#version 450
layout(location = 2) in vec4 place;
layout(location = 5) in vec2 sizes;
layout(location = 3, xfb_buffer = 1, xfb_offset = 8) out vec2 moved;
out float gl_ClipDistance[1];
out float gl_CullDistance[4];
void main() {
    gl_Position = place;
    gl_PointSize = sizes.y;
    gl_ClipDistance[0] = place.x;
    gl_CullDistance[3] = place.y;
    moved = place.zw;
}";

const GEOMETRY: &str = "#version 450
layout(lines) in;
layout(triangle_strip, max_vertices = 3) out;
layout(location = 2) in vec4 tint[];
layout(location = 7) out vec4 shade;
void main() {
    for (int i = 0; i < 3; i++) {
        gl_Position = gl_in[i & 1].gl_Position;
        shade = tint[i & 1] + float(gl_PrimitiveIDIn);
        EmitVertex();
    }
}";

const CONTROL: &str = include_str!("../mesa/patch.tesc");
const EVALUATION: &str = include_str!("../mesa/patch.tese");

fn options(chip: &str, stage: Stage) -> Options<'static> {
    let mut options = Options::new(Target::from_name(chip).unwrap());
    (options.language, options.stage) = (Language::Glsl, Some(stage));
    options
}

fn with_program<T>(text: &str, options: &Options, work: impl FnOnce(&Program) -> T) -> T {
    let mut memory = Box::new_uninit_slice(1 << 20);
    work(&compile(text.as_bytes(), options, &mut memory).unwrap())
}

/// Such as `location4.9 R2 param1`, where 9 is the mask of components.
fn described(vectors: impl Iterator<Item = UsedVector>) -> Vec<String> {
    let describe = |it: UsedVector| {
        let places = [
            ("R", it.register),
            ("param", it.parameter),
            ("export", it.export),
            ("word", it.ring_word),
            ("lds", it.lds_word),
        ];
        let places = places.into_iter().filter_map(|(name, at)| Some(format!(" {name}{}", at?)));
        format!("{}{}.{:x}{}", it.semantic, it.index, it.components, String::from_iter(places))
    };
    vectors.map(describe).collect()
}

#[test]
fn a_fragment_shader_says_where_its_inputs_arrive() {
    for (chip, places) in [
        ("sm53", ["", "", "", "", ""]),
        ("r700", [" R0 param0", " R1 param1", " R3", " R2 param2", " R4"]),
        ("latte", [" R0 param0", " R1 param1", " R2", " R4", " R3"]),
        ("evergreen", [" param0", " param1", " R1", " param2", " R2"]),
    ] {
        with_program(FRAGMENT, &options(chip, Stage::Fragment), |program| {
            let inputs =
                described(program.used_inputs().filter(|it| it.semantic != Semantic::Position));
            let names =
                ["location1.3", "location4.9", "position0.3", "point_coord0.3", "front_facing0.1"];
            let expected = [0, 1, 3, 4].map(|at| format!("{}{}", names[at], places[at]));
            assert_eq!(inputs, expected, "{chip}");
            let position =
                program.used_inputs().find(|it| it.semantic == Semantic::Position).unwrap();
            assert_eq!(
                position.register.map_or(String::new(), |at| format!(" R{at}")),
                places[2],
                "{chip}"
            );
            let set_up = Vec::from_iter(
                program.used_inputs().take(2).map(|it| (it.interpolation, it.centroid)),
            );
            assert_eq!(
                set_up,
                [(Some(Interpolation::Flat), false), (Some(Interpolation::Linear), true)]
            );
            let State { discards, writes_depth, writes_sample_mask, depth_bound, .. } =
                program.state();
            assert_eq!((discards, writes_depth, writes_sample_mask), (true, true, false));
            assert_eq!(depth_bound, Some(DepthBound::Greater));
        });
    }
}

#[test]
fn a_gap_between_colour_targets_counts_and_stays_enabled() {
    for (chip, mask, pairs) in
        [("r600", 0xf1f, 0), ("latte", 0xfff, 0), ("cayman", 0xf1f, 0b11_0000)]
    {
        let it = with_program(FRAGMENT, &options(chip, Stage::Fragment), |it| {
            it.state().terascale.unwrap()
        });
        assert_eq!(
            (it.color_exports, it.first_rat, it.color_mask, it.barycentric_pairs),
            (3, 3, mask, pairs)
        );
    }
}

#[test]
fn a_vertex_shader_gives_its_exports_or_its_ring() {
    let mut options = options("r700", Stage::Vertex);
    with_program(VERTEX, &options, |program| {
        assert_eq!(described(program.used_inputs()), ["location2.f R1", "location5.2 R2"]);
        let outputs = [
            "location3.3 param0",
            "position0.f export60",
            "point_size0.1 export61",
            "distances0.f param1 export62",
            "distances1.1 param2 export63",
        ];
        assert_eq!(described(program.used_outputs()), outputs);
        let (state, own) = (program.state(), program.state().terascale.unwrap());
        assert_eq!(
            (state.clip_mask, state.cull_mask, own.position_exports, own.parameter_exports),
            (1, 0x1e, 4, 3)
        );
        assert_eq!(program.reflection.captures[0].address(), Some(0xb0));
    });
    options.feeds_geometry = true;
    with_program(VERTEX, &options, |program| {
        assert_eq!(
            Vec::from_iter(program.used_outputs().flat_map(|it| it.ring_word)),
            [28, 0, 7, 8, 12]
        );
        let own = program.state().terascale.unwrap();
        assert_eq!(
            (own.feeds_geometry, own.input_ring_words, own.parameter_exports),
            (true, 32, 0)
        );
    });
}

#[test]
fn a_geometry_shader_gives_the_sizes_of_both_rings() {
    for (chip, ring_words) in [("rv610", 32), ("rv630", 32), ("rs780", 24), ("cayman", 24)] {
        with_program(GEOMETRY, &options(chip, Stage::Geometry), |program| {
            let inputs = ["location2.f word24", "position0.f word0", "primitive_id0.1 R0"];
            assert_eq!(described(program.used_inputs()), inputs);
            assert_eq!(
                described(program.used_outputs()),
                ["location7.f param0 word4", "position0.f export60 word0"]
            );
            let (state, own) = (program.state(), program.state().terascale.unwrap());
            assert_eq!(
                (own.input_ring_words, own.output_vertex_words, own.output_ring_words),
                (28, 8, ring_words)
            );
            assert_eq!(
                [state.input_primitive, state.output_primitive],
                [Primitive::Lines, Primitive::Triangles].map(Some)
            );
            assert_eq!((state.output_vertices, state.invocations, state.streams), (3, 1, 1));
        });
    }
}

#[test]
fn the_stages_around_the_tessellator_give_their_places_in_the_lds() {
    let sizes = |program: &Program| {
        let own = program.state().terascale.unwrap();
        [own.lds_input_words, own.lds_output_words, own.lds_patch_words, own.position_exports]
    };
    let mut vertex = options("cayman", Stage::Vertex);
    (vertex.feeds_tessellation, vertex.feeds_geometry) = (true, true);
    with_program(VERTEX, &vertex, |program| {
        let words = Vec::from_iter(program.used_outputs().flat_map(|it| it.lds_word));
        assert_eq!((words, sizes(program)), (vec![48, 0, 4, 8, 12], [52, 0, 0, 0]));
        let own = program.state().terascale.unwrap();
        assert!(own.feeds_tessellation && !own.feeds_geometry);
    });
    with_program(CONTROL, &options("cedar", Stage::TessControl), |program| {
        let outputs = [
            "location1.7 lds40",
            "location2.f lds44",
            "position0.f lds0",
            "point_size0.1 lds4",
            "distances0.2 lds8",
            "tess_outer0.f lds0",
            "tess_inner0.3 lds4",
            "patch_location0.f lds8",
            "patch_location4.1 lds24",
        ];
        assert_eq!(described(program.used_outputs()), outputs);
        assert_eq!(sizes(program), [52, 48, 28, 0]);
    });
    let mut evaluation = options("evergreen", Stage::TessEvaluation);
    with_program(EVALUATION, &evaluation, |program| {
        assert_eq!(described(program.used_inputs()).last().unwrap(), "primitive_id0.1 R0");
        assert_eq!(sizes(program), [0, 48, 28, 1]);
    });
    evaluation.feeds_geometry = true;
    with_program(EVALUATION, &evaluation, |program| {
        let own = program.state().terascale.unwrap();
        assert_eq!((own.feeds_geometry, own.input_ring_words, own.position_exports), (true, 28, 0));
    });
}

#[test]
fn an_evaluation_shader_streams_out() {
    let mut options = options("cayman", Stage::TessEvaluation);
    let given = [StreamOutput {
        location: Some(2),
        component: 3,
        components: 1,
        stream: 0,
        buffer: 1,
        offset: 8,
    }];
    options.stream_outputs = &given;
    with_program(EVALUATION, &options, |program| {
        let patch = Patch { id: 7, vertices: vec![Default::default(); 3], ..Patch::default() };
        let mut driver = Driver::new(program, options.abi).unwrap();
        driver.evaluate(&mut Device::default(), &patch, &[[0.0; 2]; 2]).unwrap();
        let written = driver.stream_output().iter().flatten();
        let written = written.map(|(&(op, word), &bits)| format!("{op} {word} {bits}"));
        assert_eq!(Vec::from_iter(written), ["MEM_STREAM0_BUF1 2 7"; 2]);
    });
}

#[test]
fn a_patch_keeps_its_id_in_later_instances_of_any_size() {
    with_program(EVALUATION, &options("cedar", Stage::TessEvaluation), |program| {
        let mut driver = Driver::new(program, &Abi::GENERIC).unwrap();
        for id in [0, 1, 6, 65_535, 99_999, 9_999_999, 0x3fff_fffe, u32::MAX] {
            let patch = Patch { id, vertices: vec![Default::default(); 3], ..Patch::default() };
            let vertices = driver.evaluate(&mut Device::default(), &patch, &[[0.0; 2]]).unwrap();
            assert_eq!(vertices[0].get(Attribute::generic(2, 3).unwrap()), id);
        }
    });
}

#[test]
fn the_callers_stream_outputs_replace_the_captures() {
    let mut options = options("evergreen", Stage::Vertex);
    let given = [StreamOutput {
        location: None,
        component: 1,
        components: 3,
        stream: 0,
        buffer: 2,
        offset: 4,
    }];
    options.stream_outputs = &given;
    with_program(VERTEX, &options, |program| {
        let captures =
            Vec::from_iter(program.reflection.captures.iter().map(|it| (it.buffer, it.offset)));
        assert_eq!((captures, program.reflection.feedback_strides), (vec![(2, 4)], [0, 0, 16, 0]));
    });
}

#[test]
fn one_location_cannot_be_both_flat_and_interpolated_on_terascale() {
    let text = "warpsmith-ir 1\n.stage fragment\n%a = input(location0.x) 0\n\
        %b = interpolate(location0.y, perspective, center)\noutput(location0.x) %a\noutput(location0.y) %b\n";
    for chip in ["r700", "cayman"] {
        let mut options = options(chip, Stage::Fragment);
        options.language = Language::Ir;
        let error =
            compile(text.as_bytes(), &options, &mut Box::new_uninit_slice(1 << 20)).unwrap_err();
        assert!(error.to_string().contains("flat and interpolated"), "{error}");
    }
}

#[test]
fn a_stencil_reference_needs_its_setting() {
    let text = "#version 450\n#extension GL_AMD_shader_stencil_export : require\n\
        layout(location = 0) flat in int n;\nvoid main() { gl_FragStencilRefAMD = n + 1; }";
    for chip in ["r600", "latte", "cayman"] {
        with_program(text, &options(chip, Stage::Fragment), |program| {
            let outputs = Vec::from_iter(program.used_outputs().map(|it| (it.semantic, it.export)));
            assert_eq!(outputs, [(Semantic::Stencil, Some(61))]);
            assert!(program.state().writes_stencil && !program.state().writes_depth);
        });
    }
}

#[test]
fn a_run_fails_with_any_setting_that_is_not_the_programs() {
    type Mistake = fn(&mut State, &mut TeraScaleState);
    let fragment: &[Mistake] = &[
        |state, _| state.discards = false,
        |state, _| state.writes_depth = false,
        |_, own| own.color_exports -= 1,
        |_, own| own.color_mask = 0xf0f,
        |_, own| own.color_mask = 0x11f,
        |_, own| own.barycentric_pairs = 0b01_0010,
    ];
    let vertex: &[Mistake] = &[
        |_, own| own.position_exports -= 1,
        |_, own| own.parameter_exports += 1,
        |_, own| own.feeds_geometry = true,
        |_, own| own.feeds_tessellation = true,
    ];
    let control: &[Mistake] = &[
        |state, _| state.output_vertices -= 1,
        |_, own| own.lds_input_words -= 4,
        |_, own| own.lds_output_words -= 4,
        |_, own| own.lds_patch_words -= 4,
    ];
    let evaluation: &[Mistake] = &[
        |_, own| own.lds_output_words -= 4,
        |_, own| own.lds_patch_words -= 4,
        |_, own| own.feeds_geometry = true,
    ];
    let geometry: &[Mistake] = &[
        |state, _| state.output_vertices -= 1,
        |state, _| state.invocations += 1,
        |state, _| state.streams = 0,
        |_, own| own.input_ring_words -= 4,
        |_, own| own.output_vertex_words += 4,
        |_, own| own.output_ring_words -= 4,
    ];
    for (text, stage, mistakes) in [
        (FRAGMENT, Stage::Fragment, fragment),
        (VERTEX, Stage::Vertex, vertex),
        (CONTROL, Stage::TessControl, control),
        (EVALUATION, Stage::TessEvaluation, evaluation),
        (GEOMETRY, Stage::Geometry, geometry),
    ] {
        let options = &options("evergreen", stage);
        let suite = record_final(text.as_bytes(), options).unwrap();
        with_program(text, options, |program| {
            let run =
                |state| suite.replay(&mut Driver::with_state(program, state, options.abi).unwrap());
            run(program.state()).unwrap();
            for (number, mistake) in mistakes.iter().enumerate() {
                let (mut state, mut own) = (program.state(), program.state().terascale.unwrap());
                mistake(&mut state, &mut own);
                state.terascale = Some(own);
                assert!(run(state).is_err(), "{stage} {number}");
            }
        });
    }
}
