//! What a simulator reports about each instruction that it runs.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use crate::reference::view::{Instruction, Register, Space};
use crate::reference::world::{Cause, Trap};

/// What one instruction did. In a mask of lanes, lane 0 is bit 0.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Record {
    /// The instruction, which has its address.
    pub instruction: Instruction,
    /// The active mask before it.
    pub active: u64,
    /// The lanes that it ran in, after its guard and any rule for quads or helpers.
    pub executed: u64,
    /// The registers that it wrote. An indexed one is given as those that it reached.
    pub writes: Vec<Written>,
    /// Its accesses, in order, with neighbouring words of a lane as one. A texel that is found by
    /// coordinates has none.
    pub accesses: Vec<Access>,
}

/// A register's new values.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Written {
    /// The register.
    pub register: Register,
    /// The lanes that wrote it.
    pub lanes: u64,
    /// The value in each of those lanes, and 0 in the others.
    pub values: [u32; 64],
}

/// One lane's access to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Access {
    /// Where it goes.
    pub space: Space,
    /// Which part of the space, as [`Space`] says. Otherwise 0.
    pub slot: u32,
    /// The lane. A constant operand is read once, as if by lane 0.
    pub lane: usize,
    /// In bytes.
    pub address: u64,
    /// How many bytes.
    pub bytes: u32,
}

impl Access {
    #[inline]
    pub(crate) fn new(space: Space, slot: u32, lane: usize, address: u64, bytes: u32) -> Self {
        Self { space, slot, lane, address, bytes }
    }

    /// Takes in an access that repeats or continues this one.
    fn absorb(&mut self, next: Self) -> bool {
        let is_alike = (self.space, self.slot, self.lane) == (next.space, next.slot, next.lane);
        let continues =
            is_alike && next.address.checked_sub(self.address) == Some(self.bytes.into());
        self.bytes += if continues { next.bytes } else { 0 };
        continues || *self == next
    }
}

/// The records of one step. While it is off it takes none.
#[derive(Clone, Debug, Default)]
pub struct Journal {
    pub is_on: bool,
    pub records: Vec<Record>,
    /// Of a group's records, the one whose instruction is running.
    pub current: usize,
}

impl Journal {
    pub fn restart(&mut self, is_on: bool) {
        self.is_on = is_on;
        self.records.clear();
    }

    pub fn begin(&mut self, instruction: Instruction, active: u64, executed: u64) {
        self.current = self.records.len();
        let (writes, accesses) = (Vec::new(), Vec::new());
        self.records.push(Record { instruction, active, executed, writes, accesses });
    }

    #[inline]
    pub fn note_access(&mut self, access: Access) {
        if let Some(Record { accesses, .. }) = self.records.get_mut(self.current)
            && !accesses.last_mut().is_some_and(|last| last.absorb(access))
        {
            accesses.push(access);
        }
    }

    #[inline]
    pub fn note_write(&mut self, register: Register, lanes: u64, value: impl Fn(usize) -> u32) {
        if let Some(record) = self.records.get_mut(self.current).filter(|_| lanes != 0) {
            record.add_write(register, lanes, &value);
        }
    }
}

impl Record {
    fn add_write(&mut self, register: Register, lanes: u64, value: &dyn Fn(usize) -> u32) {
        let known = self.writes.iter().position(|written| written.register == register);
        let index = known.unwrap_or_else(|| {
            self.writes.push(Written { register, lanes: 0, values: [0; 64] });
            self.writes.len() - 1
        });
        let written = &mut self.writes[index];
        written.lanes |= lanes;
        for lane in (0..64).filter(|lane| lanes >> lane & 1 != 0) {
            written.values[lane] = value(lane);
        }
    }
}

/// Takes the records of every warp that runs one program.
pub trait Sink: fmt::Debug + Send + Sync {
    /// Numbers a warp that starts.
    fn next_warp(&self) -> u64;

    /// Takes one step's records, which are incomplete if it trapped. An error stops the run.
    fn take(&self, warp: u64, records: &[Record], trap: Option<&Trap>) -> Result<(), Cause>;
}

pub type Tracer = Arc<dyn Sink>;
