//! Compute dispatches, and the launch of a raw kernel as Mesa's OpenCL driver does it.

use alloc::vec;
use alloc::vec::Vec;

use super::code::Code;
use super::simulate::{
    Bound, Limits, Machine, Memories, POISON, Resources, Status, Store, View, Wave, World, fault,
};
use crate::reference::trace::Tracer;
use crate::reference::world::{Binding, Cause, Device, Trap};

const MAX_WORKGROUP: u64 = 1024;
const LDS_BYTES: u32 = 32 << 10;
const BUFFER_ALIGNMENT: usize = 256;

/// The settings and memory of a raw compute kernel.
#[derive(Clone, Debug, Default)]
pub struct Kernel {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// One for each pointer argument. They hold the results afterwards.
    pub buffers: Vec<Vec<u8>>,
    /// Constant banks besides bank 0, which has the sizes and the arguments.
    pub banks: Vec<(u32, Vec<u8>)>,
    pub registers: Option<u32>,
    pub stack_size: Option<u32>,
    pub shared_bytes: u32,
    pub local_bytes: u32,
    /// In place of the device's usual limit.
    pub step_limit: Option<u64>,
    pub tracer: Option<Tracer>,
}

/// Runs a kernel, and returns the largest `STACK_SIZE` that it needed.
pub fn launch(code: Code<'_>, kernel: &mut Kernel) -> Result<u32, Trap> {
    if !code.chip.is_evergreen_or_later() {
        return Err(Cause::Unsupported("compute kernels before Evergreen".into()).into());
    }
    let mut pool = Vec::new();
    let mut starts = Vec::new();
    for buffer in &kernel.buffers {
        pool.resize((pool.len() + 1).next_multiple_of(BUFFER_ALIGNMENT), POISON as u8);
        starts.push(pool.len());
        pool.extend(buffer);
    }
    pool.resize(pool.len().next_multiple_of(4), POISON as u8);
    let threads = [0, 1, 2].map(|axis| kernel.grid[axis].wrapping_mul(kernel.block[axis]));
    let sizes = [kernel.grid, threads, kernel.block].into_iter().flatten();
    let arguments = sizes.chain(starts.iter().map(|&start| start as u32));

    let (mut device, mut resources, global) =
        (Device::default(), Resources::default(), Binding::default());
    device.step_limit = kernel.step_limit.unwrap_or(device.step_limit);
    let banks = [(0, arguments.flat_map(u32::to_le_bytes).collect())];
    for (bank, contents) in banks.into_iter().chain(kernel.banks.iter().cloned()) {
        device.uniform_buffers.insert(Binding::new(0, bank), contents);
        resources.banks.insert(bank as usize, Store::Uniform(Binding::new(0, bank)));
    }
    device.storage_buffers.insert(global, pool);
    resources.views.insert(1, View { store: Store::Storage(global), stride: 1 });
    resources.rats.insert(0, Store::Storage(global));
    let limits = Limits::or_all(kernel.registers, kernel.stack_size, kernel.local_bytes);

    let bound =
        Bound { resources: &resources, device: &mut device, memories: &mut Memories::default() };
    let mut machine = Machine::new(code, limits);
    machine.tracer = kernel.tracer.clone();
    let peak = dispatch(&machine, bound, kernel.grid, kernel.block, kernel.shared_bytes)?;
    let pool = &device.storage_buffers[&global];
    for (buffer, start) in kernel.buffers.iter_mut().zip(starts) {
        let length = buffer.len();
        buffer.copy_from_slice(&pool[start..][..length]);
    }
    Ok(peak)
}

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
