//! What the name of a texture function says.
//!
//! ```text
//! name = stem [shape] ["Proj"] ["Lod" | "Grad"] ["Offset" | "Offsets"] ["ARB" | "EXT"]
//! ```
//!
//! Only the old functions, such as `texture2DProjLod`, name a shape. This grammar has more names than
//! GLSL, so one counts only where it has a signature.

use crate::front::glsl::type_names;
use crate::interface::{Dimension, Shape};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stem {
    Texture,
    Shadow,
    Fetch,
    Size,
    Gather,
    /// AMD's `texture4`.
    Four,
    QueryLod,
    Levels,
    Samples,
}

/// Of two where one begins the other, the longer comes first, here and below.
pub const STEMS: [(&str, Stem); 10] = [
    ("textureSize", Stem::Size),
    ("textureGather", Stem::Gather),
    ("textureQueryLod", Stem::QueryLod),
    ("textureQueryLOD", Stem::QueryLod),
    ("textureQueryLevels", Stem::Levels),
    ("textureSamples", Stem::Samples),
    ("texture4", Stem::Four),
    ("texture", Stem::Texture),
    ("texelFetch", Stem::Fetch),
    ("shadow", Stem::Shadow),
];

pub const SHAPES: [(&str, Shape); 8] = [
    ("2DArray", shape(Dimension::D2, true)),
    ("2DRect", shape(Dimension::Rect, false)),
    ("2D", shape(Dimension::D2, false)),
    ("Cube", shape(Dimension::Cube, false)),
    ("3D", shape(Dimension::D3, false)),
    ("1DArray", shape(Dimension::D1, true)),
    ("1D", shape(Dimension::D1, false)),
    ("Buffer", shape(Dimension::Buffer, false)),
];

pub const fn shape(dimension: Dimension, arrayed: bool) -> Shape {
    Shape { dimension, arrayed, multisampled: false }
}

/// A set of the words after the shape.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Words(u8);

impl Words {
    pub const NONE: Self = Self(0);
    pub const PROJ: Self = Self(1);
    pub const LOD: Self = Self(1 << 1);
    pub const GRAD: Self = Self(1 << 2);
    pub const OFFSET: Self = Self(1 << 3);
    pub const OFFSETS: Self = Self(1 << 4);
    pub const ARB: Self = Self(1 << 5);
    pub const EXT: Self = Self(1 << 6);

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A name has at most one word of each of these, in this order.
pub const CHOICES: [&[(&str, Words)]; 4] = [
    &[("Proj", Words::PROJ)],
    &[("Lod", Words::LOD), ("Grad", Words::GRAD)],
    &[("Offsets", Words::OFFSETS), ("Offset", Words::OFFSET)],
    &[("ARB", Words::ARB), ("EXT", Words::EXT)],
];

#[derive(Clone, Copy)]
pub struct TextureForm {
    pub stem: Stem,
    /// An index into `SHAPES`, or past them.
    shape: u8,
    words: Words,
}

/// Takes one of some words off the start of a name, and gives its index.
fn take<T>(name: &mut &[u8], words: &[(&str, T)]) -> Option<usize> {
    words.iter().position(|(word, _)| type_names::take(name, word))
}

impl TextureForm {
    pub fn parse(mut name: &[u8]) -> Option<Self> {
        let ([b't', b'e', b'x', ..] | [b's', b'h', b'a', ..]) = name else { return None };
        let stem = STEMS[take(&mut name, &STEMS)?].1;
        let shape = take(&mut name, &SHAPES).unwrap_or(SHAPES.len()) as u8;
        let words = CHOICES.iter().filter_map(|words| Some(words[take(&mut name, words)?].1));
        let form = Self { stem, shape, words: words.fold(Words::NONE, Words::with) };
        (name.is_empty() && form.is_well_formed()).then_some(form)
    }

    fn is_well_formed(self) -> bool {
        let is_old = self.shape().is_some();
        let allowed = match self.stem {
            Stem::Texture | Stem::Shadow if is_old => Words(!Words::OFFSETS.0),
            Stem::Texture => Words::PROJ.with(Words::LOD).with(Words::GRAD).with(Words::OFFSET),
            Stem::Fetch => Words::OFFSET,
            Stem::Size => Words::NONE,
            Stem::Shadow => return false,
            _ if is_old => return false,
            Stem::Gather => Words::OFFSET.with(Words::OFFSETS),
            Stem::Four | Stem::QueryLod | Stem::Levels | Stem::Samples => Words::NONE,
        };
        self.words.with(allowed) == allowed
    }

    pub fn shape(self) -> Option<Shape> {
        SHAPES.get(usize::from(self.shape)).map(|&(_, shape)| shape)
    }

    /// Whether it has any of the words.
    pub fn has(self, words: Words) -> bool {
        self.words.0 & words.0 != 0
    }
}
