//! The preprocessor.

use super::language::{Language, Profile};
use super::names::Names;
use super::sources::Sources;
use super::token::Token;
use crate::chip::Stage;
use crate::error::{Result, unsupported};
use crate::options::Options;
use crate::options::glsl::Dialect;
use crate::storage::Arena;

pub struct Preprocessor<'t> {
    pub names: Names<'t>,
    pub sources: Sources<'t>,
    /// `#extension` changes it as the text is read.
    pub language: Language,
    /// Whether `#pragma STDGL invariant(all)` has been read.
    pub invariant_all: bool,
}

impl<'t> Preprocessor<'t> {
    /// Reads `#version`. It fails only if the storage is full: any other failure comes from the first
    /// [`next`](Self::next), when there are [`sources`](Self::sources) to report it.
    pub fn new(
        text: &'t [u8],
        options: &Options<'t>,
        dialect: Dialect,
        stage: Stage,
        arena: Arena<'t>,
    ) -> Result<Self> {
        Ok(Self {
            names: Names::new(arena),
            sources: Sources::new(text, options, arena)?,
            language: Language::new(110, Profile::Core, dialect, stage),
            invariant_all: false,
        })
    }

    /// The next token. After a failure, there are no more.
    pub fn next(&mut self) -> Result<Token> {
        Err(unsupported!("GLSL"))
    }
}
