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
        let is_plain_sum = |it: &Compute| is_sum(it.op) && it.purpose == Purpose::Plain;
        self.spare_slots(item) > 0 && self.node(item).compute().is_some_and(is_plain_sum)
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

    /// The only reader of an item's result, if that just adds a product to it and nothing else holds it up.
    #[inline]
    fn next_link(&self, item: usize) -> Option<usize> {
        let (function, mut edges) = (&*self.function, self.graph.edges(item));
        let next = edges.next(&self.graph)?.item();
        let entry = &self.graph.items[next];
        if edges.next(&self.graph).is_some() || entry.waits_for != 1 || entry.role != Role::Ordinary
        {
            return None;
        }
        let (node, later) = (self.node(item), self.node(next));
        let (sum, [a, b, c]) = (function.row(node).result, function.row(later).sources);
        let variable = &function.vars[sum.var()?];
        let is_free =
            variable.reads == 1 && variable.channel.is_none() && sum == variable.mate.into();
        let adds = match later.compute().filter(|it| it.purpose == Purpose::Plain)?.op {
            AluOp::MuladdIeee => c == sum,
            op => op == AluOp::Add && (a == sum || b == sum),
        };
        (is_free && adds && !node.compute()?.has_modifiers()).then_some(next)
    }

    /// Gives whether the chain from `first` has been placed as a `DOT4`.
    #[inline(never)]
    pub(super) fn place_dot(&mut self, first: usize) -> bool {
        // A sum at the start takes two products.
        let starts_with_product =
            self.node(first).compute().is_some_and(|it| it.op == AluOp::MulIeee);
        let (mut items, mut links) = ([first; PRODUCTS], 1);
        while links < PRODUCTS - usize::from(!starts_with_product)
            && let Some(next) = self.next_link(items[links - 1])
        {
            (items[links], links) = (next, links + 1);
        }
        links > 1 && self.dot_pays(first, links) && self.place_chain(&items[..links]).is_some()
    }

    #[inline(never)]
    fn place_chain(&mut self, items: &[usize]) -> Option<()> {
        let mut products = [[Arg::ZERO.negated(), Arg::ZERO]; PRODUCTS];
        let (mut compute, mut sum, mut count) = (None, Arg::UNUSED, 0);
        for &item in items {
            let &Row { result, sources: [a, b, c] } = self.function.row(self.node(item));
            let terms = match compute.insert(*self.node(item).compute()?).op {
                AluOp::Add => [[a, Arg::ONE], [b, Arg::ONE]],
                _ => [[a, b], [c, Arg::ONE]],
            };
            for term in terms.into_iter().filter(|term| term[0].is_used() && term[0] != sum) {
                (products[count], count) = (term, count + 1);
            }
            sum = result;
        }
        let (compute, var) = (compute?, sum.var()?);
        let written = self.live.emptiest(self.function.open_channels(var));
        let mut rows = [Row::EMPTY; PRODUCTS];
        for (slot, (row, [a, b])) in rows.iter_mut().zip(products).enumerate() {
            let result = if written == Some(slot) { sum } else { Arg::UNUSED };
            *row = Row::new(result.in_slot(slot), [a, b, Arg::UNUSED]);
        }
        let compute = Compute { op: AluOp::Dot4Ieee, ..compute };
        self.place_extra(compute, &rows).ok()?;
        items.iter().for_each(|&item| self.graph.items[item].done = true);
        items.iter().for_each(|&item| self.take(item, false));
        Some(())
    }
}
