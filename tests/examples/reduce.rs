//! Turns an input on which the `programs` fuzz target fails into a small regression test.
//!
//! `cargo run --example reduce -- FILE`

use std::error::Error;

use warpsmith::Target;
use warpsmith_tests::programs::{Case, reduce};

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: reduce FILE")?;
    let case = Case::from_bytes(&std::fs::read(path)?, Target::ALL);
    let failure = case.run().err().ok_or("this input does not fail")?;
    std::panic::set_hook(Box::new(|_| ()));
    let (case, failure) = reduce(&case, failure);
    print!("# {}\n{case}", failure.replace('\n', " "));
    Ok(())
}
