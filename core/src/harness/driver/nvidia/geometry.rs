//! The geometry stage.

use alloc::vec;
use alloc::vec::Vec;
use core::mem::take;

use super::Driver;
use super::header::Header;
use super::primitives::{Primitives, Thread};
use crate::chip::nvidia::{OutMode, Reg, SpecialReg};
use crate::reference::nvidia::simulate::{AttributeAccess, Mask, Pipeline, WARP_SIZE, fault};
use crate::reference::world::{Attributes, Cause, Device, Emission, InputPrimitive, Trap};

/// Where the hardware looks, when a thread ends, for how much it has emitted.
pub const FINAL_HANDLE: Reg = Reg(0);

/// How much each `OUT` changes the handle. It is no count that a program could keep by itself.
const HANDLE_STEP: u32 = 0x1_0101;
const STREAMS: u32 = 4;

/// What one thread has made.
#[derive(Clone, Default)]
struct Output {
    handle: u32,
    vertex_count: usize,
    pending: Attributes,
    emissions: Vec<Emission>,
}

impl Output {
    fn check(&self, handle: u32, user: &str) -> Result<(), Cause> {
        if handle == self.handle {
            return Ok(());
        }
        Err(fault!("{user} has the output handle {handle:#x}, not the current {:#x}", self.handle))
    }

    fn emit(&mut self, header: &Header, mode: OutMode, stream: u32) {
        if mode != OutMode::Cut {
            let outputs = take(&mut self.pending);
            if self.vertex_count < header.max_vertices() {
                self.emissions.push(Emission::Vertex { stream, outputs });
            }
            self.vertex_count += 1;
        }
        if mode != OutMode::Emit {
            self.emissions.push(Emission::EndPrimitive { stream });
        }
        self.handle = self.handle.wrapping_add(HANDLE_STEP);
    }
}

struct Geometry<'a> {
    inputs: Primitives<'a>,
    outputs: Vec<Output>,
}

impl Geometry<'_> {
    fn output(&mut self, lane: usize, handle: u32, user: &str) -> Result<&mut Output, Cause> {
        let output =
            self.outputs.get_mut(lane).ok_or_else(|| fault!("lane {lane} has no thread"))?;
        output.check(handle, user)?;
        Ok(output)
    }
}

impl Pipeline for Geometry<'_> {
    fn emits(&self) -> bool {
        true
    }

    fn special(&self, lane: usize, register: SpecialReg) -> Option<u32> {
        self.inputs.special(lane, register)
    }

    fn vertex(&self, index: u32, of_lane: Option<usize>) -> Result<u32, Cause> {
        self.inputs.vertex(index, of_lane)
    }

    fn load(&self, access: AttributeAccess) -> Result<u32, Cause> {
        self.inputs.load(access)
    }

    fn store(&mut self, access: AttributeAccess, value: u32) -> Result<(), Cause> {
        self.inputs.header.check(access)?;
        let attribute = self.inputs.header.attribute(access.address, access.patch)?;
        self.output(access.lane, access.vertex, "AST")?.pending.set(attribute, value);
        Ok(())
    }

    fn emit(&mut self, lane: usize, mode: OutMode, handle: u32, stream: u32) -> Result<u32, Cause> {
        let header = self.inputs.header;
        let output = self.output(lane, handle, "OUT")?;
        output.emit(header, mode, stream % STREAMS);
        Ok(output.handle)
    }
}

impl Driver {
    pub(super) fn run_geometry(
        &mut self,
        device: &mut Device,
        primitives: &[InputPrimitive],
    ) -> Result<Vec<Vec<Emission>>, Trap> {
        let invocations = self.header.threads();
        let total = primitives.len() * invocations;
        let mut results = Vec::with_capacity(total);
        for first in (0..total).step_by(WARP_SIZE) {
            let threads = (first..total.min(first + WARP_SIZE)).map(|index| {
                let InputPrimitive { id, vertices } = &primitives[index / invocations];
                let position = index / invocations - first / invocations;
                Thread { position, primitive_id: *id, invocation: index % invocations, vertices }
            });
            let count = threads.len();
            let mut geometry = Geometry {
                inputs: Primitives { header: &self.header, threads: threads.collect() },
                outputs: vec![Output::default(); count],
            };
            self.processor.run(device, &mut geometry, Mask::first(count), Mask::NONE)?;
            for (lane, output) in geometry.outputs.into_iter().enumerate() {
                output.check(self.processor.warp.register(FINAL_HANDLE, lane), "R0 at the end")?;
                results.push(output.emissions);
            }
        }
        Ok(results)
    }
}
