//! The simulators of each family of chips, behind one set of functions.

use warpsmith::internals::harness::driver::{VertexLayout, traced_simulator};
use warpsmith::internals::reference::nvidia::simulate;
use warpsmith::internals::reference::terascale;
use warpsmith::internals::reference::trace::Tracer;
use warpsmith::internals::reference::world::{Device, Executor};
use warpsmith::{Abi, Program, Target};

use crate::code::Code;
use crate::failure::{Failure, Result};
use crate::trace::Trace;

/// The settings and memory of a raw compute kernel.
pub struct Kernel {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// One for each pointer argument.
    pub buffers: Vec<Vec<u8>>,
    pub banks: Vec<(u32, Vec<u8>)>,
    pub registers: Option<u32>,
    pub stack_entries: Option<u32>,
    pub shared_bytes: u32,
    pub local_bytes: u32,
    pub tracer: Option<Tracer>,
}

/// The simulator, loaded with a program's encoded bytes.
pub fn executor<'s>(
    program: &'s Program<'_>,
    abi: &'s Abi,
    layout: Option<&VertexLayout>,
    trace: Option<&Trace>,
) -> Result<Box<dyn Executor + 's>> {
    let tracer = |stage| trace.map(|trace| trace.tracer(stage));
    traced_simulator(program, abi, layout, tracer).map_err(Failure::new)
}

/// Returns the final contents of the kernel's buffers.
pub fn launch(&Code { target, bytes, .. }: &Code<'_>, kernel: Kernel) -> Result<Vec<Vec<u8>>> {
    match terascale::Code::new(bytes, target) {
        Some(code) => launch_terascale(code, kernel),
        None => launch_nvidia(target, bytes, kernel),
    }
}

fn launch_terascale(code: terascale::Code<'_>, kernel: Kernel) -> Result<Vec<Vec<u8>>> {
    let mut kernel = terascale::Kernel {
        gds: Default::default(),
        grid: kernel.grid,
        block: kernel.block,
        buffers: kernel.buffers,
        banks: kernel.banks,
        registers: kernel.registers,
        stack_size: kernel.stack_entries,
        shared_bytes: kernel.shared_bytes,
        local_bytes: kernel.local_bytes,
        step_limit: None,
        tracer: kernel.tracer,
    };
    terascale::launch(code, &mut kernel).map_err(Failure::new)?;
    Ok(kernel.buffers)
}

fn launch_nvidia(target: Target, code: &[u8], mut kernel: Kernel) -> Result<Vec<Vec<u8>>> {
    let launch = simulate::Launch {
        target,
        code,
        grid: simulate::Grid { blocks: kernel.grid, step_limit: Device::default().step_limit },
        block: kernel.block,
        limits: simulate::Limits {
            registers: kernel.registers.unwrap_or(u32::MAX),
            local_bytes: kernel.local_bytes,
            shared_bytes: kernel.shared_bytes,
            stack_entries: kernel.stack_entries.unwrap_or(simulate::AMPLE_STACK_ENTRIES),
            ..simulate::Limits::default()
        },
        banks: kernel.banks.into_iter().collect(),
    };
    launch.run_traced(&mut kernel.buffers, kernel.tracer).map_err(Failure::new)?;
    Ok(kernel.buffers)
}

/// The simulators would need days for what a grid's sides allow.
pub fn check_grid(grid: [u32; 3]) -> Result<()> {
    const MAX_WORKGROUPS: u32 = 1 << 24;
    let over = || Failure::over_limit(MAX_WORKGROUPS, "workgroups in a grid");
    (grid.into_iter().fold(1, u32::saturating_mul) <= MAX_WORKGROUPS).then_some(()).ok_or_else(over)
}
