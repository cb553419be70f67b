//! Sampling, gathering and fetching from textures.

use spirv::ImageOperands;

use super::Translator;
use super::numbers::op;
use crate::error::{Result, require, unsupported};
use crate::front::shared::lookup::Lookup;
use crate::front::shared::math::linear::Components;
use crate::front::shared::types::{ImageType, Kind, Opaque};
use crate::front::shared::{fits, wrong_type};
use crate::interface::{Dimension, Shape, Stage};
use crate::ir::{Cache, Lod, Offsets, Op, TextureOp, Type, Value};

const ONE_OFFSET: ImageOperands = ImageOperands::CONST_OFFSET.union(ImageOperands::OFFSET);
const FOUR_OFFSETS: ImageOperands = ImageOperands::CONST_OFFSETS.union(ImageOperands::OFFSETS);
/// The flags that have no operand.
const HINTS: ImageOperands = ImageOperands::NON_PRIVATE_TEXEL
    .union(ImageOperands::VOLATILE_TEXEL)
    .union(ImageOperands::SIGN_EXTEND)
    .union(ImageOperands::ZERO_EXTEND)
    .union(ImageOperands::NONTEMPORAL);

/// An image instruction's optional operands.
#[derive(Clone, Copy)]
pub struct Extras {
    mask: ImageOperands,
    /// The index of the first.
    first: u32,
}

impl Extras {
    /// The index of the operand of the first of these flags that is set.
    pub fn find(self, flags: ImageOperands) -> Option<u32> {
        let set = (self.mask & flags).bits();
        if set == 0 {
            return None;
        }
        let earlier = self.mask.difference(HINTS).bits() & !set & (set - 1);
        // Gradients are two operands.
        Some(
            self.first
                + earlier.count_ones()
                + u32::from(earlier & ImageOperands::GRAD.bits() != 0),
        )
    }

    pub fn moves_texels(self) -> bool {
        self.mask.intersects(ImageOperands::LOD.union(ONE_OFFSET).union(FOUR_OFFSETS))
    }

    pub fn cache(self) -> Option<Cache> {
        if self.mask.contains(ImageOperands::VOLATILE_TEXEL) {
            return Some(Cache::Volatile);
        }
        self.mask.contains(ImageOperands::NON_PRIVATE_TEXEL).then_some(Cache::Coherent)
    }
}

impl Translator<'_, '_, '_> {
    /// `index` is that of the mask, if there is one.
    pub fn extras(&mut self, index: u32) -> Extras {
        const KNOWN: ImageOperands = ImageOperands::all().difference(ImageOperands::MIN_LOD);
        let mask = ImageOperands::from_bits_retain(self.operands.or_zero(index));
        if !KNOWN.contains(mask) {
            self.fail(unsupported!("a least level, or an unknown image operand"));
        }
        Extras { mask, first: index + 1 }
    }

    /// Takes the first `count` components of an operand, and gives the one after them.
    fn leading(&mut self, index: u32, count: usize, into: &mut Components) -> Option<Value> {
        let all = self.vector(index, Type::B32).of(&self.draft.pool);
        let (taken, next) = (all.get(..count), all.get(count).copied());
        let has_room = taken.is_some_and(|taken| into.extend_from_slice(taken).is_ok());
        self.ensure(has_room);
        next
    }

    /// Any operation on a texture with a sampler.
    #[inline(never)]
    pub fn sample(&mut self, opcode: u32) -> Result<()> {
        let sampler = self.object(0);
        let Kind::Opaque(Opaque::Combined(image)) = self.info(sampler.ty).kind else {
            return Err(wrong_type());
        };
        let lookup = &mut self.draft.sampled(TextureOp::gather(0), image, sampler.start)?;
        let last = self.leading(1, lookup.axes(), &mut lookup.coordinates);
        if opcode == op::ImageQueryLod {
            self.draft.require_stage(Stage::Fragment)?;
            lookup.texture.op = TextureOp::QueryLod;
            return self.look_up(lookup);
        }

        let projects =
            (op::ImageSampleProjImplicitLod..=op::ImageSampleProjDrefExplicitLod).contains(&opcode);
        let compares = matches!(
            opcode,
            op::ImageSampleDrefImplicitLod
                | op::ImageSampleDrefExplicitLod
                | op::ImageSampleProjDrefImplicitLod
                | op::ImageSampleProjDrefExplicitLod
                | op::ImageDrefGather
        );
        let extras = self.extras(if compares || opcode == op::ImageGather { 3 } else { 2 });
        if compares {
            lookup.set_reference(self.scalar(2, Type::B32));
        }
        match (projects, image.shape.arrayed, last) {
            (false, false, _) => {}
            (true, false, Some(divisor)) => lookup.project(&mut self.draft.builder, divisor)?,
            (false, true, Some(layer)) => lookup.set_layer(&mut self.draft.builder, layer)?,
            _ => return Err(wrong_type()),
        }
        if opcode == op::ImageGather {
            lookup.texture.op = TextureOp::gather(self.literal(2));
            lookup.texture = lookup.texture.with_floats(self.result_info().is_float);
        } else if opcode != op::ImageDrefGather {
            self.choose_level(lookup, extras)?;
        }
        self.add_offsets(lookup, extras)?;
        self.look_up(lookup)
    }

    fn choose_level(&mut self, lookup: &mut Lookup, extras: Extras) -> Result<()> {
        if let Some(first) = extras.find(ImageOperands::GRAD) {
            lookup.texture.op = TextureOp::Sample(Lod::Gradient);
            for index in first..first + 2 {
                self.leading(index, lookup.axes(), &mut lookup.gradients);
            }
            return Ok(());
        }
        let is_explicit = extras.mask.contains(ImageOperands::LOD);
        let level = extras.find(if is_explicit { ImageOperands::LOD } else { ImageOperands::BIAS });
        lookup.level = level.map(|index| self.scalar(index, Type::B32));
        self.draft.choose_level(lookup, is_explicit)
    }

    fn add_offsets(&mut self, lookup: &mut Lookup, extras: Extras) -> Result<()> {
        if let Some(index) = extras.find(FOUR_OFFSETS) {
            let offsets = self.object(index);
            fits(self.len_of(offsets.ty) == 8)?;
            for at in offsets.start..offsets.start + 8 {
                fits(
                    self.width_at(at) == Type::B32 && lookup.offsets.push(self.pooled(at)).is_ok(),
                )?;
            }
            lookup.texture.offsets = Offsets::Four;
        } else if let Some(index) = extras.find(ONE_OFFSET) {
            self.leading(index, lookup.axes(), &mut lookup.offsets);
            lookup.texture.offsets = Offsets::One;
        }
        Ok(())
    }

    fn look_up(&mut self, lookup: &Lookup) -> Result<()> {
        let vector = lookup.emit(&mut self.draft.builder)?;
        self.give_extracted(vector, lookup.texture.components())
    }

    pub fn give_extracted(&mut self, vector: Value, available: usize) -> Result<()> {
        let (count, start) = (self.len_of(self.result.ty), self.draft.pool_end());
        require(count as usize <= available, wrong_type())?;
        for index in 0..count as u8 {
            self.draft.pool.push(self.draft.builder.emit(Op::Extract(index), &[vector])?)?;
        }
        self.give_pooled(start)
    }

    pub fn fetch(&mut self, image: ImageType, start: u32) -> Result<()> {
        let (extras, position) = (self.extras(2), self.vector(1, Type::B32));
        let lookup = &mut self.draft.fetch(image, start, &self.copied(position))?;
        let level = match image.shape {
            Shape { multisampled: true, .. } => extras.find(ImageOperands::SAMPLE),
            Shape { dimension: Dimension::Buffer | Dimension::Rect, .. } => None,
            _ => extras.find(ImageOperands::LOD),
        };
        lookup.level = Some(match level {
            Some(index) => self.index(index),
            None => self.zero(),
        });
        self.add_offsets(lookup, extras)?;
        self.look_up(lookup)
    }
}
