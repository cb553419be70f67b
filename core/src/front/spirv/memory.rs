//! The instructions on variables and pointers.

use spirv::MemoryAccess;

use super::Translator;
use super::ids::{Definition, Operation};
use super::words::Words;
use crate::error::{Result, malformed};
use crate::front::shared::Operand;
use crate::front::shared::layout::{Layout, Position};
use crate::front::shared::pointer::{Home, Pointer};
use crate::ir::Cache;

/// Takes an access's memory operands into account.
fn qualify(pointer: &mut Pointer, mask: Option<u32>) {
    let Some(access) = mask.map(MemoryAccess::from_bits_retain) else { return };
    let (is_in_buffer, cache) = (pointer.is_in_buffer(), &mut pointer.position.cache);
    if !is_in_buffer || matches!(cache, Cache::Constant | Cache::Volatile) {
        return;
    }
    if access.contains(MemoryAccess::VOLATILE) {
        *cache = Cache::Volatile;
    } else if access.contains(MemoryAccess::NON_PRIVATE_POINTER) {
        *cache = Cache::Coherent;
    } else if access.contains(MemoryAccess::NONTEMPORAL) && *cache == Cache::Cached {
        *cache = Cache::Streaming;
    }
}

impl Translator<'_, '_, '_> {
    #[inline]
    pub fn define_pointer(&mut self, id: u32, pointer: Pointer) -> Result<()> {
        let pointer = self.draft.keep_pointer(pointer)?;
        self.define(id, Definition::Pointer(pointer))
    }

    pub fn access_chain(&mut self, operation: Operation) -> Result<()> {
        let pointer = self.pointer(operation.operands.get(0)?)?;
        self.step_and_define(operation.id, pointer, operation.operands.skip(1))
    }

    #[inline]
    pub fn step_and_define(
        &mut self,
        result: u32,
        mut pointer: Pointer,
        indices: Words,
    ) -> Result<()> {
        for id in indices.iter() {
            let index = self.index(id)?;
            self.draft.step(&mut pointer, index)?;
        }
        self.define_pointer(result, pointer)
    }

    pub fn local_variable(&mut self, operation: Operation) -> Result<()> {
        // The builder's variables end with the construct that they were declared in.
        if !self.flow.is_outside_constructs() {
            return Err(malformed!("a variable is not at the start of its function"));
        }
        let ty = self.pointee(operation.ty)?;
        let pointer = match self.late_home(operation.id, ty) {
            Some(home) => Pointer::new(home, Position::new(ty, Layout::Scalars)),
            None => self.draft.private_variable(ty)?,
        };
        self.define_pointer(operation.id, pointer)?;
        self.initialize(pointer, operation.operands.optional(1))
    }

    pub fn initialize(&mut self, pointer: Pointer, initializer: Option<u32>) -> Result<()> {
        let Some(id) = initializer else { return Ok(()) };
        let value = self.operand(id)?;
        self.store(pointer, value)
    }

    pub fn load_instruction(&mut self, operation: Operation) -> Result<()> {
        let mut pointer = self.pointer(operation.operands.get(0)?)?;
        qualify(&mut pointer, operation.operands.optional(1));
        self.define_contents(operation, pointer)
    }

    /// Makes what a pointer points to an operation's result.
    #[inline]
    pub fn define_contents(&mut self, operation: Operation, pointer: Pointer) -> Result<()> {
        if self.draft.types[pointer.ty()].is_aggregate() && pointer.is_read_only() {
            let pointer = self.draft.keep_pointer(pointer)?;
            return self.define(operation.id, Definition::Unloaded(pointer));
        }
        let value = self.load(pointer)?;
        self.define_value(operation, value.start, value.len)
    }

    pub fn store_instruction(&mut self, operands: Words) -> Result<()> {
        let mut pointer = self.pointer(operands.get(0)?)?;
        qualify(&mut pointer, operands.optional(2));
        let end = self.draft.pool.len();
        let value = self.operand(operands.get(1)?)?;
        self.store(pointer, value)?;
        self.draft.pool.truncate(end);
        Ok(())
    }

    /// Where there are memory operands, both accesses get the strictest.
    pub fn copy_memory(&mut self, operands: Words) -> Result<()> {
        let mut pointers = [self.pointer(operands.get(0)?)?, self.pointer(operands.get(1)?)?];
        let mask = operands.optional(2).map(|_| MemoryAccess::VOLATILE.bits());
        pointers.iter_mut().for_each(|pointer| qualify(pointer, mask));
        let value = self.load(pointers[1])?;
        self.store(pointers[0], value)?;
        self.draft.pool.truncate(value.start as usize);
        Ok(())
    }

    pub fn array_length(&mut self, operation: Operation) -> Result<()> {
        let mut array = self.pointer(operation.operands.get(0)?)?;
        array.position = array.position.part(&self.draft.types, operation.operands.get(1)?)?;
        let length = self.draft.run_time_length(&array)?;
        self.define_values(operation, &[length])
    }

    #[inline]
    pub fn load(&mut self, mut pointer: Pointer) -> Result<Operand> {
        if let Home::Late { id, ty } = pointer.home {
            pointer.home = Home::Variables(self.late_variables(id, ty, None)?);
        }
        if let Some(memory) = pointer.chosen_memory() {
            return self
                .read_chosen(pointer, memory, &|this, chosen| this.draft.load(chosen).map(Some));
        }
        self.draft.load(pointer)
    }

    #[inline]
    pub fn store(&mut self, mut pointer: Pointer, value: Operand) -> Result<()> {
        if let Home::Late { id, ty } = pointer.home {
            pointer.home = Home::Variables(self.late_variables(id, ty, Some(&pointer))?);
        }
        if let Some(memory) = pointer.chosen_memory() {
            return self.store_chosen(pointer, memory, value);
        }
        self.draft.store(pointer, value)
    }
}
