//! Matches a stage's inputs with the outputs of the stage before it.

use crate::error::{Result, malformed, require};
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
    if input.is_located {
        return output.map_or(Ok(()), |output| check_located(input, output)).map(|()| input.seat);
    }
    let form = |port: &Port| (port.shape, port.elements, port.per_patch);
    match output {
        Some(output) if input.is_inherited || form(output) == form(input) => Ok(output.seat),
        _ if input.is_inherited || !input.is_used => Ok(None),
        Some(_) => Err(malformed!("the stage before gives this input another type")),
        None => Err(malformed!("the stage before has no output for this input")),
    }
}

/// Where both have locations, the names mean nothing. Where only the input has one, it was meant to
/// read the output of its name, and would read another.
fn check_located(input: &Port, output: &Port) -> Result<()> {
    let place = |port: &Port| {
        let stride = |seat: Seat| if port.elements > 1 { seat.stride } else { 0 };
        port.seat.map(|seat| Seat { stride: stride(seat), ..seat })
    };
    require(
        output.is_located || !input.is_used || place(input) == place(output),
        malformed!(
            "its output in the stage before has no location, and lies elsewhere; give both one, or neither"
        ),
    )
}
