//! `--robust-buffer-access`.

use crate::Folder;

/// `at` is far outside, `edge` is the first element past the end, and `wraps` times 16 plus the array's
/// offset is 0 in 32 bits.
const SCRIPT: &str = "[compute shader]
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { uvec4 head; uvec4 rows[]; };
layout(binding = 1) buffer Report { uint at, edge, wraps, inside; uvec4 seen; };
void main() {
    seen = uvec4(rows[at].x + rows[edge].w, rows[wraps].x, atomicAdd(rows[edge].x, 1u), rows[inside].w);
    rows[at] = rows[edge] = rows[wraps] = uvec4(9u);
    rows[inside].x = 70u;
}

[test]
ssbo 0 subdata uvec4 0 1 2 3 4  5 6 7 8
ssbo 1 subdata uvec4 0 1000000 1 268435455 0  1 1 1 1
compute 1 1 1
probe ssbo uvec4 0 0 == 1 2 3 4  70 6 7 8
probe ssbo uvec4 1 16 == 0 0 0 8
";

#[test]
fn accesses_outside_a_storage_buffer_give_zero_and_change_nothing() {
    let folder = Folder::new();
    folder.write("a.shader_test", SCRIPT);
    for target in ["ir", "sm20", "sm35", "sm53 --abi deko3d", "sm50 -O0", "cayman"] {
        folder.succeeds(&format!("run a.shader_test --robust-buffer-access -t {target}"));
    }
    folder.fails("run a.shader_test -t sm53", 1, &["global memory"]);
}

#[test]
fn a_vector_still_moves_whole() {
    let folder = Folder::new();
    let main = "void main() { rows[gl_LocalInvocationID.x] = rows[gl_WorkGroupID.x]; }";
    folder.write(
        "a.comp",
        format!(
            "#version 450\nlayout(local_size_x = 8) in;\nbuffer Data {{ vec4 rows[]; }};\n{main}"
        ),
    );
    let listing =
        folder.succeeds("compile a.comp --robust-buffer-access --verify -t sm53 --emit asm -o -");
    assert!(listing.contains("LDG.E.128") && listing.contains("STG.E.128"), "{listing}");
}

#[test]
fn a_large_offset_does_not_reach_the_next_uniform_buffer() {
    let folder = Folder::new();
    let shader = "#version 450\nlayout(local_size_x = 1) in;
        layout(binding = 0) uniform Page { uvec4 rows[2]; } pages[2];
        layout(binding = 2) buffer Report { uint page, row, seen; };
        void main() { seen = pages[page].rows[row].x; }";
    let test = "ubo 0:0:0 subdata uvec4 0 3 0 0 0 3 0 0 0\nubo 0:0:1 subdata uvec4 0 8 0 0 0 8 0 0 0\n\
        ssbo 2 subdata uint 0 0 4096 0\ncompute 1 1 1\nprobe ssbo uint 2 8 == 3";
    folder.write("a.shader_test", format!("[compute shader]\n{shader}\n[test]\n{test}\n"));
    folder.succeeds("run a.shader_test --robust-buffer-access -t sm53");
}

#[test]
fn a_uniform_buffer_of_unknown_size_is_refused() {
    let folder = Folder::new();
    let blocks = "layout(binding = 7) uniform Far { uint given; };\nlayout(binding = 0) buffer Out { uint made; };";
    folder.write(
        "a.comp",
        format!(
            "#version 450\nlayout(local_size_x = 1) in;\n{blocks}\nvoid main() {{ made = given; }}"
        ),
    );
    folder.fails("compile a.comp --robust-buffer-access -t sm53 -o a.dksh", 1, &["no size"]);
}
