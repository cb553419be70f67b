//! Statements. Those that hold others stay on a stack until their last one has ended.
//!
//! A `for` loop's step is read before its body and runs after it, so the code jumps:
//!
//! ```text
//! Loop  condition BreakUnless  Jump(a)  b: step Jump(c)  a: Body statement End  Jump(b)  c: End
//! ```

use super::MAX_NESTING;
use super::switch::Switch;
use crate::error::{Result, at_most, malformed};
use crate::front::glsl::check::call::Callee;
use crate::front::glsl::check::variable::Declarator;
use crate::front::glsl::code::{Address, Op};
use crate::front::glsl::faults::Note;
use crate::front::glsl::keywords::Keyword;
use crate::front::glsl::language::Feature;
use crate::front::glsl::reader::{Reader, Token};
use crate::front::glsl::token::Sign;
use crate::front::glsl::types::Ty;
use crate::interface::Stage;

/// Each has the address of the operation that opens it, which is filled in at its end.
#[derive(Clone, Copy)]
pub enum Kind {
    Block {
        has_scope: bool,
    },
    If(Address),
    Else(Address),
    /// `step` has the jumps before and after it.
    Loop {
        head: Address,
        body: Address,
        step: Option<[Address; 2]>,
    },
    Do {
        head: Address,
        body: Address,
    },
    Switch(Switch),
}

#[derive(Clone, Copy)]
pub struct Construct {
    pub kind: Kind,
    /// What it is, or is inside.
    in_loop: bool,
    in_switch: bool,
    in_if: bool,
}

/// Whether what has been read is a whole statement, or the start of one.
#[derive(PartialEq, Eq)]
pub enum Progress {
    Ended,
    Open,
}

impl Reader<'_, '_, '_> {
    pub fn check_nesting(&self, open: usize) -> Result<()> {
        at_most!(open as u32 + 1, "levels of nesting", MAX_NESTING)
    }

    pub fn is_in_control_flow(&self) -> bool {
        self.constructs.last().is_some_and(|it| it.in_loop || it.in_switch || it.in_if)
    }

    pub fn enter(&mut self, kind: Kind) -> Result<Progress> {
        self.check_nesting(self.constructs.len())?;
        let outermost = Construct { kind, in_loop: false, in_switch: false, in_if: false };
        let mut construct = Construct { kind, ..*self.constructs.last().unwrap_or(&outermost) };
        match kind {
            Kind::Block { .. } => {}
            Kind::If(_) | Kind::Else(_) => construct.in_if = true,
            Kind::Loop { .. } | Kind::Do { .. } => construct.in_loop = true,
            Kind::Switch(_) => construct.in_switch = true,
        }
        self.constructs.push(construct)?;
        Ok(Progress::Open)
    }

    /// A function's `{` { statement } `}`, which has the scope of its parameters in all but ES 1.00.
    pub fn statements(&mut self) -> Result<()> {
        self.open_block(!self.since(110, 300))?;
        while !self.constructs.is_empty() {
            let mut progress = self.begin_statement()?;
            while progress == Progress::Ended {
                progress = self.go_on()?;
            }
        }
        Ok(())
    }

    fn open_block(&mut self, has_scope: bool) -> Result<Progress> {
        if has_scope {
            self.symbols.open()?;
        }
        self.expect(Sign::LeftBrace)?;
        self.enter(Kind::Block { has_scope })
    }

    /// Hints such as `[[unroll]]`, which change nothing.
    pub fn skip_attributes(&mut self) -> Result<()> {
        let has_any = |this: &Self| {
            this.has(Feature::ControlFlowAttributes) || this.has(Feature::FunctionAttributes)
        };
        while self.sees(Sign::LeftBracket) && has_any(self) {
            self.advance()?;
            self.expect(Sign::LeftBracket)?;
            while !self.sees(Sign::RightBracket) && self.token != Token::End {
                self.advance()?;
            }
            self.expect(Sign::RightBracket)?;
            self.expect(Sign::RightBracket)?;
        }
        Ok(())
    }

    fn begin_statement(&mut self) -> Result<Progress> {
        self.skip_attributes()?;
        self.blame(self.at, self.word);
        match (self.token, self.constructs.last().map(|construct| construct.kind)) {
            (Token::Sign(Sign::RightBrace), Some(Kind::Block { has_scope })) => {
                if has_scope {
                    self.symbols.close();
                }
                self.constructs.pop();
                return self.advance().map(|()| Progress::Ended);
            }
            (Token::Sign(Sign::RightBrace), Some(Kind::Switch(_))) => return self.close_switch(),
            (Token::Keyword(Keyword::Case | Keyword::Default), _) => return self.label(),
            (Token::Sign(Sign::LeftBrace), Some(Kind::Loop { .. })) => {
                return self.open_block(false);
            }
            _ => self.note_statement_in_switch(),
        }
        let keyword = match self.token {
            Token::Sign(Sign::LeftBrace) => return self.open_block(true),
            Token::Keyword(keyword) if keyword.starts_statement() => keyword,
            _ => return self.simple_statement().map(|()| Progress::Ended),
        };
        self.push(Op::Statement(self.at))?;
        self.advance()?;
        match keyword {
            Keyword::If => {
                self.parenthesized_condition()?;
                let head = self.push(Op::Nothing)?;
                self.symbols.open()?;
                self.enter(Kind::If(head))
            }
            Keyword::For | Keyword::While => self.open_loop(keyword == Keyword::For),
            Keyword::Do => {
                let (head, body) = (self.push(Op::Nothing)?, self.push(Op::Nothing)?);
                self.symbols.open()?;
                self.enter(Kind::Do { head, body })
            }
            Keyword::Switch => self.open_switch(),
            _ => {
                self.jump(keyword)?;
                self.expect(Sign::Semicolon).map(|()| Progress::Ended)
            }
        }
    }

    /// simple_statement: declaration | [ expression ] `;`
    fn simple_statement(&mut self) -> Result<()> {
        if self.sees_declaration()? {
            return self.declaration().map(drop);
        }
        self.effects(Sign::Semicolon)
    }

    /// An optional expression whose value is dropped, and the sign that ends it.
    fn effects(&mut self, end: Sign) -> Result<()> {
        if !self.sees(end) {
            self.push(Op::Statement(self.at))?;
            let value = self.expression()?;
            // What was taken for an unknown variable was meant as a type.
            if value.is_faulty() && matches!(self.token, Token::Name(_)) {
                self.faults.first.map_or(Ok(()), Err)?;
            }
        }
        self.expect(end)
    }

    fn parenthesized_condition(&mut self) -> Result<()> {
        self.expect(Sign::LeftParen)?;
        let condition = self.expression()?;
        self.condition(condition)?;
        self.expect(Sign::RightParen)
    }

    /// `for` `(` simple_statement [ condition ] `;` [ expression ] `)` or `while` `(` condition `)`
    fn open_loop(&mut self, is_for: bool) -> Result<Progress> {
        self.expect(Sign::LeftParen)?;
        self.symbols.open()?;
        if is_for {
            self.simple_statement()?;
        }
        let head = self.push(Op::Nothing)?;
        if !is_for || !self.sees(Sign::Semicolon) {
            self.loop_condition()?;
        }
        let mut step = None;
        if is_for {
            self.expect(Sign::Semicolon)?;
            let before = self.push(Op::Nothing)?;
            self.effects(Sign::RightParen)?;
            step = Some([before, self.push(Op::Nothing)?]);
        } else {
            self.expect(Sign::RightParen)?;
        }
        let body = self.push(Op::Nothing)?;
        self.enter(Kind::Loop { head, body, step })
    }

    /// condition: expression | qualifiers type name `=` initializer
    fn loop_condition(&mut self) -> Result<()> {
        let start = self.at;
        self.push(Op::Statement(start))?;
        let condition = if self.sees_declaration()? {
            let (qualifiers, ty) = (self.qualifiers()?, self.type_specifier()?);
            if self.sees(Sign::LeftParen) {
                self.expression_after(Callee::Type(ty), start)?
            } else {
                let (name, at) = self.identifier()?;
                if !self.sees(Sign::Assign) {
                    return Err(self.unexpected(Note::Sign(Sign::Assign)));
                }
                self.declarator(Declarator { name, at, ty, qualifiers })?;
                self.named(name, at)?
            }
        } else {
            self.expression()?
        };
        self.condition(condition)?;
        self.push(Op::BreakUnless).map(drop)
    }

    /// Goes on with the construct that holds a statement which has ended.
    fn go_on(&mut self) -> Result<Progress> {
        let kind = match self.constructs.last().map(|construct| construct.kind) {
            None | Some(Kind::Block { .. } | Kind::Switch(_)) => return Ok(Progress::Open),
            Some(kind) => kind,
        };
        self.symbols.close();
        self.constructs.pop();
        let end = self.push(Op::End)?;
        match kind {
            Kind::If(head) => {
                self.code[head] = Op::If(end);
                if self.eat_keyword(Keyword::Else)? {
                    self.symbols.open()?;
                    return self.enter(Kind::Else(end));
                }
            }
            Kind::Else(head) => self.code[head] = Op::Else(end),
            Kind::Loop { head, body, step } => {
                self.code[body] = Op::Body(end);
                if let Some([before, after]) = step {
                    self.push(Op::Jump(Address::new(before.index() + 1)))?;
                    (self.code[before], self.code[after]) =
                        (Op::Jump(body), Op::Jump(self.address()));
                }
                self.code[head] = Op::Loop(self.push(Op::End)?);
            }
            Kind::Do { head, body } => {
                self.code[body] = Op::Body(end);
                self.push(Op::Statement(self.at))?;
                if !self.eat_keyword(Keyword::While)? {
                    return Err(self.unexpected(Note::Expected("`while`")));
                }
                self.parenthesized_condition()?;
                self.expect(Sign::Semicolon)?;
                self.push(Op::BreakUnless)?;
                self.code[head] = Op::Loop(self.push(Op::End)?);
            }
            Kind::Block { .. } | Kind::Switch(_) => {}
        }
        Ok(Progress::Ended)
    }

    /// jump: `break` | `continue` | `return` [ expression ] | `discard`
    fn jump(&mut self, keyword: Keyword) -> Result<()> {
        let around = self.constructs.last().map(|it| (it.in_loop, it.in_switch));
        let (in_loop, in_switch) = around.unwrap_or_default();
        let in_fragment = self.language().stage == Stage::Fragment;
        let (op, is_allowed) = match keyword {
            Keyword::Return => return self.return_statement(),
            Keyword::Break => (Op::Break, in_loop || in_switch),
            Keyword::Continue => (Op::Continue, in_loop),
            Keyword::Demote => (Op::Demote, in_fragment),
            _ => (Op::Discard, in_fragment),
        };
        self.rule(is_allowed, malformed!("this statement cannot stand here"));
        self.push(op).map(drop)
    }

    fn return_statement(&mut self) -> Result<()> {
        let expected = self.function.map_or(Ty::Faulty, |id| self.functions[id].result);
        let mut found = Ty::Void;
        if !self.sees(Sign::Semicolon) {
            let value = self.expression()?;
            found = self.read(value)?.ty;
            self.blame(value.at, None);
            self.rule(expected != Ty::Void, malformed!("this function returns no value"));
        }
        self.settings.has_returned = true;
        if expected != Ty::Void {
            let converts = self.has(Feature::ShadingLanguage420Pack) || self.language().is_es();
            let fits = if converts {
                self.check_converts(found, expected)
            } else {
                self.check_same(found, expected)
            };
            self.recover(fits)?;
        }
        self.push(Op::Return).map(drop)
    }
}
