//! The preprocessor, which hands out one token at a time and keeps none that it has handed out.
//!
//! Most tokens go straight from the text to the parser, in `tokens`. Only a directive or a macro's name
//! leaves that path, for `directives` or `expand`.

mod conditional;
mod define;
mod directives;
mod expand;
mod expression;
mod include;
mod lexeme;
mod macros;
mod substitute;
#[cfg(test)]
mod tests;
mod tokens;
mod version;

use conditional::{Conditional, DialectTest};
use expand::Expansion;
use expression::Operator;
use include::Includes;
use lexeme::Lexeme;
use macros::Macros;
pub use macros::{MacroId, Predefined};
pub use version::{suits_vulkan, unstated};

use super::extensions::Extensions;
use super::language::Language;
use super::lex::Lexer;
use super::names::{Name, Names};
use super::sources::Sources;
use super::token::Position;
use crate::chip::Target;
use crate::error::Result;
use crate::options::Options;
use crate::storage::{Arena, List};

/// What is used for every token comes first, where short instructions reach it.
#[repr(C)]
pub struct Preprocessor<'t> {
    /// Whether the next token needs more than the text and the names to make.
    is_diverted: bool,
    /// Some directives cannot follow a token, or stand inside braces.
    has_tokens: bool,
    has_warned_of_suffix: bool,
    pub states_version: bool,
    open_braces: u32,
    lexer: Lexer<'t>,
    /// What turns an offset in the current file into a position.
    shift: usize,
    latest: Lexeme,
    pub names: Names<'t>,
    /// `#extension` changes it as the text is read.
    pub language: Language,
    /// The names whose tokens were settled by that.
    keywords: List<'t, Name>,

    pub sources: Sources<'t>,
    /// Whether `#pragma STDGL invariant(all)` has been read.
    pub invariant_all: bool,
    /// The latest extension that the shader turned on and that is refused, in whole or in part. It may
    /// be why a name is unknown.
    pub refused_extension: Option<&'t [u8]>,
    /// Where a token is put together, if it is spliced or pasted.
    buffer: List<'t, u8>,
    macros: Macros<'t>,
    expansion: Expansion<'t>,
    conditionals: List<'t, Conditional>,
    dialect_test: DialectTest,
    operators: List<'t, Operator>,
    includes: Includes<'t>,
    extension_directives: u32,
    target: Target,
    defines: &'t [(&'t str, &'t str)],
    pub extensions: Extensions,
}

impl<'t> Preprocessor<'t> {
    /// `names` is a guess at how many the text has.
    #[inline(never)]
    pub fn new(
        text: &'t [u8],
        options: &Options<'t>,
        unstated: &Language,
        names: usize,
        arena: Arena<'t>,
    ) -> Self {
        Self {
            is_diverted: true,
            has_tokens: false,
            has_warned_of_suffix: false,
            states_version: false,
            open_braces: 0,
            lexer: Lexer::within(text, 0),
            shift: 0,
            latest: Lexeme::NONE,
            names: Names::new(arena, names),
            language: *unstated,
            keywords: List::with_capacity(arena, 24),
            sources: Sources::new(text, options, arena),
            invariant_all: false,
            refused_extension: None,
            buffer: List::new(arena),
            macros: Macros::new(arena),
            expansion: Expansion::new(arena),
            conditionals: List::new(arena),
            dialect_test: DialectTest::default(),
            operators: List::new(arena),
            includes: Includes::new(options.glsl.host, arena),
            extension_directives: 0,
            target: options.target,
            defines: options.glsl.defines,
            extensions: Extensions::new(),
        }
    }

    /// Reads `#version`, and takes the caller's definitions.
    pub fn start(&mut self) -> Result<()> {
        self.includes.admit(self.lexer.text)?;
        self.lexer = Lexer::new(self.lexer.text);
        self.version()?;
        self.defines.iter().try_for_each(|&(name, body)| self.define_for_caller(name, body))
    }

    /// Makes the text end here. What follows a failure could only mislead.
    #[cold]
    pub fn stop(&mut self) {
        self.shift = self.position().index();
        self.lexer = Lexer::within(&[], 0);
        self.expansion.abandon();
        self.includes.abandon();
        self.conditionals.clear();
    }

    /// In the file that is being read.
    pub fn bytes_left(&self) -> usize {
        self.lexer.text.len().saturating_sub(self.lexer.at)
    }

    /// That of the latest token of the text.
    #[inline]
    fn position(&self) -> Position {
        self.position_of(self.lexer.start)
    }

    #[inline]
    fn position_of(&self, offset: usize) -> Position {
        Position::new(offset.wrapping_add(self.shift))
    }
}
