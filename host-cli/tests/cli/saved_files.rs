//! Every text format reads the same however an editor saved it.

use crate::{Folder, sample, text};

/// `comment` starts one in the format. The first is the clean text.
fn variants(clean: &str, comment: Option<&str>) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{clean}");
    let mut texts = vec![clean.to_owned(), clean.trim_end().to_owned(), marked.clone()];
    texts.extend(["\r\n", "\r"].map(|end| clean.replace('\n', end)));
    texts.push(clean.replace(", ", ",\t").replace("\n ", "\n\t"));
    texts.extend(comment.map(|start| format!("{start} Größe 灰色\n{clean}")));
    let mut all: Vec<Vec<u8>> = texts.into_iter().map(String::into_bytes).collect();
    all.push(marked.encode_utf16().flat_map(u16::to_le_bytes).collect());
    all.extend(comment.map(|start| [start.as_bytes(), b" gr\xfcn\n", clean.as_bytes()].concat()));
    all
}

/// `line` names the file as `{}`, and prints its result.
#[track_caller]
fn assert_same(folder: &Folder, name: &str, variants: &[Vec<u8>], line: &str) {
    let line = line.replace("{}", &name.replace(' ', "~"));
    let results = variants.iter().map(|contents| {
        folder.write(name, contents);
        folder.finish(&line, 0).stdout
    });
    let results: Vec<Vec<u8>> = results.collect();
    assert!(!results[0].is_empty());
    assert_eq!(results.iter().position(|result| *result != results[0]), None, "{line}");
}

#[test]
fn ir_tgsi_and_listings() {
    let folder = Folder::new();
    let compile = "compile {} -t sm50 -o -";
    let ir = folder.succeeds("compile lit.frag.spv -t ir -o -");
    assert_same(&folder, "my shader.IR", &variants(&ir, Some("#")), compile);
    let tgsi = text(&std::fs::read(sample("../modules/arithmetic.tgsi")).unwrap());
    assert_same(&folder, "my shader.TGSI", &variants(&tgsi, None), compile);
    for target in ["sm50", "evergreen"] {
        let listing = folder.succeeds(&format!("compile lit.frag.spv -t {target} --emit asm -o -"));
        let line = format!("asm {{}} -t {target} -o -");
        assert_same(&folder, "my code.S", &variants(&listing, Some("//")), &line);
    }
}

#[test]
fn abi_files_and_scripts() {
    let folder = Folder::new();
    let abi = "{\n \"version\": 1, \"base\": \"deko3d\"\n}\n";
    let line = "compile prefix_sum.comp.spv -t sm50 --abi {} -o -";
    assert_same(&folder, "my abi.JSON", &variants(abi, None), line);
    let script = "[compute shader ir]\nwarpsmith-ir 1\n.stage compute\n.mode workgroup_size 1, 1, 1
[test]\n ssbo 0 subdata int 0 1, 2\n compute 1 1 1\n probe ssbo int 0 4 == 2\n";
    assert_same(&folder, "my script", &variants(script, Some("#")), "run {} -t sm50");
}

#[test]
fn glsl_includes() {
    let folder = Folder::new();
    let include =
        "#pragma once\n#define LEVEL \\\n 0.25 // grey\nconst vec2 grey = vec2(LEVEL, 1);\n";
    let mut names = String::new();
    for (index, contents) in variants(include, Some("//")).iter().enumerate() {
        folder.write(&format!("my {index}.H"), contents);
        let twice = format!("#include \"my {index}.H\"\n").repeat(2);
        folder.write(&format!("{index}.frag"), crate::fragment_shader(&twice, "a.xy = grey;"));
        names += &format!(" {index}.frag");
    }
    folder.succeeds(&format!("compile -t sm50 --out-dir . {names}"));
    for name in names.split_whitespace() {
        assert_eq!(folder.read(&format!("{name}.bin")), folder.read("0.frag.bin"), "{name}");
    }
}
