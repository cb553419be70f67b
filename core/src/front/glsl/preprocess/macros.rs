//! What each name means to the preprocessor.

use core::ops::Range;

use super::Preprocessor;
use super::lexeme::Raw;
use crate::chip::Stage;
use crate::chip::abi::Predecessor;
use crate::error::{Result, at_most};
use crate::front::glsl::extensions;
use crate::front::glsl::language::Profile;
use crate::front::glsl::names::Name;
use crate::storage::{Arena, List, index_type};

const MAX_ES_NAME_BYTES: u32 = 1024;

index_type!(pub MacroId);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    Plain,
    Macro(MacroId),
    /// A predefined macro that stands for a number.
    Constant(u16),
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
    /// By name. It grows as names are asked about, which is when predefined macros are looked for.
    pub meanings: List<'t, Meaning>,
    pub definitions: List<'t, Macro>,
    pub items: List<'t, Item>,
}

impl<'t> Macros<'t> {
    pub fn new(arena: Arena<'t>) -> Self {
        let meanings = List::with_capacity(arena, 64);
        Self { meanings, definitions: List::new(arena), items: List::new(arena) }
    }

    #[inline]
    pub fn is_known_as_plain(&self, name: Name) -> bool {
        matches!(self.meanings.get(name.index()), Some(Meaning::Plain))
    }

    pub fn is_active(&self, name: Name) -> bool {
        let meaning = self.meanings.get(name.index());
        matches!(meaning, Some(&Meaning::Macro(id)) if self.definitions[id].is_active)
    }
}

impl Preprocessor<'_> {
    pub(super) fn meaning(&mut self, name: Name) -> Result<Meaning> {
        for index in self.macros.meanings.len()..=name.index() {
            let text = self.names.text(Name::new(index));
            if self.language.is_es() {
                at_most!(text.len() as u32, "characters in a name of GLSL ES", MAX_ES_NAME_BYTES)?;
            }
            if text == if self.states_version { "VULKAN" } else { "GL_ES" } {
                self.dialect_test.name = Some(Name::new(index));
            }
            self.macros.meanings.push(self.predefined(text))?;
        }
        let test = &mut self.dialect_test;
        match test.name == Some(name) {
            true => test.is_named = true,
            false => test.names_others |= self.names.text(name) != "defined",
        }
        Ok(self.macros.meanings[name])
    }

    fn predefined(&self, name: &str) -> Meaning {
        let language = &self.language;
        let is_stage = |stage| language.stage == stage && !language.is_es();
        let is_defined = match name {
            _ if !name.starts_with(['D', 'G', 'V', '_']) => false,
            "__LINE__" => return Meaning::Line,
            "__FILE__" => return Meaning::File,
            "__VERSION__" => return Meaning::Constant(language.version),
            "VULKAN" if language.is_vulkan() => return Meaning::Constant(100),
            "DEKO3D" if language.predecessor == Some(Predecessor::Uam) => {
                return Meaning::Constant(100);
            }
            "GL_ES" => language.is_es(),
            "GL_FRAGMENT_PRECISION_HIGH" => language.since(130, 100),
            "GL_core_profile" => language.since(150, 0),
            "GL_compatibility_profile" => language.profile == Profile::Compatibility,
            // No specification has these, but shaders that were written for glslang use them.
            "GL_VERTEX_SHADER" => is_stage(Stage::Vertex),
            "GL_TESSELLATION_CONTROL_SHADER" => is_stage(Stage::TessControl),
            "GL_TESSELLATION_EVALUATION_SHADER" => is_stage(Stage::TessEvaluation),
            "GL_GEOMETRY_SHADER" => is_stage(Stage::Geometry),
            "GL_FRAGMENT_SHADER" => is_stage(Stage::Fragment),
            "GL_COMPUTE_SHADER" => is_stage(Stage::Compute),
            _ => extensions::has_macro(name.as_bytes(), language, self.target),
        };
        if is_defined { Meaning::Constant(1) } else { Meaning::Plain }
    }
}
