//! Rewrites what a chip lacks in terms of what it has.

mod slots;

pub use slots::assign_slots;
