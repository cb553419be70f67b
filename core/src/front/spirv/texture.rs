//! Sampling, gathering and fetching from textures.

use spirv::{ImageOperands, Op as Spv};

use super::Translator;
use super::ids::Operation;
use super::words::Words;
use crate::error::{Result, unsupported};
use crate::front::shared::lookup::{Lookup, extract};
use crate::front::shared::math::linear::Components;
use crate::front::shared::types::{ImageType, Opaque};
use crate::front::shared::{fits, wrong_type};
use crate::interface::{Dimension, Shape, Stage};
use crate::ir::{Cache, Lod, Offsets, TextureOp, Type, Value};

/// An image instruction's optional operands, as ids.
#[derive(Default)]
pub struct Extras {
    bias: Option<u32>,
    lod: Option<u32>,
    gradients: Option<[u32; 2]>,
    offset: Option<u32>,
    four_offsets: Option<u32>,
    pub sample: Option<u32>,
    pub cache: Option<Cache>,
}

impl Extras {
    /// `operands` start at the mask, if there is one.
    pub fn parse(operands: Words) -> Result<Self> {
        let mask = ImageOperands::from_bits(operands.optional(0).unwrap_or(0));
        let mask = mask.filter(|mask| !mask.contains(ImageOperands::MIN_LOD));
        let mask =
            mask.ok_or_else(|| unsupported!("a least level, or an unknown image operand"))?;
        let mut index = 0;
        let mut take = |flags: ImageOperands| {
            index += u32::from(mask.intersects(flags));
            mask.intersects(flags).then(|| operands.get(index)).transpose()
        };
        let (bias, lod) = (take(ImageOperands::BIAS)?, take(ImageOperands::LOD)?);
        let gradients =
            take(ImageOperands::GRAD)?.zip(take(ImageOperands::GRAD)?).map(<[u32; 2]>::from);
        let offset = take(ImageOperands::CONST_OFFSET | ImageOperands::OFFSET)?;
        let (four_offsets, sample) =
            (take(ImageOperands::CONST_OFFSETS)?, take(ImageOperands::SAMPLE)?);
        take(ImageOperands::MAKE_TEXEL_AVAILABLE)?;
        take(ImageOperands::MAKE_TEXEL_VISIBLE)?;
        let four_offsets = four_offsets.or(take(ImageOperands::OFFSETS)?);
        let cache = if mask.contains(ImageOperands::VOLATILE_TEXEL) {
            Some(Cache::Volatile)
        } else {
            mask.contains(ImageOperands::NON_PRIVATE_TEXEL).then_some(Cache::Coherent)
        };
        Ok(Self { bias, lod, gradients, offset, four_offsets, sample, cache })
    }

    pub fn moves_texels(&self) -> bool {
        self.lod.or(self.offset).or(self.four_offsets).is_some()
    }
}

impl Translator<'_, '_, '_> {
    /// Starts an operation on a texture with a sampler.
    fn sampled(&mut self, op: TextureOp, id: u32) -> Result<Lookup> {
        let (Opaque::Combined(image), start) = self.opaque(id)? else { return Err(wrong_type()) };
        self.draft.sampled(op, image, start)
    }

    /// Takes the first `count` components of an operand, and gives the one after them.
    fn leading(&mut self, id: u32, count: usize, into: &mut Components) -> Result<Option<Value>> {
        let all = self.components(id, Type::B32)?;
        let taken = all.get(..count).ok_or_else(wrong_type)?;
        into.extend_from_slice(taken).map_err(|_| wrong_type())?;
        Ok(all.get(count).copied())
    }

    pub fn sample(&mut self, op: Spv, operation: Operation) -> Result<()> {
        use Spv::{
            ImageDrefGather, ImageGather, ImageSampleDrefExplicitLod, ImageSampleDrefImplicitLod,
            ImageSampleProjDrefExplicitLod, ImageSampleProjDrefImplicitLod,
            ImageSampleProjExplicitLod, ImageSampleProjImplicitLod,
        };
        let projects_reference =
            matches!(op, ImageSampleProjDrefImplicitLod | ImageSampleProjDrefExplicitLod);
        let projects = projects_reference
            || matches!(op, ImageSampleProjImplicitLod | ImageSampleProjExplicitLod);
        let compares = projects_reference
            || matches!(
                op,
                ImageSampleDrefImplicitLod | ImageSampleDrefExplicitLod | ImageDrefGather
            );
        let operands = operation.operands;
        let extras =
            Extras::parse(operands.skip(if compares || op == ImageGather { 3 } else { 2 }))?;

        let mut lookup = self.sampled(TextureOp::gather(0), operands.get(0)?)?;
        let last = self.leading(operands.get(1)?, lookup.axes(), &mut lookup.coordinates)?;
        if compares {
            lookup.set_reference(self.scalar(operands.get(2)?, Type::B32)?);
        }
        match (projects, lookup.texture.shape.arrayed, last) {
            (false, false, _) => {}
            (true, false, Some(divisor)) => lookup.project(&mut self.draft.builder, divisor)?,
            (false, true, Some(layer)) => lookup.set_layer(&mut self.draft.builder, layer)?,
            _ => return Err(wrong_type()),
        }
        if op == ImageGather {
            let component = self.literal(operands.get(2)?)?;
            lookup.texture.op = TextureOp::gather(component);
            lookup.texture = lookup.texture.with_floats(self.draft.types[operation.ty].is_float);
        } else if op != ImageDrefGather {
            self.choose_level(&mut lookup, &extras)?;
        }
        self.add_offsets(&mut lookup, &extras)?;
        self.look_up(operation, &lookup)
    }

    fn choose_level(&mut self, lookup: &mut Lookup, extras: &Extras) -> Result<()> {
        if let Some(gradients) = extras.gradients {
            lookup.texture.op = TextureOp::Sample(Lod::Gradient);
            return gradients.into_iter().try_for_each(|id| {
                self.leading(id, lookup.axes(), &mut lookup.gradients).map(drop)
            });
        }
        lookup.level =
            extras.lod.or(extras.bias).map(|id| self.scalar(id, Type::B32)).transpose()?;
        self.draft.choose_level(lookup, extras.lod.is_some())
    }

    fn add_offsets(&mut self, lookup: &mut Lookup, extras: &Extras) -> Result<()> {
        if let Some(id) = extras.four_offsets {
            let offsets = self.operand(id)?;
            let values = &self.draft.pool[offsets.range()];
            fits(
                values.len() == 8
                    && values.iter().all(|&value| self.draft.builder.ty(value) == Type::B32),
            )?;
            lookup.offsets = values.iter().copied().collect();
            lookup.texture.offsets = Offsets::Four;
        } else if let Some(id) = extras.offset {
            self.leading(id, lookup.axes(), &mut lookup.offsets)?;
            lookup.texture.offsets = Offsets::One;
        }
        Ok(())
    }

    pub fn look_up(&mut self, operation: Operation, lookup: &Lookup) -> Result<()> {
        let vector = lookup.emit(&mut self.draft.builder)?;
        self.define_extracted(operation, vector, lookup.texture.components())
    }

    pub fn define_extracted(
        &mut self,
        operation: Operation,
        vector: Value,
        available: usize,
    ) -> Result<()> {
        let count = self.draft.types[operation.ty].scalars() as usize;
        fits(count <= available)?;
        let result = extract(&mut self.draft.builder, vector, count)?;
        self.define_values(operation, &result)
    }

    pub fn query_lod(&mut self, operation: Operation) -> Result<()> {
        self.draft.require_stage(Stage::Fragment)?;
        let mut lookup = self.sampled(TextureOp::QueryLod, operation.operands.get(0)?)?;
        self.leading(operation.operands.get(1)?, lookup.axes(), &mut lookup.coordinates)?;
        self.look_up(operation, &lookup)
    }

    pub fn fetch(&mut self, operation: Operation, image: ImageType, start: u32) -> Result<()> {
        let extras = Extras::parse(operation.operands.skip(2))?;
        let position = self.components(operation.operands.get(1)?, Type::B32)?;
        let mut lookup = self.draft.fetch(image, start, &position)?;
        let level = match image.shape {
            Shape { multisampled: true, .. } => extras.sample,
            Shape { dimension: Dimension::Buffer | Dimension::Rect, .. } => None,
            _ => extras.lod,
        };
        lookup.level = Some(match level {
            Some(id) => self.index(id)?,
            None => self.draft.builder.u32(0)?,
        });
        self.add_offsets(&mut lookup, &extras)?;
        self.look_up(operation, &lookup)
    }
}
