//! The tokens that the parser gets.
//!
//! Nearly all are a sign, a short number, or a word that has been seen before and is no macro. The table
//! of names has such a word's token ready. Anything else is read again, by the lexer.

use core::ops::Range;

use super::Preprocessor;
use super::lexeme::{Lexeme, Mode, Raw};
use super::macros::Meaning;
use crate::error::{Result, malformed, unsupported};
use crate::front::glsl::bytes::{Start, plain_word};
use crate::front::glsl::language::Feature;
use crate::front::glsl::lex::Class;
use crate::front::glsl::lex::LineEnd;
use crate::front::glsl::names::Key;
use crate::front::glsl::names::{Entry, Name};
use crate::front::glsl::token::{Detail, Lookahead, Position, Token};
use crate::front::glsl::ty::{Base, Ty};
use crate::front::glsl::{keywords, number};

impl<'t> Preprocessor<'t> {
    /// A failure leaves the place of the token before.
    #[inline(always)]
    pub fn next(&mut self, ahead: &mut Lookahead) -> Result<()> {
        if self.is_diverted {
            return self.next_slowly(ahead);
        }
        let (text, mut at) = (self.lexer.text, self.lexer.at);
        let start = loop {
            match text.get(at).map(|&byte| Start::of(byte)) {
                Some(Start::Blank) => at += 1,
                start => break start.unwrap_or(Start::Other),
            }
        };
        let sign = match start {
            Start::Word => return self.next_word(at, ahead),
            Start::Lone(sign) => sign,
            Start::Operator(sign) if text.get(at + 1).is_some_and(|&it| stands_alone(sign, it)) => {
                sign
            }
            Start::Digit => return self.next_number(at, ahead),
            Start::Brace(sign) => {
                self.count_braces(sign);
                sign
            }
            _ => return self.next_slowly(ahead),
        };
        self.give_plain(sign, at..at + 1, None, ahead)
    }

    #[inline(always)]
    fn give_plain(
        &mut self,
        token: Token,
        bytes: Range<usize>,
        word: Option<Name>,
        ahead: &mut Lookahead,
    ) -> Result<()> {
        (ahead.token, ahead.word, ahead.at) = (token, word, self.position_of(bytes.start));
        self.lexer.at = bytes.end;
        Ok(())
    }

    /// Most words are short, and take few enough registers to be worth a function of their own.
    #[inline(never)]
    fn next_word(&mut self, at: usize, ahead: &mut Lookahead) -> Result<()> {
        match plain_word(&self.lexer.text[at..], 1) {
            Some((length, key)) => self.give_plain_word(at..at + length, key, ahead),
            None => self.next_long_word(at, ahead),
        }
    }

    #[inline(never)]
    fn next_long_word(&mut self, at: usize, ahead: &mut Lookahead) -> Result<()> {
        match plain_word(&self.lexer.text[at..], usize::MAX) {
            Some((length, key)) => self.give_plain_word(at..at + length, key, ahead),
            None => self.next_slowly(ahead),
        }
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn give_plain_word(
        &mut self,
        bytes: Range<usize>,
        key: Key,
        ahead: &mut Lookahead,
    ) -> Result<()> {
        match self.names.find(&self.lexer.text[bytes.clone()], key) {
            Some((name, &Entry { token, detail, .. })) if token != Token::Unsettled => {
                ahead.detail = detail;
                self.give_plain(token, bytes, Some(name), ahead)
            }
            found => {
                let name = found.map(|found| found.0);
                (self.lexer.start, self.lexer.at) = (bytes.start, bytes.end);
                self.unsettled_word(name, key, ahead)
            }
        }
    }

    #[inline(never)]
    fn next_number(&mut self, at: usize, ahead: &mut Lookahead) -> Result<()> {
        let Some((length, ty, bits)) =
            number::short_literal(&self.lexer.text[at..], &self.language)
        else {
            return self.next_slowly(ahead);
        };
        (ahead.detail, ahead.bits) = (Detail::of_type(ty), bits.into());
        self.give_plain(Token::Literal, at..at + length, None, ahead)
    }

    #[inline]
    fn count_braces(&mut self, sign: Token) {
        let open = self.open_braces + u32::from(sign == Token::LeftBrace);
        self.open_braces = open.saturating_sub((sign == Token::RightBrace).into());
    }

    /// The lexer has just passed it.
    #[inline(never)]
    fn unsettled_word(
        &mut self,
        name: Option<Name>,
        key: Key,
        ahead: &mut Lookahead,
    ) -> Result<()> {
        let at = self.position();
        let name = name.map_or_else(|| self.names.add(self.lexer.bytes(), key), Ok);
        let given = name.and_then(|name| {
            self.check_length(name)?;
            match self.meaning(name) {
                Meaning::Plain => self.give_word(name, at, ahead),
                _ => {
                    self.latest = Lexeme { raw: Raw::Name(name), at };
                    self.give_expanded(ahead)
                }
            }
        });
        self.finish_token(given)
    }

    #[inline(never)]
    fn next_slowly(&mut self, ahead: &mut Lookahead) -> Result<()> {
        let given = self.give_next(ahead);
        self.finish_token(given)
    }

    fn finish_token(&mut self, given: Result<()>) -> Result<()> {
        self.has_tokens = true;
        self.is_diverted = self.is_expanding() || self.extensions.warns;
        given.map_err(|failure| failure.at(self.position().index()))
    }

    fn give_next(&mut self, ahead: &mut Lookahead) -> Result<()> {
        match self.expansion.is_under_way() {
            true => self.take(Mode::Text)?,
            false => match self.lexer.next(LineEnd::Blank) {
                Class::Sign(sign) => return self.give_sign(sign, self.position(), ahead),
                // This keeps it out of the names.
                Class::Number if !self.lexer.is_spliced() => {
                    return self.give_number(self.lexer.bytes(), self.position(), ahead);
                }
                class => self.text_from(class)?,
            },
        }
        self.give_expanded(ahead)
    }

    fn give_expanded(&mut self, ahead: &mut Lookahead) -> Result<()> {
        self.expand(Mode::Text)?;
        let Lexeme { raw, at } = self.latest;
        let failure = match raw {
            Raw::Name(name) | Raw::Painted(name) => return self.give_word(name, at, ahead),
            Raw::Sign(sign) => return self.give_sign(sign, at, ahead),
            Raw::Int(value) | Raw::Line(value) => {
                (ahead.detail, ahead.bits) = (Detail::of_type(Ty::INT), value.into());
                return self.give_sign(Token::Literal, at, ahead);
            }
            Raw::Number(name) => {
                let text = self.names.text(name);
                self.expansion.spend_on_text(text)?;
                return self.give_number(text, at, ahead);
            }
            Raw::End => {
                self.require_closed_conditionals()?;
                return self.give_sign(Token::End, at, ahead);
            }
            Raw::String(_) if self.language.has(Feature::DebugPrintf) => {
                return self.give_sign(Token::String, at, ahead);
            }
            Raw::String(_) => malformed!("GLSL has no strings"),
            // Such a character is often invisible, or looks like another.
            Raw::Stray(_) if !self.spell(raw).iter().all(u8::is_ascii) => {
                malformed!("only a comment can hold a character that is not ASCII")
            }
            Raw::Stray(_) | Raw::Paste | Raw::Parameter(_) => {
                malformed!("this cannot stand in GLSL code")
            }
        };
        Err(self.fault_latest(failure))
    }

    /// Gives any token that is no word.
    fn give_sign(&mut self, token: Token, at: Position, ahead: &mut Lookahead) -> Result<()> {
        self.count_braces(token);
        (ahead.token, ahead.word, ahead.at) = (token, None, at);
        Ok(())
    }

    fn give_number(&mut self, text: &'t [u8], at: Position, ahead: &mut Lookahead) -> Result<()> {
        let literal = number::literal(text, &self.language);
        let (base, bits) = literal.map_err(|failure| self.sources.blame(failure, at, text))?;
        // Drivers take the suffix in every version, and shaders rely on that.
        if matches!((base, text), (Base::Float, [.., b'f' | b'F']))
            && !self.language.since(120, 300)
            && !core::mem::replace(&mut self.has_warned_of_suffix, true)
        {
            self.sources.warn(at, text, "a float's suffix belongs to GLSL 1.20 and ES 3.00");
        }
        (ahead.detail, ahead.bits) = (Detail::of_type(Ty::vector(base, 1)), bits);
        self.give_sign(Token::Literal, at, ahead)
    }

    /// Settles its token too, if it is no macro.
    fn give_word(&mut self, name: Name, at: Position, ahead: &mut Lookahead) -> Result<()> {
        if self.extensions.warns {
            self.warn_of_word(name, at);
        }
        let Entry { mut token, mut detail, .. } = self.names[name];
        if token == Token::Unsettled {
            let keyword = keywords::classify(self.names.text(name), &self.language);
            (token, detail) = keyword.unwrap_or((Token::Name, Detail::NONE));
            if token == Token::Unsigned {
                self.next_expanded(Mode::Text)?;
                let next = self.latest.raw;
                token = if self.spell(next) == b"int" { Token::Type } else { Token::Reserved };
                detail = Detail::of_type(Ty::UINT);
            } else if token == Token::Type && detail.ty().is_left_out() {
                let left_out = unsupported!("numbers other than of 32 or 64 bits");
                return Err(self.fault(left_out, Raw::Name(name), at));
            } else if self.is_plain(name) {
                let entry = &mut self.names[name];
                (entry.token, entry.detail) = (token, detail);
                keyword.map_or(Ok(()), |_| self.keywords.push(name))?;
            }
        }
        (ahead.token, ahead.word, ahead.detail, ahead.at) = (token, Some(name), detail, at);
        Ok(())
    }

    /// For when the language has changed.
    pub(super) fn unsettle_keywords(&mut self) {
        while let Some(name) = self.keywords.pop() {
            self.names[name].token = Token::Unsettled;
        }
    }
}

#[inline]
fn stands_alone(sign: Token, next: u8) -> bool {
    match Start::of(next) {
        Start::Digit => sign != Token::Dot,
        Start::Operator(_) | Start::Other => false,
        _ => true,
    }
}
