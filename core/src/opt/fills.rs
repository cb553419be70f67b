//! Turns the long runs of stores that initialise a private array into loops.
//!
//! A *run* is neighbouring stores to one array at constant addresses. If it repeats itself, as the
//! elements of a cleared array do, a loop stores one period in each round. Otherwise, if it stores only
//! constants with no gaps, a loop copies them from a table.

use super::tables::Tables;
use crate::error::Result;
use crate::ir::{
    Body, Builder, Cache, Comparison, Family, Folding, Op, Shader, Type, Value, rewrite,
};
use crate::storage::{List, Storage};

/// A shorter run is quicker as it is, and not much longer.
const MIN_STORES: usize = 128;
/// A shorter array may live in registers, where a table would need as many again.
const MIN_COPIED_STORES: usize = 512;
const MAX_PERIOD: usize = 32;
/// A round stores at least this much, so that the stores can merge.
const ROUND_STORES: usize = 4;
const WORD: u32 = 4;

#[derive(Clone, Copy)]
struct Store {
    offset: u32,
    /// In the old body.
    stored: Value,
}

/// The array and the rest of a store that can be part of a run.
fn store(body: &Body, value: Value) -> Option<(Value, Store)> {
    let (Op::Store { offset, .. }, &[array, address, stored]) = (body.op(value), body.args(value))
    else {
        return None;
    };
    let offset = offset.wrapping_add(body.constant(address)? as u32);
    matches!(body.op(array), Op::Array { .. }).then_some((array, Store { offset, stored }))
}

/// Where the run that starts at a value ends, and how many stores it has.
fn run_from(body: &Body, first: Value) -> (Value, usize) {
    let Some((array, _)) = store(body, first) else { return (first.next(), 0) };
    let (mut end, mut count) = (first, 0);
    for value in Value::range(first..Value::new(body.len())) {
        match store(body, value) {
            Some((other, _)) if other == array => (end, count) = (value.next(), count + 1),
            None if body.constant(value).is_some() => {}
            _ => break,
        }
    }
    (end, count)
}

/// Each run, and each instruction between them, with its count of stores.
fn runs<'b>(body: &'b Body) -> impl Iterator<Item = (core::ops::Range<Value>, usize)> + 'b {
    let mut first = Value::new(0);
    core::iter::from_fn(move || {
        let (end, count) = (first.index() < body.len()).then(|| run_from(body, first))?;
        Some((core::mem::replace(&mut first, end)..end, count))
    })
}

pub fn is_needed(body: &Body) -> bool {
    let is_large =
        |op| matches!(op, Op::Array { bytes, .. } if bytes.get() >= MIN_STORES as u32 * WORD);
    body.may_have(Family::Array)
        && body.ops().any(is_large)
        && runs(body).any(|(_, count)| count >= MIN_STORES)
}

pub fn roll(shader: &mut Shader<'_>, storage: &mut Storage<'_>, folding: Folding) -> Result<()> {
    let data = &mut shader.data;
    rewrite(&mut shader.body, storage, folding, |rewriter| {
        let (old, mut stores) = (rewriter.old, List::new(rewriter.scratch));
        let mut tables = Tables::new(rewriter.scratch);
        for (run, count) in runs(old) {
            let values = || Value::range(run.clone());
            let Some((array, _)) = store(old, run.start).filter(|_| count >= MIN_STORES) else {
                values().try_for_each(|value| rewriter.copy(value))?;
                continue;
            };
            stores.clear();
            for value in values() {
                match store(old, value) {
                    Some((_, store)) => stores.push(store)?,
                    None => rewriter.copy(value)?,
                }
            }
            let (array, mut done) = (rewriter.get(array), 0);
            let put = |b: &mut Builder, offset, address, stored| {
                b.emit(Op::Store { offset, cache: Cache::Cached }, &[array, address, stored])
            };
            if let Some((period, step)) = period(old, &stores) {
                let round = stores[..period].iter().map(|it| (it.offset, rewriter.get(it.stored)));
                let round: heapless::Vec<_, MAX_PERIOD> = round.collect();
                repeat(&mut rewriter.builder, count / period, step, |b, address| {
                    round.iter().try_for_each(|&(at, it)| put(b, at, address, it).map(drop))?;
                    Ok(())
                })?;
                done = count / period * period;
            } else if is_table(old, &stores) {
                let word = |index: usize| old.constant(stores[index].stored).unwrap_or(0) as u32;
                if let Some(start) = tables.add(data, count, &word)? {
                    let (bytes, step) = (count as u32 * WORD, ROUND_STORES as u32 * WORD);
                    repeat(&mut rewriter.builder, count / ROUND_STORES, step, |b, address| {
                        let table = b.emit(Op::table(start, bytes), &[])?;
                        for offset in (0..step).step_by(WORD as usize) {
                            let load = Op::Load { offset, cache: Cache::Constant };
                            let word = b.emit_typed(load, Type::B32, &[table, address])?;
                            put(b, stores[0].offset.wrapping_add(offset), address, word)?;
                        }
                        Ok(())
                    })?;
                    done = count / ROUND_STORES * ROUND_STORES;
                }
            }
            for &Store { offset, stored } in &stores[done..] {
                let (zero, stored) = (rewriter.builder.u32(0)?, rewriter.get(stored));
                put(&mut rewriter.builder, offset, zero, stored)?;
            }
        }
        Ok(())
    })
}

/// After how many stores the run repeats itself, and how many bytes further on.
fn period(body: &Body, stores: &[Store]) -> Option<(usize, u32)> {
    let are_equal = |a: Value, b: Value| {
        let bits = |value| body.constant(value).map(|bits| (body.ty(value), bits));
        a == b || bits(a).is_some() && bits(a) == bits(b)
    };
    (ROUND_STORES..=MAX_PERIOD).find_map(|period| {
        let step = stores[period].offset.checked_sub(stores[0].offset).filter(|&step| step > 0)?;
        let repeats = |(earlier, later): (&Store, &Store)| {
            earlier.offset.checked_add(step) == Some(later.offset)
                && are_equal(earlier.stored, later.stored)
        };
        stores.iter().zip(&stores[period..]).all(repeats).then_some((period, step))
    })
}

fn is_table(body: &Body, stores: &[Store]) -> bool {
    stores.len() >= MIN_COPIED_STORES
        && stores.iter().all(|it| body.constant(it.stored).is_some())
        && stores.iter().all(|it| body.ty(it.stored) == Type::B32)
        && stores.is_sorted_by(|a, b| a.offset.checked_add(WORD) == Some(b.offset))
}

/// Builds a loop whose address starts at 0 and grows by `step`.
fn repeat(
    b: &mut Builder,
    rounds: usize,
    step: u32,
    round: impl Fn(&mut Builder, Value) -> Result<()>,
) -> Result<()> {
    let (counter, zero) = (b.variable(Type::B32)?, b.u32(0)?);
    b.write(counter, zero)?;
    let exit = b.begin_loop()?;
    // Counting rounds shows the address's alignment, which counting bytes would hide behind a phi.
    let count = b.read(counter)?;
    let address = b.with_integer(Op::IMul, count, step.into())?;
    round(b, address)?;
    let (next, end) = (b.with_integer(Op::IAdd, count, 1)?, b.u32(rounds as u32)?);
    b.write(counter, next)?;
    let is_done = b.ucmp(Comparison::Eq, next, end)?;
    b.break_if(is_done, exit)?;
    b.end()
}
