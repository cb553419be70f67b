//! The back ends. Each takes the optimised IR through the same steps, in files of the same names:
//! `lower`, `select`, `schedule`, `allocate`, `layout` and `encode`. `generate` has their order.
//! `machine::Function` is the IR between them, which `layout` makes into a `Listing`. `liveness` and
//! `operations` are what the steps know about it, and `inspect` shows it to an observer.

#[cfg(feature = "any-nvidia")]
pub mod nvidia;
#[cfg(feature = "any-terascale")]
pub mod terascale;

use crate::chip::Target;
#[cfg(feature = "any-terascale")]
use crate::chip::capabilities::terascale::Chip;
use crate::pass::BackEnd;

/// The target's back end, if this build has it.
pub fn of(target: Target) -> Option<&'static BackEnd> {
    match target.isa {
        #[cfg(feature = "any-nvidia")]
        isa if nvidia::encode::is_built_for(isa) => Some(&nvidia::BACK_END),
        #[cfg(feature = "any-terascale")]
        _ if Chip::of(target, false).is_some() => Some(&terascale::BACK_END),
        _ => None,
    }
}
