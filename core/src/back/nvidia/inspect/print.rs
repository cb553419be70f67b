//! Text for people. `v8:2` is a vector of two words, and `p3` a virtual predicate.

use core::fmt::{self, Display, Formatter, from_fn};

use super::View;
use crate::back::nvidia::layout::Listing;
use crate::back::nvidia::machine::{Code, File, Inst, Operand};
use crate::chip::nvidia::{self as isa, Control, Guard, Part, Pred, Reg};
use crate::ir::RegionKind;
use crate::pass::Terse;

impl Display for View<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut depth = 0;
        for inst in self.function.insts.iter() {
            if self.is_allocated() && inst.vanishes(&self.function.registers) {
                continue;
            }
            depth -= usize::from(matches!(inst.code, Code::Else | Code::End));
            let line = self.line(inst, |f, place| self.register(f, place));
            writeln!(f, "{:1$}{line}", "", 2 * depth)?;
            depth += usize::from(matches!(inst.code, Code::Else | Code::Open { .. }));
        }
        Ok(())
    }
}

impl View<'_> {
    /// `register` writes the places that the allocator chooses.
    pub(super) fn line(
        &self,
        inst: &Inst,
        register: impl Fn(&mut Formatter<'_>, Operand) -> fmt::Result,
    ) -> impl Display {
        from_fn(move |f| {
            let operand = |f: &mut Formatter<'_>, operand: Operand| match operand.is_virtual() {
                true => modified(f, operand, from_fn(|f| register(f, operand.bare()))),
                false => write_operand(f, operand, &self.function.immediates),
            };
            list(f, ["", " = "], results(inst.dst), operand)?;
            write_code(f, inst.code)?;
            list(f, [" ", ""], inst.src.into_iter().filter(|source| !source.is_none()), operand)
        })
    }

    fn register(&self, f: &mut Formatter<'_>, place: Operand) -> fmt::Result {
        let (Some(first), words) = (place.first(), place.words()) else { return Ok(()) };
        match self.function.registers[first].file {
            _ if self.is_allocated() => {
                write_operand(f, place.allocated(&self.function.registers), &[])?
            }
            File::Words => write!(f, "v{}", first.index())?,
            File::Predicates => write!(f, "p{}", first.index())?,
        }
        if words > 1 { write!(f, ":{words}") } else { Ok(()) }
    }
}

fn results<const N: usize>(dst: [Operand; N]) -> impl Iterator<Item = Operand> {
    dst.into_iter().filter(|result| !matches!(*result, Operand::NONE | Operand::TRUE))
}

fn write_op(f: &mut Formatter<'_>, op: isa::Op, sets_cc: bool) -> fmt::Result {
    write!(f, "{}{}", Terse(op), if sets_cc { ".cc" } else { "" })
}

fn write_code(f: &mut Formatter<'_>, code: Code) -> fmt::Result {
    match code {
        _ if let Some(op) = code.op() => write_op(f, op, code == Code::AddWithCarry),
        Code::Give(register) => write!(f, "give(R{})", register.0),
        Code::Take(register) => write!(f, "take(R{})", register.0),
        Code::Open { kind, splits, case } => {
            let name = match kind {
                RegionKind::If => "if",
                RegionKind::Block => "block",
                RegionKind::Loop => "loop",
            };
            write!(f, "{name}{}", if splits { "(splits)" } else { "" })?;
            case.iter().try_for_each(|case| write!(f, "(case {})", case.number))
        }
        other => Terse(other).fmt(f),
    }
}

/// Items with commas between them, and something around them if there are any.
fn list<T>(
    f: &mut Formatter<'_>,
    [before, after]: [&str; 2],
    items: impl Iterator<Item = T>,
    write: impl Fn(&mut Formatter<'_>, T) -> fmt::Result,
) -> fmt::Result {
    let (mut gap, mut end) = (before, "");
    for item in items {
        f.write_str(gap)?;
        write(f, item)?;
        (gap, end) = (", ", after);
    }
    f.write_str(end)
}

fn modified(f: &mut Formatter<'_>, src: Operand, operand: impl Display) -> fmt::Result {
    let sign = |is_set, sign| if is_set { sign } else { "" };
    let bar = sign(src.abs(), "|");
    write!(f, "{}{}{bar}{operand}{bar}", sign(src.neg(), "-"), sign(src.not(), "!"))?;
    if src.part() == Part::Whole { Ok(()) } else { write!(f, ".{:?}", src.part()) }
}

fn write_operand(f: &mut Formatter<'_>, src: Operand, immediates: &[u32]) -> fmt::Result {
    let operand = from_fn(|f| match src.unpacked(immediates) {
        isa::Operand::None => Ok(()),
        isa::Operand::Reg(Reg::ZERO) => f.write_str("RZ"),
        isa::Operand::Reg(register) => write!(f, "R{}", register.0),
        isa::Operand::Pred(Pred::TRUE) => f.write_str("PT"),
        isa::Operand::Pred(predicate) => write!(f, "P{}", predicate.0),
        isa::Operand::Imm(bits) | isa::Operand::LongImm(bits) => write!(f, "{bits:#x}"),
        isa::Operand::Const { bank, offset } => write!(f, "c[{bank}][{offset:#x}]"),
    });
    modified(f, src, operand)
}

/// Lines are numbered, and a jump names the line that it goes to.
impl Display for Listing<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let operand = |f: &mut Formatter<'_>, operand| write_operand(f, operand, self.immediates);
        for (number, line) in self.lines.iter().enumerate() {
            write!(f, "{number:4}  ")?;
            let guard = Some(line.guard).filter(|&guard| guard != Guard::ALWAYS);
            let guard = guard.map(|guard| Operand::predicate(guard.pred).inverted_if(guard.not));
            list(f, ["@", " "], guard.into_iter(), operand)?;
            list(f, ["", " = "], results(line.dst), operand)?;
            write_op(f, line.op, line.sets_cc)?;
            list(f, [" ", ""], line.src.into_iter().filter(|source| !source.is_none()), operand)?;
            if let Some(label) = line.target() {
                write!(f, " -> {}", self.labels[label])?;
            }
            write_control(f, line.control.into())?;
        }
        Ok(())
    }
}

fn write_control(f: &mut Formatter<'_>, control: Control) -> fmt::Result {
    let Control { stall, yields, write_barrier, read_barrier, wait, reuse, sched } = control;
    if control == Control::stall(1) {
        return writeln!(f);
    }
    if sched != 0 {
        return writeln!(f, "; sched={sched:#04x}");
    }
    write!(f, "; stall={stall}{}", if yields { " yield" } else { "" })?;
    let number = |f: &mut Formatter<'_>, number: u8| number.fmt(f);
    let bits = |mask: u8| (0..8).filter(move |bit| mask >> bit & 1 != 0);
    list(f, [" wr=", ""], write_barrier.into_iter(), number)?;
    list(f, [" rd=", ""], read_barrier.into_iter(), number)?;
    list(f, [" wait=", ""], bits(wait), number)?;
    list(f, [" reuse=", ""], bits(reuse), number)?;
    writeln!(f)
}
