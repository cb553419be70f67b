//! Why a run stopped early.

use alloc::string::String;
use core::fmt;

use super::Binding;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trap {
    pub cause: Cause,
    pub site: Option<Site>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The step limit was reached.
    Runaway,
    /// An access fell outside the named memory or table.
    OutOfRange { what: &'static str, index: u64 },
    /// The shader used a resource of the named kind that is not bound.
    Unbound { what: &'static str, binding: Binding },
    /// The result would depend on something that the shader leaves undefined.
    Undefined(&'static str),
    /// The executor has no model for something that the program does.
    Unsupported(String),
    /// The program broke a rule of the chip or of the IR.
    Fault(String),
    /// The host of a stepped warp, or the taker of a trace, refused.
    Host(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    /// A byte offset into machine code.
    Address(u32),
    /// An IR instruction, by the number of its value.
    Value(u32),
}

impl Cause {
    pub fn at(self, site: Site) -> Trap {
        Trap { cause: self, site: Some(site) }
    }
}

impl From<Cause> for Trap {
    fn from(cause: Cause) -> Self {
        Self { cause, site: None }
    }
}

impl core::error::Error for Trap {}

impl fmt::Display for Trap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.site {
            Some(Site::Address(address)) => write!(f, "at {address:#06x}: ")?,
            Some(Site::Value(value)) => write!(f, "at %{value}: ")?,
            None => {}
        }
        self.cause.fmt(f)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Runaway => f.write_str("runaway loop"),
            Self::OutOfRange { what, index } => write!(f, "{index:#x} is out of range of {what}"),
            Self::Unbound { what, binding } => write!(f, "no {what} is bound to {binding}"),
            Self::Undefined(what) => write!(f, "undefined behaviour: {what}"),
            Self::Unsupported(what) => write!(f, "not modelled: {what}"),
            Self::Fault(what) | Self::Host(what) => f.write_str(what),
        }
    }
}
