//! Prints the text form. A value's name is its number, as in error messages.

use core::fmt::{self, Display, Formatter, Write};

use super::syntax::{HEADER, Spelled, print_modes};
use super::{Body, Op, Shader, Type, Value};
use crate::interface::{Capture, Resource, Subroutine, Variable};

/// Deeper regions are indented no further, so that the text stays in step with the shader's size.
const MAX_INDENT: usize = 32;
const DATA_BYTES_PER_LINE: usize = 32;

struct Quoted<'a>(&'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for letter in self.0.chars() {
            if letter.is_ascii_control() || matches!(letter, '"' | '\\') {
                write!(f, "\\{:02x}", u32::from(letter))?;
            } else {
                f.write_char(letter)?;
            }
        }
        f.write_char('"')
    }
}

fn print_resource(index: usize, resource: &Resource<'_>, f: &mut Formatter<'_>) -> fmt::Result {
    let Resource {
        name,
        kind,
        set,
        binding,
        count,
        slot,
        size,
        members,
        location,
        shape,
        format,
        ..
    } = *resource;
    write!(f, ".resource @{index} {kind} {} set {set} binding {binding}", Quoted(name))?;
    let numbers =
        [("count", count, 1), ("size", size, 0), ("slot", slot.unwrap_or(u32::MAX), u32::MAX)];
    for (key, number, _) in numbers.iter().filter(|(_, number, default)| number != default) {
        write!(f, " {key} {number}")?;
    }
    shape.map_or(Ok(()), |shape| write!(f, " shape {}", Spelled(shape)))?;
    format.map_or(Ok(()), |format| write!(f, " format {format}"))?;
    location.map_or(Ok(()), |location| write!(f, " location {location}"))?;
    if resource.is_unaliased {
        f.write_str(" unaliased")?;
    }
    if !resource.declarator.is_empty() {
        write!(f, " declarator {}", Quoted(resource.declarator))?;
    }
    writeln!(f)?;
    members.iter().try_for_each(|member| {
        write!(f, ".member {} offset {} size {}", Quoted(member.name), member.offset, member.size)?;
        member.location.map_or(Ok(()), |location| write!(f, " location {location}"))?;
        if !member.initial_value.is_empty() {
            f.write_str(" initial")?;
        }
        print_bytes(member.initial_value, f)
    })
}

/// Ends the line.
pub fn print_bytes(bytes: &[u8], f: &mut Formatter<'_>) -> fmt::Result {
    for word in bytes.chunks(4) {
        f.write_char(' ')?;
        word.iter().try_for_each(|byte| write!(f, "{byte:02x}"))?;
    }
    writeln!(f)
}

fn print_capture(capture: &Capture<'_>, f: &mut Formatter<'_>) -> fmt::Result {
    let Capture { name, first, components, stream, buffer, offset, .. } = *capture;
    write!(f, ".capture {} {} components {components}", Quoted(name), Spelled(first))?;
    writeln!(f, " stream {stream} buffer {buffer} offset {offset}")
}

fn print_variable(keyword: &str, variable: &Variable<'_>, f: &mut Formatter<'_>) -> fmt::Result {
    let Variable { name, location, component, locations, per_patch, .. } = *variable;
    write!(f, "{keyword} {} location {location} component {component}", Quoted(name))?;
    writeln!(f, " locations {locations}{}", if per_patch { " patch" } else { "" })
}

impl Display for Shader<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{} {}\n.stage {}", HEADER.0, HEADER.1, self.stage)?;
        print_modes(&self.modes, f)?;
        self.resources
            .iter()
            .enumerate()
            .try_for_each(|(n, resource)| print_resource(n, resource, f))?;
        self.inputs.iter().try_for_each(|input| print_variable(".input", input, f))?;
        self.outputs.iter().try_for_each(|output| print_variable(".output", output, f))?;
        self.captures.iter().try_for_each(|capture| print_capture(capture, f))?;
        for &Subroutine { uniform, name, index } in self.subroutines.iter() {
            writeln!(f, ".subroutine {} {} index {index}", Quoted(uniform), Quoted(name))?;
        }
        for line in self.data.chunks(DATA_BYTES_PER_LINE) {
            f.write_str(".data")?;
            print_bytes(line, f)?;
        }
        write!(f, "\n{}", self.body)
    }
}

impl Display for Body<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut depth: usize = 0;
        for value in self.values() {
            let op = self.op(value);
            depth = depth.saturating_sub(matches!(op, Op::Else(_) | Op::End(_)).into());
            let is_empty_else = matches!(op, Op::Else(id) if self.region(id).end == value.next());
            if !matches!(op, Op::Const) && !is_empty_else {
                let indent = 2 * depth.min(MAX_INDENT);
                writeln!(f, "{:indent$}{}", "", self.display(value))?;
            }
            depth +=
                usize::from(matches!(op, Op::If(_) | Op::Else(_) | Op::Block(_) | Op::Loop(_)));
        }
        Ok(())
    }
}

impl Body<'_> {
    /// One instruction, as a line of the text form.
    pub fn display(&self, value: Value) -> impl Display {
        fmt::from_fn(move |f| {
            let inst = self.inst(value);
            match inst.ty {
                Type::Void => {}
                Type::B64 => write!(f, "%{}:b64 = ", value.index())?,
                ty if ty.is_narrow() => write!(f, "%{}:{ty} = ", value.index())?,
                _ => write!(f, "%{} = ", value.index())?,
            }
            write!(f, "{}{}", if inst.precise { "precise " } else { "" }, inst.op)?;
            for (index, &arg) in self.args(value).iter().enumerate() {
                f.write_str(if index == 0 { " " } else { ", " })?;
                match self.constant(arg) {
                    Some(bits) => print_constant(self.ty(arg), bits, inst.op, f)?,
                    None => write!(f, "%{}", arg.index())?,
                }
            }
            Ok(())
        })
    }
}

/// Any spelling gives the same bits back. The choice is only for the reader.
fn print_constant(ty: Type, bits: u64, user: Op, f: &mut Formatter<'_>) -> fmt::Result {
    let (float, signed) = match ty {
        Type::Bool => return write!(f, "{}", bits != 0),
        _ if ty.is_narrow() => return write!(f, "{bits:#x}:{ty}"),
        Type::B64 => (f64::from_bits(bits), bits as i64),
        _ => (f32::from_bits(bits as u32).into(), (bits as i32).into()),
    };
    let moves_bits =
        matches!(user, Op::Select | Op::Phi | Op::Output(_) | Op::Store { .. } | Op::Texture(_));
    let is_float = user.reads_floats() || moves_bits && (1e-6..1e7).contains(&float.abs());
    match ty {
        Type::B64 if is_float && float.is_finite() => write!(f, "{float:?}")?,
        _ if is_float && float.is_finite() => write!(f, "{:?}", float as f32)?,
        _ if signed.unsigned_abs() <= 4096 => write!(f, "{signed}")?,
        _ => write!(f, "{bits:#x}")?,
    }
    if ty == Type::B64 { f.write_str(":b64") } else { Ok(()) }
}
