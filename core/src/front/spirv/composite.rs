//! Building composites and taking them apart, which mostly only moves scalars about in the pool.

use super::Translator;
use super::ids::Definition;
use super::operands::Object;
use crate::error::{Failure, Result, malformed, require};
use crate::front::shared::layout::{Layout, Position};
use crate::front::shared::math::linear::components;
use crate::front::shared::math::narrow;
use crate::front::shared::types::Kind;
use crate::front::shared::{fits, wrong_type};
use crate::ir::{Builder, Built, Comparison, Op, Sign, Type, Value};

/// In a shuffle, a component that may be anything.
const UNDEFINED: u32 = u32::MAX;
const OUT_OF_RANGE: Failure = malformed!("an index is past the end of its composite");

/// `new` if the index is `number`, and otherwise `old`.
fn choose(b: &mut Builder, index: Value, number: usize, [new, old]: [Value; 2]) -> Built {
    let meant = b.with_integer(Op::ICmp(Comparison::Eq, Sign::Unsigned), index, number as u64)?;
    b.select(meant, new, old)
}

impl Translator<'_, '_, '_> {
    pub fn give_zero(&mut self) -> Result<()> {
        let start = self.draft.pool_end();
        self.draft.zero(self.result.ty)?;
        self.define_result(start);
        Ok(())
    }

    /// Makes `id` another name for a value or a pointer. For a held variable it names the present value.
    pub fn alias(&mut self, id: u32, original: u32) {
        use Definition::{Chain, Held, Pointer, Unloaded, Unset, Value, Variables};
        match self.definition(original) {
            same @ (Value { .. }
            | Unloaded(_)
            | Pointer(_)
            | Variables { .. }
            | Held { .. }
            | Chain(_)) => self.define(id, same),
            Unset(_) => self.stop_holding(),
            _ => self.fail(malformed!("an id is not a value")),
        }
    }

    /// `OpCopyObject`, and `OpCopyLogical`, whose types differ only in decorations.
    pub fn copy(&mut self, is_logical: bool) -> Result<()> {
        let original = self.word(0);
        match self.definition(original) {
            Definition::Value { ty, start } if is_logical => {
                return self.give_object(Object { ty: ty.id(), start });
            }
            Definition::Held { .. } => self.stop_holding(),
            _ => self.alias(self.result.id, original),
        }
        Ok(())
    }

    /// Puts the scalars of an operand at the end of the pool, and gives their type.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn append(&mut self, index: u32) -> Result<Object> {
        let end = self.draft.pool_end();
        let Object { ty, start } = self.object(index);
        if self.draft.pool_end() == end {
            let len = self.len_of(ty);
            self.draft.spend(len / 4)?;
            (start..start + len).try_for_each(|at| self.draft.pool.push(self.pooled(at)))?;
        }
        Ok(Object { ty, start: end })
    }

    pub fn construct(&mut self) -> Result<()> {
        self.draft.spend_on(self.result.ty)?;
        let start = self.draft.pool_end();
        for index in 0..self.operands.len() {
            self.append(index)?;
        }
        self.give_pooled(start)
    }

    /// The part that the operands from `first_index` on lead to.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    fn part_of(&self, whole: Object, first_index: u32) -> Result<Object> {
        let mut position = Position::new(whole.ty, Layout::Scalars);
        for index in self.operands.after(first_index).iter() {
            require(index < self.info(position.ty).length, OUT_OF_RANGE)?;
            position.enter(&self.draft.types, index)?;
        }
        Ok(Object { ty: position.ty, start: whole.start + position.offset })
    }

    pub fn extract(&mut self) -> Result<()> {
        let whole = match self.definition_at(0) {
            Definition::Value { ty, start } => Object { ty: ty.id(), start },
            Definition::Unloaded(pointer) => {
                self.pointer = self.draft.pointers[pointer];
                for index in self.operands.after(1).iter() {
                    let index = self.draft.builder.u32(index)?;
                    self.draft.step(&mut self.pointer, index)?;
                }
                return self.give_contents();
            }
            _ => self.object(0),
        };
        let part = self.part_of(whole, 1)?;
        match self.info(whole.ty).scalar {
            // Nothing has checked the widths in an aggregate.
            Type::Void => self.give_run(part.start, self.len_of(part.ty)),
            _ => self.give_object(part),
        }
    }

    pub fn insert(&mut self) -> Result<()> {
        let (new, whole) = (self.object(0), self.append(1)?);
        let (new, part) = (self.as_operand(new), self.part_of(whole, 2)?);
        fits(self.len_of(part.ty) == new.len)?;
        self.draft.pool.copy_within(new.range(), part.start as usize);
        self.give_pooled(whole.start)
    }

    pub fn shuffle(&mut self) -> Result<()> {
        let info = self.result_info();
        let (scalar, len) = (info.scalar, info.length);
        fits(info.kind == Kind::Vector)?;
        let (first, second) = (self.vector(0, scalar), self.vector(1, scalar));
        fits(self.operands.len() == 2 + len)?;
        let start = self.draft.pool_end();
        for index in self.operands.after(2).iter() {
            let value = match index {
                index if index < first.len => self.pooled(first.start + index),
                index if index - first.len < second.len => {
                    self.pooled(second.start + index - first.len)
                }
                UNDEFINED => self.draft.builder.constant(scalar, 0)?,
                _ => return Err(OUT_OF_RANGE),
            };
            self.draft.pool.push(value)?;
        }
        self.define_result(start);
        Ok(())
    }

    pub fn extract_dynamically(&mut self) -> Result<()> {
        let (vector, index) = (self.vector(0, self.result_info().scalar), self.index(1));
        let (b, pool) = self.builder_and_pool();
        let vector = vector.of(pool);
        let chosen = (1..vector.len()).try_fold(vector[0], |chosen, number| {
            choose(b, index, number, [vector[number], chosen])
        });
        self.give_one(chosen)
    }

    pub fn insert_dynamically(&mut self) -> Result<()> {
        let scalar = self.result_info().scalar;
        let (vector, new, index) = (self.vector(0, scalar), self.scalar(1, scalar), self.index(2));
        let start = self.draft.pool_end();
        for number in 0..vector.len {
            let values = [new, self.pooled(vector.start + number)];
            self.draft.pool.push(choose(
                &mut self.draft.builder,
                index,
                number as usize,
                values,
            )?)?;
        }
        self.give_pooled(start)
    }

    pub fn select(&mut self) -> Result<()> {
        let (conditions, if_true, if_false) =
            (self.vector(0, Type::Bool), self.object(1), self.object(2));
        let len = self.draft.spend_on(self.result.ty)?;
        fits(self.len_of(if_true.ty) == len && self.len_of(if_false.ty) == len)?;
        fits(conditions.len == 1 || conditions.len == len)?;
        let start = self.draft.pool_end();
        for at in 0..len {
            let condition = self.pooled(conditions.start + at.min(conditions.len - 1));
            let (yes, no) = (self.pooled(if_true.start + at), self.pooled(if_false.start + at));
            let b = &mut self.draft.builder;
            fits(b.ty(yes) == b.ty(no))?;
            // A descriptor's source must stay a constant even when nothing is folded.
            self.draft.pool.push(if yes == no { yes } else { b.select(condition, yes, no)? })?;
        }
        self.give_pooled(start)
    }

    pub fn transpose(&mut self) -> Result<()> {
        let info = self.result_info();
        fits(info.kind == Kind::Matrix)?;
        let (columns, scalars) = (info.length, info.scalars());
        let (matrix, rows) = (self.vector(0, info.scalar), scalars / columns);
        fits(matrix.len == scalars)?;
        let start = self.draft.pool_end();
        for index in 0..scalars {
            self.draft
                .pool
                .push(self.pooled(matrix.start + index % rows * columns + index / rows))?;
        }
        self.give_pooled(start)
    }

    pub fn bitcast(&mut self) -> Result<()> {
        let (span, to) = (self.numbers(0), self.result_info().scalar);
        let (b, pool) = self.builder_and_pool();
        let parts = span.of(pool);
        let result = match (b.ty(parts[0]), to) {
            (Type::B32, Type::B32) | (Type::B64, Type::B64) => {
                return self.give_run(span.start, span.len);
            }
            (Type::B32, Type::B64) => {
                components(parts.len() / 2, |i| b.pack(parts[2 * i], parts[2 * i + 1]))
            }
            (Type::B64, Type::B32) if parts.len() <= 2 => components(2 * parts.len(), |i| {
                if i % 2 == 0 { b.low(parts[i / 2]) } else { b.high(parts[i / 2]) }
            }),
            (_, Type::Bool | Type::Void) => return Err(wrong_type()),
            (from, to) if from.is_narrow() || to.is_narrow() => narrow::regroup(b, parts, to),
            _ => return Err(wrong_type()),
        };
        self.give_all(&result)
    }
}
