//! Building composites and taking them apart, which mostly only moves scalars about in the pool.

use super::Translator;
use super::ids::{Definition, Operation};
use super::words::Words;
use crate::error::{Failure, Result, malformed};
use crate::front::shared::layout::{Layout, Position};
use crate::front::shared::math::linear::components;
use crate::front::shared::math::narrow;
use crate::front::shared::types::Kind;
use crate::front::shared::{Operand, fits, wrong_type};
use crate::ir::{Comparison, Op, Type};

/// In a shuffle, a component that may be anything.
const UNDEFINED: u32 = u32::MAX;

fn out_of_range() -> Failure {
    malformed!("an index is past the end of its composite")
}

impl Translator<'_, '_, '_> {
    pub fn define_zero(&mut self, operation: Operation) -> Result<()> {
        let zero = self.draft.zero(operation.ty)?;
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
        let end = self.draft.pool_end();
        let value = self.operand(id)?;
        if self.draft.pool_end() == end {
            self.draft.spend(value.len / 4)?;
            value.range().try_for_each(|at| self.draft.pool.push(self.draft.pool[at]))?;
        }
        Ok(Operand { start: end, ..value })
    }

    pub fn construct(&mut self, operation: Operation) -> Result<()> {
        self.draft.spend_on(operation.ty)?;
        let start = self.draft.pool_end();
        for id in operation.operands.iter() {
            self.append(id)?;
        }
        self.define_pooled(operation, start)
    }

    fn part_of(&self, whole: Operand, indices: Words) -> Result<Operand> {
        let mut position = Position::new(whole.ty, Layout::Scalars);
        for index in indices.iter() {
            if index >= self.draft.types[position.ty].length {
                return Err(out_of_range());
            }
            position = position.part(&self.draft.types, index)?;
        }
        let len = self.draft.types[position.ty].scalars();
        Ok(Operand { ty: position.ty, start: whole.start + position.offset, len })
    }

    pub fn extract(&mut self, operation: Operation) -> Result<()> {
        let (whole, indices) = (operation.operands.get(0)?, operation.operands.skip(1));
        if let Definition::Unloaded(pointer) = self.definition(whole)? {
            let mut pointer = self.draft.pointers[pointer];
            for index in indices.iter() {
                let index = self.draft.builder.u32(index)?;
                self.draft.step(&mut pointer, index)?;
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
        fits(part.len == new.len)?;
        self.draft.pool.copy_within(new.range(), part.start as usize);
        self.define_pooled(operation, whole.start)
    }

    pub fn shuffle(&mut self, operation: Operation) -> Result<()> {
        let first = self.operand(operation.operands.get(0)?)?;
        let second = self.operand(operation.operands.get(1)?)?;
        fits(self.draft.types[operation.ty].kind == Kind::Vector)?;
        let start = self.draft.pool_end();
        for index in operation.operands.skip(2).iter() {
            let value = match first.range().chain(second.range()).nth(index as usize) {
                Some(at) => self.draft.pool[at],
                None if index == UNDEFINED => {
                    self.draft.builder.constant(self.draft.types[operation.ty].scalar, 0)?
                }
                None => return Err(out_of_range()),
            };
            self.draft.pool.push(value)?;
        }
        self.define_pooled(operation, start)
    }

    pub fn extract_dynamically(&mut self, operation: Operation) -> Result<()> {
        let vector =
            self.components(operation.operands.get(0)?, self.draft.types[operation.ty].scalar)?;
        let index = self.index(operation.operands.get(1)?)?;
        let mut chosen = vector[0];
        for (number, &component) in (1..).zip(&vector[1..]) {
            let number = self.draft.builder.u32(number)?;
            let meant = self.draft.builder.ucmp(Comparison::Eq, index, number)?;
            chosen = self.draft.builder.select(meant, component, chosen)?;
        }
        self.define_values(operation, &[chosen])
    }

    pub fn insert_dynamically(&mut self, operation: Operation) -> Result<()> {
        let scalar = self.draft.types[operation.ty].scalar;
        let vector = self.components(operation.operands.get(0)?, scalar)?;
        let new = self.scalar(operation.operands.get(1)?, scalar)?;
        let index = self.index(operation.operands.get(2)?)?;
        let b = &mut self.draft.builder;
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
        let len = self.draft.spend_on(operation.ty)?;
        fits(if_true.len == len && if_false.len == len)?;
        fits(conditions.len() == 1 || conditions.len() == len as usize)?;
        let start = self.draft.pool_end();
        for ((yes, no), &condition) in
            if_true.range().zip(if_false.range()).zip(conditions.iter().cycle())
        {
            let (yes, no) = (self.draft.pool[yes], self.draft.pool[no]);
            fits(self.draft.builder.ty(yes) == self.draft.builder.ty(no))?;
            // A descriptor's source must stay a constant even when nothing is folded.
            let chosen =
                if yes == no { yes } else { self.draft.builder.select(condition, yes, no)? };
            self.draft.pool.push(chosen)?;
        }
        self.define_pooled(operation, start)
    }

    pub fn transpose(&mut self, operation: Operation) -> Result<()> {
        let info = &self.draft.types[operation.ty];
        fits(info.kind == Kind::Matrix)?;
        let (columns, scalars) = (info.length as usize, info.scalars() as usize);
        let matrix = self.components(operation.operands.get(0)?, info.scalar)?;
        fits(matrix.len() == scalars)?;
        let rows = scalars / columns;
        let result =
            components(scalars, |index| Ok(matrix[index % rows * columns + index / rows]))?;
        self.define_values(operation, &result)
    }

    pub fn bitcast(&mut self, operation: Operation) -> Result<()> {
        let id = operation.operands.get(0)?;
        let value = self.operand(id)?;
        let from = self.draft.types[value.ty].scalar;
        let parts = self.components(id, from)?;
        let b = &mut self.draft.builder;
        let result = match (from, self.draft.types[operation.ty].scalar) {
            (Type::B32, Type::B32) | (Type::B64, Type::B64) => {
                return self.define_value(operation, value.start, value.len);
            }
            (Type::B32, Type::B64) => {
                components(parts.len() / 2, |i| b.pack(parts[2 * i], parts[2 * i + 1]))
            }
            (Type::B64, Type::B32) if parts.len() <= 2 => {
                components(2 * parts.len(), |i| b.emit([Op::Low, Op::High][i % 2], &[parts[i / 2]]))
            }
            (Type::Bool, _) | (_, Type::Bool | Type::Void) => return Err(wrong_type()),
            (from, to) if from.is_narrow() || to.is_narrow() => narrow::regroup(b, &parts, to),
            _ => return Err(wrong_type()),
        }?;
        self.define_values(operation, &result)
    }
}
