//! Defining and expanding macros.

use super::*;

#[test]
fn results_are_scanned_again_with_what_follows() {
    gives("#define A B + 1\n#define B 2\nA", "2 + 1");
    gives("#define F(x) [x]\n#define A F\nA(1) A\n(2) A + F", "[ 1 ] [ 2 ] F + F");
    gives("#define F(x) [x]\n#define OPEN F(1 +\nOPEN 2)", "[ 1 + 2 ]");
    gives("#define F(x) [x]\n#define CALL(f, x) f(x)\nCALL(F, CALL(F, 3))", "[ [ 3 ] ]");
    gives("#define A (x) x\nA", "( x ) x");
    gives("#define M -\n-M 1", "- - 1");
}

#[test]
fn a_macro_never_expands_inside_itself() {
    gives("#define A A B\n#define B A\nA B", "A A A B");
    gives("#define I(x) x\n#define A 1 A\nI(I(A))", "1 A");
    gives("#define F(x) x F\nF(1)(2)", "1 F ( 2 )");
    gives("#define I(x) x\nI(I)(1)", "I ( 1 )");
    gives("#define F(x) x G\n#define G(x) F(x)\nF(1)(2)", "1 2 G");
}

#[test]
fn arguments_split_at_outer_commas() {
    gives("#define F(a, b) b | a\nF((1, 2), g(3, 4)) F(,)", "g ( 3 , 4 ) | ( 1 , 2 ) |");
    gives("#define N() 1\n#define O(a) [a]\nN( ) O()", "1 [ ]");
    gives("#define F(a, b) b\n#define BAD F(1)\nF(BAD, 2)", "2");
    gives("#define F(a) [a]\nF(1\n#if F_ + 1\n2\n#else\n3\n#endif\n)", "[ 1 2 ]");
    gives("#define I(a) a\nI(1\n#if I(1)\n2\n#endif\n#undef I\n) I(3)", "1 2 I ( 3 )");
    refuses("#define F(a, b)\n F(1)", "main:2:2: error: `F`: this macro is given too few");
    refuses("#define F(a)\nF(1, 2)", "too many");
    refuses("#define F()\nF(1)", "too many");
    refuses("#define F(a)\nF((1)", "`F`: this macro's arguments have no closing");
    refuses("#define F(a) a\n#define OPEN F(\nF(OPEN) 1)", "no closing");
}

#[test]
fn pasting_takes_arguments_as_written() {
    let cat = "#define CAT(a, b) a ## b\n#define XCAT(a, b) CAT(a, b)\n#define N 2\n";
    gives(&format!("{cat}CAT(v, N) XCAT(v, N) CAT(sampler, 2D)"), "vN v2 sampler2D");
    gives(&format!("{cat}CAT(1, .5) CAT(<<, =) CAT(a b, c d) CAT(, N)"), "1.5f <<= a bc d 2");
    gives(&format!("{cat}XCAT(at, __LINE__) XCAT(v, __VERSION__)"), "at4 v110");
    gives("#define F(a, b, c) x a##b##c y\nF(,,) F(,,3) F(1,,3)", "x y x 3 y x 13 y");
    gives("#define AB 1\n#define C A ## B\nC", "1");
    refuses(&format!("{cat}CAT(a, +)"), "`a+`: `##` must make one token");
    refuses(&format!("{cat}CAT(/, /)"), "must make one token");
    for body in ["## a", "a ##", "a ## ## b"] {
        refuses(&format!("#define A {body}"), "a token on each side");
    }
    refuses("a ## b", "cannot stand");
}

#[test]
fn a_line_in_an_argument_is_pasted_as_its_number_only_once_expanded() {
    gives("#define CAT(a, b) a ## b\nCAT(x, __LINE__)", "x__LINE__");
    gives("#define F(a, b) a b __LINE__\nF(__LINE__,\n__LINE__\n)", "2 3 4");
}

#[test]
fn a_second_definition_must_be_the_same() {
    gives("#define A(x) x  + 1\n#define A( x )   x /**/ + 1 \nA(2)", "2 + 1");
    gives("#define A 1\n#undef A\n#undef A\nA\n#define A 2\nA", "A 2");
    for (first, second) in
        [(" 1", " 01"), (" a+b", " a +b"), ("(x)", "(y)"), ("()", ""), ("(x)", "() x")]
    {
        refuses(
            &format!("#define A{first}\n#define A{second}"),
            "main:2:9: error: `A`: this macro is already",
        );
    }
}

#[test]
fn definitions_are_checked() {
    for name in ["GL_x", "defined", "__LINE__", "__FILE__", "__VERSION__", "1"] {
        refuses(&format!("#define {name} 1"), &format!("`{name}`"));
        refuses(&format!("#undef {name}"), &format!("`{name}`"));
    }
    for head in ["", "F(", "F(a", "F(a,)", "F(,a)", "F(a b)", "F(1)"] {
        refuses(&format!("#define {head}"), "expected");
    }
    refuses("#define F(a, a)", "two parameters");
    refuses("#define F(a) #a", "cannot make strings");
    refuses("#version 450\n#define F(a) #b", "`b`: expected a parameter's name");
    refuses("#undef A B", "expected the end");
    gives("#define __a__ 1\n#define UNUSED 09 @ é 'x'\n__a__", "1");
}

#[test]
fn predefined_macros_follow_the_language() {
    let names = "__VERSION__ GL_ES GL_core_profile GL_compatibility_profile VULKAN";
    gives(names, "110 GL_ES GL_core_profile GL_compatibility_profile VULKAN");
    gives(
        &format!("#version 100\n{names}"),
        "100 1 GL_core_profile GL_compatibility_profile VULKAN",
    );
    gives(&format!("#version 150 compatibility\n{names}"), "150 GL_ES 1 1 VULKAN");
    gives(
        "#version 130\nGL_FRAGMENT_PRECISION_HIGH GL_FRAGMENT_SHADER GL_VERTEX_SHADER",
        "1 1 GL_VERTEX_SHADER",
    );
    let vulkan = Setup { dialect: Dialect::Vulkan, ..on("sm53") };
    vulkan.gives("#version 450\n#define VULKAN 100\nVULKAN\n#undef VULKAN\nVULKAN", "100 VULKAN");
}

#[test]
fn a_copy_of_deko3ds_abi_keeps_uams_macro() {
    let mut switch = on("sm53");
    switch.gives("DEKO3D", "DEKO3D");
    switch.options.abi = &Abi { driver_bank: 3, ..Abi::DEKO3D };
    switch.gives("#version 460\nDEKO3D", "100");
}

#[test]
fn the_caller_defines_macros() {
    let mut setup = on("sm53");
    setup.options.glsl.defines = &[("A", "0"), ("A", "(1)"), ("F(x)", "x * x"), ("GL_x", "")];
    setup.gives("#version 330\n#define A (1)\nF(A) GL_x", "( 1 ) * ( 1 )");
    setup.options.glsl.defines = &[("A", "1\n2")];
    setup.refuses("a", "main: error: `A`: a macro must be one line");
    setup.options.glsl.defines = &[("A B", "1")];
    setup.refuses("a", "main: error: `A B`: expected the end");
}

#[test]
fn storage_does_not_grow_with_the_text() {
    let peak = |count| {
        let uses = "F(F(A, 1), b)\n#define A 2\n#if F(1, 1)\n#endif\n".repeat(count);
        run(format!("#define F(x, y) x + y##0\n#define A 2\n{uses}")).peak_bytes
    };
    assert_eq!(peak(2), peak(if cfg!(miri) { 4 } else { 2000 }));
}

#[test]
#[cfg_attr(miri, ignore)]
fn bombs_meet_a_limit() {
    let chain = |count, body: &dyn Fn(usize) -> String| -> String {
        (0..count).map(|index| format!("#define M{index} {}\n", body(index + 1))).collect()
    };
    let doubling = chain(40, &|next| format!("M{next} M{next}"));
    refuses(&format!("{doubling}M0"), "main:41:1: error: `M");
    refuses(&format!("{doubling}#define M40\nM0"), "steps of macro expansion");
    refuses(&(chain(2000, &|next| format!("M{next}")) + "M0"), "1024 nested macros");
    let nested = |count| format!("{}a{}", "F(".repeat(count), ")".repeat(count));
    refuses(&format!("#define F(x) x x\n{}", nested(50)), "steps of macro expansion");
    refuses(&format!("#define F(x) x\n{}", nested(100_000)), "steps of macro expansion");
    refuses(
        &format!("#define P(x) x##x\n#define F(x) P(x)\n{}", nested(50)),
        "characters in a token",
    );
    refuses(&format!("#if {}", "(".repeat(2000)), "nested operators");
    gives(&format!("#define F(x) x\n{}", nested(200)), "a");
}
