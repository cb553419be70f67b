//! Storage images before Maxwell, where the program addresses texels with the help of a driver's record.

use super::image::{RGBA, SIXTH};
use super::integer::{MULTIPLY_ADD, SHIFT_LEFT, field, min_max, multiply_high, shift_right};
use super::memory::{atomic_op, cache_policy, size_of_words};
use super::operands::logic;
use super::{Selector, words_of};
use crate::back::nvidia::machine::{Code, File, Operand, Role};
use crate::back::nvidia::operations::{IADD, test_integer, test_predicates};
use crate::chip::capabilities::nvidia::Images;
use crate::chip::nvidia::{
    self as isa, Atomic, BoolOp, IntCompare, IntType, LogicOp, Size, Space, Surface, SurfaceAccess,
    SurfaceClamp, SurfaceData, SurfaceDim, SurfaceLayout,
};
use crate::error::{lacks, limit, unsupported};
use crate::interface::{Dimension, Shape};
use crate::ir::{AtomicOp, Cache, ImageOp, RegionKind, Value};

const RECORD_BYTES: u32 = 64;
/// No image is this wide, in texels or in bytes.
const OUTSIDE: u32 = 1 << 30;

/// The words of a record, by their offsets.
#[derive(Clone, Copy)]
enum Field {
    Address = 0x00,
    Format = 0x04,
    LimitX = 0x08,
    Pitch = 0x0c,
    LimitY = 0x10,
    LayerStride = 0x14,
    LimitZ = 0x18,
    Rows = 0x1c,
    Width = 0x20,
    Height = 0x24,
    Depth = 0x28,
    TexelBytes = 0x30,
    PixelShiftX = 0x38,
    PixelShiftY = 0x3c,
}

/// One access. Coordinates that its image lacks are 0.
#[derive(Clone, Copy)]
struct Texel {
    handle: Value,
    shape: Shape,
    x: Operand,
    y: Operand,
    /// The slice of a 3D image, or the layer.
    z: Option<Operand>,
}

/// Where a texel is, and whether it is outside the image.
struct Located {
    address: Operand,
    outside: Operand,
}

impl Selector<'_, '_, '_> {
    fn record(&mut self, handle: Value, field: Field) -> Operand {
        let Some((resource, slot, element)) = self.slot_of(handle) else {
            return self.refuse(lacks!("bindless images"));
        };
        let table = self.abi.stage(self.stage).image_records;
        if resource.slot.is_none_or(|first| first + resource.count > table.slots) {
            return self.refuse(limit!("image records in the ABI", = table.slots));
        }
        let offset = table
            .offset
            .saturating_add(slot.saturating_mul(RECORD_BYTES))
            .saturating_add(field as u32);
        self.table_entry(offset, element, RECORD_BYTES, 1)
    }

    fn number_in_register(&mut self, number: u32) -> Operand {
        let immediate = self.immediate(number);
        self.in_register(immediate)
    }

    fn record_in_register(&mut self, handle: Value, field: Field) -> Operand {
        let word = self.record(handle, field);
        self.in_register(word)
    }

    #[inline(never)]
    pub(super) fn recorded_image(
        &mut self,
        value: Value,
        op: ImageOp,
        shape: Shape,
        cache: Cache,
    ) -> Operand {
        let &[handle, ref rest @ ..] = self.body.args(value) else { return self.not_lowered() };
        match op {
            ImageOp::Size => return self.recorded_size(value, handle, shape),
            ImageOp::Samples => {
                let (across, down) = (
                    self.record_in_register(handle, Field::PixelShiftX),
                    self.record(handle, Field::PixelShiftY),
                );
                let (shift, one) =
                    (self.emit(IADD, &[across, down]), self.in_register(Operand::imm(1)));
                return self.emit(SHIFT_LEFT, &[one, shift]);
            }
            _ => {}
        }
        let Some((coordinates, data)) = rest.split_at_checked(ImageOp::coordinates(shape)) else {
            return self.not_lowered();
        };
        let texel = self.texel(handle, shape, coordinates);
        match op {
            ImageOp::Atomic(op) => self.update_texel(texel, op, data),
            ImageOp::Store => self.store_texel(texel, data, cache_policy(cache, true)),
            ImageOp::LoadPacked => {
                let format = self.slot_of(handle).and_then(|(resource, ..)| resource.format);
                let Some(bytes) = format.map(|format| format.bytes()) else {
                    return self
                        .refuse(unsupported!("a load from an image with no declared format"));
                };
                let (words, packed) = (
                    bytes.div_ceil(4) as usize,
                    self.load_texel(texel, bytes, self.load_policy(cache)),
                );
                self.assemble(value, &|_, word| {
                    if usize::from(word) < words { packed.word(word.into()) } else { Operand::ZERO }
                })
            }
            _ => self.not_lowered(),
        }
    }

    fn recorded_size(&mut self, value: Value, handle: Value, shape: Shape) -> Operand {
        let is_cube = shape.dimension == Dimension::Cube;
        let axes = if is_cube { 2 } else { shape.dimension.coordinates() };
        self.assemble(value, &|this, component| match usize::from(component) {
            axis if axis < axes => {
                this.record(handle, [Field::Width, Field::Height, Field::Depth][axis])
            }
            axis if axis > axes || !shape.arrayed => Operand::ZERO,
            _ if is_cube => {
                let faces = this.record_in_register(handle, Field::Depth);
                let sixth = this.immediate(SIXTH).long();
                this.emit(multiply_high(false), &[faces, sixth])
            }
            _ => this.record(handle, Field::Depth),
        })
    }

    fn texel(&mut self, handle: Value, shape: Shape, coordinates: &[Value]) -> Texel {
        let mut words = [Operand::ZERO; 3];
        if shape.multisampled {
            let shifts =
                [self.record(handle, Field::PixelShiftX), self.record(handle, Field::PixelShiftY)];
            words = self.sample_coordinates(shifts, coordinates);
        } else {
            for (word, &coordinate) in words.iter_mut().zip(coordinates) {
                *word = self.word(coordinate);
            }
        }
        if shape.dimension == Dimension::D1 {
            words.swap(1, 2);
        }
        let [x, y, z] = words;
        let has_z = shape.arrayed || shape.dimension.coordinates() == 3;
        let z = has_z.then(|| self.in_register(z));
        Texel { handle, shape, x: self.in_register(x), y: self.in_register(y), z }
    }

    fn load_texel(&mut self, texel: Texel, bytes: u32, cache: isa::Cache) -> Operand {
        let words = bytes.div_ceil(4) as usize;
        let data = SurfaceData::Raw(match bytes {
            1 => Size::U8,
            2 => Size::U16,
            _ => size_of_words(words),
        });
        if self.chip.images == Images::Units {
            let (surface, [coordinates, unit]) =
                self.fermi_surface(texel, Some(Operand::imm(bytes.ilog2())));
            return self.emit_wide(
                isa::Op::Suld { surface, data, cache },
                words,
                &[coordinates, unit],
            );
        }
        let (Located { address, outside }, format) =
            (self.kepler_address(texel), self.record(texel.handle, Field::Format));
        self.emit_wide(
            isa::Op::Suldga(kepler_access(data, cache)),
            words,
            &[address, format, outside],
        )
    }

    fn store_texel(&mut self, texel: Texel, components: &[Value], cache: isa::Cache) -> Operand {
        let (data, components) = (SurfaceData::Formatted(RGBA), self.gather(components));
        if self.chip.images == Images::Units {
            let (surface, [coordinates, unit]) = self.fermi_surface(texel, None);
            return self.emit_effect(
                isa::Op::Sust { surface, data, cache },
                &[coordinates, components, unit],
            );
        }
        let (Located { address, outside }, format) =
            (self.kepler_address(texel), self.record(texel.handle, Field::Format));
        self.emit_effect(
            isa::Op::Sustga(kepler_access(data, cache)),
            &[address, components, format, outside],
        )
    }

    /// A global atomic on the texel's address. Outside the image it is skipped, and gives 0.
    fn update_texel(&mut self, texel: Texel, op: AtomicOp, data: &[Value]) -> Operand {
        let ty = self.body.ty(data[0]);
        if words_of(ty) != 1 {
            return self.refuse(lacks!("64-bit image atomics"));
        }
        let Located { address, outside } = if self.chip.images == Images::Units {
            self.fermi_address(texel)
        } else {
            self.kepler_global_address(texel)
        };
        let (data, (op, ty)) = (self.atomic_data(data), atomic_op(op, ty));
        let result = self.new_register(File::Words, Role::Joined, 1);
        self.mark(Code::splitting(RegionKind::If), outside);
        self.copy(result, Operand::ZERO);
        self.mark(Code::Else, Operand::NONE);
        let old = self.emit(
            isa::Op::Atom(Atomic { space: Space::Global, op, ty, wide: true, offset: 0 }),
            &[address, data],
        );
        self.copy(result, old);
        self.mark(Code::End, Operand::NONE);
        result
    }

    /// The coordinates and the unit of an access. `x_shift` makes x count bytes.
    fn fermi_surface(
        &mut self,
        Texel { handle, shape, mut x, y, z }: Texel,
        x_shift: Option<Operand>,
    ) -> (Surface, [Operand; 2]) {
        if let Some(shift) = x_shift {
            // A shift must not bring a far x back inside.
            let near = self.number_in_register(OUTSIDE >> 4);
            let limited = self.emit(min_max(false), &[x, near, Operand::TRUE]);
            x = self.emit(SHIFT_LEFT, &[limited, shift]);
        }
        let (dim, coordinates) = match z {
            None if shape.dimension.coordinates() == 1 => (SurfaceDim::D1, x),
            None => (SurfaceDim::D2, self.vector(&[x, y])),
            Some(z) => {
                let (depth, stride) =
                    (self.record(handle, Field::Depth), self.record(handle, Field::LayerStride));
                let inside =
                    self.emit_test(test_integer(IntCompare::Lt), &[z, depth, Operand::TRUE]);
                let outside = self.number_in_register(OUTSIDE);
                let x = self.emit(isa::Op::Sel, &[x, outside, inside]);
                let offset = self.emit(MULTIPLY_ADD, &[z, stride, Operand::ZERO]);
                (SurfaceDim::Array2D, self.vector(&[x, y, offset]))
            }
        };
        let unit = match self.slot_of(handle) {
            Some((_, slot, Some(element))) => {
                let sources = [self.register(element), self.immediate(slot)];
                self.emit(IADD, &sources)
            }
            Some((_, slot, None)) => self.immediate(slot),
            None => self.refuse(lacks!("bindless images")),
        };
        (Surface { dim, byte_addressed: false, clamp: SurfaceClamp::Ignore }, [coordinates, unit])
    }

    fn fermi_address(&mut self, texel: Texel) -> Located {
        let (surface, sources) =
            self.fermi_surface(texel, Some(Operand::imm(size_of::<u32>().ilog2())));
        let (address, outside) = (self.new_vector(2), self.new_predicate());
        self.push(
            Code::Op(isa::Op::Sulea { surface, size: Size::B32 }),
            &[address, outside],
            &sources,
        );
        Located { address, outside }
    }

    fn word_and_test(&mut self, op: isa::Op, sources: &[Operand]) -> (Operand, Operand) {
        let (word, test) = (self.new_word(), self.new_predicate());
        self.push(Code::Op(op), &[word, test], sources);
        (word, test)
    }

    fn clamp(
        &mut self,
        handle: Value,
        coordinate: Operand,
        limit: Field,
        layout: SurfaceLayout,
    ) -> (Operand, Operand) {
        let op = isa::Op::Suclamp {
            layout,
            log2_bytes: 0,
            two_d: layout == SurfaceLayout::Described,
            signed: true,
            offset: 0,
        };
        let limit = self.record(handle, limit);
        self.word_and_test(op, &[coordinate, limit])
    }

    /// A clamped coordinate keeps its count of blocks in its low half.
    fn low_half(&mut self, word: Operand) -> Operand {
        let word = self.in_register(word);
        self.emit(logic(LogicOp::And), &[word, Operand::imm(u16::MAX.into())])
    }

    /// The pair that means `high << 8 | low & 0xff`.
    fn kepler_address(&mut self, Texel { handle, shape, x, y, z }: Texel) -> Located {
        let base = self.record_in_register(handle, Field::Address);
        if shape.dimension == Dimension::Buffer {
            let (x, outside) = self.clamp(handle, x, Field::LimitX, SurfaceLayout::Pitch);
            let bytes = self.record(handle, Field::TexelBytes);
            let low = self.emit(MULTIPLY_ADD, &[x, bytes, Operand::ZERO]);
            let pages = self.emit(shift_right(false), &[low, Operand::imm(8)]);
            let high = self.emit(IADD, &[base, pages]);
            return Located { address: self.vector(&[low, high]), outside };
        }
        let three_d = shape.dimension == Dimension::D3;
        let x = self.clamp(handle, x, Field::LimitX, SurfaceLayout::Described).0;
        let y = if shape.dimension == Dimension::D1 {
            Operand::ZERO
        } else {
            self.clamp(handle, y, Field::LimitY, SurfaceLayout::Described).0
        };
        let z = z.map(|z| self.clamp(handle, z, Field::LimitZ, SurfaceLayout::Described));
        let (slice, layer) = (z.filter(|_| three_d), z.filter(|_| !three_d));

        let mut row = self.low_half(y);
        if let Some((z, _)) = slice {
            let (z, rows) = (self.low_half(z), self.record(handle, Field::Rows));
            row = self.emit(MULTIPLY_ADD, &[z, rows, row]);
        }
        let pitch = self.record(handle, Field::Pitch);
        let (pitch, column) = (self.low_half(pitch), self.low_half(x));
        let block = self.emit(MULTIPLY_ADD, &[row, pitch, column]);
        let (low, mut outside) = self
            .word_and_test(isa::Op::Subfm { three_d }, &[x, y, slice.map_or(block, |(z, _)| z)]);
        let mut high = self.emit(isa::Op::Sueau, &[block, low, base]);
        if let Some((layer, beyond)) = layer {
            let (layer, stride) = (self.low_half(layer), self.record(handle, Field::LayerStride));
            high = self.emit(MULTIPLY_ADD, &[layer, stride, high]);
            outside =
                self.emit_test(test_predicates(BoolOp::Or), &[outside, beyond, Operand::TRUE]);
        }
        Located { address: self.vector(&[low, high]), outside }
    }

    fn kepler_global_address(&mut self, texel: Texel) -> Located {
        let Located { address, outside } = self.kepler_address(texel);
        let [byte, pages] = [0, 1].map(|word| address.word(word));
        let words = [
            self.emit(isa::Op::Bfi, &[pages, field(8, 24), byte]),
            self.emit(shift_right(false), &[pages, Operand::imm(24)]),
        ];
        Located { address: self.vector(&words), outside }
    }
}

const fn kepler_access(data: SurfaceData, cache: isa::Cache) -> SurfaceAccess {
    SurfaceAccess { data, cache, clamp: SurfaceClamp::Ignore, ty: IntType::U8 }
}
