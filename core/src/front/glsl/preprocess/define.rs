//! `#define`, `#undef` and the caller's definitions.

use super::Preprocessor;
use super::lexeme::{Lexeme, Raw};
use super::macros::{Item, Macro, MacroId, Meaning, Predefined};
use crate::error::{Result, at_most, malformed, require};
use crate::front::glsl::lex::Lexer;
use crate::front::glsl::lexicon::is_among;
use crate::front::glsl::names::Name;
use crate::front::glsl::number;
use crate::front::glsl::token::Token;

const MAX_PARAMETERS: u32 = u8::MAX as u32;

impl<'t> Preprocessor<'t> {
    pub(super) fn macro_name(&mut self) -> Result<Name> {
        self.read_in_line()?;
        match self.latest.raw {
            Raw::Name(name) => Ok(name),
            _ => Err(self.fault_here(malformed!("expected a macro's name"))),
        }
    }

    fn own_macro_name(&mut self) -> Result<Name> {
        let name = self.macro_name()?;
        let reserved = match self.names.text(name) {
            text if text == b"defined" => malformed!("this cannot be a macro's name"),
            text @ [b'_', ..] if is_among(text, "__LINE__ __FILE__ __VERSION__") => {
                malformed!("this macro cannot be changed")
            }
            [b'G', b'L', b'_', ..] => {
                malformed!("macros that start with GL_ are reserved")
            }
            _ => return Ok(name),
        };
        Err(self.fault_here(reserved))
    }

    pub(super) fn undefine(&mut self) -> Result<()> {
        let name = self.own_macro_name()?;
        self.set_definition(name, None);
        self.end_directive()
    }

    /// `name [( parameters )] body`
    pub(super) fn define(&mut self) -> Result<()> {
        let name = self.own_macro_name()?;
        let at = self.position();
        let head = self.parameters()?;
        let new = self.body(head)?;
        let is_same = match self.meaning(name) {
            Meaning::Plain => return self.add_macro(name, new),
            Meaning::Macro(id) => {
                let (old, items) = (self.macros.definitions[id], &self.macros.items);
                (old.takes_arguments, old.parameters().len(), &items[old.items()])
                    == (new.takes_arguments, new.parameters().len(), &items[new.items()])
            }
            Meaning::Constant(value) => match self.macros.items[new.items()] {
                [Item { raw: raw @ Raw::Number(_), .. }] if !new.takes_arguments => {
                    number::integer(self.spell(raw)) == Ok((value.into(), &[]))
                }
                _ => false,
            },
            Meaning::Line | Meaning::File => false,
        };
        self.macros.items.truncate(new.first_item as usize);
        let differs = malformed!("this macro is already defined as something else");
        if is_same { Ok(()) } else { Err(self.fault(differs, Raw::Name(name), at)) }
    }

    /// It replaces any earlier meaning, and may have a reserved name.
    pub(super) fn define_for_caller(&mut self, head: &'t str, body: &'t str) -> Result<()> {
        let text = self.lexer;
        let defined = self.define_from(head.as_bytes(), body.as_bytes());
        self.lexer = text;
        // The definition is in no file, so the failure must lose its place.
        defined.map_err(|failure| {
            let detail = b"in a definition from outside the shader";
            self.sources.describe(failure.moved(None), head.as_bytes(), detail)
        })
    }

    fn define_from(&mut self, head: &'t [u8], body: &'t [u8]) -> Result<()> {
        let one_line = malformed!("a macro must be one line");
        self.lexer = Lexer::within(head, 0);
        let name = self.macro_name()?;
        let parameters = self.parameters()?;
        self.end_directive()?;
        require(self.lexer.at == head.len(), one_line)?;
        self.lexer = Lexer::within(body, 0);
        let definition = self.body(parameters)?;
        require(body[self.lexer.at..].trim_ascii().is_empty(), one_line)?;
        self.add_macro(name, definition)
    }

    fn add_macro(&mut self, name: Name, definition: Macro) -> Result<()> {
        let id = MacroId::new(self.macros.definitions.len());
        self.macros.definitions.push(definition)?;
        self.set_definition(name, Some(id));
        Ok(())
    }

    fn set_definition(&mut self, name: Name, definition: Option<MacroId>) {
        let entry = &mut self.names[name];
        (entry.definition, entry.predefined) = (definition, Predefined::Nothing);
        entry.token = Token::Unsettled;
    }

    /// Starts a macro, with the parameters if a parenthesis touches its name.
    fn parameters(&mut self) -> Result<Macro> {
        let first = self.macros.items.len();
        let takes_arguments = self.lexer.peek() == Some(b'(');
        if takes_arguments {
            self.read_in_line()?;
            self.parameter_list(first)?;
        }
        let (first_item, end) = (first as u32, self.macros.items.len() as u32);
        let (pastes, is_active) = (false, false);
        Ok(Macro { first_item, first_token: end, end, takes_arguments, pastes, is_active })
    }

    /// `[name {, name}] )`
    fn parameter_list(&mut self, first: usize) -> Result<()> {
        loop {
            self.read_in_line()?;
            let raw = self.latest.raw;
            let earlier = &self.macros.items[first..];
            match raw {
                Raw::Sign(Token::RightParen) if earlier.is_empty() => return Ok(()),
                Raw::Name(_) if earlier.iter().all(|item| item.raw != raw) => {}
                Raw::Name(_) => {
                    return Err(self.fault_here(malformed!("two parameters have this name")));
                }
                _ => return Err(self.fault_here(malformed!("expected a parameter's name"))),
            }
            at_most!(earlier.len() as u32 + 1, "parameters of a macro", MAX_PARAMETERS)?;
            self.macros.items.push(Item { raw, is_spaced: false, is_expanded: false })?;
            self.read_in_line()?;
            match self.latest.raw {
                Raw::Sign(Token::Comma) => {}
                Raw::Sign(Token::RightParen) => return Ok(()),
                _ => return Err(self.fault_here(malformed!("expected `,` or `)`"))),
            }
        }
    }

    fn body(&mut self, mut definition: Macro) -> Result<Macro> {
        let misplaced_paste = malformed!("this needs a token on each side");
        let mut previous = Lexeme::NONE;
        loop {
            let after_previous = self.lexer.at;
            self.read_in_line()?;
            let Lexeme { mut raw, at } = self.latest;
            let is_spaced = !matches!(previous.raw, Raw::End) && self.lexer.start > after_previous;
            match (previous.raw, raw) {
                (Raw::Paste, Raw::End) => {
                    return Err(self.fault(misplaced_paste, Raw::Paste, previous.at));
                }
                (_, Raw::End) => break,
                (Raw::End | Raw::Paste, Raw::Paste) => return Err(self.fault_here(misplaced_paste)),
                (_, Raw::Paste) if !self.language.since(110, 310) => {
                    return Err(self.fault_here(malformed!("this needs #version 310 es")));
                }
                (_, Raw::Paste) => definition.pastes = true,
                (_, Raw::Stray(_)) if self.spell(raw) == b"#" => raw = self.quoted(definition)?,
                _ => {}
            }
            previous = Lexeme { raw, at };
            let mut parameters = self.macros.items[definition.parameters()].iter();
            let parameter = parameters.position(|parameter| parameter.raw == raw);
            let raw = parameter.map_or(raw, |index| Raw::Parameter(index as u8));
            self.macros.items.push(Item { raw, is_spaced, is_expanded: false })?;
        }
        definition.end = self.macros.items.len() as u32;
        let items = &mut self.macros.items[definition.items()];
        let (parameters, body) = items.split_at_mut(definition.parameters().len());
        for (index, item) in body.iter().enumerate() {
            if let Raw::Parameter(parameter) = item.raw {
                parameters[usize::from(parameter)].is_expanded |= !is_pasted(body, index);
            }
        }
        Ok(definition)
    }

    /// `# parameter`, after its `#`. No specification has it, but headers that were written for glslang
    /// do. Only `debugPrintfEXT` takes the string, and never reads it, so the parameter's name serves.
    fn quoted(&mut self, definition: Macro) -> Result<Raw> {
        if !self.language.since(130, 0) {
            return Err(self.fault_here(malformed!("this version's macros cannot make strings")));
        }
        self.read_in_line()?;
        let raw = self.latest.raw;
        if self.macros.items[definition.parameters()].iter().all(|item| item.raw != raw) {
            return Err(self.fault_here(malformed!("expected a parameter's name after `#`")));
        }
        Ok(Raw::String(self.names.intern(self.spell(raw))?))
    }
}

/// Whether a token of a body is an operand of `##`.
pub fn is_pasted(body: &[Item], index: usize) -> bool {
    let is_paste = |index| body.get(index).is_some_and(|item: &Item| item.raw == Raw::Paste);
    is_paste(index.wrapping_sub(1)) || is_paste(index + 1)
}
