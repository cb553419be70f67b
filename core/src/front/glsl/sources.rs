//! Where each position is, and the diagnostics that say so.
//!
//! Positions count the bytes that have been read. They are cut into *stretches*, and a new one starts
//! wherever reading enters a file, returns to one, or passes a `#line`. Nothing counts lines while
//! tokens are read: that is done on demand, from the nearest place whose line is known.

use core::cell::Cell;
use core::fmt::Display;

use super::lex::{Class, Lexer, LineEnd};
use super::message::{Excerpt, Message};
use super::token::Position;
use crate::chip::Target;
use crate::error::{Error, ErrorKind, Failure, Place, Result};
use crate::options::Options;
use crate::options::glsl::{Diagnostic, File, Host, Severity};
use crate::storage::{Arena, List};

/// Later warnings are dropped, since each may cost a pass over the text.
const MAX_WARNINGS: u32 = 32;

/// Bytes that follow each other in one file, under one numbering.
#[derive(Clone, Copy)]
pub struct Stretch<'t> {
    pub start: Position,
    pub file: File<'t>,
    /// Where `start` is in the file.
    pub offset: u32,
    /// The line of `start`.
    pub line: u32,
    /// The file's name in messages.
    pub name: &'t str,
    /// The value of `__FILE__`.
    pub number: u32,
}

impl Stretch<'_> {
    fn offset_of(&self, at: Position) -> usize {
        (self.offset as usize + at.index().saturating_sub(self.start.index()))
            .min(self.file.text.len())
    }
}

/// What one of the preprocessor's failures is about.
#[derive(Clone, Copy)]
struct Blame<'t> {
    failure: Failure,
    subject: &'t [u8],
    detail: &'t [u8],
}

pub struct Sources<'t> {
    /// While this is set, the host hears nothing.
    pub is_quiet: bool,
    first: Stretch<'t>,
    later: List<'t, Stretch<'t>>,
    /// The latest position whose line was counted, and that line.
    counted: Cell<(Position, u32)>,
    blame: Cell<Option<Blame<'t>>>,
    warnings: Cell<u32>,
    host: Option<&'t dyn Host>,
    target: Target,
}

impl<'t> Sources<'t> {
    pub fn new(text: &'t [u8], options: &Options<'t>, arena: Arena<'t>) -> Self {
        let (start, name) = (Position::new(0), options.glsl.name);
        Self {
            is_quiet: false,
            first: Stretch {
                start,
                file: File { name, text },
                offset: 0,
                line: 1,
                name,
                number: 0,
            },
            later: List::with_capacity(arena, 2),
            counted: Cell::new((start, 1)),
            blame: Cell::new(None),
            warnings: Cell::new(0),
            host: options.glsl.host,
            target: options.target,
        }
    }

    /// The stretch that is being read.
    pub(super) fn current(&self) -> &Stretch<'t> {
        self.later.last().unwrap_or(&self.first)
    }

    /// It must start after every position so far.
    pub(super) fn begin(&mut self, stretch: Stretch<'t>) -> Result<()> {
        Ok(self.later.push(stretch)?)
    }

    fn stretch_of(&self, at: Position) -> &Stretch<'t> {
        let begun = self.later.partition_point(|stretch| stretch.start <= at);
        self.later[..begun].last().unwrap_or(&self.first)
    }

    /// The line, as `#line` has numbered it.
    pub fn line(&self, at: Position) -> u32 {
        let stretch = self.stretch_of(at);
        let (known, line) = Some(self.counted.get())
            .filter(|&(known, _)| self.stretch_of(known).start == stretch.start)
            .unwrap_or((stretch.start, stretch.line));
        let (from, to, text) = (stretch.offset_of(known), stretch.offset_of(at), stretch.file.text);
        let ends_line = |&index: &usize| match text[index] {
            b'\r' => text.get(index + 1) != Some(&b'\n'),
            byte => byte == b'\n',
        };
        let between = (from.min(to)..from.max(to)).filter(ends_line).count() as u32;
        let line = if from <= to { line.wrapping_add(between) } else { line.wrapping_sub(between) };
        self.counted.set((at, line));
        line
    }

    fn column(&self, at: Position) -> u32 {
        let stretch = self.stretch_of(at);
        let text = stretch.file.text;
        let before = text.get(Lexer::first_byte(text)..stretch.offset_of(at)).unwrap_or_default();
        let in_line = before.iter().rev().take_while(|byte| !matches!(byte, b'\n' | b'\r'));
        // The later bytes of a UTF-8 character do not count.
        1 + in_line.filter(|byte| !matches!(byte, 0x80..0xc0)).count() as u32
    }

    /// The public form of a failure.
    pub fn error(&self, failure: Failure, at: Option<Position>) -> Error {
        let place = at.map(|at| Place::Text { line: self.line(at), column: self.column(at) });
        Error { place, ..failure.into() }.on(self.target)
    }

    /// Places a failure, and keeps the text that it is about for [`report`](Self::report).
    #[cold]
    #[inline(never)]
    pub(super) fn blame(&self, failure: Failure, at: Position, subject: &'t [u8]) -> Failure {
        self.describe(failure.at(at.index()), subject, &[])
    }

    #[cold]
    #[inline(never)]
    pub(super) fn describe(
        &self,
        failure: Failure,
        subject: &'t [u8],
        detail: &'t [u8],
    ) -> Failure {
        self.blame.set(Some(Blame { failure, subject, detail }));
        failure
    }

    /// Tells the host of an error, as "`subject`: cause: detail". The preprocessor's failures need
    /// neither part, since they have left their own.
    #[cold]
    pub fn report(
        &self,
        failure: Failure,
        at: Option<Position>,
        subject: &[u8],
        detail: Option<&dyn Display>,
    ) {
        let blame = self.blame.get().filter(|blame| blame.failure == failure);
        let own = blame.map_or([&[][..]; 2], |blame| [blame.subject, blame.detail]).map(Excerpt);
        let kind = Error::from(failure).on(self.target).kind;
        let cause: &dyn Display = match &kind {
            ErrorKind::Malformed(what) => what,
            kind => kind,
        };
        let subject = if own[0].0.is_empty() { subject } else { own[0].0 };
        let detail = own[1].if_any().or(detail);
        self.send(Severity::Error(kind), at, &Message { subject, cause, detail });
    }

    #[cold]
    pub fn warn(&self, at: Position, subject: &[u8], cause: &str) {
        if self.warnings.get() < MAX_WARNINGS {
            self.warnings.update(|count| count + 1);
            self.send(
                Severity::Warning,
                Some(at),
                &Message { subject, cause: &cause, detail: None },
            );
        }
    }

    pub fn has_withheld_warnings(&self) -> bool {
        self.is_quiet && self.host.is_some() && self.warnings.get() > 0
    }

    fn send(&self, severity: Severity, at: Option<Position>, message: &dyn Display) {
        let Some(host) = self.host.filter(|_| !self.is_quiet) else { return };
        let stretch = at.map_or(&self.first, |at| self.stretch_of(at));
        let (line, column, bytes) = at.map_or((0, 0, 0..0), |at| {
            let mut lexer = Lexer::within(stretch.file.text, stretch.offset_of(at));
            let is_open_comment = lexer.next(LineEnd::Stop) == Class::OpenComment;
            let end = if is_open_comment { lexer.start + "/*".len() } else { lexer.at };
            (self.line(at), self.column(at), lexer.start..end)
        });
        let Stretch { name, file, .. } = *stretch;
        host.report(&Diagnostic { severity, name, line, column, file, bytes, message });
    }
}
