//! The syntax of branches and barriers, and of control codes.

use super::operands::{Number::Integer, Operands};
use super::scanner::Scanner;
use super::suffixes::Suffixes;
use crate::chip::Isa;
use crate::chip::nvidia::*;
use crate::error::{Result, malformed};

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
        "BRX" => Op::Brx { condition: indirect_target(o)?, limit: m.flag("LMT") },
        "JMX" => Op::Jmx { condition: indirect_target(o)?, limit: m.flag("LMT") },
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
            let mode = m.required()?;
            let reduces = !matches!(mode, BarrierMode::Sync | BarrierMode::Arrive);
            if reduces && matches!(o.isa, Isa::Sm20 | Isa::Sm30) {
                o.reg_result(0)?;
                o.optional_pred_result(1)?;
            }
            o.source(Integer)?;
            match o.sees_predicate() || o.scanner.sees("!") {
                true => o.push(Src::imm(0)),
                false => o.source_or(Src::imm(0))?,
            }
            o.source_or(Src::PT)?;
            Op::Bar(mode)
        }
        "B2R" => {
            if !m.flag("RESULT") {
                return Err(m.error(malformed!("of `B2R`, only `B2R.RESULT` is known")));
            }
            o.reg_result(0)?;
            o.optional_pred_result(1)?;
            Op::B2r
        }
        "DEPBAR" => dependency_barrier(m, o)?,
        "BPT" => Op::Bpt { mode: m.required()?, code: o.integer_or(0)? },
        _ => return Ok(None),
    }))
}

/// A condition, and then a register with an offset, or an indexed constant.
fn indirect_target(o: &mut Operands) -> Result<Condition> {
    let condition = o.condition()?;
    if o.sees_constant() {
        let (index, constant) = o.constant()?;
        o.push(Src::new(Operand::Reg(index)));
        o.push(Src::new(constant));
    } else {
        o.source(Integer)?;
        o.source_or(Src::imm(0))?;
    }
    Ok(condition)
}

fn dependency_barrier(m: &mut Suffixes, o: &mut Operands) -> Result<Op> {
    let (mut mask, mut at_most) = (0, None);
    if m.flag("LE") {
        let barrier = |word: &str| word.strip_prefix("SB")?.parse().ok();
        at_most =
            Some((o.word(malformed!("expected a barrier, such as `SB5`"), barrier)?, o.integer()?));
    }
    if o.scanner.eat("{") {
        mask = bit_list(&mut o.scanner)?;
        o.scanner.expect("}", malformed!("expected `}`"))?;
    }
    Ok(Op::Depbar { mask, at_most })
}

/// Bit numbers between commas.
fn bit_list(scanner: &mut Scanner) -> Result<u8> {
    let mut bits = 0;
    loop {
        let start = *scanner;
        let bit = 1u8.checked_shl(scanner.integer()?);
        bits |= bit.ok_or_else(|| start.error(malformed!("this number is out of range")))?;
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

/// What follows an instruction's `;`.
#[derive(Clone, Copy, Default)]
pub struct Tail {
    pub control: Option<Control>,
    /// Bits to set that the instruction does not read.
    pub ignored: u64,
    pub short: bool,
}

impl Tail {
    pub fn parse(scanner: &mut Scanner, isa: Isa, sources: &mut [Src]) -> Result<Self> {
        let (start, maxwell) = (*scanner, isa.is_maxwell());
        let (mut tail, mut control, mut complete) =
            (Self::default(), Control::default(), isa == Isa::Sm20);
        while !scanner.at_line_end() {
            let field = *scanner;
            match scanner.word(Some).map(|name| (name, scanner.eat("="))) {
                Some(("stall", true)) if maxwell => {
                    (control.stall, complete) = (scanner.integer()?, true)
                }
                Some(("yield", false)) if maxwell => control.yields = true,
                Some(("wr", true)) if maxwell => control.write_barrier = Some(scanner.integer()?),
                Some(("rd", true)) if maxwell => control.read_barrier = Some(scanner.integer()?),
                Some(("wait", true)) if maxwell => control.wait = bit_list(scanner)?,
                Some(("reuse", true)) if maxwell => control.reuse = bit_list(scanner)?,
                Some(("sched", true)) if isa.is_kepler() => {
                    (control.sched, complete) = (scanner.integer()?, true)
                }
                Some(("short", false)) if isa == Isa::Sm20 => tail.short = true,
                Some(("ignored", true)) => tail.ignored = scanner.integer()?,
                Some(("negated", false)) => match sources.get_mut(1) {
                    Some(zero) if zero.operand == Operand::Imm(0) => zero.neg = true,
                    _ => {
                        return Err(
                            field.error(malformed!("`negated` needs a zero as the second source"))
                        );
                    }
                },
                Some(("nan", true)) => match sources.iter_mut().find_map(immediate) {
                    Some(bits) => *bits = scanner.integer()?,
                    None => return Err(field.error(malformed!("`nan=` needs an immediate"))),
                },
                _ => {
                    return Err(
                        field.error(malformed!("expected a field of this chip's control code"))
                    );
                }
            }
        }
        if !complete && control != Control::default() {
            return Err(start.error(malformed!("a control code needs its `stall=`")));
        }
        Ok(Self { control: complete.then_some(control), ..tail })
    }
}
