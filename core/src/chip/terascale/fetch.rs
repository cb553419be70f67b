//! The instructions of fetch clauses.

#[cfg(feature = "all-instructions")]
use super::ShareOp;
use super::{Channel, ReadOp, Register, ResourceIndex, Select, TextureOp, VertexOp, plain_struct};
use crate::names::named_enum;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub enum Fetch {
    Texture(TextureFetch),
    Vertex(VertexFetch),
    Read(MemoryRead),
    #[cfg(feature = "all-instructions")]
    Gds(GdsAccess),
    Factor(FactorWrite),
}

plain_struct! {
    #[derive(Default)]
    TextureFetch {
        op: TextureOp,
        /// `INST_MOD`: a gather's component, 1 for fine gradients, or 1 for `LD` of a sample map.
        modifier: u8 as 0..=3,
        destination: Register,
        destination_swizzle: [Select; 4],
        source: Register,
        source_swizzle: [Select; 4],
        resource: u8,
        resource_index: ResourceIndex,
        sampler: u8 as 0..=31,
        sampler_index: ResourceIndex,
        /// For each coordinate, whether it runs from 0 to 1 instead of counting texels.
        normalized: [bool; 4],
        /// In half texels.
        offset_x: i8 as -16..=15,
        offset_y: i8 as -16..=15,
        offset_z: i8 as -16..=15,
        /// As stored: a signed fixed-point number.
        lod_bias: i8 as -64..=63,
        whole_quad: bool,
        alternate_constants: bool,
    }
}

plain_struct! {
    #[derive(Default)]
    VertexFetch {
        op: VertexOp,
        fetch_type: FetchType,
        /// `SEMFETCH` has `semantic` in its place.
        destination: Register,
        semantic: u8,
        destination_swizzle: [Select; 4],
        source: Register,
        source_channel: Channel,
        buffer: u8,
        buffer_index: ResourceIndex,
        /// In bytes.
        offset: u16,
        /// The format comes from the resource instead of the instruction.
        use_resource_format: bool,
        format: Format,
        /// As stored: one less than the bytes that a mega-fetch brings in.
        mega_fetch_count: u8 as 0..=63,
        mega_fetch: bool,
        no_stride: bool,
        whole_quad: bool,
        alternate_constants: bool,
    }
}

named_enum! {
    /// Which of the draw's base offsets is added to the index.
    #[derive(Default)]
    FetchType {
        #[default]
        Vertex = "VERTEX_DATA",
        Instance = "INSTANCE_DATA",
        NoIndexOffset = "NO_INDEX_OFFSET",
    }
}

plain_struct! {
    /// A read of scratch or other shader-written memory, from R700 on.
    MemoryRead {
        op: ReadOp,
        destination: Register,
        destination_swizzle: [Select; 4],
        source: Register,
        source_channel: Channel,
        /// Whether the source is added to `base`.
        indexed: bool,
        base: u16 as 0..=0x1fff,
        /// As stored: one less than the number of elements.
        array_size: u16 as 0..=0xfff,
        element_words: u8 as 1..=4,
        burst: u8 as 1..=16,
        format: Format,
        uncached: bool,
        whole_quad: bool,
    }
}

#[cfg(feature = "all-instructions")]
plain_struct! {
    /// An access to the global data share.
    GdsAccess {
        op: ShareOp,
        destination: Register,
        destination_swizzle: [Select; 4],
        source: Register,
        /// The address and two operands.
        source_swizzle: [Select; 3],
        second_source: u8 as 0..=127,
        uav: u8 as 0..=15,
        uav_index: ResourceIndex,
        /// It reaches the append counter that `uav` numbers, in place of the memory.
        alloc_consume: bool,
        /// Only the first lane takes part, and all get its result.
        broadcast_first: bool,
    }
}

plain_struct! {
    /// `TF_WRITE`, which hands one factor to the tessellator from a GDS clause. It has the form of a
    /// GDS access whose four results are masked.
    FactorWrite {
        source: Register,
        /// The byte address in the ring of factors, the factor, and a third that is not read.
        source_swizzle: [Select; 3],
    }
}

plain_struct! {
    /// How a fetch reads an element.
    #[derive(Default)]
    Format {
        data: DataFormat,
        number: NumberFormat,
        signed: bool,
        /// `SRF_MODE_ALL`: signed normalised values have no zero, and integers pass unclamped.
        no_zero: bool,
        swap: EndianSwap,
    }
}

named_enum! {
    #[derive(Default)]
    NumberFormat {
        #[default]
        Normalized = "NORM",
        Integer = "INT",
        Scaled = "SCALED",
    }
}

named_enum! {
    #[derive(Default)]
    EndianSwap {
        #[default]
        None = "NONE",
        In16 = "8IN16",
        In32 = "8IN32",
        In64 = "8IN64",
    }
}

named_enum! {
    /// The widths of an element's components.
    #[derive(Default)]
    DataFormat {
        #[default]
        Invalid = "INVALID",
        Bits8 = "8",
        Bits16 = "16",
        Float16 = "16_FLOAT",
        Bits8x2 = "8_8",
        Bits5_6_5 = "5_6_5",
        Bits1_5_5_5 = "1_5_5_5",
        Bits4x4 = "4_4_4_4",
        Bits5_5_5_1 = "5_5_5_1",
        Bits32 = "32",
        Float32 = "32_FLOAT",
        Bits16x2 = "16_16",
        Float16x2 = "16_16_FLOAT",
        Bits10_11_11 = "10_11_11",
        Float10_11_11 = "10_11_11_FLOAT",
        Bits11_11_10 = "11_11_10",
        Float11_11_10 = "11_11_10_FLOAT",
        Bits2_10_10_10 = "2_10_10_10",
        Bits8x4 = "8_8_8_8",
        Bits10_10_10_2 = "10_10_10_2",
        Bits32x2 = "32_32",
        Float32x2 = "32_32_FLOAT",
        Bits16x4 = "16_16_16_16",
        Float16x4 = "16_16_16_16_FLOAT",
        Bits32x4 = "32_32_32_32",
        Float32x4 = "32_32_32_32_FLOAT",
        Bits8x3 = "8_8_8",
        Bits16x3 = "16_16_16",
        Float16x3 = "16_16_16_FLOAT",
        Bits32x3 = "32_32_32",
        Float32x3 = "32_32_32_FLOAT",
        Bits4x2 = "4_4",
    }
}
