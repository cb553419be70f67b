//! The typed modifiers of operations.

super::spelled! {
    /// How an inexact result is rounded.
    Round {
        Nearest = "",
        Down = "RM",
        Up = "RP",
        Zero = "RZ",
    }

    /// How a float is rounded to a whole number. `F2I` does not print `Nearest`.
    IntRound {
        Nearest = "ROUND",
        Floor = "FLOOR",
        Ceil = "CEIL",
        Trunc = "TRUNC",
    }

    Denormals {
        Keep = "",
        Flush = "FTZ",
        /// Also, zero times anything is zero.
        FlushZeroWins = "FMZ",
    }

    /// A power of two that `FMUL` multiplies by.
    Scale {
        One = "",
        Div2 = "D2",
        Div4 = "D4",
        Div8 = "D8",
        Mul2 = "M2",
        Mul4 = "M4",
        Mul8 = "M8",
    }

    /// The names that end in `u` also hold for unordered operands.
    FloatCompare {
        False = "F",
        Lt = "LT",
        Eq = "EQ",
        Le = "LE",
        Gt = "GT",
        Ne = "NE",
        Ge = "GE",
        Num = "NUM",
        Nan = "NAN",
        Ltu = "LTU",
        Equ = "EQU",
        Leu = "LEU",
        Gtu = "GTU",
        Neu = "NEU",
        Geu = "GEU",
        True = "T",
    }

    IntCompare {
        False = "F",
        Lt = "LT",
        Eq = "EQ",
        Le = "LE",
        Gt = "GT",
        Ne = "NE",
        Ge = "GE",
        True = "T",
    }

    /// A test of the condition code. Branches print it as `CC.EQ`, and omit `True`.
    Condition {
        True = "T",
        False = "F",
        Lt = "LT",
        Eq = "EQ",
        Le = "LE",
        Gt = "GT",
        Ne = "NE",
        Ge = "GE",
        Num = "NUM",
        Nan = "NAN",
        Ltu = "LTU",
        Equ = "EQU",
        Leu = "LEU",
        Gtu = "GTU",
        Neu = "NEU",
        Geu = "GEU",
        NoOverflow = "OFF",
        Lower = "LO",
        NoSign = "SFF",
        LowerOrSame = "LS",
        Higher = "HI",
        Sign = "SFT",
        HigherOrSame = "HS",
        Overflow = "OFT",
        CsmTa = "CSM_TA",
        CsmTr = "CSM_TR",
        CsmMx = "CSM_MX",
        FcsmTa = "FCSM_TA",
        FcsmTr = "FCSM_TR",
        FcsmMx = "FCSM_MX",
        Rle = "RLE",
        Rgt = "RGT",
    }

    BoolOp {
        And = "AND",
        Or = "OR",
        Xor = "XOR",
    }

    LogicOp {
        And = "AND",
        Or = "OR",
        Xor = "XOR",
        PassB = "PASS_B",
    }

    /// What a logic operation writes to its predicate.
    ResultTest {
        False = "",
        True = "T",
        Zero = "Z",
        NonZero = "NZ",
    }

    FloatType {
        F32 = "F32",
        F16 = "F16",
        F64 = "F64",
    }

    IntType {
        U32 = "U32",
        S32 = "S32",
        U8 = "U8",
        S8 = "S8",
        U16 = "U16",
        S16 = "S16",
        U64 = "U64",
        S64 = "S64",
    }

    /// `Sin`, `Cos` and `Ex2` take what `RRO` gives. The `64H` forms map a double's high word to another.
    MufuFunction {
        Cos = "COS",
        Sin = "SIN",
        Ex2 = "EX2",
        Lg2 = "LG2",
        Rcp = "RCP",
        Rsq = "RSQ",
        Rcp64H = "RCP64H",
        Rsq64H = "RSQ64H",
        Sqrt = "SQRT",
    }

    RangeReduction {
        SinCos = "SINCOS",
        Ex2 = "EX2",
    }

    /// One lane's sum in `FSWZADD`: `a` and `b` are each positive, negated or zero.
    SwizzleOp {
        Add = "PP",
        BMinusA = "NP",
        AMinusB = "PN",
        MoveB = "ZP",
    }

    /// The lane of its quad from which each lane of `FSWZ` takes `a`.
    QuadSource {
        Lane0 = "0000",
        Lane1 = "1111",
        Lane2 = "2222",
        Lane3 = "3333",
        Horizontal = "1032",
        Vertical = "2301",
    }

    /// The part of a source that `IMADSP` uses.
    IntField {
        U32 = "U32",
        S32 = "S32",
        U24 = "U24",
        S24 = "S24",
        U16Low = "U16H0",
        S16Low = "S16H0",
        U16High = "U16H1",
        S16High = "S16H1",
    }

    /// A step of a minimum or maximum that is wider than 32 bits. The high word goes first.
    MinMaxStep {
        Whole = "",
        Low = "XLO",
        Middle = "XMED",
        High = "XHI",
    }

    /// A 16-bit shift of `a + b` in `IADD3`.
    AddShift {
        None = "",
        Right = "RS",
        Left = "LS",
    }

    /// What `XMAD` makes of its addend.
    XmadAddend {
        Whole = "",
        Low = "CLO",
        High = "CHI",
        SignFixUp = "CSFU",
        /// `c + (b << 16)`.
        PlusShiftedB = "CBCC",
    }

    /// What `SHF` shifts. The count is limited to the type's width.
    FunnelType {
        U32 = "",
        U64 = "U64",
        S64 = "S64",
    }

    PermuteMode {
        Index = "",
        Forward4 = "F4E",
        Backward4 = "B4E",
        Replicate8 = "RC8",
        ClampLeft = "ECL",
        ClampRight = "ECR",
        Replicate16 = "RC16",
    }

    VoteMode {
        All = "ALL",
        Any = "ANY",
        Equal = "EQ",
    }

    ShuffleMode {
        Index = "IDX",
        Up = "UP",
        Down = "DOWN",
        Butterfly = "BFLY",
    }

    /// How a video operation's result meets its third source.
    VideoMerge {
        None = "",
        High16 = "MRG_16H",
        Low16 = "MRG_16L",
        Byte0 = "MRG_8B0",
        Byte2 = "MRG_8B2",
        Add = "ACC",
        Min = "MIN",
        Max = "MAX",
    }

    VideoScale {
        None = "",
        Right7 = "SHR_7",
        Right15 = "SHR_15",
    }

    /// An address space, spelled as the last letter of `LDG` or `STS`.
    Space {
        Generic = "",
        Global = "G",
        Local = "L",
        Shared = "S",
    }

    /// How much an access moves.
    Size {
        B32 = "",
        U8 = "U8",
        S8 = "S8",
        U16 = "U16",
        S16 = "S16",
        B64 = "64",
        B128 = "128",
    }

    /// A cache policy. Each kind of access allows only some.
    Cache {
        Default = "",
        /// Bypass L1.
        Global = "CG",
        Incoherent = "CI",
        Volatile = "CV",
        Streaming = "CS",
        WriteThrough = "WT",
        LastUse = "LU",
    }

    /// How `LDC`'s index reaches other banks.
    ConstIndexing {
        Offset = "",
        Linear = "IL",
        Segmented = "IS",
        SegmentedLinear = "ISL",
    }

    AtomicOp {
        Add = "ADD",
        Min = "MIN",
        Max = "MAX",
        Inc = "INC",
        Dec = "DEC",
        And = "AND",
        Or = "OR",
        Xor = "XOR",
        Exchange = "EXCH",
        /// Its data is a vector: the expected value, then the new one.
        CompareSwap = "CAS",
    }

    /// nvdisasm spells `U64` as `64` in a compare-and-swap outside surfaces.
    AtomicType {
        U32 = "",
        S32 = "S32",
        U64 = "U64",
        S64 = "S64",
        F32 = "F32.FTZ.RN",
        F16x2 = "F16x2.FTZ.RN",
    }

    CacheOp {
        Invalidate = "IV",
        InvalidateAll = "IVALL",
        PrefetchL1 = "PF1",
        PrefetchL15 = "PF1.5",
        PrefetchL2 = "PF2",
        WriteBack = "WB",
        Reset = "RS",
    }

    CacheKind {
        Data = "",
        Uniform = "U",
        Constant = "C",
        Instruction = "I",
    }

    MemoryScope {
        Block = "CTA",
        Device = "GL",
        System = "SYS",
        Channel = "VC",
        /// On Maxwell these also invalidate the L1 cache's data.
        DeviceInvalidating = "GL.IVALLD",
        SystemInvalidating = "SYS.IVALLD",
    }

    BarrierMode {
        Sync = "SYNC",
        Arrive = "ARV",
        Count = "RED.POPC",
        All = "RED.AND",
        Any = "RED.OR",
    }

    /// What `IPA` does with the plane's value.
    Interpolation {
        /// Multiplies it by a source.
        Multiply = "",
        Pass = "PASS",
        /// Takes the provoking vertex's.
        Constant = "CONSTANT",
        /// `Multiply` or `Constant`, as the driver's state says.
        ShadeModel = "SC",
    }

    SampleAt {
        Default = "",
        Centroid = "CENTROID",
        Offset = "OFFSET",
    }

    PixelInfo {
        SampleCount = "",
        CoverageMask = "COVMASK",
        Covered = "COVERED",
        Offset = "OFFSET",
        CentroidOffset = "CENTROID_OFFSET",
        SampleIndex = "MY_INDEX",
    }

    OutMode {
        Emit = "EMIT",
        Cut = "CUT",
        EmitThenCut = "EMIT_THEN_CUT",
    }

    /// Which part of the buffer between stages `ISBERD` reads.
    StageBuffer {
        Map = "",
        Patch = "PATCH",
        Primitive = "PRIM",
        Attribute = "ATTR",
    }

    Breakpoint {
        DrainIllegal = "DRAIN_ILLEGAL",
        Call = "CAL",
        Pause = "PAUSE",
        Trap = "TRAP",
        Interrupt = "INT",
        Drain = "DRAIN",
    }
}

#[cfg(any(feature = "all-instructions", feature = "narrow-types"))]
super::spelled! {
    /// What half-precision arithmetic writes.
    HalfResult {
        Pair = "",
        /// The low lane, as a single.
        Single = "F32",
        /// The low lane. The register's high half stays.
        MergeLow = "MRG_H0",
        /// The high lane. The register's low half stays.
        MergeHigh = "MRG_H1",
    }
}

#[cfg(feature = "all-instructions")]
super::spelled! {
    /// What `P2R` and `R2P` move.
    Flags {
        /// Bit n is `Pn`, up to 6. `sm35` has only this, with the condition code in bits 12 to 15.
        Predicates = "PR",
        /// Bits 0 to 3 are zero, sign, carry and overflow.
        ConditionCode = "CC",
    }
}

super::data! {
    /// How `F2F` rounds.
    pub enum FloatRounding {
        /// To the result's precision. Only a conversion that narrows has other modes than `Nearest`.
        Precision(Round),
        /// To a whole number, between equal types.
        Integer(IntRound),
        /// `.PASS`, between equal types: not at all, like `Precision(Nearest)`.
        #[cfg(feature = "all-instructions")]
        Pass,
    }

    /// A load or store. It reaches the address in its first source plus `offset`.
    #[derive(Default)]
    pub struct Access {
        pub space: Space,
        pub size: Size,
        pub cache: Cache,
        /// `.E`: the address is a 64-bit pair.
        pub wide: bool,
        pub offset: i32,
    }

    /// An atomic update of the address in the first source plus `offset`.
    #[derive(Default)]
    pub struct Atomic {
        /// `Global` for `ATOM` and `RED`, and `Shared` for `ATOMS`.
        pub space: Space,
        pub op: AtomicOp,
        pub ty: AtomicType,
        /// `.E`: the address is a 64-bit pair.
        pub wide: bool,
        pub offset: i32,
    }

    /// Consecutive attributes, at the byte address in the first source plus `offset`.
    pub struct Attributes {
        pub offset: i16,
        /// From 1 to 4.
        pub words: u8,
        /// `.O`: a load reads this stage's outputs. It is false in a store.
        pub output: bool,
        /// `.P`: they belong to the patch. Otherwise an address register makes the access `.PHYS`.
        pub patch: bool,
    }

    /// What the video operations share. An immediate `b` has a 16-bit type.
    #[derive(Default)]
    #[cfg(feature = "all-instructions")]
    pub struct Video {
        pub a: IntType,
        pub b: IntType,
        /// False where the operation has no such choice: in `VMAD`, `VSET` and `VSETP`.
        pub signed_result: bool,
        pub saturate: bool,
        pub merge: VideoMerge,
    }
}

#[cfg(feature = "all-instructions")]
impl Flags {
    /// The mask that a listing leaves out.
    pub const USUAL_MASK: u32 = 0xffff;
}

#[cfg(any(feature = "all-instructions", feature = "narrow-types"))]
impl HalfResult {
    pub const fn merges(self) -> bool {
        matches!(self, Self::MergeLow | Self::MergeHigh)
    }
}

impl FloatType {
    pub const fn bits(self) -> u32 {
        match self {
            Self::F16 => 16,
            Self::F32 => 32,
            Self::F64 => 64,
        }
    }
}

impl IntType {
    pub const fn bits(self) -> u32 {
        match self {
            Self::U8 | Self::S8 => 8,
            Self::U16 | Self::S16 => 16,
            Self::U32 | Self::S32 => 32,
            Self::U64 | Self::S64 => 64,
        }
    }

    pub const fn is_signed(self) -> bool {
        matches!(self, Self::S8 | Self::S16 | Self::S32 | Self::S64)
    }
}

impl Size {
    #[cfg(any(feature = "all-instructions", feature = "reference"))]
    pub const fn bytes(self) -> u32 {
        match self {
            Self::U8 | Self::S8 => 1,
            Self::U16 | Self::S16 => 2,
            Self::B32 => 4,
            Self::B64 => 8,
            Self::B128 => 16,
        }
    }
}
