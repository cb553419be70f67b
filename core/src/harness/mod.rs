//! Runs what the compiler makes, on both sides of it: the IR in an interpreter, and the machine
//! code in a simulator behind a stand-in driver. `verify` compares the two, and has
//! `allocation` prove that registers were given out correctly.

pub mod allocation;
pub mod driver;
pub mod interpret;
pub mod verify;
