//! The machine IR as an observer sees it.

#[cfg(feature = "simulator")]
mod dataflow;
mod print;
#[cfg(all(test, feature = "simulator"))]
mod tests;

use super::layout::Listing;
use super::machine::{Arg, Function, Node, Work};
use super::schedule::{REPLICA, Step};
use crate::chip::terascale::Channel;
use crate::pass::Machine;

/// A function after some step.
pub struct View<'a> {
    function: &'a Function<'a>,
    stage: Stage,
    /// Empty until it is scheduled.
    steps: &'a [Step],
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Selected,
    Rewritten,
    Scheduled,
    Allocated,
}

/// A whole node, or what one slot of a group does for it.
#[derive(Clone, Copy)]
struct Inst<'a> {
    node: &'a Node,
    results: &'a [Arg],
    sources: &'a [Arg],
    /// The channel that its slot writes.
    channel: Option<Channel>,
    ends_group: bool,
}

enum Item<'a> {
    Clause(&'static str),
    Inst(Inst<'a>),
}

impl<'a> View<'a> {
    pub fn selected(function: &'a Function<'a>) -> Self {
        Self { function, stage: Stage::Selected, steps: &[] }
    }

    pub fn rewritten(function: &'a Function<'a>) -> Self {
        Self { function, stage: Stage::Rewritten, steps: &[] }
    }

    pub fn scheduled(function: &'a Function<'a>, steps: &'a [Step]) -> Self {
        Self { function, stage: Stage::Scheduled, steps }
    }

    pub fn allocated(function: &'a Function<'a>, steps: &'a [Step]) -> Self {
        Self { function, stage: Stage::Allocated, steps }
    }

    /// In the order in which they run.
    fn items(&self) -> impl Iterator<Item = Item<'a>> {
        let function = self.function;
        let whole = move |node| {
            let (results, sources) = (function.results(node), function.sources(node));
            Item::Inst(Inst { node, results, sources, channel: None, ends_group: true })
        };
        let nodes = if self.stage < Stage::Scheduled { &function.nodes[..] } else { &[] };
        let steps = self.steps.iter().map(move |&step| match step {
            Step::AluClause => Item::Clause("alu"),
            Step::FetchClause => Item::Clause("fetch"),
            Step::Node(node) => whole(&function.nodes[node]),
            Step::Slot { node, part, channel, last, .. } => {
                let (node, index) = (&function.nodes[node], usize::from(part));
                Item::Inst(Inst {
                    node,
                    results: function.results(node).get(index..=index).unwrap_or_default(),
                    sources: &function.args[node.part(if part == REPLICA { 0 } else { index })],
                    channel: Some(channel),
                    ends_group: last,
                })
            }
        });
        nodes.iter().filter(|node| node.work != Work::Deleted).map(whole).chain(steps)
    }
}

impl Machine for View<'_> {
    #[cfg(feature = "simulator")]
    fn dataflow(&self) -> Option<&dyn crate::pass::dataflow::Dataflow> {
        Some(self)
    }
}

impl Machine for Listing<'_> {
    #[cfg(feature = "simulator")]
    fn dataflow(&self) -> Option<&dyn crate::pass::dataflow::Dataflow> {
        None
    }
}
