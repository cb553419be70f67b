//! SPIR-V needs GLSL 3.30, or for Vulkan GLSL ES 3.10, so older shaders are lifted to those.

use std::fmt::Write;

use warpsmith::Stage;

use super::Flavour;

/// The lookups that GLSL 3.30 dropped: the stem of their names, the sampler, the coordinates, and the
/// coordinates of the projective forms.
const OLD_LOOKUPS: [(&str, &str, &str, &[&str]); 6] = [
    ("texture1D", "sampler1D", "float", &["vec2", "vec4"]),
    ("texture2D", "sampler2D", "vec2", &["vec3", "vec4"]),
    ("texture3D", "sampler3D", "vec3", &["vec4"]),
    ("textureCube", "samplerCube", "vec3", &[]),
    ("shadow1D", "sampler1DShadow", "vec3", &["vec4"]),
    ("shadow2D", "sampler2DShadow", "vec3", &["vec4"]),
];

/// The arguments of `#version` for glslang, and the text that makes up for the change.
pub fn lift(version: &str, flavour: Flavour, stage: Stage) -> (String, String) {
    let words: Vec<&str> = version.split_whitespace().collect();
    match (&words[..], flavour) {
        (["100" | "110" | "120" | "130" | "140" | "150", ..], Flavour::OpenGl) => {
            ("330".to_owned(), old_lookups(stage))
        }
        (["300" | "310" | "320", "es"], Flavour::OpenGl) => ("450".to_owned(), String::new()),
        (["300", "es"], Flavour::Vulkan) => ("310 es".to_owned(), String::new()),
        _ => (words.join(" "), String::new()),
    }
}

/// Functions, not macros, since old shaders often call a variable `texture`.
fn old_lookups(stage: Stage) -> String {
    let mut levels = vec![("", "", ""), ("Lod", ", float level", ", level")];
    levels.extend((stage == Stage::Fragment).then_some(("", ", float bias", ", bias")));
    let mut text = String::new();
    for (stem, sampler, plain, projective) in OLD_LOOKUPS {
        for (form, at) in projective.iter().map(|at| ("Proj", *at)).chain([("", plain)]) {
            for (level, parameter, argument) in &levels {
                let _ = writeln!(
                    text,
                    "vec4 {stem}{form}{level}({sampler} s, {at} at{parameter}) \
                     {{ return vec4(texture{form}{level}(s, at{argument})); }}"
                );
            }
        }
    }
    text
}
