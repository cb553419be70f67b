//! The instructions that make and take apart textures, samplers and images.

use super::Translator;
use super::ids::Operation;
use crate::error::Result;
use crate::front::shared::descriptor::Descriptor;
use crate::front::shared::math::common::resize;
use crate::front::shared::types::{Kind, Opaque};
use crate::front::shared::wrong_type;
use crate::ir::Sign;

impl Translator<'_, '_, '_> {
    /// An opaque operand's type, and where its first descriptor is in the pool.
    pub fn opaque(&mut self, id: u32) -> Result<(Opaque, u32)> {
        let operand = self.operand(id)?;
        match self.draft.types[operand.ty].kind {
            Kind::Opaque(opaque) => Ok((opaque, operand.start)),
            _ => Err(wrong_type()),
        }
    }

    /// `OpSampledImage`
    pub fn combine(&mut self, operation: Operation) -> Result<()> {
        let (_, image) = self.opaque(operation.operands.get(0)?)?;
        let (_, sampler) = self.opaque(operation.operands.get(1)?)?;
        let (image, sampler) =
            (self.draft.descriptor_at(image)?, self.draft.descriptor_at(sampler)?);
        self.define_values(operation, [image.scalars(), sampler.scalars()].as_flattened())
    }

    /// `OpImage`
    pub fn separate(&mut self, operation: Operation) -> Result<()> {
        let (_, start) = self.opaque(operation.operands.get(0)?)?;
        self.define_value(operation, start, Descriptor::SCALARS)
    }

    /// Takes an integer of either width, or two words.
    pub fn integer_to_descriptor(&mut self, operation: Operation) -> Result<()> {
        let id = operation.operands.get(0)?;
        let bits = match self.operand(id)?.len {
            1 => self.index(id)?,
            _ => self.words::<2>(id)?[0],
        };
        let (start, descriptor) =
            (self.draft.pool_end(), Descriptor::bindless(&mut self.draft.builder, bits)?);
        self.draft.push_descriptor(operation.ty, descriptor)?;
        self.define_pooled(operation, start)
    }

    pub fn descriptor_to_integer(&mut self, operation: Operation) -> Result<()> {
        let (_, start) = self.opaque(operation.operands.get(0)?)?;
        let bits = self.draft.bindless_bits(start)?;
        let info = &self.draft.types[operation.ty];
        let bits = resize(&mut self.draft.builder, bits, info.scalar, Sign::Unsigned)?;
        let both = [bits, self.draft.builder.u32(0)?];
        self.define_values(operation, &both[..if info.kind == Kind::Vector { 2 } else { 1 }])
    }
}
