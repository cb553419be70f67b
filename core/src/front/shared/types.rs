//! A shader's types, each with its extent in every layout.

use super::globals::Qualifiers;
use super::layout::{Extent, Layout, PerLayout};
use crate::error::{Result, limit, malformed, unsupported};
use crate::interface::{ImageFormat, Scalar, Shape, ValueType};
use crate::ir::Type;
use crate::storage::{Arena, List, index_type};

pub const MAX_DEPTH: usize = 64;

index_type! {
    pub TypeId
}

impl TypeId {
    /// A 32-bit integer, which is always there.
    pub const WORD: Self = Self::new(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageClass {
    Sampled,
    Storage,
    /// An input attachment, which is fetched like a texture at the fragment's position.
    Subpass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageType {
    pub shape: Shape,
    pub class: ImageClass,
    pub format: Option<ImageFormat>,
    pub holds_integers: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opaque {
    Image(ImageType),
    Sampler,
    Combined(ImageType),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(
    not(feature = "spirv"),
    expect(dead_code, reason = "GLSL has no pointers or function types")
)]
pub enum Kind {
    /// Void or a function.
    Empty,
    Pointer,
    Scalar,
    Vector,
    Matrix,
    /// Of length 0 if that is known only at run time.
    Array,
    Struct,
    /// Its scalars are a [`Descriptor`](super::descriptor::Descriptor), or two if it is combined.
    Opaque(Opaque),
}

#[derive(Clone, Copy)]
pub struct TypeInfo {
    pub kind: Kind,
    /// The components' type, or `Void` unless this is a scalar, a vector or a matrix.
    pub scalar: Type,
    pub is_float: bool,
    pub is_signed: bool,
    pub has_array: bool,
    pub has_opaque: bool,
    /// The sizes in bytes of the scalars that it holds, joined by `|`.
    pub scalar_sizes: u8,
    /// Whether every array and member inside has the decorations of [`Layout::Declared`].
    pub is_laid_out: bool,
    /// Whether a struct is an interface block, which some ABIs take apart.
    pub is_block: bool,
    #[cfg_attr(not(feature = "spirv"), expect(dead_code, reason = "it is SPIR-V's decoration"))]
    pub is_buffer_block: bool,
    pub depth: u8,
    /// The component, column, element or pointee.
    pub element: TypeId,
    /// What is left when all arrays are taken off.
    pub innermost: TypeId,
    /// How many components, columns, elements or members it has.
    pub length: u32,
    pub first_member: u32,
    /// How many parts a walk over it visits, itself included.
    pub parts: u32,
    /// A hash of its structure, by which stages compare their types. [`Types::add`] sets it.
    pub shape: u32,
    pub extents: PerLayout<Extent>,
    /// A struct's.
    pub name: Option<super::globals::NameId>,
}

#[derive(Clone, Copy)]
pub struct Member {
    pub ty: TypeId,
    pub offsets: PerLayout<u32>,
    pub qualifiers: Qualifiers,
}

pub struct Types<'f> {
    infos: List<'f, TypeInfo>,
    pub members: List<'f, Member>,
}

impl core::ops::Index<TypeId> for Types<'_> {
    type Output = TypeInfo;

    #[inline]
    fn index(&self, ty: TypeId) -> &TypeInfo {
        &self.infos[ty]
    }
}

impl TypeInfo {
    /// A type with no parts and no extent.
    pub fn bare(kind: Kind, element: TypeId) -> Self {
        Self {
            kind,
            scalar: Type::Void,
            is_float: false,
            is_signed: false,
            has_array: false,
            has_opaque: false,
            scalar_sizes: 0,
            is_laid_out: true,
            is_block: false,
            is_buffer_block: false,
            depth: 0,
            element,
            innermost: element,
            length: 0,
            first_member: 0,
            parts: 1,
            shape: 0,
            extents: PerLayout::new(|_| Extent::EMPTY),
            name: None,
        }
    }

    pub fn scalar(scalar: Type, is_float: bool) -> Self {
        Self {
            scalar,
            is_float,
            scalar_sizes: if scalar == Type::Bool { 4 } else { scalar.bytes() as u8 },
            extents: PerLayout::new(|layout| Extent::scalar(layout, scalar)),
            ..Self::bare(Kind::Scalar, TypeId::WORD)
        }
    }

    /// `handle` is the type of a bindless handle in a buffer.
    pub fn opaque(opaque: Opaque, handle: Type) -> Self {
        let length = if matches!(opaque, Opaque::Combined(_)) { 4 } else { 2 };
        let extent = |layout: Layout| match layout.is_of_a_buffer() {
            true => Extent::scalar(layout, handle),
            false => Extent::scalar(layout, Type::B32).vector(layout, length),
        };
        Self {
            has_opaque: true,
            scalar_sizes: 4,
            length,
            parts: length + 1,
            extents: PerLayout::new(extent),
            ..Self::bare(Kind::Opaque(opaque), TypeId::WORD)
        }
    }

    /// How many scalars a value has. The count saturates, as it does for an unknown length.
    #[inline]
    pub fn scalars(&self) -> u32 {
        self.extents[Layout::Scalars].size
    }

    /// The size of its largest scalar, in bytes.
    pub fn widest_scalar(&self) -> u32 {
        1 << (self.scalar_sizes | 1).ilog2()
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self.kind, Kind::Array | Kind::Struct)
    }
}

/// Takes one more word into a [shape](TypeInfo::shape).
pub fn mix(hash: u32, word: u32) -> u32 {
    (hash.rotate_left(13) ^ word).wrapping_mul(0x9e37_79b1)
}

impl<'f> Types<'f> {
    pub fn new(arena: Arena<'f>) -> Result<Self> {
        let mut types =
            Self { infos: List::with_capacity(arena, 32), members: List::with_capacity(arena, 16) };
        types.add(TypeInfo::scalar(Type::B32, false))?;
        Ok(types)
    }

    pub fn add(&mut self, mut info: TypeInfo) -> Result<TypeId> {
        if usize::from(info.depth) >= MAX_DEPTH - 1 {
            return Err(limit!("levels of nested types", MAX_DEPTH as u32 - 2));
        }
        let ty = TypeId::new(self.infos.len());
        if info.kind != Kind::Array {
            info.innermost = ty;
        }
        self.infos.push(info)?;
        self.infos[ty].shape = self.shape_of(ty);
        Ok(ty)
    }

    fn shape_of(&self, ty: TypeId) -> u32 {
        let info = &self[ty];
        let (tag, inner) = match info.kind {
            Kind::Scalar if info.is_float => (1, info.scalar.bits()),
            Kind::Scalar => (2 + u32::from(info.is_signed), info.scalar.bits()),
            Kind::Vector | Kind::Matrix => (4, self[info.element].shape),
            Kind::Array => (5, self[info.element].shape),
            _ => (6, self.members_of(ty).iter().map(|member| self[member.ty].shape).fold(1, mix)),
        };
        [tag, inner, info.length].into_iter().fold(1, mix)
    }

    /// A struct's members, and otherwise none.
    pub fn members_of(&self, ty: TypeId) -> &[Member] {
        let info = &self[ty];
        let count = if info.kind == Kind::Struct { info.length } else { 0 };
        &self.members[info.first_member as usize..][..count as usize]
    }

    fn repeated(&self, kind: Kind, element: TypeId, length: u32) -> TypeInfo {
        let inner = &self[element];
        let parts = inner.parts.saturating_mul(length).saturating_add(1);
        TypeInfo { kind, element, length, parts, depth: inner.depth + 1, ..*inner }
    }

    /// `in_words` is for inputs and outputs, whose narrow numbers pass as those of 32 bits.
    pub fn reflected(&self, ty: TypeId, in_words: bool) -> ValueType {
        let inner = &self[self[ty].innermost];
        let width = if in_words && inner.scalar.is_narrow() { Type::B32 } else { inner.scalar };
        let scalar = match (width, inner.is_float) {
            (Type::Bool, _) => Scalar::Bool,
            (Type::B32, true) => Scalar::Float,
            (Type::B64, true) => Scalar::Double,
            (Type::B32, false) if inner.is_signed => Scalar::Int,
            (Type::B32, false) => Scalar::Uint,
            _ => Scalar::Other,
        };
        let (rows, columns) = match inner.kind {
            Kind::Matrix => (self[inner.element].length as u8, inner.length as u8),
            Kind::Vector => (inner.length as u8, 1),
            _ => (1, 1),
        };
        let arrays = core::iter::successors(Some(&self[ty]), |array| Some(&self[array.element]));
        let lengths =
            arrays.take_while(|outer| outer.kind == Kind::Array).map(|array| array.length);
        ValueType {
            scalar,
            rows,
            columns,
            elements: lengths.reduce(u32::saturating_mul).unwrap_or(0),
        }
    }

    pub fn vector(&self, component: TypeId, length: u32) -> Result<TypeInfo> {
        let inner = &self[component];
        if inner.kind != Kind::Scalar || !(2..=4).contains(&length) {
            return Err(malformed!("a vector needs two to four scalars"));
        }
        let extents = PerLayout::new(|layout| inner.extents[layout].vector(layout, length));
        Ok(TypeInfo { extents, ..self.repeated(Kind::Vector, component, length) })
    }

    pub fn matrix(&self, column: TypeId, length: u32) -> Result<TypeInfo> {
        let inner = &self[column];
        if inner.kind != Kind::Vector || !inner.is_float || !(2..=4).contains(&length) {
            return Err(malformed!("a matrix needs two to four float vectors"));
        }
        let extents = PerLayout::new(|layout| inner.extents[layout].array(layout, length));
        Ok(TypeInfo { extents, ..self.repeated(Kind::Matrix, column, length) })
    }

    pub fn array(&self, element: TypeId, length: u32, stride: Option<u32>) -> Result<TypeInfo> {
        let inner = self.part(element)?;
        let mut extents = PerLayout::new(|layout| match (layout, stride) {
            (Layout::Declared, Some(stride)) => {
                Extent { size: stride.saturating_mul(length), stride, alignment: 1 }
            }
            _ => inner.extents[layout].array(layout, length),
        });
        if length == 0 {
            extents[Layout::Scalars].size = u32::MAX;
        }
        Ok(TypeInfo {
            scalar: Type::Void,
            has_array: true,
            is_laid_out: inner.is_laid_out && stride.is_some(),
            extents,
            ..self.repeated(Kind::Array, element, length)
        })
    }

    fn part(&self, ty: TypeId) -> Result<&TypeInfo> {
        match self[ty].kind {
            Kind::Empty => Err(malformed!("a composite holds a type without values")),
            Kind::Pointer => Err(unsupported!("a pointer inside a composite")),
            _ => Ok(&self[ty]),
        }
    }

    /// The struct of all members from `first` on, whose offsets it sets.
    pub fn structure(&mut self, first: usize) -> Result<TypeInfo> {
        let mut info = TypeInfo::bare(Kind::Struct, TypeId::WORD);
        info.first_member = first as u32;
        info.length = (self.members.len() - first) as u32;
        for index in first..self.members.len() {
            let mut member = self.members[index];
            let inner = self.part(member.ty)?;
            let holds_matrices = self[inner.innermost].kind == Kind::Matrix;
            member.qualifiers.row_major &= holds_matrices;
            member.offsets = PerLayout::new(|layout| match layout {
                Layout::Declared => member.qualifiers.offset.unwrap_or(0),
                _ => info.extents[layout].append(inner.extents[layout]),
            });
            let end = member.offsets[Layout::Declared].saturating_add(self.declared_size(&member));
            info.extents[Layout::Declared].size = info.extents[Layout::Declared].size.max(end);
            info.has_array |= inner.has_array;
            info.has_opaque |= inner.has_opaque;
            info.scalar_sizes |= inner.scalar_sizes;
            info.is_laid_out &= inner.is_laid_out
                && member.qualifiers.offset.is_some()
                && (!holds_matrices || member.qualifiers.stride.is_some());
            info.depth = info.depth.max(inner.depth + 1);
            info.parts = info.parts.saturating_add(inner.parts);
            self.members[index] = member;
        }
        info.extents = PerLayout::new(|layout| info.extents[layout].close(layout));
        Ok(info)
    }

    pub fn declared_size(&self, member: &Member) -> u32 {
        let info = &self[member.ty];
        match (info.kind, member.qualifiers.stride) {
            (Kind::Matrix, Some(stride)) if member.qualifiers.row_major => {
                stride.saturating_mul(self[info.element].length)
            }
            (Kind::Matrix, Some(stride)) => stride.saturating_mul(info.length),
            _ => info.extents[Layout::Declared].size,
        }
    }
}
