//! `#include`, `#pragma once` and `#line`: what changes the file or the line that is being read.

use super::Preprocessor;
use super::lexeme::{Mode, Raw};
use crate::error::{Result, at_most, malformed, require};
use crate::front::glsl::lex::{Lexer, LineEnd};
use crate::front::glsl::sources::Stretch;
use crate::front::glsl::token::Position;
use crate::options::glsl::{Host, Include, MAX_BYTES, MAX_INCLUDE_DEPTH};
use crate::storage::{Arena, List};

const MAX_INCLUDES: u32 = 4096;

pub struct Includes<'t> {
    host: Option<&'t dyn Host>,
    /// Where each including file goes on. Its position is not known until then.
    outer: List<'t, Stretch<'t>>,
    /// The files that have said `#pragma once`.
    once: List<'t, &'t str>,
    count: u32,
    bytes: u32,
}

impl<'t> Includes<'t> {
    pub fn new(host: Option<&'t dyn Host>, arena: Arena<'t>) -> Self {
        Self { host, outer: List::new(arena), once: List::new(arena), count: 0, bytes: 0 }
    }

    /// Checks a file's encoding, and that there is room for it.
    pub fn admit(&mut self, text: &[u8]) -> Result<()> {
        let is_wide =
            matches!(text, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..]);
        require(!is_wide, malformed!("the text is in UTF-16, and must be in UTF-8"))?;
        self.bytes = self.bytes.saturating_add(text.len().try_into().unwrap_or(u32::MAX));
        at_most!(self.bytes, "bytes of GLSL, with its includes", MAX_BYTES)
    }

    pub fn abandon(&mut self) {
        self.outer.clear();
    }
}

impl<'t> Preprocessor<'t> {
    /// `"path" | <path>`
    pub(super) fn include(&mut self) -> Result<()> {
        self.lexer.skip_blanks(LineEnd::Stop);
        let at = self.position_of(self.lexer.at);
        let is_quoted = self.lexer.eat(b'"');
        let is_open = is_quoted || self.lexer.eat(b'<');
        let path = is_open.then(|| self.lexer.until(if is_quoted { b'"' } else { b'>' })).flatten();
        let path = self.without_splices(path.unwrap_or_default(), self.lexer.is_spliced())?;
        let Some(path) = str::from_utf8(path).ok().filter(|path| !path.is_empty()) else {
            let expected = malformed!("expected a file's name in quotes or angle brackets");
            return Err(expected.at(at.index()));
        };
        self.end_directive()?;
        let from = self.sources.current().file.name;
        let found = match self.includes.host {
            Some(host) => host.include(&Include { path, is_quoted, from }),
            None => Err("the caller gave no way to find files"),
        };
        let entered = match found {
            Ok(file) => {
                let (name, start) = (file.name, at);
                self.enter_file(Stretch { start, file, offset: 0, line: 1, name, number: 0 })
            }
            Err(why) => {
                let missing = malformed!("this file cannot be included").at(at.index());
                return Err(self.sources.describe(missing, path.as_bytes(), why.as_bytes()));
            }
        };
        entered.map_err(|failure| self.sources.blame(failure, at, path.as_bytes()))
    }

    fn enter_file(&mut self, inner: Stretch<'t>) -> Result<()> {
        self.includes.count += 1;
        at_most!(self.includes.count, "includes", MAX_INCLUDES)?;
        if self.includes.once.contains(&inner.file.name) {
            return Ok(());
        }
        at_most!(self.includes.outer.len() as u32 + 1, "nested includes", MAX_INCLUDE_DEPTH)?;
        self.includes.admit(inner.file.text)?;
        let (offset, line) = (self.lexer.start as u32, self.sources.line(self.position()));
        self.includes.outer.push(Stretch { offset, line, ..*self.sources.current() })?;
        self.switch_to(inner, Lexer::new(inner.file.text))
    }

    /// At the end of a file: returns to the one that included it, if there is one.
    pub(super) fn leave_file(&mut self) -> Result<bool> {
        let Some(outer) = self.includes.outer.pop() else { return Ok(false) };
        self.switch_to(outer, Lexer::within(outer.file.text, outer.offset as usize))?;
        Ok(true)
    }

    fn switch_to(&mut self, stretch: Stretch<'t>, lexer: Lexer<'t>) -> Result<()> {
        let start = Position::new(self.position().index() + 1);
        self.sources.begin(Stretch { start, ..stretch })?;
        (self.lexer, self.shift) = (lexer, start.index().wrapping_sub(stretch.offset as usize));
        Ok(())
    }

    pub(super) fn include_once(&mut self) -> Result<()> {
        let name = self.sources.current().file.name;
        // Only an include can come between two of one file, so the limit on those bounds the list.
        if self.includes.once.last() != Some(&name) {
            self.includes.once.push(name)?;
        }
        Ok(())
    }

    /// `line [number | "name"]`
    pub(super) fn renumber(&mut self) -> Result<()> {
        let mut stretch = *self.sources.current();
        self.next_expanded(Mode::Directive)?;
        stretch.line = self.line_number()? + self.language.line_offset();
        match self.latest.raw {
            Raw::End => {}
            Raw::String(quoted) => {
                let mut name = self.names.text(quoted);
                while let [b'"', rest @ ..] | [rest @ .., b'"'] = name {
                    name = rest;
                }
                stretch.name = str::from_utf8(name).unwrap_or_default();
                self.next_expanded(Mode::Directive)?;
            }
            _ => stretch.number = self.line_number()?,
        }
        self.require_end()?;
        let offset = self.lexer.next_line();
        self.sources.begin(Stretch {
            start: self.position_of(offset),
            offset: offset as u32,
            ..stretch
        })
    }

    fn line_number(&mut self) -> Result<u32> {
        let at = self.latest.at;
        match self.expression(Mode::Directive)? {
            value if (0..=i32::MAX.into()).contains(&value) => Ok(value as u32),
            _ => Err(malformed!("#line takes numbers from 0 to 2147483647").at(at.index())),
        }
    }
}
