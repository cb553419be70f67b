//! The lines that start with a dot.

use super::line::Line;
use crate::error::{Result, at_most, malformed, require, unsupported};
use crate::front::shared::limits::MAX_ELEMENTS;
use crate::interface::{
    Attribute, Capture, FEEDBACK_BUFFERS, Member, Resource, ResourceId, Subroutine, Variable,
};
use crate::ir::Shader;
use crate::ir::syntax::{Field, Words, parse_mode};
use crate::storage::{Arena, List};

const MAX_DECLARATIONS: u32 = 1 << 18;

pub struct Declarations<'s, 'f> {
    arena: Arena<'s>,
    /// Of the latest resource.
    members: List<'f, Member<'s>>,
    count: u32,
}

/// The value after `key`, if that comes next.
fn keyed<T: Field>(line: &mut Line<'_>, key: &str, default: T) -> Result<T> {
    if line.take_keyword(key) {
        line.field(malformed!("this is no value for its key"))
    } else {
        Ok(default)
    }
}

impl<'s, 'f> Declarations<'s, 'f> {
    pub fn new(arena: Arena<'s>, scratch: Arena<'f>) -> Self {
        Self { arena, members: List::new(scratch), count: 0 }
    }

    /// Returns whether the line is a declaration.
    pub fn read(&mut self, line: &mut Line<'_>, shader: &mut Shader<'s>) -> Result<bool> {
        if !line.peek().starts_with('.') {
            return Ok(false);
        }
        let start = *line;
        match line.word() {
            ".mode" => {
                parse_mode(&mut shader.modes, line).map_err(|what| line.error(what))?;
                let controls = shader.modes.float_controls;
                if !controls.any() && controls != Default::default() {
                    return Err(start.error(unsupported!("float controls, which this build lacks")));
                }
                shader.set_controls(controls);
            }
            ".resource" => {
                self.attach_members(shader)?;
                let resource = self.resource(line, ResourceId::new(shader.resources.len()))?;
                at_most!(resource.count, "elements in an array of resources", MAX_ELEMENTS)
                    .map_err(|error| error.at(start.here()))?;
                shader.resources.push(resource)?;
            }
            ".member" if shader.resources.is_empty() => {
                return Err(start.error(malformed!("a member must follow its resource")));
            }
            ".member" => self.members.push(Member {
                name: line.quoted(self.arena)?,
                offset: keyed(line, "offset", 0)?,
                size: keyed(line, "size", 0)?,
                location: keyed(line, "location", None)?,
                initial_value: self.initial_value(line)?,
                ty: Default::default(),
            })?,
            ".capture" => {
                let capture = self.capture(line);
                shader.captures.push(capture.map_err(|error| error.at(start.here()))?)?
            }
            ".subroutine" => shader.subroutines.push(Subroutine {
                uniform: line.quoted(self.arena)?,
                name: line.quoted(self.arena)?,
                index: keyed(line, "index", 0)?,
            })?,
            ".input" => shader.inputs.push(self.variable(line)?)?,
            ".output" => shader.outputs.push(self.variable(line)?)?,
            ".data" => read_bytes(line, &mut shader.data)?,
            _ => return Err(start.error(malformed!("no declaration has this name"))),
        }
        self.count += 1;
        at_most!(self.count, "declarations", MAX_DECLARATIONS)
            .map_err(|error| error.at(start.here()))?;
        Ok(true)
    }

    pub fn attach_members(&mut self, shader: &mut Shader<'s>) -> Result<()> {
        if let Some(resource) = shader.resources.last_mut() {
            resource.members = self.arena.copy(&self.members)?;
        }
        self.members.clear();
        Ok(())
    }

    fn resource(&self, line: &mut Line<'_>, id: ResourceId) -> Result<Resource<'s>> {
        let start = *line;
        if ResourceId::parse(line) != Some(id) {
            return Err(start.error(malformed!("resources must be numbered in order, from @0")));
        }
        Ok(Resource {
            kind: line.field(malformed!("no kind of resource has this name"))?,
            name: line.quoted(self.arena)?,
            set: keyed(line, "set", 0)?,
            binding: keyed(line, "binding", 0)?,
            count: keyed(line, "count", 1)?,
            size: keyed(line, "size", 0)?,
            // Slots belong to an ABI, and each compilation assigns them anew.
            slot: keyed(line, "slot", None::<u32>).map(|_| None)?,
            alignment: 0,
            shape: keyed(line, "shape", None)?,
            holds_integers: false,
            format: keyed(line, "format", None)?,
            location: keyed(line, "location", None)?,
            is_unaliased: line.take_keyword("unaliased"),
            declarator: if line.take_keyword("declarator") { line.quoted(self.arena)? } else { "" },
            members: &[],
        })
    }

    fn initial_value(&self, line: &mut Line<'_>) -> Result<&'s [u8]> {
        let mut bytes = List::new(self.arena);
        if line.take_keyword("initial") {
            read_bytes(line, &mut bytes)?;
        }
        Ok(bytes.into_slice())
    }

    fn capture(&self, line: &mut Line<'_>) -> Result<Capture<'s>> {
        let name = line.quoted(self.arena)?;
        let first: Attribute = line.field(malformed!("no attribute has this name"))?;
        let words = Capture::new(name, first, keyed(line, "components", 1)?);
        let (stream, buffer) = (keyed(line, "stream", 0)?, keyed(line, "buffer", 0)?);
        let capture = Capture { stream, buffer, offset: keyed(line, "offset", 0)?, ..words };
        let fits = (1..=4 - capture.component).contains(&capture.components)
            && (capture.buffer as usize) < FEEDBACK_BUFFERS;
        require(fits, malformed!("a capture's components or buffer are out of range"))?;
        Ok(capture)
    }

    fn variable(&self, line: &mut Line<'_>) -> Result<Variable<'s>> {
        Ok(Variable {
            name: line.quoted(self.arena)?,
            location: keyed(line, "location", 0)?,
            component: keyed(line, "component", 0)?,
            locations: keyed(line, "locations", 1)?,
            per_patch: line.take_keyword("patch"),
            ty: Default::default(),
        })
    }
}

/// Appends the rest of a line, which is in hexadecimal.
pub fn read_bytes(line: &mut Line<'_>, data: &mut List<'_, u8>) -> Result<()> {
    while !line.is_finished() {
        let (error, word) =
            (line.error(malformed!("expected pairs of hexadecimal digits")), line.word());
        for start in (0..word.len()).step_by(2) {
            let byte =
                word.get(start..start + 2).and_then(|pair| u8::from_str_radix(pair, 16).ok());
            data.push(byte.ok_or(error)?)?;
        }
    }
    Ok(())
}
