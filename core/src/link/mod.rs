//! Gives out the places where a shader meets its driver.

mod slots;

pub use slots::assign_slots;
