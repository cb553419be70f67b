//! Choosing among the functions of one name.

use super::conversion::Conversion;
use crate::front::glsl::functions::{Parameter, Passing};
use crate::front::glsl::language::Language;
use crate::front::glsl::ty::Ty;

/// What it costs to compare some types with the parameters of one overload.
pub fn search_steps(types: usize) -> u32 {
    1 + types as u32 / 4
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fit {
    No,
    Converted,
    Exact,
}

#[derive(Clone, Copy)]
pub struct Call<'c> {
    pub arguments: &'c [Ty],
    pub language: &'c Language,
}

impl Call<'_> {
    fn conversion(
        &self,
        argument: Ty,
        &Parameter { ty, passing }: &Parameter,
    ) -> Option<Conversion> {
        match passing {
            Passing::In | Passing::Constant => Conversion::between(argument, ty, self.language),
            Passing::Out => Conversion::between(ty, argument, self.language),
            _ => (argument == ty).then_some(Conversion::None),
        }
    }

    #[inline]
    pub fn fit(&self, parameters: &[Parameter]) -> Fit {
        if parameters.len() != self.arguments.len() {
            return Fit::No;
        }
        let mut fit = Fit::Exact;
        for (&argument, parameter) in self.arguments.iter().zip(parameters) {
            if argument != parameter.ty {
                if self.conversion(argument, parameter).is_none() {
                    return Fit::No;
                }
                fit = Fit::Converted;
            }
        }
        fit
    }

    /// Of two that fit: whether one is better for some argument, and worse for none.
    pub fn prefers(&self, first: &[Parameter], second: &[Parameter]) -> bool {
        let mut is_better = false;
        for (index, &argument) in self.arguments.iter().enumerate() {
            let [one, other] = [first, second].map(|it| self.conversion(argument, &it[index]));
            if let Some((one, other)) = one.zip(other) {
                if other.is_better_than(one) {
                    return false;
                }
                is_better |= one.is_better_than(other);
            }
        }
        is_better
    }
}
