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
    /// After `WARPSMITH_STATUS_STORAGE_FULL`, how many bytes to lend next. The true need is known only
    /// after a success, so these too may be too few.
    pub memory_to_try: usize,
    /// In a pipeline, the index of the source that failed.
    pub source: usize,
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

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Argument(why) => f.write_str(why),
            Self::Short => f.write_str("the buffer is too small"),
            Self::Core(cause) => cause.fmt(f),
        }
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

/// Tells the caller how a call ended. `words` may say more than the failure does.
pub(crate) fn conclude(
    error: Option<&mut Error>,
    result: Result<(), Failure>,
    source: usize,
    words: Option<Text>,
) -> Status {
    let (status, memory_to_try) = match &result {
        Ok(()) => (Status::Ok, None),
        Err(Failure::Argument(_)) => (Status::BadArgument, None),
        Err(Failure::Short) => (Status::OutputTooSmall, None),
        Err(Failure::Core(cause)) => (status(cause.kind), cause.storage_to_try),
    };
    if let Some(error) = error {
        let text = words.or_else(|| Some(cut_short(&result.err()?))).unwrap_or_default();
        let mut bytes = text.bytes();
        error.text.fill_with(|| bytes.next().unwrap_or(0) as c_char);
        (error.memory_to_try, error.source) = (memory_to_try.unwrap_or(0), source);
    }
    status
}

pub(crate) fn report(
    error: Option<&mut Error>,
    work: impl FnOnce() -> Result<(), Failure>,
) -> Status {
    conclude(error, work(), 0, None)
}
