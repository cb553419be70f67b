//! The outputs that show a shader before it is lowered for a chip.

use warpsmith::{Error, inspect};

use super::unit::{Compiler, Unit};
use crate::failure::{Failure, Result};
use crate::glsl;
use crate::storage::Storage;

type Shown<T> = std::result::Result<T, Error>;

impl Compiler<'_> {
    /// A view of the optimised IR.
    pub fn show_ir<T>(&self, unit: &Unit<'_>, show: fn(&inspect::Ir<'_>) -> Shown<T>) -> Result<T> {
        let (input, options) = (unit.task.input, self.options(&unit.task));
        let view = Storage::new(None)
            .lend(|memory| show(&inspect::optimize(&input.bytes, &options, memory, |_, _| {})?));
        view.map_err(|error| input.blame(error))
    }

    /// The input with its includes and macros put in. It must give the same IR.
    pub fn standalone_glsl(&self, unit: &Unit<'_>) -> Result<String> {
        let (input, mut options) = (unit.task.input, self.options(&unit.task));
        let blame = |failure: Failure| failure.in_file(&input.path);
        let includes = input.includes.as_ref();
        let includes = includes.ok_or_else(|| blame(Failure::usage("the input is not GLSL")))?;
        let (wanted, line_offset) =
            self.show_ir(unit, |ir| Ok((ir.to_string(), ir.line_offset())))?;
        let text = String::from_utf8_lossy(&input.bytes);
        let text =
            glsl::standalone(&text, includes, options.glsl.defines, line_offset).map_err(blame)?;
        (options.glsl.defines, options.glsl.host) = (&[], None);
        let made = Storage::new(None).lend(|memory| {
            Ok(inspect::optimize(text.as_bytes(), &options, memory, |_, _| {})?.to_string())
        });
        let why = "the shader would change its meaning with its includes and macros put in";
        (made == Ok(wanted)).then_some(text).ok_or_else(|| blame(Failure::unsupported(why)))
    }
}

pub fn live_ranges(ir: &inspect::Ir<'_>) -> Shown<String> {
    let mut text = String::new();
    Storage::new(None).lend(|memory| ir.write_live_ranges(memory, &mut text)).map(|()| text)
}
