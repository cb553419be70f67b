//! Where the parts of a composite lie.

use super::types::{Kind, TypeId, Types};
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
    pub const ALL: [Self; 6] =
        [Self::Scalars, Self::Locations, Self::Packed, Self::Std140, Self::Vectors, Self::Declared];

    pub fn is_of_a_buffer(self) -> bool {
        matches!(self, Self::Std140 | Self::Vectors | Self::Declared)
    }
}

#[derive(Clone, Copy)]
pub struct PerLayout<T>(pub [T; Layout::ALL.len()]);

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

    /// Moves to a part. Only a struct's index is checked.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn enter(&mut self, types: &Types, index: u32) -> Result<()> {
        let info = &types[self.ty];
        let (ty, offset) = match info.kind {
            Kind::Struct => {
                require(index < info.length, malformed!("a member does not exist"))?;
                let member = &types.members[(info.first_member + index) as usize];
                let qualifiers = &member.qualifiers;
                (self.matrix_stride, self.row_major) =
                    (qualifiers.stride.unwrap_or(0), qualifiers.row_major);
                if !matches!(self.cache, Cache::Constant | Cache::Volatile) {
                    self.cache = qualifiers.cache.unwrap_or(self.cache);
                }
                (member.ty, member.offsets[self.layout])
            }
            Kind::Empty | Kind::Pointer | Kind::Scalar => {
                return Err(malformed!("an index into something that is not a composite"));
            }
            _ => (info.element, index.wrapping_mul(self.stride(types))),
        };
        (self.ty, self.offset) = (ty, self.offset.wrapping_add(offset));
        Ok(())
    }
}

/// A walk over the leaves of a position, in order. A leaf is one piece of memory: a scalar, or a bindless
/// handle in a buffer.
///
/// Nearly all are components of a vector, which make up one *run*. Each run is found from the top, by the
/// number of its first scalar, so the walk needs no stack.
pub struct Leaves {
    whole: Position,
    /// The scalars in the runs so far.
    passed: u32,
    /// The next leaf of the present run.
    pub leaf: Position,
    left: u32,
    pub stride: u32,
}

impl Leaves {
    #[inline]
    pub fn new(whole: Position) -> Self {
        Self { whole, passed: 0, leaf: whole, left: 0, stride: 0 }
    }

    #[inline]
    pub fn next(&mut self, types: &Types) -> Option<Position> {
        if self.left == 0 {
            self.left = self.next_run(types);
        }
        self.left = self.left.checked_sub(1)?;
        let leaf = self.leaf;
        self.leaf.offset = leaf.offset.wrapping_add(self.stride);
        Some(leaf)
    }

    /// How many more components the latest leaf's vector has, if they lie `stride` apart.
    pub fn next_in_line(&self, stride: u32) -> u32 {
        if self.stride == stride { self.left } else { 0 }
    }

    /// Goes on to the next run, and gives how many leaves it has, or 0 at the end.
    #[inline]
    pub fn next_run(&mut self, types: &Types) -> u32 {
        if self.passed < types[self.whole.ty].scalars() { self.find_run(types) } else { 0 }
    }

    #[inline(never)]
    fn find_run(&mut self, types: &Types) -> u32 {
        let (leaf, mut before) = (&mut self.leaf, self.passed);
        *leaf = self.whole;
        loop {
            let info = &types[leaf.ty];
            let (index, offset) = match info.kind {
                Kind::Struct => {
                    let members = types.members_of(leaf.ty);
                    let index =
                        members.partition_point(|it| it.offsets[Layout::Scalars] <= before) - 1;
                    (index as u32, members[index].offsets[Layout::Scalars])
                }
                Kind::Matrix | Kind::Array => {
                    let each = info.extents[Layout::Scalars].stride;
                    (before / each, before / each * each)
                }
                kind => {
                    self.passed += info.scalars();
                    if kind != Kind::Vector && (info.length == 0 || leaf.layout.is_of_a_buffer()) {
                        return 1;
                    }
                    (self.stride, leaf.ty) = (leaf.stride(types), info.element);
                    return info.length;
                }
            };
            before -= offset;
            if leaf.enter(types, index).is_err() {
                return 0;
            }
        }
    }
}
