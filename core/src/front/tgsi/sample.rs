//! The texture opcodes that follow Direct3D 10: they name a view and a sampler apart, and the view's
//! swizzle applies to the result.

use super::Translator;
use super::driver::DriverValue;
use super::syntax::{File, Instruction, Operand, wrong_count};
use super::texture::{LAST, has_levels};
use crate::error::{Result, malformed, unsupported};
use crate::front::shared::lookup::Lookup;
use crate::front::shared::operands::Kind::{Float, Integer};
use crate::interface::Stage;
use crate::ir::{Axis, Comparison, Lod, Offsets, Op, TextureOp, Value};

/// The operation, and how many sources follow the view.
fn operation(opcode: &str) -> Option<(TextureOp, usize)> {
    use TextureOp::{Fetch, QueryLod, Sample};
    Some(match opcode {
        "SAMPLE" => (Sample(Lod::Implicit), 1),
        "SAMPLE_B" => (Sample(Lod::Bias), 2),
        "SAMPLE_C" => (Sample(Lod::Implicit), 2),
        "SAMPLE_C_LZ" | "SAMPLE_L" => (Sample(Lod::Explicit), 2),
        "SAMPLE_D" => (Sample(Lod::Gradient), 3),
        "SAMPLE_I" => (Fetch, 0),
        "SAMPLE_I_MS" => (Fetch, 1),
        "GATHER4" => (TextureOp::gather(0), 1),
        "LOD" => (QueryLod, 1),
        _ => return None,
    })
}

impl Translator<'_, '_, '_> {
    pub fn sample(&mut self, instruction: &Instruction) -> Result<bool> {
        match (instruction.opcode, operation(instruction.opcode)) {
            ("SVIEWINFO", _) => self.view_size(instruction),
            ("SAMPLE_INFO", _) => self.sample_count(instruction),
            ("SAMPLE_POS", _) => self.sample_position(instruction),
            (_, Some((op, count))) => self.read_view(instruction, op, count),
            _ => return Ok(false),
        }
        .map(|()| true)
    }

    fn read_view(&mut self, instruction: &Instruction, op: TextureOp, count: usize) -> Result<()> {
        let [destination, position, view, rest @ ..] = instruction.all.as_slice() else {
            return Err(wrong_count());
        };
        let (sources, offsets) = rest.split_at_checked(count).ok_or_else(wrong_count)?;
        let handles =
            self.view_and_sampler(view, sources.first().filter(|_| op != TextureOp::Fetch))?;
        let mut lookup = Lookup::new(op, self.units.view_shape(view)?, handles);
        let (axes, kind) = (lookup.axes(), if op == TextureOp::Fetch { Integer } else { Float });
        let address = self.read_vector(position, lookup.address_channels(), kind)?;
        lookup.set_address(&mut self.builder, &address)?;
        self.read_details(&mut lookup, instruction.opcode, position, sources)?;
        lookup.texture = lookup.texture.with_floats(self.units.is_float_view(view));
        // Mesa prints no target before an offset, but people do.
        let offsets = if offsets.is_empty() { &instruction.offsets[..] } else { offsets };
        lookup.texture.offsets = match offsets {
            [] => Offsets::None,
            [_] => Offsets::One,
            _ => return Err(wrong_count()),
        };
        self.read_each(offsets, axes, Integer, &mut lookup.offsets)?;
        if lookup.texture.needs_derivatives() && !self.is_stage(Stage::Fragment) {
            lookup.make_level_explicit(&mut self.builder)?;
        }
        let (vector, available) = (lookup.emit(&mut self.builder)?, lookup.texture.components());
        self.write_each(instruction, destination, |this, channel| match view.swizzle[channel] {
            component if usize::from(component) < available => {
                this.emit(Op::Extract(component), &[vector])
            }
            _ if op == TextureOp::QueryLod => Ok(this.builder.u32(0)?),
            _ => this.emit(Op::Extract(0), &[vector]),
        })
    }

    /// Fills in what sets an opcode apart. `sources` are those after the view.
    fn read_details(
        &mut self,
        lookup: &mut Lookup,
        opcode: &str,
        position: &Operand,
        sources: &[Operand],
    ) -> Result<()> {
        let shape = lookup.texture.shape;
        if shape.multisampled != (opcode == "SAMPLE_I_MS") {
            return Err(malformed!("the instruction does not suit the texture's shape"));
        }
        match (opcode, sources) {
            ("SAMPLE_I", _) => lookup.level = Some(self.level_of(position, LAST, shape)?),
            ("SAMPLE_I_MS", [sample]) => lookup.level = Some(self.read(sample, 0, Integer)?),
            ("SAMPLE_B" | "SAMPLE_L", [_, level]) => {
                lookup.level = Some(self.read(level, 0, Float)?)
            }
            ("SAMPLE_C" | "SAMPLE_C_LZ", [_, reference]) => {
                lookup.set_reference(self.read(reference, 0, Float)?);
                if opcode == "SAMPLE_C_LZ" {
                    lookup.make_level_explicit(&mut self.builder)?;
                }
            }
            ("SAMPLE_D", [_, gradients @ ..]) => {
                self.read_each(gradients, lookup.axes(), Float, &mut lookup.gradients)?
            }
            ("GATHER4", [sampler]) => {
                lookup.texture.op = TextureOp::gather(sampler.swizzle[0].into())
            }
            _ => {}
        }
        Ok(())
    }

    /// The first component of a query that has no operands.
    fn ask_view(&mut self, op: TextureOp, view: &Operand) -> Result<Value> {
        let handles = self.view_and_sampler(view, None)?;
        let answer =
            Lookup::new(op, self.units.view_shape(view)?, handles).emit(&mut self.builder)?;
        self.emit(Op::Extract(0), &[answer])
    }

    /// A level that the view lacks has the size 0.
    fn view_size(&mut self, instruction: &Instruction) -> Result<()> {
        let [destination, level, view] = instruction.operands()?;
        let (handles, shape) = (self.view_and_sampler(view, None)?, self.units.view_shape(view)?);
        let levels = match has_levels(shape) {
            true => self.ask_view(TextureOp::Levels, view)?,
            false => self.builder.u32(1)?,
        };
        let (level, b) = (self.level_of(level, 0, shape)?, &mut self.builder);
        let zero = b.u32(0)?;
        let exists = match b.body().constant(level) {
            Some(0) => b.bool(true)?,
            _ => b.ucmp(Comparison::Lt, level, levels)?,
        };
        let mut lookup = Lookup::new(TextureOp::Size, shape, handles);
        lookup.level = Some(b.select(exists, level, zero)?);
        let size = lookup.emit(b)?;
        self.write_each(instruction, destination, |this, channel| match channel {
            LAST => Ok(levels),
            _ if channel >= shape.sizes() => Ok(zero),
            _ => {
                let length = this.emit(Op::Extract(channel as u8), &[size])?;
                Ok(this.builder.select(exists, length, zero)?)
            }
        })
    }

    /// A source that is no view stands for the render target.
    fn sample_count(&mut self, instruction: &Instruction) -> Result<()> {
        let [destination, source] = instruction.operands()?;
        let count = match source.file {
            File::SamplerView if self.units.view_shape(source)?.multisampled => {
                self.ask_view(TextureOp::Samples, source)?
            }
            File::SamplerView => self.builder.u32(1)?,
            _ => self.driver_word(DriverValue::Samples, 0)?,
        };
        self.write_each(instruction, destination, |this, channel| match source.swizzle[channel] {
            0 => Ok(count),
            _ => Ok(this.builder.u32(0)?),
        })
    }

    fn sample_position(&mut self, instruction: &Instruction) -> Result<()> {
        let [destination, source, sample] = instruction.operands()?;
        let is_view = source.file == File::SamplerView;
        if is_view && self.units.view_shape(source)?.multisampled {
            return Err(unsupported!("the positions of a texture's samples"));
        }
        let sample = self.read(sample, 0, Integer)?;
        self.write_each(instruction, destination, |this, channel| {
            match Axis::ALL.get(usize::from(source.swizzle[channel])) {
                Some(_) if is_view => Ok(this.builder.f32(0.5)?),
                Some(&axis) => this.emit(Op::SamplePosition(axis), &[sample]),
                None => Ok(this.builder.u32(0)?),
            }
        })
    }
}
