//! The choices that GLSL leaves to the ABI, and the linking of a pipeline's stages.
//!
//! The locations that are expected under deko3d are those in the modules that uam 1.1.0 makes.

use serde_json::{Value, json};

use crate::Folder;

const DEKO3D: &str = "-t gm20b --abi deko3d";
const GX2: &str = "-t latte --abi gx2";
const GENERIC: &str = "-t sm53";

/// The reflection of each of `shaders`, which are given by their names and what follows `#version`.
#[track_caller]
fn reflect(flags: &str, shaders: &[(&str, &str)]) -> Vec<Value> {
    let folder = Folder::new();
    let names = write(&folder, shaders);
    folder.succeeds(&format!("compile {names} {flags} --glsl opengl --verify --reflect all.json"));
    folder.json("all.json")["programs"].as_array().unwrap().clone()
}

#[track_caller]
fn refuse(flags: &str, shaders: &[(&str, &str)], phrases: &[&str]) {
    let folder = Folder::new();
    let names = write(&folder, shaders);
    folder.fails(&format!("compile {names} {flags} --stats"), 1, phrases);
}

fn write(folder: &Folder, shaders: &[(&str, &str)]) -> String {
    for (name, text) in shaders {
        let version = if text.starts_with("#version") { "" } else { "#version 450\n" };
        folder.write(name, format!("{version}{text}"));
    }
    shaders.iter().map(|shader| shader.0).collect::<Vec<_>>().join(" ")
}

/// Each item's name and one number, in the order of the numbers.
fn listed(items: &Value, key: &str) -> String {
    let items = items.as_array().unwrap().iter();
    let mut pairs: Vec<_> =
        items.filter_map(|it| it[key].as_u64().zip(it["name"].as_str())).collect();
    pairs.sort_unstable();
    pairs.iter().map(|(number, name)| format!("{name}={number}")).collect::<Vec<_>>().join(" ")
}

#[test]
fn attributes_and_colours_are_placed_by_the_abi() {
    let vertex = "in vec4 position; in vec3 unused; layout(location = 0) in vec4 freed; in vec2 dead;
        in mat2 turn; layout(location = 2) in vec4 pinned;
        void main() { vec2 lost = dead; gl_Position = position + pinned + vec4(turn[0], turn[1]); }";
    let fragment = "out vec4 skipped; out vec4 color; out vec4 pair[2];
        void main() { if (false) skipped = vec4(1); color = pair[0] = pair[1] = vec4(2); }";
    let mesa = ["turn=0 pinned=2 position=3", "pair=0 color=2"];
    let plain = ["freed=0 position=1 pinned=2 unused=3 dead=4 turn=5", "skipped=0 color=1 pair=2"];
    for (flags, expected) in [(DEKO3D, mesa), (GX2, mesa), (GENERIC, plain)] {
        for level in ["-O0", "-O2"] {
            let stages =
                reflect(&format!("{flags} {level}"), &[("a.vert", vertex), ("a.frag", fragment)]);
            let found =
                [&stages[0]["inputs"], &stages[1]["outputs"]].map(|it| listed(it, "location"));
            assert_eq!(found, expected, "{flags} {level}");
        }
    }
}

#[test]
fn a_long_attribute_is_ranked_as_one_location_and_takes_two() {
    let text = "in vec4 position; in dvec4 far; in vec2 after; in dvec3 pair[2];
        void main() { gl_Position = position + vec4(far) + vec4(pair[1], after.x); }";
    let inputs = &reflect(DEKO3D, &[("a.vert", text)])[0]["inputs"];
    assert_eq!(listed(inputs, "location"), "pair=0 position=4 far=5 after=7");
}

#[test]
fn deko3d_takes_the_extensions_of_every_kind_of_glsl() {
    for text in [
        "#version 330\n#extension GL_EXT_frag_depth : require
        void main() { gl_FragDepthEXT = 0.5; }",
        "#version 300 es\n#extension GL_ARB_shading_language_420pack : require
        layout(binding = 1) uniform sampler2D image; out lowp vec4 color;
        void main() { color = texture(image, vec2(0)); }",
    ] {
        reflect(DEKO3D, &[("a.frag", text)]);
        refuse(GENERIC, &[("a.frag", text)], &["another kind or version of GLSL"]);
    }
}

#[test]
fn a_viewport_mask_and_a_relative_layer_reach_a_module() {
    const EXTENSION: &str = "#extension GL_NV_viewport_array2 : require\n";
    const GEOMETRY_FLAG: usize = 24 + 0x18;
    const LAST_OF_HEADER: usize = 0x130 + 0x4f;
    let relative = "layout(viewport_relative) out int gl_Layer;";
    let vertex = format!("{EXTENSION} void main() {{ gl_ViewportMask[0] = gl_VertexID; }}");
    let geometry = format!(
        "{EXTENSION} layout(points) in; layout(points, max_vertices = 1) out; {relative}
        void main() {{ gl_Layer = 1; gl_ViewportMask[0] = 5; EmitVertex(); }}"
    );
    let folder = Folder::new();
    write(&folder, &[("a.vert", &vertex), ("a.geom", &geometry)]);
    for (name, is_relative) in [("a.vert", 0), ("a.geom", 1)] {
        folder.succeeds(&format!("compile {name} -t ir --abi deko3d -o a.ir"));
        for input in [name, "a.ir"] {
            folder.succeeds(&format!("compile {input} -t gm20b --verify -o a.dksh"));
            let module = folder.read("a.dksh");
            assert_eq!([module[GEOMETRY_FLAG], module[LAST_OF_HEADER]], [is_relative, 1]);
            assert!(folder.succeeds("disasm a.dksh").contains("a[0x3a0]"));
        }
    }
    for chip in ["sm50", "cayman"] {
        refuse(&format!("-t {chip}"), &[("a.vert", &vertex)], &["viewport masks"]);
    }
    let text = format!("{EXTENSION} {relative} void main() {{ gl_Layer = 1; }}");
    refuse(DEKO3D, &[("a.vert", &text)], &["`viewport_relative` outside a geometry shader"]);
}

#[test]
fn an_attribute_that_only_the_optimiser_finds_dead_frees_its_location() {
    let vertex = "const int lights = 0; in vec4 normal; in vec4 position;
        void main() { gl_Position = position; for (int i = 0; i < lights; i++) gl_Position += normal; }";
    let stages = reflect(DEKO3D, &[("a.vert", vertex)]);
    assert_eq!(listed(&stages[0]["inputs"], "location"), "position=0");
}

#[test]
fn varyings_are_placed_by_the_abi() {
    let vertex = "layout(location = 1) out vec4 pinned; out vec2 corners[2]; out vec3 shade;
        out Surface { vec2 uv; vec3 Normal; } near; out Light { float fog; } far;
        void main() { gl_Position = vec4(0); }";
    let mesa = "Surface.Normal=0 pinned=1 corners=2 Light.fog=4 shade=5 Surface.uv=6";
    let plain = "far=0 pinned=1 near=2 corners=4 shade=6";
    for (flags, expected) in [(DEKO3D, mesa), (GX2, mesa), (GENERIC, plain)] {
        let stages = reflect(flags, &[("a.vert", vertex)]);
        assert_eq!(listed(&stages[0]["outputs"], "location"), expected, "{flags}");
    }
}

#[test]
fn a_later_stage_reads_what_the_earlier_one_wrote() {
    let script = "[require]\nfbsize 2 2
[fragment shader]
#version 450
in Pair { float second; float first; } pairs[2];
in float tint; in vec3 absent; in float gl_CullDistance[1];
out vec4 color;
void main() { color = vec4(tint, pairs[1].first, pairs[0].second, gl_CullDistance[0]); }
[vertex shader]
#version 450
in vec4 position;
out vec4 normal; layout(location = 9, component = 2) out float tint;
out Pair { float second; float first; } outputs[2];
out float gl_ClipDistance[2]; out float gl_CullDistance[1];
void main() {
    gl_Position = normal = position;
    tint = 0.2; outputs[1].first = 0.4; outputs[0].second = 0.6; gl_CullDistance[0] = 0.8;
    outputs[0].first = outputs[1].second = gl_ClipDistance[0] = gl_ClipDistance[1] = 1.0;
}
[test]
draw rect -1 -1 2 2
probe all rgba 0.2 0.4 0.6 0.8";
    let folder = Folder::new();
    folder.write("script", script);
    for flags in [GENERIC, GX2, "-t ir --abi deko3d", "-t evergreen"] {
        folder.succeeds(&format!("run script {flags} --glsl opengl"));
    }
}

#[test]
fn a_read_input_needs_an_output_of_its_type() {
    let vertex = ("a.vert", "out vec2 uv; out Block { vec3 x; }; void main() { uv = vec2(0); }");
    for (input, read, phrase) in [
        ("in vec2 vu;", "vu.x", "`vu`: the stage before has no output"),
        ("in vec3 uv;", "uv.x", "`uv`: the stage before gives this input another type"),
        ("flat in ivec2 uv;", "uv.x", "another type"),
        ("in vec2 uv[1];", "uv[0].x", "another type"),
        ("in Other { vec3 x; };", "x.x", "has no output"),
        ("in Block { vec4 x; };", "x.x", "another type"),
    ] {
        let text = format!("{input}\nout vec4 color; void main() {{ color = vec4({read}); }}");
        refuse(GENERIC, &[vertex, ("b.frag", &text)], &[phrase, "b.frag:2:"]);
        // Among other shaders, only those of one name are a pipeline.
        let other = ("c.frag", "void main() {}");
        assert_eq!(reflect(GENERIC, &[vertex, ("b.frag", &text), other]).len(), 3);
        refuse(GENERIC, &[vertex, ("a.frag", &text), other], &[phrase]);
    }
}

#[test]
fn a_located_input_never_takes_the_place_of_another_name() {
    let link = |outputs: &str, inputs: &str| {
        let vertex = format!("{outputs} void main() {{ color = vec4(1); uv = vec4(2); }}");
        (vertex, format!("{inputs} out vec4 o; void main() {{ o = uv - color; }}"))
    };
    let open = "out vec4 color, uv;";
    let pinned = "layout(location = 0) out vec4 color; layout(location = 1) out vec4 uv;";
    let mixed = "layout(location = 0) in vec4 uv; in vec4 color;";
    let swapped = "layout(location = 0) in vec4 uv; layout(location = 1) in vec4 color;";
    let (elsewhere, taken) = ("`uv`: its output in the stage before", "another input has this");
    for (outputs, inputs, phrase) in
        [(open, mixed, elsewhere), (open, swapped, elsewhere), (pinned, mixed, taken)]
    {
        let (vertex, fragment) = link(outputs, inputs);
        refuse(GENERIC, &[("a.vert", &vertex), ("a.frag", &fragment)], &[phrase]);
    }
    for (outputs, inputs, expected) in [
        (pinned, swapped, "uv=0 color=1"),
        (open, "layout(location = 1) in vec4 uv; in vec4 color;", "color=0 uv=1"),
    ] {
        let (vertex, fragment) = link(outputs, inputs);
        let stages = reflect(GENERIC, &[("a.vert", &vertex), ("a.frag", &fragment)]);
        assert_eq!(listed(&stages[1]["inputs"], "location"), expected);
    }
}

#[test]
fn structs_link_only_with_the_same_members() {
    let declare = |members, way| {
        format!("struct A {{ vec2 {members}; }}; struct B {{ A a[2]; }}; {way} B v;")
    };
    let vertex = declare("x, y", "out") + "void main() { v.a[1].x = vec2(1); }";
    let fragment = |members| declare(members, "in") + "out vec2 o; void main() { o = v.a[1].x; }";
    assert_eq!(reflect(GENERIC, &[("a.vert", &vertex), ("a.frag", &fragment("x, y"))]).len(), 2);
    refuse(GENERIC, &[("a.vert", &vertex), ("a.frag", &fragment("y, x"))], &["another type"]);
}

#[test]
fn two_outputs_cannot_share_a_place() {
    let text =
        "layout(location = 0) out vec4 a[2]; layout(location = 1, component = 3) out float b;
        void main() { a[1] = vec4(1); b = 2; }";
    refuse(GENERIC, &[("a.vert", text)], &["`b`", "location"]);
}

#[test]
fn the_compatibility_profile_is_listed_by_its_names_and_needs_no_linking() {
    let vertex = "#version 120\nattribute float size; uniform float scale;
        void main() { gl_FrontColor = gl_Color * size * scale; gl_TexCoord[1] = gl_MultiTexCoord0;
            gl_Position = gl_ModelViewProjectionMatrix * gl_Vertex; }";
    let fragment = "#version 120\nvoid main() { gl_FragColor = gl_TexCoord[1] * gl_FogFragCoord; }";
    let stages = reflect(GENERIC, &[("a.vert", vertex), ("a.frag", fragment)]);
    let attributes = listed(&stages[0]["inputs"], "location");
    assert!(attributes.starts_with("gl_Vertex=0 gl_") && attributes.ends_with(" size=3"));
    let uniforms = listed(&stages[0]["resources"][0]["members"], "offset");
    assert_eq!(uniforms, "scale=0 gl_ModelViewProjectionMatrix=16");
    assert_eq!(listed(&stages[0]["outputs"], "location"), "gl_FrontColor=19 gl_TexCoord=24");
    for stage in [&stages[1], &reflect(GENERIC, &[("a.frag", fragment)])[0]] {
        assert_eq!(listed(&stage["inputs"], "location"), "gl_FogFragCoord=23 gl_TexCoord=24");
    }
}

#[test]
fn bindings_are_given_by_the_abi() {
    let text = "uniform sampler2D idle; uniform sampler2D layers[2];
        layout(binding = 3) uniform sampler2D pinned; uniform sampler2D last;
        uniform First { vec4 a; }; uniform Second { vec4 b; }; out vec4 color;
        void main() { color = texture(layers[1], a.xy) + texture(pinned, b.xy) + texture(last, a.zw); }";
    let after_highest = "First=0 Second=1 pinned=3 layers=5 last=7";
    for (flags, key, expected) in [
        (GX2, "slot", "layers=0 Second=1 First=2 last=2 pinned=3"),
        (DEKO3D, "slot", after_highest),
        (GENERIC, "binding", &after_highest.replace("layers", "idle=4 layers")),
    ] {
        assert_eq!(listed(&reflect(flags, &[("a.frag", text)])[0]["resources"], key), expected);
    }
}

#[test]
fn a_resource_with_no_binding_takes_a_free_slot_when_the_next_is_missing() {
    let main = "out vec4 o; void main() { o = texture(a, vec2(0)) + texture(b[1], vec2(0)); }";
    for (uniforms, expected) in [
        ("layout(binding = 31) uniform sampler2D a; uniform sampler2D b[2];", "b=0 a=31"),
        (
            "layout(binding = 1) uniform sampler2D a; layout(binding = 30) uniform sampler2D idle;
            uniform sampler2D b[2];",
            "a=1 b=2",
        ),
        ("uniform sampler2D idle[30], a, b[2];", "a=0 b=1"),
    ] {
        let stages = reflect(DEKO3D, &[("a.frag", &format!("{uniforms} {main}"))]);
        assert_eq!(listed(&stages[0]["resources"], "slot"), expected);
    }
    refuse(DEKO3D, &[("a.frag", &format!("uniform sampler2D a, b[32]; {main}"))], &["no slot"]);

    let folder = Folder::new();
    folder.write("abi.json", r#"{"version": 1, "base": "deko3d", "push_constant_slot": 3}"#);
    let text = "layout(binding = 2) uniform A { vec4 a; }; uniform B { vec4 b; }; uniform vec4 c;
        void main() { gl_Position = a + b + c; }";
    let flags = format!("-t gm20b --abi {}", folder.path("abi.json").display());
    assert_eq!(listed(&reflect(&flags, &[("a.vert", text)])[0]["resources"], "slot"), "B=0 A=2 =3");
}

#[test]
fn only_the_source_makes_two_resources_share_a_slot() {
    let text =
        "layout(binding = 0) uniform sampler2D pair[2]; layout(binding = 1) uniform sampler2D one;
        layout(location = 0) out vec4 color;
        void main() { color = texture(pair[0], vec2(0)) + texture(one, vec2(1)); }";
    let resources = &reflect(DEKO3D, &[("a.frag", text)])[0]["resources"];
    assert_eq!(listed(resources, "slot"), "pair=0 one=1");
    refuse(
        &format!("{DEKO3D} --glsl vulkan"),
        &[("a.frag", text)],
        &["binding 1", "has that slot"],
    );
    let text = "layout(binding = 0) uniform Block { vec4 a; }; uniform vec4 b;
        void main() { gl_Position = a + b; }";
    assert_eq!(listed(&reflect(GX2, &[("a.vert", text)])[0]["resources"], "slot"), "Block=0 =14");
    let folder = Folder::new();
    folder.write("abi.json", r#"{"version": 1, "base": "deko3d", "push_constant_slot": 0}"#);
    let flags = format!("-t gm20b --abi {}", folder.path("abi.json").display());
    refuse(&flags, &[("a.vert", text)], &["binding 0", "the uniforms outside blocks"]);
}

#[test]
fn blocks_and_loose_uniforms_are_laid_out_by_the_abi() {
    let text =
        "layout(local_size_x = 1) in; layout(binding = 0) buffer Data { float list[2], after; };
        void main() { after = list[1]; }";
    for (flags, expected) in [(GENERIC, "list=0 after=8"), (DEKO3D, "list=0 after=32")] {
        let block = &reflect(flags, &[("a.comp", text)])[0]["resources"][0];
        assert_eq!(listed(&block["members"], "offset"), expected);
    }
    let text = "struct Bone { float weight; vec2 shift; };
        uniform float zoom, idle; uniform Bone bones[2]; uniform bool flag = true;
        void main() { gl_Position = vec4(bones[1].shift, zoom, flag); }";
    let vectors =
        "zoom=0 bones[0].weight=16 bones[0].shift=32 bones[1].weight=48 bones[1].shift=64 flag=80";
    for (flags, expected) in [(GENERIC, "zoom=0 idle=4 bones=16 flag=48"), (GX2, vectors)] {
        let members = &reflect(flags, &[("a.vert", text)])[0]["resources"][0]["members"];
        assert_eq!(listed(members, "offset"), expected);
        assert_eq!(
            members.as_array().unwrap().last().unwrap()["initial_value"],
            json!([1, 0, 0, 0])
        );
    }
}

#[test]
fn initial_values_and_captures_survive_ir_text_and_reach_a_gsh_file() {
    let text = "uniform float steps[2] = float[](0.25, 0.5);
        layout(xfb_buffer = 1, xfb_offset = 4) out Block { vec3 first; float second; };
        void main() { gl_Position = vec4(second = steps[0], first = vec3(steps[1])); }";
    let folder = Folder::new();
    write(&folder, &[("a.vert", text)]);
    folder.succeeds("compile a.vert -t ir -o a.ir --reflect direct.json");
    folder.succeeds("compile a.ir -t evergreen -o a.s --reflect again.json");
    let [direct, again] =
        ["direct.json", "again.json"].map(|it| folder.json(it)["programs"][0].clone());
    let capture = |name, location: u32, components, offset| {
        json!({ "name": name, "location": location, "component": 0, "components": components,
            "stream": 0, "buffer": 1, "offset": offset, "address": 0x80 + 16 * location })
    };
    for program in [&direct, &again] {
        assert_eq!(
            program["captures"],
            json!([capture("first", 0, 3, 4), capture("second", 1, 1, 16)])
        );
        assert_eq!(program["feedback_strides"], json!([0, 20, 0, 0]));
    }
    assert_eq!(direct["resources"][0]["members"], again["resources"][0]["members"]);
    assert_eq!(crate::text(&folder.read("a.s")).matches("MEM_STREAM0_BUF1").count(), 2);

    folder.succeeds("-vs a.vert -o a.gsh");
    let (file, bytes) = (folder.read("a.gsh"), |words: &[u32]| {
        words.iter().flat_map(|it| it.to_be_bytes()).collect::<Vec<_>>()
    });
    let rows = [0.25f32.to_bits(), 0, 0, 0, 0, 0.5f32.to_bits(), 0, 0, 0, 4];
    assert!(file.windows(40).any(|window| window == bytes(&rows)));
    // The structure follows the file's header and its block's.
    assert_eq!(file[64 + 0xc4..][..4], bytes(&[0b10]));
    assert_eq!(file[64 + 0x110..][..20], bytes(&[1, 0, 20, 0, 0]));

    let captured = "layout(location = 0, xfb_offset = 0) out vec4 a; void main() { a = vec4(1); }";
    refuse(DEKO3D, &[("a.vert", captured)], &["transform feedback"]);
}

#[test]
fn one_colour_reaches_every_target_and_the_origin_is_reported() {
    const SEPARATE_TARGETS: u8 = 1 << 6;
    let folder = Folder::new();
    folder.write("all.frag", "#version 130\nvoid main() { gl_FragColor = gl_FragCoord; }");
    folder.write("one.frag", "#version 130\nout vec4 color; void main() { color = vec4(1); }");
    for (name, is_all) in [("all", true), ("one", false)] {
        folder.succeeds(&format!("compile {name}.frag -t gm20b -o x.dksh --reflect x.json"));
        assert_eq!(folder.read("x.dksh")[0x131] & SEPARATE_TARGETS == 0, is_all);
        let program = &folder.json("x.json")["programs"][0];
        assert_eq!([&program["broadcast_color"], &program["origin_lower_left"]], [is_all; 2]);
        let listing =
            folder.succeeds(&format!("compile {name}.frag -t cayman --verify --emit asm -o -"));
        // Those between are one burst.
        assert_eq!(["PIX0", "PIX1", "PIX7"].map(|it| listing.contains(it)), [true, is_all, is_all]);
    }
}

#[test]
fn cull_distances_are_captured_and_share_a_limit_with_clip_distances() {
    let text = "out gl_PerVertex { layout(xfb_offset = 0) vec4 gl_Position;
            layout(xfb_offset = 16) float gl_CullDistance[2];
            layout(xfb_offset = 24) float gl_ClipDistance[1]; };
        void main() { gl_CullDistance[0] = 1; gl_CullDistance[1] = 2; gl_ClipDistance[0] = 3; }";
    for flags in [GENERIC, "-t evergreen"] {
        let captures = &reflect(flags, &[("a.vert", text)])[0]["captures"];
        assert_eq!(
            listed(captures, "offset"),
            "gl_Position=0 gl_CullDistance=16 gl_ClipDistance=24"
        );
        assert_eq!(
            listed(captures, "component"),
            "gl_ClipDistance=0 gl_Position=0 gl_CullDistance=1"
        );
    }
    for (name, text) in [
        ("a.vert", "void main() { gl_ClipDistance[7] = gl_CullDistance[7] = 1; }"),
        ("a.vert", "out float gl_ClipDistance[5], gl_CullDistance[4]; void main() {}"),
        ("a.frag", "void main() { gl_FragDepth = gl_ClipDistance[4] + gl_CullDistance[3]; }"),
    ] {
        refuse(GENERIC, &[(name, text)], &["gl_MaxCombinedClipAndCullDistances"]);
    }
    let text = "out gl_PerVertex { float gl_ClipDistance[8]; float gl_CullDistance[]; };
        void main() { gl_ClipDistance[7] = 1; }";
    assert_eq!(reflect(GENERIC, &[("a.vert", text)]).len(), 1);
}

#[test]
fn locations_of_uniforms_and_blend_equations_reach_the_reflection_and_ir_text() {
    let text = "#extension GL_KHR_blend_equation_advanced : require
        layout(blend_support_screen, blend_support_multiply) out; layout(blend_support_hsl_hue) out;
        struct Light { vec2 at; sampler2D shadow; }; layout(location = 9) uniform Light light;
        layout(location = 7) uniform vec4 k; uniform vec4 open; layout(location = 2) uniform sampler2D s;
        out vec4 o; void main() { o = k + open + texture(s, light.at) + texture(light.shadow, k.xy); }";
    let folder = Folder::new();
    write(&folder, &[("a.frag", text)]);
    folder.succeeds("compile a.frag -t ir -o a.ir --reflect direct.json");
    folder.succeeds("compile a.ir -t sm53 -o again.json");
    for name in ["direct.json", "again.json"] {
        let program = &folder.json(name)["programs"][0];
        assert_eq!(program["blend_equations"], json!(["multiply", "screen", "hsl_hue"]));
        assert_eq!(listed(&program["resources"], "location"), "s=2 light.shadow=9");
        assert_eq!(listed(&program["resources"][2]["members"], "location"), "k=7 light=9");
    }
    let all = text.replace("hsl_hue", "all_equations");
    let program = &reflect(GX2, &[("a.frag", &all)])[0];
    assert_eq!(program["blend_equations"].as_array().unwrap().len(), 15);
    assert_eq!(listed(&program["resources"][2]["members"], "location"), "k=7 light.at=9");
}

#[test]
fn subroutines_reach_the_reflection_and_ir_text() {
    let text = "subroutine float Gain(); subroutine float Bias(); out float o;
        subroutine uniform Gain gain; layout(location = 4) subroutine uniform Bias biases[2];
        subroutine(Gain, Bias) float one() { return 1.0; }
        layout(index = 0) subroutine(Bias) float none() { return 0.0; }
        subroutine(Gain) float two() { return 2.0; }
        void main() { o = gain() + biases[1](); }";
    let folder = Folder::new();
    write(&folder, &[("a.frag", text)]);
    folder.succeeds("compile a.frag -t ir -o a.ir --reflect direct.json");
    folder.succeeds("compile a.ir -t sm53 -o again.json");
    for name in ["direct.json", "again.json"] {
        let program = &folder.json(name)["programs"][0];
        assert_eq!(listed(&program["subroutines"], "index"), "none=0 one=1 one=1 two=2");
        assert_eq!(program["subroutines"][2]["uniform"], "biases");
        assert_eq!(listed(&program["resources"][0]["members"], "offset"), "gain=0 biases=16");
        assert_eq!(listed(&program["resources"][0]["members"], "location"), "biases=4");
    }
}

#[test]
fn arrays_with_no_length_take_the_slots_that_are_left() {
    let text = "#extension GL_EXT_nonuniform_qualifier : require
        layout(set = 0, binding = 0) uniform sampler2D single; layout(binding = 2) uniform sampler2D low[];
        layout(binding = 7) uniform sampler2D fixed_ones[], unused; layout(binding = 12) uniform sampler2D high[];
        layout(location = 0) flat in int i; layout(location = 0) out vec4 o;
        vec4 at(sampler2D s) { return texture(s, vec2(0)); }
        void main() { o = at(single) + at(low[i]) + at(fixed_ones[2]) + at(high[i]); }";
    for (flags, counts) in [
        ("-t sm53 --abi deko3d", "single=1 unused=1 fixed_ones=3 low=5 high=20"),
        ("-t latte --abi gx2", "single=1 unused=1 fixed_ones=3 low=5 high=6"),
        ("-t cedar", "single=1 unused=1 fixed_ones=3 high=7 low=7"),
    ] {
        let folder = Folder::new();
        write(&folder, &[("a.frag", text)]);
        folder.succeeds(&format!("compile a.frag {flags} --glsl vulkan --verify -o a.json"));
        assert_eq!(listed(&folder.json("a.json")["programs"][0]["resources"], "count"), counts);
    }
}

#[test]
fn bindings_that_the_compiler_chooses_leave_room_for_an_array_with_no_length() {
    for layout in ["", "layout(binding = 0)"] {
        let text = format!(
            "#extension GL_EXT_nonuniform_qualifier : require
            {layout} uniform sampler2D maps[]; uniform sampler2D other; flat in int i; out vec4 o;
            void main() {{ o = texture(maps[i], vec2(0)) + texture(other, vec2(0)); }}"
        );
        for (flags, room) in [("-t sm53 --abi deko3d", 31), ("-t cedar", 17)] {
            let folder = Folder::new();
            write(&folder, &[("a.frag", &text)]);
            folder.succeeds(&format!("compile a.frag {flags} --glsl opengl --verify -o a.json"));
            let resources = &folder.json("a.json")["programs"][0]["resources"];
            assert_eq!(listed(resources, "count"), format!("other=1 maps={room}"));
            assert_eq!(listed(resources, "binding"), format!("maps=0 other={room}"));
        }
    }
}

#[test]
fn a_huge_array_is_refused_before_each_element_gets_a_branch() {
    let text = "uniform sampler2D maps[60000]; flat in int i; out vec4 o;
        void main() { o = texture(maps[i], vec2(0)); }";
    let folder = Folder::new();
    write(&folder, &[("a.frag", text)]);
    folder.fails("compile a.frag -t r700 --stats", 1, &["branches on indices into resources"]);
}

#[test]
fn only_a_second_colour_keeps_the_first_from_every_target() {
    for (second, is_all) in [("", true), ("gl_SecondaryFragColorEXT = vec4(0.5);", false)] {
        let text = format!(
            "#version 100\n#extension GL_EXT_blend_func_extended : enable
            void main() {{ gl_FragColor = vec4(1); {second} }}"
        );
        assert_eq!(reflect(GENERIC, &[("a.frag", &text)])[0]["broadcast_color"], is_all);
    }
}
