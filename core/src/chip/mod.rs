//! Chips, ABIs and machine instructions, as plain data.
//!
//! Encoders, decoders and simulators meet in the instruction types, so those hold no bit position,
//! latency or rule that one side could be checked against. What the compiler believes about each
//! chip is in `capabilities`, which the reference tools never read.

pub(crate) mod abi;
pub mod capabilities;
#[cfg(any(feature = "any-nvidia", feature = "reference"))]
pub mod nvidia;
mod stage;
mod targets;
#[cfg(any(feature = "any-terascale", feature = "reference"))]
pub mod terascale;

pub use abi::{
    Abi, Bindings, Locations, LooseUniforms, Numbering, Packing, SetSlots, StageAbi, Table,
};
pub use stage::Stage;
pub use targets::{Isa, Target};
