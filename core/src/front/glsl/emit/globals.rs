//! Gives the global variables their places, before any code runs.

use super::UNSOUND;
use super::item::{Is, Item};
use super::lower::{Opaques, Representation};
use super::mixed::Mixed;
use crate::chip;
use crate::error::{Result, at_most};
use crate::front::glsl::code::{Class, Variable, VariableId};
use crate::front::glsl::language::Feature;
use crate::front::glsl::layouts::{Layout, LayoutKind, Packing};
use crate::front::glsl::names::{Name, Names};
use crate::front::glsl::qualifiers::{Declarator, Qualifiers, Words};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::types::Holds;
use crate::front::shared::Operand;
use crate::front::shared::globals::{self as shared, Global, Heritage, NameId, Spelling};
use crate::front::shared::layout::Extent;
use crate::front::shared::types::TypeId;
use crate::interface::Interpolation;
use crate::ir::Type;
use crate::ir::{Cache, Location};
use crate::storage::{Arena, List};

impl Spelling for Names<'_> {
    fn copy<'s>(&self, name: NameId, arena: Arena<'s>) -> Result<&'s str> {
        str::from_utf8(arena.copy(self.text(Name::new(name as usize)))?).map_err(|_| UNSOUND)
    }
}

pub fn name_id(name: Name) -> NameId {
    name.index() as u32
}

impl Reader<'_, '_, '_> {
    pub(super) fn declare_globals(&mut self) -> Result<()> {
        self.draft.habits.bindless = self.has(Feature::Bindless).then_some(Type::B64);
        self.draft.types.members.expect(self.types.fields.len());
        let count = self.variables.iter().filter(|it| it.is_interface()).count();
        let mut globals = List::with_capacity(self.draft.scratch, count);
        for id in self.variables_from(0) {
            if self.variable(id).is_interface() {
                self.add_globals(id, &mut globals)?;
            }
        }
        let (draft, names) = (&mut self.draft, &self.input.names);
        let declared = draft.declare_varyings(&mut globals, names);
        let declared = declared.and_then(|()| draft.declare_resources(&mut globals, names));
        self.faults.subject = draft.culprit.map(|name| Name::new(name as usize));
        declared?;
        let mut previous = None;
        for global in globals.iter() {
            self.hold_global(global, previous.replace(global.id) != Some(global.id))?;
        }
        let mut workgroup = Extent::EMPTY;
        for id in self.variables_from(0) {
            let variable = self.variable(id);
            if variable.is_used
                && !matches!(variable.class, Class::Local | Class::Parameter)
                && !variable.is_interface()
            {
                self.declare_storage(id, &mut workgroup)?;
            }
        }
        Ok(())
    }

    fn declare_storage(&mut self, id: VariableId, workgroup: &mut Extent) -> Result<()> {
        self.blame_variable(id);
        let variable = self.variable(id);
        let ty = variable.declared.ty;
        match (variable.class, variable.held) {
            (Class::Constant, is @ Is::Value(_)) => self.hold_first_value(id, &Item { ty, is }),
            (Class::Shared, _) => {
                let lowered = self.lower_plain(ty)?;
                let pointer = self.draft.shared_variable(lowered, workgroup)?;
                self.draft
                    .keep_pointer(&pointer)
                    .map(|pointer| self.variable_mut(id).held = Is::Place(pointer))
            }
            (Class::Private | Class::Output, _)
                if variable.needs_global_place() && !self.types.is_block(ty) =>
            {
                self.give_place(id)
            }
            _ => Ok(()),
        }
    }

    /// A variable has one, or is a uniform struct with one for any numbers and then one for each sampler.
    fn hold_global(&mut self, global: &Global, is_first: bool) -> Result<()> {
        let id = VariableId::new(global.id as usize);
        if !self.is_mixed(self.variable(id)) {
            self.variable_mut(id).held = global.pointer.map_or(Is::Nothing, Is::Place);
            return Ok(());
        }
        let is_numbers = is_first && self.types.has(self.variable(id).declared.ty, Holds::NUMBER);
        if is_first {
            let (numbers, first_opaque) =
                (global.pointer.filter(|_| is_numbers), self.machine.opaques.len() as u32);
            self.variable_mut(id).held =
                Is::Mixed(self.keep_mixed(&Mixed { numbers, first_opaque, element: None })?);
        }
        if !is_numbers {
            self.machine.opaques.push(global.pointer)?;
        }
        Ok(())
    }

    fn is_mixed(&self, variable: &Variable) -> bool {
        let holds = self.types.holds(variable.declared.ty);
        variable.class == Class::Uniform
            && holds & (Holds::STRUCT | Holds::BLOCK) == Holds::STRUCT
            && holds.has(Holds::HANDLE)
            && self.layout_or_zero(variable.declared.qualifiers, LayoutKind::BindlessSampler) == 0
    }

    pub(super) fn shared_qualifiers(
        &self,
        name: Option<Name>,
        given: Qualifiers,
    ) -> Result<shared::Qualifiers> {
        let mut shared = shared::Qualifiers {
            name: name.map(name_id),
            interpolation: match given.words & Words::INTERPOLATION {
                Words::SMOOTH => Some(Interpolation::Perspective),
                Words::NO_PERSPECTIVE => Some(Interpolation::Linear),
                Words::FLAT => Some(Interpolation::Flat),
                _ => None,
            },
            sampling: match given.words & Words::SAMPLING {
                Words::CENTROID => Some(Location::Centroid),
                Words::SAMPLE => Some(Location::Sample),
                _ => None,
            },
            patch: given.has(Words::PATCH),
            unaliased: given.has(Words::READ_ONLY | Words::RESTRICT),
            cache: match given.has(Words::VOLATILE) {
                true => Some(Cache::Volatile),
                false => given.has(Words::COHERENT).then_some(Cache::Coherent),
            },
            ..Default::default()
        };
        for &Layout { kind, value } in self.layouts(given) {
            match kind {
                LayoutKind::Location => shared.location = Some(value),
                LayoutKind::Component => shared.component = Some(value),
                LayoutKind::Index => shared.blend_index = value,
                LayoutKind::Binding => shared.binding = Some(value),
                LayoutKind::Set => shared.set = value,
                LayoutKind::Offset => shared.offset = Some(value),
                LayoutKind::BindlessSampler | LayoutKind::BindlessImage => {
                    shared.bindless = value != 0
                }
                LayoutKind::Stream => shared.feedback.stream = value as u8,
                LayoutKind::XfbBuffer => shared.feedback.buffer = value as u8,
                LayoutKind::XfbOffset => {
                    at_most!(value, "bytes before a captured output", u16::MAX as u32)?;
                    shared.feedback.offset = Some(value as u16)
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
        let Declarator { ty, qualifiers, .. } = variable.declared;
        let mut form = Representation::with(Opaques::Handles);
        let class = match variable.class {
            Class::Input => return (shared::Class::Input, form),
            Class::Output => return (shared::Class::Output, form),
            Class::Buffer => shared::Class::StorageBlock,
            _ if self.has_layout(qualifiers, LayoutKind::PushConstant) => {
                shared::Class::PushConstants
            }
            _ if self.types.is_block(ty) => shared::Class::UniformBlock,
            _ if self.types.has(ty, Holds::COUNTER) => {
                return (shared::Class::AtomicCounter, Representation::PLAIN);
            }
            _ => {
                form.opaques = match is_handle {
                    true => Opaques::Handles,
                    false if self.is_mixed(variable) => Opaques::Dropped,
                    false => Opaques::Kept(self.image_format(qualifiers)),
                };
                return (shared::Class::Uniform, form);
            }
        };
        form.packing = Some(match self.packing(qualifiers) {
            None | Some(Packing::Shared) => match self.draft.default_packing(class) {
                chip::Packing::Std140 => Packing::Std140,
                _ => Packing::Std430,
            },
            Some(packing) => packing,
        });
        form.row_major = self.layout_or_zero(qualifiers, LayoutKind::RowMajor) != 0;
        form.align =
            self.layout(qualifiers, LayoutKind::Align).map_or(0, u32::trailing_zeros) as u8;
        (class, form)
    }

    fn add_globals(&mut self, id: VariableId, globals: &mut List<Global>) -> Result<()> {
        let variable = &{ *self.variable(id) };
        let Declarator { name: own_name, at, ty, qualifiers } = variable.declared;
        self.blame(at, own_name);
        let inner = self.types.innermost(ty);
        let name =
            if inner.is_block() { self.types[inner].name } else { own_name }.ok_or(UNSOUND)?;
        let qualifiers = self.shared_qualifiers(Some(name), qualifiers)?;
        if variable.built_in.is_some() {
            self.note_built_in_modes(variable);
            if !variable.is_used && qualifiers.feedback.offset.is_none() {
                return Ok(());
            }
        }
        let (class, form) = self.class_and_form(variable, qualifiers.bindless);
        let is_varying = matches!(variable.class, Class::Input | Class::Output);
        let global = &mut Global {
            name: Some(name_id(own_name.filter(|_| is_varying).unwrap_or(name))),
            qualifiers,
            is_used: variable.is_used,
            heritage: if self.is_reserved(Some(name)) {
                Heritage::Compatibility
            } else {
                Heritage::Own
            },
            ..Global::new(at.index() as u32, id.index() as u32, TypeId::WORD, class)
        };
        let is_mixed = self.is_mixed(variable);
        if !is_mixed || self.types.has(ty, Holds::NUMBER) {
            global.ty = self.lower(ty, form)?;
            if let Is::Value(start) = variable.held {
                global.initial_value =
                    Some(Operand { ty: global.ty, start, len: self.types.scalars(ty) });
            }
            if let Some(role) = variable.role() {
                self.describe_built_in(role, name, global)?;
            }
            globals.push(*global)?;
        }
        if is_mixed { self.add_opaque_members(ty, name, global, globals) } else { Ok(()) }
    }
}
