//! How each generation names a texture, and the order in which it takes the arguments.

use super::integer::{SHIFT_LEFT, field, min_max};
use super::operands::{Kind, logic};
use super::recent::Made;
use super::{HAS_OLDER_CHIPS, Selector};
use crate::back::nvidia::machine::Operand;
use crate::back::nvidia::operations::IADD;
use crate::chip::capabilities::nvidia::TextureArguments;
use crate::chip::nvidia::{self as isa, Binding, LogicOp};
use crate::error::{lacks, unsupported};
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
const SAMPLER_UNIT: Operand = field(LAYER_BITS, 7);
const IMAGE_UNIT_SHIFT: u32 = 23;
const GRADIENT_OFFSETS: Operand = field(LAYER_BITS, 12);
const GROUP_WORDS: usize = 4;

/// More than [`Arguments`] has.
const MAX_WORDS: usize = 16;

/// Arguments in the order that an instruction takes them.
pub struct Words {
    words: [Operand; MAX_WORDS],
    len: usize,
}

impl Words {
    /// Leaves out those that are absent.
    #[inline]
    pub fn of(parts: &[&[Operand]]) -> Self {
        let mut all = Self { words: [Operand::NONE; MAX_WORDS], len: 0 };
        for part in parts {
            for &word in *part {
                all.words[all.len] = word;
                all.len += usize::from(word != Operand::NONE);
            }
        }
        all
    }
}

impl core::ops::Deref for Words {
    type Target = [Operand];

    fn deref(&self) -> &[Operand] {
        &self.words[..self.len]
    }
}

/// An operation's arguments, ready to be put in order. Those that it lacks are `Operand::NONE`.
pub struct Arguments {
    pub binding: Binding,
    pub handle: Operand,
    pub layer: Operand,
    pub coordinates: [Operand; 3],
    pub level: Operand,
    pub offsets: [Operand; 2],
    pub reference: Operand,
    /// Both derivatives of one coordinate, then both of the next.
    pub gradients: [Operand; 6],
}

impl Selector<'_, '_, '_> {
    #[inline(always)]
    fn has_units(&self) -> bool {
        HAS_OLDER_CHIPS && self.chip.texture_arguments == TextureArguments::Units
    }

    /// The word that names a texture, a sampler or an image.
    pub(super) fn handle_word(&mut self, handle: Value) -> Operand {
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
    pub(super) fn handle_bits(&mut self, value: Value) -> Operand {
        let handle = self.body.args(value)[0];
        let has_handles = match self.slot_of(handle) {
            Some((resource, ..)) if resource.kind == ResourceKind::Image => {
                !self.has_image_records()
            }
            _ => !self.has_units(),
        };
        if has_handles {
            self.handle_word(handle)
        } else {
            self.refuse(lacks!("bindless textures and images"))
        }
    }

    /// An instruction names a handle by its place in the driver's bank if it can, and else takes it as an argument.
    pub(super) fn binding(&mut self, texture: Value, sampler: Value) -> (Binding, Operand) {
        if self.has_units() {
            return self.units(texture, sampler);
        }
        let word = self.remember(Made::Handle(texture, sampler), |this| {
            let image = this.handle_word(texture);
            if !image.is_constant() {
                this.out.emulator_faults.insert(EmulatorFault::ComputedHandle);
            }
            if sampler == texture {
                return image;
            }
            // Each of these leaves the other's part 0. Both emulators follow a plain `OR`.
            let kinds = [texture, sampler].map(|it| this.slot_of(it).map(|(array, ..)| array.kind));
            let are_halves = kinds == [Some(ResourceKind::Texture), Some(ResourceKind::Sampler)];
            let (image, sampler) = (this.in_register(image), this.handle_word(sampler));
            if this.chip.emulated && are_halves && sampler.is_constant() {
                return this.emit(logic(LogicOp::Or), &[image, sampler]);
            }
            let sampler = this.in_register(sampler);
            if this.chip.emulated {
                // Ryujinx knows this form too.
                this.out.emulator_faults.insert(EmulatorFault::ComputedHandle);
                let mut part = |word, mask| {
                    let mask = this.immediate(mask).long();
                    this.emit(logic(LogicOp::And), &[word, mask])
                };
                let parts =
                    [part(image, (1 << IMAGE_BITS) - 1), part(sampler, u32::MAX << IMAGE_BITS)];
                return this.emit(logic(LogicOp::Or), &parts);
            }
            this.emit(isa::Op::Bfi, &[image, field(0, IMAGE_BITS), sampler])
        });
        match word.as_constant() {
            Some((bank, offset))
                if u32::from(bank) == self.abi.driver_bank
                    && u32::from(offset) / HANDLE_BYTES < SLOTS =>
            {
                (Binding::Slot(offset / HANDLE_BYTES as u16), Operand::NONE)
            }
            _ => {
                self.passes_handles = true;
                self.mark_traced(word);
                (Binding::Bindless, word)
            }
        }
    }

    /// Fermi has numbered units in place of handles.
    fn units(&mut self, texture: Value, sampler: Value) -> (Binding, Operand) {
        let unit = |handle| self.slot_of(handle).map(|(_, slot, element)| (slot, element));
        let (Some(image), Some(sampler)) = (unit(texture), unit(sampler)) else {
            return (Binding::Bindless, self.refuse(lacks!("bindless textures")));
        };
        if let ((image, None), (sampler, None)) = (image, sampler) {
            let [image, sampler] = [image, sampler].map(|slot| slot.try_into().unwrap_or(u8::MAX));
            return (Binding::Units { image, sampler, indexed: false }, Operand::NONE);
        }
        let mut number = |(slot, element): (u32, Option<Value>)| {
            let element = element.map_or(Operand::ZERO, |element| self.register(element));
            let slot = Kind::Integer.any_immediate(self.immediate(slot));
            self.emit(IADD, &[element, slot])
        };
        let (image, sampler) = (number(image), number(sampler));
        let image = self.emit(SHIFT_LEFT, &[image, Operand::imm(IMAGE_UNIT_SHIFT)]);
        let both = self.emit(isa::Op::Bfi, &[sampler, SAMPLER_UNIT, image]);
        (Binding::Units { image: 0, sampler: 0, indexed: true }, both)
    }

    pub(super) fn arguments(&mut self, texture: Texture, args: &TextureArgs) -> Arguments {
        let (binding, handle) = self.binding(args.texture, args.sampler);
        let mut optional = |value: Option<Value>| value.map_or(Operand::NONE, |it| self.word(it));
        let (mut layer, level, reference) =
            (optional(args.layer), optional(args.level), optional(args.reference));
        // A fetch from beyond the last layer must stay out of range in 16 bits.
        if texture.op == TextureOp::Fetch
            && args.layer.is_some_and(|layer| self.body.possible_bits(layer) > MAX_LAYER.into())
        {
            let wide = self.in_register(layer);
            layer = self.emit(min_max(false), &[wide, Operand::imm(MAX_LAYER), Operand::TRUE]);
        }
        let mut coordinates = [Operand::NONE; 3];
        for (word, &value) in coordinates.iter_mut().zip(args.coordinates) {
            *word = self.word(value);
        }
        let (stride, width) =
            if matches!(texture.op, TextureOp::Gather(_)) { (8, 6) } else { (4, 4) };
        let mut offsets = [Operand::NONE; 2];
        for (word, chunk) in offsets.iter_mut().zip(args.offsets.chunks(4)) {
            *word = self.pack_offsets(chunk, stride, width);
        }
        let (mut gradients, axes) = ([Operand::NONE; 6], args.gradients.len() / 2);
        for (index, word) in gradients.iter_mut().enumerate().take(2 * axes) {
            *word = self.word(args.gradients[index % 2 * axes + index / 2]);
        }
        Arguments { binding, handle, layer, coordinates, level, offsets, reference, gradients }
    }

    fn pack_offsets(&mut self, offsets: &[Value], stride: u32, width: u32) -> Operand {
        let mut known = 0;
        for (index, &offset) in (0..).zip(offsets) {
            let bits = self.body.constant(offset).unwrap_or(0) as u32;
            known |= (bits % (1 << width)) << (index * stride);
        }
        let mut packed = self.literal(known);
        for (index, &offset) in (0..).zip(offsets) {
            if self.body.constant(offset).is_none() {
                let offset = self.word(offset);
                packed = self.insert(offset, field(index * stride, width), packed);
            }
        }
        packed
    }

    fn insert(&mut self, bits: Operand, bounds: Operand, base: Operand) -> Operand {
        let (bits, base) = (self.in_register(bits), self.in_register(base));
        self.emit(isa::Op::Bfi, &[bits, bounds, base])
    }

    /// The two vectors that the long forms take.
    pub(super) fn groups(&mut self, arguments: &mut Arguments) -> [Operand; 2] {
        let Arguments { handle, layer, offsets, gradients, .. } = arguments;
        let has_gradients = gradients[0] != Operand::NONE;
        if self.has_units() {
            *layer = match (core::mem::take(handle), *layer) {
                (word, Operand::NONE) | (Operand::NONE, word) => word,
                (units, layer) => self.insert(layer, field(0, LAYER_BITS), units),
            };
        } else if has_gradients && offsets[0] != Operand::NONE {
            let offsets = core::mem::take(&mut offsets[0]);
            let base = if *layer == Operand::NONE { Operand::ZERO } else { *layer };
            let known = |word| self.bits_of(word).or((word == Operand::ZERO).then_some(0));
            // Ryujinx needs constant offsets, and does not fold a `BFI`.
            *layer = match (known(offsets), known(base)) {
                (Some(offsets), Some(base)) => {
                    self.literal(offsets << LAYER_BITS | base & MAX_LAYER)
                }
                _ => self.insert(offsets, GRADIENT_OFFSETS, base),
            };
        }
        let Arguments { coordinates, offsets, gradients, .. } = &*arguments;
        let [handle, layer, level, reference] =
            [&arguments.handle, &arguments.layer, &arguments.level, &arguments.reference]
                .map(core::slice::from_ref);
        let is_packed = HAS_OLDER_CHIPS && self.chip.texture_arguments == TextureArguments::Packed;
        let (first, second): (&[&[Operand]], &[&[Operand]]) = match has_gradients {
            _ if is_packed => {
                (&[handle, layer, coordinates, level, offsets, reference, gradients], &[])
            }
            false => (&[layer, coordinates], &[handle, level, offsets, reference]),
            true if self.has_units() => (&[layer, coordinates, offsets], &[gradients]),
            true => (&[handle, coordinates, layer], &[gradients]),
        };
        let (first, second) = (Words::of(first), Words::of(second));
        let (first, second) = match is_packed {
            true => first.split_at(first.len().min(GROUP_WORDS)),
            false => (&*first, &*second),
        };
        if first.len().max(second.len()) > GROUP_WORDS {
            return [self.refuse(unsupported!("a texture operation with this many arguments")); 2];
        }
        let first = self.vector(first);
        match is_packed && !second.is_empty() {
            true => [first, self.aligned_vector(second, GROUP_WORDS)],
            false => [first, self.vector(second)],
        }
    }
}
