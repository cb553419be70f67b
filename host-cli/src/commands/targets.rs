//! `targets`: the table of chips.

use std::fmt::Write;

use warpsmith::Target;

use crate::failure::Result;
use crate::files;

pub fn perform() -> Result<()> {
    let mut table = String::new();
    for generation in Target::ALL.chunk_by(|a, b| a.isa() == b.isa()) {
        let chips: Vec<&str> = generation[1..].iter().map(|chip| chip.name()).collect();
        let _ = writeln!(table, "{:10} {}", generation[0], chips.join(" "));
    }
    files::print(table)
}
