//! Products of vectors and matrices.
//!
//! `(A * B) * v` takes 80 multiplications and `A * (B * v)` 32, so a vector goes through a matrix's
//! factors where rounding may change. The matrix is then dead, unless it has another use.

use super::Draft;
use super::math::linear::{self, Components};
use crate::error::Result;
use crate::ir::Value;

const REMEMBERED: usize = 8;
/// With more vectors than this, working out the matrix is cheaper.
const MOST_VECTORS: u8 = 4;

/// A place in the control flow, in a front end's own numbering.
pub type Site = u32;

/// Where a product is wanted.
#[derive(Clone, Copy)]
pub struct Here<'h> {
    pub site: Site,
    /// Whether what was made at another site can be used here.
    pub sees: &'h dyn Fn(Site) -> bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Factors {
    MatrixAndVector,
    VectorAndMatrix,
    Matrices,
}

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
    pub site: Site,
    loops: u32,
    vectors: u8,
}

impl Matrix {
    fn new(values: &[Value], columns: usize) -> Self {
        let mut components = [values[0]; _];
        components[..values.len()].copy_from_slice(values);
        Self { components, len: values.len() as u8, columns: columns as u8 }
    }

    fn values(&self) -> &[Value] {
        &self.components[..self.len.into()]
    }
}

impl Draft<'_, '_, '_> {
    /// `x` has `inner` columns, and `y` as many rows.
    pub fn multiply(
        &mut self,
        factors: Factors,
        [x, y]: [&Components; 2],
        inner: usize,
        here: Here,
    ) -> Result<Components> {
        let (regroups, columns) = (self.builder.may_be_inexact(), y.len() / inner);
        let result = match factors {
            Factors::MatrixAndVector if regroups && columns == 1 => {
                self.transform(Matrix::new(x, inner), y, false, here)?
            }
            Factors::VectorAndMatrix if regroups && x.len() == inner => {
                self.transform(Matrix::new(y, columns), x, true, here)?
            }
            _ => linear::product(&mut self.builder, x, y, inner)?,
        };
        if factors == Factors::Matrices && regroups {
            if self.products.len() == REMEMBERED {
                self.products.copy_within(1.., 0);
                self.products.truncate(REMEMBERED - 1);
            }
            self.products.push(MatrixProduct {
                result: Matrix::new(&result, columns),
                factors: [Matrix::new(x, inner), Matrix::new(y, columns)],
                site: here.site,
                loops: self.open_loops,
                vectors: 0,
            })?;
        }
        Ok(result)
    }

    /// A matrix's factors, if they are at hand and using them adds nothing to a loop.
    fn factors_of(&mut self, matrix: &Matrix, here: Here) -> Option<[Matrix; 2]> {
        let product = self.products.iter_mut().rfind(|product| product.result == *matrix)?;
        let pays = product.vectors < MOST_VECTORS && product.loops == self.open_loops;
        product.vectors = MOST_VECTORS.min(product.vectors + 1);
        (pays && (here.sees)(product.site)).then_some(product.factors)
    }

    /// `matrix * vector`, or `vector * matrix` if the vector is a row.
    fn transform(
        &mut self,
        mut matrix: Matrix,
        vector: &Components,
        is_row: bool,
        here: Here,
    ) -> Result<Components> {
        let mut vector = vector.clone();
        let mut waiting = heapless::Vec::<Matrix, REMEMBERED>::new();
        loop {
            if let Some([left, right]) = self.factors_of(&matrix, here)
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
