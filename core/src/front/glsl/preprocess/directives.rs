//! Which directive a line is, and the small ones: `#error`, `#pragma` and `#extension`.

use super::Preprocessor;
use super::conditional::Branch;
use super::lexeme::OPEN_COMMENT;
use crate::chip::Stage;
use crate::error::{Result, at_most, malformed, unsupported};
use crate::front::glsl::extensions::{Behaviour, Support};
use crate::front::glsl::lex::{Class, LineEnd};
use crate::front::glsl::token::Token;

const MAX_EXTENSION_DIRECTIVES: u32 = 4096;

impl<'t> Preprocessor<'t> {
    /// Reads from after a `#` to the end of its line, or of the text that it skips.
    pub(super) fn directive(&mut self) -> Result<()> {
        let word = self.word()?;
        match word {
            b"define" => self.define(),
            b"undef" => self.undefine(),
            b"include" => self.include(),
            b"line" => self.renumber(),
            b"pragma" => self.pragma(),
            b"extension" => self.extension(),
            b"error" => {
                // The shader turns this dialect down.
                self.dialect_test.span = None;
                let failure = malformed!("#error").at(self.position().index());
                Err(self.sources.describe(failure, &[], self.lexer.skip_line().trim_ascii()))
            }
            b"version" => Err(self.fault_here(malformed!(
                "this must be the shader's first directive, before any code"
            ))),
            b"" if self.lexer.bytes().is_empty() => Ok(()),
            _ => match Branch::named(word) {
                Some(branch) => self.conditional(branch),
                None => Err(self.fault_here(malformed!("this is not a directive"))),
            },
        }
    }

    /// One that is not known is ignored, whatever it holds.
    fn pragma(&mut self) -> Result<()> {
        let at = self.position();
        let mut tokens: [&[u8]; 6] = [&[]; 6];
        for token in &mut tokens {
            if self.lexer.next(LineEnd::Stop) == Class::OpenComment {
                return Err(OPEN_COMMENT.at(self.position().index()));
            }
            *token = self.lexed()?;
        }
        self.lexer.skip_line();
        match tokens {
            [b"once", b"", ..] => return self.include_once(),
            [b"debug" | b"optimize", b"(", b"on" | b"off", b")", b"", _] => {}
            [b"STDGL", b"invariant", b"(", b"all", b")", b""] => {
                if self.language.since(0, 300) && self.language.stage == Stage::Fragment {
                    let misplaced = malformed!("a fragment shader of GLSL ES 3 cannot have this");
                    return Err(self.sources.blame(misplaced, at, b"invariant(all)"));
                }
                self.invariant_all = true;
            }
            _ => return Ok(()),
        }
        if self.open_braces > 0 {
            let misplaced = malformed!("this pragma must stand outside functions");
            return Err(self.sources.blame(misplaced, at, tokens[0]));
        }
        Ok(())
    }

    /// `name : (require | enable | warn | disable)`
    fn extension(&mut self) -> Result<()> {
        self.extension_directives += 1;
        at_most!(self.extension_directives, "#extension directives", MAX_EXTENSION_DIRECTIVES)?;
        // Desktop shaders that are put together from parts have them between declarations.
        if self.open_braces > 0 || self.has_tokens && self.language.is_es() {
            return Err(self.fault_here(malformed!("this directive must come before any code")));
        }
        let name = self.word()?;
        let at = self.position();
        if name.is_empty() {
            return Err(self.fault_here(malformed!("expected an extension's name")));
        }
        if self.lexer.next(LineEnd::Stop) != Class::Sign(Token::Colon) {
            return Err(self.fault_here(malformed!("expected `:` after the extension's name")));
        }
        let (word, is_all) = (self.word()?, name == b"all");
        let behaviour = match word {
            b"disable" => Behaviour::Disable,
            b"warn" => Behaviour::Warn,
            _ if is_all => return Err(self.fault_here(malformed!("expected `warn` or `disable`"))),
            b"enable" | b"require" => Behaviour::Enable,
            _ => {
                let expected = malformed!("expected `require`, `enable`, `warn` or `disable`");
                return Err(self.fault_here(expected));
            }
        };
        self.end_directive()?;
        self.unsettle_keywords();
        if is_all {
            self.extensions.set_all(behaviour, &mut self.language, self.target);
            return Ok(());
        }
        let support = self.extensions.set(name, behaviour, &mut self.language, self.target);
        let cause = match support {
            Support::Unknown if word == b"require" => {
                return Err(self.sources.blame(unsupported!("an unknown extension"), at, name));
            }
            Support::Unknown => "this extension is unknown",
            _ if behaviour == Behaviour::Disable => return Ok(()),
            Support::Full => return Ok(()),
            Support::NotOnChip => "the chip cannot do all that this extension offers",
            Support::NotInLanguage => "this extension belongs to another kind or version of GLSL",
            Support::Partial => "only a part of this extension works",
            Support::Refused => "this extension is not supported, so using it is an error",
        };
        if matches!(support, Support::Partial | Support::Refused) {
            self.refused_extension = Some(name);
        }
        self.sources.warn(at, name, cause);
        Ok(())
    }
}
