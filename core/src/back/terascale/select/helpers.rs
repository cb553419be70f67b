//! Which loops a fragment program's helper lanes stay out of, and which they may have to abandon.
//!
//! Helpers skip stores and atomics, so one that waits for their effect spins for ever. Mesa starts every
//! loop around a RAT operation in valid-pixel mode (`sfn_shader.cpp`). That also loses the derivatives in
//! and after the loop, so here the helpers stay if a derivative can follow.
//!
//! They are not sure to leave if a way out depends on a *skipped* value. That property spreads to the
//! readers of such a value, and over the whole of a region that it steers. It starts at:
//!
//! - an atomic's result, which a helper does not have. Nothing that it would compute in such a loop is
//!   defined, so it stays out;
//! - a load that a write can precede. Two bindings may hold the same memory, so any write counts unless
//!   the source has ruled that out. Most such loops end like any other, so helpers run them, for a
//!   limited number of trips.

use super::Selector;
use crate::back::terascale::machine::{Arg, Helpers, Marker, Purpose};
use crate::chip::terascale::AluOp;
use crate::error::Result;
use crate::interface::Resource;
use crate::ir::{Body, Cache, ImageOp, Op, Region, RegionKind, Value};
use crate::lower::MAX_TRIPS;
use crate::storage::{Arena, BitSet};

/// Each round follows the loops' back edges once more. If these do not settle it, every loop is limited.
const ROUNDS: usize = 4;

pub struct HelperLoops<'f> {
    /// The heads of the loops that helpers stay out of.
    shunned: BitSet<'f>,
    /// The heads of the loops that they might never leave.
    doubtful: BitSet<'f>,
    /// The heads of the loops in which a lane can become a helper.
    demoting: BitSet<'f>,
    /// The count of trips, and the end of the outermost loop that shares it.
    trips: Option<(Arg, Value)>,
}

/// What the walk takes to be skipped, besides the results of atomics.
enum Sources {
    AtomicsOnly,
    /// Also loads after writes, and all private arrays once one holds a skipped value.
    Memory {
        in_arrays: bool,
    },
}

fn is_derivative(op: Op) -> bool {
    matches!(op, Op::Derivative(..)) || matches!(op, Op::Texture(it) if it.needs_derivatives())
}

/// A bit for the buffer or image that an access reaches. Resources may share one.
fn resource_bit(body: &Body, access: Value) -> u64 {
    match body.op(body.args(access)[0]) {
        Op::Resource(id) => 1 << (id.index() % u64::BITS as usize),
        _ => 0,
    }
}

/// The bit of the buffer or image that an instruction writes, if it does.
fn written_by(body: &Body, value: Value) -> u64 {
    match body.op(value) {
        Op::Store { .. }
        | Op::Atomic { .. }
        | Op::Image { op: ImageOp::Store | ImageOp::Atomic(_), .. } => resource_bit(body, value),
        _ => 0,
    }
}

/// The bits of the resources whose writes a load can see.
fn seen_by(body: &Body, resources: &[Resource], load: Value) -> u64 {
    match body.op(body.args(load)[0]) {
        Op::Resource(id) if resources[id].is_unaliased => resource_bit(body, load),
        _ => u64::MAX,
    }
}

/// One round. A loop's head is marked if a way out of it depends on a skipped value. Gives whether
/// anything was added.
fn spread(
    body: &Body,
    resources: &[Resource],
    skipped: &mut BitSet,
    sources: &mut Sources,
) -> bool {
    let start = Value::new(0);
    let (mut steered_until, mut loop_end, mut written, mut has_grown) = (start, start, 0, false);
    for value in body.values() {
        let op = body.op(value);
        let is_private = || matches!(body.op(body.args(value)[0]), Op::Array { .. });
        let mut is_skipped = value < steered_until
            || body.args(value).iter().any(|arg| skipped.contains(arg.index()));
        let mut marked = value;
        written |= written_by(body, value);
        match (op, &mut *sources) {
            (Op::Atomic { .. } | Op::Image { op: ImageOp::Atomic(_), .. }, _) => is_skipped = true,
            (Op::Load { .. }, Sources::Memory { in_arrays }) if is_private() => {
                is_skipped |= *in_arrays
            }
            (Op::Store { .. }, Sources::Memory { in_arrays }) if is_private() => {
                *in_arrays |= is_skipped
            }
            (
                Op::Load { cache, .. } | Op::Image { op: ImageOp::Load, cache, .. },
                Sources::Memory { .. },
            ) => {
                is_skipped |=
                    cache != Cache::Constant && written & seen_by(body, resources, value) != 0;
            }
            // Each write in a loop precedes its next round.
            (Op::Loop(id), _) if value > loop_end || loop_end == start => {
                loop_end = body.region(id).end;
                written = Value::range(value..loop_end)
                    .fold(written, |bits, it| bits | written_by(body, it));
            }
            (Op::If(region) | Op::Break { region, .. }, _) if is_skipped => {
                steered_until = steered_until.max(body.phis(body.region(region).end).end);
                marked = body.region(region).head;
            }
            _ => {}
        }
        // What a loop computes before such a way out is just as lost.
        if let Op::Loop(id) = op
            && skipped.contains(value.index())
        {
            steered_until = steered_until.max(body.phis(body.region(id).end).end);
        }
        if is_skipped && !skipped.contains(marked.index()) {
            skipped.insert(marked.index());
            has_grown = true;
        }
    }
    has_grown
}

impl<'f> HelperLoops<'f> {
    /// For a fragment program that reaches storage buffers or images.
    pub fn of(body: &Body, resources: &[Resource], arena: Arena<'f>) -> Result<Self> {
        let mut shunned = BitSet::new(arena, body.len())?;
        let mut doubtful = BitSet::new(arena, body.len())?;
        let mut demoting = BitSet::new(arena, body.len())?;
        let last_derivative = body.values().rev().find(|&value| is_derivative(body.op(value)));
        let settle = |skipped: &mut BitSet, mut sources| {
            last_derivative.is_some()
                && (0..ROUNDS).any(|_| !spread(body, resources, skipped, &mut sources))
        };
        settle(&mut shunned, Sources::AtomicsOnly);
        let is_settled = settle(&mut doubtful, Sources::Memory { in_arrays: false });
        let (mut outermost, mut last_demote) = (None::<Region>, None);
        for value in body.values() {
            match body.op(value) {
                Op::Loop(id) => {
                    let around = outermost.filter(|outer| outer.contains(value));
                    let first = outermost.insert(around.unwrap_or(body.region(id))).head;
                    if last_derivative < Some(first) {
                        shunned.insert(value.index());
                    } else if !is_settled {
                        doubtful.insert(value.index());
                    }
                }
                Op::Demote => last_demote = Some(value),
                Op::End(id) => {
                    let Region { kind, head, .. } = body.region(id);
                    if kind == RegionKind::Loop && last_demote > Some(head) {
                        demoting.insert(head.index());
                    }
                }
                _ => {}
            }
        }
        Ok(Self { shunned, doubtful, demoting, trips: None })
    }

    pub fn in_loop(&self, head: Value) -> Helpers {
        match (self.shunned.contains(head.index()), self.demoting.contains(head.index())) {
            (false, _) => Helpers::Stay,
            (true, false) => Helpers::LeaveAtStart,
            (true, true) => Helpers::LeaveEachRound,
        }
    }
}

impl Selector<'_, '_> {
    /// Before a loop: the variable that counts its trips, if helpers may have to abandon it.
    pub(super) fn trip_count(&mut self, region: &Region) -> Option<Arg> {
        let loops = self.helper_loops.as_mut().filter(|_| self.chip.is_late())?;
        let head = region.head;
        if !loops.doubtful.contains(head.index()) || loops.shunned.contains(head.index()) {
            return None;
        }
        if loops.trips.is_none_or(|(_, end)| end < head) {
            let trips = self.function.var(None);
            self.function.push_move(Purpose::Plain, trips, Arg::ZERO);
            loops.trips = Some((trips.into(), region.end));
        }
        loops.trips.map(|(trips, _)| trips)
    }

    /// At the loop's head. The test for a helper is a fetch, so it runs only once the trips are spent.
    pub(super) fn limit_trips(&mut self, trips: Arg, head: Value) -> Result<()> {
        self.function.push_pair(AluOp::AddInt, Purpose::Plain, trips, [trips, Arg::ONE_INT]);
        let most = self.function.constant(MAX_TRIPS as u32);
        self.begin_if(AluOp::PredSetgtUint, [trips, most]);
        let is_helper = self.is_helper()?;
        self.begin_if(AluOp::PredSetneInt, [is_helper, Arg::ZERO]);
        for marker in [Marker::Abandon, Marker::EndIf, Marker::EndIf] {
            self.marker(marker, head);
        }
        Ok(())
    }
}
