//! The machine IR as an observer sees it.

#[cfg(feature = "simulator")]
mod dataflow;
mod print;
#[cfg(all(test, feature = "simulator"))]
mod tests;

use super::layout::Listing;
use super::machine::Function;
use crate::chip::capabilities::nvidia::Chip;
use crate::pass::Machine;

/// A function after some step.
pub struct View<'a> {
    function: &'a Function<'a>,
    stage: Stage<'a>,
}

#[derive(Clone, Copy)]
enum Stage<'a> {
    Selected,
    Rewritten,
    #[cfg_attr(not(feature = "simulator"), expect(dead_code, reason = "only the checker asks"))]
    Allocated {
        chip: &'a Chip,
        routines: &'a [Option<Function<'a>>],
    },
}

impl<'a> View<'a> {
    pub fn selected(function: &'a Function<'a>) -> Self {
        Self { function, stage: Stage::Selected }
    }

    pub fn rewritten(function: &'a Function<'a>) -> Self {
        Self { function, stage: Stage::Rewritten }
    }

    pub fn allocated(
        function: &'a Function<'a>,
        chip: &'a Chip,
        routines: &'a [Option<Function<'a>>],
    ) -> Self {
        Self { function, stage: Stage::Allocated { chip, routines } }
    }

    fn is_allocated(&self) -> bool {
        matches!(self.stage, Stage::Allocated { .. })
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
