//! Listings to machine code.

#[cfg(feature = "any-nvidia")]
mod nvidia;
mod scanner;
#[cfg(feature = "any-terascale")]
mod terascale;

use core::mem::MaybeUninit;

use crate::chip::Target;
use crate::error::{Error, Place, Result, unsupported};
use crate::storage::Storage;

/// Assembles a listing into raw code, using no memory but `buffer` and a little stack.
///
/// With `pad`, the code ends as a compiled program does. On NVIDIA chips that is a branch to itself
/// and enough `NOP`s to fill the last group.
///
/// # Errors
/// A fault in the listing comes with its line and column.
pub fn assemble<'s>(
    listing: &str,
    target: Target,
    pad: bool,
    buffer: &'s mut [MaybeUninit<u8>],
) -> Result<&'s [u8], Error> {
    let listing = listing.strip_prefix('\u{feff}').unwrap_or(listing);
    let code = code_of(listing, target, pad, &mut Storage::new(buffer)?);
    code.map_err(|failure| failure.locate(|offset| Place::in_text(listing.as_bytes(), offset)))
}

/// The same in any storage. A failure is at a byte of the listing.
pub fn code_of<'s>(
    listing: &str,
    target: Target,
    pad: bool,
    storage: &mut Storage<'s>,
) -> Result<&'s [u8]> {
    match target.isa {
        #[cfg(feature = "any-nvidia")]
        isa if isa.is_nvidia() => nvidia::assemble(listing, isa, pad, storage),
        #[cfg(feature = "any-terascale")]
        isa if let Some(generation) = crate::chip::terascale::Generation::of(isa) => {
            // These programs end where their listing says.
            let _ = pad;
            terascale::assemble(listing, generation, storage)
        }
        _ => Err(unsupported!("this build has no assembler for the target")),
    }
}
