//! Fuses a multiplication into the additions that use it, unless either is `precise`.

use crate::error::Result;
use crate::ir::{Body, Folding, Op, Shader, Value, rewrite};
use crate::storage::{BitSet, Storage};

pub fn fuse(shader: &mut Shader<'_>, storage: &mut Storage<'_>, folding: Folding) -> Result<()> {
    if folding != Folding::Inexact || !shader.body.ops().any(|op| op == Op::FAdd) {
        return Ok(());
    }
    rewrite(&mut shader.body, storage, folding, |rewriter| {
        let old = rewriter.old;
        // Fusing a product that is needed anyway saves nothing, and keeps its factors alive.
        let mut needed = BitSet::new(rewriter.scratch, old.len())?;
        for value in old.values().rev() {
            let absorbs = match old.op(value) {
                Op::FAdd => !old.inst(value).precise,
                Op::FNeg => !needed.contains(value.index()),
                _ => false,
            };
            if !absorbs {
                old.args(value).iter().for_each(|arg| _ = needed.insert(arg.index()));
            }
        }
        for value in old.values() {
            let Some(([a, b], negated, addend)) = choose(old, value, &mut needed) else {
                rewriter.copy(value)?;
                continue;
            };
            let [mut a, b, addend] = [a, b, addend].map(|operand| rewriter.get(operand));
            rewriter.builder.set_precise(false);
            if negated {
                a = rewriter.builder.fneg(a)?;
            }
            let fused = rewriter.builder.ffma(a, b, addend)?;
            rewriter.set(value, fused);
        }
        Ok(())
    })
}

/// The factors, whether their product is subtracted, and the addend.
fn choose(body: &Body, sum: Value, needed: &mut BitSet) -> Option<([Value; 2], bool, Value)> {
    let [a, b] = body.made_by(sum, Op::FAdd).filter(|_| !body.inst(sum).precise)?;
    let unsigned = |term| body.made_by(term, Op::FNeg).map_or(term, |[inner]| inner);
    // The later term is fused, so that a dot product becomes one chain.
    let chosen = [(b, a), (a, b)].into_iter().find_map(|(term, addend)| {
        let product = unsigned(term);
        let is_free = !needed.contains(product.index()) && !body.inst(product).precise;
        Some((body.made_by(product, Op::FMul).filter(|_| is_free)?, product != term, addend))
    })?;
    needed.insert(unsigned(chosen.2).index());
    Some(chosen)
}
