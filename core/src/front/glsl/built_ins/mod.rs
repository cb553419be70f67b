//! The names that start with `gl_`. Each is declared when the text first has it.

mod constants;
mod state;
mod variables;

pub use variables::Role;
use variables::{Length, NAMES, Row, VARIABLES};

use super::check::interface::ColorOutput;
use super::check::operand::Part;
use super::code::{Class, Op, Variable, VariableId};
use super::emit::Is;
use super::language::Language;
use super::names::Name;
use super::needs::Need;
use super::qualifiers::Declarator;
use super::reader::Reader;
use super::ty::{Base, Ty};
use crate::error::{Failure, Result, malformed, require};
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

    pub fn is_of_vertex(self) -> bool {
        self.row().is_member
    }
}

pub struct BuiltIns<'f> {
    /// The variables that have been declared, each with its name unless it is a member of an array of vertices.
    variables: List<'f, (Option<Name>, VariableId)>,
    structs: [Option<Ty>; state::STRUCT_COUNT],
    /// For inputs and for outputs. A block that is declared again has only the members that it lists.
    is_closed: [bool; 2],
    pub has_workgroup_size: bool,
}

impl<'f> BuiltIns<'f> {
    pub fn new(arena: Arena<'f>) -> Self {
        Self {
            variables: List::new(arena),
            structs: [None; _],
            is_closed: [false; 2],
            has_workgroup_size: false,
        }
    }

    pub fn is_block_redeclared(&self, class: Class) -> bool {
        self.is_closed[usize::from(class == Class::Output)]
    }

    pub fn close_block(&mut self, class: Class) {
        self.is_closed[usize::from(class == Class::Output)] = true;
    }
}

impl<'f> Reader<'_, 'f, '_> {
    /// What follows `gl_`.
    #[inline]
    fn built_in_name(&self, name: Option<Name>) -> Option<&'f [u8]> {
        if let [b'g', b'l', b'_', rest @ ..] = self.text(name) { Some(rest) } else { None }
    }

    #[inline]
    pub fn is_reserved(&self, name: Option<Name>) -> bool {
        self.built_in_name(name).is_some()
    }

    /// With `is_member`, only among those that are or are not members of a block.
    fn find_row(
        &self,
        name: Name,
        class: Class,
        is_member: Option<bool>,
    ) -> Option<BuiltInVariable> {
        let rows =
            NAMES.find(self.built_in_name(Some(name))?).map(|row| BuiltInVariable(row as u8));
        { rows }.find(|it| {
            it.row().sides.has(self.stage(), class)
                && is_member.is_none_or(|is| is == it.is_of_vertex())
        })
    }

    /// The input or output that has this name by itself, in any version.
    fn plain_row(&self, name: Name) -> Option<(BuiltInVariable, Class)> {
        [Class::Input, Class::Output].iter().find_map(|&class| {
            Some((
                self.find_row(name, class, self.has_vertex_arrays(class).then_some(false))?,
                class,
            ))
        })
    }

    pub fn has_built_in(&self, name: Name) -> bool {
        self.plain_row(name).is_some_and(|(it, _)| it.exists(self.language()))
    }

    pub fn built_in_variable(&mut self, name: Name) -> Result<VariableId> {
        if let Some(known) = self.built_ins.variables.iter().find(|it| it.0 == Some(name)) {
            return Ok(known.1);
        }
        let mut id = self.next_variable();
        match (self.plain_row(name), self.built_in_name(Some(name))) {
            (Some((built_in, class)), _) if built_in.is_of_vertex() => {
                id = self.member_variable(class, name)?
            }
            (Some((built_in, class)), _) => self.add_built_in(name, built_in, class)?,
            (None, Some(text)) => {
                self.built_in_constant(name, text)?;
                if id == self.next_variable() {
                    self.built_in_uniform(name, text)?;
                }
            }
            (None, None) => {}
        }
        if id == self.next_variable() {
            return Err(self.undeclared(UNDECLARED));
        }
        self.built_ins.variables.push((Some(name), id))?;
        Ok(id)
    }

    /// A member of `gl_PerVertex`, with its type for one vertex.
    pub fn member_variable(&mut self, class: Class, name: Name) -> Result<VariableId> {
        let is_it = |it: &Variable| it.declared.name == Some(name) && it.class == class;
        let mut members = self.built_ins.variables.iter().filter(|it| it.0.is_none());
        if let Some(known) = members.find(|it| is_it(self.variable(it.1))) {
            return Ok(known.1);
        }
        let built_in = self.find_row(name, class, Some(true));
        let built_in = built_in.ok_or(malformed!("there is no such member"))?;
        let is_closed = self.built_ins.is_block_redeclared(class);
        require(!is_closed, malformed!("its block was declared without it"))?;
        let id = self.next_variable();
        self.add_built_in(name, built_in, class)?;
        self.built_ins.variables.push((None, id))?;
        Ok(id)
    }

    fn add_built_in(&mut self, name: Name, built_in: BuiltInVariable, class: Class) -> Result<()> {
        let &Row { mut ty, length, role, .. } = built_in.row();
        self.require_or(built_in.exists(self.language()), Need::Variable(built_in))?;
        let length = match role {
            Role::Vertices => {
                if self.settings.vertex_block.is_none() {
                    let name = self.name_of("gl_PerVertex")?;
                    self.settings.vertex_block =
                        Some(self.types.structure(Some(name), true, &[])?);
                }
                ty = self.settings.vertex_block.unwrap_or(ty);
                Some(self.vertex_count(class).unwrap_or(0))
            }
            Role::Color(ColorOutput::FragData) => Some(constants::draw_buffers(self.language())),
            _ => (length != Length::NoArray).then_some(length as u32),
        };
        ty = length.map_or(Ok(ty), |length| self.types.array_of(ty, length))?;
        self.add_here(Some(name), ty, class)?.built_in = Some(built_in);
        Ok(())
    }

    /// Adds a variable that the text does not declare.
    pub fn add_here(&mut self, name: Option<Name>, ty: Ty, class: Class) -> Result<&mut Variable> {
        let id = self.add_variable(&Declarator::new(name, self.blamed_position(), ty), class)?;
        Ok(self.variable_mut(id))
    }

    fn add_constant(&mut self, name: Name, base: Base, values: &[u32]) -> Result<()> {
        let start = self.draft.pool_end();
        for &value in values {
            self.draft.pool.push(self.draft.builder.u32(value)?)?;
        }
        let ty = Ty::vector(base, values.len() as u32);
        self.add_here(Some(name), ty, Class::Constant)?.held = Is::Value(start);
        Ok(())
    }

    /// `gl_in[i].name`, whose code then starts with the member's own variable.
    pub fn vertex_member(&mut self, name: Name) -> Result<()> {
        let array =
            self.operand.variable.ok_or(malformed!("a block can be used only by its members"))?;
        let id = self.member_variable(self.variable(array).class, name)?;
        self.patch(self.operand.start, Op::Variable(id));
        self.settings.has_lost_uses = true;
        let member = self.variable_mut(id);
        member.is_used = true;
        self.operand.ty = member.declared.ty;
        (self.operand.variable, self.operand.part) = (Some(id), Part::Whole);
        Ok(())
    }

    /// Checks the length, or the least one, of a built-in array that has none of its own.
    pub fn check_built_in_length(&self, id: VariableId, length: u32) -> Result<()> {
        let is_open = self.variable(id).built_in.is_some_and(|it| it.row().length == Length::Open);
        require(
            !is_open || length <= variables::MAX_OPEN_LENGTH,
            malformed!("this built-in array cannot be so long"),
        )
    }
}
