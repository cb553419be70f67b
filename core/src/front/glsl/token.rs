//! What the preprocessor hands to the parser.

use super::names::Name;
use super::types::Base;
use crate::names::named_enum;
use crate::storage::index_type;

index_type! {
    /// A byte of the main text or of an include. Positions grow in the order of reading, across files.
    /// A failure carries one by `failure.at(position.index())`.
    pub Position
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    /// For a token of a macro's body, where the text invokes the macro.
    pub at: Position,
}

const _: () = assert!(size_of::<Token>() <= 16);

/// Numbers are held as their bits. None is negative: a minus is a token of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An identifier or a keyword, `true` and `false` included.
    Name(Name),
    Int(u32),
    Uint(u32),
    Int64(Bits64),
    Uint64(Bits64),
    Float(u32),
    Double(Bits64),
    /// Any of the types of 16 bits.
    Short(Base, u16),
    /// A string in quotes. It appears only under `Feature::DebugPrintf`, whose calls do nothing.
    String,
    Sign(Sign),
    /// The end of the main text, as often as it is asked for.
    End,
}

/// A `u64` that does not widen a token by its alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bits64([u32; 2]);

impl Bits64 {
    pub const fn new(bits: u64) -> Self {
        Self([bits as u32, (bits >> 32) as u32])
    }

    pub const fn get(self) -> u64 {
        self.0[0] as u64 | (self.0[1] as u64) << 32
    }
}

named_enum! {
    /// A punctuator or an operator.
    Sign {
        LeftParen = "(",
        RightParen = ")",
        LeftBracket = "[",
        RightBracket = "]",
        LeftBrace = "{",
        RightBrace = "}",
        Dot = ".",
        Comma = ",",
        Colon = ":",
        Semicolon = ";",
        Question = "?",
        Plus = "+",
        Minus = "-",
        Star = "*",
        Slash = "/",
        Percent = "%",
        ShiftLeft = "<<",
        ShiftRight = ">>",
        Ampersand = "&",
        Bar = "|",
        Caret = "^",
        Tilde = "~",
        Bang = "!",
        Less = "<",
        Greater = ">",
        LessEqual = "<=",
        GreaterEqual = ">=",
        Equal = "==",
        NotEqual = "!=",
        And = "&&",
        Or = "||",
        Xor = "^^",
        Increment = "++",
        Decrement = "--",
        Assign = "=",
        PlusAssign = "+=",
        MinusAssign = "-=",
        StarAssign = "*=",
        SlashAssign = "/=",
        PercentAssign = "%=",
        ShiftLeftAssign = "<<=",
        ShiftRightAssign = ">>=",
        AmpersandAssign = "&=",
        BarAssign = "|=",
        CaretAssign = "^=",
    }
}
