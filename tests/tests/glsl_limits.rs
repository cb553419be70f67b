//! GLSL that asks for too much meets a named limit, before the storage is full.

use warpsmith::internals::ir::Folding;
use warpsmith::{ErrorKind, Stage};
use warpsmith_tests::front::read;
use warpsmith_tests::glsl::glsl_options;

const STEPS: &str = "operations once calls are inlined";

fn each(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

/// The limit that a fragment shader meets, if it meets one.
#[track_caller]
fn limit_of(declarations: &str, body: &str) -> Option<&'static str> {
    let text = format!(
        "#version 450
        layout(location = 0) flat in int n;
        layout(location = 0) out float result;
        {declarations}
        void main() {{ {body} }}"
    );
    match read(text.as_bytes(), &glsl_options(Stage::Fragment), Folding::Inexact, |_| ())
        .err()?
        .kind
    {
        ErrorKind::Limit { what, .. } => Some(what),
        other => panic!("{other}"),
    }
}

/// `f40` runs the body 2⁴⁰ times.
fn doubling_calls(body: &str) -> String {
    format!("void f0() {{ {body} }}")
        + &each(40, |n| format!("void f{}() {{ f{n}(); f{n}(); }}", n + 1))
}

#[test]
fn nesting_of_each_kind() {
    for opening in
        ["(", "{", "if (n > 0)", "if (n > 0); else ", "- ", "result = ", "abs(", "n > 0 ? 1 : "]
    {
        assert_eq!(limit_of("", &opening.repeat(5000)), Some("levels of nesting"), "{opening}");
    }
    let dimensions = format!("float deep{};", "[1]".repeat(5000));
    assert_eq!(limit_of(&dimensions, ""), Some("levels of nested types"));
}

#[test]
fn a_block_is_no_deeper_than_the_statement_that_holds_it() {
    let nested = |levels| "if (n > 0) { result += 1;".repeat(levels) + &"}".repeat(levels);
    assert_eq!(limit_of("", &nested(4000)), None);
    assert_eq!(limit_of("", &nested(5000)), Some("levels of nesting"));
}

#[test]
fn macros_that_double() {
    let macros = each(40, |n| format!("#define M{} M{n} M{n}\n", n + 1));
    assert_eq!(limit_of(&format!("#define M0\n{macros}"), "M40"), Some("steps of macro expansion"));
    let nested = "TWICE(".repeat(50) + ";" + &")".repeat(50);
    assert_eq!(limit_of("#define TWICE(x) x x\n", &nested), Some("steps of macro expansion"));
}

#[test]
fn labels_count_each_time_that_they_are_inlined() {
    let labels = each(5000, |n| format!("case {n}:"));
    let calls = doubling_calls(&format!("switch (n) {{ {labels} default:; }}"));
    assert_eq!(limit_of(&calls, "f40();"), Some(STEPS));
}

#[test]
fn copies_of_a_constant_count_in_full() {
    let table = format!("const int table[] = {{ {} }};", "1,".repeat(60_000));
    for qualifier in ["const", "uniform"] {
        let copies = each(5000, |n| format!("{qualifier} int copy{n}[] = table;"));
        assert_eq!(limit_of(&format!("{table}{copies}"), ""), Some(STEPS));
    }
}

#[test]
fn overloads_count_by_their_parameters() {
    let alike = "int, ".repeat(200);
    assert_eq!(
        limit_of(&each(500, |n| format!("void f({alike} int[{}]);", n + 1)), ""),
        Some(STEPS)
    );
}

#[test]
fn a_member_costs_only_the_search_for_it() {
    let wide = format!("struct Wide {{ {} }} wide;", each(4000, |n| format!("int m{n};")));
    assert_eq!(limit_of(&wide, &"wide.m0 = n;".repeat(20_000)), None);
}

#[test]
fn the_paths_of_samplers_count_by_their_length() {
    let long = "long".repeat(750);
    let structs = each(15, |n| format!("struct S{} {{ S{n} a{long}, b{long}; }};", n + 1));
    let tree = format!("struct S0 {{ sampler2D leaf; }}; {structs} uniform S15 tree;");
    assert_eq!(limit_of(&tree, ""), Some(STEPS));
}

#[test]
fn a_block_has_no_offset_past_32_bits() {
    let members = "vec4 most[268435455], last, past;";
    for block in [format!("uniform {members}"), format!("buffer Block {{ {members} }};")] {
        assert_eq!(limit_of(&block, "result = last.x;"), Some("bytes in a block"));
    }
}
