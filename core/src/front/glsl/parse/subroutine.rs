//! Declarations that have the word `subroutine`.

use super::qualifiers::REPEATED;
use crate::error::{Result, malformed, require};
use crate::front::glsl::code::{Class, FunctionId};
use crate::front::glsl::qualifiers::{Declarator, Words};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::symbols::Symbol;
use crate::front::glsl::token::Token;
use crate::front::glsl::ty::Ty;

impl Reader<'_, '_, '_> {
    /// The rest of a declaration, from `subroutine` on:
    ///
    /// `subroutine` qualifiers type prototype `;` | `subroutine` qualifiers name declarators `;`
    ///     | `subroutine` `(` name { `,` name } `)` qualifiers type prototype
    pub fn subroutine_declaration(&mut self, head: &mut Declarator) -> Result<()> {
        self.blame_token();
        require(!self.is_vulkan(), malformed!("Vulkan's GLSL has no subroutines"))?;
        require(self.function.is_none(), malformed!("this cannot stand in a function"))?;
        self.advance();
        let is_function = self.eat(Token::LeftParen);
        let mut has_more = is_function;
        while has_more {
            let kind = self.subroutine_type()?;
            self.add_to_subroutine_type(kind)?;
            has_more = self.eat(Token::Comma);
        }
        if is_function {
            self.expect(Token::RightParen)?;
        }
        self.qualifiers(&mut head.qualifiers)?;
        if self.sees(Token::Subroutine) {
            self.blame_token();
            return Err(REPEATED);
        }
        if !is_function && head.has(Words::UNIFORM) {
            return self.subroutine_uniforms(head);
        }
        head.ty = self.type_specifier()?;
        self.take_name(head)?;
        if is_function {
            let index = self.subroutine_index(head.qualifiers)?;
            head.qualifiers = head.qualifiers.without_layouts();
            self.prototype(head)?;
            self.blame_declared(head);
            return self.declare_subroutine(index);
        }
        let first = self.variables.len();
        self.add_here(None, Ty::UINT, Class::Parameter)?;
        self.parameter_list()?;
        self.blame_declared(head);
        let first = self.gather_parameters(first)?;
        self.declare_subroutine_type(head, first)?;
        self.expect(Token::Semicolon)
    }

    fn subroutine_type(&mut self) -> Result<FunctionId> {
        let name = self.identifier()?;
        match self.symbol(name) {
            Symbol::SubroutineType(kind) => Ok(kind),
            _ => Err(malformed!("this is not a subroutine type")),
        }
    }

    fn subroutine_uniforms(&mut self, uniform: &mut Declarator) -> Result<()> {
        let kind = self.subroutine_type()?;
        let element = self.lengths_after_type(Ty::UINT)?;
        loop {
            uniform.ty = element;
            self.take_name(uniform)?;
            self.array_lengths(uniform)?;
            self.declare_subroutine_uniform(uniform, kind)?;
            if !self.eat(Token::Comma) {
                return self.expect(Token::Semicolon);
            }
        }
    }
}
