//! How each generation names a texture, and the order in which it takes the arguments.

use super::Selector;
use super::integer::{SHIFT_LEFT, field, min_max};
use super::operands::{IADD, Kind, Made, immediate, logic};
use crate::back::nvidia::machine::{Place, Source};
use crate::chip::capabilities::nvidia::{Images, TextureArguments};
use crate::chip::nvidia::{self as isa, Binding, LogicOp};
use crate::error::{Result, lacks, unsupported};
use crate::interface::{EmulatorFault, ResourceKind};
use crate::ir::{Texture, TextureArgs, TextureOp, Value};

const HANDLE_BYTES: u32 = 4;
/// A handle's low bits name the image, and the rest the sampler.
const IMAGE_BITS: u32 = 20;
/// The handle field of an instruction reaches this many words.
const SLOTS: u32 = 1 << 13;
const LAYER_BITS: u32 = 16;
const MAX_LAYER: u32 = (1 << LAYER_BITS) - 1;
/// Where Fermi's indexed units, and later chips' gradient offsets, lie in the layer's word.
const SAMPLER_UNIT: Source = field(LAYER_BITS, 7);
const IMAGE_UNIT_SHIFT: u32 = 23;
const GRADIENT_OFFSETS: Source = field(LAYER_BITS, 12);
const GROUP_WORDS: usize = 4;

pub type Words = heapless::Vec<Place, 12>;

pub fn words(parts: &[&[Place]]) -> Words {
    parts.iter().flat_map(|part| part.iter().copied()).take(Words::new().capacity()).collect()
}

/// An operation's arguments, ready to be put in order.
pub struct Arguments {
    pub binding: Binding,
    pub handle: Option<Place>,
    pub layer: Option<Place>,
    pub coordinates: Words,
    pub level: Option<Place>,
    pub offsets: Words,
    pub reference: Option<Place>,
    /// Both derivatives of one coordinate, then both of the next.
    pub gradients: Words,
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

    /// Where an image or a texture is known by a record or a unit, it has no handle.
    pub(super) fn handle_bits(&mut self, value: Value) -> Result<Place> {
        let handle = self.body.args(value)[0];
        let has_handles = match self.slot_of(handle) {
            Some((resource, ..)) if resource.kind == ResourceKind::Image => {
                self.chip.images == Images::Formatted
            }
            _ => self.chip.texture_arguments != TextureArguments::Units,
        };
        if has_handles {
            self.handle_word(handle)
        } else {
            Err(lacks!("bindless textures and images"))
        }
    }

    /// An instruction names a handle by its place in the driver's bank if it can, and else takes it as an argument.
    pub(super) fn binding(
        &mut self,
        texture: Value,
        sampler: Value,
    ) -> Result<(Binding, Option<Place>)> {
        if self.chip.texture_arguments == TextureArguments::Units {
            return self.units(texture, sampler);
        }
        let word = self.remember(Made::Handle(texture, sampler), |this| {
            let image = this.handle_word(texture)?;
            let is_fixed = |word| matches!(word, Place::Const { .. });
            if !is_fixed(image) {
                this.out.emulator_faults.insert(EmulatorFault::ComputedHandle);
            }
            if sampler == texture {
                return Ok(image);
            }
            // Each of these leaves the other's part 0. Both emulators follow a plain `OR`.
            let kinds = [texture, sampler].map(|it| this.slot_of(it).map(|(array, ..)| array.kind));
            let are_halves = kinds == [Some(ResourceKind::Texture), Some(ResourceKind::Sampler)];
            let (image, sampler) = (this.in_register(image.into())?, this.handle_word(sampler)?);
            if this.chip.emulated && are_halves && is_fixed(sampler) {
                return this.emit(logic(LogicOp::Or), &[image, sampler.into()]);
            }
            let sampler = this.in_register(sampler.into())?;
            if this.chip.emulated {
                // Ryujinx knows this form too.
                this.out.emulator_faults.insert(EmulatorFault::ComputedHandle);
                let mut part = |word, mask| {
                    this.emit(logic(LogicOp::And), &[word, Place::LongImm(mask).into()])
                };
                let parts =
                    [part(image, (1 << IMAGE_BITS) - 1)?, part(sampler, u32::MAX << IMAGE_BITS)?];
                return this.emit(logic(LogicOp::Or), &parts.map(Source::new));
            }
            this.emit(isa::Op::Bfi, &[image, field(0, IMAGE_BITS), sampler])
        })?;
        Ok(match word {
            Place::Const { bank, offset }
                if u32::from(bank) == self.abi.driver_bank
                    && u32::from(offset) / HANDLE_BYTES < SLOTS =>
            {
                (Binding::Slot(offset / HANDLE_BYTES as u16), None)
            }
            _ => {
                self.passes_handles = true;
                self.mark_traced(word);
                (Binding::Bindless, Some(word))
            }
        })
    }

    /// Fermi has numbered units in place of handles.
    fn units(&mut self, texture: Value, sampler: Value) -> Result<(Binding, Option<Place>)> {
        let unit = |handle| self.slot_of(handle).map(|(_, slot, element)| (slot, element));
        let (Some(image), Some(sampler)) = (unit(texture), unit(sampler)) else {
            return Err(lacks!("bindless textures"));
        };
        if let ((image, None), (sampler, None)) = (image, sampler) {
            let [image, sampler] = [image, sampler].map(|slot| slot.try_into().unwrap_or(u8::MAX));
            return Ok((Binding::Units { image, sampler, indexed: false }, None));
        }
        let mut number = |(slot, element): (u32, Option<Value>)| {
            let element = element.map_or(Ok(Source::ZERO), |element| self.register(element))?;
            self.emit(IADD, &[element, Kind::Integer.any_immediate(Source::imm(slot))])
                .map(Source::new)
        };
        let (image, sampler) = (number(image)?, number(sampler)?);
        let image = self.emit(SHIFT_LEFT, &[image, Source::imm(IMAGE_UNIT_SHIFT)])?;
        let both = self.emit(isa::Op::Bfi, &[sampler, SAMPLER_UNIT, image.into()])?;
        Ok((Binding::Units { image: 0, sampler: 0, indexed: true }, Some(both)))
    }

    pub(super) fn arguments(&mut self, texture: Texture, args: &TextureArgs) -> Result<Arguments> {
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
        let (by_x, by_y) = args.gradients.split_at(args.gradients.len() / 2);
        let gradients = by_x
            .iter()
            .zip(by_y)
            .flat_map(|(&x, &y)| [x, y])
            .map(|value| self.half(value, 0))
            .collect::<Result<_>>()?;
        Ok(Arguments { binding, handle, layer, coordinates, level, offsets, reference, gradients })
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

    fn insert(&mut self, bits: Place, bounds: Source, base: Option<Place>) -> Result<Place> {
        let (bits, base) =
            (self.in_register(bits.into())?, self.in_register(base.unwrap_or(Place::ZERO).into())?);
        self.emit(isa::Op::Bfi, &[bits, bounds, base])
    }

    /// The two vectors that the long forms take.
    pub(super) fn groups(&mut self, arguments: Arguments) -> Result<[Source; 2]> {
        let Arguments {
            mut handle,
            mut layer,
            coordinates,
            level,
            mut offsets,
            reference,
            gradients,
            ..
        } = arguments;
        if self.chip.texture_arguments == TextureArguments::Units {
            layer = match (handle.take(), layer) {
                (Some(units), Some(layer)) => {
                    Some(self.insert(layer, field(0, LAYER_BITS), Some(units))?)
                }
                (units, layer) => units.or(layer),
            };
        } else if !gradients.is_empty()
            && let Some(offsets) = offsets.pop()
        {
            let known = |word| match word {
                Place::Imm(bits) => Some(bits),
                _ => (word == Place::ZERO).then_some(0),
            };
            // Ryujinx needs constant offsets, and does not fold a `BFI`.
            layer = Some(match (known(offsets), layer.map_or(Some(0), known)) {
                (Some(offsets), Some(layer)) => {
                    immediate(offsets << LAYER_BITS | layer & MAX_LAYER)
                }
                _ => self.insert(offsets, GRADIENT_OFFSETS, layer)?,
            });
        }
        let (handle, layer) = (handle.as_slice(), layer.as_slice());
        let extras = words(&[level.as_slice(), &offsets, reference.as_slice()]);
        let (first, second) = match (self.chip.texture_arguments, gradients.is_empty()) {
            (TextureArguments::Packed, _) => {
                let all = words(&[handle, layer, &coordinates, &extras, &gradients]);
                let (first, second) = all.split_at(all.len().min(GROUP_WORDS));
                (words(&[first]), words(&[second]))
            }
            (_, true) => (words(&[layer, &coordinates]), words(&[handle, &extras])),
            (TextureArguments::Units, false) => {
                (words(&[layer, &coordinates, &offsets]), gradients)
            }
            (_, false) => (words(&[handle, &coordinates, layer]), gradients),
        };
        if second.len() > GROUP_WORDS {
            return Err(unsupported!("a texture operation with this many arguments"));
        }
        let first = self.vector(&first)?;
        let is_packed = self.chip.texture_arguments == TextureArguments::Packed;
        let second = match is_packed && !second.is_empty() {
            true => self.aligned_vector(&second, GROUP_WORDS)?,
            false => self.vector(&second)?,
        };
        Ok([first.into(), second.into()])
    }
}
