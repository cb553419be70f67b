//! The infix operators, and how tightly each binds.

use crate::front::glsl::code::Binary;
use crate::front::glsl::token::Token;
use crate::ir::Comparison;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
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

/// A sign that is no infix operator has the level of a bracket.
#[inline]
pub fn infix(sign: Token) -> (Option<Binary>, Level) {
    use Binary::*;
    let binary = |binary, level| (Some(binary), level);
    let compare = |comparison, level| binary(Compare(comparison), level);
    let assign = |with| binary(with, Level::Assignment);
    match sign {
        Token::Star => binary(Multiply, Level::Product),
        Token::Slash => binary(Divide, Level::Product),
        Token::Percent => binary(Remainder, Level::Product),
        Token::Plus => binary(Add, Level::Sum),
        Token::Minus => binary(Subtract, Level::Sum),
        Token::ShiftLeft => binary(ShiftLeft, Level::Shift),
        Token::ShiftRight => binary(ShiftRight, Level::Shift),
        Token::Less => compare(Comparison::Lt, Level::Relation),
        Token::Greater => compare(Comparison::Gt, Level::Relation),
        Token::LessEqual => compare(Comparison::Le, Level::Relation),
        Token::GreaterEqual => compare(Comparison::Ge, Level::Relation),
        Token::Equal => compare(Comparison::Eq, Level::Equality),
        Token::NotEqual => compare(Comparison::Ne, Level::Equality),
        Token::Ampersand => binary(And, Level::BitAnd),
        Token::Caret => binary(Xor, Level::BitXor),
        Token::Bar => binary(Or, Level::BitOr),
        Token::And => binary(And, Level::And),
        Token::Xor => binary(Xor, Level::ExclusiveOr),
        Token::Or => binary(Or, Level::Or),
        Token::Question => (None, Level::Choice),
        Token::Assign => (None, Level::Assignment),
        Token::PlusAssign => assign(Add),
        Token::MinusAssign => assign(Subtract),
        Token::StarAssign => assign(Multiply),
        Token::SlashAssign => assign(Divide),
        Token::PercentAssign => assign(Remainder),
        Token::ShiftLeftAssign => assign(ShiftLeft),
        Token::ShiftRightAssign => assign(ShiftRight),
        Token::AmpersandAssign => assign(And),
        Token::BarAssign => assign(Or),
        Token::CaretAssign => assign(Xor),
        _ => (None, Level::Bracket),
    }
}
