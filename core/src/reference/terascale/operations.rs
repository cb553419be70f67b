//! What each ALU operation is: its opcodes, its sources and the slots that can run it.

use self::Units::{Absent as N, Any as A, Scalar as T, Vector as V};
use crate::chip::terascale::AluOp::{self, *};
use crate::chip::terascale::{Alu, Generation, Operation, ShareOp};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Units {
    Absent,
    Vector,
    Scalar,
    Any,
}

struct Row {
    op: AluOp,
    sources: u8,
    /// Up to R700, and from Evergreen on. Three-source operations are numbered apart.
    opcodes: [u8; 2],
    /// By generation.
    units: [Units; 4],
}

const NONE: u8 = 0xff;

const fn row(op: AluOp, sources: u8, opcodes: [u8; 2], units: [Units; 4]) -> Row {
    Row { op, sources, opcodes, units }
}

/// By generation, by whether the form has three sources, and by opcode.
static BY_OPCODE: [[[Option<AluOp>; 256]; 2]; 4] = {
    let mut table = [[[None; 256]; 2]; 4];
    let mut at = 0;
    while at < ROWS.len() * 4 {
        let (row, generation) = (&ROWS[at / 4], at % 4);
        assert!(row.op as usize == at / 4, "the rows follow the order of `AluOp`");
        if !matches!(row.units[generation], N) {
            let opcode = row.opcodes[generation / 2] as usize;
            let entry = &mut table[generation][(row.sources == 3) as usize][opcode];
            assert!(entry.is_none(), "two operations have one opcode");
            *entry = Some(row.op);
        }
        at += 1;
    }
    table
};

pub fn by_opcode(generation: Generation, three_sources: bool, opcode: u32) -> Option<AluOp> {
    *BY_OPCODE[generation as usize][usize::from(three_sources)].get(opcode as usize)?
}

pub fn units(op: Operation, generation: Generation) -> Units {
    match op {
        Operation::Alu(op) => ROWS[op as usize].units[generation as usize],
        Operation::Lds { .. } => V,
    }
}

pub fn source_count(op: Operation) -> usize {
    use ShareOp::*;
    match op {
        Operation::Alu(op) => ROWS[op as usize].sources.into(),
        Operation::Lds { op, .. } => match op {
            ReadRet | ReadRelRet | ByteReadRet | UbyteReadRet | ShortReadRet | UshortReadRet => 1,
            Mskor | MskorRet | WriteRel | Write2 | CmpStore | CmpStoreSpf | XchgRelRet
            | Xchg2Ret | CmpXchgRet | CmpXchgSpfRet | ReadwriteRet => 3,
            _ => 2,
        },
    }
}

/// `GDS_APPEND_COUNT_0` to `GDS_APPEND_COUNT_11`.
pub const APPEND_COUNTERS: u32 = 12;

/// How many words an LDS operation adds to output queues A and B.
pub fn queued_results(op: ShareOp) -> [bool; 2] {
    use ShareOp::*;
    [op >= AddRet, matches!(op, XchgRelRet | Xchg2Ret | ReadRelRet | Read2Ret)]
}

/// The kinds of operation that the rules and the simulator treat specially.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Plain,
    Predicate,
    Kill,
    /// Loads the address register.
    Address,
    /// Takes its sources from all four vector slots.
    Reduction,
    /// Takes this many neighbouring slots.
    Interpolation(usize),
    /// A double-precision operation in this many neighbouring slots.
    Double(usize),
    /// On Cayman, repeated with the same sources in at least this many slots, from x.
    Repeated(usize),
    Lds,
}

pub fn kind(alu: &Alu) -> Kind {
    let Operation::Alu(op) = alu.op else { return Kind::Lds };
    match op {
        Dot4 | Dot4Ieee | Cube | Max4 => Kind::Reduction,
        InterpXy | InterpZw => Kind::Interpolation(4),
        InterpX | InterpZ => Kind::Interpolation(2),
        Mova | MovaFloor | MovaInt | MovaGprInt => Kind::Address,
        MulloInt | MulhiInt | MulloUint | MulhiUint => Kind::Repeated(4),
        Mul64 | Fma64 | Frexp64 | Muladd64 | Muladd64M2 | Muladd64M4 | Muladd64D2 => {
            Kind::Double(4)
        }
        Add64 | Min64 | Max64 | Sete64 | Setne64 | Setgt64 | Setge64 | Ldexp64 | Fract64
        | Cndne64 | Flt64ToFlt32 | Flt32ToFlt64 | PredSete64 | PredSetgt64 | PredSetge64 => {
            Kind::Double(2)
        }
        _ if (ExpIeee..=Cos).contains(&op) || (Recip64..=Sqrt64).contains(&op) => Kind::Repeated(3),
        _ if (Kille..=Killne).contains(&op)
            || (KillgtUint..=KillgeUint).contains(&op)
            || (KilleInt..=KillneInt).contains(&op) =>
        {
            Kind::Kill
        }
        _ if (PredSetgtUint..=PredSetlePushInt).contains(&op) && op.name().starts_with("PRED") => {
            Kind::Predicate
        }
        _ => Kind::Plain,
    }
}

pub fn is_double(alu: &Alu) -> bool {
    matches!(kind(alu), Kind::Double(_))
        || matches!(alu.op, Operation::Alu(op) if (Recip64..=Sqrt64).contains(&op))
}

const ROWS: [Row; AluOp::ALL.len()] = [
    row(Nop, 0, [0x1a, 0x1a], [A, A, A, V]),
    row(Add, 2, [0x00, 0x00], [A, A, A, V]),
    row(Mul, 2, [0x01, 0x01], [A, A, A, V]),
    row(MulIeee, 2, [0x02, 0x02], [A, A, A, V]),
    row(Max, 2, [0x03, 0x03], [A, A, A, V]),
    row(Min, 2, [0x04, 0x04], [A, A, A, V]),
    row(MaxDx10, 2, [0x05, 0x05], [A, A, A, V]),
    row(MinDx10, 2, [0x06, 0x06], [A, A, A, V]),
    row(Sete, 2, [0x08, 0x08], [A, A, A, V]),
    row(Setgt, 2, [0x09, 0x09], [A, A, A, V]),
    row(Setge, 2, [0x0a, 0x0a], [A, A, A, V]),
    row(Setne, 2, [0x0b, 0x0b], [A, A, A, V]),
    row(SeteDx10, 2, [0x0c, 0x0c], [A, A, A, V]),
    row(SetgtDx10, 2, [0x0d, 0x0d], [A, A, A, V]),
    row(SetgeDx10, 2, [0x0e, 0x0e], [A, A, A, V]),
    row(SetneDx10, 2, [0x0f, 0x0f], [A, A, A, V]),
    row(Fract, 1, [0x10, 0x10], [A, A, A, V]),
    row(Trunc, 1, [0x11, 0x11], [A, A, A, V]),
    row(Ceil, 1, [0x12, 0x12], [A, A, A, V]),
    row(Rndne, 1, [0x13, 0x13], [A, A, A, V]),
    row(Floor, 1, [0x14, 0x14], [A, A, A, V]),
    row(AshrInt, 2, [0x70, 0x15], [T, A, A, V]),
    row(LshrInt, 2, [0x71, 0x16], [T, A, A, V]),
    row(LshlInt, 2, [0x72, 0x17], [T, A, A, V]),
    row(Mov, 1, [0x19, 0x19], [A, A, A, V]),
    row(PredSetgtUint, 2, [0x1e, 0x1e], [A, A, A, V]),
    row(PredSetgeUint, 2, [0x1f, 0x1f], [A, A, A, V]),
    row(PredSete, 2, [0x20, 0x20], [A, A, A, V]),
    row(PredSetgt, 2, [0x21, 0x21], [A, A, A, V]),
    row(PredSetge, 2, [0x22, 0x22], [A, A, A, V]),
    row(PredSetne, 2, [0x23, 0x23], [A, A, A, V]),
    row(PredSetInv, 1, [0x24, 0x24], [A, A, A, V]),
    row(PredSetPop, 2, [0x25, 0x25], [A, A, A, V]),
    row(PredSetClr, 0, [0x26, 0x26], [A, A, A, V]),
    row(PredSetRestore, 1, [0x27, 0x27], [A, A, A, V]),
    row(PredSetePush, 2, [0x28, 0x28], [A, A, A, V]),
    row(PredSetgtPush, 2, [0x29, 0x29], [A, A, A, V]),
    row(PredSetgePush, 2, [0x2a, 0x2a], [A, A, A, V]),
    row(PredSetnePush, 2, [0x2b, 0x2b], [A, A, A, V]),
    row(Kille, 2, [0x2c, 0x2c], [A, A, A, V]),
    row(Killgt, 2, [0x2d, 0x2d], [A, A, A, V]),
    row(Killge, 2, [0x2e, 0x2e], [A, A, A, V]),
    row(Killne, 2, [0x2f, 0x2f], [A, A, A, V]),
    row(AndInt, 2, [0x30, 0x30], [A, A, A, V]),
    row(OrInt, 2, [0x31, 0x31], [A, A, A, V]),
    row(XorInt, 2, [0x32, 0x32], [A, A, A, V]),
    row(NotInt, 1, [0x33, 0x33], [A, A, A, V]),
    row(AddInt, 2, [0x34, 0x34], [A, A, A, V]),
    row(SubInt, 2, [0x35, 0x35], [A, A, A, V]),
    row(MaxInt, 2, [0x36, 0x36], [A, A, A, V]),
    row(MinInt, 2, [0x37, 0x37], [A, A, A, V]),
    row(MaxUint, 2, [0x38, 0x38], [A, A, A, V]),
    row(MinUint, 2, [0x39, 0x39], [A, A, A, V]),
    row(SeteInt, 2, [0x3a, 0x3a], [A, A, A, V]),
    row(SetgtInt, 2, [0x3b, 0x3b], [A, A, A, V]),
    row(SetgeInt, 2, [0x3c, 0x3c], [A, A, A, V]),
    row(SetneInt, 2, [0x3d, 0x3d], [A, A, A, V]),
    row(SetgtUint, 2, [0x3e, 0x3e], [A, A, A, V]),
    row(SetgeUint, 2, [0x3f, 0x3f], [A, A, A, V]),
    row(KillgtUint, 2, [0x40, 0x40], [A, A, A, V]),
    row(KillgeUint, 2, [0x41, 0x41], [A, A, A, V]),
    row(PredSeteInt, 2, [0x42, 0x42], [A, A, A, V]),
    row(PredSetgtInt, 2, [0x43, 0x43], [A, A, A, V]),
    row(PredSetgeInt, 2, [0x44, 0x44], [A, A, A, V]),
    row(PredSetneInt, 2, [0x45, 0x45], [A, A, A, V]),
    row(KilleInt, 2, [0x46, 0x46], [A, A, A, V]),
    row(KillgtInt, 2, [0x47, 0x47], [A, A, A, V]),
    row(KillgeInt, 2, [0x48, 0x48], [A, A, A, V]),
    row(KillneInt, 2, [0x49, 0x49], [A, A, A, V]),
    row(PredSetePushInt, 2, [0x4a, 0x4a], [A, A, A, V]),
    row(PredSetgtPushInt, 2, [0x4b, 0x4b], [A, A, A, V]),
    row(PredSetgePushInt, 2, [0x4c, 0x4c], [A, A, A, V]),
    row(PredSetnePushInt, 2, [0x4d, 0x4d], [A, A, A, V]),
    row(PredSetltPushInt, 2, [0x4e, 0x4e], [A, A, A, V]),
    row(PredSetlePushInt, 2, [0x4f, 0x4f], [A, A, A, V]),
    // Mesa keeps this out of Evergreen's t slot, but LLVM puts it there.
    row(FltToInt, 1, [0x6b, 0x50], [T, T, A, V]),
    row(BfrevInt, 1, [NONE, 0x51], [N, N, A, V]),
    row(AddcUint, 2, [NONE, 0x52], [N, N, A, V]),
    row(SubbUint, 2, [NONE, 0x53], [N, N, A, V]),
    row(GroupBarrier, 0, [NONE, 0x54], [N, N, A, V]),
    row(GroupSeqBegin, 0, [NONE, 0x55], [N, N, A, N]),
    row(GroupSeqEnd, 0, [NONE, 0x56], [N, N, A, N]),
    row(SetMode, 2, [NONE, 0x57], [N, N, A, V]),
    row(SetCfIdx0, 0, [NONE, 0x58], [N, N, A, N]),
    row(SetCfIdx1, 0, [NONE, 0x59], [N, N, A, N]),
    row(SetLdsSize, 2, [NONE, 0x5a], [N, N, A, V]),
    row(MulInt24, 2, [NONE, 0x5b], [N, N, N, V]),
    row(MulhiInt24, 2, [NONE, 0x5c], [N, N, N, V]),
    row(FltToIntTrunc, 1, [NONE, 0x5d], [N, N, N, V]),
    row(ExpIeee, 1, [0x61, 0x81], [T, T, T, V]),
    row(LogClamped, 1, [0x62, 0x82], [T, T, T, V]),
    row(LogIeee, 1, [0x63, 0x83], [T, T, T, V]),
    row(RecipClamped, 1, [0x64, 0x84], [T, T, T, V]),
    row(RecipFf, 1, [0x65, 0x85], [T, T, T, V]),
    row(RecipIeee, 1, [0x66, 0x86], [T, T, T, V]),
    row(RecipsqrtClamped, 1, [0x67, 0x87], [T, T, T, V]),
    row(RecipsqrtFf, 1, [0x68, 0x88], [T, T, T, V]),
    row(RecipsqrtIeee, 1, [0x69, 0x89], [T, T, T, V]),
    row(SqrtIeee, 1, [0x6a, 0x8a], [T, T, T, V]),
    row(Sin, 1, [0x6e, 0x8d], [T, T, T, V]),
    row(Cos, 1, [0x6f, 0x8e], [T, T, T, V]),
    row(MulloInt, 2, [0x73, 0x8f], [T, T, T, V]),
    row(MulhiInt, 2, [0x74, 0x90], [T, T, T, V]),
    row(MulloUint, 2, [0x75, 0x91], [T, T, T, V]),
    row(MulhiUint, 2, [0x76, 0x92], [T, T, T, V]),
    row(RecipInt, 1, [0x77, 0x93], [T, T, T, N]),
    row(RecipUint, 1, [0x78, 0x94], [T, T, T, N]),
    row(Recip64, 2, [NONE, 0x95], [N, N, T, V]),
    row(RecipClamped64, 2, [NONE, 0x96], [N, N, T, V]),
    row(Recipsqrt64, 2, [NONE, 0x97], [N, N, T, V]),
    row(RecipsqrtClamped64, 2, [NONE, 0x98], [N, N, T, V]),
    row(Sqrt64, 2, [NONE, 0x99], [N, N, T, V]),
    row(FltToUint, 1, [0x79, 0x9a], [T, T, T, V]),
    row(IntToFlt, 1, [0x6c, 0x9b], [T, T, T, V]),
    row(UintToFlt, 1, [0x6d, 0x9c], [T, T, T, V]),
    row(BfmInt, 2, [NONE, 0xa0], [N, N, V, V]),
    row(Flt32ToFlt16, 1, [NONE, 0xa2], [N, N, V, V]),
    row(Flt16ToFlt32, 1, [NONE, 0xa3], [N, N, V, V]),
    row(Ubyte0Flt, 1, [NONE, 0xa4], [N, N, V, V]),
    row(Ubyte1Flt, 1, [NONE, 0xa5], [N, N, V, V]),
    row(Ubyte2Flt, 1, [NONE, 0xa6], [N, N, V, V]),
    row(Ubyte3Flt, 1, [NONE, 0xa7], [N, N, V, V]),
    row(BcntInt, 1, [NONE, 0xaa], [N, N, V, V]),
    row(FfbhUint, 1, [NONE, 0xab], [N, N, V, V]),
    row(FfblInt, 1, [NONE, 0xac], [N, N, V, V]),
    row(FfbhInt, 1, [NONE, 0xad], [N, N, V, V]),
    row(FltToUint4, 1, [NONE, 0xae], [N, N, V, V]),
    row(DotIeee, 2, [NONE, 0xaf], [N, N, V, V]),
    row(FltToIntRpi, 1, [NONE, 0xb0], [N, N, V, V]),
    row(FltToIntFloor, 1, [NONE, 0xb1], [N, N, V, V]),
    row(MulhiUint24, 2, [NONE, 0xb2], [N, N, V, V]),
    row(Mbcnt32hiInt, 1, [NONE, 0xb3], [N, N, V, V]),
    row(OffsetToFlt, 1, [NONE, 0xb4], [N, N, V, V]),
    row(MulUint24, 2, [NONE, 0xb5], [N, N, V, V]),
    row(BcntAccumPrevInt, 1, [NONE, 0xb6], [N, N, V, V]),
    row(Mbcnt32loAccumPrevInt, 1, [NONE, 0xb7], [N, N, V, V]),
    row(Sete64, 2, [NONE, 0xb8], [N, N, V, V]),
    row(Setne64, 2, [NONE, 0xb9], [N, N, V, V]),
    row(Setgt64, 2, [NONE, 0xba], [N, N, V, V]),
    row(Setge64, 2, [NONE, 0xbb], [N, N, V, V]),
    row(Min64, 2, [NONE, 0xbc], [N, N, V, V]),
    row(Max64, 2, [NONE, 0xbd], [N, N, V, V]),
    row(Dot4, 2, [0x50, 0xbe], [V, V, V, V]),
    row(Dot4Ieee, 2, [0x51, 0xbf], [V, V, V, V]),
    row(Cube, 2, [0x52, 0xc0], [V, V, V, V]),
    row(Max4, 1, [0x53, 0xc1], [V, V, V, V]),
    row(Frexp64, 1, [0x07, 0xc4], [V, V, V, V]),
    row(Ldexp64, 2, [0x7a, 0xc5], [V, V, V, V]),
    row(Fract64, 1, [0x7b, 0xc6], [V, V, V, V]),
    row(PredSetgt64, 2, [0x7c, 0xc7], [V, V, V, V]),
    row(PredSete64, 2, [0x7d, 0xc8], [V, V, V, V]),
    row(PredSetge64, 2, [0x7e, 0xc9], [V, V, V, V]),
    row(Mul64, 2, [0x1b, 0xca], [V, V, V, V]),
    row(Add64, 2, [0x17, 0xcb], [V, V, V, V]),
    row(MovaInt, 1, [0x18, 0xcc], [V, V, V, V]),
    row(Flt64ToFlt32, 1, [0x1c, 0xcd], [V, V, V, V]),
    row(Flt32ToFlt64, 1, [0x1d, 0xce], [V, V, V, V]),
    row(SadAccumPrevUint, 2, [NONE, 0xcf], [N, N, V, V]),
    row(Dot, 2, [NONE, 0xd0], [N, N, V, V]),
    row(MulPrev, 1, [NONE, 0xd1], [N, N, V, V]),
    row(MulIeeePrev, 1, [NONE, 0xd2], [N, N, V, V]),
    row(AddPrev, 1, [NONE, 0xd3], [N, N, V, V]),
    row(MuladdPrev, 2, [NONE, 0xd4], [N, N, V, V]),
    row(MuladdIeeePrev, 2, [NONE, 0xd5], [N, N, V, V]),
    row(InterpXy, 2, [NONE, 0xd6], [N, N, V, V]),
    row(InterpZw, 2, [NONE, 0xd7], [N, N, V, V]),
    row(InterpX, 2, [NONE, 0xd8], [N, N, V, V]),
    row(InterpZ, 2, [NONE, 0xd9], [N, N, V, V]),
    row(StoreFlags, 1, [NONE, 0xda], [N, N, V, V]),
    row(LoadStoreFlags, 1, [NONE, 0xdb], [N, N, V, V]),
    row(InterpLoadP0, 1, [NONE, 0xe0], [N, N, V, V]),
    row(InterpLoadP10, 1, [NONE, 0xe1], [N, N, V, V]),
    row(InterpLoadP20, 1, [NONE, 0xe2], [N, N, V, V]),
    row(BfeUint, 3, [NONE, 0x04], [N, N, V, V]),
    row(BfeInt, 3, [NONE, 0x05], [N, N, V, V]),
    row(BfiInt, 3, [NONE, 0x06], [N, N, V, V]),
    row(Fma, 3, [NONE, 0x07], [N, N, V, V]),
    row(MuladdInt24, 3, [NONE, 0x08], [N, N, N, V]),
    row(Cndne64, 3, [NONE, 0x09], [N, N, V, V]),
    row(Fma64, 3, [NONE, 0x0a], [N, N, V, V]),
    row(LerpUint, 3, [NONE, 0x0b], [N, N, V, V]),
    row(BitAlignInt, 3, [NONE, 0x0c], [N, N, V, V]),
    row(ByteAlignInt, 3, [NONE, 0x0d], [N, N, V, V]),
    row(SadAccumUint, 3, [NONE, 0x0e], [N, N, V, V]),
    row(SadAccumHiUint, 3, [NONE, 0x0f], [N, N, V, V]),
    row(MuladdUint24, 3, [NONE, 0x10], [N, N, V, V]),
    row(Muladd, 3, [0x10, 0x14], [A, A, A, V]),
    row(MuladdM2, 3, [0x11, 0x15], [A, A, A, V]),
    row(MuladdM4, 3, [0x12, 0x16], [A, A, A, V]),
    row(MuladdD2, 3, [0x13, 0x17], [A, A, A, V]),
    row(MuladdIeee, 3, [0x14, 0x18], [A, A, A, V]),
    row(Cnde, 3, [0x18, 0x19], [A, A, A, V]),
    row(Cndgt, 3, [0x19, 0x1a], [A, A, A, V]),
    row(Cndge, 3, [0x1a, 0x1b], [A, A, A, V]),
    row(CndeInt, 3, [0x1c, 0x1c], [A, A, A, V]),
    row(CndgtInt, 3, [0x1d, 0x1d], [A, A, A, V]),
    row(CndgeInt, 3, [0x1e, 0x1e], [A, A, A, V]),
    row(MulLit, 3, [0x0c, 0x1f], [T, T, T, V]),
    row(Mova, 1, [0x15, NONE], [V, V, N, N]),
    row(MovaFloor, 1, [0x16, NONE], [V, V, N, N]),
    row(MovaGprInt, 1, [0x60, NONE], [T, N, N, N]),
    row(Muladd64, 3, [0x08, NONE], [V, V, N, N]),
    row(Muladd64M2, 3, [0x09, NONE], [V, V, N, N]),
    row(Muladd64M4, 3, [0x0a, NONE], [V, V, N, N]),
    row(Muladd64D2, 3, [0x0b, NONE], [V, V, N, N]),
    row(MulLitM2, 3, [0x0d, NONE], [A, A, N, N]),
    row(MulLitM4, 3, [0x0e, NONE], [A, A, N, N]),
    row(MulLitD2, 3, [0x0f, NONE], [A, A, N, N]),
    row(MuladdIeeeM2, 3, [0x15, NONE], [A, A, N, N]),
    row(MuladdIeeeM4, 3, [0x16, NONE], [A, A, N, N]),
    row(MuladdIeeeD2, 3, [0x17, NONE], [A, A, N, N]),
];
