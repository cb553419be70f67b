//! Chips and ABIs, as data.

mod abi;
mod chips;

pub use abi::{Abi, Numbering, SetSlots, StageAbi, Table};
pub use chips::{Isa, Target};
