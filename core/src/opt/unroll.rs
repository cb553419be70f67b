//! Unrolls short loops with a constant trip count, and longer ones whose counter indexes an array.

use crate::error::Result;
use crate::ir::{
    Body, Cache, Escapes, Folding, Op, Region, RegionId, RegionKind, Rewriter, Shader, Value,
    rewrite_in,
};
use crate::storage::{Arena, List, Storage};

const MAX_TRIPS: usize = 64;
/// The instructions that unrolling may add, not counting those that it folds away.
const SMALL: usize = 48;
/// The most that there may be afterwards, where unrolling may keep an array out of memory.
const LARGE: usize = 2048;
/// What one run of the pass may add to the shader.
const MAX_GROWTH: usize = 8192;

/// Returns whether any loop was unrolled.
pub fn unroll(
    shader: &mut Shader<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
) -> Result<bool> {
    let frame = storage.frame();
    // A list that grew would keep the nested frame from giving its memory back.
    let mut plan = List::new(frame.arena());
    let loops = shader.body.regions().iter().filter(|region| region.kind == RegionKind::Loop);
    plan.set_capacity(loops.count())?;
    frame.arena().nested(|scratch| choose(&shader.body, scratch, &mut plan))?;
    if plan.is_empty() {
        return Ok(false);
    }
    rewrite_in(&mut shader.body, frame.arena(), folding, &mut |rewriter| {
        let escapes = Escapes::find(rewriter)?;
        let mut next = Value::new(0);
        for &(id, trips) in plan.iter().rev() {
            let region = rewriter.old.region(id);
            copy(rewriter, &escapes, next, region.head)?;
            peel(rewriter, &escapes, id, trips)?;
            next = region.end.next();
        }
        copy(rewriter, &escapes, next, Value::new(rewriter.old.len()))
    })?;
    Ok(true)
}

/// Lists loops that do not nest, last first, each with how often its body starts.
fn choose(body: &Body, scratch: Arena, plan: &mut List<(RegionId, usize)>) -> Result<()> {
    let known = scratch.slice_with(body.len(), |index| body.constant(Value::new(index)))?;
    let carried = scratch.slice(LARGE, None)?;
    let mut growth = 0;
    for (index, region) in body.regions().iter().enumerate().rev() {
        let size = region.end.index() - region.head.index();
        let holds_chosen =
            plan.last().is_some_and(|&(id, _)| region.contains(body.region(id).head));
        if region.kind != RegionKind::Loop || size > LARGE || holds_chosen {
            continue;
        }
        let id = RegionId::new(index);
        let budget = if indexes_array(body, region) { LARGE } else { (size + SMALL).min(LARGE) };
        if let Some(trips) = count_trips(body, id, budget, known, carried)
            && growth + trips * size <= MAX_GROWTH
        {
            growth += trips * size;
            plan.push((id, trips))?;
        }
        known[region.head.index()..region.end.index()].fill(None);
    }
    Ok(())
}

fn indexes_array(body: &Body, region: &Region) -> bool {
    Value::range(region.head..region.end).any(|value| match (body.op(value), body.args(value)) {
        (Op::Load { .. } | Op::Store { .. }, &[handle, address, ..]) => {
            matches!(body.op(handle), Op::Array { .. }) && body.constant(address).is_none()
        }
        (Op::Resource(_), &[element]) => body.constant(element).is_none(),
        _ => false,
    })
}

/// Runs the loop on the values that follow from constants, until it must leave.
fn count_trips(
    body: &Body,
    id: RegionId,
    mut budget: usize,
    known: &mut [Option<u64>],
    carried: &mut [Option<u64>],
) -> Option<usize> {
    let region = body.region(id);
    let phis = body.phis(region.head);
    let leaves =
        |arm: Value| matches!(body.op(arm.next()), Op::Break { region, .. } if region == id);
    // The last trip usually only tests the condition.
    for trip in 1..=MAX_TRIPS + 1 {
        for (slot, phi) in carried.iter_mut().zip(Value::range(phis.clone())) {
            *slot = known[body.args(phi)[usize::from(trip > 1)]];
        }
        for (&slot, phi) in carried.iter().zip(Value::range(phis.clone())) {
            known[phi] = slot;
        }
        let mut value = phis.end;
        while value < region.end {
            match body.op(value) {
                Op::If(inner) => {
                    let inner = body.region(inner);
                    if known[body.args(value)[0]].is_some_and(|taken| {
                        leaves(if taken != 0 { inner.head } else { inner.middle })
                    }) {
                        return Some(trip);
                    }
                    budget = budget.checked_sub(inner.end.index() - value.index())?;
                    value = inner.end;
                }
                Op::Loop(inner) => {
                    let end = body.region(inner).end;
                    budget = budget.checked_sub(end.index() - value.index())?;
                    value = end;
                }
                op => {
                    known[value] = body.evaluate(op, body.args(value), |arg| known[arg]);
                    budget = budget.checked_sub(usize::from(!folds_away(body, value, known)))?;
                }
            }
            value = value.next();
        }
    }
    None
}

fn folds_away(body: &Body, value: Value, known: &[Option<u64>]) -> bool {
    match (body.op(value), body.args(value)) {
        (Op::Select, &[choice, ..]) | (Op::Load { cache: Cache::Constant, .. }, &[_, choice]) => {
            known[choice].is_some()
        }
        (Op::Resource(_) | Op::Extract(_) | Op::FNeg, _) => true,
        _ => known[value].is_some(),
    }
}

fn copy(rewriter: &mut Rewriter, escapes: &Escapes, from: Value, to: Value) -> Result<()> {
    for value in Value::range(from..to) {
        rewriter.copy(value)?;
        escapes.save(rewriter, value)?;
        // Each copy of a break to an outer region is one more edge to that region's end.
        if let Op::End(id) = rewriter.old.op(value) {
            escapes.restore(rewriter, id)?;
        }
    }
    Ok(())
}

/// Copies the body `trips` times, and then the loop itself, which vanishes if the count was right.
fn peel(rewriter: &mut Rewriter, escapes: &Escapes, id: RegionId, trips: usize) -> Result<()> {
    let region = rewriter.old.region(id);
    let copy_body = |rewriter: &mut Rewriter| {
        rewriter.read_phis(id, region.head)?;
        copy(rewriter, escapes, region.head.next(), region.end)?;
        rewriter.fall_into(id, region.end)
    };
    rewriter.declare_phis(id)?;
    let exit = rewriter.builder.begin_block()?;
    rewriter.set_label(id, exit);
    (0..trips).try_for_each(|_| copy_body(rewriter))?;
    if rewriter.builder.is_reachable() {
        let rest = rewriter.builder.begin_loop()?;
        rewriter.set_label(id, rest);
        copy_body(rewriter)?;
        rewriter.builder.end()?;
    }
    rewriter.builder.end()?;
    escapes.restore(rewriter, id)?;
    rewriter.read_phis(id, region.end)
}
