//! Rewrites the optimised IR until selection can express all of it, and every rounding is explicit.
//!
//! That covers the ranges of sines, cube faces and unfused `fma`. Outputs move to the end, and a halt
//! becomes a break.

mod bits;
mod captures;
mod convert;
mod functions;
mod offsets;
mod outputs;
mod primitive_id;
pub mod tables;

pub use captures::OUT_OF_RANGE;

use super::{cemu, chip_of, outlet};
use crate::chip::capabilities::terascale::Chip;
use crate::error::{Result, lacks, limit, require};
use crate::interface::{Outlet, Stage};
use crate::ir::{Body, Builder, Folding, ImageOp, Op, RegionKind, Shader, Type, Value, rewrite};
use crate::lower::{
    Exits, branch_on_indices, double, lower_atomics, lower_division, lower_exits, lower_int64,
};
use crate::opt;
use crate::options::Options;
use crate::pass::{Context, Pass};
use crate::storage::Storage;

const LDS_BYTES: u32 = 32 << 10;
const WORKGROUP_INVOCATIONS: u32 = 1024;

/// Which passes have anything to do. Most shaders need none or one.
#[derive(Default)]
struct Needs {
    indices: bool,
    atomics: bool,
    offsets: bool,
    exits: bool,
    pairs: bool,
    division: bool,
    conversions: bool,
    respelling: bool,
    arrays: bool,
    expansion: bool,
    regrouping: bool,
}

impl Needs {
    fn of(body: &Body, chip: &Chip) -> Self {
        let mut needs = Self::default();
        for value in body.values() {
            let inst = body.inst(value);
            needs.pairs |= inst.ty == Type::B64;
            match inst.op {
                Op::Const | Op::FMul | Op::Load { .. } | Op::Output(_) => {}
                Op::Resource(_) => needs.indices |= body.constant(body.args(value)[0]).is_none(),
                Op::Atomic { op, .. } | Op::Image { op: ImageOp::Atomic(op), .. } => {
                    needs.atomics |= op.is_float()
                }
                Op::Halt => needs.exits = true,
                Op::Array { .. } => needs.arrays = true,
                Op::FAdd => needs.regrouping = needs.regrouping || ends_a_sum(body, value),
                Op::IDiv(_) | Op::IRem(_) | Op::FDiv => needs.division = true,
                Op::Convert { .. } => needs.conversions |= convert::is_lacking(inst.op, body, chip),
                _ => {
                    needs.offsets |= offsets::is_at_offset(inst.op);
                    needs.respelling |= chip.for_cemu && cemu::needs_respelling(body, value, false);
                    needs.expansion |= functions::is_lacking(body, value, chip)
                        || bits::is_lacking(body, value, chip)
                }
            }
        }
        needs
    }
}

/// Whether a term that is no product is added to a sum of products, which then takes a step more than if
/// it had started from that term.
fn ends_a_sum(body: &Body, value: Value) -> bool {
    let is_product = |term: Value| matches!(body.op(term), Op::FMul);
    let is_sum =
        |&term: &Value| body.made_by(term, Op::FAdd).is_some_and(|[_, last]| is_product(last));
    let terms = body.args(value);
    !terms.iter().copied().any(is_product) && terms.iter().any(is_sum)
}

pub fn lower<'s>(shader: &mut Shader<'s>, context: &mut Context<'_, 's>) -> Result<()> {
    let chip = &chip_of(context.options.target, context.options.abi)?;
    check_stage(shader, context.options, chip)?;
    let outlet = outlet(shader.stage, context.options, chip);
    if outlet == Outlet::Rasterizer || shader.stage == Stage::Geometry {
        captures::adopt(shader, context.options)?;
    }
    if context.options.exports_primitive_id && outlet == Outlet::Rasterizer {
        context.run(Pass::Outputs, shader, primitive_id::export)?;
    }
    if chip.for_cemu && outlet == Outlet::Ring && shader.usage().outputs.iter().next().is_none() {
        context.run(Pass::Outputs, shader, outputs::write_a_position)?;
    }
    let mut needs = Needs::of(&shader.body, chip);
    if chip.is_late() && needs.atomics {
        context.run(Pass::Atomics, shader, |shader, storage, folding| {
            lower_atomics(shader, storage, folding, |op, _, _| op.is_float())
        })?;
        needs = Needs::of(&shader.body, chip);
    }
    // An index register came with Evergreen, and holds one lane's value for the whole wavefront.
    if needs.indices && (!chip.is_late() || shader.modes.non_uniform_indices) {
        context.run(Pass::Indices, shader, |shader, storage, folding| {
            branch_on_indices(shader, storage, folding, false, |_| true)
        })?;
        needs = Needs::of(&shader.body, chip);
    }
    if needs.offsets {
        context.run(Pass::Arithmetic, shader, |shader, storage, folding| {
            offsets::follow_slopes(shader, storage, folding, chip)
        })?;
    }
    if chip.is_late() && shader.stage == Stage::TessControl {
        shader.modes.domain = shader.modes.domain.or(context.options.link.domain);
        context.run(Pass::Outputs, shader, outputs::meet_at_the_end)?;
    } else if needs.exits || outputs::are_scattered(shader) {
        context.run(Pass::Outputs, shader, outputs::gather)?;
    }
    if needs.exits {
        context.run(Pass::TailBreaks, shader, opt::remove_tail_breaks)?;
    }
    if shader.body.regions().iter().any(|region| region.kind != RegionKind::If) {
        context.run(Pass::Exits, shader, |shader, storage, folding| {
            lower_exits(shader, storage, folding, Exits::Innermost)
        })?;
    }
    if needs.pairs {
        require(chip.has_doubles() || !shader.usage().doubles, lacks!("double precision"))?;
        context.run(Pass::DoubleFunctions, shader, double::reduce_functions)?;
        context.run(Pass::DoubleRoutines, shader, double::inline_routines)?;
    }
    if needs.division {
        context.run(Pass::Division, shader, lower_division)?;
    }
    if needs.regrouping {
        context.run(Pass::Regroup, shader, opt::regroup)?;
    }
    if needs.conversions {
        context.run(Pass::Conversions, shader, |shader, storage, folding| {
            expand(shader, storage, folding, |b, old, value, args| {
                let op = old.op(value);
                convert::is_lacking(op, old, chip)
                    .then(|| convert::expand(b, op, args[0], chip))
                    .transpose()
            })
        })?;
    }
    if needs.pairs {
        context.run(Pass::Int64, shader, lower_int64)?;
    }
    if needs.respelling || needs.expansion || needs.pairs || needs.division || needs.conversions {
        context.run(Pass::Arithmetic, shader, |shader, storage, folding| {
            if needs.respelling {
                expand(shader, storage, folding, |b, old, value, args| {
                    let is_misread = cemu::needs_respelling(old, value, needs.arrays);
                    is_misread.then(|| cemu::respell(b, old.op(value), args)).transpose()
                })?;
            }
            expand(shader, storage, folding, |b, old, value, args| match () {
                () if functions::is_lacking(old, value, chip) => {
                    functions::expand(b, old, value, args, chip).map(Some)
                }
                () if bits::is_lacking(old, value, chip) => {
                    bits::expand(b, old.op(value), args, chip).map(Some)
                }
                () => Ok(None),
            })
        })?;
    }
    Ok(())
}

fn expand(
    shader: &mut Shader,
    storage: &mut Storage,
    folding: Folding,
    mut replace: impl FnMut(&mut Builder, &Body, Value, &[Value]) -> Result<Option<Value>>,
) -> Result<()> {
    rewrite(&mut shader.body, storage, folding.min(Folding::Exact), |rewriter| {
        let old = rewriter.old;
        rewriter.replace_each(|builder, value, args| replace(builder, old, value, args))
    })
}

fn check_stage(shader: &Shader, options: &Options, chip: &Chip) -> Result<()> {
    let modes = &shader.modes;
    require(!options.uniform_registers || !chip.is_late(), lacks!("uniform registers"))?;
    // GX2's geometry mode switches the constant file off.
    let has_geometry = shader.stage == Stage::Geometry || options.feeds_geometry;
    require(
        !(chip.is_latte() && options.uniform_registers && has_geometry),
        lacks!("uniform registers beside a geometry shader"),
    )?;
    match shader.stage {
        Stage::TessControl | Stage::TessEvaluation => {
            require(chip.is_late(), lacks!("tessellation"))
        }
        Stage::Geometry => {
            require(chip.is_late() || modes.invocations <= 1, lacks!("geometry shader instancing"))
        }
        Stage::Compute => {
            require(chip.is_late(), lacks!("compute shaders"))?;
            if modes.workgroup_size.into_iter().fold(1, u32::saturating_mul) > WORKGROUP_INVOCATIONS
            {
                return Err(limit!("invocations in a workgroup", WORKGROUP_INVOCATIONS));
            }
            match modes.shared_bytes {
                ..=LDS_BYTES => Ok(()),
                _ => Err(limit!("bytes of shared memory", LDS_BYTES)),
            }
        }
        _ => Ok(()),
    }
}
