//! Expressions, by operator precedence.
//!
//! The operators that still await an operand are on one stack, and their earlier operands on another.
//! An operator is applied when one that binds less tightly follows it, or when its bracket closes.

use super::precedence::{Level, infix};
use crate::error::Result;
use crate::front::glsl::check::call::Callee;
use crate::front::glsl::check::operand::Operand;
use crate::front::glsl::code::{Binary, Op, Unary};
use crate::front::glsl::language::Feature;
use crate::front::glsl::qualifiers::Words;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::symbols::Symbol;
use crate::front::glsl::token::{Lookahead, Position, Token};
use crate::front::glsl::ty::Ty;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Pending {
    sign: Token,
    level: Level,
    /// What an infix sign works out.
    binary: Option<Binary>,
    at: Position,
    /// For the `(` of a call, the `)` of a cast, and the `[` of a length in a constructor's type.
    callee: Option<Callee>,
    /// Where a call's arguments start among the operands, or a type's lengths among the reader's.
    first: u32,
}

impl Reader<'_, '_, '_> {
    /// expression: assignment_expression { `,` assignment_expression }
    pub fn expression(&mut self) -> Result<()> {
        self.awaits_operand = true;
        self.finish_expression(true)
    }

    /// An expression that ends at a comma, as a value.
    pub fn assignment_expression(&mut self) -> Result<()> {
        self.awaits_operand = true;
        self.finish_expression(false)?;
        self.read()
    }

    /// The rest of an expression that starts with a constructor, whose type has been read.
    pub fn expression_after(&mut self, callee: Callee, at: Position) -> Result<()> {
        self.open_call(callee, at)?;
        self.finish_expression(true)
    }

    /// postfix: `[` expression `]` | `(` arguments `)` | `.` name | `.length()` | `++` | `--`
    fn finish_expression(&mut self, takes_commas: bool) -> Result<()> {
        loop {
            while self.awaits_operand {
                self.before_operand()?;
            }
            let Lookahead { token, at, .. } = self.ahead;
            let (binary, level) = infix(token);
            match token {
                Token::Dot => self.selection(),
                Token::LeftBracket => self.open_infix(Level::Bracket, None),
                Token::LeftParen if let Some(kind) = self.subroutine_type_of_operand() => {
                    self.open_call(Callee::Subroutine(kind), self.operand.at)
                }
                Token::Increment | Token::Decrement => {
                    self.advance();
                    self.on_operand(at, |this| this.increment(token, true))
                }
                _ => {
                    let groups_left = level > Level::Choice;
                    while self
                        .pending
                        .last()
                        .is_some_and(|it| it.level > level || it.level == level && groups_left)
                    {
                        self.apply()?;
                    }
                    match level {
                        Level::Bracket
                            if self.pending.is_empty()
                                && !(takes_commas && token == Token::Comma) =>
                        {
                            return Ok(());
                        }
                        Level::Bracket => self.close(),
                        _ => self.open_infix(level, binary),
                    }
                }
            }?;
        }
    }

    /// Takes the current sign as an operator that awaits an operand.
    #[inline]
    fn open(&mut self, level: Level, binary: Option<Binary>) -> Result<()> {
        let Lookahead { token: sign, at, .. } = self.ahead;
        self.blame(at, None);
        self.check_nesting(self.pending.len())?;
        self.pending.push(Pending { sign, level, binary, at, callee: None, first: 0 })?;
        self.awaits_operand = true;
        self.advance();
        Ok(())
    }

    /// The same for a sign that belongs to a call or a type, which starts at `at`.
    fn open_for(&mut self, callee: Callee, first: usize, at: Position) -> Result<()> {
        self.open(if self.sees(Token::RightParen) { Level::Prefix } else { Level::Bracket }, None)?;
        if let Some(pending) = self.pending.last_mut() {
            (pending.callee, pending.first, pending.at) = (Some(callee), first as u32, at);
        }
        Ok(())
    }

    /// unary_expression: { `+` | `-` | `!` | `~` | `++` | `--` } primary { postfix }
    /// primary: name | literal | `(` expression `)` | ( name | type ) `(` arguments `)`
    #[inline]
    fn before_operand(&mut self) -> Result<()> {
        let Lookahead { token, at, word, detail, .. } = self.ahead;
        match (token, word) {
            (Token::Name, Some(name)) => {
                self.advance();
                self.awaits_operand = false;
                match self.symbol(name) {
                    Symbol::Variable(id) if !self.sees(Token::LeftParen) => {
                        self.blame(at, word);
                        self.whole_variable(id, at)
                    }
                    _ if let Some(ty) = self.struct_named(name)? => {
                        self.constructor(ty, self.lengths.len(), at)
                    }
                    symbol
                        if self.sees(Token::LeftParen) && !self.is_subroutine_uniform(symbol) =>
                    {
                        self.open_call(Callee::Name(name), at)
                    }
                    _ => self.named(name, at),
                }
            }
            (Token::Literal, _) => self.take_literal(detail.ty(), self.ahead.bits),
            (Token::True | Token::False, _) => {
                self.take_literal(Ty::BOOL, (token == Token::True).into())
            }
            (Token::Type, _) => {
                self.advance();
                self.constructor(detail.ty(), self.lengths.len(), at)
            }
            (Token::Qualifier, _) if detail.qualifier() == Words::NON_UNIFORM => {
                self.advance();
                self.open_call(Callee::NonUniform, at)
            }
            (Token::LeftParen, _) => self.open(Level::Bracket, None),
            (
                Token::Plus
                | Token::Minus
                | Token::Bang
                | Token::Tilde
                | Token::Increment
                | Token::Decrement,
                _,
            ) => self.open(Level::Prefix, None),
            _ => Err(self.expected("an expression")),
        }
    }

    #[inline]
    fn take_literal(&mut self, ty: Ty, bits: u64) -> Result<()> {
        self.begin_operand(self.ahead.at, ty, true);
        self.awaits_operand = false;
        self.advance();
        let (low, high) = (bits as u32, (bits >> u32::BITS) as u32);
        if high == 0 {
            return self.push(Op::Literal(ty.base(), low));
        }
        self.push(Op::WideLiteral(ty.base(), low))?;
        self.push(Op::Word(high))
    }

    /// The rest of a constructor's type: { `[` [ constant_expression ] `]` } `(`
    fn constructor(&mut self, element: Ty, first: usize, at: Position) -> Result<()> {
        while self.sees(Token::LeftBracket) {
            self.open_for(Callee::Type(element), first, at)?;
            if !self.eat(Token::RightBracket) {
                return Ok(());
            }
            self.pending.pop();
            self.lengths.push(0)?;
        }
        self.blame(at, None);
        let callee = Callee::Type(self.array_type(element, first)?);
        if self.sees(Token::RightParen)
            && self.has(Feature::ExplicitTypecast)
            && let Some(Pending { sign: Token::LeftParen, callee: None, .. }) = self.pending.last()
        {
            self.pending.pop();
            return self.open_for(callee, self.operands.len(), at);
        }
        self.open_call(callee, at)
    }

    /// arguments: [ `void` ] | assignment_expression { `,` assignment_expression }
    fn open_call(&mut self, callee: Callee, at: Position) -> Result<()> {
        self.require_next(Token::LeftParen)?;
        let first = self.operands.len();
        if let Callee::Subroutine(_) = callee {
            self.operand.variable = None;
            self.end_argument()?;
        }
        self.open_for(callee, first, at)?;
        match (self.ahead.token, callee) {
            (Token::Type, _) if self.ahead.detail.ty() == Ty::VOID => self.advance(),
            (Token::String, Callee::Name(name)) if self.is_named(name, "debugPrintfEXT") => {
                return self.take_literal(Ty::UINT, 0);
            }
            (Token::RightParen, _) => {}
            _ => return Ok(()),
        }
        self.pending.pop();
        self.close_call(callee, first, at)
    }

    #[inline]
    fn end_argument(&mut self) -> Result<()> {
        self.save_operand()?;
        self.push(Op::Load)
    }

    fn close_call(&mut self, callee: Callee, first: usize, at: Position) -> Result<()> {
        self.awaits_operand = false;
        self.call(callee, first, at)?;
        self.expect(Token::RightParen)
    }

    /// Checks an operator, unless its first operand, the latest, is faulty already.
    #[inline]
    fn on_operand(
        &mut self,
        at: Position,
        check: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.blame(at, None);
        let checked = if self.operand.is_faulty() { Ok(()) } else { check(self) };
        self.recover_operand(checked)
    }

    fn selection(&mut self) -> Result<()> {
        self.advance();
        let (at, name) = (self.ahead.at, self.identifier()?);
        if self.sees(Token::LeftParen) && self.is_named(name, "length") {
            self.advance();
            self.expect(Token::RightParen)?;
            return self.on_operand(at, Self::length);
        }
        self.on_operand(at, |this| {
            this.faults.subject = Some(name);
            this.member(name)
        })
    }

    /// Where a later operand may not run, this leaves room for the operations that would skip it.
    #[inline]
    fn open_infix(&mut self, mut level: Level, binary: Option<Binary>) -> Result<()> {
        match level {
            Level::Bracket | Level::Sequence | Level::Assignment => {}
            Level::Choice => {
                self.condition()?;
                self.push(Op::Nothing)?;
                level = Level::Bracket;
            }
            _ => {
                self.read()?;
                if let Level::And | Level::Or = level {
                    self.push(Op::Nothing)?;
                    self.push(Op::Nothing)?;
                }
            }
        }
        self.save_operand()?;
        self.open(level, binary)
    }

    /// Applies the innermost operator.
    fn apply(&mut self) -> Result<()> {
        let Some(Pending { sign, level, binary, at, callee, first }) = self.pending.pop() else {
            return Ok(());
        };
        if let Some(callee) = callee {
            self.end_argument()?;
            return self.call(callee, first as usize, at);
        }
        if let Token::Increment | Token::Decrement = sign {
            return self.on_operand(at, |this| this.increment(sign, false));
        }
        self.read()?;
        if level == Level::Prefix {
            let unary = match sign {
                Token::Plus => Unary::Plus,
                Token::Minus => Unary::Negate,
                Token::Bang => Unary::Not,
                _ => Unary::Complement,
            };
            self.operand.at = at;
            return self.on_operand(at, |this| this.unary(unary));
        }
        let right = &self.restore_operand();
        let middle = &(sign == Token::Colon).then(|| self.restore_operand());
        if right.is_faulty() || middle.as_ref().is_some_and(Operand::is_faulty) {
            self.operand.make_faulty();
        }
        self.on_operand(at, |this| match (level, binary) {
            _ if let Some(middle) = middle => this.choice(middle, right),
            (Level::Assignment, _) => this.assign(binary, right.ty),
            (Level::Or | Level::ExclusiveOr | Level::And, Some(binary)) => {
                this.logical(binary, right)
            }
            (_, Some(binary)) => this.binary(binary, right),
            (Level::Bracket, _) => this.index(right),
            _ => this.sequence(right),
        })
    }

    /// Gives the latest operand, and makes the one before it the latest.
    #[inline]
    fn restore_operand(&mut self) -> Operand {
        let earlier = self.operands.pop().unwrap_or(self.operand);
        core::mem::replace(&mut self.operand, earlier)
    }

    /// At a token that is no operator, when all that could be applied have been.
    #[inline]
    fn close(&mut self) -> Result<()> {
        let innermost = self.pending.last().copied();
        let is_comma = self.sees(Token::Comma);
        match innermost {
            Some(Pending { sign: Token::LeftParen, callee: Some(callee), first, at, .. }) => {
                self.end_argument()?;
                if is_comma {
                    self.awaits_operand = true;
                    self.advance();
                    return Ok(());
                }
                self.require_next(Token::RightParen)?;
                self.pending.pop();
                self.close_call(callee, first as usize, at)
            }
            Some(Pending { callee: Some(Callee::Type(element)), first, at, .. }) => {
                self.pending.pop();
                self.add_length()?;
                self.expect(Token::RightBracket)?;
                self.constructor(element, first as usize, at)
            }
            _ if is_comma => {
                self.push(Op::Drop)?;
                self.open_infix(Level::Sequence, None)
            }
            Some(Pending { sign: Token::LeftBracket, .. }) => {
                self.expect(Token::RightBracket)?;
                self.apply()
            }
            Some(Pending { sign: Token::Question, at, .. }) => {
                self.require_next(Token::Colon)?;
                self.pending.pop();
                self.read()?;
                self.push(Op::Nothing)?;
                self.open_infix(Level::Assignment, None)?;
                self.pending.last_mut().into_iter().for_each(|colon| colon.at = at);
                Ok(())
            }
            _ => {
                self.pending.pop();
                self.expect(Token::RightParen)
            }
        }
    }
}
