//! GLSL as people write and save it.

use crate::Folder;

const SHADER: &str = "#version 450
layout(location = 0) out vec4 color;
void main() {
    color = vec4(0.25); // grey
}
";

#[test]
fn files_as_people_save_them_give_the_same_code() {
    let folder = Folder::new();
    let utf16: Vec<u8> =
        format!("\u{feff}{SHADER}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let variants: [(&str, Vec<u8>); 11] = [
        ("clean.frag", SHADER.into()),
        ("crlf.frag", SHADER.replace('\n', "\r\n").into()),
        ("cr.frag", SHADER.replace('\n', "\r").into()),
        ("mark.frag", format!("\u{feff}{SHADER}").into()),
        ("unended.frag", SHADER.trim_end().into()),
        ("tabs.frag", SHADER.replace(' ', "\t").into()),
        ("header.frag", format!("/* Größe\n#version 110 */\n// 灰色\n\n{SHADER}").into()),
        ("latin.frag", [SHADER.as_bytes(), b"// gr\xfcn\n"].concat()),
        ("wide.frag", utf16),
        ("two words.FRAG", SHADER.into()),
        ("long.frag.glsl", SHADER.into()),
    ];
    variants.iter().for_each(|(name, contents)| folder.write(name, contents));
    let names = variants.map(|(name, _)| name);
    let line = names.map(|name| name.replace(' ', "~")).join(" ");
    folder.succeeds(&format!("compile -t sm50 --out-dir out {line}"));
    for name in names {
        let code = folder.read(&format!("out/{}.bin", name.trim_end_matches(".glsl")));
        assert_eq!(code, folder.read("out/clean.frag.bin"), "{name}");
    }
}

#[test]
fn includes_and_macros_reach_the_code_and_the_depfile() {
    let folder = Folder::new();
    folder.write("plain.frag", SHADER);
    let includes = "#include <my lib.h>\n#include \"../lib/my lib.h\"\nlayout";
    folder.write("src/a.frag", SHADER.replace("layout", includes).replace("0.25", "level"));
    folder.write(
        "lib/my lib.h",
        "#pragma once\n#include \"#$.h\"\nconst float level = HALF / DIVISOR;",
    );
    folder.write("lib/#$.h", "#define HALF 0.5\r\n");
    folder.succeeds(
        "compile plain.frag src/a.frag -t sm50 --out-dir o -I lib -DDIVISOR=2 --depfile d",
    );
    assert_eq!(folder.read("o/a.frag.bin"), folder.read("o/plain.frag.bin"));
    let rule = r"o/a.frag.bin: lib/\#$$.h lib/my\ lib.h src/../lib/my\ lib.h src/a.frag";
    assert_eq!(crate::text(&folder.read("d")).lines().nth(1), Some(rule));
}

#[test]
fn errors_show_the_file_the_line_and_the_source() {
    let folder = Folder::new();
    folder.write("a.frag", SHADER.replace("0.25", "greyness"));
    folder.write("b.frag", "// First.\n#version 450\n#include \"b.h\"\n");
    folder.write("b.h", "\nint größe;\n");
    folder.write("c.frag", "#version 450\n#include \"c.h\"\n");
    folder.write("c.h", "#include \"c.h\"\n");
    folder.write("d.frag", "#version 450\n\n#include \"absent.h\"\n");
    folder.write("e.frag", "#version 450\n");
    folder
        .write("f.vert", "#version 330\nuniform float size;\nvoid main() { gl_PointSize = sise; }");
    let phrases = [
        "`greyness`: undeclared identifier",
        "a.frag:4:18",
        "color = vec4(greyness); // grey",
        "`ö`: GLSL allows only ASCII",
        "b.h:2:7",
        "limit of 64 nested includes",
        "d.frag:3:",
        "e.frag: Linking fragment stage: Missing entry point",
        "f.vert:3:30",
    ];
    folder.fails(
        "compile a.frag b.frag c.frag d.frag e.frag f.vert -t sm50 --out-dir o",
        1,
        &phrases,
    );
}

#[test]
fn a_specialisation_constant_acts_as_a_literal() {
    let folder = Folder::new();
    folder.write("plain.frag", SHADER);
    let constant = "layout(constant_id = 7) const float level = 1.0;\nlayout";
    folder.write("open.frag", SHADER.replace("layout", constant).replace("0.25", "level"));
    folder.succeeds("compile plain.frag open.frag -t sm50 --out-dir . --spec 7=0.25");
    assert_eq!(folder.read("open.frag.bin"), folder.read("plain.frag.bin"));
    folder.write("plain.frag", SHADER.replace("0.25", "2.0"));
    for two in ["2", "2.0lf", "0x40000000"] {
        folder
            .succeeds(&format!("compile plain.frag open.frag -t sm50 --out-dir . --spec 7={two}"));
        assert_eq!(folder.read("open.frag.bin"), folder.read("plain.frag.bin"), "{two}");
    }
    folder.fails("compile open.frag -t sm50 --spec 7=true", 1, &["specialisation constant"]);
}
