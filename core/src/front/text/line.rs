//! The tokens of one line.

use crate::error::{Failure, Result, malformed};
use crate::ir::syntax::{Field, Words};
use crate::storage::Arena;

const PUNCTUATION: [char; 4] = ['(', ')', '=', ':'];

/// Commas are only for the reader, like spaces.
fn is_space(letter: char) -> bool {
    letter.is_whitespace() || letter == ','
}

#[derive(Clone, Copy)]
pub struct Line<'t> {
    /// It starts at a token, or is empty.
    rest: &'t str,
    /// Where the line's first token is, and where the line ends, as bytes into the whole text.
    start: usize,
    end: usize,
}

impl<'t> Line<'t> {
    pub fn new(text: &'t str, offset: usize) -> Self {
        let mut line = Self { rest: text, start: offset, end: offset + text.len() };
        line.advance(0);
        Self { start: line.here(), ..line }
    }

    fn advance(&mut self, bytes: usize) {
        self.rest = self.rest[bytes..].trim_start_matches(is_space);
        if self.rest.starts_with('#') {
            (self.end, self.rest) = (self.here(), "");
        }
    }

    pub fn is_finished(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn start(&self) -> usize {
        self.start
    }

    pub fn here(&self) -> usize {
        self.end - self.rest.len()
    }

    pub fn error(&self, what: Failure) -> Failure {
        if self.peek().contains('\0') { malformed!("a NUL byte") } else { what }.at(self.here())
    }

    /// The next word or punctuation mark, which is empty at the end.
    pub fn peek(&self) -> &'t str {
        let ends_word = |letter| is_space(letter) || letter == '#' || PUNCTUATION.contains(&letter);
        &self.rest[..self.rest.find(ends_word).map_or(self.rest.len(), |end| end.max(1))]
    }

    pub fn word(&mut self) -> &'t str {
        let word = self.peek();
        self.advance(word.len());
        word
    }

    /// Takes a name such as `%sum` or `$outer`.
    pub fn name(&mut self, sigil: char) -> Option<&'t str> {
        self.peek().strip_prefix(sigil).is_some_and(|name| !name.is_empty()).then(|| self.word())
    }

    pub fn field<T: Field>(&mut self, otherwise: Failure) -> Result<T> {
        T::parse(self).ok_or_else(|| self.error(otherwise))
    }

    pub fn finish(&self) -> Result<()> {
        if self.is_finished() {
            Ok(())
        } else {
            Err(self.error(malformed!("expected the end of the line")))
        }
    }

    /// Takes any text in quotes, in which `\` and two hexadecimal digits stand for a byte.
    pub fn quoted<'s>(&mut self, arena: Arena<'s>) -> Result<&'s str> {
        let Some(rest) = self.rest.strip_prefix('"') else { return Ok("") };
        let (inside, _) =
            rest.split_once('"').ok_or(self.error(malformed!("a quote is never closed")))?;
        let bad_escape = self.error(malformed!("a name has a bad escape"));
        let (bytes, mut len) = (arena.slice(inside.len(), 0)?, 0);
        for (index, piece) in inside.split('\\').enumerate() {
            let (digits, plain) = piece.split_at_checked(2 * index.min(1)).ok_or(bad_escape)?;
            if index > 0 {
                bytes[len] = u8::from_str_radix(digits, 16).map_err(|_| bad_escape)?;
                len += 1;
            }
            bytes[len..][..plain.len()].copy_from_slice(plain.as_bytes());
            len += plain.len();
        }
        self.advance(inside.len() + 2);
        core::str::from_utf8(&bytes[..len]).map_err(|_| bad_escape)
    }
}

impl Words for Line<'_> {
    fn take<T>(&mut self, read: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        read(self.peek()).inspect(|_| _ = self.word())
    }
}
