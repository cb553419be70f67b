//! Texture operations that Cemu misreads, in terms of those that it knows.

use crate::error::{Result, malformed};
use crate::interface::{Dimension, Shape};
use crate::ir::{
    Args, Body, Builder, Built, Lod, Number, Offsets, Op, Sign, Texture, TextureArgs, TextureOp,
    Value,
};
use crate::lower::quad_gradients;

/// Whether [`respell`] has another form for this instruction. Beside an indexed array Cemu cannot ask
/// for a size, so there a gather that is nearly right stays as it is.
pub fn needs_respelling(body: &Body, value: Value, has_arrays: bool) -> bool {
    match body.op(value) {
        Op::Texture(texture) => {
            texture.shape.dimension == Dimension::Rect
                || hides_bias(texture)
                || hides_gradients(texture)
                || nudges_gather(texture) && !has_arrays
        }
        Op::Extract(_) => level_of_size(body, body.args(value)[0]).is_some(),
        _ => false,
    }
}

pub fn respell(b: &mut Builder, op: Op, all: &[Value]) -> Result<Value> {
    let Op::Texture(texture) = op else { return size_at_level(b, op, all[0]) };
    let args =
        texture.split(all).ok_or(malformed!("a texture operation has the wrong operands"))?;
    let bias = args.level.filter(|&bias| hides_bias(texture) && b.body().constant(bias) != Some(0));
    Ok(match bias {
        _ if texture.shape.dimension == Dimension::Rect => rectangle(b, texture, args)?,
        Some(bias) => bias_as_gradients(b, texture, args, bias)?,
        None => look_up(b, texture, args)?,
    })
}

/// Cemu ignores a bias, so it becomes gradients where those have a form.
fn hides_bias(texture: Texture) -> bool {
    let takes_gradients = match texture.shape.dimension {
        Dimension::D1 => true,
        Dimension::D2 => texture.offsets == Offsets::None,
        _ => false,
    };
    texture.op == TextureOp::Sample(Lod::Bias) && takes_gradients && is_plain(texture)
}

/// Cemu gives a 1D texture gradients with two components, which does not compile.
fn hides_gradients(texture: Texture) -> bool {
    (texture.op, texture.shape.dimension) == (TextureOp::Sample(Lod::Gradient), Dimension::D1)
        && is_plain(texture)
}

/// Cemu adds 0.0001 to the coordinates of a 2D gather, which moves the footprint of a point near its edge.
pub fn nudges_gather(texture: Texture) -> bool {
    matches!((texture.op, texture.shape.dimension), (TextureOp::Gather(_), Dimension::D2))
        && is_plain(texture)
}

fn is_plain(texture: Texture) -> bool {
    !texture.shape.arrayed && !texture.compare
}

fn look_up(b: &mut Builder, texture: Texture, args: TextureArgs) -> Built {
    if !hides_gradients(texture) {
        // A gather that may be of integers has its point moved well inside the footprint.
        let texture = texture.with_floats(texture.gathers_floats() && !nudges_gather(texture));
        return b.emit(Op::Texture(texture), &args.to_list());
    }
    let [by_x, by_y] = [b.fabs(args.gradients[0])?, b.fabs(args.gradients[1])?];
    let width = extent(b, texture, &args, 0)?;
    let texels = b.fmax(by_x, by_y).and_then(|longer| b.fmul(longer, width))?;
    let level = Some(b.emit(Op::FLog2, &[texels])?);
    let op = Op::Texture(Texture { op: TextureOp::Sample(Lod::Explicit), ..texture });
    b.emit(op, &TextureArgs { level, gradients: &[], ..args }.to_list())
}

/// The texels of level 0 along an axis, as a float.
fn extent(b: &mut Builder, texture: Texture, args: &TextureArgs, axis: u8) -> Built {
    let query = Texture { op: TextureOp::Size, compare: false, offsets: Offsets::None, ..texture };
    let zero = b.u32(0)?;
    let sizes = b.emit(Op::Texture(query), &[args.texture, args.sampler, zero])?;
    b.emit(Op::Extract(axis), &[sizes]).and_then(|size| b.convert(Number::S32, Number::F32, size))
}

fn bias_as_gradients(b: &mut Builder, texture: Texture, args: TextureArgs, bias: Value) -> Built {
    let gradients = quad_gradients(b, args.coordinates, Some(bias))?;
    let texture = Texture { op: TextureOp::Sample(Lod::Gradient), ..texture };
    look_up(b, texture, TextureArgs { level: None, gradients: &gradients, ..args })
}

/// Cemu takes every coordinate to be normalised. To the chip, a rectangle is a 2D texture of one level.
fn rectangle(b: &mut Builder, texture: Texture, args: TextureArgs) -> Built {
    let shape = Shape { dimension: Dimension::D2, ..texture.shape };
    let texture = Texture { shape, ..texture };
    if !matches!(texture.op, TextureOp::Sample(_) | TextureOp::Gather(_) | TextureOp::QueryLod) {
        return look_up(b, texture, args);
    }
    let mut step =
        |axis| extent(b, texture, &args, axis).and_then(|size| b.emit(Op::FRcp, &[size]));
    let steps = [step(0)?, step(1)?];
    let mut scaled = |texels: &[Value]| -> Built<Args> {
        texels.iter().zip(steps.iter().cycle()).map(|(&it, &step)| b.fmul(it, step)).collect()
    };
    let (coordinates, gradients) = (&scaled(args.coordinates)?, &scaled(args.gradients)?);
    look_up(b, texture, TextureArgs { coordinates, gradients, ..args })
}

/// The level of a size query that Cemu would answer, but for level 0.
fn level_of_size(body: &Body, query: Value) -> Option<(Texture, Value)> {
    let Op::Texture(texture @ Texture { op: TextureOp::Size, shape, .. }) = body.op(query) else {
        return None;
    };
    let level = texture.split(body.args(query))?.level?;
    let is_flat = matches!(shape.dimension, Dimension::D1 | Dimension::D2);
    (is_flat && body.constant(level) != Some(0)).then_some((texture, level))
}

/// Each reader of the query makes its own, and leaves it dead. GLSL and SPIR-V do not define the size
/// of a level that the texture lacks.
fn size_at_level(b: &mut Builder, extract: Op, query: Value) -> Result<Value> {
    let (Op::Extract(axis), Some((texture, level))) = (extract, level_of_size(b.body(), query))
    else {
        return Ok(b.emit(extract, &[query])?);
    };
    let [handle, sampler] = [0, 1].map(|n| b.body().args(query)[n]);
    let zero = b.u32(0)?;
    let sizes = b.emit(Op::Texture(texture), &[handle, sampler, zero])?;
    let size = b.emit(extract, &[sizes])?;
    if usize::from(axis) >= texture.shape.dimension.coordinates() {
        return Ok(size);
    }
    let halved = b.emit(Op::Shr(Sign::Signed), &[size, level])?;
    Ok(b.with_integer(Op::IMax(Sign::Signed), halved, 1)?)
}
