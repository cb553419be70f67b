//! Where the parts of a composite lie.

use super::types::{Kind, MAX_DEPTH, TypeId, Types};
use crate::error::{Result, limit, malformed, require};
use crate::ir::{Cache, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// Counts scalars, with no gaps: values, variables, inputs and outputs.
    Scalars,
    /// Counts attribute words, with each vector at the start of a location.
    Locations,
    /// Bytes of private or workgroup memory.
    Packed,
    /// Bytes, by OpenGL's rules for uniform blocks.
    Std140,
    /// Bytes, with each scalar and vector at the start of a register of 16.
    Vectors,
    /// Bytes, as each member's and array's qualifiers say.
    Declared,
}

impl Layout {
    pub fn is_of_a_buffer(self) -> bool {
        matches!(self, Self::Std140 | Self::Vectors | Self::Declared)
    }
}

#[derive(Clone, Copy)]
pub struct PerLayout<T>([T; 6]);

impl<T> PerLayout<T> {
    #[inline]
    pub fn new(mut item: impl FnMut(Layout) -> T) -> Self {
        use Layout::{Declared, Locations, Packed, Scalars, Std140, Vectors};
        Self([
            item(Scalars),
            item(Locations),
            item(Packed),
            item(Std140),
            item(Vectors),
            item(Declared),
        ])
    }
}

impl<T> core::ops::Index<Layout> for PerLayout<T> {
    type Output = T;

    #[inline]
    fn index(&self, layout: Layout) -> &T {
        &self.0[layout as usize]
    }
}

impl<T> core::ops::IndexMut<Layout> for PerLayout<T> {
    #[inline]
    fn index_mut(&mut self, layout: Layout) -> &mut T {
        &mut self.0[layout as usize]
    }
}

/// Sizes saturate.
#[derive(Clone, Copy)]
pub struct Extent {
    pub size: u32,
    /// The distance between components, columns or elements.
    pub stride: u32,
    /// A power of two.
    pub alignment: u32,
}

const STD140_ALIGNMENT: u32 = 16;
pub const WORDS_IN_LOCATION: u32 = 4;

fn aligned(offset: u32, alignment: u32) -> u32 {
    offset.checked_add(alignment - 1).map_or(u32::MAX, |end| end & !(alignment - 1))
}

impl Extent {
    pub const EMPTY: Self = Self { size: 0, stride: 0, alignment: 1 };

    pub fn scalar(layout: Layout, ty: Type) -> Self {
        let words = if ty == Type::B64 { 2 } else { 1 };
        let bytes = if ty.is_narrow() { ty.bytes() } else { 4 * words };
        let (size, alignment) = match layout {
            Layout::Scalars => (1, 1),
            Layout::Locations => (words, WORDS_IN_LOCATION),
            Layout::Vectors => (bytes, STD140_ALIGNMENT),
            _ => (bytes, bytes),
        };
        Self { size, stride: 0, alignment }
    }

    pub fn vector(self, layout: Layout, length: u32) -> Self {
        let alignment = match layout {
            Layout::Std140 => self.size * length.next_power_of_two(),
            // Wide accesses need this, and three components are not worth the padding.
            Layout::Packed if length != 3 => (self.size * length).min(16),
            _ => self.alignment,
        };
        Self { size: self.size * length, stride: self.size, alignment }
    }

    pub fn array(self, layout: Layout, length: u32) -> Self {
        let Self { size: stride, alignment, .. } = self.close(layout);
        Self { size: stride.saturating_mul(length), stride, alignment }
    }

    /// Adds a member to a struct, and gives its offset.
    pub fn append(&mut self, member: Self) -> u32 {
        let offset = aligned(self.size, member.alignment);
        self.size = offset.saturating_add(member.size);
        self.alignment = self.alignment.max(member.alignment);
        offset
    }

    /// Sizes saturate, so a block past this has wrong offsets.
    pub fn check_block(self) -> Result<()> {
        require(self.size < u32::MAX, limit!("bytes in a block", u32::MAX - 1))
    }

    /// Pads a struct or an element, so that another can follow.
    pub fn close(self, layout: Layout) -> Self {
        let least = if layout == Layout::Std140 { STD140_ALIGNMENT } else { 1 };
        let alignment = self.alignment.max(least);
        Self { size: aligned(self.size, alignment), alignment, ..self }
    }
}

/// A part of a variable or a value.
#[derive(Clone, Copy)]
pub struct Position {
    pub ty: TypeId,
    pub offset: u32,
    /// A member's decorations hold for the matrices inside it.
    matrix_stride: u32,
    row_major: bool,
    pub layout: Layout,
    pub cache: Cache,
}

impl Position {
    pub fn new(ty: TypeId, layout: Layout) -> Self {
        Self { ty, offset: 0, matrix_stride: 0, row_major: false, layout, cache: Cache::Cached }
    }

    /// The distance between the parts of anything but a struct.
    #[inline]
    pub fn stride(&self, types: &Types) -> u32 {
        let info = &types[self.ty];
        match (self.layout, info.kind, self.row_major) {
            (Layout::Declared, Kind::Matrix, false) | (Layout::Declared, Kind::Vector, true) => {
                self.matrix_stride
            }
            (Layout::Declared, Kind::Matrix, true) => info.scalar.bytes(),
            _ => info.extents[self.layout].stride,
        }
    }

    /// Whether it is a column of a row-major matrix, whose type does not say where its components are.
    #[cfg(feature = "spirv")]
    pub fn is_strided(&self, types: &Types) -> bool {
        self.row_major && types[self.ty].kind == Kind::Vector
    }

    /// Only a struct's index is checked.
    #[inline]
    pub fn part(self, types: &Types, index: u32) -> Result<Self> {
        let info = &types[self.ty];
        match info.kind {
            Kind::Struct => {
                let member = types.members_of(self.ty).get(index as usize);
                let member = member.ok_or_else(|| malformed!("a member does not exist"))?;
                let qualifiers = &member.qualifiers;
                Ok(Self {
                    ty: member.ty,
                    offset: self.offset.wrapping_add(member.offsets[self.layout]),
                    matrix_stride: qualifiers.stride.unwrap_or(0),
                    row_major: qualifiers.row_major,
                    layout: self.layout,
                    cache: match self.cache {
                        Cache::Constant | Cache::Volatile => self.cache,
                        _ => qualifiers.cache.unwrap_or(self.cache),
                    },
                })
            }
            Kind::Empty | Kind::Pointer | Kind::Scalar => {
                Err(malformed!("an index into something that is not a composite"))
            }
            _ => {
                let offset = self.offset.wrapping_add(index.wrapping_mul(self.stride(types)));
                Ok(Self { ty: info.element, offset, ..self })
            }
        }
    }

    /// Whether it is one piece of memory: a scalar, or a bindless handle in a buffer.
    #[inline]
    fn is_leaf(&self, types: &Types) -> bool {
        match types[self.ty].kind {
            Kind::Scalar => true,
            Kind::Opaque(_) => self.layout.is_of_a_buffer(),
            _ => false,
        }
    }
}

/// A walk over the leaves of a position, in order.
pub struct Leaves {
    /// Each composite under way, with the index of its next part.
    open: heapless::Vec<(Position, u32), MAX_DEPTH>,
    start: Option<Position>,
    /// Nearly all leaves are components of a vector, which are simply counted off.
    next_leaf: Position,
    leaves_left: u32,
    stride: u32,
}

impl Leaves {
    #[inline]
    pub fn new(start: Position) -> Self {
        let open = heapless::Vec::new();
        Self { open, start: Some(start), next_leaf: start, leaves_left: 0, stride: 0 }
    }

    #[inline]
    pub fn next(&mut self, types: &Types) -> Option<Position> {
        if self.leaves_left == 0 {
            if self.start.is_none() && self.open.is_empty() {
                return None;
            }
            self.find_leaves(types)?;
        }
        let leaf = self.next_leaf;
        self.next_leaf.offset = leaf.offset.wrapping_add(self.stride);
        self.leaves_left -= 1;
        Some(leaf)
    }

    /// How many more components the latest leaf's vector has, if they lie `stride` apart.
    pub fn next_in_line(&self, stride: u32) -> u32 {
        if self.stride == stride { self.leaves_left } else { 0 }
    }

    fn find_leaves(&mut self, types: &Types) -> Option<()> {
        let mut position = self.start.take();
        loop {
            match position {
                Some(leaf) if leaf.is_leaf(types) => {
                    (self.next_leaf, self.leaves_left) = (leaf, 1);
                    return Some(());
                }
                Some(vector) if types[vector.ty].kind == Kind::Vector => {
                    self.next_leaf = Position { ty: types[vector.ty].element, ..vector };
                    (self.leaves_left, self.stride) =
                        (types[vector.ty].length, vector.stride(types));
                    return Some(());
                }
                Some(composite) => self.open.push((composite, 0)).ok()?,
                None => {}
            }
            let (composite, index) = self.open.last_mut()?;
            if *index < types[composite.ty].length {
                position = composite.part(types, *index).ok();
                *index += 1;
            } else {
                position = None;
                self.open.pop();
            }
        }
    }
}
