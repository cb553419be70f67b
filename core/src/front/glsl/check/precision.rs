//! Precision qualifiers. Every number here has full precision, so they are only checked.

use crate::error::{Result, malformed};
use crate::front::glsl::faults::Note;
use crate::front::glsl::qualifiers::Precision;
use crate::front::glsl::reader::Reader;
use crate::front::glsl::types::{Base, Opaque, OpaqueClass, Ty};
use crate::interface::{Dimension, Stage};

impl Reader<'_, '_, '_> {
    /// The type whose default precision holds for another, if that has a precision at all.
    fn precision_kind(&self, ty: Ty) -> Option<Ty> {
        match self.types.innermost(ty) {
            Ty::Numeric(numeric) if numeric.base == Base::Float => Some(Ty::FLOAT),
            Ty::Numeric(numeric) if numeric.base.is_integer() => Some(Ty::INT),
            Ty::Numeric(_) | Ty::Struct(_) | Ty::Void => None,
            other => Some(other),
        }
    }

    fn starts_with_default(&self, kind: Ty) -> bool {
        match kind {
            Ty::FLOAT => self.language().stage != Stage::Fragment,
            Ty::Opaque(Opaque { class: OpaqueClass::Image, .. }) => false,
            Ty::Opaque(Opaque { base, shape, shadow, .. }) => {
                let is_plain = !shadow && !shape.arrayed && !shape.multisampled;
                is_plain
                    && base == Base::Float
                    && matches!(shape.dimension, Dimension::D2 | Dimension::Cube)
            }
            _ => true,
        }
    }

    pub fn check_precision(&mut self, ty: Ty, given: Option<Precision>) {
        let fault = match (given, self.precision_kind(ty)) {
            (Some(_), None) => malformed!("this type has no precision"),
            (Some(Precision::Low | Precision::Medium), Some(Ty::AtomicCounter)) => {
                malformed!("an atomic counter is always `highp`")
            }
            (None, Some(kind))
                if self.language().is_es()
                    && !self.starts_with_default(kind)
                    && !self.symbols.has_default_precision(kind) =>
            {
                malformed!("it needs a precision, since its type has no default here")
            }
            _ => return,
        };
        let failure = self.noted(fault, Note::Found(ty));
        self.report(failure);
    }

    pub fn set_default_precision(&mut self, ty: Ty, precision: Precision) -> Result<()> {
        if self.precision_kind(ty) == Some(ty) {
            self.check_precision(ty, Some(precision));
            return self.symbols.give_default_precision(ty);
        }
        self.report(malformed!("only `float`, `int` and opaque types have a default precision"));
        Ok(())
    }
}
