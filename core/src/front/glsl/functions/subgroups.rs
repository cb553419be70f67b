//! The functions that work across the lanes of a subgroup.

use super::call::{Call, Scalars, Vectors};
use super::memory::{ALL_MEMORY, fence};
use super::numbers::{greatest, least};
use super::table::{Group, group};
use crate::error::Result;
use crate::front::glsl::language::{Feature, Language};
use crate::front::glsl::ty::Base;
use crate::front::shared::atomic::{scope, semantics};
use crate::front::shared::math::lanes::{self, LaneSet, Source};
use crate::front::shared::math::linear::{Components, components};
use crate::front::shared::math::scan::{self, Span, count_lanes};
use crate::interface::Stage;
use crate::ir::{Builder, Built, Op, Value, Vote};
use Combine::*;
use Reach::*;

/// The lanes that a scan takes in.
#[derive(Clone, Copy)]
pub enum Reach {
    All,
    Inclusive,
    Exclusive,
    Clustered,
}

#[derive(Clone, Copy)]
pub enum Combine {
    Add,
    Mul,
    Min,
    Max,
    And,
    Or,
    Xor,
}

pub const TABLE: &[Group] = &[
    group! {
        folds: false, if |language, _| language.since(460, 0);
        Bool anyInvocation(Bool) => Each(any);
        Bool allInvocations(Bool) => Each(all);
        Bool allInvocationsEqual(Bool) => ToScalar(all_equal);
    },
    group! {
        folds: false, if |language, _| language.has(Feature::GroupVote);
        Bool anyInvocationARB(Bool) => Each(any);
        Bool allInvocationsARB(Bool) => Each(all);
        Bool allInvocationsEqualARB(Bool) => ToScalar(all_equal);
    },
    group! {
        folds: false, if |language, _| language.has(Feature::ThreadVote);
        Bool anyThreadNV(Bool) => Each(any);
        Bool allThreadsNV(Bool) => Each(all);
        Bool allThreadsEqualNV(Bool) => ToScalar(all_equal);
    },
    group! {
        folds: false, if |language, _| language.has(Feature::ShaderBallot);
        Uint64 ballotARB(Bool) => Each(|b, a| a.apply(b, Op::Ballot));
        Gen readInvocationARB(Gen, Uint) for WORDS | FLOAT => ToVector(read_given);
        Gen readFirstInvocationARB(Gen) for WORDS | FLOAT => ToVector(read_first);
    },
    group! {
        folds: false, if |language, _| language.has(Feature::SubgroupBasic);
        Bool subgroupElect() => Run(elect);
        Void subgroupBarrier() => Run(|call| fence(call, scope::SUBGROUP, ALL_MEMORY));
        Void subgroupMemoryBarrier() => Run(|call| fence(call, scope::SUBGROUP, ALL_MEMORY));
        Void subgroupMemoryBarrierBuffer() => Run(fence_device_memory);
        Void subgroupMemoryBarrierImage() => Run(fence_device_memory);
    },
    group! {
        folds: false,
        if |language, _| language.has(Feature::SubgroupBasic) && language.stage == Stage::Compute;
        Void subgroupMemoryBarrierShared() => Run(|call| fence(call, scope::SUBGROUP, semantics::SHARED));
    },
    group! {
        folds: false, if |language, base| has(language, Feature::SubgroupVote, base);
        Bool subgroupAny(Bool) => Each(any);
        Bool subgroupAll(Bool) => Each(all);
        Bool subgroupAllEqual(Gen) for ALL => ToScalar(all_equal);
    },
    group! {
        folds: false, if |language, base| has(language, Feature::SubgroupBallot, base);
        Gen subgroupBroadcast(Gen, Uint) for ALL => ToVector(read_given);
        Gen subgroupBroadcastFirst(Gen) for ALL => ToVector(read_first);
        Uvec4 subgroupBallot(Bool) => ToVector(ballot);
        Bool subgroupInverseBallot(Uvec4) => ToScalar(has_lane);
        Bool subgroupBallotBitExtract(Uvec4, Uint) => ToScalar(has_lane);
        Uint subgroupBallotBitCount(Uvec4) => ToScalar(|b, a| count(b, a, None));
        Uint subgroupBallotInclusiveBitCount(Uvec4) =>
            ToScalar(|b, a| count(b, a, Some(LaneSet::UpToOwn)));
        Uint subgroupBallotExclusiveBitCount(Uvec4) =>
            ToScalar(|b, a| count(b, a, Some(LaneSet::Below)));
        Uint subgroupBallotFindLSB(Uvec4) =>
            ToScalar(|b, a| set(b, a).and_then(|set| lanes::lowest_lane(b, set)));
        Uint subgroupBallotFindMSB(Uvec4) =>
            ToScalar(|b, a| set(b, a).and_then(|set| lanes::highest_lane(b, set)));
    },
    group! {
        folds: false, if |language, base| has(language, Feature::SubgroupShuffle, base);
        Gen subgroupShuffle(Gen, Uint) for ALL => ToVector(read_given);
        Gen subgroupShuffleXor(Gen, Uint) for ALL => ToVector(|b, a| read(b, a, Source::Xor));
    },
    group! {
        folds: false, if |language, base| has(language, Feature::SubgroupShuffleRelative, base);
        Gen subgroupShuffleUp(Gen, Uint) for ALL => ToVector(|b, a| read(b, a, Source::Up));
        Gen subgroupShuffleDown(Gen, Uint) for ALL => ToVector(|b, a| read(b, a, Source::Down));
    },
    group! {
        folds: false, if |language, base| has(language, Feature::SubgroupRotate, base);
        Gen subgroupRotate(Gen, Uint) for ALL => ToVector(rotate);
        Gen subgroupClusteredRotate(Gen, Uint, Cluster) for ALL => ToVector(rotate);
    },
    group! {
        folds: false, if |language, base| has(language, Feature::SubgroupQuad, base);
        Gen subgroupQuadBroadcast(Gen, Uint) for ALL => ToVector(|b, a| read(b, a, Source::InQuad));
        Gen subgroupQuadSwapHorizontal(Gen) for ALL => ToVector(|b, a| swap(b, a, 0));
        Gen subgroupQuadSwapVertical(Gen) for ALL => ToVector(|b, a| swap(b, a, 1));
        Gen subgroupQuadSwapDiagonal(Gen) for ALL => ToVector(|b, a| swap(b, a, 2));
    },
    group! {
        folds: false, if |language, base| has(language, Feature::SubgroupArithmetic, base);
        Gen subgroupAdd(Gen) for NUMBERS => Scan(All, Add);
        Gen subgroupMul(Gen) for NUMBERS => Scan(All, Mul);
        Gen subgroupMin(Gen) for NUMBERS => Scan(All, Min);
        Gen subgroupMax(Gen) for NUMBERS => Scan(All, Max);
        Gen subgroupAnd(Gen) for INTEGERS | BOOL => Scan(All, And);
        Gen subgroupOr(Gen) for INTEGERS | BOOL => Scan(All, Or);
        Gen subgroupXor(Gen) for INTEGERS | BOOL => Scan(All, Xor);
        Gen subgroupInclusiveAdd(Gen) for NUMBERS => Scan(Inclusive, Add);
        Gen subgroupInclusiveMul(Gen) for NUMBERS => Scan(Inclusive, Mul);
        Gen subgroupInclusiveMin(Gen) for NUMBERS => Scan(Inclusive, Min);
        Gen subgroupInclusiveMax(Gen) for NUMBERS => Scan(Inclusive, Max);
        Gen subgroupInclusiveAnd(Gen) for INTEGERS | BOOL => Scan(Inclusive, And);
        Gen subgroupInclusiveOr(Gen) for INTEGERS | BOOL => Scan(Inclusive, Or);
        Gen subgroupInclusiveXor(Gen) for INTEGERS | BOOL => Scan(Inclusive, Xor);
        Gen subgroupExclusiveAdd(Gen) for NUMBERS => Scan(Exclusive, Add);
        Gen subgroupExclusiveMul(Gen) for NUMBERS => Scan(Exclusive, Mul);
        Gen subgroupExclusiveMin(Gen) for NUMBERS => Scan(Exclusive, Min);
        Gen subgroupExclusiveMax(Gen) for NUMBERS => Scan(Exclusive, Max);
        Gen subgroupExclusiveAnd(Gen) for INTEGERS | BOOL => Scan(Exclusive, And);
        Gen subgroupExclusiveOr(Gen) for INTEGERS | BOOL => Scan(Exclusive, Or);
        Gen subgroupExclusiveXor(Gen) for INTEGERS | BOOL => Scan(Exclusive, Xor);
    },
    group! {
        folds: false, if |language, base| has(language, Feature::SubgroupClustered, base);
        Gen subgroupClusteredAdd(Gen, Cluster) for NUMBERS => Scan(Clustered, Add);
        Gen subgroupClusteredMul(Gen, Cluster) for NUMBERS => Scan(Clustered, Mul);
        Gen subgroupClusteredMin(Gen, Cluster) for NUMBERS => Scan(Clustered, Min);
        Gen subgroupClusteredMax(Gen, Cluster) for NUMBERS => Scan(Clustered, Max);
        Gen subgroupClusteredAnd(Gen, Cluster) for INTEGERS | BOOL => Scan(Clustered, And);
        Gen subgroupClusteredOr(Gen, Cluster) for INTEGERS | BOOL => Scan(Clustered, Or);
        Gen subgroupClusteredXor(Gen, Cluster) for INTEGERS | BOOL => Scan(Clustered, Xor);
    },
];

fn has(language: &Language, feature: Feature, base: Base) -> bool {
    language.has(feature)
        && (!matches!(base, Base::Int64 | Base::Uint64) || language.has(Feature::SubgroupInt64))
}

/// What a subgroup function needs for a narrow argument, which is never widened in its place.
pub fn extension_for(base: Base) -> Option<Feature> {
    Some(match base.arithmetic()? {
        Feature::Int8 => Feature::SubgroupInt8,
        Feature::Int16 => Feature::SubgroupInt16,
        _ => Feature::SubgroupFloat16,
    })
}

fn fence_device_memory(call: &mut Call) -> Result<()> {
    fence(call, scope::SUBGROUP, semantics::DEVICE_MEMORY)
}

fn elect(call: &mut Call) -> Result<()> {
    let elected = lanes::elect(&mut call.draft.builder)?;
    call.give(&[elected])
}

fn any(b: &mut Builder, a: &Scalars) -> Built {
    a.apply(b, Op::Vote(Vote::Any))
}

fn all(b: &mut Builder, a: &Scalars) -> Built {
    a.apply(b, Op::Vote(Vote::All))
}

fn all_equal(b: &mut Builder, a: &Vectors) -> Built {
    lanes::all_equal(b, a.x, a.ty.base().is_float())
}

fn ballot(b: &mut Builder, a: &Vectors) -> Built<Components> {
    let set = b.emit(Op::Ballot, a.x)?;
    components(4, |index| lanes::word(b, set, index))
}

/// The lanes that the first argument, a ballot, stands for.
fn set(b: &mut Builder, a: &Vectors) -> Built {
    lanes::from_words(b, a.x[0], a.x[1])
}

/// Asks about this lane unless another is given.
fn has_lane(b: &mut Builder, a: &Vectors) -> Built {
    let set = set(b, a)?;
    let lane = a.y.first().copied().map_or_else(|| lanes::lane(b), Ok)?;
    lanes::has_lane(b, set, lane)
}

fn count(b: &mut Builder, a: &Vectors, among: Option<LaneSet>) -> Built {
    set(b, a).and_then(|set| count_lanes(b, set, among))
}

fn read_lane(b: &mut Builder, a: &Vectors, lane: Value) -> Built<Components> {
    components(a.x.len(), |index| lanes::shuffle(b, a.x[index], lane))
}

fn read(b: &mut Builder, a: &Vectors, source: Source) -> Built<Components> {
    source.lane(b, a.y[0]).and_then(|lane| read_lane(b, a, lane))
}

fn read_given(b: &mut Builder, a: &Vectors) -> Built<Components> {
    read(b, a, Source::Given)
}

fn rotate(b: &mut Builder, a: &Vectors) -> Built<Components> {
    lanes::rotated(b, a.y[0], a.z.first().copied()).and_then(|lane| read_lane(b, a, lane))
}

fn read_first(b: &mut Builder, a: &Vectors) -> Built<Components> {
    lanes::first_active_lane(b).and_then(|lane| read_lane(b, a, lane))
}

fn swap(b: &mut Builder, a: &Vectors, direction: u32) -> Built<Components> {
    let direction = b.u32(direction)?;
    Source::AcrossQuad.lane(b, direction).and_then(|lane| read_lane(b, a, lane))
}

pub fn scan(call: &mut Call, reach: Reach, combine: Combine) -> Result<()> {
    let base = call.ty(0).base();
    let op = match combine {
        Add if base.is_float() => Op::FAdd,
        Add => Op::IAdd,
        Mul if base.is_float() => Op::FMul,
        Mul => Op::IMul,
        Min => least(base),
        Max => greatest(base),
        And => Op::And,
        Or => Op::Or,
        Xor => Op::Xor,
    };
    let span = match reach {
        All => Span::All,
        Inclusive => Span::Inclusive,
        Exclusive => Span::Exclusive,
        Clustered => Span::Cluster(call.scalar(1)?),
    };
    let values = call.vector(0);
    let totals = scan::scan(&mut call.draft.builder, op, span, &values)?;
    call.give(&totals)
}
