//! Atomic operations and barriers.

use spirv::{MemorySemantics, Op as Spv};

use super::Translator;
use super::ids::Operation;
use super::words::Words;
use crate::error::{Result, malformed};
use crate::front::shared::fits;
use crate::front::shared::pointer::{Home, Pointer};
use crate::front::shared::types::Kind;
use crate::interface::Stage;
use crate::ir::{AtomicOp, Cache, ImageOp, Op, Scope, Type, Value};

const BOTH_WAYS: MemorySemantics =
    MemorySemantics::ACQUIRE_RELEASE.union(MemorySemantics::SEQUENTIALLY_CONSISTENT);
const ACQUIRES: MemorySemantics = BOTH_WAYS.union(MemorySemantics::ACQUIRE);
const RELEASES: MemorySemantics = BOTH_WAYS.union(MemorySemantics::RELEASE);
const DEVICE_MEMORY: MemorySemantics = MemorySemantics::UNIFORM_MEMORY
    .union(MemorySemantics::IMAGE_MEMORY)
    .union(MemorySemantics::ATOMIC_COUNTER_MEMORY)
    .union(MemorySemantics::CROSS_WORKGROUP_MEMORY);

/// What an instruction's scope and semantics ask for.
#[derive(Clone, Copy)]
struct Ordering {
    semantics: MemorySemantics,
    /// `None` if there is nobody to order anything for.
    fence: Option<Scope>,
}

#[derive(Clone, Copy)]
enum Access {
    Load,
    Store,
    Update(AtomicOp),
}

impl Translator<'_, '_, '_> {
    /// `operands` start at the scope, which the semantics follow.
    fn ordering(&mut self, operands: Words) -> Result<Ordering> {
        let scope = spirv::Scope::from_u32(self.literal(operands.get(0)?)?);
        let semantics = MemorySemantics::from_bits_retain(self.literal(operands.get(1)?)?);
        let shares = semantics.contains(MemorySemantics::WORKGROUP_MEMORY)
            && self.draft.shader.stage == Stage::Compute;
        let fence = match scope {
            Some(spirv::Scope::Invocation) => None,
            _ if !semantics.intersects(DEVICE_MEMORY) => shares.then_some(Scope::Workgroup),
            Some(spirv::Scope::Workgroup | spirv::Scope::Subgroup) => Some(Scope::Workgroup),
            _ => Some(Scope::Device),
        };
        Ok(Ordering { semantics, fence })
    }

    fn fence_if(&mut self, ordering: Ordering, needed: MemorySemantics) -> Result<()> {
        if let Some(scope) = ordering.fence.filter(|_| ordering.semantics.intersects(needed)) {
            self.draft.builder.emit(Op::Fence(scope), &[])?;
        }
        Ok(())
    }

    pub fn memory_barrier(&mut self, operands: Words) -> Result<()> {
        let ordering = self.ordering(operands)?;
        self.fence_if(ordering, MemorySemantics::all())
    }

    pub fn control_barrier(&mut self, operands: Words) -> Result<()> {
        let waits = self.literal(operands.get(0)?)? <= spirv::Scope::Workgroup as u32
            && matches!(self.draft.shader.stage, Stage::Compute | Stage::TessControl);
        let ordering = self.ordering(operands.skip(1))?;
        // Waiting orders the workgroup's own memory anyway.
        self.fence_if(ordering, if waits { DEVICE_MEMORY } else { MemorySemantics::all() })?;
        if waits {
            self.draft.builder.emit(Op::Barrier, &[])?;
        }
        Ok(())
    }

    /// `operands` are the pointer, the scope and the semantics.
    fn access_atomically(
        &mut self,
        operands: Words,
        access: Access,
        data: &[Value],
    ) -> Result<Value> {
        let pointer = self.pointer(operands.get(0)?)?;
        let ordering = self.ordering(operands.skip(1))?;
        self.fence_if(ordering, RELEASES)?;
        let result = if let Home::Texel { image, start } = pointer.home {
            let mut texel = self.texel_at(image, start)?;
            texel.cache = Cache::Volatile;
            match access {
                Access::Load => {
                    let vector = self.access_texel(texel, ImageOp::Load, data)?;
                    self.draft.builder.emit(Op::Extract(0), &[vector])?
                }
                Access::Store => self.access_texel(texel, ImageOp::Store, data)?,
                Access::Update(op) => self.access_texel(texel, ImageOp::Atomic(op), data)?,
            }
        } else {
            self.access_memory_atomically(&pointer, access, data)?
        };
        self.fence_if(ordering, ACQUIRES)?;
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
        let (info, ty) =
            (&self.draft.types[pointer.ty()], self.draft.stored_type(&pointer.position)?);
        fits(info.kind == Kind::Scalar && info.scalar == ty)?;
        fits(data.iter().all(|&value| self.draft.builder.ty(value) == ty))?;
        let (offset, cache) = (pointer.position.offset, Cache::Volatile);
        let (op, ty) = match access {
            Access::Load => (Op::Load { offset, cache }, ty),
            Access::Store => (Op::Store { offset, cache }, Type::Void),
            Access::Update(op) => (Op::Atomic { offset, op }, ty),
        };
        let args: heapless::Vec<Value, 4> =
            self.draft.address(pointer)?.iter().chain(data).copied().collect();
        Ok(self.draft.builder.emit_typed(op, ty, &args)?)
    }

    pub fn atomic_load(&mut self, operation: Operation) -> Result<()> {
        let value = self.access_atomically(operation.operands, Access::Load, &[])?;
        self.define_values(operation, &[value])
    }

    pub fn atomic_store(&mut self, operands: Words) -> Result<()> {
        let value = self.any_scalar(operands.get(3)?)?;
        self.access_atomically(operands, Access::Store, &[value]).map(drop)
    }

    pub fn atomic(&mut self, op: Spv, operation: Operation) -> Result<()> {
        let (operands, ty) = (operation.operands, self.draft.types[operation.ty].scalar);
        fits(matches!(ty, Type::B32 | Type::B64))?;
        let update = match op {
            Spv::AtomicExchange => AtomicOp::Exchange,
            Spv::AtomicCompareExchange | Spv::AtomicCompareExchangeWeak => {
                AtomicOp::CompareExchange
            }
            Spv::AtomicSMin => AtomicOp::SMin,
            Spv::AtomicUMin => AtomicOp::UMin,
            Spv::AtomicSMax => AtomicOp::SMax,
            Spv::AtomicUMax => AtomicOp::UMax,
            Spv::AtomicAnd => AtomicOp::And,
            Spv::AtomicOr => AtomicOp::Or,
            Spv::AtomicXor => AtomicOp::Xor,
            _ => AtomicOp::Add,
        };
        let data: &[Value] = match op {
            Spv::AtomicIIncrement => &[self.draft.builder.constant(ty, 1)?],
            Spv::AtomicIDecrement => &[self.draft.builder.constant(ty, u64::MAX)?],
            Spv::AtomicISub => &[self
                .scalar(operands.get(3)?, ty)
                .map(|amount| self.draft.builder.ineg(amount))??],
            _ if update == AtomicOp::CompareExchange => {
                &[self.scalar(operands.get(4)?, ty)?, self.scalar(operands.get(5)?, ty)?]
            }
            _ => &[self.scalar(operands.get(3)?, ty)?],
        };
        let old = self.access_atomically(operands, Access::Update(update), data)?;
        self.define_values(operation, &[old])
    }
}
