//! What a program's author must know, though the code is right.

use super::unit::Unit;
use crate::failure::Message;
use crate::uniforms;

pub fn of(unit: &Unit<'_>, is_for_deko3d: bool) -> Vec<Message> {
    let Some(program) = &unit.result.program else { return Vec::new() };
    let faults = program.emulator_faults.iter();
    let scratch = program.deko3d_scratch_bytes().filter(|_| is_for_deko3d).map(|bytes| {
        format!(
            "this shader needs {bytes} bytes of scratch memory a warp, more than a deko3d queue has \
             by default; set the queue's `perWarpScratchMemorySize` to at least that"
        )
    });
    let members = program.reflection.resources.iter().flat_map(|it| it.members);
    let supplied = members.filter(|it| program.target.name() == "latte" && uniforms::is_supplied(it)).map(|it| {
        let what = if it.initial_value.is_empty() { "" } else { ", which has an initial value" };
        format!("GX2 supplies nothing by itself, so the application must upload the uniform `{}`{what}", it.name)
    });
    faults
        .map(|fault| format!("{}; the code is for the console", fault.description()))
        .chain(scratch)
        .chain(supplied)
        .map(|text| Message::warning(text).in_file(&unit.task.input.path))
        .collect()
}
