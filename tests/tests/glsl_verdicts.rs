//! What the GLSL front end accepts, and what it says of the rest.
//!
//! A file in `tests/verdicts` holds shaders that each start at a line `//// STAGE [DIALECT][: reason]`.
//! A line that ends in `//! TEXT` must get one error, with that text. No other line may get any.

use std::fs;
use std::path::Path;

use warpsmith::glsl::Dialect;
use warpsmith::{Constant, Stage};
use warpsmith_tests::files_ending;
use warpsmith_tests::glsl::{diagnostics, glsl_options, stage_of};

/// How a shader's errors differ from those that it asks for.
fn surprises(case: &str) -> Vec<String> {
    let (heading, text) = case.split_once('\n').unwrap();
    let mut words = heading.split(':').next().unwrap().split_whitespace();
    let mut options = glsl_options(stage_of(words.next().unwrap()));
    options.glsl.dialect = words.next().map(|dialect| match dialect {
        "vulkan" => Dialect::Vulkan,
        "opengl" => Dialect::OpenGl,
        _ => panic!("there is no dialect `{dialect}`"),
    });
    let mut errors = diagnostics(text, &options);
    errors.retain(|diagnostic| diagnostic.contains("error: "));
    let mut missing = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let Some((_, wanted)) = line.split_once("//! ") else { continue };
        let place = format!("{number}:");
        match errors.iter().position(|error| error.starts_with(&place) && error.contains(wanted)) {
            Some(index) => drop(errors.remove(index)),
            None => missing.push(format!("{number}: no such error: {}", line.trim())),
        }
    }
    [missing, errors].concat()
}

#[test]
fn every_shader_gets_the_errors_that_it_marks() {
    let mut report = String::new();
    for path in files_ending(Path::new(env!("CARGO_MANIFEST_DIR")).join("verdicts"), "glsl") {
        let mut line = 1;
        for case in fs::read_to_string(&path).unwrap().split("//// ").skip(1) {
            for surprise in surprises(case) {
                report += &format!("{}:{line}: {surprise}\n", path.display());
            }
            line += case.lines().count();
        }
    }
    assert!(report.is_empty(), "{report}");
}

#[test]
fn a_wrong_mark_is_a_surprise() {
    for (body, count) in [
        ("void main() { x; } //! `x`", 0),
        ("void main() { x; }", 1),
        ("void main() {} //! `x`", 1),
        ("void main() { x; } //! `y`", 2),
        ("void main() { x;\n} //! `x`", 2),
    ] {
        assert_eq!(surprises(&format!("vert\n{body}")).len(), count, "{body}");
    }
}

#[test]
fn an_error_has_the_column_in_characters_and_the_line_that_was_set() {
    let text = "#version 450\n#line 70\nvoid main() {\n\t/* é */ float f = g;\n}";
    let errors = diagnostics(text, &glsl_options(Stage::Vertex));
    assert!(matches!(&errors[..], [error] if error.starts_with("71:20: error: ")), "{errors:?}");
}

#[test]
fn an_extension_can_be_asked_to_warn_where_it_is_used() {
    let text = "#version 330\n#extension GL_ARB_gpu_shader5 : warn
        void main() { float f = sin(1.0);\nf = fma(f, f, f); }";
    let heard = diagnostics(text, &glsl_options(Stage::Vertex));
    assert_eq!(heard, ["4:5: warning: `fma`: this uses an extension"]);
}

#[test]
fn the_workgroup_size_cannot_be_specialised_after_its_use() {
    let text = "#version 450\nlayout(local_size_x = 8) in; const uint rows = gl_WorkGroupSize.y;
        layout(local_size_y_id = 1) in; void main() {}";
    let mut options = glsl_options(Stage::Compute);
    assert_eq!(diagnostics(text, &options), [""; 0]);
    options.constants = &[(1, Constant::Integer(16))];
    assert!(diagnostics(text, &options)[0].contains("the size cannot change"));
}

#[test]
fn errors_stop_at_twenty() {
    let text = format!("void main() {{ {} }}", "missing;".repeat(100));
    assert_eq!(diagnostics(&text, &glsl_options(Stage::Vertex)).len(), 20);
}

#[test]
fn an_error_says_nothing_of_an_earlier_mismatch_that_was_allowed() {
    let text =
        "#version 450\nuniform uint n; void main() { switch (n) { case 1: break; } n = 2u; }";
    let errors = diagnostics(text, &glsl_options(Stage::Vertex));
    assert!(matches!(&errors[..], [error] if error.ends_with("this is read-only")), "{errors:?}");
}
