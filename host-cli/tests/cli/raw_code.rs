//! Code with no container loses nothing that it needs, and never passes for a container.

use serde_json::json;

use crate::{Folder, fragment_shader, sample, text};

fn array(source: &[u8], name: &str) -> Vec<u8> {
    let source = text(source).to_lowercase();
    let rows = source.split_once(name).unwrap().1.split_once('=').unwrap().1.split(';').next();
    let bytes = rows.unwrap().split("0x").skip(1);
    bytes.map(|rest| u8::from_str_radix(&rest[..2], 16).unwrap()).collect()
}

/// `{name}` is a shader whose raw code needs `expected`, which is called `word`.
fn assert_kept(folder: &Folder, name: &str, target: &str, word: &str, expected: &[u8]) {
    let compile = format!("compile {name} -t {target}");
    folder.succeeds(&format!("{compile} -o x.bin --depfile x.d"));
    assert_eq!(folder.read(&format!("x.bin.{word}")), expected);
    assert_eq!(text(&folder.read("x.d")), format!("x.bin: {name}\n{name}:\n"));
    folder.succeeds(&format!("{compile} --out-dir out"));
    assert_eq!(folder.read(&format!("out/{name}.bin.{word}")), expected);
    for source in ["x.h", "x.rs"] {
        folder.succeeds(&format!("{compile} -o {source}"));
        assert_eq!(array(&folder.read(source), &format!("x_shader_{word}")), expected);
    }
    folder.fails(&format!("{compile} -o y.bin --reflect y.bin.{word}"), 2, &["would both write"]);
    folder.fails(&format!("{compile} -o -"), 1, &[name, "--reflect"]);
    let streamed = folder.finish(&format!("{compile} -o - --reflect x.json"), 0).stdout;
    assert_eq!(streamed, folder.read("x.bin"));

    let companion = format!("x.bin.{word}");
    folder.write("plain.frag", fragment_shader("", ""));
    folder.write("broken.frag", "broken");
    folder.fails(&format!("compile broken.frag -t {target} -o x.bin"), 1, &[]);
    assert!(folder.path(&companion).exists());
    folder.succeeds(&format!("compile plain.frag -t {target} -o x.bin"));
    assert!(!folder.path(&companion).exists());
}

#[test]
fn constant_data_goes_beside_the_code() {
    let folder = Folder::new();
    let words: Vec<u32> = (0..64).map(|index| index * index + 7).collect();
    let table =
        format!("const int words[64] = {{{}}};", format!("{words:?}").trim_matches(['[', ']']));
    folder.write("t.frag", fragment_shader(&table, "a.x = words[int(v.y)];"));
    let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    assert_kept(&folder, "t.frag", "sm53", "constant_data", &bytes);
    assert_eq!(folder.json("x.json")["programs"][0]["data"], json!(bytes));
}

#[test]
fn a_copy_shader_goes_beside_the_code() {
    let folder = Folder::new();
    folder.write("s.geom", std::fs::read(sample("sprite.geom")).unwrap());
    let listing = folder.succeeds("compile s.geom -t r700 --emit asm -o -");
    folder.write("copy.s", &listing[listing.find("// its copy shader").unwrap()..]);
    let copy = folder.finish("asm copy.s -t r700 -o -", 0).stdout;
    assert_kept(&folder, "s.geom", "r700", "copy_shader", &copy);
    assert_eq!(folder.json("x.json")["programs"][0]["copy_shader"]["code"], json!(copy));
}

#[test]
fn initial_values_go_beside_the_code_or_a_container_that_has_no_room_for_them() {
    let folder = Folder::new();
    let uniforms = "uniform float first; uniform vec2 c = vec2(1.5, 2.5); uniform float last;";
    folder.write("u.frag", fragment_shader(uniforms, "a *= vec4(first, c, last);"));
    let bytes = [0.0, 0.0, 1.5, 2.5, 0.0].map(f32::to_le_bytes).concat();
    assert_kept(&folder, "u.frag", "sm53", "initial_uniforms", &bytes);

    folder.write("u.vert", "#version 450\nvoid main() { gl_Position = vec4(1); }");
    folder.write("abi.json", r#"{"version": 1, "base": "deko3d", "push_constant_slot": 3}"#);
    let compile = "compile u.vert u.frag -t gm20b --abi abi.json";
    let files = folder.file_count();
    folder.succeeds(&format!("{compile} -o m.dksh"));
    assert_eq!(folder.read("m.dksh.initial_uniforms1"), bytes);
    folder.succeeds("compile u.frag -t latte -o m.gsh");
    assert_eq!(folder.file_count(), files + 3);
    folder.succeeds(&format!("{compile} --embed dksh -o m.h"));
    assert_eq!(array(&folder.read("m.h"), "m_shader_initial_uniforms1"), bytes);
    folder.succeeds("compile u.vert -t gm20b -o m.dksh");
    assert!(!folder.path("m.dksh.initial_uniforms1").exists());
}

#[test]
fn a_source_or_an_output_with_a_companions_name_is_not_removed() {
    let folder = Folder::new();
    folder.write("x.bin.constant_data", fragment_shader("#include \"x.bin.copy_shader\"", ""));
    folder.write("x.bin.copy_shader", "// Nothing.");
    folder.write("x.bin.initial_uniforms", "old");
    folder.succeeds("compile lit.frag.spv -t sm53 -o x.bin");
    assert_eq!(folder.read("x.bin.initial_uniforms"), b"old");
    folder.succeeds(
        "compile x.bin.constant_data -s frag -t sm53 -o x.bin --reflect x.bin.initial_uniforms",
    );
    assert!(
        folder.path("x.bin.constant_data").exists() && folder.path("x.bin.copy_shader").exists()
    );
    assert_eq!(folder.json("x.bin.initial_uniforms")["version"], 1);
}

#[test]
fn code_that_needs_nothing_more_is_one_file() {
    let folder = Folder::new();
    let files = folder.file_count();
    folder.succeeds("compile lit.frag.spv -t sm53 -o x.bin");
    assert_eq!(folder.file_count(), files + 1);
}

#[test]
fn asm_refuses_the_name_of_another_format() {
    let folder = Folder::new();
    folder.succeeds("compile lit.frag.spv -t sm53 -o x.s");
    for name in ["x.JSON", "x.h", "x.rs"] {
        folder.fails(&format!("asm x.s -t sm53 -o {name}"), 2, &[name, "raw code"]);
    }
}
