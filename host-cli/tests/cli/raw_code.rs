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
}

#[test]
fn constant_data_goes_beside_the_code() {
    let folder = Folder::new();
    let words: Vec<u32> = (0..64).map(|index| index * index + 7).collect();
    let table =
        format!("const int words[64] = {{{}}};", format!("{words:?}").trim_matches(['[', ']']));
    folder.write("t.frag", fragment_shader(&table, "a.x = words[int(v.y)];"));
    let bytes: Vec<u8> = words.into_iter().flat_map(u32::to_le_bytes).collect();
    assert_kept(&folder, "t.frag", "sm53", "data", &bytes);
    assert_eq!(folder.json("x.json")["programs"][0]["data"], json!(bytes));
}

#[test]
fn a_copy_shader_goes_beside_the_code() {
    let folder = Folder::new();
    folder.write("s.geom", std::fs::read(sample("sprite.geom")).unwrap());
    let listing = folder.succeeds("compile s.geom -t r700 --emit asm -o -");
    folder.write("copy.s", &listing[listing.find("// its copy shader").unwrap()..]);
    let copy = folder.finish("asm copy.s -t r700 -o -", 0).stdout;
    assert_kept(&folder, "s.geom", "r700", "copy", &copy);
    assert_eq!(folder.json("x.json")["programs"][0]["copy_shader"]["code"], json!(copy));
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
    for name in ["x.dksh", "x.GSH", "x.cubin", "x.h", "x.rs"] {
        folder.fails(&format!("asm x.s -t sm53 -o {name}"), 2, &[name, "raw code"]);
    }
}
