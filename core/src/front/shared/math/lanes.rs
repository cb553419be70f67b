//! Sets of a subgroup's lanes, which have 64 bits, and values from other lanes.

use super::basic::find_lsb;
use crate::interface::SystemValue;
#[cfg(feature = "high-level")]
use crate::ir::Comparison::{Eq, Ne};
#[cfg(feature = "high-level")]
use crate::ir::Sign::Signed;
use crate::ir::Sign::Unsigned;
#[cfg(feature = "high-level")]
use crate::ir::Vote;
use crate::ir::{Builder, Built, Op, Type, Value};

pub fn lane(b: &mut Builder) -> Built {
    b.emit(Op::System(SystemValue::Lane), &[])
}

/// Leaves out the lanes that the subgroup does not have.
pub fn existing(b: &mut Builder, lanes: Value) -> Built {
    let (all, size) =
        (b.constant(Type::B64, u64::MAX)?, b.emit(Op::System(SystemValue::SubgroupSize), &[])?);
    let missing = b.ineg(size)?;
    let missing = b.with_integer(Op::And, missing, 63)?;
    let present = b.ushr(all, missing)?;
    b.and(lanes, present)
}

/// Lanes by their place next to the present one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LaneSet {
    Own,
    Below,
    UpToOwn,
    FromOwn,
    Above,
}

impl LaneSet {
    pub fn build(self, b: &mut Builder) -> Built {
        let at_lane_zero = match self {
            Self::Own | Self::Below => 1,
            Self::UpToOwn => 2,
            Self::FromOwn => u64::MAX,
            Self::Above => u64::MAX << 1,
        };
        let (at_lane_zero, lane) = (b.constant(Type::B64, at_lane_zero)?, lane(b)?);
        let shifted = b.shl(at_lane_zero, lane)?;
        match self {
            Self::Own => Ok(shifted),
            Self::Below | Self::UpToOwn => b.with_integer(Op::IAdd, shifted, u64::MAX),
            Self::FromOwn | Self::Above => existing(b, shifted),
        }
    }
}

/// One of the four words that a shader keeps a set of lanes in.
pub fn word(b: &mut Builder, lanes: Value, index: usize) -> Built {
    match index {
        0 => b.low(lanes),
        1 => b.high(lanes),
        _ => b.u32(0),
    }
}

pub fn active_lanes(b: &mut Builder) -> Built {
    let always = b.bool(true)?;
    b.emit(Op::Ballot, &[always])
}

pub fn lowest_lane(b: &mut Builder, lanes: Value) -> Built {
    let (low, high) = (b.low(lanes)?, b.high(lanes)?);
    let (low, high) = (find_lsb(b, low)?, find_lsb(b, high)?);
    // An empty half gives all ones, which loses to any lane.
    let high = b.with_integer(Op::Or, high, 32)?;
    b.emit(Op::IMin(Unsigned), &[low, high])
}

#[cfg(feature = "high-level")]
pub fn highest_lane(b: &mut Builder, lanes: Value) -> Built {
    let (low, high) = (b.low(lanes)?, b.high(lanes)?);
    let (low, high) =
        (b.emit(Op::FindMsb(Unsigned), &[low])?, b.emit(Op::FindMsb(Unsigned), &[high])?);
    let high = b.with_integer(Op::Or, high, 32)?;
    b.emit(Op::IMax(Signed), &[low, high])
}

pub fn first_active_lane(b: &mut Builder) -> Built {
    let active = active_lanes(b)?;
    lowest_lane(b, active)
}

#[cfg(feature = "high-level")]
pub fn has_lane(b: &mut Builder, lanes: Value, lane: Value) -> Built {
    let shifted = b.ushr(lanes, lane)?;
    let word = b.low(shifted)?;
    let bit = b.with_integer(Op::And, word, 1)?;
    b.with_integer(Op::ICmp(Ne, Unsigned), bit, 0)
}

/// Another lane's scalar of any type.
#[cfg(feature = "high-level")]
pub fn shuffle(b: &mut Builder, value: Value, lane: Value) -> Built {
    match b.ty(value) {
        Type::Bool => {
            let lanes = b.emit(Op::Ballot, &[value])?;
            has_lane(b, lanes, lane)
        }
        Type::B64 => {
            let (low, high) = (b.low(value)?, b.high(value)?);
            let (low, high) =
                (b.emit(Op::Shuffle, &[low, lane])?, b.emit(Op::Shuffle, &[high, lane])?);
            b.pack(low, high)
        }
        _ => b.emit(Op::Shuffle, &[value, lane]),
    }
}

/// The set that a shader keeps in two words.
#[cfg(feature = "high-level")]
pub fn from_words(b: &mut Builder, low: Value, high: Value) -> Built {
    let lanes = b.pack(low, high)?;
    existing(b, lanes)
}

/// Whether this is the first active lane.
#[cfg(feature = "high-level")]
pub fn elect(b: &mut Builder) -> Built {
    let (own, first) = (lane(b)?, first_active_lane(b)?);
    b.ucmp(Eq, own, first)
}

#[cfg(feature = "high-level")]
pub fn all_equal(b: &mut Builder, values: &[Value], is_float: bool) -> Built {
    let (first, mut all) = (first_active_lane(b)?, b.bool(true)?);
    for &own in values {
        let other = shuffle(b, own, first)?;
        let equal = match b.ty(own) {
            Type::Bool => b.xor(own, other).and_then(|differ| b.not(differ))?,
            _ if is_float => b.fcmp(Eq, own, other)?,
            _ => b.ucmp(Eq, own, other)?,
        };
        all = b.and(all, equal)?;
    }
    b.emit(Op::Vote(Vote::All), &[all])
}

/// The lane `by` places on, round its cluster or else round the subgroup.
#[cfg(feature = "high-level")]
pub fn rotated(b: &mut Builder, by: Value, cluster: Option<Value>) -> Built {
    let size = cluster.map_or_else(|| b.emit(Op::System(SystemValue::SubgroupSize), &[]), Ok)?;
    let (own, within) = (lane(b)?, b.with_integer(Op::IAdd, size, u32::MAX.into())?);
    let moved = b.iadd(own, by)?;
    let changed = b.xor(own, moved)?;
    let changed = b.and(changed, within)?;
    b.xor(own, changed)
}

/// How a number that a shader gives names the lane to read from.
#[derive(Clone, Copy)]
#[cfg(feature = "high-level")]
pub enum Source {
    Given,
    Xor,
    Up,
    Down,
    InQuad,
    /// The number is 0 for horizontally, 1 for vertically and 2 for diagonally.
    AcrossQuad,
}

#[cfg(feature = "high-level")]
impl Source {
    pub fn lane(self, b: &mut Builder, given: Value) -> Built {
        const QUAD_LANES: u64 = 4;
        let own = lane(b)?;
        match self {
            Self::Given => Ok(given),
            Self::Xor => b.xor(own, given),
            Self::Up => b.isub(own, given),
            Self::Down => b.iadd(own, given),
            Self::InQuad => {
                let quad = b.with_integer(Op::And, own, !(QUAD_LANES - 1))?;
                b.or(quad, given)
            }
            Self::AcrossQuad => {
                let flipped = b.with_integer(Op::IAdd, given, 1)?;
                b.xor(own, flipped)
            }
        }
    }
}
