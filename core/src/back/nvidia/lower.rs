//! Rewrites the IR until instruction selection can express all of it, bit for bit.

use crate::chip::Abi;
use crate::chip::capabilities::nvidia::{Chip, Images, SharedAtomics};
use crate::error::{Result, limit};
use crate::interface::{FloatControl, Resource, ResourceKind, Stage};
use crate::ir::{
    AtomicOp, Builder, Comparison, Detail, Family, Folding, Number, Op, Rounding, Shader, Sign,
    Space, Type, Value,
};
use crate::lower::{self, Exits};
use crate::opt;
use crate::pass::{Context, Pass};
use crate::storage::Storage;

const MAX_SHARED_BYTES: u32 = 48 << 10;
const MAX_INVOCATIONS: u32 = 1024;
const MAX_WORKGROUP_DEPTH: u32 = 64;

pub fn lower<'s>(shader: &mut Shader<'s>, context: &mut Context<'_, 's>) -> Result<()> {
    check_limits(shader)?;
    let abi = context.options.abi;
    let chip = &Chip::under(context.options.target.isa, abi);
    if shader.stage == Stage::Fragment {
        context.run(Pass::Outputs, shader, lower::sink_outputs)?;
        if abi.sample_positions.slots == 0 {
            context.run(Pass::Samples, shader, |shader, storage, folding| {
                lower::locate_own_sample(shader, storage, folding, chip.fixed_samples)
            })?;
        }
    }
    // yuzu reads the input in place of an output.
    if shader.stage == Stage::TessControl && chip.emulated {
        context.run(Pass::Outputs, shader, lower::copy_own_outputs)?;
    }
    // The header's limit on vertices is at least 1, so the hardware would let one through.
    if shader.stage == Stage::Geometry && shader.modes.output_vertices == 0 {
        context.run(Pass::Emissions, shader, |shader, storage, folding| {
            let emits = |op, _| matches!(op, Op::Emit(_));
            lower::expand(
                shader,
                storage,
                folding,
                Family::UncommonAttribute,
                &emits,
                &|b, _, _| Ok(b.u32(0)?),
            )
        })?;
    }
    context.run(Pass::Gradients, shader, |shader, storage, folding| {
        lower::lower_gradients(shader, storage, folding, chip.emulated)
    })?;
    if chip.images != Images::Formatted {
        context.run(Pass::ImageFormats, shader, lower::unpack_image_loads)?;
    }
    context.run(Pass::Cubes, shader, lower::normalize_cubes)?;
    context.run(Pass::Atomics, shader, |shader, storage, folding| {
        // The chip's sum of floats flushes denormals and rounds to nearest.
        let is_controlled = shader.modes.float_controls.any();
        lower::lower_atomics(shader, storage, folding, |op, ty, space| {
            lacks_atomic(chip, op, ty, space) || is_controlled && op.is_float()
        })
    })?;
    if chip.emulated {
        // yuzu adds an array's coordinates to themselves in place of the offsets.
        context.run(Pass::Arithmetic, shader, lower::add_fetch_offsets)?;
        let stage = shader.stage;
        context.run(Pass::Indices, shader, |shader, storage, folding| {
            lower::branch_on_indices(shader, storage, folding, true, |it| {
                is_untraceable(it, abi, stage)
            })
        })?;
    }
    context.run(Pass::DoubleFunctions, shader, lower::double::reduce_functions)?;
    context.run(Pass::Division, shader, lower::lower_division)?;
    context.run(Pass::Arithmetic, shader, |shader, storage, folding| {
        lower_arithmetic(shader, storage, folding, chip)
    })?;
    #[cfg(feature = "narrow-types")]
    if chip.half_pairs && shader.body.may_have(Family::Half) {
        context.run(Pass::Halves, shader, super::halves::pair_halves)?;
    }
    // Ryujinx converts only 32-bit integers.
    if chip.emulated {
        context.run(Pass::Conversions, shader, lower::lower_wide_conversions)?;
    }
    context.run(Pass::Int64, shader, lower::lower_int64)?;
    context.run(Pass::Fuse, shader, opt::fuse)?;
    // yuzu indexes outputs by the invocation, but declares that only if the code needs it.
    if shader.stage == Stage::TessControl && chip.emulated {
        context.run(Pass::Outputs, shader, lower::depend_on_invocation)?;
    }
    context.run(Pass::Exits, shader, |shader, storage, folding| {
        lower::lower_exits(shader, storage, folding, Exits::LoopThroughBlock)
    })
}

fn check_limits(shader: &Shader) -> Result<()> {
    let [x, y, z] = shader.modes.workgroup_size;
    if shader.modes.shared_bytes > MAX_SHARED_BYTES {
        return Err(limit!("bytes of shared memory", MAX_SHARED_BYTES));
    }
    if x.saturating_mul(y).saturating_mul(z) > MAX_INVOCATIONS {
        return Err(limit!("invocations in a workgroup", MAX_INVOCATIONS));
    }
    if z > MAX_WORKGROUP_DEPTH {
        return Err(limit!("invocations along a workgroup's z axis", MAX_WORKGROUP_DEPTH));
    }
    Ok(())
}

/// Emulators trace each handle and address to one word of the driver's bank, so the only index that
/// they follow is one among constant banks. An array that is too long for its table is refused later.
fn is_untraceable(array: &Resource, abi: &Abi, stage: Stage) -> bool {
    /// yuzu's `MAX_INDIRECT_CBUFS`.
    const INDEXED_BANKS: u32 = 14;
    let tables = abi.stage(stage);
    let slots = match array.kind {
        ResourceKind::UniformBuffer => {
            let first = abi.bound_set(array.set).map(|it| it.uniform);
            let end = first.map(|it| it.saturating_add(array.binding).saturating_add(array.count));
            let banks = INDEXED_BANKS.saturating_sub(abi.first_uniform_bank);
            if end.is_some_and(|end| end <= banks.min(tables.uniform_banks)) {
                return false;
            }
            tables.uniform_banks.max(tables.uniform_addresses.slots)
        }
        ResourceKind::StorageBuffer => tables.storage_buffers.slots,
        ResourceKind::Image => tables.images.slots,
        _ => tables.textures.slots,
    };
    array.count <= slots
}

fn lacks_atomic(chip: &Chip, op: AtomicOp, ty: Type, space: Space) -> bool {
    let wraps = matches!(op, AtomicOp::Increment | AtomicOp::Decrement);
    match (ty, space) {
        _ if op.is_float() => op != AtomicOp::FAdd || ty == Type::B64 || space == Space::Shared,
        (Type::B64, Space::Shared) => true,
        // The wrapping ones encode, but on a Switch they leave 64 bits as they were.
        (Type::B64, _) => wraps || !chip.wide_atomics && op != AtomicOp::Add,
        (_, Space::Shared) => wraps && chip.shared_atomics != SharedAtomics::Native,
        _ => false,
    }
}

/// The converter makes no bytes, and does not go between 64 bits and 16 or fewer.
fn converts_directly(from: Number, to: Number) -> bool {
    to.bits() > 8 && (from.bits().max(to.bits()) < 64 || from.bits().min(to.bits()) > 16)
}

fn lower_arithmetic(
    shader: &mut Shader<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
    chip: &Chip,
) -> Result<()> {
    let keeps_denormals = shader.body.controls.has(FloatControl::KeepDenormals32);
    let lacks = |op, ty| match op {
        // `.FMZ` flushes.
        Op::FMulZeroWins => keeps_denormals,
        Op::FSqrt => ty == Type::B32 && !chip.square_root,
        Op::Derivative(_, detail) => detail == Detail::Coarse,
        Op::Convert { from, to, .. } => !converts_directly(from, to),
        _ => false,
    };
    lower::expand(shader, storage, folding, Family::Function, &lacks, &|b, op, args| match op {
        Op::FMulZeroWins if keeps_denormals => {
            let zero = b.f32(0.0)?;
            let [x, y] = [args[0], args[1]].map(|factor| b.fcmp(Comparison::Eq, factor, zero));
            let (wins, product) = (b.or(x?, y?)?, b.emit(Op::FMul, args)?);
            Ok(b.select(wins, zero, product)?)
        }
        Op::Derivative(axis, _) => Ok(b.emit(Op::Derivative(axis, Detail::Fine), args)?),
        Op::Convert { from, to, rounding } => convert_in_steps(b, args[0], from, to, rounding),
        _ => Ok(b.emit(Op::FRsq, args).and_then(|inverse| b.emit(Op::FRcp, &[inverse]))?),
    })
}

fn convert_in_steps(
    b: &mut Builder,
    value: Value,
    from: Number,
    to: Number,
    rounding: Rounding,
) -> Result<Value> {
    let convert =
        |b: &mut Builder, from, to, value| b.emit(Op::Convert { from, to, rounding }, &[value]);
    let sign_of =
        |number: Number| if number.is_signed_integer() { Sign::Signed } else { Sign::Unsigned };
    if !to.is_float() && to.bits() < 32 {
        let sign = sign_of(to);
        let most = (1 << (to.bits() - u32::from(sign == Sign::Signed))) - 1;
        let word = convert(b, from, Number::integer(Type::B32, sign), value)?;
        let below = b.with_integer(Op::IMin(sign), word, most)?;
        return Ok(b.with_integer(
            Op::IMax(sign),
            below,
            if sign == Sign::Signed { !most } else { 0 },
        )?);
    }
    let (middle, word) = if from.is_float() || from.bits() == 64 {
        (Number::F32, convert(b, from, Number::F32, value)?)
    } else {
        let (position, width) = (b.u32(0)?, b.u32(from.bits())?);
        (
            Number::integer(Type::B32, sign_of(from)),
            b.emit(Op::BitExtract(sign_of(from)), &[value, position, width])?,
        )
    };
    Ok(convert(b, middle, to, word)?)
}
