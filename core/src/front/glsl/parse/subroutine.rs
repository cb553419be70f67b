//! Declarations that have the word `subroutine`.

use super::declaration::Rest;
use super::qualifiers::REPEATED;
use crate::error::{Result, malformed, require};
use crate::front::glsl::check::variable::Declarator;
use crate::front::glsl::code::{Class, FunctionId, Variable};
use crate::front::glsl::keywords::Keyword;
use crate::front::glsl::qualifiers::{Qualifiers, Storage};
use crate::front::glsl::reader::{Reader, Token};
use crate::front::glsl::symbols::Symbol;
use crate::front::glsl::token::Sign;
use crate::front::glsl::types::Ty;

impl Reader<'_, '_, '_> {
    /// The rest of a declaration, from `subroutine` on:
    ///
    /// `subroutine` qualifiers type prototype `;` | `subroutine` qualifiers name declarators `;`
    ///     | `subroutine` `(` name { `,` name } `)` qualifiers type prototype
    pub fn subroutine_declaration(&mut self, qualifiers: Qualifiers) -> Result<Rest> {
        self.blame(self.at, self.word);
        require(!self.language().is_vulkan(), malformed!("Vulkan's GLSL has no subroutines"))?;
        require(self.function.is_none(), malformed!("this cannot stand in a function"))?;
        self.advance()?;
        let is_function = self.sees(Sign::LeftParen);
        while self.sees(Sign::LeftParen) || is_function && self.sees(Sign::Comma) {
            self.advance()?;
            let kind = self.subroutine_type()?;
            self.add_to_subroutine_type(kind)?;
            if !self.sees(Sign::Comma) {
                self.expect(Sign::RightParen)?;
                break;
            }
        }
        let qualifiers = self.more_qualifiers(qualifiers)?;
        if self.token == Token::Keyword(Keyword::Subroutine) {
            return Err(self.here(REPEATED));
        }
        if !is_function && qualifiers.storage == Some(Storage::Uniform) {
            return self.subroutine_uniforms(qualifiers).map(|()| Rest::Nothing);
        }
        let ty = self.type_specifier()?;
        let (name, at) = self.identifier()?;
        let head = Declarator { name, at, ty, qualifiers };
        if is_function {
            let index = self.subroutine_index(&qualifiers)?;
            let rest =
                self.prototype(Declarator { qualifiers: qualifiers.without_layouts(), ..head })?;
            self.blame(at, Some(name));
            return self.declare_subroutine(index).map(|()| rest);
        }
        let first = self.variables.len();
        self.add_variable(Variable::new(None, at, Ty::UINT, Class::Parameter))?;
        self.parameter_list()?;
        self.blame(at, Some(name));
        let first = self.gather_parameters(first)?;
        self.declare_subroutine_type(head, first)?;
        self.expect(Sign::Semicolon).map(|()| Rest::Nothing)
    }

    fn subroutine_type(&mut self) -> Result<FunctionId> {
        let (name, _) = self.identifier()?;
        match self.symbols.find(name) {
            Some(Symbol::SubroutineType(kind)) => Ok(kind),
            _ => Err(malformed!("this is not a subroutine type")),
        }
    }

    fn subroutine_uniforms(&mut self, qualifiers: Qualifiers) -> Result<()> {
        let kind = self.subroutine_type()?;
        let element = self.lengths_after_type(Ty::UINT)?;
        loop {
            let (name, at) = self.identifier()?;
            let ty = self.array_lengths(element)?;
            self.declare_subroutine_uniform(Declarator { name, at, ty, qualifiers }, kind)?;
            if !self.eat(Sign::Comma)? {
                return self.expect(Sign::Semicolon);
            }
        }
    }
}
