//! The texture opcodes.

use super::Translator;
use super::syntax::{Instruction, Operand, wrong_count};
use crate::error::{Result, malformed};
use crate::front::shared::lookup::Lookup;
use crate::front::shared::operands::Kind::{self, Float, Integer};
use crate::interface::{Dimension, Shape, Stage};
use crate::ir::{Lod, Offsets, Op, TextureOp, Value};

/// The channel that holds a level, a bias, a sample or a divisor.
pub const LAST: usize = 3;

#[derive(Clone, Copy)]
pub struct Target {
    pub shape: Shape,
    shadow: bool,
}

impl Target {
    pub const BUFFER: Self = Self {
        shape: Shape { dimension: Dimension::Buffer, arrayed: false, multisampled: false },
        shadow: false,
    };

    pub fn named(name: &str) -> Result<Self> {
        let plain = name.strip_prefix("SHADOW").unwrap_or(name);
        let (dimension, arrayed, multisampled) = match plain {
            "BUFFER" => (Dimension::Buffer, false, false),
            "1D" => (Dimension::D1, false, false),
            "2D" => (Dimension::D2, false, false),
            "3D" => (Dimension::D3, false, false),
            "CUBE" => (Dimension::Cube, false, false),
            "RECT" => (Dimension::Rect, false, false),
            "1D_ARRAY" => (Dimension::D1, true, false),
            "2D_ARRAY" => (Dimension::D2, true, false),
            "CUBEARRAY" | "CUBE_ARRAY" => (Dimension::Cube, true, false),
            "2D_MSAA" => (Dimension::D2, false, true),
            "2D_ARRAY_MSAA" => (Dimension::D2, true, true),
            _ => return Err(malformed!("this is neither a register nor a texture target")),
        };
        Ok(Self {
            shape: Shape { dimension, arrayed, multisampled },
            shadow: plain.len() < name.len(),
        })
    }
}

pub fn has_levels(shape: Shape) -> bool {
    !shape.multisampled && !matches!(shape.dimension, Dimension::Buffer | Dimension::Rect)
}

/// The operation, and how many sources come before the sampler.
fn operation(opcode: &str) -> Option<(TextureOp, usize)> {
    use TextureOp::{Fetch, QueryLod, Sample, Samples, Size};
    Some(match opcode {
        "TEX" | "TXP" => (Sample(Lod::Implicit), 1),
        "TEX2" => (Sample(Lod::Implicit), 2),
        "TXB" => (Sample(Lod::Bias), 1),
        "TXB2" => (Sample(Lod::Bias), 2),
        "TXL" | "TEX_LZ" => (Sample(Lod::Explicit), 1),
        "TXL2" => (Sample(Lod::Explicit), 2),
        "TXD" => (Sample(Lod::Gradient), 3),
        "TG4" => (TextureOp::gather(0), 2),
        "TXF" | "TXF_LZ" => (Fetch, 1),
        "LODQ" => (QueryLod, 1),
        "TXQ" => (Size, 1),
        "TXQS" => (Samples, 0),
        _ => return None,
    })
}

impl Translator<'_, '_, '_> {
    pub fn texture(&mut self, instruction: &Instruction) -> Result<bool> {
        let Some((op, count)) = operation(instruction.opcode) else { return Ok(false) };
        let target = instruction.target.ok_or(malformed!("the texture target is missing"))?;
        let [destination, sources @ .., sampler] = instruction.all.as_slice() else {
            return Err(wrong_count());
        };
        if sources.len() != count {
            return Err(wrong_count());
        }
        let handle = self.sampler(sampler, target.shape)?;
        let mut lookup = Lookup::new(op, target.shape, [handle; 2]);
        match op {
            TextureOp::Samples => {}
            TextureOp::Size => lookup.level = Some(self.level_of(&sources[0], 0, target.shape)?),
            _ => self.locate(&mut lookup, instruction, target, sources)?,
        }
        let floats = matches!(op, TextureOp::Gather(_))
            && !target.shadow
            && self.units.is_float_view(sampler);
        lookup.texture = lookup.texture.with_floats(floats);
        if lookup.texture.needs_derivatives() && !self.is_stage(Stage::Fragment) {
            lookup.make_level_explicit(&mut self.builder)?;
        }
        let (vector, available) = (lookup.emit(&mut self.builder)?, lookup.texture.components());
        self.write_each(instruction, destination, |this, channel| {
            let (vector, channel) = match (op, channel) {
                (TextureOp::Size, LAST) => (
                    Lookup::new(TextureOp::Levels, target.shape, [handle; 2])
                        .emit(&mut this.builder)?,
                    0,
                ),
                _ if channel < available => (vector, channel),
                (TextureOp::Sample(_), _) => (vector, 0),
                _ => return Ok(this.builder.u32(0)?),
            };
            Ok(this.builder.emit(Op::Extract(channel as u8), &[vector])?)
        })?;
        Ok(true)
    }

    /// An integer level, which is 0 for a shape that has no levels.
    pub fn level_of(&mut self, source: &Operand, position: usize, shape: Shape) -> Result<Value> {
        if !has_levels(shape) {
            return Ok(self.builder.u32(0)?);
        }
        self.read(source, position, Integer)
    }

    /// Fills in all the operands that say which texels are read.
    fn locate(
        &mut self,
        lookup: &mut Lookup,
        instruction: &Instruction,
        target: Target,
        sources: &[Operand],
    ) -> Result<()> {
        let (op, axes, position) = (lookup.texture.op, lookup.axes(), &sources[0]);
        let kind = if op == TextureOp::Fetch { Integer } else { Float };
        lookup.coordinates.extend(self.read_vector(position, axes, kind)?);
        if op == TextureOp::QueryLod {
            return Ok(());
        }
        if target.shape.arrayed {
            let layer = self.read(position, axes, kind)?;
            lookup.set_layer(&mut self.builder, layer)?;
        }
        if target.shadow && op != TextureOp::Fetch {
            lookup.set_reference(match (axes + usize::from(target.shape.arrayed)).max(2) {
                channel @ ..=LAST => self.read(position, channel, Float)?,
                _ => self.read(sources.get(1).ok_or_else(wrong_count)?, 0, Float)?,
            });
        }
        match instruction.opcode {
            "TXP" => {
                let divisor = self.read(position, LAST, Float)?;
                lookup.project(&mut self.builder, divisor)?;
            }
            "TEX_LZ" | "TXF_LZ" => lookup.level = Some(self.builder.u32(0)?),
            "TXF" if !target.shape.multisampled => {
                lookup.level = Some(self.level_of(position, LAST, target.shape)?)
            }
            "TXB" | "TXL" | "TXF" => lookup.level = Some(self.read(position, LAST, kind)?),
            "TXB2" | "TXL2" => lookup.level = Some(self.read(&sources[1], 0, Float)?),
            "TXD" => self.read_each(&sources[1..], axes, Float, &mut lookup.gradients)?,
            "TG4" if !target.shadow => {
                lookup.texture.op = TextureOp::gather(self.literal(&sources[1])?)
            }
            _ => {}
        }
        lookup.texture.offsets = match (instruction.offsets.len(), axes) {
            (0, _) => Offsets::None,
            (1, _) => Offsets::One,
            (4, 2) => Offsets::Four,
            _ => return Err(wrong_count()),
        };
        self.read_each(&instruction.offsets, axes, Integer, &mut lookup.offsets)
    }

    pub fn read_each(
        &mut self,
        sources: &[Operand],
        count: usize,
        kind: Kind,
        into: &mut impl Extend<Value>,
    ) -> Result<()> {
        sources.iter().try_for_each(|source| {
            self.read_vector(source, count, kind).map(|values| into.extend(values))
        })
    }
}
