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

    /// What holds for a type that has no qualifier.
    pub fn default_precision_of(&self, ty: Ty) -> Option<Precision> {
        let kind = self.precision_kind(ty)?;
        self.symbols.default_precision(kind).or(match (kind, self.language().stage) {
            (Ty::FLOAT, Stage::Fragment) => None,
            (Ty::INT, Stage::Fragment) => Some(Precision::Medium),
            (Ty::Opaque(Opaque { class, base, shape, shadow, .. }), _) => {
                let is_plain = !shadow && !shape.arrayed && !shape.multisampled;
                let is_common = matches!(shape.dimension, Dimension::D2 | Dimension::Cube);
                (is_plain && is_common && base == Base::Float && class != OpaqueClass::Image)
                    .then_some(Precision::Low)
            }
            _ => Some(Precision::High),
        })
    }

    pub fn check_precision(&mut self, ty: Ty, given: Option<Precision>) {
        let fault = match (given, self.precision_kind(ty)) {
            (Some(_), None) => malformed!("this type has no precision"),
            (Some(Precision::Low | Precision::Medium), Some(Ty::AtomicCounter)) => {
                malformed!("an atomic counter is always `highp`")
            }
            (None, Some(_))
                if self.language().is_es() && self.default_precision_of(ty).is_none() =>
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
            return self.symbols.set_default_precision(ty, precision);
        }
        self.report(malformed!("only `float`, `int` and opaque types have a default precision"));
        Ok(())
    }
}
