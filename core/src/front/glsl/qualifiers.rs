//! What a declaration says besides its type and its name.

use super::keywords::{QUALIFIERS, QualifierWord};
use crate::interface::{BlendEquations, DepthBound, ImageFormat, Interpolation, Spacing, Winding};
use crate::ir::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    In,
    Out,
    InOut,
    Attribute,
    Varying,
    Uniform,
    Buffer,
    Shared,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    Low,
    Medium,
    High,
}

/// A set of memory qualifiers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Memory(u8);

impl Memory {
    pub const NONE: Self = Self(0);
    pub const COHERENT: Self = Self(1);
    pub const VOLATILE: Self = Self(1 << 1);
    pub const RESTRICT: Self = Self(1 << 2);
    pub const READ_ONLY: Self = Self(1 << 3);
    pub const WRITE_ONLY: Self = Self(1 << 4);
    /// That of a subroutine uniform, which can only be called.
    pub const SUBROUTINE: Self = Self(1 << 5).with(Self::WRITE_ONLY);

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn has(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Qualifiers {
    pub storage: Option<Storage>,
    pub is_const: bool,
    pub interpolation: Option<Interpolation>,
    pub sampling: Option<Location>,
    pub patch: bool,
    pub precision: Option<Precision>,
    pub invariant: bool,
    pub precise: bool,
    pub memory: Memory,
    /// Most declarations have no layout qualifier, so they are kept in a list of their own.
    pub layouts: u8,
    pub first_layout: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Packing {
    /// Also `packed`, since no member is ever removed.
    Shared,
    Std140,
    Std430,
    Scalar,
}

/// What a geometry or tessellation shader takes or makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topology {
    Points,
    Lines,
    LinesAdjacency,
    Triangles,
    TrianglesAdjacency,
    LineStrip,
    TriangleStrip,
    Quads,
    Isolines,
}

/// One layout qualifier. A declaration has each variant at most once, and each axis of those with one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Location(u32),
    Component(u32),
    Index(u32),
    Binding(u32),
    Set(u32),
    Offset(u32),
    Align(u32),
    XfbBuffer(u32),
    XfbOffset(u32),
    XfbStride(u32),
    Stream(u32),
    ConstantId(u32),
    InputAttachment(u32),
    LocalSize(u8, u32),
    LocalSizeId(u8, u32),
    Vertices(u32),
    MaxVertices(u32),
    Invocations(u32),
    Packing(Packing),
    RowMajor(bool),
    Format(ImageFormat),
    Topology(Topology),
    Spacing(Spacing),
    Winding(Winding),
    Depth(Option<DepthBound>),
    /// Whether samplers, and whether images, are handles.
    BindlessSampler(bool),
    BindlessImage(bool),
    PointMode,
    OriginUpperLeft,
    ViewportRelative,
    PixelCenterInteger,
    EarlyFragmentTests,
    /// A hint that changes nothing here.
    EarlyAndLateTests,
    PostDepthCoverage,
    PushConstant,
    /// The blend equations that the shader may be used with, which change nothing in it.
    BlendSupport(BlendEquations),
}

impl Layout {
    pub fn is_like(self, other: Self) -> bool {
        match (self, other) {
            (Self::LocalSize(axis, _), Self::LocalSize(other, _))
            | (Self::LocalSizeId(axis, _), Self::LocalSizeId(other, _)) => axis == other,
            (Self::BlendSupport(_), _) => self == other,
            _ => core::mem::discriminant(&self) == core::mem::discriminant(&other),
        }
    }
}

impl Qualifiers {
    pub fn layouts<'l>(&self, all: &'l [Layout]) -> &'l [Layout] {
        &all[self.first_layout as usize..][..self.layouts.into()]
    }

    /// The spelling of one of them, if there are any.
    #[inline]
    pub fn first_word(&self, all: &[Layout]) -> Option<&'static str> {
        if (Self { first_layout: 0, ..*self }) == Self::default() {
            return None;
        }
        let is_said = |word| match word {
            QualifierWord::Const => self.is_const,
            QualifierWord::Storage(storage) => self.storage == Some(storage),
            QualifierWord::Interpolation(mode) => self.interpolation == Some(mode),
            QualifierWord::Sampling(place) => self.sampling == Some(place),
            QualifierWord::Patch => self.patch,
            QualifierWord::Precision(precision) => self.precision == Some(precision),
            QualifierWord::Invariant => self.invariant,
            QualifierWord::Precise => self.precise,
            QualifierWord::Memory(memory) => self.memory.has(memory),
            _ => false,
        };
        let word = QUALIFIERS.iter().find(|&&(_, word)| is_said(word)).map(|&(text, _)| text);
        word.or(self.layouts(all).first().map(|layout| layout.name()))
    }

    pub fn without_layouts(self) -> Self {
        Self { layouts: 0, first_layout: 0, ..self }
    }

    /// Those that only an input or an output can have.
    pub fn interface_words(&self) -> Self {
        let Self { interpolation, sampling, patch, .. } = *self;
        Self { interpolation, sampling, patch, ..Self::default() }
    }
}

/// The value of one kind of layout qualifier in a slice of them.
macro_rules! layout {
    ($layouts:expr, $kind:ident) => {
        $layouts.iter().find_map(|layout| match *layout {
            $crate::front::glsl::qualifiers::Layout::$kind(value) => Some(value),
            _ => None,
        })
    };
}
pub(super) use layout;
