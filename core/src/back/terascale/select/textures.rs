//! Where textures are bound, their texel fetches and their queries.

use super::Selector;
use super::arithmetic::not_lowered;
use super::uniforms::Buffer;
use crate::back::terascale::conventions::{BUFFER_CHANNELS_BYTES, SAMPLERS, TEXTURE_SIZES};
use crate::back::terascale::machine::{Arg, FetchForm, Order, Purpose};
use crate::back::terascale::scratch::buffer_clause;
use crate::back::terascale::supplied::DriverValue;
use crate::chip::terascale::{
    AluOp, Fetch, FetchClauseOp, Format, ResourceIndex, Select, TextureFetch, TextureOp,
};
use crate::error::{Result, lacks, limit, require};
use crate::interface::{Dimension, Shape};
use crate::ir::{self, Sign, Texture, TextureArgs, Value};

pub const NOTHING: [Arg; 4] = [Arg::UNUSED; 4];
pub const LAYER: usize = 2;
pub const LEVEL: usize = 3;
const ALPHA: usize = 3;

/// Where a texture or an image is bound.
#[derive(Clone, Copy)]
pub struct Place {
    pub buffer: Buffer,
    pub sampler: u8,
    pub sampler_element: Arg,
    /// The byte of the driver's values with the size that the hardware cannot tell.
    pub size_word: u32,
}

pub fn lookup(op: TextureOp) -> TextureFetch {
    TextureFetch {
        op,
        destination_swizzle: Select::XYZW,
        normalized: [true; 4],
        ..Default::default()
    }
}

pub fn query(op: TextureOp, [first, second]: [Select; 2]) -> TextureFetch {
    TextureFetch { destination_swizzle: [first, second, Select::Z, Select::W], ..lookup(op) }
}

impl Selector<'_, '_> {
    pub(super) fn texture(&mut self, how: Texture, args: &[Value]) -> Result<Arg> {
        let args = how.split(args).ok_or(not_lowered())?;
        let place = self.place(&args)?;
        let cube_arrays = how.shape.arrayed && how.shape.dimension == Dimension::Cube;
        require(self.chip.is_late() || !cube_arrays, lacks!("cube map arrays"))?;
        let level = args.level.map_or(Arg::ZERO, |level| self.lows[level]);
        let fetch = match how.op {
            ir::TextureOp::Size => return self.size(place, how.shape, level),
            ir::TextureOp::Fetch => return self.texel(how.shape, place, &args, level),
            ir::TextureOp::Levels => query(TextureOp::GetTextureResinfo, [Select::W; 2]),
            ir::TextureOp::Samples => query(TextureOp::GetNumberOfSamples, [Select::W; 2]),
            _ => return self.sample(how, place, &args),
        };
        Ok(self.texture_fetch(fetch, place, &[[Arg::ZERO; 4]], Order::Free))
    }

    fn place(&mut self, args: &TextureArgs) -> Result<Place> {
        let (texture, slot, element) = self.slot(args.texture)?;
        let (sampler, sampler_slot, sampler_element) = self.slot(args.sampler)?;
        if [texture, sampler]
            .iter()
            .any(|resource| resource.slot.is_some_and(|slot| slot + resource.count > SAMPLERS))
        {
            return Err(limit!("textures and samplers", SAMPLERS));
        }
        let buffer = Buffer { number: self.resources.texture + slot as u8, element };
        Ok(Place {
            buffer,
            sampler: sampler_slot as u8,
            sampler_element,
            size_word: TEXTURE_SIZES + 4 * slot,
        })
    }

    /// The last of `vectors` is the fetch's own operand, and any others are its gradients or offsets.
    pub(super) fn texture_fetch(
        &mut self,
        mut fetch: TextureFetch,
        place: Place,
        vectors: &[[Arg; 4]],
        order: Order,
    ) -> Arg {
        let mut sources = [NOTHING; 3];
        let takes_integers = matches!(fetch.op, TextureOp::Ld | TextureOp::GetTextureResinfo);
        if takes_integers {
            self.need_integers();
        }
        for (source, &vector) in sources.iter_mut().zip(vectors) {
            *source = if takes_integers { self.swizzled(vector) } else { self.sampled(vector) };
        }
        (fetch.resource, fetch.sampler) = (place.buffer.number, place.sampler);
        fetch.resource_index = self.resource_index(place.buffer.element, ResourceIndex::Index0);
        fetch.sampler_index = match place.sampler_element {
            element if element == place.buffer.element => fetch.resource_index,
            element => self.resource_index(element, ResourceIndex::Index1),
        };
        let is_indexed = place.buffer.element.is_used() || place.sampler_element.is_used();
        let results = self.vector();
        self.function.push_fetch(
            &form(fetch),
            if is_indexed { Order::Shared } else { order },
            &results,
            &sources[..vectors.len()],
        );
        results[0]
    }

    pub(super) fn texel_of_buffer(&mut self, buffer: Buffer, index: Arg, order: Order) -> Arg {
        let mut form = self.coherent_fetch(buffer);
        if !self.chip.is_late() {
            form.clause = buffer_clause(self.chip, false);
        }
        if let Fetch::Vertex(fetch) = &mut form.fetch {
            (fetch.use_resource_format, fetch.format) = (true, Format::default());
        }
        self.fetch_from(buffer, form, index, order)
    }

    fn texel(&mut self, shape: Shape, place: Place, args: &TextureArgs, level: Arg) -> Result<Arg> {
        let mut at =
            [Arg::ZERO, Arg::ZERO, args.layer.map_or(Arg::ZERO, |layer| self.lows[layer]), level];
        for (axis, &coordinate) in args.coordinates.iter().enumerate() {
            at[axis] = self.word(coordinate);
            if let Some(&offset) = args.offsets.get(axis) {
                let offset = self.offset(offset, 4);
                at[axis] = self.alu(AluOp::AddInt, [at[axis], offset]);
            }
        }
        match shape.dimension {
            Dimension::Buffer => {
                let texel = self.texel_of_buffer(place.buffer, at[0], Order::Free);
                if self.chip.is_late() { Ok(texel) } else { self.fill_channels(texel, place) }
            }
            _ => {
                self.need_uniform_operand();
                if shape.multisampled && self.chip.is_late() {
                    at[LEVEL] = self.stored_sample(place, at);
                }
                Ok(self.texture_fetch(lookup(TextureOp::Ld), place, &[at], Order::Free))
            }
        }
    }

    /// Before Evergreen a buffer has no swizzle to supply the channels that its format lacks (Mesa's
    /// `sfn_instr_tex.cpp`).
    fn fill_channels(&mut self, texel: Arg, place: Place) -> Result<Arg> {
        let slot = u32::from(place.buffer.number - self.resources.texture);
        let first = BUFFER_CHANNELS_BYTES * slot;
        let results = self.vector();
        for (component, result) in results.into_iter().enumerate() {
            let mask =
                self.driver_word(DriverValue::BufferChannels, first + 4 * component as u32)?;
            let (mut op, mut sources) = (AluOp::AndInt, [texel.plus(component), mask]);
            if component == ALPHA {
                (op, sources) = (
                    AluOp::OrInt,
                    [
                        self.alu(op, sources),
                        self.driver_word(DriverValue::BufferChannels, first + 16)?,
                    ],
                );
            }
            self.function.push_pair(op, Purpose::Plain, result, sources);
        }
        Ok(results[0])
    }

    /// From Evergreen on a multisampled texture stays compressed, and four bits of its FMASK word say
    /// where each sample is (Mesa's `sfn_instr_tex.cpp`). A sample past the word stays out of range.
    fn stored_sample(&mut self, place: Place, at: [Arg; 4]) -> Arg {
        const BITS: u32 = 4;
        const SAMPLES: u32 = u32::BITS / BITS;
        let [x, y, layer, sample] = at;
        let fetch = TextureFetch { modifier: 1, ..lookup(TextureOp::Ld) };
        let map = self.texture_fetch(fetch, place, &[[x, y, layer, Arg::ZERO]], Order::Free);
        if let Some(fixed) = (0..SAMPLES).find(|&fixed| sample == Arg::small(fixed)) {
            return self.field(map, Sign::Unsigned, BITS * fixed, BITS);
        }
        let sample = self.plain(sample);
        let start = self.alu(AluOp::LshlInt, [sample, Arg::small(BITS.ilog2())]);
        let stored = self.alu(AluOp::BfeUint, [map, start, Arg::small(BITS)]);
        let excess = self.with_constant(AluOp::AndInt, sample, !(SAMPLES - 1));
        self.alu(AluOp::CndeInt, [excess, stored, sample])
    }

    /// Only the low bits of an offset count.
    pub(super) fn fixed_offset(&self, offset: Value, bits: u32) -> Option<i32> {
        Some((self.body.constant(offset)? as i32) << (32 - bits) >> (32 - bits))
    }

    pub(super) fn offset(&mut self, offset: Value, bits: u32) -> Arg {
        match self.fixed_offset(offset, bits) {
            Some(fixed) => self.function.constant(fixed as u32),
            None => {
                let word = self.word(offset);
                self.field(word, Sign::Signed, 0, bits)
            }
        }
    }

    pub(super) fn size(&mut self, place: Place, shape: Shape, level: Arg) -> Result<Arg> {
        let fetch = lookup(TextureOp::GetTextureResinfo);
        let (size, from_driver) = match shape.dimension {
            Dimension::Buffer if self.chip.is_late() => return Ok(self.buffer_size(place.buffer)),
            Dimension::Buffer => (Arg::UNUSED, 0),
            Dimension::Cube if shape.arrayed && self.chip.is_late() => {
                (self.texture_fetch(fetch, place, &[[level; 4]], Order::Free), LAYER)
            }
            _ => return Ok(self.texture_fetch(fetch, place, &[[level; 4]], Order::Free)),
        };
        let is_fixed = !place.buffer.element.is_used();
        require(is_fixed, lacks!("the size of a cube map array that a variable chooses"))?;
        let results = self.vector();
        for (component, result) in results.into_iter().enumerate().take(from_driver + 1) {
            let part = match component == from_driver {
                true => {
                    self.driver_word(DriverValue::BufferSizes, place.size_word - TEXTURE_SIZES)?
                }
                false => size.plus(component),
            };
            let result = result.var().ok_or(not_lowered())?;
            self.function.push_move(Purpose::Plain, result, part);
        }
        Ok(results[0])
    }
}

pub fn form(fetch: TextureFetch) -> FetchForm {
    FetchForm { fetch: Fetch::Texture(fetch), clause: FetchClauseOp::Tex, valid_pixel: false }
}
