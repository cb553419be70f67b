//! Shader files for the Wii U, and CafeGLSL's command line.

use std::ffi::CStr;

use crate::{Folder, fragment_shader, text};

const VERTEX: &str = "#version 330
layout(location = 2) in vec3 place;
uniform mat4 view;
uniform ivec2 steps[3];
void main() { gl_Position = view * vec4(place, steps[1].x); }
";
const PLAIN: &str = "#version 330\nout vec4 colour;\nvoid main() { colour = vec4(1.0); }\n";
const WITH_BLOCK: &str = "#version 420
layout(binding = 3, std140) uniform Paint { vec4 tint; };
out vec4 colour;
void main() { colour = tint; }
";

fn folder() -> Folder {
    let folder = Folder::new();
    for (name, text) in [("v.glsl", VERTEX), ("plain.glsl", PLAIN), ("block.glsl", WITH_BLOCK)] {
        folder.write(name, text);
    }
    folder
}

/// The payloads of a file's blocks of one kind.
fn blocks(file: &[u8], kind: u32) -> Vec<&[u8]> {
    let (mut rest, mut found) = (&file[32..], Vec::new());
    while !rest.is_empty() {
        let (block, later) = rest.split_at(32 + word(rest, 20) as usize);
        found.extend((word(block, 16) == kind).then_some(&block[32..]));
        rest = later;
    }
    found
}

fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_be_bytes(*bytes[at..].first_chunk().unwrap())
}

const BLOCKS: usize = 0;
const UNIFORMS: usize = 1;
const SAMPLERS: usize = 4;
const ATTRIBUTES: usize = 5;

/// The structure of a file's first vertex or pixel shader.
struct Shader {
    header: Vec<u8>,
    mode_at: usize,
}

impl Shader {
    fn vertex(file: &[u8]) -> Self {
        Self { header: blocks(file, 3)[0].into(), mode_at: 0xd8 }
    }

    fn pixel(file: &[u8]) -> Self {
        Self { header: blocks(file, 6)[0].into(), mode_at: 0xac }
    }

    fn mode(&self) -> u32 {
        word(&self.header, self.mode_at)
    }

    fn rows(&self, table: usize) -> Vec<Vec<u32>> {
        let (at, words) = (self.mode_at + 4 + 8 * table, [3, 5, 5, 2, 3, 4][table]);
        let start = word(&self.header, at + 4) as usize & 0xf_ffff;
        let row =
            |n| (0..words).map(|it| word(&self.header, start + 4 * (n * words + it))).collect();
        (0..word(&self.header, at) as usize).map(row).collect()
    }

    /// Each row as its name and its numbers.
    fn table(&self, table: usize) -> Vec<String> {
        let line = |row: Vec<u32>| {
            let name = CStr::from_bytes_until_nul(&self.header[row[0] as usize & 0xf_ffff..]);
            let numbers = row[1..].iter().map(|it| format!(" {}", it.cast_signed()));
            text(name.unwrap().to_bytes()) + &String::from_iter(numbers)
        };
        self.rows(table).into_iter().map(line).collect()
    }

    fn initial_words(&self) -> Vec<u32> {
        self.rows(2).iter().flat_map(|row| row[..4].to_vec()).collect()
    }
}

#[test]
fn the_uniform_mode_is_chosen_for_the_pair() {
    let folder = folder();
    folder.succeeds("-vs v.glsl -ps plain.glsl -o a.gsh");
    let shader = Shader::vertex(&folder.read("a.gsh"));
    assert_eq!(shader.mode(), 0);
    assert_eq!(shader.table(UNIFORMS), ["view 29 1 0 -1", "steps 15 3 16 -1"]);
    assert!(folder.succeeds("disasm a.gsh").contains(" C0.x"));

    let listing = folder.succeeds("-vs v.glsl -ps block.glsl -o b.gsh -v");
    let shader = Shader::vertex(&folder.read("b.gsh"));
    assert_eq!(shader.mode(), 1);
    assert_eq!(shader.table(UNIFORMS), ["view 29 1 0 0", "steps 15 3 16 0"]);
    assert!(listing.contains("CB0:") && listing.contains("CB3:"), "{listing}");
    folder.succeeds("check b.gsh");
}

const GEOMETRY: &str = "#version 440
layout(points) in;
layout(line_strip, max_vertices = 200) out;
layout(location = 3) in vec4 step[];
layout(location = 1, xfb_buffer = 1, xfb_offset = 0, xfb_stride = 24) out vec4 tint;
uniform int count;
void main() {
    for (int n = 0; n < count; n++) {
        tint = step[0];
        gl_Position = gl_in[0].gl_Position + n * step[0];
        EmitVertex();
    }
}
";

#[test]
fn a_geometry_shader_comes_with_its_copy_shader_and_its_rings() {
    let folder = folder();
    folder.write("g.glsl", GEOMETRY);
    folder.succeeds("-vs v.glsl -gs g.glsl -ps plain.glsl -o a.gsh");
    let file = folder.read("a.gsh");
    let [vertex, pixel, geometry, code, copy] = [3, 6, 8, 9, 10].map(|it| blocks(&file, it)[0]);
    assert_eq!([word(vertex, 0xd8), word(geometry, 0x5c), word(pixel, 0xac)], [2, 2, 1]);
    assert_eq!([0x4c, 0x54].map(|at| word(geometry, at) as usize), [code.len(), copy.len()]);
    // The geometry shader reads further into a vertex than the vertex shader writes.
    assert_eq!(word(vertex, 0x10c), 32);
    assert_eq!([4, 8, 0x14, 0x88].map(|at| word(geometry, at)), [1, 0x13, 8, 1600]);
    assert_eq!([0x48, 0x8c, 0x90, 0x94].map(|at| word(geometry, at)), [2, 1, 0, 24]);
    assert_eq!([0x1c, 0x20].map(|at| word(geometry, at)), [1, 0xffff_ff00]);
    assert!(folder.succeeds("disasm a.gsh").contains("MEM_STREAM1"));
    folder.succeeds("check a.gsh");

    let programs: Vec<_> = warpsmith::read_gsh(&file).unwrap().collect();
    let mut again = vec![0; file.len()];
    assert_eq!(warpsmith::write_gsh(&programs, &mut again), Ok(file.len()));
    assert_eq!(again, file);

    folder.fails("-gs g.glsl -o b.gsh --uniform-mode register", 1, &["beside a geometry shader"]);
    folder.fails("-vs v.glsl -vs v.glsl -gs g.glsl -o b.gsh", 2, &["one `-vs`"]);
    [("a.vert", VERTEX), ("b.vert", VERTEX), ("c.geom", GEOMETRY)]
        .iter()
        .for_each(|it| folder.write(it.0, it.1));
    folder.fails("compile a.vert b.vert c.geom -t latte -o b.gsh", 2, &["`--feeds-geometry`"]);
}

#[test]
fn what_a_shader_file_cannot_hold_is_refused() {
    let folder = folder();
    folder.fails(
        "-ps block.glsl -o a.gsh --uniform-mode register",
        1,
        &["uniform blocks beside uniform registers"],
    );
    folder.fails("compile lit.frag.spv -t r700 -o a.gsh", 2, &["no gsh output for r700"]);
    folder.fails("-vs v.glsl", 2, &["no output"]);
}

#[test]
fn every_block_and_sampler_that_the_code_reads_has_a_row() {
    let folder = Folder::new();
    let globals = "layout(push_constant) uniform Push { float gain; };
        layout(binding = 0) uniform Lamps { vec4 glow; } lamps[2];
        layout(binding = 14) uniform Idle { vec4 idle; };
        layout(binding = 2) uniform Fog { vec4 fog; };
        layout(binding = 3) uniform sampler plain;
        layout(binding = 4) uniform textureCube sky[2];";
    let body = "a = gain * lamps[1].glow + fog + texture(samplerCube(sky[1], plain), v.xyz);";
    folder.write("a.frag", fragment_shader(globals, body));
    folder.succeeds("compile a.frag -t latte --verify -o a.gsh");
    let shader = Shader::pixel(&folder.read("a.gsh"));
    assert_eq!(
        shader.table(BLOCKS),
        ["__cafe_loose_uniforms 13 4", "Lamps[0] 0 16", "Lamps[1] 1 16", "Fog 2 16"]
    );
    assert_eq!(shader.table(UNIFORMS), ["gain 4 1 0 0", "glow 11 1 0 1", "fog 11 1 0 3"]);
    assert_eq!(shader.table(SAMPLERS), ["sky 4 4", "sky[1] 4 5", "plain 1 3"]);
}

#[test]
fn the_drivers_values_are_uniforms_in_either_mode() {
    let folder = Folder::new();
    let compile = |globals: &str, flags: &str| {
        let main = "void main() { gl_Position = a + gl_BaseVertex * a.x + gl_DrawID; }";
        folder.write("a.vert", format!("#version 460\n{globals}\n{main}"));
        let said = folder.finish(&format!("compile a.vert -t latte --verify -o a.gsh {flags}"), 0);
        assert!(text(&said.stderr).contains("must upload the uniform `__base_vertex`"));
        Shader::vertex(&folder.read("a.gsh"))
    };
    let shader = compile("uniform vec4 a;", "");
    assert_eq!((shader.mode(), shader.initial_words()), (0, vec![0; 8]));
    assert_eq!(
        shader.table(UNIFORMS),
        ["a 11 1 0 -1", "__base_vertex 2 1 8 -1", "__draw_index 2 1 12 -1"]
    );
    let shader = compile("uniform vec4 a;", "--uniform-mode block");
    assert_eq!(shader.table(BLOCKS), ["__cafe_loose_uniforms 0 16", "__driver_values 15 16"]);
    assert_eq!(shader.table(UNIFORMS)[1..], ["__base_vertex 2 1 0 1", "__draw_index 2 1 2 1"]);
    let shader = compile("layout(binding = 15) uniform Last { vec4 a; };", "");
    assert_eq!(shader.table(BLOCKS), ["Last 15 16", "__driver_values 14 16"]);

    let main = "void main() { gl_Position = vec4(gl_InstanceIndex - gl_BaseInstance); }";
    folder.write("a.vert", format!("#version 460\n{main}"));
    folder.succeeds("compile a.vert -t latte --verify -o a.gsh");
    assert!(Shader::vertex(&folder.read("a.gsh")).table(UNIFORMS).is_empty());

    for (body, mode) in [("a.xy = gl_SamplePosition;", 0), ("a.x = float(gl_HelperInvocation);", 1)]
    {
        folder.write("a.frag", fragment_shader("", body));
        folder.succeeds("compile a.frag -t latte --verify -o a.gsh");
        assert_eq!(Shader::pixel(&folder.read("a.gsh")).mode(), mode, "{body}");
    }
}

#[test]
fn a_table_that_overflows_the_registers_is_a_uniform_with_an_initial_value() {
    let folder = Folder::new();
    // The second fits the registers by its size, but not the share that arrays may take.
    for (length, is_uniform, mode) in
        [(40, false, 0), (110, true, 0), (200, true, 0), (400, true, 1)]
    {
        let values = Vec::from_iter((0..length).map(|n| format!("uvec4({n}, 7, {}, 1)", n * n)));
        let table = format!("const uvec4 table[] = uvec4[]({});", values.join(","));
        for (uniform, offset) in [("uniform vec4 tint;", 4), ("const vec4 tint = vec4(2);", 0)] {
            let body = format!("a = tint * vec4(table[uint(v.x) % {length}u]);");
            folder.write("a.frag", fragment_shader(&format!("{uniform} {table}"), &body));
            let said = folder.finish("compile a.frag -t latte --verify -o a.gsh", 0).stderr;
            assert_eq!(text(&said).contains("`__constant_tables`"), is_uniform);
            let shader = Shader::pixel(&folder.read("a.gsh"));
            let row = format!("__constant_tables 11 {length} {offset} {}", mode as i32 - 1);
            assert_eq!((shader.mode(), shader.table(UNIFORMS).contains(&row)), (mode, is_uniform));
            let words = (0..length).filter(|_| is_uniform).flat_map(|n| [n, 7, n * n, 1]);
            assert_eq!(shader.initial_words(), Vec::from_iter(words));
        }
    }
}

#[test]
fn narrow_uniforms_keep_their_last_bytes_and_narrow_attributes_are_words() {
    let folder = Folder::new();
    let source = "#version 450
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        uniform f16vec3 scale = f16vec3(1, 2, 0.5);
        uniform int8_t shift = int8_t(-2);
        layout(location = 0) in f16vec3 place;
        layout(location = 1) in uint16_t weight;
        void main() { gl_Position = vec4(place * scale, weight + shift); }";
    folder.write("a.vert", source);
    folder.succeeds("compile a.vert -t latte --verify -o a.gsh");
    let shader = Shader::vertex(&folder.read("a.gsh"));
    assert_eq!(shader.table(UNIFORMS), ["scale 0 1 0 -1", "shift 0 1 4 -1"]);
    assert_eq!(shader.initial_words(), [0x4000_3c00, 0x3800, 0, 0, 0xfe, 0, 0, 0]);
    assert_eq!(shader.table(ATTRIBUTES), ["place 10 0 0", "weight 3 0 1"]);
}

#[test]
fn a_gather_takes_the_first_component_at_any_offset() {
    let folder = Folder::new();
    let shader = |call| {
        let maps =
            "uniform sampler2D map; uniform isampler2DArray ints; uniform sampler2DShadow depths;";
        folder.write("a.frag", fragment_shader(maps, &format!("a = vec4({call});")));
    };
    for call in [
        "textureGather(map, v.xy)",
        "textureGatherOffset(map, v.xy, ivec2(v.zw) & 7)",
        "textureGatherOffset(ints, v.xyz, ivec2(3, -20))",
        "textureGatherOffsets(map, v.xy, ivec2[](ivec2(1), ivec2(2), ivec2(0), ivec2(-3)))",
    ] {
        shader(call);
        folder.succeeds("compile a.frag -t latte --verify -o a.gsh");
        let listing = folder.succeeds("disasm a.gsh");
        assert!(listing.contains("FETCH4") && !listing.contains("OFFSET("), "{listing}");
    }
    for (call, why) in [
        ("textureGather(map, v.xy, 2)", "any component but the first"),
        ("textureGather(depths, v.xy, v.z)", "gathers with a depth comparison"),
    ] {
        shader(call);
        folder.fails("compile a.frag -t latte -o a.gsh", 1, &[why]);
    }

    let script =
        "[require]\nfbsize 1 1\n[vertex shader passthrough]\n[fragment shader]\n#version 330
        #extension GL_ARB_texture_gather : require
        uniform sampler2D map; out vec4 colour;
        void main() { colour = textureGatherOffset(map, vec2(0.3, 0.5), ivec2(1, 0)); }
        \n[test]\ntexture 0 2d r32f 4 2\ntexture 0 data float 0.1 0.2 0.3 0.4 0.5 0.6 0.7 0.8
        draw rect -1 -1 2 2\nprobe all rgba 0.6 0.7 0.3 0.2\n";
    folder.write("a.shader_test", script);
    folder.succeeds("run a.shader_test -t latte --abi gx2");
}

/// A SPIR-V module with an empty function for each execution model, named `a`, `b` and so on.
fn module(models: &[u32]) -> Vec<u8> {
    const COMPUTE: u32 = 5;
    let mut words = vec![0x0723_0203, 0x1_0000, 0, 32, 0];
    let mut add = |opcode: u32, operands: &[u32]| {
        words.push((operands.len() as u32 + 1) << 16 | opcode);
        words.extend(operands);
    };
    let entries = || models.iter().zip(0..).map(|(&model, n)| (model, 3 + 2 * n, 0x61 + n));
    add(17, &[1]); // OpCapability Shader
    add(14, &[0, 1]); // OpMemoryModel
    entries().for_each(|(model, id, name)| add(15, &[model, id, name]));
    entries().filter(|it| it.0 == COMPUTE).for_each(|(_, id, _)| add(16, &[id, 17, 1, 1, 1]));
    add(19, &[1]); // OpTypeVoid
    add(33, &[2, 1]); // OpTypeFunction
    for (_, id, _) in entries() {
        add(54, &[1, id, 0, 2]); // OpFunction
        add(248, &[id + 1]); // OpLabel
        add(253, &[]); // OpReturn
        add(56, &[]); // OpFunctionEnd
    }
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

#[test]
fn a_container_takes_each_entry_point_of_a_module() {
    let folder = Folder::new();
    folder.write("m.spv", module(&[4, 0, 5, 4]));
    folder.write("pair.spv", module(&[0, 4]));
    let stages = |name: &str| {
        let listing = folder.succeeds(&format!("disasm {name}"));
        let headers = listing.lines().filter_map(|line| line.strip_prefix("// program "));
        Vec::from_iter(headers.map(|it| &it[3..7])).join(" ")
    };
    folder.succeeds("compile m.spv -t gm20b -o a.dksh");
    assert_eq!(stages("a.dksh"), "frag vert comp frag");
    let said = folder.finish("compile m.spv pair.spv -t latte --emit gsh --out-dir all", 0).stderr;
    assert!(text(&said).contains("compute shaders are left out"));
    assert_eq!([stages("all/m.gsh"), stages("all/pair.gsh")], ["vert frag frag", "vert frag"]);
    folder.succeeds("-vs pair.spv -ps pair.spv -o pair.gsh");
    assert_eq!(folder.read("pair.gsh"), folder.read("all/pair.gsh"));
    folder.succeeds("compile m.spv --entry d -t latte -o one.gsh");
    assert_eq!(stages("one.gsh"), "frag");
    folder.fails("compile m.spv -t latte -o a.bin", 1, &["several entry points"]);
}

#[test]
fn tables_keep_to_the_budget_and_any_other_excess_is_reported() {
    let folder = Folder::new();
    let compile = |globals: &str, body: &str, flags: &str| {
        folder.write(
            "a.vert",
            format!("#version 450\nin vec4 v; {globals} void main() {{ {body} }}"),
        );
        let said = folder.finish(&format!("compile a.vert -t latte --verify -o a.gsh {flags}"), 0);
        (word(&Shader::vertex(&folder.read("a.gsh")).header, 0) & 0xff, text(&said.stderr))
    };
    let feeds = "--feeds-geometry";
    for (length, flags, budget, is_uniform) in
        [(44, "", 48, false), (47, "", 48, true), (70, "", 48, true), (44, feeds, 44, true)]
    {
        let values = Vec::from_iter((0..length).map(|n| format!("vec4({n}, 7, {}, 1)", n * n)));
        let table = format!("const vec4 table[] = vec4[]({});", values.join(","));
        let body = format!("gl_Position = v + table[min(uint(v.x), {length}u - 1u)];");
        let (registers, said) = compile(&table, &body, flags);
        assert!(registers <= budget && !said.contains("GX2SetShaderModeEx"), "{length}: {said}");
        assert_eq!(said.contains("`__constant_tables`"), is_uniform, "{length}");
    }
    let array = "vec4 r[60]; for (int n = 0; n < 60; n++) r[n] = v * n;
        r[uint(v.y) % 60u] = v; gl_Position = r[uint(v.x) % 60u];";
    for (flags, budget) in [("", 48), (feeds, 44)] {
        let (registers, said) = compile("", array, flags);
        let warning = format!("needs {registers} registers, but GX2 gives its stage {budget}");
        assert!(said.contains(&warning), "{said}");
    }
}

#[test]
fn packed_push_constants_go_to_a_block() {
    let folder = Folder::new();
    for (members, value, is_packed) in [
        ("vec4 p; float q;", "p * q", false),
        ("mat3 p; vec4 q[2];", "p[1].x * q[1]", false),
        ("float p; float q;", "vec4(p * q)", true),
        ("float p[2];", "vec4(p[1])", true),
        ("mat2 p;", "p[1].xyxy", true),
    ] {
        let globals = format!("layout(push_constant) uniform Push {{ {members} }};");
        folder.write("a.frag", fragment_shader(&globals, &format!("a = {value};")));
        folder.succeeds("compile a.frag -t latte --verify -o a.gsh");
        assert_eq!(Shader::pixel(&folder.read("a.gsh")).mode(), u32::from(is_packed), "{members}");
        let said = folder.finish("compile a.frag -t latte -o a.gsh --uniform-mode register", 0);
        assert_eq!(text(&said.stderr).contains("is packed"), is_packed, "{members}");
    }
}

#[test]
fn a_vertex_shader_enables_the_primitive_id_for_its_geometry_shader() {
    let folder = Folder::new();
    folder.write("a.vert", VERTEX);
    for (scale, flags, enabled) in
        [("2", "", 0), ("gl_PrimitiveIDIn", "", 1), ("2", "--strip-adjacency", 1)]
    {
        let geometry = format!(
            "#version 450\nlayout(triangles_adjacency) in; layout(points, max_vertices = 1) out;
            void main() {{ gl_Position = gl_in[0].gl_Position * {scale}; EmitVertex(); }}"
        );
        folder.write("a.geom", geometry);
        folder.finish(&format!("compile a.vert a.geom -t latte -o a.gsh {flags}"), 0);
        assert_eq!(word(&Shader::vertex(&folder.read("a.gsh")).header, 4), enabled, "{scale}");
    }
}

#[test]
fn samplers_in_nested_arrays_have_opengls_names() {
    let folder = Folder::new();
    let maps = "struct M { sampler2D d[2]; float k; };";
    for (globals, names) in [
        ("uniform sampler2D t[2][3];", "t[0][0] t[0][1] t[0][2] t[1][0] t[1][1] t[1][2]"),
        ("struct M { sampler2D d; float k; }; uniform M m[2];", "m[0].d m[1].d"),
        (&format!("{maps} uniform M m;"), "m.d m.d[1]"),
        (
            &format!("{maps} uniform M m[3];"),
            "m[0].d[0] m[0].d[1] m[1].d[0] m[1].d[1] m[2].d[0] m[2].d[1]",
        ),
    ] {
        let rows = names.split(' ').zip(0..);
        let (read, unit) = rows.clone().nth(1).unwrap();
        folder.write("a.frag", fragment_shader(globals, &format!("a = texture({read}, v.xy);")));
        folder.succeeds("compile a.frag -t latte --verify -o a.gsh");
        assert!(folder.succeeds("disasm a.gsh").contains(&format!(" t{unit}, s{unit}")));
        let expected = Vec::from_iter(rows.map(|(name, unit)| format!("{name} 1 {unit}")));
        assert_eq!(Shader::pixel(&folder.read("a.gsh")).table(SAMPLERS), expected);
    }
}
