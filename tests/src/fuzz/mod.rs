//! The bodies of the fuzz targets. They live here so that each is also an ordinary seeded test.

mod dksh;
mod front;
mod ir;
mod nvidia;
pub mod nvidia_instructions;
mod terascale;

use arbitrary::{Result, Unstructured};

pub use dksh::dksh;
pub use front::{spirv, tgsi};
pub use ir::{ir_text, programs};
pub use nvidia::{assert_decodes_to, nvidia_decode, nvidia_encode, nvidia_listing};
pub use terascale::{terascale_decode, terascale_encode, terascale_simulate};

/// A body panics on a finding. It returns whether its input got past the refusals to the real
/// check, so that a test can tell when a generator has stopped making anything valid.
pub type Body = fn(&mut Unstructured) -> Result<bool>;

/// Each target's name in `fuzz/`, its body, and how many inputs the ordinary test gives it.
pub const TARGETS: &[(&str, Body, usize)] = &[
    ("dksh", dksh, 3000),
    ("ir_text", ir_text, 300),
    ("nvidia_decode", nvidia_decode, 4000),
    ("nvidia_encode", nvidia_encode, 40_000),
    ("nvidia_listing", nvidia_listing, 3000),
    ("programs", programs, 100),
    ("terascale_decode", terascale_decode, 1500),
    ("terascale_encode", terascale_encode, 20_000),
    ("terascale_simulate", terascale_simulate, 1500),
    ("spirv", spirv, 3000),
    ("tgsi", tgsi, 1000),
];

pub fn run(body: Body, data: &[u8]) -> bool {
    body(&mut Unstructured::new(data)).unwrap_or(false)
}

/// Seeded inputs for a body.
pub fn seeded_inputs() -> impl Iterator<Item = Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(6);
    std::iter::repeat_with(move || {
        let mut input = vec![0; 2048];
        random.fill(&mut input);
        input
    })
}

/// Damages a valid input in a few places.
pub fn mutate(input: &mut Vec<u8>, u: &mut Unstructured) -> Result<()> {
    for _ in 0..u.int_in_range(1..=3)? {
        let start = u.int_in_range(0..=input.len())?;
        let end = input.len().min(start + u.int_in_range(0..=8)?);
        match u.int_in_range(0..=5)? {
            0 => drop(input.drain(start..end)),
            1 => input.insert(start, u.arbitrary()?),
            2 => input[start..end].fill(*u.choose(b"\0\xff9f")?),
            3 => {
                let (copy, to) = (input[start..end].to_vec(), u.int_in_range(0..=input.len())?);
                input.splice(to..to, copy);
            }
            _ if start < end => input[start] ^= 1 << u.int_in_range(0..=7)?,
            _ => input.truncate(start),
        }
    }
    Ok(())
}
