//! What `xfb_` qualifiers send to transform feedback buffers.

use super::Draft;
use super::globals::{Feedback, Global, Spelling};
use super::ports::Varying;
use super::varyings::Wire;
use crate::error::{Failure, Result, limit, malformed, require, unsupported};
use crate::interface::{Attribute, Capture, FEEDBACK_BUFFERS};
use crate::ir::Type;

const WORD: u32 = 4;
/// The chips capture only whole words.
pub const NARROW_CAPTURE: Failure = unsupported!("transform feedback of 8 or 16 bits");

impl<'s> Draft<'_, '_, 's> {
    /// Lists the captured words of an output.
    #[inline(never)]
    pub(super) fn capture(
        &mut self,
        global: &Global,
        varying: &Varying,
        names: &dyn Spelling,
    ) -> Result<()> {
        if !self.reads_glsl() && !self.habits.captures {
            return Ok(());
        }
        let Some(mut first) = varying.first_slot else { return Ok(()) };
        let end = first + self.types[varying.ty].scalars() as usize;
        let (whole, block) = (global.qualifiers.feedback, self.types[varying.ty].innermost);
        if !varying.is_block {
            return self.capture_slots(first..end, whole, global.name, names).map(drop);
        }
        // Each element of an array of blocks has a buffer of its own.
        let mut element = 0u8;
        while first < end {
            let mut next = whole.offset;
            for index in 0..self.types[block].length as usize {
                let member = &self.types.members_of(block)[index];
                let (own, info) = (member.qualifiers.feedback, &self.types[member.ty]);
                let alignment = info.widest_scalar().max(WORD) as u16;
                let after = next.and_then(|offset| offset.checked_next_multiple_of(alignment));
                let feedback = Feedback {
                    offset: own.offset.or(after),
                    buffer: own.buffer.max(whole.buffer).saturating_add(element),
                    stream: own.stream.max(whole.stream),
                };
                let slots = first..first + info.scalars() as usize;
                first = slots.end;
                let past = self.capture_slots(slots, feedback, member.qualifiers.name, names)?;
                next = whole.offset.and(past);
            }
            element = element.saturating_add(1);
        }
        Ok(())
    }

    /// Gives the offset after them, if they are captured.
    fn capture_slots(
        &mut self,
        slots: core::ops::Range<usize>,
        feedback: Feedback,
        name: Option<super::globals::NameId>,
        names: &dyn Spelling,
    ) -> Result<Option<u16>> {
        let Some(mut offset) = feedback.offset.map(u32::from) else { return Ok(None) };
        let has_feedback = self.request.options.abi.transform_feedback;
        require(has_feedback, unsupported!("transform feedback, which the ABI's driver lacks"))?;
        let (buffer, stream) = (u32::from(feedback.buffer), feedback.stream.into());
        let extent = self.varyings.feedback_extents.get(buffer as usize).copied();
        let mut extent =
            extent.ok_or(limit!("transform feedback buffers", FEEDBACK_BUFFERS as u32))?;
        let (name, earlier) = (self.name(name, names)?, self.shader.captures.len());
        for index in slots {
            let slot = self.varyings.slots[index];
            require(!slot.ty.is_narrow(), NARROW_CAPTURE)?;
            let components = if slot.ty == Type::B64 { 2 } else { 1 };
            offset = offset.next_multiple_of(WORD * components);
            extent.alignment = extent.alignment.max(WORD * components);
            if let Wire::Attribute(first) = slot.wire {
                let goes_on = |last: &Capture| {
                    last.first.offset(last.components) == Some(first)
                        && first.component() > 0
                        && last.offset + WORD * last.components == offset
                };
                match self.shader.captures[earlier..].last_mut() {
                    Some(last) if goes_on(last) => last.components += components,
                    _ => {
                        let capture = Capture::new(name, first, components);
                        self.shader.captures.push(Capture { stream, buffer, offset, ..capture })?
                    }
                }
            } else {
                // A module's block has distances that it never writes, which only take up room.
                let is_idle = slot.wire == Wire::Nothing && !self.reads_glsl();
                require(is_idle, unsupported!("transform feedback of this output"))?;
            }
            offset += WORD * components;
        }
        extent.size = extent.size.max(offset);
        self.varyings.feedback_extents[buffer as usize] = extent;
        let end = u16::try_from(offset);
        end.map(Some).map_err(|_| limit!("bytes in a captured vertex", u16::MAX as u32))
    }

    /// Gives each buffer that has no `xfb_stride` the least that holds its captures.
    pub(super) fn settle_feedback_strides(&mut self) -> Result<()> {
        require(
            self.shader.captures.len() <= Attribute::COUNT,
            limit!("captured outputs", Attribute::COUNT as u32),
        )?;
        let captures = &self.shader.captures[..];
        for (index, first) in captures.iter().enumerate() {
            let end = |it: &Capture| it.offset + WORD * it.components;
            let overlaps = |other: &Capture| {
                first.buffer == other.buffer
                    && first.offset < end(other)
                    && other.offset < end(first)
            };
            let is_alone = !captures[..index].iter().any(overlaps);
            require(is_alone, malformed!("two captured outputs overlap in their buffer"))?;
        }
        let strides = self.shader.modes.feedback_strides.iter_mut();
        for (stride, extent) in strides.zip(&self.varyings.feedback_extents) {
            if *stride == 0 {
                *stride = extent.size.next_multiple_of(extent.alignment);
            }
            require(
                extent.size <= *stride,
                malformed!("a captured output ends past `xfb_stride`"),
            )?;
        }
        Ok(())
    }
}
