//! The vertex stage.

use alloc::vec;
use alloc::vec::Vec;

use super::Driver;
use super::header::{Header, PRIMITIVE_ID};
use crate::reference::nvidia::simulate::{AttributeAccess, Mask, Pipeline, WARP_SIZE, fault};
use crate::reference::world::{Attributes, Cause, Device, Draw, Trap, Vertex};

const INSTANCE_ID: u32 = 0x2f8;
const VERTEX_ID: u32 = 0x2fc;

/// Stores to the vertex that the lane itself makes.
pub fn store_own(
    header: &Header,
    outputs: &mut [Attributes],
    access: AttributeAccess,
    value: u32,
) -> Result<(), Cause> {
    header.check(access)?;
    let vertex = outputs.get_mut(access.lane).filter(|_| !access.patch && access.vertex == 0);
    let vertex = vertex.ok_or_else(|| fault!("this stage can store only to its own vertex"))?;
    vertex.set(header.attribute(access.address, false)?, value);
    Ok(())
}

struct Vertices<'a> {
    header: &'a Header,
    draw: &'a Draw,
    inputs: &'a [Vertex],
    outputs: &'a mut [Attributes],
}

impl Pipeline for Vertices<'_> {
    fn load(&self, access: AttributeAccess) -> Result<u32, Cause> {
        self.header.check_load(access)?;
        let vertex = self.inputs.get(access.lane).filter(|_| !access.patch && access.vertex == 0);
        let vertex =
            vertex.ok_or_else(|| fault!("this stage can load only from its own vertex"))?;
        let attributes = if access.output { &self.outputs[access.lane] } else { &vertex.inputs };
        Ok(match access.address {
            INSTANCE_ID => self.draw.instance_id,
            VERTEX_ID => vertex.index,
            PRIMITIVE_ID if !access.output => self.draw.primitive_id,
            address => attributes.get(self.header.attribute(address, false)?),
        })
    }

    fn store(&mut self, access: AttributeAccess, value: u32) -> Result<(), Cause> {
        store_own(self.header, self.outputs, access, value)
    }
}

impl Driver {
    pub(super) fn run_vertices(
        &mut self,
        device: &mut Device,
        draw: &Draw,
        vertices: &[Vertex],
    ) -> Result<Vec<Attributes>, Trap> {
        let mut results = vec![Attributes::default(); vertices.len()];
        for (inputs, outputs) in vertices.chunks(WARP_SIZE).zip(results.chunks_mut(WARP_SIZE)) {
            let pipeline = &mut Vertices { header: &self.header, draw, inputs, outputs };
            self.processor.run(device, pipeline, Mask::first(inputs.len()), Mask::NONE)?;
        }
        Ok(results)
    }
}
