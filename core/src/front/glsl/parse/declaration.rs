//! Declarations, in functions and outside them.

use crate::error::{Result, malformed};
use crate::front::glsl::check::call::Callee;
use crate::front::glsl::check::variable::Declarator;
use crate::front::glsl::code::Op;
use crate::front::glsl::faults::Note;
use crate::front::glsl::keywords::{Keyword, QualifierWord};
use crate::front::glsl::names::Name;
use crate::front::glsl::qualifiers::Qualifiers;
use crate::front::glsl::reader::{Reader, Token};
use crate::front::glsl::token::{Position, Sign};
use crate::front::glsl::types::Ty;

/// What is left to read after a declaration's start.
pub enum Rest {
    Nothing,
    /// The function's scope is open.
    FunctionBody,
}

impl Reader<'_, '_, '_> {
    /// translation_unit: { declaration | prototype `{` statements `}` | `;` }
    pub fn translation_unit(&mut self) -> Result<()> {
        self.advance()?;
        while self.token != Token::End {
            self.skip_attributes()?;
            if !self.eat(Sign::Semicolon)?
                && let Rest::FunctionBody = self.declaration()?
            {
                self.function_body()?;
            }
        }
        Ok(())
    }

    pub fn sees_declaration(&mut self) -> Result<bool> {
        Ok(self.sees_qualifier()
            || self.token == Token::Keyword(Keyword::Precision)
            || self.sees_type()?)
    }

    /// declaration: `precision` qualifier type `;` | qualifiers [ names | block ] `;`
    ///     | qualifiers type ( declarators `;` | prototype [ `;` ] )
    ///
    /// In a function, this may turn out to be an expression that starts with a constructor.
    pub fn declaration(&mut self) -> Result<Rest> {
        let start = self.at;
        if self.eat_keyword(Keyword::Precision)? {
            return self.default_precision().map(|()| Rest::Nothing);
        }
        let is_qualified = self.sees_qualifier();
        let is_non_uniform =
            self.token == Token::Keyword(Keyword::Qualifier(QualifierWord::NonUniform));
        let qualifiers = self.qualifiers()?;
        let ty = match self.token {
            Token::Sign(Sign::Semicolon) if is_qualified => {
                self.blame(start, None);
                self.declare_defaults(qualifiers)?;
                return self.advance().map(|()| Rest::Nothing);
            }
            Token::Sign(Sign::LeftParen) if is_non_uniform && self.function.is_some() => {
                self.forbid(qualifiers)?;
                return self.call_statement(Callee::NonUniform, start);
            }
            Token::Keyword(Keyword::Subroutine) => return self.subroutine_declaration(qualifiers),
            Token::Name(_) if is_qualified => {
                let (name, at) = self.identifier()?;
                match self.struct_named(name)? {
                    Some(id) if !self.sees(Sign::LeftBrace) => {
                        self.lengths_after_type(Ty::Struct(id))?
                    }
                    _ => {
                        return self
                            .after_qualified_name(qualifiers, name, at)
                            .map(|()| Rest::Nothing);
                    }
                }
            }
            _ => self.type_specifier()?,
        };
        if self.sees(Sign::LeftParen) && !is_qualified && self.function.is_some() {
            return self.call_statement(Callee::Type(ty), start);
        }
        if self.sees(Sign::Semicolon) {
            self.blame(start, None);
            self.declare_nothing(qualifiers, ty)?;
            return self.advance().map(|()| Rest::Nothing);
        }
        // The grammar lets a list start with no name.
        let is_list = self.eat(Sign::Comma)?;
        let (mut name, mut at) = self.identifier()?;
        if self.sees(Sign::LeftParen) && !is_list {
            return self.prototype(Declarator { name, at, ty, qualifiers });
        }
        loop {
            let ty = self.array_lengths(ty)?;
            self.declarator(Declarator { name, at, ty, qualifiers })?;
            if !self.eat(Sign::Comma)? {
                return self.expect(Sign::Semicolon).map(|()| Rest::Nothing);
            }
            (name, at) = self.identifier()?;
        }
    }

    /// The rest of a statement that began like a declaration, from its first `(` on.
    fn call_statement(&mut self, callee: Callee, start: Position) -> Result<Rest> {
        self.push(Op::Statement(start))?;
        self.expression_after(callee, start)?;
        self.expect(Sign::Semicolon).map(|()| Rest::Nothing)
    }

    /// The rest of a declarator: [ `=` initializer ]
    pub fn declarator(&mut self, declarator: Declarator) -> Result<()> {
        let start = self.push(Op::Statement(declarator.at))?;
        let value = match self.eat(Sign::Assign)? {
            true => Some(self.initializer(declarator.ty)?),
            false => None,
        };
        self.declare_variable(declarator, value, start)
    }

    fn default_precision(&mut self) -> Result<()> {
        let Token::Keyword(Keyword::Qualifier(QualifierWord::Precision(precision))) = self.token
        else {
            return Err(self.unexpected(Note::Expected("`lowp`, `mediump` or `highp`")));
        };
        self.advance()?;
        let (at, word) = (self.at, self.word);
        let ty = self.type_specifier()?;
        self.blame(at, word);
        self.set_default_precision(ty, precision)?;
        self.expect(Sign::Semicolon)
    }

    /// block: name `{` members `}` [ name lengths ]
    /// names: name { `,` name }
    fn after_qualified_name(
        &mut self,
        qualifiers: Qualifiers,
        name: Name,
        at: Position,
    ) -> Result<()> {
        if self.sees(Sign::LeftBrace) {
            let first = self.fields.len();
            self.members()?;
            let mut instance = None;
            if !self.sees(Sign::Semicolon) {
                let (name, at) = self.identifier()?;
                instance =
                    Some(Declarator { name, at, ty: self.array_lengths(Ty::INT)?, qualifiers });
            }
            self.declare_block(Declarator { name, at, ty: Ty::Void, qualifiers }, first, instance)?;
        } else if self.sees(Sign::Semicolon) || self.sees(Sign::Comma) {
            self.requalify(name, qualifiers)?;
            while self.eat(Sign::Comma)? {
                let (name, _) = self.identifier()?;
                self.requalify(name, qualifiers)?;
            }
        } else {
            return Err(self.undeclared(malformed!("this is not a type")));
        }
        self.expect(Sign::Semicolon)
    }
}
