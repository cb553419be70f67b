//! Prints an operation of an instruction set from its `Debug` form, so that no table of names is needed.

use core::fmt::{self, Debug, Display, Formatter, Write};

/// The values that say nothing. No field can take two of them.
const DEFAULTS: [&str; 8] =
    ["false", "0", "None", "Default", "Nearest", "Keep", "Whole", "Unlocked"];

/// Prints `Fadd { round: Zero, ftz: true, saturate: false }` as `fadd(round=Zero ftz)`.
pub struct Terse<T>(pub T);

type Word = heapless::String<32>;

struct Filter<'a, 'f> {
    out: &'a mut Formatter<'f>,
    word: Word,
    field: Word,
    printed: usize,
}

impl<T: Debug> Display for Terse<T> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (word, field) = (Word::new(), Word::new());
        let mut filter = Filter { out, word, field, printed: 0 };
        write!(filter, "{:?},", self.0)?;
        if filter.printed > 1 { out.write_char(')') } else { Ok(()) }
    }
}

impl Filter<'_, '_> {
    fn end_word(&mut self, sign: char) -> fmt::Result {
        let (word, field) = (core::mem::take(&mut self.word), core::mem::take(&mut self.field));
        let gap = if self.printed == 1 { '(' } else { ' ' };
        match (word.as_str(), sign) {
            (_, ':') => {
                self.field = word;
                return Ok(());
            }
            ("" | "Some", _) => {
                self.field = field;
                return Ok(());
            }
            (name, _) if self.printed == 0 => {
                name.chars().try_for_each(|c| self.out.write_char(c.to_ascii_lowercase()))?
            }
            // A struct's fields say enough.
            (_, '{') => return Ok(()),
            (value, _) if DEFAULTS.contains(&value) => return Ok(()),
            ("true", _) if !field.is_empty() => write!(self.out, "{gap}{field}")?,
            (value, _) if field.is_empty() => write!(self.out, "{gap}{value}")?,
            (value, _) => write!(self.out, "{gap}{field}={value}")?,
        }
        self.printed += 1;
        Ok(())
    }
}

impl Write for Filter<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        text.chars().try_for_each(|c| match c {
            ':' | ',' | '{' | '}' | '(' | ')' | '[' | ']' => self.end_word(c),
            ' ' => Ok(()),
            _ => self.word.push(c).map_err(|_| fmt::Error),
        })
    }
}
