//! Errors and warnings on their way to the caller.

use core::ffi::{CStr, c_char, c_void};
use core::fmt::{self, Display, Write};
use core::slice;

use crate::error::cut_short;
use crate::program::Name;

/// Where every error and warning of a compilation goes, whatever the language or the step that found it.
/// Any part may be null. The stages of a pipeline may share one.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Log {
    /// Gets a line for each, as in `name:line:column: error: message`. Each call starts it afresh, cuts it
    /// short where it must, and ends it with a NUL.
    pub text: *mut c_char,
    /// How many bytes `text` has room for.
    pub size: usize,
    /// Gets the size that the whole text takes, with its NUL.
    pub needed: *mut usize,
    /// Takes each as it comes.
    pub report: Option<unsafe extern "C" fn(context: *mut c_void, diagnostic: &Diagnostic)>,
    /// What that function is given.
    pub context: *mut c_void,
}

/// An error or a warning. Its pointers last only until the function that takes it returns.
#[repr(C)]
pub struct Diagnostic {
    /// Whether it stops the compilation.
    pub is_error: bool,
    /// The file's name, or the one that `#line` gave it.
    pub file: Name,
    /// The line, as `#line` has numbered it.
    pub line: u32,
    /// The column in characters, from 1. It is 0, as is the line, if no one place is to blame.
    pub column: u32,
    /// What is wrong, in at most 511 bytes and a NUL.
    pub message: *const c_char,
}

/// A [`Diagnostic`] whose words have not been made yet.
pub(crate) struct Message<'a> {
    pub(crate) is_error: bool,
    pub(crate) file: &'a str,
    pub(crate) line: u32,
    pub(crate) column: u32,
    pub(crate) words: &'a dyn Display,
}

impl Display for Message<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { is_error, file, line, column, words } = *self;
        match (file, column) {
            ("", 0) => {}
            ("", _) => write!(f, "{line}:{column}: ")?,
            (_, 0) => write!(f, "{file}: ")?,
            _ => write!(f, "{file}:{line}:{column}: ")?,
        }
        write!(f, "{}: {words}", if is_error { "error" } else { "warning" })
    }
}

/// Writes as much as fits, and counts all of it.
struct Tail<'a> {
    room: slice::IterMut<'a, u8>,
    bytes: usize,
}

impl Write for Tail<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.bytes += text.len();
        let fitting = &text.as_bytes()[..text.floor_char_boundary(self.room.len())];
        // Spaces stand for a character that is cut, so that nothing later can follow it.
        let bytes = fitting.iter().chain(core::iter::repeat(&b' ')).take(text.len());
        // A NUL in a quoted name would end the log.
        bytes
            .zip(&mut self.room)
            .for_each(|(&byte, place)| *place = if byte == 0 { b'?' } else { byte });
        Ok(())
    }
}

impl Log {
    fn has_text(&self) -> bool {
        !self.text.is_null() && self.size > 0
    }

    /// # Safety
    /// The pointers in `self` must be null or valid.
    pub(crate) unsafe fn clear(&self) {
        // SAFETY: the caller vouches for the pointers.
        unsafe {
            if self.has_text() {
                self.text.write(0);
            }
            if !self.needed.is_null() {
                self.needed.write(1);
            }
        }
    }

    /// # Safety
    /// The pointers and the function in `self` must be null or valid, and it must have been cleared.
    pub(crate) unsafe fn add(&self, message: &Message<'_>) {
        // SAFETY: the caller vouches for `self`. The text has a NUL since it was cleared.
        unsafe {
            if self.has_text() || !self.needed.is_null() {
                self.append(message);
            }
            if let Some(report) = self.report {
                let mut bytes = [0; 512];
                let words = cut_short::<511>(message.words);
                bytes[..words.len()].copy_from_slice(words.as_bytes());
                let &Message { is_error, file, line, column, .. } = message;
                let (file, message) = (file.into(), bytes.as_ptr().cast());
                report(self.context, &Diagnostic { is_error, file, line, column, message });
            }
        }
    }

    /// The text itself says where it ends, since several logs may share it.
    ///
    /// # Safety
    /// As for [`add`](Self::add).
    unsafe fn append(&self, message: &Message<'_>) {
        let mut tail = Tail { room: [].iter_mut(), bytes: 0 };
        // SAFETY: the caller vouches for the pointers. The room is set before it is borrowed.
        unsafe {
            if self.has_text() {
                let used = CStr::from_ptr(self.text).count_bytes();
                let mut measure = Tail { room: [].iter_mut(), bytes: 0 };
                let _ = writeln!(measure, "{message}");
                let (start, size) = (self.text.add(used), measure.bytes.min(self.size - 1 - used));
                start.write_bytes(0, size + 1);
                tail.room = slice::from_raw_parts_mut(start.cast(), size).iter_mut();
            }
            let _ = writeln!(tail, "{message}");
            if let Some(needed) = self.needed.as_mut() {
                *needed += tail.bytes;
            }
        }
    }
}
