//! The syntax of branches and barriers, and of control codes.

use super::operands::{Number::Integer, Operands};
use super::scanner::Scanner;
use super::suffixes::Suffixes;
use crate::error::Result;
use crate::isa::nvidia::*;

pub fn branch(mnemonic: &str, m: &mut Suffixes, o: &mut Operands) -> Result<Option<Op>> {
    let op = match mnemonic {
        "BRA" => Op::Bra { condition: o.condition()?, uniform: m.flag("U"), limit: m.flag("LMT") },
        "JMP" => Op::Jmp { condition: o.condition()?, uniform: m.flag("U"), limit: m.flag("LMT") },
        "CAL" => Op::Cal { no_increment: m.flag("NOINC") },
        "JCAL" => Op::Jcal { no_increment: m.flag("NOINC") },
        "PRET" => Op::Pret { no_increment: m.flag("NOINC") },
        "SSY" => Op::Ssy,
        "PBK" => Op::Pbk,
        "PCNT" => Op::Pcnt,
        _ => return Ok(None),
    };
    o.target()?;
    Ok(Some(op))
}

pub fn other(mnemonic: &str, m: &mut Suffixes, o: &mut Operands) -> Result<Option<Op>> {
    Ok(Some(match mnemonic {
        "BRX" => {
            let condition = o.condition()?;
            o.source(Integer)?;
            o.source_or(Src::imm(0))?;
            Op::Brx { condition, limit: m.flag("LMT") }
        }
        "SYNC" => Op::Sync(o.condition()?),
        "BRK" => Op::Brk(o.condition()?),
        "CONT" => Op::Cont(o.condition()?),
        "RET" => Op::Ret(o.condition()?),
        "EXIT" => Op::Exit(o.condition()?),
        "KIL" => Op::Kil(o.condition()?),
        "SAM" => Op::Sam,
        "RAM" => Op::Ram,
        "NOP" => Op::Nop,
        "BAR" => {
            o.source(Integer)?;
            match o.sees_predicate() || o.scanner.sees("!") {
                true => o.push(Src::imm(0)),
                false => o.source_or(Src::imm(0))?,
            }
            o.source_or(Src::PT)?;
            Op::Bar(m.required()?)
        }
        "B2R" => {
            if !m.flag("RESULT") {
                return Err(m.error("of `B2R`, only `B2R.RESULT` is known"));
            }
            o.reg_result(0)?;
            o.optional_pred_result()?;
            Op::B2r
        }
        "DEPBAR" => dependency_barrier(m, o)?,
        "BPT" => Op::Bpt { mode: m.required()?, code: o.integer_or(0)? },
        _ => return Ok(None),
    }))
}

fn dependency_barrier(m: &mut Suffixes, o: &mut Operands) -> Result<Op> {
    let (mut mask, mut at_most) = (0, None);
    if m.flag("LE") {
        let barrier = |word: &str| word.strip_prefix("SB")?.parse().ok();
        at_most = Some((o.word("expected a barrier, such as `SB5`", barrier)?, o.integer()?));
    }
    if o.scanner.eat("{") {
        mask = bit_list(&mut o.scanner)?;
        o.scanner.expect("}", "expected `}`")?;
    }
    Ok(Op::Depbar { mask, at_most })
}

/// Bit numbers between commas.
fn bit_list(scanner: &mut Scanner) -> Result<u8> {
    let mut bits = 0;
    loop {
        let start = *scanner;
        let bit = 1u8.checked_shl(scanner.integer()?);
        bits |= bit.ok_or_else(|| start.error("this number is out of range"))?;
        if !scanner.eat(",") {
            return Ok(bits);
        }
    }
}

fn immediate(src: &mut Src) -> Option<&mut u32> {
    match &mut src.operand {
        Operand::Imm(bits) | Operand::LongImm(bits) => Some(bits),
        _ => None,
    }
}

/// What follows an instruction's `;`: its control code, if it has one, and its stray bits.
pub fn control_code(scanner: &mut Scanner, sources: &mut [Src]) -> Result<(Option<Control>, u64)> {
    let start = *scanner;
    let (mut control, mut complete, mut ignored) = (Control::default(), false, 0);
    while !scanner.at_line_end() {
        let field = *scanner;
        match scanner.word(Some).map(|name| (name, scanner.eat("="))) {
            Some(("stall", true)) => (control.stall, complete) = (scanner.integer()?, true),
            Some(("yield", false)) => control.yields = true,
            Some(("wr", true)) => control.write_barrier = Some(scanner.integer()?),
            Some(("rd", true)) => control.read_barrier = Some(scanner.integer()?),
            Some(("wait", true)) => control.wait = bit_list(scanner)?,
            Some(("reuse", true)) => control.reuse = bit_list(scanner)?,
            Some(("ignored", true)) => ignored = scanner.integer()?,
            Some(("nan", true)) => match sources.iter_mut().find_map(immediate) {
                Some(bits) => *bits = scanner.integer()?,
                None => return Err(field.error("`nan=` needs an immediate")),
            },
            _ => return Err(field.error("expected a field of a control code, such as `stall=6`")),
        }
    }
    if !complete && control != Control::default() {
        return Err(start.error("a control code needs its `stall=`"));
    }
    Ok((complete.then_some(control), ignored))
}
