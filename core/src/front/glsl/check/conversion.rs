//! Implicit conversions.

use crate::error::{Result, malformed};
use crate::front::glsl::faults::Note;
use crate::front::glsl::language::{Feature, Language};
use crate::front::glsl::reader::Reader;
use crate::front::glsl::ty::{Base, Ty};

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
        match from.is_numeric() && from.has_shape_of(to) {
            true => Self::between_bases(from.base(), to.base(), language),
            false => (from == to).then_some(Self::None),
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
    /// The base type that those of two numbers both convert to, if it is one of them.
    #[inline]
    pub fn common_base(&self, first: Ty, second: Ty) -> Option<Base> {
        let (narrow, wide) = (first.base().min(second.base()), first.base().max(second.base()));
        (narrow == wide || Conversion::between_bases(narrow, wide, self.language()).is_some())
            .then_some(wide)
    }

    #[inline]
    pub fn check_converts(&self, found: Ty, expected: Ty) -> Result<()> {
        match found == expected || Conversion::between(found, expected, self.language()).is_some() {
            true => Ok(()),
            false => self.check_same(found, expected),
        }
    }

    pub fn check_same(&self, found: Ty, expected: Ty) -> Result<()> {
        if found == expected || found == Ty::FAULTY || expected == Ty::FAULTY {
            return Ok(());
        }
        Err(self.noted(malformed!("the types do not match"), Note::Mismatch { expected, found }))
    }

    /// Reads the latest operand as a condition.
    pub fn condition(&mut self) -> Result<()> {
        self.read()?;
        self.blame(self.operand.at, None);
        self.recover_operand(self.check_same(self.operand.ty, Ty::BOOL))
    }
}
