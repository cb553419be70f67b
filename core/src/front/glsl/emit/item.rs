//! What the stack holds, and how it is taken apart. Each of these leaves its result on the stack.

use super::UNSOUND;
use super::mixed::MixedId;
use crate::error::Result;
use crate::front::glsl::code::Swizzle;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::ty::Ty;
use crate::front::shared::pointer::{Pointer, PointerId};
use crate::front::shared::types::Kind;
use crate::ir::{Comparison, Value};

#[derive(Clone, Copy)]
pub struct Item {
    pub ty: Ty,
    pub is: Is,
}

#[derive(Clone, Copy)]
pub enum Is {
    /// A variable that has not begun, or the value of an `out` argument.
    Nothing,
    /// Its scalars start here in the pool.
    Value(u32),
    /// The same, with a copy in memory for indices that are not constant.
    Table(u32, PointerId),
    Place(PointerId),
    /// Some components of the vector, or copies of the scalar, at a place.
    Swizzled(PointerId, Swizzle),
    Mixed(MixedId),
}

impl Item {
    #[inline]
    pub fn value(ty: Ty, start: u32) -> Self {
        Self { ty, is: Is::Value(start) }
    }
}

impl Reader<'_, '_, '_> {
    #[inline]
    pub(super) fn pointer(&self, id: PointerId) -> &Pointer {
        &self.draft.pointers[id]
    }

    pub(super) fn put_place(&mut self, ty: Ty, pointer: PointerId) -> Result<()> {
        self.put(&Item { ty, is: Is::Place(pointer) })
    }

    #[inline]
    pub(super) fn copy_pointer(&mut self, id: PointerId) -> Result<PointerId> {
        self.draft.keep_pointer(&{ *self.pointer(id) })
    }

    /// A pointer to a part, which lasts until the statement ends.
    pub(super) fn step(&mut self, whole: PointerId, index: u32) -> Result<PointerId> {
        let Pointer { position, outer_arrays, .. } = *self.pointer(whole);
        if self.draft.types[position.ty].kind == Kind::Scalar {
            return Ok(whole);
        }
        if outer_arrays > 0 {
            let index = self.draft.builder.u32(index)?;
            return self.step_by(whole, index);
        }
        let part = self.copy_pointer(whole)?;
        self.draft.pointers[part].position.enter(&self.draft.types, index).map(|()| part)
    }

    pub(super) fn step_by(&mut self, whole: PointerId, index: Value) -> Result<PointerId> {
        let mut pointer = *self.pointer(whole);
        self.draft.step(&mut pointer, index)?;
        self.draft.keep_pointer(&pointer)
    }

    /// A field, an element, a column or a component.
    pub(super) fn part(&mut self, whole: &Item, index: u32) -> Result<()> {
        let ty = self.types.part(whole.ty, index);
        if ty.is_scalar() && whole.ty.is_numeric() {
            return self.swizzle(whole, Swizzle::default().with(0, index), 1);
        }
        let offset = match whole.ty.is_struct() {
            true => self.types.field(whole.ty, index).offset,
            false => index.wrapping_mul(self.types.scalars(ty)),
        };
        let is = match whole.is {
            Is::Value(start) => Is::Value(start + offset),
            Is::Table(start, pointer) => Is::Table(start + offset, self.step(pointer, index)?),
            Is::Place(pointer) => Is::Place(self.step(pointer, index)?),
            Is::Mixed(mixed) => return self.mixed_part(whole.ty, mixed, index),
            Is::Nothing | Is::Swizzled(..) => return Err(UNSOUND),
        };
        self.put(&Item { ty, is })
    }

    pub(super) fn swizzle(&mut self, whole: &Item, swizzle: Swizzle, count: u32) -> Result<()> {
        let is = match whole.is {
            Is::Place(pointer) => Is::Swizzled(pointer, swizzle),
            Is::Swizzled(pointer, inner) => {
                let both = |all: Swizzle, index| {
                    all.with(index, inner.component(swizzle.component(index)))
                };
                Is::Swizzled(pointer, (0..count).fold(Swizzle::default(), both))
            }
            Is::Value(from) | Is::Table(from, _) => {
                let start = self.draft.pool_end();
                (0..count)
                    .try_for_each(|index| self.copy_scalars(from + swizzle.component(index), 1))?;
                Is::Value(start)
            }
            Is::Nothing | Is::Mixed(_) => return Err(UNSOUND),
        };
        self.put(&Item { ty: whole.ty.with_rows(count), is })
    }

    /// By an index that may differ between invocations.
    #[inline(never)]
    pub(super) fn element(&mut self, whole: &Item, index: &Item) -> Result<()> {
        let mut index = self.converted(index, Ty::UINT).map(|at| self.pooled(at))?;
        let (ty, length) = (self.types.part(whole.ty, 0), self.types.parts(whole.ty));
        let pointer = match (whole.is, self.draft.builder.body().constant(index)) {
            (Is::Nothing, _) => return Err(UNSOUND),
            (Is::Mixed(mixed), _) => return self.mixed_element(whole.ty, mixed, index),
            (Is::Value(_) | Is::Table(..), Some(known)) => {
                return self.part(whole, (known as u32).min(length - 1));
            }
            (Is::Value(start), _) if !whole.ty.is_array() => {
                return self.choose_part(whole.ty, start, index);
            }
            (Is::Value(_), _) => self.place_with(whole.ty, whole)?,
            (Is::Place(pointer) | Is::Table(_, pointer), _) => pointer,
            (Is::Swizzled(pointer, _), _)
                if self.draft.types[self.pointer(pointer).ty()].kind == Kind::Scalar =>
            {
                return self.put_place(ty, pointer);
            }
            (Is::Swizzled(pointer, swizzle), _) => {
                let start = self.draft.pool_end();
                for at in 0..length {
                    let component = self.draft.builder.u32(swizzle.component(at));
                    self.pool(component)?;
                }
                self.choose_part(whole.ty, start, index)?;
                index = self.pop_scalar()?;
                pointer
            }
        };
        let part = self.step_by(pointer, index)?;
        self.put_place(ty, part)
    }

    fn choose_part(&mut self, whole: Ty, from: u32, index: Value) -> Result<()> {
        let ty = self.types.part(whole, 0);
        self.put_value(ty, self.draft.pool_end())?;
        for at in from..from + ty.scalars() {
            let mut chosen = self.pooled(at);
            for part in 1..self.types.parts(whole) {
                let (other, b) = (self.pooled(at + part * ty.scalars()), &mut self.draft.builder);
                let number = b.u32(part)?;
                let is_meant = b.ucmp(Comparison::Eq, index, number)?;
                chosen = b.select(is_meant, other, chosen)?;
            }
            self.pool(Ok(chosen))?;
        }
        Ok(())
    }

    pub(super) fn run_time_length(&mut self, array: &Item) -> Result<()> {
        let Is::Place(pointer) = array.is else { return Err(UNSOUND) };
        let length = self.draft.run_time_length(&{ *self.pointer(pointer) })?;
        self.put_value(Ty::INT, self.draft.pool_end())?;
        self.pool(Ok(length))
    }
}
