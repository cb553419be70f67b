//! Statements. Those that hold others stay on a stack until their last one has ended.
//!
//! A `for` loop's step is read before its body and runs after it, so the code jumps:
//!
//! ```text
//! Loop  condition BreakUnless  Jump(a)  b: step Jump(c)  a: Body statement End  Jump(b)  c: End
//! ```

use super::MAX_NESTING;
use crate::error::{Result, at_most, malformed};
use crate::front::glsl::check::call::Callee;
use crate::front::glsl::code::{Address, Op};
use crate::front::glsl::compact::flag_set;
use crate::front::glsl::language::Feature;
use crate::front::glsl::qualifiers::Declarator;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::token::Token;
use crate::front::glsl::ty::Ty;
use crate::interface::Stage;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Block,
    /// A block that shares the scope around it.
    Body,
    Switch,
    /// The rest hold one statement.
    If,
    Else,
    For,
    While,
    Do,
}

flag_set! {
    /// What a construct is, or is inside.
    Inside(u8) {
        LOOP,
        SWITCH,
        IF,
    }
}

#[derive(Clone, Copy)]
pub struct Construct {
    pub kind: Kind,
    inside: Inside,
    /// How many count as around it, itself included. The block of an `if` or a loop does not.
    level: u16,
    /// The operation that opens it, which is filled in at its end.
    pub head: Address,
    /// A loop's `Body`, and the jump before a step.
    body: Address,
    step: Address,
}

impl Reader<'_, '_, '_> {
    #[inline]
    pub fn check_nesting(&self, open: usize) -> Result<()> {
        at_most!(open as u32 + 1, "levels of nesting", MAX_NESTING)
    }

    fn inside(&self) -> Inside {
        self.constructs.last().map_or(Inside::NONE, |it| it.inside)
    }

    pub fn is_in_control_flow(&self) -> bool {
        self.inside() != Inside::NONE
    }

    #[inline]
    pub fn innermost_kind(&self) -> Option<Kind> {
        self.constructs.last().map(|it| it.kind)
    }

    /// A loop's `Body` must be the latest operation.
    pub fn enter(&mut self, kind: Kind, head: Address, step: Address) -> Result<()> {
        let own = match kind {
            Kind::Block | Kind::Body => Inside::NONE,
            Kind::Switch => Inside::SWITCH,
            Kind::If | Kind::Else => Inside::IF,
            Kind::For | Kind::While | Kind::Do => Inside::LOOP,
        };
        let outer = self.constructs.last();
        let is_arm = own == Inside::NONE && outer.is_some_and(|it| it.kind.holds_one());
        let around = outer.map_or(0, |it| it.level) - u16::from(is_arm);
        self.check_nesting(around.into())?;
        let (inside, body) = (self.inside() | own, self.address().back(1));
        Ok(self.constructs.push(Construct { kind, inside, level: around + 1, head, body, step })?)
    }

    /// Opens a construct whose head is the latest operation, in a scope of its own.
    pub fn enter_scope(&mut self, kind: Kind) -> Result<()> {
        let head = self.address().back(1);
        self.open_scope()?;
        self.enter(kind, head, head)
    }

    /// A function's `{` { statement } `}`, which has the scope of its parameters in all but ES 1.00.
    pub fn statements(&mut self) -> Result<()> {
        self.open_block(!self.since(110, 300))?;
        while let Some(kind) = self.innermost_kind() {
            let depth = self.constructs.len();
            self.begin_statement(kind)?;
            // Unless it has opened a construct, it has ended, and so may those that hold only it.
            let mut has_ended = self.constructs.len() <= depth;
            while has_ended && self.innermost_kind().is_some_and(Kind::holds_one) {
                let depth = self.constructs.len();
                self.end_construct()?;
                has_ended = self.constructs.len() < depth;
            }
        }
        Ok(())
    }

    fn open_block(&mut self, has_scope: bool) -> Result<()> {
        self.expect(Token::LeftBrace)?;
        match has_scope {
            true => self.enter_scope(Kind::Block),
            false => self.enter(Kind::Body, self.address(), self.address()),
        }
    }

    /// Hints such as `[[unroll]]`, which change nothing.
    #[inline]
    pub fn skip_attributes(&mut self) -> Result<()> {
        while self.sees(Token::LeftBracket)
            && (self.has(Feature::ControlFlowAttributes) || self.has(Feature::FunctionAttributes))
        {
            self.advance();
            self.expect(Token::LeftBracket)?;
            while !self.sees(Token::RightBracket) && !self.sees(Token::End) {
                self.advance();
            }
            self.expect(Token::RightBracket)?;
            self.expect(Token::RightBracket)?;
        }
        Ok(())
    }

    fn begin_statement(&mut self, around: Kind) -> Result<()> {
        self.skip_attributes()?;
        self.blame_token();
        let keyword = self.ahead.token;
        match (keyword, around) {
            (Token::RightBrace, Kind::Block | Kind::Body | Kind::Switch) => {
                if around == Kind::Switch {
                    self.close_switch()?;
                }
                if around != Kind::Body {
                    self.close_scope();
                }
                self.constructs.pop();
                return self.expect(Token::RightBrace);
            }
            (Token::Case | Token::Default, _) => return self.label(),
            (_, Kind::Switch) => self.note_statement_in_switch(),
            _ => {}
        }
        if keyword == Token::LeftBrace {
            return self.open_block(!matches!(around, Kind::For | Kind::While));
        }
        if !keyword.starts_statement() {
            return self.simple_statement();
        }
        self.push_statement(self.ahead.at)?;
        self.advance();
        match keyword {
            Token::If => {
                self.parenthesized_condition()?;
                self.push(Op::Nothing)?;
                self.enter_scope(Kind::If)
            }
            Token::For => self.open_loop(Kind::For),
            Token::While => self.open_loop(Kind::While),
            Token::Do => {
                let head = self.address();
                self.push(Op::Nothing)?;
                self.push(Op::Nothing)?;
                self.open_scope()?;
                self.enter(Kind::Do, head, head)
            }
            Token::Switch => self.open_switch(),
            _ => {
                self.jump(keyword)?;
                self.expect(Token::Semicolon)
            }
        }
    }

    /// simple_statement: declaration | [ expression ] `;`
    #[inline]
    fn simple_statement(&mut self) -> Result<()> {
        if self.sees_declaration() { self.declaration() } else { self.effects(Token::Semicolon) }
    }

    /// An optional expression whose value is dropped, and the sign that ends it.
    fn effects(&mut self, end: Token) -> Result<()> {
        if !self.sees(end) {
            self.push_statement(self.ahead.at)?;
            self.expression()?;
            // What was taken for an unknown variable was meant as a type.
            if self.operand.is_faulty() && self.sees(Token::Name) {
                self.faults.require_none()?;
            }
        }
        self.expect(end)
    }

    fn parenthesized_condition(&mut self) -> Result<()> {
        self.expect(Token::LeftParen)?;
        self.expression()?;
        self.condition()?;
        self.expect(Token::RightParen)
    }

    /// `for` `(` simple_statement [ condition ] `;` [ expression ] `)` or `while` `(` condition `)`
    fn open_loop(&mut self, kind: Kind) -> Result<()> {
        self.expect(Token::LeftParen)?;
        self.open_scope()?;
        if kind == Kind::For {
            self.simple_statement()?;
        }
        let head = self.address();
        self.push(Op::Nothing)?;
        if kind == Kind::While || !self.sees(Token::Semicolon) {
            self.loop_condition()?;
        }
        let step = self.address();
        if kind == Kind::For {
            self.expect(Token::Semicolon)?;
            self.push(Op::Nothing)?;
            self.effects(Token::RightParen)?;
            self.push(Op::Nothing)?;
        } else {
            self.expect(Token::RightParen)?;
        }
        self.push(Op::Nothing)?;
        self.enter(kind, head, step)
    }

    /// condition: expression | qualifiers type name `=` initializer
    fn loop_condition(&mut self) -> Result<()> {
        let declared = &mut Declarator::new(None, self.ahead.at, Ty::VOID);
        self.push_statement(declared.at)?;
        if !self.sees_declaration() {
            self.expression()?;
        } else {
            self.qualifiers(&mut declared.qualifiers)?;
            declared.ty = self.type_specifier()?;
            if self.sees(Token::LeftParen) {
                self.expression_after(Callee::Type(declared.ty), declared.at)?;
            } else {
                self.take_name(declared)?;
                self.require_next(Token::Assign)?;
                self.declarator(declared)?;
                declared.name.map_or(Ok(()), |name| self.named(name, declared.at))?;
            }
        }
        self.condition()?;
        self.push(Op::BreakUnless)
    }

    /// Ends the innermost construct, whose one statement has ended. An `else` may take its place.
    fn end_construct(&mut self) -> Result<()> {
        let Some(Construct { kind, head, body, step, .. }) = self.constructs.pop() else {
            return Ok(());
        };
        let end = self.address();
        self.close_scope();
        self.push(Op::End)?;
        match kind {
            Kind::If | Kind::Else => {
                self.patch(head, if kind == Kind::If { Op::If(end) } else { Op::Else(end) });
                return if kind == Kind::If && self.eat(Token::Else) {
                    self.enter_scope(Kind::Else)
                } else {
                    Ok(())
                };
            }
            Kind::For => {
                self.push(Op::Jump(step.next()))?;
                self.patch(step, Op::Jump(body));
                self.patch(body.back(1), Op::Jump(self.address()));
            }
            Kind::Do => {
                self.push_statement(self.ahead.at)?;
                if !self.eat(Token::While) {
                    return Err(self.expected("`while`"));
                }
                self.parenthesized_condition()?;
                self.expect(Token::Semicolon)?;
                self.push(Op::BreakUnless)?;
            }
            _ => {}
        }
        self.patch(body, Op::Body(end));
        self.patch(head, Op::Loop(self.address()));
        self.push(Op::End)
    }

    /// jump: `break` | `continue` | `return` [ expression ] | `discard`
    fn jump(&mut self, keyword: Token) -> Result<()> {
        let (in_loop, in_switch) =
            (self.inside().has(Inside::LOOP), self.inside().has(Inside::SWITCH));
        let in_fragment = self.stage() == Stage::Fragment;
        let (op, is_allowed) = match keyword {
            Token::Return => return self.return_statement(),
            Token::Break => (Op::Break, in_loop || in_switch),
            Token::Continue => (Op::Continue, in_loop),
            Token::Demote => (Op::Demote, in_fragment),
            _ => (Op::Discard, in_fragment),
        };
        self.rule(is_allowed, malformed!("this statement cannot stand here"));
        self.push(op)
    }

    fn return_statement(&mut self) -> Result<()> {
        let Some(function) = self.function.map(|id| &mut self.functions[id]) else { return Ok(()) };
        function.returns_early |= self.constructs.len() > 1;
        let (expected, mut found) = (function.result, Ty::VOID);
        if !self.sees(Token::Semicolon) {
            self.expression()?;
            self.read()?;
            found = self.operand.ty;
            self.blame(self.operand.at, None);
            self.rule(expected != Ty::VOID, malformed!("this function returns no value"));
        }
        self.settings.has_returned = true;
        if expected != Ty::VOID {
            self.go_past(match self.has(Feature::ShadingLanguage420Pack) || self.is_es() {
                true => self.check_converts(found, expected),
                false => self.check_same(found, expected),
            });
        }
        self.push(Op::Return)
    }
}

impl Kind {
    fn holds_one(self) -> bool {
        !matches!(self, Self::Block | Self::Body | Self::Switch)
    }
}
