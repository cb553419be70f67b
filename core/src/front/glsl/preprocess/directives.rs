//! Which directive a line is, and the small ones: `#error`, `#pragma` and `#extension`.

use super::Preprocessor;
use super::conditional::Branch;
use super::lexeme::OPEN_COMMENT;
use crate::chip::Stage;
use crate::error::{Result, at_most, malformed, unsupported};
use crate::front::glsl::extensions::{Behaviour, Support};
use crate::front::glsl::lex::{Class, LineEnd};
use crate::front::glsl::lexicon::{is_among, lexicon};
use crate::front::glsl::token::Token;

const MAX_EXTENSION_DIRECTIVES: u32 = 4096;

#[derive(Clone, Copy)]
pub enum Directive {
    Define,
    Undefine,
    Include,
    Line,
    Pragma,
    Extension,
    Error,
    Version,
    Branch(Branch),
}

const TABLE: &[(&str, Directive)] = &[
    ("define", Directive::Define),
    ("undef", Directive::Undefine),
    ("include", Directive::Include),
    ("line", Directive::Line),
    ("pragma", Directive::Pragma),
    ("extension", Directive::Extension),
    ("error", Directive::Error),
    ("version", Directive::Version),
    ("if", Directive::Branch(Branch::If)),
    ("ifdef", Directive::Branch(Branch::IfDefined)),
    ("ifndef", Directive::Branch(Branch::IfUndefined)),
    ("elif", Directive::Branch(Branch::Elif)),
    ("else", Directive::Branch(Branch::Else)),
    ("endif", Directive::Branch(Branch::End)),
];

lexicon!(NAMES, DIRECTIVES: Directive = TABLE, buckets: 16);

impl Directive {
    pub fn named(word: &[u8]) -> Option<Self> {
        NAMES.first(word).map(|row| DIRECTIVES[row])
    }
}

impl<'t> Preprocessor<'t> {
    /// Reads from after a `#` to the end of its line, or of the text that it skips.
    pub(super) fn directive(&mut self) -> Result<()> {
        match Directive::named(self.word()?) {
            Some(Directive::Define) => self.define(),
            Some(Directive::Undefine) => self.undefine(),
            Some(Directive::Include) => self.include(),
            Some(Directive::Line) => self.renumber(),
            Some(Directive::Pragma) => self.pragma(),
            Some(Directive::Extension) => self.extension(),
            Some(Directive::Error) => {
                // The shader turns this dialect down.
                self.dialect_test.span = None;
                let failure = malformed!("#error").at(self.position().index());
                Err(self.sources.describe(failure, &[], self.lexer.skip_line().trim_ascii()))
            }
            Some(Directive::Version) => Err(self.fault_here(malformed!(
                "this must be the shader's first directive, before any code"
            ))),
            Some(Directive::Branch(branch)) => self.conditional(branch),
            None if self.lexer.bytes().is_empty() => Ok(()),
            None => Err(self.fault_here(malformed!("this is not a directive"))),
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
        let is = |words: &[&str]| tokens.iter().zip(words).all(|(token, of)| is_among(token, of));
        if is(&["once", ""]) {
            return self.include_once();
        } else if is(&["STDGL", "invariant", "(", "all", ")", ""]) {
            if self.language.since(0, 300) && self.language.stage == Stage::Fragment {
                let misplaced = malformed!("a fragment shader of GLSL ES 3 cannot have this");
                return Err(self.sources.blame(misplaced, at, b"invariant(all)"));
            }
            self.invariant_all = true;
        } else if !is(&["debug optimize", "(", "on off", ")", ""]) {
            return Ok(());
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
            _ if is_among(word, "disable") => Behaviour::Disable,
            _ if is_among(word, "warn") => Behaviour::Warn,
            _ if is_all => return Err(self.fault_here(malformed!("expected `warn` or `disable`"))),
            _ if is_among(word, "enable require") => Behaviour::Enable,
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
            Support::Unknown if is_among(word, "require") => {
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
