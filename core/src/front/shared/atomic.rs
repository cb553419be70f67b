//! Atomic operations and barriers.

use super::pointer::{Home, Pointer};
use super::types::Kind;
use super::{Draft, fits};
use crate::error::{Result, malformed};
use crate::interface::Stage;
use crate::ir::{AtomicOp, Cache, ImageOp, Op, Scope, Type, Value};

/// Whom a barrier or an atomic operation concerns. GLSL numbers them as SPIR-V does.
pub mod scope {
    pub const DEVICE: u32 = 1;
    pub const WORKGROUP: u32 = 2;
    pub const SUBGROUP: u32 = 3;
    pub const INVOCATION: u32 = 4;
}

/// Which way accesses are ordered, and in which memory. GLSL's bits are SPIR-V's too.
pub mod semantics {
    const ACQUIRE: u32 = 1 << 1;
    const RELEASE: u32 = 1 << 2;
    const ACQUIRE_RELEASE: u32 = 1 << 3;
    const SEQUENTIAL: u32 = 1 << 4;
    pub const BUFFERS: u32 = 1 << 6;
    pub const SHARED: u32 = 1 << 8;
    const CROSS_WORKGROUP: u32 = 1 << 9;
    const COUNTERS: u32 = 1 << 10;
    const IMAGES: u32 = 1 << 11;

    pub const ACQUIRES: u32 = ACQUIRE | ACQUIRE_RELEASE | SEQUENTIAL;
    pub const RELEASES: u32 = RELEASE | ACQUIRE_RELEASE | SEQUENTIAL;
    pub const DEVICE_MEMORY: u32 = BUFFERS | CROSS_WORKGROUP | COUNTERS | IMAGES;
    pub const ANY: u32 = u32::MAX;
}

#[derive(Clone, Copy)]
pub struct Ordering {
    pub scope: u32,
    pub semantics: u32,
}

#[derive(Clone, Copy)]
pub enum Access {
    Load,
    Store,
    Update(AtomicOp),
}

impl Draft<'_, '_, '_> {
    /// Emits nothing if none of `needed` is asked for, or there is nobody to order anything for.
    fn fence_if(&mut self, ordering: Ordering, needed: u32) -> Result<()> {
        let asks = |bits: u32| ordering.semantics & bits != 0;
        let shares = asks(semantics::SHARED) && self.shader.stage == Stage::Compute;
        let fence = match ordering.scope {
            scope::INVOCATION => None,
            _ if !asks(semantics::DEVICE_MEMORY) => shares.then_some(Scope::Workgroup),
            scope::WORKGROUP | scope::SUBGROUP => Some(Scope::Workgroup),
            _ => Some(Scope::Device),
        };
        if let Some(scope) = fence.filter(|_| asks(needed)) {
            self.builder.emit(Op::Fence(scope), &[])?;
        }
        Ok(())
    }

    pub fn memory_barrier(&mut self, ordering: Ordering) -> Result<()> {
        self.fence_if(ordering, semantics::ANY)
    }

    /// `waiting` is the scope of the invocations that wait for each other.
    pub fn control_barrier(&mut self, waiting: u32, ordering: Ordering) -> Result<()> {
        if !matches!(waiting, 0 | scope::DEVICE | scope::WORKGROUP)
            || !matches!(self.shader.stage, Stage::Compute | Stage::TessControl)
        {
            return self.memory_barrier(ordering);
        }
        // Waiting orders the workgroup's own memory anyway.
        self.fence_if(ordering, semantics::DEVICE_MEMORY)?;
        self.builder.emit(Op::Barrier, &[])?;
        Ok(())
    }

    /// `data` are the operand, and then any comparand.
    pub fn access_atomically(
        &mut self,
        pointer: &Pointer,
        ordering: Ordering,
        access: Access,
        data: &[Value],
    ) -> Result<Value> {
        self.fence_if(ordering, semantics::RELEASES)?;
        let result = if let Home::Texel { image, start } = pointer.home {
            let mut texel = self.texel_at(image, start)?;
            texel.cache = Cache::Volatile;
            match access {
                Access::Load => {
                    let vector = self.access_texel(texel, ImageOp::Load, data)?;
                    self.builder.emit(Op::Extract(0), &[vector])?
                }
                Access::Store => self.access_texel(texel, ImageOp::Store, data)?,
                Access::Update(op) => self.access_texel(texel, ImageOp::Atomic(op), data)?,
            }
        } else {
            self.access_memory_atomically(pointer, access, data)?
        };
        self.fence_if(ordering, semantics::ACQUIRES)?;
        Ok(result)
    }

    fn access_memory_atomically(
        &mut self,
        pointer: &Pointer,
        access: Access,
        data: &[Value],
    ) -> Result<Value> {
        if !matches!(pointer.home, Home::Shared | Home::Buffer(_)) || pointer.is_read_only() {
            return Err(malformed!("an atomic operation on memory that is not shared"));
        }
        let (info, ty) = (&self.types[pointer.ty()], self.stored_type(&pointer.position)?);
        fits(info.kind == Kind::Scalar && info.scalar == ty)?;
        fits(data.iter().all(|&value| self.builder.ty(value) == ty))?;
        let (offset, cache) = (pointer.position.offset, Cache::Volatile);
        let (op, ty) = match access {
            Access::Load => (Op::Load { offset, cache }, ty),
            Access::Store => (Op::Store { offset, cache }, Type::Void),
            Access::Update(op) => (Op::Atomic { offset, op }, ty),
        };
        let [handle, dynamic] = self.address(pointer)?;
        let args =
            [handle, dynamic, *data.first().unwrap_or(&handle), *data.last().unwrap_or(&handle)];
        Ok(self.builder.emit_typed(op, ty, &args[..2 + data.len()])?)
    }
}
