//! Types. A value is the list of its scalars, and a matrix lists its columns.

use std::fmt;
use std::rc::Rc;

use super::Generator;

/// Of an array's elements or a struct's field.
const MOST_SCALARS: usize = 16;

/// Each converts implicitly to those after it, but for `Bool`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Base {
    Bool,
    Int,
    Uint,
    Float,
    Double,
}

impl Base {
    pub fn is_float(self) -> bool {
        self >= Self::Float
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::Int | Self::Uint)
    }
}

#[derive(Clone, PartialEq, Eq)]
pub enum Type {
    Numeric { base: Base, columns: usize, rows: usize },
    Array(Rc<Type>, usize),
    Struct(Rc<Struct>),
}

#[derive(PartialEq, Eq)]
pub struct Struct {
    name: String,
    pub fields: Vec<(&'static str, Type)>,
}

impl Type {
    pub const BOOL: Self = Self::scalar(Base::Bool);
    pub const INT: Self = Self::scalar(Base::Int);

    pub const fn scalar(base: Base) -> Self {
        Self::vector(base, 1)
    }

    pub const fn vector(base: Base, rows: usize) -> Self {
        Self::Numeric { base, columns: 1, rows }
    }

    /// Only for a numeric type, as are `shape` and `with_base`.
    pub fn base(&self) -> Base {
        let Self::Numeric { base, .. } = *self else { unreachable!() };
        base
    }

    /// Columns and rows.
    pub fn shape(&self) -> (usize, usize) {
        let Self::Numeric { columns, rows, .. } = *self else { unreachable!() };
        (columns, rows)
    }

    pub fn with_base(&self, base: Base) -> Self {
        let (columns, rows) = self.shape();
        Self::Numeric { base, columns, rows }
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self, Self::Numeric { .. })
    }

    pub fn is_arithmetic(&self) -> bool {
        self.is_numeric() && self.base() != Base::Bool
    }

    pub fn is_matrix(&self) -> bool {
        matches!(self, Self::Numeric { columns: 2.., .. })
    }

    /// Fields, elements, columns or components.
    pub fn parts(&self) -> Vec<Self> {
        match *self {
            Self::Numeric { rows: 1, .. } => Vec::new(),
            Self::Numeric { base, columns: 1, rows } => vec![Self::scalar(base); rows],
            Self::Numeric { base, columns, rows } => vec![Self::vector(base, rows); columns],
            Self::Array(ref element, length) => vec![(**element).clone(); length],
            Self::Struct(ref it) => it.fields.iter().map(|field| field.1.clone()).collect(),
        }
    }

    pub fn scalars(&self) -> usize {
        match *self {
            Self::Numeric { columns, rows, .. } => columns * rows,
            _ => self.parts().iter().map(Self::scalars).sum(),
        }
    }

    /// The innermost element's type, and the lengths from the outermost on.
    pub fn dimensions(&self) -> (&Self, Vec<usize>) {
        let Self::Array(element, length) = self else { return (self, Vec::new()) };
        let (innermost, lengths) = element.dimensions();
        (innermost, [vec![*length], lengths].concat())
    }

    pub fn converts_to(&self, other: &Self) -> bool {
        let are_numbers = self.is_arithmetic() && other.is_arithmetic();
        self == other || are_numbers && self.shape() == other.shape() && self.base() < other.base()
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (innermost, lengths) = self.dimensions();
        match *innermost {
            Self::Numeric { base, columns, rows } => {
                let (name, letter) = match base {
                    Base::Bool => ("bool", "b"),
                    Base::Int => ("int", "i"),
                    Base::Uint => ("uint", "u"),
                    Base::Float => ("float", ""),
                    Base::Double => ("double", "d"),
                };
                match (columns, rows) {
                    (1, 1) => f.write_str(name),
                    (1, _) => write!(f, "{letter}vec{rows}"),
                    _ if columns == rows => write!(f, "{letter}mat{rows}"),
                    _ => write!(f, "{letter}mat{columns}x{rows}"),
                }
            }
            Self::Struct(ref it) => f.write_str(&it.name),
            Self::Array(..) => unreachable!(),
        }?;
        lengths.iter().try_for_each(|length| write!(f, "[{length}]"))
    }
}

impl Generator<'_, '_> {
    pub fn any_base(&mut self) -> Base {
        use Base::{Bool, Double, Float, Int, Uint};
        self.pick(&[
            Int,
            Int,
            Int,
            Uint,
            Bool,
            Float,
            Float,
            if self.is_es { Uint } else { Double },
        ])
    }

    pub fn any_integer(&mut self) -> Base {
        self.pick(&[Base::Int, Base::Uint])
    }

    pub fn any_size(&mut self) -> usize {
        self.pick(&[2, 2, 3, 4])
    }

    pub fn numeric_type(&mut self) -> Type {
        let base = self.any_base();
        match self.below(5) {
            0 | 1 => Type::scalar(base),
            4 if base.is_float() => {
                Type::Numeric { base, columns: self.any_size(), rows: self.any_size() }
            }
            _ => Type::vector(base, self.any_size()),
        }
    }

    pub fn any_type(&mut self) -> Type {
        match self.below(8) {
            5 if !self.structs.is_empty() => Type::Struct(self.pick(&self.structs.clone())),
            6 | 7 => {
                let element = self.any_type();
                self.array_of(element)
            }
            _ => self.numeric_type(),
        }
    }

    /// Gives the element itself if that is big.
    pub fn array_of(&mut self, element: Type) -> Type {
        match (1 + self.below(5)).min(MOST_SCALARS / element.scalars()) {
            length @ 1.. if element.dimensions().1.len() < 3 => Type::Array(element.into(), length),
            _ => element,
        }
    }

    /// A type that converts implicitly to this one, and mostly the same.
    pub fn source_of(&mut self, ty: &Type) -> Type {
        if self.is_es || !ty.is_arithmetic() || !self.one_in(4) {
            return ty.clone();
        }
        let base = self.pick(&[Base::Int, Base::Uint, Base::Float]).min(ty.base());
        ty.with_base(if ty.is_matrix() { Base::Float } else { base })
    }

    /// Gives its declaration.
    pub fn new_struct(&mut self) -> String {
        let name = format!("S{}", self.structs.len());
        let (mut text, mut fields) = (format!("struct {name} {{"), Vec::new());
        for field in &["x", "a", "length"][..=self.below(3)] {
            let ty = Some(self.any_type()).filter(|ty| ty.scalars() <= MOST_SCALARS);
            let ty = ty.unwrap_or(Type::INT);
            let declarator = self.declarator(&ty);
            text += &format!(" {};", declarator(field));
            fields.push((*field, ty));
        }
        self.structs.push(Rc::new(Struct { name, fields }));
        text + " };\n"
    }

    /// Spells a type and a name, with some of the lengths after the name as constant expressions.
    pub fn declarator(&mut self, ty: &Type) -> impl Fn(&str) -> String + use<> {
        let (mut ty, mut lengths) = (ty.clone(), String::new());
        while let Type::Array(element, length) = ty.clone()
            && !self.one_in(3)
        {
            lengths += &format!("[{}]", self.constant_of(Base::Int, length as i64).argument());
            ty = (*element).clone();
        }
        move |name| format!("{ty} {name}{lengths}")
    }
}
