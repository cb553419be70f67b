//! The lines of ALU clauses.

use super::syntax::{channel, numbered, properties, register};
use crate::assemble::scanner::Scanner;
use crate::chip::terascale::{
    Alu, AluOp, BankSwizzle, Channel, IndexMode, Inline, Operand, Operation, OutputScale,
    PredicateSelect, ShareOp, Source,
};
use crate::error::{Result, malformed};

/// Takes `G s:` or `s:`, and gives whether there was a group's number.
pub fn slot_prefix(scanner: &mut Scanner) -> Option<bool> {
    let mut ahead = *scanner;
    let starts_group = ahead.word(|word| word.parse::<u32>().ok()).is_some();
    ahead.word(|slot| matches!(slot, "x" | "y" | "z" | "w" | "t").then_some(()))?;
    (ahead.eat(":") && !ahead.at_line_end()).then_some(())?;
    *scanner = ahead;
    Some(starts_group)
}

fn operation(name: &str) -> Option<Operation> {
    let share = name.strip_prefix("LDS_").and_then(ShareOp::from_name);
    share
        .map(|op| Operation::Lds { op, offset: 0 })
        .or_else(|| AluOp::from_name(name).map(Operation::Alu))
}

pub fn parse(scanner: &mut Scanner) -> Result<Alu> {
    let op = scanner
        .word(operation)
        .ok_or_else(|| scanner.error(malformed!("no such ALU operation")))?;
    let scale = OutputScale::ALL[1..].iter().copied().find(|scale| scanner.eat(scale.name()));
    let mut alu = Alu { op, scale: scale.unwrap_or_default(), ..Alu::default() };
    if !scanner.eat("____") {
        (alu.destination, alu.write) = (register(scanner)?, true);
    }
    alu.channel = channel(scanner)?;
    for slot in &mut alu.sources {
        if scanner.eat(",") {
            *slot = source(scanner)?;
        }
    }
    properties(scanner, |property| {
        let scalar = BankSwizzle::SCALAR_NAMES.iter().position(|&name| name == property.name);
        let swizzle = scalar.map(|n| BankSwizzle::ALL[n]).or(BankSwizzle::from_name(property.name));
        match (property.name, &mut alu.op) {
            ("CLAMP", _) => alu.clamp = true,
            ("NO_WRITE", _) => alu.write = false,
            ("INDEX", _) => alu.index_mode = property.choice(IndexMode::from_name)?,
            ("UPDATE_EXEC_MASK", _) => alu.update_execute_mask = true,
            ("UPDATE_PRED", _) => alu.update_predicate = true,
            ("OFFSET", Operation::Lds { offset, .. }) => *offset = property.number()?,
            _ if let Some(swizzle) = swizzle => alu.bank_swizzle = swizzle,
            (name, _) if let Some(select) = PredicateSelect::from_name(name) => {
                alu.predicate = select
            }
            _ => return Ok(false),
        }
        Ok(true)
    })?;
    Ok(alu)
}

fn source(scanner: &mut Scanner) -> Result<Source> {
    let (negate, absolute) = (scanner.eat("-"), scanner.eat("|"));
    let operand = operand(scanner)?;
    let relative = scanner.eat("[REL]");
    let is_scalar = matches!(operand, Operand::PreviousScalar | Operand::Inline(_));
    let channel = if is_scalar && !scanner.sees(".") { Channel::X } else { channel(scanner)? };
    if absolute {
        scanner.expect("|", malformed!("expected the bar that closes an absolute value"))?;
    }
    Ok(Source { operand, channel, relative, absolute, negate })
}

fn operand(scanner: &mut Scanner) -> Result<Operand> {
    if let Some(set) = numbered(scanner, "KC") {
        scanner.expect("[", malformed!("expected the constant's index in square brackets"))?;
        let index = scanner.integer()?;
        scanner.expect("]", malformed!("expected a closing square bracket"))?;
        return Ok(Operand::Kcache { set, index });
    }
    let fixed = |name| match name {
        "L" => Some(Operand::Literal),
        "PV" => Some(Operand::PreviousVector),
        "PS" => Some(Operand::PreviousScalar),
        _ => Inline::from_name(name).map(Operand::Inline),
    };
    (numbered(scanner, "R").map(Operand::Gpr))
        .or_else(|| numbered(scanner, "C").map(Operand::Constant))
        .or_else(|| numbered(scanner, "Param").map(Operand::Parameter))
        .or_else(|| scanner.take(scanner.peek_number(), fixed))
        .or_else(|| scanner.name(fixed))
        .ok_or_else(|| scanner.error(malformed!("expected a source")))
}
