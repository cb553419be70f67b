//! Support shared by the end-to-end tests.

pub mod fuzz;
pub mod programs;
