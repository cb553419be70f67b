//! Subroutines, as ordinary functions and uniforms.
//!
//! A subroutine uniform is a `uint` that holds a function's index. A subroutine type is a function that
//! takes such an index before its own parameters, so `shade[i](n)` is the call `Shade(shade[i], n)`. Its
//! body is written once all has been read:
//!
//! ```text
//! if (index == 0) return matte(n);  if (index == 1) return glossy(n);  return metal(n);
//! ```
//!
//! So any index runs some function of the type, and the search for recursion needs nothing more.

use super::operand::{Operand, Part};
use super::variable::Declarator;
use crate::error::{Result, at_most, malformed, require};
use crate::front::glsl::code::{Binary, Function, FunctionId, Op, VariableId};
use crate::front::glsl::emit::name_id;
use crate::front::glsl::language::Feature;
use crate::front::glsl::names::Name;
use crate::front::glsl::qualifiers::{Layout, Memory, Qualifiers};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::symbols::Symbol;
use crate::front::glsl::types::{Base, Ty};
use crate::front::shared::globals::Spelling;
use crate::interface::Subroutine;
use crate::ir::Comparison;
use crate::storage::{Arena, List};

/// OpenGL's `GL_MAX_SUBROUTINES`.
const MAX_FUNCTIONS: u32 = 256;
const MAX_UNIFORMS: u32 = 1024;
const MAX_CHOICES: u32 = 1 << 14;

pub struct Subroutines<'f> {
    /// Each with its index, once that is known.
    functions: List<'f, (FunctionId, Option<u32>)>,
    /// A type, and one of its functions by its place among the above.
    choices: List<'f, (FunctionId, usize)>,
    /// Each with its type, in the order of the variables.
    uniforms: List<'f, (VariableId, FunctionId)>,
}

impl<'f> Subroutines<'f> {
    pub fn new(arena: Arena<'f>) -> Self {
        Self { functions: List::new(arena), choices: List::new(arena), uniforms: List::new(arena) }
    }

    fn type_of(&self, uniform: VariableId) -> Option<FunctionId> {
        self.uniforms.binary_search_by_key(&uniform, |it| it.0).ok().map(|at| self.uniforms[at].1)
    }

    fn has_index(&self, index: u32) -> bool {
        self.functions.iter().any(|it| it.1 == Some(index))
    }
}

impl Reader<'_, '_, '_> {
    /// Its parameters are the variables from `first` on, of which the first is the index.
    pub fn declare_subroutine_type(&mut self, head: Declarator, first: VariableId) -> Result<()> {
        let checked = self.check_head(head, 1);
        self.recover(checked)?;
        let id = self.add_function(head, None, first, None)?;
        self.declare(head.name, Symbol::SubroutineType(id))
    }

    pub fn declare_subroutine_uniform(
        &mut self,
        uniform: Declarator,
        kind: FunctionId,
    ) -> Result<()> {
        let id = VariableId::new(self.variables.len());
        self.declare_variable(uniform, None, self.address())?;
        let variable = self.variables.get_mut(id.index());
        let variable = variable.ok_or(malformed!("a subroutine uniform is declared only once"))?;
        variable.qualifiers.memory = Memory::SUBROUTINE;
        self.subroutines.uniforms.push((id, kind))?;
        at_most!(self.subroutines.uniforms.len() as u32, "subroutine uniforms", MAX_UNIFORMS)
    }

    /// That is the function which is about to be declared.
    pub fn add_to_subroutine_type(&mut self, kind: FunctionId) -> Result<()> {
        let Subroutines { functions, choices, .. } = &mut self.subroutines;
        choices.push((kind, functions.len()))?;
        at_most!(choices.len() as u32, "choices of subroutines", MAX_CHOICES)
    }

    pub fn subroutine_index(&self, qualifiers: &Qualifiers) -> Result<Option<u32>> {
        match *qualifiers.layouts(&self.layouts) {
            [] => Ok(None),
            [Layout::Index(index)] => {
                self.require_feature(Feature::ExplicitUniformLocation)?;
                at_most!(index + 1, "subroutines", MAX_FUNCTIONS)?;
                let taken = malformed!("another subroutine has this index");
                require(!self.subroutines.has_index(index), taken).map(|()| Some(index))
            }
            _ => Err(malformed!("a layout qualifier cannot stand here")),
        }
    }

    /// It is the function whose body comes next.
    pub fn declare_subroutine(&mut self, index: Option<u32>) -> Result<()> {
        let id = self.function.ok_or(malformed!("a subroutine needs its body here"))?;
        let (function, place) = (self.functions[id], self.subroutines.functions.len());
        let signature = |of: &Function| {
            self.parameters[of.parameter_range()].iter().map(|it| (it.ty, it.passing))
        };
        let mut own = self.subroutines.choices.iter().rev().take_while(|it| it.1 == place);
        let fits = own.all(|&(kind, _)| {
            let kind = &self.functions[kind];
            kind.result == function.result && signature(kind).skip(1).eq(signature(&function))
        });
        self.rule(
            fits,
            malformed!("its result or its parameters differ from its subroutine type's"),
        );
        self.subroutines.functions.push((id, index))?;
        at_most!(place as u32 + 1, "subroutines", MAX_FUNCTIONS)
    }

    #[inline]
    pub fn is_subroutine_uniform(&self, name: Name) -> bool {
        !self.subroutines.uniforms.is_empty()
            && matches!(self.symbols.find(name), Some(Symbol::Variable(id)) if self.subroutines.type_of(id).is_some())
    }

    /// The type of an operand that can be called.
    pub fn subroutine_type_of(&self, operand: &Operand) -> Option<FunctionId> {
        let root = operand.root.filter(|it| matches!(it.part, Part::Whole | Part::Inner))?;
        self.subroutines.type_of(root.variable).filter(|_| operand.ty == Ty::UINT)
    }

    /// Gives out the indices that are left, lists the choices for the reflection, and writes the types' bodies.
    pub fn finish_subroutines(&mut self) -> Result<()> {
        let mut next = 0;
        for place in 0..self.subroutines.functions.len() {
            let (id, index) = self.subroutines.functions[place];
            let function = self.functions[id];
            self.blame(function.at, Some(function.name));
            let is_alone =
                function.overloads.is_none() && self.symbols[function.name].function == Some(id);
            require(is_alone, malformed!("a subroutine cannot be overloaded"))?;
            while self.subroutines.has_index(next) {
                next += 1;
            }
            self.subroutines.functions[place].1 = index.or(Some(next));
        }
        let mut choices = List::new(self.draft.scratch);
        for place in 0..self.subroutines.uniforms.len() {
            let (uniform, kind) = self.subroutines.uniforms[place];
            self.draft.spend(self.subroutines.choices.len() as u32 / 16)?;
            choices.clear();
            for &(_, place) in self.subroutines.choices.iter().filter(|it| it.0 == kind) {
                let (id, index) = self.subroutines.functions[place];
                let choice = (id, index.unwrap_or(0));
                // A function may name a type twice.
                if choices.last() != Some(&choice) {
                    choices.push(choice)?;
                }
            }
            self.reflect_choices(uniform, &choices)?;
            if self.functions[kind].body.is_none() {
                self.write_dispatch(kind, &choices)?;
            }
        }
        Ok(())
    }

    fn reflect_choices(
        &mut self,
        uniform: VariableId,
        choices: &[(FunctionId, u32)],
    ) -> Result<()> {
        let (names, draft) = (&self.input.names, &mut self.draft);
        let lasting = draft.lasting;
        let spell = |name| names.copy(name_id(name), lasting);
        let uniform = self.variables[uniform].name.map_or(Ok(""), spell)?;
        for &(id, index) in choices {
            let name = spell(self.functions[id].name)?;
            draft.spend(name.len() as u32)?;
            draft.shader.subroutines.push(Subroutine { uniform, name, index })?;
        }
        at_most!(draft.shader.subroutines.len() as u32, "choices of subroutines", MAX_CHOICES)
    }

    fn write_dispatch(&mut self, kind: FunctionId, choices: &[(FunctionId, u32)]) -> Result<()> {
        let (function, jump) = (self.functions[kind], self.push(Op::Nothing)?);
        let start = self.address();
        for (place, &(id, index)) in choices.iter().enumerate() {
            self.push(Op::Statement(function.at))?;
            let mut test = None;
            if place + 1 < choices.len() {
                self.push(Op::Variable(function.variable(0)))?;
                self.literal(function.at, Base::Uint, index.into())?;
                self.push(Op::Binary(Binary::Compare(Comparison::Eq), Base::Uint))?;
                test = Some(self.push(Op::Nothing)?);
                self.push(Op::Statement(function.at))?;
            }
            for (number, at) in function.parameter_range().enumerate().skip(1) {
                self.push(Op::Variable(function.variable(number)))?;
                self.push(Op::Argument(self.parameters[at].ty, self.parameters[at].passing))?;
            }
            self.push(Op::Call(id))?;
            self.push(Op::Return)?;
            if let Some(test) = test {
                self.code[test] = Op::If(self.push(Op::End)?);
            }
        }
        self.functions[kind].body = Some((start, self.push(Op::EndFunction)?));
        self.code[jump] = Op::Jump(self.address());
        Ok(())
    }
}
