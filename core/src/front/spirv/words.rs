//! The module's words, read in place in either byte order and at any alignment.

use crate::error::{Cause, Failure, Result, limit, malformed, unsupported};
use crate::storage::Arena;

pub const HEADER_WORDS: u32 = 5;
pub const MAX_WORDS: u32 = 1 << 24;
/// The least that SPIR-V asks of every implementation.
pub const MAX_BOUND: u32 = 0x3f_ffff;

/// Nine instructions in ten are one of these, and a table finds them faster than a search of all.
static COMMON: [Option<spirv::Op>; 144] = {
    use spirv::Op::*;
    #[rustfmt::skip]
    let ops = [
        Name, MemberName, ExtInst, TypeFloat, TypeVector, TypePointer, Constant, ConstantComposite,
        Variable, Load, Store, AccessChain, Decorate, MemberDecorate, VectorShuffle,
        CompositeConstruct, CompositeExtract, IAdd, FAdd, FSub, FMul, VectorTimesScalar,
    ];
    let (mut table, mut index) = ([None; 144], 0);
    while index < ops.len() {
        table[ops[index] as usize] = Some(ops[index]);
        index += 1;
    }
    table
};

/// A whole module, or some operands of an instruction.
#[derive(Clone, Copy)]
pub struct Words<'m> {
    raw: &'m [[u8; 4]],
    big_endian: bool,
}

#[derive(Clone, Copy)]
pub struct Instruction<'m> {
    pub op: spirv::Op,
    pub operands: Words<'m>,
    /// Where the next one starts.
    pub end: u32,
}

pub struct Header {
    pub minor_version: u8,
    pub bound: u32,
}

impl<'m> Words<'m> {
    pub fn open(input: &'m [u8]) -> Result<(Self, Header)> {
        let (raw, rest) = input.as_chunks();
        let big_endian = raw.first() == Some(&spirv::MAGIC_NUMBER.to_be_bytes());
        let words = Self { raw, big_endian };
        if words.optional(0) != Some(spirv::MAGIC_NUMBER) {
            return Err(malformed!("this is not SPIR-V: the magic number is missing").at(0));
        }
        if raw.len() > MAX_WORDS as usize {
            return Err(limit!("words in a module", MAX_WORDS));
        }
        if !rest.is_empty() || words.len() < HEADER_WORDS {
            return Err(malformed!("the module is cut short").at(raw.len()));
        }
        let [0, 1, minor_version @ 0..=6, 0] = words.get(1)?.to_be_bytes() else {
            return Err(unsupported!("a SPIR-V version other than 1.0 to 1.6").at(1));
        };
        match words.get(3)? {
            bound @ ..=MAX_BOUND => Ok((words, Header { minor_version, bound })),
            _ => Err(limit!("ids", MAX_BOUND).at(3)),
        }
    }

    #[inline]
    pub fn len(self) -> u32 {
        self.raw.len() as u32
    }

    #[inline]
    fn decode(self, bytes: [u8; 4]) -> u32 {
        if self.big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) }
    }

    #[inline]
    pub fn optional(self, index: u32) -> Option<u32> {
        self.raw.get(index as usize).map(|&bytes| self.decode(bytes))
    }

    #[inline]
    pub fn get(self, index: u32) -> Result<u32> {
        self.optional(index).ok_or_else(|| malformed!("an operand is missing"))
    }

    #[inline]
    pub fn skip(self, count: u32) -> Self {
        Self { raw: self.raw.get(count as usize..).unwrap_or_default(), ..self }
    }

    pub fn iter(self) -> impl Iterator<Item = u32> + 'm {
        self.raw.iter().map(move |&bytes| self.decode(bytes))
    }

    /// The words in whole groups of `size`.
    pub fn groups(self, size: usize) -> impl Iterator<Item = Self> + 'm {
        self.raw.chunks_exact(size).map(move |raw| Self { raw, ..self })
    }

    /// The opcode and the operands at a word, without looking the opcode up.
    #[inline]
    pub fn raw_instruction(self, at: u32) -> Result<(u16, Self)> {
        let cut_short = || malformed!("the module is cut short");
        let first = self.optional(at).ok_or_else(cut_short)?;
        let (at, count) = (at as usize, (first >> 16) as usize);
        if count == 0 {
            return Err(malformed!("an instruction has a length of 0"));
        }
        let raw = self.raw.get(at + 1..at + count).ok_or_else(cut_short)?;
        Ok((first as u16, Self { raw, ..self }))
    }

    #[inline]
    pub fn instruction(self, at: u32) -> Result<Instruction<'m>> {
        let (opcode, operands) = self.raw_instruction(at)?;
        let common = COMMON.get(usize::from(opcode)).copied().flatten();
        let op = common
            .or_else(|| spirv::Op::from_u32(opcode.into()))
            .ok_or(Failure::numbered(&Cause::Instruction, opcode.into()))?;
        Ok(Instruction { op, operands, end: at + 1 + operands.len() })
    }

    /// The bytes of the string that starts here.
    pub fn text(self) -> impl Iterator<Item = u8> + 'm {
        self.iter().flat_map(u32::to_le_bytes).take_while(|&byte| byte != 0)
    }

    pub fn after_text(self) -> Self {
        self.skip(self.text().count() as u32 / 4 + 1)
    }

    /// Copies the string that starts here, as far as it is UTF-8.
    pub fn copy_text<'s>(self, arena: Arena<'s>) -> Result<&'s str> {
        let byte = |index: usize| self.decode(self.raw[index / 4]).to_le_bytes()[index % 4];
        let bytes: &[u8] = arena.slice_with(self.text().count(), byte)?;
        Ok(bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()))
    }
}
