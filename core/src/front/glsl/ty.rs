//! A type in one word. Equal types compare equal, and only arrays and structs need a table.

use super::language::Feature;
use crate::interface::{Dimension, Shape};
use crate::ir::{Number, Sign, Type};

/// In the order of the implicit conversions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Base {
    Bool,
    Int8,
    Uint8,
    Int16,
    Uint16,
    Int,
    Uint,
    Int64,
    Uint64,
    Float16,
    Float,
    Double,
}

impl Base {
    /// By the bits that a [`Ty`] has for one.
    const BY_NUMBER: [Self; 16] = {
        use Base::*;
        [
            Bool, Int8, Uint8, Int16, Uint16, Int, Uint, Int64, Uint64, Float16, Float, Double,
            Bool, Bool, Bool, Bool,
        ]
    };

    /// The inverse of a cast.
    #[inline]
    pub const fn numbered(number: u32) -> Self {
        Self::BY_NUMBER[number as usize % Self::BY_NUMBER.len()]
    }

    #[inline]
    pub const fn width(self) -> Type {
        match self {
            Self::Bool => Type::Bool,
            Self::Int8 | Self::Uint8 => Type::B8,
            Self::Int16 | Self::Uint16 | Self::Float16 => Type::B16,
            Self::Int | Self::Uint | Self::Float => Type::B32,
            Self::Int64 | Self::Uint64 | Self::Double => Type::B64,
        }
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::Float16 | Self::Float | Self::Double)
    }

    pub const fn is_integer(self) -> bool {
        !self.is_float() && !matches!(self, Self::Bool)
    }

    pub const fn sign(self) -> Sign {
        if matches!(self, Self::Int8 | Self::Int16 | Self::Int | Self::Int64) {
            Sign::Signed
        } else {
            Sign::Unsigned
        }
    }

    /// What a shader needs to compute with a narrow one.
    pub const fn arithmetic(self) -> Option<Feature> {
        match self {
            _ if !self.width().is_narrow() => None,
            Self::Int8 | Self::Uint8 => Some(Feature::Int8),
            Self::Float16 => Some(Feature::Float16),
            _ => Some(Feature::Int16),
        }
    }

    pub fn number(self) -> Number {
        match self.is_float() {
            true => Number::float(self.width()),
            false => Number::integer(self.width(), self.sign()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum OpaqueClass {
    /// `sampler2D` and its kin.
    Combined,
    /// Vulkan's `texture2D` and its kin.
    Texture,
    /// Vulkan's `sampler` and `samplerShadow`.
    Sampler,
    Image,
    Subpass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Opaque {
    pub class: OpaqueClass,
    /// That of a texel's components.
    pub base: Base,
    pub shape: Shape,
    pub shadow: bool,
    /// `samplerExternalOES` is sampled as a `sampler2D`, but is a type of its own.
    pub is_external: bool,
}

/// Some bits of a [`Ty`].
#[derive(Clone, Copy)]
struct Bits {
    low: u32,
    count: u32,
}

impl Bits {
    const fn first(count: u32) -> Self {
        Self { low: 0, count }
    }

    const fn then(self, count: u32) -> Self {
        Self { low: self.low + self.count, count }
    }

    #[inline(always)]
    const fn put(self, value: u32) -> u32 {
        value << self.low
    }

    #[inline(always)]
    const fn mask(self) -> u32 {
        self.put((1 << self.count) - 1)
    }

    #[inline(always)]
    const fn of(self, ty: Ty) -> u32 {
        (ty.0 & self.mask()) >> self.low
    }
}

/// A number's, or a texel's.
const BASE: Bits = Bits::first(4);
/// Both are 0 unless it is numeric. A vector is one column.
const ROWS: Bits = BASE.then(3);
const COLUMNS: Bits = ROWS.then(3);
/// For the types that are constants and nothing more.
const SINGLE: Bits = COLUMNS.then(2);
const IS_OPAQUE: Bits = SINGLE.then(1);
const IS_ARRAY: Bits = IS_OPAQUE.then(1);
const IS_STRUCT: Bits = IS_ARRAY.then(1);
const IS_BLOCK: Bits = IS_STRUCT.then(1);
/// Among the composites.
const NUMBER: Bits = IS_BLOCK.then(16);
/// An opaque type has these in place of a number.
const CLASS: Bits = IS_BLOCK.then(3);
const DIMENSION: Bits = CLASS.then(3);
const ARRAYED: Bits = DIMENSION.then(1);
const MULTISAMPLED: Bits = ARRAYED.then(1);
const SHADOW: Bits = MULTISAMPLED.then(1);
const EXTERNAL: Bits = SHADOW.then(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ty(u32);

impl Ty {
    pub const VOID: Self = Self(SINGLE.put(1));
    /// That of something faulty, which has been reported. It causes no further errors.
    pub const FAULTY: Self = Self(SINGLE.put(2));
    pub const COUNTER: Self = Self(SINGLE.put(3));
    pub const BOOL: Self = Self::vector(Base::Bool, 1);
    pub const INT: Self = Self::vector(Base::Int, 1);
    pub const UINT: Self = Self::vector(Base::Uint, 1);
    pub const FLOAT: Self = Self::vector(Base::Float, 1);
    /// `ivec2[4]`
    pub const FOUR_OFFSETS: Self = Self::array(0);

    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    pub const fn bits(self) -> u32 {
        self.0
    }

    /// A scalar, if it has one component.
    #[inline(always)]
    pub const fn vector(base: Base, rows: u32) -> Self {
        Self::matrix(base, 1, rows)
    }

    #[inline(always)]
    pub const fn matrix(base: Base, columns: u32, rows: u32) -> Self {
        Self(BASE.put(base as u32) | ROWS.put(rows) | COLUMNS.put(columns))
    }

    pub const fn array(number: usize) -> Self {
        Self(IS_ARRAY.put(1) | NUMBER.put(number as u32))
    }

    pub const fn structure(number: usize, is_block: bool) -> Self {
        Self(IS_STRUCT.put(1) | IS_BLOCK.put(is_block as u32) | NUMBER.put(number as u32))
    }

    pub const fn of_opaque(Opaque { class, base, shape, shadow, is_external }: Opaque) -> Self {
        Self(
            IS_OPAQUE.put(1)
                | BASE.put(base as u32)
                | CLASS.put(class as u32)
                | DIMENSION.put(shape.dimension as u32)
                | ARRAYED.put(shape.arrayed as u32)
                | MULTISAMPLED.put(shape.multisampled as u32)
                | SHADOW.put(shadow as u32)
                | EXTERNAL.put(is_external as u32),
        )
    }

    pub fn opaque(self) -> Option<Opaque> {
        use OpaqueClass::{Combined, Image, Sampler, Subpass, Texture};
        self.is_opaque().then(|| Opaque {
            class: [Combined, Texture, Sampler, Image, Subpass][CLASS.of(self) as usize],
            base: self.base(),
            shape: Shape {
                dimension: Dimension::ALL[DIMENSION.of(self) as usize],
                arrayed: ARRAYED.of(self) != 0,
                multisampled: MULTISAMPLED.of(self) != 0,
            },
            shadow: self.is_shadow(),
            is_external: EXTERNAL.of(self) != 0,
        })
    }

    /// Whether it is a scalar, a vector or a matrix.
    #[inline(always)]
    pub const fn is_numeric(self) -> bool {
        self.0 < Self::VOID.0
    }

    #[inline(always)]
    pub const fn is_scalar(self) -> bool {
        self.has_shape_of(Self::INT)
    }

    #[inline(always)]
    pub const fn is_matrix(self) -> bool {
        self.columns() > 1
    }

    /// Whether it is an integer, or a vector of them.
    pub const fn is_integer(self) -> bool {
        self.is_numeric() && self.base().is_integer()
    }

    /// Whether it is narrow, in a build that has no such types.
    pub const fn is_left_out(self) -> bool {
        !cfg!(feature = "narrow-types") && matches!(self.base().width(), Type::B8 | Type::B16)
    }

    /// Whether it is a sampler, a texture or an image. An atomic counter is none.
    #[inline(always)]
    pub const fn is_opaque(self) -> bool {
        IS_OPAQUE.of(self) != 0
    }

    #[inline]
    pub const fn is_of(self, class: OpaqueClass) -> bool {
        self.0 & (IS_OPAQUE.mask() | CLASS.mask()) == IS_OPAQUE.put(1) | CLASS.put(class as u32)
    }

    pub const fn is_image(self) -> bool {
        self.is_of(OpaqueClass::Image)
    }

    pub const fn is_shadow(self) -> bool {
        self.is_opaque() && SHADOW.of(self) != 0
    }

    #[inline(always)]
    pub const fn is_array(self) -> bool {
        IS_ARRAY.of(self) != 0
    }

    /// A block is one too.
    #[inline(always)]
    pub const fn is_struct(self) -> bool {
        IS_STRUCT.of(self) != 0
    }

    #[inline(always)]
    pub const fn is_block(self) -> bool {
        IS_BLOCK.of(self) != 0
    }

    #[inline(always)]
    pub const fn is_composite(self) -> bool {
        self.0 & (IS_ARRAY.mask() | IS_STRUCT.mask()) != 0
    }

    /// A composite's.
    #[inline(always)]
    pub const fn number(self) -> usize {
        NUMBER.of(self) as usize
    }

    #[inline]
    pub const fn base(self) -> Base {
        Base::numbered(BASE.of(self))
    }

    #[inline(always)]
    pub const fn rows(self) -> u32 {
        ROWS.of(self)
    }

    #[inline(always)]
    pub const fn columns(self) -> u32 {
        COLUMNS.of(self)
    }

    /// A numeric type's.
    #[inline]
    pub const fn scalars(self) -> u32 {
        self.rows() * self.columns()
    }

    /// Whether the two differ at most in their base.
    #[inline(always)]
    pub const fn has_shape_of(self, other: Self) -> bool {
        (self.0 ^ other.0) & !BASE.mask() == 0
    }

    #[inline(always)]
    pub const fn with_base(self, base: Base) -> Self {
        Self(self.0 & !BASE.mask() | BASE.put(base as u32))
    }

    /// The vector of the same base.
    #[inline(always)]
    pub const fn with_rows(self, rows: u32) -> Self {
        Self(self.0 & BASE.mask() | ROWS.put(rows) | COLUMNS.put(1))
    }

    #[inline(always)]
    pub const fn scalar(self) -> Self {
        self.with_rows(1)
    }
}
