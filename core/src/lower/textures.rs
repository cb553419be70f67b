//! The parts of sampling that a texture unit may leave to the shader.

use super::expand;
use crate::error::{Result, internal};
use crate::interface::Dimension;
use crate::ir::{
    Args, Builder, Built, Comparison, Family, Folding, Lod, Number, Offsets, Op, Shader, Sign,
    Texture, TextureArgs, TextureOp, Value,
};
use crate::storage::{Full, Storage};

/// Only this many bits of a fetch's offset count.
const OFFSET_BITS: u32 = 4;

type Triple = [Value; 3];

fn split(op: Op, args: &[Value]) -> Result<(Texture, TextureArgs<'_>)> {
    let Op::Texture(texture) = op else { return Err(internal!("not a texture operation")) };
    Ok((
        texture,
        texture.split(args).ok_or(internal!("a texture operation has the wrong operands"))?,
    ))
}

fn each(
    triple: [usize; 3],
    mut make: impl FnMut(usize) -> Built,
) -> core::result::Result<Triple, Full> {
    Ok([make(triple[0])?, make(triple[1])?, make(triple[2])?])
}

const AXES: [usize; 3] = [0, 1, 2];

/// Divides a cube's direction by its largest magnitude, so that it lies on a face.
pub fn normalize_cubes(
    shader: &mut Shader<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
) -> Result<()> {
    let lacks = |op, _| {
        matches!(op, Op::Texture(Texture { op: TextureOp::Sample(_) | TextureOp::Gather(_) | TextureOp::QueryLod, shape, .. })
            if shape.dimension == Dimension::Cube)
    };
    expand(shader, storage, folding, Family::UncommonLookup, &lacks, &|b, op, args| {
        let (_, args) = split(op, args)?;
        let [x, y, z] = each(AXES, |axis| b.fabs(args.coordinates[axis]))?;
        let largest = b.fmax(x, y).and_then(|larger| b.fmax(larger, z))?;
        let scale = b.emit(Op::FRcp, &[largest])?;
        let coordinates = &each(AXES, |axis| b.fmul(args.coordinates[axis], scale))?;
        Ok(b.emit(op, &TextureArgs { coordinates, ..args }.to_list())?)
    })
}

/// Adds the offsets of a fetch from an array to its coordinates.
pub fn add_fetch_offsets(
    shader: &mut Shader<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
) -> Result<()> {
    let lacks = |op, _| matches!(op, Op::Texture(Texture { op: TextureOp::Fetch, shape, offsets: Offsets::One, .. }) if shape.arrayed);
    expand(shader, storage, folding, Family::UncommonLookup, &lacks, &|b, op, args| {
        let (texture, args) = split(op, args)?;
        let (position, width) = (b.u32(0)?, b.u32(OFFSET_BITS)?);
        let moved = args.coordinates.iter().zip(args.offsets).map(|(&coordinate, &offset)| {
            let offset = b.emit(Op::BitExtract(Sign::Signed), &[offset, position, width])?;
            b.iadd(coordinate, offset)
        });
        let coordinates = &moved.collect::<Built<Args>>()?;
        let op = Op::Texture(Texture { offsets: Offsets::None, ..texture });
        Ok(b.emit(op, &TextureArgs { coordinates, offsets: &[], ..args }.to_list())?)
    })
}

/// Samples at the level that the gradients select, where there are three coordinates or a comparison.
///
/// For emulators, also in one dimension, which yuzu mistranslates, and where offsets share their word
/// with a variable layer, since both need them constant.
///
/// The level is the one that the APIs define. Only anisotropic filtering is lost.
pub fn lower_gradients(
    shader: &mut Shader<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
    is_emulated: bool,
) -> Result<()> {
    let is_beyond_unit = |it: Texture| {
        let axes = it.shape.dimension.coordinates();
        it.compare || axes == 3 || axes == 1 && is_emulated
    };
    let may_lack = |op, _| {
        matches!(op, Op::Texture(it @ Texture { op: TextureOp::Sample(Lod::Gradient), .. })
            if is_beyond_unit(it) || is_emulated && it.shape.arrayed && it.offsets != Offsets::None)
    };
    expand(shader, storage, folding, Family::UncommonLookup, &may_lack, &|b, op, operands| {
        let (texture, args) = split(op, operands)?;
        if !is_beyond_unit(texture) && args.layer.is_some_and(|it| b.body().constant(it).is_some())
        {
            return Ok(b.emit(op, operands)?);
        }
        let level = Some(level_of_gradients(b, texture, &args)?);
        let op = Op::Texture(Texture { op: TextureOp::Sample(Lod::Explicit), ..texture });
        Ok(b.emit(op, &TextureArgs { level, gradients: &[], ..args }.to_list())?)
    })
}

fn level_of_gradients(b: &mut Builder, texture: Texture, args: &TextureArgs) -> Built {
    let zero = b.u32(0)?;
    let query = Texture { op: TextureOp::Size, compare: false, offsets: Offsets::None, ..texture };
    let sizes = b.emit(Op::Texture(query), &[args.texture, args.texture, zero])?;
    let mut longest = zero;
    for gradient in args.gradients.chunks(args.coordinates.len()) {
        let on_face;
        let mut gradient = gradient;
        if texture.shape.dimension == Dimension::Cube {
            on_face = gradient_on_face(b, args.coordinates, gradient)?;
            gradient = &on_face;
        }
        let mut square = zero;
        for (axis, &change) in (0..).zip(gradient) {
            let size = b
                .emit(Op::Extract(axis), &[sizes])
                .and_then(|size| b.convert(Number::U32, Number::F32, size))?;
            let texels = if texture.shape.dimension == Dimension::Rect {
                change
            } else {
                b.fmul(change, size)?
            };
            square = b.ffma(texels, texels, square)?;
        }
        longest = b.fmax(longest, square)?;
    }
    let twice = b.emit(Op::FLog2, &[longest])?;
    b.with_float(Op::FMul, twice, 0.5)
}

/// The change in the two coordinates of the face that a direction points at, by the quotient rule.
fn gradient_on_face(
    b: &mut Builder,
    direction: &[Value],
    change: &[Value],
) -> core::result::Result<[Value; 2], Full> {
    let [x, y, z] = each(AXES, |axis| b.fabs(direction[axis]))?;
    let larger = b.fmax(x, y)?;
    let (is_z, is_y) = (b.fcmp(Comparison::Ge, z, larger)?, b.fcmp(Comparison::Ge, y, x)?);
    let mut major_last = |vector: &[Value]| {
        each(AXES, |slot| {
            let unless_z = b.select(is_y, vector[[0, 2, 1][slot]], vector[[2, 1, 0][slot]])?;
            b.select(is_z, vector[slot], unless_z)
        })
    };
    let (direction, change) = (major_last(direction)?, major_last(change)?);
    let inverse = b.emit(Op::FRcp, &[direction[2]])?;
    // A face spans -1 to 1.
    let (scale, drift) = (b.with_float(Op::FMul, inverse, 0.5)?, b.fmul(change[2], inverse)?);
    let mut along = |axis: usize| {
        let shift = b.fmul(direction[axis], drift)?;
        b.fsub(change[axis], shift).and_then(|moved| b.fmul(moved, scale))
    };
    Ok([along(0)?, along(1)?])
}
