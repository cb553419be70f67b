//! The container: a header, and chunks that are known by four letters.

use crate::error::{Failure, Result, at_most, malformed, unsupported};

const MAX_BYTES: u32 = 1 << 24;
const MAX_NAME_BYTES: u32 = 1024;

/// Offsets in the header, which starts with the magic and a checksum.
const SIZE: u32 = 24;
const CHUNK_COUNT: u32 = 28;
const CHUNK_OFFSETS: u32 = 32;

/// Some bytes of the input, which know their place in it.
#[derive(Clone, Copy, Default)]
pub struct Chunk<'i> {
    pub place: usize,
    pub bytes: &'i [u8],
}

impl<'i> Chunk<'i> {
    fn too_short(self) -> Failure {
        malformed!("an offset or a size reaches past the end of the chunk or the file")
            .at(self.place)
    }

    fn from(self, offset: u32) -> Result<Self> {
        let bytes = self.bytes.get(offset as usize..).ok_or_else(|| self.too_short())?;
        Ok(Self { place: self.place + offset as usize, bytes })
    }

    pub fn part(self, offset: u32, length: u32) -> Result<Self> {
        let rest = self.from(offset)?;
        let bytes = rest.bytes.get(..length as usize).ok_or_else(|| self.too_short())?;
        Ok(Self { bytes, ..rest })
    }

    pub fn words<const N: usize>(self, offset: u32) -> Result<[u32; N]> {
        let words = self.part(offset, 4 * N as u32)?.bytes.as_chunks().0;
        Ok(core::array::from_fn(|index| u32::from_le_bytes(words[index])))
    }

    pub fn word(self, offset: u32) -> Result<u32> {
        self.words(offset).map(|[word]| word)
    }

    /// The rows of a table.
    pub fn rows(self, offset: u32, count: u32, bytes: u32) -> Result<impl Iterator<Item = Self>> {
        let table = self.part(if count == 0 { 0 } else { offset }, count.saturating_mul(bytes))?;
        let places = (table.place..).step_by(bytes as usize);
        Ok(places
            .zip(table.bytes.chunks(bytes as usize))
            .map(|(place, bytes)| Self { place, bytes }))
    }

    /// A name that is not UTF-8 counts as missing.
    pub fn name(self, offset: u32) -> Result<&'i str> {
        let rest = self.from(offset)?;
        let length = rest.bytes.iter().take(MAX_NAME_BYTES as usize + 1).take_while(|&&it| it != 0);
        let length = length.count();
        at_most!(length as u32, "bytes in a name", MAX_NAME_BYTES)
            .map_err(|it| it.at(rest.place))?;
        Ok(str::from_utf8(&rest.bytes[..length]).unwrap_or_default())
    }
}

/// A table of inputs or outputs. Later versions have put a stream before each row, and a precision after it.
#[derive(Clone, Copy)]
pub struct Signature<'i> {
    pub chunk: Chunk<'i>,
    pub has_streams: bool,
    pub has_precisions: bool,
}

#[derive(Default)]
pub struct Container<'i> {
    pub code: Chunk<'i>,
    pub inputs: Option<Signature<'i>>,
    pub outputs: Option<Signature<'i>>,
    pub patch_constants: Option<Signature<'i>>,
    pub definitions: Option<Chunk<'i>>,
    /// The optional features that the shader needs.
    pub features: u32,
}

impl<'i> Container<'i> {
    pub fn parse(input: &'i [u8]) -> Result<Self> {
        at_most!(input.len().try_into().unwrap_or(u32::MAX), "bytes of bytecode", MAX_BYTES)?;
        match input {
            [b'D', b'X', b'B', b'C', ..] => {}
            [_, 1..=3, 0xfe | 0xff, 0xff, ..] => {
                return Err(unsupported!("Direct3D 9's shader models 1 to 3").at(0));
            }
            _ => {
                return Err(
                    malformed!("this is not Direct3D bytecode, which starts with DXBC").at(0)
                );
            }
        }
        let file = Chunk { place: 0, bytes: input };
        let file = file.part(0, file.word(SIZE)?)?;
        let (mut found, mut missing) = (Self::default(), malformed!("the container has no shader"));
        for row in file.rows(CHUNK_OFFSETS, file.word(CHUNK_COUNT)?, 4)? {
            let headed = file.from(row.word(0)?)?;
            let [tag, length] = headed.words(0)?;
            let (tag, chunk) = (tag.to_le_bytes(), headed.part(8, length)?);
            let (has_streams, has_precisions) = (tag[3].is_ascii_digit(), tag[3] == b'1');
            let signature = Some(Signature { chunk, has_streams, has_precisions });
            match &tag {
                b"SHDR" | b"SHEX" => found.code = chunk,
                b"ISGN" | b"ISG1" => found.inputs = signature,
                b"OSGN" | b"OSG5" | b"OSG1" => found.outputs = signature,
                b"PCSG" | b"PSG1" => found.patch_constants = signature,
                b"RDEF" => found.definitions = Some(chunk),
                b"SFI0" => found.features = chunk.word(0)?,
                b"DXIL" => {
                    missing = unsupported!("DXIL, the code of shader model 6").at(headed.place)
                }
                b"FX10" | b"LIBF" => {
                    missing = unsupported!("an effect or a library of shaders").at(headed.place)
                }
                _ => {}
            }
        }
        if found.code.bytes.is_empty() { Err(missing) } else { Ok(found) }
    }
}
