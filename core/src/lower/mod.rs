//! Rewrites what a chip lacks in terms of what it has. Each back end runs the passes that it needs.

mod atomics;
mod bounds;
mod division;
pub mod double;
mod exits;
mod helpers;
#[cfg(feature = "any-nvidia")]
mod images;
mod indices;
mod int64;
#[cfg(feature = "any-nvidia")]
mod outputs;
#[cfg(feature = "any-nvidia")]
mod own_outputs;
#[cfg(feature = "any-nvidia")]
mod samples;
mod support;
#[cfg(feature = "any-nvidia")]
mod textures;
#[cfg(feature = "any-nvidia")]
mod wide_conversions;

pub use atomics::lower_atomics;
pub use bounds::check_bounds;
pub use division::lower_division;
pub use exits::{Exits, lower_exits};
#[cfg(feature = "any-terascale")]
pub use helpers::MAX_TRIPS;
pub use helpers::keep_helpers;
#[cfg(feature = "any-nvidia")]
pub use images::unpack_image_loads;
pub use indices::branch_on_indices;
#[cfg(feature = "any-terascale")]
pub use indices::quad_gradients;
pub use int64::lower_int64;
#[cfg(feature = "any-nvidia")]
pub use outputs::sink_outputs;
#[cfg(feature = "any-nvidia")]
pub use own_outputs::{copy_own_outputs, depend_on_invocation};
#[cfg(feature = "any-nvidia")]
pub use samples::locate_own_sample;
pub use support::check_support;
#[cfg(feature = "any-nvidia")]
pub use textures::{add_fetch_offsets, lower_gradients, normalize_cubes};
#[cfg(feature = "any-nvidia")]
pub use wide_conversions::lower_wide_conversions;

use crate::error::Result;
use crate::ir::{Body, Builder, Family, Folding, Op, Shader, Type, Value, rewrite};
use crate::storage::Storage;

type Expansion<'e> = dyn Fn(&mut Builder<'_>, Op, &[Value]) -> Result<Value> + 'e;

/// Replaces each instruction that `lacks` picks, by its operation and the type that it works on.
/// It must pick none in a body that lacks `family`, and never a constant, a load, or a sum or a product of floats.
pub fn expand(
    shader: &mut Shader<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
    family: Family,
    lacks: &dyn Fn(Op, Type) -> bool,
    expansion: &Expansion<'_>,
) -> Result<()> {
    let picks = |body: &Body, value| {
        let typed = match (body.op(value), body.args(value)) {
            (Op::Const | Op::FAdd | Op::FMul | Op::FFma | Op::Load { .. }, _) => return false,
            (Op::Select, &[_, arm, _]) => arm,
            (_, args) => args.first().copied().unwrap_or(value),
        };
        lacks(body.op(value), body.ty(typed))
    };
    let body = &shader.body;
    if !body.may_have(family) || !body.values().any(|value| picks(body, value)) {
        return Ok(());
    }
    rewrite(&mut shader.body, storage, folding, |rewriter| {
        let old = rewriter.old;
        rewriter.replace_each(|builder, value, args| {
            picks(old, value).then(|| expansion(builder, old.op(value), args)).transpose()
        })
    })
}
