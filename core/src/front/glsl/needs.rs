//! What a shader must change to get a part of the language that it lacks.
//!
//! No table says so. The rule that refused the part is asked again, of each later version and then
//! of each extension.

use core::fmt;

use super::built_ins::BuiltInVariable;
use super::check::layout::Subject;
use super::faults::write_found;
use super::language::{Feature, Language, Versions};
use super::layouts::Layout;
use super::lexicon::Spelling;
use super::names::Name;
use super::preprocess::Preprocessor;
use super::reader::Reader;
use super::token::{Position, Token};
use super::{extensions, functions, keywords};

#[derive(Clone, Copy)]
pub enum Need {
    Feature(Feature),
    Version(Versions),
    /// To be a keyword or a built-in function.
    Word(Name),
    Variable(BuiltInVariable),
    Layout(Layout, Subject),
}

fn is_of_language(word: &[u8], language: &Language) -> bool {
    !matches!(keywords::classify(word, language), None | Some((Token::Name | Token::Reserved, _)))
        || functions::family(word).is_some_and(|family| functions::exists(family, language))
}

impl Preprocessor<'_> {
    /// Warns if a word owes its meaning to an extension whose behaviour is `warn`.
    #[cold]
    pub(super) fn warn_of_word(&self, name: Name, at: Position) {
        let (word, mut without) = (self.names.text(name), self.language);
        without.features.remove_all(&self.extensions.warned);
        if is_of_language(word, &self.language) && !is_of_language(word, &without) {
            self.sources.warn(at, word, "this uses an extension");
        }
    }
}

impl Reader<'_, '_, '_> {
    fn is_met(&self, need: &Need, language: &Language) -> bool {
        match *need {
            Need::Feature(feature) => language.has(feature),
            Need::Version(versions) => language.reaches(versions),
            Need::Word(name) => is_of_language(self.text(name), language),
            Need::Variable(variable) => variable.exists(language),
            Need::Layout(layout, subject) => self.knows_layout(layout, &subject, language),
        }
    }

    pub fn has_remedy(&self, need: Need) -> bool {
        !self.is_met(&need, self.language()) && !matches!(self.remedies(&need), (None, None))
    }

    /// The first later version and the first extension that would each do.
    fn remedies(&self, need: &Need) -> (Option<u16>, Option<Spelling>) {
        let suffices = &|language: &Language| self.is_met(need, language);
        (
            self.language().first_version_that(suffices),
            extensions::first_that(self.language(), suffices),
        )
    }

    pub fn write_remedies(&self, need: Need, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Need::Layout(layout, _) = &need {
            write_found(layout, f)?;
            f.write_str(", and ")?;
        }
        let (version, extension) = self.remedies(&need);
        let mut lead = "it needs";
        if let Some(version) = version.map(u32::from) {
            write!(f, "{lead} #version {version}{}", if self.is_es() { " es" } else { "" })?;
            lead = " or";
        }
        match extension {
            Some(name) => write!(f, "{lead} GL_{name}"),
            None if version.is_none() => f.write_str("it belongs to another kind of GLSL"),
            None => Ok(()),
        }
    }
}
