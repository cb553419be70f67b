//! Declarations, in functions and outside them.

use crate::error::{Result, malformed};
use crate::front::glsl::check::call::Callee;
use crate::front::glsl::names::Name;
use crate::front::glsl::qualifiers::{Declarator, Words};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::token::{Lookahead, Position, Token};
use crate::front::glsl::ty::Ty;

impl Reader<'_, '_, '_> {
    /// translation_unit: { declaration | prototype `{` statements `}` | `;` }
    pub fn translation_unit(&mut self) -> Result<()> {
        self.advance();
        while !self.sees(Token::End) {
            self.skip_attributes()?;
            if !self.eat(Token::Semicolon) {
                self.declaration()?;
                self.function.map_or(Ok(()), |id| self.function_body(id))?;
            }
        }
        Ok(())
    }

    #[inline]
    pub fn sees_declaration(&self) -> bool {
        match self.seen_name() {
            Some(name) => self.is_struct(name),
            None => matches!(
                self.ahead.token,
                Token::Type | Token::Struct | Token::Qualifier | Token::Precision
            ),
        }
    }

    /// declaration: `precision` qualifier type `;` | qualifiers [ names | block ] `;`
    ///     | qualifiers type ( declarators `;` | prototype [ `;` ] )
    ///
    /// In a function, this may turn out to be an expression that starts with a constructor. Outside, it may
    /// leave the reader in a function whose body comes next.
    pub fn declaration(&mut self) -> Result<()> {
        if self.eat(Token::Precision) {
            return self.default_precision();
        }
        let (start, first_word) = (self.ahead.at, self.seen_qualifier());
        let is_qualified = first_word != Words::NONE;
        let declared = &mut Declarator::new(None, start, Ty::VOID);
        self.qualifiers(&mut declared.qualifiers)?;
        declared.ty = match self.ahead.token {
            Token::Semicolon if is_qualified => {
                self.blame(start, None);
                let checked = self.declare_defaults(declared.qualifiers);
                return self.end_declaration(checked);
            }
            Token::LeftParen if first_word == Words::NON_UNIFORM && self.function.is_some() => {
                self.forbid(declared.qualifiers, Words::ALL)?;
                return self.call_statement(Callee::NonUniform, start);
            }
            Token::Subroutine => return self.subroutine_declaration(declared),
            _ if is_qualified && let Some(name) = self.seen_name() => {
                self.take_name(declared)?;
                match self.struct_named(name)? {
                    Some(ty) if !self.sees(Token::LeftBrace) => self.lengths_after_type(ty)?,
                    _ => return self.after_qualified_name(name, declared),
                }
            }
            _ => self.type_specifier()?,
        };
        if self.sees(Token::LeftParen) && !is_qualified && self.function.is_some() {
            return self.call_statement(Callee::Type(declared.ty), start);
        }
        if self.sees(Token::Semicolon) {
            self.blame(start, None);
            let checked = self.declare_nothing(declared);
            return self.end_declaration(checked);
        }
        // The grammar lets a list start with no name.
        let (is_list, element) = (self.eat(Token::Comma), declared.ty);
        self.take_name(declared)?;
        if self.sees(Token::LeftParen) && !is_list {
            return self.prototype(declared);
        }
        loop {
            self.array_lengths(declared)?;
            self.declarator(declared)?;
            if !self.eat(Token::Comma) {
                return self.expect(Token::Semicolon);
            }
            declared.ty = element;
            self.take_name(declared)?;
        }
    }

    fn end_declaration(&mut self, checked: Result<()>) -> Result<()> {
        self.recover(checked)?;
        self.expect(Token::Semicolon)
    }

    /// The rest of a statement that began like a declaration, from its first `(` on.
    fn call_statement(&mut self, callee: Callee, start: Position) -> Result<()> {
        self.push_statement(start)?;
        self.expression_after(callee, start)?;
        self.expect(Token::Semicolon)
    }

    /// The rest of a declarator: [ `=` initializer ]
    pub fn declarator(&mut self, declared: &Declarator) -> Result<()> {
        let start = self.address();
        self.push_statement(declared.at)?;
        let has_value = self.eat(Token::Assign);
        if has_value {
            self.initializer(declared.ty)?;
        }
        self.declare_variable(declared, has_value, start)
    }

    fn default_precision(&mut self) -> Result<()> {
        let precision = self.seen_qualifier();
        if !precision.has(Words::PRECISION) {
            return Err(self.expected("`lowp`, `mediump` or `highp`"));
        }
        self.advance();
        let Lookahead { at, word, .. } = self.ahead;
        let ty = self.type_specifier()?;
        self.blame(at, word);
        self.set_default_precision(ty, precision)?;
        self.expect(Token::Semicolon)
    }

    /// block: name `{` members `}` [ name lengths ]
    /// names: name { `,` name }
    fn after_qualified_name(&mut self, mut name: Name, head: &Declarator) -> Result<()> {
        match self.ahead.token {
            Token::LeftBrace => {
                let (first, instance) =
                    (self.fields.len(), &mut Declarator { name: None, ty: Ty::INT, ..*head });
                self.members()?;
                if !self.sees(Token::Semicolon) {
                    self.take_name(instance)?;
                    self.array_lengths(instance)?;
                }
                self.declare_block(head, first, instance)?;
            }
            Token::Semicolon | Token::Comma => loop {
                let checked = self.requalify(name, head.qualifiers);
                self.recover(checked)?;
                if !self.eat(Token::Comma) {
                    break;
                }
                name = self.identifier()?;
            },
            _ => return Err(self.undeclared(malformed!("this is not a type"))),
        }
        self.expect(Token::Semicolon)
    }
}
