//! The texels of storage images, and the questions that either an image or a texture answers.

use super::descriptor::Descriptor;
use super::layout::{Layout, Position};
use super::lookup::{Lookup, extract};
use super::math::linear::{Components, components};
use super::pointer::{Home, Pointer};
use super::types::{ImageClass, ImageType, Opaque, TypeId};
use super::{Draft, fits, wrong_type};
use crate::error::Result;
use crate::interface::Shape;
use crate::ir::{Cache, ImageOp, Op, TextureOp, Type, Value};

/// A texel of a storage image.
pub struct Texel {
    shape: Shape,
    pub cache: Cache,
    handle: Value,
    /// Where they start in the pool.
    coordinates: u32,
}

#[derive(Clone, Copy)]
pub enum Query {
    /// At a level, or else at the first.
    Size(Option<Value>),
    Levels,
    Samples,
}

impl Pointer {
    /// To the texel that [`Draft::push_texel`] put at `start`.
    pub fn to_texel(image: ImageType, start: u32) -> Self {
        Self::new(Home::Texel { image, start }, Position::new(TypeId::WORD, Layout::Packed))
    }
}

impl Draft<'_, '_, '_> {
    /// Puts a descriptor and a texel's coordinates in the pool, and gives where they start.
    pub fn push_texel(
        &mut self,
        image: ImageType,
        descriptor: u32,
        position: &[Value],
        sample: Option<Value>,
    ) -> Result<u32> {
        fits(image.class == ImageClass::Storage && image.shape.multisampled == sample.is_some())?;
        let count = ImageOp::coordinates(image.shape) - usize::from(image.shape.multisampled);
        let start = self.pool_end();
        self.pool.extend_from_slice(&self.descriptor_at(descriptor)?.scalars())?;
        self.pool.extend_from_slice(position.get(..count).ok_or_else(wrong_type)?)?;
        self.pool.extend_from_slice(sample.as_slice())?;
        Ok(start)
    }

    /// The texel that `push_texel` put at `start`.
    pub fn texel_at(&mut self, image: ImageType, start: u32) -> Result<Texel> {
        let (handle, cache) = self.handle(start, Opaque::Image(image))?;
        Ok(Texel { shape: image.shape, cache, handle, coordinates: start + Descriptor::SCALARS })
    }

    /// A store's data are filled up to four components.
    pub fn access_texel(&mut self, texel: Texel, op: ImageOp, data: &[Value]) -> Result<Value> {
        let Texel { shape, cache, handle, coordinates } = texel;
        fits(data.len() <= 4 && data.iter().all(|&value| self.builder.ty(value) == Type::B32))?;
        let (first_datum, mut args) = (1 + ImageOp::coordinates(shape), [self.or_zero(None)?; 9]);
        let count = first_datum + if op == ImageOp::Store { 4 } else { data.len() };
        args[0] = handle;
        args[1..first_datum].copy_from_slice(&self.pool[coordinates as usize..][..first_datum - 1]);
        args[first_datum..][..data.len()].copy_from_slice(data);
        Ok(self.builder.emit(Op::Image { op, shape, cache }, &args[..count])?)
    }

    /// Asks about the image or the texture whose descriptor is at `start`.
    pub fn query(&mut self, image: ImageType, start: u32, query: Query) -> Result<Components> {
        let ((handle, cache), shape) = (self.handle(start, Opaque::Image(image))?, image.shape);
        let b = &mut self.builder;
        if image.class == ImageClass::Storage {
            let mut ask = |op| b.emit(Op::Image { op, shape, cache }, &[handle]);
            return Ok(match query {
                Query::Samples => components(1, |_| ask(ImageOp::Samples)),
                Query::Levels => components(1, |_| b.u32(1)),
                Query::Size(_) => ask(ImageOp::Size).and_then(|all| extract(b, all, shape.sizes())),
            }?);
        }
        let (op, level) = match query {
            Query::Samples => (TextureOp::Samples, None),
            Query::Levels => (TextureOp::Levels, None),
            Query::Size(level) => (TextureOp::Size, Some(level.map_or_else(|| b.u32(0), Ok)?)),
        };
        let mut lookup = Lookup::new(op, shape, [handle; 2]);
        lookup.level = level;
        lookup.components(b)
    }
}
