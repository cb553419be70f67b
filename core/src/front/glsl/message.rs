//! The words of a diagnostic.

use core::fmt::{self, Display, Write};

/// It prints as "`subject`: cause: detail".
pub struct Message<'a> {
    pub subject: Option<&'a dyn Display>,
    pub cause: &'a dyn Display,
    pub detail: Option<&'a dyn Display>,
}

impl Display for Message<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(subject) = self.subject {
            write!(f, "`{subject}`: ")?;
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
                    _ if character.is_control() => write!(f, "\\x{:02x}", character as u32)?,
                    _ => f.write_char(character)?,
                }
            }
            chunk.invalid().iter().try_for_each(|byte| write!(f, "\\x{byte:02x}"))?;
        }
        if rest.is_empty() { Ok(()) } else { f.write_str("...") }
    }
}
