//! Robust buffer access, as Vulkan's `robustBufferAccess` defines it.
//!
//! An access past the end of a storage buffer is skipped, and gives 0. Vulkan lets accesses within 16 bytes
//! of one that is outside count as outside too, so the words of a vector share one test and can still be
//! moved together. The chips check uniform buffers, texel buffers and images themselves.

use crate::error::Result;
use crate::interface::{Resource, ResourceKind};
use crate::ir::{
    Body, Comparison, Folding, Op, Rewriter, Shader, Sign, Space, Type, Value, rewrite,
};
use crate::storage::Storage;

const NEIGHBOURHOOD_BYTES: u32 = 16;

/// A load, a store or an atomic on a buffer.
#[derive(Clone, Copy)]
struct Access {
    handle: Value,
    index: Value,
    offset: u32,
    bytes: u32,
    kind: ResourceKind,
    block_bytes: u32,
}

impl Access {
    fn of(body: &Body, resources: &[Resource], value: Value) -> Option<Self> {
        let (Op::Load { offset, .. } | Op::Store { offset, .. } | Op::Atomic { offset, .. }) =
            body.op(value)
        else {
            return None;
        };
        let args = body.args(value);
        let Space::Buffer(id) = body.space(args[0])? else { return None };
        let bytes = body.accessed_type(value).bytes();
        Some(Self {
            handle: args[0],
            index: args[1],
            offset,
            bytes,
            kind: resources[id].kind,
            block_bytes: resources[id].size,
        })
    }

    /// The offset of its last byte.
    fn last(&self) -> u32 {
        self.offset.saturating_add(self.bytes - 1)
    }
}

pub fn check_bounds(
    shader: &mut Shader<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
) -> Result<()> {
    let resources = &shader.resources;
    rewrite(&mut shader.body, storage, folding, |rewriter| {
        let old = rewriter.old;
        let access = |value| Access::of(old, resources, value);
        let mut values = old.values().peekable();
        while let Some(first) = values.next() {
            match access(first) {
                Some(
                    mut reach @ Access { kind: ResourceKind::StorageBuffer, offset: start, .. },
                ) => {
                    let is_neighbour = |&value: &Value| {
                        let is_same_kind = core::mem::discriminant(&old.op(value))
                            == core::mem::discriminant(&old.op(first));
                        access(value).is_some_and(|it| {
                            let is_near =
                                it.offset >= start && it.last() - start < NEIGHBOURHOOD_BYTES;
                            is_same_kind && is_near && old.args(value)[..2] == old.args(first)[..2]
                        })
                    };
                    let mut end = first.next();
                    while let Some(next) = values.next_if(is_neighbour) {
                        reach = access(next).filter(|it| it.last() > reach.last()).unwrap_or(reach);
                        end = next.next();
                    }
                    guard(rewriter, first..end, reach)?;
                }
                Some(it) if old.constant(old.args(it.handle)[0]).is_none() => {
                    keep_in_block(rewriter, first, it)?
                }
                _ => rewriter.copy(first)?,
            }
        }
        Ok(())
    })
}

/// Runs accesses only if the one that reaches furthest is inside. No sum here can wrap.
fn guard(
    rewriter: &mut Rewriter<'_, '_>,
    accesses: core::ops::Range<Value>,
    reach: Access,
) -> Result<()> {
    let (old, handle, index) =
        (rewriter.old, rewriter.get(reach.handle), rewriter.get(reach.index));
    let b = &mut rewriter.builder;
    let (size, last) = (b.emit(Op::BufferSize, &[handle])?, b.u32(reach.last())?);
    let size = b.emit(Op::IMax(Sign::Unsigned), &[size, last])?;
    let room = b.isub(size, last)?;
    let is_inside = b.ucmp(Comparison::Lt, index, room)?;

    let results = Value::range(accesses.clone()).filter(|&value| old.ty(value) != Type::Void);
    let first_variable = b.next_variable();
    for value in results.clone() {
        let (variable, zero) = (b.variable(old.ty(value))?, b.constant(old.ty(value), 0)?);
        b.write(variable, zero)?;
    }
    b.begin_if(is_inside)?;
    Value::range(accesses).try_for_each(|value| rewriter.copy(value))?;
    for (number, value) in results.clone().enumerate() {
        rewriter.builder.write(first_variable.offset(number), rewriter.get(value))?;
    }
    rewriter.builder.end()?;
    for (number, value) in results.enumerate() {
        let result = rewriter.builder.read(first_variable.offset(number))?;
        rewriter.set(value, result);
    }
    Ok(())
}

/// Where a variable chooses among uniform buffers, the bank and the offset are one sum, so a large offset
/// would reach another buffer.
fn keep_in_block(rewriter: &mut Rewriter<'_, '_>, load: Value, access: Access) -> Result<()> {
    let (old, handle, index) =
        (rewriter.old, rewriter.get(access.handle), rewriter.get(access.index));
    let (b, Op::Load { cache, .. }) = (&mut rewriter.builder, old.op(load)) else {
        return rewriter.copy(load);
    };
    let (address, zero) = (b.with_integer(Op::IAdd, index, access.offset.into())?, b.u32(0)?);
    let is_inside = b.with_integer(
        Op::ICmp(Comparison::Lt, Sign::Unsigned),
        address,
        access.block_bytes.into(),
    )?;
    let address = b.select(is_inside, address, zero)?;
    let loaded = b.emit_typed(Op::Load { offset: 0, cache }, old.ty(load), &[handle, address])?;
    rewriter.set(load, loaded);
    Ok(())
}
