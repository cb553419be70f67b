//! What each id stands for. A value is a run of scalars in one pool.

use super::Translator;
use super::dominance::Node;
use super::flow::BlockId;
use super::words::Words;
use crate::error::{Failure, Result, malformed, unsupported};
use crate::front::shared::math::linear::Components;
use crate::front::shared::pointer::{Pointer, PointerId};
use crate::front::shared::types::TypeId;
use crate::front::shared::{Operand, fits, wrong_type};
use crate::ir::{Sign, Type, Value, Variable};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InstructionSet {
    Glsl,
    /// Debug information, which has no effect.
    Ignored,
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Definition {
    None,
    /// A global variable that is yet to be set up.
    Reserved,
    Type(TypeId),
    Value {
        ty: TypeId,
        start: u32,
    },
    /// An aggregate in memory that never changes. Only the parts that are used get loaded.
    Unloaded(PointerId),
    Pointer(PointerId),
    Block(BlockId),
    /// The word after its `OpFunction`.
    Function(u32),
    Set(InstructionSet),
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub definition: Definition,
    pub node: Node,
}

/// An instruction with a result.
#[derive(Clone, Copy)]
pub struct Operation<'m> {
    pub ty: TypeId,
    pub id: u32,
    pub operands: Words<'m>,
}

#[cold]
pub fn past_bound() -> Failure {
    malformed!("an id is not below the module's bound")
}

impl<'m> Translator<'m, '_, '_> {
    /// An id of a function is defined anew at each call.
    #[inline]
    pub fn define(&mut self, id: u32, definition: Definition) -> Result<()> {
        let entry = self.ids.get_mut(id as usize).ok_or_else(past_bound)?;
        let free = matches!(entry.definition, Definition::None);
        if !free && self.dominance.dominates_current(entry.node) {
            return Err(malformed!("an id is defined twice"));
        }
        *entry = Entry { definition, node: self.dominance.current() };
        Ok(())
    }

    #[inline]
    pub fn definition(&self, id: u32) -> Result<Definition> {
        let entry = self.ids.get(id as usize).ok_or_else(past_bound)?;
        if matches!(entry.definition, Definition::None)
            || !self.dominance.dominates_current(entry.node)
        {
            return Err(malformed!("an id is used where it is not defined"));
        }
        Ok(entry.definition)
    }

    #[inline]
    pub fn type_of(&self, id: u32) -> Result<TypeId> {
        match self.definition(id)? {
            Definition::Type(ty) => Ok(ty),
            _ => Err(malformed!("an id is not a type")),
        }
    }

    #[inline]
    pub fn pointer(&self, id: u32) -> Result<Pointer> {
        match self.definition(id)? {
            Definition::Pointer(pointer) => Ok(self.draft.pointers[pointer]),
            Definition::Reserved => Err(malformed!(
                "a variable is not in the entry point's interface, or not for its stage",
            )),
            Definition::Value { ty, start }
                if let Some(pointer) = self.value_as_pointer(ty, start) =>
            {
                Ok(pointer)
            }
            _ => Err(malformed!("an id is not a pointer")),
        }
    }

    #[inline]
    pub fn operation(&self, operands: Words<'m>) -> Result<Operation<'m>> {
        let (ty, id) = (self.type_of(operands.get(0)?)?, operands.get(1)?);
        Ok(Operation { ty, id, operands: operands.skip(2) })
    }

    #[inline]
    pub fn operand(&mut self, id: u32) -> Result<Operand> {
        match self.definition(id)? {
            Definition::Value { ty, start } => {
                Ok(Operand { ty, start, len: self.draft.types[ty].scalars() })
            }
            Definition::Unloaded(pointer) => self.load(self.draft.pointers[pointer]),
            Definition::Pointer(pointer) if self.pointers.exist() => {
                self.pointer_as_value(self.draft.pointers[pointer])
            }
            Definition::Pointer(_) => Err(unsupported!("a pointer used as a value")),
            _ => Err(malformed!("an id is not a value")),
        }
    }

    /// The components of a scalar, a vector or a matrix, which all have the type given.
    pub fn components(&mut self, id: u32, scalar: Type) -> Result<Components> {
        let operand = self.operand(id)?;
        let values = &self.draft.pool[operand.range()];
        fits(self.draft.types[operand.ty].scalar == scalar && scalar != Type::Void)?;
        fits(values.iter().all(|&value| self.draft.builder.ty(value) == scalar))?;
        Components::from_slice(values).map_err(|_| wrong_type())
    }

    /// The first `N` components of a vector of words.
    pub fn words<const N: usize>(&mut self, id: u32) -> Result<[Value; N]> {
        self.components(id, Type::B32)?.first_chunk().copied().ok_or_else(wrong_type)
    }

    pub fn any_scalar(&mut self, id: u32) -> Result<Value> {
        let operand = self.operand(id)?;
        fits(operand.len == 1)?;
        Ok(self.draft.pool[operand.start as usize])
    }

    pub fn scalar(&mut self, id: u32, ty: Type) -> Result<Value> {
        let value = self.any_scalar(id)?;
        fits(self.draft.builder.ty(value) == ty)?;
        Ok(value)
    }

    /// An integer of any width, as a word.
    pub fn index(&mut self, id: u32) -> Result<Value> {
        let value = self.any_scalar(id)?;
        match (self.draft.builder.ty(value), self.draft.builder.body().constant(value)) {
            (Type::B32, _) => Ok(value),
            (Type::B64, Some(bits)) => Ok(self.draft.builder.u32(bits as u32)?),
            (Type::B64, None) => Ok(self.draft.builder.low(value)?),
            (ty, _) if ty.is_narrow() => {
                let ty = self.operand(id)?.ty;
                let sign =
                    if self.draft.types[ty].is_signed { Sign::Signed } else { Sign::Unsigned };
                Ok(self.draft.builder.extend(value, sign)?)
            }
            _ => Err(wrong_type()),
        }
    }

    pub fn literal(&mut self, id: u32) -> Result<u32> {
        let value = self.any_scalar(id)?;
        let bits = self.draft.builder.body().constant(value);
        let bits = bits.ok_or_else(|| malformed!("an operand is not a constant"))?;
        Ok(u32::try_from(bits).unwrap_or(u32::MAX))
    }

    /// Makes the pool's scalars from `start` on the result.
    #[inline]
    pub fn define_pooled(&mut self, operation: Operation, start: u32) -> Result<()> {
        self.define_value(operation, start, self.draft.pool_end() - start)
    }

    #[inline]
    pub fn define_value(&mut self, operation: Operation, start: u32, len: u32) -> Result<()> {
        let info = &self.draft.types[operation.ty];
        fits(info.scalars() == len)?;
        if info.scalar != Type::Void {
            fits(self.draft.builder.ty(self.draft.pool[start as usize]) == info.scalar)?;
        }
        self.define(operation.id, Definition::Value { ty: operation.ty, start })
    }

    pub fn define_values(&mut self, operation: Operation, values: &[Value]) -> Result<()> {
        let start = self.draft.pool_end();
        self.draft.pool.extend_from_slice(values)?;
        self.define_pooled(operation, start)
    }

    /// Gives the variables that were declared for `ty` the value of an id.
    pub fn write_variables(&mut self, first: Variable, ty: TypeId, id: u32) -> Result<()> {
        let operand = self.operand(id)?;
        fits(operand.len == self.draft.spend_on(ty)?)?;
        self.draft.write_where(None, first, operand)
    }

    /// Makes the variables that were declared for its type an operation's result.
    pub fn read_variables(&mut self, operation: Operation, first: Variable) -> Result<()> {
        let start = self.draft.pool_end();
        for index in 0..self.draft.types[operation.ty].scalars() as usize {
            self.draft.pool.push(self.draft.builder.read(first.offset(index))?)?;
        }
        self.define_pooled(operation, start)
    }
}
