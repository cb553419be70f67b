//! The narrow form of an error.
//!
//! Nearly every function of the core can fail, so the width of a failure is paid for at every call.
//! This one fits in two registers: a reference to a constant, which a macro makes, and one number.

use super::{Error, ErrorKind, Place};
use crate::chip::Stage;
use crate::storage::Full;

/// What is known about a failure when the compiler is built.
#[derive(Debug, PartialEq, Eq)]
pub enum Cause {
    Malformed(&'static str),
    Unsupported(&'static str),
    ChipLacks(&'static str),
    /// Behind a reference, so that the many other causes need no room for the number.
    Limit(&'static (&'static str, u32)),
    Unencodable(&'static str),
    Internal(&'static str),
    StorageFull,
    NoEntryPoint,
    AmbiguousEntryPoint,
    /// The number is the limit.
    ChosenLimit(&'static str),
    /// The number is the capability.
    Capability,
    /// The number is the opcode.
    Instruction,
    /// The number holds both stages.
    WrongStage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Failure {
    cause: &'static Cause,
    /// What the cause says that it is, or else a position: a byte or a word of the input, or an IR
    /// value. Whoever makes the [`Error`] knows which.
    number: u32,
}

const _: () = assert!(size_of::<super::Result<u32>>() == 2 * size_of::<usize>());

const NOWHERE: u32 = u32::MAX;

impl Failure {
    pub const fn new(cause: &'static Cause) -> Self {
        Self { cause, number: NOWHERE }
    }

    pub const fn numbered(cause: &'static Cause, number: u32) -> Self {
        Self { cause, number }
    }

    pub const fn wrong_stage(requested: Stage, found: Stage) -> Self {
        Self::numbered(&Cause::WrongStage, u32::from_le_bytes([requested as u8, found as u8, 0, 0]))
    }

    pub fn cause(self) -> &'static Cause {
        self.cause
    }

    fn can_have_position(self) -> bool {
        use Cause::{ChipLacks, Internal, Limit, Malformed, Unencodable, Unsupported};
        matches!(
            self.cause,
            Malformed(_) | Unsupported(_) | ChipLacks(_) | Limit(..) | Unencodable(_) | Internal(_)
        )
    }

    pub fn position(self) -> Option<u32> {
        (self.can_have_position() && self.number != NOWHERE).then_some(self.number)
    }

    /// Adds a position, unless a more exact one is known already.
    #[cold]
    pub fn at(self, position: usize) -> Self {
        match self.can_have_position() && self.number == NOWHERE {
            true => Self { number: position.try_into().unwrap_or(NOWHERE), ..self },
            false => self,
        }
    }

    /// Replaces the position by one of another kind.
    #[cfg(feature = "text")]
    pub fn moved(self, position: Option<usize>) -> Self {
        position.into_iter().fold(Self::new(self.cause), Self::at)
    }

    /// The public error, with the place that its position stands for.
    pub fn locate(self, place: impl FnOnce(u32) -> Place) -> Error {
        Error { place: self.position().map(place), ..self.into() }
    }
}

impl From<Full> for Failure {
    #[inline]
    fn from(_: Full) -> Self {
        Self::new(&Cause::StorageFull)
    }
}

impl From<Failure> for Error {
    #[cold]
    fn from(Failure { cause, number }: Failure) -> Self {
        Self::from(match *cause {
            Cause::Malformed(what) => ErrorKind::Malformed(what),
            Cause::Unsupported(what) => ErrorKind::Unsupported(what),
            Cause::ChipLacks(feature) => ErrorKind::ChipLacks { chip: "this chip", feature },
            Cause::Limit(&(what, limit)) => ErrorKind::Limit { what, limit },
            Cause::Unencodable(what) => ErrorKind::Unencodable(what),
            Cause::Internal(what) => ErrorKind::Internal(what),
            Cause::StorageFull => ErrorKind::StorageFull,
            Cause::NoEntryPoint => ErrorKind::NoEntryPoint,
            Cause::AmbiguousEntryPoint => ErrorKind::AmbiguousEntryPoint,
            Cause::ChosenLimit(what) => ErrorKind::Limit { what, limit: number },
            Cause::Capability => ErrorKind::UnsupportedCapability(number),
            Cause::Instruction => ErrorKind::UnsupportedInstruction(number as u16),
            Cause::WrongStage => {
                let stage = |byte: usize| Stage::ALL[usize::from(number.to_le_bytes()[byte])];
                ErrorKind::WrongStage { requested: stage(0), found: stage(1) }
            }
        })
    }
}

#[inline]
#[cfg(any(feature = "compiler", feature = "dksh"))]
pub fn require(holds: bool, otherwise: Failure) -> super::Result<()> {
    if holds { Ok(()) } else { Err(otherwise) }
}

/// Defines a macro that makes a [`Failure`] from a constant text.
macro_rules! failure_with_text {
    ($dollar:tt $name:ident, $cause:ident) => {
        macro_rules! $name {
                    ($dollar text:expr $dollar(,)?) => {
                        $crate::error::Failure::new(&$crate::error::Cause::$cause($dollar text))
                    };
                }
        pub(crate) use $name;
    };
}

failure_with_text!($ malformed, Malformed);
#[cfg(any(feature = "compiler", feature = "dksh"))]
failure_with_text!($ unsupported, Unsupported);
#[cfg(feature = "compiler")]
failure_with_text!($ lacks, ChipLacks);
#[cfg(feature = "compiler")]
failure_with_text!($ unencodable, Unencodable);
#[cfg(feature = "compiler")]
failure_with_text!($ internal, Internal);

/// Too much of something. A limit that is known only at run time is written `= limit`.
macro_rules! limit {
    ($what:expr, = $limit:expr) => {
        $crate::error::Failure::numbered(&$crate::error::Cause::ChosenLimit($what), $limit)
    };
    ($what:expr, $limit:expr $(,)?) => {
        $crate::error::Failure::new(&const { $crate::error::Cause::Limit(&($what, $limit)) })
    };
}
pub(crate) use limit;

/// Fails if a count is past a constant limit.
#[cfg(any(feature = "compiler", feature = "dksh"))]
macro_rules! at_most {
    ($count:expr, $what:expr, $limit:expr $(,)?) => {{
        let count: u32 = $count;
        $crate::error::require(count <= $limit, $crate::error::limit!($what, $limit))
    }};
}
#[cfg(any(feature = "compiler", feature = "dksh"))]
pub(crate) use at_most;
