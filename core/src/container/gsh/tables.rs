//! A shader's header block: its structure, reflection tables, names, and the list of pointers to patch.

use super::{Form, Links, Mode, Writer, registers};
use crate::error::{Result, limit};
use crate::interface::{
    Dimension, Program, Resource, ResourceKind, Scalar, Stage, ValueType, subscript,
};

const TRAILER_MAGIC: u32 = u32::from_be_bytes(*b"}BLK");
const TRAILER_BYTES: usize = 40;
/// A pointer is one of these tags plus an offset in the block.
const DATA_TAG: u32 = 0xd060_0000;
const STRING_TAG: u32 = 0xca70_0000;
const MOST_BYTES: usize = 1 << 20;
/// Up to 4095 rounds, counting from 0 in steps of 1.
const LOOP_CONSTANT: u32 = 0x0100_0fff;
const LOOSE_BLOCK: &str = "__cafe_loose_uniforms";
const NO_BLOCK: u32 = u32::MAX;

/// In the order of their counts and pointers in the structure.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Table {
    Blocks,
    Uniforms,
    InitialValues,
    Loops,
    Samplers,
    Attributes,
}

const TABLES: [Table; 6] = [
    Table::Blocks,
    Table::Uniforms,
    Table::InitialValues,
    Table::Loops,
    Table::Samplers,
    Table::Attributes,
];

/// Takes a row's name, if it has one, and its other words.
type Row<'r> = &'r mut dyn FnMut(Option<Name>, &[u32]);

#[derive(Clone, Copy)]
enum Name<'n> {
    /// With the index that follows it in brackets.
    Plain(&'n str, Option<u32>),
    /// An element of a resource that has a declarator. Its last index runs fastest.
    Nested(&'n Resource<'n>, u32),
}

impl<'n> Name<'n> {
    /// `is_indexed` is whether the element of a plain array has its index in its name.
    fn of_element(resource: &'n Resource<'n>, element: u32, is_indexed: bool) -> Self {
        match resource.declarator {
            "" => Self::Plain(resource.name, is_indexed.then_some(element)),
            _ => Self::Nested(resource, element),
        }
    }

    fn spell(self, piece: &mut dyn FnMut(&str)) {
        match self {
            Self::Plain(name, index) => {
                piece(name);
                index.into_iter().for_each(|index| piece(&subscript(index)));
            }
            Self::Nested(resource, element) => {
                let (mut rest, mut stride) = (resource.declarator, resource.count);
                while let Some((before, inside)) = rest.split_once('[')
                    && let Some((length, after)) = inside.split_once(']')
                    && let Ok(length @ 1..) = length.parse::<u32>()
                {
                    (rest, stride) = (after, (stride / length).max(1));
                    piece(before);
                    piece(&subscript(element / stride % length));
                }
                piece(rest);
            }
        }
    }

    /// With its NUL and its padding.
    fn bytes(self) -> usize {
        let mut bytes = 1;
        self.spell(&mut |piece| bytes += piece.len());
        bytes.next_multiple_of(4)
    }
}

fn named(name: &str) -> Option<Name<'_>> {
    Some(Name::Plain(name, None))
}

#[derive(Clone, Copy, Default)]
struct Extent {
    rows: u32,
    start: usize,
}

pub struct Header<'p, 's> {
    form: Form,
    program: &'p Program<'s>,
    extents: [Extent; 6],
    strings: usize,
    patches: usize,
    patch_count: usize,
}

fn type_code(ty: ValueType) -> u32 {
    let (scalar, vector, matrix) = match ty.scalar {
        Scalar::Other => return 0,
        Scalar::Bool => (1, 12, 0),
        Scalar::Int => (2, 15, 0),
        Scalar::Uint => (3, 18, 0),
        Scalar::Float => (4, 9, 21),
        Scalar::Double => (5, 6, 30),
    };
    match (u32::from(ty.columns), u32::from(ty.rows)) {
        (columns @ 2.., rows @ 2..) => matrix + 3 * (columns - 2) + (rows - 2),
        (_, rows @ 2..) => vector + rows - 2,
        _ => scalar,
    }
}

impl<'p, 's> Header<'p, 's> {
    pub fn new(form: Form, program: &'p Program<'s>) -> Result<Self> {
        let mut header = Self {
            form,
            program,
            extents: Default::default(),
            strings: 0,
            patches: 0,
            patch_count: 0,
        };
        let (mut at, mut string_bytes, mut pointers) = (form.structure_bytes, 0, 0);
        for &table in header.tables() {
            let mut extent = Extent { rows: 0, start: at };
            header.rows(table, &mut |name, words| {
                extent.rows += 1;
                at += 4 * (usize::from(name.is_some()) + words.len());
                string_bytes += name.map_or(0, Name::bytes);
                pointers += usize::from(name.is_some());
            });
            pointers += usize::from(extent.rows > 0);
            header.extents[table as usize] = extent;
        }
        (header.strings, header.patches, header.patch_count) = (at, at + string_bytes, pointers);
        match header.bytes() {
            ..MOST_BYTES => Ok(header),
            _ => Err(limit!("bytes of reflection in a GSH shader", MOST_BYTES as u32)),
        }
    }

    pub fn bytes(&self) -> usize {
        self.patches + 4 * self.patch_count + TRAILER_BYTES
    }

    fn tables(&self) -> &'static [Table] {
        if self.form.stage == Stage::Vertex {
            &TABLES
        } else {
            &TABLES[..Table::Attributes as usize]
        }
    }

    fn bound(
        &self,
        kinds: &'static [ResourceKind],
    ) -> impl Iterator<Item = (&'s Resource<'s>, u32)> + use<'s> {
        let wanted =
            self.program.reflection.resources.iter().filter(move |it| kinds.contains(&it.kind));
        wanted.filter_map(|resource| Some((resource, resource.slot?)))
    }

    fn uniform_blocks(&self) -> impl Iterator<Item = (&'s Resource<'s>, u32)> + use<'s> {
        self.bound(&[ResourceKind::UniformBuffer, ResourceKind::PushConstants])
    }

    fn rows(&self, table: Table, row: Row) {
        let in_registers = self.program.uniform_registers;
        match table {
            Table::Blocks if !in_registers => self.uniform_blocks().for_each(|(block, slot)| {
                for element in 0..block.count {
                    let name = match block.kind {
                        ResourceKind::PushConstants => Name::Plain(LOOSE_BLOCK, None),
                        _ => Name::of_element(block, element, block.count > 1),
                    };
                    row(Some(name), &[slot + element, block.size]);
                }
            }),
            Table::Uniforms => {
                let mut first_row = 0;
                for (block, _) in self.uniform_blocks() {
                    let index = if in_registers { NO_BLOCK } else { first_row };
                    first_row += block.count;
                    for member in block.members {
                        let words = [
                            type_code(member.ty),
                            member.ty.elements.max(1),
                            member.offset / 4,
                            index,
                        ];
                        row(named(member.name), &words);
                    }
                }
            }
            Table::InitialValues => {
                for member in self.uniform_blocks().flat_map(|(block, _)| block.members) {
                    for (index, vector) in (0..).zip(member.initial_value.chunks(16)) {
                        let mut words = [0, 0, 0, 0, member.offset / 4 + 4 * index];
                        for (at, &byte) in vector.iter().enumerate() {
                            words[at / 4] |= u32::from(byte) << (at % 4 * 8);
                        }
                        row(None, &words);
                    }
                }
            }
            Table::Loops => row(None, &[0, LOOP_CONSTANT]),
            Table::Samplers => {
                // A sampler that the source keeps apart from its textures has a unit of its own.
                let textures = self.bound(&[ResourceKind::SampledTexture, ResourceKind::Texture]);
                for (texture, slot) in textures.chain(self.bound(&[ResourceKind::Sampler])) {
                    let kind = match texture.shape.map(|shape| shape.dimension) {
                        Some(Dimension::D1) => 0,
                        Some(Dimension::D3) => 3,
                        Some(Dimension::Cube) => 4,
                        _ => 1,
                    };
                    for element in 0..texture.count {
                        let name = Name::of_element(texture, element, element > 0);
                        row(Some(name), &[kind, slot + element]);
                    }
                }
            }
            Table::Attributes => self.program.reflection.inputs.iter().for_each(|input| {
                row(named(input.name), &[type_code(input.ty), input.ty.elements, input.location]);
            }),
            Table::Blocks => {}
        }
    }

    fn all_rows(&self, row: Row) {
        self.tables().iter().for_each(|&table| self.rows(table, row));
    }

    pub fn write(&self, writer: &mut Writer, links: &Links) {
        let (start, program, semantics) = (writer.at, self.program, &links.semantics);
        let settings = program.state().terascale.unwrap_or_default();
        let (registers, mode, ring_item) = match self.form.stage {
            Stage::Geometry => (
                registers::geometry(program, semantics),
                Mode::Geometry,
                settings.output_ring_words,
            ),
            Stage::Vertex if settings.feeds_geometry => {
                let words = settings.input_ring_words.max(links.ring_reach);
                (registers::vertex(program, semantics, links.primitive_id), Mode::Geometry, words)
            }
            stage => {
                let registers = match stage {
                    Stage::Vertex => registers::vertex(program, semantics, false),
                    _ => registers::pixel(program, semantics),
                };
                let in_registers = program.uniform_registers;
                (
                    registers,
                    if in_registers { Mode::UniformRegisters } else { Mode::UniformBlocks },
                    0,
                )
            }
        };
        writer.words(&registers);
        for code in [program.code].into_iter().chain(program.copy_shader.map(|copy| copy.code)) {
            // The loader fills in the address.
            writer.words(&[code.len() as u32, 0]);
        }
        writer.words(&[mode as u32]);
        let first_pointer = writer.at - start + 4;
        let extents = &self.extents[..self.tables().len()];
        for extent in extents {
            writer.words(&[
                extent.rows,
                if extent.rows > 0 { DATA_TAG + extent.start as u32 } else { 0 },
            ]);
        }
        if self.form.stage != Stage::Fragment {
            let has_stream_out = registers::stream_out_buffers(program) != 0;
            writer.words(&[ring_item, has_stream_out.into()]);
            writer.words(if has_stream_out { &program.reflection.feedback_strides } else { &[] });
        }
        writer.zeros_up_to(start + self.form.structure_bytes);

        let mut string = self.strings;
        self.all_rows(&mut |name, words| {
            if let Some(name) = name {
                writer.words(&[STRING_TAG + string as u32]);
                string += name.bytes();
            }
            writer.words(words);
        });
        self.all_rows(&mut |name, _| {
            let Some(name) = name else { return };
            let end = writer.at + name.bytes();
            name.spell(&mut |piece| writer.bytes(piece.as_bytes()));
            writer.zeros_up_to(end);
        });

        for (index, _) in extents.iter().enumerate().filter(|(_, extent)| extent.rows > 0) {
            writer.words(&[DATA_TAG + (first_pointer + 8 * index) as u32]);
        }
        let mut row = self.form.structure_bytes;
        self.all_rows(&mut |name, words| {
            writer.words(name.map(|_| STRING_TAG + row as u32).as_slice());
            row += 4 * (usize::from(name.is_some()) + words.len());
        });
        let [strings, patches, count] =
            [self.strings, self.patches, self.patch_count].map(|it| it as u32);
        writer.words(&[TRAILER_MAGIC, TRAILER_BYTES as u32, 0, patches, DATA_TAG]);
        writer.words(&[patches - strings, DATA_TAG + strings, 0, count, DATA_TAG + patches]);
    }
}
