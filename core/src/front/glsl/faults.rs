//! Reporting errors.
//!
//! A fault in the grammar ends the reading. After any other, what is faulty gets the type
//! [`Ty::Faulty`], which every later check lets through, so each message is about a fault of its own.

use core::cell::Cell;
use core::fmt::{self, Display};

use super::code::FunctionId;
use super::language::Feature;
use super::names::Name;
use super::needs::Need;
use super::qualifiers::{Layout, Qualifiers};
use super::reader::Reader;
use super::token::{Position, Sign};
use super::type_names::Spelled;
use super::types::Ty;
use crate::error::{Cause, Failure, Result, malformed};

const MAX_ERRORS: u32 = 20;
const MAX_LISTED_OVERLOADS: usize = 4;

const TOO_EARLY: Failure = malformed!("this version of GLSL does not have this");

/// What a message says after its cause.
#[derive(Clone, Copy, Default)]
pub enum Note {
    #[default]
    None,
    Sign(Sign),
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
    /// The reader's `argument_types`.
    Arguments,
    /// The same, and what the shader's own functions take, from this one back.
    Overloads(FunctionId),
    Qualifier(&'static str),
    Index {
        found: i64,
        length: u32,
    },
    Needs(Need),
}

#[derive(Default)]
pub struct Faults {
    pub first: Option<Failure>,
    pub first_at: Option<Position>,
    count: u32,
    /// Whether only the first is wanted.
    pub is_trial: bool,
    /// How far the text had been read at the first.
    pub progress: u32,
    pub subject: Option<Name>,
    pub note: Cell<Note>,
}

impl Faults {
    #[inline]
    pub fn may_go_on(&self) -> Result<()> {
        match self.first {
            Some(first) if self.is_trial || self.count >= MAX_ERRORS => Err(first),
            _ => Ok(()),
        }
    }
}

impl Reader<'_, '_, '_> {
    /// Says what the next failures are about.
    #[inline]
    pub fn blame(&mut self, at: Position, subject: Option<Name>) {
        (self.draft.at, self.faults.subject) = (at.index() as u32, subject);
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
        if self.language().warns_of(feature) {
            let at = Position::new(self.draft.at as usize);
            self.input.sources.warn(at, None, &"this uses an extension");
        }
        self.require_or(self.has(feature), Need::Feature(feature))
    }

    #[inline]
    pub fn require_version(&self, desktop: u16, es: u16) -> Result<()> {
        self.require_or(self.since(desktop, es), Need::Version(desktop, es))
    }

    #[inline]
    pub fn require_or(&self, holds: bool, need: Need) -> Result<()> {
        if holds { Ok(()) } else { Err(self.noted(TOO_EARLY, Note::Needs(need))) }
    }

    /// Fails, and names one, if there are any of these qualifiers.
    #[inline]
    pub fn forbid(&self, qualifiers: Qualifiers) -> Result<()> {
        let misplaced = malformed!("it has a qualifier that cannot stand here");
        match qualifiers.first_word(&self.layouts) {
            Some(word) => Err(self.noted(misplaced, Note::Qualifier(word))),
            None => Ok(()),
        }
    }

    /// Reports a check that has failed, and goes on.
    #[inline]
    pub fn go_past(&mut self, checked: Result<()>) {
        checked.unwrap_or_else(|failure| self.report(failure));
    }

    #[cold]
    pub fn noted(&self, failure: Failure, note: Note) -> Failure {
        self.faults.note.set(note);
        failure
    }

    /// A name that is unknown may be one that a later version or an extension would have brought.
    #[cold]
    pub fn undeclared(&self, failure: Failure) -> Failure {
        self.noted(failure, self.why_unknown().unwrap_or_default())
    }

    /// Why the subject may have no meaning.
    pub fn why_unknown(&self) -> Option<Note> {
        let need = self
            .needs_of(self.faults.subject.filter(|_| !self.faults.is_trial)?)
            .find(|&need| self.has_remedy(need));
        need.map(Note::Needs).or(self.input.refused_extension.map(|_| Note::Extension))
    }

    /// Reports what a check has found, unless nothing more can be read after it.
    #[inline]
    pub fn recover<T>(&mut self, checked: Result<T>) -> Result<Option<T>> {
        match checked {
            Ok(value) => Ok(Some(value)),
            Err(failure) if matches!(failure.cause(), Cause::Malformed(_)) => {
                self.report(failure);
                Ok(None)
            }
            Err(failure) => Err(failure),
        }
    }

    #[cold]
    #[inline(never)]
    pub fn report(&mut self, failure: Failure) {
        let note = self.faults.note.take();
        if self.faults.may_go_on().is_err() {
            return;
        }
        // A failure with a position of its own is the preprocessor's, which has its own subject.
        let subject = self.faults.subject.filter(|_| failure.position().is_none());
        let at = Position::new(failure.position().unwrap_or(self.draft.at) as usize);
        let at = Some(at).filter(|_| *failure.cause() != Cause::StorageFull);
        if self.faults.first.is_none() {
            (self.faults.first, self.faults.first_at) = (Some(failure), at);
            self.faults.progress = self.at.index() as u32;
        }
        self.faults.count += 1;
        let subject = subject.map(|name| self.text(name));
        let detail = fmt::from_fn(|f| self.write_note(note, f));
        self.input.sources.report(
            failure,
            at,
            subject.as_ref().map(|text| text as &dyn Display),
            (!matches!(note, Note::None)).then_some(&detail as &dyn Display),
        );
    }

    fn write_note(&self, note: Note, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spell = |ty| Spelled { ty, types: &self.types, names: &self.input.names };
        match note {
            Note::None => Ok(()),
            Note::Sign(sign) => write!(f, "expected `{sign}`"),
            Note::Expected(what) => write!(f, "expected {what}"),
            Note::Found(ty) => write!(f, "found {}", spell(ty)),
            Note::Mismatch { expected, found } => {
                write!(f, "expected {}, found {}", spell(expected), spell(found))
            }
            Note::Operands(left, right) => write!(f, "found {} and {}", spell(left), spell(right)),
            Note::Layout(layout) => write!(f, "found `{}`", layout.name()),
            Note::Extension => write!(
                f,
                "it may belong to `{}`, which is not supported",
                self.input.refused_extension.unwrap_or("")
            ),
            Note::Qualifier(word) => write!(f, "found `{word}`"),
            Note::Index { found, length: 0 } => write!(f, "found {found}"),
            Note::Index { found, length } => {
                write!(f, "expected 0 to {}, found {found}", length - 1)
            }
            Note::Needs(need) => self.write_remedies(need, f),
            Note::Arguments => self.write_types("found", self.argument_types.iter().copied(), f),
            Note::Overloads(latest) => {
                let all = core::iter::successors(Some(latest), |&id| self.functions[id].overloads);
                for (index, id) in all.enumerate() {
                    if index == MAX_LISTED_OVERLOADS {
                        f.write_str(" or others")?;
                        break;
                    }
                    let parameters = &self.parameters[self.functions[id].parameter_range()];
                    let lead = if index == 0 { "expected" } else { " or" };
                    self.write_types(lead, parameters.iter().map(|it| it.ty), f)?;
                }
                self.write_types(", found", self.argument_types.iter().copied(), f)
            }
        }
    }

    fn write_types(
        &self,
        lead: &str,
        types: impl Iterator<Item = Ty>,
        f: &mut fmt::Formatter<'_>,
    ) -> fmt::Result {
        write!(f, "{lead} (")?;
        for (index, ty) in types.enumerate() {
            let ty = Spelled { ty, types: &self.types, names: &self.input.names };
            write!(f, "{}{ty}", if index == 0 { "" } else { ", " })?;
        }
        f.write_str(")")
    }
}
