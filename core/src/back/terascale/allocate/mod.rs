//! Register allocation: phis are coalesced, vectors are formed, and a linear scan gives out registers.
//!
//! A register has four channels, and a variable takes one. An ALU slot can write only its own
//! channel, so the scheduler chooses the channels, and allocation happens on both sides of it:
//!
//! 1. `coalesce` gives a phi and its operands one variable, where no two of them are needed at once.
//! 2. `spill` moves long-lived variables to scratch memory, but only if they cannot fit otherwise.
//! 3. `vectors` links the variables that one fetch or export names into a *ring*.
//! 4. The scheduler gives each variable a channel, and no two of a ring the same.
//! 5. `assign` gives each ring the lowest register whose channels are free for all its members.
//!
//! The invariant is that a ring has one register, and that two variables share a channel of a
//! register only if their intervals are disjoint. A group reads before it writes, so a result can
//! take the place of an operand that dies there:
//!
//! ```text
//! v2.x = MUL v0.x, v1.y     v0 and v1 are inputs in R1, and die here
//! v3.y = ADD v0.x, 1.0      in the same group
//! export v2, v3             v2 and v3 are a ring, which takes R0 if its x and y are free, else R1
//! ```
//!
//! Live values in one channel never share a register, so the scheduler knows the read ports exactly
//! without register numbers.

mod assign;
mod coalesce;
mod crowding;
mod spill;
mod vectors;

pub use assign::assign;
pub use coalesce::coalesce_phis;
pub use crowding::{Spilling, must_spill};
pub use spill::spill;
pub use vectors::form_vectors;
