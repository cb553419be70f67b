//! Storage images, and the instructions that take either an image or a texture.

use spirv::Op as Spv;

use super::Translator;
use super::ids::Operation;
use super::texture::Extras;
use super::words::Words;
use crate::error::{Result, unsupported};
use crate::front::shared::descriptor::Descriptor;
use crate::front::shared::layout::{Layout, Position};
use crate::front::shared::lookup::Lookup;
use crate::front::shared::pointer::{Home, Pointer};
use crate::front::shared::types::{ImageClass, ImageType, Kind, Opaque, TypeId};
use crate::front::shared::{fits, wrong_type};
use crate::interface::Shape;
use crate::ir::{Cache, ImageOp, Op, TextureOp, Type, Value};

/// A texel of a storage image.
pub struct Texel {
    shape: Shape,
    pub cache: Cache,
    /// The handle and the coordinates, with room for the data.
    args: heapless::Vec<Value, 9>,
}

impl Translator<'_, '_, '_> {
    /// An image operand's type, and where its descriptor is in the pool.
    fn image(&mut self, id: u32) -> Result<(ImageType, u32)> {
        match self.opaque(id)? {
            (Opaque::Image(image) | Opaque::Combined(image), start) => Ok((image, start)),
            _ => Err(wrong_type()),
        }
    }

    /// Puts a descriptor and a texel's coordinates in the pool, and gives where they start.
    fn push_texel(
        &mut self,
        image: ImageType,
        descriptor: u32,
        position: u32,
        sample: Option<u32>,
    ) -> Result<u32> {
        fits(image.class == ImageClass::Storage)?;
        let count = ImageOp::coordinates(image.shape) - usize::from(image.shape.multisampled);
        let position = self.components(position, Type::B32)?;
        let sample = match image.shape.multisampled {
            true => Some(self.index(sample.ok_or_else(wrong_type)?)?),
            false => None,
        };
        let start = self.draft.pool_end();
        self.draft.pool.extend_from_slice(&self.draft.descriptor_at(descriptor)?.scalars())?;
        self.draft.pool.extend_from_slice(position.get(..count).ok_or_else(wrong_type)?)?;
        self.draft.pool.extend_from_slice(sample.as_slice())?;
        Ok(start)
    }

    /// The texel that `push_texel` put at `start`.
    pub fn texel_at(&mut self, image: ImageType, start: u32) -> Result<Texel> {
        let (handle, cache) = self.draft.handle(start, Opaque::Image(image))?;
        let coordinates = &self.draft.pool[(start + Descriptor::SCALARS) as usize..]
            [..ImageOp::coordinates(image.shape)];
        let args = core::iter::once(handle).chain(coordinates.iter().copied()).collect();
        Ok(Texel { shape: image.shape, cache, args })
    }

    /// `operands` are the image and the coordinates, and `extras` start at the mask.
    fn texel(&mut self, operands: Words, extras: Words) -> Result<Texel> {
        let ((image, descriptor), extras) = (self.image(operands.get(0)?)?, Extras::parse(extras)?);
        if extras.moves_texels() {
            return Err(unsupported!("a level or an offset on a storage image"));
        }
        let start = self.push_texel(image, descriptor, operands.get(1)?, extras.sample)?;
        let mut texel = self.texel_at(image, start)?;
        if texel.cache != Cache::Volatile {
            texel.cache = extras.cache.unwrap_or(texel.cache);
        }
        Ok(texel)
    }

    /// A store's data are filled up to four components.
    pub fn access_texel(&mut self, mut texel: Texel, op: ImageOp, data: &[Value]) -> Result<Value> {
        fits(
            data.len() <= 4 && data.iter().all(|&value| self.draft.builder.ty(value) == Type::B32),
        )?;
        texel.args.extend(data.iter().copied());
        if op == ImageOp::Store {
            texel.args.extend(core::iter::repeat_n(self.draft.builder.u32(0)?, 4 - data.len()));
        }
        Ok(self
            .draft
            .builder
            .emit(Op::Image { op, shape: texel.shape, cache: texel.cache }, &texel.args)?)
    }

    /// `OpImageRead` and `OpImageFetch`
    pub fn read_image(&mut self, operation: Operation) -> Result<()> {
        let (image, start) = self.image(operation.operands.get(0)?)?;
        if image.class != ImageClass::Storage {
            let (handle, _) = self.draft.handle(start, Opaque::Image(image))?;
            return self.fetch(operation, image, handle);
        }
        let texel = self.texel(operation.operands, operation.operands.skip(2))?;
        let vector = self.access_texel(texel, ImageOp::Load, &[])?;
        self.define_extracted(operation, vector, 4)
    }

    pub fn write_image(&mut self, operands: Words) -> Result<()> {
        let texel = self.texel(operands, operands.skip(3))?;
        let data = self.components(operands.get(2)?, Type::B32)?;
        self.access_texel(texel, ImageOp::Store, &data).map(drop)
    }

    pub fn texel_pointer(&mut self, operation: Operation) -> Result<()> {
        let operands = operation.operands;
        let loaded = self.load(self.pointer(operands.get(0)?)?)?;
        let Kind::Opaque(Opaque::Image(image)) = self.draft.types[loaded.ty].kind else {
            return Err(wrong_type());
        };
        let start = self.push_texel(image, loaded.start, operands.get(1)?, operands.optional(2))?;
        let position = Position::new(TypeId::WORD, Layout::Packed);
        self.define_pointer(operation.id, Pointer::new(Home::Texel { image, start }, position))
    }

    pub fn query_image(&mut self, op: Spv, operation: Operation) -> Result<()> {
        let (image @ ImageType { shape, class, .. }, start) =
            self.image(operation.operands.get(0)?)?;
        let (handle, cache) = self.draft.handle(start, Opaque::Image(image))?;
        if class == ImageClass::Storage {
            let mut ask = |op| self.draft.builder.emit(Op::Image { op, shape, cache }, &[handle]);
            let answer = match op {
                Spv::ImageQuerySamples => ask(ImageOp::Samples)?,
                Spv::ImageQueryLevels => self.draft.builder.u32(1)?,
                _ => {
                    let size = ask(ImageOp::Size)?;
                    return self.define_extracted(operation, size, shape.sizes());
                }
            };
            return self.define_values(operation, &[answer]);
        }
        let (query, level) = match op {
            Spv::ImageQuerySamples => (TextureOp::Samples, None),
            Spv::ImageQueryLevels => (TextureOp::Levels, None),
            Spv::ImageQuerySize => (TextureOp::Size, Some(self.draft.builder.u32(0)?)),
            _ => (TextureOp::Size, Some(self.index(operation.operands.get(1)?)?)),
        };
        let mut lookup = Lookup::new(query, shape, [handle; 2]);
        lookup.level = level;
        self.look_up(operation, &lookup)
    }
}
