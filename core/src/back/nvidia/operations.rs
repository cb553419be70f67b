//! What the compiler assumes about each operation: its timing, and what it may not be moved past.

use super::machine::{Code, Inst, Operand};
use crate::chip::nvidia::{BoolOp, Cache, IntCompare, Op, Reg, Space, SpecialReg};

/// Cycles from an ALU instruction until its register or its carry can be read.
pub const ALU_LATENCY: u8 = 6;
pub const PREDICATE_LATENCY: u8 = 13;

pub const IADD: Op = Op::Iadd { saturate: false, extended: false, plus_one: false };

/// `a op b` on predicates, with `PT` as its third source.
pub const fn test_predicates(op: BoolOp) -> Op {
    Op::Psetp { op, combine: BoolOp::And }
}

/// An unsigned comparison, which holds only where its third source does.
pub const fn test_integer(compare: IntCompare) -> Op {
    Op::Isetp { compare, signed: false, combine: BoolOp::And, extended: false }
}

/// Where an instruction runs. All but the ALU and control flow signal their end through a barrier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Alu,
    Flow,
    /// Transcendentals, conversions and bit counts.
    Special,
    /// Doubles, halves and full-width multiplies.
    Wide,
    /// Shared memory, constants and shuffles.
    OnChip,
    /// Attributes and system registers.
    Attribute,
    Memory,
    Texture,
}

impl Unit {
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub const fn of(op: Op) -> Self {
        match op {
            Op::Mufu { .. }
            | Op::F2f { .. }
            | Op::F2i { .. }
            | Op::I2f { .. }
            | Op::I2i { .. }
            | Op::Flo { .. }
            | Op::Popc => Self::Special,
            Op::Dadd { .. }
            | Op::Dmul { .. }
            | Op::Dfma { .. }
            | Op::Dmnmx
            | Op::Dset { .. }
            | Op::Dsetp { .. }
            | Op::Imul { .. }
            | Op::Imad { .. } => Self::Wide,
            Op::Ld { access, .. } | Op::St(access) if matches!(access.space, Space::Shared) => {
                Self::OnChip
            }
            Op::Atom(atomic) if matches!(atomic.space, Space::Shared) => Self::OnChip,
            Op::Ldc { .. } | Op::Shfl(_) | Op::Ldslk { .. } | Op::Stsul { .. } => Self::OnChip,
            Op::Ald(_)
            | Op::Ast(_)
            | Op::Ipa { .. }
            | Op::Isberd { .. }
            | Op::Vild { .. }
            | Op::Pixld { .. }
            | Op::Out(_)
            | Op::S2r(_) => Self::Attribute,
            Op::Ld { .. } | Op::St(_) | Op::Atom(_) | Op::Red(_) => Self::Memory,
            Op::Suldga(_) | Op::Sustga(_) => Self::Memory,
            Op::Tex { .. }
            | Op::Tld { .. }
            | Op::Tld4 { .. }
            | Op::Txd { .. }
            | Op::Tmml { .. }
            | Op::Txq { .. }
            | Op::Texs { .. }
            | Op::Tlds { .. }
            | Op::Tld4s { .. }
            | Op::Suld { .. }
            | Op::Sust { .. }
            | Op::Suatom { .. } => Self::Texture,
            Op::Bra { .. }
            | Op::Brx { .. }
            | Op::Cal { .. }
            | Op::Ssy
            | Op::Pbk
            | Op::Pcnt
            | Op::Sync(_)
            | Op::Brk(_)
            | Op::Cont(_)
            | Op::Ret(_)
            | Op::Exit(_)
            | Op::Kil(_)
            | Op::Bar(_)
            | Op::Membar(_) => Self::Flow,
            #[cfg(feature = "all-instructions")]
            Op::Al2p(_) | Op::B2r => Self::Attribute,
            #[cfg(any(feature = "all-instructions", feature = "narrow-types"))]
            Op::Hadd2 { .. } | Op::Hmul2 { .. } | Op::Hfma2 { .. } => Self::Wide,
            #[cfg(feature = "all-instructions")]
            Op::Hset2 { .. } | Op::Hsetp2 { .. } => Self::Wide,
            #[cfg(feature = "all-instructions")]
            Op::Vmad { video, .. } if video.a.bits() > 16 || video.b.bits() > 16 => Self::Wide,
            #[cfg(feature = "all-instructions")]
            Op::Cctl { .. } | Op::Cctll { .. } => Self::Memory,
            #[cfg(feature = "all-instructions")]
            Op::Sured { .. } | Op::Txa { .. } => Self::Texture,
            #[cfg(feature = "all-instructions")]
            Op::Jmp { .. }
            | Op::Jmx { .. }
            | Op::Jcal { .. }
            | Op::Pret { .. }
            | Op::Sam
            | Op::Ram
            | Op::Depbar { .. }
            | Op::Bpt { .. } => Self::Flow,
            _ => Self::Alu,
        }
    }

    pub const fn uses_barriers(self) -> bool {
        !matches!(self, Self::Alu | Self::Flow)
    }

    /// Cycles until a result is usually there. Only the ALU's figure is a guarantee.
    pub const fn typical_latency(self) -> u8 {
        match self {
            Self::Alu | Self::Flow => ALU_LATENCY,
            Self::Special => 14,
            Self::Wide | Self::OnChip | Self::Attribute => 24,
            Self::Memory | Self::Texture => 160,
        }
    }

    /// How many cycles sooner than the ALU it can take an ALU's result, since it reads its operands later.
    /// It is less than [`ALU_LATENCY`], which is all that keeps a reader from issuing with its writer.
    pub const fn read_delay(self) -> u8 {
        match self {
            Self::Special | Self::Memory => 4,
            Self::OnChip => 2,
            _ => 0,
        }
    }
}

/// How an instruction depends on others, beyond its registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ordering {
    Free,
    /// Writes or reads the one carry flag.
    Carry,
    Reads,
    Writes,
}

impl Ordering {
    #[inline]
    pub fn of(inst: &Inst) -> Self {
        match inst.code {
            Code::Copy if inst.dst[0].is_fixed() => Self::Writes,
            Code::Copy if inst.src[0] == Operand::fixed(Reg(0)) => Self::Reads,
            Code::Copy => Self::Free,
            Code::AddWithCarry | Code::Op(Op::Iadd { extended: true, .. }) => Self::Carry,
            Code::Op(Op::Ld { access, .. }) if matches!(access.cache, Cache::Volatile) => {
                Self::Writes
            }
            Code::Op(
                Op::Ld { .. } | Op::Suld { .. } | Op::S2r(SpecialReg::THREAD_KILL) | Op::Vote(_),
            ) => Self::Reads,
            Code::Op(Op::Ald(attributes)) if attributes.output => Self::Reads,
            Code::Op(
                Op::St(_)
                | Op::Atom(_)
                | Op::Red(_)
                | Op::Ast(_)
                | Op::Out(_)
                | Op::Cs2r(_)
                | Op::Sust { .. }
                | Op::Suatom { .. }
                | Op::Bar(_)
                | Op::Membar(_),
            ) => Self::Writes,
            Code::Op(Op::S2r(SpecialReg::CLOCK_LO | SpecialReg::CLOCK_HI)) => Self::Writes,
            Code::Op(Op::Ldslk { .. } | Op::Stsul { .. } | Op::Sustga(_)) => Self::Writes,
            Code::Op(Op::Suldga(_)) => Self::Reads,
            Code::Op(_) | Code::PredicateToWord | Code::WordToPredicate => Self::Free,
            _ => Self::Writes,
        }
    }
}
