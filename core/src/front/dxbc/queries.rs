//! The opcodes that ask for sizes, and about samples.

use super::Translator;
use super::opcodes::{File, Opcode};
use super::resources::{BUFFER, Layout};
use super::tokens::{Instruction, Operand};
use crate::error::{Result, malformed, require};
use crate::front::shared::lookup::Lookup;
use crate::front::shared::operands::Kind::Integer;
use crate::interface::{Dimension, Shape};
use crate::ir::Comparison::Lt;
use crate::ir::Sign::{Signed, Unsigned};
use crate::ir::{Axis, Builder, Built, Cache, ImageOp, Number, Op, TextureOp, Value};

/// The forms of `resinfo`'s result, besides plain floats.
const RECIPROCALS: u32 = 1;
const INTEGERS: u32 = 2;
/// The channel of its result that counts the levels.
const LEVELS: usize = 3;

/// The standard positions along each axis, in sixteenths of a pixel from its centre. Those of a texture
/// with n samples start at index n.
#[rustfmt::skip]
const PATTERNS: [[i8; 32]; 2] = [
    [0, 0, 4, -4, -2, 6, -6, 2, 1, -1, 5, -3, -5, -7, 3, 7, 1, -1, -3, 4, -5, 2, 5, 3, -2, 0, -4, -6, -8, 7, 6, -7],
    [0, 0, 4, -4, -6, -2, 2, 6, -3, 3, 1, -5, 5, -1, 7, -7, 1, -3, 2, -1, -2, 5, 3, -5, 6, -7, -6, 4, 0, -4, 7, -8],
];

/// Picks one of those out of words that hold eight each.
fn standard_position(b: &mut Builder, axis: usize, index: Value) -> Built {
    let mut chosen = b.u32(0)?;
    for (number, eight) in PATTERNS[axis].chunks(8).enumerate().rev() {
        let word = b.u32(eight.iter().rfold(0, |word, &it| word << 4 | it as u32 & 0xf))?;
        let is_before = b.with_integer(Op::ICmp(Lt, Unsigned), index, 8 * (number as u64 + 1))?;
        chosen = b.select(is_before, word, chosen)?;
    }
    let within = b.with_integer(Op::And, index, 7)?;
    let (offset, width) = (b.with_integer(Op::IMul, within, 4)?, b.u32(4)?);
    let steps = b.emit(Op::BitExtract(Signed), &[chosen, offset, width])?;
    let steps = b.convert(Number::S32, Number::F32, steps)?;
    b.with_float(Op::FMul, steps, 1.0 / 16.0)
}

impl Translator<'_, '_, '_> {
    pub fn query(&mut self, instruction: &Instruction) -> Result<bool> {
        match instruction.opcode {
            Opcode::ResInfo => self.texture_size(instruction),
            Opcode::BufInfo => self.buffer_length(instruction),
            Opcode::SampleInfo => self.sample_count(instruction),
            Opcode::SamplePos => self.sample_position(instruction),
            _ => return Ok(false),
        }
        .map(|()| true)
    }

    fn ask(
        &mut self,
        op: TextureOp,
        shape: Shape,
        handle: Value,
        level: Option<Value>,
    ) -> Result<Value> {
        let mut lookup = Lookup::new(op, shape, [handle; 2]);
        lookup.level = level;
        lookup.emit(&mut self.builder)
    }

    fn sizes(&mut self, file: File, shape: Shape, handle: Value, level: Value) -> Result<Value> {
        match file {
            File::Uav => {
                self.emit(Op::Image { op: ImageOp::Size, shape, cache: Cache::Cached }, &[handle])
            }
            _ => self.ask(TextureOp::Size, shape, handle, Some(level)),
        }
    }

    /// A level that the view lacks has the size 0.
    fn texture_size(&mut self, instruction: &Instruction) -> Result<()> {
        let [destination, level, texture] = instruction.operands()?;
        let file = if texture.file == File::Uav { File::Uav } else { File::Resource };
        let (view, handle) = self.bound(&texture, file)?;
        let (shape, zero) = (view.shape(&texture)?, self.builder.u32(0)?);
        require(shape.dimension != Dimension::Buffer, malformed!("a buffer has no levels"))?;
        let level = self.read(&level, 0, Integer)?;
        let levels = match file == File::Uav || shape.multisampled {
            true => self.builder.u32(1)?,
            false => self
                .ask(TextureOp::Levels, shape, handle, None)
                .and_then(|it| self.extract(it, 0, 1))?,
        };
        let exists = match self.builder.body().constant(level) {
            Some(0) => self.builder.bool(true)?,
            _ => self.builder.ucmp(Lt, level, levels)?,
        };
        let asked =
            if shape.multisampled { zero } else { self.builder.select(exists, level, zero)? };
        let sizes = self.sizes(file, shape, handle, asked)?;
        let format = instruction.head.size_format();
        self.write_each(instruction, &destination, |this, position| {
            let channel = texture.channel(position);
            let size = this.extract(sizes, channel, shape.sizes())?;
            let b = &mut this.builder;
            let count = if channel == LEVELS { levels } else { b.select(exists, size, zero)? };
            if format == INTEGERS {
                return Ok(count);
            }
            let number = b.convert(Number::U32, Number::F32, count)?;
            let is_extent = channel < shape.sizes() - usize::from(shape.arrayed);
            Ok(if format == RECIPROCALS && is_extent {
                b.emit(Op::FRcp, &[number])?
            } else {
                number
            })
        })
    }

    /// Counts a raw buffer's bytes, and any other's elements.
    fn buffer_length(&mut self, instruction: &Instruction) -> Result<()> {
        let [destination, buffer] = instruction.operands()?;
        let file = if buffer.file == File::Uav { File::Uav } else { File::Resource };
        let (view, handle) = self.bound(&buffer, file)?;
        let is_typed = matches!(view.layout, Layout::Typed(_));
        require(
            !is_typed || view.layout == Layout::Typed(BUFFER),
            malformed!("the view is not of a buffer"),
        )?;
        let mut length = if file == File::Uav && !is_typed {
            self.emit(Op::BufferSize, &[handle])?
        } else {
            let level = self.builder.u32(0)?;
            let texels =
                self.sizes(file, BUFFER, handle, level).and_then(|it| self.extract(it, 0, 1))?;
            self.builder.with_integer(Op::IMul, texels, if is_typed { 1 } else { 4 })?
        };
        if let Layout::Structured(stride) = view.layout {
            length = self.builder.with_integer(Op::IDiv(Unsigned), length, stride.into())?;
        }
        self.write_all(instruction, &destination, length)
    }

    fn samples_of(&mut self, texture: &Operand) -> Result<Value> {
        if texture.file == File::Rasterizer {
            let address = [self.driver_state()?, self.builder.u32(0)?];
            return self.emit(Op::Load { offset: 0, cache: Cache::Constant }, &address);
        }
        let (view, handle) = self.bound(texture, File::Resource)?;
        match view.shape(texture)? {
            shape if shape.multisampled => self
                .ask(TextureOp::Samples, shape, handle, None)
                .and_then(|it| self.extract(it, 0, 1)),
            _ => Ok(self.builder.u32(1)?),
        }
    }

    fn sample_count(&mut self, instruction: &Instruction) -> Result<()> {
        let [destination, texture] = instruction.operands()?;
        let mut count = self.samples_of(&texture)?;
        if !instruction.head.counts_as_integer() {
            count = self.builder.convert(Number::U32, Number::F32, count)?;
        }
        self.write_each(instruction, &destination, |this, position| {
            Ok(if texture.channel(position) == 0 { count } else { this.builder.u32(0)? })
        })
    }

    /// A texture is taken to have the standard pattern, since no chip can be asked.
    fn sample_position(&mut self, instruction: &Instruction) -> Result<()> {
        let [destination, texture, sample] = instruction.operands()?;
        let (sample, zero) = (self.read(&sample, 0, Integer)?, self.builder.u32(0)?);
        self.write_each(instruction, &destination, |this, position| {
            let axis = texture.channel(position);
            if axis >= Axis::ALL.len() {
                return Ok(zero);
            }
            if texture.file == File::Rasterizer {
                let from_corner = this.emit(Op::SamplePosition(Axis::ALL[axis]), &[sample])?;
                return Ok(this.builder.with_float(Op::FAdd, from_corner, -0.5)?);
            }
            let (count, b) = (this.samples_of(&texture)?, &mut this.builder);
            let (exists, index) = (b.ucmp(Lt, sample, count)?, b.iadd(count, sample)?);
            let index = b.select(exists, index, zero)?;
            Ok(standard_position(b, axis, index)?)
        })
    }
}
