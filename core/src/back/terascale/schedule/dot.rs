//! Runs a chain of multiply-adds as one `DOT4`, where waiting for each link would leave slots empty.
//!
//! `DOT4` adds its rounded products from x to w, as the chain does, and -0 pads it without changing a bit.

use super::Scheduler;
use super::graph::Role;
use crate::back::terascale::machine::{Arg, Compute, Purpose, Row};
use crate::chip::terascale::AluOp;

const PRODUCTS: usize = 4;

impl Scheduler<'_, '_, '_> {
    /// How many slots the groups that must follow an item have beyond those of the waiting nodes.
    #[inline]
    fn spare_slots(&self, item: usize) -> u32 {
        let slots = u32::from(self.graph.items[item].height) * self.chip.slots() as u32;
        slots.saturating_sub(self.waiting_slots)
    }

    #[inline]
    pub(super) fn may_start_dot(&self, item: usize) -> bool {
        let is_sum = |op| matches!(op, AluOp::MulIeee | AluOp::Add | AluOp::MuladdIeee);
        self.spare_slots(item) > 0 && self.node(item).compute().is_some_and(|it| is_sum(it.op))
    }

    /// Whether a `DOT4` in place of `links` nodes is likely to shorten the block.
    fn dot_pays(&self, first: usize, links: usize) -> bool {
        /// Slots that groups must be expected to leave empty, for each that the `DOT4` wastes.
        const MARGIN: usize = 3;
        let height = self.graph.items[first].height;
        // Chains that are as urgent as one another overlap, while their `DOT4`s would queue.
        let ready = self.ready_alu.items().take(8).map(|item| &self.graph.items[item]);
        let rivals = ready.filter(|item| !item.done && item.height.saturating_add(1) >= height);
        self.spare_slots(first) as usize > MARGIN * (PRODUCTS - links) && rivals.count() < links
    }

    /// The operation and the operands of an item that may be part of a chain.
    #[inline]
    fn term(&self, item: usize) -> Option<(Compute, Row)> {
        let node = self.node(item);
        let &compute = node.compute().filter(|compute| compute.purpose == Purpose::Plain)?;
        let is_ordinary = self.graph.items[item].role == Role::Ordinary;
        is_ordinary.then(|| (compute, *self.function.row(node)))
    }

    /// The only reader of an item's result, if nothing else holds it up.
    #[inline]
    fn only_reader(&self, item: usize, sum: Arg) -> Option<usize> {
        let (var, mut edges) = (sum.var()?, self.graph.edges(item));
        let (next, variable) = (edges.next(&self.graph)?.item(), &self.function.vars[var]);
        let is_private = variable.reads == 1 && edges.next(&self.graph).is_none();
        let is_free = variable.channel.is_none() && variable.mate == var;
        (is_private && is_free && self.graph.items[next].waits_for == 1).then_some(next)
    }

    /// Gives whether the chain from `first` has been placed as a `DOT4`.
    #[inline(never)]
    pub(super) fn place_dot(&mut self, first: usize) -> bool {
        let Some((mut compute, Row { result: mut sum, sources: [a, b, c] })) = self.term(first)
        else {
            return false;
        };
        let mut products = [[Arg::ZERO.negated(), Arg::ZERO]; PRODUCTS];
        let mut count = 2;
        match compute.op {
            AluOp::MulIeee => (products[0], count) = ([a, b], 1),
            AluOp::Add => (products[0], products[1]) = ([a, Arg::ONE], [b, Arg::ONE]),
            _ => (products[0], products[1]) = ([a, b], [c, Arg::ONE]),
        }
        let (mut items, mut links) = ([first; PRODUCTS], 1);
        while count < PRODUCTS
            && !compute.has_modifiers()
            && let Some(next) = self.only_reader(items[links - 1], sum)
            && let Some((its, Row { result, sources: [a, b, c] })) = self.term(next)
        {
            products[count] = match its.op {
                AluOp::MuladdIeee if c == sum => [a, b],
                AluOp::Add if a == sum => [b, Arg::ONE],
                AluOp::Add if b == sum => [a, Arg::ONE],
                _ => break,
            };
            (compute, sum, items[links]) = (its, result, next);
            (count, links) = (count + 1, links + 1);
        }
        let Some(var) = sum.var().filter(|_| links > 1 && self.dot_pays(first, links)) else {
            return false;
        };
        let written = self.live.emptiest(self.function.open_channels(var));
        let mut rows = [Row::EMPTY; PRODUCTS];
        for (slot, (row, [a, b])) in rows.iter_mut().zip(products).enumerate() {
            let result = if written == Some(slot) { sum } else { Arg::UNUSED };
            *row = Row::new(result.in_slot(slot), [a, b, Arg::UNUSED]);
        }
        let compute = Compute { op: AluOp::Dot4Ieee, ..compute };
        if self.place_extra(compute, &rows).is_err() {
            return false;
        }
        items[..links].iter().for_each(|&item| self.graph.items[item].done = true);
        items[..links].iter().for_each(|&item| self.take(item, false));
        true
    }
}
