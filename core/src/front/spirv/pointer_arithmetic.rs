//! Moving, comparing and subtracting pointers.

use spirv::Op as Spv;

use super::Translator;
use super::ids::{Definition, Operation};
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
    fn element_stride(&mut self, op: Spv, id: u32, pointer: &Pointer) -> Result<u32> {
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
                0 if op == Spv::PtrDiff => self.stride_of_arrays(pointer.ty())?,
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
            let Definition::Type(ty) = entry.definition else { return None };
            let info = &self.draft.types[ty];
            let fits = info.kind == Kind::Array && info.element == element && info.is_laid_out;
            fits.then_some(info.extents[Layout::Declared].stride)
        });
        Ok(strides.next().filter(|&first| strides.all(|other| other == first)).unwrap_or(0))
    }

    /// A pointer does not keep its type, so the types of all are looked up once.
    fn declared_stride(&mut self, id: u32) -> Result<u32> {
        if self.pointers.strides.is_empty() {
            let (strides, mut at) = (self.draft.scratch.slice(self.ids.len(), 0)?, HEADER_WORDS);
            while at < self.words.len() {
                let (opcode, operands) = self.words.raw_instruction(at)?;
                at += 1 + operands.len();
                let [first, second] = [0, 1].map(|index| operands.optional(index).unwrap_or(0));
                let (id, stride) = match Spv::from_u32(opcode.into()) {
                    Some(Spv::TypePointer) if self.ids.get(first as usize).is_some() => {
                        self.draft.spend(1)?;
                        (first, self.decorations.of(first).stride)
                    }
                    Some(op) if may_give_pointer(op) => {
                        (second, strides.get(first as usize).copied())
                    }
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
    pub fn element_chain(&mut self, operation: Operation) -> Result<()> {
        let base = operation.operands.get(0)?;
        let (mut pointer, element) =
            (self.pointer(base)?, self.any_scalar(operation.operands.get(1)?)?);
        fits(self.draft.builder.ty(element) != Type::Bool)?;
        // It has a sign, whatever its type says.
        let element = resize(&mut self.draft.builder, element, Type::B32, Sign::Signed)?;
        if self.draft.builder.body().constant(element) != Some(0) {
            let (stride, offset) = (
                self.element_stride(Spv::PtrAccessChain, base, &pointer)?,
                self.whole_offset(&pointer)?,
            );
            let b = &mut self.draft.builder;
            let moved = b
                .with_integer(Op::IMul, element, stride.into())
                .and_then(|it| b.iadd(offset, it))?;
            (pointer.dynamic, pointer.position.offset) = (Some(moved), 0);
        }
        self.step_and_define(operation.id, pointer, operation.operands.skip(2))
    }

    /// `OpPtrEqual`, `OpPtrNotEqual` and `OpPtrDiff`
    pub fn compare_pointers(&mut self, op: Spv, operation: Operation) -> Result<()> {
        let ids = [operation.operands.get(0)?, operation.operands.get(1)?];
        let (first, second) = (self.pointer(ids[0])?, self.pointer(ids[1])?);
        let ([memory, offset], [other_memory, other_offset]) =
            (self.pointer_words(&first)?, self.pointer_words(&second)?);
        let result = if op == Spv::PtrDiff {
            let (stride, info) =
                (self.element_stride(op, ids[0], &first)?, &self.draft.types[operation.ty]);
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
            if op == Spv::PtrEqual { equal } else { b.not(equal)? }
        };
        self.define_values(operation, &[result])
    }
}

fn may_give_pointer(op: Spv) -> bool {
    use Spv::*;
    matches!(
        op,
        Variable | AccessChain | InBoundsAccessChain | PtrAccessChain | FunctionParameter
            // As values
            | FunctionCall | CopyObject | Select | Phi | Load | CompositeExtract | ConstantNull | Undef
    )
}
