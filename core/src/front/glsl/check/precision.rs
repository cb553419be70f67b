//! Precision qualifiers. Every number here has full precision, so they are only checked.

use crate::error::{Result, malformed};
use crate::front::glsl::qualifiers::{Declarator, Words};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::ty::{Base, Opaque, OpaqueClass, Ty};
use crate::interface::{Dimension, Stage};

impl Reader<'_, '_, '_> {
    /// The type whose default precision holds for another, if that has a precision at all.
    fn precision_kind(&self, ty: Ty) -> Option<Ty> {
        match self.types.innermost(ty) {
            ty if ty.is_integer() => Some(Ty::INT),
            ty if ty.is_numeric() => (ty.base() == Base::Float).then_some(Ty::FLOAT),
            ty => (!ty.is_struct() && ty != Ty::VOID).then_some(ty),
        }
    }

    /// What holds for a type that has no qualifier.
    fn default_precision_of(&self, ty: Ty) -> Words {
        let Some(kind) = self.precision_kind(ty) else { return Words::NONE };
        self.symbols.default_precision(kind).unwrap_or_else(|| match (kind, self.stage()) {
            (Ty::FLOAT, Stage::Fragment) => Words::NONE,
            (Ty::INT, Stage::Fragment) => Words::MEDIUMP,
            _ if let Some(Opaque { class, base, shape, shadow, .. }) = kind.opaque() => {
                let is_plain = !shadow && !shape.arrayed && !shape.multisampled;
                let is_common = matches!(shape.dimension, Dimension::D2 | Dimension::Cube);
                Words::LOWP.when(
                    is_plain && is_common && base == Base::Float && class != OpaqueClass::Image,
                )
            }
            _ => Words::HIGHP,
        })
    }

    /// That in which two declarations of a function must agree, which they need only in ES.
    #[inline]
    pub fn compared_precision(&self, declared: &Declarator) -> Words {
        match declared.qualifiers.words & Words::PRECISION {
            _ if !self.is_es() => Words::NONE,
            Words::NONE => self.default_precision_of(declared.ty),
            given => given,
        }
    }

    #[inline]
    pub fn check_precision(&mut self, declared: &Declarator) {
        if declared.has(Words::PRECISION) || self.is_es() {
            self.check_precision_of(declared.ty, declared.qualifiers.words & Words::PRECISION);
        }
    }

    fn check_precision_of(&mut self, ty: Ty, given: Words) {
        let fault = match (given, self.precision_kind(ty)) {
            (Words::NONE, Some(_)) if self.default_precision_of(ty) == Words::NONE => {
                malformed!("it needs a precision, since its type has no default here")
            }
            (Words::NONE, _) => return,
            (_, None) => malformed!("this type has no precision"),
            (Words::LOWP | Words::MEDIUMP, Some(Ty::COUNTER)) => {
                malformed!("an atomic counter is always `highp`")
            }
            _ => return,
        };
        self.go_past(self.refuse(fault, ty));
    }

    pub fn set_default_precision(&mut self, ty: Ty, precision: Words) -> Result<()> {
        if self.precision_kind(ty) == Some(ty) {
            self.check_precision_of(ty, precision);
            return self.symbols.set_default_precision(ty, precision);
        }
        self.report(malformed!("only `float`, `int` and opaque types have a default precision"));
        Ok(())
    }
}
