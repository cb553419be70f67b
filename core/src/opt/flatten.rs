//! Replaces short ifs by selects, and an if that only discards by a conditional discard.
//!
//! A short if costs more than both of its arms and a select.

use crate::error::Result;
use crate::ir::{
    Body, Effect, Family, Folding, Op, Region, RegionKind, Rewriter, Shader, Value, rewrite_in,
};
use crate::storage::{List, Storage};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Plan {
    Keep,
    Flatten { cost: u32 },
}

pub fn flatten(
    shader: &mut Shader<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
    max_cost: u32,
) -> Result<()> {
    let body = &shader.body;
    if !super::has(shader, RegionKind::If) {
        return Ok(());
    }
    let may_demote = folding == Folding::Inexact && body.may_have(Family::Halt);
    let may_run_on = may_demote.then(|| helpers_are_harmless_after(body)).flatten();
    let frame = storage.frame();
    let plans = frame.arena().slice(body.regions().len(), Plan::Keep)?;
    for (index, region) in body.regions().iter().enumerate().rev() {
        if region.kind == RegionKind::If {
            plans[index] = plan(
                shader,
                region,
                plans,
                max_cost,
                may_run_on.is_some_and(|after| region.head > after),
            );
        }
    }
    if plans.iter().all(|&plan| plan == Plan::Keep) {
        return Ok(());
    }
    rewrite_in(&mut shader.body, frame.arena(), folding, &mut |rewriter| copy(rewriter, plans))
}

/// Past this point a discarded fragment may run on as a helper: no loop can trap it, no vote counts it,
/// and it cannot stray from an array.
fn helpers_are_harmless_after(body: &Body) -> Option<Value> {
    let notices = |&value: &Value| match body.op(value) {
        Op::End(id) => body.region(id).kind == RegionKind::Loop,
        Op::Vote(_) | Op::Ballot | Op::Shuffle | Op::Atomic { .. } => true,
        _ => body.indexed_array(value).is_some(),
    };
    body.values().rfind(notices).or(body.values().next())
}

fn plan(shader: &Shader, region: &Region, plans: &[Plan], max_cost: u32, may_run_on: bool) -> Plan {
    let body = &shader.body;
    let mut total = Value::range(body.phis(region.end)).len() as u32;
    let mut value = region.head.next();
    while value < region.end && total <= max_cost {
        match body.op(value) {
            Op::If(inner) => {
                let Plan::Flatten { cost } = plans[inner] else { return Plan::Keep };
                total += cost;
                value = body.region(inner).end;
            }
            Op::Else(_) | Op::Phi => {}
            Op::Halt if may_run_on && body.is_discard(value) => {}
            _ => match speculation_cost(shader, value) {
                Some(cost) => total += cost,
                None => return Plan::Keep,
            },
        }
        value = value.next();
    }
    let continues = body.falls_into(region.middle) || body.falls_into(region.end);
    if total <= max_cost && continues { Plan::Flatten { cost: total } } else { Plan::Keep }
}

fn speculation_cost(shader: &Shader, value: Value) -> Option<u32> {
    let body = &shader.body;
    let op = body.op(value);
    let is_fixed = || {
        body.args(value).iter().all(|&arg| {
            body.constant(arg).is_some()
                || body.args(arg).iter().all(|&element| body.constant(element).is_some())
                    && matches!(body.op(arg), Op::Resource(_))
        })
    };
    match (op, op.effect()) {
        (
            Op::FNeg
            | Op::FAbs
            | Op::FSat
            | Op::Not
            | Op::INeg
            | Op::Resource(_)
            | Op::Pack
            | Op::Low
            | Op::High,
            _,
        ) => Some(0),
        (Op::Demote, _) => Some(1),
        (Op::Load { .. }, Effect::ReadsConstant) if is_fixed() => Some(0),
        // The size of a patch is not known, so only its first vertex is sure to be there.
        (Op::Input(_), _) if shader.stage.is_tessellation() => {
            (body.constant(body.args(value)[0]) == Some(0)).then_some(1)
        }
        (Op::Input(_), _) if is_fixed() => Some(1),
        (Op::IDiv(_) | Op::IRem(_) | Op::FDiv, _) => None,
        (Op::FRcp | Op::FRsq | Op::FSqrt | Op::FExp2 | Op::FLog2 | Op::FSin | Op::FCos, _) => {
            Some(3)
        }
        (_, Effect::Pure) => Some(1),
        _ => None,
    }
}

fn copy(rewriter: &mut Rewriter, plans: &[Plan]) -> Result<()> {
    let old = rewriter.old;
    let always = rewriter.builder.bool(true)?;
    // For each open flattened if, the condition under which its present arm runs.
    let mut guards = List::new(rewriter.scratch);
    for value in old.values() {
        let op = old.op(value);
        if matches!(op, Op::Else(id) | Op::End(id) if plans[id] != Plan::Keep) {
            guards.pop();
        }
        let outer = guards.last().copied().unwrap_or(always);
        match op {
            Op::If(id) | Op::Else(id) if plans[id] != Plan::Keep => {
                let mut condition = rewriter.get(old.args(old.region(id).head)[0]);
                if op == Op::Else(id) {
                    condition = rewriter.builder.not(condition)?;
                }
                guards.push(rewriter.builder.and(outer, condition)?)?;
            }
            Op::End(id) if plans[id] != Plan::Keep => {
                let condition = rewriter.get(old.args(old.region(id).head)[0]);
                for phi in Value::range(old.phis(value)) {
                    let chosen = match *rewriter.args(phi) {
                        [if_true, if_false] => {
                            rewriter.builder.select(condition, if_true, if_false)?
                        }
                        ref only => only[0],
                    };
                    rewriter.set(phi, chosen);
                }
            }
            Op::Demote => {
                let condition = rewriter.builder.and(outer, rewriter.get(old.args(value)[0]))?;
                rewriter.builder.emit(Op::Demote, &[condition])?;
            }
            Op::Halt if !guards.is_empty() => {}
            _ => rewriter.copy(value)?,
        }
    }
    Ok(())
}
