//! Status codes and error texts.

use core::ffi::c_char;
use core::fmt::{self, Display, Write};

use warpsmith::ErrorKind;

/// How a call ended.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// It succeeded.
    Ok,
    /// A pointer is null, or an option has no meaning.
    BadArgument,
    /// The shader is malformed, or does not fit the options.
    BadShader,
    /// The shader needs something that the chip, the ABI or the compiler lacks.
    Unsupported,
    /// The compiler needs more memory.
    StorageFull,
    /// The output buffer is too small.
    OutputTooSmall,
    /// The compiler caught itself in a mistake.
    Internal,
}

/// Why a call failed.
#[repr(C)]
pub struct Error {
    /// The first cause and its place, for people. It ends with a NUL, and is empty after a success.
    pub text: [c_char; 256],
}

pub(crate) enum Failure {
    Argument(&'static str),
    /// The caller's buffer is too small, and the caller has been given the size that is needed.
    Short,
    Core(warpsmith::Error),
}

impl From<warpsmith::Error> for Failure {
    fn from(error: warpsmith::Error) -> Self {
        Self::Core(error)
    }
}

fn status(kind: ErrorKind) -> Status {
    match kind {
        ErrorKind::StorageFull => Status::StorageFull,
        ErrorKind::Unencodable(_) | ErrorKind::Internal(_) => Status::Internal,
        ErrorKind::Unsupported(_)
        | ErrorKind::UnsupportedCapability(_)
        | ErrorKind::UnsupportedInstruction(_)
        | ErrorKind::ChipLacks { .. }
        | ErrorKind::Limit { .. }
        | ErrorKind::NoSlot { .. } => Status::Unsupported,
        _ => Status::BadShader,
    }
}

/// As much as an [`Error`] holds.
///
/// cbindgen:ignore
pub(crate) type Text = heapless::String<255>;

pub(crate) fn cut_short<const N: usize>(whole: &dyn Display) -> heapless::String<N> {
    struct Start<const N: usize>(heapless::String<N>);
    impl<const N: usize> Write for Start<N> {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            text.chars().try_for_each(|letter| self.0.write_char(letter))
        }
    }
    let mut start = Start(heapless::String::new());
    let _ = write!(start, "{whole}");
    start.0
}

/// `work` may leave words that say more than its failure does.
pub(crate) fn report_in_words(
    error: Option<&mut Error>,
    work: impl FnOnce(&mut Option<Text>) -> Result<(), Failure>,
) -> Status {
    let mut words = None;
    let (status, text): (_, Text) = match work(&mut words) {
        Ok(()) => (Status::Ok, Text::new()),
        Err(Failure::Argument(why)) => (Status::BadArgument, cut_short(&why)),
        Err(Failure::Short) => (Status::OutputTooSmall, cut_short(&"the buffer is too small")),
        Err(Failure::Core(cause)) => (status(cause.kind), words.unwrap_or(cut_short(&cause))),
    };
    if let Some(error) = error {
        let mut bytes = text.bytes();
        error.text.fill_with(|| bytes.next().unwrap_or(0) as c_char);
    }
    status
}

pub(crate) fn report(
    error: Option<&mut Error>,
    work: impl FnOnce() -> Result<(), Failure>,
) -> Status {
    report_in_words(error, |_| work())
}
