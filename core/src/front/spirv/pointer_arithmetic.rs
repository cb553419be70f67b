//! Moving, comparing and subtracting pointers.

use super::Translator;
use super::ids::Definition;
use super::numbers::{decoration, op};
use super::places::Place;
use super::words::HEADER_WORDS;
use crate::error::{Result, malformed, unsupported};
use crate::front::shared::fits;
use crate::front::shared::layout::Layout;
use crate::front::shared::math::basic::resize;
use crate::front::shared::pointer::{Home, Pointer, misaligned};
use crate::front::shared::types::{Kind, TypeId};
use crate::ir::{Comparison, Op, Sign, Type};

impl Translator<'_, '_, '_> {
    /// The distance between the elements that the pointer `id` is one of, for an instruction.
    fn element_stride(&mut self, opcode: u32, id: u32, pointer: &Pointer) -> Result<u32> {
        let info = &self.draft.types[pointer.ty()];
        let alignment = info.widest_scalar();
        let stride = match (pointer.home, pointer.position.layout) {
            // Workgroup memory is laid out here, whatever the module says.
            (Home::Shared | Home::Chosen(_), layout @ Layout::Packed) => {
                info.extents[layout].close(layout).size
            }
            (Home::Buffer(_) | Home::Chosen(_), _) if info.is_block => {
                return Err(unsupported!("pointer arithmetic on whole blocks"));
            }
            (Home::Buffer(_) | Home::Chosen(_), _) => match self.declared_stride(id)? {
                0 if opcode == op::PtrDiff => self.stride_of_arrays(pointer.ty())?,
                stride => stride,
            },
            _ => return Err(malformed!("pointer arithmetic in this storage class")),
        };
        match stride {
            0 => Err(malformed!("the pointer's type has no stride")),
            _ if !stride.is_multiple_of(alignment) => Err(misaligned()),
            _ => Ok(stride),
        }
    }

    /// The stride that all of the module's arrays of a type have in buffers, or else 0.
    fn stride_of_arrays(&mut self, element: TypeId) -> Result<u32> {
        self.draft.spend(self.ids.len() as u32 / 16)?;
        let mut strides = self.ids.iter().filter_map(|entry| {
            let Definition::Type { ty, .. } = entry.definition else { return None };
            let info = self.info(ty.id());
            let fits = info.kind == Kind::Array && info.element == element && info.is_laid_out;
            fits.then_some(info.extents[Layout::Declared].stride)
        });
        Ok(strides.next().filter(|&first| strides.all(|other| other == first)).unwrap_or(0))
    }

    /// A pointer does not keep its type, so the types of all are looked up once.
    fn declared_stride(&mut self, id: u32) -> Result<u32> {
        if self.pointers.strides.is_empty() {
            let (strides, mut at) = (self.draft.scratch.slice(self.ids.len(), 0)?, HEADER_WORDS);
            // A function that is never read could repeat a type, and so the search of its notes.
            let mut is_global = true;
            while let Some((opcode, operands)) = self.module.instruction(at) {
                at += 1 + operands.len();
                is_global &= opcode != op::Function;
                let [first, second] = [0, 1].map(|index| operands.or_zero(index));
                let (id, stride) = match opcode {
                    op::TypePointer if is_global => {
                        self.draft.spend(1)?;
                        (first, self.decoration(first, decoration::ArrayStride))
                    }
                    _ if may_give_pointer(opcode) => (second, strides.get(first as usize).copied()),
                    _ => continue,
                };
                strides
                    .get_mut(id as usize)
                    .into_iter()
                    .for_each(|slot| *slot = stride.unwrap_or(0));
            }
            self.pointers.strides = strides;
        }
        Ok(self.pointers.strides.get(id as usize).copied().unwrap_or(0))
    }

    /// `OpPtrAccessChain`
    pub fn element_chain(&mut self) -> Result<()> {
        self.point_at(0)?;
        let (base, pointer, element) = (self.word(0), self.pointer, self.any_scalar(1));
        fits(self.draft.builder.ty(element) != Type::Bool)?;
        // It has a sign, whatever its type says.
        let element = resize(&mut self.draft.builder, element, Type::B32, Sign::Signed)?;
        if self.draft.builder.body().constant(element) != Some(0) {
            let (stride, offset) = (
                self.element_stride(op::PtrAccessChain, base, &pointer)?,
                self.whole_offset(&pointer)?,
            );
            let b = &mut self.draft.builder;
            let moved = b
                .with_integer(Op::IMul, element, stride.into())
                .and_then(|it| b.iadd(offset, it))?;
            (self.pointer.dynamic, self.pointer.position.offset) = (Some(moved), 0);
        }
        self.give_followed(Place::Pointed, 2)
    }

    /// `OpPtrEqual`, `OpPtrNotEqual` and `OpPtrDiff`
    pub fn compare_pointers(&mut self, opcode: u32) -> Result<()> {
        let (id, first) = (self.word(0), self.point_at(0).map(|()| self.pointer)?);
        let second = self.point_at(1).map(|()| self.pointer)?;
        let ([memory, offset], [other_memory, other_offset]) =
            (self.pointer_words(&first)?, self.pointer_words(&second)?);
        let result = if opcode == op::PtrDiff {
            let (stride, info) =
                (self.element_stride(opcode, id, &first)?, &self.draft.types[self.result.ty]);
            fits(info.kind == Kind::Scalar)?;
            let b = &mut self.draft.builder;
            let bytes = b.isub(offset, other_offset)?;
            let elements = b.with_integer(Op::IDiv(Sign::Signed), bytes, stride.into())?;
            resize(b, elements, info.scalar, Sign::Signed)?
        } else {
            let b = &mut self.draft.builder;
            let same_memory = b.ucmp(Comparison::Eq, memory, other_memory)?;
            let equal = b
                .ucmp(Comparison::Eq, offset, other_offset)
                .and_then(|it| b.and(same_memory, it))?;
            if opcode == op::PtrEqual { equal } else { b.not(equal)? }
        };
        self.give(&[result])
    }
}

fn may_give_pointer(opcode: u32) -> bool {
    matches!(
        opcode,
        op::Variable | op::AccessChain | op::InBoundsAccessChain | op::PtrAccessChain | op::FunctionParameter
            // As values
            | op::FunctionCall | op::CopyObject | op::Select | op::Phi | op::Load | op::CompositeExtract
            | op::ConstantNull | op::Undef
    )
}
