//! Matches a stage's inputs with the outputs of the stage before it.

use crate::error::{Result, malformed};
use crate::interface::{Linkage, Port, Seat};
use crate::storage::{Arena, compact_sort_by};

/// What the next stage needs to know of these outputs.
pub fn offer<'s>(outputs: &[Port<'s>], arena: Arena<'s>) -> Result<Linkage<'s>> {
    if outputs.iter().any(|output| output.name.is_empty()) {
        return Ok(Linkage::default());
    }
    let outputs = arena.copy(outputs)?;
    compact_sort_by(outputs, |a, b| a.key() < b.key());
    Ok(Linkage { outputs: Some(outputs), ..Linkage::default() })
}

/// The seat of the output that feeds an input. Only one that the shader itself declares and reads must
/// have one.
pub fn seat_of(input: &Port, outputs: &[Port]) -> Result<Option<Seat>> {
    let found = outputs.binary_search_by(|output| output.key().cmp(&input.key()));
    let output = found.ok().map(|index| &outputs[index]);
    let form = |port: &Port| (port.shape, port.elements, port.per_patch);
    match output {
        Some(output) if input.is_inherited || form(output) == form(input) => Ok(output.seat),
        _ if input.is_inherited || !input.is_used => Ok(None),
        Some(_) => Err(malformed!("the stage before gives this input another type")),
        None => Err(malformed!("the stage before has no output for this input")),
    }
}
