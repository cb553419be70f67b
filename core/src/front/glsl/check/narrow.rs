//! The storage extensions only let numbers of 8 and 16 bits be kept in blocks, copied and converted.
//! Anything else needs the arithmetic extension for their kind.

use crate::error::Result;
use crate::front::glsl::language::Feature;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::types::{Base, Ty};

/// Some of the kinds of narrow number.
#[derive(Clone, Copy, Default)]
pub struct NarrowKinds(u8);

const ARITHMETIC: [Feature; 3] = [Feature::Int8, Feature::Int16, Feature::Float16];

impl NarrowKinds {
    pub fn of(base: Base) -> Self {
        let kind = ARITHMETIC.iter().position(|&feature| Some(feature) == base.arithmetic());
        Self(kind.map_or(0, |kind| 1 << kind))
    }

    pub fn is_empty(self) -> bool {
        !cfg!(feature = "narrow-types") || self.0 == 0
    }

    pub fn add(&mut self, others: Self) {
        self.0 |= others.0;
    }
}

impl Reader<'_, '_, '_> {
    /// Fails if a type holds narrow numbers that the shader may only store.
    #[inline]
    pub fn check_arithmetic(&self, ty: Ty) -> Result<()> {
        let is_wide = ty.numeric().is_some_and(|it| !it.base.width().is_narrow());
        if !cfg!(feature = "narrow-types") || is_wide {
            return Ok(());
        }
        let NarrowKinds(kinds) = self.types.contents(ty).narrow;
        let mut needed = (0..).zip(ARITHMETIC).filter(|(kind, _)| kinds >> kind & 1 != 0);
        needed.try_for_each(|(_, feature)| self.require_feature(feature))
    }
}
