//! Functions' prototypes and bodies.

use crate::error::{Result, at_most, malformed, require};
use crate::front::glsl::code::{Class, Function, FunctionId, Op, Variable, VariableId};
use crate::front::glsl::qualifiers::Declarator;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::symbols::Symbol;
use crate::front::glsl::token::Token;
use crate::front::glsl::ty::Ty;

const MAX_PARAMETERS: u32 = 255;

impl Reader<'_, '_, '_> {
    /// The rest of a prototype, from its parameters on. If a body follows, the function's scope is then open.
    pub fn prototype(&mut self, head: &Declarator) -> Result<()> {
        let first = self.variables.len();
        self.parameter_list()?;
        self.skip_attributes()?;
        let has_body = self.sees(Token::LeftBrace);
        if !has_body && !self.sees(Token::Semicolon) {
            return Err(self.expected("`{` or `;`"));
        }
        self.blame_declared(head);
        require(
            !has_body || self.function.is_none(),
            malformed!("a function cannot be defined inside another"),
        )?;
        // A length may have declared a built-in constant among the parameters.
        let first = self.gather_parameters(first)?;
        let id = self.declare_function(head, first, has_body)?;
        if !has_body {
            return self.expect(Token::Semicolon);
        }
        self.function = Some(id);
        self.open_scope()?;
        self.variables_from(first.index()).try_for_each(|id| {
            let parameter = self.variable(id).declared;
            if parameter.name.is_none() && !self.since(130, 100) {
                self.blame_declared(&parameter);
                self.report(malformed!("a parameter needs a name here"));
            }
            self.declare(&parameter, Symbol::Variable(id))
        })
    }

    /// parameters: `(` [ `void` | parameter { `,` parameter } ] `)`
    /// parameter: qualifiers type [ name lengths ]
    pub fn parameter_list(&mut self) -> Result<()> {
        let first = self.variables.len();
        self.expect(Token::LeftParen)?;
        let mut has_more = !self.sees(Token::RightParen);
        while has_more {
            let parameter = &mut Declarator::new(None, self.ahead.at, Ty::VOID);
            self.qualifiers(&mut parameter.qualifiers)?;
            parameter.ty = self.type_specifier()?;
            if self.sees(Token::Name) {
                self.take_name(parameter)?;
                self.array_lengths(parameter)?;
            }
            has_more = self.eat(Token::Comma);
            let is_alone = !has_more && self.variables.len() == first && parameter.name.is_none();
            if parameter.ty != Ty::VOID || !is_alone {
                self.check_parameter(parameter);
                self.add_variable(parameter, Class::Parameter)?;
                at_most!((self.variables.len() - first) as u32, "parameters", MAX_PARAMETERS)?;
            }
        }
        self.expect(Token::RightParen)
    }

    /// Makes the parameters among the variables from `first` on the last ones, and gives the first.
    pub fn gather_parameters(&mut self, first: usize) -> Result<VariableId> {
        if self.variables[first..].iter().all(|it| it.class == Class::Parameter) {
            return Ok(VariableId::new(first));
        }
        let gathered = self.next_variable();
        for id in self.variables_from(first) {
            if let Variable { class: Class::Parameter, declared, .. } = *self.variable(id) {
                self.add_variable(&declared, Class::Parameter)?;
            }
        }
        Ok(gathered)
    }

    /// Code outside functions runs in order, and jumps over this.
    pub fn function_body(&mut self, id: FunctionId) -> Result<()> {
        let (jump, at) = (self.address(), self.ahead.at);
        self.expect_code();
        self.push(Op::Nothing)?;
        self.settings.has_returned = false;
        self.statements()?;
        self.close_scope();
        self.function = None;
        let Function { name, result, .. } = self.functions[id];
        self.blame(at, name);
        let silent = malformed!("this function has a result, and no `return`");
        self.rule(matches!(result, Ty::VOID | Ty::FAULTY) || self.settings.has_returned, silent);
        self.end_body(id, jump)
    }
}
