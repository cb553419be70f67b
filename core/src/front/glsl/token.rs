//! What the preprocessor hands to the parser.

use super::names::Name;
use super::qualifiers::Words;
use super::ty::Ty;
use crate::storage::index_type;

index_type! {
    /// A byte of the main text or of an include. Positions grow in the order of reading, across files.
    /// A failure carries one by `failure.at(position.index())`.
    pub Position
}

/// The token that the parser is at.
#[repr(C)]
pub struct Lookahead {
    pub token: Token,
    /// For a token of a macro's body, where the text invokes the macro.
    pub at: Position,
    /// Its spelling, if it is a word of any kind.
    pub word: Option<Name>,
    pub detail: Detail,
    /// A literal's value. None is negative: a minus is a token of its own.
    pub bits: u64,
}

impl Lookahead {
    pub const START: Self =
        Self { token: Token::End, at: Position::new(0), word: None, detail: Detail::NONE, bits: 0 };
}

/// The type of a literal or of a type's name, or what a qualifier says.
#[derive(Clone, Copy)]
pub struct Detail(u32);

impl Detail {
    pub const NONE: Self = Self(0);

    pub const fn of_type(ty: Ty) -> Self {
        Self(ty.bits())
    }

    pub const fn of_qualifier(word: Words) -> Self {
        Self(word.bits())
    }

    pub const fn ty(self) -> Ty {
        Ty::from_bits(self.0)
    }

    pub const fn qualifier(self) -> Words {
        Words::from_bits(self.0)
    }
}

macro_rules! tokens {
    (signs { $($sign:ident = $text:literal,)* } others { $($(#[$about:meta])* $other:ident,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Token {
            $($sign,)*
            $($(#[$about])* $other,)*
        }

        /// In the order of the variants, and filled up with spaces.
        static SIGNS: &[[u8; 3]] = &[$(*concat!($text, "  ").as_bytes().first_chunk().unwrap(),)*];
    };
}

tokens! {
    signs {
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
        Tilde = "~",
        Bang = "!",
        Increment = "++",
        Decrement = "--",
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
        Less = "<",
        Greater = ">",
        LessEqual = "<=",
        GreaterEqual = ">=",
        Equal = "==",
        NotEqual = "!=",
        And = "&&",
        Or = "||",
        Xor = "^^",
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
    others {
        Name,
        Literal,
        True,
        False,
        Type,
        Struct,
        Qualifier,
        Precision,
        Subroutine,
        Unsigned,
        Else,
        Case,
        Default,
        If,
        For,
        While,
        Do,
        Switch,
        Break,
        Continue,
        Return,
        Discard,
        Demote,
        Reserved,
        /// It appears only under `Feature::DebugPrintf`, whose calls do nothing.
        String,
        /// Of the main text, as often as it is asked for.
        End,
        /// Only in the table of names: a macro, or a word that has not been looked up for this language.
        Unsettled,
    }
}

impl Token {
    /// It is empty for what is no sign.
    pub fn spelling(self) -> &'static [u8] {
        SIGNS.get(self as usize).map_or(&[], |text| text.trim_ascii_end())
    }

    #[cfg(test)]
    pub fn spellings() -> impl Iterator<Item = &'static [u8]> {
        SIGNS.iter().map(|text| text.trim_ascii_end())
    }

    pub fn starts_statement(self) -> bool {
        (Self::If..=Self::Demote).contains(&self)
    }
}
