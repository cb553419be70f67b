//! `asm` writes each container, and `disasm` and `check` read each.

use crate::{Folder, sample, text};

const TABLES: &str = "#version 450
layout(local_size_x = 8, local_size_y = 2) in;
layout(binding = 1) buffer Data { uint words[]; };
layout(binding = 0) uniform Choice { uint which; };
shared uint tile[16];
const uint primes[6] = uint[](2u, 3u, 5u, 7u, 11u, 13u);
void main() {
    uint own[40];
    for (uint i = 0u; i < which; i++) own[i] = primes[words[i]];
    tile[gl_LocalInvocationIndex] = own[words[0]];
    barrier();
    words[gl_LocalInvocationIndex] = tile[which];
}";

const HAND_WRITTEN: &str = "//.program vertex
//.registers 4
//.reads location1.x
//.writes position.x
ALD R0, a[0x90], RZ
AST a[0x70], R0, RZ
EXIT
";

fn with_samples() -> Folder {
    let folder = Folder::new();
    for name in ["sprite.geom", "terrain.tesc", "terrain.tese"] {
        folder.write(name, std::fs::read(sample(name)).unwrap());
    }
    folder.write("tables.comp", TABLES);
    folder.write("a.vert", "uniform mat4 clip; in vec4 at; out vec2 uv; void main() { gl_Position = clip * at; uv = at.xy; }");
    folder.write(
        "a.geom",
        "#version 330\nlayout(points) in; layout(points, max_vertices = 1) out; out vec2 uv;\n\
        void main() { gl_Position = gl_in[0].gl_Position; uv = gl_Position.zw; EmitVertex(); }",
    );
    folder.write("a.frag", "uniform sampler2D map; in vec2 uv; out vec4 color; void main() { color = texture(map, uv); }");
    folder
}

#[test]
fn a_containers_listing_assembles_to_the_same_file() {
    let folder = with_samples();
    for (inputs, target, format) in [
        ("sprite.geom tables.comp terrain.tesc terrain.tese a.geom", "sm53", "dksh"),
        ("a.vert a.frag", "latte", "gsh"),
        ("a.vert a.geom a.frag", "latte", "gsh"),
        ("tables.comp", "sm50", "cubin"),
        ("tables.comp", "sm35", "cubin"),
        ("tables.comp", "sm20", "cubin"),
    ] {
        folder.succeeds(&format!("compile {inputs} -t {target} -o made.{format}"));
        folder.succeeds(&format!("check made.{format}"));
        folder.write("made.s", folder.succeeds(&format!("disasm made.{format}")));
        folder.succeeds(&format!("asm made.s -t {target} -o again.{format}"));
        assert!(
            folder.read(&format!("made.{format}")) == folder.read(&format!("again.{format}")),
            "{inputs} {target}"
        );
    }
}

#[test]
fn so_does_the_compilers_own_listing() {
    let folder = with_samples();
    for (inputs, target, abi, format) in [
        ("tables.comp terrain.tesc a.geom", "sm53", "deko3d", "dksh"),
        ("a.vert a.geom a.frag", "latte", "gx2", "gsh"),
    ] {
        for output in [format, "s"] {
            folder.succeeds(&format!("compile {inputs} -t {target} --abi {abi} -o made.{output}"));
        }
        folder.succeeds(&format!("asm made.s -t {target} -o again.{format}"));
        assert!(
            folder.read(&format!("made.{format}")) == folder.read(&format!("again.{format}")),
            "{inputs}"
        );
    }
}

#[test]
fn code_does_not_go_into_another_drivers_container() {
    let folder = with_samples();
    folder.succeeds("compile lit.frag.spv -t sm53 -o generic.s");
    folder.fails("asm generic.s -t sm53 -o a.dksh", 1, &["ABI: generic", "another driver"]);
    folder.write(
        "at.frag",
        "#version 450\nout vec2 color; void main() { color = gl_SamplePosition; }",
    );
    folder.succeeds("compile at.frag -t sm53 -o generic.s");
    folder.fails("asm generic.s -t sm53 -o a.dksh", 1, &["ABI: generic"]);
    folder.succeeds("compile tables.comp -t sm53 -o a.cubin");
    folder.write("cuda.s", folder.succeeds("disasm a.cubin"));
    folder.fails("asm cuda.s -t sm53 -o a.dksh", 1, &["ABI: cuda, arguments 25"]);
    folder.fails("asm cuda.s -t sm53 -o a.gsh", 2, &["no gsh output"]);
}

#[test]
fn a_hand_written_description_is_held_against_its_code() {
    let folder = Folder::new();
    folder.write("a.s", HAND_WRITTEN.replace('\n', "\r\n"));
    folder.succeeds("asm a.s -t sm53 --pad -o a.dksh");
    assert!(
        folder.succeeds("disasm a.dksh").contains("//.reads location1.x\n//.writes position.x\n")
    );
    for (old, new, words) in [
        ("location1.x", "location2.x", "header"),
        ("registers 4", "registers 300", "255 registers"),
        ("//.registers 4\n", "", "`//.registers N`"),
        ("//.program vertex\n", "", "`//.program STAGE`"),
        ("//.program", "NOP\n//.program", "`//.program STAGE`"),
        ("//.writes", "//.wrote", "b.s:4:4"),
        ("position.x", "position.q", "b.s:4:11"),
        ("EXIT", "EXIST", "b.s:7:1"),
        ("EXIT", "EXIT\n//.copy_shader\nEXIT", "must follow its geometry shader"),
    ] {
        folder.write("b.s", HAND_WRITTEN.replace(old, new));
        folder.fails("asm b.s -t sm53 -o b.dksh", 1, &[words]);
    }
}

#[test]
fn a_cubin_that_is_cut_short_or_is_for_another_chip_is_refused() {
    let folder = with_samples();
    folder.succeeds("compile tables.comp -t sm50 -o a.cubin");
    let mut whole = folder.read("a.cubin");
    folder.write("cut.cubin", &whole[..whole.len() - 100]);
    folder.fails("disasm cut.cubin", 1, &["not a whole cubin"]);
    folder.fails("check a.cubin -t sm35", 1, &["code for sm50"]);
    const GENERATION: usize = 0x30;
    whole[GENERATION] = 75;
    folder.write("turing.cubin", &whole);
    assert!(text(&folder.finish("check turing.cubin", 1).stderr).contains("sm_75"));
}

#[test]
fn a_kernel_must_declare_its_barrier_and_its_shared_memory() {
    let folder = with_samples();
    for format in ["dksh", "cubin"] {
        folder.succeeds(&format!("compile tables.comp -t sm53 -o a.{format}"));
        let listing = folder.succeeds(&format!("disasm a.{format}"));
        for (start, rule) in
            [("//.uses", "undeclared-barrier"), ("//.mode shared_bytes", "undeclared-shared")]
        {
            folder.write("a.s", listing.replace(start, "//"));
            folder.fails(&format!("asm a.s -t sm53 -o b.{format}"), 1, &[rule]);
            folder.succeeds(&format!("asm a.s -t sm53 --no-check -o c.{format}"));
            folder.fails(&format!("check c.{format}"), 1, &[rule]);
        }
    }
}
