//! Texture operations, and the vectors that their arguments travel in.

use super::integer::{field, min_max};
use super::operands::{Kind, Made, immediate};
use super::{Selector, not_lowered};
use crate::error::{Error, Result};
use crate::interface::{Dimension, ResourceKind, Shape};
use crate::ir::{Lod, Offsets, Texture, TextureArgs, TextureOp, Value};
use crate::isa::nvidia::{
    self as isa, Binding, Component, FloatType, GatherOffsets, IntType, Round, TexDim, TexQuery,
};
use crate::nvidia::machine::{Code, Place, Source, Virtual};

const HANDLE_BYTES: u32 = 4;
/// A handle's low bits name the image, and the rest the sampler.
const IMAGE_BITS: u32 = 20;
/// The handle field of an instruction reaches this many words.
const SLOTS: u32 = 1 << 13;
const MAX_LAYER: u32 = 0xffff;
/// Where the level count and the sample count come in their queries.
const LEVELS_COMPONENT: u8 = 3;
const SAMPLES_COMPONENT: u8 = 2;

type Words = heapless::Vec<Place, 8>;

fn words(parts: &[&[Place]]) -> Words {
    parts.iter().flat_map(|part| part.iter().copied()).take(8).collect()
}

/// An operation's arguments, ready to be put in order.
struct Arguments {
    binding: Binding,
    handle: Option<Place>,
    layer: Option<Place>,
    coordinates: Words,
    level: Option<Place>,
    offsets: Words,
    reference: Option<Place>,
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
    /// The word that names a texture, a sampler or an image.
    pub(super) fn handle_word(&mut self, handle: Value) -> Result<Place> {
        let Some((resource, slot, element)) = self.slot_of(handle) else {
            return self.half(self.body.args(handle)[0], 0);
        };
        let tables = self.abi.stage(self.stage);
        let table =
            if resource.kind == ResourceKind::Image { tables.images } else { tables.textures };
        self.table_entry(
            table.offset.saturating_add(slot.saturating_mul(HANDLE_BYTES)),
            element,
            HANDLE_BYTES,
            1,
        )
    }

    /// An instruction names a handle by its place in the driver's bank if it can, and else takes it as an argument.
    pub(super) fn binding(
        &mut self,
        texture: Value,
        sampler: Value,
    ) -> Result<(Binding, Option<Place>)> {
        let word = self.remember(Made::Handle(texture, sampler), |this| {
            let image = this.handle_word(texture)?;
            if sampler == texture {
                return Ok(image);
            }
            let sampler = this.handle_word(sampler)?;
            let (image, sampler) =
                (this.in_register(image.into())?, this.in_register(sampler.into())?);
            this.emit(isa::Op::Bfi, &[image, field(0, IMAGE_BITS), sampler])
        })?;
        Ok(match word {
            Place::Const { bank, offset }
                if u32::from(bank) == self.abi.driver_bank
                    && u32::from(offset) / HANDLE_BYTES < SLOTS =>
            {
                (Binding::Slot(offset / HANDLE_BYTES as u16), None)
            }
            _ => (Binding::Bindless, Some(word)),
        })
    }

    /// One component of a vector that holds only those that are read.
    pub(super) fn component(&self, vector: Value, component: u8) -> Result<Place> {
        let earlier = self.components[vector] & ((1 << component) - 1);
        let first = self.places[vector].first().ok_or_else(not_lowered)?;
        Ok(Place::scalar(first.offset(earlier.count_ones() as usize)))
    }

    /// Makes the vector of a value's components from a word for each one that is read.
    pub(super) fn assemble(
        &mut self,
        value: Value,
        mut word: impl FnMut(&mut Self, u8) -> Result<Place>,
    ) -> Result<Place> {
        let (mask, first) = (self.components[value], self.out.registers.len());
        let results: Words =
            (0..mask.count_ones()).map(|_| self.new_vector(1)).collect::<Result<_>>()?;
        for (component, &result) in
            (0..4).filter(|component| mask >> component & 1 != 0).zip(&results)
        {
            let word = word(self, component)?;
            self.push(Code::Copy, &[result], &[word.into()])?;
        }
        Ok(Place::scalar(Virtual::new(first)))
    }

    pub(super) fn query(
        &mut self,
        handle: Value,
        query: TexQuery,
        level: Place,
        mask: u8,
    ) -> Result<Place> {
        let (binding, handle) = self.binding(handle, handle)?;
        let arguments = self.vector(&words(&[handle.as_slice(), &[level]]))?;
        let op = isa::Op::Txq { texture: isa::Texture::new(binding, TexDim::D2, mask), query };
        self.emit_wide(op, mask.count_ones() as usize, &[arguments.into()])
    }

    pub(super) fn sample_count(&mut self, handle: Value) -> Result<Place> {
        self.query(handle, TexQuery::TextureType, Place::ZERO, 1 << SAMPLES_COMPONENT)
    }

    /// The sizes that a shape has, and 0 for the other components.
    pub(super) fn size(
        &mut self,
        value: Value,
        handle: Value,
        shape: Shape,
        level: Place,
        mut adjust: impl FnMut(&mut Self, u8, Place) -> Result<Place>,
    ) -> Result<Place> {
        let axes =
            if shape.dimension == Dimension::Cube { 2 } else { shape.dimension.coordinates() };
        let mask = self.components[value] & ((1 << (axes + usize::from(shape.arrayed))) - 1);
        let sizes = if mask == 0 {
            Place::ZERO
        } else {
            self.query(handle, TexQuery::Dimension, level, mask)?
        };
        self.assemble(value, |this, component| match mask >> component & 1 {
            0 => Ok(Place::ZERO),
            _ => adjust(
                this,
                component,
                sizes.word((mask & ((1 << component) - 1)).count_ones() as usize),
            ),
        })
    }

    fn first_component(&mut self, value: Value, word: Place) -> Result<Place> {
        self.assemble(value, |_, component| Ok(if component == 0 { word } else { Place::ZERO }))
    }

    pub(super) fn texture(&mut self, value: Value, texture: Texture) -> Result<Place> {
        let args = texture.split(self.body.args(value)).ok_or_else(not_lowered)?;
        match texture.op {
            TextureOp::Size => {
                let level = self.half(args.level.ok_or_else(not_lowered)?, 0)?;
                self.size(value, args.texture, texture.shape, level, |_, _, size| Ok(size))
            }
            TextureOp::Levels => {
                let levels = self.query(
                    args.texture,
                    TexQuery::Dimension,
                    Place::ZERO,
                    1 << LEVELS_COMPONENT,
                )?;
                self.first_component(value, levels)
            }
            TextureOp::Samples => self
                .sample_count(args.texture)
                .and_then(|samples| self.first_component(value, samples)),
            TextureOp::QueryLod => self.query_lod(value, texture, &args),
            TextureOp::Sample(_) if texture.compare => self
                .read_texels(texture, &args, 1)
                .and_then(|word| self.first_component(value, word)),
            _ => self.read_texels(texture, &args, self.components[value]),
        }
    }

    fn arguments(&mut self, texture: Texture, args: &TextureArgs) -> Result<Arguments> {
        let (binding, handle) = self.binding(args.texture, args.sampler)?;
        let mut optional =
            |value: Option<Value>| value.map(|value| self.half(value, 0)).transpose();
        let (mut layer, level, reference) =
            (optional(args.layer)?, optional(args.level)?, optional(args.reference)?);
        // A fetch from beyond the last layer must stay out of range in 16 bits.
        if texture.op == TextureOp::Fetch
            && args.layer.is_some_and(|layer| self.body.possible_bits(layer) > MAX_LAYER.into())
        {
            let wide = self.in_register(layer.unwrap_or(Place::ZERO).into())?;
            layer = Some(self.emit(min_max(false), &[wide, Source::imm(MAX_LAYER), Source::TRUE])?);
        }
        let coordinates =
            args.coordinates.iter().map(|&value| self.half(value, 0)).collect::<Result<_>>()?;
        let (stride, width) =
            if matches!(texture.op, TextureOp::Gather(_)) { (8, 6) } else { (4, 4) };
        let offsets = args
            .offsets
            .chunks(4)
            .map(|chunk| self.pack_offsets(chunk, stride, width))
            .collect::<Result<_>>()?;
        Ok(Arguments { binding, handle, layer, coordinates, level, offsets, reference })
    }

    fn pack_offsets(&mut self, offsets: &[Value], stride: u32, width: u32) -> Result<Place> {
        let fields = (0..).step_by(stride as usize).zip(offsets);
        let known = |(position, &offset)| {
            Some((self.body.constant(offset)? as u32 % (1 << width)) << position)
        };
        let mut packed = immediate(fields.clone().filter_map(known).sum());
        for (position, &offset) in fields {
            if self.body.constant(offset).is_none() {
                let (offset, base) = (self.register(offset)?, self.in_register(packed.into())?);
                packed = self.emit(isa::Op::Bfi, &[offset, field(position, width), base])?;
            }
        }
        Ok(packed)
    }

    fn read_texels(&mut self, texture: Texture, args: &TextureArgs, mask: u8) -> Result<Place> {
        let mut arguments = self.arguments(texture, args)?;
        let common = isa::Texture::new(arguments.binding, dimension(texture.shape), mask);
        let (offset, compare, multisample) =
            (texture.offsets != Offsets::None, texture.compare, texture.shape.multisampled);
        let mut explicit_lod =
            || match arguments.level.take_if(|level| *level == Place::ZERO && !multisample) {
                None if !multisample => isa::Lod::Level,
                _ => isa::Lod::Zero,
            };
        let sample = |lod| isa::Op::Tex { texture: common, lod, offset, compare, ndv: false };
        let op = match texture.op {
            TextureOp::Sample(Lod::Gradient) => {
                return self.sample_with_gradients(common, &arguments, args.gradients);
            }
            TextureOp::Sample(Lod::Implicit) => sample(isa::Lod::Auto),
            TextureOp::Sample(Lod::Bias) => sample(isa::Lod::Bias),
            TextureOp::Sample(Lod::Explicit) => sample(explicit_lod()),
            TextureOp::Gather(component) => {
                let component = [Component::R, Component::G, Component::B, Component::A]
                    [usize::from(component % 4)];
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
        let Arguments { handle, layer, coordinates, level, offsets, reference, .. } = arguments;
        let first = words(&[layer.as_slice(), &coordinates]);
        let second = words(&[handle.as_slice(), level.as_slice(), &offsets, reference.as_slice()]);
        let results = mask.count_ones() as usize;
        let Some(short) = short_form(op).filter(|_| self.isa.is_maxwell()) else {
            if second.len() > 4 {
                return Err(Error::unsupported("a texture operation with this many arguments"));
            }
            let sources = [self.vector(&first)?.into(), self.vector(&second)?.into()];
            return self.emit_wide(op, results, &sources);
        };
        let all = words(&[&first, &second]);
        let layer_goes_alone = matches!(short, isa::Op::Tlds { .. }) && layer.is_some();
        let (first, second) =
            all.split_at(if layer_goes_alone { 1 } else { all.len().div_ceil(2) });
        let sources = [self.vector(first)?.into(), self.vector(second)?.into()];
        // Two pairs that are declared together have consecutive numbers, as one vector would.
        let low = self.new_vector(results.min(2))?;
        let high = if results > 2 { self.new_vector(results - 2)? } else { Place::ZERO };
        self.push(Code::Op(short), &[low, high], &sources).map(|()| low)
    }

    fn sample_with_gradients(
        &mut self,
        texture: isa::Texture,
        arguments: &Arguments,
        gradients: &[Value],
    ) -> Result<Place> {
        let mut layer = arguments.layer;
        if let Some(&offsets) = arguments.offsets.first() {
            let (offsets, base) = (
                self.in_register(offsets.into())?,
                self.in_register(layer.unwrap_or(Place::ZERO).into())?,
            );
            layer = Some(self.emit(isa::Op::Bfi, &[offsets, field(16, 12), base])?);
        }
        let first = self.vector(&words(&[
            arguments.handle.as_slice(),
            &arguments.coordinates,
            layer.as_slice(),
        ]))?;
        let second = match *gradients {
            [dx, dy] => self.gather(&[dx, dy])?,
            [sx, tx, sy, ty] => self.gather(&[sx, sy, tx, ty])?,
            _ => return Err(not_lowered()),
        };
        let op = isa::Op::Txd { texture, offset: !arguments.offsets.is_empty() };
        self.emit_wide(op, texture.mask.count_ones() as usize, &[first.into(), second.into()])
    }

    /// The hardware gives the unclamped level first, and both with eight bits of fraction.
    fn query_lod(&mut self, value: Value, texture: Texture, args: &TextureArgs) -> Result<Place> {
        let Arguments { binding, handle, coordinates, .. } = self.arguments(texture, args)?;
        let layer = texture.shape.arrayed.then_some(Place::ZERO);
        let sources = [
            self.vector(&words(&[layer.as_slice(), &coordinates]))?.into(),
            self.vector(handle.as_slice())?.into(),
        ];
        let op = isa::Op::Tmml {
            texture: isa::Texture::new(binding, dimension(texture.shape), 0b11),
            ndv: false,
        };
        let levels = self.emit_wide(op, 2, &sources)?;
        self.assemble(value, |this, component| {
            let (word, from) = match component {
                0 => (levels.word(1), IntType::U16),
                1 => (levels.word(0), IntType::S16),
                _ => return Ok(Place::ZERO),
            };
            let steps = this.emit(
                isa::Op::I2f { to: FloatType::F32, from, round: Round::Nearest },
                &[word.into()],
            )?;
            let step = Kind::Float.any_immediate(Source::imm(256f32.recip().to_bits()));
            this.emit(super::float::FMUL, &[steps.into(), step])
        })
    }
}
