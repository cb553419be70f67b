//! The fetch shader, which reads the device's vertex buffer.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::{Driver, load};
use crate::back::terascale::{VertexAttribute, write_fetch_shader};
use crate::harness::driver::VertexLayout;
use crate::interface::Program;
use crate::reference::terascale::Code;
use crate::reference::terascale::simulate::{FETCH_RESOURCES, Store, View, fault};
use crate::reference::world::Trap;

/// Before Evergreen, fetch shaders share the vertex program's resources, and have those from here on.
const EARLY_FETCH_RESOURCES: usize = 160;
/// More than 32 attributes need.
const MOST_BYTES: usize = 2048;

impl Driver {
    /// Gives a vertex program a fetch shader for this layout. Locations that it lacks read zeros.
    pub fn fetching(mut self, program: &Program<'_>, layout: &VertexLayout) -> Result<Self, Trap> {
        let zeros = program
            .used_inputs()
            .map(|input| VertexAttribute { buffer: 1, ..VertexAttribute::new(input.index) });
        let attributes: Vec<_> = layout.attributes.iter().copied().chain(zeros).collect();
        let (chip, mut code) = (self.machine.chip, [0; MOST_BYTES]);
        let size = write_fetch_shader(program, &attributes, &mut code).map_err(fault)?;
        self.machine.fetch_shader =
            Some(Box::new(load(Code { bytes: &code[..size], chip }, self.machine.limits)?));
        let first = if chip.is_evergreen_or_later() {
            FETCH_RESOURCES as usize
        } else {
            EARLY_FETCH_RESOURCES
        };
        self.resources.views.insert(first, View { store: Store::Vertices, stride: layout.stride });
        self.resources.views.insert(first + 1, View { store: Store::Nothing, stride: 0 });
        Ok(self)
    }
}
