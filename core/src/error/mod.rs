//! What can go wrong, and where.
//!
//! Callers get an [`Error`], which says everything. Inside the core a [`Failure`] stands for it.

mod failure;

use core::fmt;

#[cfg(any(feature = "compiler", feature = "dksh"))]
pub use failure::require;
pub use failure::{Cause, Failure, Reason};
#[cfg(any(feature = "compiler", feature = "dksh"))]
pub(crate) use failure::{at_most, unsupported};
#[cfg(feature = "compiler")]
pub(crate) use failure::{internal, lacks, unencodable};
pub(crate) use failure::{limit, malformed, reason};

use crate::chip::Stage;
#[cfg(feature = "compiler")]
use crate::chip::Target;
use crate::storage::Full;

pub type Result<T, E = Failure> = core::result::Result<T, E>;

/// A failure, with the place in the input that caused it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Error {
    /// The cause.
    pub kind: ErrorKind,
    /// Where it was found, if one place is to blame.
    pub place: Option<Place>,
    /// When a compilation ends in [`ErrorKind::StorageFull`], how many bytes to lend next. The true need
    /// is known only after a success, so these too may be too few.
    pub storage_to_try: Option<usize>,
}

/// The cause of an [`Error`]. The texts are for people and may be reworded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum ErrorKind {
    /// The lent storage is too small for this shader. [`Error::storage_to_try`] has the next size.
    StorageFull,
    /// The buffer for a file is too small.
    #[non_exhaustive]
    OutputTooSmall {
        /// The size of the file, in bytes.
        needed: usize,
    },
    /// The writer that was given for a text failed.
    WriteFailed,
    /// The input breaks a rule of its format.
    Malformed(&'static str),
    /// The input is valid, but uses something that this compiler does not handle.
    Unsupported(&'static str),
    /// The module declares a SPIR-V capability, given by number, that this compiler lacks.
    UnsupportedCapability(u32),
    /// The module uses a SPIR-V instruction, given by opcode, that this compiler lacks.
    UnsupportedInstruction(u16),
    /// The chip cannot do what the shader asks.
    #[non_exhaustive]
    ChipLacks {
        /// The target's name.
        chip: &'static str,
        /// The stage or feature that it lacks.
        feature: &'static str,
    },
    /// The shader exceeds a limit of the compiler, the chip or the ABI.
    #[non_exhaustive]
    Limit {
        /// What there is too much of.
        what: &'static str,
        /// The most that is allowed.
        limit: u32,
    },
    /// The ABI has no slot for a resource.
    #[non_exhaustive]
    NoSlot {
        /// The resource's descriptor set.
        set: u32,
        /// The resource's binding.
        binding: u32,
        /// Why it has none.
        why: &'static str,
    },
    /// No entry point has the requested name.
    NoEntryPoint,
    /// Several entry points fit, so a name or a stage must choose one.
    AmbiguousEntryPoint,
    /// The shader is for another stage than the requested one.
    #[non_exhaustive]
    WrongStage {
        /// The stage in the options.
        requested: Stage,
        /// The shader's own stage.
        found: Stage,
    },
    /// No machine word can express an instruction. The text names the field or operand.
    Unencodable(&'static str),
    /// The compiler caught itself in a mistake.
    Internal(&'static str),
}

/// A position in an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Place {
    /// A 32-bit word of a SPIR-V module, counted from 0.
    Word(u32),
    /// A byte of a binary file, counted from 0.
    Byte(u32),
    /// A character of a text, counted from 1.
    Text {
        /// The line.
        line: u32,
        /// The column.
        column: u32,
    },
    /// An IR instruction, by the number of its value.
    Value(u32),
}

impl Error {
    /// Adds a place, unless a more exact one is known already.
    #[cfg(any(feature = "spirv", feature = "build"))]
    pub(crate) fn at(self, place: Place) -> Self {
        Self { place: self.place.or(Some(place)), ..self }
    }

    /// Says how much to lend next, if the error is that `lent` bytes were too few. Doubling keeps the
    /// work of all failed tries below that of the last.
    #[cfg(feature = "compiler")]
    pub(crate) fn advised(self, lent: usize, estimate: usize) -> Self {
        let next = lent.saturating_mul(2).max(estimate);
        Self { storage_to_try: (self.kind == ErrorKind::StorageFull).then_some(next), ..self }
    }

    /// Names the chip, if the error is that it lacks something.
    #[cfg(feature = "compiler")]
    pub(crate) fn on(mut self, target: Target) -> Self {
        if let ErrorKind::ChipLacks { chip, .. } = &mut self.kind {
            *chip = target.name();
        }
        self
    }
}

impl Place {
    /// The line and column of a byte. A line ends in LF, CRLF or CR.
    #[cfg(any(feature = "text", feature = "tgsi", feature = "assemble"))]
    pub(crate) fn in_text(text: &[u8], offset: u32) -> Self {
        let before = text.get(..offset as usize).unwrap_or(text);
        let (mut line, mut column, mut previous) = (1, 1, 0);
        for &byte in before {
            match byte {
                b'\n' if previous == b'\r' => {}
                b'\n' | b'\r' => (line, column) = (line + 1, 1),
                // The later bytes of a UTF-8 character.
                0x80..0xc0 => {}
                _ => column += 1,
            }
            previous = byte;
        }
        Self::Text { line, column }
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        Self { kind, place: None, storage_to_try: None }
    }
}

impl From<Full> for Error {
    fn from(_: Full) -> Self {
        ErrorKind::StorageFull.into()
    }
}

impl core::error::Error for Error {}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.storage_to_try, self.place) {
            (Some(bytes), _) => write!(f, "{}; try {bytes} bytes", self.kind),
            (None, Some(place)) => write!(f, "{place}: {}", self.kind),
            (None, None) => self.kind.fmt(f),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Word(word) => write!(f, "word {word}"),
            Self::Byte(byte) => write!(f, "byte {byte:#x}"),
            Self::Text { line, column } => write!(f, "line {line}, column {column}"),
            Self::Value(value) => write!(f, "instruction %{value}"),
        }
    }
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::StorageFull => f.write_str("the storage is full"),
            Self::OutputTooSmall { needed } => write!(f, "the output needs {needed} bytes"),
            Self::WriteFailed => f.write_str("the text could not be written"),
            Self::Malformed(what) => write!(f, "malformed input: {what}"),
            Self::Unsupported(what) => write!(f, "unsupported: {what}"),
            Self::UnsupportedCapability(number) => {
                #[cfg(feature = "spirv")]
                if let Some(name) = spirv::Capability::from_u32(number) {
                    return write!(f, "unsupported SPIR-V capability {name:?}");
                }
                write!(f, "unsupported SPIR-V capability {number}")
            }
            Self::UnsupportedInstruction(opcode) => {
                #[cfg(feature = "spirv")]
                if let Some(name) = spirv::Op::from_u32(opcode.into()) {
                    return write!(f, "unsupported SPIR-V instruction Op{name:?}");
                }
                write!(f, "unsupported SPIR-V opcode {opcode}")
            }
            Self::ChipLacks { chip, feature } => write!(f, "unsupported on {chip}: {feature}"),
            Self::Limit { what, limit } => write!(f, "over the limit of {limit} {what}"),
            Self::NoSlot { set, binding, why } => {
                write!(f, "the ABI has no slot for set {set}, binding {binding}: {why}")
            }
            Self::NoEntryPoint => f.write_str("no such entry point"),
            Self::AmbiguousEntryPoint => {
                f.write_str("several entry points fit; choose one by name or stage")
            }
            Self::WrongStage { requested, found } => {
                write!(f, "this is a {found} shader, not a {requested} shader")
            }
            Self::Unencodable(what) => write!(f, "cannot encode: {what}"),
            Self::Internal(what) => write!(f, "internal error: {what}"),
        }
    }
}
