//! Texture and image operations.

use core::array::from_fn;

use super::lanes::{Doubt, each, whole_quads};
use super::memory::atomic_result;
use super::shadow::{Memory, Touch};
use super::{Run, misplaced};
use crate::interface::Shape;
use crate::ir::{ImageOp, Lod, Offsets, Op, Texture, TextureArgs, TextureOp, Type, Value};
use crate::reference::world::{self, Cause, Lookup, Texel};

const OFFSET_BITS: u32 = 4;
const GATHER_OFFSET_BITS: u32 = 6;

fn size_vector([x, y, z]: [u32; 3]) -> [u32; 4] {
    [x, y, z, 0]
}

impl Run<'_, '_, '_> {
    pub fn texture(&mut self, value: Value, how: Texture, all: &[Value]) -> Result<(), Cause> {
        let args = how.split(all).ok_or_else(|| misplaced(Op::Texture(how)))?;
        self.forbid(self.lanes.doubtful(&all[..2]), "an undefined index of a resource")?;
        for lane in each(self.lanes.active) {
            let result = self.read_texture(how, &args, lane)?;
            self.lanes.set_vector(value, lane, result);
        }
        let mut undefined = self.lanes.doubtful(all);
        if how.needs_derivatives() {
            undefined |= whole_quads(self.lanes.doubtful(args.coordinates) | !self.lanes.active);
        }
        self.lanes.set_doubt(value, Doubt::undefined(undefined));
        Ok(())
    }

    /// A bindless handle is a number like any other, so an input may give it the wrong kind of texture.
    fn forbid_other_shape(
        &self,
        handle: Value,
        [used, bound]: [Shape; 2],
        lane: usize,
    ) -> Result<(), Cause> {
        let is_wrong = used != bound && self.body.op(handle) == Op::Bindless;
        self.forbid(u64::from(is_wrong) << lane, "a bindless handle of another shape")
    }

    fn floats(&self, values: &[Value], lane: usize) -> [f32; 3] {
        from_fn(|axis| values.get(axis).map_or(0.0, |&value| self.lanes.float(value, lane)))
    }

    fn read_texture(
        &self,
        how: Texture,
        args: &TextureArgs,
        lane: usize,
    ) -> Result<[u32; 4], Cause> {
        let texture = self.device.texture(self.binding(args.texture, lane)?)?;
        self.forbid_other_shape(args.texture, [how.shape, texture.form().shape], lane)?;
        let sampler = || self.device.sampler(self.binding(args.sampler, lane)?);
        let word = |value: Option<Value>| value.map_or(0, |value| self.lanes.word(value, lane));
        let is_gather = matches!(how.op, TextureOp::Gather(_));
        let unused = 32 - if is_gather { GATHER_OFFSET_BITS } else { OFFSET_BITS };
        let offset =
            |index: usize| (word(args.offsets.get(index).copied()) << unused) as i32 >> unused;
        let lookup = || Lookup {
            coordinates: self.floats(args.coordinates, lane),
            layer: word(args.layer) & u32::from(u16::MAX),
            offset: if how.offsets == Offsets::One { from_fn(offset) } else { [0; 3] },
            reference: args.reference.map(|reference| self.lanes.float(reference, lane)),
            ..self.level_of_detail(how, args, lane)
        };
        Ok(match how.op {
            TextureOp::Sample(_) => texture.sample(sampler()?, &lookup()),
            TextureOp::Gather(gathered) => {
                let offsets = (how.offsets == Offsets::Four)
                    .then(|| from_fn(|texel| [offset(2 * texel), offset(2 * texel + 1)]));
                texture.gather(sampler()?, &lookup(), gathered.component().into(), offsets)
            }
            TextureOp::QueryLod => {
                let [used, unclamped] = texture.query_lod(sampler()?, &lookup());
                [used.to_bits(), unclamped.to_bits(), 0, 0]
            }
            TextureOp::Fetch => {
                let at = from_fn(|axis| {
                    (word(args.coordinates.get(axis).copied()) as i32).wrapping_add(offset(axis))
                });
                let (level, sample) = match how.shape.multisampled {
                    true => (0, word(args.level)),
                    false => (word(args.level), 0),
                };
                texture.load(Texel { at, layer: word(args.layer), level, sample })
            }
            TextureOp::Size => size_vector(texture.query_size(word(args.level))),
            TextureOp::Levels => [texture.extent().levels, 0, 0, 0],
            TextureOp::Samples => [texture.extent().samples, 0, 0, 0],
        })
    }

    fn level_of_detail(&self, how: Texture, args: &TextureArgs, lane: usize) -> Lookup {
        let level = args.level.map_or(0.0, |level| self.lanes.float(level, lane));
        let (lod, bias) = match how.op {
            TextureOp::Sample(Lod::Gradient) => {
                let (by_x, by_y) = args.gradients.split_at(args.coordinates.len());
                (world::Lod::Gradients([by_x, by_y].map(|by| self.floats(by, lane))), 0.0)
            }
            _ if !how.needs_derivatives() => (world::Lod::Explicit(level), 0.0),
            _ => {
                let is_whole = self.lanes.active_quads() >> lane & 1 != 0;
                let source = |pixel: usize| if is_whole { lane & !3 | pixel } else { lane };
                (
                    world::Lod::Quad(from_fn(|pixel| self.floats(args.coordinates, source(pixel)))),
                    level,
                )
            }
        };
        Lookup { lod, bias, ..Lookup::default() }
    }

    pub fn image(
        &mut self,
        value: Value,
        op: ImageOp,
        shape: Shape,
        args: &[Value],
    ) -> Result<(), Cause> {
        let writes = matches!(op, ImageOp::Store | ImageOp::Atomic(_));
        let muted = if writes { self.lanes.helpers } else { 0 };
        self.forbid(self.lanes.doubtful(args) & !muted, "an undefined operand of an image")?;
        let mut undefined = muted;
        for lane in each(self.lanes.active & !muted) {
            let (result, fixed) = self.access_image(value, op, shape, args, lane)?;
            undefined |= u64::from(!fixed) << lane;
            match self.body.ty(value) {
                Type::Vector => self.lanes.set_vector(value, lane, result),
                Type::Void => {}
                _ => self.lanes.set(value, lane, result[0].into()),
            }
        }
        self.lanes.set_doubt(value, Doubt::undefined(undefined));
        Ok(())
    }

    /// Gives the result, and whether it is defined.
    fn access_image(
        &mut self,
        by: Value,
        op: ImageOp,
        shape: Shape,
        args: &[Value],
        lane: usize,
    ) -> Result<([u32; 4], bool), Cause> {
        let binding = self.binding(args[0], lane)?;
        let words: [u32; 8] =
            from_fn(|n| args.get(n + 1).map_or(0, |&arg| self.lanes.word(arg, lane)));
        let (coordinates, data) = words.split_at(ImageOp::coordinates(shape).min(4));
        let sample = coordinates.last().copied().filter(|_| shape.multisampled).unwrap_or(0);
        let texel = Texel { sample, ..Texel::from_coordinates(shape, coordinates) };
        let bound = self.device.image(binding)?.form().shape;
        self.forbid_other_shape(args[0], [shape, bound], lane)?;
        let image = self.device.image(binding)?;
        let touch = image.index(texel).map(|index| Touch {
            memory: Memory::Image(binding),
            offset: index as u32,
            lane,
            by,
        });
        let old = image.load(texel);
        Ok(match (op, touch) {
            (ImageOp::Size, _) => (size_vector(image.query_size(0)), true),
            (ImageOp::Samples, _) => ([image.extent().samples; 4], true),
            (_, None) => ([0; 4], true),
            (ImageOp::Load, Some(touch)) => (old, self.shadow_read(touch).lanes() == 0),
            (ImageOp::LoadPacked, Some(touch)) => {
                let bytes = image.bytes(texel).unwrap_or_default();
                let words = from_fn(|word| {
                    u32::from_le_bytes(from_fn(|byte| {
                        bytes.get(4 * word + byte).copied().unwrap_or(0)
                    }))
                });
                (words, self.shadow_read(touch).lanes() == 0)
            }
            (ImageOp::Store, Some(touch)) => {
                image.store(texel, from_fn(|component| data[component]));
                let changes = image.load(texel) != old;
                if !self.shadow_write(touch, Doubt::default(), changes)? {
                    return Err(Cause::Undefined("a data race"));
                }
                (old, true)
            }
            (ImageOp::Atomic(op), Some(touch)) => {
                let old = image.update(texel, |old| {
                    atomic_result(
                        self.body,
                        op,
                        Type::B32,
                        old.into(),
                        [data[0].into(), data[1].into()],
                    ) as u32
                });
                ([old; 4], self.shadow_update(touch, true)?)
            }
        })
    }
}
