//! Every directive but `#define` and `#undef`.

use super::*;
use crate::front::glsl::language::Profile;

#[test]
fn versions_and_profiles() {
    let of = |text: &str| {
        let outcome = run(text);
        assert_eq!(outcome.error, "");
        (outcome.language.version, outcome.language.profile, outcome.language.is_compatibility())
    };
    assert_eq!(of(""), (110, Profile::Core, true));
    assert_eq!(of("// a\n /* b */ # version 100 // c"), (100, Profile::Es, false));
    assert_eq!(of("#version 320 es"), (320, Profile::Es, false));
    assert_eq!(of("#version 140"), (140, Profile::Core, false));
    assert_eq!(
        of("#version 140\n#extension GL_ARB_compatibility : enable"),
        (140, Profile::Core, true)
    );
    assert_eq!(of("#version 460 compatibility"), (460, Profile::Compatibility, true));
    for wrong in [
        "",
        "111",
        "0110",
        "100.0",
        "300",
        "100 es",
        "140 core",
        "330 es",
        "310 core",
        "330 core 1",
    ] {
        refuses(&format!("#version {wrong}\n"), "main:1:");
    }
    for before in ["a", "#version 110", "#define A", "#"] {
        refuses(&format!("{before}\n#version 110"), "main:2:2: error: `version`");
    }
    let vulkan = Setup { dialect: Dialect::Vulkan, ..on("sm53") };
    for wrong in ["a", "#version 130", "#version 300 es", "#version 450 compatibility"] {
        vulkan.refuses(wrong, "main:1:1: error: Vulkan's");
    }
    let mut wii_u = on("latte");
    wii_u.options.abi = &Abi::GX2;
    wii_u.gives("__VERSION__", "330");
}

#[test]
fn one_group_is_chosen() {
    gives("#if 0\na\n#elif 1\nb\n#elif 1 / 0\nc\n#elif\n#else\nd\n#endif\ne", "b e");
    gives("#define A\n#ifdef A\na\n#endif\n#ifndef A\nb\n#else\nc\n#endif", "a c");
    gives(
        "#if 0\n#if @\n#else x\n#endif y\n#what\n' \" 09\na #endif\n/*\n#endif\n*/\n#endif\nb",
        "b",
    );
    gives("#if 0\na \\\n#endif\n// \\\n#endif\n#endif\nb", "b");
    refuses("#if 1\n#if 0\n#endif", "main:1:2: error: this conditional has no #endif");
    refuses("\n#if 0", "main:2:2: error: this conditional has no #endif");
    for stray in ["else", "elif 1", "endif"] {
        refuses(&format!("#{stray}"), "no #if is open");
    }
    refuses("#if 1\n#else\n#elif 1\n#endif", "only #endif");
    for junk in ["#if 1 1", "#ifdef A B", "#if 1\n#else x", "#if 0\n#endif x"] {
        refuses(junk, "expected the end");
    }
    refuses("#iff", "`iff`: this is not a directive");
    refuses("# 1", "not a directive");
    refuses("#error it's  so \n", "main:1:2: error: #error: it's  so");
}

#[test]
fn conditions_are_c_expressions() {
    let holds = [
        "1 + 2 * 3 == 7 && (1 + 2) * 3 == 9 && 8 - 2 - 1 == 5 && 16 / 4 / 2 == 2",
        "-7 / 2 == -3 && -7 % 2 == -1 && ~0 == -1 && !!5 == 1 && - -1 == +1",
        "1 << 2 + 1 == 8 && -8 >> 1 == -4 && 1 << 64 == 0",
        "(6 & 3 ^ 1 | 8) == 11 && (2 & 2 == 2) == 0 && 1 < 2 == 2 >= 2 && 2 > 1 != 2 <= 1",
        "1 || 0 && 0",
        "010 == 8 && 0x10u == 16 && 4294967295 > 0",
        "1 || 1 / 0",
        "!(0 && (1 % 0 || 1 / 0))",
        "defined A && defined(A) && !defined B && defined __LINE__ && B == 0",
        "HAS_A && F(defined(A)) && F(A) == 2",
    ];
    let head = "#define A 2\n#define HAS_A defined(A)\n#define F(x) x\n";
    for condition in holds {
        gives(&format!("{head}#if {condition}\ny\n#endif\n#if !({condition})\nn\n#endif"), "y");
    }
    for wrong in ["", "1 +", "(1", "1)", "1.0", "--1", "1 ? 1 : 1", "defined", "defined(A", "'a'"] {
        refuses(&format!("#if {wrong}\n#endif"), "expected");
    }
    refuses("#if (0 && 1) + 1 / 0\n#endif", "main:1:18: error: a division by zero");
    refuses("#version 100\n#if 0 || B\n#endif", "`B`: in GLSL ES");
    gives("#version 100\n#if defined B && B > 1\na\n#endif", "");
}

#[test]
fn line_renumbers_by_the_versions_rule() {
    gives("#line 10\n__LINE__\n__LINE__ __FILE__", "11 12 0");
    gives("#version 330\n#line 10 4\r\n__LINE__ __FILE__\n#line 20\n__FILE__", "10 4 4");
    gives("#version 100\n#define N 5\n#line N * 2 (N + 1)\n__LINE__ __FILE__", "10 6");
    let outcome = run("#version 450\n#line 7 \"a b.glsl\"\n\n  09");
    assert!(outcome.error.starts_with("a b.glsl:8:3: ") && outcome.blamed == "09");
    for wrong in ["", "a", "-1", "1.5", "1 2 3", "4294967296"] {
        refuses(&format!("#line {wrong}"), "main:1:");
    }
}

#[test]
fn includes_nest_and_keep_their_lines() {
    let files = vec![
        ("a", "\u{feff}#define A 1\n#include \"b\"\n__LINE__"),
        ("b", "far"),
        ("a/b", "near // no line end"),
        ("once", "#pragma once\nx\n#include <once>"),
        ("bad", "\n\n @"),
        ("self", "#include \"self\""),
        ("empty", ""),
    ];
    let setup = Setup { files, ..on("sm53") };
    setup.gives("#include \"a\" // c\nA __LINE__\n#include <b>", "near 3 1 2 far");
    setup.gives("#line 8 2\n#include <empty>\n__LINE__ __FILE__", "10 2");
    setup.gives("#include <once>\n#include <once>\n#if 0\n#include <none>\n#endif", "x");
    setup.refuses("#include <bad>", "bad:3:2: ");
    setup.refuses("#include <a>\n\n@", "main:3:1: ");
    setup.refuses("#include <c>", "main:1:10: error: `c`: this file cannot be included: not here");
    setup.refuses(
        "#include <self>",
        "self:1:10: error: `self`: over the limit of 64 nested includes",
    );
    setup.refuses(
        &"#include <empty>\n".repeat(4097),
        "main:4097:10: error: `empty`: over the limit",
    );
    for wrong in ["", "b", "\"b", "<b\n>", "\"\"", "<b> c"] {
        setup.refuses(&format!("#include {wrong}"), "expected");
    }
}

#[test]
fn known_pragmas_have_their_places() {
    gives(
        "#pragma\n#pragma debug(on)\n{\n#pragma é debug(1.2.3 '\n}\n#pragma optimize(off)",
        "{ }",
    );
    refuses("{\n#pragma optimize(on)\n}", "outside functions");
    assert!(run("#pragma STDGL invariant ( all )").invariant_all);
    assert!(!run("#pragma STDGL invariant(none)").invariant_all);
    refuses("#version 300 es\n#pragma STDGL invariant(all)", "fragment shader");
}

#[test]
fn extensions_turn_features_on_and_off() {
    let after = |lines: &[&str]| {
        let lines: String = lines.iter().map(|line| format!("#extension {line}\n")).collect();
        let Outcome { language, warned, .. } = run(format!("#version 150\n{lines}"));
        (language.has(Feature::TextureGather), warned.contains(Feature::TextureGather))
    };
    assert_eq!(after(&[]), (false, false));
    assert_eq!(after(&["GL_ARB_texture_gather : require"]), (true, false));
    assert_eq!(after(&["all : warn"]), (true, true));
    assert_eq!(after(&["all : warn", "GL_ARB_gpu_shader5 : enable"]), (true, false));
    assert_eq!(
        after(&["GL_ARB_gpu_shader5 : enable", "GL_ARB_texture_gather : disable"]),
        (true, false)
    );
    assert_eq!(after(&["GL_ARB_gpu_shader5 : enable", "all : disable"]), (false, false));
    assert!(run("#version 400\n#extension all : disable").language.has(Feature::TextureGather));
    for wrong in ["", "all", "all :", "all : enable", "a : on", "a : warn;", "1 : warn"] {
        refuses(&format!("#extension {wrong}"), "expected");
    }
    refuses("#extension GL_a : require", "`GL_a`: unsupported: an unknown extension");
    gives("a\n#extension all : warn", "a");
    refuses("{\n#extension all : warn", "before any code");
    refuses("#version 100\na\n#extension all : warn", "before any code");
}

#[test]
fn only_an_extension_that_works_has_a_macro_and_no_warning() {
    let cases = [
        ("sm53", "450", "GL_ARB_bindless_texture", true),
        ("sm20", "450", "GL_ARB_bindless_texture", false),
        ("sm20", "150", "GL_ARB_gpu_shader_fp64", true),
        ("latte", "150", "GL_ARB_gpu_shader_fp64", false),
        ("r600", "130", "GL_ARB_texture_gather", false),
        ("latte", "130", "GL_ARB_texture_gather", true),
        ("cedar", "130", "GL_ARB_texture_gather", true),
        ("sm53", "100", "GL_OES_standard_derivatives", true),
        ("sm53", "450", "GL_OES_standard_derivatives", false),
        ("sm53", "300 es", "GL_EXT_geometry_shader", false),
        ("sm53", "450", "GL_ARB_sparse_texture2", false),
        ("sm53", "450", "GL_EXT_ray_query", false),
    ];
    for (chip, version, name, works) in cases {
        let outcome =
            on(chip).run(format!("#version {version}\n#extension {name} : require\n{name}"));
        let expected = if works { ("1", 0) } else { (name, 1) };
        assert_eq!((&*outcome.tokens, outcome.warnings.len()), expected, "{chip} {version}");
    }
}
