//! Variables. One that is never written needs no place: it stands for its first value.

use super::item::{Is, Item};
use crate::error::Result;
use crate::front::glsl::code::{Class, Variable, VariableId};
use crate::front::glsl::qualifiers::{Declarator, Words};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::ty::Ty;
use crate::front::shared::pointer::PointerId;
use crate::front::shared::types::TypeId;
use crate::ir;

impl Reader<'_, '_, '_> {
    #[inline]
    pub(super) fn put_variable(&mut self, id: VariableId) -> Result<()> {
        let &Variable { declared: Declarator { ty, .. }, held, .. } = self.variable(id);
        match held {
            // A global's initialiser has called a function that reads a later global.
            Is::Nothing => self.zero(ty),
            is => self.put(&Item { ty, is }),
        }
    }

    pub(super) fn private_place(&mut self, ty: TypeId) -> Result<PointerId> {
        let pointer = self.draft.private_variable(ty)?;
        self.draft.keep_pointer(&pointer)
    }

    /// It has no value yet if it is given nothing.
    pub(super) fn place_with(&mut self, ty: Ty, value: &Item) -> Result<PointerId> {
        let pointer = self.lower_held(ty).and_then(|lowered| self.private_place(lowered))?;
        if !matches!(value.is, Is::Nothing) {
            self.store(&Item { ty, is: Is::Place(pointer) }, value)?;
        }
        Ok(pointer)
    }

    pub(super) fn give_place(&mut self, id: VariableId) -> Result<()> {
        self.hold_first_value(id, &Item { ty: Ty::VOID, is: Is::Nothing })
    }

    /// Makes a variable or a parameter stand for something, given its first value, which has been loaded.
    pub(super) fn hold_first_value(&mut self, id: VariableId, value: &Item) -> Result<()> {
        let &Variable { declared, is_written, is_handle_written, is_indexed, .. } =
            self.variable(id);
        let ty = declared.ty;
        self.variable_mut(id).held = match value.is {
            Is::Mixed(mixed) if is_written && !is_handle_written && !declared.has(Words::INOUT) => {
                Is::Mixed(self.with_copied_numbers(mixed)?)
            }
            is if is_written || declared.has(Words::INOUT) || matches!(is, Is::Nothing) => {
                Is::Place(self.place_with(ty, value)?)
            }
            Is::Value(start) if is_indexed => Is::Table(start, self.place_with(ty, value)?),
            // A swizzle of an element of a temporary array has not been loaded.
            is if value.ty != ty || matches!(is, Is::Swizzled(..)) => {
                Is::Value(self.converted(value, ty)?)
            }
            is => is,
        };
        Ok(())
    }

    /// Runs a declaration. Any value is all that its statement has left on the stack.
    pub(super) fn begin_variable(&mut self, id: VariableId, value: &Item) -> Result<()> {
        let variable = self.variable(id);
        let (class, is_used) = (variable.class, variable.is_used);
        let has_place =
            variable.is_in_switch || class != Class::Local && variable.needs_global_place();
        if is_used && !has_place {
            self.hold_first_value(id, value)?;
            return self.keep_held(id);
        }
        if is_used && !matches!(value.is, Is::Nothing) {
            self.put_variable(id)?;
            let place = self.pop();
            self.store(&place, value)?;
            if class == Class::Shared {
                self.draft.builder.emit(ir::Op::Barrier, &[])?;
            }
        }
        Ok(())
    }

    /// Raises the floor over what a variable stands for, and over no more of what its statement has made.
    fn keep_held(&mut self, id: VariableId) -> Result<()> {
        let &Variable { declared: Declarator { ty, .. }, mut held, .. } = self.variable(id);
        let (floor, len) = (self.machine.floor, self.types.scalars(ty));
        match &mut held {
            Is::Value(start) | Is::Table(start, _) if *start + len > floor.pool => {
                self.move_down(core::mem::replace(start, floor.pool), len, floor.pool)?
            }
            _ => self.draft.pool.truncate(floor.pool as usize),
        }
        match &mut held {
            Is::Place(pointer) | Is::Table(_, pointer)
                if pointer.index() >= floor.pointers as usize =>
            {
                let lowest = PointerId::new(floor.pointers as usize);
                self.draft.pointers[lowest] = *self.pointer(core::mem::replace(pointer, lowest));
                self.draft.pointers.truncate(lowest.index() + 1);
            }
            Is::Mixed(_) => {}
            _ => self.draft.pointers.truncate(floor.pointers as usize),
        }
        self.variable_mut(id).held = held;
        self.raise_floor();
        Ok(())
    }
}
