//! Reads the IR's text form, which `docs/ir.md` describes.
//!
//! The text is first taken down as it stands and validated, because the builder trusts its caller.

mod declarations;
mod instructions;
mod line;

use crate::error::{Error, Place, Result, at_most, malformed, unsupported};
use crate::front::shared::Request;
use crate::front::shared::limits::{MAX_VARIABLE_BYTES, check_length, check_modes, lines};
use crate::ir::syntax::{HEADER, Words};
use crate::ir::{Denormals, Shader, rewrite, validate};
use crate::storage::Storage;
pub(crate) use declarations::Declarations;
#[cfg(feature = "assemble")]
pub(crate) use declarations::read_bytes;
use instructions::Instructions;
#[cfg(feature = "build")]
pub(crate) use instructions::operation;
pub(crate) use line::Line;

pub fn read<'s>(
    input: &[u8],
    request: &Request<'_>,
    storage: &mut Storage<'s>,
) -> Result<Shader<'s>, Error> {
    let mut shader = parse(input, request.denormals, storage)?;
    rewrite(&mut shader.body, storage, request.folding, |copy| copy.refold())?;
    Ok(shader)
}

/// The shader exactly as it is written, with any dead code.
pub fn parse<'s>(
    input: &[u8],
    denormals: Denormals,
    storage: &mut Storage<'s>,
) -> Result<Shader<'s>, Error> {
    check_length(input)?;
    let text = core::str::from_utf8(input).map_err(|error| {
        malformed!("the text is not UTF-8").at(error.valid_up_to()).locate(Place::Byte)
    })?;
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    parse_lines(
        lines(text.as_bytes()).map(|(start, end)| Line::new(&text[start..end], start)),
        denormals,
        storage,
    )
    .map_err(|failure| failure.locate(|offset| Place::in_text(text.as_bytes(), offset)))
}

fn parse_lines<'s, 't>(
    lines: impl Iterator<Item = Line<'t>>,
    denormals: Denormals,
    storage: &mut Storage<'s>,
) -> Result<Shader<'s>> {
    let mut lines = lines.filter(|line| !line.is_finished());
    let mut next_or_blank = || lines.next().unwrap_or(Line::new("", 0));

    let mut header = next_or_blank();
    if !header.take_keyword(HEADER.0) {
        return Err(header.error(malformed!("the text must start with `warpsmith-ir 1`")));
    }
    if header.field::<u32>(malformed!("expected the format's version"))? != HEADER.1 {
        return Err(unsupported!("this version of the IR's text form").at(header.start()));
    }
    header.finish()?;
    let mut line = next_or_blank();
    if !line.take_keyword(".stage") {
        return Err(line.error(malformed!("expected `.stage`")));
    }
    let (stage_place, arena) = (line.start(), storage.arena());
    let mut shader =
        Shader::new(arena, line.field(malformed!("no stage has this name"))?, denormals);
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
    validate(&shader, frame.arena()).map_err(|failure| match failure.position() {
        Some(value) => failure.moved(instructions.place(value)),
        None => failure.at(stage_place),
    })?;
    let mut modes = shader.modes;
    check_modes(shader.stage, &mut modes)
        .and(at_most!(modes.shared_bytes, "bytes of workgroup memory", MAX_VARIABLE_BYTES))
        .map_err(|error| error.at(stage_place))?;
    Ok(shader)
}
