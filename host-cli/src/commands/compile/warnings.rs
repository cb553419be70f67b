//! What a program's author must know, though the code is right.

use super::unit::Unit;
use crate::failure::Message;

pub fn of(unit: &Unit<'_>, is_for_deko3d: bool) -> Vec<Message> {
    let Some(program) = &unit.result.program else { return Vec::new() };
    let faults = program.emulator_faults.iter();
    let scratch = program.deko3d_scratch_bytes().filter(|_| is_for_deko3d).map(|bytes| {
        format!(
            "this shader needs {bytes} bytes of scratch memory a warp, more than a deko3d queue has \
             by default; set the queue's `perWarpScratchMemorySize` to at least that"
        )
    });
    faults
        .map(|fault| format!("{}; the code is for the console", fault.description()))
        .chain(scratch)
        .map(|text| Message::warning(text).in_file(&unit.task.input.path))
        .collect()
}
