//! Gives the global variables their places, before any code runs.

use super::item::{Is, Item, Mixed};
use super::lower::{Opaques, Representation};
use crate::chip;
use crate::error::{Result, internal, limit};
use crate::front::glsl::code::{Class, Held, Variable, VariableId};
use crate::front::glsl::language::Feature;
use crate::front::glsl::names::{Name, Names};
use crate::front::glsl::qualifiers::{Layout, Memory, Packing, Qualifiers, layout};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::types::Ty;
use crate::front::shared::Operand;
use crate::front::shared::globals::{self as shared, Feedback, Global, Heritage, NameId, Spelling};
use crate::front::shared::layout::Extent;
use crate::ir::{Cache, Type};
use crate::storage::{Arena, List};

impl Spelling for Names<'_> {
    fn copy<'s>(&self, name: NameId, arena: Arena<'s>) -> Result<&'s str> {
        let bytes = arena.copy(self.text(Name::new(name as usize)).as_bytes())?;
        str::from_utf8(bytes).map_err(|_| internal!("a name that is not UTF-8"))
    }
}

pub fn name_id(name: Name) -> NameId {
    name.index() as u32
}

impl Reader<'_, '_, '_> {
    pub(super) fn declare_globals(&mut self) -> Result<()> {
        self.draft.habits.bindless = self.has(Feature::Bindless).then_some(Type::B64);
        let mut globals = List::new(self.draft.scratch);
        for id in (0..self.variables.len()).map(VariableId::new) {
            let variable = self.variables[id];
            if variable.is_interface() {
                self.blame(variable.at, variable.name);
                self.add_globals(id, &variable, &mut globals)?;
            }
        }
        let (draft, names) = (&mut self.draft, &self.input.names);
        let declared = draft.declare_varyings(&mut globals, names);
        let declared = declared.and_then(|()| draft.declare_resources(&mut globals, names));
        self.faults.subject = draft.culprit.map(|name| Name::new(name as usize));
        declared?;
        for of_one in globals.chunk_by(|first, second| first.id == second.id) {
            self.hold_globals(of_one)?;
        }
        let mut workgroup = Extent::EMPTY;
        for id in (0..self.variables.len()).map(VariableId::new) {
            if self.variables[id].is_used && !self.variables[id].is_interface() {
                self.declare_storage(id, &mut workgroup)?;
            }
        }
        Ok(())
    }

    fn declare_storage(&mut self, id: VariableId, workgroup: &mut Extent) -> Result<()> {
        let variable = self.variables[id];
        self.blame(variable.at, variable.name);
        match (variable.class, variable.held) {
            (Class::Constant, Held::Value(start)) if variable.is_indexed => {
                let pointer = self.place_with(variable.ty, Item::value(variable.ty, start))?;
                self.hold(id, Is::Table(start, pointer))
            }
            (Class::Shared, _) => {
                let lowered = self.lower_plain(variable.ty)?;
                let pointer = self.draft.shared_variable(lowered, workgroup)?;
                self.hold(id, Is::Place(pointer))
            }
            (Class::Private | Class::Output, _)
                if variable.needs_global_place() && !self.types.is_block(variable.ty) =>
            {
                self.give_place(id)
            }
            _ => Ok(()),
        }
    }

    /// They are one variable's: itself, or the numbers and the samplers of a uniform struct.
    fn hold_globals(&mut self, globals: &[Global]) -> Result<()> {
        let id = VariableId::new(globals[0].id as usize);
        if !self.is_mixed(&self.variables[id]) {
            self.variables[id].held = globals[0].pointer.map_or(Held::Nothing, Held::Place);
            return Ok(());
        }
        let has_numbers = self.types.contents(self.variables[id].ty).has_number;
        let numbers = globals[0].pointer.filter(|_| has_numbers).map(|id| self.draft.pointers[id]);
        let first_opaque = self.machine.opaques.len() as u32;
        for global in &globals[has_numbers.into()..] {
            self.machine.opaques.push(global.pointer)?;
        }
        self.hold(id, Is::Mixed(Mixed { numbers, first_opaque, element: None }))
    }

    fn is_mixed(&self, variable: &Variable) -> bool {
        let contents = self.types.contents(variable.ty);
        variable.class == Class::Uniform
            && contents.has_struct
            && contents.opaques > 0
            && !self.types.is_block(variable.ty)
            && !variable.qualifiers.layouts(&self.layouts).contains(&Layout::BindlessSampler(true))
    }

    pub(super) fn shared_qualifiers(
        &self,
        name: Name,
        qualifiers: &Qualifiers,
    ) -> Result<shared::Qualifiers> {
        let mut shared = shared::Qualifiers {
            name: Some(name_id(name)),
            interpolation: qualifiers.interpolation,
            sampling: qualifiers.sampling,
            patch: qualifiers.patch,
            unaliased: qualifiers.memory.has(Memory::READ_ONLY)
                || qualifiers.memory.has(Memory::RESTRICT),
            cache: [(Memory::VOLATILE, Cache::Volatile), (Memory::COHERENT, Cache::Coherent)]
                .into_iter()
                .find_map(|(memory, cache)| qualifiers.memory.has(memory).then_some(cache)),
            ..Default::default()
        };
        let feedback: &mut Feedback = &mut shared.feedback;
        for &layout in qualifiers.layouts(&self.layouts) {
            match layout {
                Layout::Location(location) => shared.location = Some(location),
                Layout::Component(component) => shared.component = Some(component),
                Layout::Index(index) => shared.blend_index = index,
                Layout::Binding(binding) => shared.binding = Some(binding),
                Layout::Set(set) => shared.set = set,
                Layout::Offset(offset) => shared.offset = Some(offset),
                Layout::BindlessSampler(is_handle) | Layout::BindlessImage(is_handle) => {
                    shared.bindless = is_handle
                }
                Layout::Stream(stream) => feedback.stream = stream as u8,
                Layout::XfbBuffer(buffer) => feedback.buffer = buffer as u8,
                Layout::XfbOffset(offset) => {
                    let too_far = limit!("bytes before a captured output", u16::MAX as u32);
                    feedback.offset = Some(offset.try_into().map_err(|_| too_far)?)
                }
                _ => {}
            }
        }
        Ok(shared)
    }

    fn class_and_form(
        &mut self,
        variable: &Variable,
        is_handle: bool,
    ) -> (shared::Class, Representation) {
        let layouts = variable.qualifiers.layouts(&self.layouts);
        let of_handles = Representation { opaques: Opaques::Handles, ..Representation::PLAIN };
        let class = match variable.class {
            Class::Input => return (shared::Class::Input, of_handles),
            Class::Output => return (shared::Class::Output, of_handles),
            Class::Buffer => shared::Class::StorageBlock,
            _ if layouts.contains(&Layout::PushConstant) => shared::Class::PushConstants,
            _ if self.types.is_block(variable.ty) => shared::Class::UniformBlock,
            _ if self.types.contents(variable.ty).has_counter => {
                return (shared::Class::AtomicCounter, Representation::PLAIN);
            }
            _ if is_handle => return (shared::Class::Uniform, of_handles),
            _ if self.is_mixed(variable) => {
                return (
                    shared::Class::Uniform,
                    Representation { opaques: Opaques::Dropped, ..Representation::PLAIN },
                );
            }
            _ => {
                return (
                    shared::Class::Uniform,
                    Representation {
                        opaques: Opaques::Kept(layout!(layouts, Format)),
                        ..Representation::PLAIN
                    },
                );
            }
        };
        let packing = match layout!(layouts, Packing) {
            None | Some(Packing::Shared) => match self.draft.default_packing(class) {
                chip::Packing::Std140 => Packing::Std140,
                _ => Packing::Std430,
            },
            Some(packing) => packing,
        };
        let (row_major, align) =
            (layout!(layouts, RowMajor).unwrap_or(false), layout!(layouts, Align).unwrap_or(1));
        (class, Representation { packing: Some(packing), row_major, align, ..of_handles })
    }

    fn add_globals(
        &mut self,
        id: VariableId,
        variable: &Variable,
        globals: &mut List<Global>,
    ) -> Result<()> {
        let block = match self.types.innermost(variable.ty) {
            Ty::Struct(id) if self.types.structs[id].is_block => self.types.structs[id].name,
            _ => None,
        };
        let name = block.or(variable.name).ok_or(internal!("a global with no name"))?;
        let qualifiers = self.shared_qualifiers(name, &variable.qualifiers)?;
        if variable.built_in.is_some() {
            self.note_built_in_modes(variable);
            if !variable.is_used && qualifiers.feedback.offset.is_none() {
                return Ok(());
            }
        }
        let (class, form) = self.class_and_form(variable, qualifiers.bindless);
        let is_varying = matches!(variable.class, Class::Input | Class::Output);
        let mut global = Global {
            name: Some(name_id(variable.name.filter(|_| is_varying).unwrap_or(name))),
            qualifiers,
            is_used: variable.is_used,
            heritage: if self.is_reserved(name) { Heritage::Compatibility } else { Heritage::Own },
            ..Global::new(
                variable.at.index() as u32,
                id.index() as u32,
                self.lower_plain(Ty::UINT)?,
                class,
            )
        };
        let is_mixed = self.is_mixed(variable);
        if !is_mixed || self.types.contents(variable.ty).has_number {
            global.ty = self.lower(variable.ty, form)?;
            if let Held::Value(start) = variable.held {
                global.initial_value =
                    Some(Operand { ty: global.ty, start, len: self.types.scalars(variable.ty) });
            }
            if let Some(built_in) = variable.built_in {
                self.describe_built_in(built_in.role(), name, &mut global)?;
            }
            globals.push(global)?;
        }
        if is_mixed { self.add_opaque_members(variable.ty, name, global, globals) } else { Ok(()) }
    }
}
