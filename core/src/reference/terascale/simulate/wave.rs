//! The state of one wavefront.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, VecDeque};
use alloc::vec;
use alloc::vec::Vec;

use super::alu::Window;
use super::buffers::Acknowledgements;
use super::fetch::FetchState;
use super::stack::Stack;
use super::{Machine, Run, fault, out_of_range};
use crate::chip::terascale::{
    ExportKind, FlowOp, Generation, MemoryOp, Register, ResourceIndex, Select,
};
use crate::reference::terascale::Chip;
use crate::reference::trace::Journal;
use crate::reference::view;
use crate::reference::world::Cause;

/// One bit for each lane.
pub type Lanes = u64;
/// One word for each lane.
pub type Row = [u32; 64];

/// What undefined words hold. It is no NaN, which a minimum or a comparison would hide.
pub const POISON: u32 = 0xdead_beef;
pub const POISONED: Row = [POISON; 64];

pub const REGISTERS: usize = 128;

pub fn first_lanes(count: usize) -> Lanes {
    if count >= 64 { Lanes::MAX } else { (1 << count) - 1 }
}

pub fn each(mut lanes: Lanes) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let lane = (lanes != 0).then(|| lanes.trailing_zeros() as usize);
        lanes &= lanes.wrapping_sub(1);
        lane
    })
}

/// Copies some lanes of a row.
#[inline]
pub fn merge(into: &mut Row, from: &Row, lanes: Lanes) {
    if lanes & lanes.wrapping_add(1) == 0 {
        let count = lanes.trailing_ones() as usize;
        into[..count].copy_from_slice(&from[..count]);
    } else {
        each(lanes).for_each(|lane| into[lane] = from[lane]);
    }
}

/// One exported vector, and which lanes wrote each of its components.
pub struct Exported {
    pub written: [Lanes; 4],
    pub rows: [Row; 4],
}

/// An emit or a cut.
#[derive(Clone, Copy)]
pub struct Event {
    pub op: FlowOp,
    pub stream: u8,
    pub lanes: Lanes,
}

/// A clause that has begun, and has more to run.
pub enum Clause {
    Alu(Box<ClauseState>),
    Fetch(Box<FetchState>),
}

/// What lives only as long as an ALU clause.
#[derive(Default)]
pub struct ClauseState {
    /// The group to run next.
    pub position: usize,
    pub windows: [Window; 4],
    pub lanes: Lanes,
    /// The lanes that stay active after the clause.
    pub staying: Lanes,
    pub predicate: Option<Lanes>,
    pub address: [Option<Row>; 4],
    pub queues: [VecDeque<Row>; 2],
    /// The register channels that the previous group wrote through an index, and in which lanes.
    pub relative_writes: Vec<(usize, Lanes)>,
    pub used_temporaries: bool,
}

#[derive(Default)]
pub struct Wave {
    /// Where it is, down to the group or the fetch.
    pub address: u32,
    /// Its place in the workgroup, and the workgroup's count of wavefronts.
    pub place: [u32; 2],
    /// The lanes that are neither helpers nor killed.
    pub valid: Lanes,
    /// What `CALL_FS` delivers, from `R1.x` on, in place of running a fetch shader.
    pub fetched: Option<Vec<Row>>,
    pub exports: BTreeMap<(ExportKind, u16), Exported>,
    /// The words written to rings and stream-out buffers, by lane and word offset.
    pub written: BTreeMap<(MemoryOp, usize, u32), u32>,
    pub events: Vec<Event>,
    /// The largest `STACK_SIZE` that it has needed.
    pub stack_peak: u32,
    pub journal: Journal,

    /// What the machine's tracer calls it.
    pub(super) number: u64,
    pub(super) pc: u32,
    /// While it is in the fetch shader, where it goes on afterwards.
    pub(super) after_fetch_shader: Option<u32>,
    pub(super) steps: u64,
    pub(super) stack: Stack,
    /// Four rows for each register.
    pub(super) registers: Vec<Row>,
    pub(super) clause: Option<Clause>,
    /// The sources of a group's five slots, and its results, which the next group sees as PV and PS.
    pub(super) sources: Vec<[Row; 3]>,
    pub(super) results: Vec<Row>,
    pub(super) resource_indices: [Option<u32>; 2],
    /// The kinds of export that are done.
    pub(super) done: [bool; 3],
    pub(super) scratch: BTreeMap<(usize, u32), u32>,
    pub(super) acknowledgements: Acknowledgements,
}

impl Wave {
    /// Makes this a new wavefront whose first `lanes` are active, keeping its allocations.
    pub fn start(&mut self, machine: &Machine, lanes: usize) {
        self.start_lanes(machine, first_lanes(lanes));
    }

    pub fn start_lanes(&mut self, machine: &Machine, lanes: Lanes) {
        let mut registers = core::mem::take(&mut self.registers);
        let declared = (machine.limits.registers as usize).min(REGISTERS);
        registers.resize(4 * REGISTERS, POISONED);
        registers[..4 * declared].fill(POISONED);
        *self = Self {
            number: machine.tracer.as_ref().map_or(0, |tracer| tracer.next_warp()),
            place: [0, 1],
            valid: lanes,
            stack: Stack::new(lanes),
            registers,
            sources: vec![[POISONED; 3]; 5],
            results: vec![POISONED; 5],
            ..Self::default()
        };
    }

    /// Loads the first channels of a register, as the hardware does before the program starts.
    pub fn preload(&mut self, register: usize, channel: usize, lane: usize, words: &[u32]) {
        for (row, &word) in self.registers[4 * register + channel..].iter_mut().zip(words) {
            row[lane] = word;
        }
    }

    pub fn exported(
        &self,
        kind: ExportKind,
        base: u16,
        channel: usize,
        lane: usize,
    ) -> Option<u32> {
        let vector = self.exports.get(&(kind, base))?;
        (vector.written[channel] >> lane & 1 != 0).then(|| vector.rows[channel][lane])
    }

    /// Writes some lanes of a register's channel.
    #[inline]
    pub(super) fn write_row(&mut self, row: usize, words: &Row, lanes: Lanes) {
        merge(&mut self.registers[row], words, lanes);
        self.note_row(row, lanes);
    }

    #[inline]
    pub(super) fn note_row(&mut self, row: usize, lanes: Lanes) {
        let register = view::Register::Channel((row / 4) as u8, (row % 4) as u8);
        self.journal.note_write(register, lanes, |lane| self.registers[row][lane]);
    }

    pub fn is_done(&self, kind: ExportKind) -> bool {
        self.done[kind as usize]
    }

    /// On the R600 class every geometry thread must emit or cut (Mesa's `sfn_shader_gs.cpp`). The cut
    /// that programs open with for that reason ends no primitive, and is taken off the events.
    pub fn end_geometry(&mut self, chip: Chip) -> Result<(), Cause> {
        if chip.generation != Generation::R600 {
            return Ok(());
        }
        if self.events.iter().fold(self.valid, |silent, event| silent & !event.lanes) != 0 {
            return Err(fault("a geometry thread ends with no emit or cut, which hangs this chip"));
        }
        if self.events.first().is_some_and(|first| first.op == FlowOp::CutVertex) {
            self.events.remove(0);
        }
        Ok(())
    }

    /// Before Evergreen, a target below the highest that gets no export can hang the chip (Mesa's
    /// `sfn_shader_fs.cpp`).
    pub(super) fn end_colours(&self, chip: Chip) -> Result<(), Cause> {
        let colours = self.exports.range((ExportKind::Pixel, 0)..(ExportKind::Pixel, 8));
        match (0..).zip(colours).find(|&(next, (&(_, target), _))| next != target) {
            Some((gap, _)) if !chip.is_evergreen_or_later() => {
                Err(fault(format_args!("colour target {gap} gets no export, but a later one does")))
            }
            _ => Ok(()),
        }
    }
}

impl Run<'_, '_> {
    /// The first row of a register that lies within the declared count.
    #[inline]
    pub(super) fn declared(&self, number: i64) -> Result<usize, Cause> {
        let count = i64::from(self.machine.limits.registers).min(REGISTERS as i64);
        if (0..count).contains(&number) {
            Ok(4 * number as usize)
        } else {
            Err(out_of_range("the declared registers", number))
        }
    }

    /// The first row of a register outside an ALU clause, `skip` registers into a burst.
    pub(super) fn plain_register(&self, register: Register, skip: u8) -> Result<usize, Cause> {
        let offset = if register.relative { self.wave.stack.loop_index()? } else { 0 };
        self.declared(i64::from(register.number) + i64::from(skip) + i64::from(offset))
    }

    /// A register's channels in a new order. Masked components are poison.
    pub(super) fn swizzled(&self, first_row: usize, swizzle: [Select; 4]) -> [Row; 4] {
        swizzle.map(|select| match select {
            Select::Zero => [0; 64],
            Select::One => [1f32.to_bits(); 64],
            Select::Masked => POISONED,
            channel => self.wave.registers[first_row + channel as usize],
        })
    }

    pub(super) fn indexed(&self, number: u8, index: ResourceIndex) -> Result<u32, Cause> {
        let Some(register) = (index as usize).checked_sub(1) else { return Ok(number.into()) };
        let offset = self.wave.resource_indices[register];
        let offset = offset.ok_or_else(|| fault(format_args!("{index} was never set")))?;
        Ok(u32::from(number) + offset)
    }
}
