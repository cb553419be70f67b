//! Reading and writing what the stack holds.

use super::UNSOUND;
use super::item::{Is, Item};
use crate::error::Result;
use crate::front::glsl::code::Swizzle;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::ty::Ty;
use crate::front::glsl::types::Holds;
use crate::front::shared::descriptor::Descriptor;
use crate::front::shared::pointer::Home;
use crate::front::shared::pointer::PointerId;
use crate::front::shared::{self};
use crate::ir;
use crate::ir::Value;

/// What is done with the parts of a place.
enum Transfer {
    Load,
    /// Of the scalars from here on in the pool.
    Store(u32),
}

impl Reader<'_, '_, '_> {
    /// Reads the latest item, if it is a place. An aggregate that cannot change is left where it is, since
    /// few of its parts may be needed.
    #[inline]
    pub(super) fn load_top(&mut self) -> Result<()> {
        let Some(&item) = self.machine.stack.last() else { return Ok(()) };
        let is_fixed = |pointer| self.pointer(pointer).is_read_only();
        let is = match item.is {
            Is::Place(pointer)
                if !item.ty.is_numeric()
                    && (item.ty.is_composite() && is_fixed(pointer)
                        || self.types.has(item.ty, Holds::COUNTER)) =>
            {
                return Ok(());
            }
            Is::Place(_) | Is::Swizzled(..) => Is::Value(self.load(&item)?),
            Is::Mixed(id) if self.machine.mixed[id].numbers.is_some_and(|it| !is_fixed(it)) => {
                Is::Mixed(self.with_copied_numbers(id)?)
            }
            _ => return Ok(()),
        };
        self.machine.stack.last_mut().into_iter().for_each(|top| top.is = is);
        Ok(())
    }

    /// Where an item's scalars start in the pool.
    #[inline]
    pub(super) fn value(&mut self, item: &Item) -> Result<u32> {
        match item.is {
            Is::Value(start) | Is::Table(start, _) => Ok(start),
            _ => self.load(item),
        }
    }

    pub(super) fn pop_scalar(&mut self) -> Result<Value> {
        let item = self.pop();
        self.value(&item).map(|start| self.pooled(start))
    }

    /// The builder's variables that a number is in, and which of them it takes. Most places are such.
    #[inline]
    fn in_variables(&self, item: &Item) -> Option<(ir::Variable, Option<Swizzle>)> {
        let (pointer, swizzle) = match item.is {
            Is::Place(pointer) if item.ty.is_numeric() => (self.pointer(pointer), None),
            Is::Swizzled(pointer, swizzle) => (self.pointer(pointer), Some(swizzle)),
            _ => return None,
        };
        let (Home::Variables(first), None) = (pointer.home, pointer.dynamic) else { return None };
        Some((first.offset(pointer.position.offset as usize), swizzle))
    }

    fn load(&mut self, item: &Item) -> Result<u32> {
        let start = self.draft.pool_end();
        let Some((first, swizzle)) = self.in_variables(item) else {
            return self.transfer(item, Transfer::Load).map(|()| start);
        };
        for index in 0..item.ty.scalars() {
            let value = self
                .draft
                .builder
                .read(first.offset(swizzle.map_or(index, |it| it.component(index)) as usize));
            self.pool(value)?;
        }
        Ok(start)
    }

    /// Gives where the value that was stored starts.
    pub(super) fn store(&mut self, place: &Item, value: &Item) -> Result<u32> {
        let start = self.converted(value, place.ty)?;
        let Some((first, swizzle)) = self.in_variables(place) else {
            return self.transfer(place, Transfer::Store(start)).map(|()| start);
        };
        for index in 0..place.ty.scalars() {
            let variable = first.offset(swizzle.map_or(index, |it| it.component(index)) as usize);
            self.draft.builder.write(variable, self.pooled(start + index))?;
        }
        Ok(start)
    }

    #[inline]
    pub(super) fn assign_to(&mut self, place: &Item, value: &Item) -> Result<()> {
        let start = self.store(place, value)?;
        self.put_value(place.ty, start)
    }

    pub(super) fn load_place(&mut self, pointer: PointerId) -> Result<()> {
        self.draft.load(&{ *self.pointer(pointer) })
    }

    pub(super) fn store_place(&mut self, pointer: PointerId, start: u32, len: u32) -> Result<()> {
        let pointer = *self.pointer(pointer);
        self.draft.store(&pointer, shared::Operand { ty: pointer.ty(), start, len })
    }

    /// Whether a place keeps its samplers and images as bindless handles, each a `uvec2`.
    #[inline]
    fn holds_handles(&self, ty: Ty, pointer: PointerId) -> bool {
        self.types.has(ty, Holds::HANDLE)
            && !self.draft.types[self.pointer(pointer).ty()].has_opaque
    }

    /// Works, in order, on the largest parts that are each one plain place or one handle.
    fn transfer(&mut self, whole: &Item, mut transfer: Transfer) -> Result<()> {
        let (bottom, pointers, mut item) =
            (self.machine.stack.len(), self.draft.pointers.len(), *whole);
        loop {
            match item.is {
                Is::Place(pointer)
                    if item.ty.is_opaque() || !self.holds_handles(item.ty, pointer) =>
                {
                    self.transfer_part(item.ty, pointer, &mut transfer)?
                }
                Is::Swizzled(pointer, swizzle) => {
                    for index in 0..item.ty.rows() {
                        let component = self.step(pointer, swizzle.component(index))?;
                        self.transfer_part(item.ty.scalar(), component, &mut transfer)?;
                    }
                }
                Is::Place(_) | Is::Mixed(_) => {
                    self.draft.spend(self.types.parts(item.ty))?;
                    (0..self.types.parts(item.ty))
                        .rev()
                        .try_for_each(|index| self.part(&item, index))?;
                }
                _ => return Err(UNSOUND),
            }
            if self.machine.stack.len() == bottom {
                self.draft.pointers.truncate(pointers);
                return Ok(());
            }
            item = self.pop();
        }
    }

    #[inline]
    fn transfer_part(&mut self, ty: Ty, pointer: PointerId, transfer: &mut Transfer) -> Result<()> {
        let (is_handle, end) = (self.holds_handles(ty, pointer), self.draft.pool_end());
        let Transfer::Store(next) = transfer else {
            self.load_place(pointer)?;
            if is_handle {
                let bits = self.pooled(end);
                self.draft.pool.truncate(end as usize);
                self.push_handle(ty, bits)?;
            }
            return Ok(());
        };
        let (start, len) = (*next, self.types.scalars(ty));
        *next += len;
        if is_handle {
            self.push_handle_words(start)?;
            return self.store_place(pointer, end, 2);
        }
        self.store_place(pointer, start, len)
    }

    /// Puts in the pool the sampler or image that a handle's low word stands for.
    pub(super) fn push_handle(&mut self, ty: Ty, bits: Value) -> Result<()> {
        let (lowered, descriptor) =
            (self.lower_plain(ty)?, Descriptor::bindless(&mut self.draft.builder, bits)?);
        self.draft.push_descriptor(lowered, descriptor)
    }

    /// Puts in the pool the two words of the handle whose descriptor is at `start`.
    pub(super) fn push_handle_words(&mut self, start: u32) -> Result<()> {
        let (low, high) = (self.draft.bindless_bits(start)?, self.draft.builder.u32(0));
        self.pool(Ok(low))?;
        self.pool(high)
    }
}
