//! Textures, samplers and images as values.
//!
//! An IR handle cannot pass through a variable or a phi, but an image in a shader's source can. So it is kept as
//! two ordinary words, and becomes a handle where it is used.

use super::types::{ImageClass, Kind, Opaque, TypeId};
use super::{Draft, fits};
use crate::error::{Result, malformed, unsupported};
use crate::interface::{ResourceId, ResourceKind};
use crate::ir::{Builder, Built, Cache, Op, Type, Value};

/// The sources of a descriptor.
const NEVER_WRITTEN: u32 = 0;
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

impl Draft<'_, '_, '_> {
    /// Puts a value of an opaque type in the pool. A combined one has the descriptor twice.
    pub fn push_descriptor(&mut self, ty: TypeId, descriptor: Descriptor) -> Result<()> {
        fits(matches!(self.types[ty].kind, Kind::Opaque(_)))?;
        for _ in 0..self.types[ty].length / Descriptor::SCALARS {
            self.pool.extend_from_slice(&descriptor.scalars())?;
        }
        Ok(())
    }

    pub fn descriptor_at(&self, start: u32) -> Result<Descriptor> {
        let (source, element) = (self.pool[start as usize], self.pool[start as usize + 1]);
        fits(self.builder.ty(source) == Type::B32 && self.builder.ty(element) == Type::B32)?;
        Ok(Descriptor { source, element })
    }

    /// The resource that a descriptor names, or `None` if it is bindless.
    fn resource_of(&self, descriptor: Descriptor) -> Result<Option<ResourceId>> {
        match self.builder.body().constant(descriptor.source).map(|bits| bits as u32) {
            Some(BINDLESS) => Ok(None),
            Some(NEVER_WRITTEN) if self.habits.bindless.is_some() => Ok(None),
            Some(source) => {
                let index = source.wrapping_sub(FIRST_RESOURCE) as usize;
                match index < self.shader.resources.len() {
                    true => Ok(Some(ResourceId::new(index))),
                    false => Err(malformed!("an image or a sampler is undefined")),
                }
            }
            None if self.habits.bindless.is_some() && !self.habits.binds_descriptors => Ok(None),
            None => Err(unsupported!("choosing between image or sampler variables")),
        }
    }

    /// The handle of the descriptor at `start`, for use as an image, a sampler or both.
    pub fn handle(&mut self, start: u32, used_as: Opaque) -> Result<(Value, Cache)> {
        let descriptor = self.descriptor_at(start)?;
        let Some(id) = self.resource_of(descriptor)? else {
            return Ok((self.builder.emit(Op::Bindless, &[descriptor.element])?, Cache::Coherent));
        };
        let resource = &self.shader.resources[id];
        fits(match used_as {
            Opaque::Sampler => {
                matches!(resource.kind, ResourceKind::Sampler | ResourceKind::SampledTexture)
            }
            Opaque::Image(image) | Opaque::Combined(image) => {
                resource.shape == Some(image.shape)
                    && (resource.kind == ResourceKind::Image)
                        == (image.class == ImageClass::Storage)
                    && (matches!(used_as, Opaque::Image(_))
                        || resource.kind == ResourceKind::SampledTexture)
            }
        })?;
        Ok((self.builder.emit(Op::Resource(id), &[descriptor.element])?, self.caches[id]))
    }

    /// The handle that the descriptor at `start` was made from.
    pub fn bindless_bits(&mut self, start: u32) -> Result<Value> {
        let descriptor = self.descriptor_at(start)?;
        match self.resource_of(descriptor)? {
            Some(id)
                if matches!(
                    self.shader.resources[id].kind,
                    ResourceKind::SampledTexture | ResourceKind::Image
                ) =>
            {
                let handle = self.builder.emit(Op::Resource(id), &[descriptor.element])?;
                Ok(self.builder.emit(Op::HandleBits, &[handle])?)
            }
            Some(_) => Err(unsupported!("the bindless handle of a separate texture or sampler")),
            None => Ok(descriptor.element),
        }
    }
}
