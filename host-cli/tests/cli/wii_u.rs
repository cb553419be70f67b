//! Shader files for the Wii U, and CafeGLSL's command line.

use crate::Folder;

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

/// The mode of a file's first vertex shader, and the type, count, offset and block of each of its uniforms.
fn uniforms(file: &[u8]) -> (u32, Vec<[u32; 4]>) {
    let word = |at: u32| u32::from_be_bytes(*file[0x40 + at as usize..].first_chunk().unwrap());
    let row =
        |n: u32| [1, 2, 3, 4].map(|column| word((word(0xe8) & 0xf_ffff) + 20 * n + 4 * column));
    let mut rows: Vec<_> = (0..word(0xe4)).map(row).collect();
    rows.sort_by_key(|row| row[2]);
    (word(0xd8), rows)
}

#[test]
fn the_uniform_mode_is_chosen_for_the_pair() {
    let folder = folder();
    folder.succeeds("-vs v.glsl -ps plain.glsl -o a.gsh");
    assert_eq!(
        uniforms(&folder.read("a.gsh")),
        (0, vec![[29, 1, 0, u32::MAX], [15, 3, 16, u32::MAX]])
    );
    assert!(folder.succeeds("disasm a.gsh").contains(" C0.x"));

    let listing = folder.succeeds("-vs v.glsl -ps block.glsl -o b.gsh -v");
    assert_eq!(uniforms(&folder.read("b.gsh")), (1, vec![[29, 1, 0, 0], [15, 3, 16, 0]]));
    assert!(listing.contains("CB0:") && listing.contains("CB3:"), "{listing}");
    folder.succeeds("check b.gsh");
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
    assert_eq!([0x1c, 0x20].map(|at| word(geometry, at)), [1, 0xffff_ff8b]);
    assert!(folder.succeeds("disasm a.gsh").contains("MEM_STREAM1"));
    folder.succeeds("check a.gsh");

    let programs: Vec<_> = warpsmith::read_gsh(&file).unwrap().collect();
    let mut again = vec![0; file.len()];
    assert_eq!(warpsmith::write_gsh(&programs, &mut again), Ok(file.len()));
    assert_eq!(again, file);

    folder.fails("-gs g.glsl -o b.gsh --uniform-mode register", 1, &["beside a geometry shader"]);
    folder.fails("-vs v.glsl -vs v.glsl -gs g.glsl -o b.gsh", 2, &["one `-vs`"]);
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
