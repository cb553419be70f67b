//! The integer expressions of `#if` and `#line`, in 64 bits.
//!
//! Operators wait on a stack until one that binds no more tightly follows their right operand.

use super::Preprocessor;
use super::lexeme::{Mode, Raw};
use super::macros::Meaning;
use crate::error::{Result, at_most, malformed};
use crate::front::glsl::number;
use crate::front::glsl::token::{Position, Token};

const MAX_OPERATORS: u32 = 1024;

/// How tightly an operator binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    Parenthesis,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Order,
    Shift,
    Sum,
    Product,
    Prefix,
}

#[derive(Clone, Copy)]
pub struct Operator {
    sign: Token,
    strength: Strength,
    /// 0 for a prefix, which makes `+` and `-` the same as between operands.
    left: i64,
    at: Position,
    /// Whether its result can matter. Where it cannot, values have no faults.
    is_live: bool,
}

fn infix(raw: Raw) -> Option<(Token, Strength)> {
    let Raw::Sign(sign) = raw else { return None };
    let strength = match sign {
        Token::Or => Strength::Or,
        Token::And => Strength::And,
        Token::Bar => Strength::BitOr,
        Token::Caret => Strength::BitXor,
        Token::Ampersand => Strength::BitAnd,
        Token::Equal | Token::NotEqual => Strength::Equality,
        Token::Less | Token::Greater | Token::LessEqual | Token::GreaterEqual => Strength::Order,
        Token::ShiftLeft | Token::ShiftRight => Strength::Shift,
        Token::Plus | Token::Minus => Strength::Sum,
        Token::Star | Token::Slash | Token::Percent => Strength::Product,
        _ => return None,
    };
    Some((sign, strength))
}

impl Operator {
    fn is_right_live(&self) -> bool {
        self.is_live
            && !matches!((self.sign, self.left != 0), (Token::Or, true) | (Token::And, false))
    }

    fn apply(self, right: i64) -> Result<i64> {
        let left = self.left;
        let count = u32::try_from(right).unwrap_or(u32::MAX);
        Ok(match self.sign {
            Token::Slash | Token::Percent if right == 0 && self.is_live => {
                return Err(malformed!("a division by zero in a directive").at(self.at.index()));
            }
            Token::Slash => left.checked_div(right).unwrap_or(left),
            Token::Percent => left.checked_rem(right).unwrap_or(0),
            Token::Star => left.wrapping_mul(right),
            Token::Plus => left.wrapping_add(right),
            Token::Minus => left.wrapping_sub(right),
            Token::ShiftLeft => left.unbounded_shl(count),
            Token::ShiftRight => left.unbounded_shr(count),
            Token::Less => (left < right).into(),
            Token::Greater => (left > right).into(),
            Token::LessEqual => (left <= right).into(),
            Token::GreaterEqual => (left >= right).into(),
            Token::Equal => (left == right).into(),
            Token::NotEqual => (left != right).into(),
            Token::Ampersand => left & right,
            Token::Caret => left ^ right,
            Token::Bar => left | right,
            Token::And => (left != 0 && right != 0).into(),
            Token::Or => (left != 0 || right != 0).into(),
            Token::Tilde => !right,
            Token::Bang => (right == 0).into(),
            _ => right,
        })
    }
}

impl Preprocessor<'_> {
    /// The value of the expression that starts with the latest token, which becomes the one after it.
    pub(super) fn expression(&mut self, mode: Mode) -> Result<i64> {
        loop {
            let mut value = self.operand(mode)?;
            loop {
                self.next_expanded(mode)?;
                let operator = infix(self.latest.raw);
                let weakest = operator.map_or(Strength::Or, |(_, strength)| strength);
                while let Some(&top) = self.operators.last().filter(|top| top.strength >= weakest) {
                    value = top.apply(value)?;
                    self.operators.pop();
                }
                if let Some((sign, strength)) = operator {
                    self.postpone(sign, strength, value)?;
                    break;
                }
                match (self.operators.pop(), self.latest.raw) {
                    (None, _) => return Ok(value),
                    (_, Raw::Sign(Token::RightParen)) => {}
                    _ => return Err(self.fault_latest(malformed!("expected `)`"))),
                }
            }
            self.next_expanded(mode)?;
        }
    }

    fn is_live(&self) -> bool {
        self.operators.last().is_none_or(Operator::is_right_live)
    }

    fn postpone(&mut self, sign: Token, strength: Strength, left: i64) -> Result<()> {
        at_most!(
            self.operators.len() as u32 + 1,
            "nested operators in a directive",
            MAX_OPERATORS
        )?;
        let (at, is_live) = (self.latest.at, self.is_live());
        Ok(self.operators.push(Operator { sign, strength, left, at, is_live })?)
    }

    /// `{( | + | - | ~ | !} (integer | name)`
    fn operand(&mut self, mode: Mode) -> Result<i64> {
        while let Raw::Sign(sign) = self.latest.raw {
            let strength = match sign {
                Token::LeftParen => Strength::Parenthesis,
                Token::Plus | Token::Minus | Token::Tilde | Token::Bang => Strength::Prefix,
                _ => break,
            };
            self.postpone(sign, strength, 0)?;
            self.next_expanded(mode)?;
        }
        let not_integer = malformed!("expected an integer");
        let failure = match self.latest.raw {
            Raw::Int(value) | Raw::Line(value) => return Ok(value.into()),
            Raw::Number(_) => {
                let text = self.spell(self.latest.raw);
                self.expansion.spend_on_text(text)?;
                match number::integer(text) {
                    Ok((value, [] | [b'u' | b'U'])) => return Ok(value as i64),
                    Ok(_) => not_integer,
                    Err(failure) => failure,
                }
            }
            Raw::Name(_) | Raw::Painted(_) if mode == Mode::Condition => {
                if !self.language.is_es() || !self.is_live() {
                    return Ok(0);
                }
                malformed!("in GLSL ES, a name in a condition must be a macro")
            }
            _ => not_integer,
        };
        Err(self.fault_latest(failure))
    }

    /// `defined name | defined ( name )`, after its first word.
    pub(super) fn defined(&mut self) -> Result<bool> {
        self.take(Mode::Condition)?;
        let has_parentheses = self.latest.is_sign(Token::LeftParen);
        if has_parentheses {
            self.take(Mode::Condition)?;
        }
        let is_defined = match self.latest.raw {
            Raw::Name(name) | Raw::Painted(name) => self.tested_meaning(name) != Meaning::Plain,
            Raw::Line(_) => true,
            _ => return Err(self.fault_latest(malformed!("expected a macro's name"))),
        };
        if has_parentheses {
            self.take(Mode::Condition)?;
            if !self.latest.is_sign(Token::RightParen) {
                return Err(self.fault_latest(malformed!("expected `)`")));
            }
        }
        Ok(is_defined)
    }
}
