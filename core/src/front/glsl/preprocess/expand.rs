//! Macro expansion, by C's rules, with no recursion.
//!
//! Tokens come from a stack of *frames*, or from the text when there is none. Invoking a macro pushes a
//! frame over its body, and the macro is *active* until a token is asked for beyond that frame's end.
//! The name of an active macro is *painted* as it is read, so that it is never expanded.
//!
//! An argument is expanded before it is substituted. That is a *call* in progress: a frame over the
//! argument is pushed, which nothing can read past, and what comes out is kept instead of handed on.
//! When the last argument is done, `substitute` builds the body with them, and a frame reads that.
//!
//! ```text
//! #define TWICE(x) x x       TWICE(A) ;       written: A     frames: [argument]
//! #define A 1                                 expanded: 1    frames: [argument, body of A]
//!                                             built: 1 1     frames: [built for TWICE]
//! ```
//!
//! Calls and frames nest, so each list here is a stack, and all are empty between invocations.

use core::ops::Range;

use super::Preprocessor;
use super::lexeme::{Lexeme, Mode, Raw};
use super::macros::{MacroId, Meaning};
use crate::error::{Result, at_most, malformed};
use crate::front::glsl::lex::LineEnd;
use crate::front::glsl::token::{Position, Token};
use crate::storage::{Arena, List};

const MAX_FRAMES: u32 = 1024;
/// A step reads or copies one token.
const MAX_STEPS: u32 = 1 << 21;
const BYTES_IN_A_STEP: usize = 8;

#[derive(Clone, Copy, Default)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Which list a frame reads.
#[derive(Clone, Copy)]
pub enum Source {
    /// A macro's items, whose tokens all get one position.
    Body(MacroId, Position),
    Built(MacroId),
    Argument,
}

#[derive(Clone, Copy)]
struct Frame {
    source: Source,
    tokens: Span,
    next: u32,
}

#[derive(Clone, Copy)]
pub struct Argument {
    pub written: Span,
    pub expanded: Span,
}

#[derive(Clone, Copy)]
pub struct Call {
    pub id: MacroId,
    pub at: Position,
    pub first_argument: u32,
    /// The argument that is being expanded.
    current: u32,
    /// How long two lists were before the call.
    written_before: u32,
    expanded_before: u32,
}

pub struct Expansion<'t> {
    frames: List<'t, Frame>,
    calls: List<'t, Call>,
    pub arguments: List<'t, Argument>,
    pub written: List<'t, Lexeme>,
    pub expanded: List<'t, Lexeme>,
    pub built: List<'t, Lexeme>,
    steps: u32,
}

impl<'t> Expansion<'t> {
    pub fn new(arena: Arena<'t>) -> Self {
        Self {
            frames: List::new(arena),
            calls: List::new(arena),
            arguments: List::new(arena),
            written: List::new(arena),
            expanded: List::new(arena),
            built: List::new(arena),
            steps: 0,
        }
    }

    #[inline]
    pub fn is_under_way(&self) -> bool {
        !self.frames.is_empty()
    }

    pub fn abandon(&mut self) {
        self.frames.clear();
        self.calls.clear();
    }

    pub fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps = self.steps.saturating_add(steps as u32);
        at_most!(self.steps, "steps of macro expansion", MAX_STEPS)
    }

    pub fn spend_on_text(&mut self, text: &[u8]) -> Result<()> {
        self.spend(text.len() / BYTES_IN_A_STEP)
    }
}

impl Preprocessor<'_> {
    pub(super) fn next_expanded(&mut self, mode: Mode) -> Result<()> {
        self.take(mode)?;
        self.expand(mode)
    }

    /// Goes on to the first token that is left when the latest, and those after it, are expanded.
    pub(super) fn expand(&mut self, mode: Mode) -> Result<()> {
        loop {
            match self.step(mode)? {
                true if self.expansion.calls.is_empty() => return Ok(()),
                true => self.expansion.expanded.push(self.latest)?,
                false => {}
            }
            self.take(mode)?;
        }
    }

    /// Makes the latest token what it becomes. It is false if that only changes where the next ones come from.
    fn step(&mut self, mode: Mode) -> Result<bool> {
        let Lexeme { raw, at } = self.latest;
        let meaning = match raw {
            Raw::Name(name) if mode != Mode::Condition => self.meaning(name),
            Raw::Name(name) if self.names.text(name) == b"defined" => {
                Meaning::Constant(self.defined()?.into())
            }
            Raw::Name(name) => self.tested_meaning(name),
            Raw::Line(line) => Meaning::Constant(line),
            Raw::End if !self.expansion.calls.is_empty() => {
                return self.end_argument().map(|()| false);
            }
            _ => Meaning::Plain,
        };
        let value = match meaning {
            Meaning::Plain => return Ok(true),
            Meaning::Constant(value) => value,
            Meaning::Line => self.sources.line(self.position()),
            Meaning::File => self.sources.current().number,
            Meaning::Macro(id) => {
                if self.macros.definitions[id].takes_arguments && !self.is_at_parenthesis(mode) {
                    return Ok(true);
                }
                return match self.invoke(id, at, mode) {
                    Err(failure) if failure.position().is_none() => {
                        Err(self.fault(failure, raw, at))
                    }
                    result => result.map(|()| false),
                };
            }
        };
        self.latest = Lexeme { raw: Raw::Int(value), at };
        Ok(true)
    }

    /// Reads the next token, unexpanded.
    pub(super) fn take(&mut self, mode: Mode) -> Result<()> {
        if !self.is_expanding() {
            return self.read_text(mode);
        }
        let Some(lexeme) = self.next_in_frame() else {
            self.latest = Lexeme { raw: Raw::End, at: self.position() };
            return Ok(());
        };
        self.latest = lexeme;
        if let Some(frame) = self.expansion.frames.last_mut() {
            frame.next += 1;
        }
        if let Raw::Name(name) = lexeme.raw
            && self.is_active(name)
        {
            self.latest.raw = Raw::Painted(name);
        }
        Ok(())
    }

    /// Leaves the macros that have been read to their ends, and says whether any frame is left.
    #[inline]
    pub(super) fn is_expanding(&mut self) -> bool {
        while let Some(&Frame { source, tokens, next }) = self.expansion.frames.last() {
            let id = match source {
                Source::Body(id, _) | Source::Built(id) if next == tokens.end => id,
                _ => return true,
            };
            if let Source::Built(_) = source {
                self.expansion.built.truncate(tokens.start as usize);
            }
            self.macros.definitions[id].is_active = false;
            self.expansion.frames.pop();
        }
        false
    }

    fn next_in_frame(&self) -> Option<Lexeme> {
        let frame = self.expansion.frames.last().filter(|frame| frame.next < frame.tokens.end)?;
        let index = frame.next as usize;
        Some(match frame.source {
            Source::Body(_, at) => Lexeme { raw: self.macros.items[index].raw, at },
            Source::Built(_) => self.expansion.built[index],
            Source::Argument => self.expansion.written[index],
        })
    }

    fn is_at_parenthesis(&mut self, mode: Mode) -> bool {
        if self.is_expanding() {
            return self.next_in_frame().is_some_and(|next| next.is_sign(Token::LeftParen));
        }
        let mut ahead = self.lexer;
        ahead.skip_blanks(if mode == Mode::Text { LineEnd::Blank } else { LineEnd::Stop });
        ahead.peek() == Some(b'(')
    }

    pub(super) fn enter(&mut self, source: Source, tokens: Span) -> Result<()> {
        at_most!(self.expansion.frames.len() as u32 + 1, "nested macros", MAX_FRAMES)?;
        self.expansion.spend(1 + tokens.range().len())?;
        if let Source::Body(id, _) | Source::Built(id) = source {
            self.macros.definitions[id].is_active = true;
        }
        Ok(self.expansion.frames.push(Frame { source, tokens, next: tokens.start })?)
    }

    fn invoke(&mut self, id: MacroId, at: Position, mode: Mode) -> Result<()> {
        let definition = self.macros.definitions[id];
        if !definition.takes_arguments && !definition.pastes {
            return self.enter(Source::Body(id, at), Span::new(definition.body()));
        }
        let Expansion { arguments, written, expanded, .. } = &self.expansion;
        let call = Call {
            id,
            at,
            first_argument: arguments.len() as u32,
            current: arguments.len() as u32,
            written_before: written.len() as u32,
            expanded_before: expanded.len() as u32,
        };
        if definition.takes_arguments {
            self.collect_arguments(definition.parameters().len(), mode)?;
        }
        self.go_on(call)
    }

    /// `( [argument {, argument}] )`, where an argument has commas only inside parentheses.
    fn collect_arguments(&mut self, mut wanted: usize, mode: Mode) -> Result<()> {
        self.take(mode)?;
        let (mut start, mut depth) = (self.expansion.written.len(), 0u32);
        loop {
            self.take(mode)?;
            let Lexeme { raw, at } = self.latest;
            match raw {
                Raw::Sign(sign @ (Token::Comma | Token::RightParen)) if depth == 0 => {
                    let (end, is_last) = (self.expansion.written.len(), sign == Token::RightParen);
                    match (wanted, is_last) {
                        (0, true) if start == end => return Ok(()),
                        (0, _) | (1, false) => {
                            return Err(malformed!("this macro is given too many arguments"));
                        }
                        (2.., true) => {
                            return Err(malformed!("this macro is given too few arguments"));
                        }
                        _ => {}
                    }
                    let (written, expanded) = (Span::new(start..end), Span::default());
                    self.expansion.arguments.push(Argument { written, expanded })?;
                    if is_last {
                        return Ok(());
                    }
                    (start, wanted) = (end, wanted - 1);
                    continue;
                }
                Raw::Sign(Token::LeftParen) => depth += 1,
                Raw::Sign(Token::RightParen) => depth -= 1,
                Raw::End => return Err(malformed!("this macro's arguments have no closing `)`")),
                Raw::Name(name)
                    if !self.expansion.is_under_way() && self.meaning(name) == Meaning::Line =>
                {
                    self.latest.raw = Raw::Line(self.sources.line(at));
                }
                _ => {}
            }
            self.expansion.spend(1)?;
            self.expansion.written.push(self.latest)?;
        }
    }

    /// Starts on the call's next argument that must be expanded, or else finishes it.
    fn go_on(&mut self, mut call: Call) -> Result<()> {
        let parameters = &self.macros.items[self.macros.definitions[call.id].parameters()];
        let done = (call.current - call.first_argument) as usize;
        if let Some(skipped) = parameters[done..].iter().position(|item| item.is_expanded) {
            call.current += skipped as u32;
            self.expansion.calls.push(call)?;
            let argument = &mut self.expansion.arguments[call.current as usize];
            argument.expanded.start = self.expansion.expanded.len() as u32;
            let written = argument.written;
            return self.enter(Source::Argument, written);
        }
        let built = self.substitute(call)?;
        self.expansion.arguments.truncate(call.first_argument as usize);
        self.expansion.written.truncate(call.written_before as usize);
        self.expansion.expanded.truncate(call.expanded_before as usize);
        self.enter(Source::Built(call.id), built)
    }

    fn end_argument(&mut self) -> Result<()> {
        let Expansion { frames, calls, arguments, expanded, .. } = &mut self.expansion;
        let Some(call) = calls.pop() else { return Ok(()) };
        frames.pop();
        arguments[call.current as usize].expanded.end = expanded.len() as u32;
        let next = Call { current: call.current + 1, ..call };
        self.go_on(next).map_err(|failure| failure.at(call.at.index()))
    }
}
