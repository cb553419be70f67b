//! The chunk that names the resources and the members of constant buffers. A container may lack it.

use super::container::Chunk;
use super::keep_name;
use super::opcodes::File;
use super::registers::MAX_REGISTERS;
use crate::error::{Result, at_most, malformed, require};
use crate::front::shared::operands::REGISTER_BYTES;
use crate::interface::{Member, Resource, Scalar, ValueType, subscript};
use crate::storage::{Arena, List};

const MAX_BINDINGS: u32 = 1024;
const MAX_MEMBERS: u32 = 4 * MAX_REGISTERS;

const BINDING_BYTES: u32 = 32;
const BUFFER_BYTES: u32 = 24;
/// Before shader model 5, and in it.
const MEMBER_BYTES: [u32; 2] = [24, 40];
/// The bits of a binding's flags that count a texel's channels from 0.
const LATER_CHANNELS: u32 = 0b1100;
const CONSTANT_BUFFER: u32 = 0;

/// The kind of register that a kind of binding takes.
fn file_of(kind: u32) -> File {
    match kind {
        CONSTANT_BUFFER => File::ConstantBuffer,
        3 => File::Sampler,
        1 | 2 | 5 | 7 => File::Resource,
        _ => File::Uav,
    }
}

fn value_type(chunk: Chunk, offset: u32) -> Result<ValueType> {
    let [[class, scalar], [rows, columns], [elements, _]] =
        chunk.words(offset)?.map(|word| [word & 0xffff, word >> 16]);
    let scalar = match scalar {
        1 => Scalar::Bool,
        2 => Scalar::Int,
        3 => Scalar::Float,
        19 => Scalar::Uint,
        39 => Scalar::Double,
        _ => Scalar::Other,
    };
    // Whatever fills a register counts as a column.
    let (rows, columns) = match class {
        _ if ![rows, columns].iter().all(|count| matches!(count, 1..=4)) => {
            return Ok(ValueType { elements, ..ValueType::default() });
        }
        0..=2 => (columns, rows),
        _ => (rows, columns),
    };
    Ok(ValueType { scalar, rows: rows as u8, columns: columns as u8, elements })
}

/// Names a register's resource, and lists its members. Says whether its texels have several channels.
pub fn describe<'s>(
    chunk: Chunk,
    (file, number): (File, u32),
    resource: &mut Resource<'s>,
    lasting: Arena<'s>,
) -> Result<bool> {
    let [buffers, _, count, offset] = chunk.words(0)?;
    at_most!(count.max(buffers), "named resources", MAX_BINDINGS)
        .map_err(|it| it.at(chunk.place))?;
    for row in chunk.rows(offset, count, BINDING_BYTES)? {
        let [name, kind, _, _, _, first, elements, flags] = row.words(0)?;
        let element = number.wrapping_sub(first);
        if file_of(kind) == file && element < elements {
            let (name, suffix) = (chunk.name(name)?, subscript(element));
            resource.name = keep_name(lasting, name, if elements > 1 { &suffix } else { "" })?;
            if file == File::ConstantBuffer {
                list_members(chunk, name, resource, lasting)?;
            }
            return Ok(flags & LATER_CHANNELS != 0);
        }
    }
    Ok(false)
}

fn list_members<'s>(
    chunk: Chunk,
    name: &str,
    resource: &mut Resource<'s>,
    lasting: Arena<'s>,
) -> Result<()> {
    let [count, offset, _, _, version] = chunk.words(0)?;
    let member_bytes = MEMBER_BYTES[usize::from(version.to_le_bytes()[1] >= 5)];
    for row in chunk.rows(offset, count, BUFFER_BYTES)? {
        let [own_name, count, offset, size, _, kind] = row.words(0)?;
        if kind != CONSTANT_BUFFER || chunk.name(own_name)? != name {
            continue;
        }
        at_most!(count, "members of a constant buffer", MAX_MEMBERS)
            .and(at_most!(
                size.div_ceil(REGISTER_BYTES),
                "vectors in a constant buffer",
                MAX_REGISTERS
            ))
            .map_err(|failure| failure.at(row.place))?;
        let (mut members, mut initialized) = (List::with_capacity(lasting, count as usize), 0);
        for row in chunk.rows(offset, count, member_bytes)? {
            let [name, offset, bytes, _, ty, initial] = row.words(0)?;
            let initial = if initial == 0 { &[] } else { chunk.part(initial, bytes)?.bytes };
            initialized += initial.len() as u32;
            let fits = offset.saturating_add(bytes) <= size && initialized <= size;
            require(fits, malformed!("the member does not fit its constant buffer").at(row.place))?;
            members.push(Member {
                name: keep_name(lasting, chunk.name(name)?, "")?,
                offset,
                size: bytes,
                initial_value: lasting.copy(initial)?,
                location: None,
                ty: value_type(chunk, ty)?,
            })?;
        }
        (resource.size, resource.members) = (size, members.into_slice());
        break;
    }
    Ok(())
}
