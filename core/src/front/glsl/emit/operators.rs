//! Operators, conversions and constructors.

use super::item::Item;
use crate::error::{Result, internal};
use crate::front::glsl::code::{Binary, Unary};
use crate::front::glsl::functions::{Run, compare};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::types::{Base, Numeric, Ty};
use crate::front::shared::layout::{Layout, Leaves, Position};
use crate::front::shared::math::common;
use crate::front::shared::math::linear::{Components, components};
use crate::front::shared::products::{Factors, Here};
use crate::ir::{Builder, Built, Comparison, Op, Sign, Value};

fn constant(b: &mut Builder, base: Base, number: u8) -> Built {
    if base.is_float() {
        b.float(base.width(), number.into())
    } else {
        b.constant(base.width(), number.into())
    }
}

fn convert(b: &mut Builder, from: Base, to: Base, x: Value) -> Built {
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

fn shape_of(item: &Item) -> Result<Numeric> {
    item.ty.numeric().ok_or(internal!("arithmetic on what is no number"))
}

impl Reader<'_, '_, '_> {
    /// A new value, from a rule for each of its scalars.
    #[inline]
    fn make(
        &mut self,
        ty: Ty,
        mut scalar: impl FnMut(&mut Builder, &[Value], usize) -> Built,
    ) -> Result<Item> {
        let start = self.draft.pool_end();
        for index in 0..self.types.scalars(ty) as usize {
            let value = scalar(&mut self.draft.builder, &self.draft.pool, index)?;
            self.draft.pool.push(value)?;
        }
        Ok(Item::value(ty, start))
    }

    /// An item's scalars, with the base type of `to` if it is a number.
    #[inline]
    pub(super) fn converted(&mut self, item: Item, to: Ty) -> Result<Run> {
        let run = self.value(item)?;
        match (item.ty, to) {
            (Ty::Numeric(from), Ty::Numeric(to)) if from.base != to.base => {
                self.convert_run(run, from, to.base)
            }
            _ => Ok(run),
        }
    }

    fn convert_run(&mut self, run: Run, from: Numeric, to: Base) -> Result<Run> {
        let start = self.draft.pool_end();
        self.make(Ty::Numeric(from), |b, pool, index| {
            convert(b, from.base, to, pool[run.start as usize + index])
        })?;
        Ok(Run { start, ..run })
    }

    pub(super) fn apply_unary(&mut self, unary: Unary, operand: Item) -> Result<Item> {
        let (base, start) = (shape_of(&operand)?.base, self.value(operand)?.start);
        let op = match unary {
            Unary::Plus => return Ok(Item::value(operand.ty, start)),
            Unary::Negate if base.is_float() => Op::FNeg,
            Unary::Negate => Op::INeg,
            Unary::Not | Unary::Complement => Op::Not,
        };
        self.make(operand.ty, |b, pool, index| b.emit(op, &[pool[start as usize + index]]))
    }

    pub(super) fn apply_increment(
        &mut self,
        by: Binary,
        gives_old: bool,
        place: Item,
    ) -> Result<Item> {
        let (base, old) = (shape_of(&place)?.base, self.value(place)?.start);
        let one = constant(&mut self.draft.builder, base, 1)?;
        let new = self.make(place.ty, |b, pool, index| {
            arithmetic(b, by, base, pool[old as usize + index], one)
        })?;
        let new = self.store(place, new)?;
        Ok(if gives_old { Item::value(place.ty, old) } else { new })
    }

    pub(super) fn apply_binary(
        &mut self,
        binary: Binary,
        base: Base,
        left: Item,
        right: Item,
    ) -> Result<Item> {
        let (Ty::Numeric(first), Ty::Numeric(second)) = (left.ty, right.ty) else {
            return self.compare_aggregates(binary, left, right);
        };
        let is_shift = matches!(binary, Binary::ShiftLeft | Binary::ShiftRight);
        let x = self.converted(left, Ty::vector(base, 1))?;
        let y = self.converted(right, if is_shift { Ty::UINT } else { Ty::vector(base, 1) })?;
        if binary == Binary::Multiply
            && x.len > 1
            && y.len > 1
            && (first.is_matrix() || second.is_matrix())
        {
            return self.product(base, [first, second], [x, y]);
        }
        // A scalar serves every component.
        let at = |run: Run, index: usize| run.start as usize + if run.len > 1 { index } else { 0 };
        let ty = if x.len > 1 { first } else { second }.with_base(base);
        let start = self.draft.pool_end();
        // Every other compiler gives a constant remainder the dividend's sign.
        let truncates = binary == Binary::Remainder && self.draft.is_in_constant_expression;
        let parts =
            self.make(ty, |b, pool, index| match [pool[at(x, index)], pool[at(y, index)]] {
                operands if truncates => b.emit(Op::IRem(base.sign()), &operands),
                [x, y] => arithmetic(b, binary, base, x, y),
            })?;
        match binary {
            Binary::Compare(comparison) => self.sum_up_comparisons(comparison, start),
            _ => Ok(parts),
        }
    }

    /// Makes one of the Booleans from `start` on.
    fn sum_up_comparisons(&mut self, comparison: Comparison, start: u32) -> Result<Item> {
        let (op, first) =
            (if comparison == Comparison::Ne { Op::Or } else { Op::And }, start as usize);
        let (pool, b) = (&mut self.draft.pool, &mut self.draft.builder);
        pool[first] = pool[first + 1..]
            .iter()
            .try_fold(pool[first], |all, &next| b.emit(op, &[all, next]))?;
        pool.truncate(first + 1);
        Ok(Item::value(Ty::BOOL, start))
    }

    fn compare_aggregates(&mut self, binary: Binary, left: Item, right: Item) -> Result<Item> {
        let Binary::Compare(comparison) = binary else {
            return Err(internal!("arithmetic on what is no number"));
        };
        let lowered = self.lower_plain(left.ty)?;
        self.draft.spend_on(lowered)?;
        let (x, y, start) =
            (self.value(left)?.start, self.value(right)?.start, self.draft.pool_end());
        let mut leaves = Leaves::new(Position::new(lowered, Layout::Scalars));
        while let Some(leaf) = leaves.next(&self.draft.types) {
            let base = match &self.draft.types[leaf.ty] {
                info if info.is_float => Base::Float,
                info if info.scalar == Base::Bool.width() => Base::Bool,
                _ => Base::Uint,
            };
            let [x, y] = [x, y].map(|start| self.draft.pool[(start + leaf.offset) as usize]);
            self.draft.pool.push(compare(&mut self.draft.builder, comparison, base, x, y)?)?;
        }
        self.sum_up_comparisons(comparison, start)
    }

    fn product(
        &mut self,
        base: Base,
        [left, right]: [Numeric; 2],
        [x, y]: [Run; 2],
    ) -> Result<Item> {
        let (factors, inner, ty) = match (left.is_matrix(), right.is_matrix()) {
            (true, true) => {
                (Factors::Matrices, left.columns, Ty::matrix(base, right.columns, left.rows))
            }
            (true, false) => (Factors::MatrixAndVector, left.columns, Ty::vector(base, left.rows)),
            _ => (Factors::VectorAndMatrix, left.rows, Ty::vector(base, right.columns)),
        };
        let gather = |run: Run| -> Built<Components> {
            components(run.len as usize, |index| Ok(self.draft.pool[run.start as usize + index]))
        };
        let (x, y, start) = (gather(x)?, gather(y)?, self.draft.pool_end());
        let here = Here { site: self.machine.site(), sees: &|site| self.machine.sees(site) };
        let result = self.draft.multiply(factors, [&x, &y], inner.into(), here)?;
        self.draft.pool.extend_from_slice(&result)?;
        Ok(Item::value(ty, start))
    }

    pub(super) fn select(&mut self, ty: Ty, condition: Item, [yes, no]: [Item; 2]) -> Result<Item> {
        let condition = self.scalar(condition)?;
        let (yes, no) = (self.converted(yes, ty)?, self.converted(no, ty)?.start as usize);
        self.draft.spend(yes.len)?;
        self.make(ty, |b, pool, index| {
            b.select(condition, pool[yes.start as usize + index], pool[no + index])
        })
    }

    /// A constructor, whose arguments are the latest `count` items.
    pub(super) fn build(&mut self, ty: Ty, count: usize) -> Result<Item> {
        let first = self.machine.stack.len() - count;
        for index in 0..count {
            let argument = self.machine.stack[first + index];
            let wanted =
                if let Ty::Numeric(_) = ty { ty } else { self.types.part(ty, index as u32) };
            let start = self.converted(argument, wanted)?.start;
            self.machine.stack[first + index] = Item::value(argument.ty, start);
        }
        let only = self.machine.stack[first];
        let (from, start) = (self.value(only)?.start as usize, self.draft.pool_end());
        match (ty, only.ty) {
            (Ty::Numeric(to), Ty::Numeric(given))
                if count == 1 && to.is_matrix() && (given.is_matrix() || given.is_scalar()) =>
            {
                self.build_matrix(to, given, from)?
            }
            (Ty::Numeric(_), Ty::Numeric(given)) if count == 1 && given.is_scalar() => {
                self.make(ty, |_, pool, _| Ok(pool[from]))?;
            }
            (Ty::Numeric(to), Ty::Opaque(_)) => self.build_handle(to, from as u32)?,
            (Ty::Opaque(_), Ty::Numeric(given)) => {
                let bits = convert(
                    &mut self.draft.builder,
                    given.base,
                    Base::Uint,
                    self.draft.pool[from],
                )?;
                self.push_handle(ty, bits)?
            }
            _ => self.join(ty, first)?,
        }
        self.machine.stack.truncate(first);
        Ok(Item::value(ty, start))
    }

    /// What the source lacks is the identity's, and a scalar fills the diagonal.
    fn build_matrix(&mut self, to: Numeric, given: Numeric, from: usize) -> Result<()> {
        let (rows, given_rows) = (usize::from(to.rows), usize::from(given.rows));
        let made =
            self.make(Ty::Numeric(to), |b, pool, index| match (index / rows, index % rows) {
                (column, row) if given.is_scalar() && column == row => Ok(pool[from]),
                (column, row) if column < given.columns.into() && row < given_rows => {
                    Ok(pool[from + column * given_rows + row])
                }
                (column, row) => constant(b, to.base, (column == row).into()),
            });
        made.map(drop)
    }

    fn build_handle(&mut self, to: Numeric, descriptor: u32) -> Result<()> {
        let start = self.push_handle_words(descriptor)? as usize;
        if to.is_scalar() {
            self.draft.pool[start] =
                convert(&mut self.draft.builder, Base::Uint, to.base, self.draft.pool[start])?;
        }
        Ok(())
    }

    /// Puts the scalars of the items from `first` on in the pool. A type with fewer takes the first ones.
    fn join(&mut self, ty: Ty, first: usize) -> Result<()> {
        if !matches!(ty, Ty::Numeric(_)) {
            let lowered = self.lower_plain(ty)?;
            self.draft.spend_on(lowered)?;
        }
        for index in first..self.machine.stack.len() {
            let Run { start, len } = self.value(self.machine.stack[index])?;
            for at in start..start + len {
                self.draft.pool.push(self.draft.pool[at as usize])?;
            }
        }
        Ok(())
    }
}
