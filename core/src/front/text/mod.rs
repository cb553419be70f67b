//! Reads the IR's text form, which `docs/ir.md` describes.
//!
//! The text is first taken down as it stands and validated, because the builder trusts its caller.

mod declarations;
mod instructions;
mod line;

use super::Request;
use super::system::{MAX_VARIABLE_BYTES, at_most, check_modes, line_end};
use crate::error::{Error, Place, Result};
use crate::ir::syntax::{HEADER, Words};
use crate::ir::{Denormals, Shader, rewrite, validate};
use crate::storage::Storage;
pub(crate) use declarations::Declarations;
use instructions::Instructions;
#[cfg(feature = "build")]
pub(crate) use instructions::operation;
pub(crate) use line::Line;

pub fn read<'s>(
    input: &[u8],
    request: &Request<'_>,
    storage: &mut Storage<'s>,
) -> Result<Shader<'s>> {
    let mut shader = parse(input, request.denormals, storage)?;
    rewrite(&mut shader.body, storage, request.folding, |copy| copy.refold())?;
    Ok(shader)
}

/// The shader exactly as it is written, with any dead code.
pub fn parse<'s>(
    input: &[u8],
    denormals: Denormals,
    storage: &mut Storage<'s>,
) -> Result<Shader<'s>> {
    let line_end = char::from(line_end(input)?);
    let text = core::str::from_utf8(input).map_err(|error| {
        Error::malformed("the text is not UTF-8").at(Place::Byte(error.valid_up_to() as u32))
    })?;
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut lines = text.split(line_end).zip(1..).map(|(text, number)| Line::new(text, number));
    let mut lines = lines.by_ref().filter(|line| !line.is_finished());
    let mut next_or_blank = || lines.next().unwrap_or(Line::new("", 1));

    let mut header = next_or_blank();
    if !header.take_keyword(HEADER.0) {
        return Err(header.error("the text must start with `warpsmith-ir 1`"));
    }
    if header.field::<u32>("expected the format's version")? != HEADER.1 {
        return Err(Error::unsupported("this version of the IR's text form").at(header.start()));
    }
    header.finish()?;
    let mut line = next_or_blank();
    if !line.take_keyword(".stage") {
        return Err(line.error("expected `.stage`"));
    }
    let (stage_place, arena) = (line.start(), storage.arena());
    let mut shader = Shader::new(arena, line.field("no stage has this name")?, denormals);
    line.finish()?;

    let frame = storage.frame();
    let mut declarations = Declarations::new(arena, frame.arena());
    let mut instructions = Instructions::new(frame.arena());
    for mut line in lines {
        if !declarations.read(&mut line, &mut shader)? {
            instructions.read(&mut line)?;
        }
        line.finish()?;
    }
    declarations.attach_members(&mut shader)?;
    instructions.write(&mut shader.body)?;
    validate(&shader, frame.arena()).map_err(|error| match error.place {
        Some(Place::Value(value)) => Error { place: instructions.place(value), ..error },
        _ if error.kind == crate::ErrorKind::StorageFull => error,
        _ => error.at(stage_place),
    })?;
    let mut modes = shader.modes;
    check_modes(shader.stage, &mut modes)
        .and(at_most(modes.shared_bytes, "bytes of workgroup memory", MAX_VARIABLE_BYTES))
        .map_err(|error| error.at(stage_place))?;
    Ok(shader)
}
