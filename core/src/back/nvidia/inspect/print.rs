//! Text for people. `v8:2` is a vector of two words, and `p3` a virtual predicate.

use core::fmt::{self, Display, Formatter, from_fn};

use super::View;
use crate::back::nvidia::layout::instructions::{self, vanishes};
use crate::back::nvidia::layout::{Line, Listing};
use crate::back::nvidia::machine::{Code, File, Inst, Place, Source};
use crate::chip::nvidia::{Control, Dst, Guard, Operand, Part, Pred, Reg, Src};
use crate::ir::RegionKind;
use crate::pass::Terse;

impl Display for View<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut depth = 0;
        for inst in self.function.insts.iter() {
            if self.is_allocated() && vanishes(self.function, inst) {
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
        register: impl Fn(&mut Formatter<'_>, Place) -> fmt::Result,
    ) -> impl Display {
        from_fn(move |f| {
            let source = |f: &mut Formatter<'_>, source: Source| {
                let src = instructions::source(self.function, source);
                match source.place {
                    Place::Virtual { .. } => {
                        modified(f, src, from_fn(|f| register(f, source.place)))
                    }
                    _ => write_source(f, src),
                }
            };
            let results =
                inst.dst.iter().filter(|place| !matches!(place, Place::None | Place::True));
            list(f, ["", " = "], results.map(|&place| place.into()), source)?;
            write_code(f, inst.code)?;
            list(f, [" ", ""], inst.src.into_iter().filter(|src| src.place != Place::None), source)
        })
    }

    fn register(&self, f: &mut Formatter<'_>, place: Place) -> fmt::Result {
        let Place::Virtual { first, words, .. } = place else { return Ok(()) };
        match self.function.registers[first].file {
            _ if self.is_allocated() => {
                write_source(f, instructions::source(self.function, place.into()))?
            }
            File::Words => write!(f, "v{}", first.index())?,
            File::Predicates => write!(f, "p{}", first.index())?,
        }
        if words > 1 { write!(f, ":{words}") } else { Ok(()) }
    }
}

fn write_code(f: &mut Formatter<'_>, code: Code) -> fmt::Result {
    match code {
        Code::Op(op) | Code::Conversion(op) => Terse(op).fmt(f),
        Code::OpWithCarry(op) => write!(f, "{}.cc", Terse(op)),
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

fn modified(f: &mut Formatter<'_>, src: Src, operand: impl Display) -> fmt::Result {
    let sign = |is_set, sign| if is_set { sign } else { "" };
    let bar = sign(src.abs, "|");
    write!(f, "{}{}{bar}{operand}{bar}", sign(src.neg, "-"), sign(src.not, "!"))?;
    if src.part == Part::Whole { Ok(()) } else { write!(f, ".{:?}", src.part) }
}

fn write_source(f: &mut Formatter<'_>, src: Src) -> fmt::Result {
    let operand = from_fn(|f| match src.operand {
        Operand::None => Ok(()),
        Operand::Reg(Reg::ZERO) => f.write_str("RZ"),
        Operand::Reg(register) => write!(f, "R{}", register.0),
        Operand::Pred(Pred::TRUE) => f.write_str("PT"),
        Operand::Pred(predicate) => write!(f, "P{}", predicate.0),
        Operand::Imm(bits) | Operand::LongImm(bits) => write!(f, "{bits:#x}"),
        Operand::Const { bank, offset } => write!(f, "c[{bank}][{offset:#x}]"),
    });
    modified(f, src, operand)
}

/// Lines are numbered, and a jump names the line that it goes to.
impl Display for Listing<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (number, &Line { inst, control, target }) in self.lines.iter().enumerate() {
            write!(f, "{number:4}  ")?;
            let guard = Some(inst.guard).filter(|&guard| guard != Guard::ALWAYS);
            list(f, ["@", " "], guard.into_iter().map(Src::from), write_source)?;
            let results = inst.dst.into_iter().filter_map(|dst| match dst {
                Dst::None | Dst::PT => None,
                Dst::Reg(register) => Some(Src::reg(register.0)),
                Dst::Pred(predicate) => Some(Src::pred(predicate.0)),
            });
            list(f, ["", " = "], results, write_source)?;
            write_code(
                f,
                if inst.sets_cc { Code::OpWithCarry(inst.op) } else { Code::Op(inst.op) },
            )?;
            list(f, [" ", ""], inst.src.into_iter().filter(|&src| src != Src::NONE), write_source)?;
            if let Some(label) = target {
                write!(f, " -> {}", self.labels[label])?;
            }
            write_control(f, control)?;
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
