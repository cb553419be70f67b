//! What a shader must change to get a part of the language that it lacks.
//!
//! No table says so. The rule that refused the part is asked again, of each later version and then
//! of each extension.

use core::fmt;

use super::built_ins::BuiltInVariable;
use super::check::layout::Subject;
use super::extensions;
use super::functions::{self, Family};
use super::keywords::{Standing, Word};
use super::language::{Feature, Language};
use super::names::Name;
use super::qualifiers::Layout;
use super::reader::Reader;

#[derive(Clone, Copy)]
pub enum Need {
    Feature(Feature),
    /// The first desktop and ES versions.
    Version(u16, u16),
    Word(Word),
    Function(Family),
    Variable(BuiltInVariable),
    Layout(Layout, Subject),
}

impl Reader<'_, '_, '_> {
    pub fn is_met(&self, need: Need, language: &Language) -> bool {
        match need {
            Need::Feature(feature) => language.has(feature),
            Need::Version(desktop, es) => language.since(desktop, es),
            Need::Word(word) => word.standing(language) == Standing::Active,
            Need::Function(family) => functions::exists(family, language),
            Need::Variable(variable) => variable.exists(language),
            Need::Layout(layout, subject) => self.has_layout(layout, subject, language),
        }
    }

    /// What a word needs to be a keyword or a built-in function.
    pub fn needs_of(&self, name: Name) -> impl Iterator<Item = Need> + use<> {
        let function = functions::family(self.text(name)).map(Need::Function);
        [Need::Word(self.symbols[name].word)].into_iter().chain(function)
    }

    /// Warns if the current token owes its meaning to an extension whose behaviour is `warn`.
    #[cold]
    pub fn warn_of_word(&self, name: Name) {
        let (with, without) = (self.language(), &self.language().without_warned());
        if self.needs_of(name).any(|need| self.is_met(need, with) && !self.is_met(need, without)) {
            self.input.sources.warn(self.at, Some(&self.text(name)), &"this uses an extension");
        }
    }

    pub fn has_remedy(&self, need: Need) -> bool {
        !self.is_met(need, self.language()) && self.remedies(need) != (None, None)
    }

    /// The first later version and the first extension that would each do.
    fn remedies(&self, need: Need) -> (Option<u16>, Option<&'static str>) {
        let version = self.language().later().find(|later| self.is_met(need, later));
        let extension = extensions::first_that(self.language(), &|with| self.is_met(need, with));
        (version.map(|language| language.version), extension)
    }

    pub fn write_remedies(&self, need: Need, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Need::Layout(layout, _) = need {
            write!(f, "found `{}`, and ", layout.name())?;
        }
        let profile = if self.language().is_es() { " es" } else { "" };
        match self.remedies(need) {
            (Some(version), None) => write!(f, "it needs #version {version}{profile}"),
            (Some(version), Some(name)) => {
                write!(f, "it needs #version {version}{profile} or GL_{name}")
            }
            (None, Some(name)) => write!(f, "it needs GL_{name}"),
            (None, None) => f.write_str("it belongs to another kind of GLSL"),
        }
    }
}
