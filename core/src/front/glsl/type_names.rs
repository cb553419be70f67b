//! How types are spelled, and the versions that have or reserve each spelling.

use core::fmt;

use super::keywords::Standing;
use super::language::{Feature, Language};
use super::names::Names;
use super::types::{Base, Numeric, Opaque, OpaqueClass, Ty, Types};
use crate::interface::{Dimension, Shape};
use crate::ir::Type;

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

/// Each base type's name, and what its vectors start with.
const BASES: [(Base, &str, &str, Style); 16] = [
    (Base::Float, "float", "", Style::Usual),
    (Base::Int, "int", "i", Style::Usual),
    (Base::Bool, "bool", "b", Style::Usual),
    (Base::Uint, "uint", "u", Style::Usual),
    (Base::Double, "double", "d", Style::Usual),
    (Base::Int64, "int64_t", "i64", Style::Usual),
    (Base::Uint64, "uint64_t", "u64", Style::Usual),
    (Base::Float, "float32_t", "f32", Style::WithWidth),
    (Base::Double, "float64_t", "f64", Style::WithWidth),
    (Base::Int, "int32_t", "i32", Style::WithWidth),
    (Base::Uint, "uint32_t", "u32", Style::WithWidth),
    (Base::Float16, "float16_t", "f16", Style::Usual),
    (Base::Int16, "int16_t", "i16", Style::Usual),
    (Base::Uint16, "uint16_t", "u16", Style::Usual),
    (Base::Int8, "int8_t", "i8", Style::Usual),
    (Base::Uint8, "uint8_t", "u8", Style::Usual),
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

const PLANE: Shape = Shape { dimension: Dimension::D2, arrayed: false, multisampled: false };

pub fn parse(text: &str) -> Option<TypeName> {
    let (class, base, shape) = (OpaqueClass::Sampler, Base::Float, PLANE);
    let sampler = Opaque { class, base, shape, shadow: false, is_external: false };
    let (ty, style) = match text {
        "void" => (Ty::Void, Style::Usual),
        "atomic_uint" => (Ty::AtomicCounter, Style::Usual),
        "sampler" => (Ty::Opaque(sampler), Style::Usual),
        "samplerShadow" => (Ty::Opaque(Opaque { shadow: true, ..sampler }), Style::Usual),
        "samplerExternalOES" => (
            Ty::Opaque(Opaque { class: OpaqueClass::Combined, is_external: true, ..sampler }),
            Style::Usual,
        ),
        _ => numeric(text).or_else(|| Some((Ty::Opaque(opaque(text)?), Style::Usual)))?,
    };
    Some(TypeName { ty, style })
}

fn numeric(text: &str) -> Option<(Ty, Style)> {
    let (prefix, columns, rows, is_spelled_out) = match *text.as_bytes() {
        [ref prefix @ .., b'v', b'e', b'c', rows @ b'2'..=b'4'] => (prefix, b'1', rows, false),
        [ref prefix @ .., b'm', b'a', b't', size @ b'2'..=b'4'] => (prefix, size, size, false),
        [ref prefix @ .., b'm', b'a', b't', columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4'] => {
            (prefix, columns, rows, true)
        }
        _ => {
            let &(base, _, _, style) = BASES.iter().find(|row| row.1 == text)?;
            return Some((Ty::vector(base, 1), style));
        }
    };
    let &(base, _, _, style) = BASES.iter().find(|row| row.2.as_bytes() == prefix)?;
    let style = if is_spelled_out && style == Style::Usual { Style::BothSizes } else { style };
    let ty = Ty::matrix(base, columns - b'0', rows - b'0');
    (columns == b'1' || base.is_float()).then_some((ty, style))
}

fn opaque(text: &str) -> Option<Opaque> {
    let (base, text) = match text.as_bytes() {
        [b'i', b'i' | b's' | b't', ..] => (Base::Int, &text[1..]),
        [b'u', ..] => (Base::Uint, &text[1..]),
        _ => (Base::Float, text),
    };
    let (class, mut rest) =
        CLASSES.iter().find_map(|&(class, name)| Some((class, text.strip_prefix(name)?)))?;
    let mut take = |part| rest.strip_prefix(part).map(|after| rest = after).is_some();
    let dimension = match class {
        OpaqueClass::Subpass => Dimension::D2,
        _ => DIMENSIONS.iter().find(|row| take(row.1))?.0,
    };
    let multisampled = dimension == Dimension::D2 && take("MS");
    let has_layers = matches!(dimension, Dimension::D1 | Dimension::D2 | Dimension::Cube);
    let arrayed = has_layers && class != OpaqueClass::Subpass && take("Array");
    let compares = (has_layers || dimension == Dimension::Rect) && !multisampled;
    let shadow =
        compares && (class, base) == (OpaqueClass::Combined, Base::Float) && take("Shadow");
    let shape = Shape { dimension, arrayed, multisampled };
    rest.is_empty().then_some(Opaque { class, base, shape, shadow, is_external: false })
}

impl TypeName {
    /// Whether it is narrow, in a build that has no such types.
    pub fn is_left_out(self) -> bool {
        let is_small = |it: Numeric| matches!(it.base.width(), Type::B8 | Type::B16);
        !cfg!(feature = "narrow-types") && self.ty.numeric().is_some_and(is_small)
    }

    #[inline]
    pub fn standing(self, language: &Language) -> Standing {
        let has = |feature| language.has(feature);
        let (is_active, is_reserved) = match (self.ty, self.style) {
            (Ty::Opaque(Opaque { is_external: true, .. }), _) => {
                (has(Feature::ExternalImage), false)
            }
            (Ty::Numeric(Numeric { base: Base::Double, .. }), Style::WithWidth) => {
                (has(Feature::ExplicitTypes) && has(Feature::Fp64), false)
            }
            (_, Style::WithWidth) => (has(Feature::ExplicitTypes), false),
            (Ty::Numeric(Numeric { base, columns, .. }), style) => match base {
                Base::Double => (has(Feature::Fp64), columns == 1),
                Base::Int64 | Base::Uint64 => (has(Feature::Int64), false),
                Base::Int8 | Base::Uint8 => (has(Feature::Int8Storage), false),
                Base::Int16 | Base::Uint16 => (has(Feature::Int16Storage), false),
                Base::Float16 if columns > 1 => (has(Feature::Float16), false),
                Base::Float16 => (has(Feature::Float16Storage), false),
                Base::Uint => (has(Feature::Integers), false),
                _ => (style == Style::Usual || language.since(120, 300), false),
            },
            (Ty::AtomicCounter, _) => (has(Feature::AtomicCounters), language.since(0, 300)),
            (Ty::Opaque(opaque), _) => (is_active(opaque, language), is_reserved(opaque, language)),
            _ => (true, false),
        };
        Standing::of(is_active, is_reserved)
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
        let row = |base| BASES.iter().find(|row| row.0 == base).unwrap_or(&BASES[0]);
        let part = |is_there, text| if is_there { text } else { "" };
        match self.types.innermost(self.ty) {
            Ty::Numeric(Numeric { base, rows: 1, .. }) => f.write_str(row(base).1),
            Ty::Numeric(Numeric { base, rows, columns }) => match columns {
                1 => write!(f, "{}vec{rows}", row(base).2),
                _ if columns == rows => write!(f, "{}mat{rows}", row(base).2),
                _ => write!(f, "{}mat{columns}x{rows}", row(base).2),
            },
            Ty::Opaque(Opaque { is_external: true, .. }) => f.write_str("samplerExternalOES"),
            Ty::Opaque(Opaque { class, base, shape, shadow, .. }) => {
                let has_dimension = !matches!(class, OpaqueClass::Sampler | OpaqueClass::Subpass);
                let dimension =
                    DIMENSIONS.iter().find(|row| has_dimension && row.0 == shape.dimension);
                let parts = [
                    row(base).2,
                    CLASSES.iter().find(|row| row.0 == class).map_or("sampler", |row| row.1),
                    dimension.map_or("", |row| row.1),
                    part(shape.multisampled, "MS"),
                    part(shape.arrayed, "Array"),
                    part(shadow, "Shadow"),
                ];
                parts.into_iter().try_for_each(|part| f.write_str(part))
            }
            Ty::Struct(id) => f.write_str(
                self.types.structs[id].name.map_or("struct", |name| self.names.text(name)),
            ),
            Ty::AtomicCounter => f.write_str("atomic_uint"),
            _ => f.write_str("void"),
        }?;
        self.types.dimensions(self.ty).try_for_each(|array| match array.length {
            0 => f.write_str("[]"),
            length => write!(f, "[{length}]"),
        })
    }
}
