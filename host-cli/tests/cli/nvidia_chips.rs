//! What NVIDIA's chips, deko3d and the Switch's emulators ask of compiled code.

use crate::{Folder, fragment_shader, lines, text};

const FOR_SWITCH: &str = "-t gm20b -o x.dksh";

fn compute_shader(globals: &str, body: &str) -> String {
    format!("#version 450\nlayout(local_size_x = 1) in;\n{globals}\nvoid main() {{\n{body}\n}}\n")
}

/// Compiles and checks a module, and gives the warnings and the listing.
#[track_caller]
fn for_switch(name: &str, source: &str) -> (String, String) {
    let folder = Folder::new();
    folder.write(name, source);
    let warnings = text(&folder.finish(&format!("compile {name} {FOR_SWITCH} --verify"), 0).stderr);
    folder.succeeds("check x.dksh");
    (warnings, folder.succeeds("disasm x.dksh"))
}

#[test]
fn control_instructions_stall_for_13() {
    let globals = "layout(binding = 0) buffer B { double d; int n; };";
    let compute =
        compute_shader(globals, "for (int i = 0; i < n; i++) { d = 1.0 / d; barrier(); }");
    let fragment = fragment_shader("", "if (a.x < 0.0) discard;");
    let listing = for_switch("x.comp", &compute).1 + &for_switch("x.frag", &fragment).1;
    for op in ["EXIT", "KIL", "BAR", "CAL", "RET", "BRA", "MEMBAR"] {
        let has_op = |line: &&str| line.split([' ', '.', ';']).any(|word| word == op);
        let found: Vec<_> = listing.lines().filter(has_op).collect();
        let is_long = |line: &&str| (13..=15).any(|stall| line.contains(&format!("stall={stall}")));
        assert!(!found.is_empty() && found.iter().all(is_long), "{op}: {found:?}");
    }
}

#[test]
fn kepler_waits_before_a_64th_fetch() {
    let globals =
        "layout(binding = 0) uniform samplerBuffer t; layout(binding = 0) buffer B { float v[]; };";
    let body = lines(70, |n| format!("float t{n} = texelFetch(t, {n}).x;"))
        + &lines(70, |n| format!("v[3 * {n}] = t{};", 69 - n));
    let folder = Folder::new();
    folder.write("x.comp", compute_shader(globals, &body));
    folder.succeeds("compile x.comp -t sm35 --skip schedule -o x.bin");
    folder.succeeds("check x.bin -t sm35");
    assert_eq!(folder.succeeds("disasm x.bin -t sm35").matches("TEXDEPBAR 0x3e").count(), 7);
}

#[test]
fn the_header_follows_the_code_and_is_checked_against_it() {
    const FIRST_WORD: usize = 0x130;
    let folder = Folder::new();
    let shader = "#version 450\n#extension GL_ARB_gpu_shader_int64 : require
        layout(binding = 0) uniform B { int64_t n; }; void main() { gl_Position = vec4(float(n)); }";
    folder.write("x.vert", shader);
    folder.write("abi.json", r#"{"version": 1, "stages": {"vertex": {"uniform_banks": 0}}}"#);
    folder.succeeds(&format!("compile x.vert --abi abi.json {FOR_SWITCH}"));
    folder.fails("check x.dksh", 1, &["emulator-lacks"]);
    folder.succeeds("check x.dksh --abi abi.json");
    let mut module = folder.read("x.dksh");
    module[FIRST_WORD + 3] = 0;
    folder.write("x.dksh", module);
    folder.fails("check x.dksh --abi abi.json", 1, &["header-memory", "header-doubles"]);
}

#[test]
fn what_has_no_form_for_emulators_gets_a_warning() {
    let buffer = "layout(binding = 0) buffer B { uint n; };";
    let texture = "layout(binding = 0) uniform sampler2D t;";
    for (globals, body, phrase) in [
        (buffer, "atomicCompSwap(n, 0u, 1u);", "compare-and-swap"),
        ("", "a.x = float(gl_SampleMaskIn[0]);", "gl_SampleMaskIn"),
        ("", "a = interpolateAtOffset(v, a.xy);", "offset"),
        ("", "a.xy = gl_SamplePosition;", "at a sample"),
        ("", "gl_SampleMask[0] = 1;", "gl_SampleMask"),
        (texture, "a = textureGrad(t, a.xy, a.zw, a.wz);", "Ryujinx transposes"),
        (texture, "a.xy = textureQueryLod(t, a.xy);", "yuzu swaps"),
    ] {
        let (warnings, _) = for_switch("x.frag", &fragment_shader(globals, body));
        assert!(warnings.contains(phrase), "{body}: {warnings}");
    }
}

#[test]
fn what_has_such_a_form_gets_it() {
    let images = "layout(binding = 0, r32i) volatile uniform iimage2D p[2];
        layout(binding = 2) uniform writeonly imageCubeArray cubes;";
    let layers =
        "layout(binding = 0) uniform sampler2DArray t; layout(binding = 1) uniform sampler1D row;";
    let blocks = "layout(binding = 11) uniform B { vec4 b; double d; int i; } u[3];";
    for (globals, body, lacking) in [
        (images, "imageAtomicMin(p[int(a.x) & 1], ivec2(0), 3);", "SUATOM.D.2D.MIN.S32.IGN R0"),
        (images, "a = vec4(imageLoad(p[1], ivec2(0)).x, imageSize(cubes));", "IMUL"),
        (layers, "a = textureGradOffset(t, a.xyz, a.xy, a.zw, ivec2(1));", "TXD"),
        (layers, "a = textureGrad(row, a.x, a.y, a.z);", "TXD"),
        (layers, "a = texelFetchOffset(t, ivec3(a) & 1, 0, ivec2(1, -1));", "AOFFI"),
        (blocks, "a = u[u[0].i & 1].b * float(int(u[0].d));", "LDC.IS"),
    ] {
        let (warnings, listing) = for_switch("x.frag", &fragment_shader(globals, body));
        assert!(warnings.is_empty() && !listing.contains(lacking), "{body}: {warnings}{listing}");
    }
    let control = "#version 450\nlayout(vertices = 3) out; layout(location = 0) out int n[];
        void main() { n[gl_InvocationID] = gl_PatchVerticesIn; barrier(); n[gl_InvocationID] += 2; }";
    let (warnings, listing) = for_switch("x.tesc", control);
    assert!(warnings.is_empty() && !listing.contains("ALD.O"), "{warnings}{listing}");
}

#[test]
fn offsets_are_moved_with_no_guard() {
    for lookup in [
        "textureOffset(t, v.xy, ivec2(1, -2))",
        "textureGradOffset(t, v.xy, v.zw, v.wz, ivec2(1, -2))",
        "textureGatherOffsets(t, v.xy, ivec2[](ivec2(1), ivec2(2), ivec2(3), ivec2(4)))",
    ] {
        let body = format!("if (a.x > 0.0) a = {lookup};");
        let shader = fragment_shader("layout(binding = 0) uniform sampler2D t;", &body);
        let (_, listing) = for_switch("x.frag", &shader);
        let is_guarded_move = |line: &str| line.contains('@') && line.contains("MOV32I");
        assert!(listing.contains("SYNC") && !listing.lines().any(is_guarded_move), "{listing}");
    }
}

#[test]
fn a_control_shader_that_writes_a_vertex_reads_its_invocation() {
    for (body, reads) in [("n[gl_InvocationID] = 7;", 1), ("gl_TessLevelInner[0] = 1.0;", 0)] {
        let shader = format!(
            "#version 450\nlayout(vertices = 32) out; layout(location = 0) out int n[];
            void main() {{ {body} }}"
        );
        let (_, listing) = for_switch("x.tesc", &shader);
        assert_eq!(listing.matches("SR_INVOCATION_ID").count(), reads, "{listing}");
    }
}

#[test]
fn addresses_are_spilled_last_and_with_a_warning() {
    let outcome = |buffers: usize| {
        let globals =
            lines(buffers, |n| format!("layout(binding = {n}) buffer B{n} {{ vec4 v{n}[]; }};"));
        let body = "uint i = gl_WorkGroupID.x;".to_owned()
            + &lines(buffers, |n| format!("vec4 a{n} = v{n}[i];"))
            + &lines(buffers, |n| format!("v{n}[i] = a{};", buffers - 1 - n));
        let folder = Folder::new();
        folder.write("x.comp", compute_shader(&globals, &body));
        let command = format!("compile x.comp {FOR_SWITCH} --max-registers 12 --verify");
        let warnings = text(&folder.finish(&command, 0).stderr);
        assert!(folder.succeeds("disasm x.dksh").contains("STL"));
        let check = folder.finish("check x.dksh", 0);
        let notes = text(&check.stdout) + &text(&check.stderr);
        (warnings.contains("yuzu loses an address"), notes.contains("emulator-spill"))
    };
    assert_eq!(outcome(3), (false, false));
    assert_eq!(outcome(16), (true, true));
}

#[test]
fn what_deko3d_would_get_wrong_is_refused() {
    let folder = Folder::new();
    let culls = "out float gl_CullDistance[1]; void main() { gl_CullDistance[0] = 1.0; }";
    let captures = "layout(location = 0, xfb_offset = 0) out float f; void main() { f = 1.0; }";
    for (source, phrase) in [(culls, "cull distances"), (captures, "transform feedback")] {
        folder.write("x.vert", format!("#version 450\n{source}"));
        folder.succeeds("compile x.vert -t gm20b -o x.bin");
        folder.fails("compile x.vert -t gm20b --abi deko3d -o x.bin", 1, &[phrase]);
        folder.fails(&format!("compile x.vert --abi generic {FOR_SWITCH}"), 1, &[phrase, "DKSH"]);
    }
    folder.write("x.frag", fragment_shader("", "a = interpolateAtSample(v, 1);"));
    folder.fails(&format!("compile x.frag {FOR_SWITCH}"), 1, &["sample positions"]);
    let abi =
        r#"{"version": 1, "base": "deko3d", "sample_positions": {"offset": 2096, "slots": 8}}"#;
    folder.write("abi.json", abi);
    folder.succeeds(&format!("compile x.frag --abi abi.json {FOR_SWITCH} --verify"));
    assert!(folder.succeeds("disasm x.dksh").contains("c[0x0][0x838]"));
}

#[test]
fn scratch_past_the_default_gets_a_warning() {
    let warnings = |length| {
        let body = format!(
            "float f[{length}]; f[int(a.x) & 7] = a.y; f[int(a.z) & 7] = a.w; a.x = f[int(v.w) & 7];"
        );
        let folder = Folder::new();
        folder.write("x.frag", fragment_shader("", &body));
        text(&folder.finish(&format!("compile x.frag -O0 {FOR_SWITCH}"), 0).stderr)
    };
    assert_eq!(warnings(16), "");
    assert!(warnings(20).contains("2560 bytes of scratch"));
}

#[test]
fn reflection_has_the_alignment_that_the_code_needs() {
    let folder = Folder::new();
    let globals = "layout(binding = 0) buffer B { vec4 v; double d; };";
    folder.write("x.comp", compute_shader(globals, "v = v.wzyx; d += 1.0;"));
    for (abi, alignment) in [("generic", 16), ("deko3d", 4)] {
        folder.succeeds(&format!("compile x.comp -t gm20b --abi {abi} --verify -o x.json"));
        assert_eq!(folder.json("x.json")["programs"][0]["resources"][0]["alignment"], alignment);
    }
}

#[test]
fn a_discarded_fragment_neither_votes_nor_strays_nor_stores() {
    let script = "[require]\nfbsize 2 2\n[vertex shader passthrough]\n[fragment shader]\n#version 460
        layout(binding = 0) buffer B { uint count; };
        layout(location = 0) out vec4 color;
        void main() {
            int index = 1000 * int(gl_FragCoord.x);
            float slopes[40];
            if (index > 0) discard;
            slopes[index] = 0.5;
            atomicAdd(count, 1u);
            color = vec4(anyInvocation(index > 0), allInvocations(index == 0), slopes[index], dFdx(gl_FragCoord.x));
        }\n[test]\nssbo 0 4\ndraw rect -1 -1 2 2\nprobe rgba (0, 0) (0, 1, 0.5, 1)\nprobe ssbo uint 0 0 == 2\n";
    let folder = Folder::new();
    folder.write("x.shader_test", script);
    for settings in ["-t sm53 -O0", "-t sm53", "-t sm30 -O1"] {
        folder.succeeds(&format!("run x.shader_test {settings}"));
    }
}

#[test]
fn a_discarded_fragment_reads_only_inside_a_buffer() {
    // The right half is discarded. It is past the end in the upper row, and a neighbour in the lower.
    let script = "[require]\nfbsize 2 2\n[vertex shader passthrough]\n[fragment shader]\n#version 460
        layout(binding = 0) buffer B { float r[]; };
        layout(location = 0) out vec4 color;
        void main() {
            ivec2 at = ivec2(gl_FragCoord.xy);
            if (at.x > 0) discard;
            color = vec4(dFdxFine(r[at.x + 100000 * at.x * at.y]));
        }\n[test]\nssbo 0 subdata vec2 0 0.25 0.75\ndraw rect -1 -1 2 2\nprobe rgba (0, 0) (0.5, 0.5, 0.5, 0.5)\n";
    let folder = Folder::new();
    folder.write("x.shader_test", script);
    for settings in ["-t sm53 -O0", "-t sm53", "-t sm30 -O1"] {
        folder.succeeds(&format!("run x.shader_test {settings}"));
    }
}

#[test]
fn derivatives_before_maxwell_allow_a_divergent_quad() {
    let folder = Folder::new();
    folder.write("x.frag", fragment_shader("", "a.xy = vec2(dFdx(a.x), dFdy(a.y));"));
    for target in ["sm20", "sm30", "sm35"] {
        folder.succeeds(&format!("compile x.frag -t {target} -o x.bin"));
        let listing = folder.succeeds(&format!("disasm x.bin -t {target}"));
        let swizzles = listing.lines().filter(|line| line.contains("FSWZ"));
        assert_eq!(swizzles.map(|line| line.contains(".NDV")).collect::<Vec<_>>(), [true; 2]);
    }
}

#[test]
fn chips_with_fixed_samples_need_no_table_of_them() {
    let folder = Folder::new();
    let body = "a = interpolateAtSample(v, 1) + interpolateAtSample(v, int(a.x) & 3);";
    folder.write("x.frag", fragment_shader("", body));
    for target in ["sm20", "sm30", "sm35", "sm50"] {
        folder.succeeds(&format!("compile x.frag -t {target} --abi deko3d -o x.bin --verify"));
        assert!(folder.succeeds(&format!("disasm x.bin -t {target}")).contains("PIXLD.OFFSET"));
    }
    folder.fails("compile x.frag -t sm52 --abi deko3d -o x.bin", 1, &["sample positions"]);
}

#[test]
fn a_fragment_input_at_the_last_location_gets_a_warning() {
    let warnings = |location| {
        let input = format!("layout(location = {location}) in vec4 last;");
        for_switch("x.frag", &fragment_shader(&input, "a += last;")).0
    };
    assert_eq!(warnings(30), "");
    assert!(warnings(31).contains("location 31"));
}

#[test]
fn only_a_reader_of_the_sample_index_is_warned_of_it() {
    let warnings = |body| for_switch("x.frag", &fragment_shader("", body)).0;
    assert!(warnings("a.x = float(gl_SampleID);").contains("gl_SampleID"));
    assert!(!warnings("a.x = float(gl_SampleMaskIn[0]);").contains("gl_SampleID"));
}
