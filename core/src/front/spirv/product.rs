//! Products of vectors and matrices.

use super::Translator;
use super::dominance::Node;
use super::numbers::op;
use crate::error::Result;
use crate::front::shared::fits;
use crate::front::shared::math::{integer_dot, linear};
use crate::front::shared::products::{Factors, Here};
use crate::front::shared::types::{Kind, TypeInfo};
use crate::ir::{Sign, Type};

impl Translator<'_, '_, '_> {
    #[inline(never)]
    pub fn product(&mut self, opcode: u32) -> Result<()> {
        let (left, scalar) = (self.object(0), self.result_info().scalar);
        let (x, y) = (self.span(left, scalar), self.vector(1, scalar));
        self.check()?;
        let inner = if opcode == op::OuterProduct { 1 } else { self.info(left.ty).length.max(1) };
        let (rows, columns) = (x.len / inner, y.len / inner);
        fits(scalar != Type::Bool && columns * inner == y.len)?;
        fits(rows * columns == self.len_of(self.result.ty))?;

        let factors = match opcode {
            op::MatrixTimesVector => Factors::MatrixAndVector,
            op::VectorTimesMatrix => Factors::VectorAndMatrix,
            op::MatrixTimesMatrix => Factors::Matrices,
            _ => {
                let (b, pool) = self.builder_and_pool();
                let result = linear::product(b, x.of(pool), y.of(pool), inner as usize);
                return self.give_all(&result);
            }
        };
        let (x, y) = (self.copied(x), self.copied(y));
        let sees = &|site| self.dominance.dominates_current(Node::new(site as usize));
        let here = Here { site: self.dominance.current().index() as u32, sees };
        let result = self.draft.multiply(factors, [&x, &y], inner as usize, here)?;
        self.give(&result)
    }

    pub fn integer_dot(&mut self, opcode: u32) -> Result<()> {
        let [x_sign, y_sign] = match opcode {
            op::SDot | op::SDotAccSat => [Sign::Signed; 2],
            op::UDot | op::UDotAccSat => [Sign::Unsigned; 2],
            _ => [Sign::Signed, Sign::Unsigned],
        };
        let &TypeInfo { kind, scalar, .. } = self.result_info();
        fits(kind == Kind::Scalar && scalar != Type::Bool)?;
        let x = self.numbers(0);
        let y = self.alike(1, x);
        let (mut x, mut y) = (self.copied(x), self.copied(y));
        let accumulator = (opcode >= op::SDotAccSat).then(|| self.scalar(2, scalar));
        let b = &mut self.draft.builder;
        // The only packed format has four bytes.
        if let ([word], [other]) = (&x[..], &y[..]) {
            fits(b.ty(*word) == Type::B32)?;
            (x, y) =
                (integer_dot::bytes(b, *word, x_sign)?, integer_dot::bytes(b, *other, y_sign)?);
        }
        let result = integer_dot::dot(b, scalar, [(&x, x_sign), (&y, y_sign)], accumulator);
        self.give_one(result)
    }
}
