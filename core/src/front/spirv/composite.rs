//! Building composites and taking them apart, which mostly only moves scalars about in the pool.

use super::Translator;
use super::ids::{Definition, Operand, Operation, require, wrong_type};
use super::layout::{Layout, Position};
use super::types::Kind;
use super::words::Words;
use crate::error::{Failure, Result, malformed};
use crate::front::shared::math::linear::components;
use crate::ir::{Comparison, Op, Type};

/// In a shuffle, a component that may be anything.
const UNDEFINED: u32 = u32::MAX;

fn out_of_range() -> Failure {
    malformed!("an index is past the end of its composite")
}

impl Translator<'_, '_, '_> {
    pub fn define_zero(&mut self, operation: Operation) -> Result<()> {
        let zero = self.zero(operation.ty)?;
        self.define_value(operation, zero.start, zero.len)
    }

    /// Makes `id` another name for a value or a pointer.
    pub fn alias(&mut self, id: u32, original: u32) -> Result<()> {
        match self.definition(original)? {
            same
            @ (Definition::Value { .. } | Definition::Unloaded(_) | Definition::Pointer(_)) => {
                self.define(id, same)
            }
            _ => Err(malformed!("an id is not a value")),
        }
    }

    /// `OpCopyLogical`. The types differ only in decorations, which a value has no use for.
    pub fn copy_logical(&mut self, operation: Operation) -> Result<()> {
        let original = operation.operands.get(0)?;
        if let Definition::Unloaded(_) = self.definition(original)? {
            return self.alias(operation.id, original);
        }
        let value = self.operand(original)?;
        self.define_value(operation, value.start, value.len)
    }

    /// Puts the scalars of an id at the end of the pool.
    fn append(&mut self, id: u32) -> Result<Operand> {
        let end = self.pool_end();
        let value = self.operand(id)?;
        if self.pool_end() == end {
            self.spend(value.len / 4)?;
            value.range().try_for_each(|at| self.pool.push(self.pool[at]))?;
        }
        Ok(Operand { start: end, ..value })
    }

    pub fn construct(&mut self, operation: Operation) -> Result<()> {
        self.spend_on(operation.ty)?;
        let start = self.pool_end();
        for id in operation.operands.iter() {
            self.append(id)?;
        }
        self.define_pooled(operation, start)
    }

    fn part_of(&self, whole: Operand, indices: Words) -> Result<Operand> {
        let mut position = Position::new(whole.ty, Layout::Scalars);
        for index in indices.iter() {
            if index >= self.types[position.ty].length {
                return Err(out_of_range());
            }
            position = position.part(&self.types, index)?;
        }
        let len = self.types[position.ty].scalars();
        Ok(Operand { ty: position.ty, start: whole.start + position.offset, len })
    }

    pub fn extract(&mut self, operation: Operation) -> Result<()> {
        let (whole, indices) = (operation.operands.get(0)?, operation.operands.skip(1));
        if let Definition::Unloaded(pointer) = self.definition(whole)? {
            let mut pointer = self.pointers[pointer];
            for index in indices.iter() {
                let index = self.builder.u32(index)?;
                self.step(&mut pointer, index)?;
            }
            return self.define_contents(operation, pointer);
        }
        let whole = self.operand(whole)?;
        let part = self.part_of(whole, indices)?;
        self.define_value(operation, part.start, part.len)
    }

    pub fn insert(&mut self, operation: Operation) -> Result<()> {
        let new = self.operand(operation.operands.get(0)?)?;
        let whole = self.append(operation.operands.get(1)?)?;
        let part = self.part_of(whole, operation.operands.skip(2))?;
        require(part.len == new.len)?;
        self.pool.copy_within(new.range(), part.start as usize);
        self.define_pooled(operation, whole.start)
    }

    pub fn shuffle(&mut self, operation: Operation) -> Result<()> {
        let first = self.operand(operation.operands.get(0)?)?;
        let second = self.operand(operation.operands.get(1)?)?;
        require(self.types[operation.ty].kind == Kind::Vector)?;
        let start = self.pool_end();
        for index in operation.operands.skip(2).iter() {
            let value = match first.range().chain(second.range()).nth(index as usize) {
                Some(at) => self.pool[at],
                None if index == UNDEFINED => {
                    self.builder.constant(self.types[operation.ty].scalar, 0)?
                }
                None => return Err(out_of_range()),
            };
            self.pool.push(value)?;
        }
        self.define_pooled(operation, start)
    }

    pub fn extract_dynamically(&mut self, operation: Operation) -> Result<()> {
        let vector =
            self.components(operation.operands.get(0)?, self.types[operation.ty].scalar)?;
        let index = self.index(operation.operands.get(1)?)?;
        let mut chosen = vector[0];
        for (number, &component) in (1..).zip(&vector[1..]) {
            let number = self.builder.u32(number)?;
            let meant = self.builder.ucmp(Comparison::Eq, index, number)?;
            chosen = self.builder.select(meant, component, chosen)?;
        }
        self.define_values(operation, &[chosen])
    }

    pub fn insert_dynamically(&mut self, operation: Operation) -> Result<()> {
        let scalar = self.types[operation.ty].scalar;
        let vector = self.components(operation.operands.get(0)?, scalar)?;
        let new = self.scalar(operation.operands.get(1)?, scalar)?;
        let index = self.index(operation.operands.get(2)?)?;
        let b = &mut self.builder;
        let result = components(vector.len(), |number| {
            let constant = b.u32(number as u32)?;
            let meant = b.ucmp(Comparison::Eq, index, constant)?;
            b.select(meant, new, vector[number])
        })?;
        self.define_values(operation, &result)
    }

    pub fn select(&mut self, operation: Operation) -> Result<()> {
        let conditions = self.components(operation.operands.get(0)?, Type::Bool)?;
        let if_true = self.operand(operation.operands.get(1)?)?;
        let if_false = self.operand(operation.operands.get(2)?)?;
        let len = self.spend_on(operation.ty)?;
        require(if_true.len == len && if_false.len == len)?;
        require(conditions.len() == 1 || conditions.len() == len as usize)?;
        let start = self.pool_end();
        for ((yes, no), &condition) in
            if_true.range().zip(if_false.range()).zip(conditions.iter().cycle())
        {
            let (yes, no) = (self.pool[yes], self.pool[no]);
            require(self.builder.ty(yes) == self.builder.ty(no))?;
            // A descriptor's source must stay a constant even when nothing is folded.
            let chosen = if yes == no { yes } else { self.builder.select(condition, yes, no)? };
            self.pool.push(chosen)?;
        }
        self.define_pooled(operation, start)
    }

    pub fn transpose(&mut self, operation: Operation) -> Result<()> {
        let info = &self.types[operation.ty];
        require(info.kind == Kind::Matrix)?;
        let (columns, scalars) = (info.length as usize, info.scalars() as usize);
        let matrix = self.components(operation.operands.get(0)?, info.scalar)?;
        require(matrix.len() == scalars)?;
        let rows = scalars / columns;
        let result =
            components(scalars, |index| Ok(matrix[index % rows * columns + index / rows]))?;
        self.define_values(operation, &result)
    }

    pub fn bitcast(&mut self, operation: Operation) -> Result<()> {
        let id = operation.operands.get(0)?;
        let value = self.operand(id)?;
        let from = self.types[value.ty].scalar;
        let parts = self.components(id, from)?;
        let b = &mut self.builder;
        let result = match (from, self.types[operation.ty].scalar) {
            (Type::B32, Type::B32) | (Type::B64, Type::B64) => {
                return self.define_value(operation, value.start, value.len);
            }
            (Type::B32, Type::B64) => {
                components(parts.len() / 2, |i| b.pack(parts[2 * i], parts[2 * i + 1]))
            }
            (Type::B64, Type::B32) if parts.len() <= 2 => {
                components(2 * parts.len(), |i| b.emit([Op::Low, Op::High][i % 2], &[parts[i / 2]]))
            }
            _ => return Err(wrong_type()),
        }?;
        self.define_values(operation, &result)
    }
}
