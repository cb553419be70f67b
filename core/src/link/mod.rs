//! Gives out the places where a shader meets its driver and the stages around it.
//!
//! A source may leave locations and bindings open. The rules for them are the ABI's, and the front
//! ends ask for them here. Slots come last, once it is known which resources the code uses. Only
//! stages that are linked have their varyings moved afterwards, by `routes`.

#[cfg(feature = "high-level")]
pub mod bindings;
#[cfg(feature = "high-level")]
pub mod locations;
#[cfg(feature = "high-level")]
pub mod open_arrays;
pub mod routes;
mod slots;
#[cfg(feature = "high-level")]
pub mod stages;

pub use slots::assign_slots;

#[cfg(feature = "high-level")]
use crate::interface::run_mask;
use crate::ir::{Op, Shader};
use crate::storage::{Arena, BitSet, Full};

fn used_resources<'f>(shader: &Shader<'_>, arena: Arena<'f>) -> Result<BitSet<'f>, Full> {
    let mut used = BitSet::new(arena, shader.resources.len())?;
    for op in shader.body.ops() {
        if let Op::Resource(id) = op {
            used.insert(id.index());
        }
    }
    Ok(used)
}

/// The start of the first run of `count` numbers in `range` that `taken` has no bit for.
#[cfg(feature = "high-level")]
fn free_run(taken: u64, count: u32, range: core::ops::Range<u32>) -> Option<u32> {
    let mut starts = range.start..=range.end.checked_sub(count)?;
    starts.find(|&first| taken & run_mask(first, count) == 0)
}
