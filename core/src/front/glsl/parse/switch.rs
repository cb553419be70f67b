//! `switch` and its labels.

use super::statement::{Kind, Progress};
use crate::error::{Result, malformed};
use crate::front::glsl::code::{Address, Op, VariableId};
use crate::front::glsl::faults::Note;
use crate::front::glsl::keywords::Keyword;
use crate::front::glsl::reader::{Reader, Token};
use crate::front::glsl::token::Sign;
use crate::front::glsl::types::Ty;
use crate::storage::compact_sort;

#[derive(Clone, Copy)]
pub struct Switch {
    head: Address,
    selector: Ty,
    latest_label: Option<Address>,
    /// Its labels' values are the reader's from this one on.
    first_value: u32,
    /// The latest that its own scope has declared.
    variable: Option<VariableId>,
    has_default: bool,
    ends_in_label: bool,
}

impl Reader<'_, '_, '_> {
    /// The switch whose own statements are being read.
    fn switch(&mut self) -> Option<&mut Switch> {
        match &mut self.constructs.last_mut()?.kind {
            Kind::Switch(switch) => Some(switch),
            _ => None,
        }
    }

    /// `(` expression `)` `{`
    pub fn open_switch(&mut self) -> Result<Progress> {
        self.expect(Sign::LeftParen)?;
        let value = self.expression()?;
        let mut selector = self.read(value)?.ty;
        if !matches!(selector, Ty::INT | Ty::UINT | Ty::Faulty) {
            self.blame(value.at, None);
            let failure = self.noted(malformed!("this must be an integer"), Note::Found(selector));
            self.report(failure);
            selector = Ty::Faulty;
        }
        self.expect(Sign::RightParen)?;
        self.expect(Sign::LeftBrace)?;
        self.symbols.open()?;
        let (head, first_value) = (self.push(Op::Nothing)?, self.labels.len() as u32);
        self.enter(Kind::Switch(Switch {
            head,
            selector,
            latest_label: None,
            first_value,
            variable: None,
            has_default: false,
            ends_in_label: false,
        }))
    }

    pub fn note_statement_in_switch(&mut self) {
        if let Some(switch) = self.switch() {
            switch.ends_in_label = false;
            let has_label = switch.latest_label.is_some();
            self.rule(has_label, malformed!("a switch must start with a label"));
        }
    }

    /// A variable that later cases can see must outlast the case that declares it.
    pub fn note_variable_in_switch(&mut self, id: VariableId) {
        if let Some(switch) = self.switch() {
            let previous = switch.variable.replace(id);
            let variable = &mut self.variables[id];
            (variable.is_in_switch, variable.previous_in_switch) = (true, previous);
        }
    }

    /// label: ( `case` constant_expression | `default` ) `:`
    pub fn label(&mut self) -> Result<Progress> {
        let (at, is_default) = (self.at, self.token == Token::Keyword(Keyword::Default));
        let Some(&mut mut switch) = self.switch() else {
            return Err(malformed!("a label must stand directly in a switch"));
        };
        self.advance()?;
        let mut op = Op::Default(switch.head);
        if is_default {
            let is_first = !core::mem::replace(&mut switch.has_default, true);
            self.rule(is_first, malformed!("the switch has this label already"));
        } else {
            let value = self.expression()?;
            let value = self.read(value)?;
            let bits = self.take_integer(value)?.map(|bits| bits as u32);
            if let Some(bits) = bits {
                let fits = self
                    .check_converts(switch.selector, value.ty)
                    .or_else(|_| self.check_converts(value.ty, switch.selector));
                self.recover(fits)?;
                self.labels.push((bits, at))?;
            }
            op = Op::Case(bits.unwrap_or(0), switch.head);
        }
        let address = self.push(op)?;
        self.end_case(switch.latest_label.replace(address), address);
        switch.ends_in_label = true;
        self.switch().into_iter().for_each(|open| *open = switch);
        self.expect(Sign::Colon).map(|()| Progress::Open)
    }

    fn end_case(&mut self, label: Option<Address>, at: Address) {
        if let Some(Op::Case(_, end) | Op::Default(end)) = label.map(|label| &mut self.code[label])
        {
            *end = at;
        }
    }

    pub fn close_switch(&mut self) -> Result<Progress> {
        let Some(&mut switch) = self.switch() else { return Ok(Progress::Ended) };
        // Later versions dropped this rule.
        let may_end_in_label = self.since(420, 310);
        self.rule(
            !switch.ends_in_label || may_end_in_label,
            malformed!("a statement must follow the last label"),
        );
        let first = switch.first_value as usize;
        compact_sort(&mut self.labels[first..]);
        for index in first + 1..self.labels.len() {
            let [(before, _), (value, at)] = [self.labels[index - 1], self.labels[index]];
            self.blame(at, None);
            self.rule(before != value, malformed!("the switch has this label already"));
        }
        self.labels.truncate(first);
        let end = self.push(Op::End)?;
        self.end_case(switch.latest_label, end);
        self.code[switch.head] = Op::Switch(switch.variable);
        self.symbols.close();
        self.constructs.pop();
        self.advance().map(|()| Progress::Ended)
    }
}
