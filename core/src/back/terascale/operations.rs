//! Each ALU operation's operand count, opcodes and units.

use crate::chip::terascale::{AluOp, Generation};

/// The slots that can run an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Absent,
    Any,
    Vector,
    /// The t slot. Cayman has none, and repeats the operation across its vector slots.
    Transcendental,
}

const UNIT_BITS: u8 = 2;

#[derive(Clone, Copy)]
pub struct Traits {
    sources: u8,
    /// On R600 and R700, and from Evergreen on.
    opcodes: [u8; 2],
    /// That of each generation, from the lowest bits up.
    units: u8,
}

impl Traits {
    #[inline]
    pub fn unit(self, generation: Generation) -> Unit {
        match (self.units >> (UNIT_BITS * generation as u8)) % (1 << UNIT_BITS) {
            0 => Unit::Absent,
            1 => Unit::Any,
            2 => Unit::Vector,
            _ => Unit::Transcendental,
        }
    }

    #[inline]
    pub fn opcode(self, generation: Generation) -> Option<u8> {
        let late = generation >= Generation::Evergreen;
        (self.unit(generation) != Unit::Absent).then_some(self.opcodes[usize::from(late)])
    }

    /// The three-source form has no absolute value, output scale or write mask.
    #[inline]
    pub fn has_three_sources(self) -> bool {
        self.sources == 3
    }
}

#[inline]
pub fn traits(op: AluOp) -> &'static Traits {
    &TRAITS[op as usize]
}

/// Whether it is one of the operations on doubles that selection uses. None is forwarded, or takes what is.
#[inline]
pub fn is_double(op: AluOp) -> bool {
    use AluOp::{Add64, Flt32ToFlt64, Flt64ToFlt32, Fma64, Max64, Min64, Mul64};
    use AluOp::{Sete64, Setge64, Setgt64, Setne64};
    cfg!(feature = "radeon")
        && (matches!(op, Add64 | Mul64 | Fma64 | Min64 | Max64 | Flt32ToFlt64 | Flt64ToFlt32)
            || matches!(op, Sete64 | Setne64 | Setgt64 | Setge64))
}

/// A row gives the sources, the two opcodes, and the unit of each generation.
macro_rules! operations {
    ($($op:ident($sources:literal) $early:literal $late:literal $($unit:ident)*;)*) => {
        static TRAITS: [Traits; AluOp::ALL.len()] = {
            use Unit::{Absent as N, Any as A, Transcendental as T, Vector as V};
            let mut table = [Traits { sources: 0, opcodes: [0; 2], units: 0 }; _];
            let mut index = 0;
            while index < table.len() {
                let (sources, opcodes, units) = match AluOp::ALL[index] {
                    $(AluOp::$op => ($sources, [$early, $late], [$($unit as u8),*]),)*
                };
                let [r600, r700, evergreen, cayman] = units;
                let units = ((cayman << UNIT_BITS | evergreen) << UNIT_BITS | r700) << UNIT_BITS | r600;
                table[index] = Traits { sources, opcodes, units };
                index += 1;
            }
            table
        };
    };
}

operations! {
    Nop(0) 0x1a 0x1a A A A V;
    Add(2) 0x00 0x00 A A A V;
    Mul(2) 0x01 0x01 A A A V;
    MulIeee(2) 0x02 0x02 A A A V;
    Max(2) 0x03 0x03 A A A V;
    Min(2) 0x04 0x04 A A A V;
    MaxDx10(2) 0x05 0x05 A A A V;
    MinDx10(2) 0x06 0x06 A A A V;
    Sete(2) 0x08 0x08 A A A V;
    Setgt(2) 0x09 0x09 A A A V;
    Setge(2) 0x0a 0x0a A A A V;
    Setne(2) 0x0b 0x0b A A A V;
    SeteDx10(2) 0x0c 0x0c A A A V;
    SetgtDx10(2) 0x0d 0x0d A A A V;
    SetgeDx10(2) 0x0e 0x0e A A A V;
    SetneDx10(2) 0x0f 0x0f A A A V;
    Fract(1) 0x10 0x10 A A A V;
    Trunc(1) 0x11 0x11 A A A V;
    Ceil(1) 0x12 0x12 A A A V;
    Rndne(1) 0x13 0x13 A A A V;
    Floor(1) 0x14 0x14 A A A V;
    AshrInt(2) 0x70 0x15 T A A V;
    LshrInt(2) 0x71 0x16 T A A V;
    LshlInt(2) 0x72 0x17 T A A V;
    Mov(1) 0x19 0x19 A A A V;
    PredSetgtUint(2) 0x1e 0x1e A A A V;
    PredSetgeUint(2) 0x1f 0x1f A A A V;
    PredSete(2) 0x20 0x20 A A A V;
    PredSetgt(2) 0x21 0x21 A A A V;
    PredSetge(2) 0x22 0x22 A A A V;
    PredSetne(2) 0x23 0x23 A A A V;
    PredSetInv(1) 0x24 0x24 A A A V;
    PredSetPop(2) 0x25 0x25 A A A V;
    PredSetClr(0) 0x26 0x26 A A A V;
    PredSetRestore(1) 0x27 0x27 A A A V;
    PredSetePush(2) 0x28 0x28 A A A V;
    PredSetgtPush(2) 0x29 0x29 A A A V;
    PredSetgePush(2) 0x2a 0x2a A A A V;
    PredSetnePush(2) 0x2b 0x2b A A A V;
    Kille(2) 0x2c 0x2c A A A V;
    Killgt(2) 0x2d 0x2d A A A V;
    Killge(2) 0x2e 0x2e A A A V;
    Killne(2) 0x2f 0x2f A A A V;
    AndInt(2) 0x30 0x30 A A A V;
    OrInt(2) 0x31 0x31 A A A V;
    XorInt(2) 0x32 0x32 A A A V;
    NotInt(1) 0x33 0x33 A A A V;
    AddInt(2) 0x34 0x34 A A A V;
    SubInt(2) 0x35 0x35 A A A V;
    MaxInt(2) 0x36 0x36 A A A V;
    MinInt(2) 0x37 0x37 A A A V;
    MaxUint(2) 0x38 0x38 A A A V;
    MinUint(2) 0x39 0x39 A A A V;
    SeteInt(2) 0x3a 0x3a A A A V;
    SetgtInt(2) 0x3b 0x3b A A A V;
    SetgeInt(2) 0x3c 0x3c A A A V;
    SetneInt(2) 0x3d 0x3d A A A V;
    SetgtUint(2) 0x3e 0x3e A A A V;
    SetgeUint(2) 0x3f 0x3f A A A V;
    KillgtUint(2) 0x40 0x40 A A A V;
    KillgeUint(2) 0x41 0x41 A A A V;
    PredSeteInt(2) 0x42 0x42 A A A V;
    PredSetgtInt(2) 0x43 0x43 A A A V;
    PredSetgeInt(2) 0x44 0x44 A A A V;
    PredSetneInt(2) 0x45 0x45 A A A V;
    KilleInt(2) 0x46 0x46 A A A V;
    KillgtInt(2) 0x47 0x47 A A A V;
    KillgeInt(2) 0x48 0x48 A A A V;
    KillneInt(2) 0x49 0x49 A A A V;
    PredSetePushInt(2) 0x4a 0x4a A A A V;
    PredSetgtPushInt(2) 0x4b 0x4b A A A V;
    PredSetgePushInt(2) 0x4c 0x4c A A A V;
    PredSetnePushInt(2) 0x4d 0x4d A A A V;
    PredSetltPushInt(2) 0x4e 0x4e A A A V;
    PredSetlePushInt(2) 0x4f 0x4f A A A V;
    FltToInt(1) 0x6b 0x50 T T V V;
    BfrevInt(1) 0x00 0x51 N N A V;
    AddcUint(2) 0x00 0x52 N N A V;
    SubbUint(2) 0x00 0x53 N N A V;
    GroupBarrier(0) 0x00 0x54 N N A V;
    GroupSeqBegin(0) 0x00 0x55 N N A N;
    GroupSeqEnd(0) 0x00 0x56 N N A N;
    SetMode(2) 0x00 0x57 N N A V;
    SetCfIdx0(0) 0x00 0x58 N N A N;
    SetCfIdx1(0) 0x00 0x59 N N A N;
    SetLdsSize(2) 0x00 0x5a N N A V;
    MulInt24(2) 0x00 0x5b N N N V;
    MulhiInt24(2) 0x00 0x5c N N N V;
    FltToIntTrunc(1) 0x00 0x5d N N N V;
    ExpIeee(1) 0x61 0x81 T T T T;
    LogClamped(1) 0x62 0x82 T T T T;
    LogIeee(1) 0x63 0x83 T T T T;
    RecipClamped(1) 0x64 0x84 T T T T;
    RecipFf(1) 0x65 0x85 T T T T;
    RecipIeee(1) 0x66 0x86 T T T T;
    RecipsqrtClamped(1) 0x67 0x87 T T T T;
    RecipsqrtFf(1) 0x68 0x88 T T T T;
    RecipsqrtIeee(1) 0x69 0x89 T T T T;
    SqrtIeee(1) 0x6a 0x8a T T T T;
    Sin(1) 0x6e 0x8d T T T T;
    Cos(1) 0x6f 0x8e T T T T;
    MulloInt(2) 0x73 0x8f T T T T;
    MulhiInt(2) 0x74 0x90 T T T T;
    MulloUint(2) 0x75 0x91 T T T T;
    MulhiUint(2) 0x76 0x92 T T T T;
    RecipInt(1) 0x77 0x93 T T T N;
    RecipUint(1) 0x78 0x94 T T T N;
    Recip64(2) 0x00 0x95 N N T T;
    RecipClamped64(2) 0x00 0x96 N N T T;
    Recipsqrt64(2) 0x00 0x97 N N T T;
    RecipsqrtClamped64(2) 0x00 0x98 N N T T;
    Sqrt64(2) 0x00 0x99 N N T T;
    FltToUint(1) 0x79 0x9a T T T V;
    IntToFlt(1) 0x6c 0x9b T T T V;
    UintToFlt(1) 0x6d 0x9c T T T V;
    BfmInt(2) 0x00 0xa0 N N V V;
    Flt32ToFlt16(1) 0x00 0xa2 N N V V;
    Flt16ToFlt32(1) 0x00 0xa3 N N V V;
    Ubyte0Flt(1) 0x00 0xa4 N N V V;
    Ubyte1Flt(1) 0x00 0xa5 N N V V;
    Ubyte2Flt(1) 0x00 0xa6 N N V V;
    Ubyte3Flt(1) 0x00 0xa7 N N V V;
    BcntInt(1) 0x00 0xaa N N V V;
    FfbhUint(1) 0x00 0xab N N V V;
    FfblInt(1) 0x00 0xac N N V V;
    FfbhInt(1) 0x00 0xad N N V V;
    FltToUint4(1) 0x00 0xae N N V V;
    DotIeee(2) 0x00 0xaf N N V V;
    FltToIntRpi(1) 0x00 0xb0 N N V V;
    FltToIntFloor(1) 0x00 0xb1 N N V V;
    MulhiUint24(2) 0x00 0xb2 N N V V;
    Mbcnt32hiInt(1) 0x00 0xb3 N N V V;
    OffsetToFlt(1) 0x00 0xb4 N N V V;
    MulUint24(2) 0x00 0xb5 N N V V;
    BcntAccumPrevInt(1) 0x00 0xb6 N N V V;
    Mbcnt32loAccumPrevInt(1) 0x00 0xb7 N N V V;
    Sete64(2) 0x00 0xb8 N N V V;
    Setne64(2) 0x00 0xb9 N N V V;
    Setgt64(2) 0x00 0xba N N V V;
    Setge64(2) 0x00 0xbb N N V V;
    Min64(2) 0x00 0xbc N N V V;
    Max64(2) 0x00 0xbd N N V V;
    Dot4(2) 0x50 0xbe V V V V;
    Dot4Ieee(2) 0x51 0xbf V V V V;
    Cube(2) 0x52 0xc0 V V V V;
    Max4(1) 0x53 0xc1 V V V V;
    Frexp64(1) 0x07 0xc4 V V V V;
    Ldexp64(2) 0x7a 0xc5 V V V V;
    Fract64(1) 0x7b 0xc6 V V V V;
    PredSetgt64(2) 0x7c 0xc7 V V V V;
    PredSete64(2) 0x7d 0xc8 V V V V;
    PredSetge64(2) 0x7e 0xc9 V V V V;
    Mul64(2) 0x1b 0xca V V V V;
    Add64(2) 0x17 0xcb V V V V;
    MovaInt(1) 0x18 0xcc V V V V;
    Flt64ToFlt32(1) 0x1c 0xcd V V V V;
    Flt32ToFlt64(1) 0x1d 0xce V V V V;
    SadAccumPrevUint(2) 0x00 0xcf N N V V;
    Dot(2) 0x00 0xd0 N N V V;
    MulPrev(1) 0x00 0xd1 N N V V;
    MulIeeePrev(1) 0x00 0xd2 N N V V;
    AddPrev(1) 0x00 0xd3 N N V V;
    MuladdPrev(2) 0x00 0xd4 N N V V;
    MuladdIeeePrev(2) 0x00 0xd5 N N V V;
    InterpXy(2) 0x00 0xd6 N N V V;
    InterpZw(2) 0x00 0xd7 N N V V;
    InterpX(2) 0x00 0xd8 N N V V;
    InterpZ(2) 0x00 0xd9 N N V V;
    StoreFlags(1) 0x00 0xda N N V V;
    LoadStoreFlags(1) 0x00 0xdb N N V V;
    InterpLoadP0(1) 0x00 0xe0 N N V V;
    InterpLoadP10(1) 0x00 0xe1 N N V V;
    InterpLoadP20(1) 0x00 0xe2 N N V V;
    BfeUint(3) 0x00 0x04 N N V V;
    BfeInt(3) 0x00 0x05 N N V V;
    BfiInt(3) 0x00 0x06 N N V V;
    Fma(3) 0x00 0x07 N N V V;
    MuladdInt24(3) 0x00 0x08 N N N V;
    Cndne64(3) 0x00 0x09 N N V V;
    Fma64(3) 0x00 0x0a N N V V;
    LerpUint(3) 0x00 0x0b N N V V;
    BitAlignInt(3) 0x00 0x0c N N V V;
    ByteAlignInt(3) 0x00 0x0d N N V V;
    SadAccumUint(3) 0x00 0x0e N N V V;
    SadAccumHiUint(3) 0x00 0x0f N N V V;
    MuladdUint24(3) 0x00 0x10 N N V V;
    Muladd(3) 0x10 0x14 A A A V;
    MuladdM2(3) 0x11 0x15 A A A V;
    MuladdM4(3) 0x12 0x16 A A A V;
    MuladdD2(3) 0x13 0x17 A A A V;
    MuladdIeee(3) 0x14 0x18 A A A V;
    Cnde(3) 0x18 0x19 A A A V;
    Cndgt(3) 0x19 0x1a A A A V;
    Cndge(3) 0x1a 0x1b A A A V;
    CndeInt(3) 0x1c 0x1c A A A V;
    CndgtInt(3) 0x1d 0x1d A A A V;
    CndgeInt(3) 0x1e 0x1e A A A V;
    MulLit(3) 0x0c 0x1f T T T V;
    Mova(1) 0x15 0x00 V V N N;
    MovaFloor(1) 0x16 0x00 V V N N;
    MovaGprInt(1) 0x60 0x00 T N N N;
    Muladd64(3) 0x08 0x00 V V N N;
    Muladd64M2(3) 0x09 0x00 V V N N;
    Muladd64M4(3) 0x0a 0x00 V V N N;
    Muladd64D2(3) 0x0b 0x00 V V N N;
    MulLitM2(3) 0x0d 0x00 A A N N;
    MulLitM4(3) 0x0e 0x00 A A N N;
    MulLitD2(3) 0x0f 0x00 A A N N;
    MuladdIeeeM2(3) 0x15 0x00 A A N N;
    MuladdIeeeM4(3) 0x16 0x00 A A N N;
    MuladdIeeeD2(3) 0x17 0x00 A A N N;
}
