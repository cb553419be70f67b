//! What a program's author must know, though the code is right.

use super::unit::Unit;
use crate::failure::Message;

pub fn of(unit: &Unit<'_>) -> Vec<Message> {
    let Some(program) = &unit.result.program else { return Vec::new() };
    let faults = program.emulator_faults.iter();
    faults
        .map(|fault| format!("{}; the code is for the console", fault.description()))
        .map(|text| Message::warning(text).in_file(&unit.task.input.path))
        .collect()
}
