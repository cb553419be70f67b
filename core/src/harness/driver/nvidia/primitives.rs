//! The input vertices of a warp of tessellation or geometry threads.

use alloc::vec::Vec;

use super::header::{Header, PRIMITIVE_ID};
use crate::chip::nvidia::SpecialReg;
use crate::reference::nvidia::simulate::{AttributeAccess, fault};
use crate::reference::world::{Attributes, Cause};

/// What `ISBERD` adds to an index, so that a program cannot do without it.
const VERTEX_MARK: u32 = 0x5e00_0000;

/// The warp's list of vertices starts with those of a primitive that no lane works on, so that a
/// program cannot ignore where its own starts.
const FIRST_PRIMITIVE: usize = 1;

/// What one lane works on.
#[derive(Clone, Copy)]
pub struct Thread<'a> {
    /// The primitive's place among those of the warp.
    pub position: usize,
    pub primitive_id: u32,
    pub invocation: usize,
    pub vertices: &'a [Attributes],
}

pub struct Primitives<'a> {
    pub header: &'a Header,
    pub threads: Vec<Thread<'a>>,
}

impl Primitives<'_> {
    pub fn special(&self, lane: usize, register: SpecialReg) -> Option<u32> {
        let thread = self.threads.get(lane)?;
        let value = match register {
            SpecialReg::INVOCATION_ID => thread.invocation,
            SpecialReg::INVOCATION_INFO => {
                thread.vertices.len() << 16 | (FIRST_PRIMITIVE + thread.position)
            }
            SpecialReg::PRIM_TYPE => thread.vertices.len() << 8,
            _ => return None,
        };
        Some(value as u32)
    }

    pub fn vertex(&self, index: u32, of_lane: Option<usize>) -> Result<u32, Cause> {
        let mut first = 0;
        if let Some(lane) = of_lane {
            let thread =
                self.threads.get(lane).ok_or_else(|| fault!("lane {lane} has no thread"))?;
            first = (FIRST_PRIMITIVE + thread.position) * thread.vertices.len();
        }
        Ok(index.wrapping_add(VERTEX_MARK + first as u32))
    }

    /// Loads an input that is not the patch's.
    pub fn load(&self, access: AttributeAccess) -> Result<u32, Cause> {
        self.header.check(access)?;
        let thread = self.threads.get(access.lane).filter(|_| !access.patch && !access.output);
        let thread = thread.ok_or_else(|| fault!("this stage cannot load such an attribute"))?;
        if access.address == PRIMITIVE_ID {
            return Ok(thread.primitive_id);
        }
        let index = access.vertex.wrapping_sub(self.vertex(0, Some(access.lane))?);
        let outside = Cause::OutOfRange { what: "the primitive's vertices", index: index.into() };
        let vertex = thread.vertices.get(index as usize).ok_or(outside)?;
        Ok(vertex.get(self.header.attribute(access.address, false)?))
    }
}
