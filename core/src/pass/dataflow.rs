//! A machine function as the allocation checker sees it: what is read and written where.
//!
//! A description says what the hardware will do, and not what the allocator meant. So the second
//! word of a vector is in the register after the first, whichever home that word was given.

use core::fmt::{self, Display};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// A virtual register or a variable.
    Virtual(u32),
    Register(u8),
    Predicate(u8),
    Carry,
    Channel {
        register: u8,
        channel: u8,
    },
    /// A word of the memory that values are spilled to.
    Slot(u32),
    /// Always holds the value that this number stands for.
    Constant(u64),
    /// Loses what is written, and holds nothing.
    Nowhere,
}

/// What an operation's results depend on, beside its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Pure,
    /// On the operations with an effect that came before it.
    Observes,
    /// The same, and it is one of those.
    Acts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    If,
    Else,
    Block,
    /// Repeats when its end is reached.
    Loop,
    End,
    /// Leaves the innermost block or loop, and this many around that.
    Break(u8),
    Stop,
}

#[derive(Clone, Copy)]
pub enum Event<'e> {
    /// `name` has everything about the operation but its places.
    Compute {
        name: &'e dyn Display,
        effect: Effect,
        reads: &'e [Place],
        writes: &'e [Place],
    },
    Copy {
        to: Place,
        from: Place,
    },
    /// Leaves something unknown in a place.
    Clobber(Place),
    /// The writes since the last of these happen now, in their order.
    Land,
    /// The hardware needs this register's number to be a multiple of `alignment`.
    Aligned {
        register: u8,
        alignment: u8,
    },
    Flow(Flow),
}

pub trait Dataflow {
    /// Whether it is what the following forms must agree with, and not one of them.
    fn is_original(&self) -> bool;

    fn describe(&self, tell: &mut dyn FnMut(Event<'_>));
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Virtual(number) => write!(f, "v{number}"),
            Self::Register(number) => write!(f, "R{number}"),
            Self::Predicate(number) => write!(f, "P{number}"),
            Self::Carry => f.write_str("the carry"),
            Self::Channel { register, channel } => {
                write!(f, "R{register}.{}", ['x', 'y', 'z', 'w'][usize::from(channel % 4)])
            }
            Self::Slot(word) => write!(f, "spill slot {word}"),
            Self::Constant(_) => f.write_str("a constant"),
            Self::Nowhere => f.write_str("no place"),
        }
    }
}
