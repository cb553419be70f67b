//! Variables. One that is never written needs no place: it stands for its first value.

use super::MixedId;
use super::item::{Is, Item, Mixed};
use crate::error::{Result, internal};
use crate::front::glsl::code::{Class, Held, VariableId};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::types::Ty;
use crate::front::shared::Operand;
use crate::front::shared::pointer::Pointer;
use crate::ir::Op;

impl Reader<'_, '_, '_> {
    #[inline]
    pub(super) fn variable_item(&mut self, id: VariableId) -> Result<Item> {
        let variable = &self.variables[id];
        let is = match variable.held {
            // A global's initialiser has called a function that reads a later global.
            Held::Nothing => return self.zero(variable.ty),
            Held::Value(start) => Is::Value(start),
            Held::Table(start, pointer) => Is::Table(start, self.draft.pointers[pointer]),
            Held::Place(pointer) => Is::Place(self.draft.pointers[pointer]),
            Held::Mixed(mixed) => Is::Mixed(self.machine.mixed[mixed]),
        };
        Ok(Item::new(variable.ty, is))
    }

    pub(super) fn new_place(&mut self, ty: Ty) -> Result<Pointer> {
        let lowered = self.lower_held(ty)?;
        self.draft.private_variable(lowered)
    }

    pub(super) fn place_with(&mut self, ty: Ty, value: Item) -> Result<Pointer> {
        let pointer = self.new_place(ty)?;
        self.store(Item::new(ty, Is::Place(pointer)), value).map(|_| pointer)
    }

    pub(super) fn with_copied_numbers(&mut self, mixed: Mixed) -> Result<Mixed> {
        let Some(original) = mixed.numbers else { return Ok(mixed) };
        let (ty, start) = (original.ty(), self.draft.pool_end());
        let copy = self.draft.private_variable(ty)?;
        self.draft.load(&original)?;
        self.draft.store(&copy, Operand { ty, start, len: self.draft.pool_end() - start })?;
        Ok(Mixed { numbers: Some(copy), ..mixed })
    }

    /// Makes a variable stand for something until its region ends.
    pub(super) fn hold(&mut self, id: VariableId, is: Is) -> Result<()> {
        self.variables[id].held = match is {
            Is::Value(start) => Held::Value(start),
            Is::Table(start, pointer) => Held::Table(start, self.draft.keep_pointer(&pointer)?),
            Is::Place(pointer) => Held::Place(self.draft.keep_pointer(&pointer)?),
            Is::Swizzled(..) => return Err(internal!("a variable stands for a swizzle")),
            Is::Mixed(mixed) => {
                self.machine.mixed.push(mixed)?;
                Held::Mixed(MixedId::new(self.machine.mixed.len() - 1))
            }
        };
        Ok(())
    }

    pub(super) fn give_place(&mut self, id: VariableId) -> Result<()> {
        let pointer = self.new_place(self.variables[id].ty)?;
        self.hold(id, Is::Place(pointer))
    }

    /// What a variable or a parameter stands for, given its first value, which has been loaded.
    pub(super) fn first_state(&mut self, id: VariableId, value: Item) -> Result<Is> {
        let variable = &self.variables[id];
        let ty = variable.ty;
        Ok(match value.is {
            Is::Mixed(mixed) if variable.is_written && !variable.is_handle_written => {
                Is::Mixed(self.with_copied_numbers(mixed)?)
            }
            _ if variable.is_written => Is::Place(self.place_with(ty, value)?),
            Is::Value(start) if variable.is_indexed => {
                Is::Table(start, self.place_with(ty, value)?)
            }
            // A swizzle of an element of a temporary array has not been loaded.
            is if value.ty != ty || matches!(is, Is::Swizzled(..)) => {
                Is::Value(self.converted(value, ty)?.start)
            }
            is => is,
        })
    }

    /// Runs a declaration. The value is all that its statement has left on the stack.
    pub(super) fn begin_variable(&mut self, id: VariableId, value: Option<Item>) -> Result<()> {
        let variable = self.variables[id];
        let has_place = variable.is_in_switch
            || variable.class != Class::Local && variable.needs_global_place();
        match value {
            _ if !variable.is_used => {}
            None if has_place => {}
            None => self.give_place(id)?,
            Some(value) if has_place => {
                let place = self.variable_item(id)?;
                self.store(place, value)?;
                if variable.class == Class::Shared {
                    self.draft.builder.emit(Op::Barrier, &[])?;
                }
            }
            Some(value) => {
                let mut is = self.first_state(id, value)?;
                let floor = self.machine.floor.pool;
                if let Is::Value(start) | Is::Table(start, _) = &mut is
                    && *start >= floor
                {
                    let value = self.value(Item::value(variable.ty, *start))?;
                    *start = self.move_down(value, floor as usize)?.start;
                    self.machine.floor.pool = self.draft.pool_end();
                }
                self.hold(id, is)?
            }
        }
        Ok(())
    }
}
