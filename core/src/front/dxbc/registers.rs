//! Reading and writing operands.

use super::Translator;
use super::opcodes::File;
use super::tokens::{Index, Instruction, Operand};
use crate::error::{Result, at_most, malformed, require};
use crate::front::shared::operands::{Kind, REGISTER_BYTES, Words, set_result, undeclared};
use crate::interface::Attribute;
use crate::ir::{Cache, Comparison, Op, Sign, Type, Value, Variable};
use crate::storage::{Arena, List};

/// Direct3D's limit, for temporaries and for the vectors of a constant buffer.
pub const MAX_REGISTERS: u32 = 4096;

/// An indexable temporary. It has a spare element at its end, for the writes that are out of range.
#[derive(Clone, Copy)]
struct Array {
    id: u32,
    length: u32,
    channels: u32,
}

pub struct Registers<'i, 'f> {
    /// The first variable, and the count of registers.
    temporaries: Option<(Variable, u32)>,
    arrays: List<'f, Option<Array>>,
    arrays_declared: u32,
    /// The immediate constant buffer.
    table: &'i [u8],
}

impl<'f> Registers<'_, 'f> {
    pub fn new(arena: Arena<'f>) -> Self {
        Self { temporaries: None, arrays: List::new(arena), arrays_declared: 0, table: &[] }
    }

    pub fn declare_array(&mut self, number: u32, length: u32, channels: u32) -> Result<()> {
        at_most!(number.saturating_add(1).max(length), "temporary registers", MAX_REGISTERS)?;
        require(length > 0 && matches!(channels, 1..=4), malformed!("no array has this size"))?;
        self.arrays.resize(self.arrays.len().max(number as usize + 1), None)?;
        self.arrays[number as usize] = Some(Array { id: self.arrays_declared, length, channels });
        self.arrays_declared += 1;
        Ok(())
    }

    fn temporary(&self, operand: &Operand, channel: usize) -> Result<Variable> {
        let number = operand.number_in(File::Temp)?;
        let (first, _) = self.temporaries.filter(|it| number < it.1).ok_or_else(undeclared)?;
        Ok(first.offset(4 * number as usize + channel))
    }

    fn array(&self, operand: &Operand) -> Result<Array> {
        let number = operand.number_in(File::IndexableTemp)?;
        self.arrays.get(number as usize).copied().flatten().ok_or_else(undeclared)
    }
}

impl<'i> Translator<'i, '_, '_> {
    pub fn declare_temporaries(&mut self, count: u32) -> Result<()> {
        at_most!(count, "temporary registers", MAX_REGISTERS)?;
        self.flow.step(&self.builder, 16 * count)?;
        self.registers.temporaries = Some((self.builder.next_variable(), count));
        Ok((0..4 * count).try_for_each(|_| self.builder.variable(Type::B32).map(drop))?)
    }

    pub fn declare_table(&mut self, bytes: &'i [u8]) -> Result<()> {
        let vectors = bytes.len() as u32 / REGISTER_BYTES;
        at_most!(vectors, "vectors in a constant buffer", MAX_REGISTERS)?;
        let is_first = self.registers.table.is_empty() && self.shader.data.is_empty();
        require(is_first, malformed!("a second or a late immediate constant buffer"))?;
        self.registers.table = &bytes[..(vectors * REGISTER_BYTES) as usize];
        Ok(())
    }

    /// The run-time part of an index.
    pub fn relative(&mut self, index: Index) -> Result<Option<Value>> {
        let Some(position) = index.relative else { return Ok(None) };
        let operand = self.code.from(position).operand()?;
        self.read(&operand, 0, Kind::Integer).map(Some)
    }

    pub fn index(&mut self, index: Index) -> Result<Value> {
        let (relative, base) = (self.relative(index)?, self.builder.u32(index.base)?);
        Ok(relative.map_or(Ok(base), |relative| self.builder.iadd(relative, base))?)
    }

    /// The bytes before an element, or before element `last` if it lies past that.
    pub fn clamped_bytes(&mut self, index: Value, last: u32, stride: u32) -> Result<Value> {
        let mut index = index;
        if self.builder.body().possible_bits(index) > last.into() {
            index = self.builder.with_integer(Op::IMin(Sign::Unsigned), index, last.into())?;
        }
        Ok(self.builder.with_integer(Op::IMul, index, stride.into())?)
    }

    /// A word of memory whose elements past `length` read as 0.
    pub fn load_or_zero(
        &mut self,
        load: Op,
        [handle, index]: [Value; 2],
        length: u32,
        stride: u32,
    ) -> Result<Value> {
        let bytes = self.clamped_bytes(index, length.saturating_sub(1), stride)?;
        let b = &mut self.builder;
        let (word, zero) = (b.emit(load, &[handle, bytes])?, b.u32(0)?);
        let is_inside =
            b.with_integer(Op::ICmp(Comparison::Lt, Sign::Unsigned), index, length.into())?;
        Ok(b.select(is_inside, word, zero)?)
    }

    fn array_handle(&mut self, array: Array) -> Result<Value> {
        let bytes = (array.length + 1) * 4 * array.channels;
        Ok(self.builder.emit(Op::array(array.id, bytes), &[])?)
    }

    fn read_array(&mut self, source: &Operand, channel: u32) -> Result<Value> {
        let array = self.registers.array(source)?;
        if channel >= array.channels {
            return Ok(self.builder.u32(0)?);
        }
        let element = [self.array_handle(array)?, self.index(source.index)?];
        let load = Op::Load { offset: 4 * channel, cache: Cache::Cached };
        self.load_or_zero(load, element, array.length, 4 * array.channels)
    }

    fn write_array(&mut self, destination: &Operand, words: Words) -> Result<()> {
        let array = self.registers.array(destination)?;
        let (handle, index) = (self.array_handle(array)?, self.index(destination.index)?);
        let bytes = self.clamped_bytes(index, array.length, 4 * array.channels)?;
        for (channel, word) in (0..array.channels).zip(words) {
            let Some(word) = word else { continue };
            let store = Op::Store { offset: 4 * channel, cache: Cache::Cached };
            self.builder.emit(store, &[handle, bytes, word])?;
        }
        Ok(())
    }

    /// An index puts the table in the shader's data, with zeros after it for whatever is out of range.
    fn read_table(&mut self, source: &Operand, channel: usize) -> Result<Value> {
        let (table, index) = (self.registers.table, self.index(source.index)?);
        if let Some(index) = self.builder.body().constant(index) {
            let vector = table.chunks(REGISTER_BYTES as usize).nth(index as usize);
            let word = vector.map_or(0, |it| u32::from_le_bytes(it.as_chunks().0[channel]));
            return Ok(self.builder.u32(word)?);
        }
        if self.shader.data.is_empty() {
            self.shader.data.extend_from_slice(table)?;
            self.shader.data.extend_from_slice(&[0; REGISTER_BYTES as usize])?;
        }
        let handle = self.builder.emit(Op::table(0, self.shader.data.len() as u32), &[])?;
        let bytes =
            self.clamped_bytes(index, table.len() as u32 / REGISTER_BYTES, REGISTER_BYTES)?;
        let load = Op::Load { offset: 4 * channel as u32, cache: Cache::Constant };
        Ok(self.builder.emit(load, &[handle, bytes])?)
    }

    /// A word of a source, after its swizzle and before its modifiers.
    fn read_word(&mut self, source: &Operand, position: usize) -> Result<Value> {
        let channel = source.channel(position);
        match source.file {
            File::Temp => self
                .registers
                .temporary(source, channel)
                .and_then(|it| Ok(self.builder.read(it)?)),
            File::Immediate32 | File::Immediate64 => {
                Ok(self.builder.u32(source.immediate[channel])?)
            }
            File::IndexableTemp => self.read_array(source, channel as u32),
            File::ConstantBuffer => self.read_constant(source, channel as u32),
            File::ImmediateBuffer => self.read_table(source, channel),
            File::Input
            | File::Output
            | File::InputControlPoint
            | File::OutputControlPoint
            | File::PatchConstant => self.read_varying(source, channel, None),
            file => self.read_system(file, channel),
        }
        .map_err(|failure| failure.at(source.place))
    }

    /// A source's value at a position of its swizzle. A double takes the next position too.
    pub fn read(&mut self, source: &Operand, position: usize, kind: Kind) -> Result<Value> {
        let mut value = self.read_word(source, position)?;
        if kind.is_wide() {
            let high = self.read_word(source, position + 1)?;
            value = self.builder.pack(value, high)?;
        }
        self.modified(source, value, kind)
    }

    pub fn modified(&mut self, source: &Operand, value: Value, kind: Kind) -> Result<Value> {
        Ok(kind.modified(&mut self.builder, value, source.absolute, source.negate)?)
    }

    /// The first `count` values of a source.
    pub fn read_vector(
        &mut self,
        source: &Operand,
        count: usize,
        kind: Kind,
    ) -> Result<heapless::Vec<Value, 4>> {
        (0..count).map(|position| self.read(source, position, kind)).collect()
    }

    /// Works out each channel of a destination. A double is asked for at the first channel of its pair.
    pub fn results(
        &mut self,
        instruction: &Instruction,
        destination: &Operand,
        value: &mut dyn FnMut(&mut Self, usize) -> Result<Value>,
    ) -> Result<Words> {
        let mut words = [None; 4];
        for channel in destination.written() {
            if words[channel].is_some() {
                continue;
            }
            let value = value(self, channel)?;
            set_result(
                &mut self.builder,
                &mut words,
                channel,
                value,
                instruction.head.saturates(),
            )?;
        }
        Ok(words)
    }

    pub fn write(&mut self, destination: &Operand, words: Words) -> Result<()> {
        let mut given = (0..4).filter_map(|channel| Some((channel, words[channel]?)));
        match destination.file {
            File::IndexableTemp => self.write_array(destination, words),
            file => given.try_for_each(|(channel, word)| match file {
                File::Temp => {
                    Ok(self.builder.write(self.registers.temporary(destination, channel)?, word)?)
                }
                File::Output => self.write_output(destination, channel, word),
                File::Depth | File::DepthGreater | File::DepthLess => {
                    self.write_result(Attribute::DEPTH, word)
                }
                File::StencilRef => self.write_result(Attribute::STENCIL, word),
                File::CoverageOut => self.write_result(Attribute::SAMPLE_MASK, word),
                _ => Err(malformed!("this kind of register cannot be written")),
            }),
        }
        .map_err(|failure| failure.at(destination.place))
    }

    /// Writes each channel of a destination once all are worked out, since it may be a source too.
    pub fn write_each(
        &mut self,
        instruction: &Instruction,
        destination: &Operand,
        mut value: impl FnMut(&mut Self, usize) -> Result<Value>,
    ) -> Result<()> {
        let words = self.results(instruction, destination, &mut value)?;
        self.write(destination, words)
    }

    pub fn write_all(
        &mut self,
        instruction: &Instruction,
        destination: &Operand,
        value: Value,
    ) -> Result<()> {
        self.write_each(instruction, destination, |_, _| Ok(value))
    }
}
