//! Reading inputs and writing outputs.

use super::built_in::unavailable;
use super::pointer::{Home, Pointer};
use super::system::{self, Interpolant, Sampling};
use super::varyings::{Direction, Slot, Wire};
use super::{Draft, Operand, fits};
use crate::error::{Result, malformed};
use crate::interface::{Attribute, Interpolation, Stage};
use crate::ir::{Op, Rounding, Sign, Type, Value};

/// The second word of a 64-bit scalar, which never leaves its location.
fn upper(attribute: Attribute) -> Attribute {
    attribute.offset(1).unwrap_or(attribute)
}

impl Draft<'_, '_, '_> {
    pub fn read_input(
        &mut self,
        slot: u32,
        vertex: Option<Value>,
        sampling: Option<Sampling>,
    ) -> Result<Value> {
        let slot = self.varyings.slots[slot as usize];
        match slot.wire {
            Wire::Attribute(attribute)
                if self.shader.stage == Stage::Fragment
                    && slot.interpolation != Interpolation::Flat =>
            {
                let input = Interpolant {
                    attribute,
                    mode: slot.interpolation,
                    declared: slot.sampling,
                    per_sample: self.shader.modes.per_sample,
                    integer_centers: self.habits.integer_pixel_centers,
                };
                let word = input.read(&mut self.builder, sampling)?;
                self.decode_passed(&slot, word)
            }
            Wire::System(built_in, component) => {
                let value = self.system_input(built_in, component, slot.ty)?;
                fits(self.builder.ty(value) == slot.ty)?;
                Ok(value)
            }
            _ => self.read_words(&slot, Op::Input, vertex),
        }
    }

    fn read_words(
        &mut self,
        slot: &Slot,
        read: fn(Attribute) -> Op,
        vertex: Option<Value>,
    ) -> Result<Value> {
        let attribute = match slot.wire {
            Wire::Attribute(attribute) => attribute,
            Wire::Nothing => return Ok(self.builder.constant(slot.ty, 0)?),
            _ => return Err(unavailable()),
        };
        let vertex = vertex.map_or_else(|| self.builder.u32(0), Ok)?;
        let low = self.builder.emit(read(attribute), &[vertex])?;
        if slot.ty != Type::B64 {
            return self.decode_passed(slot, low);
        }
        let high = self.builder.emit(read(upper(attribute)), &[vertex])?;
        Ok(self.builder.pack(low, high)?)
    }

    /// A slot's value, from the word that passes between stages.
    fn decode_passed(&mut self, slot: &Slot, word: Value) -> Result<Value> {
        match (slot.ty.is_narrow(), slot.is_float) {
            (false, _) => self.decode_stored(slot.ty, word),
            (true, true) => Ok(self.builder.single_to_half(word, Rounding::Nearest)?),
            (true, false) => Ok(self.builder.narrow(slot.ty, word)?),
        }
    }

    /// Puts an input's value at another place in the pixel at the end of the pool.
    pub fn interpolate(&mut self, pointer: &Pointer, sampling: Sampling) -> Result<()> {
        self.require_stage(Stage::Fragment)?;
        let Home::Inputs(first) = pointer.home else {
            return Err(malformed!("only an input can be interpolated"));
        };
        self.load_candidates(pointer, |this, offset| {
            this.read_input(first + offset, None, Some(sampling))
        })
    }

    pub fn read_output(&mut self, slot: u32, vertex: Option<Value>) -> Result<Value> {
        let slot = self.varyings.slots[slot as usize];
        match slot.variable {
            Some(variable) => Ok(self.builder.read(variable)?),
            None => self.read_words(&slot, Op::ReadOutput, vertex),
        }
    }

    /// Writes the slots from `first` on, if a condition holds.
    pub fn write_outputs(
        &mut self,
        condition: Option<Value>,
        first: u32,
        value: Operand,
    ) -> Result<()> {
        let slots = &self.varyings.slots[first as usize..][..value.len as usize];
        for slot in slots {
            match slot.wire {
                Wire::Attribute(attribute) if self.builder.is_reachable() => {
                    self.varyings.written.insert(attribute)
                }
                Wire::Attribute(_) | Wire::Nothing => {}
                _ => return Err(unavailable()),
            }
        }
        if let Some(variable) = slots.first().and_then(|slot| slot.variable) {
            return self.write_where(condition, variable, value);
        }
        if let Some(condition) = condition {
            self.builder.begin_if(condition)?;
        }
        for (slot, at) in (first as usize..).zip(value.range()) {
            self.store_output(self.varyings.slots[slot], self.pool[at])?;
        }
        condition.map_or(Ok(()), |_| self.builder.end())
    }

    fn store_output(&mut self, slot: Slot, value: Value) -> Result<()> {
        let Wire::Attribute(attribute) = slot.wire else { return Ok(()) };
        let b = &mut self.builder;
        fits(b.ty(value) == slot.ty)?;
        let low = match slot.ty {
            Type::Bool => b.bool_to_word(value)?,
            Type::B64 => b.low(value)?,
            ty if !ty.is_narrow() => value,
            _ if slot.is_float => b.half_to_single(value)?,
            _ => b.extend(value, if slot.is_signed { Sign::Signed } else { Sign::Unsigned })?,
        };
        b.emit(Op::Output(attribute), &[low])?;
        if slot.ty == Type::B64 {
            let high = b.high(value)?;
            b.emit(Op::Output(upper(attribute)), &[high])?;
        }
        Ok(())
    }

    /// The hardware uses every distance that is enabled, so one that is written brings in all.
    fn enable_distances(&mut self) {
        let taken = self.varyings.taken[Direction::Out as usize];
        let clip = taken.clip_distances.min(Attribute::DISTANCES);
        let cull = taken.cull_distances.min(Attribute::DISTANCES - clip);
        let mut distances = (0..clip + cull).filter_map(|index| Attribute::DISTANCE.offset(index));
        let written = &mut self.varyings.written;
        if distances.clone().any(|distance| written.contains(distance)) {
            distances.by_ref().for_each(|distance| written.insert(distance));
            (self.shader.modes.clip_distances, self.shader.modes.cull_distances) = (clip, cull);
        }
    }

    fn store_held_outputs(&mut self) -> Result<()> {
        self.enable_distances();
        self.spend(self.varyings.slots.len() as u32)?;
        for index in 0..self.varyings.slots.len() {
            let slot = self.varyings.slots[index];
            if let (Wire::Attribute(attribute), Some(variable)) = (slot.wire, slot.variable)
                && self.varyings.written.contains(attribute)
            {
                let value = self.builder.read(variable)?;
                let copies = if attribute.location() == Some(0) { self.color_copies() } else { 1 };
                for copy in (0..copies).filter_map(|target| attribute.offset(4 * target)) {
                    self.store_output(Slot { wire: Wire::Attribute(copy), ..slot }, value)?;
                }
            }
        }
        Ok(())
    }

    fn stream(&self, number: u32) -> Result<u8> {
        self.require_stage(Stage::Geometry)?;
        system::stream(number)
    }

    pub fn emit_vertex(&mut self, stream: u32) -> Result<()> {
        let stream = self.stream(stream)?;
        self.store_held_outputs()?;
        if self.open_loops > 0 {
            self.varyings.emitted_in_loop.get_or_insert(self.varyings.written);
        }
        self.builder.emit(Op::Emit(stream), &[])?;
        Ok(())
    }

    pub fn end_primitive(&mut self, stream: u32) -> Result<()> {
        let stream = self.stream(stream)?;
        self.builder.emit(Op::EndPrimitive(stream), &[])?;
        Ok(())
    }

    /// Runs at the end of the entry point.
    pub fn finish_outputs(&mut self) -> Result<()> {
        if self.shader.stage != Stage::Geometry {
            return self.store_held_outputs();
        }
        self.enable_distances();
        Ok(())
    }
}
