//! A switch is a block of ifs, one for each run of labels. A case that reaches its end sets a flag, which
//! lets control into all that follow until one breaks.

use super::UNSOUND;
use super::flow::Region;
use crate::error::Result;
use crate::front::glsl::code::{Address, Op, VariableId};
use crate::front::glsl::reader::Reader;
use crate::ir::{Comparison, Type, Value};

impl Reader<'_, '_, '_> {
    pub(super) fn begin_switch(&mut self, mut variable: Option<VariableId>) -> Result<()> {
        let (selector, breaks) = (self.pop_scalar()?, self.draft.builder.begin_block()?);
        let has_fallen = self.draft.builder.variable(Type::Bool)?;
        self.open_frame(Region::Switch { selector, has_fallen }, self.machine.next)?;
        self.machine.exits.breaks = Some(breaks);
        while let Some(id) = variable {
            self.draft.spend(1)?;
            if self.variable(id).is_used {
                self.give_place(id)?;
            }
            variable = self.variable(id).previous_in_switch;
        }
        Ok(())
    }

    /// Ends the case that is open, if one is.
    #[inline]
    pub(super) fn end_case(&mut self) -> Result<()> {
        let Region::Case { has_if } = self.region() else { return Ok(()) };
        self.close_frame();
        if has_if && let Region::Switch { has_fallen, .. } = self.region() {
            let yes = self.draft.builder.bool(true)?;
            self.draft.builder.write(has_fallen, yes)?;
            self.draft.builder.end()?;
        }
        Ok(())
    }

    /// Takes all the labels that stand together, from the one that was just taken.
    #[inline(never)]
    pub(super) fn begin_case(&mut self) -> Result<()> {
        self.end_case()?;
        let Region::Switch { selector, has_fallen } = self.region() else { return Err(UNSOUND) };
        let start = self.machine.next.back(1);
        let (mut end, mut is_default) = (start, false);
        loop {
            self.draft.spend(1)?;
            match self.take_op_at(end) {
                Op::Case(next) => (end, self.machine.next) = (next, self.machine.next.next()),
                Op::Default(next) => (end, is_default) = (next, true),
                _ => return Err(UNSOUND),
            }
            if self.machine.next != end || !self.code[end].is_label() {
                break;
            }
        }
        let has_if = !is_default || self.code[end].is_label();
        if has_if {
            // Whoever has matched an earlier label has left, or has set the flag.
            let (first, last) = if is_default { (end, None) } else { (start, Some(end)) };
            let matches = self.matches_any(selector, first, last)?;
            let b = &mut self.draft.builder;
            let (is_chosen, has_fallen) =
                (if is_default { b.not(matches)? } else { matches }, b.read(has_fallen)?);
            let enters = b.or(is_chosen, has_fallen)?;
            b.begin_if(enters)?;
        }
        self.open_frame(Region::Case { has_if }, end)
    }

    fn take_op_at(&mut self, at: Address) -> Op {
        self.machine.next = at;
        self.take_op()
    }

    /// Tests the labels from one on, up to another or to the switch's end.
    fn matches_any(
        &mut self,
        selector: Value,
        mut at: Address,
        end: Option<Address>,
    ) -> Result<Value> {
        let mut any = self.draft.builder.bool(false)?;
        while let [Op::Case(next), Op::Word(value), ..] = *self.code_from(at)
            && Some(at) != end
        {
            self.draft.spend(1)?;
            let b = &mut self.draft.builder;
            let value = b.u32(value)?;
            let equal = b.ucmp(Comparison::Eq, selector, value)?;
            (any, at) = (b.or(any, equal)?, next);
        }
        Ok(any)
    }
}
