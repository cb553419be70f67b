//! Functions of whole vectors and matrices, at any float width.
//!
//! No operand is empty, vectors that meet have one length, and a matrix is its columns in order.

pub use super::basic::{Components, dot};
use super::basic::{compare, sum_of_products};
use super::multiply_add;
use super::narrow::in_singles;
use crate::ir::Comparison::Lt;
use crate::ir::{Builder, Built, Op, Rounding, Value};

/// Collects `component(i)` for each `i` below `count`.
pub fn components(count: usize, mut component: impl FnMut(usize) -> Built) -> Built<Components> {
    collect(count, &mut component)
}

/// One copy of it serves every caller.
#[inline(never)]
fn collect(count: usize, component: &mut dyn FnMut(usize) -> Built) -> Built<Components> {
    let mut all = Components::new();
    for index in 0..count {
        all.push(component(index)?).map_err(|_| crate::storage::Full)?;
    }
    Ok(all)
}

/// `p * q - r * s`
fn difference_of_products(b: &mut Builder, [p, q]: [Value; 2], [r, s]: [Value; 2]) -> Built {
    let subtracted = b.fmul(r, s)?;
    let negated = b.fneg(subtracted)?;
    multiply_add(b, p, q, negated)
}

/// That of halves is a single, since a half overflows from a length of 256.
fn squared_length(b: &mut Builder, x: &[Value]) -> Built {
    if !b.ty(x[0]).is_narrow() {
        return dot(b, x, x);
    }
    let singles = components(x.len(), |i| b.half_to_single(x[i]))?;
    dot(b, &singles, &singles)
}

pub fn length(b: &mut Builder, x: &[Value]) -> Built {
    if let &[scalar] = x {
        return b.fabs(scalar);
    }
    let square = squared_length(b, x)?;
    let root = b.emit(Op::FSqrt, &[square])?;
    if b.ty(x[0]).is_narrow() { b.single_to_half(root, Rounding::Nearest) } else { Ok(root) }
}

pub fn distance(b: &mut Builder, x: &[Value], y: &[Value]) -> Built {
    let difference = components(x.len(), |i| b.fsub(x[i], y[i]))?;
    length(b, &difference)
}

pub fn normalize(b: &mut Builder, x: &[Value]) -> Built<Components> {
    if let &[scalar] = x {
        return components(1, |_| super::common::sign(b, scalar));
    }
    let square = squared_length(b, x)?;
    let scale = b.emit(Op::FRsq, &[square])?;
    components(x.len(), |i| in_singles(b, [x[i]], |b, [x]| b.fmul(x, scale)))
}

/// Both have three components.
pub fn cross(b: &mut Builder, x: &[Value], y: &[Value]) -> Built<Components> {
    components(3, |i| {
        let (j, k) = ((i + 1) % 3, (i + 2) % 3);
        difference_of_products(b, [x[j], y[k]], [x[k], y[j]])
    })
}

pub fn face_forward(
    b: &mut Builder,
    normal: &[Value],
    incident: &[Value],
    reference: &[Value],
) -> Built<Components> {
    let cosine = dot(b, reference, incident)?;
    let facing = compare(b, Lt, cosine, 0.0)?;
    components(normal.len(), |i| {
        let flipped = b.fneg(normal[i])?;
        b.select(facing, normal[i], flipped)
    })
}

pub fn reflect(b: &mut Builder, incident: &[Value], normal: &[Value]) -> Built<Components> {
    let cosine = dot(b, normal, incident)?;
    let scale = b.with_float(Op::FMul, cosine, -2.0)?;
    components(normal.len(), |i| multiply_add(b, normal[i], scale, incident[i]))
}

pub fn refract(
    b: &mut Builder,
    incident: &[Value],
    normal: &[Value],
    ratio: Value,
) -> Built<Components> {
    let (zero, one) = (b.float(b.ty(ratio), 0.0)?, b.float(b.ty(ratio), 1.0)?);
    let cosine = dot(b, normal, incident)?;
    let minus_one = b.float(b.ty(ratio), -1.0)?;
    let minus_sine_squared = multiply_add(b, cosine, cosine, minus_one)?;
    let ratio_squared = b.fmul(ratio, ratio)?;
    let radicand = multiply_add(b, ratio_squared, minus_sine_squared, one)?;
    let reflected = compare(b, Lt, radicand, 0.0)?;
    let root = b.emit(Op::FSqrt, &[radicand])?;
    let along_normal = multiply_add(b, ratio, cosine, root)?;
    components(normal.len(), |i| {
        let bent = difference_of_products(b, [ratio, incident[i]], [along_normal, normal[i]])?;
        b.select(reflected, zero, bent)
    })
}

/// `x` has `inner` columns, and `y` as many rows. A vector is a row on the left, a column on the right.
pub fn product(b: &mut Builder, x: &[Value], y: &[Value], inner: usize) -> Built<Components> {
    let (rows, columns) = (x.len() / inner, y.len() / inner);
    components(rows * columns, |index| {
        let (column, row) = (index / rows, index % rows);
        sum_of_products(b, &x[row..], rows, &y[column * inner..][..inner])
    })
}

/// Some of the rows and as many of the columns of a square matrix, as bit masks.
#[derive(Clone, Copy)]
struct Minor<'m> {
    matrix: &'m [Value],
    rows: u32,
    columns: u32,
}

/// The columns of a square matrix. `isqrt` would bring a table into a firmware's flash.
fn side(matrix: &[Value]) -> usize {
    (1..4).find(|side| side * side == matrix.len()).unwrap_or(4)
}

impl<'m> Minor<'m> {
    fn whole(matrix: &'m [Value]) -> Self {
        let all = (1 << side(matrix)) - 1;
        Self { matrix, rows: all, columns: all }
    }

    fn without(self, row: usize, column: usize) -> Self {
        Self { rows: self.rows & !(1 << row), columns: self.columns & !(1 << column), ..self }
    }

    /// Expands along the first column, at most four deep. The builder shares equal minors.
    fn determinant(self, b: &mut Builder) -> Built {
        let size = side(self.matrix);
        let element = |row: usize, column: usize| self.matrix[column * size + row];
        let column = self.columns.trailing_zeros() as usize;
        let first = self.rows.trailing_zeros() as usize;
        if self.rows.count_ones() == 1 {
            return Ok(element(first, column));
        }
        let minor = self.without(first, column).determinant(b)?;
        let mut sum = b.fmul(element(first, column), minor)?;
        for (term, row) in (first + 1..size).filter(|row| self.rows >> row & 1 != 0).enumerate() {
            let minor = self.without(row, column).determinant(b)?;
            let element = element(row, column);
            let signed = if term % 2 == 0 { b.fneg(element)? } else { element };
            sum = multiply_add(b, signed, minor, sum)?;
        }
        Ok(sum)
    }
}

/// The matrix is square, with two to four columns.
pub fn determinant(b: &mut Builder, matrix: &[Value]) -> Built {
    Minor::whole(matrix).determinant(b)
}

/// The matrix is square, with two to four columns.
pub fn inverse(b: &mut Builder, matrix: &[Value]) -> Built<Components> {
    let size = side(matrix);
    let determinant = determinant(b, matrix)?;
    let scale = b.emit(Op::FRcp, &[determinant])?;
    let scales = [scale, b.fneg(scale)?];
    components(matrix.len(), |index| {
        let (column, row) = (index / size, index % size);
        let minor = Minor::whole(matrix).without(column, row).determinant(b)?;
        b.fmul(minor, scales[(row + column) % 2])
    })
}
