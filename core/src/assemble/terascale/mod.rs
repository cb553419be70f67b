//! Assembles the listings of `docs/terascale-listings.md`.

mod alu;
mod control;
mod fetch;
mod syntax;

use super::scanner::Scanner;
use crate::back::terascale::{encode_alu, encode_cf, encode_fetch};
use crate::chip::terascale::{Cf, Generation};
use crate::error::{Failure, Result, malformed};
use crate::storage::{List, Storage};
use alu::slot_prefix;
use control::{Address, Control};

/// Keeps a stray number from asking for all the storage. An ALU clause's address has 22 bits.
const MOST_UNITS: u32 = 1 << 22;

/// A control-flow line, or the `.word` lines after an `.at`.
#[derive(Clone, Copy)]
struct Entry<'t> {
    head: Head<'t>,
    /// Where its body starts in `Listing::units`.
    body: usize,
    offset: usize,
}

#[derive(Clone, Copy)]
enum Head<'t> {
    Control(Control<'t>),
    Raw(u64),
    At(u32),
}

struct Listing<'t, 'f> {
    generation: Generation,
    entries: List<'f, Entry<'t>>,
    units: List<'f, u64>,
    /// Each label's name, its place in the text and its address.
    labels: List<'f, (&'t str, usize, u32)>,
    cf_count: u32,
    size: usize,
    /// The last ALU instruction's unit, while its group may go on.
    open_group: Option<usize>,
}

pub fn assemble<'s>(
    text: &str,
    generation: Generation,
    storage: &mut Storage<'s>,
) -> Result<&'s [u8]> {
    let lasting = storage.arena();
    let frame = storage.frame();
    let arena = frame.arena();
    let (entries, units, labels) = (List::new(arena), List::new(arena), List::new(arena));
    let mut listing =
        Listing { generation, entries, units, labels, cf_count: 0, size: 0, open_group: None };
    let mut scanner = Scanner::new(text);
    while !scanner.at_end() {
        if !scanner.eat_line_end() {
            let offset = scanner.offset();
            listing.line(&mut scanner).map_err(|error| error.at(offset))?;
        }
    }
    listing.labels.sort_unstable();
    if let Some(pair) = listing.labels.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return Err(malformed!("this label is defined twice").at(pair[1].1));
    }
    let mut size = listing.size;
    listing.lay_out(&mut |address, units| size = size.max(8 * (address + units.len())))?;
    let code = lasting.slice(size, 0)?;
    listing.lay_out(&mut |address, units| {
        for (bytes, unit) in code[8 * address..].as_chunks_mut().0.iter_mut().zip(units) {
            *bytes = unit.to_le_bytes();
        }
    })?;
    Ok(code)
}

fn unit_of(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

fn bounded(scanner: &mut Scanner, unit_bytes: u32) -> Result<u32> {
    let (start, number) = (*scanner, scanner.integer::<u32>()?);
    if number / unit_bytes < MOST_UNITS {
        Ok(number)
    } else {
        Err(start.error(malformed!("this number is out of range")))
    }
}

impl<'t> Listing<'t, '_> {
    fn line(&mut self, scanner: &mut Scanner<'t>) -> Result<()> {
        let offset = scanner.offset();
        let head = self.entries.last().map(|entry| entry.head);
        let in_clause =
            head.and_then(
                |head| if let Head::Control(control) = head { Some(control.cf) } else { None },
            );
        if let Some(starts_group) = slot_prefix(scanner) {
            if !matches!(in_clause, Some(Cf::Alu(_))) {
                return Err(malformed!("an ALU instruction outside an ALU clause"));
            }
            self.alu(scanner, starts_group)?;
        } else if let Some(name) = label(scanner) {
            return Ok(self.labels.push((name, offset, self.cf_count))?);
        } else if scanner.keyword("LITERALS") {
            self.literals(scanner)?;
        } else if scanner.keyword(".size") {
            self.size = bounded(scanner, 8)? as usize;
            if !self.size.is_multiple_of(size_of::<u64>()) {
                return Err(malformed!("a program's size is a multiple of 8 bytes"));
            }
        } else if scanner.keyword(".at") {
            self.begin(Head::At(bounded(scanner, 1)?), offset)?;
        } else if let Some(fetch) = fetch::parse(scanner)? {
            if !matches!(in_clause, Some(Cf::Fetch(_))) {
                return Err(malformed!("a fetch outside a fetch clause"));
            }
            self.units.extend_from_slice(&encode_fetch(&fetch, self.generation)?)?;
        } else {
            scanner.word(|word| word.parse::<u32>().ok());
            if scanner.keyword(".word") {
                let low = scanner.bits()?;
                scanner.expect(",", malformed!("expected a comma and a second word"))?;
                let unit = unit_of(low, scanner.bits()?);
                match head {
                    Some(Head::At(_)) => self.units.push(unit)?,
                    _ => self.begin(Head::Raw(unit), offset)?,
                }
            } else {
                self.begin(Head::Control(control::parse(scanner)?), offset)?;
            }
        }
        if scanner.at_line_end() {
            Ok(())
        } else {
            Err(scanner.error(malformed!("expected the end of the line")))
        }
    }

    fn begin(&mut self, head: Head<'t>, offset: usize) -> Result<()> {
        self.open_group = None;
        self.cf_count += u32::from(!matches!(head, Head::At(_)));
        Ok(self.entries.push(Entry { head, body: self.units.len(), offset })?)
    }

    /// Each instruction ends its group, until another one joins it.
    fn alu(&mut self, scanner: &mut Scanner, starts_group: bool) -> Result<()> {
        let mut alu = alu::parse(scanner)?;
        let within = encode_alu(&alu, self.generation)?;
        alu.last = true;
        let closing = encode_alu(&alu, self.generation)?;
        match self.open_group {
            _ if starts_group => {}
            Some(previous) => self.units[previous] ^= within ^ closing,
            None => return Err(malformed!("a group must start with its number")),
        }
        self.open_group = Some(self.units.len());
        Ok(self.units.push(closing)?)
    }

    fn literals(&mut self, scanner: &mut Scanner) -> Result<()> {
        self.open_group.take().ok_or(malformed!("literals must follow a group"))?;
        let mut words = heapless::Vec::<u32, 4>::new();
        while words.is_empty() || scanner.eat(",") {
            let start = *scanner;
            words
                .push(scanner.bits()?)
                .map_err(|_| start.error(malformed!("a group has at most four literals")))?;
        }
        for pair in words.chunks(2) {
            self.units.push(unit_of(pair[0], pair.get(1).copied().unwrap_or(0)))?;
        }
        Ok(())
    }

    fn resolve(&self, address: Address) -> Result<u32> {
        match address {
            Address::Number(number) => Ok(number),
            Address::Label(name) => {
                let found = self.labels.binary_search_by_key(&name, |label| label.0);
                Ok(self.labels[found.map_err(|_| malformed!("no such label"))?].2)
            }
        }
    }

    /// Gives `place` each piece of the program, with its address.
    fn lay_out(&self, place: &mut dyn FnMut(usize, &[u64])) -> Result<()> {
        let (mut next_cf, mut next_clause) = (0, self.cf_count);
        for (index, entry) in self.entries.iter().enumerate() {
            let end = self.entries.get(index + 1).map_or(self.units.len(), |next| next.body);
            let body = &self.units[entry.body..end];
            let unit = match entry.head {
                Head::At(address) => {
                    place(address as usize, body);
                    continue;
                }
                Head::Raw(unit) => unit,
                Head::Control(control) => {
                    let here = |error: Failure| error.at(entry.offset);
                    let (cf, address) =
                        self.complete(control, body.len(), next_clause).map_err(here)?;
                    let unit = encode_cf(&cf, self.generation).map_err(here)?;
                    if !body.is_empty() {
                        place(address as usize, body);
                        next_clause = address + body.len() as u32;
                    }
                    unit
                }
            };
            place(next_cf, &[unit]);
            next_cf += 1;
        }
        Ok(())
    }

    /// Fills in an instruction's address and count, and gives the address too.
    fn complete(&self, control: Control, units: usize, next_clause: u32) -> Result<(Cf, u32)> {
        let (mut cf, given) =
            (control.cf, control.address.map(|address| self.resolve(address)).transpose()?);
        let count = |listed: usize| match control.count {
            Some(count) if listed == 0 || listed == count.into() => Ok(count),
            Some(_) => Err(malformed!("CNT differs from the length of the clause")),
            None => Ok(listed.try_into().unwrap_or(u8::MAX)),
        };
        let (field, address) = match &mut cf {
            Cf::Flow(flow) => (&mut flow.address, given.unwrap_or(0)),
            Cf::Alu(clause) => {
                clause.count = count(units)?;
                (&mut clause.address, given.unwrap_or(next_clause))
            }
            Cf::Fetch(clause) => {
                clause.count = count(units / 2)?;
                (&mut clause.address, given.unwrap_or(next_clause.next_multiple_of(2)))
            }
            _ => return Ok((cf, 0)),
        };
        *field = address;
        Ok((cf, address))
    }
}

fn label<'t>(scanner: &mut Scanner<'t>) -> Option<&'t str> {
    let mut ahead = *scanner;
    let name = ahead.word(Some).filter(|_| ahead.eat(":"))?;
    *scanner = ahead;
    Some(name)
}
