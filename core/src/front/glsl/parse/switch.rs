//! `switch` and its labels.

use super::statement::Kind;
use crate::error::{Failure, Result, malformed};
use crate::front::glsl::check::operand::NO_INTEGER;
use crate::front::glsl::code::{Address, Op, VariableId};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::token::Token;
use crate::front::glsl::ty::Ty;
use crate::storage::compact_sort;

const REPEATED_LABEL: Failure = malformed!("the switch has this label already");

#[derive(Clone, Copy)]
pub struct Switch {
    head: Address,
    selector: Ty,
    /// It is the head before the first.
    latest_label: Address,
    /// Its labels' values are the reader's from this one on.
    first_value: u32,
    /// The latest that its own scope has declared.
    variable: Option<VariableId>,
    has_default: bool,
    ends_in_label: bool,
}

impl Reader<'_, '_, '_> {
    /// The switch whose own statements are being read.
    #[inline]
    fn switch(&mut self) -> Option<&mut Switch> {
        if self.innermost_kind()? == Kind::Switch { self.switches.last_mut() } else { None }
    }

    /// `(` expression `)` `{`
    pub fn open_switch(&mut self) -> Result<()> {
        self.expect(Token::LeftParen)?;
        self.expression()?;
        self.read()?;
        if !matches!(self.operand.ty, Ty::INT | Ty::UINT | Ty::FAULTY) {
            self.blame(self.operand.at, None);
            self.recover_operand(self.refuse(NO_INTEGER, self.operand.ty))?;
        }
        self.expect(Token::RightParen)?;
        self.expect(Token::LeftBrace)?;
        self.switches.push(Switch {
            head: self.address(),
            selector: self.operand.ty,
            latest_label: self.address(),
            first_value: self.labels.len() as u32,
            variable: None,
            has_default: false,
            ends_in_label: false,
        })?;
        self.push(Op::Nothing)?;
        self.enter_scope(Kind::Switch)
    }

    pub fn note_statement_in_switch(&mut self) {
        if let Some(switch) = self.switch() {
            switch.ends_in_label = false;
            let has_label = switch.latest_label != switch.head;
            self.rule(has_label, malformed!("a switch must start with a label"));
        }
    }

    /// A variable that later cases can see must outlast the case that declares it.
    #[inline]
    pub fn note_variable_in_switch(&mut self, id: VariableId) {
        if let Some(switch) = self.switch() {
            let previous = switch.variable.replace(id);
            let variable = self.variable_mut(id);
            (variable.is_in_switch, variable.previous_in_switch) = (true, previous);
        }
    }

    /// label: ( `case` constant_expression | `default` ) `:`
    pub fn label(&mut self) -> Result<()> {
        let (at, is_default) = (self.ahead.at, self.sees(Token::Default));
        let switch = self.switch().ok_or(malformed!("a label must stand directly in a switch"))?;
        let Switch { head, selector, latest_label, has_default, .. } = *switch;
        (switch.has_default, switch.ends_in_label) = (has_default | is_default, true);
        self.advance();
        if is_default {
            self.rule(!has_default, REPEATED_LABEL);
            self.begin_label(latest_label, Op::Default(head))?;
        } else {
            self.expression()?;
            self.read()?;
            let (bits, found) = (self.take_integer()? as u32, self.operand.ty);
            if found != Ty::FAULTY {
                self.go_past(
                    self.check_converts(selector, found)
                        .or_else(|_| self.check_converts(found, selector)),
                );
                self.labels.push((bits, at))?;
            }
            self.begin_label(latest_label, Op::Case(head))?;
            self.push(Op::Word(bits))?;
        }
        self.expect(Token::Colon)
    }

    /// Adds a label or the switch's end, which is where the label before it leads.
    fn begin_label(&mut self, before: Address, op: Op) -> Result<()> {
        let address = self.address();
        if let Op::Case(next) | Op::Default(next) = &mut self.code[before] {
            *next = address;
        }
        self.switch().into_iter().for_each(|switch| switch.latest_label = address);
        self.push(op)
    }

    pub fn close_switch(&mut self) -> Result<()> {
        let Some(&mut switch) = self.switch() else { return Ok(()) };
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
            self.rule(before != value, REPEATED_LABEL);
        }
        self.labels.truncate(first);
        self.begin_label(switch.latest_label, Op::End)?;
        self.patch(switch.head, Op::Switch(switch.variable));
        self.switches.pop();
        Ok(())
    }
}
