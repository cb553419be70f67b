//! How types are spelled, and the versions that have or reserve each spelling.

use core::fmt;

use super::language::{Feature, Language};
use super::lexicon::lexicon;
use super::message::Excerpt;
use super::names::Names;
use super::ty::{Base, Opaque, OpaqueClass, Ty};
use super::types::Types;
use crate::interface::{Dimension, Shape};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Usual,
    /// `mat2x2`
    BothSizes,
    /// `f32vec2`
    WithWidth,
}

#[derive(Clone, Copy)]
pub struct TypeName {
    pub ty: Ty,
    style: Style,
}

const fn usual(ty: Ty) -> TypeName {
    TypeName { ty, style: Style::Usual }
}

const fn scalar(base: Base) -> TypeName {
    usual(Ty::vector(base, 1))
}

const fn with_width(base: Base) -> TypeName {
    TypeName { ty: Ty::vector(base, 1), style: Style::WithWidth }
}

const SAMPLER: Opaque = Opaque {
    class: OpaqueClass::Sampler,
    base: Base::Float,
    shape: Shape { dimension: Dimension::D2, arrayed: false, multisampled: false },
    shadow: false,
    is_external: false,
};
const EXTERNAL: Ty =
    Ty::of_opaque(Opaque { class: OpaqueClass::Combined, is_external: true, ..SAMPLER });

/// Those that are not made of parts.
const WHOLE: &[(&str, TypeName)] = &[
    ("void", usual(Ty::VOID)),
    ("atomic_uint", usual(Ty::COUNTER)),
    ("sampler", usual(Ty::of_opaque(SAMPLER))),
    ("samplerShadow", usual(Ty::of_opaque(Opaque { shadow: true, ..SAMPLER }))),
    ("samplerExternalOES", usual(EXTERNAL)),
    ("float", scalar(Base::Float)),
    ("int", scalar(Base::Int)),
    ("bool", scalar(Base::Bool)),
    ("uint", scalar(Base::Uint)),
    ("double", scalar(Base::Double)),
    ("int64_t", scalar(Base::Int64)),
    ("uint64_t", scalar(Base::Uint64)),
    ("float32_t", with_width(Base::Float)),
    ("float64_t", with_width(Base::Double)),
    ("int32_t", with_width(Base::Int)),
    ("uint32_t", with_width(Base::Uint)),
    ("float16_t", scalar(Base::Float16)),
    ("int16_t", scalar(Base::Int16)),
    ("uint16_t", scalar(Base::Uint16)),
    ("int8_t", scalar(Base::Int8)),
    ("uint8_t", scalar(Base::Uint8)),
];

lexicon!(WHOLE_NAMES, WHOLE_TYPES: TypeName = WHOLE, buckets: 32);

/// What the vectors of each base type start with, filled up with spaces.
const PREFIXES: [([u8; 3], Base, Style); 16] = [
    (*b"   ", Base::Float, Style::Usual),
    (*b"i  ", Base::Int, Style::Usual),
    (*b"b  ", Base::Bool, Style::Usual),
    (*b"u  ", Base::Uint, Style::Usual),
    (*b"d  ", Base::Double, Style::Usual),
    (*b"i64", Base::Int64, Style::Usual),
    (*b"u64", Base::Uint64, Style::Usual),
    (*b"f32", Base::Float, Style::WithWidth),
    (*b"f64", Base::Double, Style::WithWidth),
    (*b"i32", Base::Int, Style::WithWidth),
    (*b"u32", Base::Uint, Style::WithWidth),
    (*b"f16", Base::Float16, Style::Usual),
    (*b"i16", Base::Int16, Style::Usual),
    (*b"u16", Base::Uint16, Style::Usual),
    (*b"i8 ", Base::Int8, Style::Usual),
    (*b"u8 ", Base::Uint8, Style::Usual),
];

const CLASSES: [(OpaqueClass, &str); 4] = [
    (OpaqueClass::Combined, "sampler"),
    (OpaqueClass::Image, "image"),
    (OpaqueClass::Texture, "texture"),
    (OpaqueClass::Subpass, "subpassInput"),
];

const DIMENSIONS: [(Dimension, &str); 6] = [
    (Dimension::Rect, "2DRect"),
    (Dimension::D2, "2D"),
    (Dimension::Cube, "Cube"),
    (Dimension::D3, "3D"),
    (Dimension::D1, "1D"),
    (Dimension::Buffer, "Buffer"),
];

#[inline]
pub fn parse(text: &[u8]) -> Option<TypeName> {
    match WHOLE_NAMES.first(text) {
        Some(row) => Some(WHOLE_TYPES[row]),
        None => numeric(text).or_else(|| opaque(text).map(usual)),
    }
}

fn numeric(text: &[u8]) -> Option<TypeName> {
    let (prefix, columns, rows, is_spelled_out) = match *text {
        [ref prefix @ .., b'v', b'e', b'c', rows @ b'2'..=b'4'] => (prefix, b'1', rows, false),
        [ref prefix @ .., b'm', b'a', b't', size @ b'2'..=b'4'] => (prefix, size, size, false),
        [ref prefix @ .., b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => {
            (prefix, columns, rows, true)
        }
        _ => return None,
    };
    let &(_, base, style) = PREFIXES.iter().find(|row| row.0.trim_ascii_end() == prefix)?;
    let style = if is_spelled_out && style == Style::Usual { Style::BothSizes } else { style };
    let ty = Ty::matrix(base, (columns - b'0').into(), (rows - b'0').into());
    (columns == b'1' || base.is_float()).then_some(TypeName { ty, style })
}

/// Takes a word off the start of a name, if it is there.
pub fn take(name: &mut &[u8], word: &str) -> bool {
    let word = word.as_bytes();
    let is_there = name.len() >= word.len() && name.iter().zip(word).all(|(a, b)| a == b);
    if is_there {
        *name = &name[word.len()..];
    }
    is_there
}

fn opaque(text: &[u8]) -> Option<Ty> {
    let (base, mut rest) = match text {
        [b'i', b'i' | b's' | b't', ..] => (Base::Int, &text[1..]),
        [b'u', rest @ ..] => (Base::Uint, rest),
        [b'i' | b's' | b't', ..] => (Base::Float, text),
        _ => return None,
    };
    let class = CLASSES.iter().find(|row| take(&mut rest, row.1))?.0;
    let dimension = match class {
        OpaqueClass::Subpass => Dimension::D2,
        _ => DIMENSIONS.iter().find(|row| take(&mut rest, row.1))?.0,
    };
    let multisampled = dimension == Dimension::D2 && take(&mut rest, "MS");
    let has_layers = matches!(dimension, Dimension::D1 | Dimension::D2 | Dimension::Cube);
    let arrayed = has_layers && class != OpaqueClass::Subpass && take(&mut rest, "Array");
    let compares = (has_layers || dimension == Dimension::Rect) && !multisampled;
    let shadow = compares
        && (class, base) == (OpaqueClass::Combined, Base::Float)
        && take(&mut rest, "Shadow");
    let shape = Shape { dimension, arrayed, multisampled };
    rest.is_empty().then_some(Ty::of_opaque(Opaque {
        class,
        base,
        shape,
        shadow,
        is_external: false,
    }))
}

impl TypeName {
    pub fn is_active(self, language: &Language) -> bool {
        let Self { ty, style } = self;
        language.has(match (ty, ty.base()) {
            (Ty::VOID, _) => return true,
            (Ty::COUNTER, _) => Feature::AtomicCounters,
            (EXTERNAL, _) => Feature::ExternalImage,
            _ if let Some(opaque) = ty.opaque() => return is_active(opaque, language),
            _ if style == Style::WithWidth && !language.has(Feature::ExplicitTypes) => {
                return false;
            }
            (_, Base::Double) => Feature::Fp64,
            _ if style == Style::WithWidth => return true,
            (_, Base::Int64 | Base::Uint64) => Feature::Int64,
            (_, Base::Int8 | Base::Uint8) => Feature::Int8Storage,
            (_, Base::Int16 | Base::Uint16) => Feature::Int16Storage,
            (_, Base::Float16) if ty.is_matrix() => Feature::Float16,
            (_, Base::Float16) => Feature::Float16Storage,
            (_, Base::Uint) => Feature::Integers,
            _ => return style == Style::Usual || language.since(120, 300),
        })
    }

    /// Where it is not active.
    pub fn is_reserved(self, language: &Language) -> bool {
        match self.ty {
            Ty::COUNTER => language.since(0, 300),
            EXTERNAL => false,
            ty if let Some(opaque) = ty.opaque() => is_reserved(opaque, language),
            ty => ty.base() == Base::Double && !ty.is_matrix() && self.style == Style::Usual,
        }
    }
}

fn is_active(Opaque { class, base, shape, shadow, .. }: Opaque, language: &Language) -> bool {
    let has = |feature| language.has(feature);
    let is_image = class == OpaqueClass::Image;
    let has_class = match class {
        OpaqueClass::Combined => base == Base::Float || has(Feature::Integers),
        OpaqueClass::Image => has(Feature::ImageLoadStore),
        _ => language.is_vulkan(),
    };
    let has_layers = language.since(130, 300) || has(Feature::TextureArray);
    let has_shape = match shape {
        _ if is_image && !language.is_es() || class == OpaqueClass::Subpass => true,
        Shape { multisampled: true, .. } if is_image => false,
        Shape { multisampled: true, arrayed: true, .. } => has(Feature::TextureMultisampleArray),
        Shape { multisampled: true, .. } => has(Feature::TextureMultisample),
        Shape { dimension, arrayed, .. } => match dimension {
            Dimension::Cube if arrayed => has(Feature::TextureCubeMapArray),
            Dimension::Cube => !shadow || has(Feature::Integers),
            Dimension::D3 => has(Feature::Texture3d),
            Dimension::Rect => {
                has(Feature::TextureRectangle)
                    && (base == Base::Float || language.since(140, 0) || has(Feature::GpuShader4))
            }
            Dimension::Buffer => has(Feature::TextureBuffer),
            Dimension::D1 => !language.is_es() && (!arrayed || has_layers),
            Dimension::D2 if arrayed => has_layers,
            Dimension::D2 => !shadow || language.since(110, 300) || has(Feature::ShadowSamplers),
        },
    };
    has_class && has_shape
}

fn is_reserved(Opaque { class, base, shape, .. }: Opaque, language: &Language) -> bool {
    let is_oldest = base == Base::Float && !shape.arrayed && !shape.multisampled;
    match (class, shape.dimension) {
        (OpaqueClass::Combined, Dimension::Cube) | (OpaqueClass::Image, Dimension::Cube)
            if shape.arrayed =>
        {
            language.since(0, 310)
        }
        (OpaqueClass::Combined, Dimension::Buffer) if is_oldest => language.since(130, 300),
        (OpaqueClass::Combined, Dimension::Cube | Dimension::Buffer) => language.since(0, 300),
        (OpaqueClass::Combined, _) => is_oldest || language.since(0, 300),
        (OpaqueClass::Image, _) => language.since(130, 300),
        _ => false,
    }
}

/// A type, as a message spells it.
pub struct Spelled<'a, 'f> {
    pub ty: Ty,
    pub types: &'a Types<'f>,
    pub names: &'a Names<'f>,
}

impl fmt::Display for Spelled<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (mut outer, ty) = (self.ty, self.types.innermost(self.ty));
        let is_it = |it: &TypeName| it.style == Style::Usual && it.ty == ty;
        let prefix = PREFIXES.iter().find(|row| row.1 == ty.base()).unwrap_or(&PREFIXES[0]);
        let (prefix, columns, rows) = (Excerpt(prefix.0.trim_ascii_end()), ty.columns(), ty.rows());
        match ty {
            _ if let Some(row) = WHOLE_TYPES.iter().position(is_it) => {
                WHOLE_NAMES.spelling(row).fmt(f)
            }
            _ if let Some(Opaque { class, shape, shadow, .. }) = ty.opaque() => {
                let part = |is_there, text| if is_there { text } else { "" };
                let dimension = DIMENSIONS.iter().find(|row| row.0 == shape.dimension);
                let parts = [
                    CLASSES.iter().find(|row| row.0 == class).map_or("", |row| row.1),
                    part(class != OpaqueClass::Subpass, dimension.map_or("", |row| row.1)),
                    part(shape.multisampled, "MS"),
                    part(shape.arrayed, "Array"),
                    part(shadow, "Shadow"),
                ];
                prefix.fmt(f)?;
                parts.iter().try_for_each(|part| f.write_str(part))
            }
            _ if ty.is_struct() => match self.types[ty].name {
                Some(name) => Excerpt(self.names.text(name)).fmt(f),
                None => f.write_str("struct"),
            },
            _ if !ty.is_numeric() => f.write_str("void"),
            _ if columns == 1 => write!(f, "{prefix}vec{rows}"),
            _ if columns == rows => write!(f, "{prefix}mat{rows}"),
            _ => write!(f, "{prefix}mat{columns}x{rows}"),
        }?;
        while outer.is_array() {
            match self.types[outer].length {
                0 => f.write_str("[]"),
                length => write!(f, "[{length}]"),
            }?;
            outer = self.types[outer].element;
        }
        Ok(())
    }
}
