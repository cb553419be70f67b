//! Atomic operations and barriers.

use spirv::Op as Spv;

use super::Translator;
use super::ids::Operation;
use super::words::Words;
use crate::error::Result;
use crate::front::shared::atomic::{Access, Ordering};
use crate::front::shared::types::Kind;
use crate::front::shared::{Operand, fits};
use crate::ir::{AtomicOp, Type, Value};

impl Translator<'_, '_, '_> {
    /// `operands` start at the scope, which the semantics follow.
    fn ordering(&mut self, operands: Words) -> Result<Ordering> {
        let (scope, semantics) = (self.literal(operands.get(0)?)?, self.literal(operands.get(1)?)?);
        Ok(Ordering { scope, semantics })
    }

    pub fn memory_barrier(&mut self, operands: Words) -> Result<()> {
        let ordering = self.ordering(operands)?;
        self.draft.memory_barrier(ordering)
    }

    pub fn control_barrier(&mut self, operands: Words) -> Result<()> {
        let (waiting, ordering) =
            (self.literal(operands.get(0)?)?, self.ordering(operands.skip(1))?);
        self.draft.control_barrier(waiting, ordering)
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
        let Some(memory) = pointer.chosen_memory() else {
            return self.draft.access_atomically(&pointer, ordering, access, data);
        };
        fits(self.draft.types[pointer.ty()].kind == Kind::Scalar)?;
        let old = self.read_chosen(pointer, memory, &|this, chosen| {
            let start = this.draft.pool_end();
            let old = this.draft.access_atomically(&chosen, ordering, access, data)?;
            this.draft.pool.push(old)?;
            Ok((!matches!(access, Access::Store)).then_some(Operand {
                ty: chosen.ty(),
                start,
                len: 1,
            }))
        })?;
        Ok(self.draft.pool[old.start as usize])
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
            Spv::AtomicFAddEXT => AtomicOp::FAdd,
            Spv::AtomicFMinEXT => AtomicOp::FMin,
            Spv::AtomicFMaxEXT => AtomicOp::FMax,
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
