//! The opcodes that sample, gather and fetch texels.

use super::Translator;
use super::opcodes::{File, Opcode};
use super::resources::{Layout, View};
use super::tokens::{Instruction, Operand, wrong_count};
use crate::error::{Result, malformed};
use crate::front::shared::lookup::Lookup;
use crate::front::shared::operands::Kind::{Float, Integer};
use crate::interface::{Dimension, Shape};
use crate::ir::{Lod, Offsets, Op, TextureOp, Value};

/// The position of a fetch's level in its address.
const LEVEL: usize = 3;

impl View {
    pub fn shape(&self, operand: &Operand) -> Result<Shape> {
        match self.layout {
            Layout::Typed(shape) => Ok(shape),
            _ => Err(malformed!("the instruction needs a typed view").at(operand.place)),
        }
    }
}

impl Translator<'_, '_, '_> {
    pub fn texture(&mut self, instruction: &Instruction) -> Result<bool> {
        use Opcode as O;
        let op = match instruction.opcode {
            O::Sample | O::SampleC => TextureOp::Sample(Lod::Implicit),
            O::SampleB => TextureOp::Sample(Lod::Bias),
            O::SampleL | O::SampleCLz => TextureOp::Sample(Lod::Explicit),
            O::SampleD => TextureOp::Sample(Lod::Gradient),
            O::Gather | O::GatherC | O::GatherPo | O::GatherPoC => TextureOp::gather(0),
            O::Ld | O::LdMs => TextureOp::Fetch,
            O::Lod => TextureOp::QueryLod,
            _ => return Ok(false),
        };
        let mut operands = instruction.all_operands()?;
        let has_offset = matches!(instruction.opcode, O::GatherPo | O::GatherPoC);
        let offset = (has_offset && operands.len() > 2).then(|| operands.remove(2));
        let [destination, address, texture, rest @ ..] = operands.as_slice() else {
            return Err(wrong_count());
        };
        let (view, handle) = self.bound(texture, File::Resource)?;
        let (sampler, extras) = match rest {
            _ if op == TextureOp::Fetch => (handle, rest),
            [sampler, extras @ ..] => (self.bound(sampler, File::Sampler)?.1, extras),
            [] => return Err(wrong_count()),
        };
        let mut lookup = Lookup::new(op, view.shape(texture)?, [handle, sampler]);
        let kind = if op == TextureOp::Fetch { Integer } else { Float };
        let place = self.read_vector(address, lookup.address_channels(), kind)?;
        lookup.set_address(&mut self.builder, &place)?;
        self.add_extras(&mut lookup, instruction.opcode, address, extras)?;
        self.add_offsets(&mut lookup, instruction, offset)?;
        if op == TextureOp::gather(0) && !lookup.texture.compare {
            lookup.texture.op = TextureOp::gather(rest[0].swizzle[0].into());
            let floats = view.id.is_some_and(|id| !self.shader.resources[id].holds_integers);
            lookup.texture = lookup.texture.with_floats(floats);
        }
        self.check_stage(Op::Texture(lookup.texture))?;
        let (vector, available) = (lookup.emit(&mut self.builder)?, lookup.texture.components());
        self.write_each(instruction, destination, |this, position| {
            let channel = if available == 1 { 0 } else { texture.channel(position) };
            this.extract(vector, channel, available)
        })?;
        Ok(true)
    }

    /// A channel of a result that has only `available` of them, and zeros after those.
    pub fn extract(&mut self, vector: Value, channel: usize, available: usize) -> Result<Value> {
        Ok(match channel < available {
            true => self.builder.emit(Op::Extract(channel as u8), &[vector]),
            false => self.builder.u32(0),
        }?)
    }

    /// Takes the operands that follow the texture and its sampler.
    fn add_extras(
        &mut self,
        lookup: &mut Lookup,
        opcode: Opcode,
        address: &Operand,
        extras: &[Operand],
    ) -> Result<()> {
        use Opcode::*;
        let shape = lookup.texture.shape;
        match (opcode, extras) {
            (Sample | Gather | GatherPo | Lod, []) => {}
            (Ld, []) if shape.multisampled || shape.dimension == Dimension::Buffer => {
                lookup.level = Some(self.builder.u32(0)?)
            }
            (Ld, []) => lookup.level = Some(self.read(address, LEVEL, Integer)?),
            (LdMs, [sample]) => lookup.level = Some(self.read(sample, 0, Integer)?),
            (SampleB | SampleL, [level]) => lookup.level = Some(self.read(level, 0, Float)?),
            (SampleC | SampleCLz | GatherC | GatherPoC, [reference]) => {
                lookup.set_reference(self.read(reference, 0, Float)?);
                lookup.level = (opcode == SampleCLz).then(|| self.builder.f32(0.0)).transpose()?;
            }
            (SampleD, [_, _]) => {
                for gradient in extras {
                    let axes = lookup.axes();
                    lookup.gradients.extend(self.read_vector(gradient, axes, Float)?);
                }
            }
            _ => return Err(wrong_count()),
        }
        Ok(())
    }

    fn add_offsets(
        &mut self,
        lookup: &mut Lookup,
        instruction: &Instruction,
        operand: Option<Operand>,
    ) -> Result<()> {
        let immediates = &instruction.texel_offsets[..lookup.axes()];
        if let Some(operand) = operand {
            lookup.offsets.extend(self.read_vector(&operand, immediates.len(), Integer)?);
        } else if immediates.iter().any(|&offset| offset != 0) {
            for &offset in immediates {
                lookup.offsets.extend([self.builder.u32(i32::from(offset).cast_unsigned())?]);
            }
        }
        if lookup.texture.shape.dimension == Dimension::Buffer
            && let Some(offset) = lookup.offsets.pop()
        {
            lookup.coordinates[0] = self.builder.iadd(lookup.coordinates[0], offset)?;
        }
        if !lookup.offsets.is_empty() {
            lookup.texture.offsets = Offsets::One;
        }
        Ok(())
    }
}
