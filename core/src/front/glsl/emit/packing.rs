//! The sizes and alignments of a block's members.

use crate::error::{Result, malformed, require};
use crate::front::glsl::qualifiers::{Layout, Packing, layout};
use crate::front::glsl::types::Numeric;
use crate::front::shared::layout::Extent;

const VEC4_BYTES: u32 = 16;

impl Packing {
    fn vector(self, bytes: u32, length: u8) -> Extent {
        let alignment =
            if self == Self::Scalar { 1 } else { u32::from(length).next_power_of_two() };
        Extent { size: bytes * u32::from(length), stride: bytes, alignment: bytes * alignment }
    }

    /// A matrix is an array of its columns, or of its rows.
    pub(super) fn numeric(
        self,
        Numeric { base, rows, columns }: Numeric,
        row_major: bool,
    ) -> Extent {
        let bytes = base.width().bits().max(32) / 8;
        match (columns, row_major) {
            (1, _) => self.vector(bytes, rows),
            (_, false) => self.array(self.vector(bytes, rows), columns.into()),
            (_, true) => self.array(self.vector(bytes, columns), rows.into()),
        }
    }

    pub(super) fn array(self, element: Extent, length: u32) -> Extent {
        let Extent { size: stride, alignment, .. } = self.close(element);
        Extent { size: stride.saturating_mul(length), stride, alignment }
    }

    /// Pads a struct or an element, so that another can follow.
    pub(super) fn close(self, extent: Extent) -> Extent {
        let alignment = extent.alignment.max(if self == Self::Std140 { VEC4_BYTES } else { 1 });
        Extent {
            size: extent.size.checked_next_multiple_of(alignment).unwrap_or(u32::MAX),
            alignment,
            ..extent
        }
    }
}

/// Adds a member to a block as its `offset` and `align` say, and gives its offset.
pub fn place(
    block: &mut Extent,
    member: Extent,
    layouts: &[Layout],
    align: u32,
    any_order: bool,
) -> Result<u32> {
    if let Some(offset) = layout!(layouts, Offset) {
        require(offset.is_multiple_of(member.alignment), malformed!("the offset is not aligned"))?;
        require(
            offset >= block.size || any_order,
            malformed!("the offset is before the end of the previous member"),
        )?;
        block.size = offset;
    }
    let alignment = member.alignment.max(layout!(layouts, Align).unwrap_or(align));
    let offset = block.append(Extent { alignment, ..member });
    block.check_block().map(|()| offset)
}
