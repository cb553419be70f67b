//! Which extensions exist, which work, and which a shader has turned on.

mod table;

use table::{FOREIGN, TABLE};

use super::features::Features;
use super::language::{Feature, Language, Versions};
use super::lexicon::Spelling;
use super::lexicon::{Lexicon, lexicon};
use crate::chip::Target;
use crate::chip::abi::Predecessor;
use crate::chip::capabilities::facilities::Facility;

/// An extension as its table has it.
struct Row {
    name: &'static str,
    extension: Extension,
    features: &'static [Feature],
}

#[derive(Clone, Copy)]
struct Extension {
    /// Those that can have it.
    since: Versions,
    works: Works,
    home: Home,
    /// Among [`FEATURES`], where they follow those of the extension before it.
    features_end: u16,
}

impl Row {
    const fn only(mut self, home: Home) -> Self {
        self.extension.home = home;
        self
    }
}

const NAMED: &[(&str, Extension)] = &{
    let (mut all, mut index, mut end) = ([("", TABLE[0].extension); TABLE.len()], 0, 0);
    while index < all.len() {
        end += TABLE[index].features.len() as u16;
        all[index] = (TABLE[index].name, Extension { features_end: end, ..TABLE[index].extension });
        index += 1;
    }
    all
};

static FEATURES: [Feature; NAMED[NAMED.len() - 1].1.features_end as usize] = {
    let (mut all, mut index) = ([Feature::Integers; _], 0);
    while index < TABLE.len() {
        let (own, end) = (TABLE[index].features, NAMED[index].1.features_end as usize);
        all.split_at_mut(end).0.split_at_mut(end - own.len()).1.copy_from_slice(own);
        index += 1;
    }
    all
};

const NAMED_FOREIGN: &[(&str, ())] = &{
    let (mut all, mut index) = ([("", ()); FOREIGN.len()], 0);
    while index < all.len() {
        all[index].0 = FOREIGN[index];
        index += 1;
    }
    all
};

lexicon!(NAMES, EXTENSIONS: Extension = NAMED, buckets: 1);
lexicon!(FOREIGN_NAMES: () = NAMED_FOREIGN, buckets: 1);

/// It is on from the start, since it is older than the directive.
const RECTANGLES: usize = {
    let mut index = 0;
    while !crate::names::are_equal(TABLE[index].name, "ARB_texture_rectangle") {
        index += 1;
    }
    index
};

/// The only language in which it brings all that it should.
#[derive(Clone, Copy)]
enum Home {
    Any,
    Vulkan,
    OpenGl,
    /// ES 3.00 has the same under other names.
    FirstEs,
}

#[derive(Clone, Copy)]
enum Works {
    Always,
    With(Facility),
    Partly,
    Never,
}

/// What a shader can expect of an extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Support {
    /// Only this defines its macro.
    Full,
    /// Its features are read, and the back end refuses what the chip cannot do.
    NotOnChip,
    Partial,
    /// It belongs to another version or dialect.
    NotInLanguage,
    Refused,
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Behaviour {
    Disable,
    Warn,
    Enable,
}

impl Extension {
    fn exists_in(&self, language: &Language) -> bool {
        language.reaches(self.since)
    }

    /// uam lets any version, desktop or ES, turn on any extension.
    fn applies_to(&self, language: &Language) -> bool {
        self.exists_in(language)
            || language.predecessor == Some(Predecessor::Uam) && !language.is_vulkan()
    }

    fn support(&self, language: &Language, target: Target) -> Support {
        let is_at_home = match self.home {
            Home::Any => true,
            Home::Vulkan => language.is_vulkan(),
            Home::OpenGl => !language.is_vulkan(),
            Home::FirstEs => !language.since(0, 300),
        };
        match self.works {
            _ if !self.exists_in(language) || !is_at_home => Support::NotInLanguage,
            Works::With(facility) if !facility.is_on(target) => Support::NotOnChip,
            Works::Always | Works::With(_) => Support::Full,
            Works::Partly => Support::Partial,
            Works::Never => Support::Refused,
        }
    }
}

fn features(index: usize) -> &'static [Feature] {
    let first = EXTENSIONS.get(index.wrapping_sub(1)).map_or(0, |before| before.features_end);
    &FEATURES[first.into()..EXTENSIONS[index].features_end.into()]
}

fn find(names: &Lexicon, name: &[u8]) -> Option<usize> {
    names.first(name.strip_prefix(b"GL_")?)
}

/// Whether a name is that of an extension's macro.
pub fn has_macro(name: &[u8], language: &Language, target: Target) -> bool {
    find(&NAMES, name)
        .is_some_and(|index| EXTENSIONS[index].support(language, target) == Support::Full)
}

/// The first extension that is not refused, and with which a language would be good enough.
pub fn first_that(language: &Language, suffices: &dyn Fn(&Language) -> bool) -> Option<Spelling> {
    let helps = |&index: &usize| {
        let (extension, mut with) = (&EXTENSIONS[index], *language);
        features(index).iter().for_each(|&feature| with.features.insert(feature));
        extension.exists_in(language) && !matches!(extension.works, Works::Never) && suffices(&with)
    };
    (0..EXTENSIONS.len()).find(helps).map(|index| NAMES.spelling(index))
}

pub struct Extensions {
    /// Whether `warned` has any.
    pub warns: bool,
    /// The features that only an extension with the behaviour `warn` brings.
    pub warned: Features,
    /// Several may bring one feature, so the features alone cannot say what is left when one is disabled.
    behaviours: [Behaviour; TABLE.len()],
}

impl Extensions {
    pub const fn new() -> Self {
        Self { warns: false, warned: Features::NONE, behaviours: [Behaviour::Disable; _] }
    }

    pub fn enable_rectangles(&mut self, language: &mut Language) {
        self.set_one(RECTANGLES, Behaviour::Enable, language);
    }

    pub fn set(
        &mut self,
        name: &[u8],
        behaviour: Behaviour,
        language: &mut Language,
        target: Target,
    ) -> Support {
        let Some(index) = find(&NAMES, name) else {
            return find(&FOREIGN_NAMES, name).map_or(Support::Unknown, |_| Support::Refused);
        };
        self.set_one(index, behaviour, language);
        EXTENSIONS[index].support(language, target)
    }

    fn set_one(&mut self, index: usize, behaviour: Behaviour, language: &mut Language) {
        self.behaviours[index] = behaviour;
        match behaviour == Behaviour::Enable && !self.warns {
            true => self.add_features(index, language),
            false => self.apply(language),
        }
    }

    /// `all` stands for the extensions whose macros are defined.
    pub fn set_all(&mut self, behaviour: Behaviour, language: &mut Language, target: Target) {
        for (own, extension) in self.behaviours.iter_mut().zip(EXTENSIONS) {
            let works = extension.support(language, target) == Support::Full;
            *own = if works { behaviour } else { Behaviour::Disable };
        }
        self.apply(language);
    }

    fn apply(&mut self, language: &mut Language) {
        language.set_version(language.version, language.profile);
        (self.warns, self.warned) = (false, Features::NONE);
        for wanted in [Behaviour::Enable, Behaviour::Warn] {
            for index in 0..EXTENSIONS.len() {
                if self.behaviours[index] == wanted {
                    self.add_features(index, language);
                }
            }
        }
    }

    fn add_features(&mut self, index: usize, language: &mut Language) {
        if EXTENSIONS[index].applies_to(language) {
            for &feature in features(index) {
                if self.behaviours[index] == Behaviour::Warn && !language.has(feature) {
                    self.warned.insert(feature);
                    self.warns = true;
                }
                language.features.insert(feature);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn no_name_is_listed_twice() {
        let mut seen = BTreeSet::new();
        for name in TABLE.iter().map(|row| row.name).chain(FOREIGN.iter().copied()) {
            assert!(!name.is_empty() && seen.insert(name), "{name}");
        }
    }
}
