//! Pointers as values, which `SPV_KHR_variable_pointers` allows into storage buffers and workgroup memory.
//!
//! Such a value is two words, and so passes through selects, phis, variables and calls like any other
//! vector. The second is a byte offset. The first has one bit set, for the workgroup's memory or for one
//! buffer, and none if the pointer is null. An access tests the bits of the memories that have been
//! pointed into so far, and has an arm for each. Where the word is a constant, one arm is left.
//!
//! A loop can carry a pointer back to an access that was read before its memory was known. The module
//! is then read again.

use super::Translator;
use super::numbers::class;
use super::operands::Object;
use crate::error::{Result, limit, malformed, unsupported};
use crate::front::shared::Operand;
use crate::front::shared::layout::{Layout, Position};
use crate::front::shared::pointer::{Home, Pointer};
use crate::front::shared::types::{Kind, TypeId};
use crate::interface::{Resource, ResourceId, ResourceKind};
use crate::ir::{Cache, Comparison, Op, Sign, Value};
use crate::storage::{Arena, List};

/// The lower bits are for the storage buffers, in order, with one for each element of an array.
const MAX_BUFFERS: u32 = u32::BITS - 1;
const SHARED: u32 = 1 << MAX_BUFFERS;

/// What pointer values have been made to point into.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Pointees {
    memories: u32,
    /// Whether any is coherent or volatile. A value does not remember that, so all accesses then are.
    is_volatile: bool,
}

#[derive(Clone, Copy)]
struct PointerType {
    /// The vector of two words that stands for it.
    ty: TypeId,
    pointee: TypeId,
    layout: Layout,
}

pub struct VariablePointers<'f> {
    pub is_enabled: bool,
    /// In order.
    types: List<'f, PointerType>,
    /// By id: the `ArrayStride` of a pointer's type. It is filled when it is first needed.
    pub strides: &'f mut [u32],
    known: Pointees,
    has_tested: bool,
}

impl<'f> VariablePointers<'f> {
    pub fn new(arena: Arena<'f>) -> Self {
        let (types, known) = (List::new(arena), Pointees::default());
        Self { is_enabled: false, types, strides: &mut [], known, has_tested: false }
    }

    /// A build without the feature drops whatever this guards.
    #[inline]
    pub fn exist(&self) -> bool {
        cfg!(feature = "khr-extensions") && !self.types.is_empty()
    }

    fn type_of(&self, ty: TypeId) -> Option<PointerType> {
        let found = self.exist().then(|| self.types.binary_search_by_key(&ty, |it| it.ty))?;
        found.ok().map(|index| self.types[index])
    }

    pub fn pointee(&self, ty: TypeId) -> Option<TypeId> {
        self.type_of(ty).map(|it| it.pointee)
    }
}

/// Each storage buffer that has bits, with the number of its first. An array with no length has none.
fn buffers<'a>(resources: &'a [Resource]) -> impl Iterator<Item = (ResourceId, u32, u32)> + 'a {
    let buffers = resources
        .iter()
        .enumerate()
        .filter(|(_, it)| it.kind == ResourceKind::StorageBuffer && it.count > 0);
    buffers.scan(0, |next, (index, it)| {
        let first = core::mem::replace(next, *next + it.count);
        (*next <= MAX_BUFFERS).then_some((ResourceId::new(index), first, it.count))
    })
}

impl Translator<'_, '_, '_> {
    /// `None` for a pointer that cannot be a value.
    #[inline]
    pub fn variable_pointer_type(
        &mut self,
        number: u32,
        pointee: TypeId,
    ) -> Result<Option<TypeId>> {
        let layout = match number {
            _ if !cfg!(feature = "khr-extensions") || !self.pointers.is_enabled => return Ok(None),
            class::StorageBuffer => Layout::Declared,
            class::Workgroup => Layout::Packed,
            _ => return Ok(None),
        };
        let types = &mut self.draft.types;
        let ty = types.add(&types.vector(TypeId::WORD, 2)?)?;
        self.pointers.types.push(PointerType { ty, pointee, layout })?;
        Ok(Some(ty))
    }

    /// Puts in `pointer` what a value in the pool stands for, and returns whether its type is such.
    pub fn point_at_value(&mut self, ty: TypeId, start: u32) -> bool {
        let Some(PointerType { pointee, layout, .. }) = self.pointers.type_of(ty) else {
            return false;
        };
        let pointer =
            Pointer::new(Home::Chosen(self.pooled(start)), Position::new(pointee, layout));
        self.pointer = Pointer { dynamic: Some(self.pooled(start + 1)), ..pointer };
        true
    }

    /// Puts a pointer's two words in the pool.
    pub fn pointer_as_value(&mut self, id: u32) -> Result<Object> {
        self.point_at_id(id)?;
        let pointer = self.pointer;
        let innermost = &self.draft.types[self.draft.types[pointer.ty()].innermost];
        if pointer.outer_arrays > 0
            || innermost.kind == Kind::Matrix
            || pointer.position.is_strided(&self.draft.types)
        {
            return Err(malformed!(
                "a pointer to a matrix, or to an array of blocks, is used as a value"
            ));
        }
        let (start, words) = (self.draft.pool_end(), self.pointer_words(&pointer)?);
        self.draft.pool.extend_from_slice(&words)?;
        Ok(Object { ty: self.pointers.types[0].ty, start })
    }

    pub fn pointer_words(&mut self, pointer: &Pointer) -> Result<[Value; 2]> {
        let b = &mut self.draft.builder;
        let (memory, memories) = match pointer.home {
            Home::Chosen(memory) => (memory, 0),
            Home::Shared => (b.u32(SHARED)?, SHARED),
            Home::Buffer(id) if self.draft.shader.resources[id].count == 0 => {
                return Err(unsupported!(
                    "a variable pointer into an array of blocks with no length"
                ));
            }
            Home::Buffer(id) if !pointer.is_read_only() => {
                let found = buffers(&self.draft.shader.resources).find(|it| it.0 == id);
                let (_, first, count) =
                    found.ok_or(limit!("storage buffers with variable pointers", MAX_BUFFERS))?;
                let bit = b.u32(1 << first)?;
                let memory = pointer.element.map_or(Ok(bit), |element| b.shl(bit, element))?;
                (memory, ((1 << count) - 1) << first & b.body().possible_bits(memory) as u32)
            }
            _ => return Err(malformed!("a pointer of this storage class is used as a value")),
        };
        let offset = self.whole_offset(pointer)?;
        let (before, known) = (self.pointees(), &mut self.pointers.known);
        known.memories |= memories;
        known.is_volatile |= matches!(pointer.position.cache, Cache::Coherent | Cache::Volatile);
        if self.pointees() != before && self.pointers.has_tested && self.draft.open_loops > 0 {
            self.foresight.pointees = self.pointees();
        }
        self.draft.spend(self.draft.shader.resources.len() as u32 / 16)?;
        Ok([memory, offset])
    }

    fn pointees(&self) -> Pointees {
        let (now, earlier) = (self.pointers.known, self.foresight.pointees);
        Pointees {
            memories: now.memories | earlier.memories,
            is_volatile: now.is_volatile || earlier.is_volatile,
        }
    }

    pub fn whole_offset(&mut self, pointer: &Pointer) -> Result<Value> {
        let b = &mut self.draft.builder;
        let fixed = b.u32(pointer.position.offset)?;
        Ok(pointer.dynamic.map_or(Ok(fixed), |dynamic| b.iadd(dynamic, fixed))?)
    }

    /// Makes an access to each memory that `pointer` may point into, where it does.
    fn for_each_pointee(
        &mut self,
        memory: Value,
        access: &mut dyn FnMut(&mut Self, &Pointer) -> Result<()>,
    ) -> Result<()> {
        let (pointer, Pointees { memories, is_volatile }) = (self.pointer, self.pointees());
        let class = if pointer.position.layout == Layout::Packed { SHARED } else { !SHARED };
        let body = self.draft.builder.body();
        let (mut left, is_known) =
            (memories & class & body.possible_bits(memory) as u32, body.constant(memory).is_some());
        self.pointers.has_tested |= !is_known;
        let has_choice = left.count_ones() > 1;
        while let Some(number) = left.checked_ilog2() {
            left -= 1 << number;
            self.draft.spend(1 + self.draft.shader.resources.len() as u32 / 16)?;
            let (mut chosen, b) =
                (Pointer { home: Home::Shared, ..pointer }, &mut self.draft.builder);
            let mut buffers = buffers(&self.draft.shader.resources);
            if let Some((id, first, _)) = buffers.find(|&(_, first, count)| number < first + count)
            {
                (chosen.home, chosen.element) = (Home::Buffer(id), Some(b.u32(number - first)?));
                if is_volatile {
                    chosen.position.cache = Cache::Volatile;
                }
            }
            drop(buffers);
            if has_choice {
                let is_meant =
                    b.with_integer(Op::ICmp(Comparison::Eq, Sign::Unsigned), memory, 1 << number)?;
                b.begin_if(is_meant)?;
            }
            access(self, &chosen)?;
            if has_choice {
                self.draft.builder.end()?;
            }
        }
        Ok(())
    }

    /// Leaves in the pool what `read` puts there for the memory that is meant, or zeros if there is none.
    pub fn read_chosen(
        &mut self,
        memory: Value,
        read: &dyn Fn(&mut Self, &Pointer) -> Result<()>,
    ) -> Result<()> {
        let (ty, start) = (self.pointer.ty(), self.draft.pool_end());
        let first = self.draft.declare_variables(ty)?;
        self.for_each_pointee(memory, &mut |this, chosen| {
            read(this, chosen)?;
            let len = this.draft.pool_end() - start;
            this.draft.write_where(None, first, Operand { ty, start, len })?;
            this.draft.pool.truncate(start as usize);
            Ok(())
        })?;
        self.draft.read_variables(first, ty)
    }

    pub fn store_chosen(&mut self, memory: Value, value: Operand) -> Result<()> {
        self.for_each_pointee(memory, &mut |this, chosen| this.draft.store(chosen, value))
    }
}
