//! The instructions of ALU clauses.

use super::{AluOp, Channel, Register, ShareOp, plain_struct};
use crate::names::named_enum;

plain_struct! {
    /// One slot of a group. The slot is not stored: it follows from the order and the channels.
    #[derive(Default)]
    Alu {
        op: Operation,
        destination: Register,
        channel: Channel,
        /// True in the three-source form, which always writes, and false for LDS operations.
        write: bool,
        /// Those that the operation does not read are usually the default, `R0.x`.
        sources: [Source; 3],
        scale: OutputScale,
        clamp: bool,
        bank_swizzle: BankSwizzle,
        index_mode: IndexMode,
        predicate: PredicateSelect,
        update_execute_mask: bool,
        update_predicate: bool,
        /// Ends the group. The group's literals follow.
        last: bool,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub enum Operation {
    Alu(AluOp),
    /// `LDS_IDX_OP`. Of its destination only the channel is stored.
    Lds {
        op: ShareOp,
        offset: u8,
    },
}

impl Default for Operation {
    fn default() -> Self {
        Self::Alu(AluOp::Nop)
    }
}

impl From<AluOp> for Operation {
    fn from(op: AluOp) -> Self {
        Self::Alu(op)
    }
}

plain_struct! {
    #[derive(Default)]
    Source {
        operand: Operand,
        /// For a literal, which of the group's four words.
        channel: Channel,
        relative: bool,
        absolute: bool,
        negate: bool,
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Gpr(u8),
    /// A vector of one of the clause's locked constant-cache sets.
    Kcache {
        set: u8,
        index: u8,
    },
    /// A vector of the constant file.
    Constant(u8),
    /// An interpolation parameter.
    Parameter(u8),
    Literal,
    /// The previous group's result in the vector slot that the channel names.
    PreviousVector,
    /// The previous group's result in the t slot.
    PreviousScalar,
    Inline(Inline),
}

impl Default for Operand {
    fn default() -> Self {
        Self::Gpr(0)
    }
}

#[cfg(feature = "arbitrary")]
impl<'a> arbitrary::Arbitrary<'a> for Operand {
    fn arbitrary(u: &mut arbitrary::Unstructured<'a>) -> arbitrary::Result<Self> {
        Ok(match u.int_in_range(0..=9)? {
            0..=2 => Self::Gpr(u.int_in_range(0..=127)?),
            3 => Self::Kcache { set: u.int_in_range(0..=3)?, index: u.int_in_range(0..=31)? },
            4 => Self::Constant(u.arbitrary()?),
            5 => Self::Parameter(u.int_in_range(0..=31)?),
            6 => Self::Literal,
            7 => Self::PreviousVector,
            8 => Self::PreviousScalar,
            _ => Self::Inline(u.arbitrary()?),
        })
    }
}

named_enum! {
    /// A constant or a piece of the wavefront's state that has a selector of its own.
    Inline {
        Zero = "0.0",
        One = "1.0",
        OneInt = "1",
        /// Spelled so that it differs from a negated `1`.
        MinusOneInt = "M_1",
        Half = "0.5",
        OneDoubleLow = "ONE_DBL_L",
        OneDoubleHigh = "ONE_DBL_M",
        HalfDoubleLow = "HALF_DBL_L",
        HalfDoubleHigh = "HALF_DBL_M",
        QueueA = "LDS_OQ_A",
        QueueB = "LDS_OQ_B",
        QueueAPop = "LDS_OQ_A_POP",
        QueueBPop = "LDS_OQ_B_POP",
        TimeHigh = "TIME_HI",
        TimeLow = "TIME_LO",
        MaskHigh = "MASK_HI",
        MaskLow = "MASK_LO",
        WaveId = "HW_WAVE_ID",
        SimdId = "SIMD_ID",
        EngineId = "SE_ID",
        GroupId = "HW_THREADGRP_ID",
        WaveInGroup = "WAVE_ID_IN_GRP",
        WavesInGroup = "NUM_THREADGRP_WAVES",
        LoopIndex = "LOOP_IDX",
    }
}

named_enum! {
    #[derive(Default)]
    OutputScale {
        #[default]
        None = "",
        Times2 = "*2",
        Times4 = "*4",
        Half = "/2",
    }
}

named_enum! {
    /// The cycles in which the sources are read, named for a vector slot. In the t slot the first
    /// four mean, and are spelled, [`SCALAR_NAMES`](Self::SCALAR_NAMES).
    #[derive(Default)]
    BankSwizzle {
        #[default]
        Vec012 = "VEC_012",
        Vec021 = "VEC_021",
        Vec120 = "VEC_120",
        Vec102 = "VEC_102",
        Vec201 = "VEC_201",
        Vec210 = "VEC_210",
    }
}

impl BankSwizzle {
    #[cfg(feature = "all-instructions")]
    pub const SCALAR_NAMES: [&str; 4] = ["SCL_210", "SCL_122", "SCL_212", "SCL_221"];
}

named_enum! {
    /// What offsets an instruction's relative operands.
    #[derive(Default)]
    IndexMode {
        #[default]
        ArX = "AR.x",
        ArY = "AR.y",
        ArZ = "AR.z",
        ArW = "AR.w",
        Loop = "AL",
        Global = "GLOBAL",
        GlobalArX = "GLOBAL_AR.x",
    }
}

named_enum! {
    /// Which lanes run an instruction, by their predicate bit.
    #[derive(Default)]
    PredicateSelect {
        #[default]
        Off = "PRED_SEL_OFF",
        Zero = "PRED_SEL_ZERO",
        One = "PRED_SEL_ONE",
    }
}
