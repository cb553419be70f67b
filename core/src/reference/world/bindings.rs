//! The resources that a shader can reach.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::fmt;

use super::{Cause, Sampler, Texture};
use crate::interface::{Domain, Resource};

/// One element of a descriptor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Binding {
    pub set: u32,
    pub binding: u32,
    pub element: u32,
}

impl Binding {
    pub const fn new(set: u32, binding: u32) -> Self {
        Self { set, binding, element: 0 }
    }

    /// Where the texture, sampler or image with a bindless handle is bound.
    pub const fn bindless(handle: u32) -> Self {
        Self::new(u32::MAX, handle)
    }

    pub const fn of(resource: &Resource<'_>, element: u32) -> Self {
        Self { set: resource.set, binding: resource.binding, element }
    }
}

impl fmt::Display for Binding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "set {}, binding {}, element {}", self.set, self.binding, self.element)
    }
}

/// Everything that is bound. Each kind has its own bindings, as in OpenGL.
#[derive(Clone, Debug, PartialEq)]
pub struct Device {
    pub uniform_buffers: BTreeMap<Binding, Vec<u8>>,
    pub storage_buffers: BTreeMap<Binding, Vec<u8>>,
    pub push_constants: Vec<u8>,
    /// Where a draw's vertices are, if a fetch shader can read them.
    pub vertex_buffer: Option<Vec<u8>>,
    pub textures: BTreeMap<Binding, Texture>,
    /// A texture that comes with its sampler has it here, at the same binding.
    pub samplers: BTreeMap<Binding, Sampler>,
    pub images: BTreeMap<Binding, Texture>,
    /// What the tessellator divides, for a control shader that does not say.
    pub domain: Domain,
    /// How many instructions one subgroup may execute before it counts as a runaway.
    pub step_limit: u64,
}

impl Default for Device {
    fn default() -> Self {
        Self {
            uniform_buffers: BTreeMap::new(),
            storage_buffers: BTreeMap::new(),
            push_constants: Vec::new(),
            vertex_buffer: None,
            textures: BTreeMap::new(),
            samplers: BTreeMap::new(),
            images: BTreeMap::new(),
            domain: Domain::Quads,
            step_limit: 1 << 24,
        }
    }
}

impl Device {
    pub fn texture(&self, binding: Binding) -> Result<&Texture, Cause> {
        self.textures.get(&binding).ok_or(Cause::Unbound { what: "texture", binding })
    }

    pub fn sampler(&self, binding: Binding) -> Result<&Sampler, Cause> {
        self.samplers.get(&binding).ok_or(Cause::Unbound { what: "sampler", binding })
    }

    pub fn stored_image(&self, binding: Binding) -> Result<&Texture, Cause> {
        self.images.get(&binding).ok_or(Cause::Unbound { what: "image", binding })
    }

    pub fn image(&mut self, binding: Binding) -> Result<&mut Texture, Cause> {
        self.images.get_mut(&binding).ok_or(Cause::Unbound { what: "image", binding })
    }
}
