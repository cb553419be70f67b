//! Reading inputs and writing outputs.

use super::built_in::unavailable;
use super::pointer::{Home, Pointer};
use super::system::{self, Interpolant, Sampling};
use super::varyings::{Direction, Slot, Wire};
use super::{Draft, Operand, fits};
use crate::error::{Result, malformed, require};
use crate::interface::{Attribute, Interpolation, Stage};
use crate::ir::{Builder, Built, Op, Rounding, Sign, Type, Value};

/// The second word of a 64-bit scalar, which never leaves its location.
fn upper(attribute: Attribute) -> Attribute {
    attribute.offset(1).unwrap_or(attribute)
}

fn store_output(b: &mut Builder, slot: &Slot, attribute: Attribute, value: Value) -> Built {
    let low = match slot.ty {
        Type::Bool => b.bool_to_word(value)?,
        Type::B64 => b.low(value)?,
        ty if !ty.is_narrow() => value,
        _ if slot.is_float => b.half_to_single(value)?,
        _ => b.extend(value, if slot.is_signed { Sign::Signed } else { Sign::Unsigned })?,
    };
    let stored = b.emit(Op::Output(attribute), &[low])?;
    if slot.ty != Type::B64 {
        return Ok(stored);
    }
    let high = b.high(value)?;
    b.emit(Op::Output(upper(attribute)), &[high])
}

impl Draft<'_, '_, '_> {
    /// Reads an input or an output.
    #[inline]
    pub(super) fn read_slot(
        &mut self,
        slot: u32,
        vertex: Option<Value>,
        sampling: Option<&Sampling>,
    ) -> Result<Value> {
        let slot = self.varyings.slots[slot as usize];
        if let Some(variable) = slot.variable {
            return Ok(self.builder.read(variable)?);
        }
        let word = match slot.wire {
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
                input.read(&mut self.builder, sampling.copied())?
            }
            Wire::Attribute(attribute) => {
                let (vertex, b) = (self.or_zero(vertex)?, &mut self.builder);
                let mut read = |word| match slot.direction {
                    Direction::In => b.emit(Op::Input(word), &[vertex]),
                    Direction::Out => b.emit(Op::ReadOutput(word), &[vertex]),
                };
                let low = read(attribute)?;
                if slot.ty == Type::B64 {
                    let high = read(upper(attribute))?;
                    return Ok(b.pack(low, high)?);
                }
                low
            }
            Wire::System(built_in, component) => {
                let value = self.system_input(built_in, component.into(), slot.ty)?;
                return fits(self.builder.ty(value) == slot.ty).map(|()| value);
            }
            Wire::Nothing => return Ok(self.builder.constant(slot.ty, 0)?),
            _ => return Err(unavailable()),
        };
        Ok(self.decode_passed(&slot, word)?)
    }

    /// A slot's value, from the word that passes between stages.
    fn decode_passed(&mut self, slot: &Slot, word: Value) -> Built {
        match (slot.ty.is_narrow(), slot.is_float) {
            (false, _) => self.decode_stored(slot.ty, word),
            (true, true) => self.builder.single_to_half(word, Rounding::Nearest),
            (true, false) => self.builder.narrow(slot.ty, word),
        }
    }

    /// Puts an input's value at another place in the pixel at the end of the pool.
    pub fn interpolate(&mut self, pointer: &Pointer, sampling: Sampling) -> Result<()> {
        self.require_stage(Stage::Fragment)?;
        let is_input = matches!(pointer.home, Home::Inputs(_));
        require(is_input, malformed!("only an input can be interpolated"))?;
        self.load_candidates(pointer, Some(&sampling))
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
        for (slot, &scalar) in slots.iter().zip(&self.pool[value.range()]) {
            if let Wire::Attribute(attribute) = slot.wire {
                fits(self.builder.ty(scalar) == slot.ty)?;
                store_output(&mut self.builder, slot, attribute, scalar)?;
            }
        }
        condition.map_or(Ok(()), |_| self.builder.end())
    }

    /// The hardware uses every distance that is enabled, so one that is written brings in all.
    fn enable_distances(&mut self) {
        let taken = self.varyings.taken[Direction::Out as usize];
        let clip = u32::from(taken.clip_distances).min(Attribute::DISTANCES);
        let cull = u32::from(taken.cull_distances).min(Attribute::DISTANCES - clip);
        let written = &mut self.varyings.written;
        if written.mask(Attribute::DISTANCE, clip + cull) != 0 {
            for index in 0..clip + cull {
                Attribute::DISTANCE.offset(index).into_iter().for_each(|it| written.insert(it));
            }
            (self.shader.modes.clip_distances, self.shader.modes.cull_distances) = (clip, cull);
        }
    }

    fn store_held_outputs(&mut self) -> Result<()> {
        self.enable_distances();
        self.spend(self.varyings.slots.len() as u32)?;
        let color_copies = self.color_copies();
        for slot in self.varyings.slots.iter() {
            if let (Wire::Attribute(attribute), Some(variable)) = (slot.wire, slot.variable)
                && self.varyings.written.contains(attribute)
            {
                let value = self.builder.read(variable)?;
                for target in 0..if attribute.location() == Some(0) { color_copies } else { 1 } {
                    let copy = attribute.offset(4 * target).unwrap_or(attribute);
                    store_output(&mut self.builder, slot, copy, value)?;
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
