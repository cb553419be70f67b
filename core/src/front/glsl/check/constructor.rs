//! Constructors.

use super::operand::Operand;
use crate::error::{Failure, Result, at_most, malformed, require};
use crate::front::glsl::code::Op;
use crate::front::glsl::faults::Note;
use crate::front::glsl::language::Feature;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::ty::{Base, Opaque, OpaqueClass, Ty};
use crate::front::glsl::types::Holds;

const MISFIT: Failure = malformed!("the constructor does not take such arguments");
const TOO_FEW: Failure = malformed!("there are too few values for this type");
const TOO_MANY: Failure = malformed!("there are too many values for this type");
const UVEC2: Ty = Ty::vector(Base::Uint, 2);
const UINT64: Ty = Ty::vector(Base::Uint64, 1);

impl Reader<'_, '_, '_> {
    /// The arguments are the operands from `first` on. A list gives one for each part of its type.
    pub fn construct(&mut self, mut ty: Ty, first: usize, is_list: bool) -> Result<()> {
        let count = (self.operands.len() - first) as u32;
        at_most!(count, "values in a constructor", u16::MAX as u32)?;
        let found = self.operands.get(first).ok_or(TOO_FEW)?.ty;
        if count > 1 || !ty.is_numeric() {
            self.check_arithmetic(ty)?;
        }
        let mut is_constant = self.operands[first..].iter().all(|it| it.is_constant);
        if ty.is_array() {
            self.require_version(120, 300)?;
            ty = self.fill_in_lengths(ty, count, found)?;
        }
        if ty.is_composite() || ty.is_numeric() && is_list {
            self.check_parts(ty, first)?;
            let holds = self.types.holds(ty);
            let may_hold_handles = self.has(Feature::Bindless) && !holds.has(Holds::COUNTER);
            require(!holds.has(Holds::OPAQUE) || may_hold_handles, MISFIT)?;
        } else if ty.is_numeric() && !found.is_opaque() {
            self.check_components(ty, first)?;
        } else if self.converts_opaque(ty) {
            is_constant = false;
        } else {
            return self.refuse_arguments();
        }
        self.give(Op::Construct(ty, count as u16), ty, is_constant)
    }

    #[cold]
    fn refuse_arguments(&self) -> Result<()> {
        Err(self.noted(MISFIT, Note::Arguments(None)))
    }

    /// An array type with the lengths that it leaves open, from a count and an element's type.
    pub fn fill_in_lengths(&mut self, mut ty: Ty, mut count: u32, mut element: Ty) -> Result<Ty> {
        let first = self.lengths.len();
        while ty.is_array() {
            let length = self.types[ty].length;
            self.lengths.push(if length == 0 { count } else { length })?;
            ty = self.types[ty].element;
            (count, element) = match element.is_array() {
                true => (self.types[element].length, self.types[element].element),
                false => (0, element),
            };
        }
        self.with_lengths(ty, first)
    }

    /// The array of the lengths from `first` on, which it takes.
    pub fn with_lengths(&mut self, mut ty: Ty, first: usize) -> Result<Ty> {
        while self.lengths.len() > first {
            let length = self.lengths.pop().unwrap_or(0);
            ty = self.types.array_of(ty, length)?;
        }
        Ok(ty)
    }

    fn check_parts(&mut self, ty: Ty, first: usize) -> Result<()> {
        let (count, parts) = ((self.operands.len() - first) as u32, self.types.parts(ty));
        if count != parts {
            return self.refuse(if count < parts { TOO_FEW } else { TOO_MANY }, ty);
        }
        (0..count).try_for_each(|index| {
            let Operand { ty: found, at, .. } = self.operands[first + index as usize];
            self.blame(at, None);
            self.check_converts(found, self.types.part(ty, index))
        })
    }

    fn check_components(&self, wanted: Ty, first: usize) -> Result<()> {
        let (arguments, mut given) = (&self.operands[first..], 0);
        for &Operand { ty, .. } in arguments {
            if !ty.is_numeric() {
                return self.refuse_arguments();
            }
            if wanted.is_matrix() && ty.is_matrix() {
                self.require_version(120, 100)?;
                return require(
                    arguments.len() == 1,
                    malformed!("a matrix is made from a matrix alone"),
                );
            }
            require(given < wanted.scalars(), TOO_MANY)?;
            given += ty.scalars();
        }
        require(given >= wanted.scalars() || given == 1, TOO_FEW)
    }

    /// A texture with a sampler, or a bindless handle either way.
    fn converts_opaque(&self, ty: Ty) -> bool {
        match (ty.opaque(), &self.argument_types[..]) {
            (Some(made), &[texture, sampler]) => {
                made.class == OpaqueClass::Combined
                    && texture
                        == Ty::of_opaque(Opaque {
                            class: OpaqueClass::Texture,
                            shadow: false,
                            ..made
                        })
                    && sampler.is_of(OpaqueClass::Sampler)
            }
            _ if !self.has(Feature::Bindless) => false,
            (Some(_), &[from]) => matches!(from, UVEC2 | UINT64) || from == ty,
            (None, &[from]) => from.is_opaque() && matches!(ty, UVEC2 | UINT64),
            _ => false,
        }
    }
}
