//! Products of vectors and matrices.
//!
//! `(A * B) * v` takes 80 multiplications and `A * (B * v)` 32, so a vector goes through a matrix's
//! factors where rounding may change. The matrix is then dead, unless it has another use.

use spirv::Op;

use super::Translator;
use super::dominance::Node;
use super::ids::{Operation, require};
use super::types::Kind;
use crate::error::Result;
use crate::front::shared::math::linear::{self, Components};
use crate::ir::{Type, Value};

const REMEMBERED: usize = 8;
/// With more vectors than this, working out the matrix is cheaper.
const MOST_VECTORS: u8 = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
struct Matrix {
    components: [Value; 16],
    len: u8,
    columns: u8,
}

/// It is known by its components, so it is found again after a trip through a variable.
#[derive(Clone, Copy)]
pub struct MatrixProduct {
    result: Matrix,
    factors: [Matrix; 2],
    node: Node,
    loops: u32,
    vectors: u8,
}

impl Matrix {
    fn new(values: &[Value], columns: usize) -> Self {
        let components = core::array::from_fn(|index| *values.get(index).unwrap_or(&values[0]));
        Self { components, len: values.len() as u8, columns: columns as u8 }
    }

    fn values(&self) -> &[Value] {
        &self.components[..self.len.into()]
    }
}

impl Translator<'_, '_, '_> {
    pub fn product(&mut self, op: Op, operation: Operation) -> Result<()> {
        let (left, info) = (operation.operands.get(0)?, &self.types[operation.ty]);
        let (scalar, scalars) = (info.scalar, info.scalars() as usize);
        let (x, y) =
            (self.components(left, scalar)?, self.components(operation.operands.get(1)?, scalar)?);
        let left = self.operand(left)?.ty;
        let inner = match (op, self.types[left].kind) {
            (Op::OuterProduct, _) | (_, Kind::Scalar) => 1,
            _ => self.types[left].length as usize,
        };
        let (rows, columns) = (x.len() / inner, y.len() / inner);
        require(scalar != Type::Bool && columns * inner == y.len() && rows * columns == scalars)?;

        let regroups = self.builder.may_be_inexact();
        let result = match op {
            Op::MatrixTimesVector if regroups && columns == 1 => {
                self.transform(Matrix::new(&x, inner), &y, false)?
            }
            Op::VectorTimesMatrix if regroups && rows == 1 => {
                self.transform(Matrix::new(&y, columns), &x, true)?
            }
            _ => linear::product(&mut self.builder, &x, &y, inner)?,
        };
        if op == Op::MatrixTimesMatrix && regroups {
            if self.products.len() == REMEMBERED {
                self.products.rotate_left(1);
                self.products.pop();
            }
            self.products.push(MatrixProduct {
                result: Matrix::new(&result, columns),
                factors: [Matrix::new(&x, inner), Matrix::new(&y, columns)],
                node: self.dominance.current(),
                loops: self.flow.open_loops,
                vectors: 0,
            })?;
        }
        self.define_values(operation, &result)
    }

    /// A matrix's factors, if they are at hand and using them adds nothing to a loop.
    fn factors_of(&mut self, matrix: &Matrix) -> Option<[Matrix; 2]> {
        let product = self.products.iter_mut().rfind(|product| product.result == *matrix)?;
        let pays = product.vectors < MOST_VECTORS && product.loops == self.flow.open_loops;
        product.vectors = MOST_VECTORS.min(product.vectors + 1);
        (pays && self.dominance.dominates_current(product.node)).then_some(product.factors)
    }

    /// `matrix * vector`, or `vector * matrix` if the vector is a row.
    fn transform(
        &mut self,
        mut matrix: Matrix,
        vector: &Components,
        is_row: bool,
    ) -> Result<Components> {
        let mut vector = vector.clone();
        let mut waiting = heapless::Vec::<Matrix, REMEMBERED>::new();
        loop {
            if let Some([left, right]) = self.factors_of(&matrix)
                && waiting.push(if is_row { right } else { left }).is_ok()
            {
                matrix = if is_row { left } else { right };
                continue;
            }
            let (x, y) = if is_row {
                (&vector[..], matrix.values())
            } else {
                (matrix.values(), &vector[..])
            };
            vector = linear::product(&mut self.builder, x, y, vector.len())?;
            let Some(next) = waiting.pop() else { return Ok(vector) };
            matrix = next;
        }
    }
}
