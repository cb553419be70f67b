//! The lines of an ALU group.

use core::fmt::{self, Formatter};

use super::super::code::{Group, SCALAR_SLOT, Slot};
use super::super::operations::source_count;
use super::{flag, property, register, relative};
use crate::chip::terascale::{
    BankSwizzle, Channel, Operand, Operation, PredicateSelect, Register, Source,
};

pub fn group(f: &mut Formatter<'_>, group: &Group, number: u32) -> fmt::Result {
    for (index, slot) in group.slots.iter().enumerate() {
        if index == 0 { write!(f, "{number:7} ") } else { f.write_str("        ") }?;
        text(f, slot)?;
        writeln!(f)?;
    }
    let Some((first, rest)) = group.literals.split_first() else { return Ok(()) };
    write!(f, "           LITERALS {first:#010x}")?;
    rest.iter().try_for_each(|word| write!(f, ", {word:#010x}"))?;
    for (index, &word) in group.literals.iter().enumerate() {
        f.write_str(if index == 0 { " /* " } else { ", " })?;
        let float = f32::from_bits(word);
        if float.is_normal() { write!(f, "{float:?}") } else { write!(f, "{}", word as i32) }?;
    }
    writeln!(f, " */")
}

pub fn text(f: &mut Formatter<'_>, Slot { number, alu }: &Slot) -> fmt::Result {
    write!(f, "{}: ", ["x", "y", "z", "w", "t"][*number])?;
    match alu.op {
        Operation::Alu(op) => write!(f, "{op}{}", alu.scale)?,
        Operation::Lds { op, .. } => write!(f, "LDS_{op}")?,
    }
    let blank = !alu.write && alu.destination == Register::default();
    if blank { f.write_str(" ____") } else { write!(f, " {}", register(alu.destination)) }?;
    write!(f, ".{}", alu.channel)?;
    let stored = alu.sources.iter().rposition(|&source| source != Source::default());
    for operand in &alu.sources[..source_count(alu.op).max(stored.map_or(0, |last| last + 1))] {
        f.write_str(", ")?;
        source(f, operand)?;
    }
    if let Operation::Lds { offset, .. } = alu.op {
        property(f, "OFFSET", offset)?;
    }
    flag(f, "CLAMP", alu.clamp)?;
    flag(f, "NO_WRITE", !alu.write && !blank)?;
    let swizzle = match BankSwizzle::SCALAR_NAMES.get(alu.bank_swizzle as usize) {
        Some(name) if *number == SCALAR_SLOT => name,
        _ => alu.bank_swizzle.name(),
    };
    flag(f, swizzle, alu.bank_swizzle != BankSwizzle::default())?;
    property(f, "INDEX", alu.index_mode)?;
    flag(f, alu.predicate.name(), alu.predicate != PredicateSelect::Off)?;
    flag(f, "UPDATE_EXEC_MASK", alu.update_execute_mask)?;
    flag(f, "UPDATE_PRED", alu.update_predicate)
}

fn source(f: &mut Formatter<'_>, source: &Source) -> fmt::Result {
    let bar = if source.absolute { "|" } else { "" };
    write!(f, "{}{bar}", if source.negate { "-" } else { "" })?;
    match source.operand {
        Operand::Gpr(number) => write!(f, "R{number}"),
        Operand::Kcache { set, index } => write!(f, "KC{set}[{index}]"),
        Operand::Constant(index) => write!(f, "C{index}"),
        Operand::Parameter(index) => write!(f, "Param{index}"),
        Operand::Literal => f.write_str("L"),
        Operand::PreviousVector => f.write_str("PV"),
        Operand::PreviousScalar => f.write_str("PS"),
        Operand::Inline(inline) => f.write_str(inline.name()),
    }?;
    f.write_str(relative(source.relative))?;
    let is_scalar = matches!(source.operand, Operand::PreviousScalar | Operand::Inline(_));
    if !is_scalar || source.channel != Channel::X {
        write!(f, ".{}", source.channel)?;
    }
    f.write_str(bar)
}
