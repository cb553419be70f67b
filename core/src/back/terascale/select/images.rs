//! Storage images, which are RATs. A stage that has none reads them as textures.

use super::Selector;
use super::textures::{Place, lookup};
use crate::back::terascale::conventions::{IMAGE_SIZES, RETURN_RESOURCE, TARGET_RESOURCE};
use crate::back::terascale::machine::{Arg, Order};
use crate::chip::terascale::{RatOp, TextureOp};
use crate::error::{Result, unsupported};
use crate::interface::{Dimension, Shape};
use crate::ir::{ImageOp, Value};

impl Selector<'_, '_> {
    pub(super) fn image(
        &mut self,
        value: Value,
        op: ImageOp,
        shape: Shape,
        args: &[Value],
    ) -> Result<Arg> {
        let target = self.target(args[0])?;
        let buffer = target.buffer(TARGET_RESOURCE);
        let size_word = IMAGE_SIZES + 4 * u32::from(target.number);
        let place = Place { buffer, sampler: 0, sampler_element: Arg::UNUSED, size_word };
        if matches!(op, ImageOp::Size | ImageOp::Samples) {
            return self.size(place, shape, Arg::ZERO);
        }
        let (coordinates, data) = args[1..].split_at(ImageOp::coordinates(shape));
        let mut index = [Arg::ZERO, Arg::ZERO, Arg::ZERO, Arg::UNUSED];
        for (slot, &coordinate) in index.iter_mut().zip(coordinates) {
            *slot = self.lows[coordinate];
        }
        if shape.dimension == Dimension::D1 {
            index.swap(1, 2);
        }
        match op {
            // The texture cache does not see what a RAT writes (Mesa's `sfn_instr_mem.cpp`).
            ImageOp::Load if self.has_rats() => {
                let mailbox = self.mailbox();
                let data = [Arg::UNUSED, mailbox, Arg::UNUSED, Arg::UNUSED];
                self.write_target(target, RatOp::NopRtn, data, index)?;
                Ok(self.texel_of_buffer(target.buffer(RETURN_RESOURCE), mailbox, Order::Shared))
            }
            ImageOp::Load if shape.dimension == Dimension::Buffer => {
                Ok(self.texel_of_buffer(buffer, index[0], Order::Shared))
            }
            ImageOp::Load => {
                index[3] = Arg::ZERO;
                Ok(self.texture_fetch(lookup(TextureOp::Ld), place, &[index], Order::Shared))
            }
            ImageOp::LoadPacked => Err(unsupported!("image loads that do not convert")),
            ImageOp::Atomic(op) => self.atomic(target, op, index, data, self.uses[value] > 0),
            _ => {
                let texel = core::array::from_fn(|n| {
                    data.get(n).map_or(Arg::ZERO, |&part| self.lows[part])
                });
                self.write_target(target, RatOp::StoreTyped, texel, index).map(|()| Arg::UNUSED)
            }
        }
    }
}
