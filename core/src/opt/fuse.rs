//! Fuses a multiplication into the additions that use it, unless either is `precise`.
//!
//! Sums are regrouped so that no product is left over. It runs late, to see the lowerings' products.

use crate::error::Result;
use crate::ir::{
    Body, Builder, Built, Effect, Family, Folding, Op, Rewriter, Shader, Value, rewrite,
};
use crate::storage::Storage;

const MAX_TERMS: usize = 6;
/// A sum is regrouped only if its terms are this close, since their factors then live until its end.
const REACH: usize = 64;

#[derive(Clone, Copy)]
struct Product {
    factors: [Value; 2],
    negated: bool,
}

/// Products that are added to one value, the last first.
struct Chain {
    products: heapless::Vec<Product, MAX_TERMS>,
    addend: Value,
}

struct Sums<'a, 'f> {
    body: &'a Body<'a>,
    uses: &'f mut [Uses],
}

#[derive(Clone, Copy, Default)]
struct Uses {
    /// It stops at the most that it can hold.
    count: u8,
    /// Fusing a product that is needed anyway saves nothing, and keeps its factors alive.
    is_needed: bool,
}

#[cfg(feature = "any-nvidia")]
pub fn fuse(shader: &mut Shader<'_>, storage: &mut Storage<'_>, folding: Folding) -> Result<()> {
    let remakes = |op| matches!(op, Op::FNeg);
    form_chains(shader, storage, folding, remakes, |builder, a, b, total| builder.ffma(a, b, total))
}

/// Makes the same chains for a chip whose multiply-add rounds its product, and so needs no `FFma`.
#[cfg(feature = "any-terascale")]
pub fn regroup(shader: &mut Shader<'_>, storage: &mut Storage<'_>, folding: Folding) -> Result<()> {
    let remakes = |op| matches!(op, Op::FNeg | Op::FMul);
    form_chains(shader, storage, folding, remakes, |builder, a, b, total| {
        builder.fmul(a, b).and_then(|product| builder.fadd(total, product))
    })
}

type MultiplyAdd = fn(&mut Builder, Value, Value, Value) -> Built;

fn form_chains(
    shader: &mut Shader<'_>,
    storage: &mut Storage<'_>,
    folding: Folding,
    remakes: impl Fn(Op) -> bool,
    link: MultiplyAdd,
) -> Result<()> {
    if folding != Folding::Inexact || !shader.body.may_have(Family::FloatSum) {
        return Ok(());
    }
    rewrite(&mut shader.body, storage, folding, |rewriter| {
        let body = rewriter.old;
        let mut sums = Sums { body, uses: rewriter.scratch.slice(body.len(), Uses::default())? };
        sums.count_uses();
        for value in body.values() {
            match matches!(body.op(value), Op::FAdd).then(|| sums.chain(value)).flatten() {
                Some(chain) => build(rewriter, value, &chain, link)?,
                // A chain may make these again.
                None if remakes(body.op(value)) => rewriter.copy(value)?,
                None => rewriter.copy_verbatim(value)?,
            }
        }
        Ok(())
    })
}

fn build(rewriter: &mut Rewriter, sum: Value, chain: &Chain, link: MultiplyAdd) -> Result<()> {
    rewriter.builder.set_precise(false);
    let mut total = rewriter.get(chain.addend);
    for product in chain.products.iter().rev() {
        let [mut a, b] = product.factors.map(|factor| rewriter.get(factor));
        if product.negated {
            a = rewriter.builder.fneg(a)?;
        }
        total = link(&mut rewriter.builder, a, b, total)?;
    }
    rewriter.set(sum, total);
    Ok(())
}

impl Sums<'_, '_> {
    fn count_uses(&mut self) {
        for (index, inst) in self.body.insts().iter().enumerate().rev() {
            let absorbs = matches!(inst.op, Op::FAdd) & !inst.precise
                | matches!(inst.op, Op::FNeg) & !self.uses[index].is_needed;
            for &arg in self.body.args_of(inst) {
                let Uses { count, is_needed } = self.uses[arg];
                self.uses[arg] =
                    Uses { count: count.saturating_add(1), is_needed: is_needed | !absorbs };
            }
        }
    }

    fn without_sign(&self, term: Value) -> (Value, bool) {
        self.body.made_by(term, Op::FNeg).map_or((term, false), |[inner]| (inner, true))
    }

    fn terms(&self, sum: Value) -> Option<[Value; 2]> {
        self.body.made_by(sum, Op::FAdd).filter(|_| !self.body.inst(sum).precise)
    }

    fn product(&self, term: Value) -> Option<Product> {
        let (product, negated) = self.without_sign(term);
        let is_free = !self.uses[product].is_needed && !self.body.inst(product).precise;
        Some(Product {
            factors: self.body.made_by(product, Op::FMul).filter(|_| is_free)?,
            negated,
        })
    }

    /// One term as a product, and the other. The later is tried first, so that a dot product becomes one chain.
    fn split(&self, [a, b]: [Value; 2]) -> Option<(Product, Value)> {
        [(b, a), (a, b)].into_iter().find_map(|(term, rest)| Some((self.product(term)?, rest)))
    }

    fn chain(&mut self, sum: Value) -> Option<Chain> {
        let [a, b] = self.terms(sum)?;
        let Some((product, addend)) = self.split([a, b]) else {
            return self.regrouped(sum, b, a).or_else(|| self.regrouped(sum, a, b));
        };
        // A product that starts a chain is made after all, unless a later sum regroups that chain.
        let first = self.without_sign(addend).0;
        self.uses[first].is_needed |= self.uses[first].count > 1;
        Some(Chain { products: [product].into(), addend })
    }

    /// `(a * b + c * d) + e` needs one instruction fewer as `a * b + (c * d + e)`.
    fn regrouped(&self, sum: Value, term: Value, addend: Value) -> Option<Chain> {
        let mut chain = Chain { products: heapless::Vec::new(), addend };
        let (mut rest, negated) = self.without_sign(term);
        let mut add = |product: Product| {
            chain.products.push(Product { negated: product.negated != negated, ..product }).ok()
        };
        while self.uses[rest].count == 1
            && sum.index() - rest.index() <= REACH
            && self.uses[term].count == 1
        {
            if let Some(first) = self.product(rest) {
                add(first)?;
                let is_straight = Value::range(rest..sum)
                    .all(|value| self.body.inst(value).effect != Effect::Control);
                return is_straight.then_some(chain);
            }
            let (product, earlier) = self.split(self.terms(rest)?)?;
            add(product)?;
            rest = earlier;
        }
        None
    }
}
