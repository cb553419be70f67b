//! Reductions and scans over a subgroup.
//!
//! Any lanes may be missing, so a loop visits those that are active, and each lane takes in the
//! values that count for it.

use super::common::bit_count;
use super::lanes::{LaneSet, active_lanes, lane, lowest_lane, shuffle};
use super::linear::{Components, components};
use crate::error::Result;
use crate::ir::Comparison::{Eq, Le, Lt};
use crate::ir::Sign::{Signed, Unsigned};
use crate::ir::{Builder, Built, Op, Type, Value, half_bits};

/// The lanes whose values count for a lane.
#[derive(Clone, Copy)]
pub enum Span {
    All,
    Inclusive,
    Exclusive,
    /// Its own aligned group of that many.
    Cluster(Value),
}

impl Span {
    fn has(self, b: &mut Builder, source: Value) -> Built {
        let own = lane(b)?;
        match self {
            Self::All => b.bool(true),
            Self::Inclusive => b.ucmp(Le, source, own),
            Self::Exclusive => b.ucmp(Lt, source, own),
            Self::Cluster(size) => {
                let apart = b.xor(source, own)?;
                b.ucmp(Lt, apart, size)
            }
        }
    }
}

/// The bits of the value that an operation leaves alone.
fn identity(op: Op, ty: Type) -> u64 {
    let float = |x: f64| match ty {
        Type::B64 => x.to_bits(),
        _ if ty.is_narrow() => half_bits(x),
        _ => (x as f32).to_bits().into(),
    };
    match op {
        Op::IMul => 1,
        Op::FMul => float(1.0),
        Op::IMin(Signed) => ty.sign_bit() - 1,
        Op::IMin(Unsigned) | Op::And => u64::MAX,
        Op::FMin => float(f64::INFINITY),
        Op::IMax(Signed) => ty.sign_bit(),
        Op::FMax => float(f64::NEG_INFINITY),
        _ => 0,
    }
}

/// `values` is not empty, and has one type.
pub fn scan(b: &mut Builder, combine: Op, span: Span, values: &[Value]) -> Result<Components> {
    let (ty, totals) = (b.ty(values[0]), b.next_variable());
    values.iter().try_for_each(|_| b.variable(ty).map(drop))?;
    let (left, active) = (b.variable(Type::B64)?, active_lanes(b)?);
    let identity = b.constant(ty, identity(combine, ty))?;
    b.write(left, active)?;
    (0..values.len()).try_for_each(|index| b.write(totals.offset(index), identity))?;

    let done = b.begin_loop()?;
    let lanes = b.read(left)?;
    let source = lowest_lane(b, lanes)?;
    let counts = span.has(b, source)?;
    for (index, &own) in values.iter().enumerate() {
        let (total, other) = (b.read(totals.offset(index))?, shuffle(b, own, source)?);
        let combined = b.emit(combine, &[total, other])?;
        let total = b.select(counts, combined, total)?;
        b.write(totals.offset(index), total)?;
    }
    let below = b.with_integer(Op::IAdd, lanes, u64::MAX)?;
    let lanes = b.and(lanes, below)?;
    b.write(left, lanes)?;
    let finished = b.with_integer(Op::ICmp(Eq, Unsigned), lanes, 0)?;
    b.break_if(finished, done)?;
    b.end()?;
    Ok(components(values.len(), |index| b.read(totals.offset(index)))?)
}

/// Counts those of a set of lanes that are also in `among`.
pub fn count_lanes(b: &mut Builder, mut lanes: Value, among: Option<LaneSet>) -> Built {
    if let Some(among) = among {
        let counted = among.build(b)?;
        lanes = b.and(lanes, counted)?;
    }
    bit_count(b, lanes)
}
