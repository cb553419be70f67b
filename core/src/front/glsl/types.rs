//! The arrays and structs that a shader has, and what any type holds.

use super::code::VariableId;
use super::compact::{flag_set, id_type};
use super::names::Name;
use super::qualifiers::Declarator;
use super::ty::{Base, OpaqueClass, Ty};
use crate::error::{Result, at_most};
use crate::front::shared::types::MAX_DEPTH;
use crate::storage::{Arena, List};

const MAX_COMPOSITES: usize = 1 << 14;

id_type! {
    /// A field's place among those of all structs.
    pub FieldId
}

flag_set! {
    /// What a type is, or has somewhere inside it.
    Holds(u16) {
        ARRAY,
        UNSIZED,
        STRUCT,
        BLOCK,
        SAMPLER,
        IMAGE,
        COUNTER,
        BOOL,
        NUMBER,
        /// An integer or a double, which cannot be interpolated.
        FLAT,
        WIDE,
        INT8,
        INT16,
        HALF,
    }
}

impl Holds {
    /// What can be a bindless handle.
    pub const HANDLE: Self = Self::SAMPLER.with(Self::IMAGE);
    pub const OPAQUE: Self = Self::HANDLE.with(Self::COUNTER);
    pub const NARROW: Self = Self::INT8.with(Self::INT16).with(Self::HALF);

    const fn of(base: Base) -> Self {
        Self::NUMBER.with(match base {
            Base::Bool => Self::FLAT.with(Self::BOOL),
            Base::Int8 | Base::Uint8 => Self::FLAT.with(Self::INT8),
            Base::Int16 | Base::Uint16 => Self::FLAT.with(Self::INT16),
            Base::Int | Base::Uint => Self::FLAT,
            Base::Int64 | Base::Uint64 | Base::Double => Self::FLAT.with(Self::WIDE),
            Base::Float16 => Self::HALF,
            Base::Float => Self::NONE,
        })
    }
}

/// An array or a struct.
#[derive(Clone, Copy)]
pub struct Composite {
    /// An array's.
    pub element: Ty,
    /// How many elements or fields it has. It is 0 if that is not known.
    pub length: u32,
    /// A struct's.
    pub name: Option<Name>,
    first_field: u32,
    /// The counts saturate.
    scalars: u32,
    handles: u32,
    holds: Holds,
    depth: u8,
}

#[derive(Clone, Copy)]
pub struct Field {
    pub declared: Declarator,
    /// One more than the highest constant index, for an array with no length.
    pub reach: u32,
    /// How many scalars the fields before it have.
    pub offset: u32,
    /// The variable of a block that has no instance name.
    pub block: Option<VariableId>,
}

pub struct Types<'f> {
    composites: List<'f, Composite>,
    pub fields: List<'f, Field>,
    /// The arrays, in the order of their elements and lengths.
    sorted: List<'f, Ty>,
}

impl core::ops::Index<Ty> for Types<'_> {
    type Output = Composite;

    #[inline]
    fn index(&self, ty: Ty) -> &Composite {
        &self.composites[ty.number()]
    }
}

impl<'f> Types<'f> {
    pub fn new(arena: Arena<'f>) -> Self {
        Self { composites: List::new(arena), fields: List::new(arena), sorted: List::new(arena) }
    }

    /// Makes [`Ty::FOUR_OFFSETS`] the first array. Until a shader has any array, nothing can be of that type.
    fn begin(&mut self) -> Result<()> {
        if self.composites.is_empty() {
            self.add(Ty::FOUR_OFFSETS, Ty::vector(Base::Int, 2), 4)?;
            self.sorted.push(Ty::FOUR_OFFSETS)?;
        }
        Ok(())
    }

    #[inline]
    pub fn holds(&self, ty: Ty) -> Holds {
        match ty {
            _ if ty.is_numeric() => Holds::of(ty.base()),
            _ if ty.is_composite() => self[ty].holds,
            _ if ty.is_image() => Holds::IMAGE,
            _ if ty.is_opaque() => Holds::SAMPLER,
            Ty::COUNTER => Holds::COUNTER,
            _ => Holds::NONE,
        }
    }

    /// Whether a type holds any of some things.
    #[inline]
    pub fn has(&self, ty: Ty, things: Holds) -> bool {
        self.holds(ty).has(things)
    }

    #[inline]
    pub fn scalars(&self, ty: Ty) -> u32 {
        match ty {
            _ if ty.is_numeric() => ty.scalars(),
            _ if ty.is_composite() => self[ty].scalars,
            _ if ty.is_of(OpaqueClass::Combined) => 4,
            _ if ty.is_opaque() => 2,
            _ => (ty == Ty::COUNTER).into(),
        }
    }

    /// How many samplers and images it has, if each array counts as one.
    pub fn handles(&self, ty: Ty) -> u32 {
        if ty.is_composite() { self[ty].handles } else { ty.is_opaque().into() }
    }

    pub fn array_of(&mut self, element: Ty, length: u32) -> Result<Ty> {
        if element == Ty::FAULTY {
            return Ok(element);
        }
        self.begin()?;
        let key = |&ty: &Ty| (self[ty].element, self[ty].length);
        let rank = match self.sorted.binary_search_by_key(&(element, length), key) {
            Ok(rank) => return Ok(self.sorted[rank]),
            Err(rank) => rank,
        };
        let (ty, end) = (Ty::array(self.composites.len()), self.sorted.len());
        self.add(ty, element, length)?;
        self.sorted.push(ty)?;
        self.sorted.copy_within(rank..end, rank + 1);
        self.sorted[rank] = ty;
        Ok(ty)
    }

    pub fn structure(
        &mut self,
        name: Option<Name>,
        is_block: bool,
        fields: &[Field],
    ) -> Result<Ty> {
        self.begin()?;
        let ty = Ty::structure(self.composites.len(), is_block);
        self.fields.extend_from_slice(fields)?;
        self.add(ty, Ty::FAULTY, fields.len() as u32)?;
        self.composites[ty.number()].name = name;
        Ok(ty)
    }

    /// A struct's fields are the latest.
    fn add(&mut self, ty: Ty, element: Ty, length: u32) -> Result<()> {
        // A matrix is two more levels to the shared types.
        const DEEPEST: u32 = MAX_DEPTH as u32 - 4;
        self.composites.push(Composite {
            element,
            length,
            name: None,
            first_field: (self.fields.len() as u32).wrapping_sub(length),
            scalars: 0,
            handles: 0,
            holds: Holds::NONE,
            depth: 0,
        })?;
        self.sum_up(ty);
        at_most!(self[ty].depth.into(), "levels of nested types", DEEPEST)?;
        at_most!(ty.number() as u32, "array and struct types", MAX_COMPOSITES as u32)
    }

    /// Works out what a composite's parts amount to.
    fn sum_up(&mut self, ty: Ty) {
        let (length, mut scalars, mut handles, mut depth) = (self[ty].length, 0u32, 0u32, 0);
        let (mut holds, parts, copies) = match ty.is_array() {
            true if length == 0 => (Holds::ARRAY | Holds::UNSIZED, 1, 0),
            true => (Holds::ARRAY, 1, length),
            false if ty.is_block() => (Holds::STRUCT | Holds::BLOCK, length, 1),
            false => (Holds::STRUCT, length, 1),
        };
        for index in 0..parts {
            if ty.is_struct() {
                let field = self.field_id(ty, index);
                self.fields[field].offset = scalars;
            }
            let part = self.part(ty, index);
            scalars = scalars.saturating_add(self.scalars(part));
            handles = handles.saturating_add(self.handles(part));
            holds |= self.holds(part);
            depth = depth.max(1 + if part.is_composite() { self[part].depth } else { 0 });
        }
        let whole = &mut self.composites[ty.number()];
        (whole.scalars, whole.handles) = (scalars.saturating_mul(copies), handles);
        (whole.holds, whole.depth) = (holds, depth);
    }

    /// Works out again what a struct and the arrays around it amount to, after its fields have changed.
    pub fn sum_up_again(&mut self, ty: Ty) {
        for depth in (0..=self.dimensions(ty)).rev() {
            let inner = (0..depth).fold(ty, |outer, _| self[outer].element);
            if inner.is_composite() {
                self.sum_up(inner);
            }
        }
    }

    #[inline]
    pub fn field_id(&self, ty: Ty, index: u32) -> FieldId {
        FieldId::new((self[ty].first_field + index) as usize)
    }

    /// The inverse of [`field_id`](Self::field_id).
    pub fn field_index(&self, ty: Ty, field: FieldId) -> u32 {
        (field.index() as u32).wrapping_sub(self[ty].first_field)
    }

    #[inline]
    pub fn field(&self, ty: Ty, index: u32) -> &Field {
        &self.fields[self.field_id(ty, index)]
    }

    pub fn fields_of(&self, ty: Ty) -> &[Field] {
        &self.fields[self[ty].first_field as usize..][..self[ty].length as usize]
    }

    pub fn is_unsized(&self, ty: Ty) -> bool {
        ty.is_array() && self[ty].length == 0
    }

    /// How many arrays a type consists of.
    pub fn dimensions(&self, mut ty: Ty) -> u32 {
        let mut count = 0;
        while ty.is_array() {
            (ty, count) = (self[ty].element, count + 1);
        }
        count
    }

    /// What is left when all arrays are taken off.
    #[inline]
    pub fn innermost(&self, mut ty: Ty) -> Ty {
        while ty.is_array() {
            ty = self[ty].element;
        }
        ty
    }

    /// Whether it is a block, or an array of them.
    pub fn is_block(&self, ty: Ty) -> bool {
        self.has(ty, Holds::BLOCK)
    }

    /// How many fields, elements, columns or components it has.
    pub fn parts(&self, ty: Ty) -> u32 {
        match ty {
            _ if ty.is_composite() => self[ty].length,
            _ if ty.is_matrix() => ty.columns(),
            _ if ty.is_scalar() => 0,
            _ => ty.rows(),
        }
    }

    /// The type of one of those, which is faulty if there is none.
    pub fn part(&self, ty: Ty, index: u32) -> Ty {
        match ty {
            _ if ty.is_struct() && index < self[ty].length => self.field(ty, index).declared.ty,
            _ if ty.is_composite() => self[ty].element,
            _ if ty.is_matrix() => Ty::vector(ty.base(), ty.rows()),
            _ if ty.rows() > 1 => ty.scalar(),
            _ => Ty::FAULTY,
        }
    }
}
