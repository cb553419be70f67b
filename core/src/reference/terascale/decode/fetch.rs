//! The 16-byte instructions of fetch clauses.

use super::{Bits, Field, field};
use crate::chip::terascale::Generation::{self, Cayman, Evergreen, R600, R700};
use crate::chip::terascale::{
    DataFormat, EndianSwap, FactorWrite, Fetch, FetchType, Format, GdsAccess, MemoryRead,
    NumberFormat, ReadOp, Register, Select, ShareOp, TextureFetch, TextureOp, VertexFetch,
    VertexOp,
};

const INST: Field = field(0, 0, 5);
const WHOLE_QUAD: Field = field(0, 7, 1);
const RESOURCE: Field = field(0, 8, 8);
const SRC_GPR: Field = field(0, 16, 7);
const DST_GPR: Field = field(1, 0, 7);
const DST_SEL: Field = field(1, 9, 3);

const INST_MOD: Field = field(0, 5, 2);
const TEX_ALT_CONST: Field = field(0, 24, 1);
const RESOURCE_INDEX_MODE: Field = field(0, 25, 2);
const SAMPLER_INDEX_MODE: Field = field(0, 27, 2);
const LOD_BIAS: Field = field(1, 21, 7);
const COORD_TYPE: Field = field(1, 28, 1);
const TEXEL_OFFSET: Field = field(2, 0, 5);
const SAMPLER: Field = field(2, 15, 5);
const SRC_SEL: Field = field(2, 20, 3);

const FETCH_TYPE: Field = field(0, 5, 2);
const SRC_SEL_X: Field = field(0, 24, 2);
const MEGA_FETCH_COUNT: Field = field(0, 26, 6);
const SEMANTIC_ID: Field = field(1, 0, 8);
const USE_CONST_FIELDS: Field = field(1, 21, 1);
const DATA_FORMAT: Field = field(1, 22, 6);
const NUM_FORMAT: Field = field(1, 28, 2);
const FORMAT_COMP: Field = field(1, 30, 1);
const SRF_MODE: Field = field(1, 31, 1);
const OFFSET: Field = field(2, 0, 16);
const ENDIAN_SWAP: Field = field(2, 16, 2);
const NO_STRIDE: Field = field(2, 18, 1);
const MEGA_FETCH: Field = field(2, 19, 1);
const VTX_ALT_CONST: Field = field(2, 20, 1);
const BUFFER_INDEX_MODE: Field = field(2, 21, 2);

const ELEM_SIZE: Field = field(0, 5, 2);
const MEM_OP: Field = field(0, 8, 3);
const UNCACHED: Field = field(0, 11, 1);
const INDEXED: Field = field(0, 12, 1);
const BURST_COUNT: Field = field(0, 26, 4);
const ARRAY_BASE: Field = field(2, 0, 13);
const ARRAY_SIZE: Field = field(2, 20, 12);

const GDS_SRC_GPR: Field = field(0, 11, 7);
const GDS_SRC_SEL: Field = field(0, 20, 3);
const GDS_OP: Field = field(1, 9, 6);
const GDS_SECOND_GPR: Field = field(1, 16, 7);
const UAV_INDEX_MODE: Field = field(1, 24, 2);
const UAV_ID: Field = field(1, 26, 4);
const ALLOC_CONSUME: Field = field(1, 30, 1);
const BCAST_FIRST_REQ: Field = field(1, 31, 1);
const GDS_DST_SEL: Field = field(2, 0, 3);
const ORDERED_ALLOC: u32 = 0x3f;

pub fn decode_fetch(generation: Generation, words: u128) -> Option<Fetch> {
    let mut bits = Bits(words);
    let b = &mut bits;
    let fetch = match (b.take(INST), generation) {
        (0, _) => Fetch::Vertex(vertex(generation, VertexOp::Fetch, b)?),
        (1, _) => Fetch::Vertex(vertex(generation, VertexOp::Semantic, b)?),
        (14, Evergreen | Cayman) => {
            Fetch::Vertex(vertex(generation, VertexOp::GetBufferResinfo, b)?)
        }
        (2, R700 | Evergreen | Cayman) => match (b.take(MEM_OP), generation) {
            (0, _) => Fetch::Read(read(ReadOp::Scratch, b)?),
            (1, R700) => Fetch::Read(read(ReadOp::Reduction, b)?),
            (2, _) => Fetch::Read(read(ReadOp::Scatter, b)?),
            (4, Evergreen | Cayman) => Fetch::Gds(gds(b)?),
            (5, Evergreen | Cayman) => Fetch::Factor(factor(b)?),
            _ => return None,
        },
        (opcode, _) => Fetch::Texture(texture(generation, texture_op(generation, opcode)?, b)?),
    };
    bits.finish(fetch)
}

fn texture_op(generation: Generation, opcode: u32) -> Option<TextureOp> {
    use TextureOp::*;
    Some(match (opcode, generation) {
        (0x03, _) => Ld,
        (0x04, _) => GetTextureResinfo,
        (0x05, _) => GetNumberOfSamples,
        (0x06, _) => GetLod,
        (0x07, _) => GetGradientsH,
        (0x08, _) => GetGradientsV,
        (0x09, R600 | R700) => GetLerp,
        (0x09, _) => SetTextureOffsets,
        (0x0a, R700 | Evergreen | Cayman) => KeepGradients,
        (0x0b, _) => SetGradientsH,
        (0x0c, _) => SetGradientsV,
        (0x0d, _) => Pass,
        (0x0e, R600 | R700) => SetCubemapIndex,
        (0x0f, R600 | R700) => Fetch4,
        (0x15, Evergreen | Cayman) => Gather4,
        (0x17, Evergreen | Cayman) => Gather4O,
        (0x1d, Evergreen | Cayman) => Gather4C,
        (0x1f, Evergreen | Cayman) => Gather4CO,
        (0x10..=0x1f, _) => TextureOp::ALL[Sample as usize + opcode as usize - 0x10],
        _ => return None,
    })
}

fn data_format(number: u32) -> Option<DataFormat> {
    use DataFormat::*;
    Some(match number {
        0 => Invalid,
        1 => Bits8,
        2 => Bits4x2,
        5 => Bits16,
        6 => Float16,
        7 => Bits8x2,
        8 => Bits5_6_5,
        10 => Bits1_5_5_5,
        11 => Bits4x4,
        12 => Bits5_5_5_1,
        13 => Bits32,
        14 => Float32,
        15 => Bits16x2,
        16 => Float16x2,
        21 => Bits10_11_11,
        22 => Float10_11_11,
        23 => Bits11_11_10,
        24 => Float11_11_10,
        25 => Bits2_10_10_10,
        26 => Bits8x4,
        27 => Bits10_10_10_2,
        29 => Bits32x2,
        30 => Float32x2,
        31 => Bits16x4,
        32 => Float16x4,
        34 => Bits32x4,
        35 => Float32x4,
        44 => Bits8x3,
        45 => Bits16x3,
        46 => Float16x3,
        47 => Bits32x3,
        48 => Float32x3,
        _ => return None,
    })
}

fn format(bits: &mut Bits) -> Option<Format> {
    Some(Format {
        data: data_format(bits.take(DATA_FORMAT))?,
        number: bits.choice(NUM_FORMAT, NumberFormat::ALL)?,
        signed: bits.flag(FORMAT_COMP),
        no_zero: bits.flag(SRF_MODE),
        swap: bits.choice(ENDIAN_SWAP, EndianSwap::ALL)?,
    })
}

fn texture(generation: Generation, op: TextureOp, bits: &mut Bits) -> Option<TextureFetch> {
    let late = generation >= Evergreen;
    Some(TextureFetch {
        op,
        modifier: bits.take_if(late, INST_MOD) as u8,
        destination: bits.register(DST_GPR),
        destination_swizzle: bits.swizzle(DST_SEL)?,
        source: bits.register(SRC_GPR),
        source_swizzle: bits.swizzle(SRC_SEL)?,
        resource: bits.byte(RESOURCE),
        resource_index: bits.resource_index(late, RESOURCE_INDEX_MODE)?,
        sampler: bits.byte(SAMPLER),
        sampler_index: bits.resource_index(late, SAMPLER_INDEX_MODE)?,
        normalized: [0, 1, 2, 3].map(|axis| bits.flag(COORD_TYPE.nth(axis))),
        offset_x: bits.signed(TEXEL_OFFSET),
        offset_y: bits.signed(TEXEL_OFFSET.nth(1)),
        offset_z: bits.signed(TEXEL_OFFSET.nth(2)),
        lod_bias: bits.signed(LOD_BIAS),
        whole_quad: bits.flag(WHOLE_QUAD),
        alternate_constants: bits.flag_if(generation != R600, TEX_ALT_CONST),
    })
}

fn vertex(generation: Generation, op: VertexOp, bits: &mut Bits) -> Option<VertexFetch> {
    let semantic = op == VertexOp::Semantic;
    Some(VertexFetch {
        op,
        fetch_type: bits.choice(FETCH_TYPE, FetchType::ALL)?,
        destination: if semantic { Register::default() } else { bits.register(DST_GPR) },
        semantic: bits.take_if(semantic, SEMANTIC_ID) as u8,
        destination_swizzle: bits.swizzle(DST_SEL)?,
        source: bits.register(SRC_GPR),
        source_channel: bits.channel(SRC_SEL_X),
        buffer: bits.byte(RESOURCE),
        buffer_index: bits.resource_index(generation >= Evergreen, BUFFER_INDEX_MODE)?,
        offset: bits.take(OFFSET) as u16,
        use_resource_format: bits.flag(USE_CONST_FIELDS),
        format: format(bits)?,
        mega_fetch_count: bits.take_if(generation != Cayman, MEGA_FETCH_COUNT) as u8,
        mega_fetch: bits.flag_if(generation != Cayman, MEGA_FETCH),
        no_stride: bits.flag(NO_STRIDE),
        whole_quad: bits.flag(WHOLE_QUAD),
        alternate_constants: bits.flag_if(generation != R600, VTX_ALT_CONST),
    })
}

fn read(op: ReadOp, bits: &mut Bits) -> Option<MemoryRead> {
    Some(MemoryRead {
        op,
        destination: bits.register(DST_GPR),
        destination_swizzle: bits.swizzle(DST_SEL)?,
        source: bits.register(SRC_GPR),
        source_channel: bits.channel(SRC_SEL_X),
        indexed: bits.flag(INDEXED),
        base: bits.take(ARRAY_BASE) as u16,
        array_size: bits.take(ARRAY_SIZE) as u16,
        element_words: bits.byte(ELEM_SIZE) + 1,
        burst: bits.byte(BURST_COUNT) + 1,
        format: format(bits)?,
        uncached: bits.flag(UNCACHED),
        whole_quad: bits.flag(WHOLE_QUAD),
    })
}

fn gds(bits: &mut Bits) -> Option<GdsAccess> {
    let op = if bits.peek(GDS_OP) == ORDERED_ALLOC {
        bits.take(GDS_OP);
        ShareOp::OrderedAlloc
    } else {
        bits.share_op(GDS_OP)?
    };
    Some(GdsAccess {
        op,
        destination: bits.register(DST_GPR),
        destination_swizzle: bits.swizzle(GDS_DST_SEL)?,
        source: bits.register(GDS_SRC_GPR),
        source_swizzle: bits.swizzle(GDS_SRC_SEL)?,
        second_source: bits.byte(GDS_SECOND_GPR),
        uav: bits.byte(UAV_ID),
        uav_index: bits.resource_index(true, UAV_INDEX_MODE)?,
        alloc_consume: bits.flag(ALLOC_CONSUME),
        broadcast_first: bits.flag(BCAST_FIRST_REQ),
    })
}

fn factor(bits: &mut Bits) -> Option<FactorWrite> {
    let write = FactorWrite {
        source: bits.register(GDS_SRC_GPR),
        source_swizzle: bits.swizzle(GDS_SRC_SEL)?,
    };
    (bits.swizzle(GDS_DST_SEL)? == [Select::Masked; 4]).then_some(write)
}
