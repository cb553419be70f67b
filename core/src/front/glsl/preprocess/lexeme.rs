//! Tokens as macros handle them, and how they are read from the text.
//!
//! Whatever reads one leaves it as the preprocessor's `latest`.

use super::Preprocessor;
use crate::error::{Failure, Result, at_most, malformed};
use crate::front::glsl::lex::{Class, LineEnd, unspliced};
use crate::front::glsl::names::{MAX_TOKEN_BYTES, Name};
use crate::front::glsl::token::{Position, Token};

/// A token that has no value yet, and so no fault: it may be pasted, or never be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)] // It is then copied as two whole words.
pub enum Raw {
    Name(Name),
    /// A macro's name that was met in its own expansion. It is never expanded.
    Painted(Name),
    Sign(Token),
    Number(Name),
    String(Name),
    Stray(Name),
    /// The value of a predefined macro, or of `defined`.
    Int(u32),
    /// `__LINE__` in an argument, with the line that it stands in.
    Line(u32),
    /// `##`.
    Paste,
    /// Only in a macro's body.
    Parameter(u8),
    /// Of the main text, a directive or an argument.
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Lexeme {
    pub raw: Raw,
    pub at: Position,
}

impl Lexeme {
    pub const NONE: Self = Self { raw: Raw::End, at: Position::new(0) };

    #[inline]
    pub fn is_sign(&self, sign: Token) -> bool {
        matches!(self.raw, Raw::Sign(own) if own == sign)
    }
}

/// What is being read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Text,
    /// The rest of a directive.
    Directive,
    /// The rest of an `#if` or `#elif`, where `defined` is an operator.
    Condition,
}

pub const OPEN_COMMENT: Failure = malformed!("this comment has no end");

impl<'t> Preprocessor<'t> {
    /// Reads the text's next token, with no macro expanded.
    pub(super) fn read_text(&mut self, mode: Mode) -> Result<()> {
        if mode == Mode::Text {
            let class = self.lexer.next(LineEnd::Blank);
            return self.text_from(class);
        }
        self.read_in_line()
    }

    pub(super) fn read_in_line(&mut self) -> Result<()> {
        let class = self.lexer.next(LineEnd::Stop);
        self.lexeme(class)
    }

    /// Goes on from what the lexer has just given, through directives and the ends of includes.
    pub(super) fn text_from(&mut self, mut class: Class) -> Result<()> {
        loop {
            match class {
                Class::Hash if self.lexer.is_first_in_line() => self.directive()?,
                Class::End if self.leave_file()? => {}
                _ => return self.lexeme(class),
            }
            class = self.lexer.next(LineEnd::Blank);
        }
    }

    /// What the lexer has just given.
    fn lexeme(&mut self, class: Class) -> Result<()> {
        let at = self.position();
        let raw = match class {
            Class::Sign(sign) => Raw::Sign(sign),
            Class::Paste => Raw::Paste,
            Class::End => Raw::End,
            Class::OpenComment => return Err(OPEN_COMMENT.at(at.index())),
            Class::Word => {
                let text = self.lexed()?;
                let name = self.names.intern(text)?;
                self.check_length(name).map(|()| Raw::Name(name))?
            }
            Class::Number | Class::String | Class::Hash | Class::Stray => {
                let text = self.lexed()?;
                let is_sound = class == Class::Number || str::from_utf8(text).is_ok();
                let spelling =
                    self.names.intern(if is_sound { text } else { "\u{fffd}".as_bytes() })?;
                match class {
                    Class::Number => Raw::Number(spelling),
                    Class::String => Raw::String(spelling),
                    _ => Raw::Stray(spelling),
                }
            }
        };
        self.latest = Lexeme { raw, at };
        Ok(())
    }

    /// The latest token's text, without splices.
    pub(super) fn lexed(&mut self) -> Result<&'t [u8]> {
        self.without_splices(self.lexer.bytes(), self.lexer.is_spliced())
    }

    pub(super) fn without_splices(&mut self, bytes: &'t [u8], has_any: bool) -> Result<&'t [u8]> {
        if !has_any || str::from_utf8(bytes).is_err() {
            return Ok(bytes);
        }
        self.buffer.clear();
        for byte in unspliced(bytes) {
            at_most!(self.buffer.len() as u32 + 1, "characters in a token", MAX_TOKEN_BYTES)?;
            self.buffer.push(byte)?;
        }
        let spelling = self.names.intern_copy(&self.buffer)?;
        Ok(self.names.text(spelling))
    }

    /// The directive's next token if it is a word, and otherwise nothing. It is not interned.
    pub(super) fn word(&mut self) -> Result<&'t [u8]> {
        match self.lexer.next(LineEnd::Stop) {
            Class::Word => self.lexed(),
            Class::OpenComment => Err(OPEN_COMMENT.at(self.position().index())),
            _ => Ok(&[]),
        }
    }

    /// A token's text. Values that were computed have none.
    pub(super) fn spell(&self, raw: Raw) -> &'t [u8] {
        match raw {
            Raw::Name(name)
            | Raw::Painted(name)
            | Raw::Number(name)
            | Raw::String(name)
            | Raw::Stray(name) => self.names.text(name),
            Raw::Sign(sign) => sign.spelling(),
            Raw::Line(_) => b"__LINE__",
            Raw::Paste => b"##",
            Raw::Int(_) | Raw::Parameter(_) | Raw::End => &[],
        }
    }

    #[cold]
    pub(super) fn fault(&self, failure: Failure, raw: Raw, at: Position) -> Failure {
        self.sources.blame(failure, at, self.spell(raw))
    }

    #[cold]
    #[inline(never)]
    pub(super) fn fault_latest(&self, failure: Failure) -> Failure {
        self.fault(failure, self.latest.raw, self.latest.at)
    }

    /// Blames what the lexer has just given.
    #[cold]
    #[inline(never)]
    pub(super) fn fault_here(&self, failure: Failure) -> Failure {
        self.sources.blame(failure, self.position(), self.lexer.bytes())
    }

    pub(super) fn end_directive(&mut self) -> Result<()> {
        self.read_in_line()?;
        self.require_end()
    }

    pub(super) fn require_end(&self) -> Result<()> {
        match self.latest.raw {
            Raw::End => Ok(()),
            _ => Err(self.fault_latest(malformed!("expected the end of the directive"))),
        }
    }
}
