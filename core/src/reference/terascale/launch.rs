//! The launch of a raw kernel, as Mesa's OpenCL driver does it.

use alloc::vec::Vec;

use super::code::Code;
use super::dispatch;
use super::simulate::{Bound, Limits, Machine, Memories, POISON, Resources, Store, View};
use crate::reference::trace::Tracer;
use crate::reference::world::{Binding, Cause, Device, Trap};

const BUFFER_ALIGNMENT: usize = 256;

/// The settings and memory of a raw compute kernel.
#[derive(Clone, Debug, Default)]
pub struct Kernel {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// One for each pointer argument. They hold the results afterwards.
    pub buffers: Vec<Vec<u8>>,
    /// The global data share, by the slots of its space. It holds the results afterwards.
    pub gds: [Vec<u8>; 3],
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

    let mut memories = Memories { gds: kernel.gds.clone(), ..Memories::default() };
    let bound = Bound { resources: &resources, device: &mut device, memories: &mut memories };
    let mut machine = Machine::new(code, limits);
    machine.tracer = kernel.tracer.clone();
    let peak = dispatch(&machine, bound, kernel.grid, kernel.block, kernel.shared_bytes)?;
    kernel.gds = memories.gds;
    let pool = &device.storage_buffers[&global];
    for (buffer, start) in kernel.buffers.iter_mut().zip(starts) {
        let length = buffer.len();
        buffer.copy_from_slice(&pool[start..][..length]);
    }
    Ok(peak)
}
