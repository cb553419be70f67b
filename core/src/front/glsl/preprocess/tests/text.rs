//! Tokens, numbers and places.

use super::*;

#[test]
fn every_sign_is_read_whole_even_when_spliced() {
    for sign in Token::spellings().map(|it| str::from_utf8(it).unwrap()) {
        let spliced: String = sign.chars().flat_map(|part| [part, '\\', '\n']).collect();
        gives(&format!("a{sign}b {spliced}c"), &format!("a {sign} b {sign} c"));
    }
    gives("a+++b<<<=c", "a ++ + b << <= c");
}

#[test]
fn splices_join_anything() {
    gives("ab\\\ncd 1\\\r\n2.\\\r5 /\\\n* x *\\\n/ e /\\\n/ y \\\n z\nf", "abcd 12.5f e f");
    gives("#def\\\nine A\\\n(x) x\nA(1)", "1");
    refuses("a \\ b", "main:1:3: error: `\\`: this cannot stand");
}

#[test]
fn comments_hold_any_bytes() {
    assert_eq!(run(b"\xef\xbb\xbfa /*\xff\0/*/ b // \xfe \\n\nc /*/ */ d /***/").tokens, "a b c d");
    gives("/* a\n */ #define A 1 /* b\n */ + 2\nA", "1 + 2");
    refuses("a /* b\n */ #define A", "`#`: this cannot stand");
    for before in ["", "#if 0\nx ", "#pragma a b c d e f g ", "#define A ", "#"] {
        let outcome = run(format!("{before}/* open"));
        assert!(outcome.error.ends_with("this comment has no end") && outcome.blamed == "/*");
    }
    assert!(run(b"a \x1b").error.contains("`\\x1b`"));
    assert!(run(b"a \0").error.contains("`\\x00`"));
}

#[test]
fn a_wrong_encoding_is_named() {
    for text in [&b"\xff\xfea\0"[..], b"\xfe\xff\0a", b"#\0v\0"] {
        assert!(run(text).error.contains("UTF-16"));
    }
    for character in ['\u{a0}', '\u{feff}', '\u{2212}'] {
        refuses(&format!("a{character}b"), "not ASCII");
    }
}

#[test]
fn integers_follow_their_version() {
    gives("0 017 0x1F 0XE+1 4294967295", "0 15 31 14 + 1 4294967295");
    gives("#version 130\n1u 0xffffffffU", "1u 4294967295u");
    let wide = "#version 450\n#extension GL_ARB_gpu_shader_int64 : require\n";
    gives(&format!("{wide}5000000000l 0xffffffffffffffffUL"), "5000000000l 18446744073709551615ul");
    refuses(&format!("{wide}18446744073709551616ul"), "too large");
    refuses("4294967296", "`4294967296`: this integer is too large");
    refuses("1u", "needs GLSL 1.30");
    refuses("#version 460\n1l", "needs GL_ARB_gpu_shader_int64");
    refuses("09", "octal");
    for wrong in ["0x", "0x1g", "1a", "1e", "1e+", "1.0ff", "1.x", "1.0e5e5", "1.0_"] {
        refuses(wrong, "not a number");
    }
}

#[test]
fn floats_are_rounded_once() {
    gives(
        "#version 400\n1. .5 09.5 1e2 1.5E-1f 1e39 0.1lf",
        "1.0f 0.5f 9.5f 100.0f 0.15f inff 0.1lf",
    );
    // As a double this is the tie between two floats, which would then round down.
    gives("1.00000005960464477539062500001", "1.0000001f");
    gives("1.0.xx", "1.0f . xx");
    refuses("#version 300 es\n1f", "needs a point");
    refuses("#version 330\n1.0lf", "needs GLSL 4.00");
    assert_eq!(run("1.0f 2.0f").warnings.len(), 1);
    assert_eq!(run("#version 120\n1.0f").warnings.len(), 0);
    let language = run("").language;
    for digits in (0..10_000_000).step_by(if cfg!(miri) { 999_983 } else { 997 }) {
        let mut text = format!("{digits:07}");
        text.insert(digits % 8, '.');
        let bits = text.parse::<f32>().unwrap().to_bits();
        assert_eq!(number::literal(text.as_bytes(), &language), Ok((Base::Float, bits.into())));
        let short = number::short_literal(format!("{text};").as_bytes(), &language);
        assert!(short.is_none_or(|it| (it.0, it.2) == (text.len(), bits)), "{text}");
    }
}

#[test]
fn strings_are_only_for_printing() {
    refuses("\"a\"", "no strings");
    gives("#extension GL_EXT_debug_printf : enable\nf(\"a \\\" // b\")", "f ( String )");
    let quoting = "#version 450\n#define F(a) f(# a, a)\n";
    gives(&format!("{quoting}#extension GL_EXT_debug_printf : enable\nF(1)"), "f ( String , 1 )");
    refuses(&format!("{quoting}F(1)"), "main:3:1: error: `a`: GLSL has no strings");
}

#[test]
fn places_count_any_line_end_and_whole_characters() {
    let places = run("\u{feff}a\r\nb\rc\n\n/* é */ d \\\n e").places;
    assert_eq!(places, [(1, 1), (2, 1), (3, 1), (5, 9), (6, 2)]);
    let places = run("#define F(x, y) y + x\n F(a,\n b)").places;
    assert_eq!(places, [(3, 2), (2, 2), (2, 4)]);
}

#[test]
fn sizes_have_limits() {
    for (version, limit) in [("110", 1 << 16), ("300 es", 1024)] {
        let longest = "a".repeat(limit);
        gives(&format!("#version {version}\n{longest}"), &longest);
        let over = format!("main:2:1: error: over the limit of {limit} characters");
        refuses(&format!("#version {version}\n{longest}a"), &over);
    }
    refuses(&" ".repeat((4 << 20) + 1), "main: error: over the limit of 4194304 bytes");
    assert_eq!(run("#extension a : warn\n".repeat(100)).warnings.len(), 32);
}

#[test]
fn any_mix_of_pieces_ends_without_a_panic() {
    let pieces: Vec<_> = "\n#define F(a,b) |\n#define A |\n#define G(a) |\n#undef A\n|\n#if |\n#elif |\
        \n#else\n|\n#endif\n|\n#line |\n#include \"x\"\n|F(|G(|A |a |b |F |(|)|)|,|##|1|-|/|*|\\\n|\n|\n|\
        \r|\"|defined |__LINE__ |é|.|e"
        .split('|')
        .collect();
    let setup = Setup { files: vec![("x", "G(A\n#if 1\n,")], ..on("sm53") };
    let (mut seed, mut accepted) = (1u32, 0);
    for _ in 0..if cfg!(miri) { 10 } else { 20_000 } {
        let mut text = String::from("#define G(a) a F(a,\n#define F(a,b) a##b G b\n");
        for _ in 0..seed >> 28 {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            text += pieces[(seed >> 16) as usize % pieces.len()];
        }
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let error = setup.run(&text).error;
        assert!(
            error.is_empty() || !error.starts_with("main: ") && !error.contains("internal"),
            "{text}"
        );
        accepted += usize::from(error.is_empty());
    }
    assert!(accepted > 0);
}

#[test]
fn a_word_is_the_same_name_however_it_is_read() {
    let letters = "aZ_09zA".repeat(4);
    for word in (1..=letters.len()).map(|length| &letters[..length]) {
        // Near the text's end, or with a splice, the lexer reads it byte by byte.
        let (head, tail) = word.split_at(word.len() / 2);
        gives(
            &format!("#define {word} 1\n; {word}[{word}x{{{head}\\\n{tail}:{word}"),
            &format!("; 1 [ {word}x {{ 1 : 1"),
        );
    }
}
