//! Compute grids: blocks of warps that share memory and barriers.

use alloc::vec;
use alloc::vec::Vec;

use super::fault;
use super::host::{Host, Pipeline, Resources};
use super::kernel::Kernel;
use super::lanes::{Mask, WARP_SIZE};
use super::warp::{Arrival, POISON_BYTE, Status, Warp};
use crate::chip::Isa;
use crate::chip::nvidia::{BarrierMode, SpecialReg};
use crate::reference::world::{Cause, Trap};

const MAX_BLOCK_SIZE: [u32; 3] = [1024, 1024, 64];
const MAX_THREADS: u32 = 1024;

#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub blocks: [u32; 3],
    /// How many instructions one warp may execute.
    pub step_limit: u64,
}

/// One warp's place in a grid.
struct Place {
    isa: Isa,
    grid: [u32; 3],
    size: [u32; 3],
    block: [u32; 3],
    first_thread: u32,
}

fn packed([x, y, z]: [u32; 3]) -> u32 {
    x | y << 16 | z << 26
}

impl Pipeline for Place {
    fn special(&self, lane: usize, register: SpecialReg) -> Option<u32> {
        let (index, [width, height, _]) = (self.first_thread + lane as u32, self.size);
        let thread = [index % width, index / width % height, index / width / height];
        let axis =
            |values: [u32; 3], x: u8| values.get(usize::from(register.0.checked_sub(x)?)).copied();
        if register == SpecialReg::TID {
            return Some(packed(thread));
        }
        // The sizes are registers only on Fermi. Later chips leave them to the driver.
        const BLOCK_SIZE_X: u8 = 0x29;
        const GRID_SIZE_X: u8 = 0x2d;
        axis(thread, SpecialReg::TID_X.0)
            .or_else(|| axis(self.block, SpecialReg::CTAID_X.0))
            .or_else(|| {
                axis(self.size, BLOCK_SIZE_X)
                    .or(axis(self.grid, GRID_SIZE_X))
                    .filter(|_| self.isa == Isa::Sm20)
            })
    }
}

/// The warps and the shared memory that run each block of a grid in turn.
#[derive(Clone)]
pub struct Block {
    size: [u32; 3],
    warps: Vec<Warp>,
    statuses: Vec<Status>,
    /// The warps that have passed a barrier without waiting, and still count towards it.
    passed: Vec<Arrival>,
    shared: Vec<u8>,
}

impl Block {
    pub fn new(kernel: &Kernel, size: [u32; 3]) -> Result<Self, Cause> {
        let fits = size.iter().zip(MAX_BLOCK_SIZE).all(|(size, most)| (1..=most).contains(size));
        if !fits || size.iter().product::<u32>() > MAX_THREADS {
            let [x, y, z] = size;
            return Err(fault!("the chip cannot run a block of {x} by {y} by {z} threads"));
        }
        let warps = (size.iter().product::<u32>() as usize).div_ceil(WARP_SIZE);
        Ok(Self {
            size,
            warps: vec![Warp::new(kernel); warps],
            statuses: vec![Status::Ended; warps],
            passed: Vec::new(),
            shared: vec![0; kernel.limits.shared_bytes as usize],
        })
    }

    /// Runs every block, x fastest.
    pub fn run(
        &mut self,
        kernel: &Kernel,
        resources: &mut dyn Resources,
        grid: Grid,
    ) -> Result<(), Trap> {
        let [width, height, depth] = grid.blocks;
        for z in 0..depth {
            for y in 0..height {
                for x in 0..width {
                    self.run_one(kernel, resources, grid, [x, y, z])?;
                }
            }
        }
        Ok(())
    }

    fn run_one(
        &mut self,
        kernel: &Kernel,
        resources: &mut dyn Resources,
        grid: Grid,
        block: [u32; 3],
    ) -> Result<(), Trap> {
        let threads = self.size.iter().product::<u32>() as usize;
        for (index, warp) in self.warps.iter_mut().enumerate() {
            warp.start(kernel, Mask::first(threads - index * WARP_SIZE), Mask::NONE);
        }
        self.statuses.fill(Status::Running);
        self.shared.fill(POISON_BYTE);
        self.passed.clear();
        while let Some(index) = self.statuses.iter().position(|&status| status == Status::Running) {
            let first_thread = (index * WARP_SIZE) as u32;
            let pipeline = &mut Place {
                isa: kernel.isa,
                grid: grid.blocks,
                size: self.size,
                block,
                first_thread,
            };
            let mut host = Host { resources, pipeline, shared: &mut self.shared };
            match self.warps[index].run(kernel, &mut host, grid.step_limit)? {
                Status::Barrier(arrival) if arrival.mode == BarrierMode::Arrive => {
                    self.passed.push(arrival)
                }
                status => self.statuses[index] = status,
            }
            self.release();
        }
        match self.waiting().next() {
            Some(Arrival { barrier, .. }) => Err(fault!("barrier {barrier} waits for ever").into()),
            None => Ok(()),
        }
    }

    fn waiting(&self) -> impl Iterator<Item = Arrival> {
        self.statuses.iter().filter_map(|status| match status {
            Status::Barrier(arrival) => Some(*arrival),
            _ => None,
        })
    }

    fn arrivals(&self, barrier: u32) -> impl Iterator<Item = Arrival> {
        self.waiting().chain(self.passed.iter().copied()).filter(move |it| it.barrier == barrier)
    }

    /// Barriers count whole warps, and one for the whole block does not wait for those that ended.
    fn is_complete(&self, arrival: &Arrival) -> bool {
        let expected = match arrival.threads {
            0 => self.statuses.iter().filter(|&&status| status != Status::Ended).count(),
            threads => (threads as usize).div_ceil(WARP_SIZE),
        };
        self.arrivals(arrival.barrier).count() >= expected
    }

    fn release(&mut self) {
        let complete = self.waiting().find(|arrival| self.is_complete(arrival));
        let Some(Arrival { barrier, mode, .. }) = complete else { return };
        let mut arrivals = self.arrivals(barrier);
        let reduction = match mode {
            BarrierMode::Count => Some(arrivals.by_ref().map(|it| it.votes.0.count_ones()).sum()),
            BarrierMode::All => Some(arrivals.all(|it| it.votes == it.lanes).into()),
            BarrierMode::Any => Some(arrivals.any(|it| !it.votes.is_empty()).into()),
            BarrierMode::Sync | BarrierMode::Arrive => None,
        };
        drop(arrivals);
        self.passed.retain(|arrival| arrival.barrier != barrier);
        for (status, warp) in self.statuses.iter_mut().zip(&mut self.warps) {
            if matches!(status, Status::Barrier(arrival) if arrival.barrier == barrier) {
                *status = Status::Running;
                warp.reduction = reduction.unwrap_or(warp.reduction);
            }
        }
    }
}
