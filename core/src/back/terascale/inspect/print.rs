//! Text for people. `v8.y` is a variable that has its channel, and `||` continues a group.

use core::fmt::{self, Display, Formatter, from_fn};

use super::{Inst, Item, Stage, View};
use crate::back::terascale::layout::Listing;
use crate::back::terascale::machine::{
    Arg, BANK_VECTORS, Function, Helpers, Kind, Marker, Purpose, Var, Work,
};
use crate::chip::terascale::{Cf, Channel, Fetch, Inline, Operation, OutputScale, PredicateSelect};
use crate::pass::Terse;

impl Display for View<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        use Marker::{Block, Else, EndIf, EndLoop, If, Loop};
        let (mut depth, mut starts_group) = (0, true);
        for item in self.items() {
            let inst = match item {
                Item::Clause(kind) => {
                    writeln!(f, "{:1$}{kind} clause", "", 2 * depth)?;
                    continue;
                }
                Item::Inst(inst) => inst,
            };
            let work = inst.node.work;
            depth -= usize::from(matches!(work, Work::Marker(Else | EndIf | EndLoop)));
            let lead = match work {
                _ if !starts_group => " || ",
                Work::Alu(_) | Work::Fetch(_) if self.stage >= Stage::Scheduled => "    ",
                _ => "",
            };
            let line = self.line(inst, |f, var| self.variable(f, var));
            write!(f, "{:1$}{lead}", "", 2 * depth)?;
            inst.channel.map_or(Ok(()), |channel| write!(f, "{}: ", letter(channel)))?;
            writeln!(f, "{line}")?;
            depth += usize::from(matches!(work, Work::Marker(If | Else | Loop(_) | Block)));
            starts_group = inst.ends_group;
        }
        Ok(())
    }
}

fn letter(channel: Channel) -> char {
    ['x', 'y', 'z', 'w'][channel as usize]
}

impl View<'_> {
    /// `variable` writes the places that the allocator chooses.
    pub(super) fn line(
        &self,
        inst: Inst<'_>,
        variable: impl Fn(&mut Formatter<'_>, Var) -> fmt::Result,
    ) -> impl Display {
        from_fn(move |f| {
            let list = |f: &mut Formatter<'_>, args: &[Arg], before| {
                args.iter().enumerate().try_for_each(|(index, &arg)| {
                    f.write_str(if index == 0 { before } else { ", " })?;
                    write_arg(f, arg, self.function, &variable)
                })
            };
            let (results, sources) = (inst.results(), inst.sources());
            if results.iter().any(|result| result.is_used()) {
                list(f, &results, "")?;
                f.write_str(" = ")?;
            }
            self.work(f, inst.node.work)?;
            let count = sources.iter().rposition(|it| it.is_used()).map_or(0, |last| last + 1);
            list(f, &sources[..count], " ")
        })
    }

    fn variable(&self, f: &mut Formatter<'_>, var: Var) -> fmt::Result {
        let variable = self.function.vars[var];
        match (variable.register, self.stage) {
            (Some(register), _) => write!(f, "R{register}")?,
            // It is only forwarded.
            (None, Stage::Allocated) => f.write_str("_")?,
            (None, _) => write!(f, "v{}", var.index())?,
        }
        variable.channel.map_or(Ok(()), |channel| write!(f, ".{}", letter(channel)))
    }

    fn work(&self, f: &mut Formatter<'_>, work: Work) -> fmt::Result {
        match work {
            Work::Alu(compute) => {
                match compute.operation() {
                    Operation::Alu(op) => op.fmt(f)?,
                    other => Terse(other).fmt(f)?,
                }
                if compute.scale != OutputScale::None {
                    write!(f, ".{}", Terse(compute.scale))?;
                }
                if compute.purpose != Purpose::Plain {
                    write!(f, ".{}", Terse(compute.purpose))?;
                }
                if compute.predicate != PredicateSelect::Off {
                    write!(f, ".{}", Terse(compute.predicate))?;
                }
                f.write_str(if compute.clamp { ".clamp" } else { "" })
            }
            // The registers and swizzles of these forms are yet to be filled in.
            Work::Fetch(form) => match self.function.fetches[form as usize].fetch {
                Fetch::Texture(fetch) => {
                    write!(f, "{}(t{} s{})", fetch.op, fetch.resource, fetch.sampler)
                }
                Fetch::Vertex(fetch) => {
                    write!(f, "{}(b{} +{})", fetch.op, fetch.buffer, fetch.offset)
                }
                Fetch::Read(read) => write!(f, "{}({})", read.op, read.base),
                other => Terse(other).fmt(f),
            },
            Work::Control(index) => match self.function.controls[index as usize] {
                Cf::Export(export) => write!(f, "EXPORT({} {})", export.kind, export.base),
                Cf::Memory(memory) => write!(f, "{}({} {})", memory.op, memory.access, memory.base),
                Cf::Flow(flow) => flow.op.fmt(f),
                other => Terse(other).fmt(f),
            },
            Work::Marker(Marker::Loop(Helpers::Stay)) => f.write_str("loop"),
            Work::Marker(marker) => Terse(marker).fmt(f),
            other => Terse(other).fmt(f),
        }
    }
}

fn write_arg(
    f: &mut Formatter<'_>,
    arg: Arg,
    function: &Function,
    variable: impl Fn(&mut Formatter<'_>, Var) -> fmt::Result,
) -> fmt::Result {
    let (number, channel, bar) =
        (arg.number(), letter(arg.channel()), if arg.is_absolute() { "|" } else { "" });
    write!(f, "{}{bar}", if arg.is_negated() { "-" } else { "" })?;
    match arg.kind() {
        Kind::Unused => f.write_str("_"),
        Kind::Var => variable(f, Var::new(number as usize)),
        Kind::Literal => write!(f, "{:#x}", function.literal_bits(arg)),
        Kind::Inline => Inline::ALL[number as usize].fmt(f),
        Kind::Uniform => {
            write!(f, "CB{}[{}].{channel}", number / BANK_VECTORS, number % BANK_VECTORS)
        }
        Kind::File => write!(f, "C{number}.{channel}"),
        Kind::RelativeFile => write!(f, "C[{number}+AR].{channel}"),
        Kind::Parameter => write!(f, "Param{number}.{channel}"),
        Kind::Register => write!(f, "R{number}.{channel}"),
        Kind::RelativeRegister => write!(f, "R[{number}+AR].{channel}"),
        Kind::Forwarded if number < 4 => write!(f, "PV.{channel}"),
        Kind::Forwarded => f.write_str("PS"),
    }?;
    f.write_str(bar)
}

/// The control-flow program. Its clauses are already encoded, and are as `allocate` showed them.
impl Display for Listing<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut lines = self.cf.iter().enumerate();
        lines.try_for_each(|(address, cf)| writeln!(f, "{address:4}  {}", Terse(cf)))
    }
}
