//! Uniforms outside blocks: numbers, samplers, images and atomic counters.

use crate::error::{Result, malformed, require, unsupported};
use crate::front::glsl::language::Feature;
use crate::front::glsl::layouts::LayoutKind;
use crate::front::glsl::qualifiers::{Declarator, Qualifiers, Words};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::ty::{Base, OpaqueClass, Ty};
use crate::front::glsl::types::Holds;
use crate::interface::Channel;
use crate::interface::{ImageFormat, Stage};

const COUNTER_BYTES: u32 = 4;
/// `gl_MaxAtomicCounterBindings`
pub const COUNTER_BINDINGS: usize = 8;

fn is_in_es(format: ImageFormat) -> bool {
    use ImageFormat::*;
    matches!(
        format,
        Rgba32f
            | Rgba16f
            | Rgba8
            | Rgba8Snorm
            | Rgba32i
            | Rgba16i
            | Rgba8i
            | Rgba32ui
            | Rgba16ui
            | Rgba8ui
    ) || is_one_word(format)
}

pub fn is_one_word(format: ImageFormat) -> bool {
    matches!(format, ImageFormat::R32f | ImageFormat::R32i | ImageFormat::R32ui)
}

impl Reader<'_, '_, '_> {
    pub fn check_uniform(&mut self, uniform: &mut Declarator) -> Result<()> {
        let (holds, inner) = (self.types.holds(uniform.ty), self.types.innermost(uniform.ty));
        let is_loose = self.is_vulkan() && !holds.has(Holds::HANDLE);
        require(!is_loose, malformed!("in Vulkan's GLSL this must be in a block"))?;
        if inner == Ty::COUNTER {
            return self.place_counter(&mut uniform.qualifiers, self.types.scalars(uniform.ty));
        }
        if inner.is_of(OpaqueClass::Subpass) {
            let has_index = self.has_layout(uniform.qualifiers, LayoutKind::InputAttachment);
            require(
                self.stage() == Stage::Fragment,
                malformed!("this stage has no such variables"),
            )?;
            return require(
                has_index || self.has(Feature::OptionalAttachmentIndex),
                malformed!("it needs an `input_attachment_index`"),
            );
        }
        let mut kind = LayoutKind::BindlessSampler;
        if inner.is_image() {
            self.check_image(uniform)?;
            kind = LayoutKind::BindlessImage;
        }
        let choice =
            |things, default: Option<u32>| holds.has(things).then_some(default.unwrap_or(0));
        let samplers = choice(Holds::SAMPLER, self.settings.bindless_samplers);
        let images = choice(Holds::IMAGE, self.settings.bindless_images);
        let mixed = unsupported!("a struct with both bound and bindless members");
        require(samplers.zip(images).is_none_or(|(first, second)| first == second), mixed)?;
        self.default_layout(&mut uniform.qualifiers, kind.of(samplers.or(images).unwrap_or(0)))
    }

    pub fn check_image(&self, image: &Declarator) -> Result<()> {
        let Some(format) = self.image_format(image.qualifiers) else {
            let is_never_read = image.has(Words::WRITE_ONLY) && (!self.is_es() || self.is_vulkan());
            return require(
                is_never_read || self.has(Feature::ImageLoadFormatted),
                malformed!("this image needs a format"),
            );
        };
        if !is_in_es(format) {
            self.require_feature(Feature::ImageFormats)?;
        }
        let base = match format.channel() {
            Channel::Signed => Base::Int,
            Channel::Unsigned => Base::Uint,
            _ => Base::Float,
        };
        let suits = base == self.types.innermost(image.ty).base();
        require(suits, malformed!("the format does not suit the image's type"))?;
        require(
            !self.is_es() || image.has(Words::READ_ONLY | Words::WRITE_ONLY) || is_one_word(format),
            malformed!("with this format it must be `readonly` or `writeonly`"),
        )
    }

    /// Counters with no offset follow the latest of their binding.
    pub fn place_counter(&mut self, qualifiers: &mut Qualifiers, count: u32) -> Result<()> {
        let given = self.layout(*qualifiers, LayoutKind::Offset);
        let binding = self.layout(*qualifiers, LayoutKind::Binding);
        let binding = binding.ok_or(malformed!("an atomic counter needs a binding"))?;
        let next = self.settings.counter_offsets.get_mut(binding as usize);
        let next = next.ok_or(malformed!("the binding is past `gl_MaxAtomicCounterBindings`"))?;
        let offset = given.unwrap_or(*next);
        require(offset.is_multiple_of(COUNTER_BYTES), malformed!("the offset is not aligned"))?;
        *next = offset.saturating_add(count.saturating_mul(COUNTER_BYTES));
        self.set_layout(qualifiers, LayoutKind::Offset.of(offset))
    }
}
