//! GFD files of shaders (`.gsh`), which the Wii U's GX2 loads.
//!
//! A file is a chain of blocks. Each shader has one with its GX2 structure and reflection tables, and one
//! with its code, and a geometry shader a third with its copy shader. The code is little-endian, and everything else big-endian.

mod read;
mod registers;
mod tables;

pub use read::read_gsh;

use crate::error::{Error, ErrorKind, Result, limit, malformed, require, unsupported};
use crate::interface::{Program, Stage};
use crate::state::Semantic;
use registers::{Resources, Semantics};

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
const COPY_SHADER_BLOCK: u32 = 10;
/// The most that `VGT_GS_MODE` can ask for.
const OUTPUT_VERTICES: u32 = 1024;
/// The most that `SQ_GSVS_RING_ITEMSIZE` holds.
const RING_ITEM_WORDS: u32 = 0x7fff;

/// `GX2ShaderMode`.
#[derive(Clone, Copy)]
enum Mode {
    UniformRegisters,
    UniformBlocks,
    Geometry,
}

/// What differs between the stages' blocks.
#[derive(Clone, Copy)]
struct Form {
    stage: Stage,
    header_block: u32,
    code_block: u32,
    /// Of the registers that the structure starts with.
    register_words: usize,
    structure_bytes: usize,
}

const FORMS: [Form; 3] = [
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
    Form {
        stage: Stage::Geometry,
        header_block: 8,
        code_block: 9,
        register_words: 19,
        structure_bytes: 0xc0,
    },
];

impl Form {
    /// The mode follows the size and the address of each program.
    fn mode_word(self) -> usize {
        self.register_words + if self.stage == Stage::Geometry { 4 } else { 2 }
    }
}

/// What the shaders of one file must agree on.
struct Links {
    /// How many words of a vertex in the first ring any geometry shader reads.
    ring_reach: u32,
    /// Whether any geometry shader needs the primitive ID, which its vertex shader's structure enables.
    primitive_id: bool,
    semantics: Semantics,
}

fn word(bytes: &[u8], index: usize) -> u32 {
    bytes.as_chunks().0.get(index).copied().map_or(0, u32::from_be_bytes)
}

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

    /// Changes a word of the structure at `start`, which has been written.
    fn replace(&mut self, start: usize, index: usize, value: u32) {
        let end = core::mem::replace(&mut self.at, start + 4 * index);
        self.words(&[value]);
        self.at = end;
    }

    /// Writes the structure that a program was read with, but for what its code decides.
    fn stored_header(&mut self, form: Form, program: &Program) {
        let (start, stored) = (self.at, program.gx2_structure);
        self.bytes(stored);
        let own = (0, form.register_words, program.code, program.registers, program.stack_entries);
        let copy = program.copy_shader.map(|it| {
            let size = form.register_words + 2;
            (registers::COPY_RESOURCES, size, it.code, it.registers, it.stack_entries)
        });
        for (resources, size, code, registers, stack) in [own].into_iter().chain(copy) {
            let value = Resources(word(stored, resources)).with_counts(registers, stack);
            self.replace(start, resources, value);
            self.replace(start, size, code.len() as u32);
        }
    }

    fn code(&mut self, kind: u32, index: usize, code: &[u8]) {
        if !(self.at + HEADER_BYTES).is_multiple_of(CODE_ALIGNMENT) {
            let payload = self.at + HEADER_BYTES;
            let end = (payload + HEADER_BYTES).next_multiple_of(CODE_ALIGNMENT) - HEADER_BYTES;
            self.block(PADDING_BLOCK, 0, end - payload);
            self.zeros_up_to(end);
        }
        self.block(kind, index, code.len());
        self.bytes(code);
    }

    fn shader(&mut self, form: Form, index: usize, program: &Program, links: &Links) -> Result<()> {
        if program.gx2_structure.is_empty() {
            let header = tables::Header::new(form, program)?;
            self.block(form.header_block, index, header.bytes());
            header.write(self, links);
        } else {
            self.block(form.header_block, index, program.gx2_structure.len());
            self.stored_header(form, program);
        }
        self.code(form.code_block, index, program.code);
        if let Some(copy) = program.copy_shader {
            self.code(COPY_SHADER_BLOCK, index, copy.code);
        }
        Ok(())
    }
}

/// Writes vertex, geometry and fragment shaders for the target `latte` as a `.gsh` file, and gives its size.
///
/// They must have been compiled with [`Abi::GX2`](crate::Abi::GX2), or come from [`read_gsh`]. A vertex
/// shader that feeds a geometry shader gets a ring that suits each geometry shader of the file, and
/// enables the primitive ID if one of them needs it.
///
/// # Errors
/// If `out` is too small, [`ErrorKind::OutputTooSmall`] has the size that is needed.
pub fn write_gsh(programs: &[Program], out: &mut [u8]) -> Result<usize, Error> {
    require(!programs.is_empty(), malformed!("a GSH file needs a program"))?;
    programs.iter().try_for_each(check)?;
    let readers = programs.iter().filter(|program| program.stage == Stage::Geometry);
    let ring =
        readers.clone().filter_map(|it| it.state().terascale).map(|it| it.input_ring_words).max();
    // The order of a strip's vertices depends on the ID's low bit.
    let primitive_id = readers.clone().any(|it| it.strip_adjacency || reads_primitive_id(it));
    let links =
        Links { ring_reach: ring.unwrap_or(0), primitive_id, semantics: Semantics::of(programs) };
    let mut writer = Writer { out, at: 0, blocks: 0 };
    let [major, minor] = FILE_VERSION;
    let is_aligned = 1;
    writer.words(&[FILE_MAGIC, HEADER_BYTES as u32, major, minor, GPU_VERSION, is_aligned, 0, 0]);
    for form in FORMS {
        let mut shaders = programs.iter().filter(|program| program.stage == form.stage).enumerate();
        shaders.try_for_each(|(index, program)| writer.shader(form, index, program, &links))?;
    }
    writer.block(END_BLOCK, 0, 0);
    match writer.at {
        needed if needed > writer.out.len() => Err(ErrorKind::OutputTooSmall { needed }.into()),
        size => Ok(size),
    }
}

fn reads_primitive_id(program: &Program) -> bool {
    program.used_inputs().any(|it| it.semantic == Semantic::PrimitiveId)
}

fn check(program: &Program) -> Result<()> {
    let is_latte = program.target.name() == "latte";
    require(is_latte, unsupported!("a GSH file for any target but latte"))?;
    let form = FORMS.iter().find(|form| form.stage == program.stage);
    let form = form.ok_or(unsupported!("this stage in a GSH file"))?;
    require(program.data.is_empty(), unsupported!("constant data in a GSH file; use the GX2 ABI"))?;
    require(program.local_bytes == 0, unsupported!("scratch memory in a GSH file"))?;
    require(
        program.copy_shader.is_some() == (program.stage == Stage::Geometry),
        malformed!("a geometry shader needs a copy shader, and no other stage has one"),
    )?;
    let copy = program.copy_shader.map_or(0, |it| it.registers.max(it.stack_entries));
    require(
        program.registers.max(program.stack_entries).max(copy) <= u8::MAX.into(),
        limit!("registers or stack entries in a GX2 structure", u8::MAX as u32),
    )?;
    if !program.gx2_structure.is_empty() {
        let is_whole = program.gx2_structure.len() >= form.structure_bytes;
        return require(is_whole, malformed!("the program's GX2 structure is another stage's"));
    }
    const PASSED_ID: &str =
        "gl_PrimitiveID in a GSH file with no geometry shader, for which GX2 has no mode";
    require(
        program.stage != Stage::Vertex || !reads_primitive_id(program),
        unsupported!(PASSED_ID),
    )?;
    let state = program.state();
    require(
        state.output_vertices <= OUTPUT_VERTICES,
        limit!("vertices from a geometry shader", OUTPUT_VERTICES),
    )?;
    require(
        state.terascale.unwrap_or_default().output_ring_words <= RING_ITEM_WORDS,
        limit!("words from a geometry shader", RING_ITEM_WORDS),
    )
}
