//! Each rule for Cemu catches its form, and code for the Wii U has none of them.

use warpsmith::Stage::{Fragment, Geometry, Vertex};
use warpsmith::{
    Abi, EmulatorFault, Limits, OptLevel, Options, Program, Stage, read_gsh, write_gsh,
};
use warpsmith_tests::terascale::{self, code, listing, target, with_glsl};

/// Each finding's rule, and whether it is a note.
fn findings(code: &[u8]) -> Vec<(&'static str, bool)> {
    let mut limits = Limits::default();
    limits.emulators = true;
    findings_within(code, limits)
}

fn findings_within(code: &[u8], limits: Limits) -> Vec<(&'static str, bool)> {
    let all = terascale::findings(code, target("latte"), limits).into_iter();
    let mut found: Vec<_> =
        all.filter(|it| it.rule.starts_with("cemu-")).map(|it| (it.rule, it.is_note)).collect();
    found.dedup();
    found
}

/// `{A~B}` in the listing is A in a program with only this finding, and B in one with none.
#[track_caller]
fn finds(finding: (&str, bool), listing: &str) {
    let (before, rest) = listing.split_once('{').unwrap();
    let (choices, after) = rest.split_once('}').unwrap();
    let (bad, good) = choices.split_once('~').unwrap();
    let found =
        |choice| findings(&code(&format!("{before}{choice}{after}; NOP END_OF_PROGRAM"), "latte"));
    assert_eq!(found(bad), [finding], "{listing}");
    assert_eq!(found(good), [], "{listing}");
}

#[test]
fn forms_that_have_another_spelling_are_findings() {
    let cube =
        "ALU; 0 x: CUBE R1.x, R2.z, R2.y; y: CUBE R1.y, R2.z, R2.x; z: CUBE {____~R1}.z, R2.x, R2.z
        w: CUBE R1.w, R2.y, R2.z; 1 x: MOV R3.x, PV.z";
    let scalar = "ALU; 0 t: SIN R1.y, R2.x; 1 y: MOV R1.y, R2.x; z: MOV R1.z, {PS~PS.y}";
    let position = "EXPORT_DONE POS60, R1.xyzw";
    let kill = "ALU; 0 x: KILLGT ____.x, R1.x, R1.y";
    for (rule, listing) in [
        ("cemu-burst", "EXPORT {PARAM0~PIX0}, R1.xyzw BURST(2)"),
        ("cemu-forwarding", cube),
        ("cemu-forwarding", scalar),
        ("cemu-select", "TEX; SET_GRADIENTS_H R0.____, R1.xy{00~xx}, t0, s0"),
        ("cemu-select", "TEX; GET_GRADIENTS_V {R0.y_x_, R1.xy__~R0.x_y_, R1.yx__}, t0, s0"),
        ("cemu-select", "TEX; SAMPLE_C R0.x___, R1.xy_{1~z}, t0, s0"),
        ("cemu-offset", "TEX; VFETCH R1.xyzw, R1.x, b129 {OFFSET(16)~}"),
        ("cemu-offset", "TEX; LD R1.xyzw, R1.xy00, t0, s0 {XOFFSET(2)~}"),
        (
            "cemu-integers",
            &format!("ALU; 0 x: {{MOV R1.x, R0.w~ADD_INT R1.x, R0.w, 0.0}}; {position}"),
        ),
        (
            "cemu-integers",
            &format!("{{NOP~ALU; 0 x: MOV R0.x, 1.0}}; {position}; EXPORT PARAM0, R0.x___"),
        ),
        (
            "cemu-integers",
            "{NOP~ALU; 0 x: NOT_INT R1.x, R1.x}; TEX; GET_TEXTURE_RESINFO R1.xy__, R1.0000, t0, s0",
        ),
        ("cemu-constant", "ALU; 0 x: {MIN_UINT~MIN_INT} R1.x, R1.x, M_1"),
        ("cemu-constant", "ALU; 0 x: MOV R1.x, 1{~; y: NOT_INT R1.y, R1.y}"),
        ("cemu-copy", &format!("{{TEX~VTX}}; VFETCH R1.xyzw, R0.x, b159; {position}")),
        ("cemu-copy", &format!("VTX; VFETCH R1.{{wxyz~xyzw}}, R0.x, b159; {position}")),
        ("cemu-copy", "VTX; VFETCH R1.xyzw, R0.x, b159; EXPORT_DONE POS60, R1.xy{__~zw}"),
        ("cemu-coordinates", "TEX; SAMPLE R0.xyzw, R1.xy__, t0, s0 {UNNORM(xy__)~}"),
        ("cemu-ring", "CALL_FS; {NOP~MEM_RING WRITE, 0, R1.xyzw}"),
        ("cemu-integers", "CALL_FS; MEM_RING WRITE, 0, R{0~1}.x___"),
        ("cemu-kill", &format!("{kill}; TEX; {{SAMPLE~SAMPLE_LZ}} R0.xyzw, R1.xy__, t0, s0")),
        (
            "cemu-kill",
            &format!(
                "LOOP_START_DX10 ADDR(4); TEX; GET_GRADIENTS_H R0.x___, R1.x___, t0, s0
                {{{kill}; LOOP_END ADDR(1)~LOOP_END ADDR(1); {kill}}}"
            ),
        ),
        ("cemu-depth", "EXPORT PIX61, R1.{_~x}___"),
        ("cemu-stream", "MEM_STREAM0 WRITE, 0, R1.xy__ ARRAY_SIZE({4095~1})"),
        ("cemu-instruction", "ALU; 0 x: {KILLGE_INT~KILLGT_INT} ____.x, R1.x, R1.y"),
        (
            "cemu-instruction",
            "ALU; 0 x: PRED_SETE ____.x, R1.x, R1.y UPDATE_PRED; 1 x: MOV R1.x, R1.y {PRED_SEL_ONE~}",
        ),
        ("cemu-instruction", "{VTX~TEX}; VFETCH R1.xyzw, R1.x, b129"),
        ("cemu-instruction", "{MEM_SCRATCH~MEM_RING} WRITE, 0, R1.xyzw"),
    ] {
        finds((rule, false), listing);
    }
}

#[test]
fn the_rules_apply_only_for_emulators() {
    let burst = code("EXPORT PARAM0, R1.xyzw BURST(2) END_OF_PROGRAM", "latte");
    assert_eq!(findings_within(&burst, Limits::default()), []);
}

#[test]
fn a_file_enables_a_target_for_each_export_and_has_no_sprite_input() {
    /// Bytes into the file, whose first structure follows two headers.
    const FIRST_INPUT: usize = 64 + 0x14;
    const COLOUR_MASK: usize = 64 + 0x94;
    let mut options = Options::new(target("latte"));
    options.abi = &Abi::GX2;
    let interface = "layout(location = 0) in vec4 at; layout(location = 2) out vec4 glow;";
    for (body, at, word) in [
        ("glow = at;", COLOUR_MASK, 0xf0f),
        ("if (at.x < 0.0) discard;", COLOUR_MASK, 0),
        ("glow = at * gl_PointCoord.xyxy;", FIRST_INPUT, 1u32 << 17),
    ] {
        let (text, mut file) = (format!("{interface} void main() {{ {body} }}"), vec![0; 4096]);
        with_glsl(options, Fragment, &text, |it, _| write_gsh(&[*it], &mut file)).unwrap().unwrap();
        let found = |file: &[u8]| {
            let program = read_gsh(file).unwrap().next().unwrap();
            let mut limits = Limits::of(&program);
            limits.emulators = true;
            findings_within(program.code, limits)
        };
        assert_eq!(found(&file), [], "{body}");
        file[at..at + 4].copy_from_slice(&word.to_be_bytes());
        assert_eq!(found(&file), [("cemu-header", false)], "{body}");
    }
}

#[test]
fn the_others_are_notes() {
    for (rule, listing) in [
        ("cemu-texture", "TEX; {SAMPLE_LB~SAMPLE_L} R0.xyzw, R1.xy_w, t0, s0"),
        ("cemu-texture", "TEX; LD R0.xyzw, R1.xy0{w~0}, t0, s0"),
        ("cemu-texture", "TEX; SAMPLE_G R0.xyzw, R1.xy__, t0, s0 {YOFFSET(2)~}"),
        ("cemu-export", "EXPORT POS61, R1.x{y~_}__"),
        ("cemu-geometry", "TEX; VFETCH R1.xyzw, R0.{y~x}, b159 OFFSET(16)"),
        ("cemu-geometry", "{EMIT_CUT_VERTEX~EMIT_VERTEX}"),
        ("cemu-shift", "ALU; 0 x: {LSHR_INT~ASHR_INT} R1.x, R1.x, R1.y"),
    ] {
        finds((rule, true), listing);
    }
}

/// The program's faults and findings, and its listing.
type Outcome = (Vec<EmulatorFault>, Vec<(&'static str, bool)>, String);

fn for_wii_u(stage: Stage, level: OptLevel, body: &str) -> Outcome {
    let interface = match stage {
        Geometry => "layout(lines) in; layout(line_strip, max_vertices = 4) out;",
        _ => "layout(location = 0) in vec4 at; layout(location = 1) FLAT in uvec4 n;",
    };
    let interface = interface.replace("FLAT", if stage == Fragment { "flat" } else { "" });
    let text = format!(
        "{interface} layout(location = 0) out vec4 a; layout(location = 1) out vec4 b;
        layout(binding = 1) uniform Block {{ vec4 first; vec4 rows[8]; }};
        layout(binding = 0) uniform sampler2D map; layout(binding = 1) uniform samplerCube sky;
        layout(binding = 2) uniform sampler2DShadow shade; layout(binding = 3) uniform sampler1DArray strips;
        layout(binding = 4) uniform sampler2DRect screen; layout(binding = 5) uniform sampler1D ramp;
        layout(binding = 6) uniform usampler3D voxels;
        void main() {{ {body} }}"
    );
    let mut options = Options::new(target("latte"));
    (options.abi, options.opt_level) = (&Abi::GX2, level);
    let outcome = with_glsl(options, stage, &text, |it, values| {
        assert!(values > 0, "{body}");
        let copy = it.copy_shader.iter().flat_map(|copy| findings(copy.code));
        let found = findings(it.code).into_iter().chain(copy).collect();
        (it.emulator_faults.iter().collect(), found, listing(it.code, it.target))
    });
    outcome.unwrap()
}

#[test]
fn compiled_code_has_no_finding_and_no_note() {
    for (stage, body) in [
        (Vertex, "gl_Position = at; a = at * 3.0; b = at * 5.0;"),
        (Vertex, "gl_Position = at; a.x = intBitsToFloat(gl_VertexID);"),
        (Vertex, "gl_Position = rows[n.x & 7u];"),
        (Fragment, "a = texture(sky, at.xyz);"),
        (Fragment, "a = textureGrad(map, at.xy, vec2(0, at.z), vec2(1, at.w));"),
        (Fragment, "a.xyz = cross(dFdx(at.xyz), dFdy(at.xyz));"),
        (
            Fragment,
            "a.xyz = (at.xyz * first.y + first.y) * 0.5 + 1.0; b = (at * at + first.x) * at + 0.5;",
        ),
        (Fragment, "a = texture(map, at.xy, at.z);"),
        (Fragment, "a.x = texture(shade, vec3(0, at.y, 1));"),
        (Fragment, "a.xy = intBitsToFloat(textureSize(map, 0));"),
        (Fragment, "a.xy = vec2(textureSize(map, int(n.x & 1u)));"),
        (Fragment, "a = textureGatherOffset(screen, at.xy, ivec2(-3, 9));"),
        (Fragment, "a = texture(screen, at.xy) + textureGrad(screen, at.zw, at.xy, at.yx);"),
        (Fragment, "a = textureOffset(ramp, at.x, 2, at.y) + textureGrad(ramp, at.x, at.z, at.w);"),
        (Fragment, "a = vec4(n >> uvec4(1, 31, n.xy & 31u)); b.x = float(n.z / n.w);"),
        (
            Fragment,
            "a.x = at.x > 0.0 ? uintBitsToFloat(1u) : at.y; b.x = float(max(n.x, 1u) < ~0u);",
        ),
        (Fragment, "if (int(n.x) >= int(n.y)) discard; a = at;"),
        (Geometry, "gl_Position = gl_in[0].gl_Position; a.yz = first.xy; b.x = 1.0; EmitVertex();"),
        (
            Geometry,
            "gl_Position = gl_in[0].gl_Position; a = first; b = rows[1]; EmitVertex(); EndPrimitive();",
        ),
    ] {
        for level in [OptLevel::None, OptLevel::Full] {
            let (faults, found, listing) = for_wii_u(stage, level, body);
            assert!(
                faults.is_empty() && found.is_empty(),
                "{body}: {faults:?} {found:?}\n{listing}"
            );
        }
    }
}

#[test]
fn what_has_no_way_round_is_reported_and_breaks_no_rule() {
    use EmulatorFault::*;
    let emit = "gl_Position = gl_in[0].gl_Position; EmitVertex();";
    for (fault, stage, body) in [
        (TextureBias, Fragment, "a = texture(sky, at.xyz, at.w);"),
        (TexelFetch, Fragment, "a = texelFetch(map, ivec2(n.xy & 3u), 1);"),
        (TexelFetch, Vertex, "gl_Position = texelFetch(map, ivec2(n.xy & 3u), 0);"),
        (
            GradientsOrOffsets,
            Fragment,
            "a = textureGradOffset(map, at.xy, at.zw, at.wz, ivec2(1));",
        ),
        (TextureKind, Fragment, "a = texture(strips, at.xy);"),
        (TextureKind, Fragment, "a.x = textureLod(shade, at.xyz, at.w);"),
        (TextureKind, Fragment, "a = vec4(texture(voxels, at.xyz));"),
        (TextureKind, Fragment, "a.xy = vec2(textureSize(strips, 0));"),
        (TextureQuery, Fragment, "a.xy = vec2(textureSize(sky, 0));"),
        (BuiltIns, Fragment, "gl_SampleMask[0] = int(n.x);"),
        (ClipDistances, Vertex, "gl_Position = at; gl_ClipDistance[0] = at.x;"),
        (GeometryInputs, Geometry, "gl_Position = gl_in[1].gl_Position; EmitVertex();"),
        (PrimitiveEnd, Geometry, &format!("{emit} EndPrimitive(); {emit}")),
    ] {
        let (faults, found, listing) = for_wii_u(stage, OptLevel::Full, body);
        assert_eq!(faults, [fault], "{body}");
        assert!(found.iter().all(|&(_, is_note)| is_note), "{body}: {found:?}\n{listing}");
    }
}

fn compiled<T>(stage: Stage, text: &str, work: impl FnOnce(&Program) -> T) -> T {
    let mut options = Options::new(target("latte"));
    (options.abi, options.uniform_registers) = (&Abi::GX2, stage == Vertex);
    with_glsl(options, stage, text, |it, _| work(it)).unwrap()
}

#[test]
fn a_gather_is_moved_clear_of_cemus_nudge_where_a_size_can_be_had() {
    let gather = "a = textureGather(map, at.xy);";
    let (faults, _, listing) = for_wii_u(Fragment, OptLevel::Full, gather);
    assert!(faults.is_empty() && listing.contains("RESINFO"), "{listing}");
    let array = "float r[40]; for (uint i = 0u; i < 40u; i++) r[i] = at.x * float(i);
        r[n.x & 31u] = at.y; b.x = r[n.y & 31u];";
    let (faults, _, listing) = for_wii_u(Fragment, OptLevel::Full, &format!("{gather} {array}"));
    assert!(faults == [EmulatorFault::TextureQuery] && !listing.contains("RESINFO"), "{listing}");
}

#[test]
fn a_vertex_shader_that_fetches_texels_names_a_uniform_register() {
    let text = "layout(location = 0) in ivec2 at; layout(binding = 0) uniform sampler2D map;
        void main() { gl_Position = texelFetch(map, at & 3, 0); }";
    compiled(Vertex, text, |it| {
        assert_eq!(it.emulator_faults.iter().count(), 0);
        assert!(listing(it.code, it.target).contains(" C0.x"));
    });
}

#[test]
fn the_first_ring_is_never_empty_and_reaches_location_27() {
    let mut options = Options::new(target("latte"));
    (options.abi, options.feeds_geometry) = (&Abi::GX2, true);
    let listed = with_glsl(options, Vertex, "void main() {}", |it, _| listing(it.code, it.target));
    assert!(listed.unwrap().contains("MEM_RING"));
    for location in [27, 28] {
        let text = format!(
            "layout(points) in; layout(points, max_vertices = 1) out;
            layout(location = {location}) in vec4 p[]; void main() {{ gl_Position = p[0]; EmitVertex(); }}"
        );
        let faults = compiled(Geometry, &text, |it| it.emulator_faults);
        assert_eq!(faults.contains(EmulatorFault::GeometryInputs), location == 28);
    }
}

#[test]
fn what_a_geometry_shader_cannot_pass_on_is_reported() {
    for (declaration, body, is_lost) in [
        ("layout(location = 3) out vec4 v[16];", "for (int n = 0; n < 16; n++) v[n] = p;", false),
        ("layout(location = 3) out vec4 v[17];", "for (int n = 0; n < 17; n++) v[n] = p;", true),
        ("", "gl_PointSize = p.x;", true),
        ("layout(location = 0, xfb_buffer = 0, xfb_offset = 0) out vec4 v;", "v = p;", true),
    ] {
        let text = format!(
            "layout(points) in; layout(points, max_vertices = 1) out; {declaration}
            void main() {{ vec4 p = gl_in[0].gl_Position; gl_Position = p; {body} EmitVertex(); }}"
        );
        let faults = compiled(Geometry, &text, |it| it.emulator_faults);
        assert_eq!(faults.contains(EmulatorFault::GeometryOutputs), is_lost, "{body}");
    }
}

#[test]
fn after_a_geometry_shader_a_semantic_is_the_number_of_its_parameter() {
    /// A word of the structure in the first block of a kind.
    fn word(file: &[u8], kind: u8, at: usize) -> u32 {
        let is_header = |header: &[u8]| header.starts_with(b"BLK{") && header[19] == kind;
        let start = file.windows(32).position(is_header).unwrap() + 32 + at;
        u32::from_be_bytes(file[start..start + 4].try_into().unwrap())
    }
    let (exported, read) = (|file| word(file, 8, 0x20), |file| word(file, 6, 0x14));
    let geometry = "layout(points) in; layout(points, max_vertices = 1) out;
        layout(location = 2) out vec4 a; layout(location = 20) out vec4 b;
        void main() { gl_Position = a = b = gl_in[0].gl_Position; EmitVertex(); }";
    let pixel = "layout(location = 20) in vec4 b; out vec4 colour; void main() { colour = b; }";
    let [mut both, mut alone] = [[0; 4096]; 2];
    compiled(Geometry, geometry, |first| {
        write_gsh(&[*first], &mut alone).unwrap();
        compiled(Fragment, pixel, |second| write_gsh(&[*first, *second], &mut both)).unwrap();
    });
    assert_eq!((exported(&both), read(&both)), (0xffff_0100, 1));
    // Without a pixel shader of its own, it links with those of other files.
    assert_eq!(exported(&alone).to_le_bytes(), [0x8a + 2, 0x8a + 20, 0xff, 0xff]);
}

#[test]
fn a_kill_comes_after_the_last_derivative() {
    let test = "if (at.x < 0.3) discard;";
    let sum = "a += texture(map, at.yz * a.x);";
    for body in [
        format!("a = at; {test} {sum}"),
        format!("a = at; {sum} {sum} b = dFdx(a); {test}"),
        format!(
            "a = at; for (uint i = 0u; i < min(floatBitsToUint(first.x), 3u); i++) {{ {sum} {test} }}"
        ),
    ] {
        for level in [OptLevel::None, OptLevel::Full] {
            let (_, found, listing) = for_wii_u(Fragment, level, &body);
            assert_eq!(found, [], "{listing}");
            let after_kill = listing.split_once("KILL").unwrap().1;
            assert!(!after_kill.contains("SAMPLE") && !after_kill.contains("LOOP"), "{listing}");
        }
    }
}

#[test]
fn a_primitive_can_end_anywhere() {
    let strip = "for (int i = 0; i < (floatBitsToInt(first.x) & 1) + 1; i++) {
        gl_Position = gl_in[0].gl_Position + float(i); EmitVertex(); } EndPrimitive();";
    for body in [format!("{strip} {strip}"), format!("for (int j = 0; j < 2; j++) {{ {strip} }}")] {
        for level in [OptLevel::None, OptLevel::Full] {
            let (faults, found, listing) = for_wii_u(Geometry, level, &body);
            assert_eq!(faults, [EmulatorFault::PrimitiveEnd]);
            assert_eq!(found, [("cemu-geometry", true)], "{listing}");
            assert!(listing.contains(" CUT_VERTEX"), "{listing}");
        }
    }
}

#[test]
fn a_kill_that_the_program_can_observe_is_a_note() {
    let body =
        "if (at.x < 0.3) discard; a = texture(map, at.yz); b.x = float(gl_HelperInvocation);";
    let (_, found, listing) = for_wii_u(Fragment, OptLevel::Full, body);
    assert!(found.contains(&("cemu-kill", true)) && found.iter().all(|it| it.1), "{listing}");
}

#[test]
fn a_vertex_shader_that_fills_a_ring_keeps_its_index_an_integer() {
    let mut options = Options::new(target("latte"));
    (options.abi, options.feeds_geometry) = (&Abi::GX2, true);
    let text = "void main() { gl_Position.x = intBitsToFloat(gl_VertexID); }";
    assert_eq!(with_glsl(options, Vertex, text, |it, _| findings(it.code)).unwrap(), []);
}
