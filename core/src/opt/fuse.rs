//! Fuses a multiplication into the additions that use it, unless either is `precise`.
//!
//! Sums are regrouped so that no product is left over. It runs late, to see the lowerings' products.
//! Nearly every shader needs it, so it works in place: one walk counts uses, one plans each sum as a
//! chain of *links*, one finds what that leaves dead, and the last splices the chains in.

use crate::error::Result;
use crate::ir::{Body, Built, Effect, Family, Folding, Inst, Op, Shader, Splicer, Value};
use crate::storage::{List, Storage};

const MAX_TERMS: usize = 6;
/// A sum is regrouped only if its terms are this close, since their factors then live until its end.
const REACH: usize = 64;

#[derive(Clone, Copy)]
struct Product {
    value: Value,
    factors: [Value; 2],
    sign: Sign,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Sign {
    Own,
    Opposite,
    /// The opposite, by dropping a negation from the first factor.
    Absorbed,
}

impl Sign {
    fn flipped(self, if_so: bool) -> Self {
        if (self == Self::Opposite) != if_so { Self::Opposite } else { Self::Own }
    }
}

/// One product of those that a sum adds to its addend.
#[derive(Clone, Copy)]
struct Link {
    sum: Value,
    addend: Value,
    product: Product,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Uses {
    None,
    OneSum,
    Sums,
    /// Fusing a product that is needed anyway saves nothing, and keeps its factors alive.
    Needed,
}

struct Sums<'a, 'f> {
    body: &'a Body<'a>,
    uses: &'f mut [Uses],
    /// In the order that they are added.
    links: List<'f, Link>,
}

#[cfg(feature = "any-nvidia")]
pub fn fuse(shader: &mut Shader<'_>, storage: &mut Storage<'_>, folding: Folding) -> Result<()> {
    Ok(form_chains::<true>(&mut shader.body, storage, folding)?)
}

/// Makes the same chains for a chip whose multiply-add rounds its product, and so needs no `FFma`.
#[cfg(feature = "any-terascale")]
pub fn regroup(shader: &mut Shader<'_>, storage: &mut Storage<'_>, folding: Folding) -> Result<()> {
    Ok(form_chains::<false>(&mut shader.body, storage, folding)?)
}

impl Product {
    /// Whether a link adds it as it stands.
    fn is_kept(&self, fuses: bool) -> bool {
        !fuses && self.sign == Sign::Own
    }

    #[inline]
    fn add_to(&self, total: Value, fuses: bool, splicer: &mut Splicer) -> Value {
        if self.is_kept(fuses) {
            return splicer.push(Op::FAdd, [total, splicer.get(self.value)]);
        }
        let [mut a, b] = self.factors.map(|factor| splicer.get(factor));
        if self.sign == Sign::Opposite {
            a = splicer.push(Op::FNeg, [a]);
        }
        if fuses {
            return splicer.push(Op::FFma, [a, b, total]);
        }
        let product = splicer.push(Op::FMul, [a, b]);
        splicer.push(Op::FAdd, [total, product])
    }
}

fn form_chains<const FUSES: bool>(
    body: &mut Body,
    storage: &mut Storage,
    folding: Folding,
) -> Built<()> {
    if folding != Folding::Inexact || !body.may_have(Family::FloatSum) {
        return Ok(());
    }
    let frame = storage.frame();
    let scratch = frame.arena();
    let (uses, live) = (scratch.slice(body.len(), Uses::None)?, scratch.slice(body.len(), false)?);
    let mut sums = Sums { body, uses, links: List::new(scratch) };
    let expected = sums.count_uses(live);
    sums.links.expect(expected);
    for value in body.values() {
        if let Some(terms) = sums.terms(value) {
            sums.plan(value, terms)?;
        }
    }
    let growth = sums.sweep(live, FUSES);
    let mut links = &*sums.links.into_slice();
    body.splice(growth, scratch, |splicer| {
        for (index, &is_live) in live.iter().enumerate() {
            let (value, mut total) = (Value::new(index), None);
            while let [Link { sum, addend, product }, later @ ..] = links
                && *sum == value
            {
                links = later;
                if is_live {
                    let before = total.unwrap_or(splicer.get(*addend));
                    total = Some(product.add_to(before, FUSES, splicer));
                }
            }
            match total {
                Some(total) => splicer.set(value, total),
                None if is_live => splicer.keep(value),
                None => {}
            }
        }
    })
}

/// Whether a chain can leave it dead.
#[inline]
fn is_term(inst: &Inst) -> bool {
    matches!(inst.op, Op::FAdd | Op::FMul | Op::FNeg)
}

impl Sums<'_, '_> {
    /// Also marks what stays live whatever is fused. Returns the number of sums.
    fn count_uses(&mut self, live: &mut [bool]) -> usize {
        let (insts, mut sums) = (self.body.insts(), 0);
        let (uses, live) = (&mut self.uses[..insts.len()], &mut live[..insts.len()]);
        for (index, inst) in insts.iter().enumerate().rev() {
            let absorbs = match inst.op {
                Op::FAdd => !inst.precise,
                Op::FNeg => uses[index] != Uses::Needed,
                _ => false,
            };
            let stays = !is_term(inst);
            live[index] |= stays;
            let mut need =
                |&arg: &Value| (uses[arg], live[arg]) = (Uses::Needed, live[arg] | stays);
            match inst.padded_args() {
                _ if absorbs => {
                    sums += 1;
                    for &arg in self.body.args_of(inst) {
                        uses[arg] = match uses[arg] {
                            Uses::None => Uses::OneSum,
                            more => more.max(Uses::Sums),
                        };
                    }
                }
                Some(args) => args.iter().for_each(need),
                None => self.body.args_of(inst).iter().for_each(&mut need),
            }
        }
        sums
    }

    /// Marks the terms that are still needed, and returns the most by which the splice will be ahead.
    fn sweep(&self, live: &mut [bool], fuses: bool) -> usize {
        let (mut links, mut ahead) = (&self.links[..], 0usize);
        for (index, inst) in self.body.insts().iter().enumerate().rev() {
            let is_live = live[index];
            if is_term(inst) {
                let mut written = 0;
                while let [earlier @ .., Link { sum, addend, product }] = links
                    && sum.index() == index
                {
                    links = earlier;
                    if is_live {
                        let is_kept = product.is_kept(fuses);
                        let [a, b] = if is_kept { [product.value; 2] } else { product.factors };
                        (live[a], live[b], live[*addend]) = (true, true, true);
                        written += 1
                            + usize::from(!fuses && !is_kept)
                            + usize::from(product.sign == Sign::Opposite);
                    }
                }
                if is_live && written == 0 {
                    inst.padded_args().into_iter().flatten().for_each(|arg| live[arg] = true);
                    written = 1;
                }
                ahead = (ahead + written).saturating_sub(1);
            }
        }
        ahead
    }

    #[inline]
    fn without_sign(&self, term: Value) -> (Value, bool) {
        let inst = self.body.inst(term);
        match (inst.op, inst.padded_args()) {
            (Op::FNeg, Some([inner, ..])) => (inner, true),
            _ => (term, false),
        }
    }

    #[inline]
    fn terms(&self, sum: Value) -> Option<[Value; 2]> {
        let inst = self.body.inst(sum);
        let [a, b, _] = inst.padded_args()?;
        (matches!(inst.op, Op::FAdd) && !inst.precise).then_some([a, b])
    }

    #[inline]
    fn product(&self, term: Value) -> Option<Product> {
        let (product, negated) = self.without_sign(term);
        let inst = self.body.inst(product);
        let [a, b, _] = inst.padded_args()?;
        let is_free =
            matches!(inst.op, Op::FMul) && self.uses[product] != Uses::Needed && !inst.precise;
        is_free.then_some(Product {
            value: product,
            factors: [a, b],
            sign: Sign::Own.flipped(negated),
        })
    }

    /// One term as a product, and the other. The later is tried first, so that a dot product becomes one chain.
    #[inline]
    fn split(&self, [a, b]: [Value; 2]) -> Option<(Product, Value)> {
        self.product(b).map(|product| (product, a)).or_else(|| Some((self.product(a)?, b)))
    }

    fn plan(&mut self, sum: Value, [a, b]: [Value; 2]) -> Built<()> {
        let Some((product, addend)) = self.split([a, b]) else {
            return if self.regroup(sum, b, a)? {
                Ok(())
            } else {
                self.regroup(sum, a, b).map(drop)
            };
        };
        // A product that starts a chain is made after all, unless a later sum regroups that chain.
        let first = self.without_sign(addend).0;
        if self.uses[first] == Uses::Sums {
            self.uses[first] = Uses::Needed;
        }
        self.link(sum, addend, product)
    }

    fn link(&mut self, sum: Value, addend: Value, mut product: Product) -> Built<()> {
        if product.sign == Sign::Opposite
            && let (factor, true) = self.without_sign(product.factors[0])
        {
            (product.factors[0], product.sign) = (factor, Sign::Absorbed);
        }
        self.links.push(Link { sum, addend, product })
    }

    /// `(a * b + c * d) + e` needs one instruction fewer as `a * b + (c * d + e)`. Returns whether it could.
    fn regroup(&mut self, sum: Value, term: Value, addend: Value) -> Built<bool> {
        let (start, (mut rest, negated)) = (self.links.len(), self.without_sign(term));
        let is_alone = |sums: &Self, value: Value| sums.uses[value] == Uses::OneSum;
        while is_alone(self, rest)
            && is_alone(self, term)
            && sum.index() - rest.index() <= REACH
            && self.links.len() - start < MAX_TERMS
        {
            let first = self.product(rest).map(|product| (product, rest));
            let Some((product, earlier)) = first.or_else(|| self.split(self.terms(rest)?)) else {
                break;
            };
            self.link(sum, addend, Product { sign: product.sign.flipped(negated), ..product })?;
            if first.is_some() {
                let between = &self.body.insts()[rest.index()..sum.index()];
                if between.iter().any(|inst| inst.effect == Effect::Control) {
                    break;
                }
                self.links[start..].reverse();
                return Ok(true);
            }
            rest = earlier;
        }
        self.links.truncate(start);
        Ok(false)
    }
}
