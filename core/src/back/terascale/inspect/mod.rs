//! The machine IR as an observer sees it.

#[cfg(feature = "simulator")]
mod dataflow;
mod print;
#[cfg(all(test, feature = "simulator"))]
mod tests;

use super::layout::Listing;
use super::machine::{Arg, Function, Node, Row, Work};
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
    rows: &'a [Row],
    /// It is one of the slots that Cayman repeats an operation in, and that write nothing.
    is_replica: bool,
    /// The channel that its slot writes.
    channel: Option<Channel>,
    ends_group: bool,
}

type Args = heapless::Vec<Arg, 12>;

impl Inst<'_> {
    fn results(&self) -> Args {
        let is_alu = self.node.compute().is_some();
        let count = if self.is_replica {
            0
        } else if is_alu {
            self.node.parts()
        } else {
            4
        };
        self.rows.iter().take(count).map(|row| row.result).collect()
    }

    /// Those of an ALU node slot by slot, and those of another in vectors of four.
    fn sources(&self) -> Args {
        if self.node.compute().is_some() {
            return self
                .rows
                .iter()
                .flat_map(|row| row.sources)
                .filter(|it| it.is_used())
                .collect();
        }
        let source = |n: usize| self.rows.get(n % 4).map_or(Arg::UNUSED, |row| row.sources[n / 4]);
        (0..4 * self.node.parts()).map(source).collect()
    }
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
            Item::Inst(Inst {
                node,
                rows: function.rows(node),
                is_replica: false,
                channel: None,
                ends_group: true,
            })
        };
        let nodes = if self.stage < Stage::Scheduled { &function.nodes[..] } else { &[] };
        let steps = self.steps.iter().map(move |&step| match step {
            Step::AluClause => Item::Clause("alu"),
            Step::FetchClause => Item::Clause("fetch"),
            Step::Node(node) => whole(&function.nodes[node]),
            Step::Slot { node, part, channel, last, .. } => {
                let (node, is_replica) = (&function.nodes[node], part == REPLICA);
                let index = if is_replica { 0 } else { part.into() };
                Item::Inst(Inst {
                    node,
                    rows: &function.rows(node)[index..=index],
                    is_replica,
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
