//! The narrow form of an error.
//!
//! Nearly every function of the core can fail, so the width of a failure is paid for at every call.
//! This one fits in two registers: a reference to a constant, which a macro makes, and one number.

use core::fmt;

use super::{Error, ErrorKind, Place};
use crate::chip::Stage;
use crate::storage::{Full, Thin};

/// A [`Reason`], from the name of a cause and a constant text.
macro_rules! reason {
    ($cause:ident) => {
        $crate::error::reason!($cause, "")
    };
    ($cause:ident, $text:expr) => {
        $crate::error::reason!($cause, $text, 0, &[])
    };
    ($cause:ident, $text:expr, $count:expr, $before:expr) => {
        $crate::error::Reason::new(
            &const {
                let cause = $crate::error::Cause::$cause;
                $crate::storage::Counted::<_, { $count + $text.len() }>::new(
                    cause,
                    $before,
                    $text.as_bytes(),
                )
            },
        )
    };
}
pub(crate) use reason;

/// What kind of failure it is. Those up to `Internal` can have a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cause {
    Malformed,
    Unsupported,
    ChipLacks,
    /// The limit comes before the text.
    Limit,
    Unencodable,
    Internal,
    StorageFull,
    NoEntryPoint,
    AmbiguousEntryPoint,
    /// The number is the limit.
    ChosenLimit,
    /// The number is the capability.
    Capability,
    /// The number is the opcode.
    Instruction,
    /// The number holds both stages.
    WrongStage,
}

/// What is known about a failure when the compiler is built: its cause and a text. [`reason`] makes one.
pub type Reason = Thin<Cause>;

#[derive(Clone, Copy)]
pub struct Failure {
    reason: Reason,
    /// What the cause says that it is, or else a position: a byte or a word of the input, or an IR
    /// value. Whoever makes the [`Error`] knows which.
    number: u32,
}

const _: () = assert!(size_of::<super::Result<u32>>() == 2 * size_of::<usize>());

/// Positions are kept one higher, since zero takes the least code to write.
const NOWHERE: u32 = 0;

impl Failure {
    pub const fn new(reason: Reason) -> Self {
        Self { reason, number: NOWHERE }
    }

    pub const fn numbered(reason: Reason, number: u32) -> Self {
        Self { reason, number }
    }

    pub const fn wrong_stage(requested: Stage, found: Stage) -> Self {
        Self::numbered(
            reason!(WrongStage),
            u32::from_le_bytes([requested as u8, found as u8, 0, 0]),
        )
    }

    pub fn cause(self) -> Cause {
        self.reason.head()
    }

    fn can_have_position(self) -> bool {
        self.cause() <= Cause::Internal
    }

    pub fn position(self) -> Option<u32> {
        self.number.checked_sub(1).filter(|_| self.can_have_position())
    }

    /// Adds a position, unless a more exact one is known already.
    #[cold]
    pub fn at(self, position: usize) -> Self {
        match self.can_have_position() && self.number == NOWHERE {
            true => Self {
                number: u32::try_from(position).map_or(NOWHERE, |it| it.wrapping_add(1)),
                ..self
            },
            false => self,
        }
    }

    /// Replaces the position by one of another kind, or by none.
    #[cfg(any(feature = "text", feature = "glsl"))]
    pub fn moved(self, position: Option<usize>) -> Self {
        position.into_iter().fold(Self::new(self.reason), Self::at)
    }

    /// The public error, with the place that its position stands for.
    pub fn locate(self, place: impl FnOnce(u32) -> Place) -> Error {
        Error { place: self.position().map(place), ..self.into() }
    }
}

impl PartialEq for Failure {
    fn eq(&self, other: &Self) -> bool {
        let parts = |it: &Self| (it.cause(), it.number, it.reason.bytes());
        parts(self) == parts(other)
    }
}

impl Eq for Failure {}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Failure").field(&Error::from(*self).kind).field(&self.position()).finish()
    }
}

impl From<Full> for Failure {
    #[inline]
    fn from(_: Full) -> Self {
        Self::new(reason!(StorageFull))
    }
}

impl From<Failure> for Error {
    #[cold]
    fn from(Failure { reason, number }: Failure) -> Self {
        let (limit, text) = match reason.bytes().split_first_chunk() {
            Some((&limit, text)) if reason.head() == Cause::Limit => {
                (u32::from_le_bytes(limit), text)
            }
            _ => (number, reason.bytes()),
        };
        let what = str::from_utf8(text).unwrap_or_default();
        Self::from(match reason.head() {
            Cause::Malformed => ErrorKind::Malformed(what),
            Cause::Unsupported => ErrorKind::Unsupported(what),
            Cause::ChipLacks => ErrorKind::ChipLacks { chip: "this chip", feature: what },
            Cause::Limit | Cause::ChosenLimit => ErrorKind::Limit { what, limit },
            Cause::Unencodable => ErrorKind::Unencodable(what),
            Cause::Internal => ErrorKind::Internal(what),
            Cause::StorageFull => ErrorKind::StorageFull,
            Cause::NoEntryPoint => ErrorKind::NoEntryPoint,
            Cause::AmbiguousEntryPoint => ErrorKind::AmbiguousEntryPoint,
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
                        $crate::error::Failure::new($crate::error::reason!($cause, $dollar text))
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
        $crate::error::Failure::numbered($crate::error::reason!(ChosenLimit, $what), $limit)
    };
    ($what:expr, $limit:expr $(,)?) => {
        $crate::error::Failure::new($crate::error::reason!(
            Limit,
            $what,
            size_of::<u32>(),
            &u32::to_le_bytes($limit)
        ))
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
