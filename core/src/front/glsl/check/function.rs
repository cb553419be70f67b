//! Declaring functions.

use super::operand::UNSIZED;
use super::overload::Fit;
use super::variable::TAKEN;
use crate::error::{Result, internal, malformed, require};
use crate::front::glsl::code::{Address, Function, FunctionId, Op, VariableId};
use crate::front::glsl::functions;
use crate::front::glsl::functions::{Parameter, Passing};
use crate::front::glsl::language::Feature;
use crate::front::glsl::layouts::LayoutKind;
use crate::front::glsl::names::Name;
use crate::front::glsl::qualifiers::{Declarator, Words};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::symbols::Symbol;
use crate::front::glsl::ty::Ty;
use crate::front::glsl::types::Holds;

fn parameter_of(declared: &Declarator) -> Parameter {
    let passing = match declared.qualifiers.words & Words::STORAGE {
        Words::OUT => Passing::Out,
        Words::INOUT => Passing::InOut,
        _ => Passing::In,
    };
    Parameter { ty: declared.ty, passing }
}

impl Reader<'_, '_, '_> {
    pub fn check_parameter(&mut self, parameter: &Declarator) {
        let Declarator { ty, qualifiers, .. } = *parameter;
        self.blame_declared(parameter);
        let is_written = parameter.has(Words::OUT | Words::INOUT);
        let mut allowed =
            Words::DIRECTION | Words::PRECISION | Words::PRECISE | Words::CONST.when(!is_written);
        if self.types.innermost(ty).is_image() {
            let has_only_format =
                self.layouts(qualifiers).iter().all(|it| it.kind == LayoutKind::Format);
            allowed |=
                Words::MEMORY | Words::LAYOUT.when(has_only_format && self.has(Feature::Bindless));
        }
        self.go_past(self.forbid(qualifiers, Words::ALL - allowed));
        self.check_sized_value(ty);
        self.go_past(self.check_arithmetic(ty));
        self.check_precision(parameter);
        if is_written {
            self.rule(
                self.check_plain_data(ty, false).is_ok(),
                malformed!("an opaque type cannot be written"),
            );
            self.rule(
                !ty.is_array() || self.since(120, 100),
                malformed!("this version cannot copy arrays"),
            );
        }
    }

    pub fn check_head(&mut self, head: &Declarator, parameters: usize) -> Result<()> {
        let ty = head.ty;
        self.check_name(head);
        self.check_precision(head);
        self.forbid(head.qualifiers, Words::ALL - Words::PRECISION - Words::PRECISE)?;
        require(
            self.function.is_none() || !self.since(120, 100),
            malformed!("a function cannot be declared inside another"),
        )?;
        require(!self.types.has(ty, Holds::UNSIZED), UNSIZED)?;
        if !self.is_whole_value(ty) {
            self.require_version(120, 300)?;
        }
        self.check_plain_data(ty, false)?;
        let is_plain = ty == Ty::VOID && parameters == 0;
        require(
            is_plain || !self.is_named(head.name, "main"),
            malformed!("it takes and returns nothing"),
        )
    }

    /// ES 1.00 lets a shader add overloads to a built-in function, and later versions not even that.
    fn check_apart_from_built_ins(&self, name: Name) -> Result<()> {
        let Some(family) = self.is_es().then(|| functions::family(self.text(name))).flatten()
        else {
            return Ok(());
        };
        let call = self.present_call();
        let mut clashes = self.since(0, 300) && functions::exists(family, call.language);
        functions::overloads(family, call.language, call.arguments, &mut |offered| {
            clashes |= call.fit(offered.parameters()) == Fit::Exact;
            clashes
        });
        require(!clashes, malformed!("a built-in function has this name"))
    }

    /// Its parameters are the variables from `first` on.
    pub fn declare_function(
        &mut self,
        head: &Declarator,
        first: VariableId,
        has_body: bool,
    ) -> Result<FunctionId> {
        let name = head.name.ok_or(internal!("a function has no name"))?;
        self.argument_types.clear();
        for id in self.variables_from(first.index()) {
            let parameter = &self.variable(id).declared;
            let (ty, precision) = (parameter.ty, self.compared_precision(parameter));
            self.variable_mut(id).declared.qualifiers.words |= precision;
            self.argument_types.push(ty)?;
        }
        let checked = self.check_head(head, self.argument_types.len());
        self.recover(checked.and_then(|()| self.check_apart_from_built_ins(name)))?;
        let latest = self.input.names[name].function;
        let mut earlier = latest;
        while let Some(id) =
            earlier.filter(|&id| self.present_call().fit(self.parameters_of(id)) != Fit::Exact)
        {
            earlier = self.earlier_overload(id)?;
        }
        let id = match earlier {
            Some(id) => {
                self.recover(self.check_agreement(id, head, first, has_body))?;
                if has_body {
                    self.functions[id].first_variable = first;
                }
                id
            }
            None => {
                let id = self.add_function(head, first, latest)?;
                self.input.names[name].function = Some(id);
                id
            }
        };
        if self.is_named(name, "main") {
            self.settings.main = Some(id);
        }
        match self.symbol_here(name) {
            Symbol::Unknown => self.bind(name, Symbol::Function)?,
            Symbol::Function => {}
            other => {
                self.rule(matches!(other, Symbol::Variable(_)) && !self.since(120, 100), TAKEN)
            }
        }
        Ok(id)
    }

    pub fn add_function(
        &mut self,
        head: &Declarator,
        first_variable: VariableId,
        overloads: Option<FunctionId>,
    ) -> Result<FunctionId> {
        let first_parameter = self.parameters.len() as u32;
        for variable in &self.variables[first_variable.index()..] {
            self.parameters.push(parameter_of(&variable.declared))?;
        }
        self.functions.push(Function {
            name: head.name,
            at: head.at,
            result: head.ty,
            precision: self.compared_precision(head),
            first_parameter,
            first_variable,
            parameters: self.parameters.len() as u32 - first_parameter,
            start: Address::new(0),
            end: Address::new(0),
            returns_early: false,
            overloads,
        })?;
        Ok(FunctionId::new(self.functions.len() - 1))
    }

    fn check_agreement(
        &self,
        id: FunctionId,
        head: &Declarator,
        first: VariableId,
        has_body: bool,
    ) -> Result<()> {
        let earlier = &self.functions[id];
        self.check_same(head.ty, earlier.result)?;
        let compared = Words::OUT
            | Words::INOUT
            | Words::CONST
            | Words::MEMORY
            | Words::PRECISION.when(self.is_es());
        let words = |id| self.variable(id).declared.qualifiers.words & compared;
        let is_alike = earlier.precision == self.compared_precision(head)
            && self
                .variables_from(first.index())
                .enumerate()
                .all(|(index, new)| words(earlier.variable(index)) == words(new));
        require(
            is_alike,
            malformed!("its qualifiers differ from those of its earlier declaration"),
        )?;
        require(
            !has_body || !earlier.is_defined(),
            malformed!("this function is defined already"),
        )?;
        require(has_body || earlier.is_defined() || self.since(110, 300), TAKEN)
    }

    /// Ends a function's code, which follows a place that was left for a jump over it.
    pub fn end_body(&mut self, id: FunctionId, jump: Address) -> Result<()> {
        let end = self.address();
        let function = &mut self.functions[id];
        (function.start, function.end) = (jump.next(), end);
        self.patch(jump, Op::Jump(end.next()));
        self.push(Op::EndFunction)
    }
}
