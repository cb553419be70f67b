//! Splits a listing into words, numbers and punctuation.

use crate::error::{Failure, Result, malformed};

const LINE_ENDS: [char; 2] = ['\r', '\n'];

/// A position in a listing. Copy it to look ahead.
#[derive(Clone, Copy)]
pub struct Scanner<'t> {
    text: &'t str,
    /// Always at a token, at the end of a line or at the end of the text.
    at: usize,
}

fn in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$')
}

/// Decimal, or hexadecimal after `0x`.
pub fn unsigned(word: &str) -> Option<u64> {
    match word.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None => word.parse().ok(),
    }
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str) -> Self {
        let mut scanner = Self { text, at: 0 };
        scanner.advance(0);
        scanner
    }

    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    /// Passes `bytes`, then any blanks and comments. A comment that is never closed stays.
    fn advance(&mut self, bytes: usize) {
        let mut rest = &self.rest()[bytes..];
        loop {
            rest = rest.trim_start_matches([' ', '\t']);
            if rest.starts_with("//") {
                rest = &rest[rest.find(LINE_ENDS).unwrap_or(rest.len())..];
            }
            match rest.strip_prefix("/*").and_then(|comment| comment.split_once("*/")) {
                Some((_, after)) => rest = after,
                None => break,
            }
        }
        self.at = self.text.len() - rest.len();
    }

    pub fn offset(&self) -> usize {
        self.at
    }

    pub fn error(&self, what: Failure) -> Failure {
        let what = match self.rest() {
            rest if rest.starts_with("/*") => malformed!("this comment is never closed"),
            rest if rest.starts_with('\0') => malformed!("a NUL byte, which no listing has"),
            _ => what,
        };
        what.at(self.at)
    }

    pub fn at_end(&self) -> bool {
        self.rest().is_empty()
    }

    pub fn at_line_end(&self) -> bool {
        self.at_end() || self.rest().starts_with(LINE_ENDS)
    }

    pub fn eat_line_end(&mut self) -> bool {
        self.eat("\r\n") || self.eat("\r") || self.eat("\n")
    }

    pub fn sees(&self, text: &str) -> bool {
        self.rest().starts_with(text)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let seen = self.sees(text);
        if seen {
            self.advance(text.len());
        }
        seen
    }

    pub fn expect(&mut self, text: &str, what: Failure) -> Result<()> {
        if self.eat(text) { Ok(()) } else { Err(self.error(what)) }
    }

    /// The letters, digits, `_`, `$` and dots that come next, if any.
    pub fn peek_word(&self) -> &'t str {
        let rest = self.rest();
        &rest[..rest.bytes().take_while(|&byte| in_word(byte)).count()]
    }

    /// The next word up to its first dot.
    pub fn peek_name(&self) -> &'t str {
        self.peek_word().split('.').next().unwrap_or_default()
    }

    /// A number's sign, digits, fraction and exponent, or a name such as `INF`.
    pub fn peek_number(&self) -> &'t str {
        let bytes = self.rest().as_bytes();
        let hexadecimal = self.rest().trim_start_matches(['+', '-']).starts_with("0x");
        let belongs = |&(index, &byte): &(usize, &u8)| match byte {
            b'+' | b'-' => index == 0 || !hexadecimal && bytes[index - 1] == b'e',
            b'.' => bytes.get(index + 1).is_some_and(u8::is_ascii_digit),
            _ => byte.is_ascii_alphanumeric(),
        };
        &self.rest()[..bytes.iter().enumerate().take_while(belongs).count()]
    }

    /// Takes a token, as one of the `peek` functions gave it, if `read` makes something of it.
    pub fn take<T>(
        &mut self,
        token: &'t str,
        read: impl FnOnce(&'t str) -> Option<T>,
    ) -> Option<T> {
        let value = read(token).filter(|_| !token.is_empty())?;
        self.advance(token.len());
        Some(value)
    }

    pub fn word<T>(&mut self, read: impl FnOnce(&'t str) -> Option<T>) -> Option<T> {
        self.take(self.peek_word(), read)
    }

    pub fn name<T>(&mut self, read: impl FnOnce(&'t str) -> Option<T>) -> Option<T> {
        self.take(self.peek_name(), read)
    }

    pub fn keyword(&mut self, keyword: &str) -> bool {
        self.word(|word| (word == keyword).then_some(())).is_some()
    }

    pub fn integer<T: TryFrom<i128>>(&mut self) -> Result<T> {
        let start = *self;
        let value = self.take(self.peek_number(), |number| match number.strip_prefix('-') {
            Some(digits) => unsigned(digits).map(|value| -i128::from(value)),
            None => unsigned(number.strip_prefix('+').unwrap_or(number)).map(i128::from),
        });
        let value = value.ok_or_else(|| start.error(malformed!("expected an integer")))?;
        value.try_into().map_err(|_| start.error(malformed!("this number is out of range")))
    }

    /// An integer that may be written with or without a sign, as the bits of a 32-bit word.
    pub fn bits(&mut self) -> Result<u32> {
        if self.sees("-") {
            self.integer::<i32>().map(|value| value as u32)
        } else {
            self.integer()
        }
    }
}
