//! Why a warp cannot go on.

use alloc::string::ToString;
use core::fmt;

use crate::reference::world::{self, Cause, Site};

/// Why a warp cannot go on. Its text is for people, and may be reworded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trap(pub(super) world::Trap);

/// Who caused a [`Trap`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TrapKind {
    /// The code broke a rule of the chip, or went past its limits.
    Fault,
    /// The simulator has no model for something that the code does.
    Unsupported,
    /// The host refused a request, lacks a method, or asked for something that does not exist.
    Host,
}

impl Trap {
    /// A refusal, for a [`Host`](super::Host) to answer with.
    pub fn new(message: impl fmt::Display) -> Self {
        Self(Cause::Host(message.to_string()).into())
    }

    /// Who caused it.
    pub fn kind(&self) -> TrapKind {
        match self.0.cause {
            Cause::Host(_) => TrapKind::Host,
            Cause::Unsupported(_) => TrapKind::Unsupported,
            _ => TrapKind::Fault,
        }
    }

    /// The byte address of the instruction that trapped, or of its group, if one did.
    pub fn address(&self) -> Option<u32> {
        if let Site::Address(address) = self.0.site? { Some(address) } else { None }
    }
}

impl fmt::Display for Trap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl core::error::Error for Trap {}
