//! Storage images, and the instructions that take either an image or a texture.

use spirv::ImageOperands;

use super::Translator;
use super::numbers::op;
use super::operands::Object;
use crate::error::{Result, require, unsupported};
use crate::front::shared::image::Query;
use crate::front::shared::pointer::Pointer;
use crate::front::shared::types::{ImageClass, ImageType, Kind, Opaque};
use crate::front::shared::wrong_type;
use crate::ir::{Cache, ImageOp, Type, Value};

impl Translator<'_, '_, '_> {
    fn image_of(&self, object: Object) -> Result<ImageType> {
        match self.info(object.ty).kind {
            Kind::Opaque(Opaque::Image(image) | Opaque::Combined(image)) => Ok(image),
            _ => Err(wrong_type()),
        }
    }

    /// Puts a descriptor and a texel's coordinates in the pool, and gives where they start. `sample` is
    /// the index of that operand.
    fn push_texel(
        &mut self,
        image: ImageType,
        descriptor: u32,
        sample: Option<u32>,
    ) -> Result<u32> {
        let position = self.vector(1, Type::B32);
        let sample = sample.filter(|_| image.shape.multisampled).map(|index| self.index(index));
        self.draft.push_texel(image, descriptor, &self.copied(position), sample)
    }

    /// Loads a texel, or stores to one if there are `data`.
    fn access_texel(&mut self, object: Object, data: &[Value]) -> Result<Value> {
        let (op, mask) = if data.is_empty() { (ImageOp::Load, 2) } else { (ImageOp::Store, 3) };
        let (image, extras) = (self.image_of(object)?, self.extras(mask));
        require(!extras.moves_texels(), unsupported!("a level or an offset on a storage image"))?;
        let start = self.push_texel(image, object.start, extras.find(ImageOperands::SAMPLE))?;
        let mut texel = self.draft.texel_at(image, start)?;
        if texel.cache != Cache::Volatile {
            texel.cache = extras.cache().unwrap_or(texel.cache);
        }
        self.draft.access_texel(texel, op, data)
    }

    /// `OpImageRead` and `OpImageFetch`
    #[inline(never)]
    pub fn read_image(&mut self) -> Result<()> {
        let object = self.object(0);
        let image = self.image_of(object)?;
        if image.class != ImageClass::Storage {
            return self.fetch(image, object.start);
        }
        let vector = self.access_texel(object, &[])?;
        self.give_extracted(vector, 4)
    }

    pub fn write_image(&mut self) -> Result<()> {
        let (object, data) = (self.object(0), self.vector(2, Type::B32));
        self.access_texel(object, &self.copied(data)).map(drop)
    }

    pub fn texel_pointer(&mut self) -> Result<()> {
        self.point_at(0)?;
        let loaded = self.load()?;
        let image = self.image_of(loaded)?;
        let start = self.push_texel(image, loaded.start, Some(2))?;
        self.pointer = Pointer::to_texel(image, start);
        self.give_pointer()
    }

    pub fn query_image(&mut self, opcode: u32) -> Result<()> {
        let object = self.object(0);
        let query = match opcode {
            op::ImageQuerySamples => Query::Samples,
            op::ImageQueryLevels => Query::Levels,
            op::ImageQuerySize => Query::Size(None),
            _ => Query::Size(Some(self.index(1))),
        };
        let answer = self.draft.query(self.image_of(object)?, object.start, query)?;
        self.give(answer.get(..self.len_of(self.result.ty) as usize).ok_or_else(wrong_type)?)
    }
}
