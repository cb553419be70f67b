//! Storage images, and the instructions that take either an image or a texture.

use spirv::Op as Spv;

use super::Translator;
use super::ids::Operation;
use super::texture::Extras;
use super::words::Words;
use crate::error::{Result, unsupported};
use crate::front::shared::image::{Query, Texel};
use crate::front::shared::pointer::Pointer;
use crate::front::shared::types::{ImageClass, ImageType, Kind, Opaque};
use crate::front::shared::wrong_type;
use crate::ir::{Cache, ImageOp, Type};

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
        let position = self.components(position, Type::B32)?;
        let sample = match image.shape.multisampled {
            true => Some(self.index(sample.ok_or_else(wrong_type)?)?),
            false => None,
        };
        self.draft.push_texel(image, descriptor, &position, sample)
    }

    /// `operands` are the image and the coordinates, and `extras` start at the mask.
    fn texel(&mut self, operands: Words, extras: Words) -> Result<Texel> {
        let ((image, descriptor), extras) = (self.image(operands.get(0)?)?, Extras::parse(extras)?);
        if extras.moves_texels() {
            return Err(unsupported!("a level or an offset on a storage image"));
        }
        let start = self.push_texel(image, descriptor, operands.get(1)?, extras.sample)?;
        let mut texel = self.draft.texel_at(image, start)?;
        if texel.cache != Cache::Volatile {
            texel.cache = extras.cache.unwrap_or(texel.cache);
        }
        Ok(texel)
    }

    /// `OpImageRead` and `OpImageFetch`
    pub fn read_image(&mut self, operation: Operation) -> Result<()> {
        let (image, start) = self.image(operation.operands.get(0)?)?;
        if image.class != ImageClass::Storage {
            return self.fetch(operation, image, start);
        }
        let texel = self.texel(operation.operands, operation.operands.skip(2))?;
        let vector = self.draft.access_texel(texel, ImageOp::Load, &[])?;
        self.define_extracted(operation, vector, 4)
    }

    pub fn write_image(&mut self, operands: Words) -> Result<()> {
        let texel = self.texel(operands, operands.skip(3))?;
        let data = self.components(operands.get(2)?, Type::B32)?;
        self.draft.access_texel(texel, ImageOp::Store, &data).map(drop)
    }

    pub fn texel_pointer(&mut self, operation: Operation) -> Result<()> {
        let operands = operation.operands;
        let loaded = self.load(self.pointer(operands.get(0)?)?)?;
        let Kind::Opaque(Opaque::Image(image)) = self.draft.types[loaded.ty].kind else {
            return Err(wrong_type());
        };
        let start = self.push_texel(image, loaded.start, operands.get(1)?, operands.optional(2))?;
        self.define_pointer(operation.id, Pointer::to_texel(image, start))
    }

    pub fn query_image(&mut self, op: Spv, operation: Operation) -> Result<()> {
        let (image, start) = self.image(operation.operands.get(0)?)?;
        let query = match op {
            Spv::ImageQuerySamples => Query::Samples,
            Spv::ImageQueryLevels => Query::Levels,
            Spv::ImageQuerySize => Query::Size(None),
            _ => Query::Size(Some(self.index(operation.operands.get(1)?)?)),
        };
        let answer = self.draft.query(image, start, query)?;
        let wanted = answer.get(..self.draft.types[operation.ty].scalars() as usize);
        self.define_values(operation, wanted.ok_or_else(wrong_type)?)
    }
}
