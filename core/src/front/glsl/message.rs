//! The words of a diagnostic.

use core::fmt::{self, Display, Write};

/// It prints as "`subject`: cause: detail".
pub struct Message<'a> {
    /// It is empty if there is none.
    pub subject: &'a [u8],
    pub cause: &'a dyn Display,
    pub detail: Option<&'a dyn Display>,
}

impl Display for Message<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.subject.is_empty() {
            write!(f, "`{}`: ", Excerpt(self.subject))?;
        }
        self.cause.fmt(f)?;
        self.detail.map_or(Ok(()), |detail| write!(f, ": {detail}"))
    }
}

/// Bytes of the source, as one short line that is safe to send to a terminal.
pub struct Excerpt<'a>(pub &'a [u8]);

impl Excerpt<'_> {
    const MAX_BYTES: usize = 400;

    pub fn if_any(&self) -> Option<&dyn Display> {
        (!self.0.is_empty()).then_some(self)
    }
}

impl Display for Excerpt<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shown, rest) = self.0.split_at(self.0.len().min(Self::MAX_BYTES));
        for chunk in shown.utf8_chunks() {
            for character in chunk.valid().chars() {
                match character {
                    '\t' | '\n' | '\r' => f.write_char(' ')?,
                    _ if character.is_control() => write_escape(character as u8, f)?,
                    _ => f.write_char(character)?,
                }
            }
            chunk.invalid().iter().try_for_each(|&byte| write_escape(byte, f))?;
        }
        if rest.is_empty() { Ok(()) } else { f.write_str("...") }
    }
}

fn write_escape(byte: u8, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let digit = |value: u8| b"0123456789abcdef"[usize::from(value)];
    [b'\\', b'x', digit(byte / 16), digit(byte % 16)]
        .iter()
        .try_for_each(|&it| f.write_char(it.into()))
}
