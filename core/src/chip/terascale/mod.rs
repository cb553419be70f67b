//! AMD TeraScale instructions: R600, R700, Evergreen and Cayman.
//!
//! A program is a list of [`Cf`] instructions, some of which run clauses of [`Alu`] or [`Fetch`]
//! instructions stored after it. Addresses count 8-byte units from the program's start. A field that
//! a generation or a form lacks keeps its default value.

mod alu;
mod control;
mod fetch;
mod ops;

pub use alu::*;
pub use control::*;
pub use fetch::*;
pub use ops::*;

use crate::chip::Isa;
use crate::names::named_enum;

named_enum! {
    Generation {
        R600 = "R600",
        R700 = "R700",
        Evergreen = "Evergreen",
        Cayman = "Cayman",
    }
}

impl Generation {
    /// `None` for another vendor's instruction set.
    pub const fn of(isa: Isa) -> Option<Self> {
        match isa {
            Isa::R600 => Some(Self::R600),
            Isa::R700 => Some(Self::R700),
            Isa::Evergreen => Some(Self::Evergreen),
            Isa::Cayman => Some(Self::Cayman),
            _ => None,
        }
    }
}

named_enum! {
    #[derive(Default)]
    Channel {
        #[default]
        X = "x",
        Y = "y",
        Z = "z",
        W = "w",
    }
}

named_enum! {
    /// What a fetch or an export takes for one component.
    #[derive(Default)]
    Select {
        #[default]
        X = "x",
        Y = "y",
        Z = "z",
        W = "w",
        Zero = "0",
        One = "1",
        Masked = "_",
    }
}

impl Select {
    pub const XYZW: [Self; 4] = [Self::X, Self::Y, Self::Z, Self::W];

    pub fn channel(self) -> Option<Channel> {
        Channel::ALL.get(self as usize).copied()
    }
}

impl From<Channel> for Select {
    fn from(channel: Channel) -> Self {
        Self::XYZW[channel as usize]
    }
}

named_enum! {
    /// The index register that is added to a bank, resource, sampler or target number.
    #[derive(Default)]
    ResourceIndex {
        #[default]
        None = "NONE",
        Index0 = "CF_IDX0",
        Index1 = "CF_IDX1",
    }
}

/// Defines a struct of public fields. `field: u8 as 0..=7` gives the range that `Arbitrary` draws from.
macro_rules! plain_struct {
    ($(#[$attribute:meta])* $name:ident {
        $($(#[$field_attribute:meta])* $field:ident: $type:ty $(as $range:expr)?,)*
    }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub struct $name {
            $($(#[$field_attribute])* pub $field: $type,)*
        }

        #[cfg(feature = "arbitrary")]
        impl<'a> arbitrary::Arbitrary<'a> for $name {
            fn arbitrary(u: &mut arbitrary::Unstructured<'a>) -> arbitrary::Result<Self> {
                Ok(Self { $($field: plain_struct!(@draw u $(, $range)?)?,)* })
            }
        }
    };
    (@draw $u:ident) => { $u.arbitrary() };
    (@draw $u:ident, $range:expr) => { $u.int_in_range($range) };
}
use plain_struct;

plain_struct! {
    /// A general-purpose register of four channels.
    #[derive(Default)]
    Register {
        number: u8 as 0..=127,
        /// Offset by the instruction's index mode in an ALU clause, and by the loop index elsewhere.
        relative: bool,
    }
}

impl Register {
    pub const fn new(number: u8) -> Self {
        Self { number, relative: false }
    }
}
