//! Marks operands for the cache in front of the ALU, which spares the register banks a read.

use crate::back::nvidia::machine::Line;
use crate::chip::nvidia::{Guard, Op, Reg};

/// The register in each of the hardware's operand slots, or `RZ` if none can be cached.
///
/// They share a word, with room above each for a carry, so that all are compared at once.
#[derive(Clone, Copy)]
pub struct Slots(u32);

const SLOT_BITS: u32 = 10;

impl Slots {
    pub const EMPTY: Self = Self::new([Reg::ZERO; 3]);

    #[inline]
    const fn new([a, b, c]: [Reg; 3]) -> Self {
        Self(a.0 as u32 | (b.0 as u32) << SLOT_BITS | (c.0 as u32) << (2 * SLOT_BITS))
    }

    /// The lowest bit of each slot says whether the two differ there.
    #[inline]
    const fn differences(self, other: Self) -> u32 {
        ((self.0 ^ other.0) + Self::new([Reg(u8::MAX); 3]).0) >> u8::BITS & Self::new([Reg(1); 3]).0
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn of(line: &Line) -> Self {
        let source = |position: usize| line.src[position].as_reg().unwrap_or(Reg::ZERO);
        match line.op {
            _ if line.guard != Guard::ALWAYS => Self::EMPTY,
            // An addition is a multiply-add with no second factor.
            Op::Fadd { .. } => Self::new([source(0), Reg::ZERO, source(1)]),
            Op::Ffma { .. }
            | Op::Xmad { .. }
            | Op::Iadd3 { .. }
            | Op::Lop3 { .. }
            | Op::Fcmp { .. }
            | Op::Icmp { .. }
            | Op::Bfi => Self::new([source(0), source(1), source(2)]),
            Op::Fmul { .. }
            | Op::Fmnmx { .. }
            | Op::Fset { .. }
            | Op::Fsetp { .. }
            | Op::Iadd { .. }
            | Op::Iscadd { .. }
            | Op::Imnmx { .. }
            | Op::Iset { .. }
            | Op::Isetp { .. }
            | Op::Lop { .. }
            | Op::Sel
            | Op::Shl { .. }
            | Op::Shr { .. }
            | Op::Bfe { .. } => Self::new([source(0), source(1), Reg::ZERO]),
            _ => Self::EMPTY,
        }
    }

    /// The reuse flags of the line with these slots, for the registers that the next has in the same ones.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn flags(self, line: &Line, next: Self) -> u8 {
        let shared = self.differences(Self::EMPTY) & !self.differences(next);
        if shared == 0 {
            return 0;
        }
        let result = line.dst[0].as_reg().unwrap_or(Reg::ZERO);
        let kept = shared & self.differences(Self::new([result; 3]));
        (kept | kept >> (SLOT_BITS - 1) | kept >> (2 * (SLOT_BITS - 1))) as u8
    }
}
