//! Gives each variable a register. The scheduler has chosen its channel.
//!
//! A linear scan takes the lowest register whose channels are free for a whole ring. What lives within one
//! ALU clause goes to a clause temporary if one is free, and what is only forwarded needs nothing.

use crate::back::terascale::conventions::{CLAUSE_TEMPORARIES, REGISTERS};
use crate::back::terascale::liveness::{Interval, Liveness};
use crate::back::terascale::machine::{Function, Node, Var};
use crate::back::terascale::schedule::{REPLICA, Step};
use crate::chip::capabilities::terascale::Chip;
use crate::chip::terascale::AluOp;
use crate::storage::{Arena, Full, List};

/// One channel of one register.
#[derive(Clone, Copy, Default)]
struct Cell {
    free_from: u32,
    /// Free time before a variable that was booked ahead, along with the rest of its ring.
    gap: (u32, u32),
}

impl Cell {
    #[inline]
    fn fits(&self, interval: &Interval) -> bool {
        interval.start >= self.free_from
            || interval.start >= self.gap.0 && interval.end < self.gap.1
    }

    #[inline]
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
    inputs: List<'f, Var>,
}

/// Gives the registers that the program needs, or `None` if they are more than `limit`.
pub fn assign(
    function: &mut Function,
    steps: &[Step],
    chip: &Chip,
    limit: u8,
    arena: Arena,
) -> Result<Option<u8>, Full> {
    let Lives { intervals, written, inputs } = find_lives(function, steps, chip, arena)?;
    let mut count = function.array_ends.into_iter().fold(function.input_registers.max(1), u8::max);
    if count > limit {
        return Ok(None);
    }
    // The temporaries come first, and the others are added as they are needed.
    let temporaries = if chip.is_latte() { 0 } else { usize::from(CLAUSE_TEMPORARIES) };
    let mut cells = List::with_capacity(arena, 24);
    cells.resize(temporaries + usize::from(count), [Cell::default(); 4])?;
    for (channel, end) in function.array_ends.into_iter().enumerate() {
        for register in function.input_registers..end {
            cells[temporaries + usize::from(register)][channel].free_from = u32::MAX;
        }
    }
    for &var in inputs.iter() {
        if let Some(register) = function.vars[var].register {
            let cells = &mut cells[temporaries + usize::from(register)];
            book(function, var, register, cells, intervals);
        }
    }
    for &var in written.iter() {
        let (variable, life) = (&function.vars[var], &intervals[var]);
        if variable.register.is_some() || !life.is_read() {
            continue;
        }
        let is_local = !life.leaves_its_clause && variable.mate == var;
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

#[inline]
fn first_fit(
    function: &Function,
    var: Var,
    cells: &[[Cell; 4]],
    intervals: &[Interval],
) -> Option<usize> {
    let (variable, life) = (&function.vars[var], intervals[var]);
    let channel = variable.channel.unwrap_or_default() as usize;
    let fits_mates = |cells: &[Cell; 4]| {
        let mut mate = variable.mate;
        while mate != var {
            let other = &function.vars[mate];
            if other.channel.is_some_and(|it| !cells[it as usize].fits(&intervals[mate])) {
                return false;
            }
            mate = other.mate;
        }
        true
    };
    if variable.mate == var {
        return cells.iter().position(|cells| cells[channel].fits(&life));
    }
    cells.iter().position(|cells| cells[channel].fits(&life) && fits_mates(cells))
}

#[inline]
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
#[inline(never)]
fn find_lives<'f>(
    function: &Function,
    steps: &[Step],
    chip: &Chip,
    arena: Arena<'f>,
) -> Result<Lives<'f>, Full> {
    let mut liveness = Liveness::new(arena, function.vars.len())?;
    let mut written = List::with_capacity(arena, function.vars.len());
    let mut inputs = List::new(arena);
    for (index, variable) in function.vars.iter().enumerate() {
        if variable.register.is_some() {
            // It is live from the start, even if it stands for a phi that is written before it is read.
            liveness.read(Var::new(index), 1);
            inputs.push(Var::new(index))?;
        }
    }
    let (nodes, rows, mut time) = (&function.nodes[..], &function.rows[..], 2);
    for &step in steps {
        match step {
            Step::AluClause | Step::FetchClause => liveness.clause_start = time,
            // It reads what the slot that writes does.
            Step::Slot { part: REPLICA, last, .. } => time += 2 * u32::from(last),
            Step::Slot { node, part, last, .. } => {
                let node = &nodes[node];
                let row = &rows[node.first_row() + usize::from(part)];
                row.each_read(|var| liveness.read(var, time));
                if let Some(var) = row.result.var() {
                    if liveness.write(var, time + 1) {
                        written.push(var)?;
                    }
                    // The three-source form always writes. Cemu forwards slot x's result from each slot
                    // of a `CUBE` that writes no register.
                    let is_cube = || node.compute().is_some_and(|it| it.op == AluOp::Cube);
                    if row.sources[2].is_used() || chip.for_cemu && is_cube() {
                        liveness.read(var, time + 1);
                    }
                }
                time += 2 * u32::from(last);
            }
            Step::Node(node) => {
                note_whole(function, &nodes[node], time, &mut liveness, &mut written)?;
                time += 2;
            }
        }
    }
    Ok(Lives { intervals: liveness.finish(), written, inputs })
}

/// For a node that is in no group.
#[inline(never)]
fn note_whole(
    function: &Function,
    node: &Node,
    time: u32,
    liveness: &mut Liveness,
    written: &mut List<Var>,
) -> Result<(), Full> {
    if let Some(marker) = node.marker() {
        return liveness.cross(marker, time);
    }
    liveness.clause_start = u32::MAX;
    let rows = function.rows(node);
    rows.iter().for_each(|row| row.each_read(|var| liveness.read(var, time)));
    for var in rows.iter().filter_map(|row| row.result.var()) {
        if liveness.write(var, time + 1) {
            written.push(var)?;
        }
        liveness.read(var, time + 1);
    }
    Ok(())
}
