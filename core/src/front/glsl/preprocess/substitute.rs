//! Builds a macro's body with its arguments, and pastes tokens.

use super::Preprocessor;
use super::define::is_pasted;
use super::expand::{Call, Expansion, Span};
use super::lexeme::{Lexeme, Raw};
use crate::error::{Result, malformed};
use crate::front::glsl::lex::{Class, Lexer, LineEnd};
use crate::front::glsl::number::push_digits;

impl Preprocessor<'_> {
    /// Gives where the result is among the built tokens.
    pub(super) fn substitute(&mut self, call: Call) -> Result<Span> {
        let body = self.macros.definitions[call.id].body();
        let start = self.expansion.built.len();
        self.expansion.spend(body.len())?;
        // An empty argument pastes as nothing, and must not let its neighbour take its place.
        let (mut operand_start, mut follows_paste) = (start, false);
        for index in 0..body.len() {
            let items = &self.macros.items[body.clone()];
            let (raw, is_pasted) = (items[index].raw, is_pasted(items, index));
            if raw == Raw::Paste {
                follows_paste = true;
                continue;
            }
            let joint = self.expansion.built.len();
            match raw {
                Raw::Parameter(index) => self.append_argument(call, index, is_pasted)?,
                _ => self.expansion.built.push(Lexeme { raw, at: call.at })?,
            }
            if !core::mem::take(&mut follows_paste) {
                operand_start = joint;
            } else if operand_start < joint && joint < self.expansion.built.len() {
                let (left, right) = (self.expansion.built[joint - 1], self.expansion.built[joint]);
                let raw = self.paste(left.raw, right.raw, call)?;
                let built = &mut self.expansion.built;
                built[joint - 1] = Lexeme { raw, at: call.at };
                built.copy_within(joint + 1.., joint);
                built.pop();
            }
        }
        Ok(Span::new(start..self.expansion.built.len()))
    }

    fn append_argument(&mut self, call: Call, index: u8, is_pasted: bool) -> Result<()> {
        let argument = self.expansion.arguments[call.first_argument as usize + usize::from(index)];
        let range = if is_pasted { argument.written } else { argument.expanded }.range();
        self.expansion.spend(range.len())?;
        let Expansion { written, expanded, built, .. } = &mut self.expansion;
        Ok(built.extend_from_slice(&if is_pasted { written } else { expanded }[range])?)
    }

    fn paste(&mut self, left: Raw, right: Raw, call: Call) -> Result<Raw> {
        self.buffer.clear();
        for raw in [left, right] {
            let text = self.spell(raw);
            self.expansion.spend_on_text(text)?;
            match raw {
                Raw::Int(value) => push_digits(&mut self.buffer, value)?,
                _ => self.buffer.extend_from_slice(text)?,
            }
        }
        let text = &*self.buffer;
        let mut lexer = Lexer::within(text, 0);
        let class = lexer.next(LineEnd::Stop);
        Ok(match (class, lexer.bytes() == text) {
            (Class::Word, true) => Raw::Name(self.names.intern_copy(text)?),
            (Class::Number, true) => Raw::Number(self.names.intern_copy(text)?),
            (Class::Sign(sign), true) => Raw::Sign(sign),
            _ => {
                let pasted = Raw::Stray(self.names.intern_copy(text)?);
                return Err(self.fault(malformed!("`##` must make one token"), pasted, call.at));
            }
        })
    }
}
