//! Status codes and error texts.

use core::ffi::c_char;
use core::fmt::Write;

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
    /// The cause and the place, for people. It ends with a NUL, and is empty after a success.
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

pub(crate) fn report(
    error: Option<&mut Error>,
    work: impl FnOnce() -> Result<(), Failure>,
) -> Status {
    let result = work();
    let mut text = heapless::String::<255>::new();
    // A text that is too long is cut short.
    let (status, _) = match result {
        Ok(()) => (Status::Ok, Ok(())),
        Err(Failure::Argument(why)) => (Status::BadArgument, text.write_str(why)),
        Err(Failure::Short) => (Status::OutputTooSmall, text.write_str("the buffer is too small")),
        Err(Failure::Core(cause)) => (status(cause.kind), write!(text, "{cause}")),
    };
    if let Some(error) = error {
        let mut bytes = text.bytes();
        error.text.fill_with(|| bytes.next().unwrap_or(0) as c_char);
    }
    status
}
