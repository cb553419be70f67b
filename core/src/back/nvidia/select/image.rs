//! Storage images, as Maxwell's surface operations.

use super::integer::{SHIFT_LEFT, extract, field, min_max, shift_add, shift_right};
use super::memory::{atomic_op, cache_policy};
use super::operands::IADD;
use super::{Selector, not_lowered};
use crate::back::nvidia::machine::{Place, Source};
use crate::chip::nvidia::{self as isa, Binding, Surface, SurfaceData, SurfaceDim};
use crate::error::{Result, lacks};
use crate::interface::{Dimension, Shape};
use crate::ir::{Cache, ImageOp, Value};

pub const RGBA: u8 = 0xf;
/// 2^32 / 6, rounded up: the high half of a product with it divides a count of faces by 6.
pub const SIXTH: u32 = u32::MAX / 6 + 1;

const fn surface(shape: Shape) -> Surface {
    let dim = match (shape.dimension, shape.arrayed) {
        (Dimension::Buffer, _) => SurfaceDim::Buffer,
        (Dimension::D1, false) => SurfaceDim::D1,
        (Dimension::D1, true) => SurfaceDim::Array1D,
        (Dimension::D2 | Dimension::Rect, false) => SurfaceDim::D2,
        (Dimension::D2 | Dimension::Rect, true) | (Dimension::Cube, _) => SurfaceDim::Array2D,
        (Dimension::D3, _) => SurfaceDim::D3,
    };
    Surface { dim, byte_addressed: false, clamp: isa::SurfaceClamp::Ignore }
}

impl Selector<'_, '_, '_> {
    pub(super) fn image(
        &mut self,
        value: Value,
        op: ImageOp,
        shape: Shape,
        cache: Cache,
    ) -> Result<Place> {
        let (&handle, rest) = self.body.args(value).split_first().ok_or_else(not_lowered)?;
        match op {
            ImageOp::Samples => return self.sample_count(handle),
            ImageOp::LoadPacked => return Err(lacks!("image loads that do not convert")),
            ImageOp::Size => return self.image_size(value, handle, shape),
            _ => {}
        }
        let (coordinates, data) =
            rest.split_at_checked(ImageOp::coordinates(shape)).ok_or_else(not_lowered)?;
        let coordinates = match shape.multisampled {
            true => {
                let shifts = self.pixel_shifts(handle)?;
                let words = self.sample_coordinates(shifts, coordinates)?;
                self.vector(&words[..coordinates.len() - 1])?
            }
            false => self.gather(coordinates)?,
        };
        // Mesa's atomics take a register, but yuzu finds their type only in the form with a slot.
        let takes_slot = self.chip.emulated || !matches!(op, ImageOp::Atomic(_));
        // yuzu refuses the other policies. This one is as strong, among a GPU's own invocations.
        let cache = match cache {
            Cache::Volatile | Cache::Streaming if self.chip.emulated => Cache::Coherent,
            _ => cache,
        };
        let handle = match self.binding(handle, handle)? {
            (Binding::Slot(slot), _) if takes_slot => Source::imm(slot.into()),
            _ => self.handle_word(handle).and_then(|word| self.in_register(word.into()))?,
        };
        let surface = surface(shape);
        match op {
            ImageOp::Atomic(op) => {
                let data = self.atomic_data(data)?;
                let (op, ty) = atomic_op(op, self.body.ty(value));
                self.emit_atomic(
                    value,
                    isa::Op::Suatom { surface, raw: true, op, ty },
                    &[coordinates.into(), data.into(), handle],
                )
            }
            ImageOp::Store => {
                let sources = [coordinates.into(), self.gather(data)?.into(), handle];
                self.emit_effect(
                    isa::Op::Sust {
                        surface,
                        data: SurfaceData::Formatted(RGBA),
                        cache: cache_policy(cache, true),
                    },
                    &sources,
                )
            }
            _ => {
                // A load gives the first one, two or four components.
                let words = ((u8::BITS - self.components[value].leading_zeros()) as usize)
                    .next_power_of_two();
                let op = isa::Op::Suld {
                    surface,
                    data: SurfaceData::Formatted(RGBA >> (4 - words)),
                    cache: self.load_policy(cache),
                };
                let texel = self.emit_wide(op, words, &[coordinates.into(), handle])?;
                self.assemble(value, |_, component| Ok(texel.word(component.into())))
            }
        }
    }

    /// A multisampled image is a larger plain one. Gives the logarithm of a pixel's width and height in it.
    fn pixel_shifts(&mut self, handle: Value) -> Result<[Source; 2]> {
        let samples = Source::new(self.sample_count(handle)?);
        let raised = self.emit(IADD, &[samples, Source::imm(2)])?;
        let across = self.emit(shift_right(false), &[raised.into(), Source::imm(2)])?;
        let quarters = self.emit(shift_right(false), &[samples, Source::imm(2)])?;
        let down = self.emit(min_max(false), &[quarters.into(), Source::imm(1), Source::TRUE])?;
        Ok([across.into(), down.into()])
    }

    /// The x and y of a sample's texel, then any layer.
    pub(super) fn sample_coordinates(
        &mut self,
        shifts: [Source; 2],
        coordinates: &[Value],
    ) -> Result<[Place; 3]> {
        let &[x, y, ref layer @ .., sample] = coordinates else { return Err(not_lowered()) };
        let sample = self.register(sample)?;
        let mut bit =
            |position| self.emit(extract(false), &[sample, field(position, 1)]).map(Source::new);
        let (odd, row, right_half) = (bit(0)?, bit(1)?, bit(2)?);
        let column = self.emit(shift_add(1), &[right_half, odd])?.into();
        let mut words = [Place::ZERO; 3];
        for (axis, (pixel, within)) in [(x, column), (y, row)].into_iter().enumerate() {
            let pixel = self.register(pixel)?;
            let corner = self.emit(SHIFT_LEFT, &[pixel, shifts[axis]])?;
            words[axis] = self.emit(IADD, &[corner.into(), within])?;
        }
        if let &[layer] = layer {
            words[2] = self.half(layer, 0)?;
        }
        Ok(words)
    }

    fn image_size(&mut self, value: Value, handle: Value, shape: Shape) -> Result<Place> {
        let shifts = shape.multisampled.then(|| self.pixel_shifts(handle)).transpose()?;
        self.size(value, handle, shape, Place::ZERO, |this, component, size| {
            match (component, shifts) {
                (0 | 1, Some(shifts)) => {
                    this.emit(shift_right(false), &[size.into(), shifts[usize::from(component)]])
                }
                (2, _) if shape.dimension == Dimension::Cube => {
                    this.high_product(size.into(), Source::imm(SIXTH), false)
                }
                _ => Ok(size),
            }
        })
    }
}
