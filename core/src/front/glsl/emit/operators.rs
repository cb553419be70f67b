//! Operators and conversions. Each operator leaves its result on the stack.

use super::UNSOUND;
use super::item::Item;
use crate::error::Result;
use crate::front::glsl::code::{Binary, Unary};
use crate::front::glsl::functions::compare;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::ty::{Base, Ty};
use crate::front::shared::layout::{Layout, Leaves, Position};
use crate::front::shared::math::common;
use crate::front::shared::math::linear::Components;
use crate::front::shared::products::{Factors, Here};
use crate::ir::{Builder, Op, Sign};
use crate::ir::{Built, Comparison, Value};

pub fn constant(b: &mut Builder, base: Base, number: u8) -> Built {
    if base.is_float() {
        b.float(base.width(), number.into())
    } else {
        b.constant(base.width(), number.into())
    }
}

pub fn convert(b: &mut Builder, from: Base, to: Base, x: Value) -> Built {
    match (from, to) {
        _ if from == to => Ok(x),
        (Base::Bool, _) => {
            let (one, zero) = (constant(b, to, 1)?, constant(b, to, 0)?);
            b.select(x, one, zero)
        }
        (_, Base::Bool) => {
            let zero = constant(b, from, 0)?;
            compare(b, Comparison::Ne, from, x, zero)
        }
        _ if from.is_float() != to.is_float() => common::convert(b, from.number(), to.number(), x),
        _ if from.is_float() => common::resize_float(b, x, to.width()),
        _ => common::resize(b, x, to.width(), from.sign()),
    }
}

#[inline]
fn arithmetic(b: &mut Builder, binary: Binary, base: Base, x: Value, y: Value) -> Built {
    let op = match (binary, base.is_float()) {
        (Binary::Compare(comparison), _) => return compare(b, comparison, base, x, y),
        (Binary::Subtract, true) => return b.fsub(x, y),
        (Binary::Subtract, false) => return b.isub(x, y),
        // Negative operands are undefined. This form is a mask where the divisor is a power of two.
        (Binary::Remainder, _) if base.sign() == Sign::Signed => {
            return common::integer_modulo(b, x, y);
        }
        (Binary::Remainder, _) => Op::IRem(Sign::Unsigned),
        (Binary::Add, true) => Op::FAdd,
        (Binary::Add, false) => Op::IAdd,
        (Binary::Multiply, true) => Op::FMul,
        (Binary::Multiply, false) => Op::IMul,
        (Binary::Divide, true) => Op::FDiv,
        (Binary::Divide, false) => Op::IDiv(base.sign()),
        (Binary::ShiftLeft, _) => Op::Shl,
        (Binary::ShiftRight, _) => Op::Shr(base.sign()),
        (Binary::And, _) => Op::And,
        (Binary::Or, _) => Op::Or,
        (Binary::Xor, _) => Op::Xor,
    };
    b.emit(op, &[x, y])
}

impl Reader<'_, '_, '_> {
    /// Where an item's scalars start, with the base type of `to` if it is a number.
    #[inline]
    pub(super) fn converted(&mut self, item: &Item, to: Ty) -> Result<u32> {
        let start = self.value(item)?;
        match item.ty.scalar() != to.scalar() && item.ty.is_numeric() && to.is_numeric() {
            true => self.convert_all(start, item.ty, to.base()),
            false => Ok(start),
        }
    }

    fn convert_all(&mut self, from: u32, ty: Ty, to: Base) -> Result<u32> {
        let start = self.draft.pool_end();
        for at in from..from + ty.scalars() {
            let x = self.pooled(at);
            let value = convert(&mut self.draft.builder, ty.base(), to, x);
            self.pool(value)?;
        }
        Ok(start)
    }

    pub(super) fn apply_unary(&mut self, unary: Unary, operand: &Item) -> Result<()> {
        let (ty, from) = (operand.ty, self.value(operand)?);
        let op = match unary {
            Unary::Plus => return self.put_value(ty, from),
            Unary::Negate if ty.base().is_float() => Op::FNeg,
            Unary::Negate => Op::INeg,
            Unary::Not | Unary::Complement => Op::Not,
        };
        self.put_value(ty, self.draft.pool_end())?;
        (from..from + ty.scalars()).try_for_each(|at| {
            let value = self.draft.builder.emit(op, &[self.pooled(at)]);
            self.pool(value)
        })
    }

    pub(super) fn apply_increment(
        &mut self,
        by: Binary,
        gives_old: bool,
        place: &Item,
    ) -> Result<()> {
        let (base, old) = (place.ty.base(), &Item::value(place.ty, self.value(place)?));
        let (one, value) = (
            &Item::value(place.ty.scalar(), self.draft.pool_end()),
            constant(&mut self.draft.builder, base, 1),
        );
        self.pool(value)?;
        self.apply_binary(by, base, old, one)?;
        let new = &self.pop();
        self.store(place, new)?;
        self.put(if gives_old { old } else { new })
    }

    pub(super) fn apply_binary(
        &mut self,
        binary: Binary,
        base: Base,
        left: &Item,
        right: &Item,
    ) -> Result<()> {
        let (first, second) = (left.ty, right.ty);
        if !first.is_numeric() {
            return self.compare_aggregates(binary, left, right);
        }
        let is_shift = matches!(binary, Binary::ShiftLeft | Binary::ShiftRight);
        let mut x = self.converted(left, Ty::vector(base, 1))?;
        let mut y = self.converted(right, if is_shift { Ty::UINT } else { Ty::vector(base, 1) })?;
        // A scalar serves every component.
        let (x_step, y_step) = (u32::from(!first.is_scalar()), u32::from(!second.is_scalar()));
        if (first.is_matrix() || second.is_matrix())
            && binary == Binary::Multiply
            && x_step + y_step == 2
        {
            return self.product(first.with_base(base), second, [x, y]);
        }
        let (ty, start) =
            (if x_step == 1 { first } else { second }.with_base(base), self.draft.pool_end());
        // Every other compiler gives a constant remainder the dividend's sign.
        let truncates = binary == Binary::Remainder && self.draft.is_in_constant_expression;
        for _ in 0..ty.scalars() {
            let (operands, b) = ([self.pooled(x), self.pooled(y)], &mut self.draft.builder);
            let value = match truncates {
                true => b.emit(Op::IRem(base.sign()), &operands),
                false => arithmetic(b, binary, base, operands[0], operands[1]),
            };
            self.pool(value)?;
            (x, y) = (x + x_step, y + y_step);
        }
        match binary {
            Binary::Compare(comparison) => self.sum_up_comparisons(comparison, start),
            _ => self.put_value(ty, start),
        }
    }

    /// Makes one of the Booleans from `start` on.
    fn sum_up_comparisons(&mut self, comparison: Comparison, start: u32) -> Result<()> {
        let (op, mut all) =
            (if comparison == Comparison::Ne { Op::Or } else { Op::And }, self.pooled(start));
        for at in start + 1..self.draft.pool_end() {
            all = self.draft.builder.emit(op, &[all, self.pooled(at)])?;
        }
        self.put_value(Ty::BOOL, self.draft.pool_end())?;
        self.pool(Ok(all))
    }

    #[inline(never)]
    fn compare_aggregates(&mut self, binary: Binary, left: &Item, right: &Item) -> Result<()> {
        let Binary::Compare(comparison) = binary else { return Err(UNSOUND) };
        let lowered = self.lower_plain(left.ty)?;
        self.draft.spend_on(lowered)?;
        let (x, y, start) = (self.value(left)?, self.value(right)?, self.draft.pool_end());
        let mut leaves = Leaves::new(Position::new(lowered, Layout::Scalars));
        while let Some(leaf) = leaves.next(&self.draft.types) {
            let base = match &self.draft.types[leaf.ty] {
                info if info.is_float => Base::Float,
                info if info.scalar == Base::Bool.width() => Base::Bool,
                _ => Base::Uint,
            };
            let (x, y) = (self.pooled(x + leaf.offset), self.pooled(y + leaf.offset));
            let value = compare(&mut self.draft.builder, comparison, base, x, y);
            self.pool(value)?;
        }
        self.sum_up_comparisons(comparison, start)
    }

    #[inline(never)]
    fn product(&mut self, left: Ty, right: Ty, [x, y]: [u32; 2]) -> Result<()> {
        let (factors, inner, ty) = match (left.is_matrix(), right.is_matrix()) {
            (true, true) => (
                Factors::Matrices,
                left.columns(),
                Ty::matrix(left.base(), right.columns(), left.rows()),
            ),
            (true, false) => {
                (Factors::MatrixAndVector, left.columns(), left.with_rows(left.rows()))
            }
            _ => (Factors::VectorAndMatrix, left.rows(), left.with_rows(right.columns())),
        };
        let gather = |start: u32, ty: Ty| {
            Components::from_slice(&self.draft.pool[start as usize..][..ty.scalars() as usize])
                .unwrap_or_default()
        };
        let (x, y) = (gather(x, left), gather(y, right));
        let here = Here { site: self.machine.site(), sees: &|site| self.machine.sees(site) };
        let result = self.draft.multiply(factors, [&x, &y], inner as usize, here)?;
        self.put_value(ty, self.draft.pool_end())?;
        Ok(self.draft.pool.extend_from_slice(&result)?)
    }

    /// The condition is still on the stack.
    pub(super) fn select(&mut self, ty: Ty, yes: &Item, no: &Item) -> Result<()> {
        let (condition, len) = (self.pop_scalar()?, self.types.scalars(ty));
        let (yes, no) = (self.converted(yes, ty)?, self.converted(no, ty)?);
        self.draft.spend(len)?;
        self.put_value(ty, self.draft.pool_end())?;
        (0..len).try_for_each(|index| {
            let value = self.draft.builder.select(
                condition,
                self.pooled(yes + index),
                self.pooled(no + index),
            );
            self.pool(value)
        })
    }
}
