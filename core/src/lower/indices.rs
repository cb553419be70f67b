//! Replaces a variable index into an array of resources by a test for each element.
//!
//! Each arm has the whole access, so that every instruction names one fixed slot.

use crate::error::{Result, at_most};
use crate::interface::Resource;
use crate::ir::{
    Args, Axis, Body, Builder, Built, Comparison, Detail, Effect, Folding, Lod, Op, Shader, Sign,
    Texture, TextureArgs, TextureOp, Type, Value, Variable, Vote, rewrite,
};
use crate::storage::Storage;

/// The most loads or stores that share their tests: the words of a matrix.
const MAX_RUN: usize = 16;
/// Slots are given out later, so nothing else has refused an array that is far too long.
const MAX_ARMS: u32 = 1 << 15;
const COMPONENTS: u8 = 4;

/// `picks` says which arrays cannot be indexed as they are.
pub fn branch_on_indices(
    shader: &mut Shader<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
    has_votes: bool,
    picks: impl Fn(&Resource) -> bool,
) -> Result<()> {
    let (resources, may_differ) = (&shader.resources, shader.modes.non_uniform_indices);
    if resources.iter().all(|resource| resource.count < 2) {
        return Ok(());
    }
    let count_of = |body: &Body, handle: Value| match body.op(handle) {
        Op::Resource(id) if body.constant(body.args(handle)[0]).is_none() => {
            Some(resources[id].count).filter(|&count| count > 1 && picks(&resources[id]))
        }
        _ => None,
    };
    let mut arms = 0u32;
    // A texture and its sampler can each have an index, and a round takes out one of them.
    for _ in 0..2 {
        if shader.body.values().all(|value| count_of(&shader.body, value).is_none()) {
            break;
        }
        rewrite(&mut shader.body, storage, folding, |rewriter| {
            let old = rewriter.old;
            let results = rewriter.scratch.slice(old.len(), None)?;
            let used = rewriter.scratch.slice(old.len(), 0u8)?;
            for value in old.values() {
                if let Op::Extract(component) = old.op(value) {
                    used[old.args(value)[0]] |= 1 << component;
                }
            }
            for value in old.values() {
                let indexed = |&handle: &Value| Some((handle, count_of(old, handle)?));
                if results[value].is_none()
                    && old.ty(value) != Type::Handle
                    && let Some((handle, count)) = old.args(value).iter().find_map(indexed)
                {
                    arms = arms.saturating_add(count);
                    at_most!(arms, "branches on indices into resources", MAX_ARMS)?;
                    let mut run = heapless::Vec::<Access, MAX_RUN>::new();
                    for member in run_from(old, value) {
                        let first = declare(&mut rewriter.builder, old.ty(member))?;
                        results[member] = Some(first);
                        let (op, ty, args) =
                            (old.op(member), old.ty(member), rewriter.args(member));
                        let (op, args) = match op {
                            Op::Texture(texture) if may_differ && !has_votes => {
                                without_derivatives(&mut rewriter.builder, texture, args)?
                            }
                            _ => (op, args),
                        };
                        run.push(Access { op, ty, args, used: used[member], first }).ok();
                    }
                    let handle = rewriter.get(handle);
                    branch(&mut rewriter.builder, &run, handle, count, may_differ, has_votes)?;
                }
                let result = match old.op(value) {
                    Op::Extract(component) => {
                        results[old.args(value)[0]].map(|first| first.offset(component.into()))
                    }
                    _ => results[value],
                };
                match result {
                    Some(variable) => {
                        rewriter.builder.read(variable).map(|new| rewriter.set(value, new))?
                    }
                    None => rewriter.copy(value)?,
                }
            }
            Ok(())
        })?;
    }
    Ok(())
}

struct Access {
    op: Op,
    ty: Type,
    args: Args,
    /// The components that are read of a vector.
    used: u8,
    /// The variable of its result. A vector has one for each component.
    first: Variable,
}

/// An access, and the loads or stores at the same address that follow it at once and can merge with it.
fn run_from(body: &Body, first: Value) -> impl Iterator<Item = Value> {
    let place = move |value| match body.op(value) {
        Op::Load { .. } => Some((false, body.args(value).get(..2))),
        Op::Store { .. } => Some((true, body.args(value).get(..2))),
        _ => None,
    };
    Value::range(first..Value::new(body.len())).take(MAX_RUN).take_while(move |&value| {
        value == first || place(first).is_some() && place(value) == place(first)
    })
}

/// A sample that takes its gradients along needs no other lane in its arm.
fn without_derivatives(b: &mut Builder, texture: Texture, all: Args) -> Built<(Op, Args)> {
    let is_implicit = matches!(texture.op, TextureOp::Sample(Lod::Implicit | Lod::Bias));
    let Some(args) = texture.split(&all).filter(|_| is_implicit) else {
        return Ok((Op::Texture(texture), all));
    };
    let gradients = &quad_gradients(b, args.coordinates, args.level)?;
    let op = Op::Texture(Texture { op: TextureOp::Sample(Lod::Gradient), ..texture });
    Ok((op, TextureArgs { level: None, gradients, ..args }.to_list()))
}

/// Unlike an explicit level, gradients that are 2 to the bias longer keep the filter's anisotropy.
pub fn quad_gradients(b: &mut Builder, coordinates: &[Value], bias: Option<Value>) -> Built<Args> {
    let scale = bias.map(|bias| b.emit(Op::FExp2, &[bias])).transpose()?;
    let mut gradients = Args::new();
    for &axis in Axis::ALL {
        for &coordinate in coordinates {
            let slope = b.emit(Op::Derivative(axis, Detail::Coarse), &[coordinate])?;
            gradients.extend([scale.map_or(Ok(slope), |scale| b.fmul(slope, scale))?]);
        }
    }
    Ok(gradients)
}

fn declare(b: &mut Builder, ty: Type) -> Result<Variable> {
    let first = b.variable(if ty == Type::B64 || ty.is_narrow() { ty } else { Type::B32 })?;
    if ty == Type::Vector {
        (1..COMPONENTS).try_for_each(|_| b.variable(Type::B32).map(drop))?;
    }
    Ok(first)
}

fn branch(
    b: &mut Builder,
    run: &[Access],
    handle: Value,
    count: u32,
    may_differ: bool,
    has_votes: bool,
) -> Result<()> {
    let (array, &[index]) = (b.body().op(handle), b.body().args(handle)) else { return Ok(()) };
    // Derivatives need the whole quad, so there every lane samples what any lane wants. With no
    // way to ask, a query of the level asks every element.
    let together = may_differ && run.iter().any(|it| it.op.effect() == Effect::Convergent);
    for element in 0..count {
        let is_wanted =
            b.with_integer(Op::ICmp(Comparison::Eq, Sign::Unsigned), index, element.into())?;
        let condition = match together {
            true if has_votes => b.emit(Op::Vote(Vote::Any), &[is_wanted])?,
            true => b.bool(true)?,
            false => is_wanted,
        };
        b.begin_if(condition)?;
        let fixed = b.u32(element).and_then(|element| b.emit(array, &[element]))?;
        let keep = |b: &mut Builder, variable, new| {
            let before = b.read(variable)?;
            let kept = if together { b.select(is_wanted, new, before)? } else { new };
            b.write(variable, kept)
        };
        for Access { op, ty, args, used, first } in run {
            let args: Args =
                args.iter().map(|&arg| if arg == handle { fixed } else { arg }).collect();
            let result = b.emit_typed(*op, *ty, &args)?;
            if matches!(ty, Type::B32 | Type::B64) || ty.is_narrow() {
                keep(b, *first, result)?;
            }
            for component in (0..COMPONENTS).filter(|component| used >> component & 1 != 0) {
                let word = b.emit(Op::Extract(component), &[result])?;
                keep(b, first.offset(component.into()), word)?;
            }
        }
        b.end()?;
    }
    Ok(())
}
