//! The preprocessor, which hands out one token at a time and keeps none that it has handed out.
//!
//! Most tokens go straight from the lexer to the parser. Only a directive or a macro's name leaves that
//! path, for `directives` or `expand`.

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
mod version;

use conditional::{Conditional, DialectTest};
use expand::Expansion;
use expression::Operator;
use include::Includes;
use lexeme::{Lexeme, Mode, Raw};
use macros::Macros;
pub use version::unstated;

use super::extensions::Extensions;
use super::language::{Feature, Language};
use super::lex::{Class, Lexer, LineEnd};
use super::message::Excerpt;
use super::names::Names;
use super::number;
use super::sources::Sources;
use super::token::{Kind, Position, Sign, Token};
use crate::chip::Target;
use crate::error::{Failure, Result, malformed};
use crate::options::Options;
use crate::storage::{Arena, List};

pub struct Preprocessor<'t> {
    pub names: Names<'t>,
    pub sources: Sources<'t>,
    /// `#extension` changes it as the text is read.
    pub language: Language,
    pub states_version: bool,
    /// Whether `#pragma STDGL invariant(all)` has been read.
    pub invariant_all: bool,
    /// The latest extension that the shader turned on and that is refused, in whole or in part. It may
    /// be why a name is unknown.
    pub refused_extension: Option<&'t str>,

    lexer: Lexer<'t>,
    /// What turns an offset in the current file into a position.
    shift: usize,
    /// The texts of the numbers and strings that macros handle. They are kept out of `names`.
    spellings: Names<'t>,
    /// Where a token is put together, if it is spliced or pasted.
    buffer: List<'t, u8>,
    macros: Macros<'t>,
    expansion: Expansion<'t>,
    conditionals: List<'t, Conditional>,
    dialect_test: DialectTest,
    operators: List<'t, Operator>,
    includes: Includes<'t>,
    extensions: Extensions,
    extension_directives: u32,
    target: Target,

    /// Some directives cannot follow a token, or stand inside braces.
    has_tokens: bool,
    open_braces: u32,
    has_warned_of_suffix: bool,
    /// A failure of `new`, for `next` to give.
    postponed: Option<Failure>,
}

impl<'t> Preprocessor<'t> {
    /// Reads `#version`. It fails only if the storage is full: any other failure comes from the first
    /// [`next`](Self::next), when there are [`sources`](Self::sources) to report it.
    pub fn new(
        text: &'t [u8],
        options: &Options<'t>,
        unstated: Language,
        arena: Arena<'t>,
    ) -> Result<Self> {
        let mut this = Self {
            names: Names::new(arena),
            sources: Sources::new(text, options, arena)?,
            language: unstated,
            states_version: false,
            invariant_all: false,
            refused_extension: None,
            lexer: Lexer::within(text, 0),
            shift: 0,
            spellings: Names::new(arena),
            buffer: List::new(arena),
            macros: Macros::new(arena),
            expansion: Expansion::new(arena),
            conditionals: List::new(arena),
            dialect_test: DialectTest::default(),
            operators: List::new(arena),
            includes: Includes::new(options.glsl.host, arena),
            extensions: Extensions::new(),
            extension_directives: 0,
            target: options.target,
            has_tokens: false,
            open_braces: 0,
            has_warned_of_suffix: false,
            postponed: None,
        };
        if let Err(failure) = this.start(text, options.glsl.defines) {
            this.postponed = Some(failure);
            this.stop();
        }
        Ok(this)
    }

    fn start(&mut self, text: &'t [u8], defines: &[(&'t str, &'t str)]) -> Result<()> {
        self.includes.admit(text)?;
        self.lexer = Lexer::new(text);
        self.version()?;
        defines.iter().try_for_each(|&(name, body)| self.define_for_caller(name, body))
    }

    #[cold]
    fn stop(&mut self) {
        self.shift = self.position().index();
        self.lexer = Lexer::within(&[], 0);
        self.expansion.abandon();
        self.includes.abandon();
        self.conditionals.clear();
    }

    /// What follows a failure could only mislead, so after one this gives only the end.
    pub fn next(&mut self) -> Result<Token> {
        let token = self.read().inspect_err(|_| self.stop())?;
        self.has_tokens = true;
        match token.kind {
            Kind::Sign(Sign::LeftBrace) => self.open_braces += 1,
            Kind::Sign(Sign::RightBrace) => self.open_braces = self.open_braces.saturating_sub(1),
            _ => {}
        }
        Ok(token)
    }

    #[inline(always)]
    fn read(&mut self) -> Result<Token> {
        if self.expansion.is_under_way() {
            return self.read_slowly(None);
        }
        let class = self.lexer.next_inline(LineEnd::Blank);
        let at = self.position();
        let kind = match class {
            Class::Sign(sign) => Kind::Sign(sign),
            Class::Word if !self.lexer.is_spliced() => {
                let name = self.names.intern_bytes(self.lexer.bytes());
                let name = name.map_err(|failure| failure.at(at.index()))?;
                if !self.macros.is_known_as_plain(name) {
                    return self.read_slowly(Some(class));
                }
                Kind::Name(name)
            }
            Class::Number if !self.lexer.is_spliced() => self.number(self.lexer.bytes(), at)?,
            _ => return self.read_slowly(Some(class)),
        };
        Ok(Token { kind, at })
    }

    /// `lexed` is what the lexer has just given, if it was asked.
    #[inline(never)]
    fn read_slowly(&mut self, lexed: Option<Class>) -> Result<Token> {
        self.postponed.take().map_or(Ok(()), Err)?;
        let first = match lexed {
            Some(class) => self.text_from(class),
            None => self.take(Mode::Text),
        };
        let token = first.and_then(|first| self.expand(first, Mode::Text));
        let token = token.and_then(|lexeme| self.token(lexeme));
        token.map_err(|failure| failure.at(self.position().index()))
    }

    fn token(&mut self, Lexeme { raw, at }: Lexeme) -> Result<Token> {
        let kind = match raw {
            Raw::Name(name) | Raw::Painted(name) => Kind::Name(name),
            Raw::Sign(sign) => Kind::Sign(sign),
            Raw::Int(value) | Raw::Line(value) => Kind::Int(value),
            Raw::Number(_) => {
                let text = self.spell(raw);
                self.expansion.spend_on_text(text)?;
                self.number(text, at)?
            }
            Raw::String(_) if self.language.has(Feature::DebugPrintf) => Kind::String,
            Raw::String(_) => return Err(self.fault(malformed!("GLSL has no strings"), raw, at)),
            Raw::End => {
                self.require_closed_conditionals()?;
                Kind::End
            }
            // Such a character is often invisible, or looks like another.
            Raw::Stray(_) if !self.spell(raw).is_ascii() => {
                let foreign = malformed!("only a comment can hold a character that is not ASCII");
                return Err(self.fault(foreign, raw, at));
            }
            Raw::Stray(_) | Raw::Paste | Raw::Parameter(_) => {
                return Err(self.fault(malformed!("this cannot stand in GLSL code"), raw, at));
            }
        };
        Ok(Token { kind, at })
    }

    fn number(&mut self, text: &'t [u8], at: Position) -> Result<Kind> {
        let kind = number::literal(text, &self.language);
        let kind = kind.map_err(|failure| self.sources.blame(failure, at, text))?;
        // Drivers take the suffix in every version, and shaders rely on that.
        if matches!((kind, text), (Kind::Float(_), [.., b'f' | b'F']))
            && !self.language.since(120, 300)
            && !core::mem::replace(&mut self.has_warned_of_suffix, true)
        {
            let cause = "a float's suffix belongs to GLSL 1.20 and ES 3.00";
            self.sources.warn(at, Some(&Excerpt(text)), &cause);
        }
        Ok(kind)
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
