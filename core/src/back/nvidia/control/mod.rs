//! Tells the chips that do not keep their own time when each instruction may issue.

mod barriers;
mod kepler;
mod maxwell;
mod resources;
mod reuse;
#[cfg(feature = "assemble")]
mod widths;

use super::machine::Line;
use crate::chip::Isa;
use crate::chip::capabilities::nvidia::{Chip, Timing};
use crate::storage::{Arena, Full};
pub use kepler::insert_texture_barriers;
#[cfg(feature = "assemble")]
pub use widths::set_widths;

/// Sets the control code of each line. A target is an index into `labels`, which holds lines.
/// `cases` are the lines that jump tables lead to.
///
/// The hardware reads the lowest `results` registers as lanes exit: a fragment's outputs, or a
/// geometry shader's handle.
pub fn set_control_codes(
    isa: Isa,
    lines: &mut [Line],
    labels: &[u32],
    cases: &[u32],
    results: u8,
    arena: Arena,
) -> Result<(), Full> {
    match Chip::of(isa).timing {
        Timing::Delays if cfg!(feature = "fermi-kepler") => {
            kepler::set_delays(lines, labels, arena)
        }
        Timing::Barriers if cfg!(feature = "maxwell") => {
            maxwell::set_stalls_and_barriers(lines, labels, cases, results, arena)
        }
        // The encoder refuses a chip that the build leaves out.
        _ => Ok(()),
    }
}
