//! Compute dispatches.

use alloc::vec;
use alloc::vec::Vec;

use super::simulate::{Bound, Machine, POISON, Status, Wave, World, fault};
use crate::reference::world::Trap;

const MAX_WORKGROUP: u64 = 1024;
const LDS_BYTES: u32 = 32 << 10;

/// Runs a grid of workgroups, and returns the largest `STACK_SIZE` that they needed.
pub fn dispatch(
    machine: &Machine,
    mut bound: Bound<'_>,
    grid: [u32; 3],
    block: [u32; 3],
    shared_bytes: u32,
) -> Result<u32, Trap> {
    let threads = block.iter().fold(1u64, |product, &size| product.saturating_mul(size.into()));
    if threads > MAX_WORKGROUP || shared_bytes > LDS_BYTES {
        return Err(
            fault("a workgroup has at most 1024 threads and 32 KiB of shared memory").into()
        );
    }
    let (threads, width) = (threads as usize, machine.chip.wavefront);
    let mut waves: Vec<Wave> = (0..threads.div_ceil(width)).map(|_| Wave::default()).collect();
    let (count, mut peak) = (waves.len() as u32, 0);
    bound.memories.uncached_texels.clear();
    let rows = (0..grid[2]).flat_map(|z| (0..grid[1]).map(move |y| (y, z)));
    for workgroup in rows.flat_map(|(y, z)| (0..grid[0]).map(move |x| [x, y, z])) {
        bound.memories.lds = vec![POISON as u8; shared_bytes as usize];
        for (index, wave) in waves.iter_mut().enumerate() {
            let members = index * width..threads.min((index + 1) * width);
            wave.start(machine, members.len());
            wave.place = [index as u32, count];
            for (lane, thread) in members.map(|thread| thread as u32).enumerate() {
                let id =
                    [thread % block[0], thread / block[0] % block[1], thread / block[0] / block[1]];
                wave.preload(0, 0, lane, &id);
                wave.preload(1, 0, lane, &workgroup);
            }
        }
        run_workgroup(machine, &mut bound.world(None), &mut waves)?;
        peak = waves.iter().map(|wave| wave.stack_peak).fold(peak, u32::max);
    }
    Ok(peak)
}

/// Runs each wavefront in turn as far as its next barrier. One that has finished holds none up.
fn run_workgroup(machine: &Machine, world: &mut World<'_>, waves: &mut [Wave]) -> Result<(), Trap> {
    let mut running: Vec<&mut Wave> = waves.iter_mut().collect();
    while !running.is_empty() {
        for wave in core::mem::take(&mut running) {
            if machine.run(wave, world)? == Status::AtBarrier {
                running.push(wave);
            }
        }
    }
    Ok(())
}
