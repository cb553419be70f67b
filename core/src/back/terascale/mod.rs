//! The back end for AMD R600, R700, Evergreen and Cayman.

mod allocate;
mod cemu;
mod conventions;
mod encode;
mod fetch_shader;
mod generate;
#[cfg(feature = "inspect")]
mod inspect;
mod layout;
mod liveness;
mod lower;
mod machine;
mod operations;
mod prune;
mod schedule;
mod scratch;
mod select;
mod supplied;

#[cfg(feature = "assemble")]
pub use encode::{encode_alu, encode_cf, encode_fetch};
pub use fetch_shader::{VertexAttribute, VertexNumber, VertexPacking, write_fetch_shader};

use crate::chip::capabilities::terascale::Chip;
use crate::chip::{Abi, Target};
use crate::error::{Result, unsupported};
use crate::interface::{Outlet, Stage};
use crate::ir::Denormals;
use crate::options::Options;
use crate::pass::BackEnd;

pub const BACK_END: BackEnd = BackEnd {
    denormals: Denormals::Flush,
    // The texture unit looks at the quad's first row or column.
    #[cfg(any(feature = "high-level", feature = "register-machine"))]
    derivative: crate::ir::Detail::Coarse,
    // A branch ends a clause, and keeps its arms from sharing groups of five slots.
    branch_cost: 48,
    lower: lower::lower,
    generate: generate::generate,
};

fn outlet(stage: Stage, options: &Options, chip: &Chip) -> Outlet {
    Outlet::of(stage, chip.is_late(), options.feeds_geometry, options.feeds_tessellation)
}

fn chip_of(target: Target, abi: &Abi) -> Result<Chip> {
    Chip::of(target, abi.emulator_safe)
        .ok_or(unsupported!("not a TeraScale chip that this build has"))
}
