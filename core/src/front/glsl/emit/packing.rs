//! The sizes and alignments of a block's members.

use crate::error::{Result, malformed, require};
use crate::front::glsl::layouts::Packing;
use crate::front::glsl::ty::Ty;
use crate::front::shared::layout::{self as shared, Extent};

impl Packing {
    /// std430 aligns vectors as std140 does.
    fn for_vectors(self) -> shared::Layout {
        if self == Self::Scalar { shared::Layout::Declared } else { shared::Layout::Std140 }
    }

    /// Only std140 pads arrays and structs.
    fn for_aggregates(self) -> shared::Layout {
        if self == Self::Std140 { shared::Layout::Std140 } else { shared::Layout::Declared }
    }

    /// A matrix is an array of its columns, or of its rows.
    pub(super) fn numeric(self, ty: Ty, row_major: bool) -> Extent {
        let layout = self.for_vectors();
        let (length, count) = match row_major && ty.is_matrix() {
            true => (ty.columns(), ty.rows()),
            false => (ty.rows(), ty.columns()),
        };
        let vector = Extent::scalar(layout, ty.base().width()).vector(layout, length);
        if ty.is_matrix() { self.array(vector, count) } else { vector }
    }

    pub(super) fn array(self, element: Extent, length: u32) -> Extent {
        element.array(self.for_aggregates(), length)
    }

    pub(super) fn close(self, members: Extent) -> Extent {
        members.close(self.for_aggregates())
    }
}

/// Adds a member to a block as its `offset` and `align` say, and gives its offset.
pub fn place(
    block: &mut Extent,
    member: Extent,
    offset: Option<u32>,
    align: u32,
    any_order: bool,
) -> Result<u32> {
    if let Some(offset) = offset {
        require(offset.is_multiple_of(member.alignment), malformed!("the offset is not aligned"))?;
        require(
            offset >= block.size || any_order,
            malformed!("the offset is before the end of the previous member"),
        )?;
        block.size = offset;
    }
    let alignment = member.alignment.max(align);
    let offset = block.append(Extent { alignment, ..member });
    block.check_block().map(|()| offset)
}
