//! Which registers a line reads and writes, numbered over all files.

use crate::back::nvidia::machine::{Line, Operand};
use crate::chip::nvidia::{Condition, Op, Pred};

const PREDICATES: usize = 8;
/// The general registers, then the predicates, then the carry.
pub const RESOURCES: usize = Operand::FIRST_PREDICATE + PREDICATES + 1;
pub const CARRY: usize = RESOURCES - 1;

pub const fn is_predicate(resource: usize) -> bool {
    !is_word(resource) && resource != CARRY
}

pub const fn is_word(resource: usize) -> bool {
    resource < Operand::FIRST_PREDICATE
}

#[cfg(feature = "all-instructions")]
fn flags() -> impl Iterator<Item = usize> {
    (Operand::FIRST_PREDICATE..Operand::FIRST_PREDICATE + Pred::TRUE.index()).chain([CARRY])
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn for_each_read(line: &Line, mut visit: impl FnMut(usize)) {
    for source in &line.src {
        source.for_each_resource(&mut visit);
    }
    if line.guard.pred < Pred::TRUE {
        visit(Operand::FIRST_PREDICATE + line.guard.pred.index());
    }
    if reads_carry(&line.op) {
        visit(CARRY);
    }
    #[cfg(feature = "all-instructions")]
    if matches!(line.op, Op::P2r { .. }) {
        flags().for_each(visit);
    }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn for_each_write(line: &Line, mut visit: impl FnMut(usize)) {
    for result in &line.dst {
        result.for_each_resource(&mut visit);
    }
    if line.sets_cc {
        visit(CARRY);
    }
    #[cfg(feature = "all-instructions")]
    if matches!(line.op, Op::R2p(_)) {
        flags().for_each(visit);
    }
}

#[cfg_attr(not(target_os = "none"), inline(always))]
pub fn reads_carry(op: &Op) -> bool {
    match *op {
        Op::Iadd { extended, .. }
        | Op::Iadd3 { extended, .. }
        | Op::Imad { extended, .. }
        | Op::Xmad { extended, .. }
        | Op::Iset { extended, .. }
        | Op::Isetp { extended, .. }
        | Op::Lop { extended, .. }
        | Op::Lop3 { extended, .. }
        | Op::Shl { extended, .. }
        | Op::Shr { extended, .. } => extended,
        Op::Imnmx { step, .. } => step != Default::default(),
        Op::Bra { condition, .. }
        | Op::Brx { condition, .. }
        | Op::Sync(condition)
        | Op::Brk(condition)
        | Op::Cont(condition)
        | Op::Ret(condition)
        | Op::Exit(condition)
        | Op::Kil(condition) => condition != Condition::True,
        #[cfg(feature = "all-instructions")]
        Op::Lea { extended, .. } | Op::Shf { extended, .. } => extended,
        #[cfg(feature = "all-instructions")]
        Op::Cset { .. } | Op::Csetp { .. } => true,
        #[cfg(feature = "all-instructions")]
        Op::Jmp { condition, .. } | Op::Jmx { condition, .. } => condition != Condition::True,
        _ => false,
    }
}

#[derive(Default)]
pub struct Set([u32; RESOURCES.div_ceil(u32::BITS as usize)]);

impl Set {
    #[inline]
    pub fn insert(&mut self, resource: usize) {
        self.0[resource / u32::BITS as usize] |= 1 << (resource as u32 % u32::BITS);
    }

    #[inline]
    pub fn contains(&self, resource: usize) -> bool {
        self.0[resource / u32::BITS as usize] >> (resource as u32 % u32::BITS) & 1 != 0
    }
}
