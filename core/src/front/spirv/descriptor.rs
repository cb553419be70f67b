//! Textures, samplers and images as values.
//!
//! An IR handle cannot pass through a variable or a phi, but a SPIR-V image can. So it is kept as
//! two ordinary words, and becomes a handle where it is used.

use super::Translator;
use super::ids::{Operation, require, wrong_type};
use super::types::{ImageClass, Kind, Opaque, TypeId};
use crate::error::{Result, malformed, unsupported};
use crate::front::shared::math::common::resize;
use crate::interface::{ResourceId, ResourceKind};
use crate::ir::{Builder, Built, Cache, Op, Sign, Type, Value};

/// The sources of a descriptor. 0 is left for a variable that was never written.
const BINDLESS: u32 = 1;
const FIRST_RESOURCE: u32 = 2;

#[derive(Clone, Copy)]
pub struct Descriptor {
    source: Value,
    /// The element of an array of resources, or a bindless handle's bits.
    element: Value,
}

impl Descriptor {
    pub const SCALARS: u32 = 2;

    pub fn bound(b: &mut Builder, resource: ResourceId, element: Value) -> Built<Self> {
        Ok(Self { source: b.u32(FIRST_RESOURCE + resource.index() as u32)?, element })
    }

    pub fn bindless(b: &mut Builder, bits: Value) -> Built<Self> {
        Ok(Self { source: b.u32(BINDLESS)?, element: bits })
    }

    pub fn scalars(self) -> [Value; 2] {
        [self.source, self.element]
    }
}

impl Translator<'_, '_, '_> {
    /// Puts a value of an opaque type in the pool. A combined one has the descriptor twice.
    pub fn push_descriptor(&mut self, ty: TypeId, descriptor: Descriptor) -> Result<()> {
        require(matches!(self.types[ty].kind, Kind::Opaque(_)))?;
        for _ in 0..self.types[ty].length / Descriptor::SCALARS {
            self.pool.extend_from_slice(&descriptor.scalars())?;
        }
        Ok(())
    }

    pub fn descriptor_at(&self, start: u32) -> Result<Descriptor> {
        let (source, element) = (self.pool[start as usize], self.pool[start as usize + 1]);
        require(self.builder.ty(source) == Type::B32 && self.builder.ty(element) == Type::B32)?;
        Ok(Descriptor { source, element })
    }

    /// An opaque operand's type, and where its first descriptor is in the pool.
    pub fn opaque(&mut self, id: u32) -> Result<(Opaque, u32)> {
        let operand = self.operand(id)?;
        match self.types[operand.ty].kind {
            Kind::Opaque(opaque) => Ok((opaque, operand.start)),
            _ => Err(wrong_type()),
        }
    }

    /// The resource that a descriptor names, or `None` if it is bindless.
    fn resource_of(&self, descriptor: Descriptor) -> Result<Option<ResourceId>> {
        match self.builder.body().constant(descriptor.source).map(|bits| bits as u32) {
            Some(BINDLESS) => Ok(None),
            Some(source) => {
                let index = source.wrapping_sub(FIRST_RESOURCE) as usize;
                match index < self.shader.resources.len() {
                    true => Ok(Some(ResourceId::new(index))),
                    false => Err(malformed!("an image or a sampler is undefined")),
                }
            }
            None if self.features.bindless.is_some() && !self.features.binds_descriptors => {
                Ok(None)
            }
            None => Err(unsupported!("choosing between image or sampler variables")),
        }
    }

    /// The handle of the descriptor at `start`, for use as an image or a sampler.
    pub fn handle(&mut self, start: u32, used_as: Opaque) -> Result<(Value, Cache)> {
        let descriptor = self.descriptor_at(start)?;
        let Some(id) = self.resource_of(descriptor)? else {
            return Ok((self.builder.emit(Op::Bindless, &[descriptor.element])?, Cache::Coherent));
        };
        let resource = &self.shader.resources[id];
        require(match used_as {
            Opaque::Sampler => {
                matches!(resource.kind, ResourceKind::Sampler | ResourceKind::SampledTexture)
            }
            Opaque::Image(image) | Opaque::Combined(image) => {
                resource.shape == Some(image.shape)
                    && (resource.kind == ResourceKind::Image)
                        == (image.class == ImageClass::Storage)
            }
        })?;
        Ok((self.builder.emit(Op::Resource(id), &[descriptor.element])?, self.caches[id]))
    }

    /// `OpSampledImage`
    pub fn combine(&mut self, operation: Operation) -> Result<()> {
        let (_, image) = self.opaque(operation.operands.get(0)?)?;
        let (_, sampler) = self.opaque(operation.operands.get(1)?)?;
        let (image, sampler) = (self.descriptor_at(image)?, self.descriptor_at(sampler)?);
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
        let (start, descriptor) = (self.pool_end(), Descriptor::bindless(&mut self.builder, bits)?);
        self.push_descriptor(operation.ty, descriptor)?;
        self.define_pooled(operation, start)
    }

    pub fn descriptor_to_integer(&mut self, operation: Operation) -> Result<()> {
        let (_, start) = self.opaque(operation.operands.get(0)?)?;
        let descriptor = self.descriptor_at(start)?;
        if self.resource_of(descriptor)?.is_some() {
            return Err(unsupported!("the bindless handle of a bound image or sampler"));
        }
        let info = &self.types[operation.ty];
        let bits = resize(&mut self.builder, descriptor.element, info.scalar, Sign::Unsigned)?;
        let both = [bits, self.builder.u32(0)?];
        self.define_values(operation, &both[..if info.kind == Kind::Vector { 2 } else { 1 }])
    }
}
