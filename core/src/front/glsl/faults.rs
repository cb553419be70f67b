//! Reporting errors.
//!
//! A fault in the grammar ends the reading. After any other, what is faulty gets the type
//! [`Ty::Faulty`], which every later check lets through, so each message is about a fault of its own.

use core::fmt::{self, Display};

use super::language::Feature;
use super::names::Name;
use super::qualifiers::Layout;
use super::reader::Reader;
use super::token::{Position, Sign};
use super::type_names::Spelled;
use super::types::Ty;
use crate::error::{Cause, Failure, Result, malformed};

const MAX_ERRORS: u32 = 20;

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
    pub note: Note,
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

pub const TOO_EARLY: Failure = malformed!("this needs a later version of GLSL, or an extension");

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

    pub fn needs(&mut self, feature: Feature) {
        self.rule(self.has(feature), TOO_EARLY);
        if self.language().warns_of(feature) {
            let at = Position::new(self.draft.at as usize);
            self.input.sources.warn(at, None, &"this uses an extension");
        }
    }

    #[cold]
    pub fn noted(&mut self, failure: Failure, note: Note) -> Failure {
        self.faults.note = note;
        failure
    }

    /// A name that is unknown may be one that an extension would have brought.
    #[cold]
    pub fn undeclared(&mut self, failure: Failure) -> Failure {
        self.noted(failure, self.input.refused_extension.map_or(Note::None, |_| Note::Extension))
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
        let note = core::mem::take(&mut self.faults.note);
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
                "the extension `{}` is not supported",
                self.input.refused_extension.unwrap_or("")
            ),
            Note::Arguments => {
                f.write_str("found (")?;
                for (index, &ty) in self.argument_types.iter().enumerate() {
                    write!(f, "{}{}", if index == 0 { "" } else { ", " }, spell(ty))?;
                }
                f.write_str(")")
            }
        }
    }
}
