//! The operations that have a name in the public interface.

use crate::interface::SystemValue;
use crate::ir::{self, AtomicOp, Axis, Cache, Detail, Type};

/// An operation, with its operands in brackets. Comparisons give Booleans.
/// [`Builder::spelled_op`](super::Builder::spelled_op) reaches the rarer ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "arbitrary", derive(arbitrary::Arbitrary))]
#[non_exhaustive]
pub enum Op {
    /// `[a, b]`. Float operations take floats or doubles.
    FAdd,
    /// `[a, b]`
    FMul,
    /// `[a, b, c]`: a * b + c, rounded once.
    FFma,
    /// `[a, b]`
    FDiv,
    /// `[a]`
    FNeg,
    /// `[a]`
    FAbs,
    /// `[a]`: clamps to 0..1, and a NaN to 0.
    FSat,
    /// `[a, b]`: a NaN gives the other operand.
    FMin,
    /// `[a, b]`: a NaN gives the other operand.
    FMax,
    /// `[a]`
    FFloor,
    /// `[a]`
    FCeil,
    /// `[a]`
    FTrunc,
    /// `[a]`
    FRoundEven,
    /// `[a]`: about 1 / a.
    FRcp,
    /// `[a]`: about 1 / sqrt(a).
    FRsq,
    /// `[a]`: approximate.
    FSqrt,
    /// `[a]`: approximate, and of 32 bits.
    FExp2,
    /// `[a]`: approximate, and of 32 bits.
    FLog2,
    /// `[radians]`: approximate, and of 32 bits.
    FSin,
    /// `[radians]`: approximate, and of 32 bits.
    FCos,
    /// `[a, b]`: false for a NaN.
    FEq,
    /// `[a, b]`: true for a NaN.
    FNe,
    /// `[a, b]`: false for a NaN.
    FLt,
    /// `[a, b]`: false for a NaN.
    FLe,
    /// `[a, b]`. Integer operations take 32 or 64 bits, and wrap.
    IAdd,
    /// `[a]`
    INeg,
    /// `[a]`
    IAbs,
    /// `[a, b]`: the low half of the product.
    IMul,
    /// `[a, b]`: dividing by 0 gives any value.
    UDiv,
    /// `[a, b]`: rounds towards zero.
    SDiv,
    /// `[a, b]`
    URem,
    /// `[a, b]`: has the sign of a.
    SRem,
    /// `[a, b]`
    UMin,
    /// `[a, b]`
    SMin,
    /// `[a, b]`
    UMax,
    /// `[a, b]`
    SMax,
    /// `[a, b]`
    IEq,
    /// `[a, b]`
    INe,
    /// `[a, b]`
    ULt,
    /// `[a, b]`
    SLt,
    /// `[a, b]`
    ULe,
    /// `[a, b]`
    SLe,
    /// `[a, b]`: of integers or Booleans.
    And,
    /// `[a, b]`: of integers or Booleans.
    Or,
    /// `[a, b]`: of integers or Booleans.
    Xor,
    /// `[a]`: of an integer or a Boolean.
    Not,
    /// `[a, count]`: the count has 32 bits, and is taken modulo the width of a.
    Shl,
    /// `[a, count]`: shifts zeros in.
    UShr,
    /// `[a, count]`: shifts the sign in.
    SShr,
    /// `[condition, if true, if false]`
    Select,
    /// `[a]`: rounds towards zero, and saturates.
    FloatToUnsigned,
    /// `[a]`: rounds towards zero, and saturates.
    FloatToSigned,
    /// `[a]`
    UnsignedToFloat,
    /// `[a]`
    SignedToFloat,
    /// `[a]`
    FloatToDouble,
    /// `[a]`
    DoubleToFloat,
    /// `[low, high]`: 64 bits from two words.
    Pack,
    /// `[a]`: the low word of 64 bits.
    Low,
    /// `[a]`: the high word of 64 bits.
    High,
    /// `[memory, byte offset]`: a word. Offsets are multiples of the size, and are not checked
    /// against the memory's end.
    Load,
    /// `[memory, byte offset]`: 64 bits.
    Load64,
    /// `[memory, byte offset, value]`
    Store,
    /// `[memory, byte offset, addend]`: gives the old value.
    AtomicAdd,
    /// `[]`: waits for the workgroup, and orders its shared memory.
    Barrier,
    /// `[a]`: across the first row of the quad.
    DerivativeX,
    /// `[a]`: down the first column of the quad.
    DerivativeY,
    /// `[condition]`: the fragment writes nothing more, and runs on for its neighbours'
    /// derivatives.
    Discard,
    /// `[]`: leaves a geometry shader's outputs undefined.
    EmitVertex,
    /// `[]`
    EndPrimitive,
    /// `[]`: includes the base vertex.
    VertexIndex,
    /// `[]`: counts from 0 in each draw.
    InstanceId,
    /// `[]`: a Boolean.
    FrontFacing,
    /// `[]`: the invocation's place in its workgroup.
    LocalIdX,
    /// `[]`
    LocalIdY,
    /// `[]`
    LocalIdZ,
    /// `[]`: the workgroup's place in the dispatch.
    WorkgroupIdX,
    /// `[]`
    WorkgroupIdY,
    /// `[]`
    WorkgroupIdZ,
}

impl Op {
    /// The IR's operation, and its type if the operands do not give that.
    pub(super) fn meaning(self, is_memory_writable: bool) -> (ir::Op, Option<Type>) {
        use ir::Comparison::{Eq, Le, Lt, Ne};
        use ir::Nan::{Fails, Passes};
        use ir::Number::{F32, F64, S32, U32};
        use ir::Op::*;
        use ir::Rounding::{Down, Nearest, Up, Zero};
        use ir::Sign::{Signed, Unsigned};
        let convert = |from, to, rounding| Convert { from, to, rounding };
        let cache = if is_memory_writable { Cache::Cached } else { Cache::Constant };
        let op = match self {
            Self::FAdd => FAdd,
            Self::FMul => FMul,
            Self::FFma => FFma,
            Self::FDiv => FDiv,
            Self::FNeg => FNeg,
            Self::FAbs => FAbs,
            Self::FSat => FSat,
            Self::FMin => FMin,
            Self::FMax => FMax,
            Self::FFloor => FRound(Down),
            Self::FCeil => FRound(Up),
            Self::FTrunc => FRound(Zero),
            Self::FRoundEven => FRound(Nearest),
            Self::FRcp => FRcp,
            Self::FRsq => FRsq,
            Self::FSqrt => FSqrt,
            Self::FExp2 => FExp2,
            Self::FLog2 => FLog2,
            Self::FSin => FSin,
            Self::FCos => FCos,
            Self::FEq => FCmp(Eq, Fails),
            Self::FNe => FCmp(Ne, Passes),
            Self::FLt => FCmp(Lt, Fails),
            Self::FLe => FCmp(Le, Fails),
            Self::IAdd => IAdd,
            Self::INeg => INeg,
            Self::IAbs => IAbs,
            Self::IMul => IMul,
            Self::UDiv => IDiv(Unsigned),
            Self::SDiv => IDiv(Signed),
            Self::URem => IRem(Unsigned),
            Self::SRem => IRem(Signed),
            Self::UMin => IMin(Unsigned),
            Self::SMin => IMin(Signed),
            Self::UMax => IMax(Unsigned),
            Self::SMax => IMax(Signed),
            Self::IEq => ICmp(Eq, Unsigned),
            Self::INe => ICmp(Ne, Unsigned),
            Self::ULt => ICmp(Lt, Unsigned),
            Self::SLt => ICmp(Lt, Signed),
            Self::ULe => ICmp(Le, Unsigned),
            Self::SLe => ICmp(Le, Signed),
            Self::And => And,
            Self::Or => Or,
            Self::Xor => Xor,
            Self::Not => Not,
            Self::Shl => Shl,
            Self::UShr => Shr(Unsigned),
            Self::SShr => Shr(Signed),
            Self::Select => Select,
            Self::FloatToUnsigned => convert(F32, U32, Zero),
            Self::FloatToSigned => convert(F32, S32, Zero),
            Self::UnsignedToFloat => convert(U32, F32, Nearest),
            Self::SignedToFloat => convert(S32, F32, Nearest),
            Self::FloatToDouble => convert(F32, F64, Nearest),
            Self::DoubleToFloat => convert(F64, F32, Nearest),
            Self::Pack => Pack,
            Self::Low => Low,
            Self::High => High,
            Self::Load => Load { offset: 0, cache },
            Self::Load64 => Load { offset: 0, cache },
            Self::Store => Store { offset: 0, cache },
            Self::AtomicAdd => Atomic { offset: 0, op: AtomicOp::Add },
            Self::Barrier => Barrier,
            Self::DerivativeX => Derivative(Axis::X, Detail::Coarse),
            Self::DerivativeY => Derivative(Axis::Y, Detail::Coarse),
            Self::Discard => Demote,
            Self::EmitVertex => Emit(0),
            Self::EndPrimitive => EndPrimitive(0),
            Self::VertexIndex => System(SystemValue::VertexIndex),
            Self::InstanceId => System(SystemValue::InstanceId),
            Self::FrontFacing => System(SystemValue::FrontFacing),
            Self::LocalIdX => System(SystemValue::LocalIdX),
            Self::LocalIdY => System(SystemValue::LocalIdY),
            Self::LocalIdZ => System(SystemValue::LocalIdZ),
            Self::WorkgroupIdX => System(SystemValue::WorkgroupIdX),
            Self::WorkgroupIdY => System(SystemValue::WorkgroupIdY),
            Self::WorkgroupIdZ => System(SystemValue::WorkgroupIdZ),
        };
        (op, (self == Self::Load64).then_some(Type::B64))
    }
}
