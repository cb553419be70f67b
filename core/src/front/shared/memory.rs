//! Variables, loads and stores.

use super::descriptor::Descriptor;
use super::layout::{Extent, Layout, Leaves, Position};
use super::limits::MAX_VARIABLE_BYTES;
use super::narrow_memory::{WORD_BYTES, whole_words};
use super::pointer::{Home, Pointer, misaligned};
use super::system::Sampling;
use super::types::{Kind, TypeId};
use super::{Draft, Operand, fits};
use crate::error::{Failure, Result, at_most, limit, malformed, unsupported};
use crate::ir::{Built, Comparison, Op, Sign, Type, Value, Variable};

const NOT_MEMORY: Failure = malformed!("the pointer does not point into memory");

/// The handle and the run-time offset of an access.
pub type Address = [Value; 2];

impl Draft<'_, '_, '_> {
    /// `all` is what the workgroup's variables have taken so far.
    pub fn shared_variable(&mut self, ty: TypeId, all: &mut Extent) -> Result<Pointer> {
        let mut position = Position::new(ty, Layout::Packed);
        position.offset = all.append(self.memory_extent(ty)?);
        at_most!(all.size, "bytes of workgroup memory", MAX_VARIABLE_BYTES)?;
        self.shader.modes.shared_bytes = whole_words(all.size);
        Ok(Pointer::new(Home::Shared, position))
    }

    /// How many elements fit between an array's start and the end of its storage buffer.
    pub fn run_time_length(&mut self, array: &Pointer) -> Result<Value> {
        let stride = array.position.stride(&self.types);
        fits(matches!(array.home, Home::Buffer(_)) && !array.is_read_only() && stride > 0)?;
        let [handle, _] = self.address(array)?;
        let b = &mut self.builder;
        let (size, start) = (b.emit(Op::BufferSize, &[handle])?, b.u32(array.position.offset)?);
        let end = b.emit(Op::IMax(Sign::Unsigned), &[size, start])?;
        let bytes = b.isub(end, start)?;
        Ok(b.with_integer(Op::IDiv(Sign::Unsigned), bytes, stride.into())?)
    }

    fn memory_extent(&self, ty: TypeId) -> Result<Extent> {
        let extent = self.types[ty].extents[Layout::Packed];
        if extent.size > MAX_VARIABLE_BYTES || self.types[ty].scalars() > MAX_VARIABLE_BYTES {
            return Err(limit!("bytes in one variable", MAX_VARIABLE_BYTES));
        }
        Ok(extent)
    }

    /// A variable that is one of the builder's for each scalar.
    pub fn loose_variable(&mut self, ty: TypeId) -> Result<Pointer> {
        let home = Home::Variables(self.declare_variables(ty)?);
        Ok(Pointer::new(home, Position::new(ty, Layout::Scalars)))
    }

    /// It is in memory if it holds an array.
    pub fn private_variable(&mut self, ty: TypeId) -> Result<Pointer> {
        if !self.types[ty].has_array {
            return self.loose_variable(ty);
        }
        let sizes = if cfg!(feature = "narrow-types") { self.types[ty].scalar_sizes } else { 0 };
        let spread = (WORD_BYTES.ilog2() - (u32::from(sizes) | WORD_BYTES).trailing_zeros()) as u8;
        let bytes = (self.memory_extent(ty)?.size << spread).max(WORD_BYTES);
        if spread > 0 {
            at_most!(bytes, "bytes in one variable", MAX_VARIABLE_BYTES)?;
        }
        let home = Home::Private { id: self.private_arrays, bytes, spread };
        self.private_arrays += 1;
        Ok(Pointer::new(home, Position::new(ty, Layout::Packed)))
    }

    /// Puts what a pointer points to at the end of the pool.
    #[inline]
    pub fn load(&mut self, pointer: &Pointer) -> Result<()> {
        if let (Home::Variables(first), None) = (pointer.home, pointer.dynamic) {
            return self
                .read_variables(first.offset(pointer.position.offset as usize), pointer.ty());
        }
        self.spend_on(pointer.ty())?;
        if pointer.outer_arrays == 0 {
            self.load_element(pointer)
        } else {
            self.load_elements(pointer)
        }
    }

    /// Puts in the pool the variables that were declared for a type.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn read_variables(&mut self, first: Variable, ty: TypeId) -> Result<()> {
        for index in 0..self.spend_on(ty)? as usize {
            self.pool.push(self.builder.read(first.offset(index))?)?;
        }
        Ok(())
    }

    /// Several vertices, or several resources.
    #[cold]
    fn load_elements(&mut self, pointer: &Pointer) -> Result<()> {
        let (mut element, mut count) = (Pointer { outer_arrays: 0, ..*pointer }, 1u32);
        for _ in 0..pointer.outer_arrays {
            let info = &self.types[element.ty()];
            (element.position.ty, count) = (info.element, count * info.length);
        }
        for index in 0..count {
            let index = self.builder.u32(index)?;
            element.element = Some(self.flatten(pointer.element, count, index)?);
            self.load_element(&element)?;
        }
        Ok(())
    }

    fn load_element(&mut self, pointer: &Pointer) -> Result<()> {
        match pointer.home {
            Home::Variables(_) | Home::Inputs(_) | Home::Outputs(_) => {
                self.load_candidates(pointer, None)
            }
            Home::Descriptor(resource) => {
                let element = self.or_zero(pointer.element)?;
                let descriptor = Descriptor::bound(&mut self.builder, resource, element)?;
                self.push_descriptor(pointer.ty(), descriptor)
            }
            _ => self.load_memory(pointer),
        }
    }

    /// Puts in the pool the scalars of the candidate that is meant.
    pub(super) fn load_candidates(
        &mut self,
        pointer: &Pointer,
        sampling: Option<&Sampling>,
    ) -> Result<()> {
        let (start, scalars) = (self.pool.len(), self.types[pointer.ty()].scalars());
        let (mut number, mut offset, mut meant) = (0, pointer.position.offset, None);
        loop {
            for index in 0..scalars {
                let value = match pointer.home {
                    Home::Variables(first) => {
                        self.builder.read(first.offset((offset + index) as usize))?
                    }
                    Home::Inputs(first) | Home::Outputs(first) => {
                        self.read_slot(first + offset + index, pointer.element, sampling)?
                    }
                    _ => return Err(NOT_MEMORY),
                };
                let Some(meant) = meant else {
                    self.pool.push(value)?;
                    continue;
                };
                let chosen = &mut self.pool[start + index as usize];
                *chosen = self.builder.select(meant, value, *chosen)?;
            }
            number += 1;
            let Some(next) = self.candidate(pointer, number) else { return Ok(()) };
            (offset, meant) = (next, self.is_meant(pointer, number)?);
        }
    }

    pub fn address(&mut self, pointer: &Pointer) -> Result<Address> {
        let (zero, b) = (self.or_zero(None)?, &mut self.builder);
        let handle = match pointer.home {
            Home::Private { id, bytes, .. } => b.emit(Op::array(id, bytes), &[])?,
            Home::Shared => b.emit(Op::Shared, &[])?,
            Home::Buffer(id) => b.emit(Op::Resource(id), &[pointer.element.unwrap_or(zero)])?,
            _ => return Err(NOT_MEMORY),
        };
        match (pointer.dynamic, pointer.spread()) {
            (Some(dynamic), spread @ 1..) => {
                Ok([handle, b.with_integer(Op::Shl, dynamic, spread.into())?])
            }
            (dynamic, _) => Ok([handle, dynamic.unwrap_or(zero)]),
        }
    }

    /// The width in memory of a scalar or a bindless handle.
    #[inline]
    pub fn stored_type(&self, leaf: &Position) -> Result<Type> {
        let ty = if self.types[leaf.ty].scalar == Type::B64 { Type::B64 } else { Type::B32 };
        if leaf.offset.is_multiple_of(ty.bytes()) { Ok(ty) } else { Err(misaligned()) }
    }

    fn load_memory(&mut self, pointer: &Pointer) -> Result<()> {
        let address = self.address(pointer)?;
        let mut leaves = Leaves::new(pointer.position);
        while let Some(leaf) = leaves.next(&self.types) {
            if self.types[leaf.ty].scalar.is_narrow() {
                self.load_narrow(pointer, address, leaf, &mut leaves)?;
                continue;
            }
            let op = Op::Load { offset: leaf.offset << pointer.spread(), cache: leaf.cache };
            let stored = self.builder.emit_typed(op, self.stored_type(&leaf)?, &address)?;
            if self.types[leaf.ty].kind == Kind::Scalar {
                let value = self.decode_stored(self.types[leaf.ty].scalar, stored)?;
                self.pool.push(value)?;
            } else {
                let descriptor = Descriptor::bindless(&mut self.builder, stored)?;
                self.push_descriptor(leaf.ty, descriptor)?;
            }
        }
        Ok(())
    }

    /// Outside values a Boolean is a word.
    #[inline]
    pub fn decode_stored(&mut self, ty: Type, stored: Value) -> Built {
        match ty {
            Type::Bool => {
                self.builder.with_integer(Op::ICmp(Comparison::Ne, Sign::Unsigned), stored, 0)
            }
            _ => Ok(stored),
        }
    }

    pub fn store(&mut self, pointer: &Pointer, value: Operand) -> Result<()> {
        if let (Home::Variables(first), None) = (pointer.home, pointer.dynamic) {
            let first = first.offset(pointer.position.offset as usize);
            return self.write_variables(first, pointer.ty(), value);
        }
        fits(value.len == self.spend_on(pointer.ty())?)?;
        if pointer.is_read_only() {
            return Err(malformed!("a store to what is read-only"));
        }
        if pointer.outer_arrays > 0 {
            return Err(malformed!("a store to several vertices or buffers at once"));
        }
        let mut number = 0;
        while let Some(offset) = self.candidate(pointer, number) {
            match pointer.home {
                Home::Variables(first) => {
                    let meant = self.is_meant(pointer, number)?;
                    self.write_where(meant, first.offset(offset as usize), value)?
                }
                Home::Outputs(first) => {
                    let meant = self.is_meant(pointer, number)?;
                    self.write_outputs(meant, first + offset, value)?
                }
                _ => return self.store_memory(pointer, value),
            }
            number += 1;
        }
        Ok(())
    }

    /// Writes the variables that were declared for a type.
    #[inline]
    pub fn write_variables(&mut self, first: Variable, ty: TypeId, value: Operand) -> Result<()> {
        fits(value.len == self.spend_on(ty)?)?;
        // A scalar, a vector or a matrix has the widths of its type.
        if value.ty != ty || self.types[ty].scalar == Type::Void {
            return self.write_where(None, first, value);
        }
        for (index, &scalar) in self.pool[value.range()].iter().enumerate() {
            self.builder.write(first.offset(index), scalar)?;
        }
        Ok(())
    }

    /// Writes consecutive variables, if a condition holds.
    pub fn write_where(
        &mut self,
        condition: Option<Value>,
        first: Variable,
        value: Operand,
    ) -> Result<()> {
        for (index, at) in value.range().enumerate() {
            let (variable, mut new) = (first.offset(index), self.pool[at]);
            let old = self.builder.read(variable)?;
            fits(self.builder.ty(old) == self.builder.ty(new))?;
            if let Some(condition) = condition {
                new = self.builder.select(condition, new, old)?;
            }
            self.builder.write(variable, new)?;
        }
        Ok(())
    }

    fn store_memory(&mut self, pointer: &Pointer, value: Operand) -> Result<()> {
        let [handle, dynamic] = self.address(pointer)?;
        let (mut leaves, mut at) = (Leaves::new(pointer.position), value.start as usize);
        while let Some(leaf) = leaves.next(&self.types) {
            if self.types[leaf.ty].kind != Kind::Scalar {
                return Err(unsupported!("a store of a bindless handle to a buffer"));
            }
            if self.types[leaf.ty].scalar.is_narrow() {
                at += self.store_narrow(pointer, [handle, dynamic], leaf, &mut leaves, at)?;
                continue;
            }
            let mut stored = self.pool[at];
            fits(self.builder.ty(stored) == self.types[leaf.ty].scalar)?;
            if self.builder.ty(stored) != self.stored_type(&leaf)? {
                stored = self.builder.bool_to_word(stored)?;
            }
            let op = Op::Store { offset: leaf.offset << pointer.spread(), cache: leaf.cache };
            self.builder.emit(op, &[handle, dynamic, stored])?;
            at += 1;
        }
        Ok(())
    }
}
