//! Expressions, by operator precedence.
//!
//! Operands and the operators that still await one are on two stacks. An operator is applied when
//! one that binds less tightly follows it, or when its bracket closes.

use crate::error::Result;
use crate::front::glsl::check::call::Callee;
use crate::front::glsl::check::operand::Operand;
use crate::front::glsl::code::{Address, Binary, Op, Unary};
use crate::front::glsl::faults::Note;
use crate::front::glsl::keywords::{Keyword, QualifierWord};
use crate::front::glsl::language::Feature;
use crate::front::glsl::reader::{Reader, Token};
use crate::front::glsl::token::{Position, Sign};
use crate::front::glsl::types::{Base, Ty};
use crate::ir::Comparison;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    /// Only its own closing sign applies it.
    Bracket,
    Sequence,
    Assignment,
    Choice,
    Or,
    ExclusiveOr,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Relation,
    Shift,
    Sum,
    Product,
    Prefix,
}

#[derive(Clone, Copy)]
enum Operator {
    Unary(Unary),
    Increment(Binary),
    Cast(Ty),
    Binary(Binary),
    ShortCircuit(Binary),
    ExclusiveOr,
    Assign(Option<Binary>),
    Sequence,
    Question,
    Colon,
    Parenthesis,
    Index,
    /// Its arguments are the operands from `first` on.
    Call {
        callee: Callee,
        first: u32,
        start: Address,
    },
    /// A length in a constructor's type. Those before it are the reader's from `first` on.
    Length {
        element: Ty,
        first: u32,
    },
}

#[derive(Clone, Copy)]
pub struct Pending {
    operator: Operator,
    level: Level,
    at: Position,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Next {
    Operand,
    Operator,
    Nothing,
}

fn infix(sign: Sign) -> Option<(Operator, Level)> {
    use Binary::*;
    let binary = |binary, level| (Operator::Binary(binary), level);
    let compare = |comparison, level| binary(Compare(comparison), level);
    let assign = |with| (Operator::Assign(with), Level::Assignment);
    Some(match sign {
        Sign::Star => binary(Multiply, Level::Product),
        Sign::Slash => binary(Divide, Level::Product),
        Sign::Percent => binary(Remainder, Level::Product),
        Sign::Plus => binary(Add, Level::Sum),
        Sign::Minus => binary(Subtract, Level::Sum),
        Sign::ShiftLeft => binary(ShiftLeft, Level::Shift),
        Sign::ShiftRight => binary(ShiftRight, Level::Shift),
        Sign::Less => compare(Comparison::Lt, Level::Relation),
        Sign::Greater => compare(Comparison::Gt, Level::Relation),
        Sign::LessEqual => compare(Comparison::Le, Level::Relation),
        Sign::GreaterEqual => compare(Comparison::Ge, Level::Relation),
        Sign::Equal => compare(Comparison::Eq, Level::Equality),
        Sign::NotEqual => compare(Comparison::Ne, Level::Equality),
        Sign::Ampersand => binary(And, Level::BitAnd),
        Sign::Caret => binary(Xor, Level::BitXor),
        Sign::Bar => binary(Or, Level::BitOr),
        Sign::And => (Operator::ShortCircuit(And), Level::And),
        Sign::Xor => (Operator::ExclusiveOr, Level::ExclusiveOr),
        Sign::Or => (Operator::ShortCircuit(Or), Level::Or),
        Sign::Question => (Operator::Question, Level::Choice),
        Sign::Assign => assign(None),
        Sign::PlusAssign => assign(Some(Add)),
        Sign::MinusAssign => assign(Some(Subtract)),
        Sign::StarAssign => assign(Some(Multiply)),
        Sign::SlashAssign => assign(Some(Divide)),
        Sign::PercentAssign => assign(Some(Remainder)),
        Sign::ShiftLeftAssign => assign(Some(ShiftLeft)),
        Sign::ShiftRightAssign => assign(Some(ShiftRight)),
        Sign::AmpersandAssign => assign(Some(And)),
        Sign::BarAssign => assign(Some(Or)),
        Sign::CaretAssign => assign(Some(Xor)),
        _ => return None,
    })
}

impl Reader<'_, '_, '_> {
    /// expression: assignment_expression { `,` assignment_expression }
    pub fn expression(&mut self) -> Result<Operand> {
        self.finish_expression(Next::Operand, true)
    }

    /// An expression that ends at a comma, as a value.
    pub fn assignment_expression(&mut self) -> Result<Operand> {
        let operand = self.finish_expression(Next::Operand, false)?;
        self.read(operand)
    }

    /// The rest of an expression that starts with a constructor, whose type has been read.
    pub fn expression_after(&mut self, callee: Callee, at: Position) -> Result<Operand> {
        let next = self.open_call(callee, at)?;
        self.finish_expression(next, true)
    }

    fn finish_expression(&mut self, mut next: Next, takes_commas: bool) -> Result<Operand> {
        while next != Next::Nothing {
            next = match next {
                Next::Operand => self.before_operand(),
                _ => self.after_operand(takes_commas),
            }?;
        }
        Ok(self.pop_operand())
    }

    #[inline]
    fn pop_operand(&mut self) -> Operand {
        let last = self.operands.len() - 1;
        self.operands.swap_remove(last)
    }

    #[inline]
    fn give(&mut self, operand: Operand) -> Result<Next> {
        self.operands.push(operand)?;
        Ok(Next::Operator)
    }

    /// Gives a check's result, or after a fault something faulty.
    #[inline]
    fn give_checked(&mut self, first: Operand, checked: Result<Operand>) -> Result<Next> {
        let result = self.recover(checked)?;
        self.give(result.unwrap_or(first.faulty()))
    }

    /// Takes the current sign as an operator that awaits an operand.
    fn open(&mut self, operator: Operator, level: Level, at: Position) -> Result<Next> {
        self.blame(self.at, None);
        self.check_nesting(self.pending.len())?;
        self.pending.push(Pending { operator, level, at })?;
        self.advance().map(|()| Next::Operand)
    }

    /// unary_expression: { `+` | `-` | `!` | `~` | `++` | `--` } primary { postfix }
    /// primary: name | literal | `(` expression `)` | ( name | type ) `(` arguments `)`
    fn before_operand(&mut self) -> Result<Next> {
        let at = self.at;
        let prefix = match self.token {
            Token::Name(name) => {
                self.advance()?;
                return match self.struct_named(name)? {
                    Some(id) => self.constructor(Ty::Struct(id), self.lengths.len(), at),
                    _ if self.sees(Sign::LeftParen) && !self.is_subroutine_uniform(name) => {
                        self.open_call(Callee::Name(name), at)
                    }
                    _ => self.named(name, at).and_then(|operand| self.give(operand)),
                };
            }
            Token::Literal(base, bits) => return self.take_literal(base, bits.get()),
            Token::Keyword(Keyword::Bool(value)) => {
                return self.take_literal(Base::Bool, value.into());
            }
            Token::Type(ty) => {
                self.advance()?;
                return self.constructor(ty, self.lengths.len(), at);
            }
            Token::Keyword(Keyword::Qualifier(QualifierWord::NonUniform)) => {
                self.advance()?;
                return self.open_call(Callee::NonUniform, at);
            }
            Token::Sign(Sign::LeftParen) => {
                return self.open(Operator::Parenthesis, Level::Bracket, at);
            }
            Token::Sign(Sign::Plus) => Operator::Unary(Unary::Plus),
            Token::Sign(Sign::Minus) => Operator::Unary(Unary::Negate),
            Token::Sign(Sign::Bang) => Operator::Unary(Unary::Not),
            Token::Sign(Sign::Tilde) => Operator::Unary(Unary::Complement),
            Token::Sign(Sign::Increment) => Operator::Increment(Binary::Add),
            Token::Sign(Sign::Decrement) => Operator::Increment(Binary::Subtract),
            _ => return Err(self.unexpected(Note::Expected("an expression"))),
        };
        self.open(prefix, Level::Prefix, at)
    }

    fn take_literal(&mut self, base: Base, bits: u64) -> Result<Next> {
        let operand = self.literal(self.at, base, bits)?;
        self.advance()?;
        self.give(operand)
    }

    /// The rest of a constructor's type: { `[` [ constant_expression ] `]` } `(`
    fn constructor(&mut self, element: Ty, first: usize, at: Position) -> Result<Next> {
        while self.sees(Sign::LeftBracket) {
            self.open(Operator::Length { element, first: first as u32 }, Level::Bracket, at)?;
            if !self.eat(Sign::RightBracket)? {
                return Ok(Next::Operand);
            }
            self.pending.pop();
            self.lengths.push(0)?;
        }
        self.blame(at, None);
        let ty = self.array_type(element, first)?;
        let is_cast = self.sees(Sign::RightParen) && self.has(Feature::ExplicitTypecast);
        if let (true, Some(Pending { operator: Operator::Parenthesis, .. })) =
            (is_cast, self.pending.last())
        {
            self.pending.pop();
            return self.open(Operator::Cast(ty), Level::Prefix, at);
        }
        self.open_call(Callee::Type(ty), at)
    }

    /// arguments: [ `void` ] | assignment_expression { `,` assignment_expression }
    fn open_call(&mut self, callee: Callee, at: Position) -> Result<Next> {
        if !self.sees(Sign::LeftParen) {
            return Err(self.unexpected(Note::Sign(Sign::LeftParen)));
        }
        let (mut first, mut start) = (self.operands.len() as u32, self.address());
        if let Callee::Subroutine(_) = callee {
            first -= 1;
            let uniform = &mut self.operands[first as usize];
            (start, uniform.root) = (uniform.start, None);
            self.push(Op::Load)?;
        }
        self.open(Operator::Call { callee, first, start }, Level::Bracket, at)?;
        if self.token == Token::Type(Ty::Void) {
            self.advance()?;
        } else if self.token == Token::String
            && matches!(callee, Callee::Name(name) if self.text(name) == "debugPrintfEXT")
        {
            return self.take_literal(Base::Uint, 0);
        } else if !self.sees(Sign::RightParen) {
            return Ok(Next::Operand);
        }
        self.pending.pop();
        self.close_call(callee, first, start, at)
    }

    fn close_call(
        &mut self,
        callee: Callee,
        first: u32,
        start: Address,
        at: Position,
    ) -> Result<Next> {
        let next = self.make_call(callee, first, start, at)?;
        self.expect(Sign::RightParen).map(|()| next)
    }

    fn make_call(
        &mut self,
        callee: Callee,
        first: u32,
        start: Address,
        at: Position,
    ) -> Result<Next> {
        let whole = Operand { ty: Ty::Void, at, start, is_constant: false, root: None };
        self.blame(at, None);
        let result = self.call(callee, first as usize, whole);
        let result = self.recover(result)?;
        self.operands.truncate(first as usize);
        self.give(result.unwrap_or(whole.faulty()))
    }

    /// postfix: `[` expression `]` | `(` arguments `)` | `.` name | `.length()` | `++` | `--`
    fn after_operand(&mut self, takes_commas: bool) -> Result<Next> {
        let at = self.at;
        match self.token {
            Token::Sign(Sign::Dot) => self.selection(),
            Token::Sign(Sign::LeftBracket) => self.open(Operator::Index, Level::Bracket, at),
            Token::Sign(Sign::LeftParen)
                if let Some(&uniform) = self.operands.last()
                    && let Some(kind) = self.subroutine_type_of(&uniform) =>
            {
                self.open_call(Callee::Subroutine(kind), uniform.at)
            }
            Token::Sign(sign @ (Sign::Increment | Sign::Decrement)) => {
                let by = if sign == Sign::Increment { Binary::Add } else { Binary::Subtract };
                self.advance()?;
                self.on_last(at, |this, place| this.increment(by, true, place))
            }
            Token::Sign(sign) if let Some((operator, level)) = infix(sign) => {
                let groups_right = level <= Level::Choice;
                self.apply_while(|pending| pending > level || pending == level && !groups_right)?;
                self.open_infix(operator, level)
            }
            _ => {
                self.apply_while(|pending| pending > Level::Bracket)?;
                self.close(takes_commas)
            }
        }
    }

    /// Replaces the latest operand by what a check makes of it.
    #[inline]
    fn on_last(
        &mut self,
        at: Position,
        check: impl FnOnce(&mut Self, Operand) -> Result<Operand>,
    ) -> Result<Next> {
        let operand = self.pop_operand();
        self.blame(at, None);
        let checked = if operand.is_faulty() { Ok(operand) } else { check(self, operand) };
        self.give_checked(operand, checked)
    }

    fn selection(&mut self) -> Result<Next> {
        self.advance()?;
        let (name, at) = self.identifier()?;
        if self.sees(Sign::LeftParen) && self.text(name) == "length" {
            self.advance()?;
            self.expect(Sign::RightParen)?;
            return self.on_last(at, Self::length);
        }
        self.on_last(at, |this, whole| {
            this.blame(at, Some(name));
            this.member(whole, name)
        })
    }

    fn open_infix(&mut self, operator: Operator, level: Level) -> Result<Next> {
        let left = self.pop_operand();
        let (left, gap, level) = match operator {
            Operator::Assign(_) => (left, 0, level),
            Operator::Question => (self.condition(left)?, 1, Level::Bracket),
            Operator::ShortCircuit(_) => (self.read(left)?, 2, level),
            _ => (self.read(left)?, 0, level),
        };
        (0..gap).try_for_each(|_| self.push(Op::Nothing).map(drop))?;
        self.operands.push(left)?;
        self.open(operator, level, self.at)
    }

    #[inline]
    fn apply_while(&mut self, binds: impl Fn(Level) -> bool) -> Result<()> {
        while let Some(&pending) = self.pending.last().filter(|pending| binds(pending.level)) {
            self.pending.pop();
            self.apply(pending)?;
        }
        Ok(())
    }

    fn apply(&mut self, Pending { operator, at, .. }: Pending) -> Result<Next> {
        if let Operator::Increment(by) = operator {
            return self.on_last(at, |this, place| this.increment(by, false, place));
        }
        let right = self.pop_operand();
        if let Operator::Cast(ty) = operator {
            self.push(Op::Load)?;
            self.operands.push(right)?;
            return self.make_call(
                Callee::Type(ty),
                self.operands.len() as u32 - 1,
                right.start,
                at,
            );
        }
        let right = self.read(right)?;
        if let Operator::Unary(unary) = operator {
            self.operands.push(Operand { at, ..right })?;
            return self.on_last(at, |this, operand| this.unary(unary, operand));
        }
        let middle = if let Operator::Colon = operator { self.pop_operand() } else { right };
        self.on_last(at, |this, left| match operator {
            _ if right.is_faulty() || middle.is_faulty() => Ok(left.faulty()),
            Operator::Binary(binary) => this.binary(binary, left, right),
            Operator::Assign(with) => this.assign(with, left, right),
            Operator::ShortCircuit(binary) => this.short_circuit(binary, left, right),
            Operator::ExclusiveOr => this.exclusive_or(left, right),
            Operator::Colon => this.choice(left, [middle, right]),
            Operator::Index => this.index(left, right),
            _ => this.sequence(left, right),
        })
    }

    /// At a token that is no operator, when all that could be applied have been.
    fn close(&mut self, takes_commas: bool) -> Result<Next> {
        let innermost = self.pending.last().copied();
        let is_comma = self.sees(Sign::Comma);
        match innermost.map(|pending| pending.operator) {
            Some(Operator::Call { .. }) if is_comma => {
                self.push(Op::Load)?;
                return self.advance().map(|()| Next::Operand);
            }
            Some(Operator::Length { .. }) => {}
            open if is_comma && (takes_commas || open.is_some()) => {
                self.push(Op::Drop)?;
                return self.open(Operator::Sequence, Level::Sequence, self.at);
            }
            _ => {}
        }
        let Some(pending @ Pending { at, .. }) = self.pending.pop() else {
            return Ok(Next::Nothing);
        };
        match pending.operator {
            Operator::Call { callee, first, start } => {
                if !self.sees(Sign::RightParen) {
                    return Err(self.unexpected(Note::Sign(Sign::RightParen)));
                }
                self.push(Op::Load)?;
                self.close_call(callee, first, start, at)
            }
            Operator::Index => self.expect(Sign::RightBracket).and_then(|()| self.apply(pending)),
            Operator::Length { element, first } => {
                let length = self.pop_operand();
                self.add_length(length)?;
                self.expect(Sign::RightBracket)?;
                self.constructor(element, first as usize, at)
            }
            Operator::Question if self.sees(Sign::Colon) => {
                let arm = self.pop_operand();
                let arm = self.read(arm)?;
                self.push(Op::Nothing)?;
                self.operands.push(arm)?;
                self.open(Operator::Colon, Level::Assignment, at)
            }
            Operator::Question => Err(self.unexpected(Note::Sign(Sign::Colon))),
            _ => self.expect(Sign::RightParen).map(|()| Next::Operator),
        }
    }
}
