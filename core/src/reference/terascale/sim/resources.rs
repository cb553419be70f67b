//! What the numbers of banks, resources, samplers and RATs stand for.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::{Run, World, fault};
use crate::device::{Binding, Cause};

/// A piece of memory that a program can reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Store {
    Uniform(Binding),
    PushConstants,
    Storage(Binding),
    Texture(Binding),
    Image(Binding),
    Driver,
    Data,
    Ring,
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
    pub data: Vec<u8>,
    pub ring: Vec<u8>,
    pub lds: Vec<u8>,
}

pub fn bound<T: Copy>(table: &BTreeMap<usize, T>, what: &str, number: usize) -> Result<T, Cause> {
    table.get(&number).copied().ok_or_else(|| fault(format_args!("{what} {number} is not bound")))
}

impl World<'_> {
    pub(super) fn bytes(&self, store: Store) -> Result<&[u8], Cause> {
        let unbound = |what, binding| Cause::Unbound { what, binding };
        Ok(match store {
            Store::Uniform(at) => {
                self.device.uniform_buffers.get(&at).ok_or(unbound("uniform buffer", at))?
            }
            Store::Storage(at) => {
                self.device.storage_buffers.get(&at).ok_or(unbound("storage buffer", at))?
            }
            Store::PushConstants => &self.device.push_constants,
            Store::Driver => &self.memories.driver,
            Store::Data => &self.memories.data,
            Store::Ring => &self.memories.ring,
            _ => return Err(fault("the resource is not a buffer")),
        })
    }

    /// Past the end of its buffer a constant is zero.
    fn constant(&self, store: Store, vector: u32, channel: usize) -> Result<u32, Cause> {
        let word = self.bytes(store)?.as_chunks().0.get(4 * vector as usize + channel);
        Ok(word.map_or(0, |&bytes| u32::from_le_bytes(bytes)))
    }
}

impl Run<'_, '_> {
    pub(super) fn bank_constant(
        &self,
        bank: usize,
        vector: u32,
        channel: usize,
    ) -> Result<u32, Cause> {
        self.world.constant(bound(&self.machine.resources.banks, "bank", bank)?, vector, channel)
    }

    pub(super) fn file_constant(&self, vector: u8, channel: usize) -> Result<u32, Cause> {
        let store = self.machine.resources.constant_file;
        let store = store.ok_or_else(|| fault("the constant file is not loaded"))?;
        self.world.constant(store, vector.into(), channel)
    }
}
