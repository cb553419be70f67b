//! A uniform struct that holds samplers or images, or an array of those. They lie apart from its numbers.

use super::UNSOUND;
use super::item::{Is, Item};
use crate::error::Result;
use crate::front::glsl::compact::id_type;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::ty::Ty;
use crate::front::glsl::types::Holds;
use crate::front::shared::pointer::PointerId;
use crate::ir::Value;

id_type! {
    pub MixedId
}

#[derive(Clone, Copy)]
pub struct Mixed {
    pub numbers: Option<PointerId>,
    /// Among the machine's `opaques`.
    pub first_opaque: u32,
    /// All indices so far, as one.
    pub element: Option<Value>,
}

impl Reader<'_, '_, '_> {
    pub(super) fn keep_mixed(&mut self, mixed: &Mixed) -> Result<MixedId> {
        self.machine.mixed.push(*mixed)?;
        Ok(MixedId::new(self.machine.mixed.len() - 1))
    }

    pub(super) fn mixed_part(&mut self, whole: Ty, id: MixedId, index: u32) -> Result<()> {
        if whole.is_array() {
            let index = self.draft.builder.u32(index)?;
            return self.mixed_element(whole, id, index);
        }
        self.draft.spend(index / 8)?;
        let (mut mixed, ty, mut member) =
            (self.machine.mixed[id], self.types.part(whole, index), 0);
        for earlier in (0..index).map(|index| self.types.part(whole, index)) {
            mixed.first_opaque += self.types.handles(earlier);
            member += u32::from(self.types.has(earlier, Holds::NUMBER));
        }
        if let Some(numbers) = mixed.numbers.take().filter(|_| self.types.has(ty, Holds::NUMBER)) {
            mixed.numbers = Some(self.step(numbers, member)?);
        }
        self.put_mixed(ty, &mixed)
    }

    pub(super) fn mixed_element(&mut self, array: Ty, id: MixedId, index: Value) -> Result<()> {
        let mut mixed = self.machine.mixed[id];
        mixed.element = Some(self.draft.flatten(mixed.element, self.types.parts(array), index)?);
        if let Some(numbers) = &mut mixed.numbers {
            *numbers = self.step_by(*numbers, index)?;
        }
        self.put_mixed(self.types.part(array, 0), &mixed)
    }

    /// A part that holds only numbers, or is one sampler, is an ordinary place.
    fn put_mixed(&mut self, ty: Ty, mixed: &Mixed) -> Result<()> {
        let is = if ty.is_opaque() {
            let all = self.machine.opaques[mixed.first_opaque as usize].ok_or(UNSOUND)?;
            let id = self.copy_pointer(all)?;
            let one = &mut self.draft.pointers[id];
            one.position.ty = self.draft.types[one.ty()].innermost;
            (one.element, one.outer_arrays) = (mixed.element, 0);
            Is::Place(id)
        } else if self.types.has(ty, Holds::HANDLE) {
            Is::Mixed(self.keep_mixed(mixed)?)
        } else {
            Is::Place(mixed.numbers.ok_or(UNSOUND)?)
        };
        self.put(&Item { ty, is })
    }

    pub(super) fn with_copied_numbers(&mut self, id: MixedId) -> Result<MixedId> {
        let mixed = self.machine.mixed[id];
        let Some(original) = mixed.numbers else { return Ok(id) };
        let (copy, start) =
            (self.private_place(self.pointer(original).ty())?, self.draft.pool_end());
        self.load_place(original)?;
        self.store_place(copy, start, self.draft.pool_end() - start)?;
        self.keep_mixed(&Mixed { numbers: Some(copy), ..mixed })
    }
}
