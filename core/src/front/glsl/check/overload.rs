//! Choosing among the functions of one name.

use super::conversion::Conversion;
use crate::front::glsl::functions::{Parameter, Passing};
use crate::front::glsl::language::Language;
use crate::front::glsl::types::Ty;

/// What it costs to compare some types with the parameters of every overload.
pub fn search_steps(overloads: usize, types: usize) -> u32 {
    overloads.saturating_mul(1 + types / 4).try_into().unwrap_or(u32::MAX)
}

#[derive(Clone, Copy)]
pub struct Call<'c> {
    pub arguments: &'c [Ty],
    pub language: &'c Language,
}

impl Call<'_> {
    fn conversion(&self, index: usize, Parameter { ty, passing }: Parameter) -> Option<Conversion> {
        let argument = self.arguments[index];
        match passing {
            Passing::In | Passing::Constant => Conversion::between(argument, ty, self.language),
            Passing::Out => Conversion::between(ty, argument, self.language),
            _ => (argument == ty).then_some(Conversion::None),
        }
    }

    pub fn fits(&self, parameters: &[Parameter]) -> bool {
        parameters.len() == self.arguments.len()
            && (0..).zip(parameters).all(|(index, &it)| self.conversion(index, it).is_some())
    }

    pub fn is_exact(&self, parameters: &[Parameter]) -> bool {
        parameters.iter().map(|parameter| &parameter.ty).eq(self.arguments)
    }

    /// Of two that fit: whether one is better for some argument, and worse for none.
    pub fn prefers(&self, first: &[Parameter], second: &[Parameter]) -> bool {
        let is_ever_better = |one: &[Parameter], other: &[Parameter]| {
            (0..one.len()).any(|index| {
                let both =
                    self.conversion(index, one[index]).zip(self.conversion(index, other[index]));
                both.is_some_and(|(one, other)| one.is_better_than(other))
            })
        };
        is_ever_better(first, second) && !is_ever_better(second, first)
    }
}
