//! Functions' prototypes and bodies.

use super::declaration::Rest;
use crate::error::{Result, at_most, malformed};
use crate::front::glsl::check::variable::Declarator;
use crate::front::glsl::code::{Class, Op, Variable, VariableId};
use crate::front::glsl::faults::Note;
use crate::front::glsl::reader::{Reader, Token};
use crate::front::glsl::symbols::Symbol;
use crate::front::glsl::token::Sign;
use crate::front::glsl::types::Ty;

const MAX_PARAMETERS: u32 = 255;

impl Reader<'_, '_, '_> {
    /// The rest of a prototype, from its parameters on.
    pub fn prototype(&mut self, head: Declarator) -> Result<Rest> {
        let first = self.variables.len();
        self.parameter_list()?;
        self.skip_attributes()?;
        let has_body = self.sees(Sign::LeftBrace);
        if !has_body && !self.sees(Sign::Semicolon) {
            return Err(self.unexpected(Note::Expected("`{` or `;`")));
        }
        self.blame(head.at, Some(head.name));
        if has_body && self.function.is_some() {
            return Err(malformed!("a function cannot be defined inside another"));
        }
        // A length may have declared a built-in constant among the parameters.
        let first = self.gather_parameters(first)?;
        let id = self.declare_function(head, first, has_body)?;
        if !has_body {
            return self.advance().map(|()| Rest::Nothing);
        }
        self.function = Some(id);
        self.symbols.open()?;
        for id in (first.index()..self.variables.len()).map(VariableId::new) {
            let Variable { name, at, .. } = self.variables[id];
            self.blame(at, name);
            match name {
                Some(name) => self.declare(name, Symbol::Variable(id))?,
                None => {
                    self.rule(self.since(130, 100), malformed!("a parameter needs a name here"))
                }
            }
        }
        Ok(Rest::FunctionBody)
    }

    /// parameters: `(` [ `void` | parameter { `,` parameter } ] `)`
    pub fn parameter_list(&mut self) -> Result<()> {
        let first = self.variables.len();
        self.expect(Sign::LeftParen)?;
        let mut has_more = !self.sees(Sign::RightParen);
        while has_more {
            let parameter = self.parameter()?;
            has_more = self.eat(Sign::Comma)?;
            let is_alone = !has_more && self.variables.len() == first && parameter.name.is_none();
            if parameter.ty != Ty::Void || !is_alone {
                self.check_parameter(&parameter);
                self.add_variable(parameter)?;
                at_most!((self.variables.len() - first) as u32, "parameters", MAX_PARAMETERS)?;
            }
        }
        self.expect(Sign::RightParen)
    }

    /// parameter: qualifiers type [ name lengths ]
    fn parameter(&mut self) -> Result<Variable> {
        let (mut name, mut at) = (None, self.at);
        let qualifiers = self.qualifiers()?;
        let mut ty = self.type_specifier()?;
        if let Token::Name(_) = self.token {
            (name, at) = self.identifier().map(|(name, at)| (Some(name), at))?;
            ty = self.array_lengths(ty)?;
        }
        Ok(Variable { qualifiers, ..Variable::new(name, at, ty, Class::Parameter) })
    }

    /// Makes the parameters among the variables from `first` on the last ones, and gives the first.
    pub fn gather_parameters(&mut self, first: usize) -> Result<VariableId> {
        let (end, is_parameter) =
            (self.variables.len(), |it: &Variable| it.class == Class::Parameter);
        if self.variables[first..].iter().all(is_parameter) {
            return Ok(VariableId::new(first));
        }
        for index in first..end {
            if is_parameter(&self.variables[index]) {
                self.add_variable(self.variables[index])?;
            }
        }
        Ok(VariableId::new(end))
    }

    /// Code outside functions runs in order, and jumps over this.
    pub fn function_body(&mut self) -> Result<()> {
        let jump = self.push(Op::Nothing)?;
        let (start, at) = (self.address(), self.at);
        self.settings.has_returned = false;
        self.statements()?;
        self.symbols.close();
        let end = self.push(Op::EndFunction)?;
        self.code[jump] = Op::Jump(self.address());
        if let Some(id) = self.function.take() {
            let function = &mut self.functions[id];
            function.body = Some((start, end));
            let (name, gives_nothing) =
                (function.name, matches!(function.result, Ty::Void | Ty::Faulty));
            self.blame(at, Some(name));
            let silent = malformed!("this function has a result, and no `return`");
            self.rule(gives_nothing || self.settings.has_returned, silent);
        }
        Ok(())
    }
}
