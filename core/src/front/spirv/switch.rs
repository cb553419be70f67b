//! A switch is a block of ifs, one for each case in the order of the module, whose arms break.
//!
//! A case that falls into the next sets a flag, which is added to the next one's condition. So
//! whoever comes to a case has either set the flag or matched no case before it.

use super::Translator;
use super::constructs::{BlockId, Construct, Origin};
use super::dominance::Node;
use super::phis::Visit;
use crate::error::Result;
use crate::ir::{Built, Comparison, Op, Sign, Type, Value, Variable};
use crate::storage::compact_sort;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Case {
    /// 0, unless the order of the blocks does not serve.
    pub rank: u32,
    pub target: BlockId,
    /// `None` for the default.
    literal: Option<u64>,
}

#[derive(Clone, Copy)]
pub struct Switch {
    selector: Value,
    header: Origin,
    fell_through: Variable,
    /// Its cases are the last of the flow's, from `first` on.
    first: u32,
    next: u32,
    /// Whether the next case is a join, which the present one can fall into.
    next_is_join: bool,
}

impl Translator<'_, '_, '_> {
    #[inline(never)]
    pub fn begin_switch(&mut self, merge: BlockId) -> Result<()> {
        let selector = self.any_scalar(0);
        let ty = self.draft.builder.ty(selector);
        self.ensure(ty != Type::Bool);
        self.draft.spend(self.operands.len())?;
        let (first, mut index, mut literal) = (self.flow.cases.len(), 1, None);
        loop {
            let target = self.block(index);
            self.flow.cases.push(Case { rank: 0, target, literal })?;
            if index + 1 >= self.operands.len() {
                break;
            }
            let high = if ty == Type::B64 { self.word(index + 2) } else { 0 };
            literal = Some(u64::from(self.word(index + 1)) | u64::from(high) << u32::BITS);
            index += 2 + u32::from(ty == Type::B64);
        }
        self.check()?;
        compact_sort(&mut self.flow.cases[first..]);

        self.open_join(merge)?;
        for case in &self.flow.cases[first..] {
            let block = &mut self.flow.blocks[case.target];
            block.is_case = block.join.is_none();
        }
        if self.foresight.scattered_cases {
            self.order_cases(first)?;
        }
        self.begin_exit_block()?;
        let mut switch = Switch {
            selector,
            header: self.origin(),
            fell_through: self.draft.builder.variable(Type::Bool)?,
            first: first as u32,
            next: first as u32,
            next_is_join: false,
        };
        self.push_frame(&Construct::Switch(switch), false)?;
        self.begin_case(&mut switch)
    }

    fn begin_case(&mut self, switch: &mut Switch) -> Result<()> {
        self.return_to(switch.header);
        let was_join = switch.next_is_join;
        let may_have_fallen = was_join && self.flow.pop_join().1 != Node::NOWHERE;
        let (start, cases) = (switch.next as usize, &self.flow.cases[..]);
        let target = cases[start].target;
        let end = start + cases[start..].iter().take_while(|case| case.target == target).count();
        let following = cases.get(end).map(|case| case.target);
        switch.next = end as u32;
        switch.next_is_join = following.is_some_and(|block| !self.flow.is_join(block));

        // The last case needs no condition, and its end is the switch's.
        if let Some(following) = following {
            let mut condition = self.case_condition(switch.selector, start, end)?;
            if may_have_fallen {
                let fell = self.draft.builder.read(switch.fell_through)?;
                condition = self.draft.builder.or(condition, fell)?;
            }
            if switch.next_is_join {
                self.open_join(following)?;
                let join = self.flow.last_join();
                self.flow.joins[join].flag = Some(switch.fell_through);
                self.visit_phis(following, Visit::Write)?;
            }
            self.draft.builder.begin_if(condition)?;
            if switch.next_is_join {
                self.begin_optional_block()?;
            }
        }
        self.flow.pop_frame();
        self.push_frame(&Construct::Switch(*switch), switch.next_is_join || following.is_none())?;
        if was_join && self.draft.builder.is_reachable() {
            self.arrive(target)
        } else {
            self.take_edge(target)
        }
    }

    /// Whether the cases from `start` to `end` are chosen, given that no earlier one is.
    fn case_condition(&mut self, selector: Value, start: usize, end: usize) -> Built {
        let is_default = self.flow.cases[start].literal.is_none();
        let tested =
            if is_default { &self.flow.cases[end..] } else { &self.flow.cases[start..end] };
        let b = &mut self.draft.builder;
        let mut any = None;
        for literal in tested.iter().filter_map(|case| case.literal) {
            let equal =
                b.with_integer(Op::ICmp(Comparison::Eq, Sign::Unsigned), selector, literal)?;
            any = Some(any.map_or(Ok(equal), |any| b.or(any, equal))?);
        }
        let any = any.map_or_else(|| b.bool(false), Ok)?;
        if is_default { b.not(any) } else { Ok(any) }
    }

    pub fn end_case(&mut self, switch: &mut Switch) -> Result<()> {
        if (switch.next as usize) < self.flow.cases.len() {
            if switch.next_is_join {
                self.end_optional_block()?;
            }
            self.draft.builder.end()?;
            if self.draft.builder.is_reachable() {
                return self.begin_case(switch);
            }
            if switch.next_is_join {
                self.flow.pop_join();
            }
        }
        self.flow.cases.truncate(switch.first as usize);
        self.flow.pop_frame();
        self.draft.builder.end()?;
        self.resume_at_join()
    }
}
