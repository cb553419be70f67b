//! Reading and writing operands.

use super::declarations::Declaration;
use super::syntax::{File, Index, Indirect, Instruction, Operand};
use super::{Translator, at};
use crate::error::{Result, internal, limit, malformed, unsupported};
use crate::front::shared::operands::{Kind, REGISTER_BYTES, set_result, undeclared};
use crate::ir::{Cache, Op, Type, Value, Variable};
use crate::storage::{Arena, List};

const MAX_REGISTERS: u32 = 1 << 16;

#[derive(Clone, Copy)]
enum Register {
    /// One variable for each channel.
    Variables(Variable),
    /// Part of an array, which is private memory.
    Element(Array),
}

#[derive(Clone, Copy)]
struct Array {
    first: u32,
    length: u32,
}

pub struct Files<'f> {
    temporaries: List<'f, Option<Register>>,
    addresses: List<'f, Option<Register>>,
    /// By their declared numbers.
    arrays: List<'f, Option<Array>>,
    pub immediates: List<'f, [u32; 4]>,
    /// How many temporaries there are, if an index can reach them all.
    pub indexed_temporaries: Option<u32>,
}

/// Where a channel of a temporary is.
enum Channel {
    Variable(Variable),
    Memory { address: [Value; 2], offset: u32 },
}

impl<'f> Files<'f> {
    pub fn new(arena: Arena<'f>, indexed_temporaries: Option<u32>) -> Self {
        Self {
            indexed_temporaries,
            temporaries: List::new(arena),
            addresses: List::new(arena),
            arrays: List::new(arena),
            immediates: List::new(arena),
        }
    }
}

/// Fills in an entry of a table of declarations.
pub fn declare<T: Copy>(table: &mut List<Option<T>>, index: u32, entry: T) -> Result<()> {
    if index >= MAX_REGISTERS {
        return Err(limit!("registers in a file", MAX_REGISTERS));
    }
    table.resize(table.len().max(index as usize + 1), None)?;
    table[index as usize]
        .replace(entry)
        .map_or(Ok(()), |_| Err(malformed!("a register is declared twice")))
}

pub fn declared<T: Copy>(table: &[Option<T>], index: u32) -> Result<T> {
    table.get(index as usize).copied().flatten().ok_or_else(undeclared)
}

impl Translator<'_, '_, '_> {
    pub fn declare_registers(&mut self, declaration: &Declaration) -> Result<()> {
        let (first, last) = (*declaration.range.start(), *declaration.range.end());
        let Files { temporaries, addresses, arrays, indexed_temporaries, .. } = &mut self.files;
        let (table, number, whole_file) = match declaration.file {
            File::Temporary => (temporaries, declaration.array, *indexed_temporaries),
            _ => (addresses, None, None),
        };
        let array = match whole_file {
            Some(length) => Array { first: 0, length },
            None => Array { first, length: (last - first).saturating_add(1) },
        };
        number.map_or(Ok(()), |number| declare(arrays, number, array))?;
        for index in first..=last {
            let mut register = Register::Element(array);
            if number.or(whole_file).is_none() {
                register = Register::Variables(self.builder.next_variable());
                (0..4).try_for_each(|_| self.builder.variable(Type::B32).map(drop))?;
            }
            declare(table, index, register)?;
        }
        Ok(())
    }

    /// The run-time part of an index, which a directly addressed register holds.
    pub fn indirect(&mut self, index: Index) -> Result<Option<Value>> {
        let Some(Indirect { file, index, channel }) = index.indirect else { return Ok(None) };
        if !matches!(file, File::Address | File::Temporary) {
            return Err(unsupported!("an index in this register file"));
        }
        let channel =
            self.channel(file, Index { base: index, indirect: None }, None, channel.into())?;
        self.read_channel(channel).map(Some)
    }

    /// The whole of an index, less `first`.
    pub fn index_from(&mut self, index: Index, first: u32) -> Result<Value> {
        let base = self.builder.u32(index.base.wrapping_sub(first))?;
        Ok(self.indirect(index)?.map_or(Ok(base), |indirect| self.builder.iadd(indirect, base))?)
    }

    /// The run-time part of an index, in bytes.
    pub fn indirect_bytes(&mut self, index: Index) -> Result<Value> {
        Ok(match self.indirect(index)? {
            Some(registers) => {
                self.builder.with_integer(Op::IMul, registers, REGISTER_BYTES.into())?
            }
            None => self.builder.u32(0)?,
        })
    }

    fn channel(
        &mut self,
        file: File,
        index: Index,
        array: Option<u32>,
        channel: usize,
    ) -> Result<Channel> {
        let Files { temporaries, addresses, arrays, indexed_temporaries, .. } = &mut self.files;
        let register = match (file, index.indirect, array) {
            (File::Address, None, _) => declared(addresses, index.base)?,
            (File::Address, ..) => return Err(malformed!("an address register cannot be indexed")),
            (_, None, _) => declared(temporaries, index.base)?,
            (.., Some(number @ 1..)) => Register::Element(declared(arrays, number)?),
            _ if temporaries.is_empty() => return Err(undeclared()),
            _ => match indexed_temporaries.replace(temporaries.len() as u32) {
                Some(length) => Register::Element(Array { first: 0, length }),
                None => return Err(internal!("the text must be read again")),
            },
        };
        match register {
            Register::Variables(first) => Ok(Channel::Variable(first.offset(channel))),
            Register::Element(Array { first, length }) => {
                let handle = self.builder.emit(Op::array(first, length * REGISTER_BYTES), &[])?;
                let offset = index.base.wrapping_sub(first).wrapping_mul(REGISTER_BYTES)
                    + 4 * channel as u32;
                Ok(Channel::Memory { address: [handle, self.indirect_bytes(index)?], offset })
            }
        }
    }

    fn read_channel(&mut self, channel: Channel) -> Result<Value> {
        Ok(match channel {
            Channel::Variable(variable) => self.builder.read(variable),
            Channel::Memory { address, offset } => {
                self.builder.emit(Op::Load { offset, cache: Cache::Cached }, &address)
            }
        }?)
    }

    /// A word of a source, after its swizzle and before its modifiers.
    fn read_word(&mut self, source: &Operand, position: usize) -> Result<Value> {
        let channel = usize::from(source.swizzle[position]);
        match source.file {
            File::Temporary | File::Address => {
                let channel = self.channel(source.file, source.index, source.array, channel)?;
                self.read_channel(channel)
            }
            File::Immediate if source.index.indirect.is_some() => {
                self.read_immediate_table(source.index, channel)
            }
            File::Immediate => {
                let words =
                    self.files.immediates.get(source.index.base as usize).ok_or_else(undeclared)?;
                Ok(self.builder.u32(words[channel])?)
            }
            File::Constant => {
                let address =
                    [self.constant_buffer(source.dimension)?, self.indirect_bytes(source.index)?];
                let offset = source.index.base.wrapping_mul(REGISTER_BYTES) + 4 * channel as u32;
                Ok(self.builder.emit(Op::Load { offset, cache: Cache::Constant }, &address)?)
            }
            File::Input | File::Output | File::System => self.read_varying(source, channel, None),
            _ => Err(malformed!("this file has no values to read")),
        }
    }

    /// Indexing the immediates puts them all in the shader's data.
    fn read_immediate_table(&mut self, index: Index, channel: usize) -> Result<Value> {
        let data = &mut self.shader.data;
        for word in self.files.immediates.as_flattened().iter().skip(data.len() / 4) {
            data.extend_from_slice(&word.to_le_bytes())?;
        }
        if data.is_empty() {
            return Err(undeclared());
        }
        let table = self.builder.emit(Op::table(0, data.len() as u32), &[])?;
        let offset = index.base.wrapping_mul(REGISTER_BYTES) + 4 * channel as u32;
        let address = [table, self.indirect_bytes(index)?];
        Ok(self.builder.emit(Op::Load { offset, cache: Cache::Constant }, &address)?)
    }

    /// A source's value at a position of its swizzle. A wide one takes the next position too.
    pub fn read(&mut self, source: &Operand, position: usize, kind: Kind) -> Result<Value> {
        let mut value = self.read_word(source, position).map_err(at(source.place))?;
        if kind.is_wide() {
            let high = self.read_word(source, position + 1)?;
            value = self.builder.pack(value, high)?;
        }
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

    fn write_word(&mut self, destination: &Operand, channel: usize, value: Value) -> Result<()> {
        match destination.file {
            File::Null => Ok(()),
            File::Output => self.write_output(destination, channel, value),
            File::Temporary | File::Address => {
                match self.channel(
                    destination.file,
                    destination.index,
                    destination.array,
                    channel,
                )? {
                    Channel::Variable(variable) => self.builder.write(variable, value)?,
                    Channel::Memory { address: [handle, bytes], offset } => {
                        self.builder.emit(
                            Op::Store { offset, cache: Cache::Cached },
                            &[handle, bytes, value],
                        )?;
                    }
                }
                Ok(())
            }
            _ => Err(malformed!("this file cannot be written")),
        }
    }

    /// Writes each channel of a destination, once all are worked out, since it may be a source too.
    /// Where a value is wide, it is asked for at the first channel of its pair.
    pub fn write_each(
        &mut self,
        instruction: &Instruction,
        destination: &Operand,
        mut value: impl FnMut(&mut Self, usize) -> Result<Value>,
    ) -> Result<()> {
        let mut words = [None; 4];
        for channel in destination.written() {
            if words[channel].is_some() {
                continue;
            }
            let value = value(self, channel)?;
            set_result(&mut self.builder, &mut words, channel, value, instruction.saturate)?;
        }
        let mut written =
            destination.written().filter_map(|channel| Some((channel, words[channel]?)));
        written
            .try_for_each(|(channel, word)| self.write_word(destination, channel, word))
            .map_err(at(destination.place))
    }

    /// Writes one value to every channel, or pair of channels.
    pub fn write_all(
        &mut self,
        instruction: &Instruction,
        destination: &Operand,
        value: Value,
    ) -> Result<()> {
        self.write_each(instruction, destination, |_, _| Ok(value))
    }
}
