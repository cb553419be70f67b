//! Texture samples, fetches and queries.

use super::Selector;
use super::texture_arguments::{Arguments, Words};
use crate::back::nvidia::machine::{Code, Operand, Virtual};
use crate::chip::nvidia::{
    self as isa, Binding, Component, FloatType, GatherOffsets, IntType, Round, TexDim, TexPhase,
    TexQuery,
};
use crate::interface::{Dimension, EmulatorFault, Shape};
use crate::ir::{Lod, Offsets, Texture, TextureArgs, TextureOp, Value};

/// Where the level count and the sample count come in their queries.
const LEVELS_COMPONENT: u8 = 3;
const SAMPLES_COMPONENT: u8 = 2;

/// Of the components in a mask.
#[cfg_attr(target_os = "none", inline(never))]
const fn count(mask: u8) -> usize {
    mask.count_ones() as usize
}

const fn dimension(shape: Shape) -> TexDim {
    match (shape.dimension, shape.arrayed) {
        (Dimension::D1 | Dimension::Buffer, false) => TexDim::D1,
        (Dimension::D1 | Dimension::Buffer, true) => TexDim::Array1D,
        (Dimension::D2 | Dimension::Rect, false) => TexDim::D2,
        (Dimension::D2 | Dimension::Rect, true) => TexDim::Array2D,
        (Dimension::D3, _) => TexDim::D3,
        (Dimension::Cube, false) => TexDim::Cube,
        (Dimension::Cube, true) => TexDim::ArrayCube,
    }
}

/// Whether a short form has this combination. They take their arguments in pairs, so they need fewer copies.
#[inline(never)]
fn short_form(op: isa::Op) -> Option<isa::Op> {
    use TexDim::{Array2D, Cube, D1, D2, D3};
    use isa::Lod::{Auto, Level, Zero};
    const RED_BLUE: u8 = 0b0101;
    const GREEN_BLUE: u8 = 0b0110;
    let suits = |texture: isa::Texture| {
        texture.binding != Binding::Bindless && !matches!(texture.mask, RED_BLUE | GREEN_BLUE)
    };
    match op {
        isa::Op::Tex { texture, lod, offset: false, compare, ndv: false } if suits(texture) => {
            matches!(
                (texture.dim, lod, compare),
                (D1, Zero, false)
                    | (D2, Auto | Zero | Level, _)
                    | (Array2D | D3, Auto | Zero, false)
                    | (Array2D, Zero, true)
                    | (Cube, Auto | Level, false)
            )
            .then_some(isa::Op::Texs { texture, lod, compare })
        }
        isa::Op::Tld { texture, lod, offset, multisample, .. } if suits(texture) => matches!(
            (texture.dim, lod, offset, multisample),
            (D1, _, false, false)
                | (D2, _, _, false)
                | (D2, Zero, false, true)
                | (D3 | Array2D, Zero, false, false)
        )
        .then_some(isa::Op::Tlds { texture, lod, offset, multisample }),
        isa::Op::Tld4 { texture, component, offsets, compare, .. } if suits(texture) => {
            let offset = offsets == GatherOffsets::One;
            (texture.dim == D2 && texture.mask == 0xf && offsets != GatherOffsets::Four)
                .then_some(isa::Op::Tld4s { texture, component, offset, compare })
        }
        _ => None,
    }
}

impl Selector<'_, '_, '_> {
    #[inline(never)]
    pub(super) fn texture(&mut self, value: Value, texture: Texture) -> Operand {
        let Some(args) = texture.split(self.body.args(value)) else { return self.not_lowered() };
        if texture.shape.dimension == Dimension::Rect
            && matches!(
                texture.op,
                TextureOp::Size | TextureOp::Gather(_) | TextureOp::Sample(Lod::Gradient)
            )
        {
            self.out.emulator_faults.insert(EmulatorFault::Rectangles);
        }
        match texture.op {
            TextureOp::Size => {
                let Some(level) = args.level else { return self.not_lowered() };
                let level = self.word(level);
                self.size(value, args.texture, texture.shape, level, &|_, _, size| size)
            }
            TextureOp::Levels => {
                let levels = self.query(
                    args.texture,
                    TexQuery::Dimension,
                    Operand::ZERO,
                    1 << LEVELS_COMPONENT,
                );
                self.first_component(value, levels)
            }
            TextureOp::Samples => {
                let samples = self.sample_count(args.texture);
                self.first_component(value, samples)
            }
            TextureOp::QueryLod => self.query_lod(value, texture, &args),
            TextureOp::Sample(_) if texture.compare => {
                let word = self.read_texels(texture, &args, 1);
                self.first_component(value, word)
            }
            _ => self.read_texels(texture, &args, self.components[value]),
        }
    }

    /// Where there are phases, each operation ends its run, as in NAK's code.
    fn texture_fields(&self, binding: Binding, dim: TexDim, mask: u8) -> isa::Texture {
        let phase = if self.chip.texture_phases { TexPhase::Last } else { TexPhase::None };
        isa::Texture { phase, ..isa::Texture::new(binding, dim, mask) }
    }

    /// One component of a vector that holds only those that are read.
    pub(super) fn component(&mut self, vector: Value, component: u8) -> Operand {
        let earlier = self.components[vector] & ((1 << component) - 1);
        match self.places[vector] {
            first if first.is_virtual() => first.word(count(earlier)),
            _ => self.not_lowered(),
        }
    }

    /// Makes the vector of a value's components from a word for each one that is read.
    pub(super) fn assemble(
        &mut self,
        value: Value,
        word: &dyn Fn(&mut Self, u8) -> Operand,
    ) -> Operand {
        let mask = self.components[value];
        let first = Operand::scalar(Virtual::new(self.out.registers.len()));
        for _ in 0..count(mask) {
            self.new_word();
        }
        for (lane, component) in (0..4).filter(|component| mask >> component & 1 != 0).enumerate() {
            let word = word(self, component);
            self.copy(first.word(lane), word);
        }
        first
    }

    fn first_component(&mut self, value: Value, word: Operand) -> Operand {
        self.assemble(value, &|_, component| if component == 0 { word } else { Operand::ZERO })
    }

    pub(super) fn query(
        &mut self,
        handle: Value,
        query: TexQuery,
        level: Operand,
        mask: u8,
    ) -> Operand {
        let (binding, handle) = self.binding(handle, handle);
        let arguments = self.vector(&Words::of(&[&[handle, level]]));
        let op = isa::Op::Txq { texture: self.texture_fields(binding, TexDim::D2, mask), query };
        self.emit_wide(op, count(mask), &[arguments])
    }

    pub(super) fn sample_count(&mut self, handle: Value) -> Operand {
        self.query(handle, TexQuery::TextureType, Operand::ZERO, 1 << SAMPLES_COMPONENT)
    }

    /// The sizes that a shape has, and 0 for the other components.
    pub(super) fn size(
        &mut self,
        value: Value,
        handle: Value,
        shape: Shape,
        level: Operand,
        adjust: &dyn Fn(&mut Self, u8, Operand) -> Operand,
    ) -> Operand {
        let axes =
            if shape.dimension == Dimension::Cube { 2 } else { shape.dimension.coordinates() };
        let mask = self.components[value] & ((1 << (axes + usize::from(shape.arrayed))) - 1);
        let sizes = if mask == 0 {
            Operand::ZERO
        } else {
            self.query(handle, TexQuery::Dimension, level, mask)
        };
        self.assemble(value, &|this, component| match mask >> component & 1 {
            0 => Operand::ZERO,
            _ => adjust(this, component, sizes.word(count(mask & ((1 << component) - 1)))),
        })
    }

    fn read_texels(&mut self, texture: Texture, args: &TextureArgs, mask: u8) -> Operand {
        let mut arguments = self.arguments(texture, args);
        let common = self.texture_fields(arguments.binding, dimension(texture.shape), mask);
        let (offset, compare, multisample) =
            (texture.offsets != Offsets::None, texture.compare, texture.shape.multisampled);
        let mut explicit_lod = || match arguments.level {
            _ if multisample => isa::Lod::Zero,
            Operand::ZERO => {
                arguments.level = Operand::NONE;
                isa::Lod::Zero
            }
            _ => isa::Lod::Level,
        };
        let sample = |lod| isa::Op::Tex { texture: common, lod, offset, compare, ndv: false };
        let op = match texture.op {
            TextureOp::Sample(Lod::Gradient) => isa::Op::Txd { texture: common, offset },
            TextureOp::Sample(Lod::Implicit) => sample(isa::Lod::Auto),
            TextureOp::Sample(Lod::Bias) => sample(isa::Lod::Bias),
            TextureOp::Sample(Lod::Explicit) => sample(explicit_lod()),
            TextureOp::Gather(gathered) => {
                let component = [Component::R, Component::G, Component::B, Component::A]
                    [usize::from(gathered.component() % 4)];
                let offsets = match texture.offsets {
                    Offsets::None => GatherOffsets::None,
                    Offsets::One => GatherOffsets::One,
                    Offsets::Four => GatherOffsets::Four,
                };
                isa::Op::Tld4 { texture: common, component, offsets, compare, ndv: false }
            }
            _ => isa::Op::Tld {
                texture: common,
                lod: explicit_lod(),
                offset,
                multisample,
                clamp: false,
            },
        };
        let results = count(mask);
        // Ryujinx swaps the level and the reference in the short form.
        let is_misread = self.chip.emulated && compare && arguments.level != Operand::NONE;
        let Some(short) = short_form(op).filter(|_| self.chip.short_textures && !is_misread) else {
            let sources = self.groups(&mut arguments);
            return self.emit_wide(op, results, &sources);
        };
        let Arguments { layer, coordinates, level, offsets, reference, .. } = arguments;
        let all = Words::of(&[&[layer], &coordinates, &[level], &offsets, &[reference]]);
        let layer_goes_alone = matches!(short, isa::Op::Tlds { .. }) && layer != Operand::NONE;
        let (first, second) =
            all.split_at(if layer_goes_alone { 1 } else { all.len().div_ceil(2) });
        let sources = [self.vector(first), self.vector(second)];
        // Two pairs that are declared together have consecutive numbers, as one vector would.
        let low = self.new_vector(results.min(2));
        let high = if results > 2 { self.new_vector(results - 2) } else { Operand::ZERO };
        self.push(Code::Op(short), &[low, high], &sources);
        low
    }

    /// The hardware gives the unclamped level first, and both with eight bits of fraction.
    fn query_lod(&mut self, value: Value, texture: Texture, args: &TextureArgs) -> Operand {
        let mut arguments = self.arguments(texture, args);
        arguments.layer = if texture.shape.arrayed { Operand::ZERO } else { Operand::NONE };
        let (binding, sources) = (arguments.binding, self.groups(&mut arguments));
        let op = isa::Op::Tmml {
            texture: self.texture_fields(binding, dimension(texture.shape), 0b11),
            ndv: false,
        };
        let levels = self.emit_wide(op, 2, &sources);
        self.assemble(value, &|this, component| {
            let (word, from) = match component {
                0 => (levels.word(1), IntType::U16),
                1 => (levels.word(0), IntType::S16),
                _ => return Operand::ZERO,
            };
            let steps = this
                .emit(isa::Op::I2f { to: FloatType::F32, from, round: Round::Nearest }, &[word]);
            this.product(steps, Operand::float(256f32.recip()))
        })
    }
}
