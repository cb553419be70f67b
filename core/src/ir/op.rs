//! The table of operations.

#[cfg(feature = "narrow-types")]
use super::Lanes;
use super::{
    AtomicOp, Axis, Cache, Comparison, Detail, ImageOp, Location, Nan, Number, RegionId, Rounding,
    Scope, Sign, Texture, Type, Vote,
};
use crate::interface::{Attribute, Interpolation, ResourceId, Shape, SystemValue};

/// The bytes in an array or a table. With three bytes of its own, it keeps an [`Op`] within one register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Size([u8; 3]);

impl Size {
    /// The most whole words that fit. It is past every limit, so the error will name one.
    const MOST: u32 = (1 << 24) - Type::B32.bytes();

    pub fn new(bytes: u32) -> Self {
        let [_, rest @ ..] = bytes.min(Self::MOST).to_be_bytes();
        Self(rest)
    }

    pub const fn get(self) -> u32 {
        let [high, middle, low] = self.0;
        u32::from_be_bytes([0, high, middle, low])
    }
}

const _: () = assert!(size_of::<Op>() == size_of::<u64>());

/// An operation. Its operands are given in brackets. Arithmetic works on 32 or 64 bits, and
/// the evaluator defines it exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// All constants come first in a body, which has their bits.
    Const,

    /// `[a, b]`
    FAdd,
    /// `[a, b]`
    FMul,
    /// `[a, b]`, in 32 bits only: +0 if either is zero, even if the other is infinite or a NaN.
    #[cfg_attr(
        not(any(feature = "high-level", feature = "register-machine", feature = "text")),
        expect(dead_code, reason = "only `pow` makes it")
    )]
    FMulZeroWins,
    /// `[a, b, c]`: a * b + c, rounded once.
    FFma,
    /// `[a, b]`
    FDiv,
    /// `[a]`: changes only the sign bit, as `FAbs` does.
    FNeg,
    FAbs,
    /// `[a]`: clamps to 0..1, and NaN to 0.
    FSat,
    /// `[a, b]`: a NaN gives the other operand, and -0 is below +0.
    FMin,
    FMax,
    /// `[a]`: to a whole number.
    FRound(Rounding),
    /// `[a]`. In 32 bits this and the next six are approximate, and flush denormals.
    FRcp,
    FRsq,
    FSqrt,
    /// `[a]`. This and the next three exist in 32 bits only.
    FExp2,
    FLog2,
    FSin,
    FCos,
    /// `[a]`: as `FSin` and `FCos`, of an angle in whole turns.
    #[cfg(any(feature = "any-terascale", feature = "text"))]
    FSinTurns,
    #[cfg(any(feature = "any-terascale", feature = "text"))]
    FCosTurns,
    /// `[x, y, z]`: one component of a direction after it is projected onto its cube face, with the
    /// rounding of hardware that takes face coordinates from 1 to 2.
    #[cfg(any(feature = "any-terascale", feature = "text"))]
    CubeSnap(u8),
    /// `[a, b]`
    FCmp(Comparison, Nan),
    /// `[a, b]`. This and the next two work on words that hold two halves each, and keep denormals.
    #[cfg(feature = "narrow-types")]
    #[cfg_attr(
        not(any(feature = "any-nvidia", feature = "text")),
        expect(dead_code, reason = "only Maxwell has it")
    )]
    HAdd(Lanes, Lanes),
    #[cfg(feature = "narrow-types")]
    #[cfg_attr(
        not(any(feature = "any-nvidia", feature = "text")),
        expect(dead_code, reason = "only Maxwell has it")
    )]
    HMul(Lanes, Lanes),
    /// `[a, b, c]`: rounded once.
    #[cfg(feature = "narrow-types")]
    #[cfg_attr(
        not(any(feature = "any-nvidia", feature = "text")),
        expect(dead_code, reason = "only Maxwell has it")
    )]
    HFma(Lanes, Lanes, Lanes),

    /// `[a, b]`
    IAdd,
    /// `[a]`
    INeg,
    IAbs,
    /// `[a, b]`: the low half of the product.
    IMul,
    /// `[a, b]`: the high half of the product.
    IMulHigh(Sign),
    /// `[a, b]`: rounds towards zero. Dividing by zero gives any value.
    IDiv(Sign),
    /// `[a, b]`: has the sign of `a`.
    IRem(Sign),
    /// `[a, b]`
    IMin(Sign),
    IMax(Sign),
    /// `[a, b]`
    ICmp(Comparison, Sign),
    /// `[a, b]`. This and the next three also work on Booleans.
    And,
    Or,
    Xor,
    /// `[a]`
    Not,
    /// `[a, count]`: the count has 32 bits, and is taken modulo the width of `a`.
    Shl,
    Shr(Sign),
    /// `[a]`. This and the next four exist in 32 bits only.
    BitCount,
    BitReverse,
    /// `[a]`: the highest bit that is set or, if signed, differs from the sign; or -1.
    FindMsb(Sign),
    /// `[a, offset, count]`: only the low 8 bits of the offset and of the count matter.
    BitExtract(Sign),
    /// `[base, field, offset, count]`
    BitInsert,

    /// `[condition, if true, if false]`
    Select,
    /// `[a]`: to or from a float. A float saturates when it becomes an integer.
    Convert {
        from: Number,
        to: Number,
        rounding: Rounding,
    },
    /// `[low, high]`
    Pack,
    /// `[a]`: a half of 64 bits.
    Low,
    High,
    /// `[a]`: the low 8 or 16 bits of a word, as the result's type says.
    Narrow,
    /// `[a]`: 8 or 16 bits as a word, with zeros above them.
    Widen,
    /// `[vector]`
    Extract(u8),

    /// `[element]`: a handle.
    Resource(ResourceId),
    /// `[bits]`: a handle of a texture, sampler or image, from the 32 bits that a driver gave it.
    #[cfg_attr(
        not(any(feature = "high-level", feature = "tgsi", feature = "text")),
        expect(dead_code, reason = "Direct3D has none")
    )]
    Bindless,
    /// `[handle]`: the 32 bits that a driver gave a bound texture or image.
    #[cfg_attr(
        not(any(feature = "high-level", feature = "tgsi", feature = "text")),
        expect(dead_code, reason = "Direct3D has none")
    )]
    HandleBits,
    /// A handle of the workgroup's memory.
    Shared,
    /// A handle of a piece of private memory, which starts undefined. `id` tells the pieces apart.
    Array {
        id: u32,
        bytes: Size,
    },
    /// A handle of a piece of the shader's constant data.
    Table {
        start: u32,
        bytes: Size,
    },
    /// `[handle, byte offset]`: the two offsets add up to a multiple of the value's size. The sum
    /// wraps, except in a storage buffer, where it must not.
    Load {
        offset: u32,
        cache: Cache,
    },
    /// `[handle, byte offset, value]`
    Store {
        offset: u32,
        cache: Cache,
    },
    /// `[handle, byte offset, operand]`, then any comparand. Gives the old value.
    Atomic {
        offset: u32,
        op: AtomicOp,
    },
    /// `[handle]`: in bytes.
    BufferSize,
    /// See [`TextureArgs`](super::TextureArgs).
    Texture(Texture),
    /// See [`ImageOp`].
    Image {
        op: ImageOp,
        shape: Shape,
        cache: Cache,
    },

    System(SystemValue),
    /// `[vertex]`: the vertex is 0 where there is only one. A fragment shader gets the flat value.
    Input(Attribute),
    /// `[]`, or `[x, y]` at an offset. The fragment's position is `Linear`.
    Interpolate {
        attribute: Attribute,
        mode: Interpolation,
        at: Location,
    },
    /// `[sample]`: a float from 0 to 1.
    SamplePosition(Axis),
    /// `[value]`. A tessellation control shader writes its own vertex.
    Output(Attribute),
    /// `[vertex]`: in tessellation control shaders.
    ReadOutput(Attribute),
    /// Emits a vertex to a stream, and leaves the outputs undefined.
    Emit(u8),
    EndPrimitive(u8),

    /// `[a]`
    Derivative(Axis, Detail),
    /// `[condition]`
    Vote(Vote),
    /// `[condition]`: 64 bits, one for each lane.
    Ballot,
    /// `[word, lane]`: the word of another lane.
    #[cfg_attr(
        not(any(feature = "high-level", feature = "tgsi", feature = "text")),
        expect(dead_code, reason = "Direct3D has none")
    )]
    Shuffle,
    /// Waits for the workgroup or the patch, and orders their shared memory and outputs.
    Barrier,
    Fence(Scope),
    /// `[condition]`: discards the fragment, which runs on as a helper.
    Demote,

    /// `[condition]`. An `Else` and an `End` always follow.
    If(RegionId),
    Else(RegionId),
    /// A region that exists to be left early.
    Block(RegionId),
    /// Repeats until it is left. There is no `continue`: that is a break from a block inside.
    Loop(RegionId),
    End(RegionId),
    /// Goes past the end of an enclosing block or loop. `edge` counts that region's breaks.
    Break {
        region: RegionId,
        edge: u16,
    },
    /// Ends the invocation. Outputs matter only if the end of the body is reached instead.
    Halt,
    /// Follows a region that nothing leaves by its end.
    Unreachable,
    /// After `Loop`: `[on entry, from the end]`. After `End`: one operand for each way there, in
    /// program order; those are the breaks, and the arms or the block's end that can be reached.
    Phi,
}

/// What a pass may do with an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Depends on its operands alone and cannot fault: it may be merged, moved and speculated.
    Pure,
    /// Reads what never changes. It may be merged and moved, but could fault if speculated.
    ReadsConstant,
    /// Depends on which lanes run it, so it is never moved or merged across control flow.
    Convergent,
    /// Reads what may change.
    Reads,
    /// Must happen, once and in order.
    Writes,
    Control,
}

impl Op {
    #[cfg(any(feature = "high-level", feature = "register-machine", feature = "build"))]
    pub fn array(id: u32, bytes: u32) -> Self {
        Self::Array { id, bytes: Size::new(bytes) }
    }

    pub fn table(start: u32, bytes: u32) -> Self {
        Self::Table { start, bytes: Size::new(bytes) }
    }

    #[inline]
    pub const fn effect(self) -> Effect {
        match self {
            Self::Load { cache: Cache::Constant, .. } => Effect::ReadsConstant,
            Self::Load { cache: Cache::Volatile, .. }
            | Self::Image {
                op: ImageOp::Load | ImageOp::LoadPacked, cache: Cache::Volatile, ..
            }
            | Self::Image { op: ImageOp::Store | ImageOp::Atomic(_), .. }
            | Self::System(SystemValue::Clock)
            | Self::Store { .. }
            | Self::Atomic { .. }
            | Self::Output(_)
            | Self::Emit(_)
            | Self::EndPrimitive(_)
            | Self::Barrier
            | Self::Fence(_)
            | Self::Demote => Effect::Writes,
            Self::Load { .. }
            | Self::Image { op: ImageOp::Load | ImageOp::LoadPacked, .. }
            | Self::System(SystemValue::Helper)
            | Self::ReadOutput(_) => Effect::Reads,
            Self::Texture(texture) if texture.needs_derivatives() => Effect::Convergent,
            Self::Derivative(..) | Self::Vote(_) | Self::Ballot | Self::Shuffle => {
                Effect::Convergent
            }
            Self::Texture(_) | Self::Image { .. } | Self::BufferSize | Self::Input(_) => {
                Effect::ReadsConstant
            }
            Self::If(_)
            | Self::Else(_)
            | Self::Block(_)
            | Self::Loop(_)
            | Self::End(_)
            | Self::Break { .. }
            | Self::Halt
            | Self::Unreachable
            | Self::Phi => Effect::Control,
            _ => Effect::Pure,
        }
    }

    /// Whether what follows it in its arm cannot be reached.
    pub const fn is_terminator(self) -> bool {
        matches!(self, Self::Break { .. } | Self::Halt | Self::Unreachable)
    }

    /// Whether it is arithmetic on float operands.
    pub const fn reads_floats(self) -> bool {
        match self {
            Self::Convert { from, .. } => from.is_float(),
            Self::FAdd | Self::FMul | Self::FFma | Self::FDiv | Self::FNeg | Self::FAbs => true,
            Self::FSat | Self::FMin | Self::FMax | Self::FRound(_) | Self::FCmp(..) => true,
            Self::FRcp | Self::FRsq | Self::FSqrt | Self::FExp2 | Self::FLog2 => true,
            Self::FMulZeroWins | Self::FSin | Self::FCos | Self::Derivative(..) => true,
            #[cfg(any(feature = "any-terascale", feature = "text"))]
            Self::FSinTurns | Self::FCosTurns | Self::CubeSnap(_) => true,
            _ => false,
        }
    }

    /// Whether its first two operands can be exchanged.
    pub const fn is_commutative(self) -> bool {
        matches!(
            self,
            Self::FAdd
                | Self::FMul
                | Self::FFma
                | Self::FMin
                | Self::FMax
                | Self::IAdd
                | Self::IMul
                | Self::IMulHigh(_)
                | Self::IMin(_)
                | Self::IMax(_)
                | Self::And
                | Self::Or
                | Self::Xor
        )
    }

    /// The result's type, given that of operand `n`. Only a constant's, a load's and `Narrow`'s may differ.
    pub fn result_type(self, operand: impl Fn(usize) -> Type) -> Type {
        match self {
            Self::FAdd
            | Self::FMul
            | Self::FFma
            | Self::FDiv
            | Self::FNeg
            | Self::FAbs
            | Self::FSat
            | Self::FMin
            | Self::FMax
            | Self::FRound(_)
            | Self::FRcp
            | Self::FRsq
            | Self::FSqrt
            | Self::IAdd
            | Self::INeg
            | Self::IAbs
            | Self::IMul
            | Self::IMulHigh(_)
            | Self::IDiv(_)
            | Self::IRem(_)
            | Self::IMin(_)
            | Self::IMax(_)
            | Self::And
            | Self::Or
            | Self::Xor
            | Self::Not
            | Self::Shl
            | Self::Shr(_)
            | Self::Phi => operand(0),
            Self::Select | Self::Atomic { .. } => operand(2),
            Self::Convert { to, .. } => to.ty(),
            Self::FCmp(..)
            | Self::ICmp(..)
            | Self::Vote(_)
            | Self::System(SystemValue::FrontFacing | SystemValue::Helper) => Type::Bool,
            Self::Pack | Self::Ballot | Self::System(SystemValue::Clock) => Type::B64,
            Self::Resource(_)
            | Self::Bindless
            | Self::Shared
            | Self::Array { .. }
            | Self::Table { .. } => Type::Handle,
            Self::Texture(_)
            | Self::Image { op: ImageOp::Load | ImageOp::LoadPacked | ImageOp::Size, .. } => {
                Type::Vector
            }
            Self::Image { op: ImageOp::Store, .. }
            | Self::Store { .. }
            | Self::Output(_)
            | Self::Emit(_)
            | Self::EndPrimitive(_)
            | Self::Barrier
            | Self::Fence(_)
            | Self::Demote
            | Self::If(_)
            | Self::Else(_)
            | Self::Block(_)
            | Self::Loop(_)
            | Self::End(_)
            | Self::Break { .. }
            | Self::Halt
            | Self::Unreachable => Type::Void,
            _ => Type::B32,
        }
    }
}

#[test]
fn a_size_that_does_not_fit_stays_huge_and_whole() {
    assert_eq!(Size::new(0x12_3457).get(), 0x12_3457);
    for bytes in [1 << 24, (1 << 24) + 4, u32::MAX] {
        assert_eq!(Size::new(bytes).get(), 0xff_fffc);
    }
}
