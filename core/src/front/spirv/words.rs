//! The module's words, read in place in either byte order and at any alignment.

use crate::error::{Failure, Result, limit, malformed, unsupported};
use crate::storage::Arena;

pub const HEADER_WORDS: u32 = 5;
pub const MAX_WORDS: u32 = 1 << 24;
/// The least that SPIR-V asks of every implementation.
pub const MAX_BOUND: u32 = 0x3f_ffff;
pub const CUT_SHORT: Failure = malformed!("the module is cut short");

/// A whole module, or some operands of an instruction.
#[derive(Clone, Copy)]
pub struct Words<'m> {
    raw: &'m [[u8; 4]],
    big_endian: bool,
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
            return Err(CUT_SHORT.at(raw.len()));
        }
        let [0, 1, minor_version @ 0..=6, 0] = words.or_zero(1).to_be_bytes() else {
            return Err(unsupported!("a SPIR-V version other than 1.0 to 1.6").at(1));
        };
        match words.or_zero(3) {
            bound @ ..=MAX_BOUND => Ok((words, Header { minor_version, bound })),
            _ => Err(limit!("ids", MAX_BOUND).at(3)),
        }
    }

    #[inline]
    pub fn len(&self) -> u32 {
        self.raw.len() as u32
    }

    #[inline]
    fn decode(&self, bytes: [u8; 4]) -> u32 {
        if self.big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) }
    }

    #[inline]
    pub fn optional(&self, index: u32) -> Option<u32> {
        self.raw.get(index as usize).map(|&bytes| self.decode(bytes))
    }

    #[inline]
    pub fn or_zero(&self, index: u32) -> u32 {
        self.optional(index).unwrap_or(0)
    }

    #[inline]
    pub fn skip(&mut self, count: u32) {
        self.raw = self.raw.get(count as usize..).unwrap_or_default();
    }

    #[inline]
    pub fn after(mut self, count: u32) -> Self {
        self.skip(count);
        self
    }

    /// The opcode and the operands at a word, if the instruction has a length and is whole.
    #[inline]
    pub fn instruction(&self, at: u32) -> Option<(u32, Self)> {
        let (&first, rest) = self.raw.get(at as usize..)?.split_first()?;
        let (count, opcode) = (self.decode(first) >> u16::BITS, self.decode(first) as u16);
        let raw = rest.get(..(count as usize).wrapping_sub(1))?;
        Some((opcode.into(), Self { raw, ..*self }))
    }

    /// Why there is no instruction at a word.
    #[cold]
    pub fn fault(&self, at: u32) -> Failure {
        match self.optional(at).map(|first| first >> u16::BITS) {
            Some(0) => malformed!("an instruction has a length of 0"),
            _ => CUT_SHORT,
        }
        .at(at as usize)
    }

    /// A byte of the string that starts here. Those past the words are 0.
    pub fn byte(&self, index: usize) -> u8 {
        self.or_zero(index as u32 / 4).to_le_bytes()[index % 4]
    }

    /// The length of the string that starts here.
    pub fn text_len(&self) -> usize {
        const ONES: u32 = u32::from_le_bytes([1; 4]);
        let mut len = 0;
        for word in self.raw.iter().map(|&bytes| self.decode(bytes)) {
            // The lowest bit that is left is the top one of the first byte that is 0.
            let zeros = word.wrapping_sub(ONES) & !word & ONES << (u8::BITS - 1);
            len += (zeros.trailing_zeros() / u8::BITS) as usize;
            if zeros != 0 {
                break;
            }
        }
        len
    }

    pub fn starts_with(&self, text: &str) -> bool {
        text.bytes().enumerate().all(|(index, byte)| self.byte(index) == byte)
    }

    /// Copies the string that starts here, as far as it is UTF-8.
    pub fn copy_text<'s>(&self, arena: Arena<'s>) -> Result<&'s str> {
        let len = self.text_len();
        let word = |index: usize| self.or_zero(index as u32).to_le_bytes();
        let mut bytes = &arena.slice_with(len.div_ceil(4), word)?.as_flattened()[..len];
        loop {
            match str::from_utf8(bytes) {
                Ok(text) => return Ok(text),
                Err(error) => bytes = &bytes[..error.valid_up_to()],
            }
        }
    }
}
