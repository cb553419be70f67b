//! `#version`.

use super::Preprocessor;
use crate::chip::Stage;
use crate::chip::abi::Predecessor;
use crate::error::{Result, malformed, require};
use crate::front::glsl::language::{DESKTOP, ES, Language, Profile};
use crate::front::glsl::lex::{Class, Lexer, LineEnd};
use crate::front::glsl::lexicon::is_among;
use crate::front::glsl::number;
use crate::options::Options;
use crate::options::glsl::Dialect;

const FIRST_WITH_PROFILES: u16 = 150;

/// The language of a shader with no `#version`. On the Wii U it is what CafeGLSL takes it for.
pub fn unstated(options: &Options, dialect: Dialect, stage: Stage) -> Language {
    let predecessor = options.abi.predecessor;
    let (version, profile) = match (predecessor, dialect) {
        (Some(Predecessor::CafeGlsl), Dialect::OpenGl) => (330, Profile::Compatibility),
        _ => (110, Profile::Core),
    };
    let mut language = Language::new(version, profile, dialect, stage);
    language.predecessor = predecessor;
    language
}

/// A glance at a text's start, which saves most of OpenGL's shaders an attempt that must fail there.
pub fn suits_vulkan(text: &[u8]) -> bool {
    let mut lexer = Lexer::new(text);
    let has_directive = lexer.next(LineEnd::Stop) == Class::Hash;
    lexer.next(LineEnd::Stop);
    lexer.next(LineEnd::Stop);
    has_directive && !matches!(lexer.bytes(), [b'1', b'0'..=b'3', b'0'] | b"300")
}

impl Preprocessor<'_> {
    /// Reads the directive, if the text starts with it.
    pub(super) fn version(&mut self) -> Result<()> {
        let before = self.lexer;
        let is_directive = self.lexer.next(LineEnd::Blank) == Class::Hash;
        let at = self.position().index();
        if is_directive && self.word().is_ok_and(|word| word == b"version") {
            self.states_version = true;
            let (version, profile) = self.version_and_profile()?;
            self.language.set_version(version, profile);
            self.end_directive().map_err(|failure| failure.at(at))?;
        } else {
            self.lexer = before;
        }
        if !self.language.since(140, 100) {
            self.extensions.enable_rectangles(&mut self.language);
        }
        if self.language.is_vulkan() {
            let too_old = malformed!("Vulkan's GLSL needs at least #version 140 or 310 es");
            require(self.language.since(140, 310), too_old.at(at))?;
            let no_profile = malformed!("Vulkan's GLSL has no compatibility profile");
            require(self.language.profile != Profile::Compatibility, no_profile.at(at))?;
        }
        Ok(())
    }

    /// `number [core | compatibility | es]`
    fn version_and_profile(&mut self) -> Result<(u16, Profile)> {
        self.lexer.next(LineEnd::Stop);
        let at = self.position();
        let digits = self.lexed().map_err(|failure| failure.at(at.index()))?;
        let number = number::integer(digits)
            .ok()
            .filter(|it| matches!(digits, [b'1'..=b'9', _, _]) && it.1.is_empty());
        let is_meant = |version: &u16| number.is_some_and(|it| it.0 as u16 == *version);
        let Some(version) = DESKTOP.iter().chain(&ES).copied().find(is_meant) else {
            let unknown = malformed!("expected a version: 110 to 460, or 100, 300, 310 or 320");
            return Err(self.fault_here(unknown));
        };
        let (before, is_es) = (self.lexer, ES.contains(&version));
        let word = self.word()?;
        if word.is_empty() {
            self.lexer = before;
        }
        let wrong = match word {
            b"" if version == ES[0] => return Ok((version, Profile::Es)),
            b"" if !is_es => return Ok((version, Profile::Core)),
            _ if version < FIRST_WITH_PROFILES => malformed!("this version takes no profile"),
            _ if is_es && is_among(word, "es") => return Ok((version, Profile::Es)),
            _ if is_es => malformed!("this version must be followed by `es`"),
            _ if is_among(word, "core") => return Ok((version, Profile::Core)),
            _ if is_among(word, "compatibility") => return Ok((version, Profile::Compatibility)),
            _ => malformed!("expected the profile `core` or `compatibility`"),
        };
        Err(self.fault_here(wrong))
    }
}
