//! Fuses a multiplication into the additions that use it, unless either is `precise`.
//!
//! Sums are regrouped so that no product is left over. It runs late, to see the lowerings' products.

use crate::error::Result;
use crate::ir::{Body, Builder, Built, Effect, Folding, Op, Rewriter, Shader, Value, rewrite};
use crate::storage::{BitSet, Storage};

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
    uses: &'f [u32],
    /// Fusing a product that is needed anyway saves nothing, and keeps its factors alive.
    needed: BitSet<'f>,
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
    remakes: fn(Op) -> bool,
    link: MultiplyAdd,
) -> Result<()> {
    if folding != Folding::Inexact || !shader.body.ops().any(|op| matches!(op, Op::FAdd)) {
        return Ok(());
    }
    rewrite(&mut shader.body, storage, folding, |rewriter| {
        let body = rewriter.old;
        let mut sums = Sums {
            body,
            uses: body.count_uses(rewriter.scratch)?,
            needed: BitSet::new(rewriter.scratch, body.len())?,
        };
        sums.find_needed();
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
    fn find_needed(&mut self) {
        for value in self.body.values().rev() {
            let absorbs = match self.body.op(value) {
                Op::FAdd => !self.body.inst(value).precise,
                Op::FNeg => !self.needed.contains(value.index()),
                _ => false,
            };
            if !absorbs {
                self.body.args(value).iter().for_each(|arg| _ = self.needed.insert(arg.index()));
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
        let is_free = !self.needed.contains(product.index()) && !self.body.inst(product).precise;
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
        if self.uses[first] > 1 {
            self.needed.insert(first.index());
        }
        Some(Chain { products: [product].into(), addend })
    }

    /// `(a * b + c * d) + e` needs one instruction fewer as `a * b + (c * d + e)`.
    fn regrouped(&self, sum: Value, term: Value, addend: Value) -> Option<Chain> {
        let mut chain = Chain { products: heapless::Vec::new(), addend };
        let (mut rest, negated) = self.without_sign(term);
        let mut add = |product: Product| {
            chain.products.push(Product { negated: product.negated != negated, ..product }).ok()
        };
        while self.uses[rest] == 1 && sum.index() - rest.index() <= REACH && self.uses[term] == 1 {
            if let Some(first) = self.product(rest) {
                add(first)?;
                let is_straight = Value::range(rest..sum)
                    .all(|value| self.body.op(value).effect() != Effect::Control);
                return is_straight.then_some(chain);
            }
            let (product, earlier) = self.split(self.terms(rest)?)?;
            add(product)?;
            rest = earlier;
        }
        None
    }
}
