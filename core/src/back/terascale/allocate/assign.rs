//! Gives each variable a register. The scheduler has chosen its channel.
//!
//! A linear scan takes the lowest register whose channels are free for a whole ring. What lives within one
//! ALU clause goes to a clause temporary if one is free, and what is only forwarded needs nothing.

use crate::back::terascale::conventions::{CLAUSE_TEMPORARIES, REGISTERS};
use crate::back::terascale::liveness::{Interval, Liveness};
use crate::back::terascale::machine::{Compute, Function, Var, Work};
use crate::back::terascale::prune::always_writes;
use crate::back::terascale::schedule::{REPLICA, Step};
use crate::chip::capabilities::terascale::Chip;
use crate::chip::terascale::AluOp;
use crate::storage::{Arena, BitSet, Full, List};

/// One channel of one register.
#[derive(Clone, Copy, Default)]
struct Cell {
    free_from: u32,
    /// Free time before a variable that was booked ahead, along with the rest of its ring.
    gap: (u32, u32),
}

impl Cell {
    fn fits(&self, interval: &Interval) -> bool {
        interval.start >= self.free_from
            || interval.start >= self.gap.0 && interval.end < self.gap.1
    }

    fn book(&mut self, interval: &Interval) {
        if interval.start >= self.free_from {
            self.gap = (self.free_from, interval.start);
            self.free_from = interval.end + 1;
        } else {
            self.gap.0 = interval.end + 1;
        }
    }
}

struct Lives<'f> {
    intervals: &'f mut [Interval],
    /// In the order of their first writes.
    written: List<'f, Var>,
    leaves_its_clause: BitSet<'f>,
}

/// Gives the registers that the program needs, or `None` if they are more than `limit`.
pub fn assign(
    function: &mut Function,
    steps: &[Step],
    chip: &Chip,
    limit: u8,
    arena: Arena,
) -> Result<Option<u8>, Full> {
    let Lives { intervals, written, leaves_its_clause } = find_lives(function, steps, chip, arena)?;
    let mut count = function.array_ends.into_iter().fold(function.input_registers.max(1), u8::max);
    if count > limit {
        return Ok(None);
    }
    // The temporaries come first, and the others are added as they are needed.
    let temporaries = if chip.latte { 0 } else { usize::from(CLAUSE_TEMPORARIES) };
    let mut cells = List::with_capacity(arena, 24);
    cells.resize(temporaries + usize::from(count), [Cell::default(); 4])?;
    for (channel, end) in function.array_ends.into_iter().enumerate() {
        for register in function.input_registers..end {
            cells[temporaries + usize::from(register)][channel].free_from = u32::MAX;
        }
    }
    for var in (0..function.vars.len()).map(Var::new) {
        if let Some(register) = function.vars[var].register.filter(|_| intervals[var].start == 0) {
            book(
                function,
                var,
                register,
                &mut cells[temporaries + usize::from(register)],
                intervals,
            );
        }
    }
    for &var in written.iter() {
        if function.vars[var].register.is_some() || !intervals[var].is_read() {
            continue;
        }
        let is_local = !leaves_its_clause.contains(var.index()) && function.vars[var].mate == var;
        let first = if is_local { 0 } else { temporaries };
        let index = match first_fit(function, var, &cells[first..], intervals) {
            Some(found) => first + found,
            None if count == limit => return Ok(None),
            None => {
                count += 1;
                cells.push([Cell::default(); 4])?;
                cells.len() - 1
            }
        };
        let register = index.checked_sub(temporaries).unwrap_or(usize::from(REGISTERS) + index);
        book(function, var, register as u8, &mut cells[index], intervals);
    }
    Ok(Some(count))
}

fn inputs(function: &Function) -> impl Iterator<Item = Var> {
    (0..function.vars.len()).map(Var::new).filter(|&var| function.vars[var].register.is_some())
}

fn first_fit(
    function: &Function,
    var: Var,
    cells: &[[Cell; 4]],
    intervals: &[Interval],
) -> Option<usize> {
    let wanted: heapless::Vec<(usize, Interval), 4> = (function.ring(var).take(4))
        .filter_map(|member| Some((function.vars[member].channel? as usize, intervals[member])))
        .collect();
    cells.iter().position(|cells| wanted.iter().all(|(channel, life)| cells[*channel].fits(life)))
}

fn book(
    function: &mut Function,
    first: Var,
    register: u8,
    cells: &mut [Cell; 4],
    intervals: &[Interval],
) {
    let mut var = first;
    loop {
        let variable = &mut function.vars[var];
        variable.register = Some(register);
        if let Some(channel) = variable.channel
            && cells[channel as usize].fits(&intervals[var])
        {
            cells[channel as usize].book(&intervals[var]);
        }
        var = variable.mate;
        if var == first {
            return;
        }
    }
}

/// A group or an instruction reads at an even time, and writes at the odd one after.
fn find_lives<'f>(
    function: &Function,
    steps: &[Step],
    chip: &Chip,
    arena: Arena<'f>,
) -> Result<Lives<'f>, Full> {
    let mut liveness = Liveness::new(arena, function.vars.len())?;
    let mut written = List::with_capacity(arena, function.vars.len());
    let mut leaves_its_clause = BitSet::new(arena, function.vars.len())?;
    // An input is live from the start, even if it stands for a phi that is written before it is read.
    inputs(function).for_each(|var| liveness.read(var, 1));
    let (mut time, mut clause_start) = (2, 0);
    for &step in steps {
        let (node, sources, results, ends) = match step {
            Step::AluClause | Step::FetchClause => {
                clause_start = time;
                continue;
            }
            Step::Slot { node, part, last, .. } => {
                let node = &function.nodes[node];
                let (results, part) = match part {
                    REPLICA => (0..0, 0),
                    _ => {
                        let result = node.results().start + usize::from(part);
                        (result..result + 1, part.into())
                    }
                };
                (node, node.part(part), results, last)
            }
            Step::Node(node) => {
                clause_start = u32::MAX;
                let node = &function.nodes[node];
                (node, node.sources(), node.results(), true)
            }
        };
        if let Work::Marker(marker) = node.work {
            liveness.cross(marker, time)?;
        }
        for var in function.args[sources].iter().filter_map(|arg| arg.var()) {
            liveness.read(var, time);
            if liveness.start(var) < clause_start {
                leaves_its_clause.insert(var.index());
            }
        }
        for var in function.args[results].iter().filter_map(|arg| arg.var()) {
            if liveness.write(var, time + 1) {
                written.push(var)?;
            }
            // Cemu forwards slot x's result from each slot of a `CUBE` that writes no register.
            let needs_register = |compute: Compute| {
                always_writes(compute.op) || chip.for_cemu && compute.is(AluOp::Cube)
            };
            if node.compute().is_none_or(needs_register) {
                liveness.read(var, time + 1);
            }
            if liveness.start(var) < clause_start {
                leaves_its_clause.insert(var.index());
            }
        }
        time += 2 * u32::from(ends);
    }
    Ok(Lives { intervals: liveness.finish(), written, leaves_its_clause })
}
