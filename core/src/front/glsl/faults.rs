//! Reporting errors.
//!
//! A fault in the grammar ends the reading. After any other, what is faulty gets the type
//! [`Ty::FAULTY`], which every later check lets through, so each message is about a fault of its own.

use core::cell::Cell;
use core::fmt::{self, Display};

use super::code::{FunctionId, VariableId};
use super::keywords;
use super::language::{Feature, Versions};
use super::layouts::Layout;
use super::message::Excerpt;
use super::names::Name;
use super::needs::Need;
use super::qualifiers::{Declarator, Qualifiers, Words};
use super::reader::Reader;
use super::symbols::Symbol;
use super::token::{Position, Token};
use super::ty::Ty;
use super::type_names::Spelled;
use crate::error::Cause;
use crate::error::{Failure, Result, malformed};

const MAX_ERRORS: u32 = 20;
const MAX_LISTED_OVERLOADS: usize = 4;

const TOO_EARLY: Failure = malformed!("this version of GLSL does not have this");

/// What a message says after its cause.
#[derive(Clone, Copy)]
pub enum Note {
    Sign(Token),
    Expected(&'static str),
    Found(Ty),
    Mismatch {
        expected: Ty,
        found: Ty,
    },
    Operands(Ty, Ty),
    Layout(Layout),
    /// The preprocessor's `refused_extension`.
    Extension,
    /// The reader's `argument_types`, and what the shader's own functions take, from this one back.
    Arguments(Option<FunctionId>),
    Qualifier(Words),
    Index {
        found: i64,
        length: u32,
    },
    Needs(Need),
}

#[derive(Default)]
pub struct Faults {
    pub subject: Option<Name>,
    pub first: Option<Failure>,
    pub first_at: Option<Position>,
    /// How many have been reported, or as if all have been once no more are wanted.
    count: u32,
    /// Whether only the first is wanted.
    pub is_trial: bool,
    /// How far the text had been read at the first.
    pub progress: u32,
    /// With the failure that it belongs to, since that may be dropped without a report.
    note: Cell<Option<(Failure, Note)>>,
}

impl Faults {
    pub fn require_none(&self) -> Result<()> {
        self.first.map_or(Ok(()), Err)
    }
}

impl Reader<'_, '_, '_> {
    /// Says what the next failures are about.
    #[inline]
    pub fn blame(&mut self, at: Position, subject: Option<Name>) {
        (self.draft.at, self.faults.subject) = (at.index() as u32, subject);
    }

    #[inline]
    pub fn blame_token(&mut self) {
        self.blame(self.ahead.at, self.ahead.word);
    }

    #[inline]
    pub fn blame_declared(&mut self, declared: &Declarator) {
        self.blame(declared.at, declared.name);
    }

    pub fn blame_variable(&mut self, id: VariableId) {
        let Declarator { at, name, .. } = self.variable(id).declared;
        self.blame(at, name);
    }

    pub fn blame_function(&mut self, id: FunctionId) {
        self.blame(self.functions[id].at, self.functions[id].name);
    }

    pub fn blamed_position(&self) -> Position {
        Position::new(self.draft.at as usize)
    }

    /// Reports a rule that is broken, and goes on.
    #[inline]
    pub fn rule(&mut self, holds: bool, otherwise: Failure) {
        if !holds {
            self.report(otherwise);
        }
    }

    #[inline]
    pub fn require_feature(&self, feature: Feature) -> Result<()> {
        if self.input.extensions.warned.contains(feature) {
            self.input.sources.warn(self.blamed_position(), &[], "this uses an extension");
        }
        self.require_or(self.has(feature), Need::Feature(feature))
    }

    #[inline]
    pub fn require_version(&self, desktop: u16, es: u16) -> Result<()> {
        self.require_or(self.since(desktop, es), Need::Version(Versions::new(desktop, es)))
    }

    #[inline]
    pub fn require_or(&self, holds: bool, need: Need) -> Result<()> {
        if holds { Ok(()) } else { Err(self.noted(TOO_EARLY, Note::Needs(need))) }
    }

    /// Fails, and names one, if a declaration has any of some qualifiers.
    #[inline]
    pub fn forbid(&self, qualifiers: Qualifiers, words: Words) -> Result<()> {
        if qualifiers.has(words) { Err(self.misplaced(qualifiers, words)) } else { Ok(()) }
    }

    #[cold]
    fn misplaced(&self, qualifiers: Qualifiers, words: Words) -> Failure {
        let note = match (qualifiers.words & words).first() {
            Words::LAYOUT => Note::Layout(self.layouts(qualifiers)[0]),
            word => Note::Qualifier(word),
        };
        self.noted(malformed!("it has a qualifier that cannot stand here"), note)
    }

    /// Reports a check that has failed, and goes on.
    #[inline]
    pub fn go_past(&mut self, checked: Result<()>) {
        checked.unwrap_or_else(|failure| self.report(failure));
    }

    /// The same, unless nothing more can be read after it.
    #[inline]
    pub fn recover(&mut self, checked: Result<()>) -> Result<()> {
        match checked {
            Err(failure) if matches!(failure.cause(), Cause::Malformed) => {
                self.report(failure);
                Ok(())
            }
            _ => checked,
        }
    }

    /// The same for a check of the latest operand, which becomes faulty if it has failed.
    #[inline]
    pub fn recover_operand(&mut self, checked: Result<()>) -> Result<()> {
        if checked.is_err() {
            self.operand.make_faulty();
        }
        self.recover(checked)
    }

    #[cold]
    #[inline(never)]
    pub fn noted(&self, failure: Failure, note: Note) -> Failure {
        self.faults.note.set(Some((failure, note)));
        failure
    }

    /// Fails, and says which type was found.
    #[cold]
    #[inline(never)]
    pub fn refuse(&self, failure: Failure, found: Ty) -> Result<()> {
        Err(self.noted(failure, Note::Found(found)))
    }

    /// A name that is unknown may be one that a later version or an extension would have brought.
    #[cold]
    pub fn undeclared(&self, failure: Failure) -> Failure {
        let Some(name) = self.faults.subject.filter(|_| !self.faults.is_trial) else {
            return failure;
        };
        if self.has_remedy(Need::Word(name)) {
            self.noted(failure, Note::Needs(Need::Word(name)))
        } else if self.input.refused_extension.is_some() {
            self.noted(failure, Note::Extension)
        } else {
            failure
        }
    }

    #[cold]
    pub fn expected(&mut self, what: &'static str) -> Failure {
        self.unexpected(Note::Expected(what))
    }

    #[cold]
    pub fn unexpected(&mut self, note: Note) -> Failure {
        self.blame_token();
        let failure = match self.ahead.token {
            Token::Reserved => malformed!("this word is reserved in this version of GLSL"),
            Token::End => malformed!("the text ends too soon"),
            _ => malformed!("a syntax error"),
        };
        let failure = self.noted(failure, note);
        let is_unknown = self.seen_name().is_some_and(|it| self.symbol(it) == Symbol::Unknown);
        if is_unknown || self.sees(Token::Reserved) {
            return self.undeclared(failure);
        }
        if let sign @ [_, ..] = self.ahead.token.spelling() {
            self.faults.subject = self.input.names.intern(sign).ok();
        }
        failure
    }

    /// Reports a failure as the last.
    #[cold]
    pub fn give_up(&mut self, failure: Failure) {
        self.report(failure);
        self.stop();
        (self.ahead.token, self.ahead.word) = (Token::End, None);
    }

    /// The parser then finds that the text ends, and what it says of that is not reported.
    fn stop(&mut self) {
        (self.faults.count, self.input.sources.is_quiet) = (MAX_ERRORS, true);
        self.input.stop();
    }

    #[cold]
    #[inline(never)]
    pub fn report(&mut self, failure: Failure) {
        if self.faults.count == MAX_ERRORS {
            return;
        }
        // A failure with a position of its own is the preprocessor's, which has its own subject.
        let subject = self.faults.subject.filter(|_| failure.position().is_none());
        let at = Position::new(failure.position().unwrap_or(self.draft.at) as usize);
        let at = Some(at).filter(|_| !matches!(failure.cause(), Cause::StorageFull));
        if self.faults.first.is_none() {
            (self.faults.first, self.faults.first_at) = (Some(failure), at);
            self.faults.progress = self.ahead.at.index() as u32;
        }
        self.faults.count += 1;
        let note = self.faults.note.take();
        let note = note.as_ref().filter(|noted| noted.0 == failure);
        let detail = note.map(|(_, note)| fmt::from_fn(|f| self.write_note(note, f)));
        let detail = detail.as_ref().map(|detail| detail as &dyn Display);
        self.input.sources.report(failure, at, self.text(subject), detail);
        if self.faults.is_trial || self.faults.count == MAX_ERRORS {
            self.stop();
        }
    }

    fn write_note(&self, note: &Note, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *note {
            Note::Sign(sign) => write!(f, "expected `{}`", Excerpt(sign.spelling())),
            Note::Expected(what) => write!(f, "expected {what}"),
            Note::Found(ty) => self.write_type("found ", ty, f),
            Note::Mismatch { expected, found } => {
                self.write_type("expected ", expected, f)?;
                self.write_type(", found ", found, f)
            }
            Note::Operands(left, right) => {
                self.write_type("found ", left, f)?;
                self.write_type(" and ", right, f)
            }
            Note::Layout(ref layout) => write_found(layout, f),
            Note::Qualifier(word) => write_found(&keywords::spelling(word), f),
            Note::Extension => {
                let name = Excerpt(self.input.refused_extension.unwrap_or_default());
                write!(f, "it may belong to `{name}`, which is not supported")
            }
            Note::Index { found, length } => {
                if length > 0 {
                    write!(f, "expected 0 to {}, ", length - 1)?;
                }
                write!(f, "found {found}")
            }
            Note::Needs(need) => self.write_remedies(need, f),
            Note::Arguments(latest) => {
                let all = core::iter::successors(latest, |&id| self.functions[id].overloads);
                for (index, id) in all.enumerate() {
                    if index == MAX_LISTED_OVERLOADS {
                        f.write_str(" or others")?;
                        break;
                    }
                    f.write_str(if index == 0 { "expected (" } else { " or (" })?;
                    self.write_types(self.parameters_of(id).iter().map(|it| it.ty), f)?;
                }
                f.write_str(if latest.is_some() { ", found (" } else { "found (" })?;
                self.write_types(self.argument_types.iter().copied(), f)
            }
        }
    }

    fn write_type(&self, lead: &str, ty: Ty, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(lead)?;
        Spelled { ty, types: &self.types, names: &self.input.names }.fmt(f)
    }

    fn write_types(
        &self,
        types: impl Iterator<Item = Ty>,
        f: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        for (index, ty) in types.enumerate() {
            self.write_type(if index == 0 { "" } else { ", " }, ty, f)?;
        }
        f.write_str(")")
    }
}

pub fn write_found(what: &dyn Display, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    write!(f, "found `{what}`")
}
