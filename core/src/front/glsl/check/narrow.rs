//! The storage extensions only let numbers of 8 and 16 bits be kept in blocks, copied and converted.
//! Anything else needs the arithmetic extension for their kind.

use crate::error::Result;
use crate::front::glsl::language::Feature;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::ty::Ty;
use crate::front::glsl::types::Holds;

const ARITHMETIC: [(Holds, Feature); 3] =
    [(Holds::INT8, Feature::Int8), (Holds::INT16, Feature::Int16), (Holds::HALF, Feature::Float16)];

impl Reader<'_, '_, '_> {
    /// Fails if a type holds narrow numbers that the shader may only store.
    #[inline(always)]
    pub fn check_arithmetic(&self, ty: Ty) -> Result<()> {
        match cfg!(feature = "narrow-types") && self.types.has(ty, Holds::NARROW) {
            true => self.require_arithmetic(ty),
            false => Ok(()),
        }
    }

    #[inline(never)]
    fn require_arithmetic(&self, ty: Ty) -> Result<()> {
        let mut needed = ARITHMETIC.iter().filter(|kind| self.types.has(ty, kind.0));
        needed.try_for_each(|kind| self.require_feature(kind.1))
    }
}
