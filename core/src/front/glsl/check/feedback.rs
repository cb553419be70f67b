//! Streams and transform feedback.

use super::interface::{CONFLICT, settle};
use crate::error::{Failure, Result, malformed, require};
use crate::front::glsl::code::{Class, Variable};
use crate::front::glsl::qualifiers::{Layout, Qualifiers, layout};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::types::Ty;
use crate::front::shared::NARROW_CAPTURE;
use crate::interface::FEEDBACK_BUFFERS;

const NO_BUFFER: Failure = malformed!("the buffer is past `gl_MaxTransformFeedbackBuffers`");

impl Reader<'_, '_, '_> {
    /// Gives an output the stream and the buffer that are current, unless it names its own.
    pub fn place_feedback(&mut self, output: &mut Variable) -> Result<()> {
        if output.class != Class::Output {
            return Ok(());
        }
        let (stream, buffer) = (self.settings.stream, self.settings.feedback_buffer);
        if stream != 0 {
            self.default_layout(&mut output.qualifiers, Layout::Stream(stream))?;
        }
        if buffer != 0 {
            self.default_layout(&mut output.qualifiers, Layout::XfbBuffer(buffer))?;
        }
        self.check_capture(output.ty, &output.qualifiers)
    }

    /// A member has its block's stream and buffer.
    pub fn place_member_feedback(
        &mut self,
        ty: Ty,
        member: &mut Qualifiers,
        block: &Qualifiers,
    ) -> Result<()> {
        let (own, outer) = (member.layouts(&self.layouts), block.layouts(&self.layouts));
        let (stream, buffer) =
            (layout!(outer, Stream).unwrap_or(0), layout!(outer, XfbBuffer).unwrap_or(0));
        let agrees = layout!(own, Stream).unwrap_or(stream) == stream
            && layout!(own, XfbBuffer).unwrap_or(buffer) == buffer;
        require(agrees, CONFLICT)?;
        for layout in [Layout::Stream(stream), Layout::XfbBuffer(buffer)] {
            if !matches!(layout, Layout::Stream(0) | Layout::XfbBuffer(0)) {
                self.set_layout(member, layout)?;
            }
        }
        self.check_capture(ty, member)
    }

    pub fn check_capture(&mut self, ty: Ty, qualifiers: &Qualifiers) -> Result<()> {
        let (layouts, contents) = (qualifiers.layouts(&self.layouts), self.types.contents(ty));
        let alignment = if contents.has_wide { 8 } else { 4 };
        if let Some(offset) = layout!(layouts, XfbOffset) {
            require(contents.narrow.is_empty(), NARROW_CAPTURE)?;
            require(offset.is_multiple_of(alignment), malformed!("the offset is not aligned"))?;
            require(!contents.has_unsized, super::operand::UNSIZED)?;
        }
        let stride = layout!(layouts, XfbStride).unwrap_or(0);
        require(stride.is_multiple_of(alignment), malformed!("the stride is not aligned"))?;
        self.take_stride(qualifiers, layout!(layouts, XfbBuffer).unwrap_or(0))
    }

    pub fn take_stride(&mut self, qualifiers: &Qualifiers, buffer: u32) -> Result<()> {
        require((buffer as usize) < FEEDBACK_BUFFERS, NO_BUFFER)?;
        let Some(stride) = layout!(qualifiers.layouts(&self.layouts), XfbStride) else {
            return Ok(());
        };
        require(stride.is_multiple_of(4), malformed!("the stride is not aligned"))?;
        settle(&mut self.settings.feedback_strides[buffer as usize], stride)?;
        self.draft.set_feedback_stride(buffer, stride)
    }
}
