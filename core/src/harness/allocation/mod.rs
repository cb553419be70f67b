//! Proves that register allocation has kept a function's meaning, for every input.
//!
//! A back end describes a function twice: as it was selected, on virtual registers, and as some
//! later step has left it. Both have the same regions. They may differ in their places, in their
//! copies (moves, spills, reloads and constants that are made again), and in the order within a block.
//!
//! The checker runs both side by side on symbols. Its state gives each place of either form a
//! symbol, and the claim is that **places with the same symbol hold the same bits**, whichever way a
//! lane has come there.
//!
//! - At the start, each of the hardware's places has the same symbol in both forms.
//! - A copy passes its symbol on. A clobber makes a new one.
//! - An operation's results get new symbols, which they share with those of the same operation on
//!   the same symbols in that block. Each operation must have such a twin in the other form.
//! - Where paths meet, two places keep a common symbol only if they have one on every path.
//! - A loop's head first assumes that its back edge changes nothing. Places that prove this wrong
//!   are parted, and the function is run again, until every head's claim survives its loop.
//!
//! Each rule keeps the claim true, so by induction over a lane's path both forms run the same
//! operations on the same bits, and branch alike. Places are only ever parted, so the runs end. No
//! liveness is asked for: a value that was overwritten too soon is simply not there for its reader.
//!
//! ```text
//! selected          allocated         symbols
//! v0 = input 0      R0 = input 0      v0 R0: a
//! v1 = input 1      R0 = input 1      v0: a    v1 R0: b
//! v2 = add v0, v1   R1 = add R0, R0   add(b, b) has no twin: R0 should hold what v0 does
//! ```
//!
//! It trusts the descriptions, and that a write leaves inactive lanes alone. It does not see what
//! layout and encoding do afterwards, which the comparison with the simulator does.

mod proof;
mod record;
mod state;
#[cfg(test)]
mod tests;

use alloc::string::String;
use core::fmt;

use crate::pass::dataflow::{Dataflow, Place};
use record::{Names, Record};

/// Why a form could not be proved.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    /// An operation reads a place that may not hold what the original's place does.
    WrongValue {
        operation: String,
        place: Place,
        original: Place,
    },
    /// An operation of one form is not in the same block of the other.
    Unmatched(String),
    Misaligned {
        register: u8,
        alignment: u8,
    },
    Regions,
}

/// Follows one compilation.
#[derive(Default)]
pub struct Checker {
    names: Names,
    original: Record,
}

impl Checker {
    /// Keeps an original, or proves another form against the latest original.
    pub fn check(&mut self, form: &dyn Dataflow) -> Result<(), Fault> {
        let record = Record::of(form, &mut self.names)?;
        if form.is_original() {
            self.original = record;
            return Ok(());
        }
        proof::prove([&self.original, &record], &self.names)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WrongValue { operation, place, original } => {
                write!(f, "`{operation}` reads {place}, which may not hold the value of {original}")
            }
            Self::Unmatched(operation) => {
                write!(f, "`{operation}` was added, lost or moved too far")
            }
            Self::Misaligned { register, alignment } => {
                write!(f, "a vector in R{register} is not aligned to {alignment} registers")
            }
            Self::Regions => f.write_str("the regions have changed"),
        }
    }
}
