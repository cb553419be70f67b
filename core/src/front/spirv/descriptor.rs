//! The instructions that make and take apart textures, samplers and images.

use super::Translator;
use crate::error::Result;
use crate::front::shared::descriptor::Descriptor;
use crate::front::shared::fits;
use crate::front::shared::math::common::resize;
use crate::front::shared::types::Kind;
use crate::ir::{Sign, Type};

impl Translator<'_, '_, '_> {
    /// Where an opaque operand's first descriptor is in the pool.
    fn opaque(&mut self, index: u32) -> Result<u32> {
        let object = self.object(index);
        fits(matches!(self.info(object.ty).kind, Kind::Opaque(_))).map(|()| object.start)
    }

    /// `OpSampledImage`
    pub fn combine(&mut self) -> Result<()> {
        let start = self.draft.pool_end();
        for index in 0..2 {
            let first = self.opaque(index)?;
            let descriptor = self.draft.descriptor_at(first)?;
            self.draft.pool.extend_from_slice(&descriptor.scalars())?;
        }
        self.give_pooled(start)
    }

    /// `OpImage`
    pub fn separate(&mut self) -> Result<()> {
        let start = self.opaque(0)?;
        self.give_run(start, Descriptor::SCALARS)
    }

    /// Takes an integer of either width, or two words.
    pub fn integer_to_descriptor(&mut self) -> Result<()> {
        let words = self.numbers(0);
        fits(words.len == 1 || self.width_at(words.start) == Type::B32)?;
        let bits = if words.len == 1 { self.index(0) } else { self.pooled(words.start) };
        let (start, descriptor) =
            (self.draft.pool_end(), Descriptor::bindless(&mut self.draft.builder, bits)?);
        self.draft.push_descriptor(self.result.ty, descriptor)?;
        self.give_pooled(start)
    }

    pub fn descriptor_to_integer(&mut self) -> Result<()> {
        let start = self.opaque(0)?;
        let (bits, info) = (self.draft.bindless_bits(start)?, self.result_info());
        let (scalar, len) = (info.scalar, if info.kind == Kind::Vector { 2 } else { 1 });
        let both = [resize(&mut self.draft.builder, bits, scalar, Sign::Unsigned)?, self.zero()];
        self.give(&both[..len])
    }
}
