//! Declaring functions.

use super::operand::UNSIZED;
use super::overload::{Call, search_steps};
use super::variable::{Declarator, TAKEN, VOID};
use crate::error::{Result, malformed, require};
use crate::front::glsl::code::{Function, FunctionId, Variable, VariableId};
use crate::front::glsl::functions::{self, Parameter, Passing};
use crate::front::glsl::language::Feature;
use crate::front::glsl::names::Name;
use crate::front::glsl::needs::Need;
use crate::front::glsl::qualifiers::{Layout, Memory, Precision, Qualifiers, Storage};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::symbols::Symbol;
use crate::front::glsl::types::Ty;

fn parameter_of(variable: &Variable) -> Parameter {
    let passing = match variable.qualifiers.storage {
        Some(Storage::Out) => Passing::Out,
        Some(Storage::InOut) => Passing::InOut,
        _ => Passing::In,
    };
    Parameter { ty: variable.ty, passing }
}

impl Reader<'_, '_, '_> {
    pub fn check_parameter(&mut self, parameter: &Variable) {
        let Variable { name, at, ty, qualifiers, .. } = *parameter;
        self.blame(at, name);
        let (contents, is_written) =
            (self.types.contents(ty), parameter_of(parameter).passing != Passing::In);
        let is_image = self.types.innermost(ty).is_image();
        let is_direction = |it: &_| matches!(it, Storage::In | Storage::Out | Storage::InOut);
        let takes_layouts = is_image
            && self.has(Feature::Bindless)
            && qualifiers.layouts(&self.layouts).iter().all(|it| matches!(it, Layout::Format(_)));
        self.go_past(self.forbid(Qualifiers {
            storage: qualifiers.storage.filter(|it| !is_direction(it)),
            is_const: qualifiers.is_const && is_written,
            memory: if is_image { Memory::NONE } else { qualifiers.memory },
            precision: None,
            precise: false,
            ..if takes_layouts { qualifiers.without_layouts() } else { qualifiers }
        }));
        self.rule(ty != Ty::Void, VOID);
        self.rule(!contents.has_unsized, UNSIZED);
        self.go_past(self.check_arithmetic(ty));
        self.check_precision(ty, qualifiers.precision);
        if is_written {
            self.rule(
                self.check_plain_data(ty, false).is_ok(),
                malformed!("an opaque type cannot be written"),
            );
            self.rule(
                !matches!(ty, Ty::Array(_)) || self.since(120, 100),
                malformed!("this version cannot copy arrays"),
            );
        }
    }

    pub fn check_head(
        &mut self,
        Declarator { name, ty, qualifiers, .. }: Declarator,
        count: usize,
    ) -> Result<()> {
        self.check_name(name);
        self.check_precision(ty, qualifiers.precision);
        self.forbid(Qualifiers { precision: None, precise: false, ..qualifiers })?;
        require(
            self.function.is_none() || !self.since(120, 100),
            malformed!("a function cannot be declared inside another"),
        )?;
        let contents = self.types.contents(ty);
        require(!contents.has_unsized, UNSIZED)?;
        self.require_or(self.is_whole_value(ty), Need::Version(120, 300))?;
        self.check_plain_data(ty, false)?;
        let is_plain = ty == Ty::Void && count == 0;
        require(is_plain || self.text(name) != "main", malformed!("it takes and returns nothing"))
    }

    /// ES 1.00 lets a shader add overloads to a built-in function, and later versions not even that.
    fn check_apart_from_built_ins(&mut self, name: Name, first: VariableId) -> Result<()> {
        let is_es = self.language().is_es();
        let Some(family) = self.symbols.family(name, &self.input.names).filter(|_| is_es) else {
            return Ok(());
        };
        self.argument_types.clear();
        for variable in &self.variables[first.index()..] {
            self.argument_types.push(variable.ty)?;
        }
        let call = Call { arguments: &self.argument_types, language: self.language() };
        let mut clashes = self.since(0, 300) && functions::exists(family, call.language);
        functions::overloads(family, call.language, call.arguments, &mut |offered| {
            clashes |= call.is_exact(&offered.parameters)
        });
        require(!clashes, malformed!("a built-in function has this name"))
    }

    /// Its parameters are the variables from `first` on.
    pub fn declare_function(
        &mut self,
        head: Declarator,
        first: VariableId,
        has_body: bool,
    ) -> Result<FunctionId> {
        let Declarator { name, ty: result, qualifiers, .. } = head;
        let precision = qualifiers.precision.or(self.default_precision_of(result));
        for index in first.index()..self.variables.len() {
            let default = self.default_precision_of(self.variables[index].ty);
            let own = &mut self.variables[index].qualifiers.precision;
            *own = own.or(default);
        }
        let count = self.variables.len() - first.index();
        let checked = self
            .check_head(head, count)
            .and_then(|()| self.check_apart_from_built_ins(name, first));
        self.recover(checked)?;
        let overloads = self.symbols[name].function;
        let all = core::iter::successors(overloads, |&id| self.functions[id].overloads);
        self.draft.spend(search_steps(all.clone().count(), count))?;
        let types = || self.variables[first.index()..].iter().map(|it| it.ty);
        let is_same = |&id: &FunctionId| {
            self.parameters[self.functions[id].parameter_range()].iter().map(|it| it.ty).eq(types())
        };
        let id = match { all }.find(is_same) {
            Some(id) => {
                let checked = self.check_agreement(id, (result, precision), first, has_body);
                self.recover(checked)?;
                self.functions[id].first_variable =
                    if has_body { first } else { self.functions[id].first_variable };
                id
            }
            None => {
                let id = self.add_function(head, precision, first, overloads)?;
                self.symbols[name].function = Some(id);
                id
            }
        };
        if self.text(name) == "main" {
            self.settings.main = Some(id);
        }
        match self.symbols.find_here(name) {
            None => self.symbols.bind(name, Symbol::Function)?,
            Some(Symbol::Function) => {}
            Some(other) => {
                self.rule(matches!(other, Symbol::Variable(_)) && !self.since(120, 100), TAKEN)
            }
        }
        Ok(id)
    }

    pub fn add_function(
        &mut self,
        Declarator { name, at, ty: result, .. }: Declarator,
        precision: Option<Precision>,
        first_variable: VariableId,
        overloads: Option<FunctionId>,
    ) -> Result<FunctionId> {
        let first_parameter = self.parameters.len() as u32;
        for variable in &self.variables[first_variable.index()..] {
            self.parameters.push(parameter_of(variable))?;
        }
        let parameters = self.parameters.len() as u32 - first_parameter;
        self.functions.push(Function {
            name,
            at,
            result,
            precision,
            first_parameter,
            first_variable,
            parameters,
            body: None,
            overloads,
        })?;
        Ok(FunctionId::new(self.functions.len() - 1))
    }

    fn check_agreement(
        &mut self,
        id: FunctionId,
        (result, precision): (Ty, Option<Precision>),
        first: VariableId,
        has_body: bool,
    ) -> Result<()> {
        let earlier = self.functions[id];
        self.check_same(result, earlier.result)?;
        let is_es = self.language().is_es();
        let agree = |old, new| !is_es || old == new;
        let is_alike = agree(earlier.precision, precision)
            && (0..earlier.parameters as usize).all(|index| {
                let (old, new) = (
                    &self.variables[earlier.variable(index)],
                    &self.variables[first.index() + index],
                );
                parameter_of(old).passing == parameter_of(new).passing
                    && (old.qualifiers.is_const, old.qualifiers.memory)
                        == (new.qualifiers.is_const, new.qualifiers.memory)
                    && agree(old.qualifiers.precision, new.qualifiers.precision)
            });
        require(
            is_alike,
            malformed!("its qualifiers differ from those of its earlier declaration"),
        )?;
        require(
            !has_body || earlier.body.is_none(),
            malformed!("this function is defined already"),
        )?;
        require(has_body || earlier.body.is_some() || self.since(110, 300), TAKEN)
    }
}
