//! The atomics that a chip lacks, as loops around a compare-and-swap.
//!
//! It leaves 64-bit integer arithmetic behind.

use crate::error::Result;
use crate::interface::{Stage, SystemValue};
use crate::ir::{
    Args, AtomicOp, Body, Builder, Built, Cache, Comparison, Family, Folding, ImageOp, Op, Shader,
    Sign, Space, Type, Value, rewrite,
};
use crate::storage::Storage;

/// Exchanges and compare-and-swaps always stay, and arithmetic on an image's floats never does.
pub fn lower_atomics(
    shader: &mut Shader<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
    lacks: impl Fn(AtomicOp, Type, Space) -> bool,
) -> Result<()> {
    let lacking = |body: &Body, value| match body.op(value) {
        Op::Atomic { op: AtomicOp::Exchange | AtomicOp::CompareExchange, .. } => None,
        Op::Atomic { op, offset }
            if lacks(op, body.ty(value), body.space(body.args(value)[0])?) =>
        {
            Some((op, Op::Atomic { offset, op: AtomicOp::CompareExchange }))
        }
        Op::Image { op: ImageOp::Atomic(op), shape, cache } if op.is_float() => {
            Some((op, Op::Image { op: ImageOp::Atomic(AtomicOp::CompareExchange), shape, cache }))
        }
        _ => None,
    };
    if !shader.body.may_have(Family::ImageOrAtomic)
        || shader.body.values().all(|value| lacking(&shader.body, value).is_none())
    {
        return Ok(());
    }
    let has_helpers = shader.stage == Stage::Fragment;
    rewrite(&mut shader.body, storage, folding, |rewriter| {
        let old = rewriter.old;
        rewriter.replace_each(|b, value, args| {
            lacking(old, value)
                .map(|(op, swap)| swap_until_stable(b, op, swap, args, has_helpers))
                .transpose()
        })
    })
}

fn swap_until_stable(
    b: &mut Builder,
    op: AtomicOp,
    swap: Op,
    args: &[Value],
    has_helpers: bool,
) -> Result<Value> {
    let (place, operand) = (&args[..args.len() - 1], args[args.len() - 1]);
    let ty = b.ty(operand);
    let seen = b.variable(ty)?;
    let first = match swap {
        Op::Atomic { offset, .. } => {
            b.emit_typed(Op::Load { offset, cache: Cache::Volatile }, ty, place)?
        }
        // A wrong guess serves as a load, which an image would convert.
        _ => b.constant(ty, 0)?,
    };
    b.write(seen, first)?;
    let exit = b.begin_loop()?;
    let expected = b.read(seen)?;
    // A float sum must round by itself, whatever made its operand.
    let was_precise = b.set_precise(op.is_float());
    let wanted = updated(b, op, expected, operand)?;
    b.set_precise(was_precise);
    let args: Args = place.iter().copied().chain([wanted, expected]).collect();
    let found = b.emit(swap, &args)?;
    b.write(seen, found)?;
    let mut is_done = b.ucmp(Comparison::Eq, found, expected)?;
    if has_helpers {
        // A helper's swap never happens.
        is_done = b.emit(Op::System(SystemValue::Helper), &[]).and_then(|it| b.or(is_done, it))?;
    }
    b.break_if(is_done, exit)?;
    b.end()?;
    Ok(b.read(seen)?)
}

fn updated(b: &mut Builder, op: AtomicOp, old: Value, operand: Value) -> Built {
    let op = match op {
        AtomicOp::Add => Op::IAdd,
        AtomicOp::SMin => Op::IMin(Sign::Signed),
        AtomicOp::UMin => Op::IMin(Sign::Unsigned),
        AtomicOp::SMax => Op::IMax(Sign::Signed),
        AtomicOp::UMax => Op::IMax(Sign::Unsigned),
        AtomicOp::FAdd => Op::FAdd,
        AtomicOp::FMin => Op::FMin,
        AtomicOp::FMax => Op::FMax,
        AtomicOp::And => Op::And,
        AtomicOp::Or => Op::Or,
        AtomicOp::Xor => Op::Xor,
        AtomicOp::Exchange | AtomicOp::CompareExchange => return Ok(operand),
        AtomicOp::Increment => {
            let (wraps, next) =
                (b.ucmp(Comparison::Ge, old, operand)?, b.with_integer(Op::IAdd, old, 1)?);
            return b.constant(b.ty(old), 0).and_then(|zero| b.select(wraps, zero, next));
        }
        // Below 0 lies the largest number, so one minimum covers both ways of wrapping.
        AtomicOp::Decrement => {
            return b
                .with_integer(Op::IAdd, old, u64::MAX)
                .and_then(|next| b.emit(Op::IMin(Sign::Unsigned), &[next, operand]));
        }
    };
    b.emit(op, &[old, operand])
}
