//! Which loops a fragment program's helper lanes stay out of.
//!
//! Helpers skip stores and atomics, so one that waits for their effect spins for ever. Mesa starts every
//! loop around a RAT operation in valid-pixel mode (`sfn_shader.cpp`). That also loses the derivatives in
//! and after the loop, so here the helpers stay if a derivative can follow and they are sure to leave.
//!
//! They are not sure to if a way out depends on a *skipped* value: an atomic's result, or a load that
//! a write can precede. Two bindings may hold the same memory, so any write counts unless the source has
//! ruled that out. That property spreads to the readers of such a value, and over the whole of a region
//! that it steers.

use crate::back::terascale::machine::Helpers;
use crate::error::Result;
use crate::interface::Resource;
use crate::ir::{Body, Cache, ImageOp, Op, Region, RegionKind, Value};
use crate::storage::{Arena, BitSet};

/// Each round follows the loops' back edges once more. If these do not settle it, no helper stays.
const ROUNDS: usize = 4;

pub struct HelperLoops<'f> {
    /// The heads of the loops that helpers stay out of.
    shunned: BitSet<'f>,
    /// The heads of the loops in which a lane can become a helper.
    demoting: BitSet<'f>,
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
fn spread(body: &Body, resources: &[Resource], skipped: &mut BitSet, in_arrays: &mut bool) -> bool {
    let start = Value::new(0);
    let (mut steered_until, mut loop_end, mut written, mut has_grown) = (start, start, 0, false);
    for value in body.values() {
        let op = body.op(value);
        let is_private = || matches!(body.op(body.args(value)[0]), Op::Array { .. });
        let mut is_skipped = value < steered_until
            || body.args(value).iter().any(|arg| skipped.contains(arg.index()));
        let mut marked = value;
        written |= written_by(body, value);
        match op {
            Op::Atomic { .. } | Op::Image { op: ImageOp::Atomic(_), .. } => is_skipped = true,
            Op::Load { .. } if is_private() => is_skipped |= *in_arrays,
            Op::Store { .. } if is_private() => *in_arrays |= is_skipped,
            Op::Load { cache, .. } | Op::Image { op: ImageOp::Load, cache, .. } => {
                is_skipped |=
                    cache != Cache::Constant && written & seen_by(body, resources, value) != 0;
            }
            // Each write in a loop precedes its next round.
            Op::Loop(id) if value > loop_end || loop_end == start => {
                loop_end = body.region(id).end;
                written = Value::range(value..loop_end)
                    .fold(written, |bits, it| bits | written_by(body, it));
            }
            Op::If(region) | Op::Break { region, .. } if is_skipped => {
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
        let mut demoting = BitSet::new(arena, body.len())?;
        let last_derivative = body.values().rev().find(|&value| is_derivative(body.op(value)));
        let mut in_arrays = false;
        let is_settled = last_derivative.is_some()
            && (0..ROUNDS).any(|_| !spread(body, resources, &mut shunned, &mut in_arrays));
        let (mut outermost, mut last_demote) = (None::<Region>, None);
        for value in body.values() {
            match body.op(value) {
                Op::Loop(id) => {
                    let around = outermost.filter(|outer| outer.contains(value));
                    let first = outermost.insert(around.unwrap_or(body.region(id))).head;
                    if !is_settled || last_derivative < Some(first) {
                        shunned.insert(value.index());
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
        Ok(Self { shunned, demoting })
    }

    pub fn in_loop(&self, head: Value) -> Helpers {
        match (self.shunned.contains(head.index()), self.demoting.contains(head.index())) {
            (false, _) => Helpers::Stay,
            (true, false) => Helpers::LeaveAtStart,
            (true, true) => Helpers::LeaveEachRound,
        }
    }
}
