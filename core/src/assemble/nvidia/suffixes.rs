//! The modifiers that follow a mnemonic.

use super::scanner::Scanner;
use crate::chip::nvidia::Spelled;
use crate::error::{Failure, Result, malformed};

/// Each is taken once, in any order. Of two of one type, the earlier is taken first.
pub struct Suffixes<'t> {
    /// With a dot before each.
    text: &'t str,
    /// A bit for each byte of the text that has been taken.
    taken: u64,
    start: Scanner<'t>,
}

impl<'t> Suffixes<'t> {
    pub fn read(scanner: &mut Scanner<'t>, attached: bool) -> Result<Self> {
        let start = *scanner;
        let text = if attached { scanner.word(Some).unwrap_or_default() } else { "" };
        if text.len() >= u64::BITS as usize {
            return Err(start.error(malformed!("more modifiers than any operation has")));
        }
        Ok(Self { text, taken: 0, start })
    }

    /// The offsets of the dots that start what is not yet taken.
    fn left(&self) -> impl Iterator<Item = usize> {
        self.text.match_indices('.').map(|(at, _)| at).filter(|at| self.taken >> at & 1 == 0)
    }

    fn is_at(&self, dot: usize, name: &str) -> bool {
        let after = self.text[dot + 1..].strip_prefix(name);
        !name.is_empty() && after.is_some_and(|after| after.is_empty() || after.starts_with('.'))
    }

    fn take_at(&mut self, dot: usize, name: &str) {
        self.taken |= ((2 << name.len()) - 1) << dot;
    }

    pub fn flag(&mut self, name: &str) -> bool {
        let dot = self.left().find(|&dot| self.is_at(dot, name));
        dot.inspect(|&dot| self.take_at(dot, name)).is_some()
    }

    pub fn find<T: Spelled>(&mut self) -> Option<T> {
        let (dot, value) = self.left().find_map(|dot| {
            let values = T::ALL.iter().filter(|value| self.is_at(dot, value.name()));
            Some((dot, *values.max_by_key(|value| value.name().len())?))
        })?;
        self.take_at(dot, value.name());
        Some(value)
    }

    /// A modifier with a value that is not spelled.
    pub fn optional<T: Spelled + Default>(&mut self) -> T {
        self.find().or(T::from_name("")).unwrap_or_default()
    }

    pub fn required<T: Spelled>(&mut self) -> Result<T> {
        self.find().ok_or_else(|| {
            self.error(malformed!("a modifier that this operation needs is missing"))
        })
    }

    /// Like `required`, but of several it takes the last.
    pub fn last<T: Spelled>(&mut self) -> Result<T> {
        let before = self.taken;
        let mut last = (self.required()?, before);
        let mut taken = self.taken;
        while let Some(value) = self.find() {
            (last, taken) = ((value, taken), self.taken);
        }
        self.taken = before | (taken & !last.1);
        Ok(last.0)
    }

    /// The first modifier that `read` makes something of.
    pub fn read_one<T>(&mut self, read: impl Fn(&str) -> Option<T>) -> Option<T> {
        let (dot, name, value) = self.left().find_map(|dot| {
            let name = self.text[dot + 1..].split('.').next()?;
            Some((dot, name, read(name)?))
        })?;
        self.take_at(dot, name);
        Some(value)
    }

    pub fn error(&self, what: Failure) -> Failure {
        self.start.error(what)
    }

    pub fn finish(&self) -> Result<()> {
        let Some(dot) = self.left().next() else { return Ok(()) };
        let place = self.start.offset() + dot;
        Err(malformed!("this operation has no such modifier").at(place))
    }
}
