//! How numbers, registers and modifiers become the contents of a field, on every chip alike.

use super::word::Value;
use crate::chip::nvidia::*;
use crate::error::{Failure, unencodable};

type Code = Result<u64, Failure>;

#[inline]
fn within(code: u64, max: u64, fault: Failure) -> Code {
    if code <= max { Ok(code) } else { Err(fault) }
}

impl Value for bool {
    #[inline]
    fn code(self, _: u64) -> Code {
        Ok(self.into())
    }
}

impl Value for Reg {
    /// `RZ` is the field's largest number.
    #[inline]
    fn code(self, max: u64) -> Code {
        let number = u64::from(self.0);
        match max == Self::ZERO.0.into() || number < max || self == Self::ZERO {
            true => Ok(number & max),
            false => Err(unencodable!("a register that this chip lacks")),
        }
    }
}

impl Value for Pred {
    #[inline]
    fn code(self, max: u64) -> Code {
        within(self.0.into(), max, unencodable!("a predicate past P6"))
    }
}

impl Value for Guard {
    /// The negation is the bit above the predicate.
    #[inline]
    fn code(self, max: u64) -> Code {
        let preds = max / 2;
        Ok(self.pred.code(preds)? + if self.not { preds + 1 } else { 0 })
    }
}

impl Value for SpecialReg {
    fn code(self, max: u64) -> Code {
        within(self.0.into(), max, unencodable!("this special register"))
    }
}

pub struct Unsigned<T>(pub T, pub Failure);

impl<T: TryInto<u64>> Value for Unsigned<T> {
    #[inline]
    fn code(self, max: u64) -> Code {
        within(self.0.try_into().map_err(|_| self.1)?, max, self.1)
    }
}

pub struct Signed<T>(pub T, pub Failure);

impl<T: Into<i64>> Value for Signed<T> {
    #[inline]
    fn code(self, max: u64) -> Code {
        let bits = self.0.into() as u64;
        within(bits.wrapping_add(max / 2 + 1), max, self.1).map(|_| bits & max)
    }
}

pub const FAR_OFFSET: Failure = unencodable!("an offset out of range");
pub const FAR_TARGET: Failure = unencodable!("a target out of range");
pub const WIDE_IMMEDIATE: Failure = unencodable!("an immediate out of range");
pub const SHIFT_COUNT: Failure = unencodable!("a shift count out of range");
pub const BANK: Failure = unencodable!("a constant bank out of range");
pub const MASK: Failure = unencodable!("a mask out of range");
pub const OPERAND_KIND: Failure = unencodable!("a kind of source that this form lacks");
pub const LONG_FORM: Failure = unencodable!("a modifier that the form with a long immediate lacks");

/// A byte offset in a field that counts 32-bit words.
pub struct InWords<V>(pub V);

impl<V: Value> Value for InWords<V> {
    #[inline]
    fn code(self, max: u64) -> Code {
        let bytes = self.0.code(4 * max + 3)?;
        if bytes % 4 == 0 {
            Ok(bytes / 4)
        } else {
            Err(unencodable!("an offset that is not a multiple of 4"))
        }
    }
}

/// A value whose code is its position in a table.
pub struct Among<T: 'static>(pub T, pub &'static [T], pub Failure);

impl<T: PartialEq> Value for Among<T> {
    #[inline]
    fn code(self, max: u64) -> Code {
        let position = self.1.iter().position(|other| *other == self.0).ok_or(self.2)?;
        within(position as u64, max, self.2)
    }
}

/// A value whose code is given beside it in a table.
pub struct Listed<T: 'static>(pub T, pub &'static [(T, u8)], pub Failure);

impl<T: PartialEq> Value for Listed<T> {
    #[inline]
    fn code(self, max: u64) -> Code {
        let (_, code) = self.1.iter().find(|(other, _)| *other == self.0).ok_or(self.2)?;
        within((*code).into(), max, self.2)
    }
}

/// The signs of a sum's two terms. Both bits together mean "plus one", not two negations.
pub struct Signs {
    pub first: bool,
    pub second: bool,
    pub plus_one: bool,
}

impl Value for Signs {
    #[inline]
    fn code(self, _: u64) -> Code {
        match (self.first, self.second, self.plus_one) {
            (false, false, false) => Ok(0),
            (false, true, false) => Ok(1),
            (true, false, false) => Ok(2),
            (false, false, true) => Ok(3),
            _ => Err(unencodable!("two negated terms, or one beside `.PO`")),
        }
    }
}

impl Value for [SwizzleOp; 4] {
    /// The first lane's is highest.
    fn code(self, max: u64) -> Code {
        self.into_iter().try_fold(0, |bits, lane| Ok(bits << 2 | lane.code(max)?))
    }
}

/// The size of a type in a conversion: the logarithm of its bytes.
pub struct Width(pub u32);

impl Value for Width {
    fn code(self, max: u64) -> Code {
        within((self.0 / 8).trailing_zeros().into(), max, unencodable!("this type"))
    }
}

/// Which byte an integer source of this type starts at.
pub fn first_byte(ty: IntType, part: Part) -> Listed<Part> {
    let table: &[_] = match ty.bits() {
        8 | 32 | 64 => &[(Part::Whole, 0), (Part::B1, 1), (Part::B2, 2), (Part::B3, 3)],
        _ => &[(Part::Whole, 0), (Part::H1, 2)],
    };
    Listed(part, table, unencodable!("a selector that does not suit the source's type"))
}

pub fn high_half(part: Part) -> Among<Part> {
    Among(part, &[Part::Whole, Part::H1], unencodable!("a selector other than `.H1`"))
}

/// The type and part of a video operation's source.
#[cfg(feature = "all-instructions")]
pub fn video_selector(ty: IntType, part: Part) -> Among<(u32, Part)> {
    use Part::{B1, B2, B3, H1, Whole};
    let table = &[(8, Whole), (8, B1), (8, B2), (8, B3), (16, Whole), (16, H1), (32, Whole)];
    Among((ty.bits(), part), table, unencodable!("a selector that does not suit the source's type"))
}

#[cfg(feature = "all-instructions")]
pub struct VideoImmediate(pub u32, pub IntType);

#[cfg(feature = "all-instructions")]
impl Value for VideoImmediate {
    fn code(self, max: u64) -> Code {
        match self.1 {
            IntType::U16 => Unsigned(self.0, WIDE_IMMEDIATE).code(max),
            IntType::S16 => Signed(self.0 as i32, WIDE_IMMEDIATE).code(max),
            _ => Err(unencodable!("an immediate whose type is not 16 bits wide")),
        }
    }
}

pub const CACHE_POLICY: Failure = unencodable!("a cache policy that this access lacks");

pub fn store_policy(cache: Cache) -> Among<Cache> {
    use Cache::{Default, Global, Streaming, WriteThrough};
    Among(cache, &[Default, Global, Streaming, WriteThrough], CACHE_POLICY)
}

pub const ATOMIC_TYPE: Failure = unencodable!("an atomic type that this form lacks");

/// Gives each value of an enum the code that all chips have for it.
macro_rules! codes {
    ($($type:ident $fault:literal { $($value:ident = $code:literal),* $(,)? })*) => {$(
        impl Value for $type {
            #[inline]
            fn code(self, max: u64) -> Code {
                within(match self { $(Self::$value => $code),* }, max, unencodable!($fault))
            }
        }
    )*};
}

codes! {
    Round "this rounding" { Nearest = 0, Down = 1, Up = 2, Zero = 3 }
    IntRound "this rounding" { Nearest = 0, Floor = 1, Ceil = 2, Trunc = 3 }
    Denormals "`.FMZ`" { Keep = 0, Flush = 1, FlushZeroWins = 2 }
    Scale "this scale" { One = 0, Div2 = 1, Div4 = 2, Div8 = 3, Mul8 = 4, Mul4 = 5, Mul2 = 6 }
    FloatCompare "this comparison" {
        False = 0, Lt = 1, Eq = 2, Le = 3, Gt = 4, Ne = 5, Ge = 6, Num = 7,
        Nan = 8, Ltu = 9, Equ = 10, Leu = 11, Gtu = 12, Neu = 13, Geu = 14, True = 15,
    }
    IntCompare "this comparison" {
        False = 0, Lt = 1, Eq = 2, Le = 3, Gt = 4, Ne = 5, Ge = 6, True = 7,
    }
    Condition "this condition" {
        False = 0, Lt = 1, Eq = 2, Le = 3, Gt = 4, Ne = 5, Ge = 6, Num = 7,
        Nan = 8, Ltu = 9, Equ = 10, Leu = 11, Gtu = 12, Neu = 13, Geu = 14, True = 15,
        NoOverflow = 16, Lower = 17, NoSign = 18, LowerOrSame = 19,
        Higher = 20, Sign = 21, HigherOrSame = 22, Overflow = 23,
        CsmTa = 24, CsmTr = 25, CsmMx = 26, FcsmTa = 27, FcsmTr = 28, FcsmMx = 29,
        Rle = 30, Rgt = 31,
    }
    BoolOp "this combination" { And = 0, Or = 1, Xor = 2 }
    LogicOp "this logic operation" { And = 0, Or = 1, Xor = 2, PassB = 3 }
    ResultTest "this test" { False = 0, True = 1, Zero = 2, NonZero = 3 }
    MufuFunction "a function that this chip lacks" {
        Cos = 0, Sin = 1, Ex2 = 2, Lg2 = 3, Rcp = 4, Rsq = 5, Rcp64H = 6, Rsq64H = 7, Sqrt = 8,
    }
    RangeReduction "this reduction" { SinCos = 0, Ex2 = 1 }
    SwizzleOp "this lane operation" { Add = 0, BMinusA = 1, AMinusB = 2, MoveB = 3 }
    MinMaxStep "this step" { Whole = 0, Low = 1, Middle = 2, High = 3 }
    AddShift "this shift" { None = 0, Right = 1, Left = 2 }
    XmadAddend "`.CBCC` beside a constant" {
        Whole = 0, Low = 1, High = 2, SignFixUp = 3, PlusShiftedB = 4,
    }
    FunnelType "this type" { U32 = 0, U64 = 2, S64 = 3 }
    PermuteMode "this mode" {
        Index = 0, Forward4 = 1, Backward4 = 2, Replicate8 = 3,
        ClampLeft = 4, ClampRight = 5, Replicate16 = 6,
    }
    VoteMode "this vote" { All = 0, Any = 1, Equal = 2 }
    ShuffleMode "this shuffle" { Index = 0, Up = 1, Down = 2, Butterfly = 3 }
    VideoMerge "this merge" {
        High16 = 0, Low16 = 1, Byte0 = 2, Byte2 = 3, Add = 4, Min = 5, Max = 6, None = 7,
    }
    VideoScale "this scale" { None = 0, Right7 = 1, Right15 = 2 }
    Size "an access of this size" { U8 = 0, S8 = 1, U16 = 2, S16 = 3, B32 = 4, B64 = 5, B128 = 6 }
    ConstIndexing "this indexing" { Offset = 0, Linear = 1, Segmented = 2, SegmentedLinear = 3 }
    AtomicOp "an atomic operation that this form lacks" {
        Add = 0, Min = 1, Max = 2, Inc = 3, Dec = 4, And = 5, Or = 6, Xor = 7,
        Exchange = 8, CompareSwap = 9,
    }
    AtomicType "an atomic type that this form lacks" {
        U32 = 0, S32 = 1, U64 = 2, F32 = 3, F16x2 = 4, S64 = 5,
    }
    BarrierMode "this barrier" { Sync = 0, Arrive = 1, Count = 0x02, All = 0x0a, Any = 0x12 }
    QuadSource "these lanes" {
        Lane0 = 0, Lane1 = 1, Lane2 = 2, Lane3 = 3, Horizontal = 4, Vertical = 5,
    }
    TexPhase "this phase" { None = 0, Independent = 1, Last = 2 }
    SurfaceLayout "this layout" { Described = 0, Pitch = 1, Block = 2 }
    CacheOp "this cache operation" {
        PrefetchL1 = 1, PrefetchL15 = 2, PrefetchL2 = 3, WriteBack = 4,
        Invalidate = 5, InvalidateAll = 6, Reset = 7,
    }
    CacheKind "this cache" { Data = 0, Uniform = 1, Constant = 2, Instruction = 3 }
    Interpolation "this interpolation" { Pass = 0, Multiply = 1, Constant = 2, ShadeModel = 3 }
    SampleAt "this sample position" { Default = 0, Centroid = 1, Offset = 2 }
    PixelInfo "this query" {
        SampleCount = 0, CoverageMask = 1, Covered = 2, Offset = 3,
        CentroidOffset = 4, SampleIndex = 5,
    }
    OutMode "this output mode" { Emit = 1, Cut = 2, EmitThenCut = 3 }
    StageBuffer "this buffer" { Map = 0, Patch = 1, Primitive = 2, Attribute = 3 }
    Breakpoint "this kind of breakpoint" {
        DrainIllegal = 0, Call = 1, Pause = 2, Trap = 3, Interrupt = 4, Drain = 5,
    }
    TexDim "this dimension" {
        D1 = 0, Array1D = 1, D2 = 2, Array2D = 3, D3 = 4, Cube = 6, ArrayCube = 7,
    }
    Lod "this level mode" {
        Auto = 0, Zero = 1, Bias = 2, Level = 3, BiasAverage = 6, LevelAverage = 7,
    }
    Component "this component" { R = 0, G = 1, B = 2, A = 3 }
    GatherOffsets "these offsets" { None = 0, One = 1, Four = 2 }
    TexQuery "this query" {
        Dimension = 1, TextureType = 2, SamplePosition = 5,
        Filter = 16, Lod = 18, Wrap = 20, BorderColor = 22,
    }
    SurfaceDim "this dimension" { D1 = 0, Buffer = 1, Array1D = 2, D2 = 3, Array2D = 4, D3 = 5 }
    SurfaceClamp "this clamp" { Ignore = 0, Nearest = 1, Trap = 2 }
}

/// A fetch has no derivatives, so its level is zero or given.
pub fn fetch_level(lod: Lod) -> Among<Lod> {
    Among(lod, &[Lod::Zero, Lod::Level], unencodable!("a fetch that is neither `.LZ` nor `.LL`"))
}

pub fn word_count(words: u8) -> Among<u8> {
    Among(words, &[1, 2, 3, 4], unencodable!("an access of this size"))
}
