//! The checks and small tables that several layouts share.

use super::codes::*;
use super::word::{Kind, Pieces, Source, Value, Word};
use crate::chip::nvidia::*;
use crate::error::{Failure, unencodable};

pub const SLOT: Failure = unencodable!("a texture or surface slot out of range");
pub const BINDING: Failure = unencodable!("a kind of texture binding that this form lacks");
pub const QUERY_DIMENSION: Failure = unencodable!("a dimension in a query");
pub const BARRIER: Failure = unencodable!("a barrier out of range");
pub const UNIFORM_SPACE: Failure = unencodable!("`.U` in this space, on this chip");
pub const GLOBAL_SPACE: Failure =
    unencodable!("`LDG` or `STG` before Maxwell, where `LD` and `ST` serve");
pub const ATOMIC_SPACE: Failure = unencodable!("an atomic in a space that has none");
pub const OUTPUT_STORE: Failure = unencodable!("`.O` on a store");
#[cfg(feature = "all-instructions")]
pub const AL2P_MODIFIER: Failure = unencodable!("a modifier that `AL2P` lacks");
#[cfg(feature = "all-instructions")]
pub const VIDEO_MODIFIER: Failure = unencodable!("a modifier that this video operation lacks");
pub const NO_WIDE_ADDRESS: Failure = unencodable!("a 64-bit address in local or shared memory");

/// `TXA` has no field for a dimension, and cannot take a handle.
#[cfg(feature = "all-instructions")]
pub fn is_plain_and_bound(w: &mut Word, texture: Texture) {
    let is_indirect =
        matches!(texture.binding, Binding::Bindless | Binding::Units { indexed: true, .. });
    w.require(!is_indirect, BINDING);
    w.require(texture.dim == TexDim::D2, unencodable!("a dimension in `TXA`"));
}

#[cfg(feature = "all-instructions")]
pub fn invalidates_all_alone(w: &mut Word, op: CacheOp, offset: i32) {
    let addressed = w.reg(Source::A) != Reg::ZERO || offset != 0;
    w.require(
        op != CacheOp::InvalidateAll || !addressed,
        unencodable!("an address beside `.IVALL`"),
    );
}

pub fn float_kind(ty: FloatType) -> Kind {
    if ty == FloatType::F16 { Kind::Half } else { Kind::Float }
}

/// Which half of its register a conversion's source is, if its type has the choice.
pub fn half_of(w: &mut Word, ty: FloatType) -> impl Value + use<> {
    high_half(if ty == FloatType::F16 { w.part(Source::A) } else { Part::Whole })
}

/// The direction of an `F2F`'s rounding, and whether it is to a whole number.
pub fn kepler_rounding(
    w: &mut Word,
    rounding: FloatRounding,
    to: FloatType,
    from: FloatType,
) -> (Pieces, bool) {
    match rounding {
        FloatRounding::Integer(round) if to == from => (w.code(2, round), true),
        #[cfg(feature = "all-instructions")]
        FloatRounding::Pass if to == from => (w.code(2, Round::Down), false),
        FloatRounding::Precision(round) if round == Round::Nearest || to != from => {
            (w.code(2, round), false)
        }
        _ => w.instead(
            (Pieces::ZERO, false),
            unencodable!("a rounding that does not suit the types"),
        ),
    }
}

pub fn suits_its_space(w: &mut Word, Access { space, cache, wide, .. }: Access) {
    w.require(!wide || matches!(space, Space::Generic | Space::Global), NO_WIDE_ADDRESS);
    w.require(space != Space::Shared || cache == Cache::Default, CACHE_POLICY);
}

/// A load that all lanes share is a size of its own, of 128 bits.
pub struct LoadSize {
    pub size: Size,
    pub uniform: bool,
}

impl Value for LoadSize {
    fn code(self, max: u64) -> Result<u64, Failure> {
        const UNIFORM_128: u64 = 7;
        match (self.uniform, self.size) {
            (false, size) => size.code(max),
            (true, Size::B128) => Ok(UNIFORM_128),
            (true, _) => Err(unencodable!("`.U` at this size")),
        }
    }
}

pub fn kepler_load_policy(cache: Cache) -> Among<Cache> {
    use Cache::{Default, Global, Streaming, Volatile};
    Among(cache, &[Default, Global, Streaming, Volatile], CACHE_POLICY)
}

pub fn kepler_scope(scope: MemoryScope) -> Among<MemoryScope> {
    use MemoryScope::{Block, Device, System};
    Among(scope, &[Block, Device, System], unencodable!("this scope before Maxwell"))
}

pub fn swap_type(ty: AtomicType) -> Among<AtomicType> {
    Among(ty, &[AtomicType::U32, AtomicType::U64], ATOMIC_TYPE)
}

/// The register of a compare-and-swap's new value, which follows the expected one.
pub fn swapped_in(w: &mut Word, ty: AtomicType) -> Reg {
    let second = Reg(w.reg(Source::B).0.saturating_add(if ty == AtomicType::U64 { 2 } else { 1 }));
    w.require(
        second != Reg::ZERO,
        unencodable!("a compare-and-swap whose data ends past the last register"),
    );
    second
}

/// The predicate that a barrier reduces.
pub fn barrier_vote(w: &mut Word, mode: BarrierMode) -> Guard {
    let vote = w.pred(Source::C);
    let reduces = !matches!(mode, BarrierMode::Sync | BarrierMode::Arrive);
    w.require(
        reduces || vote == Guard::ALWAYS,
        unencodable!("a predicate on a barrier that does not reduce"),
    );
    vote
}

/// The codes of `IMADSP`'s three parts. The last code of `c` leaves them to the descriptor.
#[cfg(feature = "all-instructions")]
pub fn multiplied_parts(w: &mut Word, parts: Option<[IntField; 3]>) -> [Pieces; 3] {
    use IntField::*;
    const LACKING: Failure = unencodable!("a part that this source of `IMADSP` lacks");
    const DESCRIBED: u8 = 3;
    let Some([a, b, c]) = parts else {
        return [Pieces::ZERO, Pieces::ZERO, w.code(2, Unsigned(DESCRIBED, LACKING))];
    };
    let signed = [a, b].iter().any(|part| matches!(part, S32 | S24 | S16Low | S16High));
    let addends: &[_] = if signed { &[S32, S24, S16Low] } else { &[U32, U24, U16Low] };
    [
        w.code(3, Among(a, &[U32, S32, U24, S24, U16Low, S16Low, U16High, S16High], LACKING)),
        w.code(2, Among(b, &[U16Low, S16Low, U24, S24], LACKING)),
        w.code(2, Among(c, addends, LACKING)),
    ]
}

/// `SUCLAMP`'s layout, and the logarithm of a texel's bytes.
pub struct ClampMode(pub SurfaceLayout, pub u8);

impl Value for ClampMode {
    fn code(self, max: u64) -> Result<u64, Failure> {
        const SIZES: u64 = 5;
        let size =
            Unsigned(self.1, unencodable!("a texel of more than 16 bytes")).code(SIZES - 1)?;
        Ok(self.0.code(max)? * SIZES + size)
    }
}

/// Before Maxwell a surface store has both fields, and is raw if its mask is empty.
pub fn size_and_mask(w: &mut Word, data: SurfaceData) -> (Pieces, Pieces) {
    match data {
        SurfaceData::Raw(size) => (w.code(3, size), Pieces::ZERO),
        SurfaceData::Formatted(mask) => {
            w.require(mask != 0, MASK);
            (Pieces::ZERO, w.code(4, Unsigned(mask, MASK)))
        }
    }
}

pub fn surface_type(ty: IntType) -> Among<IntType> {
    use IntType::{S8, S32, U8, U32};
    Among(ty, &[U32, S32, U8, S8], unencodable!("a surface type of this size"))
}

pub fn kepler_clamp(clamp: SurfaceClamp) -> Listed<SurfaceClamp> {
    use SurfaceClamp::{Ignore, Nearest, Trap};
    Listed(clamp, &[(Ignore, 0), (Trap, 1), (Nearest, 3)], unencodable!("this clamp"))
}
