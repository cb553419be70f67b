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

impl Member {
    /// [`Types::structure`] gives it its offsets.
    pub fn new(ty: TypeId) -> Self {
        Self { ty, offsets: PerLayout([0; _]), qualifiers: Qualifiers::default() }
    }
}

#[repr(C)]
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
    pub const fn bare(kind: Kind) -> Self {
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
            element: TypeId::WORD,
            innermost: TypeId::WORD,
            length: 0,
            first_member: 0,
            parts: 1,
            shape: 0,
            extents: PerLayout([Extent::EMPTY; _]),
            name: None,
        }
    }

    pub fn scalar(scalar: Type, is_float: bool) -> Self {
        let mut info = Self::bare(Kind::Scalar);
        (info.scalar, info.is_float) = (scalar, is_float);
        info.scalar_sizes = if scalar == Type::Bool { 4 } else { scalar.bytes() as u8 };
        for &layout in &Layout::ALL {
            info.extents[layout] = Extent::scalar(layout, scalar);
        }
        info
    }

    /// `handle` is the type of a bindless handle in a buffer.
    pub fn opaque(opaque: Opaque, handle: Type) -> Self {
        let mut info = Self::scalar(Type::B32, false);
        info.length = if matches!(opaque, Opaque::Combined(_)) { 4 } else { 2 };
        (info.kind, info.scalar) = (Kind::Opaque(opaque), Type::Void);
        (info.has_opaque, info.parts) = (true, info.length + 1);
        for &layout in &Layout::ALL {
            info.extents[layout] = match layout.is_of_a_buffer() {
                true => Extent::scalar(layout, handle),
                false => info.extents[layout].vector(layout, info.length),
            };
        }
        info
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

    fn check_as_part(&self) -> Result<()> {
        match self.kind {
            Kind::Empty => Err(malformed!("a composite holds a type without values")),
            Kind::Pointer => Err(unsupported!("a pointer inside a composite")),
            _ => Ok(()),
        }
    }
}

/// Takes one more word into a [shape](TypeInfo::shape).
pub fn mix(hash: u32, word: u32) -> u32 {
    (hash.rotate_left(13) ^ word).wrapping_mul(0x9e37_79b1)
}

impl<'f> Types<'f> {
    /// `infos` and `members` are guesses at how many there will be.
    pub fn new(arena: Arena<'f>, infos: usize, members: usize) -> Result<Self> {
        let (infos, members) =
            (List::with_capacity(arena, infos), List::with_capacity(arena, members));
        let mut types = Self { infos, members };
        types.add(&TypeInfo::scalar(Type::B32, false))?;
        Ok(types)
    }

    pub fn add(&mut self, info: &TypeInfo) -> Result<TypeId> {
        if usize::from(info.depth) >= MAX_DEPTH - 1 {
            return Err(limit!("levels of nested types", MAX_DEPTH as u32 - 2));
        }
        let ty = TypeId::new(self.infos.len());
        self.infos.push(*info)?;
        if info.kind != Kind::Array {
            self.infos[ty].innermost = ty;
        }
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
        mix(mix(mix(1, tag), inner), info.length)
    }

    /// A struct's members, and otherwise none.
    pub fn members_of(&self, ty: TypeId) -> &[Member] {
        let info = &self[ty];
        let count = if info.kind == Kind::Struct { info.length } else { 0 };
        &self.members[info.first_member as usize..][..count as usize]
    }

    fn repeated(&self, kind: Kind, element: TypeId, length: u32) -> TypeInfo {
        let mut info = self[element];
        (info.kind, info.element, info.length) = (kind, element, length);
        (info.parts, info.depth) =
            (info.parts.saturating_mul(length).saturating_add(1), info.depth + 1);
        for &layout in &Layout::ALL {
            let extent = &mut info.extents[layout];
            *extent = match kind {
                Kind::Vector => extent.vector(layout, length),
                _ => extent.array(layout, length),
            };
        }
        info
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
        let (depth, count) = self.arrays(ty);
        ValueType { scalar, rows, columns, elements: if depth == 0 { 0 } else { count } }
    }

    /// How many arrays deep a type is, and how many elements they have in all.
    pub fn arrays(&self, ty: TypeId) -> (u8, u32) {
        let (mut info, mut depth, mut count) = (&self[ty], 0, 1u32);
        while info.kind == Kind::Array {
            (info, depth, count) =
                (&self[info.element], depth + 1, count.saturating_mul(info.length));
        }
        (depth, count)
    }

    pub fn vector(&self, component: TypeId, length: u32) -> Result<TypeInfo> {
        let inner = &self[component];
        if inner.kind != Kind::Scalar || !(2..=4).contains(&length) {
            return Err(malformed!("a vector needs two to four scalars"));
        }
        Ok(self.repeated(Kind::Vector, component, length))
    }

    pub fn matrix(&self, column: TypeId, length: u32) -> Result<TypeInfo> {
        let inner = &self[column];
        if inner.kind != Kind::Vector || !inner.is_float || !(2..=4).contains(&length) {
            return Err(malformed!("a matrix needs two to four float vectors"));
        }
        Ok(self.repeated(Kind::Matrix, column, length))
    }

    pub fn array(&self, element: TypeId, length: u32, stride: Option<u32>) -> Result<TypeInfo> {
        self[element].check_as_part()?;
        let mut info = self.repeated(Kind::Array, element, length);
        (info.scalar, info.has_array) = (Type::Void, true);
        match stride {
            Some(stride) => {
                let size = stride.saturating_mul(length);
                info.extents[Layout::Declared] = Extent { size, stride, alignment: 1 }
            }
            None => info.is_laid_out = false,
        }
        if length == 0 {
            info.extents[Layout::Scalars].size = u32::MAX;
        }
        Ok(info)
    }

    /// The struct of all members from `first` on, whose offsets it sets.
    pub fn structure(&mut self, first: usize) -> Result<TypeInfo> {
        let mut info = TypeInfo::bare(Kind::Struct);
        (info.first_member, info.length) = (first as u32, (self.members.len() - first) as u32);
        let mut declared_size = 0;
        for index in first..self.members.len() {
            let Member { ty, offsets, qualifiers } = &mut self.members[index];
            let inner = &self.infos[*ty];
            inner.check_as_part()?;
            let holds_matrices = self.infos[inner.innermost].kind == Kind::Matrix;
            qualifiers.row_major &= holds_matrices;
            for &layout in &Layout::ALL {
                offsets[layout] = info.extents[layout].append(inner.extents[layout]);
            }
            let offset = qualifiers.offset.unwrap_or(0);
            offsets[Layout::Declared] = offset;
            info.has_array |= inner.has_array;
            info.has_opaque |= inner.has_opaque;
            info.scalar_sizes |= inner.scalar_sizes;
            info.is_laid_out &= inner.is_laid_out
                && qualifiers.offset.is_some()
                && (!holds_matrices || qualifiers.stride.is_some());
            info.depth = info.depth.max(inner.depth + 1);
            info.parts = info.parts.saturating_add(inner.parts);
            let end = offset.saturating_add(self.declared_size(&self.members[index]));
            declared_size = declared_size.max(end);
        }
        info.extents[Layout::Declared] = Extent { size: declared_size, ..Extent::EMPTY };
        for &layout in &Layout::ALL {
            info.extents[layout] = info.extents[layout].close(layout);
        }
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
