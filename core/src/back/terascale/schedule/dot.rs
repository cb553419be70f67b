//! Runs a chain of multiply-adds as one `DOT4`, where waiting for each link would leave slots empty.
//!
//! `DOT4` adds its rounded products from x to w, as the chain does, and -0 pads it without changing a bit.

use super::Scheduler;
use super::group::{Candidate, Group};
use crate::back::terascale::machine::{Arg, Compute, Kind, NodeId, Order, Purpose, Work, channel};
use crate::chip::terascale::AluOp;
use crate::storage::Full;

/// The factors of a sum of products, and the items that compute it.
#[derive(Default)]
struct Chain {
    factors: heapless::Vec<Arg, 8>,
    items: heapless::Vec<usize, 4>,
}

impl Scheduler<'_, '_> {
    /// The chain from a ready item on, as far as nothing else holds it up.
    fn chain(&self, first: usize) -> Option<Chain> {
        let mut chain = Chain::default();
        let node = self.node(first);
        let compute = node.compute().filter(|compute| compute.purpose == Purpose::Plain)?;
        match *self.function.sources(node) {
            [a, b] if compute.is(AluOp::MulIeee) => chain.factors.extend([a, b]),
            [a, b] if compute.is(AluOp::Add) => chain.factors.extend([a, Arg::ONE, b, Arg::ONE]),
            [a, b, c] if compute.is(AluOp::MuladdIeee) => chain.factors.extend([a, b, c, Arg::ONE]),
            _ => return None,
        }
        let mut item = first;
        chain.items.push(item).ok()?;
        while let Some((next, factors)) = self.link(item).filter(|_| !chain.factors.is_full()) {
            chain.factors.extend(factors);
            chain.items.push(next).ok()?;
            item = next;
        }
        Some(chain)
    }

    /// The only reader of an item's result, and the product that it adds to it.
    fn link(&self, item: usize) -> Option<(usize, [Arg; 2])> {
        let node = self.node(item);
        let sum = self.function.results(node)[0];
        let mut edges = self.graph.edges(item);
        let next = edges.next(&self.graph)?.item();
        let compute = self.node(next).compute()?;
        let is_private = self.unread[sum.var()?] == 1 && edges.next(&self.graph).is_none();
        if !is_private
            || node.compute()?.has_modifiers()
            || self.function.vars[sum.var()?].channel.is_some()
            || self.function.ring(sum.var()?).count() > 1
            || self.graph.items[next].waits_for != 1
            || compute.purpose != Purpose::Plain
        {
            return None;
        }
        match *self.function.sources(self.node(next)) {
            [a, b, c] if c == sum && compute.is(AluOp::MuladdIeee) => Some((next, [a, b])),
            [a, b] | [b, a] if a == sum && compute.is(AluOp::Add) => Some((next, [b, Arg::ONE])),
            _ => None,
        }
    }

    /// Gives whether the chain from `first` has been placed as a `DOT4`.
    pub(super) fn place_dot(&mut self, first: usize, group: &mut Group) -> Result<bool, Full> {
        let Some(Chain { mut factors, items }) = self.chain(first) else { return Ok(false) };
        if items.len() < 2 || !self.dot_pays(first, items.len()) {
            return Ok(false);
        }
        while !factors.is_full() {
            factors.extend([Arg::ZERO.negated(), Arg::ZERO]);
        }
        let last = self.node(items[items.len() - 1]);
        let (Some(compute), Some(sum)) = (last.compute(), self.function.results(last)[0].var())
        else {
            return Ok(false);
        };
        let around = self.surroundings();
        let slot = around.best(self.function.open_channels(sum));
        let results: [Arg; 4] = core::array::from_fn(|part| match slot == Some(part) {
            true => Arg { channel: channel(part), ..sum.into() },
            false => Arg::new(Kind::Unused, 0, channel(part)),
        });
        let compute = Compute { op: AluOp::Dot4Ieee.into(), ..compute };
        let node = NodeId::new(self.function.nodes.len());
        let dot = Candidate { node, compute, results: &results, sources: &factors };
        if group.add(dot, &around).is_err() {
            return Ok(false);
        }
        self.function.push(Work::Alu(compute), Order::Free, &results, &factors)?;
        for &item in &items {
            self.graph.items[item].done = true;
        }
        for &item in &items {
            self.take(item)?;
        }
        Ok(true)
    }
}
