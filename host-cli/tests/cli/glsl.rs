//! GLSL as people write and save it.

use crate::{Folder, text};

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
    assert_eq!(text(&folder.read("d")).lines().nth(1), Some(rule));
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
        "`greyness`: this name is not declared",
        "a.frag:4:18",
        "color = vec4(greyness); // grey",
        "`ö`: only a comment can hold a character that is not ASCII",
        "b.h:2:7",
        "limit of 64 nested includes",
        "d.frag:3:",
        "no function `main`",
        "e.frag:",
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
    for two in ["2", "2.0lf", "0x40000000", "3 --spec 7=0x40000000", "0x1 --spec 7=2"] {
        folder
            .succeeds(&format!("compile plain.frag open.frag -t sm50 --out-dir . --spec 7={two}"));
        assert_eq!(folder.read("open.frag.bin"), folder.read("plain.frag.bin"), "{two}");
    }
    folder.fails(
        "compile open.frag -t sm50 --stats --spec 7=true",
        1,
        &["specialisation constant"],
    );
}

#[test]
fn one_run_gives_every_error_and_warning_once() {
    let folder = Folder::new();
    let warned = SHADER.replace("layout", "#extension GL_EXT_imagined : warn\nlayout");
    folder.write("a.frag", &warned);
    let said =
        text(&folder.finish("compile a.frag -t latte --abi gx2 --verify --repeat 3", 0).stderr);
    assert_eq!(said.matches("warning: `GL_EXT_imagined`").count(), 1, "{said}");
    folder.write("a.vert", "#version 450\nvoid main() {\nfirst = 1;\nsecond = 2;\n}");
    folder.write("a.frag", SHADER.replace("0.25", "third"));
    let phrases = ["a.vert:3:1", "a.vert:4:1", "a.frag:4:18"];
    folder.fails("compile a.vert a.frag -t gm20b -o a.dksh", 1, &phrases);
    folder.write(
        "script",
        "# One.\n[compute shader]\n#version 450\nint a = b;\n[test]\ncompute 1 1 1",
    );
    folder.fails("run script -t sm53", 1, &["line 4: `b`"]);
}

#[test]
fn the_consoles_command_lines_take_macros_and_includes() {
    let folder = Folder::new();
    folder.write(
        "lib/level.h",
        "#if DEKO3D == 100 || defined CAFE\nconst float level = LEVEL;\n#endif",
    );
    folder.write(
        "a.frag",
        SHADER.replace("layout", "#include <level.h>\nlayout").replace("0.25", "level"),
    );
    folder.write("plain.frag", SHADER);
    for (mode, flags) in [("-s frag", ""), ("-ps", "-DCAFE")] {
        folder.succeeds(&format!("{mode} a.frag -o a -I lib -DLEVEL=0.25 {flags}"));
        folder.succeeds(&format!("{mode} plain.frag -o plain"));
        assert_eq!(folder.read("a"), folder.read("plain"));
    }
}

#[test]
fn embedded_glsl_needs_no_other_file_and_keeps_its_variants() {
    let folder = Folder::new();
    folder.write("once.h", "#pragma once\n#include \"guarded.h\"\nfloat one = float(__LINE__);");
    folder.write(
        "guarded.h",
        "#ifndef GUARD\n#define GUARD\n#include \"once.h\"\nfloat two = TWO;\n#endif",
    );
    folder.write("extra.h", "#include \"once.h\"\n#define EXTRA_LEVEL 8.0");
    for version in ["120", "330"] {
        let shader = format!(
            "/* A\nheader. */ #version {version}\n#ifdef EXTRA\n#include \"extra.h\"\n#else\n\
             #define EXTRA_LEVEL float(__LINE__)\n#endif\n#if 0\n#include <absent.h>\n#endif\n\
             /*\n#include \"extra.h\"\n*/\n# include \\\n\"once.h\" // Twice.\n#include \"once.h\"\n\
             void main() {{ gl_FragColor = vec4(one, two, EXTRA_LEVEL, __LINE__); }}"
        );
        folder.write("a.frag", shader);
        folder.succeeds("compile a.frag -t sm53 -DTWO=2.0 -o alone.glsl");
        folder.write("elsewhere/a.frag", folder.read("alone.glsl"));
        let code = |flags: &str| folder.finish(&format!("compile {flags} -t sm53 -o -"), 0).stdout;
        assert_eq!(code("elsewhere/a.frag"), code("a.frag -DTWO=2.0"));
        assert_eq!(code("elsewhere/a.frag -DEXTRA"), code("a.frag -DTWO=2.0 -DEXTRA"));
        assert_ne!(code("elsewhere/a.frag -DEXTRA"), code("elsewhere/a.frag"));
    }
    folder.succeeds("compile a.frag -t sm53 -DTWO=2.0 --embed glsl -o a.rs");
    let length = folder.read("elsewhere/a.frag").len();
    assert!(text(&folder.read("a.rs")).contains(&format!("[u8; {length}]")));
    for output in
        ["--emit spirv -o x", "--embed spirv -o x.h", "--embed spirv -o x.bin", "-o x.spv"]
    {
        let line = format!("compile a.frag -t sm53 {output}");
        folder.fails(&line, 2, &["--embed glsl", "glslangValidator"]);
    }
    folder.fails("compile a.frag -t sm53 --embed glsl -o x.bin", 2, &["use `--emit glsl`"]);
}

/// The text that `--emit glsl` makes of `a.frag`, which must give its code with each of `variants`.
fn standalone(folder: &Folder, variants: &[&str]) -> String {
    let alone = folder.succeeds("compile a.frag -t sm53 --emit glsl -o -");
    folder.write("elsewhere/a.frag", &alone);
    for flags in variants {
        let ir = |name| folder.succeeds(&format!("compile {name} {flags} -t ir -o -"));
        assert_eq!(ir("elsewhere/a.frag"), ir("a.frag"), "{flags}\n{alone}");
    }
    alone
}

#[test]
fn embedded_glsl_holds_a_guarded_header_once_for_each_branch() {
    let folder = Folder::new();
    for n in 0..24usize {
        let includes = crate::lines(n.min(2), |back| format!("#include \"{}.h\"", n - 1 - back));
        let body = format!("#define H{n}\n{includes}float f{n} = __LINE__;");
        let header = match n % 3 {
            0 => format!("// A header.\n#ifndef H{n}\n{body}\n#endif\n"),
            1 => format!("#if !defined(H{n})\n{body}\n#endif"),
            _ => format!("#pragma once\n{body}"),
        };
        folder.write(&format!("{n}.h"), header);
    }
    let includes = "#ifdef EARLY\n#include \"23.h\"\n#endif\n#include \"22.h\"\n#include \"23.h\"";
    folder.write("a.frag", crate::fragment_shader(includes, "a = vec4(f0, f7, f23, __LINE__);"));
    assert_eq!(standalone(&folder, &["", "-DEARLY"]).matches("float f0 ").count(), 2);

    // What only looks like a guard does not keep a file out.
    for (header, between) in [
        ("#ifndef G\n#define G\na += 1;\n#endif", "#undef G"),
        ("#ifndef G\n#define G\n#else\na += 1;\n#endif", ""),
        ("#ifndef G\n#define G\n#endif\na += 1;", ""),
        ("#ifndef G\n#ifdef EARLY\n#define G\n#endif\na += 1;\n#endif", ""),
    ] {
        folder.write("g.h", header);
        let body = format!("#include \"g.h\"\n{between}\n#include \"g.h\"");
        folder.write("a.frag", crate::fragment_shader("", &body));
        standalone(&folder, &["", "-DEARLY"]);
    }
}

#[test]
fn embedded_glsl_keeps_the_shaders_own_numbering() {
    let folder = Folder::new();
    folder.write("inner.h", "a += vec4(__LINE__, __FILE__, 0, 0);\n#line 7 8");
    folder.write("outer.h", "#line 30 \"name\"\n#include \"inner.h\"\na.z += float(__LINE__);");
    // The last can only be ES 1.00, whose `#line` is not that of the default version.
    for head in ["#version 120", "#version 330", "", "precision mediump float;"] {
        let shader = format!(
            "{head}\nvoid main() {{ vec4 a = vec4(0);\n#define BASE 50\n#line 2 * BASE 3\n\
             #ifdef OTHER\n#line 500 4\n#endif\n#include \"outer.h\"\n\
             gl_FragColor = a + vec4(0, 0, 1000 * __FILE__, __LINE__); }}"
        );
        folder.write("a.frag", shader);
        standalone(&folder, &["", "-DOTHER"]);
    }
    let moved = "#define AT 10\n#line AT\n#undef AT\n#define AT 20\n#include \"empty.h\"";
    folder.write("empty.h", "\n");
    folder.write("a.frag", crate::fragment_shader(moved, "a.x = __LINE__;"));
    let said =
        text(&folder.command("compile a.frag -t sm53 --emit glsl -o -").output().unwrap().stderr);
    assert!(said.contains("a.frag") && said.contains("would change its meaning"), "{said}");
}

/// Written out store by store, each of these takes thousands of instructions.
#[test]
fn large_arrays_and_tables_give_short_code() {
    let numbers =
        |step: usize| (0..1022).map(|n| (n * step).to_string()).collect::<Vec<_>>().join(",");
    let (threes, sevens) = (numbers(3), numbers(7));
    let pairs = ["uvec2(b, 9)"; 301].join(",");
    let tables = format!("const uint p[] = uint[]({threes}); const uint q[] = uint[]({sevens});");
    let folder = Folder::new();
    for (body, expected) in [
        (
            format!(
                "uvec2 t[] = uvec2[]({pairs}); t[a].x += 1u; a = t[a].x + t[b].y + t[b + 295u].x;"
            ),
            20,
        ),
        (format!("uint t[] = uint[]({threes}); t[a] += 1u; a = t[a] + t[b] + t[b + 1016u];"), 3085),
        (format!("{tables} {}", "a = p[a % 300u]; a = q[a];".repeat(7)), 882),
    ] {
        let shader = format!(
            "#version 450\nlayout(local_size_x = 1) in;
            layout(binding = 0) buffer State {{ uint a, b; }};\nvoid main() {{ {body} }}"
        );
        let commands =
            format!("ssbo 0 subdata uvec2 0 2 5\ncompute 1 1 1\nprobe ssbo uint 0 0 == {expected}");
        folder.write("a.comp", &shader);
        folder.write("script", format!("[compute shader]\n{shader}\n[test]\n{commands}"));
        for target in ["sm53", "evergreen"] {
            folder.succeeds(&format!("run script -t {target}"));
            let stats = folder.succeeds(&format!("compile a.comp -t {target} --stats"));
            let stats: serde_json::Value = serde_json::from_str(&stats).unwrap();
            assert!(stats["instructions"].as_u64().unwrap() < 300, "{stats}");
        }
    }
}
