//! Control-flow instructions.

use super::{
    AluClauseOp, FetchClauseOp, FlowOp, MemoryOp, RatOp, Register, ResourceIndex, Select,
    plain_struct,
};
use crate::names::named_enum;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
pub enum Cf {
    Flow(Flow),
    Alu(AluClause),
    AluExtended(AluExtension),
    Fetch(FetchClause),
    Export(Export),
    Memory(MemoryAccess),
    Rat(RatAccess),
}

plain_struct! {
    /// The flags that most control-flow instructions have.
    #[derive(Default)]
    CfFlags {
        /// Waits for all earlier instructions.
        barrier: bool,
        whole_quad: bool,
        valid_pixel: bool,
        end_of_program: bool,
    }
}

impl CfFlags {
    #[cfg(feature = "any-terascale")]
    pub const BARRIER: Self =
        Self { barrier: true, whole_quad: false, valid_pixel: false, end_of_program: false };
}

plain_struct! {
    /// A branch, or another instruction that has neither a clause nor a register.
    #[derive(Default)]
    Flow {
        op: FlowOp,
        /// The target. For `WAIT_ACK`, how many writes may stay outstanding.
        address: u32 as 0..=0xff_ffff,
        pop_count: u8 as 0..=7,
        /// The loop or Boolean constant.
        constant: u8 as 0..=31,
        condition: Condition,
        /// The stream of an emit or a cut, or how much a call adds to the call depth.
        count: u8 as 0..=63,
        flags: CfFlags,
    }
}

named_enum! {
    #[derive(Default)]
    Condition {
        #[default]
        Active = "ACTIVE",
        False = "FALSE",
        Bool = "BOOL",
        NotBool = "NOT_BOOL",
    }
}

plain_struct! {
    #[derive(Default)]
    AluClause {
        op: AluClauseOp,
        address: u32 as 0..=0x3f_ffff,
        /// In 8-byte units, literals included.
        count: u8 as 1..=128,
        /// Sets 0 and 1.
        kcache: [KcacheLock; 2],
        /// `USES_WATERFALL` on R600, and `ALT_CONST` later.
        alternate: bool,
        whole_quad: bool,
        barrier: bool,
    }
}

plain_struct! {
    /// `ALU_EXTENDED`: a prefix to the next instruction, which is an [`AluClause`].
    #[derive(Default)]
    AluExtension {
        /// Sets 2 and 3.
        kcache: [KcacheLock; 2],
        /// For sets 0 to 3.
        bank_index: [ResourceIndex; 4],
        barrier: bool,
    }
}

plain_struct! {
    #[derive(Default)]
    KcacheLock {
        mode: KcacheMode,
        bank: u8 as 0..=15,
        /// A line is 16 vectors.
        line: u8,
    }
}

named_enum! {
    #[derive(Default)]
    KcacheMode {
        #[default]
        Unlocked = "NOP",
        OneLine = "LOCK_1",
        TwoLines = "LOCK_2",
        LoopIndex = "LOCK_LOOP_INDEX",
    }
}

plain_struct! {
    #[derive(Default)]
    FetchClause {
        op: FetchClauseOp,
        address: u32 as 0..=0xff_ffff,
        /// In instructions.
        count: u8 as 1..=64,
        flags: CfFlags,
    }
}

plain_struct! {
    /// The operands that exports, memory accesses and RAT accesses share.
    Transfer {
        data: Register,
        /// The register with the address of an indexed access.
        index: u8 as 0..=127,
        /// The words in an element.
        element_words: u8 as 1..=4,
        /// How many consecutive registers go to consecutive places.
        burst: u8 as 1..=16,
        /// Asks for an acknowledgement. It replaces `whole_quad` from Evergreen on.
        mark: bool,
        flags: CfFlags,
    }
}

plain_struct! {
    Export {
        /// `EXPORT_DONE`: the last export of its kind.
        done: bool,
        kind: ExportKind,
        /// Positions start at 60, and depth is pixel export 61.
        base: u16 as 0..=0x1fff,
        swizzle: [Select; 4],
        transfer: Transfer,
    }
}

named_enum! {
    ExportKind {
        Pixel = "PIX",
        Position = "POS",
        Parameter = "PARAM",
    }
}

plain_struct! {
    /// An access to scratch memory, a ring or a stream-out buffer.
    MemoryAccess {
        op: MemoryOp,
        access: Access,
        base: u16 as 0..=0x1fff,
        /// As stored: one less than the number of elements.
        array_size: u16 as 0..=0xfff,
        /// Bit 0 is x.
        mask: u8 as 0..=15,
        transfer: Transfer,
    }
}

named_enum! {
    /// Only R600 reads this way, and only later generations acknowledge.
    Access {
        Write = "WRITE",
        WriteIndexed = "WRITE_IND",
        WriteAck = "WRITE_ACK",
        WriteIndexedAck = "WRITE_IND_ACK",
        Read = "READ",
        ReadIndexed = "READ_IND",
    }
}

impl Access {
    #[cfg(feature = "all-instructions")]
    pub const fn is_indexed(self) -> bool {
        matches!(self, Self::WriteIndexed | Self::WriteIndexedAck | Self::ReadIndexed)
    }
}

plain_struct! {
    RatAccess {
        op: RatOp,
        /// `MEM_RAT_CACHELESS` instead of `MEM_RAT`.
        cacheless: bool,
        access: Access,
        rat: u8 as 0..=15,
        rat_index: ResourceIndex,
        array_size: u16 as 0..=0xfff,
        /// Bit 0 is x.
        mask: u8 as 0..=15,
        transfer: Transfer,
    }
}
