//! What each name means to the preprocessor.

use core::ops::Range;

use super::Preprocessor;
use super::lexeme::Raw;
use crate::chip::Stage;
use crate::chip::abi::Predecessor;
use crate::error::{Result, at_most};
use crate::front::glsl::compact::id_type;
use crate::front::glsl::extensions;
use crate::front::glsl::language::{Condition, Language, Profile, always};
use crate::front::glsl::lexicon::lexicon;
use crate::front::glsl::names::Name;
use crate::storage::{Arena, List};

const MAX_ES_NAME_BYTES: u32 = 1024;

id_type!(pub MacroId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    Plain,
    Macro(MacroId),
    /// A predefined macro that stands for a number.
    Constant(u32),
    Line,
    File,
}

/// What a name stands for while the shader has not defined it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Predefined {
    NotAsked,
    Nothing,
    One,
    Hundred,
    Version,
    Line,
    File,
}

/// A parameter of a macro, or a token of its body.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Item {
    pub raw: Raw,
    /// For a token: whether a space comes before it. A second definition must agree in that too.
    pub is_spaced: bool,
    /// For a parameter: whether the body uses it other than by pasting.
    pub is_expanded: bool,
}

/// Its items are its parameters and then its body.
#[derive(Clone, Copy)]
pub struct Macro {
    pub first_item: u32,
    pub first_token: u32,
    pub end: u32,
    pub takes_arguments: bool,
    pub pastes: bool,
    /// Whether its expansion is being read.
    pub is_active: bool,
}

impl Macro {
    pub fn items(&self) -> Range<usize> {
        self.first_item as usize..self.end as usize
    }

    pub fn parameters(&self) -> Range<usize> {
        self.first_item as usize..self.first_token as usize
    }

    pub fn body(&self) -> Range<usize> {
        self.first_token as usize..self.end as usize
    }
}

pub struct Macros<'t> {
    pub definitions: List<'t, Macro>,
    pub items: List<'t, Item>,
}

impl<'t> Macros<'t> {
    pub fn new(arena: Arena<'t>) -> Self {
        Self { definitions: List::new(arena), items: List::new(arena) }
    }
}

/// The stages' are in no specification, but shaders that were written for glslang use them.
#[rustfmt::skip]
const TABLE: &[(&str, (Condition, Predefined))] = &[
    ("__LINE__", (always, Predefined::Line)),
    ("__FILE__", (always, Predefined::File)),
    ("__VERSION__", (always, Predefined::Version)),
    ("VULKAN", (Language::is_vulkan, Predefined::Hundred)),
    ("DEKO3D", (|it| it.predecessor == Some(Predecessor::Uam), Predefined::Hundred)),
    ("GL_ES", (Language::is_es, Predefined::One)),
    ("GL_FRAGMENT_PRECISION_HIGH", (|it| it.since(130, 100), Predefined::One)),
    ("GL_core_profile", (|it| it.since(150, 0), Predefined::One)),
    ("GL_compatibility_profile", (|it| it.profile == Profile::Compatibility, Predefined::One)),
    ("GL_VERTEX_SHADER", (|it| is_desktop(it, Stage::Vertex), Predefined::One)),
    ("GL_TESSELLATION_CONTROL_SHADER", (|it| is_desktop(it, Stage::TessControl), Predefined::One)),
    ("GL_TESSELLATION_EVALUATION_SHADER", (|it| is_desktop(it, Stage::TessEvaluation), Predefined::One)),
    ("GL_GEOMETRY_SHADER", (|it| is_desktop(it, Stage::Geometry), Predefined::One)),
    ("GL_FRAGMENT_SHADER", (|it| is_desktop(it, Stage::Fragment), Predefined::One)),
    ("GL_COMPUTE_SHADER", (|it| is_desktop(it, Stage::Compute), Predefined::One)),
];

lexicon!(NAMES, PREDEFINED: (Condition, Predefined) = TABLE, buckets: 1);

fn is_desktop(language: &Language, stage: Stage) -> bool {
    language.stage == stage && !language.is_es()
}

impl Preprocessor<'_> {
    pub(super) fn check_length(&self, name: Name) -> Result<()> {
        let length = if self.language.is_es() { self.names.text(name).len() } else { 0 };
        at_most!(length as u32, "characters in a name of GLSL ES", MAX_ES_NAME_BYTES)
    }

    /// For a name whose meaning has been asked for.
    pub(super) fn is_plain(&self, name: Name) -> bool {
        let entry = &self.names[name];
        entry.definition.is_none() && entry.predefined == Predefined::Nothing
    }

    pub(super) fn is_active(&self, name: Name) -> bool {
        self.names[name].definition.is_some_and(|id| self.macros.definitions[id].is_active)
    }

    #[inline]
    pub(super) fn meaning(&mut self, name: Name) -> Meaning {
        if let Some(id) = self.names[name].definition {
            return Meaning::Macro(id);
        }
        if self.names[name].predefined == Predefined::NotAsked {
            self.names[name].predefined = self.predefined(self.names.text(name));
        }
        match self.names[name].predefined {
            Predefined::NotAsked | Predefined::Nothing => Meaning::Plain,
            Predefined::One => Meaning::Constant(1),
            Predefined::Hundred => Meaning::Constant(100),
            Predefined::Version => Meaning::Constant(self.language.version.into()),
            Predefined::Line => Meaning::Line,
            Predefined::File => Meaning::File,
        }
    }

    #[inline]
    fn predefined(&self, name: &[u8]) -> Predefined {
        let (is_defined, value) = match name {
            [b'_', b'_', ..] | [b'G', b'L', ..] | [b'V', b'U', ..] | [b'D', b'E', ..] => {
                match NAMES.first(name).map(|row| PREDEFINED[row]) {
                    Some((exists, value)) => (exists(&self.language), value),
                    None => {
                        (extensions::has_macro(name, &self.language, self.target), Predefined::One)
                    }
                }
            }
            _ => (false, Predefined::Nothing),
        };
        if is_defined { value } else { Predefined::Nothing }
    }
}
