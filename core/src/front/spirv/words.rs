//! The module's words, at any alignment. They are read in place, unless their bytes must be swapped.

use crate::error::{Failure, Result, limit, malformed, unsupported};
use crate::storage::{Arena, Full};

pub const HEADER_WORDS: u32 = 5;
pub const MAX_WORDS: u32 = 1 << 24;
/// The least that SPIR-V asks of every implementation.
pub const MAX_BOUND: u32 = 0x3f_ffff;
pub const MISSING: Failure = malformed!("an operand is missing");
pub const CUT_SHORT: Failure = malformed!("the module is cut short");

/// A module in either byte order, whose header is sound.
#[derive(Clone, Copy)]
pub struct Input<'m> {
    raw: Words<'m>,
    is_big_endian: bool,
    pub minor_version: u8,
    pub bound: u32,
}

/// A whole module, or some operands of an instruction. They are little-endian.
#[derive(Clone, Copy)]
pub struct Words<'m>(&'m [[u8; 4]]);

impl<'m> Input<'m> {
    pub fn open(bytes: &'m [u8]) -> Result<Self> {
        let (raw, rest) = bytes.as_chunks();
        let is_big_endian = raw.first() == Some(&spirv::MAGIC_NUMBER.to_be_bytes());
        let input = Self { raw: Words(raw), is_big_endian, minor_version: 0, bound: 0 };
        if input.word(0) != spirv::MAGIC_NUMBER {
            return Err(malformed!("this is not SPIR-V: the magic number is missing").at(0));
        }
        if raw.len() > MAX_WORDS as usize {
            return Err(limit!("words in a module", MAX_WORDS));
        }
        if !rest.is_empty() || raw.len() < HEADER_WORDS as usize {
            return Err(CUT_SHORT.at(raw.len()));
        }
        let [0, 1, minor_version @ 0..=6, 0] = input.word(1).to_be_bytes() else {
            return Err(unsupported!("a SPIR-V version other than 1.0 to 1.6").at(1));
        };
        match input.word(3) {
            bound @ ..=MAX_BOUND => Ok(Self { minor_version, bound, ..input }),
            _ => Err(limit!("ids", MAX_BOUND).at(3)),
        }
    }

    /// Those past the end are 0.
    pub fn word(&self, index: u32) -> u32 {
        let word = self.raw.or_zero(index);
        if self.is_big_endian { word.swap_bytes() } else { word }
    }

    pub fn words(&self, arena: Arena<'m>) -> Result<Words<'m>, Full> {
        if !self.is_big_endian {
            return Ok(self.raw);
        }
        let swapped = |index: usize| self.word(index as u32).to_le_bytes();
        Ok(Words(arena.slice_with(self.raw.0.len(), swapped)?))
    }
}

/// How many words an instruction has, and its opcode, from the first of them.
#[inline]
pub fn split_head(word: u32) -> (u32, u32) {
    (word >> u16::BITS, (word as u16).into())
}

impl<'m> Words<'m> {
    pub const NONE: Self = Self(&[]);

    #[inline]
    pub fn len(self) -> u32 {
        self.0.len() as u32
    }

    #[inline]
    pub fn optional(self, index: u32) -> Option<u32> {
        self.0.get(index as usize).map(|&bytes| u32::from_le_bytes(bytes))
    }

    #[inline]
    pub fn or_zero(self, index: u32) -> u32 {
        self.optional(index).unwrap_or(0)
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = u32> + 'm {
        self.0.iter().map(|&bytes| u32::from_le_bytes(bytes))
    }

    #[inline]
    pub fn after(self, count: u32) -> Self {
        Self(self.0.get(count as usize..).unwrap_or_default())
    }

    #[inline]
    pub fn skip(&mut self, count: u32) {
        *self = self.after(count);
    }

    /// The opcode and the operands at a word, if the instruction has a length and is whole.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn instruction(self, at: u32) -> Option<(u32, Self)> {
        let (count, opcode) = split_head(self.optional(at)?);
        let rest = &self.0[at as usize + 1..];
        Some((opcode, Self(rest.get(..(count as usize).wrapping_sub(1))?)))
    }

    /// Why there is no instruction at a word.
    #[cold]
    pub fn fault(self, at: u32) -> Failure {
        match self.optional(at).map(split_head) {
            Some((0, _)) => malformed!("an instruction has a length of 0"),
            _ => CUT_SHORT,
        }
        .at(at as usize)
    }

    /// The string that starts here.
    pub fn text(self) -> &'m [u8] {
        let bytes = self.0.as_flattened();
        &bytes[..bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len())]
    }

    /// Copies the string that starts here, as far as it is UTF-8.
    pub fn copy_text<'s>(self, arena: Arena<'s>) -> Result<&'s str> {
        let mut bytes: &[u8] = arena.copy(self.text())?;
        loop {
            match str::from_utf8(bytes) {
                Ok(text) => return Ok(text),
                Err(error) => bytes = &bytes[..error.valid_up_to()],
            }
        }
    }
}
