//! Implicit conversions.

use super::operand::Operand;
use crate::error::{Result, malformed};
use crate::front::glsl::faults::Note;
use crate::front::glsl::language::{Feature, Language};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::types::{Base, Ty};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Conversion {
    None,
    /// From a float to a double, or from a narrow integer to an `int`.
    Promotion,
    IntegerToFloat,
    IntegerToDouble,
    /// Between integers. It is neither better nor worse than one from an integer to a float.
    Other,
}

impl Conversion {
    pub fn between_bases(from: Base, to: Base, language: &Language) -> Option<Self> {
        use Base::{Double, Float, Int, Int64, Uint, Uint64};
        let (conversion, exists) = match (from, to) {
            _ if from == to => return Some(Self::None),
            _ if from.width().is_narrow() => return Self::from_narrow(from, to, language),
            (Int | Uint, Float) => (Self::IntegerToFloat, true),
            (Int, Uint) => (Self::Other, language.has(Feature::ImplicitIntToUint)),
            (Int | Uint, Int64) | (Int | Uint | Int64, Uint64) => (Self::Other, true),
            (Float, Double) => (Self::Promotion, true),
            (Int | Uint | Int64 | Uint64, Double) => (Self::IntegerToDouble, true),
            _ => return None,
        };
        (exists && language.has(Feature::ImplicitConversions)).then_some(conversion)
    }

    /// A narrow number converts to every type after its own, but the storage extensions bring none of that.
    fn from_narrow(from: Base, to: Base, language: &Language) -> Option<Self> {
        use Feature::{ExplicitTypes, Float16, Int8, Int16};
        let exists =
            from < to && [ExplicitTypes, Int8, Int16, Float16].iter().any(|&it| language.has(it));
        let promoted = if from.is_float() { Base::Double } else { Base::Int };
        exists.then_some(if to == promoted { Self::Promotion } else { Self::Other })
    }

    #[inline]
    pub fn between(from: Ty, to: Ty, language: &Language) -> Option<Self> {
        match (from, to) {
            (Ty::Numeric(from), Ty::Numeric(to))
                if (from.rows, from.columns) == (to.rows, to.columns) =>
            {
                Self::between_bases(from.base, to.base, language)
            }
            _ => (from == to).then_some(Self::None),
        }
    }

    pub fn is_better_than(self, other: Self) -> bool {
        match self {
            Self::None => other != Self::None,
            Self::Promotion => !matches!(other, Self::None | Self::Promotion),
            Self::IntegerToFloat => other == Self::IntegerToDouble,
            Self::IntegerToDouble | Self::Other => false,
        }
    }
}

impl Reader<'_, '_, '_> {
    /// The base type that two others both convert to, if it is one of them.
    pub fn common_base(&self, first: Base, second: Base) -> Option<Base> {
        let (narrow, wide) = (first.min(second), first.max(second));
        Conversion::between_bases(narrow, wide, self.language()).map(|_| wide)
    }

    pub fn check_converts(&mut self, found: Ty, expected: Ty) -> Result<()> {
        match Conversion::between(found, expected, self.language()) {
            Some(_) => Ok(()),
            None => self.check_same(found, expected),
        }
    }

    pub fn check_same(&mut self, found: Ty, expected: Ty) -> Result<()> {
        if found == expected || found == Ty::Faulty || expected == Ty::Faulty {
            return Ok(());
        }
        Err(self.noted(malformed!("the types do not match"), Note::Mismatch { expected, found }))
    }

    /// Reads the latest operand as a condition.
    pub fn condition(&mut self, operand: Operand) -> Result<Operand> {
        let operand = self.read(operand)?;
        self.blame(operand.at, None);
        let fits = self.check_converts(operand.ty, Ty::BOOL);
        Ok(self.recover(fits)?.map_or(operand.faulty(), |()| operand))
    }
}
