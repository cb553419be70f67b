//! Gives each group the lowest aligned registers that are free wherever it is live.
//!
//! Groups choose in three turns, and within a turn in the order in which they start. So each hardware
//! register keeps a place in its list of ranges, which only moves forwards.

use super::Counts;
use super::coalesce::Groups;
use super::ranges::{END, Range, RangeId, Ranges, write_position};
use crate::back::nvidia::machine::{Code, File, Function, Register, Virtual};
use crate::storage::{Arena, Full, List};

/// The end of a list of requests.
const NOBODY: u32 = u32::MAX;

/// The order in which groups choose. Those that can take any gap come last.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Turn {
    Wish,
    Vector,
    Scalar,
    /// For a group that got its wish.
    Never,
}

const TURNS: [Turn; 3] = [Turn::Wish, Turn::Vector, Turn::Scalar];

/// A group with a wish makes two, and that for its wish is the second.
#[derive(Clone, Copy)]
struct Request {
    turn: Turn,
    start: u32,
    first: Virtual,
    next: u32,
}

/// The ranges that one hardware register holds.
#[derive(Clone, Copy)]
struct Occupancy {
    head: RangeId,
    /// The last range that is over before the groups that are still to choose in this turn start.
    passed: RangeId,
    /// Groups that start before this clash.
    busy_until: u32,
    /// Where the range after `passed` starts, or 0 if that is not known.
    free_until: u32,
    /// The last range before the latest one that was tried after a hole. The next is often near it, as in
    /// the else arms of nested ifs.
    ahead: RangeId,
}

impl Occupancy {
    const EMPTY: Self =
        Self { head: END, passed: END, busy_until: 0, free_until: u32::MAX, ahead: END };

    /// The ranges that may be live at `position` or later.
    #[inline]
    fn from(&mut self, ranges: &Ranges, position: u32) -> RangeId {
        let mut next = ranges.get(self.passed).map_or(self.head, |passed| passed.next);
        while let Some(range) = ranges.get(next) {
            if range.end > position {
                self.free_until = range.start;
                if range.start <= position {
                    self.busy_until = range.end;
                }
                return next;
            }
            self.passed = core::mem::replace(&mut next, range.next);
        }
        self.free_until = u32::MAX;
        END
    }

    fn add(&mut self, ranges: &mut Ranges, position: u32, list: RangeId) {
        let rest = self.from(ranges, position);
        let merged = if rest == END { list } else { ranges.merge(rest, list) };
        let passed = ranges.nodes.get_mut(self.passed.index());
        *passed.map_or(&mut self.head, |passed| &mut passed.next) = merged;
        self.free_until = 0;
    }

    /// Adds the later ranges of a group that starts at `position`, unless they clash.
    fn try_add_later(&mut self, ranges: &mut Ranges, position: u32, list: RangeId) -> bool {
        let start = ranges.nodes[list.index()].start;
        if !ranges.get(self.ahead).is_some_and(|range| position < range.end && range.end <= start) {
            self.ahead = self.passed;
        }
        let mut rest = ranges.get(self.ahead).map_or(self.head, |range| range.next);
        while let Some(range) = ranges.get(rest).filter(|range| range.end <= start) {
            self.ahead = core::mem::replace(&mut rest, range.next);
        }
        if ranges.interfere(rest, list) {
            return false;
        }
        let merged = ranges.merge(rest, list);
        let before = ranges.nodes.get_mut(self.ahead.index());
        *before.map_or(&mut self.head, |before| &mut before.next) = merged;
        self.free_until = 0;
        true
    }
}

struct Assigner<'a, 'f> {
    registers: &'a mut [Register],
    groups: Groups<'f>,
    /// By [`File`].
    files: [&'f mut [Occupancy]; 2],
    /// How many of the lowest words nobody may have.
    reserved: usize,
    used: [usize; 2],
}

/// Sets each register's home, and counts the hardware's that are used; or names the file that overflows.
#[inline(never)]
pub fn assign<'f>(
    function: &mut Function,
    groups: Groups<'f>,
    available: Counts,
    clobbers: &[Counts],
    arena: Arena<'f>,
) -> Result<Result<Counts, File>, Full> {
    let ties = groups.ranges.ties;
    let mut requests = List::new(arena);
    requests.set_capacity(
        function.registers.len() + ties.len().min(function.result_registers.into()),
    )?;
    let firsts = arena.nested(|scratch| queue(function, &groups, &mut requests, scratch))?;
    let requests = requests.into_slice();
    let mut assigner = Assigner {
        registers: &mut function.registers,
        groups,
        files: [
            arena.slice(available.words as usize, Occupancy::EMPTY)?,
            arena.slice(available.predicates as usize, Occupancy::EMPTY)?,
        ],
        reserved: function.reserved.into(),
        used: [function.reserved.max(function.result_registers).into(), 0],
    };
    for &index in ties.iter().rev() {
        if let Code::Call(routine) = function.insts[index as usize].code {
            assigner.reserve(clobbers[routine as usize], write_position(index as usize))?;
        }
    }
    for (turn, mut next) in TURNS.into_iter().zip(firsts) {
        if next != NOBODY {
            assigner.rewind();
        }
        while let Some(&request) = requests.get(next as usize) {
            let is_placed = match request.turn {
                Turn::Scalar => assigner.fit_scalar(&request),
                Turn::Never => true,
                _ => assigner.fit_aligned(&request),
            };
            match (turn, is_placed) {
                (Turn::Wish, true) => requests[next as usize - 1].turn = Turn::Never,
                (Turn::Wish, false) | (_, true) => {}
                (_, false) => return Ok(Err(assigner.registers[request.first].file)),
            }
            next = request.next;
        }
    }
    let Assigner { registers, mut groups, used: [words, predicates], .. } = assigner;
    for register in (0..registers.len()).map(Virtual::new) {
        if !groups.is_leader(register) {
            registers[register].home = registers[groups.leader(register)].home;
        }
    }
    Ok(Ok(Counts { words: words as u32, predicates: predicates as u32 }))
}

/// Makes the requests, links those of each turn in the order in which they start, and gives the first of each.
fn queue(
    function: &Function,
    groups: &Groups,
    requests: &mut List<Request>,
    arena: Arena,
) -> Result<[u32; TURNS.len()], Full> {
    // The last request that starts with each instruction's results, after those that start with the function.
    let starting = arena.slice(function.insts.len() + 1, NOBODY)?;
    let count = function.registers.len();
    let (lists, wishes) = (&groups.ranges.first[..count], &groups.wishes[..count]);
    let (nodes, mut start, mut has_wish) = (&*groups.ranges.nodes, u32::MAX, false);
    for (index, register) in function.registers.iter().enumerate() {
        if let Some(range) = nodes.get(lists[index].index()) {
            start = start.min(range.start);
            has_wish |= wishes[index].is_some();
        }
        if register.lane + 1 < register.span || start == u32::MAX {
            continue;
        }
        let place = core::mem::replace(&mut start, u32::MAX).div_ceil(2);
        let last = &mut starting[place as usize];
        let mut request = Request {
            turn: if register.span > 1 { Turn::Vector } else { Turn::Scalar },
            start: (2 * place).saturating_sub(1),
            first: Virtual::new(index - usize::from(register.lane)),
            next: NOBODY,
        };
        loop {
            request.next = core::mem::replace(last, requests.len() as u32);
            requests.push(request)?;
            if !core::mem::take(&mut has_wish) {
                break;
            }
            request.turn = Turn::Wish;
        }
    }
    let (requests, mut firsts) = (&mut **requests, [NOBODY; TURNS.len()]);
    for &(mut next) in starting.iter().rev() {
        while let Some(request) = requests.get_mut(next as usize) {
            let later = core::mem::replace(&mut firsts[request.turn as usize], next);
            next = core::mem::replace(&mut request.next, later);
        }
    }
    Ok(firsts)
}

impl Assigner<'_, '_> {
    fn rewind(&mut self) {
        for (file, used) in self.files.iter_mut().zip(self.used) {
            for register in file.iter_mut().take(used) {
                *register = Occupancy { head: register.head, free_until: 0, ..Occupancy::EMPTY };
            }
        }
        let words = self.files[File::Words as usize].iter_mut();
        words.take(self.reserved).for_each(|register| register.busy_until = u32::MAX);
    }

    /// Nothing can live through a call in the registers that its routine overwrites.
    fn reserve(&mut self, clobbers: Counts, start: u32) -> Result<(), Full> {
        let (ranges, nobody) = (&mut self.groups.ranges, Virtual::new(self.registers.len()));
        for file in [File::Words, File::Predicates] {
            let count = clobbers.of(file);
            for register in self.files[file as usize].iter_mut().take(count as usize) {
                let range = RangeId::new(ranges.nodes.len());
                ranges.nodes.push(Range { start, end: start + 1, value: nobody, next: END })?;
                register.add(ranges, start, range);
            }
            self.used[file as usize] = self.used[file as usize].max(count as usize);
        }
        Ok(())
    }

    #[inline(never)]
    fn fit_aligned(&mut self, request: &Request) -> bool {
        let Register { file, span, .. } = self.registers[request.first];
        let (span, is_wish) = (usize::from(span), request.turn == Turn::Wish);
        let choices = if is_wish { span } else { self.files[file as usize].len().div_ceil(span) };
        (0..choices).any(|choice| {
            let base = match is_wish {
                true => self.groups.wishes[request.first.offset(choice)]
                    .and_then(|wish| usize::from(wish).checked_sub(choice)),
                false => Some(choice * span),
            };
            base.is_some_and(|base| base & (span - 1) == 0 && self.try_at(request, base))
        })
    }

    /// This is the last turn, so a group's first range need not be kept: nobody will start before it.
    #[inline]
    fn fit_scalar(&mut self, &Request { start, first, .. }: &Request) -> bool {
        let (ranges, register) = (&mut self.groups.ranges, &mut self.registers[first]);
        let (file, list) = (register.file as usize, ranges.first[first]);
        let Range { end, next: later, .. } = ranges.nodes[list.index()];
        for (home, occupancy) in self.files[file].iter_mut().enumerate() {
            if occupancy.busy_until > start {
                continue;
            }
            if occupancy.free_until <= start {
                occupancy.from(ranges, start);
            }
            if occupancy.free_until < end {
                continue;
            }
            if later != END && !occupancy.try_add_later(ranges, start, later) {
                continue;
            }
            (occupancy.busy_until, register.home) = (end, home as u8);
            self.used[file] = self.used[file].max(home + 1);
            return true;
        }
        false
    }

    #[inline]
    fn try_at(&mut self, &Request { start, first, .. }: &Request, base: usize) -> bool {
        let Register { file, span, .. } = self.registers[first];
        let (ranges, homes) = (&mut self.groups.ranges, &mut *self.files[file as usize]);
        if file == File::Words && base < self.reserved {
            return false;
        }
        for lane in 0..usize::from(span) {
            let (list, home) = (ranges.first[first.offset(lane)], base + lane);
            let is_free = match homes.get_mut(home) {
                _ if list == END => true,
                Some(occupancy) => !ranges.interfere(occupancy.from(ranges, start), list),
                None => false,
            };
            if !is_free {
                return false;
            }
        }
        for lane in 0..usize::from(span) {
            let (list, home) = (ranges.first[first.offset(lane)], base + lane);
            self.registers[first.offset(lane)].home = home as u8;
            if list != END {
                homes[home].add(ranges, start, list);
                self.used[file as usize] = self.used[file as usize].max(home + 1);
            }
        }
        true
    }
}
