//! Products of vectors and matrices.
//!
//! `(A * B) * v` takes 80 multiplications and `A * (B * v)` 32, so a vector goes through a matrix's
//! factors where rounding may change. The matrix is then dead, unless it has another use.

use super::Draft;
use super::math::linear::{self, Components};
use crate::error::Result;
use crate::ir::{Built, Value};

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
        let (left, right) = (&mut Matrix::new(x, inner), &mut Matrix::new(y, columns));
        let result = match factors {
            Factors::MatrixAndVector if regroups && columns == 1 => {
                self.transform(left, y, false, here)
            }
            Factors::VectorAndMatrix if regroups && x.len() == inner => {
                self.transform(right, x, true, here)
            }
            _ => linear::product(&mut self.builder, x, y, inner),
        }?;
        if factors == Factors::Matrices && regroups {
            if self.products.len() == REMEMBERED {
                self.products.copy_within(1.., 0);
                self.products.truncate(REMEMBERED - 1);
            }
            self.products.push(MatrixProduct {
                result: Matrix::new(&result, columns),
                factors: [*left, *right],
                site: here.site,
                loops: self.open_loops,
                vectors: 0,
            })?;
        }
        Ok(result)
    }

    /// The product that has made a matrix.
    fn maker_of(&self, matrix: &Matrix) -> Option<usize> {
        self.products.iter().rposition(|product| product.result == *matrix)
    }

    /// Whether one more vector can go through a product's factors, and adds nothing to a loop by that.
    fn may_regroup(&mut self, product: usize, here: Here) -> bool {
        let product = &mut self.products[product];
        let pays = product.vectors < MOST_VECTORS && product.loops == self.open_loops;
        product.vectors = MOST_VECTORS.min(product.vectors + 1);
        pays && (here.sees)(product.site)
    }

    /// `matrix * vector`, or `vector * matrix` if the vector is a row.
    fn transform(
        &mut self,
        matrix: &mut Matrix,
        vector: &[Value],
        is_row: bool,
        here: Here,
    ) -> Built<Components> {
        let (nearer, further) = if is_row { (0, 1) } else { (1, 0) };
        let mut vector = Components::from_slice(vector).unwrap_or_default();
        // The products whose further factor is still to come.
        let mut waiting = heapless::Vec::<u8, REMEMBERED>::new();
        loop {
            let (product, factor) = match self.maker_of(matrix) {
                Some(product)
                    if self.may_regroup(product, here) && waiting.push(product as u8).is_ok() =>
                {
                    (product, nearer)
                }
                _ => {
                    let (x, y) = match is_row {
                        true => (&vector[..], matrix.values()),
                        false => (matrix.values(), &vector[..]),
                    };
                    vector = linear::product(&mut self.builder, x, y, vector.len())?;
                    let Some(product) = waiting.pop() else { return Ok(vector) };
                    (product.into(), further)
                }
            };
            *matrix = self.products[product].factors[factor];
        }
    }
}
