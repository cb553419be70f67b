//! Loads a shader from a GSH file into GX2's structure, as this processor's C compiler lays that out.
//!
//! The values all come from the file, so the adapter cannot disagree with the writer. One block holds the
//! structure, then its code, tables and names. The members are those of wut's `gx2/shaders.h`.

use warpsmith::ErrorKind;

use self::Field::{Code, Name, Null, Rows, Words};
use super::system::Block;
use crate::error::Failure;
use crate::memory::zeroed;

const HEADER_BYTES: usize = 32;
const BLOCK_TYPE_AT: usize = 16;
const BLOCK_SIZE_AT: usize = 20;
/// The rest of a pointer in a file is a tag.
const OFFSET_MASK: u32 = 0xf_ffff;
const CODE_ALIGNMENT: usize = 256;
const POINTER_BYTES: usize = size_of::<usize>();

/// A member of a structure. All but the first are pointers, which take a word in a file.
#[derive(Clone, Copy)]
enum Field {
    Words(usize),
    Name,
    /// To the payload of the block of this type.
    Code(u32),
    /// To as many rows as the word before it says.
    Rows(&'static [Field]),
    Null,
}

/// The block type of a stage's header, and its structure in parts.
pub(super) struct Form {
    header_block: u32,
    parts: &'static [&'static [Field]],
}

/// Uniform blocks, uniforms, initial values, loop constants and samplers.
const TABLES: &[Field] = &[
    Words(1),
    Rows(&[Name, Words(2)]),
    Words(1),
    Rows(&[Name, Words(4)]),
    Words(1),
    Rows(&[Words(5)]),
    Words(1),
    Rows(&[Words(2)]),
    Words(1),
    Rows(&[Name, Words(2)]),
];
const ATTRIBUTES: &[Field] = &[Words(1), Rows(&[Name, Words(3)])];
const MODE: &[Field] = &[Words(1)];
/// The size of a ring's item, whether there is stream-out, and four strides.
const RING_AND_STREAM_OUT: &[Field] = &[Words(6)];
const BUFFER: &[Field] = &[Words(3), Null];

const fn registers(words: usize) -> [Field; 1] {
    [Words(words)]
}

const fn sized_code(block: u32) -> [Field; 2] {
    [Words(1), Code(block)]
}

pub(super) const VERTEX: Form = Form {
    header_block: 3,
    parts: &[&registers(52), &sized_code(5), MODE, TABLES, ATTRIBUTES, RING_AND_STREAM_OUT, BUFFER],
};
pub(super) const PIXEL: Form =
    Form { header_block: 6, parts: &[&registers(41), &sized_code(7), MODE, TABLES, BUFFER] };
/// wut leaves out the second buffer, which GX2 has for the copy shader.
pub(super) const GEOMETRY: Form = Form {
    header_block: 8,
    parts: &[
        &registers(19),
        &sized_code(9),
        &sized_code(10),
        MODE,
        TABLES,
        RING_AND_STREAM_OUT,
        BUFFER,
        BUFFER,
    ],
};

impl Field {
    fn alignment(self) -> usize {
        if let Words(_) = self { 4 } else { POINTER_BYTES }
    }

    fn size(self) -> usize {
        if let Words(count) = self { 4 * count } else { POINTER_BYTES }
    }
}

fn fields<'f>(parts: &'f [&[Field]]) -> impl Iterator<Item = Field> + 'f {
    parts.iter().copied().flatten().copied()
}

fn native_size(parts: &[&[Field]]) -> usize {
    let end = fields(parts).fold(0usize, |at, it| at.next_multiple_of(it.alignment()) + it.size());
    end.next_multiple_of(fields(parts).map(Field::alignment).max().unwrap_or(1))
}

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    bytes.get(at..)?.first_chunk().copied().map(u32::from_be_bytes)
}

/// Of the first block of this type.
fn payload(file: &[u8], kind: u32) -> Option<&[u8]> {
    let mut rest = file.get(HEADER_BYTES..)?;
    loop {
        let size = word(rest, BLOCK_SIZE_AT)? as usize;
        let (payload, later) = rest.get(HEADER_BYTES..)?.split_at_checked(size)?;
        if word(rest, BLOCK_TYPE_AT)? == kind {
            return Some(payload);
        }
        rest = later;
    }
}

/// Writes as much as `out` has room for, and counts all of it.
struct Loader<'a> {
    file: &'a [u8],
    header: &'a [u8],
    out: &'a mut [u8],
    address: usize,
    end: usize,
}

impl Loader<'_> {
    fn put(&mut self, at: usize, bytes: &[u8]) {
        if let Some(place) = self.out.get_mut(at..at + bytes.len()) {
            place.copy_from_slice(bytes);
        }
    }

    fn reserve(&mut self, size: usize, alignment: usize) -> usize {
        let start = (self.address + self.end).next_multiple_of(alignment) - self.address;
        self.end = start + size;
        start
    }

    fn append(&mut self, bytes: &[u8], alignment: usize) -> usize {
        let start = self.reserve(bytes.len(), alignment);
        self.put(start, bytes);
        start
    }

    /// Loads an array of records from an offset in the header, and gives its place.
    fn records(&mut self, parts: &[&[Field]], count: usize, mut from: usize) -> Option<usize> {
        let size = native_size(parts);
        let start = self.reserve(count * size, POINTER_BYTES);
        for mut at in (start..).step_by(size).take(count) {
            for field in fields(parts) {
                at = at.next_multiple_of(field.alignment());
                from += self.field(field, from, at)?;
                at += field.size();
            }
        }
        Some(start)
    }

    /// Gives the field's size in the file.
    fn field(&mut self, field: Field, from: usize, at: usize) -> Option<usize> {
        let offset = (word(self.header, from)? & OFFSET_MASK) as usize;
        let target = match field {
            Words(count) => {
                for step in (0..4 * count).step_by(4) {
                    self.put(at + step, &word(self.header, from + step)?.to_ne_bytes());
                }
                return Some(4 * count);
            }
            Name => {
                let name =
                    core::ffi::CStr::from_bytes_until_nul(self.header.get(offset..)?).ok()?;
                Some(self.append(name.to_bytes_with_nul(), 1))
            }
            Code(block) => Some(self.append(payload(self.file, block)?, CODE_ALIGNMENT)),
            Rows(row) => match word(self.header, from - 4)? {
                0 => None,
                count => Some(self.records(&[row], count as usize, offset)?),
            },
            Null => None,
        };
        self.put(at, &target.map_or(0, |target| self.address + target).to_ne_bytes());
        Some(4)
    }
}

impl Form {
    /// The file's first shader of this stage. The structure is at the start of the block.
    pub(super) fn load(&self, file: &[u8]) -> Result<Block, Failure> {
        let load = |out: &mut [u8], address| {
            let header = payload(file, self.header_block)?;
            let mut loader = Loader { file, header, out, address, end: 0 };
            loader.records(self.parts, 1, 0).map(|_| loader.end)
        };
        let broken =
            || Failure::Core(ErrorKind::Internal("the GSH file cannot be read back").into());
        let mut block = Block::new(load(&mut [], 0).ok_or_else(broken)? + CODE_ALIGNMENT)?;
        let out = zeroed(block.bytes());
        let address = out.as_mut_ptr().expose_provenance();
        load(out, address).ok_or_else(broken)?;
        Ok(block)
    }
}
