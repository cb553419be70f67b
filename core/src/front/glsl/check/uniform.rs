//! Uniforms outside blocks: numbers, samplers, images and atomic counters.

use crate::error::{Result, malformed, require, unsupported};
use crate::front::glsl::code::Variable;
use crate::front::glsl::language::Feature;
use crate::front::glsl::qualifiers::{Layout, Memory, Qualifiers, layout};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::types::{Base, Contents, Opaque, OpaqueClass, Ty};
use crate::interface::{Channel, ImageFormat, Stage};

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
    pub fn check_uniform(&mut self, variable: &mut Variable) -> Result<()> {
        let (contents, qualifiers) = (self.types.contents(variable.ty), &mut variable.qualifiers);
        if self.language().is_vulkan() {
            require(contents.opaques > 0, malformed!("in Vulkan's GLSL this must be in a block"))?;
        }
        match self.types.innermost(variable.ty) {
            Ty::AtomicCounter => self.place_counter(qualifiers, contents.scalars),
            Ty::Opaque(Opaque { class: OpaqueClass::Subpass, .. }) => {
                let index = layout!(qualifiers.layouts(&self.layouts), InputAttachment);
                require(
                    self.language().stage == Stage::Fragment,
                    malformed!("this stage has no such variables"),
                )?;
                require(
                    index.is_some() || self.has(Feature::OptionalAttachmentIndex),
                    malformed!("it needs an `input_attachment_index`"),
                )
            }
            Ty::Opaque(opaque) if opaque.class == OpaqueClass::Image => {
                self.check_image(opaque, qualifiers)?;
                self.default_to_handle(
                    qualifiers,
                    Layout::BindlessImage(true),
                    self.settings.bindless_images,
                )
            }
            Ty::Opaque(_) => self.default_to_handle(
                qualifiers,
                Layout::BindlessSampler(true),
                self.settings.bindless_samplers,
            ),
            _ => self.default_members_to_handles(contents, qualifiers),
        }
    }

    fn default_members_to_handles(
        &mut self,
        of: Contents,
        qualifiers: &mut Qualifiers,
    ) -> Result<()> {
        let choice = |is_there: bool, default| is_there.then_some(default == Some(true));
        let samplers = choice(of.has_sampler, self.settings.bindless_samplers);
        let images = choice(of.has_image, self.settings.bindless_images);
        let mixed = unsupported!("a struct with both bound and bindless members");
        require(samplers.zip(images).is_none_or(|(first, second)| first == second), mixed)?;
        self.default_to_handle(qualifiers, Layout::BindlessSampler(true), samplers.or(images))
    }

    fn default_to_handle(
        &mut self,
        qualifiers: &mut Qualifiers,
        layout: Layout,
        is_default: Option<bool>,
    ) -> Result<()> {
        if is_default == Some(true) { self.default_layout(qualifiers, layout) } else { Ok(()) }
    }

    /// Only a bindless image can say its format as a member.
    pub fn check_member_image(&mut self, ty: Ty, qualifiers: &Qualifiers) -> Result<()> {
        match self.types.innermost(ty) {
            Ty::Opaque(image)
                if image.class == OpaqueClass::Image && self.has(Feature::Bindless) =>
            {
                self.check_image(image, qualifiers)
            }
            _ => Ok(()),
        }
    }

    fn check_image(&mut self, image: Opaque, qualifiers: &Qualifiers) -> Result<()> {
        let (memory, is_es) = (qualifiers.memory, self.language().is_es());
        let Some(format) = layout!(qualifiers.layouts(&self.layouts), Format) else {
            let is_never_read =
                memory.has(Memory::WRITE_ONLY) && (!is_es || self.language().is_vulkan());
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
        require(base == image.base, malformed!("the format does not suit the image's type"))?;
        let is_one_way = memory.has(Memory::READ_ONLY) || memory.has(Memory::WRITE_ONLY);
        require(
            !is_es || is_one_way || is_one_word(format),
            malformed!("with this format it must be `readonly` or `writeonly`"),
        )
    }

    /// Counters with no offset follow the latest of their binding.
    pub fn place_counter(&mut self, qualifiers: &mut Qualifiers, count: u32) -> Result<()> {
        let layouts = qualifiers.layouts(&self.layouts);
        let binding =
            layout!(layouts, Binding).ok_or(malformed!("an atomic counter needs a binding"))?;
        let next = self.settings.counter_offsets.get_mut(binding as usize);
        let next = next.ok_or(malformed!("the binding is past `gl_MaxAtomicCounterBindings`"))?;
        let offset = layout!(layouts, Offset).unwrap_or(*next);
        require(offset.is_multiple_of(COUNTER_BYTES), malformed!("the offset is not aligned"))?;
        *next = offset.saturating_add(count.saturating_mul(COUNTER_BYTES));
        self.set_layout(qualifiers, Layout::Offset(offset))
    }
}
