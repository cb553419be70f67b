//! Modifiers in the order of their codes, where encodings agree on it.

use crate::chip::nvidia::*;

pub const ROUND: &[Round] = &[Round::Nearest, Round::Down, Round::Up, Round::Zero];
pub const INT_ROUND: &[IntRound] =
    &[IntRound::Nearest, IntRound::Floor, IntRound::Ceil, IntRound::Trunc];
pub const DENORMALS: &[Denormals] = &[Denormals::Keep, Denormals::Flush, Denormals::FlushZeroWins];
pub const BOOL_OP: &[BoolOp] = &[BoolOp::And, BoolOp::Or, BoolOp::Xor];
pub const LOGIC_OP: &[LogicOp] = &[LogicOp::And, LogicOp::Or, LogicOp::Xor, LogicOp::PassB];
pub const BYTES: &[Part] = &[Part::Whole, Part::B1, Part::B2, Part::B3];
pub const FLAGS: &[Flags] = &[Flags::Predicates, Flags::ConditionCode];
pub const RANGE_REDUCTION: &[RangeReduction] = &[RangeReduction::SinCos, RangeReduction::Ex2];
pub const VOTE_MODE: &[VoteMode] = &[VoteMode::All, VoteMode::Any, VoteMode::Equal];
pub const COMPONENT: &[Component] = &[Component::R, Component::G, Component::B, Component::A];
pub const GATHER_OFFSETS: &[GatherOffsets] =
    &[GatherOffsets::None, GatherOffsets::One, GatherOffsets::Four];
pub const SAMPLE_AT: &[SampleAt] = &[SampleAt::Default, SampleAt::Centroid, SampleAt::Offset];
pub const OUT_MODE: &[(u32, OutMode)] =
    &[(1, OutMode::Emit), (2, OutMode::Cut), (3, OutMode::EmitThenCut)];
pub const FLOAT_TYPE: &[(u32, FloatType)] =
    &[(1, FloatType::F16), (2, FloatType::F32), (3, FloatType::F64)];
pub const STORE_CACHE: &[Cache] =
    &[Cache::Default, Cache::Global, Cache::Streaming, Cache::WriteThrough];

/// Before Maxwell.
pub const EARLY_LOAD_CACHE: &[Cache] =
    &[Cache::Default, Cache::Global, Cache::Streaming, Cache::Volatile];
pub const CACHE_KIND: &[CacheKind] =
    &[CacheKind::Data, CacheKind::Uniform, CacheKind::Constant, CacheKind::Instruction];
pub const MEMORY_SCOPE: &[MemoryScope] =
    &[MemoryScope::Block, MemoryScope::Device, MemoryScope::System, MemoryScope::Channel];
pub const CAS_TYPE: &[AtomicType] = &[AtomicType::U32, AtomicType::U64];
pub const FETCH_LOD: &[Lod] = &[Lod::Zero, Lod::Level];
pub const TEX_PHASE: &[TexPhase] = &[TexPhase::None, TexPhase::Independent, TexPhase::Last];
pub const VIDEO_SCALE: &[VideoScale] = &[VideoScale::None, VideoScale::Right7, VideoScale::Right15];
pub const SURFACE_TYPE: &[IntType] = &[IntType::U32, IntType::S32, IntType::U8, IntType::S8];
pub const GLOBAL_CLAMP: &[(u32, SurfaceClamp)] =
    &[(0, SurfaceClamp::Ignore), (1, SurfaceClamp::Trap), (3, SurfaceClamp::Nearest)];
pub const FUNNEL_TYPE: &[(u32, FunnelType)] =
    &[(0, FunnelType::U32), (2, FunnelType::U64), (3, FunnelType::S64)];

pub const ATOMIC_TYPE: &[AtomicType] = {
    use AtomicType::*;
    &[U32, S32, U64, F32, F16x2, S64]
};

pub const CACHE_OP: &[(u32, CacheOp)] = {
    use CacheOp::*;
    &[
        (1, PrefetchL1),
        (2, PrefetchL15),
        (3, PrefetchL2),
        (4, WriteBack),
        (5, Invalidate),
        (6, InvalidateAll),
        (7, Reset),
    ]
};

pub const INTERPOLATION: &[Interpolation] = {
    use Interpolation::*;
    &[Pass, Multiply, Constant, ShadeModel]
};

pub const QUAD_SOURCE: &[QuadSource] = {
    use QuadSource::*;
    &[Lane0, Lane1, Lane2, Lane3, Horizontal, Vertical]
};

pub const BREAKPOINT: &[Breakpoint] = {
    use Breakpoint::*;
    &[DrainIllegal, Call, Pause, Trap, Interrupt, Drain]
};

pub const TEX_QUERY: &[(u32, TexQuery)] = {
    use TexQuery::*;
    &[
        (1, Dimension),
        (2, TextureType),
        (5, SamplePosition),
        (16, Filter),
        (18, Lod),
        (20, Wrap),
        (22, BorderColor),
    ]
};

pub const SCALE: &[Scale] = {
    use Scale::*;
    &[One, Div2, Div4, Div8, Mul8, Mul4, Mul2]
};

pub const FLOAT_COMPARE: &[FloatCompare] = {
    use FloatCompare::*;
    &[False, Lt, Eq, Le, Gt, Ne, Ge, Num, Nan, Ltu, Equ, Leu, Gtu, Neu, Geu, True]
};

pub const INT_COMPARE: &[IntCompare] = {
    use IntCompare::*;
    &[False, Lt, Eq, Le, Gt, Ne, Ge, True]
};

#[rustfmt::skip]
pub const CONDITION: &[Condition] = {
    use Condition::*;
    &[
        False, Lt, Eq, Le, Gt, Ne, Ge, Num, Nan, Ltu, Equ, Leu, Gtu, Neu, Geu, True,
        NoOverflow, Lower, NoSign, LowerOrSame, Higher, Sign, HigherOrSame, Overflow,
        CsmTa, CsmTr, CsmMx, FcsmTa, FcsmTr, FcsmMx, Rle, Rgt,
    ]
};

pub const MUFU_FUNCTION: &[MufuFunction] = {
    use MufuFunction::*;
    &[Cos, Sin, Ex2, Lg2, Rcp, Rsq, Rcp64H, Rsq64H, Sqrt]
};

pub const SWIZZLE_OP: &[SwizzleOp] = {
    use SwizzleOp::*;
    &[Add, BMinusA, AMinusB, MoveB]
};

pub const MIN_MAX_STEP: &[MinMaxStep] = {
    use MinMaxStep::*;
    &[Whole, Low, Middle, High]
};

pub const PERMUTE_MODE: &[PermuteMode] = {
    use PermuteMode::*;
    &[Index, Forward4, Backward4, Replicate8, ClampLeft, ClampRight, Replicate16]
};

pub const SHUFFLE_MODE: &[ShuffleMode] = {
    use ShuffleMode::*;
    &[Index, Up, Down, Butterfly]
};

pub const VIDEO_MERGE: &[VideoMerge] = {
    use VideoMerge::*;
    &[High16, Low16, Byte0, Byte2, Add, Min, Max, None]
};

pub const SIZE: &[Size] = {
    use Size::*;
    &[U8, S8, U16, S16, B32, B64, B128]
};

pub const CONST_INDEXING: &[ConstIndexing] = {
    use ConstIndexing::*;
    &[Offset, Linear, Segmented, SegmentedLinear]
};

pub const ATOMIC_OP: &[AtomicOp] = {
    use AtomicOp::*;
    &[Add, Min, Max, Inc, Dec, And, Or, Xor, Exchange]
};

pub const PIXEL_INFO: &[PixelInfo] = {
    use PixelInfo::*;
    &[SampleCount, CoverageMask, Covered, Offset, CentroidOffset, SampleIndex]
};

/// The array flag is the low bit.
pub const TEX_DIM: &[(u32, TexDim)] = {
    use TexDim::*;
    &[(0, D1), (1, Array1D), (2, D2), (3, Array2D), (4, D3), (6, Cube), (7, ArrayCube)]
};

pub const LOD: &[(u32, Lod)] = {
    use Lod::*;
    &[(0, Auto), (1, Zero), (2, Bias), (3, Level), (6, BiasAverage), (7, LevelAverage)]
};

/// Integer types by size code.
pub const fn int_types(signed: bool) -> &'static [IntType] {
    use IntType::*;
    if signed { &[S8, S16, S32, S64] } else { &[U8, U16, U32, U64] }
}

/// A video operand's type and part, by selector code.
pub fn video_operand(selector: u32, signed: bool) -> Option<(IntType, Part)> {
    let (size, part) = match selector {
        0..4 => (0, BYTES[selector as usize]),
        4 => (1, Part::Whole),
        5 => (1, Part::H1),
        6 => (2, Part::Whole),
        _ => return None,
    };
    Some((int_types(signed)[size], part))
}

/// `SUCLAMP`'s layout and element size, by mode code.
pub fn clamp_mode(code: u8) -> Option<(SurfaceLayout, u8)> {
    const SIZES: u8 = 5;
    let layouts = [SurfaceLayout::Described, SurfaceLayout::Pitch, SurfaceLayout::Block];
    Some((*layouts.get(usize::from(code / SIZES))?, code % SIZES))
}
