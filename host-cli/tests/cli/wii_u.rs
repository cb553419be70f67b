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
