//! A cursor over the words of one line.

use std::ops::RangeInclusive;

use super::values::Scalar;
use crate::failure::{Failure, Result};

#[derive(Clone)]
pub struct Words<'t> {
    rest: &'t str,
}

/// Commas and parentheses only group numbers for the reader.
fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, ',' | '(' | ')')
}

impl<'t> Iterator for Words<'t> {
    type Item = &'t str;

    fn next(&mut self) -> Option<&'t str> {
        let text = self.rest.trim_start_matches(is_separator);
        let (word, rest) = text.split_at(text.find(is_separator).unwrap_or(text.len()));
        self.rest = rest;
        (!word.is_empty()).then_some(word)
    }
}

impl<'t> Words<'t> {
    pub fn new(line: &'t str) -> Self {
        Self { rest: line.split('#').next().unwrap_or_default() }
    }

    pub fn peek(&self) -> Option<&'t str> {
        self.clone().next()
    }

    /// Skips the words of `phrase` if they come next.
    pub fn accept(&mut self, phrase: &str) -> bool {
        let mut ahead = self.clone();
        let found = phrase.split(' ').all(|word| ahead.next() == Some(word));
        if found {
            *self = ahead;
        }
        found
    }

    /// The next word as `read` understands it. `what` tells the user what should be there.
    pub fn read<T>(&mut self, what: &str, read: impl FnOnce(&'t str) -> Option<T>) -> Result<T> {
        let word = self.next().ok_or_else(|| Failure::new(format!("expected {what}")))?;
        read(word).ok_or_else(|| Failure::new(format!("expected {what}, found `{word}`")))
    }

    pub fn word(&mut self, what: &str) -> Result<&'t str> {
        self.read(what, Some)
    }

    pub fn one_of<T: Copy>(&mut self, what: &str, choices: &[(&str, T)]) -> Result<T> {
        self.read(what, |word| choices.iter().find(|(name, _)| *name == word).map(|&(_, it)| it))
    }

    pub fn bits(&mut self, scalar: Scalar) -> Result<u64> {
        self.read(scalar.description(), |word| scalar.parse(word))
    }

    pub fn integer(&mut self) -> Result<u32> {
        self.read("a whole number", |word| word.parse().ok())
    }

    pub fn within(&mut self, what: &str, range: RangeInclusive<u32>) -> Result<u32> {
        let number = self.integer()?;
        let (least, most) = (range.start(), range.end());
        let outside =
            || Failure::new(format!("{number} is outside the limits of {least} to {most} {what}"));
        range.contains(&number).then_some(number).ok_or_else(outside)
    }

    pub fn float(&mut self) -> Result<f32> {
        self.bits(Scalar::Float).map(|bits| f32::from_bits(bits as u32))
    }

    pub fn several<T: Copy + Default, const N: usize>(
        &mut self,
        read: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<[T; N]> {
        let mut values = [T::default(); N];
        for value in &mut values {
            *value = read(self)?;
        }
        Ok(values)
    }

    pub fn end(&self) -> Result<()> {
        self.peek().map_or(Ok(()), |word| Err(Failure::new(format!("unexpected `{word}`"))))
    }
}
