//! The back ends. Each takes the optimised IR through the same steps, in files of the same names:
//! `lower`, `select`, `schedule`, `allocate`, `layout` and `encode`. `machine` is the IR between
//! them, and `generate` their order.

#[cfg(feature = "maxwell")]
pub mod nvidia;
#[cfg(feature = "terascale")]
pub mod terascale;

use crate::chip::Target;
use crate::pass::BackEnd;

/// The target's back end, if this build has it.
pub fn of(target: Target) -> Option<&'static BackEnd> {
    match target.isa {
        #[cfg(feature = "maxwell")]
        isa if isa.is_maxwell() || isa.is_nvidia() && cfg!(feature = "nvidia") => {
            Some(&nvidia::BACK_END)
        }
        #[cfg(feature = "terascale")]
        isa if !isa.is_nvidia() => Some(&terascale::BACK_END),
        _ => None,
    }
}
