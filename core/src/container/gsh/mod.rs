//! GFD files of shaders (`.gsh`), which the Wii U's GX2 loads.
//!
//! A file is a chain of blocks. Each shader has one with its GX2 structure and reflection tables, and one
//! with its code. The code is little-endian, and everything else big-endian.

mod read;
mod registers;
mod tables;

pub use read::read_gsh;

use crate::error::{Error, ErrorKind, Result, malformed, unsupported};
use crate::interface::{Program, Stage};

const FILE_MAGIC: u32 = u32::from_be_bytes(*b"Gfx2");
const BLOCK_MAGIC: u32 = u32::from_be_bytes(*b"BLK{");
const HEADER_BYTES: usize = 32;
const FILE_VERSION: [u32; 2] = [7, 1];
const BLOCK_VERSION: [u32; 2] = [1, 0];
const GPU_VERSION: u32 = 2;
/// Lets an application run the code where it lies in the file.
const CODE_ALIGNMENT: usize = 0x200;
const END_BLOCK: u32 = 1;
const PADDING_BLOCK: u32 = 2;

/// What differs between the two stages' blocks.
#[derive(Clone, Copy)]
struct Form {
    stage: Stage,
    header_block: u32,
    code_block: u32,
    /// Of the registers that the structure starts with.
    register_words: usize,
    structure_bytes: usize,
}

const FORMS: [Form; 2] = [
    Form {
        stage: Stage::Vertex,
        header_block: 3,
        code_block: 5,
        register_words: 52,
        structure_bytes: 0x134,
    },
    Form {
        stage: Stage::Fragment,
        header_block: 6,
        code_block: 7,
        register_words: 41,
        structure_bytes: 0xe8,
    },
];

/// Writes as much as the buffer has room for, and counts all of it.
struct Writer<'o> {
    out: &'o mut [u8],
    at: usize,
    blocks: u32,
}

impl Writer<'_> {
    fn bytes(&mut self, bytes: &[u8]) {
        if let Some(place) =
            self.out.get_mut(self.at..).and_then(|rest| rest.get_mut(..bytes.len()))
        {
            place.copy_from_slice(bytes);
        }
        self.at += bytes.len();
    }

    fn words(&mut self, words: &[u32]) {
        words.iter().for_each(|word| self.bytes(&word.to_be_bytes()));
    }

    fn zeros_up_to(&mut self, end: usize) {
        (self.at..end).for_each(|_| self.bytes(&[0]));
    }

    fn block(&mut self, kind: u32, index: usize, payload_bytes: usize) {
        let [major, minor] = BLOCK_VERSION;
        let (id, size) = (self.blocks, payload_bytes as u32);
        self.words(&[BLOCK_MAGIC, HEADER_BYTES as u32, major, minor, kind, size, id, index as u32]);
        self.blocks += 1;
    }

    fn shader(&mut self, form: Form, index: usize, program: &Program) -> Result<()> {
        let header = tables::Header::new(form, program)?;
        self.block(form.header_block, index, header.bytes());
        header.write(self);
        if !(self.at + HEADER_BYTES).is_multiple_of(CODE_ALIGNMENT) {
            let payload = self.at + HEADER_BYTES;
            let end = (payload + HEADER_BYTES).next_multiple_of(CODE_ALIGNMENT) - HEADER_BYTES;
            self.block(PADDING_BLOCK, 0, end - payload);
            self.zeros_up_to(end);
        }
        self.block(form.code_block, index, program.code.len());
        self.bytes(program.code);
        Ok(())
    }
}

/// Writes vertex and fragment shaders for the target `latte` as a `.gsh` file, and gives its size.
///
/// They must have been compiled with [`Abi::GX2`](crate::Abi::GX2).
///
/// # Errors
/// If `out` is too small, [`ErrorKind::OutputTooSmall`] has the size that is needed.
pub fn write_gsh(programs: &[Program], out: &mut [u8]) -> Result<usize, Error> {
    check(programs)?;
    let mut writer = Writer { out, at: 0, blocks: 0 };
    let [major, minor] = FILE_VERSION;
    let is_aligned = 1;
    writer.words(&[FILE_MAGIC, HEADER_BYTES as u32, major, minor, GPU_VERSION, is_aligned, 0, 0]);
    for form in FORMS {
        let mut shaders = programs.iter().filter(|program| program.stage == form.stage).enumerate();
        shaders.try_for_each(|(index, program)| writer.shader(form, index, program))?;
    }
    writer.block(END_BLOCK, 0, 0);
    match writer.at {
        needed if needed > writer.out.len() => Err(ErrorKind::OutputTooSmall { needed }.into()),
        size => Ok(size),
    }
}

fn check(programs: &[Program]) -> Result<()> {
    if programs.is_empty() {
        return Err(malformed!("a GSH file needs a program"));
    }
    programs.iter().try_for_each(|program| match program.stage {
        _ if program.target.name() != "latte" => {
            Err(unsupported!("a GSH file for any target but latte"))
        }
        _ if !program.data.is_empty() => {
            Err(unsupported!("constant data in a GSH file; use the GX2 ABI"))
        }
        Stage::Vertex | Stage::Fragment if !program.feeds_geometry => Ok(()),
        _ => Err(unsupported!("geometry shaders in a GSH file")),
    })
}
