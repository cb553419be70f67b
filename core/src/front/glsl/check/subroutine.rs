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

use super::layout::MISPLACED_LAYOUT;
use super::operand::{Operand, Part};
use crate::error::{Failure, Result, at_most, limit, malformed, require};
use crate::front::glsl::code::{Binary, Function, FunctionId, Op, VariableId};
use crate::front::glsl::emit::name_id;
use crate::front::glsl::functions::Parameter;
use crate::front::glsl::language::Feature;
use crate::front::glsl::layouts::{Layout, LayoutKind};
use crate::front::glsl::names::Name;
use crate::front::glsl::qualifiers::{Declarator, Qualifiers, Words};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::symbols::Symbol;
use crate::front::glsl::ty::{Base, Ty};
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
    choices: List<'f, (FunctionId, u32)>,
    /// Each with its type.
    uniforms: List<'f, (VariableId, FunctionId)>,
}

impl<'f> Subroutines<'f> {
    pub fn new(arena: Arena<'f>) -> Self {
        Self { functions: List::new(arena), choices: List::new(arena), uniforms: List::new(arena) }
    }

    fn type_of(&self, uniform: VariableId) -> Option<FunctionId> {
        self.uniforms.iter().find(|it| it.0 == uniform).map(|it| it.1)
    }

    fn has_index(&self, index: u32) -> bool {
        self.functions.iter().any(|it| it.1 == Some(index))
    }
}

impl<'s> Reader<'_, '_, 's> {
    /// Its parameters are the variables from `first` on, of which the first is the index.
    pub fn declare_subroutine_type(&mut self, head: &Declarator, first: VariableId) -> Result<()> {
        let checked = self.check_head(head, 1);
        self.recover(checked)?;
        let id = self.add_function(head, first, None)?;
        self.declare(head, Symbol::SubroutineType(id))
    }

    pub fn declare_subroutine_uniform(
        &mut self,
        uniform: &Declarator,
        kind: FunctionId,
    ) -> Result<()> {
        let id = self.next_variable();
        self.declare_variable(uniform, false, self.address())?;
        require(
            id != self.next_variable(),
            malformed!("a subroutine uniform is declared only once"),
        )?;
        self.variable_mut(id).declared.qualifiers.words |= Words::SUBROUTINE | Words::WRITE_ONLY;
        self.subroutines.uniforms.push((id, kind))?;
        at_most!(self.subroutines.uniforms.len() as u32, "subroutine uniforms", MAX_UNIFORMS)
    }

    /// That is the function which is about to be declared.
    pub fn add_to_subroutine_type(&mut self, kind: FunctionId) -> Result<()> {
        let Subroutines { functions, choices, .. } = &mut self.subroutines;
        choices.push((kind, functions.len() as u32))?;
        check_choices(choices.len())
    }

    pub fn subroutine_index(&self, qualifiers: Qualifiers) -> Result<Option<u32>> {
        match *self.layouts(qualifiers) {
            [] => Ok(None),
            [Layout { kind: LayoutKind::Index, value }] => {
                self.require_feature(Feature::ExplicitUniformLocation)?;
                require(value < MAX_FUNCTIONS, TOO_MANY)?;
                let taken = malformed!("another subroutine has this index");
                require(!self.subroutines.has_index(value), taken).map(|()| Some(value))
            }
            _ => Err(MISPLACED_LAYOUT),
        }
    }

    /// It is the function whose body comes next.
    pub fn declare_subroutine(&mut self, index: Option<u32>) -> Result<()> {
        let id = self.function.ok_or(malformed!("a subroutine needs its body here"))?;
        let place = self.subroutines.functions.len() as u32;
        let mut own = self.subroutines.choices.iter().rev().take_while(|it| it.1 == place);
        let fits = own.all(|&(kind, _)| {
            self.functions[kind].result == self.functions[id].result
                && self.parameters_of(kind).get(1..) == Some(self.parameters_of(id))
        });
        self.rule(
            fits,
            malformed!("its result or its parameters differ from its subroutine type's"),
        );
        self.subroutines.functions.push((id, index))?;
        require(place < MAX_FUNCTIONS, TOO_MANY)
    }

    #[inline]
    pub fn is_subroutine_uniform(&self, symbol: Symbol) -> bool {
        matches!(symbol, Symbol::Variable(id) if self.variable(id).declared.has(Words::SUBROUTINE))
    }

    /// The type of the latest operand, if it can be called.
    pub fn subroutine_type_of_operand(&self) -> Option<FunctionId> {
        let Operand { ty: Ty::UINT, part: Part::Whole | Part::Inner, variable, .. } = self.operand
        else {
            return None;
        };
        self.subroutines.type_of(variable?)
    }

    /// Gives out the indices that are left, lists the choices for the reflection, and writes the types' bodies.
    pub fn finish_subroutines(&mut self) -> Result<()> {
        let mut next = 0;
        for place in 0..self.subroutines.functions.len() {
            let (id, index) = self.subroutines.functions[place];
            let Function { name, overloads, .. } = self.functions[id];
            self.blame_function(id);
            let is_alone = overloads.is_none()
                && name.and_then(|it| self.input.names[it].function) == Some(id);
            require(is_alone, malformed!("a subroutine cannot be overloaded"))?;
            while self.subroutines.has_index(next) {
                next += 1;
            }
            self.subroutines.functions[place].1 = index.or(Some(next));
        }
        (0..self.subroutines.uniforms.len()).try_for_each(|place| {
            let (uniform, kind) = self.subroutines.uniforms[place];
            self.list_choices(uniform, kind)
        })
    }

    fn lasting_text(&self, name: Option<Name>) -> Result<&'s str> {
        name.map_or(Ok(""), |name| self.input.names.copy(name_id(name), self.draft.lasting))
    }

    /// Writes the type's body too, for its first uniform.
    fn list_choices(&mut self, uniform: VariableId, kind: FunctionId) -> Result<()> {
        let (count, is_first) =
            (self.subroutines.choices.len(), !self.functions[kind].is_defined());
        self.draft.spend(count as u32 / 16)?;
        let uniform = self.lasting_text(self.variable(uniform).declared.name)?;
        let (jump, mut previous) = (self.address(), None);
        if is_first {
            self.push(Op::Nothing)?;
        }
        for choice in 0..count {
            let (of, place) = self.subroutines.choices[choice];
            // A function may name a type twice.
            if of != kind || previous == Some(place) {
                continue;
            }
            let (id, index) = self.subroutines.functions[place as usize];
            let name = self.lasting_text(self.functions[id].name)?;
            self.draft.spend(name.len() as u32)?;
            self.draft.shader.subroutines.push(Subroutine {
                uniform,
                name,
                index: index.unwrap_or(0),
            })?;
            if let Some(earlier) = previous.replace(place).filter(|_| is_first) {
                self.write_choice(kind, earlier, true)?;
            }
        }
        if is_first {
            previous.map_or(Ok(()), |last| self.write_choice(kind, last, false))?;
            self.end_body(kind, jump)?;
        }
        check_choices(self.draft.shader.subroutines.len())
    }

    fn write_choice(&mut self, kind: FunctionId, place: u32, is_tested: bool) -> Result<()> {
        let (function, (id, index)) =
            (self.functions[kind], self.subroutines.functions[place as usize]);
        if is_tested {
            self.push_statement(function.at)?;
            self.push(Op::Variable(function.variable(0)))?;
            self.push(Op::Literal(Base::Uint, index.unwrap_or(0)))?;
            self.push(Op::Binary(Binary::Compare(Comparison::Eq), Base::Uint))?;
            self.push(Op::Nothing)?;
        }
        let test = self.address().back(1);
        self.push_statement(function.at)?;
        for number in 1..function.parameters as usize {
            let Parameter { ty, passing } = self.parameters_of(kind)[number];
            self.push(Op::Variable(function.variable(number)))?;
            self.push(Op::Argument(ty, passing))?;
        }
        self.push(Op::Call(id))?;
        self.push(Op::Return)?;
        if is_tested {
            self.functions[kind].returns_early = true;
            self.patch(test, Op::If(self.address()));
            self.push(Op::End)?;
        }
        Ok(())
    }
}

const TOO_MANY: Failure = limit!("subroutines", MAX_FUNCTIONS);

fn check_choices(count: usize) -> Result<()> {
    at_most!(count as u32, "choices of subroutines", MAX_CHOICES)
}
