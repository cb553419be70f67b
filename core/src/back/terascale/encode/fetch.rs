//! The words of fetch clauses. An instruction has two halves of eight bytes.

#[cfg(feature = "all-instructions")]
use super::alu::share_opcode;
use super::{Field, Word, between, built, field};
#[cfg(feature = "all-instructions")]
use crate::chip::terascale::GdsAccess;
use crate::chip::terascale::Generation::{self, Cayman, Evergreen, R600, R700};
use crate::chip::terascale::{
    DataFormat, FactorWrite, Fetch, Format, MemoryRead, ReadOp, Register, Select, TextureFetch,
    TextureOp, VertexFetch, VertexOp,
};
use crate::error::{Result, unencodable};

const OPCODE: Field = field!("a fetch that this chip lacks", 0, 5);
const WHOLE_QUAD: Field = field!("whole-quad mode", 7, 1);
const RESOURCE: Field = field!("the resource", 8, 8);
const SOURCE: Field = field!("the source register", 16, 7);
const SOURCE_CHANNEL: Field = field!("the source channel", 24, 2);
const DESTINATION: Field = field!("the destination register", 32, 7);
const DESTINATION_SWIZZLE: Field = field!("the destination swizzle", 41, 3);

/// Memory reads and the global data share have one opcode, and are told apart by a second.
const MEMORY: u8 = 2;
const MEMORY_OPCODE: Field = OPCODE.at(8, 3);
const GDS_RESULT_SWIZZLE: Field = DESTINATION_SWIZZLE.at(0, 3);

pub fn encode_fetch(fetch: &Fetch, generation: Generation) -> Result<[u64; 2]> {
    let (mut words, generation) = ([Word::default(), Word::default()], built(generation));
    match fetch {
        Fetch::Texture(fetch) => texture(&mut words, fetch, generation),
        Fetch::Vertex(fetch) => vertex(&mut words, fetch, generation),
        Fetch::Read(read) => memory_read(&mut words, read, generation),
        Fetch::Factor(write) if cfg!(any(feature = "radeon", feature = "assemble")) => {
            factor(&mut words, write, generation)
        }
        Fetch::Factor(_) => return Err(unencodable!("a write of a tessellation factor")),
        #[cfg(feature = "all-instructions")]
        Fetch::Gds(access) => gds(&mut words, access, generation),
    }
    let [first, second] = words;
    Ok([first.finish()?, second.finish()?])
}

fn texture([first, second]: &mut [Word; 2], fetch: &TextureFetch, generation: Generation) {
    const MODIFIER: Field = field!("the instruction modifier", 5, 2);
    const ALTERNATE: Field = field!("alternate constants", 24, 1);
    const RESOURCE_INDEX: Field = field!("a resource index", 25, 2);
    const SAMPLER_INDEX: Field = field!("a sampler index", 27, 2);
    const LOD_BIAS: Field = field!("the level bias", 53, 7);
    const NORMALIZED: Field = field!("a coordinate type", 60, 1);
    const OFFSET: Field = field!("a texel offset", 0, 5);
    const SAMPLER: Field = field!("the sampler", 15, 5);
    const SOURCE_SWIZZLE: Field = field!("the source swizzle", 20, 3);

    let late = generation >= Evergreen;
    first.put_code(OPCODE, texture_opcode(fetch.op, generation));
    first.put(MODIFIER.only_if(late), fetch.modifier);
    first.put(WHOLE_QUAD, fetch.whole_quad);
    first.put(RESOURCE, fetch.resource);
    first.put_register(SOURCE, fetch.source);
    first.put(ALTERNATE.only_if(generation > R600), fetch.alternate_constants);
    first.put(RESOURCE_INDEX.only_if(late), fetch.resource_index as u8);
    first.put(SAMPLER_INDEX.only_if(late), fetch.sampler_index as u8);
    first.put_register(DESTINATION, fetch.destination);
    first.put_swizzle(DESTINATION_SWIZZLE, &fetch.destination_swizzle);
    first.put_signed(LOD_BIAS, fetch.lod_bias);
    for (n, normalized) in fetch.normalized.into_iter().enumerate() {
        first.put(NORMALIZED.nth(n), normalized);
    }
    for (n, offset) in [fetch.offset_x, fetch.offset_y, fetch.offset_z].into_iter().enumerate() {
        second.put_signed(OFFSET.nth(n), offset);
    }
    second.put(SAMPLER, fetch.sampler);
    second.put_swizzle(SOURCE_SWIZZLE, &fetch.source_swizzle);
}

fn vertex(words: &mut [Word; 2], fetch: &VertexFetch, generation: Generation) {
    const FETCH_TYPE: Field = field!("the fetch type", 5, 2);
    const MEGA_FETCH_COUNT: Field = field!("the mega-fetch count", 26, 6);
    const SEMANTIC: Field = field!("a semantic", 32, 8);
    const USE_RESOURCE_FORMAT: Field = field!("the resource's format", 53, 1);
    const OFFSET: Field = field!("the offset", 0, 16);
    const NO_STRIDE: Field = field!("no stride", 18, 1);
    const MEGA_FETCH: Field = field!("a mega-fetch", 19, 1);
    const ALTERNATE: Field = field!("alternate constants", 20, 1);
    const BUFFER_INDEX: Field = field!("a buffer index", 21, 2);

    put_format(words, fetch.format);
    let [first, second] = words;
    let (since, opcode) = match fetch.op {
        VertexOp::Fetch => (R600, 0),
        VertexOp::Semantic => (R600, 1),
        VertexOp::GetBufferResinfo => (Evergreen, 14),
    };
    first.put_code(OPCODE, between(generation, since, Cayman, opcode));
    first.put(FETCH_TYPE, fetch.fetch_type as u8);
    first.put(WHOLE_QUAD, fetch.whole_quad);
    first.put(RESOURCE, fetch.buffer);
    first.put_register(SOURCE, fetch.source);
    first.put(SOURCE_CHANNEL, fetch.source_channel as u8);
    first.put(MEGA_FETCH_COUNT.only_if(generation < Cayman), fetch.mega_fetch_count);
    let semantic = fetch.op == VertexOp::Semantic;
    first.require(!semantic || fetch.destination == Register::default(), DESTINATION.misfit);
    first.put_register(DESTINATION, fetch.destination);
    first.put(SEMANTIC.only_if(semantic), fetch.semantic);
    first.put_swizzle(DESTINATION_SWIZZLE, &fetch.destination_swizzle);
    first.put(USE_RESOURCE_FORMAT, fetch.use_resource_format);
    second.put(OFFSET, fetch.offset);
    second.put(NO_STRIDE, fetch.no_stride);
    second.put(MEGA_FETCH.only_if(generation < Cayman), fetch.mega_fetch);
    second.put(ALTERNATE.only_if(generation > R600), fetch.alternate_constants);
    second.put(BUFFER_INDEX.only_if(generation >= Evergreen), fetch.buffer_index as u8);
}

fn memory_read(words: &mut [Word; 2], read: &MemoryRead, generation: Generation) {
    const ELEMENT_WORDS: Field = field!("the element size", 5, 2);
    const UNCACHED: Field = field!("an uncached read", 11, 1);
    const INDEXED: Field = field!("an indexed read", 12, 1);
    const BURST: Field = field!("the burst", 26, 4);
    const BASE: Field = field!("the array base", 0, 13);
    const ARRAY_SIZE: Field = field!("the array size", 20, 12);

    put_format(words, read.format);
    let [first, second] = words;
    let last = if read.op == ReadOp::Reduction { R700 } else { Cayman };
    first.put(OPCODE, MEMORY);
    first.put_count(ELEMENT_WORDS, read.element_words);
    first.put(WHOLE_QUAD, read.whole_quad);
    first.put_code(MEMORY_OPCODE, between(generation, R700, last, read.op as u8));
    first.put(UNCACHED, read.uncached);
    first.put(INDEXED, read.indexed);
    first.put_register(SOURCE, read.source);
    first.put(SOURCE_CHANNEL, read.source_channel as u8);
    first.put_count(BURST, read.burst);
    first.put_register(DESTINATION, read.destination);
    first.put_swizzle(DESTINATION_SWIZZLE, &read.destination_swizzle);
    second.put(BASE, read.base);
    second.put(ARRAY_SIZE, read.array_size);
}

/// What all instructions of a GDS clause have.
fn gds_source(
    first: &mut Word,
    opcode: u8,
    source: Register,
    swizzle: &[Select; 3],
    generation: Generation,
) {
    const GDS_SOURCE: Field = SOURCE.at(11, 7);
    const SOURCE_SWIZZLE: Field = field!("the source swizzle", 20, 3);

    first.put(OPCODE, MEMORY);
    first.put_code(MEMORY_OPCODE, between(generation, Evergreen, Cayman, opcode));
    first.put_register(GDS_SOURCE, source);
    first.put_swizzle(SOURCE_SWIZZLE, swizzle);
}

fn factor([first, second]: &mut [Word; 2], write: &FactorWrite, generation: Generation) {
    const TF_WRITE: u8 = 5;
    gds_source(first, TF_WRITE, write.source, &write.source_swizzle, generation);
    second.put_swizzle(GDS_RESULT_SWIZZLE, &[Select::Masked; 4]);
}

#[cfg(feature = "all-instructions")]
fn gds([first, second]: &mut [Word; 2], access: &GdsAccess, generation: Generation) {
    const GDS: u8 = 4;
    const OPERATION: Field = field!("the GDS operation", 41, 6);
    const SECOND_SOURCE: Field = field!("the second source", 48, 7);
    const UAV_INDEX: Field = field!("the UAV index", 56, 2);
    const UAV: Field = field!("the UAV", 58, 4);
    const ALLOC_CONSUME: Field = field!("allocation", 62, 1);
    const BROADCAST_FIRST: Field = field!("a broadcast", 63, 1);

    gds_source(first, GDS, access.source, &access.source_swizzle, generation);
    first.put_register(DESTINATION, access.destination);
    first.put(OPERATION, share_opcode(access.op));
    first.put(SECOND_SOURCE, access.second_source);
    first.put(UAV_INDEX, access.uav_index as u8);
    first.put(UAV, access.uav);
    first.put(ALLOC_CONSUME, access.alloc_consume);
    first.put(BROADCAST_FIRST, access.broadcast_first);
    second.put_swizzle(GDS_RESULT_SWIZZLE, &access.destination_swizzle);
}

fn put_format([first, second]: &mut [Word; 2], format: Format) {
    first.put(field!("the data format", 54, 6), data_format_code(format.data));
    first.put(field!("the number format", 60, 2), format.number as u8);
    first.put(field!("a signed format", 62, 1), format.signed);
    first.put(field!("a format with no zero", 63, 1), format.no_zero);
    second.put(field!("the endian swap", 16, 2), format.swap as u8);
}

fn texture_opcode(op: TextureOp, generation: Generation) -> Option<u8> {
    let (first, last, code) = match op {
        TextureOp::Ld => (R600, Cayman, 0x03),
        TextureOp::GetTextureResinfo => (R600, Cayman, 0x04),
        TextureOp::GetNumberOfSamples => (R600, Cayman, 0x05),
        TextureOp::GetLod => (R600, Cayman, 0x06),
        TextureOp::GetGradientsH => (R600, Cayman, 0x07),
        TextureOp::GetGradientsV => (R600, Cayman, 0x08),
        TextureOp::GetLerp => (R600, R700, 0x09),
        TextureOp::SetTextureOffsets => (Evergreen, Cayman, 0x09),
        TextureOp::KeepGradients => (R700, Cayman, 0x0a),
        TextureOp::SetGradientsH => (R600, Cayman, 0x0b),
        TextureOp::SetGradientsV => (R600, Cayman, 0x0c),
        TextureOp::Pass => (R600, Cayman, 0x0d),
        TextureOp::SetCubemapIndex => (R600, R700, 0x0e),
        TextureOp::Fetch4 => (R600, R700, 0x0f),
        TextureOp::Sample => (R600, Cayman, 0x10),
        TextureOp::SampleL => (R600, Cayman, 0x11),
        TextureOp::SampleLb => (R600, Cayman, 0x12),
        TextureOp::SampleLz => (R600, Cayman, 0x13),
        TextureOp::SampleG => (R600, Cayman, 0x14),
        TextureOp::SampleGL => (R600, R700, 0x15),
        TextureOp::SampleGLb => (R600, Cayman, 0x16),
        TextureOp::SampleGLz => (R600, R700, 0x17),
        TextureOp::SampleC => (R600, Cayman, 0x18),
        TextureOp::SampleCL => (R600, Cayman, 0x19),
        TextureOp::SampleCLb => (R600, Cayman, 0x1a),
        TextureOp::SampleCLz => (R600, Cayman, 0x1b),
        TextureOp::SampleCG => (R600, Cayman, 0x1c),
        TextureOp::SampleCGL => (R600, R700, 0x1d),
        TextureOp::SampleCGLb => (R600, Cayman, 0x1e),
        TextureOp::SampleCGLz => (R600, R700, 0x1f),
        TextureOp::Gather4 => (Evergreen, Cayman, 0x15),
        TextureOp::Gather4O => (Evergreen, Cayman, 0x17),
        TextureOp::Gather4C => (Evergreen, Cayman, 0x1d),
        TextureOp::Gather4CO => (Evergreen, Cayman, 0x1f),
    };
    between(generation, first, last, code)
}

fn data_format_code(format: DataFormat) -> u8 {
    match format {
        DataFormat::Invalid => 0x00,
        DataFormat::Bits8 => 0x01,
        DataFormat::Bits4x2 => 0x02,
        DataFormat::Bits16 => 0x05,
        DataFormat::Float16 => 0x06,
        DataFormat::Bits8x2 => 0x07,
        DataFormat::Bits5_6_5 => 0x08,
        DataFormat::Bits1_5_5_5 => 0x0a,
        DataFormat::Bits4x4 => 0x0b,
        DataFormat::Bits5_5_5_1 => 0x0c,
        DataFormat::Bits32 => 0x0d,
        DataFormat::Float32 => 0x0e,
        DataFormat::Bits16x2 => 0x0f,
        DataFormat::Float16x2 => 0x10,
        DataFormat::Bits10_11_11 => 0x15,
        DataFormat::Float10_11_11 => 0x16,
        DataFormat::Bits11_11_10 => 0x17,
        DataFormat::Float11_11_10 => 0x18,
        DataFormat::Bits2_10_10_10 => 0x19,
        DataFormat::Bits8x4 => 0x1a,
        DataFormat::Bits10_10_10_2 => 0x1b,
        DataFormat::Bits32x2 => 0x1d,
        DataFormat::Float32x2 => 0x1e,
        DataFormat::Bits16x4 => 0x1f,
        DataFormat::Float16x4 => 0x20,
        DataFormat::Bits32x4 => 0x22,
        DataFormat::Float32x4 => 0x23,
        DataFormat::Bits8x3 => 0x2c,
        DataFormat::Bits16x3 => 0x2d,
        DataFormat::Float16x3 => 0x2e,
        DataFormat::Bits32x3 => 0x2f,
        DataFormat::Float32x3 => 0x30,
    }
}
