//! The line of a fetch instruction.

use core::fmt::{self, Formatter};

use super::{count, flag, mask, property, register, swizzle};
use crate::chip::terascale::{
    Fetch, Format, GdsAccess, MemoryRead, TextureFetch, VertexFetch, VertexOp,
};

pub fn text(f: &mut Formatter<'_>, fetch: &Fetch) -> fmt::Result {
    match fetch {
        Fetch::Texture(fetch) => texture(f, fetch),
        Fetch::Vertex(fetch) => vertex(f, fetch),
        Fetch::Read(fetch) => read(f, fetch),
        Fetch::Gds(fetch) => gds(f, fetch),
        Fetch::Factor(it) => {
            write!(f, "TF_WRITE {}.{}", register(it.source), swizzle(&it.source_swizzle))
        }
    }
}

fn texture(f: &mut Formatter<'_>, fetch: &TextureFetch) -> fmt::Result {
    write!(f, "{} {}", fetch.op, register(fetch.destination))?;
    write!(f, ".{}, {}", swizzle(&fetch.destination_swizzle), register(fetch.source))?;
    write!(f, ".{}, t{}, s{}", swizzle(&fetch.source_swizzle), fetch.resource, fetch.sampler)?;
    if fetch.normalized.contains(&false) {
        write!(f, " UNNORM({})", mask(|axis| !fetch.normalized[axis]))?;
    }
    property(f, "XOFFSET", fetch.offset_x)?;
    property(f, "YOFFSET", fetch.offset_y)?;
    property(f, "ZOFFSET", fetch.offset_z)?;
    property(f, "LOD_BIAS", fetch.lod_bias)?;
    property(f, "MOD", fetch.modifier)?;
    property(f, "RESOURCE_INDEX", fetch.resource_index)?;
    property(f, "SAMPLER_INDEX", fetch.sampler_index)?;
    flag(f, "WHOLE_QUAD", fetch.whole_quad)?;
    flag(f, "ALT_CONST", fetch.alternate_constants)
}

fn format(f: &mut Formatter<'_>, format: &Format) -> fmt::Result {
    property(f, "FORMAT", format.data)?;
    property(f, "NUM", format.number)?;
    flag(f, "SIGNED", format.signed)?;
    flag(f, "NO_ZERO", format.no_zero)?;
    property(f, "ENDIAN", format.swap)
}

fn vertex(f: &mut Formatter<'_>, fetch: &VertexFetch) -> fmt::Result {
    match fetch.op {
        VertexOp::Semantic => write!(f, "{} SEM{}", fetch.op, fetch.semantic),
        _ => write!(f, "{} {}", fetch.op, register(fetch.destination)),
    }?;
    write!(f, ".{}, {}", swizzle(&fetch.destination_swizzle), register(fetch.source))?;
    write!(f, ".{}, b{}", fetch.source_channel, fetch.buffer)?;
    property(f, "TYPE", fetch.fetch_type)?;
    property(f, "OFFSET", fetch.offset)?;
    flag(f, "USE_CONST_FIELDS", fetch.use_resource_format)?;
    format(f, &fetch.format)?;
    property(f, "MEGA_COUNT", fetch.mega_fetch_count)?;
    flag(f, "MEGA", fetch.mega_fetch)?;
    flag(f, "NO_STRIDE", fetch.no_stride)?;
    property(f, "BUFFER_INDEX", fetch.buffer_index)?;
    flag(f, "WHOLE_QUAD", fetch.whole_quad)?;
    flag(f, "ALT_CONST", fetch.alternate_constants)
}

fn read(f: &mut Formatter<'_>, read: &MemoryRead) -> fmt::Result {
    write!(f, "{} {}", read.op, register(read.destination))?;
    write!(f, ".{}, {}", swizzle(&read.destination_swizzle), register(read.source))?;
    write!(f, ".{}", read.source_channel)?;
    flag(f, "INDEXED", read.indexed)?;
    property(f, "BASE", read.base)?;
    property(f, "ARRAY_SIZE", read.array_size)?;
    count(f, "ELEM_SIZE", read.element_words)?;
    count(f, "BURST", read.burst)?;
    format(f, &read.format)?;
    flag(f, "UNCACHED", read.uncached)?;
    flag(f, "WHOLE_QUAD", read.whole_quad)
}

fn gds(f: &mut Formatter<'_>, access: &GdsAccess) -> fmt::Result {
    write!(f, "GDS_{} {}", access.op, register(access.destination))?;
    write!(f, ".{}, {}", swizzle(&access.destination_swizzle), register(access.source))?;
    write!(f, ".{}", swizzle(&access.source_swizzle))?;
    if access.second_source != 0 {
        write!(f, " SECOND(R{})", access.second_source)?;
    }
    property(f, "UAV", access.uav)?;
    property(f, "UAV_INDEX", access.uav_index)?;
    flag(f, "ALLOC_CONSUME", access.alloc_consume)?;
    flag(f, "BCAST_FIRST", access.broadcast_first)
}
