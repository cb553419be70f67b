//! Typed values in buffers, and how they are compared.

use std::cmp::Ordering;

use half::f16;

use super::words::Words;
use crate::failure::{Failure, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Float,
    Double,
    Int,
    Uint,
    Int64,
    Uint64,
    Half,
    Int16,
    Uint16,
    Int8,
    Uint8,
}

/// Each scalar with its name and the prefix of its vectors and matrices.
const SCALARS: [(Scalar, &str, &str); 11] = [
    (Scalar::Float, "float", ""),
    (Scalar::Double, "double", "d"),
    (Scalar::Int, "int", "i"),
    (Scalar::Uint, "uint", "u"),
    (Scalar::Int64, "int64_t", "i64"),
    (Scalar::Uint64, "uint64_t", "u64"),
    (Scalar::Half, "float16_t", "f16"),
    (Scalar::Int16, "int16_t", "i16"),
    (Scalar::Uint16, "uint16_t", "u16"),
    (Scalar::Int8, "int8_t", "i8"),
    (Scalar::Uint8, "uint8_t", "u8"),
];

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Number {
    Integer(i128),
    Real(f64),
}

impl Scalar {
    pub fn size(self) -> usize {
        match self {
            Self::Int8 | Self::Uint8 => 1,
            Self::Half | Self::Int16 | Self::Uint16 => 2,
            Self::Float | Self::Int | Self::Uint => 4,
            Self::Double | Self::Int64 | Self::Uint64 => 8,
        }
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Half | Self::Float | Self::Double => "a number",
            Self::Int8 | Self::Uint8 => "an 8-bit integer",
            Self::Int16 | Self::Uint16 => "a 16-bit integer",
            Self::Int | Self::Uint => "a 32-bit integer",
            Self::Int64 | Self::Uint64 => "a 64-bit integer",
        }
    }

    /// Hexadecimal gives the bits themselves, of a float too.
    pub fn parse(self, word: &str) -> Option<u64> {
        let width = 8 * self.size();
        let integer = match (word.strip_prefix("0x"), self) {
            (Some(digits), _) => i128::from_str_radix(digits, 16).ok()?,
            (None, Self::Half) => f16::from_f64(word.parse().ok()?).to_bits().into(),
            (None, Self::Float) => word.parse::<f32>().ok()?.to_bits().into(),
            (None, Self::Double) => word.parse::<f64>().ok()?.to_bits().into(),
            (None, _) => word.parse().ok()?,
        };
        let fits = (-1 << (width - 1)..1 << width).contains(&integer);
        fits.then_some(integer as u64 & u64::MAX >> (64 - width))
    }

    pub fn number(self, bits: u64) -> Number {
        match self {
            Self::Float => Number::Real(f32::from_bits(bits as u32).into()),
            Self::Double => Number::Real(f64::from_bits(bits)),
            Self::Int => Number::Integer((bits as i32).into()),
            Self::Int64 => Number::Integer((bits as i64).into()),
            Self::Half => Number::Real(f16::from_bits(bits as u16).into()),
            Self::Int16 => Number::Integer((bits as i16).into()),
            Self::Int8 => Number::Integer((bits as i8).into()),
            Self::Uint8 | Self::Uint16 | Self::Uint | Self::Uint64 => Number::Integer(bits.into()),
        }
    }
}

impl std::fmt::Display for Number {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::Integer(integer) => integer.fmt(f),
            Self::Real(real) if f64::from(real as f32) == real => write!(f, "{:?}", real as f32),
            Self::Real(real) => write!(f, "{real:?}"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Std140,
    Std430,
}

/// An array of scalars, vectors or column-major matrices at its place in a buffer.
#[derive(Clone, Debug)]
pub struct Values {
    pub scalar: Scalar,
    rows: usize,
    offset: usize,
    column_stride: usize,
    bits: Vec<u64>,
}

/// A scalar, and the numbers of columns and rows.
#[derive(Clone, Copy)]
pub struct Type(Scalar, usize, usize);

impl Type {
    pub fn parse(words: &mut Words<'_>) -> Result<Self> {
        words.read("a type such as `vec4`", Self::from_name)
    }

    fn from_name(word: &str) -> Option<Self> {
        let extent = |digit: &str| digit.parse().ok().filter(|extent| (2..=4).contains(extent));
        SCALARS.iter().find_map(|&(scalar, name, prefix)| {
            if word == name {
                return Some(Self(scalar, 1, 1));
            }
            let shape = word.strip_prefix(prefix)?;
            if let Some(rows) = shape.strip_prefix("vec") {
                return Some(Self(scalar, 1, extent(rows)?));
            }
            let sides = shape.strip_prefix("mat")?;
            let (columns, rows) = sides.split_once('x').unwrap_or((sides, sides));
            Some(Self(scalar, extent(columns)?, extent(rows)?))
        })
    }
}

impl Values {
    /// Reads to the end of the line.
    pub fn parse(words: &mut Words<'_>, of: Type, offset: u32, layout: Layout) -> Result<Self> {
        let Type(scalar, columns, rows) = of;
        let mut bits = vec![words.bits(scalar)?];
        while words.peek().is_some() {
            bits.push(words.bits(scalar)?);
        }
        if !bits.len().is_multiple_of(columns * rows) {
            let (count, each) = (bits.len(), columns * rows);
            return Err(Failure::new(format!("{count} values, but each element takes {each}")));
        }
        let least_stride = if layout == Layout::Std140 { 16 } else { 0 };
        let column_stride = (scalar.size() * rows.next_power_of_two()).max(least_stride);
        Ok(Self { scalar, rows, offset: offset as usize, column_stride, bits })
    }

    /// Each value's offset, component and bits.
    pub fn placed(&self) -> impl DoubleEndedIterator<Item = (usize, usize, u64)> {
        self.bits.iter().enumerate().map(|(index, &bits)| {
            let (column, row) = (index / self.rows, index % self.rows);
            (self.offset + column * self.column_stride + row * self.scalar.size(), row, bits)
        })
    }

    /// The scalars or columns, one after another.
    pub fn vectors(&self) -> impl Iterator<Item = &[u64]> + Clone {
        self.bits.chunks(self.rows)
    }

    /// In whole words, as a driver binds them.
    pub fn end(&self) -> usize {
        let last = self.placed().next_back();
        last.map_or(0, |(offset, ..)| (offset + self.scalar.size()).next_multiple_of(4))
    }

    /// The buffer must reach to [`end`](Self::end).
    pub fn write(&self, buffer: &mut [u8]) {
        let size = self.scalar.size();
        for (offset, _, bits) in self.placed() {
            buffer[offset..offset + size].copy_from_slice(&bits.to_le_bytes()[..size]);
        }
    }

    pub fn read(&self, buffer: &[u8], offset: usize) -> Option<u64> {
        let bytes = buffer.get(offset..offset + self.scalar.size())?;
        Some(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Comparison {
    /// The found value may compare with the given one in these ways.
    Ordered(&'static [Ordering]),
    Different,
    Near,
}

impl Comparison {
    const NAMES: [(&str, Self); 7] = [
        ("==", Self::Ordered(&[Ordering::Equal])),
        ("~=", Self::Near),
        ("!=", Self::Different),
        ("<", Self::Ordered(&[Ordering::Less])),
        ("<=", Self::Ordered(&[Ordering::Less, Ordering::Equal])),
        (">", Self::Ordered(&[Ordering::Greater])),
        (">=", Self::Ordered(&[Ordering::Greater, Ordering::Equal])),
    ];

    pub fn parse(words: &mut Words<'_>) -> Result<Self> {
        words.one_of("a comparison such as `==`", &Self::NAMES)
    }

    pub fn holds(self, found: Number, given: Number, tolerance: Tolerance) -> bool {
        match (self, found, given) {
            (Self::Ordered(ways), ..) => {
                found.partial_cmp(&given).is_some_and(|it| ways.contains(&it))
            }
            (Self::Different, ..) => found != given,
            (Self::Near, Number::Real(found), Number::Real(given)) => {
                tolerance.allows(found, given)
            }
            (Self::Near, ..) => found == given,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Tolerance {
    Absolute(f64),
    Percent(f64),
}

impl Default for Tolerance {
    fn default() -> Self {
        Self::Absolute(0.01)
    }
}

impl Tolerance {
    pub fn parse(words: &mut Words<'_>) -> Result<Self> {
        words.read("a tolerance", |word| match word.strip_suffix('%') {
            Some(percent) => percent.parse().ok().map(Self::Percent),
            None => word.parse().ok().map(Self::Absolute),
        })
    }

    pub fn allows(self, found: f64, expected: f64) -> bool {
        let most = match self {
            Self::Absolute(most) => most,
            Self::Percent(percent) => (expected * percent / 100.0).abs(),
        };
        found == expected || (found - expected).abs() <= most
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offsets(line: &str, layout: Layout) -> Vec<usize> {
        let mut words = Words::new(line);
        let of = Type::parse(&mut words).unwrap();
        Values::parse(&mut words, of, 0, layout).unwrap().placed().map(|(at, ..)| at).collect()
    }

    #[test]
    fn arrays_and_columns_follow_the_layout() {
        assert_eq!(offsets("float 1 2", Layout::Std140), [0, 16]);
        assert_eq!(offsets("float 1 2", Layout::Std430), [0, 4]);
        assert_eq!(offsets("mat2 1 2 3 4", Layout::Std140), [0, 4, 16, 20]);
        assert_eq!(offsets("ivec3 1 2 3 4 5 6", Layout::Std430), [0, 4, 8, 16, 20, 24]);
        assert_eq!(offsets("dmat2x3 1 2 3 4 5 6", Layout::Std140), [0, 8, 16, 32, 40, 48]);
    }

    #[test]
    fn integers_must_fit() {
        assert_eq!(Scalar::Int.parse("-1"), Some(0xffff_ffff));
        assert_eq!(Scalar::Uint.parse("4294967296"), None);
        assert_eq!(Scalar::Uint64.parse("18446744073709551615"), Some(u64::MAX));
        assert_eq!(Scalar::Float.parse("0x7f800000"), Some(f32::INFINITY.to_bits().into()));
    }
}
