//! Float and texture operations that take the chip several steps.

use core::f64::consts::TAU;

use crate::chip::capabilities::terascale::Chip;
use crate::chip::terascale::Generation;
use crate::error::{Result, malformed};
use crate::interface::{Attribute, Dimension};
use crate::ir::{
    Args, Body, Builder, Built, Comparison, Lod, Nan, Number, Offsets, Op, Rounding, Texture,
    TextureArgs, TextureOp, Type, Value,
};

fn is_position_w(attribute: Attribute) -> bool {
    attribute.index() == Attribute::POSITION.index() + 3
}

fn takes_direction(texture: Texture) -> bool {
    texture.shape.dimension == Dimension::Cube
        && matches!(texture.op, TextureOp::Sample(_) | TextureOp::Gather(_) | TextureOp::QueryLod)
}

/// A layer or a face, a level and a depth reference are one operand more than a lookup has.
fn is_crowded(texture: Texture) -> bool {
    texture.compare
        && (texture.shape.arrayed || texture.shape.dimension == Dimension::Cube)
        && matches!(texture.op, TextureOp::Sample(Lod::Bias | Lod::Explicit))
}

fn gathers_integers(texture: Texture) -> bool {
    matches!(texture.op, TextureOp::Gather(_)) && !texture.gathers_floats() && !texture.compare
}

/// `FETCH4` takes only small constant offsets, and Cemu drops even those.
fn moves_gather(texture: Texture, chip: &Chip) -> bool {
    chip.is_latte() && matches!(texture.op, TextureOp::Gather(_)) && texture.offsets == Offsets::One
}

#[inline]
pub fn is_lacking(body: &Body, value: Value, chip: &Chip) -> bool {
    let inst = body.inst(value);
    match inst.op {
        Op::FFma => inst.ty == Type::B32 && !(inst.precise && chip.has_doubles()),
        Op::FSin | Op::FCos | Op::FSinTurns | Op::FCosTurns => true,
        Op::FCmp(Comparison::Ne, Nan::Fails) | Op::FCmp(Comparison::Eq, Nan::Passes) => true,
        Op::Interpolate { attribute, .. } => is_position_w(attribute),
        Op::Texture(texture) => {
            texture.offsets == Offsets::Four
                || takes_direction(texture)
                || is_crowded(texture)
                || gathers_integers(texture)
                || moves_gather(texture, chip)
        }
        Op::Extract(_) => matches!(body.op(body.args(value)[0]),
            Op::Texture(texture) if texture.offsets == Offsets::Four),
        _ => false,
    }
}

pub fn expand(
    b: &mut Builder,
    old: &Body,
    value: Value,
    args: &[Value],
    chip: &Chip,
) -> Result<Value> {
    let op = old.op(value);
    Ok(match op {
        Op::FFma => b.fmul(args[0], args[1]).and_then(|product| b.fadd(product, args[2]))?,
        Op::FSin | Op::FCos | Op::FSinTurns | Op::FCosTurns => periodic(b, op, args[0], chip)?,
        Op::FCmp(comparison, _) => {
            let less = b.fcmp(Comparison::Lt, args[0], args[1])?;
            let greater = b.fcmp(Comparison::Gt, args[0], args[1])?;
            let differs = b.or(less, greater)?;
            if comparison == Comparison::Ne { differs } else { b.not(differs)? }
        }
        // The register holds w. Selection takes it for the inner reciprocal.
        Op::Interpolate { .. } => {
            let inverse = b.emit(op, args)?;
            b.emit(Op::FRcp, &[inverse]).and_then(|w| b.emit(Op::FRcp, &[w]))?
        }
        Op::Texture(texture) if takes_direction(texture) => cube(b, texture, args)?,
        Op::Texture(texture) if is_crowded(texture) => {
            look_up(b, texture, operands(texture, args)?)?
        }
        Op::Texture(texture) if gathers_integers(texture) || moves_gather(texture, chip) => {
            pinned_gather(b, texture, args, chip)?
        }
        // With four offsets, each reader of a gather makes its own, and leaves it dead.
        Op::Texture(_) => b.emit(op, args)?,
        _ => gathered_texel(b, op, args[0], chip)?,
    })
}

/// R600 takes radians from -π to π, and its successors turns.
fn periodic(b: &mut Builder, op: Op, angle: Value, chip: &Chip) -> Built {
    let is_sine = matches!(op, Op::FSin | Op::FSinTurns);
    let turns = match op {
        Op::FSin | Op::FCos => b.with_float(Op::FMul, angle, 1.0 / TAU)?,
        _ => angle,
    };
    let fraction = |b: &mut Builder, x| {
        b.emit(Op::FRound(Rounding::Down), &[x]).and_then(|whole| b.fsub(x, whole))
    };
    if chip.generation() > Generation::R600 {
        let reduced = fraction(b, turns)?;
        return b.emit(if is_sine { Op::FSinTurns } else { Op::FCosTurns }, &[reduced]);
    }
    let shifted = b.with_float(Op::FAdd, turns, 0.5)?;
    let reduced = fraction(b, shifted)?;
    let radians = b.with_float(Op::FMul, reduced, TAU)?;
    let centred = b.with_float(Op::FAdd, radians, -TAU / 2.0)?;
    b.emit(if is_sine { Op::FSin } else { Op::FCos }, &[centred])
}

fn operands(texture: Texture, args: &[Value]) -> Result<TextureArgs<'_>> {
    texture.split(args).ok_or(malformed!("a texture operation has the wrong operands"))
}

/// One texel of a gather with four offsets is the last of a gather with that texel's offset.
fn gathered_texel(b: &mut Builder, extract: Op, gather: Value, chip: &Chip) -> Result<Value> {
    let (Op::Extract(texel), Op::Texture(texture)) = (extract, b.body().op(gather)) else {
        return Ok(b.u32(0)?);
    };
    let all: Args = b.body().args(gather).iter().copied().collect();
    let args = operands(texture, &all)?;
    let offsets = args.offsets.chunks(2).nth(texel.into()).unwrap_or_default();
    let single = Texture { offsets: Offsets::One, ..texture };
    let args = TextureArgs { offsets, ..args }.to_list();
    let footprint = match moves_gather(single, chip) {
        true => pinned_gather(b, single, &args, chip)?,
        false => b.emit(Op::Texture(single), &args)?,
    };
    Ok(b.emit(Op::Extract(3), &[footprint])?)
}

/// An integer texture's footprint starts at the texel that holds the point, and so half a texel late
/// (Mesa's `sfn_nir_lower_tex.cpp`). Three quarters into the footprint's first texel, both rules agree,
/// and an offset can be added with no fear of rounding.
fn pinned_gather(
    b: &mut Builder,
    mut texture: Texture,
    all: &[Value],
    chip: &Chip,
) -> Result<Value> {
    /// Farther out, rounding could move a point by a quarter of a texel.
    const FARTHEST: f64 = (1 << 19) as f64;
    let mut args = operands(texture, all)?;
    let query = Texture { op: TextureOp::Size, offsets: Offsets::None, compare: false, ..texture };
    let mut moves: &[Value] = &[];
    if moves_gather(texture, chip) {
        (moves, args.offsets, texture.offsets) = (args.offsets, &[], Offsets::None);
    }
    let zero = b.u32(0)?;
    let sizes = b.emit(Op::Texture(query), &[args.texture, args.sampler, zero])?;
    let mut coordinates = Args::new();
    for (axis, &coordinate) in (0..).zip(args.coordinates) {
        let size = match texture.shape.dimension {
            Dimension::Rect => b.f32(1.0)?,
            _ => b
                .emit(Op::Extract(axis), &[sizes])
                .and_then(|size| b.convert(Number::S32, Number::F32, size))?,
        };
        let mut texel = b.fmul(coordinate, size).and_then(|at| b.with_float(Op::FAdd, at, -0.5))?;
        texel = b.emit(Op::FRound(Rounding::Down), &[texel])?;
        texel = b.with_float(Op::FMax, texel, -FARTHEST)?;
        texel = b.with_float(Op::FMin, texel, FARTHEST)?;
        if let Some(&offset) = moves.get(usize::from(axis)) {
            texel = b.convert(Number::S32, Number::F32, offset).and_then(|by| b.fadd(texel, by))?;
        }
        texel = b.with_float(Op::FAdd, texel, 0.75)?;
        coordinates.extend([b.emit(Op::FRcp, &[size]).and_then(|step| b.fmul(texel, step))?]);
    }
    Ok(b.emit(Op::Texture(texture), &TextureArgs { coordinates: &coordinates, ..args }.to_list())?)
}

fn cube(b: &mut Builder, mut texture: Texture, all: &[Value]) -> Result<Value> {
    let mut args = operands(texture, all)?;
    if texture.op == TextureOp::Sample(Lod::Gradient) {
        texture.op = TextureOp::Sample(Lod::Explicit);
        (args.level, args.gradients) = (Some(cube_level(b, texture, &args)?), &[]);
    }
    let mut snap = |axis| b.emit(Op::CubeSnap(axis), args.coordinates);
    let coordinates = &[snap(0)?, snap(1)?, snap(2)?];
    Ok(look_up(b, texture, TextureArgs { coordinates, ..args })?)
}

/// Selection passes a crowded lookup's level as gradients, as Mesa does (`sfn_nir_lower_tex.cpp`). A
/// bias is first added to the level that a query gives. The texture unit keeps eight bits of a level's
/// fraction, so a level that has no more comes back from its gradients unchanged.
fn look_up(b: &mut Builder, mut texture: Texture, mut args: TextureArgs) -> Built {
    /// Past the last of any texture, and low enough for its gradients to be finite.
    const HIGHEST_LEVEL: f64 = 16.0;
    /// Floats near this one are 1/256 apart.
    const ROUNDER: f64 = (3 << 14) as f64;
    let given = args.level.filter(|&level| b.body().constant(level) != Some(0));
    if let Some(mut level) = given.filter(|_| is_crowded(texture)) {
        if texture.op == TextureOp::Sample(Lod::Bias) {
            let (op, offsets) = (TextureOp::QueryLod, Offsets::None);
            let query = Op::Texture(Texture { op, compare: false, offsets, ..texture });
            let point =
                TextureArgs { layer: None, level: None, reference: None, offsets: &[], ..args };
            let levels = b.emit(query, &point.to_list())?;
            level = b.emit(Op::Extract(1), &[levels]).and_then(|found| b.fadd(found, level))?;
        }
        level = b.with_float(Op::FMin, level, HIGHEST_LEVEL)?;
        level = b.with_float(Op::FAdd, level, ROUNDER)?;
        args.level = Some(b.with_float(Op::FAdd, level, -ROUNDER)?);
        texture.op = TextureOp::Sample(Lod::Explicit);
    }
    b.emit(Op::Texture(texture), &args.to_list())
}

/// The hardware's gradients lie in a face, so a direction's are turned into a level here.
fn cube_level(b: &mut Builder, texture: Texture, args: &TextureArgs) -> Built {
    let sizes =
        [b.fabs(args.coordinates[0])?, b.fabs(args.coordinates[1])?, b.fabs(args.coordinates[2])?];
    let across = b.fmax(sizes[0], sizes[1])?;
    let (is_z, is_y) =
        (b.fcmp(Comparison::Ge, sizes[2], across)?, b.fcmp(Comparison::Ge, sizes[1], sizes[0])?);
    let major = |b: &mut Builder, vector: &[Value]| {
        b.select(is_y, vector[1], vector[0]).and_then(|other| b.select(is_z, vector[2], other))
    };
    let inverse = major(b, args.coordinates).and_then(|major| b.emit(Op::FRcp, &[major]))?;
    let mut longest = b.f32(0.0)?;
    for by in args.gradients.chunks(3) {
        let growth = major(b, by).and_then(|change| b.fmul(change, inverse))?;
        let mut square = b.f32(0.0)?;
        for (&change, &along) in by.iter().zip(args.coordinates) {
            let outward = b.fmul(along, growth)?;
            let in_face = b.fsub(change, outward).and_then(|rest| b.fmul(rest, inverse))?;
            square = b.fmul(in_face, in_face).and_then(|term| b.fadd(square, term))?;
        }
        longest = b.fmax(longest, square)?;
    }
    let query = Texture { op: TextureOp::Size, compare: false, ..texture };
    let zero = b.u32(0)?;
    let size = b.emit(Op::Texture(query), &[args.texture, args.sampler, zero])?;
    let width = b
        .emit(Op::Extract(0), &[size])
        .and_then(|width| b.convert(Number::U32, Number::F32, width))?;
    let half_width = b.with_float(Op::FMul, width, 0.5)?;
    let texels = b.fmul(half_width, half_width).and_then(|area| b.fmul(area, longest))?;
    b.emit(Op::FLog2, &[texels]).and_then(|twice| b.with_float(Op::FMul, twice, 0.5))
}
