//! Tests one compilation on the host, as `host-cli compile --verify` does.
//!
//! The IR is run before and after the optimiser, and the machine code is checked and then simulated,
//! all on the same seeded inputs. The results must agree in every bit. Register allocation is also
//! proved, on symbols and so for all inputs.
//!
//! ```no_run
//! use warpsmith::{Options, Target, verify};
//!
//! let spirv = std::fs::read("sky.frag.spv")?;
//! let options = Options::new(Target::from_name("latte").unwrap());
//! let mut storage = Box::new_uninit_slice(1 << 20);
//! let program = warpsmith::compile(&spirv, &options, &mut storage)?;
//! let report = verify::program(&spirv, &options, &program)?;
//! println!("{} values agree", report.values);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use core::fmt;

use crate::harness::verify as harness;
pub use crate::harness::verify::Report;
use crate::interface::Program;
use crate::options::Options;

/// Verifies the program that `input` and `options` gave. The report is of the machine code's run.
pub fn program(
    input: &[u8],
    options: &Options<'_>,
    program: &Program<'_>,
) -> Result<Report, Rejection> {
    harness::verify(input, options, program).map_err(Rejection)
}

/// Verifies only the optimisations that come before a shader is lowered for its chip.
pub fn optimizer(input: &[u8], options: &Options<'_>) -> Result<Report, Rejection> {
    harness::verify_optimizer(input, options).map_err(Rejection)
}

/// Why a compilation did not pass. It prints as the pass to blame, the broken rule or the first
/// word that differs. That text is for people and may be reworded.
#[derive(Clone, Debug)]
pub struct Rejection(harness::Failure);

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl core::error::Error for Rejection {}
