//! The optimisations that need more than the builder can see.
//!
//! Every pass but fusing also folds, numbers values and drops dead code, since it goes through the builder.
//! One that finds nothing to do leaves the body alone.

mod arrays;
mod fills;
mod flatten;
mod fuse;
mod tables;
mod tail_breaks;
mod unroll;

#[cfg(feature = "any-nvidia")]
pub use fuse::fuse;
#[cfg(feature = "any-terascale")]
pub use fuse::regroup;
#[cfg(feature = "any-terascale")]
pub use tail_breaks::remove as remove_tail_breaks;

use crate::error::Result;
use crate::ir::{RegionKind, Shader, rewrite};
use crate::pass::{Context, Pass};

/// Unrolling a loop can make the trip count of one inside it known.
const UNROLL_ROUNDS: usize = 3;

pub fn optimize<'s>(shader: &mut Shader<'s>, context: &mut Context<'_, 's>) -> Result<()> {
    refold(shader, context)?;
    context.run(Pass::TailBreaks, shader, tail_breaks::remove)?;
    for _ in 0..UNROLL_ROUNDS {
        let mut changed = false;
        if has(shader, RegionKind::Loop) {
            context.run(Pass::Unroll, shader, |shader, storage, folding| {
                unroll::unroll(shader, storage, folding).map(|unrolled| changed = unrolled)
            })?;
        }
        if !changed {
            break;
        }
        context.run(Pass::TailBreaks, shader, tail_breaks::remove)?;
    }
    context.run(Pass::Arrays, shader, arrays::promote)?;
    if fills::is_needed(&shader.body) {
        context.run(Pass::Fills, shader, fills::roll)?;
    }
    let max_cost = context.back_end.branch_cost;
    context.run(Pass::Flatten, shader, |shader, storage, folding| {
        flatten::flatten(shader, storage, folding, max_cost)
    })?;
    refold(shader, context)
}

/// While a loop is being built, what it does not change is hidden behind phis.
fn refold<'s>(shader: &mut Shader<'s>, context: &mut Context<'_, 's>) -> Result<()> {
    if shader.body.is_simplified() {
        return Ok(());
    }
    context.run(Pass::Refold, shader, |shader, storage, folding| {
        rewrite(&mut shader.body, storage, folding, |rewriter| rewriter.refold())
    })
}

fn has(shader: &Shader, kind: RegionKind) -> bool {
    shader.body.regions().iter().any(|region| region.kind == kind)
}
