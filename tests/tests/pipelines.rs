//! A pipeline's stages in one call, linked or not.

use warpsmith::{
    ErrorKind, Language, Options, Program, Semantic, Source, Stage, Target, compile_pipeline, link,
    verify,
};

const VERTEX: &str = "#version 450
in vec4 place; in vec4 spare; in vec2 at;
out vec4 unread; out vec2 uv; out float fog; out vec3 grey; flat out int kind; out float glow;
void main() {
    gl_Position = place; unread = spare; uv = at; fog = place.z; grey = vec3(0.5, 0.5, place.w);
    kind = gl_VertexID; glow = place.x;
}";
const FRAGMENT: &str = "#version 450
in vec2 uv; in float fog; in vec3 grey; flat in int kind; in float glow;
out vec4 color;
void main() { color = vec4(uv, fog * grey.z, kind); if (grey.x > 0.75) color.x = glow; }";
const GEOMETRY: &str = "#version 450
layout(points) in; layout(points, max_vertices = 1) out;
in vec2 uv[]; in float fog[]; in vec3 grey[];
layout(location = 3) out vec4 tint; layout(location = 5) out float haze;
void main() { gl_Position = vec4(uv[0], 0, 1); tint = grey[0].xxyy; haze = fog[0]; EmitVertex(); }";
const TINTED: &str = "#version 450\nlayout(location = 3) in vec4 tint; out vec4 color; void main() { color = tint; }";

fn sources<'a>(chip: &str, stages: &[(Stage, &'a str)]) -> Vec<Source<'a>> {
    let source = |&(stage, text): &(Stage, &'a str)| {
        let mut options = Options::new(Target::from_name(chip).unwrap());
        (options.language, options.stage) = (Language::Glsl, Some(stage));
        options.abi = if chip == "gm20b" { &warpsmith::Abi::DEKO3D } else { options.abi };
        Source { input: text.as_bytes(), options }
    };
    stages.iter().map(source).collect()
}

fn pair(chip: &str) -> Vec<Source<'static>> {
    sources(chip, &[(Stage::Vertex, VERTEX), (Stage::Fragment, FRAGMENT)])
}

/// Each location with the mask of its components.
fn locations(vectors: impl Iterator<Item = warpsmith::UsedVector>) -> Vec<(u32, u8)> {
    vectors
        .filter(|it| it.semantic == Semantic::Location)
        .map(|it| (it.index, it.components))
        .collect()
}

fn memory() -> Box<[std::mem::MaybeUninit<u8>]> {
    Box::new_uninit_slice(1 << 20)
}

#[test]
fn linking_removes_propagates_and_packs() {
    for chip in ["gm20b", "r700", "cayman"] {
        let (mut plain, mut linked) = (memory(), memory());
        let plain = compile_pipeline(&pair(chip), false, &mut plain).unwrap();
        let linked = compile_pipeline(&pair(chip), true, &mut linked).unwrap();
        assert_eq!(locations(plain[0].used_outputs()).len(), 6);
        // `uv`, `fog` and `grey.z` share a location, and the flat `kind` cannot join them.
        assert_eq!(locations(linked[0].used_outputs()), [(0, 0b1111), (1, 0b1)], "{chip}");
        assert_eq!(locations(linked[1].used_inputs()), [(0, 0b1111), (1, 0b1)], "{chip}");
        // `spare` is dead now, but `at` stays where the application's vertex layout has it.
        assert_eq!(locations(linked[0].used_inputs()), [(0, 0b1111), (2, 0b11)], "{chip}");
    }
}

#[test]
fn what_the_last_stage_ignores_goes_from_all_before_it() {
    let stages = sources(
        "evergreen",
        &[(Stage::Vertex, VERTEX), (Stage::Geometry, GEOMETRY), (Stage::Fragment, TINTED)],
    );
    let mut memory = memory();
    let programs = compile_pipeline(&stages, true, &mut memory).unwrap();
    let outputs = |program: &Program| {
        Vec::from_iter(program.used_outputs().map(|it| (it.semantic, it.components)))
    };
    assert_eq!(outputs(&programs[0]), [(Semantic::Location, 0b11)]);
    assert_eq!(outputs(&programs[1]), [(Semantic::Position, 0b1111)]);
    assert_eq!(programs[2].used_inputs().count(), 0);
    assert!(programs[0].state().terascale.unwrap().feeds_geometry);
}

#[test]
fn tessellation_gives_each_stage_its_role_and_a_linked_control_shader_its_domain() {
    let control = "#version 450\nlayout(vertices = 2) out; in float fog[]; patch out float haze;
        void main() { haze = fog[1]; gl_TessLevelOuter[0] = fog[0]; gl_TessLevelOuter[1] = 3.0; }";
    let evaluation = "#version 450\nlayout(isolines) in; patch in float haze;
        void main() { gl_Position = vec4(gl_TessCoord, haze); }";
    let fragment = "#version 450\nout vec4 color; void main() { color = vec4(gl_PrimitiveID); }";
    let stages = [Stage::Vertex, Stage::TessControl, Stage::TessEvaluation, Stage::Fragment];
    let stages = Vec::from_iter(stages.into_iter().zip([VERTEX, control, evaluation, fragment]));
    let [plain, linked] = [false, true].map(|is_linked| {
        let mut memory = memory();
        let programs =
            compile_pipeline(&sources("cayman", &stages), is_linked, &mut memory).unwrap();
        assert!(programs[0].state().terascale.unwrap().feeds_tessellation);
        assert!(programs[2].used_outputs().any(|it| it.semantic == Semantic::PrimitiveId));
        (programs[1].state().domain, programs[1].code.len())
    });
    assert_eq!((plain.0, linked.0), (None, Some(warpsmith::Domain::Isolines)));
    assert!(linked.1 < plain.1);
}

#[test]
fn a_captured_output_keeps_its_place() {
    let vertex =
        VERTEX.replace("out vec4 unread", "layout(location = 0, xfb_offset = 0) out vec4 unread");
    let stages = sources("sm50", &[(Stage::Vertex, &vertex), (Stage::Fragment, FRAGMENT)]);
    let mut memory = memory();
    let programs = compile_pipeline(&stages, true, &mut memory).unwrap();
    assert_eq!(locations(programs[0].used_outputs()), [(0, 0b1111), (1, 0b1111), (2, 0b1)]);
}

#[test]
fn stages_that_are_compiled_one_by_one_with_their_links_are_the_same_and_verify() {
    let (stages, mut for_links, mut together) = (pair("r700"), memory(), memory());
    let links = link(&stages, &mut for_links).unwrap();
    let programs = compile_pipeline(&stages, true, &mut together).unwrap();
    for (index, Source { input, mut options }) in stages.into_iter().enumerate() {
        (options.link, options.previous_stage) =
            (links[index], programs[..index].last().map(|it| &it.reflection));
        assert_eq!(
            warpsmith::compile(input, &options, &mut memory()).unwrap().code,
            programs[index].code
        );
        verify::program(input, &options, &programs[index]).unwrap();
    }
}

#[test]
fn the_peak_is_what_the_whole_call_needs() {
    for linked in [false, true] {
        let (stages, mut memory) = (pair("sm35"), memory());
        let peak = compile_pipeline(&stages, linked, &mut memory).unwrap()[1].peak_bytes;
        assert!(compile_pipeline(&stages, linked, &mut memory[..peak]).is_ok());
        for size in [0, 200, peak / 2, peak - 8] {
            let failure = compile_pipeline(&stages, linked, &mut memory[..size]).unwrap_err();
            assert_eq!(failure.error.kind, ErrorKind::StorageFull);
            assert!(failure.error.storage_to_try > Some(size));
        }
    }
}

#[test]
fn a_failure_names_its_stage() {
    for (stages, index, words) in [
        (&[(Stage::Fragment, TINTED), (Stage::Vertex, VERTEX)][..], 1, "cannot follow"),
        (&[(Stage::Vertex, VERTEX), (Stage::Fragment, "#version 450\nvoid main() { x; }")], 1, ""),
        (
            &[(Stage::Vertex, "#version 450\nvoid main() {}"), (Stage::Fragment, FRAGMENT)],
            1,
            "no output",
        ),
    ] {
        for linked in [false, true] {
            let failure =
                compile_pipeline(&sources("sm53", stages), linked, &mut memory()).unwrap_err();
            assert!(failure.index == index && failure.to_string().contains(words), "{failure}");
        }
    }
}

#[test]
fn evaluating_one_component_elsewhere_does_not_split_its_location() {
    let vertex = "#version 450\nin vec4 at; out vec4 v[28]; void main() { for (int i = 0; i < 28; i++) v[i] = at * i + at; }";
    let fragment = "#version 450\nin vec4 v[28]; out vec4 s;
        void main() { s = vec4(0); for (int i = 0; i < 28; i++) s += v[i] + interpolateAtCentroid(v[i].x); }";
    let (stages, mut memory) =
        (sources("sm53", &[(Stage::Vertex, vertex), (Stage::Fragment, fragment)]), memory());
    assert_eq!(
        locations(compile_pipeline(&stages, true, &mut memory).unwrap()[1].used_inputs()).len(),
        28
    );
}

#[test]
fn on_terascale_the_vertex_shader_passes_on_the_primitive_id() {
    let fragment = "#version 450\nout int id; void main() { id = gl_PrimitiveID; }";
    for (chip, passes) in [("r600", true), ("cayman", true), ("sm53", false)] {
        let (stages, mut memory) =
            (sources(chip, &[(Stage::Vertex, VERTEX), (Stage::Fragment, fragment)]), memory());
        let vertex = compile_pipeline(&stages, true, &mut memory).unwrap()[0];
        assert_eq!(vertex.used_outputs().any(|it| it.semantic == Semantic::PrimitiveId), passes);
    }
}
