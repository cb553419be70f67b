//! The names that start with `gl_`. Each is declared when the text first has it.

mod constants;
mod state;
mod variables;

pub use variables::Role;
use variables::{Row, VARIABLES};

use super::check::interface::ColorOutput;
use super::code::{Class, Held, Variable, VariableId};
use super::language::Language;
use super::names::Name;
use super::needs::Need;
use super::reader::Reader;
use super::symbols::Symbol;
use super::token::Position;
use super::types::{Base, Ty};
use crate::error::{Failure, Result, malformed, require};
use crate::front::glsl::check::operand::{Operand, Part, Root};
use crate::front::glsl::code::Op;
use crate::front::shared::built_in::BuiltIn;
use crate::storage::{Arena, List};

const UNDECLARED: Failure = malformed!("this name is not declared");

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct BuiltInVariable(u8);

impl BuiltInVariable {
    fn row(self) -> &'static Row {
        &VARIABLES[usize::from(self.0)]
    }

    pub fn exists(self, language: &Language) -> bool {
        (self.row().exists)(language)
    }

    pub fn role(self) -> Role {
        self.row().role
    }

    /// Whether it is a member of `gl_PerVertex` or `gl_PerFragment`.
    pub fn is_of_vertex(self) -> bool {
        self.row().is_member
    }

    pub fn is_vertex_array(self) -> bool {
        self.role() == Role::Vertices
    }
}

pub struct BuiltIns<'f> {
    /// The members of blocks that have been declared.
    members: List<'f, VariableId>,
    /// For inputs and for outputs. A block that is declared again has only the members that it lists.
    is_closed: [bool; 2],
    pub has_workgroup_size: bool,
}

impl<'f> BuiltIns<'f> {
    pub fn new(arena: Arena<'f>) -> Self {
        Self { members: List::new(arena), is_closed: [false; 2], has_workgroup_size: false }
    }

    pub fn is_block_redeclared(&self, class: Class) -> bool {
        self.is_closed[usize::from(class == Class::Output)]
    }

    pub fn close_block(&mut self, class: Class) {
        self.is_closed[usize::from(class == Class::Output)] = true;
    }
}

impl Reader<'_, '_, '_> {
    fn find_row(
        &self,
        name: Name,
        class: Class,
        is_wanted: impl Fn(&Row) -> bool,
    ) -> Option<BuiltInVariable> {
        let (text, stage) = (self.text(name), self.language().stage);
        let fits = |row: &Row| row.name == text && row.sides.has(stage, class) && is_wanted(row);
        VARIABLES.iter().position(fits).map(|index| BuiltInVariable(index as u8))
    }

    /// The input or output that has this name by itself, in any version.
    fn plain_row(&self, name: Name) -> Option<(BuiltInVariable, Class)> {
        [Class::Input, Class::Output].into_iter().find_map(|class| {
            let in_array = self.has_vertex_arrays(class);
            Some((self.find_row(name, class, |row| !(row.is_member && in_array))?, class))
        })
    }

    pub fn has_built_in(&self, name: Name) -> bool {
        self.plain_row(name).is_some_and(|(it, _)| it.exists(self.language()))
    }

    pub fn built_in_variable(&mut self, name: Name) -> Result<VariableId> {
        if let Some(Symbol::Variable(id)) = self.symbols[name].built_in {
            return Ok(id);
        }
        if !self.is_reserved(name) {
            return Err(self.undeclared(UNDECLARED));
        }
        let id = match self.plain_row(name) {
            Some((built_in, class)) if built_in.is_of_vertex() => {
                self.member_variable(class, name)?
            }
            Some((built_in, class)) => self.add_built_in(name, built_in, class)?,
            None => match self.built_in_constant(name)? {
                Some(constant) => constant,
                None => self.built_in_uniform(name)?.ok_or_else(|| self.undeclared(UNDECLARED))?,
            },
        };
        self.symbols[name].built_in = Some(Symbol::Variable(id));
        Ok(id)
    }

    /// A member of `gl_PerVertex`, with its type for one vertex.
    pub fn member_variable(&mut self, class: Class, name: Name) -> Result<VariableId> {
        let is_it = |variable: &Variable| (variable.name, variable.class) == (Some(name), class);
        if let Some(&id) = self.built_ins.members.iter().find(|&&id| is_it(&self.variables[id])) {
            return Ok(id);
        }
        let built_in = self
            .find_row(name, class, |row| row.is_member)
            .ok_or(malformed!("there is no such member"))?;
        require(
            !self.built_ins.is_block_redeclared(class),
            malformed!("its block was declared without it"),
        )?;
        let id = self.add_built_in(name, built_in, class)?;
        self.built_ins.members.push(id)?;
        Ok(id)
    }

    fn add_built_in(
        &mut self,
        name: Name,
        built_in: BuiltInVariable,
        class: Class,
    ) -> Result<VariableId> {
        let row = built_in.row();
        self.require_or(built_in.exists(self.language()), Need::Variable(built_in))?;
        let (mut ty, mut length) = (row.ty, row.length.map(u32::from));
        match row.role {
            Role::Vertices => {
                let block = match self.settings.vertex_block {
                    Some(block) => block,
                    None => {
                        let name = self.name_of("gl_PerVertex")?;
                        self.types.structure(Some(name), true, &[])?
                    }
                };
                self.settings.vertex_block = Some(block);
                (ty, length) = (Ty::Struct(block), Some(self.vertex_count(class).unwrap_or(0)));
            }
            Role::Color(ColorOutput::FragData) => {
                length = Some(constants::draw_buffers(self.language()))
            }
            _ => {}
        }
        ty = length.map_or(Ok(ty), |length| self.types.array_of(ty, length))?;
        let variable = Variable::new(Some(name), self.position(), ty, class);
        self.add_variable(Variable { built_in: Some(built_in), ..variable })
    }

    fn position(&self) -> Position {
        Position::new(self.draft.at as usize)
    }

    fn add_constant(&mut self, name: Name, base: Base, values: &[u32]) -> Result<VariableId> {
        let held = Held::Value(self.draft.pool_end());
        for &value in values {
            self.draft.pool.push(self.draft.builder.u32(value)?)?;
        }
        let ty = Ty::vector(base, values.len() as u8);
        self.add_variable(Variable {
            held,
            ..Variable::new(Some(name), self.position(), ty, Class::Constant)
        })
    }

    /// `gl_in[i].name`, whose code then starts with the member's own variable.
    pub fn vertex_member(&mut self, vertex: Operand, name: Name) -> Result<Operand> {
        let root = vertex.root.ok_or(malformed!("a block can be used only by its members"))?;
        let id = self.member_variable(self.variables[root.variable].class, name)?;
        self.variables[id].is_used = true;
        self.code[vertex.start] = Op::Variable(id);
        let root = Some(Root { variable: id, part: Part::Whole, ..root });
        Ok(Operand { ty: self.variables[id].ty, root, ..vertex })
    }

    pub fn is_invocation_id(&self, id: VariableId) -> bool {
        self.variables[id]
            .built_in
            .is_some_and(|it| it.role() == Role::Wired(BuiltIn::InvocationId))
    }

    /// Checks the length, or the least one, of a built-in array that has none of its own.
    pub fn check_built_in_length(&self, id: VariableId, length: u32) -> Result<()> {
        let is_open = self.variables[id].built_in.is_some_and(|it| it.row().length == Some(0));
        require(
            !is_open || length <= variables::MAX_OPEN_LENGTH,
            malformed!("this built-in array cannot be so long"),
        )
    }
}
