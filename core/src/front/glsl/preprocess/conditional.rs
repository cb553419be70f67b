//! `#if` and its kin.

use super::Preprocessor;
use super::directives::Directive;
use super::lexeme::{Mode, OPEN_COMMENT};
use super::macros::Meaning;
use crate::error::{Result, malformed};
use crate::front::glsl::lex::{Class, LineEnd};
use crate::front::glsl::names::Name;
use crate::front::glsl::token::Position;

/// An `#if` whose `#endif` has not come.
#[derive(Clone, Copy)]
pub struct Conditional {
    at: Position,
    /// Whether all of it is in a skipped group, where only the order of its directives matters.
    is_skipped: bool,
    /// Whether a group has been chosen, or none can be.
    is_decided: bool,
    has_else: bool,
}

/// Follows the conditionals that test only the macro in which this attempt and the next would differ.
#[derive(Default)]
pub struct DialectTest {
    /// Whether the latest condition has named it, and whether anything else, which might decide instead.
    pub is_named: bool,
    pub names_others: bool,
    /// Where the latest such conditional starts and, once it is closed, ends.
    pub span: Option<(Position, Option<Position>)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Branch {
    If,
    IfDefined,
    IfUndefined,
    Elif,
    Else,
    End,
}

impl Preprocessor<'_> {
    /// Reads a directive, and skips to the next text that counts.
    pub(super) fn conditional(&mut self, branch: Branch) -> Result<()> {
        let mut counts = self.branch(branch, false)?;
        while !counts {
            self.lexer.skip_line();
            match self.lexer.next(LineEnd::Blank) {
                Class::Hash => {
                    if let Some(Directive::Branch(branch)) = Directive::named(self.word()?) {
                        counts = self.branch(branch, true)?;
                    }
                }
                Class::OpenComment => return Err(OPEN_COMMENT.at(self.position().index())),
                Class::End if !self.leave_file()? => return self.require_closed_conditionals(),
                _ => {}
            }
        }
        Ok(())
    }

    /// Whether the text after the directive counts.
    fn branch(&mut self, branch: Branch, is_skipping: bool) -> Result<bool> {
        let mut open = match branch {
            Branch::If | Branch::IfDefined | Branch::IfUndefined => {
                let (at, is_skipped) = (self.position(), is_skipping);
                Conditional { at, is_skipped, is_decided: is_skipped, has_else: false }
            }
            _ => self
                .conditionals
                .pop()
                .ok_or_else(|| self.fault_here(malformed!("no #if is open")))?,
        };
        if open.has_else && branch != Branch::End {
            return Err(self.fault_here(malformed!("only #endif can follow #else")));
        }
        if matches!(branch, Branch::Else | Branch::End) && !open.is_skipped {
            self.end_directive()?;
        }
        (self.dialect_test.is_named, self.dialect_test.names_others) = (false, false);
        let counts = match branch {
            Branch::End => {
                if self.dialect_test.span == Some((open.at, None)) {
                    self.dialect_test.span = Some((open.at, Some(self.position())));
                }
                return Ok(!open.is_skipped);
            }
            _ if open.is_decided => false,
            Branch::Else => true,
            Branch::If | Branch::Elif => {
                self.next_expanded(Mode::Condition)?;
                let value = self.expression(Mode::Condition)?;
                self.require_end()?;
                value != 0
            }
            Branch::IfDefined | Branch::IfUndefined => {
                let name = self.macro_name()?;
                self.end_directive()?;
                (self.tested_meaning(name) == Meaning::Plain) == (branch == Branch::IfUndefined)
            }
        };
        let DialectTest { is_named, names_others, span } = self.dialect_test;
        if is_named && !names_others && !matches!(span, Some((_, None))) {
            self.dialect_test.span = Some((open.at, None));
        }
        open.is_decided |= counts;
        open.has_else = branch == Branch::Else;
        self.conditionals.push(open)?;
        Ok(counts)
    }

    /// The meaning of a name in a condition.
    pub(super) fn tested_meaning(&mut self, name: Name) -> Meaning {
        let telling: &[u8] = if self.states_version { b"VULKAN" } else { b"GL_ES" };
        match self.names.text(name) == telling {
            true => self.dialect_test.is_named = true,
            false => self.dialect_test.names_others = true,
        }
        self.meaning(name)
    }

    /// Whether a recent place was written for this dialect, so that a fault there is no sign of another.
    pub fn is_for_dialect(&self, at: Position) -> bool {
        let holds = |(start, end): (_, Option<_>)| start <= at && end.is_none_or(|end| at < end);
        self.dialect_test.span.is_some_and(holds)
    }

    pub(super) fn require_closed_conditionals(&self) -> Result<()> {
        let unclosed = malformed!("this conditional has no #endif");
        self.conditionals.last().map_or(Ok(()), |open| Err(unclosed.at(open.at.index())))
    }
}
