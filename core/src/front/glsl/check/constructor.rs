//! Constructors.

use super::operand::Operand;
use crate::error::{Failure, Result, at_most, malformed, require};
use crate::front::glsl::code::Op;
use crate::front::glsl::faults::Note;
use crate::front::glsl::language::Feature;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::types::{Base, Numeric, Opaque, OpaqueClass, Ty};

const MISFIT: Failure = malformed!("the constructor does not take such arguments");
const TOO_FEW: Failure = malformed!("there are too few values for this type");
const TOO_MANY: Failure = malformed!("there are too many values for this type");
const HANDLES: [Ty; 2] = [Ty::vector(Base::Uint, 2), Ty::vector(Base::Uint64, 1)];

impl Reader<'_, '_, '_> {
    /// The arguments are the operands from `first` on. A list gives one for each part of its type.
    pub fn construct(
        &mut self,
        mut ty: Ty,
        first: usize,
        is_list: bool,
        whole: Operand,
    ) -> Result<Operand> {
        let count = self.operands.len() - first;
        at_most!(count as u32, "values in a constructor", u16::MAX as u32)?;
        require(count > 0, TOO_FEW)?;
        if count > 1 || ty.numeric().is_none() {
            self.check_arithmetic(ty)?;
        }
        let mut folds = true;
        match (ty, self.operands[first].ty) {
            (Ty::Array(_), found) => {
                self.require_version(120, 300)?;
                ty = self.fill_in_lengths(ty, count as u32, found)?;
                self.check_parts(ty, first)?;
            }
            (Ty::Struct(_), _) => self.check_parts(ty, first)?,
            (Ty::Numeric(_), _) if is_list => self.check_parts(ty, first)?,
            (Ty::Numeric(_), Ty::Opaque(_)) | (Ty::Opaque(_), _) => {
                folds = false;
                self.check_opaque(ty)?;
            }
            (Ty::Numeric(numeric), _) => self.check_components(numeric, first)?,
            _ => return Err(self.noted(MISFIT, Note::Arguments)),
        }
        let contents = self.types.contents(ty);
        let may_hold_opaque = matches!(ty, Ty::Opaque(_)) || self.has(Feature::Bindless);
        require(!contents.has_opaque() || may_hold_opaque && !contents.has_counter, MISFIT)?;
        self.push(Op::Construct(ty, count as u16))?;
        Ok(whole.result(ty, folds && self.operands[first..].iter().all(|it| it.is_constant)))
    }

    /// An array type with the lengths that it leaves open, from a count and an element's type.
    pub fn fill_in_lengths(&mut self, ty: Ty, count: u32, element: Ty) -> Result<Ty> {
        if !self.types.contents(ty).has_unsized {
            return Ok(ty);
        }
        let first = self.lengths.len();
        let mut given =
            [count].into_iter().chain(self.types.dimensions(element).map(|it| it.length));
        for array in self.types.dimensions(ty) {
            let given = given.next().unwrap_or(0);
            self.lengths.push(if array.length == 0 { given } else { array.length })?;
        }
        drop(given);
        self.with_lengths(self.types.innermost(ty), first)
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
            return Err(self.noted(if count < parts { TOO_FEW } else { TOO_MANY }, Note::Found(ty)));
        }
        (0..count).try_for_each(|index| {
            let value = self.operands[first + index as usize];
            self.blame(value.at, None);
            self.check_converts(value.ty, self.types.part(ty, index))
        })
    }

    fn check_components(&mut self, wanted: Numeric, first: usize) -> Result<()> {
        let is_alone = self.operands.len() - first == 1;
        let mut given = 0;
        for index in first..self.operands.len() {
            let Some(argument) = self.operands[index].ty.numeric() else {
                return Err(self.noted(MISFIT, Note::Arguments));
            };
            if wanted.is_matrix() && argument.is_matrix() {
                self.require_version(120, 100)?;
                return require(is_alone, malformed!("a matrix is made from a matrix alone"));
            }
            require(given < wanted.scalars(), TOO_MANY)?;
            given += argument.scalars();
        }
        require(given >= wanted.scalars() || given == 1, TOO_FEW)
    }

    /// A texture with a sampler, or a bindless handle either way.
    fn check_opaque(&mut self, ty: Ty) -> Result<()> {
        let is_handle = |ty| self.has(Feature::Bindless) && HANDLES.contains(&ty);
        let fits = match (ty, &self.argument_types[..]) {
            (Ty::Opaque(made), &[Ty::Opaque(texture), Ty::Opaque(sampler)]) => {
                made.class == OpaqueClass::Combined
                    && texture == Opaque { class: OpaqueClass::Texture, shadow: false, ..made }
                    && sampler.class == OpaqueClass::Sampler
            }
            (Ty::Opaque(_), &[from]) => {
                is_handle(from) || from == ty && self.has(Feature::Bindless)
            }
            (_, [Ty::Opaque(_)]) => is_handle(ty),
            _ => false,
        };
        if fits { Ok(()) } else { Err(self.noted(MISFIT, Note::Arguments)) }
    }
}
