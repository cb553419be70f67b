//! The assembler for NVIDIA listings, which spell instructions as nvdisasm does.

mod arithmetic;
mod control;
mod flow;
mod half;
mod memory;
mod older;
mod operands;
mod suffixes;
mod video;

use super::scanner;
use crate::back::nvidia::encode::{CodeWriter, closed_bytes, encode, instruction_address};
use crate::chip::Isa;
use crate::chip::nvidia::{Guard, Instruction, Op, Operand, Src};
use crate::error::{Result, limit, malformed};
use crate::storage::{Arena, List, Storage};
use flow::Tail;
use operands::Operands;
use scanner::Scanner;
use suffixes::Suffixes;

/// Keeps every address within 32 bits.
const MAX_INSTRUCTIONS: u32 = 1 << 24;

const SHORT_BYTES: u32 = 4;

type Syntax = fn(&str, &mut Suffixes, &mut Operands) -> Result<Option<Op>>;

const SYNTAXES: &[Syntax] = &[
    arithmetic::real,
    arithmetic::integer,
    arithmetic::irregular,
    arithmetic::compare,
    arithmetic::predicates,
    arithmetic::transfer,
    video::scalar,
    video::vector,
    half::operation,
    memory::access,
    memory::attribute,
    memory::sample,
    memory::surface,
    flow::branch,
    flow::other,
    older::operation,
    older::surface,
];

/// A label's name, and the offset in the text at which it is written.
type Mention<'t> = (&'t str, usize);

#[derive(Clone, Copy)]
struct Statement<'t> {
    /// `None` for a `.word`.
    instruction: Option<Instruction>,
    /// The bits of a `.word` count as ignored.
    tail: Tail,
    /// Stands for the first source.
    target: Option<Mention<'t>>,
    offset: usize,
}

struct Listing<'a, 't> {
    statements: List<'a, Statement<'t>>,
    /// Each with its address.
    labels: List<'a, (Mention<'t>, u32)>,
}

pub fn assemble<'s>(
    text: &str,
    isa: Isa,
    pad: bool,
    storage: &mut Storage<'s>,
) -> Result<&'s [u8]> {
    let scanner = Scanner::new(text);
    let output = storage.arena();
    let frame = storage.frame();
    let mut listing = Listing::parse(scanner, isa, frame.arena())?;
    listing.resolve_labels()?;
    if listing.statements.iter().any(|statement| statement.tail.control.is_none()) {
        listing.fill_in_control_codes(isa, frame.arena())?;
    }

    let mut writer =
        CodeWriter::new(isa, output.slice(closed_bytes(isa, listing.statements.len()), 0)?);
    for statement in listing.statements.iter() {
        let written = statement.write(isa, &mut writer);
        written.map_err(|error| error.at(statement.offset))?;
    }
    Ok(if pad { writer.close()? } else { writer.finish() })
}

impl<'a, 't> Listing<'a, 't> {
    fn parse(mut scanner: Scanner<'t>, isa: Isa, arena: Arena<'a>) -> Result<Self> {
        let (mut statements, mut labels) = (List::new(arena), List::new(arena));
        let mut short_ones = 0;
        while !scanner.at_end() {
            let mut after = scanner;
            if let Some(name) = after.word(operands::label).filter(|_| after.eat(":")) {
                let address = instruction_address(isa, statements.len()) - SHORT_BYTES * short_ones;
                labels.push(((name, scanner.offset()), address))?;
                scanner = after;
            } else if !scanner.eat_line_end() {
                if statements.len() == MAX_INSTRUCTIONS as usize {
                    return Err(limit!("instructions in a listing", MAX_INSTRUCTIONS));
                }
                let statement = Statement::parse(&mut scanner, isa)?;
                short_ones += u32::from(statement.tail.short);
                statements.push(statement)?;
            }
        }
        Ok(Self { statements, labels })
    }

    fn resolve_labels(&mut self) -> Result<()> {
        self.labels.sort_unstable();
        for &[((first, _), _), ((second, offset), _)] in self.labels.array_windows() {
            if first == second {
                return Err(malformed!("this label is defined twice").at(offset));
            }
        }
        for statement in self.statements.iter_mut() {
            if let (Some((name, offset)), Some(branch)) =
                (statement.target, &mut statement.instruction)
            {
                let found = self.labels.binary_search_by_key(&name, |&((name, _), _)| name);
                let found = found.map_err(|_| malformed!("there is no such label").at(offset))?;
                branch.src[0] = Src::imm(self.labels[found].1);
            }
        }
        Ok(())
    }
}

impl<'t> Statement<'t> {
    fn parse(scanner: &mut Scanner<'t>, isa: Isa) -> Result<Self> {
        let offset = scanner.offset();
        let (mut instruction, word, target) = if scanner.keyword(".word") {
            (None, scanner.integer()?, None)
        } else {
            let operands = parse_instruction(*scanner, isa)?;
            *scanner = operands.scanner;
            (Some(operands.instruction), 0, operands.label)
        };
        if !scanner.at_line_end() {
            scanner.expect(
                ";",
                malformed!("expected `;`, since the instruction has all its operands"),
            )?;
        }
        let sources = instruction.as_mut().map_or(&mut [][..], |it| &mut it.src);
        let mut tail = Tail::parse(scanner, isa, sources)?;
        tail.ignored |= word;
        let instruction = instruction.map(|it| Instruction { short: tail.short, ..it });
        Ok(Self { instruction, tail, target, offset })
    }

    fn write(&self, isa: Isa, writer: &mut CodeWriter) -> Result<()> {
        let Tail { control, ignored, short } = self.tail;
        let word =
            self.instruction.map_or(Ok(0), |it| encode(isa, &it, writer.address()))? | ignored;
        if short {
            let what = malformed!("a short form has only 32 bits");
            return writer.push_short(word.try_into().map_err(|_| what)?);
        }
        writer.push_word(word, control.unwrap_or_default())
    }
}

fn parse_guard(scanner: &mut Scanner) -> Result<Guard> {
    if !scanner.eat("@") {
        return Ok(Guard::ALWAYS);
    }
    let not = scanner.eat("!");
    let pred = scanner.word(operands::predicate);
    Ok(Guard { pred: pred.ok_or_else(|| scanner.error(malformed!("expected a predicate")))?, not })
}

fn parse_instruction(mut scanner: Scanner, isa: Isa) -> Result<Operands> {
    let guard = parse_guard(&mut scanner)?;
    let start = scanner;
    let name =
        scanner.name(Some).ok_or_else(|| start.error(malformed!("expected an instruction")))?;
    let mut suffixes = Suffixes::read(&mut scanner, start.peek_word() != name)?;
    let short_name = name.strip_suffix("32I");
    let mut operands = Operands::new(isa, scanner, guard, short_name.is_some());
    operands.instruction.join = suffixes.flag("S");
    let mut ops = SYNTAXES
        .iter()
        .map(|syntax| syntax(short_name.unwrap_or(name), &mut suffixes, &mut operands));
    let op = ops.find_map(Result::transpose);
    operands.instruction.op =
        op.ok_or_else(|| start.error(malformed!("there is no such operation")))??;
    suffixes.finish()?;
    let is_long = |src: &Src| matches!(src.operand, Operand::LongImm(_));
    if operands.long && !operands.instruction.src.iter().any(is_long) {
        return Err(start.error(malformed!("a `32I` operation needs an immediate")));
    }
    Ok(operands)
}
