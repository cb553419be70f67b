//! Emitting the texture functions.

use super::call::Call;
use super::memory::query;
use super::texture_form::{Stem, TextureForm, Words};
use super::texture_signatures::reference_index;
use crate::error::Result;
use crate::front::glsl::ty::{Base, Ty};
use crate::front::shared::image::Query;
use crate::front::shared::lookup::Lookup;
use crate::front::shared::wrong_type;
use crate::ir::{Lod, Offsets, TextureOp, Value};

/// The index of the first argument after the sampler and the coordinates.
const FIRST_EXTRA: usize = 2;

pub fn emit(call: &mut Call, form: TextureForm) -> Result<()> {
    let op = match form.stem {
        Stem::Size => return query(call, Query::Size(call.optional(1))),
        Stem::Levels => return query(call, Query::Levels),
        Stem::Samples => return query(call, Query::Samples),
        Stem::Fetch => None,
        Stem::QueryLod => Some(TextureOp::QueryLod),
        Stem::Gather | Stem::Four => Some(TextureOp::gather(0)),
        Stem::Texture | Stem::Shadow => Some(TextureOp::Sample(Lod::Gradient)),
    };
    let ((image, start), position) = (call.image()?, &call.vector(1));
    let lookup = &mut match op {
        Some(op) => call.draft.sampled(op, image, start),
        None => call.draft.fetch(image, start, position),
    }?;
    if op.is_some() {
        lookup.coordinates.extend(position.iter().copied().take(lookup.axes()));
        if image.shape.arrayed && form.stem != Stem::QueryLod {
            let layer = position.get(lookup.axes()).ok_or_else(wrong_type)?;
            lookup.set_layer(&mut call.draft.builder, *layer)?;
        }
    }
    match form.stem {
        Stem::Fetch => fetch(call, form, lookup)?,
        Stem::Gather | Stem::Four => gather(call, form, lookup)?,
        Stem::Texture | Stem::Shadow => sample(call, form, lookup, position)?,
        _ => {}
    }
    let texel = lookup.components(&mut call.draft.builder)?;
    match texel[..] {
        // The old comparisons give their one result four times.
        [lit] if call.result != Ty::FLOAT => call.give(&[lit; 4]),
        _ => call.give(&texel),
    }
}

fn compares(call: &Call) -> bool {
    call.ty(0).is_shadow()
}

/// Takes any offsets from the argument `at`, and gives the index of the next.
fn add_offsets(call: &Call, form: TextureForm, lookup: &mut Lookup, at: usize) -> usize {
    if !form.has(Words::OFFSET.with(Words::OFFSETS)) {
        return at;
    }
    lookup.offsets = call.vector(at);
    lookup.texture.offsets = if form.has(Words::OFFSETS) { Offsets::Four } else { Offsets::One };
    at + 1
}

fn sample(
    call: &mut Call,
    form: TextureForm,
    lookup: &mut Lookup,
    position: &[Value],
) -> Result<()> {
    let mut next = FIRST_EXTRA;
    if compares(call) {
        let inside = position.get(reference_index(lookup.texture.shape)).copied();
        lookup.set_reference(inside.map_or_else(|| call.scalar(next), Ok)?);
        next += usize::from(inside.is_none());
    }
    if let Some(&divisor) = position.last().filter(|_| form.has(Words::PROJ)) {
        lookup.project(&mut call.draft.builder, divisor)?;
    }
    if form.has(Words::GRAD) {
        lookup.gradients = call.vector(next);
        lookup.gradients.extend(call.vector(next + 1));
        add_offsets(call, form, lookup, next + 2);
        return Ok(());
    }
    // A level comes before the offset, and a bias after it.
    let is_explicit = form.has(Words::LOD);
    let last = add_offsets(call, form, lookup, next + usize::from(is_explicit));
    lookup.level = call.optional(if is_explicit { next } else { last });
    call.draft.choose_level(lookup, is_explicit)
}

fn gather(call: &mut Call, form: TextureForm, lookup: &mut Lookup) -> Result<()> {
    if compares(call) {
        lookup.set_reference(call.scalar(FIRST_EXTRA)?);
    }
    let last = add_offsets(call, form, lookup, FIRST_EXTRA + usize::from(compares(call)));
    if last < call.arguments.len() {
        lookup.texture.op = TextureOp::gather(call.literal(last)?);
    }
    let floats = call.ty(0).base() == Base::Float && !compares(call);
    lookup.texture = lookup.texture.with_floats(floats);
    Ok(())
}

fn fetch(call: &mut Call, form: TextureForm, lookup: &mut Lookup) -> Result<()> {
    let offset = call.arguments.len() - usize::from(form.has(Words::OFFSET));
    let level = call.optional(FIRST_EXTRA).filter(|_| offset > FIRST_EXTRA);
    lookup.level = Some(level.map_or_else(|| call.draft.builder.u32(0), Ok)?);
    add_offsets(call, form, lookup, offset);
    Ok(())
}
