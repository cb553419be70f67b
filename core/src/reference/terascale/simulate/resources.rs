//! What the numbers of banks, resources, samplers and RATs stand for.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;

use super::{Interpolator, Run, World, fault, out_of_range};
use crate::reference::trace::Access;
use crate::reference::view::Space;
use crate::reference::world::{
    Binding, Cause, Device, Handle, Sampler, TexelAccess, Texture, TextureUnit, read_padded,
};

/// A piece of memory that a program can reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Store {
    Uniform(Binding),
    PushConstants,
    /// A copy of those, with what the driver adds to them.
    LooseUniforms,
    Storage(Binding),
    Texture(Binding),
    Image(Binding),
    Driver,
    Data,
    Ring,
    Vertices,
    /// A buffer of no bytes.
    Nothing,
    Scratch,
    /// The old values that the RAT of this number returns.
    Returned(usize),
}

/// A resource: a store, and for a buffer the bytes from one element to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    pub store: Store,
    pub stride: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Resources {
    pub constant_file: Option<Store>,
    pub banks: BTreeMap<usize, Store>,
    pub views: BTreeMap<usize, View>,
    pub samplers: BTreeMap<usize, Binding>,
    pub rats: BTreeMap<usize, Store>,
    /// Whether a storage buffer reads as zero and ignores writes past its end, instead of trapping.
    pub robust: bool,
}

/// The memory that the driver owns.
#[derive(Clone, Debug, Default)]
pub struct Memories {
    pub driver: Vec<u8>,
    pub loose_uniforms: Vec<u8>,
    pub data: Vec<u8>,
    pub ring: Vec<u8>,
    pub lds: Vec<u8>,
    /// By the slots of [`Space::Gds`].
    pub gds: [Vec<u8>; 3],
    /// What `TF_WRITE` writes to. A write past its length traps.
    pub tess_factors: Vec<u8>,
    /// The texels that RATs have written since the texture cache was last flushed.
    pub uncached_texels: BTreeSet<(Binding, usize)>,
}

/// What a resource or a RAT holds.
#[derive(Clone, Copy)]
pub enum Contents {
    Buffer(Buffer),
    Texels,
    /// The old values that the RAT of this number returns.
    Returned(u32),
}

#[derive(Clone, Copy)]
pub struct Buffer {
    /// Which memory it is, if that is known. Only then is a read that overtakes a write noticed.
    pub store: Option<Store>,
    pub bytes: u64,
    pub stride: u32,
    pub robust: bool,
}

/// The memory outside a wavefront.
pub trait Bindings: TextureUnit {
    fn contents(&self, handle: Handle) -> Result<Contents, Cause>;

    fn read(&self, at: Access, bytes: &mut [u8]) -> Result<(), Cause>;

    fn write(&mut self, at: Access, bytes: &[u8]) -> Result<(), Cause>;

    /// The texture itself, unless a host has it. A host's textures have none of the chip's quirks of
    /// format and compression.
    fn stored(&self, handle: Handle) -> Option<&Texture> {
        self.texture(handle).ok()
    }

    /// Tells of a RAT's write to a texel.
    fn bypass_cache(&mut self, _at: TexelAccess) {}

    /// Whether the texture cache may still hold what a texel was before a RAT's write.
    fn is_stale(&self, _at: TexelAccess) -> bool {
        false
    }

    /// Whether it also takes scratch memory, exports, rings and streams, which are otherwise the
    /// wavefront's.
    fn holds_all_memory(&self) -> bool {
        false
    }
}

/// A device's resources, under their numbers.
pub struct Bound<'a> {
    pub resources: &'a Resources,
    pub device: &'a mut Device,
    pub memories: &'a mut Memories,
}

fn bound<T: Copy>(table: &BTreeMap<usize, T>, what: &str, number: u32) -> Result<T, Cause> {
    let found = table.get(&(number as usize)).copied();
    found.ok_or_else(|| fault(format_args!("{what} {number} is not bound")))
}

impl Bound<'_> {
    pub fn world<'w>(&'w mut self, raster: Option<&'w dyn Interpolator>) -> World<'w> {
        World { step_limit: self.device.step_limit, bindings: self, raster }
    }

    fn view(&self, space: Space, slot: u32) -> Result<View, Cause> {
        let resources = self.resources;
        let store = match space {
            Space::Constant => bound(&resources.banks, "bank", slot)?,
            Space::ConstantFile => {
                resources.constant_file.ok_or_else(|| fault("the constant file is not loaded"))?
            }
            Space::Rat => bound(&resources.rats, "RAT", slot)?,
            _ => return bound(&resources.views, "resource", slot),
        };
        Ok(View { store, stride: 0 })
    }

    fn image_texel(&self, at: TexelAccess) -> Option<(Binding, usize)> {
        let Store::Image(binding) = self.view(at.handle.space, at.handle.slot).ok()?.store else {
            return None;
        };
        Some((binding, self.stored(at.handle)?.index(at.texel)?))
    }

    fn bytes(&self, store: Store) -> Result<&[u8], Cause> {
        let unbound = |what, binding| Cause::Unbound { what, binding };
        Ok(match store {
            Store::Uniform(at) => {
                self.device.uniform_buffers.get(&at).ok_or(unbound("uniform buffer", at))?
            }
            Store::Storage(at) => {
                self.device.storage_buffers.get(&at).ok_or(unbound("storage buffer", at))?
            }
            Store::PushConstants => &self.device.push_constants,
            Store::LooseUniforms => &self.memories.loose_uniforms,
            Store::Driver => &self.memories.driver,
            Store::Data => &self.memories.data,
            Store::Ring => &self.memories.ring,
            Store::Vertices => self.device.vertex_buffer.as_deref().unwrap_or_default(),
            Store::Nothing => &[],
            _ => return Err(fault("the resource is not a buffer")),
        })
    }
}

fn span(at: Access) -> core::ops::Range<usize> {
    let start = usize::try_from(at.address).unwrap_or(usize::MAX);
    start..start.saturating_add(at.bytes as usize)
}

impl Bindings for Bound<'_> {
    fn contents(&self, Handle { space, slot }: Handle) -> Result<Contents, Cause> {
        let View { store, stride } = self.view(space, slot)?;
        Ok(match store {
            Store::Texture(_) | Store::Image(_) => Contents::Texels,
            Store::Returned(rat) => Contents::Returned(rat as u32),
            _ => {
                let (bytes, robust) = (self.bytes(store)?.len() as u64, self.resources.robust);
                Contents::Buffer(Buffer { store: Some(store), bytes, stride, robust })
            }
        })
    }

    fn read(&self, at: Access, bytes: &mut [u8]) -> Result<(), Cause> {
        let (what, memory) = match at.space {
            Space::Shared => ("the LDS", &self.memories.lds),
            Space::Gds => ("the GDS", &self.memories.gds[at.slot as usize]),
            _ => {
                read_padded(self.bytes(self.view(at.space, at.slot)?.store)?, at.address, bytes);
                return Ok(());
            }
        };
        bytes.copy_from_slice(memory.get(span(at)).ok_or_else(|| out_of_range(what, at.address))?);
        Ok(())
    }

    fn write(&mut self, at: Access, bytes: &[u8]) -> Result<(), Cause> {
        let (what, memory) = match at.space {
            Space::Shared => ("the LDS", &mut self.memories.lds),
            Space::Gds => ("the GDS", &mut self.memories.gds[at.slot as usize]),
            Space::TessFactor => ("the ring of factors", &mut self.memories.tess_factors),
            _ => {
                let Store::Storage(binding) = self.view(at.space, at.slot)?.store else {
                    return Err(fault("the RAT is neither a buffer nor an image"));
                };
                let buffer = self.device.storage_buffers.get_mut(&binding);
                ("the buffer", buffer.ok_or(Cause::Unbound { what: "storage buffer", binding })?)
            }
        };
        memory
            .get_mut(span(at))
            .ok_or_else(|| out_of_range(what, at.address))?
            .copy_from_slice(bytes);
        Ok(())
    }

    fn bypass_cache(&mut self, at: TexelAccess) {
        let texel = self.image_texel(at);
        self.memories.uncached_texels.extend(texel);
    }

    fn is_stale(&self, at: TexelAccess) -> bool {
        self.image_texel(at).is_some_and(|texel| self.memories.uncached_texels.contains(&texel))
    }
}

impl TextureUnit for Bound<'_> {
    fn texture(&self, Handle { space, slot }: Handle) -> Result<&Texture, Cause> {
        match self.view(space, slot)?.store {
            Store::Texture(binding) => self.device.texture(binding),
            Store::Image(binding) => self.device.stored_image(binding),
            _ => Err(fault("the resource is not a texture")),
        }
    }

    fn image(&mut self, Handle { space, slot }: Handle) -> Result<&mut Texture, Cause> {
        match self.view(space, slot)?.store {
            Store::Image(binding) => self.device.image(binding),
            _ => Err(fault("the RAT is neither a buffer nor an image")),
        }
    }

    fn sampler(&self, sampler: u32) -> Result<&Sampler, Cause> {
        self.device.sampler(bound(&self.resources.samplers, "sampler", sampler)?)
    }
}

impl Run<'_, '_> {
    fn constant(&self, space: Space, bank: u32, vector: u32, channel: usize) -> Result<u32, Cause> {
        let (address, mut word) = (16 * u64::from(vector) + 4 * channel as u64, [0; 4]);
        self.world.bindings.read(Access::new(space, bank, 0, address, 4), &mut word)?;
        Ok(u32::from_le_bytes(word))
    }

    pub(super) fn bank_constant(
        &self,
        bank: u32,
        vector: u32,
        channel: usize,
    ) -> Result<u32, Cause> {
        self.constant(Space::Constant, bank, vector, channel)
    }

    pub(super) fn file_constant(&self, vector: u8, channel: usize) -> Result<u32, Cause> {
        self.constant(Space::ConstantFile, 0, vector.into(), channel)
    }
}
