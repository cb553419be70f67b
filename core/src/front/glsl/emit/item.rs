//! What the stack holds, and how it is taken apart, read and written.

use crate::error::{Result, internal};
use crate::front::glsl::code::Swizzle;
use crate::front::glsl::functions::{Parameter, Passing, Run};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::types::Ty;
use crate::front::shared::Operand;
use crate::front::shared::descriptor::Descriptor;
use crate::front::shared::pointer::Pointer;
use crate::front::shared::types::Kind;
use crate::ir::{Comparison, Value};

#[derive(Clone, Copy)]
pub struct Item {
    pub ty: Ty,
    pub is: Is,
    /// For an argument.
    pub parameter: Parameter,
}

#[derive(Clone, Copy)]
pub enum Is {
    /// Its scalars start here in the pool.
    Value(u32),
    /// The same, with a copy in memory for indices that are not constant.
    Table(u32, Pointer),
    Place(Pointer),
    /// Several components of the vector, or copies of the scalar, at a place.
    Swizzled(Pointer, Swizzle),
    Mixed(Mixed),
}

/// A uniform struct that holds samplers or images, or an array of those. They lie apart from its numbers.
#[derive(Clone, Copy)]
pub struct Mixed {
    pub numbers: Option<Pointer>,
    /// Among the machine's `opaques`.
    pub first_opaque: u32,
    /// All indices so far, as one.
    pub element: Option<Value>,
}

impl Item {
    #[inline]
    pub fn new(ty: Ty, is: Is) -> Self {
        Self { ty, is, parameter: Parameter { ty, passing: Passing::In } }
    }

    #[inline]
    pub fn value(ty: Ty, start: u32) -> Self {
        Self::new(ty, Is::Value(start))
    }
}

impl Reader<'_, '_, '_> {
    fn step(&mut self, mut pointer: Pointer, index: u32) -> Result<Pointer> {
        match self.draft.types[pointer.ty()].kind {
            Kind::Scalar => {}
            _ if pointer.outer_arrays == 0 => pointer.position.enter(&self.draft.types, index)?,
            _ => {
                let index = self.draft.builder.u32(index)?;
                self.draft.step(&mut pointer, index)?
            }
        }
        Ok(pointer)
    }

    /// A field, an element, a column or a component.
    pub(super) fn part(&mut self, whole: Item, index: u32) -> Result<Item> {
        let ty = self.types.part(whole.ty, index);
        let offset = match whole.ty {
            Ty::Struct(id) => self.types.fields_of(id)[index as usize].offset,
            _ => index.wrapping_mul(self.types.scalars(ty)),
        };
        let is = match whole.is {
            Is::Value(start) => Is::Value(start + offset),
            Is::Table(start, pointer) => Is::Table(start + offset, self.step(pointer, index)?),
            Is::Place(pointer) => Is::Place(self.step(pointer, index)?),
            Is::Swizzled(pointer, swizzle) => {
                Is::Place(self.step(pointer, swizzle.components[index as usize].into())?)
            }
            Is::Mixed(mixed) => return self.mixed_part(whole.ty, mixed, index),
        };
        Ok(Item::new(ty, is))
    }

    fn mixed_part(&mut self, whole: Ty, mut mixed: Mixed, index: u32) -> Result<Item> {
        let Ty::Struct(id) = whole else {
            let index = self.draft.builder.u32(index)?;
            return self.mixed_element(whole, mixed, index);
        };
        self.draft.spend(index / 8)?;
        let (ty, mut member) = (self.types.part(whole, index), 0);
        for field in &self.types.fields_of(id)[..index as usize] {
            let contents = self.types.contents(field.ty);
            mixed.first_opaque += contents.opaques;
            member += u32::from(contents.has_number);
        }
        let numbers = mixed.numbers.filter(|_| self.types.contents(ty).has_number);
        mixed.numbers = numbers.map(|pointer| self.step(pointer, member)).transpose()?;
        self.settle(ty, mixed)
    }

    fn mixed_element(&mut self, array: Ty, mut mixed: Mixed, index: Value) -> Result<Item> {
        mixed.element = Some(self.draft.flatten(mixed.element, self.types.parts(array), index)?);
        if let Some(numbers) = &mut mixed.numbers {
            self.draft.step(numbers, index)?;
        }
        self.settle(self.types.part(array, 0), mixed)
    }

    /// A part that holds only numbers, or is one sampler, is an ordinary place.
    fn settle(&mut self, ty: Ty, mixed: Mixed) -> Result<Item> {
        let pointer = match ty {
            Ty::Opaque(_) => self.machine.opaques[mixed.first_opaque as usize].map(|id| {
                let mut pointer = self.draft.pointers[id];
                pointer.position.ty = self.draft.types[pointer.ty()].innermost;
                Pointer { element: mixed.element, outer_arrays: 0, ..pointer }
            }),
            _ if self.types.contents(ty).opaques > 0 => return Ok(Item::new(ty, Is::Mixed(mixed))),
            _ => mixed.numbers,
        };
        Ok(Item::new(ty, Is::Place(pointer.ok_or(internal!("a uniform has no place"))?)))
    }

    pub(super) fn swizzle(&mut self, whole: Item, mut swizzle: Swizzle) -> Result<Item> {
        let base = whole.ty.numeric().ok_or(internal!("a swizzle of no vector"))?.base;
        let ty = Ty::vector(base, swizzle.len);
        let pointer = match whole.is {
            Is::Place(pointer) => pointer,
            Is::Swizzled(pointer, inner) => {
                swizzle.components =
                    swizzle.components.map(|component| inner.components[usize::from(component)]);
                pointer
            }
            _ => {
                let (from, start) = (self.value(whole)?.start as usize, self.draft.pool_end());
                for &component in swizzle.components() {
                    self.draft.pool.push(self.draft.pool[from + usize::from(component)])?;
                }
                return Ok(Item::value(ty, start));
            }
        };
        Ok(Item::new(
            ty,
            match swizzle.len {
                1 => Is::Place(self.step(pointer, swizzle.components[0].into())?),
                _ => Is::Swizzled(pointer, swizzle),
            },
        ))
    }

    /// By an index that may differ between invocations.
    pub(super) fn element(&mut self, whole: Item, index: Item) -> Result<Item> {
        let index = self.converted(index, Ty::UINT)?;
        let mut index = self.draft.pool[index.start as usize];
        let (ty, length) = (self.types.part(whole.ty, 0), self.types.parts(whole.ty));
        let known = self.draft.builder.body().constant(index);
        let mut pointer = match (whole.is, known) {
            (Is::Mixed(mixed), _) => return self.mixed_element(whole.ty, mixed, index),
            (Is::Value(_) | Is::Table(..), Some(known)) => {
                return self.part(whole, (known as u32).min(length - 1));
            }
            (Is::Value(start), _) if !matches!(whole.ty, Ty::Array(_)) => {
                return self.choose_part(whole.ty, start, index);
            }
            (Is::Value(_), _) => self.place_with(whole.ty, whole)?,
            (Is::Place(pointer) | Is::Table(_, pointer), _) => pointer,
            (Is::Swizzled(pointer, _), _)
                if self.draft.types[pointer.ty()].kind == Kind::Scalar =>
            {
                return Ok(Item::new(ty, Is::Place(pointer)));
            }
            (Is::Swizzled(pointer, swizzle), _) => {
                let start = self.draft.pool_end();
                for &component in swizzle.components() {
                    self.draft.pool.push(self.draft.builder.u32(component.into())?)?;
                }
                let component = self.choose_part(whole.ty, start, index)?;
                index = self.scalar(component)?;
                pointer
            }
        };
        self.draft.step(&mut pointer, index)?;
        Ok(Item::new(ty, Is::Place(pointer)))
    }

    fn choose_part(&mut self, whole: Ty, from: u32, index: Value) -> Result<Item> {
        let (ty, start) = (self.types.part(whole, 0), self.draft.pool_end());
        let (len, pool, b) =
            (self.types.scalars(ty), &mut self.draft.pool, &mut self.draft.builder);
        for at in from..from + len {
            let mut chosen = pool[at as usize];
            for part in 1..self.types.parts(whole) {
                let number = b.u32(part)?;
                let is_meant = b.ucmp(Comparison::Eq, index, number)?;
                chosen = b.select(is_meant, pool[(at + part * len) as usize], chosen)?;
            }
            pool.push(chosen)?;
        }
        Ok(Item::value(ty, start))
    }

    pub(super) fn run_time_length(&mut self, array: Item) -> Result<Item> {
        let Is::Place(pointer) = array.is else {
            return Err(internal!("a buffer's array has no place"));
        };
        let (length, start) = (self.draft.run_time_length(&pointer)?, self.draft.pool_end());
        self.draft.pool.push(length)?;
        Ok(Item::value(Ty::INT, start))
    }

    /// Reads a place. An aggregate that cannot change is left where it is, since few of its parts may be needed.
    #[inline]
    pub(super) fn load(&mut self, item: Item) -> Result<Item> {
        let stays = match (item.is, item.ty) {
            (Is::Place(_), Ty::AtomicCounter) => true,
            (Is::Place(pointer), Ty::Array(_) | Ty::Struct(_)) => {
                pointer.is_read_only() || self.types.contents(item.ty).has_counter
            }
            (Is::Place(_) | Is::Swizzled(..), _) => false,
            (Is::Mixed(mixed), _) if mixed.numbers.is_some_and(|it| !it.is_read_only()) => {
                return Ok(Item::new(item.ty, Is::Mixed(self.with_copied_numbers(mixed)?)));
            }
            _ => true,
        };
        Ok(if stays { item } else { Item::value(item.ty, self.value(item)?.start) })
    }

    /// Whether a place keeps its samplers and images as bindless handles, each a `uvec2`.
    #[inline]
    fn holds_handles(&self, ty: Ty, pointer: &Pointer) -> bool {
        !matches!(ty, Ty::Numeric(_))
            && self.types.contents(ty).opaques > 0
            && !self.draft.types[pointer.ty()].has_opaque
    }

    #[inline]
    pub(super) fn value(&mut self, item: Item) -> Result<Run> {
        let start = match item.is {
            Is::Value(start) | Is::Table(start, _) => start,
            Is::Place(pointer) if !self.holds_handles(item.ty, &pointer) => {
                let start = self.draft.pool_end();
                self.draft.load(&pointer).map(|()| start)?
            }
            _ => self.load_parts(item)?,
        };
        Ok(Run { start, len: self.types.scalars(item.ty) })
    }

    pub(super) fn scalar(&mut self, item: Item) -> Result<Value> {
        self.value(item).map(|run| self.draft.pool[run.start as usize])
    }

    /// Visits, in order, the largest parts that are each one plain place or one handle.
    fn each_place(
        &mut self,
        whole: Item,
        visit: &mut dyn FnMut(&mut Self, Ty, Pointer) -> Result<()>,
    ) -> Result<()> {
        let bottom = self.machine.stack.len();
        self.put(whole)?;
        while self.machine.stack.len() > bottom {
            let item = self.pop()?;
            match item.is {
                Is::Place(pointer)
                    if matches!(item.ty, Ty::Opaque(_))
                        || !self.holds_handles(item.ty, &pointer) =>
                {
                    visit(self, item.ty, pointer)?
                }
                _ => {
                    self.draft.spend(self.types.parts(item.ty))?;
                    for index in (0..self.types.parts(item.ty)).rev() {
                        let part = self.part(item, index)?;
                        self.put(part)?;
                    }
                }
            }
        }
        Ok(())
    }

    fn load_parts(&mut self, whole: Item) -> Result<u32> {
        let start = self.draft.pool_end();
        self.each_place(whole, &mut |this, ty, pointer| {
            let loaded = this.draft.pool.len();
            this.draft.load(&pointer)?;
            if this.holds_handles(ty, &pointer) {
                let bits = this.draft.pool[loaded];
                this.draft.pool.truncate(loaded);
                this.push_handle(ty, bits)?;
            }
            Ok(())
        })?;
        Ok(start)
    }

    /// Puts in the pool the sampler or image that a handle's low word stands for.
    pub(super) fn push_handle(&mut self, ty: Ty, bits: Value) -> Result<()> {
        let (lowered, descriptor) =
            (self.lower_plain(ty)?, Descriptor::bindless(&mut self.draft.builder, bits)?);
        self.draft.push_descriptor(lowered, descriptor)
    }

    /// Puts in the pool the two words of the handle whose descriptor is at `start`.
    pub(super) fn push_handle_words(&mut self, start: u32) -> Result<u32> {
        let (words, first) =
            ([self.draft.bindless_bits(start)?, self.draft.builder.u32(0)?], self.draft.pool_end());
        self.draft.pool.extend_from_slice(&words)?;
        Ok(first)
    }

    /// Gives the value that was stored.
    pub(super) fn store(&mut self, place: Item, value: Item) -> Result<Item> {
        let Run { start, len } = self.converted(value, place.ty)?;
        match place.is {
            Is::Place(pointer) if !self.holds_handles(place.ty, &pointer) => {
                self.draft.store(&pointer, Operand { ty: pointer.ty(), start, len })?
            }
            Is::Place(_) | Is::Swizzled(..) => {
                let mut next = start;
                self.each_place(place, &mut |this, ty, pointer| {
                    let (mut start, mut len) = (next, this.types.scalars(ty));
                    next += len;
                    if this.holds_handles(ty, &pointer) {
                        (start, len) = (this.push_handle_words(start)?, 2);
                    }
                    this.draft.store(&pointer, Operand { ty: pointer.ty(), start, len })
                })?
            }
            _ => return Err(internal!("a store to what has no place")),
        }
        Ok(Item::value(place.ty, start))
    }
}
