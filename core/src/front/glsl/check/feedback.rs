//! Streams and transform feedback.

use super::interface::{CONFLICT, settle};
use super::operand::UNSIZED;
use crate::error::{Failure, Result, malformed, require};
use crate::front::glsl::code::{Class, Variable};
use crate::front::glsl::layouts::LayoutKind;
use crate::front::glsl::qualifiers::{Declarator, Qualifiers};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::types::Holds;
use crate::front::shared::NARROW_CAPTURE;
use crate::interface::FEEDBACK_BUFFERS;

const NO_BUFFER: Failure = malformed!("the buffer is past `gl_MaxTransformFeedbackBuffers`");
const ODD_STRIDE: Failure = malformed!("the stride is not aligned");

impl Reader<'_, '_, '_> {
    /// Gives an output the stream and the buffer that are current, unless it names its own.
    pub fn place_feedback(&mut self, output: &mut Variable) -> Result<()> {
        if output.class != Class::Output {
            return Ok(());
        }
        let qualifiers = &mut output.declared.qualifiers;
        self.default_layout(qualifiers, LayoutKind::Stream.of(self.settings.stream))?;
        self.default_layout(qualifiers, LayoutKind::XfbBuffer.of(self.settings.feedback_buffer))?;
        self.check_capture(&output.declared)
    }

    /// A member has its block's stream and buffer.
    pub fn place_member_feedback(
        &mut self,
        member: &mut Declarator,
        block: Qualifiers,
    ) -> Result<()> {
        for &kind in &[LayoutKind::Stream, LayoutKind::XfbBuffer] {
            let outer = self.layout_or_zero(block, kind);
            require(self.layout(member.qualifiers, kind).is_none_or(|own| own == outer), CONFLICT)?;
            self.default_layout(&mut member.qualifiers, kind.of(outer))?;
        }
        self.check_capture(member)
    }

    pub fn check_capture(&mut self, &Declarator { ty, qualifiers, .. }: &Declarator) -> Result<()> {
        let holds = self.types.holds(ty);
        let alignment = if holds.has(Holds::WIDE) { 8 } else { 4 };
        if let Some(offset) = self.layout(qualifiers, LayoutKind::XfbOffset) {
            require(!holds.has(Holds::NARROW), NARROW_CAPTURE)?;
            require(offset.is_multiple_of(alignment), malformed!("the offset is not aligned"))?;
            require(!holds.has(Holds::UNSIZED), UNSIZED)?;
        }
        require(
            self.layout_or_zero(qualifiers, LayoutKind::XfbStride).is_multiple_of(alignment),
            ODD_STRIDE,
        )?;
        self.take_stride(qualifiers, self.layout_or_zero(qualifiers, LayoutKind::XfbBuffer))
    }

    pub fn take_stride(&mut self, qualifiers: Qualifiers, buffer: u32) -> Result<()> {
        require((buffer as usize) < FEEDBACK_BUFFERS, NO_BUFFER)?;
        let Some(stride) = self.layout(qualifiers, LayoutKind::XfbStride) else { return Ok(()) };
        require(stride.is_multiple_of(4), ODD_STRIDE)?;
        settle(&mut self.settings.feedback_strides[buffer as usize], stride)?;
        self.draft.set_feedback_stride(buffer, stride)
    }
}
