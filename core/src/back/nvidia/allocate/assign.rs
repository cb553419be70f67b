//! Gives each group the lowest aligned registers that are free wherever it is live.

use super::Counts;
use super::coalesce::Groups;
use super::ranges::{END, Range, RangeId, Ranges, write_position};
use crate::back::nvidia::machine::{Code, File, Function, Virtual};
use crate::storage::{Arena, Full, List, long_sort};

/// The order in which groups choose. Those that can take any gap come last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    Wish,
    Vector,
    Scalar,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Request {
    turn: Turn,
    start: u32,
    first: Virtual,
}

/// The ranges that one hardware register holds.
#[derive(Clone, Copy)]
struct Occupancy {
    head: RangeId,
    /// The last range that is over before the groups that are still to choose in this turn start.
    passed: RangeId,
    /// Groups that start before this are known to clash.
    busy_until: u32,
}

impl Occupancy {
    const EMPTY: Self = Self { head: END, passed: END, busy_until: 0 };

    /// The ranges that may be live at `position` or later.
    fn from(&mut self, ranges: &Ranges, position: u32) -> RangeId {
        let mut next = ranges.get(self.passed).map_or(self.head, |passed| passed.next);
        while let Some(range) = ranges.get(next).filter(|range| range.end <= position) {
            self.passed = core::mem::replace(&mut next, range.next);
        }
        if let Some(range) = ranges.get(next).filter(|range| range.start <= position) {
            self.busy_until = range.end;
        }
        next
    }

    fn add(&mut self, ranges: &mut Ranges, position: u32, list: RangeId) {
        let rest = self.from(ranges, position);
        let merged = ranges.merge(rest, list);
        *ranges
            .nodes
            .get_mut(self.passed.index())
            .map_or(&mut self.head, |passed| &mut passed.next) = merged;
    }
}

struct Assigner<'f> {
    groups: Groups<'f>,
    /// By [`File`].
    files: [&'f mut [Occupancy]; 2],
    used: [u32; 2],
}

/// Sets each register's home, and counts the hardware's that are used; or names the file that overflows.
pub fn assign<'f>(
    function: &mut Function,
    mut groups: Groups<'f>,
    available: Counts,
    clobbers: &[Counts],
    arena: Arena<'f>,
) -> Result<Result<Counts, File>, Full> {
    let mut requests = List::with_capacity(arena, function.registers.len());
    for (index, register) in
        function.registers.iter().enumerate().filter(|(_, register)| register.lane == 0)
    {
        let (first, lanes) = (Virtual::new(index), index..index + usize::from(register.span));
        let start = groups.ranges.first[lanes.clone()]
            .iter()
            .filter_map(|&list| groups.ranges.get(list))
            .map(|range| range.start)
            .min();
        if let Some(start) = start.filter(|_| groups.leader(first) == first) {
            let turn = if groups.wishes[lanes].iter().any(Option::is_some) {
                Turn::Wish
            } else {
                turn_by_size(register.span)
            };
            requests.push(Request { turn, start, first })?;
        }
    }
    long_sort(&mut requests);

    let files = [
        arena.slice(available.words as usize, Occupancy::EMPTY)?,
        arena.slice(available.predicates as usize, Occupancy::EMPTY)?,
    ];
    let used = [function.reserved.max(function.result_registers).into(), 0];
    let mut assigner = Assigner { groups, files, used };
    assigner.reserve_for_calls(function, clobbers)?;
    let wishing = requests.partition_point(|request| request.turn == Turn::Wish);
    for request in &mut requests[..wishing] {
        if !assigner.grant_wish(function, request) {
            request.turn = turn_by_size(function.registers[request.first].span);
        }
    }
    if requests[..wishing].iter().any(|request| request.turn != Turn::Wish) {
        long_sort(&mut requests);
    }
    for turn in requests.chunk_by(|a, b| a.turn == b.turn).filter(|turn| turn[0].turn != Turn::Wish)
    {
        assigner.rewind();
        if let Some(request) = turn.iter().find(|request| !assigner.first_fit(function, request)) {
            return Ok(Err(function.registers[request.first].file));
        }
    }
    for register in (0..function.registers.len()).map(Virtual::new) {
        function.registers[register].home =
            function.registers[assigner.groups.leader(register)].home;
    }
    let [words, predicates] = assigner.used;
    Ok(Ok(Counts { words, predicates }))
}

fn turn_by_size(span: u8) -> Turn {
    if span > 1 { Turn::Vector } else { Turn::Scalar }
}

impl Assigner<'_> {
    fn rewind(&mut self) {
        self.files
            .iter_mut()
            .flat_map(|file| file.iter_mut())
            .for_each(|register| (register.passed, register.busy_until) = (END, 0));
    }

    /// Nothing can live through a call in the registers that its routine overwrites.
    fn reserve_for_calls(&mut self, function: &Function, clobbers: &[Counts]) -> Result<(), Full> {
        let nobody = Virtual::new(function.registers.len());
        for (index, inst) in function.insts.iter().enumerate() {
            let Code::Call(routine) = inst.code else { continue };
            for file in [File::Words, File::Predicates] {
                let (count, start) = (clobbers[routine as usize].of(file), write_position(index));
                for register in self.files[file as usize].iter_mut().take(count as usize) {
                    let range = self.groups.ranges.add(Range {
                        start,
                        end: start + 1,
                        value: nobody,
                        next: END,
                    })?;
                    register.add(&mut self.groups.ranges, start, range);
                }
                self.used[file as usize] = self.used[file as usize].max(count);
            }
        }
        self.rewind();
        Ok(())
    }

    fn grant_wish(&mut self, function: &mut Function, request: &Request) -> bool {
        let span = function.registers[request.first].span;
        (0..span).any(|lane| {
            let base = self.groups.wishes[request.first.offset(lane.into())]
                .and_then(|wish| wish.checked_sub(lane));
            base.is_some_and(|base| base % span == 0 && self.try_at(function, request, base.into()))
        })
    }

    fn first_fit(&mut self, function: &mut Function, request: &Request) -> bool {
        let register = function.registers[request.first];
        let count = self.files[register.file as usize].len();
        if register.span > 1 {
            let mut bases = (0..count).step_by(register.span.into());
            return bases.any(|base| self.try_at(function, request, base));
        }
        let lowest = if register.file == File::Words { function.reserved.into() } else { 0 };
        let (ranges, file) = (&mut self.groups.ranges, &mut *self.files[register.file as usize]);
        let list = ranges.first[request.first];
        for (home, occupancy) in file.iter_mut().enumerate().skip(lowest) {
            if occupancy.busy_until <= request.start
                && !ranges.interfere(occupancy.from(ranges, request.start), list)
            {
                occupancy.add(ranges, request.start, list);
                function.registers[request.first].home = home as u8;
                let used = &mut self.used[register.file as usize];
                *used = (*used).max(home as u32 + 1);
                return true;
            }
        }
        false
    }

    #[inline]
    fn try_at(&mut self, function: &mut Function, request: &Request, base: usize) -> bool {
        let register = function.registers[request.first];
        let (ranges, file) = (&mut self.groups.ranges, &mut *self.files[register.file as usize]);
        let lanes =
            (0..usize::from(register.span)).map(|lane| (request.first.offset(lane), base + lane));
        let is_free = |(lane, home): (Virtual, usize)| match file.get_mut(home) {
            _ if ranges.first[lane] == END => true,
            Some(occupancy) => {
                !ranges.interfere(occupancy.from(ranges, request.start), ranges.first[lane])
            }
            None => false,
        };
        if register.file == File::Words && base < function.reserved.into()
            || !lanes.clone().all(is_free)
        {
            return false;
        }
        for (lane, home) in lanes {
            function.registers[lane].home = home as u8;
            if ranges.first[lane] != END {
                file[home].add(ranges, request.start, ranges.first[lane]);
                self.used[register.file as usize] =
                    self.used[register.file as usize].max(home as u32 + 1);
            }
        }
        true
    }
}
