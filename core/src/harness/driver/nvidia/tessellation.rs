//! The two tessellation stages.

use alloc::vec;
use alloc::vec::Vec;

use super::Driver;
use super::primitives::{Primitives, Thread};
use super::vertex::store_own;
use crate::chip::nvidia::SpecialReg;
use crate::reference::nvidia::simulate::{AttributeAccess, Mask, Pipeline, WARP_SIZE};
use crate::reference::world::{Attributes, Cause, Device, InputPrimitive, Patch, Trap};

const TESS_COORD_U: u32 = 0x2f0;
const TESS_COORD_V: u32 = 0x2f4;

/// Outputs are read back by the number of the lane that has them.
fn of_lane<T>(items: &[T], access: AttributeAccess) -> Result<&T, Cause> {
    let index = access.vertex;
    items
        .get(index as usize)
        .ok_or(Cause::OutOfRange { what: "the warp's output vertices", index: index.into() })
}

struct Control<'a> {
    inputs: Primitives<'a>,
    patch: Patch,
}

impl Pipeline for Control<'_> {
    fn special(&self, lane: usize, register: SpecialReg) -> Option<u32> {
        self.inputs.special(lane, register)
    }

    fn vertex(&self, index: u32, of_lane: Option<usize>) -> Result<u32, Cause> {
        self.inputs.vertex(index, of_lane)
    }

    fn load(&self, access: AttributeAccess) -> Result<u32, Cause> {
        if !access.output {
            return self.inputs.load(access);
        }
        self.inputs.header.check_load(access)?;
        let attributes =
            if access.patch { &self.patch.shared } else { of_lane(&self.patch.vertices, access)? };
        Ok(attributes.get(self.inputs.header.attribute(access.address, access.patch)?))
    }

    fn store(&mut self, access: AttributeAccess, value: u32) -> Result<(), Cause> {
        let header = self.inputs.header;
        if !access.patch {
            return store_own(header, &mut self.patch.vertices, access, value);
        }
        header.check(access)?;
        self.patch.shared.set(header.attribute(access.address, true)?, value);
        Ok(())
    }
}

struct Evaluation<'a> {
    inputs: Primitives<'a>,
    shared: &'a Attributes,
    points: &'a [[f32; 2]],
    outputs: &'a mut [Attributes],
}

impl Pipeline for Evaluation<'_> {
    fn special(&self, lane: usize, register: SpecialReg) -> Option<u32> {
        self.inputs.special(lane, register)
    }

    fn vertex(&self, index: u32, of_lane: Option<usize>) -> Result<u32, Cause> {
        self.inputs.vertex(index, of_lane)
    }

    fn load(&self, access: AttributeAccess) -> Result<u32, Cause> {
        let header = self.inputs.header;
        header.check_load(access)?;
        Ok(match (access.patch, access.output, access.address) {
            (true, _, address) => self.shared.get(header.attribute(address, true)?),
            (false, true, TESS_COORD_U) => of_lane(self.points, access)?[0].to_bits(),
            (false, true, TESS_COORD_V) => of_lane(self.points, access)?[1].to_bits(),
            _ => self.inputs.load(access)?,
        })
    }

    fn store(&mut self, access: AttributeAccess, value: u32) -> Result<(), Cause> {
        store_own(self.inputs.header, self.outputs, access, value)
    }
}

impl Driver {
    pub(super) fn run_control(
        &mut self,
        device: &mut Device,
        input: &InputPrimitive,
    ) -> Result<Patch, Trap> {
        let count = self.header.threads();
        let thread = |invocation| Thread {
            position: 0,
            primitive_id: input.id,
            invocation,
            vertices: &input.vertices,
        };
        let mut control = Control {
            inputs: Primitives { header: &self.header, threads: (0..count).map(thread).collect() },
            patch: Patch {
                id: input.id,
                vertices: vec![Attributes::default(); count],
                shared: Attributes::default(),
            },
        };
        self.processor.run(device, &mut control, Mask::first(count), Mask::NONE)?;
        Ok(control.patch)
    }

    pub(super) fn run_evaluation(
        &mut self,
        device: &mut Device,
        patch: &Patch,
        points: &[[f32; 2]],
    ) -> Result<Vec<Attributes>, Trap> {
        let thread = Thread {
            position: 0,
            primitive_id: patch.id,
            invocation: 0,
            vertices: &patch.vertices,
        };
        let mut results = vec![Attributes::default(); points.len()];
        for (points, outputs) in points.chunks(WARP_SIZE).zip(results.chunks_mut(WARP_SIZE)) {
            let inputs = Primitives { header: &self.header, threads: vec![thread; points.len()] };
            let pipeline = &mut Evaluation { inputs, shared: &patch.shared, points, outputs };
            self.processor.run(device, pipeline, Mask::first(points.len()), Mask::NONE)?;
        }
        Ok(results)
    }
}
