//! A switch is a block of ifs, one for each case in the order of the module, whose arms break.
//!
//! A case that falls into the next sets a flag, which is added to the next one's condition. So
//! whoever comes to a case has either set the flag or matched no case before it.

use super::Translator;
use super::flow::{BlockId, Construct, Frame, Origin, Step};
use super::words::Words;
use crate::error::{Result, malformed};
use crate::front::shared::fits;
use crate::ir::{Comparison, Type, Value, Variable};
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
    pub fn begin_switch(&mut self, operands: Words, merge: BlockId) -> Result<Step> {
        let selector = self.any_scalar(operands.get(0)?)?;
        fits(self.draft.builder.ty(selector) != Type::Bool)?;
        let literal_words = self.draft.builder.ty(selector).bits().div_ceil(32);
        if !operands.skip(2).len().is_multiple_of(literal_words + 1) {
            return Err(malformed!("an operand is missing"));
        }
        self.draft.spend(operands.len())?;
        let first = self.flow.cases.len();
        self.flow.cases.push(Case {
            rank: 0,
            target: self.block(operands.get(1)?)?,
            literal: None,
        })?;
        for case in operands.skip(2).groups(literal_words as usize + 1) {
            let high = if literal_words == 2 { case.get(1)? } else { 0 };
            let literal = Some(u64::from(case.get(0)?) | u64::from(high) << 32);
            self.flow.cases.push(Case {
                rank: 0,
                target: self.block(case.get(literal_words)?)?,
                literal,
            })?;
        }
        compact_sort(&mut self.flow.cases[first..]);

        let merge = self.open_join(merge)?;
        for case in &self.flow.cases[first..] {
            let block = &mut self.flow.blocks[case.target];
            block.is_case = block.join.is_none();
        }
        if self.foresight.scattered_cases {
            self.order_cases(first)?;
        }
        self.flow.joins[merge].exit = Some(self.draft.builder.begin_block()?);
        let switch = Switch {
            selector,
            header: self.origin(),
            fell_through: self.draft.builder.variable(Type::Bool)?,
            first: first as u32,
            next: first as u32,
            next_is_join: false,
        };
        self.flow.frames.push(Frame { construct: Construct::Switch(switch), fall: None })?;
        self.begin_case(switch)
    }

    fn begin_case(&mut self, mut switch: Switch) -> Result<Step> {
        self.return_to(switch.header);
        let was_join = switch.next_is_join;
        let may_have_fallen = was_join && self.pop_join().dominator.is_some();
        let start = switch.next as usize;
        let target = self.flow.cases[start].target;
        let end = start + self.flow.cases[start..].partition_point(|case| case.target == target);
        let following = self.flow.cases.get(end).map(|case| case.target);
        switch.next = end as u32;
        switch.next_is_join = following.is_some_and(|block| self.flow.blocks[block].join.is_none());

        let mut fall = None;
        if let Some(following) = following {
            let mut condition = self.case_condition(switch.selector, start, end)?;
            if may_have_fallen {
                let fell = self.draft.builder.read(switch.fell_through)?;
                condition = self.draft.builder.or(condition, fell)?;
            }
            if switch.next_is_join {
                let join = self.open_join(following)?;
                self.flow.joins[join].flag = Some(switch.fell_through);
                self.write_phis(following)?;
                fall = Some(join);
            }
            self.draft.builder.begin_if(condition)?;
            if switch.next_is_join {
                self.begin_optional_block()?;
            }
        } else {
            // The last case needs no condition, and its end is the switch's.
            fall = Some(self.flow.last_join());
        }
        *self.flow.top() = Frame { construct: Construct::Switch(switch), fall };
        if was_join && self.draft.builder.is_reachable() {
            self.arrive(target)
        } else {
            self.take_edge(target)
        }
    }

    /// Whether the cases from `start` to `end` are chosen, given that no earlier one is.
    fn case_condition(&mut self, selector: Value, start: usize, end: usize) -> Result<Value> {
        let is_default = self.flow.cases[start].literal.is_none();
        let tested =
            if is_default { &self.flow.cases[end..] } else { &self.flow.cases[start..end] };
        let b = &mut self.draft.builder;
        let mut any = None;
        for literal in tested.iter().filter_map(|case| case.literal) {
            let literal = b.constant(b.ty(selector), literal)?;
            let equal = b.ucmp(Comparison::Eq, selector, literal)?;
            any = Some(any.map_or(Ok(equal), |any| b.or(any, equal))?);
        }
        let any = any.map_or_else(|| b.bool(false), Ok)?;
        Ok(if is_default { b.not(any)? } else { any })
    }

    pub fn end_case(&mut self, switch: Switch) -> Result<Step> {
        if (switch.next as usize) < self.flow.cases.len() {
            if switch.next_is_join {
                self.end_optional_block()?;
            }
            self.draft.builder.end()?;
            if self.draft.builder.is_reachable() {
                return self.begin_case(switch);
            }
            if switch.next_is_join {
                self.pop_join();
            }
        }
        self.flow.cases.truncate(switch.first as usize);
        self.flow.frames.pop();
        self.draft.builder.end()?;
        self.resume_at_join()
    }
}
