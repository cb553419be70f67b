//! Chips and ABIs, as data.

mod abi;
mod abi_check;
mod chips;
mod nvidia_attributes;

pub use abi::{Abi, Numbering, SetSlots, StageAbi, Table};
pub use chips::{Isa, Target};
pub use nvidia_attributes::{attribute_address, system_value_address};
