//! The operands and properties that several kinds of instruction share.

use crate::assemble::scanner::Scanner;
use crate::chip::terascale::{Channel, Register, Select};
use crate::error::{Failure, Result, malformed};

/// A name from a table.
pub fn named<T>(
    scanner: &mut Scanner,
    from_name: fn(&str) -> Option<T>,
    what: Failure,
) -> Result<T> {
    scanner.word(from_name).ok_or_else(|| scanner.error(what))
}

/// A prefix and a number, such as `t3`.
pub fn numbered<T: core::str::FromStr>(scanner: &mut Scanner, prefix: &str) -> Option<T> {
    scanner.name(|name| name.strip_prefix(prefix)?.parse().ok())
}

pub fn comma(scanner: &mut Scanner) -> Result<()> {
    scanner.expect(",", malformed!("expected a comma"))
}

pub fn register_number(scanner: &mut Scanner) -> Result<u8> {
    numbered(scanner, "R").ok_or_else(|| scanner.error(malformed!("expected a register")))
}

pub fn register(scanner: &mut Scanner) -> Result<Register> {
    Ok(Register { number: register_number(scanner)?, relative: scanner.eat("[REL]") })
}

pub fn channel(scanner: &mut Scanner) -> Result<Channel> {
    scanner.expect(".", malformed!("expected a dot and a channel"))?;
    named(scanner, Channel::from_name, malformed!("expected x, y, z or w"))
}

fn selects<const N: usize>(word: &str) -> Option<[Select; N]> {
    let mut swizzle = [Select::Masked; N];
    for (n, select) in swizzle.iter_mut().enumerate() {
        *select = Select::from_name(word.get(n..=n)?)?;
    }
    (word.len() == N).then_some(swizzle)
}

pub fn swizzle<const N: usize>(scanner: &mut Scanner) -> Result<[Select; N]> {
    scanner.expect(".", malformed!("expected a dot and a swizzle"))?;
    named(scanner, selects, malformed!("expected one of xyzw01_ for each component"))
}

/// Bit 0 is x.
pub fn mask(scanner: &mut Scanner) -> Result<u8> {
    let bits = |word: &str| {
        (0..).zip(selects::<4>(word)?).try_fold(0, |bits, (n, select)| match select {
            Select::Masked => Some(bits),
            _ => (select as u8 == n).then_some(bits | 1 << n),
        })
    };
    named(scanner, bits, malformed!("expected each of xyzw in its own place, or _"))
}

/// A property's name, with the scanner at any value.
pub struct Property<'p, 't> {
    pub name: &'t str,
    scanner: &'p mut Scanner<'t>,
}

impl<'t> Property<'_, 't> {
    pub fn value<T>(&mut self, read: impl FnOnce(&mut Scanner<'t>) -> Result<T>) -> Result<T> {
        self.scanner.expect("(", malformed!("expected a value in brackets"))?;
        let value = read(self.scanner)?;
        self.scanner.expect(")", malformed!("expected a closing bracket"))?;
        Ok(value)
    }

    pub fn number<T: TryFrom<i128>>(&mut self) -> Result<T> {
        self.value(Scanner::integer)
    }

    pub fn choice<T>(&mut self, from_name: fn(&str) -> Option<T>) -> Result<T> {
        self.value(|scanner| {
            named(scanner, from_name, malformed!("this property has no such value"))
        })
    }
}

/// Reads the rest of a line. `set` gives whether the instruction has the property.
pub fn properties<'t>(
    scanner: &mut Scanner<'t>,
    mut set: impl FnMut(&mut Property<'_, 't>) -> Result<bool>,
) -> Result<()> {
    while !scanner.at_line_end() {
        let start = *scanner;
        let name =
            scanner.word(Some).ok_or_else(|| start.error(malformed!("expected a property")))?;
        if !set(&mut Property { name, scanner })? {
            return Err(start.error(malformed!("this instruction has no such property")));
        }
    }
    Ok(())
}
