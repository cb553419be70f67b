use std::string::String;
use std::vec::Vec;
use std::{format, vec};

use super::texture_form::{CHOICES, SHAPES, STEMS};
use super::*;
use crate::chip::Target;
use crate::chip::abi::Predecessor;
use crate::front::glsl::extensions::{Behaviour, Extensions, Support};
use crate::front::glsl::language::Profile;
use crate::front::glsl::ty::Base;
use crate::interface::{Dimension, Shape, Stage};
use crate::options::glsl::Dialect;

mod code;
mod signatures;

const BASES: [(Base, &str, &str); 12] = [
    (Base::Bool, "b", "bool"),
    (Base::Int8, "i8", "int8_t"),
    (Base::Uint8, "u8", "uint8_t"),
    (Base::Int16, "i16", "int16_t"),
    (Base::Uint16, "u16", "uint16_t"),
    (Base::Float16, "f16", "float16_t"),
    (Base::Int, "i", "int"),
    (Base::Uint, "u", "uint"),
    (Base::Int64, "i64", "int64_t"),
    (Base::Uint64, "u64", "uint64_t"),
    (Base::Float, "", "float"),
    (Base::Double, "d", "double"),
];

fn target() -> Target {
    Target::from_name("sm53").unwrap()
}

/// From words such as `310 es frag OES_shader_image_atomic`.
fn language(words: &str) -> Language {
    let mut words = words.split(' ');
    let version = words.next().unwrap().parse().unwrap();
    let mut language = Language::new(version, Profile::Core, Dialect::OpenGl, Stage::Vertex);
    let mut extensions = Extensions::new();
    for word in words {
        let Language { mut profile, mut dialect, mut stage, .. } = language;
        match word {
            "es" => profile = Profile::Es,
            "compatibility" => profile = Profile::Compatibility,
            "vulkan" => dialect = Dialect::Vulkan,
            "frag" => stage = Stage::Fragment,
            "geom" => stage = Stage::Geometry,
            "tesc" => stage = Stage::TessControl,
            "comp" => stage = Stage::Compute,
            "uam" => {
                language.predecessor = Some(Predecessor::Uam);
                continue;
            }
            "all" => {
                extensions.set_all(Behaviour::Warn, &mut language, target());
                continue;
            }
            name => {
                let name = format!("GL_{name}");
                let support =
                    extensions.set(name.as_bytes(), Behaviour::Enable, &mut language, target());
                assert!(matches!(support, Support::Full | Support::Partial), "{name}");
                continue;
            }
        }
        language = Language::new(version, profile, dialect, stage);
    }
    language
}

/// Each type that a built-in function can take, with its name.
fn types() -> Vec<(String, Ty)> {
    let mut all = vec![
        ("void".into(), Ty::VOID),
        ("atomic_uint".into(), Ty::COUNTER),
        ("ivec2[4]".into(), Ty::FOUR_OFFSETS),
    ];
    for (base, prefix, scalar) in BASES {
        all.push((scalar.into(), Ty::vector(base, 1)));
        for rows in 2..=4 {
            all.push((format!("{prefix}vec{rows}"), Ty::vector(base, rows)));
            for columns in (2..=4).filter(|_| base.is_float()) {
                all.push((format!("{prefix}mat{columns}x{rows}"), Ty::matrix(base, columns, rows)));
            }
        }
        if matches!(base, Base::Int | Base::Uint | Base::Float) {
            all.extend(opaque_types(base).map(|(name, ty)| (format!("{prefix}{name}"), ty)));
        }
    }
    all
}

fn opaque_types(base: Base) -> impl Iterator<Item = (String, Ty)> {
    let multisampled = |arrayed| Shape { dimension: Dimension::D2, arrayed, multisampled: true };
    let more = [
        ("CubeArray", texture_form::shape(Dimension::Cube, true)),
        ("2DMS", multisampled(false)),
        ("2DMSArray", multisampled(true)),
    ];
    SHAPES.into_iter().chain(more).flat_map(move |(name, shape)| {
        let is_flat = !matches!(shape.dimension, Dimension::D3 | Dimension::Buffer);
        let can_compare = base == Base::Float && is_flat && !shape.multisampled;
        let is_attachment = shape.dimension == Dimension::D2 && !shape.arrayed;
        [
            Some((format!("sampler{name}"), OpaqueClass::Combined, false)),
            Some((format!("texture{name}"), OpaqueClass::Texture, false)),
            Some((format!("image{name}"), OpaqueClass::Image, false)),
            can_compare.then(|| (format!("sampler{name}Shadow"), OpaqueClass::Combined, true)),
            is_attachment
                .then(|| (format!("subpassInput{}", &name[2..]), OpaqueClass::Subpass, false)),
        ]
        .into_iter()
        .flatten()
        .map(move |(name, class, shadow)| {
            (name, Ty::of_opaque(Opaque { class, base, shape, shadow, is_external: false }))
        })
    })
}

fn names() -> Vec<String> {
    let mut names: Vec<String> = STEMS.iter().map(|&(stem, _)| stem.into()).collect();
    let shapes: Vec<_> = SHAPES.iter().map(|&(name, _)| name).collect();
    let choices = CHOICES.iter().map(|words| words.iter().map(|&(name, _)| name).collect());
    for words in core::iter::once(shapes).chain(choices) {
        let longer =
            names.iter().flat_map(|name| words.iter().map(move |it| format!("{name}{it}")));
        names.extend(longer.collect::<Vec<_>>());
    }
    names.retain(|name| family(name.as_bytes()).is_some());
    names.extend(index::all_names().map(String::from));
    names.sort();
    names.dedup();
    names
}

/// Every overload of a name, as its declaration would read.
fn declarations(name: &str, language: &Language) -> Vec<(String, Signature)> {
    let (types, mut found) = (types(), Vec::new());
    let spell = |ty| &*types.iter().find(|it| it.1 == ty).unwrap().0;
    let mut keep = |signature: &Signature| {
        let parameters: Vec<_> = signature.parameters().iter().map(|it| spell(it.ty)).collect();
        let text = format!("{} {name}({})", spell(signature.result), parameters.join(", "));
        found.push((text, *signature));
        false
    };
    let Some(family) = family(name.as_bytes()) else { return Vec::new() };
    for &(_, first) in &types {
        for count in 0..=MAX_PARAMETERS {
            overloads(family, language, &[first; MAX_PARAMETERS][..count], &mut keep);
        }
        for rows in 2..=4 {
            overloads(family, language, &[first, Ty::vector(Base::Float, rows)], &mut keep);
        }
    }
    found.sort_by(|left, right| left.0.cmp(&right.0));
    found.dedup_by(|left, right| left.0 == right.0);
    found
}

/// The overload that is declared so, if the language has it.
fn find(declaration: &str, language: &Language) -> Option<Signature> {
    let name = declaration.split([' ', '(']).nth(1).unwrap();
    declarations(name, language).into_iter().find(|it| it.0 == declaration).map(|it| it.1)
}
