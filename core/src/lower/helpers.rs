//! Keeps a discarded fragment running as a helper wherever a derivative can follow.
//!
//! A front end spells a discard as a demotion and a halt. The APIs allow that, but OpenGL's drivers
//! leave the halt out, and shaders rely on their neighbours' derivatives after an alpha test.
//!
//! The *horizon* is the last derivative, or the end of the outermost loop around it. Discards before
//! it lose their halt, and set a flag. The hardware mutes a helper's stores and atomics. The flag
//! makes up for the rest of what the halt did:
//!
//! - votes leave such lanes out;
//! - their accesses stay inside private arrays and buffers, since the discard may have been the range check;
//! - it may also have been a loop's only way out, so they get a limited number of trips, and they
//!   halt before any loop past the horizon.

use crate::error::{Result, require, unsupported};
use crate::interface::{Resource, ResourceKind};
use crate::ir::{
    Args, Body, Builder, Built, Comparison, Escapes, Family, Folding, Location, Op, RegionKind,
    Rewriter, Shader, Sign, Type, Value, Variable, Vote, rewrite,
};
use crate::storage::Storage;

/// The trips that a helper makes through loops that it might never leave. A filter's kernel needs fewer.
pub const MAX_TRIPS: u64 = 1024;

/// `unchecked` has the kinds of buffer that nothing else keeps a read inside.
pub fn keep_helpers(
    shader: &mut Shader<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
    unchecked: &[ResourceKind],
) -> Result<()> {
    if !shader.body.may_have(Family::Halt) {
        return Ok(());
    }
    let mut attempt = || remove_halts(shader, storage, folding, unchecked);
    require(
        attempt()? || attempt()?,
        unsupported!("a handle that outlives its loop after a discard"),
    )
}

/// Says whether it is done. If not, it has only cleared the way for a second attempt.
fn remove_halts(
    shader: &mut Shader<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
    unchecked: &[ResourceKind],
) -> Result<bool> {
    let (body, resources) = (&shader.body, &shader.resources);
    let Some(first) = body.values().find(|&value| body.is_discard(value)) else { return Ok(true) };
    let Some(horizon) = horizon(body).filter(|&horizon| first < horizon) else { return Ok(true) };
    let mut is_done = true;
    rewrite(&mut shader.body, storage, folding, |rewriter| {
        let old = rewriter.old;
        let escapes = Escapes::find(rewriter)?;
        if !escapes.are_scalars(old) {
            is_done = false;
            return confine(rewriter);
        }
        let b = &mut rewriter.builder;
        let (discarded, trips) = (b.variable(Type::Bool)?, b.variable(Type::B32)?);
        for value in old.values() {
            match old.op(value) {
                Op::Halt if value < horizon && old.is_discard(value) => {
                    let yes = rewriter.builder.bool(true)?;
                    rewriter.builder.write(discarded, yes)?;
                }
                Op::Unreachable if value < horizon => {}
                Op::Loop(_) if value > horizon => {
                    let b = &mut rewriter.builder;
                    let is_discarded = b.read(discarded)?;
                    b.begin_if(is_discarded)?;
                    b.halt()?;
                    b.end()?;
                    let no = b.bool(false)?;
                    b.write(discarded, no)?;
                    rewriter.copy(value)?;
                }
                Op::Loop(id) if old.region(id).end > first => {
                    rewriter.copy(value)?;
                    let is_spent = count_trip(&mut rewriter.builder, discarded, trips)?;
                    rewriter.builder.begin_if(is_spent)?;
                    rewriter.break_from(id)?;
                    rewriter.builder.end()?;
                }
                Op::End(id) => {
                    rewriter.copy(value)?;
                    escapes.restore(rewriter, id)?;
                }
                _ => {
                    match indexed_buffer(old, resources, value) {
                        Some(buffer) if unchecked.contains(&buffer.kind) => {
                            read_inside(rewriter, value, buffer, discarded)?
                        }
                        _ => copy_guarded(rewriter, value, discarded)?,
                    }
                    escapes.save(rewriter, value)?;
                }
            }
        }
        Ok(())
    })?;
    Ok(is_done)
}

/// No phi can carry a handle or a vector. So this makes each handle again where it is used, and takes
/// each vector apart where it is made.
fn confine(rewriter: &mut Rewriter) -> Result<()> {
    let old = rewriter.old;
    let is_part = |value| matches!(old.op(value), Op::Extract(_));
    let next_part = rewriter.scratch.slice(old.len(), None)?;
    for part in old.values().filter(|&value| is_part(value)) {
        next_part[part] = next_part[old.args(part)[0]].replace(part);
    }
    for value in old.values().filter(|&value| !is_part(value)) {
        for &handle in old.args(value).iter().filter(|&&arg| old.ty(arg) == Type::Handle) {
            rewriter.copy(handle)?;
        }
        for made in core::iter::successors(Some(value), |&made| next_part[made]) {
            rewriter.copy(made)?;
        }
    }
    Ok(())
}

fn horizon(body: &Body) -> Option<Value> {
    let last = body.values().rfind(|&value| match body.op(value) {
        Op::Texture(texture) => texture.needs_derivatives(),
        // TeraScale interpolates at an offset along the gradients.
        op => matches!(op, Op::Derivative(..) | Op::Interpolate { at: Location::Offset, .. }),
    })?;
    let mut loops = body.regions().iter().filter(|region| region.kind == RegionKind::Loop);
    Some(loops.find(|region| region.contains(last)).map_or(last, |region| region.end))
}

/// Says whether a discarded lane has had all of its trips.
fn count_trip(b: &mut Builder, discarded: Variable, trips: Variable) -> Built {
    let (step, before) = (b.read(discarded).and_then(|it| b.bool_to_word(it))?, b.read(trips)?);
    let count = b.iadd(before, step)?;
    b.write(trips, count)?;
    b.with_integer(Op::ICmp(Comparison::Gt, Sign::Unsigned), count, MAX_TRIPS)
}

/// The buffer that an instruction loads from, if it does so at a variable address.
fn indexed_buffer<'r>(
    body: &Body,
    resources: &'r [Resource],
    value: Value,
) -> Option<&'r Resource<'r>> {
    let (Op::Load { .. }, &[handle, address]) = (body.op(value), body.args(value)) else {
        return None;
    };
    let Op::Resource(id) = body.op(handle) else { return None };
    body.constant(address).is_none().then_some(&resources[id])
}

/// Copies such a load. A discarded lane reads the buffer's start in place of what lies past its end.
fn read_inside(
    rewriter: &mut Rewriter,
    load: Value,
    buffer: &Resource,
    discarded: Variable,
) -> Result<()> {
    let is_discarded = rewriter.builder.read(discarded)?;
    let known = rewriter.builder.body().constant(is_discarded);
    let (Op::Load { offset, cache }, None | Some(1..)) = (rewriter.old.op(load), known) else {
        return rewriter.copy(load);
    };
    let (args, ty) = (rewriter.args(load), rewriter.old.ty(load));
    let b = &mut rewriter.builder;
    let address = b.with_integer(Op::IAdd, args[1], offset.into())?;
    let size = match buffer.kind {
        ResourceKind::StorageBuffer => b.emit(Op::BufferSize, &args[..1])?,
        _ => b.u32(buffer.size)?,
    };
    let is_beyond = b.ucmp(Comparison::Ge, address, size)?;
    let (strays, start) = (b.and(is_discarded, is_beyond)?, b.u32(0)?);
    let address = b.select(strays, start, address)?;
    let new = b.emit_typed(Op::Load { offset: 0, cache }, ty, &[args[0], address])?;
    rewriter.set(load, new);
    Ok(())
}

/// Copies an instruction, with the operand changed that a discarded lane could do harm with.
fn copy_guarded(rewriter: &mut Rewriter, value: Value, discarded: Variable) -> Result<()> {
    let (old, op) = (rewriter.old, rewriter.old.op(value));
    let range = old.indexed_array(value);
    if range.is_none() && !matches!(op, Op::Vote(_) | Op::Ballot) {
        return rewriter.copy(value);
    }
    let mut args: Args = rewriter.args(value);
    let b = &mut rewriter.builder;
    let is_discarded = b.read(discarded)?;
    match range {
        Some((offset, bytes)) => {
            let address = b.with_integer(Op::IAdd, args[1], offset.into())?;
            let beyond = Op::ICmp(Comparison::Ge, Sign::Unsigned);
            let is_beyond = b.with_integer(beyond, address, bytes.into())?;
            let (strays, start) = (b.and(is_discarded, is_beyond)?, b.u32(offset.wrapping_neg())?);
            args[1] = b.select(strays, start, args[1])?;
        }
        None if op == Op::Vote(Vote::All) => args[0] = b.or(args[0], is_discarded)?,
        None => args[0] = b.not(is_discarded).and_then(|is_live| b.and(args[0], is_live))?,
    }
    let new = b.emit_typed(op, old.ty(value), &args)?;
    rewriter.set(value, new);
    Ok(())
}
