//! The bodies of the fuzz targets. They live here so that each is also an ordinary seeded test.

mod builder;
mod caller;
mod containers;
mod damage;
mod findings;
mod front;
mod glsl_programs;
mod glsl_text;
mod host;
mod ir;
mod listings;
mod nvidia;
pub mod nvidia_instructions;
mod simulate;
mod step;
mod terascale;

use arbitrary::{Result, Unstructured};

pub use builder::builder;
pub use caller::{options, storage};
pub use containers::{dksh, gsh};
use damage::damaged_text;
pub use damage::{EDGES, mutate};
pub use findings::replay;
pub use front::{dxbc, spirv, tgsi};
pub use glsl_programs::glsl_programs;
pub use glsl_text::{glsl_text, mutated_glsl};
pub use host::{abi_file, script};
pub use ir::{ir_text, programs};
pub use nvidia::{assert_decodes_to, nvidia_decode, nvidia_encode, nvidia_listing};
pub use simulate::simulate;
pub use step::step;
pub use terascale::{terascale_decode, terascale_encode, terascale_listing};

/// A body panics on a finding. It returns whether its input got past the refusals to the real
/// check, so that a test can tell when a generator has stopped making anything valid.
pub type Body = fn(&mut Unstructured) -> Result<bool>;

/// Each target's name in `fuzz/`, its body, and how many inputs the ordinary test gives it.
pub const TARGETS: &[(&str, Body, usize)] = &[
    ("abi_file", abi_file, 1000),
    ("builder", builder, 1500),
    ("dksh", dksh, 3000),
    ("dxbc", dxbc, 1000),
    ("glsl_programs", glsl_programs, 300),
    ("glsl_text", glsl_text, 2000),
    ("gsh", gsh, 3000),
    ("ir_text", ir_text, 300),
    ("nvidia_decode", nvidia_decode, 4000),
    ("nvidia_encode", nvidia_encode, 40_000),
    ("nvidia_listing", nvidia_listing, 3000),
    ("options", options, 600),
    ("programs", programs, 100),
    ("script", script, 1000),
    ("simulate", simulate, 600),
    ("spirv", spirv, 2000),
    ("step", step, 600),
    ("storage", storage, 200),
    ("terascale_decode", terascale_decode, 1500),
    ("terascale_encode", terascale_encode, 20_000),
    ("terascale_listing", terascale_listing, 1500),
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
