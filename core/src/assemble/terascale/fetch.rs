//! The lines of fetch clauses.

use super::syntax::{
    Property, channel, comma, mask, numbered, properties, register, register_number, swizzle,
};
use crate::assemble::scanner::Scanner;
use crate::chip::terascale::{
    DataFormat, EndianSwap, FactorWrite, Fetch, FetchType, Format, GdsAccess, MemoryRead,
    NumberFormat, ReadOp, Register, ResourceIndex, Select, ShareOp, TextureFetch, TextureOp,
    VertexFetch, VertexOp,
};
use crate::error::{Failure, Result, malformed};

/// `None` if the line is no fetch.
pub fn parse(scanner: &mut Scanner) -> Result<Option<Fetch>> {
    let share = |name: &str| ShareOp::from_name(name.strip_prefix("GDS_")?);
    Ok(Some(match () {
        () if let Some(op) = scanner.word(TextureOp::from_name) => {
            Fetch::Texture(texture(scanner, op)?)
        }
        () if let Some(op) = scanner.word(VertexOp::from_name) => {
            Fetch::Vertex(vertex(scanner, op)?)
        }
        () if let Some(op) = scanner.word(ReadOp::from_name) => Fetch::Read(read(scanner, op)?),
        () if let Some(op) = scanner.word(share) => Fetch::Gds(gds(scanner, op)?),
        () if scanner.word(|name| (name == "TF_WRITE").then_some(())).is_some() => {
            Fetch::Factor(FactorWrite {
                source: register(scanner)?,
                source_swizzle: swizzle(scanner)?,
            })
        }
        () => return Ok(None),
    }))
}

/// What follows a destination's name, up to the source's.
fn swizzle_and_source(scanner: &mut Scanner) -> Result<([Select; 4], Register)> {
    let swizzle = swizzle(scanner)?;
    comma(scanner)?;
    Ok((swizzle, register(scanner)?))
}

fn binding(scanner: &mut Scanner, prefix: &str, what: Failure) -> Result<u8> {
    comma(scanner)?;
    numbered(scanner, prefix).ok_or_else(|| scanner.error(what))
}

fn texture(scanner: &mut Scanner, op: TextureOp) -> Result<TextureFetch> {
    let mut fetch = TextureFetch { op, normalized: [true; 4], ..Default::default() };
    fetch.destination = register(scanner)?;
    (fetch.destination_swizzle, fetch.source) = swizzle_and_source(scanner)?;
    fetch.source_swizzle = swizzle(scanner)?;
    fetch.resource = binding(scanner, "t", malformed!("expected t and a resource's number"))?;
    fetch.sampler = binding(scanner, "s", malformed!("expected s and a sampler's number"))?;
    properties(scanner, |property| {
        match property.name {
            "UNNORM" => {
                let in_texels = property.value(mask)?;
                fetch.normalized = core::array::from_fn(|n| in_texels >> n & 1 == 0);
            }
            "XOFFSET" => fetch.offset_x = property.number()?,
            "YOFFSET" => fetch.offset_y = property.number()?,
            "ZOFFSET" => fetch.offset_z = property.number()?,
            "LOD_BIAS" => fetch.lod_bias = property.number()?,
            "MOD" => fetch.modifier = property.number()?,
            "RESOURCE_INDEX" => fetch.resource_index = property.choice(ResourceIndex::from_name)?,
            "SAMPLER_INDEX" => fetch.sampler_index = property.choice(ResourceIndex::from_name)?,
            "WHOLE_QUAD" => fetch.whole_quad = true,
            "ALT_CONST" => fetch.alternate_constants = true,
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    Ok(fetch)
}

fn vertex(scanner: &mut Scanner, op: VertexOp) -> Result<VertexFetch> {
    let mut fetch = VertexFetch { op, ..Default::default() };
    if op == VertexOp::Semantic {
        fetch.semantic = numbered(scanner, "SEM")
            .ok_or_else(|| scanner.error(malformed!("expected SEM and a number")))?;
    } else {
        fetch.destination = register(scanner)?;
    }
    (fetch.destination_swizzle, fetch.source) = swizzle_and_source(scanner)?;
    fetch.source_channel = channel(scanner)?;
    fetch.buffer = binding(scanner, "b", malformed!("expected b and a buffer's number"))?;
    properties(scanner, |property| {
        match property.name {
            "TYPE" => fetch.fetch_type = property.choice(FetchType::from_name)?,
            "OFFSET" => fetch.offset = property.number()?,
            "USE_CONST_FIELDS" => fetch.use_resource_format = true,
            "MEGA_COUNT" => fetch.mega_fetch_count = property.number()?,
            "MEGA" => fetch.mega_fetch = true,
            "NO_STRIDE" => fetch.no_stride = true,
            "BUFFER_INDEX" => fetch.buffer_index = property.choice(ResourceIndex::from_name)?,
            "WHOLE_QUAD" => fetch.whole_quad = true,
            "ALT_CONST" => fetch.alternate_constants = true,
            _ => return set_format(&mut fetch.format, property),
        }
        Ok(true)
    })?;
    Ok(fetch)
}

fn set_format(format: &mut Format, property: &mut Property) -> Result<bool> {
    match property.name {
        "FORMAT" => format.data = property.choice(DataFormat::from_name)?,
        "NUM" => format.number = property.choice(NumberFormat::from_name)?,
        "SIGNED" => format.signed = true,
        "NO_ZERO" => format.no_zero = true,
        "ENDIAN" => format.swap = property.choice(EndianSwap::from_name)?,
        _ => return Ok(false),
    }
    Ok(true)
}

fn read(scanner: &mut Scanner, op: ReadOp) -> Result<MemoryRead> {
    let destination = register(scanner)?;
    let (destination_swizzle, source) = swizzle_and_source(scanner)?;
    let mut read = MemoryRead {
        op,
        destination,
        destination_swizzle,
        source,
        source_channel: channel(scanner)?,
        indexed: false,
        base: 0,
        array_size: 0,
        element_words: 1,
        burst: 1,
        format: Format::default(),
        uncached: false,
        whole_quad: false,
    };
    properties(scanner, |property| {
        match property.name {
            "INDEXED" => read.indexed = true,
            "BASE" => read.base = property.number()?,
            "ARRAY_SIZE" => read.array_size = property.number()?,
            "ELEM_SIZE" => read.element_words = property.number()?,
            "BURST" => read.burst = property.number()?,
            "UNCACHED" => read.uncached = true,
            "WHOLE_QUAD" => read.whole_quad = true,
            _ => return set_format(&mut read.format, property),
        }
        Ok(true)
    })?;
    Ok(read)
}

fn gds(scanner: &mut Scanner, op: ShareOp) -> Result<GdsAccess> {
    let destination = register(scanner)?;
    let (destination_swizzle, source) = swizzle_and_source(scanner)?;
    let mut access = GdsAccess {
        op,
        destination,
        destination_swizzle,
        source,
        source_swizzle: swizzle(scanner)?,
        second_source: 0,
        uav: 0,
        uav_index: ResourceIndex::None,
        alloc_consume: false,
        broadcast_first: false,
    };
    properties(scanner, |property| {
        match property.name {
            "SECOND" => access.second_source = property.value(register_number)?,
            "UAV" => access.uav = property.number()?,
            "UAV_INDEX" => access.uav_index = property.choice(ResourceIndex::from_name)?,
            "ALLOC_CONSUME" => access.alloc_consume = true,
            "BCAST_FIRST" => access.broadcast_first = true,
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    Ok(access)
}
