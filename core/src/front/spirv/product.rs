//! Products of vectors and matrices.

use spirv::Op;

use super::Translator;
use super::dominance::Node;
use super::ids::Operation;
use crate::error::Result;
use crate::front::shared::fits;
use crate::front::shared::math::{integer_dot, linear};
use crate::front::shared::products::{Factors, Here};
use crate::front::shared::types::Kind;
use crate::ir::{Sign, Type};

impl Translator<'_, '_, '_> {
    pub fn product(&mut self, op: Op, operation: Operation) -> Result<()> {
        let (left, info) = (operation.operands.get(0)?, &self.draft.types[operation.ty]);
        let (scalar, scalars) = (info.scalar, info.scalars() as usize);
        let (x, y) =
            (self.components(left, scalar)?, self.components(operation.operands.get(1)?, scalar)?);
        let left = self.operand(left)?.ty;
        let inner = match (op, self.draft.types[left].kind) {
            (Op::OuterProduct, _) | (_, Kind::Scalar) => 1,
            _ => self.draft.types[left].length as usize,
        };
        let (rows, columns) = (x.len() / inner, y.len() / inner);
        fits(scalar != Type::Bool && columns * inner == y.len() && rows * columns == scalars)?;

        let factors = match op {
            Op::MatrixTimesVector => Factors::MatrixAndVector,
            Op::VectorTimesMatrix => Factors::VectorAndMatrix,
            Op::MatrixTimesMatrix => Factors::Matrices,
            _ => {
                let result = linear::product(&mut self.draft.builder, &x, &y, inner)?;
                return self.define_values(operation, &result);
            }
        };
        let sees = &|site| self.dominance.dominates_current(Node::new(site as usize));
        let here = Here { site: self.dominance.current().index() as u32, sees };
        let result = self.draft.multiply(factors, [&x, &y], inner, here)?;
        self.define_values(operation, &result)
    }

    pub fn integer_dot(&mut self, op: Op, operation: Operation) -> Result<()> {
        use Op::{SDot, SDotAccSat, SUDot, UDot, UDotAccSat};
        let [x_sign, y_sign] = match op {
            SDot | SDotAccSat => [Sign::Signed; 2],
            UDot | UDotAccSat => [Sign::Unsigned; 2],
            _ => [Sign::Signed, Sign::Unsigned],
        };
        let (info, accumulates) =
            (self.draft.types[operation.ty], !matches!(op, SDot | UDot | SUDot));
        let [mut x, mut y] = self.alike(operation)?;
        let accumulator = accumulates
            .then(|| self.scalar(operation.operands.get(2)?, info.scalar))
            .transpose()?;
        let b = &mut self.draft.builder;
        fits(info.kind == Kind::Scalar && info.scalar != Type::Bool)?;
        // The only packed format has four bytes.
        if let ([word], [other]) = (&x[..], &y[..]) {
            fits(b.ty(*word) == Type::B32)?;
            (x, y) =
                (integer_dot::bytes(b, *word, x_sign)?, integer_dot::bytes(b, *other, y_sign)?);
        }
        let result = integer_dot::dot(b, info.scalar, [(&x, x_sign), (&y, y_sign)], accumulator)?;
        self.define_values(operation, &[result])
    }
}
