//! Which extensions exist, which work, and which a shader has turned on.

mod table;

use table::{EXTENSIONS, FOREIGN};

use super::features::Features;
use super::language::{Feature, Language};
use crate::chip::Target;
use crate::chip::abi::Predecessor;
use crate::chip::capabilities::facilities::Facility;

#[derive(Clone, Copy)]
struct Extension {
    name: &'static str,
    /// The first desktop and ES versions that can have it, or 0 for none.
    since: (u16, u16),
    works: Works,
    home: Home,
    features: &'static [Feature],
}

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
    const fn only(self, home: Home) -> Self {
        Self { home, ..self }
    }

    fn exists_in(&self, language: &Language) -> bool {
        language.since(self.since.0, self.since.1)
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

fn find(name: &[u8]) -> Option<usize> {
    let name = name.strip_prefix(b"GL_")?;
    EXTENSIONS.iter().position(|extension| extension.name.as_bytes() == name)
}

/// Whether a name is that of an extension's macro.
pub fn has_macro(name: &[u8], language: &Language, target: Target) -> bool {
    find(name).is_some_and(|index| EXTENSIONS[index].support(language, target) == Support::Full)
}

/// The first extension that is not refused, and with which a language would be good enough.
pub fn first_that(
    language: &Language,
    suffices: &dyn Fn(&Language) -> bool,
) -> Option<&'static str> {
    let helps = |extension: &&Extension| {
        let mut with = *language;
        extension.features.iter().for_each(|&feature| with.features.insert(feature));
        extension.exists_in(language) && !matches!(extension.works, Works::Never) && suffices(&with)
    };
    EXTENSIONS.iter().find(helps).map(|extension| extension.name)
}

/// The behaviour of each extension. Several may bring one feature, so the features alone cannot say
/// what is left when one is disabled.
pub struct Extensions([Behaviour; EXTENSIONS.len()]);

impl Extensions {
    pub fn new() -> Self {
        Self([Behaviour::Disable; EXTENSIONS.len()])
    }

    pub fn set(
        &mut self,
        name: &[u8],
        behaviour: Behaviour,
        language: &mut Language,
        target: Target,
    ) -> Support {
        let Some(index) = find(name) else {
            let name = name.strip_prefix(b"GL_");
            let is_foreign = FOREIGN.split(' ').any(|foreign| Some(foreign.as_bytes()) == name);
            return if is_foreign { Support::Refused } else { Support::Unknown };
        };
        self.0[index] = behaviour;
        self.apply(language);
        EXTENSIONS[index].support(language, target)
    }

    /// `all` stands for the extensions whose macros are defined.
    pub fn set_all(&mut self, behaviour: Behaviour, language: &mut Language, target: Target) {
        for (own, extension) in self.0.iter_mut().zip(EXTENSIONS) {
            let works = extension.support(language, target) == Support::Full;
            *own = if works { behaviour } else { Behaviour::Disable };
        }
        self.apply(language);
    }

    fn apply(&self, language: &mut Language) {
        let (mut features, mut warned) = (language.core_features(), Features::default());
        for wanted in [Behaviour::Enable, Behaviour::Warn] {
            let chosen = EXTENSIONS.iter().zip(self.0).filter(|&(_, own)| own == wanted);
            for (extension, _) in chosen.filter(|(extension, _)| extension.applies_to(language)) {
                for &feature in extension.features {
                    if wanted == Behaviour::Warn && !features.contains(feature) {
                        warned.insert(feature);
                    }
                    features.insert(feature);
                }
            }
        }
        (language.features, language.warned) = (features, warned);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn no_name_is_listed_twice() {
        let mut seen = BTreeSet::new();
        for name in EXTENSIONS.iter().map(|extension| extension.name).chain(FOREIGN.split(' ')) {
            assert!(!name.is_empty() && seen.insert(name), "{name}");
        }
    }
}
