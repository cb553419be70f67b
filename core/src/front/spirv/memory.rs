//! The instructions on variables.

use spirv::MemoryAccess;

use super::Translator;
use super::ids::{Definition, Entry, Mark};
use super::operands::Object;
use super::places::Place;
use super::types::ShortType;
use crate::error::{Result, malformed};
use crate::front::shared::layout::{Layout, Position};
use crate::front::shared::pointer::{Home, Pointer};
use crate::front::shared::types::TypeId;
use crate::ir::Cache;

/// A larger array is left for the optimiser, which knows which of its elements are used.
const MOST_LOOSE_SCALARS: u32 = 64;

impl Translator<'_, '_, '_> {
    /// Takes an access's memory operands into account.
    #[inline]
    fn qualify_access(&mut self, mask: u32) {
        let (access, pointer) = (MemoryAccess::from_bits_retain(mask), &mut self.pointer);
        if access.is_empty() || !pointer.is_in_buffer() {
            return;
        }
        pointer.position.cache = match pointer.position.cache {
            cache @ (Cache::Constant | Cache::Volatile) => cache,
            _ if access.contains(MemoryAccess::VOLATILE) => Cache::Volatile,
            _ if access.contains(MemoryAccess::NON_PRIVATE_POINTER) => Cache::Coherent,
            Cache::Cached if access.contains(MemoryAccess::NONTEMPORAL) => Cache::Streaming,
            cache => cache,
        };
    }

    /// Whether a function's or a private variable is a piece of memory, rather than a number of scalars.
    #[inline]
    fn is_in_memory(&self, id: u32, ty: TypeId) -> bool {
        let info = self.info(ty);
        info.has_array && (info.scalars() > MOST_LOOSE_SCALARS || self.marks.has(id, Mark::Indexed))
    }

    pub fn private_variable(&mut self, id: u32, ty: TypeId) -> Result<Pointer> {
        match self.is_in_memory(id, ty) {
            true => self.draft.private_variable(ty),
            false => self.draft.loose_variable(ty),
        }
    }

    #[inline]
    pub fn local_variable(&mut self) -> Result<()> {
        // The builder's variables end with the construct that they were declared in.
        if !self.flow.is_outside_constructs() {
            return Err(malformed!("a variable is not at the start of its function"));
        }
        let (ty, id) = (self.pointee(), self.word(1));
        let is_in_memory = self.is_in_memory(id, ty);
        if is_in_memory || self.marks.has(id, Mark::Varies) || self.foresight.holds_nothing {
            self.enclose_call()?;
            self.pointer = match self.late_home(id, ty).filter(|_| !is_in_memory) {
                Some(home) => Pointer::new(home, Position::new(ty, Layout::Scalars)),
                None => self.private_variable(id, ty)?,
            };
            self.result.id = id;
            self.give_pointer()?;
        } else {
            self.define(id, Definition::Unset(ShortType::of(ty)));
        }
        self.operands.optional(3).map_or(Ok(()), |value| self.store_to(id, value, 0))
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn load_instruction(&mut self) -> Result<()> {
        self.begin_result();
        let pointer = self.definition_at(0);
        let object = match self.locate(pointer) {
            // Nothing has checked the widths in an aggregate.
            Place::Held(part) if matches!(pointer, Definition::Chain(_)) => {
                return self.give_run(part.start, self.len_of(part.ty));
            }
            Place::Held(object) => object,
            Place::Variables(ty, first) => {
                let start = self.draft.pool_end();
                self.draft.read_variables(first, ty)?;
                Object { ty, start }
            }
            Place::Pointed => {
                self.qualify_access(self.operands.or_zero(1));
                return self.give_contents();
            }
        };
        self.give_object(object)
    }

    /// Makes what `pointer` points to the result.
    #[inline(never)]
    pub fn give_contents(&mut self) -> Result<()> {
        if self.info(self.pointer.ty()).is_aggregate() && self.pointer.is_read_only() {
            let pointer = self.draft.keep_pointer(&self.pointer)?;
            self.define(self.result.id, Definition::Unloaded(pointer));
            return Ok(());
        }
        let object = self.load()?;
        self.give_object(object)
    }

    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn store_instruction(&mut self) -> Result<()> {
        let (pointer, value) = (self.word(0), self.word(1));
        self.store_to(pointer, value, self.operands.or_zero(2))
    }

    /// `access` is the mask of the memory operands.
    #[inline(never)]
    fn store_to(&mut self, id: u32, value: u32, access: u32) -> Result<()> {
        let pointer = self.definition(id);
        if let Definition::Unset(ty) | Definition::Held { ty, .. } = pointer {
            let (Object { ty: given, start }, node) =
                (self.object_of(value), self.dominance.current());
            let entry = &mut self.ids[id as usize];
            // A second block could be in a loop, whose loads have had the first one's value.
            let is_first_block = entry.node == node || matches!(pointer, Definition::Unset(_));
            *entry = Entry { definition: Definition::Held { ty, start }, node };
            if !is_first_block {
                self.stop_holding();
            }
            return if given == ty.id() {
                Ok(())
            } else {
                self.conform(ty.id(), start, self.len_of(given))
            };
        }
        let (place, end) = (self.locate(pointer), self.draft.pool.len());
        let value = self.object_of(value);
        if let Place::Variables(ty, first) = place {
            self.draft.write_variables(first, ty, self.as_operand(value))?;
        } else {
            self.point_to(place)?;
            self.qualify_access(access);
            self.store(value)?;
        }
        self.draft.pool.truncate(end);
        Ok(())
    }

    /// Where there are memory operands, both accesses get the strictest.
    pub fn copy_memory(&mut self) -> Result<()> {
        let access = if self.operands.len() > 2 { MemoryAccess::VOLATILE.bits() } else { 0 };
        self.point_at(1)?;
        self.qualify_access(access);
        let value = self.load()?;
        self.point_at(0)?;
        self.qualify_access(access);
        self.store(value)?;
        self.draft.pool.truncate(value.start as usize);
        Ok(())
    }

    pub fn array_length(&mut self) -> Result<()> {
        self.point_at(0)?;
        let member = self.word(1);
        self.pointer.position.enter(&self.draft.types, member)?;
        let length = self.draft.run_time_length(&self.pointer)?;
        self.give(&[length])
    }

    /// Puts what `pointer` points to at the end of the pool.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub fn load(&mut self) -> Result<Object> {
        let object = Object { ty: self.pointer.ty(), start: self.draft.pool_end() };
        if let Home::Late { id, ty } = self.pointer.home {
            self.pointer.home = Home::Variables(self.late_variables(id, ty, false)?);
        }
        match self.pointer.chosen_memory() {
            Some(memory) => self.read_chosen(memory, &|this, chosen| this.draft.load(chosen))?,
            None => self.draft.load(&self.pointer)?,
        }
        Ok(object)
    }

    /// Stores to where `pointer` points.
    pub fn store(&mut self, value: Object) -> Result<()> {
        if let Home::Late { id, ty } = self.pointer.home {
            self.pointer.home = Home::Variables(self.late_variables(id, ty, true)?);
        }
        let value = self.as_operand(value);
        match self.pointer.chosen_memory() {
            Some(memory) => self.store_chosen(memory, value),
            None => self.draft.store(&self.pointer, value),
        }
    }
}
