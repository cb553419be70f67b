//! Changes to a finished program that follow a driver's state.

use core::ffi::c_void;
use core::ptr;

use crate::error::{Error, Failure, Status, report};
use crate::memory::{Room, bytes_mut, room_for, zeroed};
use crate::program::Program;

/// Pipeline state that changes an NVIDIA fragment shader's code.
#[repr(C)]
pub struct Fixups {
    /// A bit for each input location that is shaded flat, whatever the shader declares.
    pub flat_locations: u32,
    /// Runs the shader for each sample, and interpolates its inputs there.
    pub per_sample: bool,
}

/// Makes a changed copy of an NVIDIA fragment shader in `memory`, without compiling it again.
///
/// `*size` is the size of `memory` on entry, and the size needed on return, also when the status is
/// `WARPSMITH_STATUS_OUTPUT_TOO_SMALL`. `*changed` also refers to the memory of `program`.
///
/// # Safety
/// `memory` must be valid for its size, and overlap no other argument.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn warpsmith_fix_up(
    program: Option<&Program>,
    fixups: Fixups,
    memory: *mut c_void,
    size: Option<&mut usize>,
    changed: Option<&mut *const Program>,
    error: Option<&mut Error>,
) -> Status {
    report(error, || {
        let (Some(Program(program)), Some(size), Some(changed)) = (program, size, changed) else {
            return Err(Failure::Argument("`program`, `size` or `changed` is null"));
        };
        *changed = ptr::null();
        // SAFETY: the caller vouches for the pointer.
        let memory = unsafe { bytes_mut(memory, *size)? };
        *size = room_for::<Program>(1) + program.code.len();
        let (slot, code) =
            memory.get_mut(..*size).ok_or(Failure::Short)?.split_at_mut(room_for::<Program>(1));
        let mut state = warpsmith::Fixups::default();
        (state.flat_locations, state.per_sample) = (fixups.flat_locations, fixups.per_sample);
        *changed = Room(slot).place(Program(program.with_fixups(state, zeroed(code))?))?;
        Ok(())
    })
}
