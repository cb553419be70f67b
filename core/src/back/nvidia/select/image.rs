//! Storage images, as Maxwell's surface operations.

use super::Selector;
use super::integer::{SHIFT_LEFT, extract, field, min_max, shift_add, shift_right};
use super::memory::{atomic_op, cache_policy};
use crate::back::nvidia::machine::Operand;
use crate::back::nvidia::operations::IADD;
use crate::chip::nvidia::{self as isa, Binding, Surface, SurfaceData, SurfaceDim};
use crate::error::lacks;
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
    #[inline(never)]
    pub(super) fn image(
        &mut self,
        value: Value,
        op: ImageOp,
        shape: Shape,
        cache: Cache,
    ) -> Operand {
        let &[handle, ref rest @ ..] = self.body.args(value) else { return self.not_lowered() };
        match op {
            ImageOp::Samples => return self.sample_count(handle),
            ImageOp::LoadPacked => return self.refuse(lacks!("image loads that do not convert")),
            ImageOp::Size => return self.image_size(value, handle, shape),
            _ => {}
        }
        let Some((coordinates, data)) = rest.split_at_checked(ImageOp::coordinates(shape)) else {
            return self.not_lowered();
        };
        let coordinates = match shape.multisampled {
            true => {
                let shifts = self.pixel_shifts(handle);
                let words = self.sample_coordinates(shifts, coordinates);
                self.vector(&words[..coordinates.len() - 1])
            }
            false => self.gather(coordinates),
        };
        // Mesa's atomics take a register, but yuzu finds their type only in the form with a slot.
        let takes_slot = self.chip.emulated || !matches!(op, ImageOp::Atomic(_));
        // yuzu refuses the other policies. This one is as strong, among a GPU's own invocations.
        let cache = match cache {
            Cache::Volatile | Cache::Streaming if self.chip.emulated => Cache::Coherent,
            _ => cache,
        };
        let handle = match self.binding(handle, handle) {
            (Binding::Slot(slot), _) if takes_slot => Operand::imm(slot.into()),
            _ => {
                let word = self.handle_word(handle);
                self.in_register(word)
            }
        };
        let surface = surface(shape);
        match op {
            ImageOp::Atomic(op) => {
                let data = self.atomic_data(data);
                let (op, ty) = atomic_op(op, self.body.ty(value));
                self.emit_atomic(
                    value,
                    isa::Op::Suatom { surface, raw: true, op, ty },
                    &[coordinates, data, handle],
                )
            }
            ImageOp::Store => {
                let sources = [coordinates, self.gather(data), handle];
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
                let texel = self.emit_wide(op, words, &[coordinates, handle]);
                self.assemble(value, &|_, component| texel.word(component.into()))
            }
        }
    }

    /// A multisampled image is a larger plain one. Gives the logarithm of a pixel's width and height in it.
    fn pixel_shifts(&mut self, handle: Value) -> [Operand; 2] {
        let samples = self.sample_count(handle);
        let raised = self.emit(IADD, &[samples, Operand::imm(2)]);
        let across = self.emit(shift_right(false), &[raised, Operand::imm(2)]);
        let quarters = self.emit(shift_right(false), &[samples, Operand::imm(2)]);
        let down = self.emit(min_max(false), &[quarters, Operand::imm(1), Operand::TRUE]);
        [across, down]
    }

    /// The x and y of a sample's texel, then any layer.
    pub(super) fn sample_coordinates(
        &mut self,
        shifts: [Operand; 2],
        coordinates: &[Value],
    ) -> [Operand; 3] {
        let &[x, y, ref layer @ .., sample] = coordinates else { return [self.not_lowered(); 3] };
        let sample = self.register(sample);
        let mut bit = |position| self.emit(extract(false), &[sample, field(position, 1)]);
        let (odd, row, right_half) = (bit(0), bit(1), bit(2));
        let column = self.emit(shift_add(1), &[right_half, odd]);
        let mut words = [Operand::ZERO; 3];
        for (axis, (pixel, within)) in [(x, column), (y, row)].into_iter().enumerate() {
            let pixel = self.register(pixel);
            let corner = self.emit(SHIFT_LEFT, &[pixel, shifts[axis]]);
            words[axis] = self.emit(IADD, &[corner, within]);
        }
        if let &[layer] = layer {
            words[2] = self.word(layer);
        }
        words
    }

    fn image_size(&mut self, value: Value, handle: Value, shape: Shape) -> Operand {
        let shifts = shape.multisampled.then(|| self.pixel_shifts(handle));
        self.size(value, handle, shape, Operand::ZERO, &|this, component, size| match (
            component, shifts,
        ) {
            (0 | 1, Some(shifts)) => {
                this.emit(shift_right(false), &[size, shifts[usize::from(component)]])
            }
            (2, _) if shape.dimension == Dimension::Cube => {
                let sixth = this.immediate(SIXTH);
                this.high_product(size, sixth, false)
            }
            _ => size,
        })
    }
}
