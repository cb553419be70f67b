//! The consoles' file formats.

use core::ffi::c_void;

use crate::error::{Error, Failure, Status, report};
use crate::memory::{fill, items};
use crate::program::Program;

const MAX_PROGRAMS: usize = 8;

/// A file format.
#[repr(C)]
pub enum Container {
    /// A module for deko3d.
    Dksh,
    /// A shader file for the Wii U.
    Gsh,
}

type Writer = fn(&[warpsmith::Program<'_>], &mut [u8]) -> Result<usize, warpsmith::Error>;

const WRITERS: &[(u32, Writer)] = &[
    #[cfg(feature = "maxwell")]
    (Container::Dksh as u32, warpsmith::write_dksh),
    #[cfg(feature = "latte")]
    (Container::Gsh as u32, warpsmith::write_gsh),
];

/// Writes up to 8 programs into `out` as one file of a `WarpsmithContainer` format.
///
/// `*size` is the size of `out` on entry, and the size of the file on return, also when the status
/// is `WARPSMITH_STATUS_OUTPUT_TOO_SMALL`. `error` may be null.
///
/// # Safety
/// Each pointer must be valid for its size, and `out` must overlap no other argument.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn warpsmith_write_container(
    container: u32,
    programs: *const Option<&Program>,
    count: usize,
    out: *mut c_void,
    size: Option<&mut usize>,
    error: Option<&mut Error>,
) -> Status {
    report(error, || {
        let writer = WRITERS.iter().find(|(format, _)| *format == container);
        let (_, write) = writer.ok_or(Failure::Argument("this build has no such container"))?;
        // SAFETY: the caller vouches for the pointers.
        let pointers = unsafe { items(programs, count)? };
        let mut programs = heapless::Vec::<_, MAX_PROGRAMS>::new();
        for pointer in pointers {
            let program = pointer.ok_or(Failure::Argument("a program is null"))?;
            programs
                .push(program.0)
                .map_err(|_| Failure::Argument("over the limit of 8 programs"))?;
        }
        // SAFETY: as above.
        unsafe { fill(out, size, |out| write(&programs, out)) }
    })
}
