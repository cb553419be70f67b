//! The listing of a program, in the syntax of `docs/terascale-listings.md`.

pub mod alu;
pub mod control;
pub mod fetch;

use core::fmt::{self, Display, Formatter};
use core::ops::Range;

use super::code::{Code, clause_extent};
use crate::chip::terascale::{Cf, Channel, Register, Select};

/// Addresses whose coverage by clauses is worked out at a time, as there is no heap to hold it all.
const WINDOW: usize = 1 << 15;

pub struct Listing<'a>(pub Code<'a>);

impl Display for Listing<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let code = self.0;
        let control = code.unpadded_control_end();
        let (mut groups, mut listed_end) = (0, control);
        for address in 0..control {
            let Ok(cf) = code.cf(address) else {
                raw_word(f, code.word(address).unwrap_or_default())?;
                continue;
            };
            write!(f, "{address:02} ")?;
            control::text(f, &cf, code.chip.generation)?;
            writeln!(f)?;
            if let Some(extent) = self.listed_extent(&cf) {
                listed_end = listed_end.max(extent.end);
                self.clause(f, &cf, &mut groups)?;
            }
        }
        listed_end = listed_end.max(self.strays(f, control)?);
        if listed_end as usize * 8 != code.bytes.len() {
            writeln!(f, ".size {}", code.bytes.len())?;
        }
        Ok(())
    }
}

impl Listing<'_> {
    /// The addresses of an instruction's clause, if all of it can be listed.
    fn listed_extent(&self, cf: &Cf) -> Option<Range<u32>> {
        let readable = match cf {
            Cf::Alu(clause) => self.0.groups(clause).all(|group| group.is_ok()),
            Cf::Fetch(clause) => self.0.fetches(clause).all(|fetch| fetch.is_ok()),
            _ => false,
        };
        clause_extent(cf).filter(|_| readable)
    }

    fn clause(&self, f: &mut Formatter<'_>, cf: &Cf, groups: &mut u32) -> fmt::Result {
        match cf {
            Cf::Alu(clause) => self.0.groups(clause).flatten().try_for_each(|group| {
                *groups += 1;
                alu::group(f, &group, *groups - 1)
            }),
            Cf::Fetch(clause) => self.0.fetches(clause).flatten().try_for_each(|(_, fetch)| {
                writeln!(f, "        {}", fmt::from_fn(|f| fetch::text(f, &fetch)))
            }),
            _ => Ok(()),
        }
    }

    /// Lists the words after the control flow that are neither zero nor in a listed clause, and
    /// returns the address after the last.
    fn strays(&self, f: &mut Formatter<'_>, control: u32) -> Result<u32, fmt::Error> {
        let mut next = None;
        for start in (control..self.0.end()).step_by(WINDOW) {
            let window = start..self.0.end().min(start.saturating_add(WINDOW as u32));
            let mut covered = [0u8; WINDOW / 8];
            for cf in (0..control).flat_map(|address| self.0.cf(address)) {
                let overlap =
                    |clause: Range<u32>| clause.start.max(start)..clause.end.min(window.end);
                if clause_extent(&cf).is_some_and(|clause| !overlap(clause).is_empty()) {
                    for offset in self.listed_extent(&cf).map_or(0..0, overlap).map(|at| at - start)
                    {
                        covered[offset as usize / 8] |= 1 << (offset % 8);
                    }
                }
            }
            for (offset, address) in window.enumerate() {
                let word = self.0.word(address).unwrap_or_default();
                if word != 0 && covered[offset / 8] >> (offset % 8) & 1 == 0 {
                    if next.replace(address + 1) != Some(address) {
                        writeln!(f, ".at {address}")?;
                    }
                    raw_word(f, word)?;
                }
            }
        }
        Ok(next.unwrap_or(0))
    }
}

fn raw_word(f: &mut Formatter<'_>, word: u64) -> fmt::Result {
    word_text(f, word)?;
    writeln!(f)
}

pub fn word_text(f: &mut Formatter<'_>, word: u64) -> fmt::Result {
    write!(f, ".word {:#010x}, {:#010x}", word as u32, word >> 32)
}

fn flag(f: &mut Formatter<'_>, name: &str, set: bool) -> fmt::Result {
    if set { write!(f, " {name}") } else { Ok(()) }
}

/// `NAME(value)`, unless the value is the default.
fn property<T>(f: &mut Formatter<'_>, name: &str, value: T) -> fmt::Result
where
    T: Display + Default + PartialEq,
{
    if value == T::default() { Ok(()) } else { write!(f, " {name}({value})") }
}

/// `NAME(value)`, unless the value is 1.
fn count(f: &mut Formatter<'_>, name: &str, value: u8) -> fmt::Result {
    if value == 1 { Ok(()) } else { write!(f, " {name}({value})") }
}

fn relative(is_relative: bool) -> &'static str {
    if is_relative { "[REL]" } else { "" }
}

fn register(register: Register) -> impl Display {
    fmt::from_fn(move |f| write!(f, "R{}{}", register.number, relative(register.relative)))
}

fn swizzle(selects: &[Select]) -> impl Display {
    fmt::from_fn(move |f| selects.iter().try_for_each(|select| select.fmt(f)))
}

fn mask(has: impl Fn(usize) -> bool) -> impl Display {
    fmt::from_fn(move |f| {
        let name = |&channel: &Channel| if has(channel as usize) { channel.name() } else { "_" };
        Channel::ALL.iter().map(name).try_for_each(|name| f.write_str(name))
    })
}
