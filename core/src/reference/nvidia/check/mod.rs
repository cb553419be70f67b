//! The checker: hazards and legality on every path from the first instruction.

mod emulators;
pub mod header;
mod legality;
mod paths;
mod phases;
mod tables;

use super::code::Code;
use super::rule::{Rule, Violation};
use super::timing::Delays;
use crate::reference::{Finding, Limits};
use crate::storage::{Arena, BitSet, Full, List};

/// The constant banks that come with the code, each with its number. Jump tables are there.
pub type Banks<'c> = &'c [(u32, &'c [u8])];

/// Reports each rule once for each instruction that breaks it, in the order of addresses.
pub fn check(
    code: Code,
    banks: Banks,
    limits: Limits,
    arena: Arena,
    report: &mut dyn FnMut(Finding),
) -> Result<(), Full> {
    let seen = BitSet::new(arena, (word_count(code) + 1) * Rule::ALL.len())?;
    let mut findings = Findings { list: List::new(arena), seen, room: Ok(()) };
    let delays = if limits.full_delays { Delays::Full } else { Delays::Least };
    let reached = paths::follow(code, banks, delays, arena, &mut findings)?;
    let mut emulators = (limits.emulators && code.isa.is_maxwell())
        .then(|| emulators::Emulators::new(code, &limits));
    for slot in code.slots().filter(|slot| reached.contains(word_index(slot.address))) {
        let mut add = |rule: Rule| findings.add(slot.address, rule.into());
        legality::check(code, &slot, limits, &mut add);
        phases::check(code, &slot).into_iter().for_each(&mut add);
        let Some(instruction) = &slot.instruction else { continue };
        header::check(code.isa, instruction, &limits, &mut add);
        emulators.iter_mut().for_each(|it| it.check(code.isa, instruction, &mut add));
    }
    findings.room?;
    findings.list.sort_unstable_by_key(|(address, violation)| (*address, violation.rule));
    for &(address, Violation { rule, cause }) in findings.list.iter() {
        report(Finding {
            address,
            rule: rule.name(),
            message: rule.message(),
            cause,
            is_note: rule.is_note(),
        });
    }
    Ok(())
}

/// Tables are indexed by words of the shortest instruction's size.
const WORD_BYTES: u32 = 4;

fn word_count(code: Code) -> usize {
    code.length() / WORD_BYTES as usize
}

fn word_index(address: u32) -> usize {
    (address / WORD_BYTES) as usize
}

struct Findings<'a> {
    list: List<'a, (u32, Violation)>,
    seen: BitSet<'a>,
    room: Result<(), Full>,
}

impl Findings<'_> {
    fn add(&mut self, address: u32, violation: Violation) {
        if self.seen.insert(word_index(address) * Rule::ALL.len() + violation.rule as usize) {
            self.room = self.room.and(self.list.push((address, violation)));
        }
    }
}
