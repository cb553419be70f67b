//! GLSL's types. One fits in two words, and equal types compare equal.

use super::check::narrow::NarrowKinds;
use super::language::Feature;
use super::names::Name;
use super::qualifiers::Qualifiers;
use super::token::Position;
use crate::error::{Result, at_most};
use crate::front::shared::types::MAX_DEPTH;
use crate::interface::Shape;
use crate::ir::{Number, Sign, Type};
use crate::storage::{Arena, List, index_type};

const MAX_COMPOSITES: usize = 1 << 14;

index_type! {
    pub ArrayId
}

index_type! {
    pub StructId
}

/// In the order of the implicit conversions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Base {
    Bool,
    Int8,
    Uint8,
    Int16,
    Uint16,
    Int,
    Uint,
    Int64,
    Uint64,
    Float16,
    Float,
    Double,
}

impl Base {
    pub const fn width(self) -> Type {
        match self {
            Self::Bool => Type::Bool,
            Self::Int8 | Self::Uint8 => Type::B8,
            Self::Int16 | Self::Uint16 | Self::Float16 => Type::B16,
            Self::Int | Self::Uint | Self::Float => Type::B32,
            Self::Int64 | Self::Uint64 | Self::Double => Type::B64,
        }
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::Float16 | Self::Float | Self::Double)
    }

    pub const fn is_integer(self) -> bool {
        !self.is_float() && !matches!(self, Self::Bool)
    }

    pub const fn sign(self) -> Sign {
        if matches!(self, Self::Int8 | Self::Int16 | Self::Int | Self::Int64) {
            Sign::Signed
        } else {
            Sign::Unsigned
        }
    }

    /// What a shader needs to compute with a narrow one.
    pub const fn arithmetic(self) -> Option<Feature> {
        match self {
            _ if !self.width().is_narrow() => None,
            Self::Int8 | Self::Uint8 => Some(Feature::Int8),
            Self::Float16 => Some(Feature::Float16),
            _ => Some(Feature::Int16),
        }
    }

    pub fn number(self) -> Number {
        match self.is_float() {
            true => Number::float(self.width()),
            false => Number::integer(self.width(), self.sign()),
        }
    }
}

/// A scalar, a vector or a matrix. A vector is one column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Numeric {
    pub base: Base,
    pub rows: u8,
    pub columns: u8,
}

impl Numeric {
    pub const fn scalars(self) -> u32 {
        (self.rows * self.columns) as u32
    }

    pub const fn is_scalar(self) -> bool {
        self.scalars() == 1
    }

    pub const fn is_matrix(self) -> bool {
        self.columns > 1
    }

    pub const fn with_base(self, base: Base) -> Ty {
        Ty::Numeric(Self { base, ..self })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum OpaqueClass {
    /// `sampler2D` and its kin.
    Combined,
    /// Vulkan's `texture2D` and its kin.
    Texture,
    /// Vulkan's `sampler` and `samplerShadow`.
    Sampler,
    Image,
    Subpass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Opaque {
    pub class: OpaqueClass,
    /// That of a texel's components.
    pub base: Base,
    pub shape: Shape,
    pub shadow: bool,
    /// `samplerExternalOES` is sampled as a `sampler2D`, but is a type of its own.
    pub is_external: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ty {
    Void,
    Numeric(Numeric),
    Opaque(Opaque),
    AtomicCounter,
    Array(ArrayId),
    Struct(StructId),
    /// That of something faulty, which has been reported. It causes no further errors.
    Faulty,
}

impl Ty {
    pub const BOOL: Self = Self::vector(Base::Bool, 1);
    pub const INT: Self = Self::vector(Base::Int, 1);
    pub const UINT: Self = Self::vector(Base::Uint, 1);
    pub const FLOAT: Self = Self::vector(Base::Float, 1);
    /// `ivec2[4]`
    pub const FOUR_OFFSETS: Self = Self::Array(ArrayId::new(0));

    /// A scalar, if it has one component.
    pub const fn vector(base: Base, rows: u8) -> Self {
        Self::matrix(base, 1, rows)
    }

    pub const fn matrix(base: Base, columns: u8, rows: u8) -> Self {
        Self::Numeric(Numeric { base, rows, columns })
    }

    pub const fn numeric(self) -> Option<Numeric> {
        if let Self::Numeric(numeric) = self { Some(numeric) } else { None }
    }

    pub const fn is_image(self) -> bool {
        matches!(self, Self::Opaque(Opaque { class: OpaqueClass::Image, .. }))
    }
}

/// What a type has somewhere inside it.
#[derive(Clone, Copy, Default)]
pub struct Contents {
    /// The count saturates.
    pub scalars: u32,
    /// How many samplers and images it has, if each array counts as one.
    pub opaques: u32,
    pub depth: u8,
    pub has_array: bool,
    pub has_unsized: bool,
    pub has_struct: bool,
    pub has_sampler: bool,
    pub has_image: bool,
    pub has_counter: bool,
    pub has_bool: bool,
    pub has_number: bool,
    /// An integer or a double, which cannot be interpolated.
    pub has_flat: bool,
    pub has_wide: bool,
    pub narrow: NarrowKinds,
}

impl Contents {
    pub fn has_opaque(&self) -> bool {
        self.opaques > 0 || self.has_counter
    }

    fn add(&mut self, part: Self) {
        self.scalars = self.scalars.saturating_add(part.scalars);
        self.opaques = self.opaques.saturating_add(part.opaques);
        self.depth = self.depth.max(part.depth + 1);
        self.has_array |= part.has_array;
        self.has_unsized |= part.has_unsized;
        self.has_struct |= part.has_struct;
        self.has_sampler |= part.has_sampler;
        self.has_image |= part.has_image;
        self.has_counter |= part.has_counter;
        self.has_bool |= part.has_bool;
        self.has_number |= part.has_number;
        self.has_flat |= part.has_flat;
        self.has_wide |= part.has_wide;
        self.narrow.add(part.narrow);
    }
}

#[derive(Clone, Copy)]
pub struct Array {
    pub element: Ty,
    /// 0 if it is not known.
    pub length: u32,
    contents: Contents,
}

#[derive(Clone, Copy)]
pub struct Struct {
    pub name: Option<Name>,
    pub is_block: bool,
    pub first_field: u32,
    pub fields: u32,
    contents: Contents,
}

#[derive(Clone, Copy)]
pub struct Field {
    pub name: Name,
    pub at: Position,
    pub ty: Ty,
    pub qualifiers: Qualifiers,
    /// One more than the highest constant index, for an array with no length.
    pub reach: u32,
    /// How many scalars the fields before it have.
    pub offset: u32,
}

pub struct Types<'f> {
    pub arrays: List<'f, Array>,
    pub structs: List<'f, Struct>,
    pub fields: List<'f, Field>,
    /// The arrays, in the order of their elements and lengths.
    sorted: List<'f, ArrayId>,
}

impl<'f> Types<'f> {
    pub fn new(arena: Arena<'f>) -> Result<Self> {
        let (arrays, structs, fields) = (List::new(arena), List::new(arena), List::new(arena));
        let mut types = Self { arrays, structs, fields, sorted: List::new(arena) };
        types.array_of(Ty::vector(Base::Int, 2), 4)?;
        Ok(types)
    }

    pub fn contents(&self, ty: Ty) -> Contents {
        let none = Contents::default();
        match ty {
            Ty::Numeric(numeric @ Numeric { base, .. }) => Contents {
                scalars: numeric.scalars(),
                has_bool: base == Base::Bool,
                has_number: true,
                has_flat: !matches!(base, Base::Float16 | Base::Float),
                narrow: NarrowKinds::of(base),
                has_wide: base.width() == Type::B64,
                ..none
            },
            Ty::Opaque(Opaque { class, .. }) => {
                let scalars = if class == OpaqueClass::Combined { 4 } else { 2 };
                let has_image = class == OpaqueClass::Image;
                Contents { scalars, opaques: 1, has_sampler: !has_image, has_image, ..none }
            }
            Ty::AtomicCounter => Contents { scalars: 1, has_counter: true, ..none },
            Ty::Array(id) => self.arrays[id].contents,
            Ty::Struct(id) => self.structs[id].contents,
            Ty::Void | Ty::Faulty => none,
        }
    }

    #[inline]
    pub fn scalars(&self, ty: Ty) -> u32 {
        ty.numeric().map_or_else(|| self.contents(ty).scalars, Numeric::scalars)
    }

    fn check_room(&self, contents: Contents) -> Result<()> {
        // A matrix is two more levels to the shared types.
        const DEEPEST: u32 = MAX_DEPTH as u32 - 4;
        at_most!(u32::from(contents.depth), "levels of nested types", DEEPEST)?;
        let count = (self.arrays.len() + self.structs.len()) as u32;
        at_most!(count, "array and struct types", MAX_COMPOSITES as u32)
    }

    pub fn array_of(&mut self, element: Ty, length: u32) -> Result<Ty> {
        if element == Ty::Faulty {
            return Ok(element);
        }
        let key = |&id: &ArrayId| (self.arrays[id].element, self.arrays[id].length);
        let rank = match self.sorted.binary_search_by_key(&(element, length), key) {
            Ok(rank) => return Ok(Ty::Array(self.sorted[rank])),
            Err(rank) => rank,
        };
        let contents = self.array_contents(element, length);
        self.check_room(contents)?;
        let id = ArrayId::new(self.arrays.len());
        self.arrays.push(Array { element, length, contents })?;
        self.sorted.push(id)?;
        self.sorted.copy_within(rank..id.index(), rank + 1);
        self.sorted[rank] = id;
        Ok(Ty::Array(id))
    }

    pub fn structure(
        &mut self,
        name: Option<Name>,
        is_block: bool,
        fields: &[Field],
    ) -> Result<StructId> {
        let (first_field, id) = (self.fields.len() as u32, StructId::new(self.structs.len()));
        self.fields.extend_from_slice(fields)?;
        let (fields, contents) = (fields.len() as u32, Contents::default());
        self.structs.push(Struct { name, is_block, first_field, fields, contents })?;
        self.sum_up(id).map(|()| id)
    }

    /// Works out what a struct's fields amount to.
    pub fn sum_up(&mut self, id: StructId) -> Result<()> {
        let mut contents = Contents { has_struct: true, ..Contents::default() };
        for index in self.field_range(id) {
            self.fields[index].offset = contents.scalars;
            contents.add(self.contents(self.fields[index].ty));
        }
        self.structs[id].contents = contents;
        self.check_room(contents)
    }

    pub fn field_range(&self, id: StructId) -> core::ops::Range<usize> {
        let Struct { first_field, fields, .. } = self.structs[id];
        first_field as usize..(first_field + fields) as usize
    }

    pub fn fields_of(&self, id: StructId) -> &[Field] {
        &self.fields[self.field_range(id)]
    }

    pub fn array(&self, ty: Ty) -> Option<Array> {
        if let Ty::Array(id) = ty { Some(self.arrays[id]) } else { None }
    }

    pub fn is_unsized(&self, ty: Ty) -> bool {
        self.array(ty).is_some_and(|array| array.length == 0)
    }

    /// The arrays that a type consists of, outermost first.
    pub fn dimensions(&self, ty: Ty) -> impl Iterator<Item = Array> {
        core::iter::successors(self.array(ty), |outer| self.array(outer.element))
    }

    /// What is left when all arrays are taken off.
    pub fn innermost(&self, ty: Ty) -> Ty {
        self.dimensions(ty).last().map_or(ty, |array| array.element)
    }

    /// Whether it is a block, or an array of them.
    pub fn is_block(&self, ty: Ty) -> bool {
        matches!(self.innermost(ty), Ty::Struct(id) if self.structs[id].is_block)
    }

    /// Works out again what arrays amount to, after their struct has changed.
    pub fn sum_up_arrays(&mut self, ty: Ty) {
        for depth in (0..self.dimensions(ty).count()).rev() {
            let outer = self.dimensions(ty).take(depth).last().map_or(ty, |array| array.element);
            if let Ty::Array(id) = outer {
                self.arrays[id].contents =
                    self.array_contents(self.arrays[id].element, self.arrays[id].length);
            }
        }
    }

    fn array_contents(&self, element: Ty, length: u32) -> Contents {
        let mut contents =
            Contents { has_array: true, has_unsized: length == 0, ..Contents::default() };
        contents.add(self.contents(element));
        Contents { scalars: contents.scalars.saturating_mul(length), ..contents }
    }

    /// What an index selects, and how many of those there are.
    pub fn indexed(&self, ty: Ty) -> Option<(Ty, u32)> {
        match ty {
            Ty::Array(id) => Some((self.arrays[id].element, self.arrays[id].length)),
            Ty::Numeric(Numeric { base, rows, columns: columns @ 2.. }) => {
                Some((Ty::vector(base, rows), columns.into()))
            }
            Ty::Numeric(Numeric { base, rows: rows @ 2.., .. }) => {
                Some((Ty::vector(base, 1), rows.into()))
            }
            _ => None,
        }
    }

    /// How many fields, elements, columns or components it has.
    pub fn parts(&self, ty: Ty) -> u32 {
        match ty {
            Ty::Struct(id) => self.structs[id].fields,
            _ => self.indexed(ty).map_or(0, |(_, length)| length),
        }
    }

    /// The type of one of those, which is faulty if there is none.
    pub fn part(&self, ty: Ty, index: u32) -> Ty {
        match ty {
            Ty::Struct(id) => self.fields_of(id).get(index as usize).map(|field| field.ty),
            _ => self.indexed(ty).map(|(element, _)| element),
        }
        .unwrap_or(Ty::Faulty)
    }
}
