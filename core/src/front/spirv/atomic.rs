//! Atomic operations and barriers.

use super::Translator;
use super::numbers::op;
use crate::error::Result;
use crate::front::shared::atomic::{Access, Ordering};
use crate::front::shared::fits;
use crate::front::shared::pointer::Pointer;
use crate::front::shared::types::Kind;
use crate::ir::{AtomicOp, Type};

fn access_of(opcode: u32) -> Access {
    Access::Update(match opcode {
        op::AtomicLoad => return Access::Load,
        op::AtomicStore => return Access::Store,
        op::AtomicExchange => AtomicOp::Exchange,
        op::AtomicCompareExchange | op::AtomicCompareExchangeWeak => AtomicOp::CompareExchange,
        op::AtomicSMin => AtomicOp::SMin,
        op::AtomicUMin => AtomicOp::UMin,
        op::AtomicSMax => AtomicOp::SMax,
        op::AtomicUMax => AtomicOp::UMax,
        op::AtomicFAddEXT => AtomicOp::FAdd,
        op::AtomicFMinEXT => AtomicOp::FMin,
        op::AtomicFMaxEXT => AtomicOp::FMax,
        op::AtomicAnd => AtomicOp::And,
        op::AtomicOr => AtomicOp::Or,
        op::AtomicXor => AtomicOp::Xor,
        _ => AtomicOp::Add,
    })
}

impl Translator<'_, '_, '_> {
    /// `index` is that of the scope, which the semantics follow.
    fn ordering(&mut self, index: u32) -> Ordering {
        Ordering { scope: self.literal(index), semantics: self.literal(index + 1) }
    }

    pub fn memory_barrier(&mut self) -> Result<()> {
        let ordering = self.ordering(0);
        self.draft.memory_barrier(ordering)
    }

    pub fn control_barrier(&mut self) -> Result<()> {
        let (waiting, ordering) = (self.literal(0), self.ordering(1));
        self.draft.control_barrier(waiting, ordering)
    }

    /// The operands are the pointer, the scope, the semantics and any data.
    #[inline(never)]
    pub fn atomic(&mut self, opcode: u32) -> Result<()> {
        self.point_at(0)?;
        let (access, ordering) = (access_of(opcode), self.ordering(1));
        let (stores, ty) = (opcode == op::AtomicStore, self.result_info().scalar);
        fits(stores || matches!(ty, Type::B32 | Type::B64))?;
        let mut data = [self.zero(); 2];
        data[0] = match opcode {
            op::AtomicLoad => data[0],
            op::AtomicStore => self.any_scalar(3),
            op::AtomicIIncrement => self.draft.builder.constant(ty, 1)?,
            op::AtomicIDecrement => self.draft.builder.constant(ty, u64::MAX)?,
            op::AtomicCompareExchange | op::AtomicCompareExchangeWeak => {
                data[1] = self.scalar(5, ty);
                self.scalar(4, ty)
            }
            _ => self.scalar(3, ty),
        };
        if opcode == op::AtomicISub {
            data[0] = self.draft.builder.ineg(data[0])?;
        }
        let data = match access {
            Access::Load => &[],
            Access::Update(AtomicOp::CompareExchange) => &data[..],
            _ => &data[..1],
        };

        let start = self.draft.pool_end();
        let perform = |this: &mut Self, pointer: &Pointer| -> Result<()> {
            let old = this.draft.access_atomically(pointer, ordering, access, data)?;
            if stores { Ok(()) } else { Ok(this.draft.pool.push(old)?) }
        };
        let pointer = self.pointer;
        match pointer.chosen_memory() {
            Some(memory) => {
                fits(self.info(pointer.ty()).kind == Kind::Scalar)?;
                self.read_chosen(memory, &perform)?
            }
            None => perform(self, &pointer)?,
        }
        if stores { Ok(()) } else { self.give_pooled(start) }
    }
}
