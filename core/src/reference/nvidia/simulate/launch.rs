//! Raw compute kernels, with their arguments where CUDA puts them.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::block::{Block, Grid};
use super::fault;
use super::host::{Resources, buffer_address, buffer_at};
use super::kernel::{Kernel, Limits};
use crate::chip::nvidia::{Size, Space};
use crate::chip::{Isa, Target};
use crate::reference::trace::{Access, Tracer};
use crate::reference::world::{Cause, TextureUnit, Trap};

/// Byte offsets in bank 0, as ptxas's code reads them.
struct Layout {
    /// The generic addresses of shared memory, and then of local memory.
    windows: usize,
    block_size: usize,
    grid_size: usize,
    stack_pointer: usize,
}

const MAXWELL: Layout =
    Layout { windows: 0, block_size: 0x8, grid_size: 0x14, stack_pointer: 0x20 };
const KEPLER: Layout =
    Layout { windows: 0x20, block_size: 0x28, grid_size: 0x34, stack_pointer: 0x44 };
const ARGUMENTS: usize = 0x140;

/// ptxas takes each window to have this size and alignment, and to lie in the lowest 4 GiB.
const WINDOW_BYTES: u32 = 1 << 24;
const WINDOWS: [(Space, u32); 2] = [(Space::Shared, 0xfe00_0000), (Space::Local, 0xfc00_0000)];

/// `LDG` on `sm35` is a `TEX` of one of the first slots, which its size chooses.
const MEMORY_TEXTURES: [Size; 7] =
    [Size::U8, Size::S8, Size::U16, Size::S16, Size::B32, Size::B64, Size::B128];

#[derive(Clone, Debug)]
pub struct Launch<'a> {
    pub target: Target,
    pub code: &'a [u8],
    pub grid: Grid,
    pub block: [u32; 3],
    pub limits: Limits,
    /// The constant banks. Bank 0 is made from the arguments, unless it is here.
    pub banks: BTreeMap<u32, Vec<u8>>,
}

struct Memory<'a> {
    isa: Isa,
    banks: BTreeMap<u32, Vec<u8>>,
    buffers: &'a mut [Vec<u8>],
}

impl Memory<'_> {
    fn bytes(&mut self, address: u64, count: usize) -> Result<&mut [u8], Cause> {
        buffer_at(address)
            .and_then(|(index, offset)| {
                self.buffers.get_mut(index)?.get_mut(offset..)?.get_mut(..count)
            })
            .ok_or(Cause::OutOfRange { what: "global memory", index: address })
    }
}

impl TextureUnit for Memory<'_> {}

impl Resources for Memory<'_> {
    fn bank(&self, bank: u8) -> Result<&[u8], Cause> {
        let bytes = self
            .banks
            .get(&bank.into())
            .ok_or_else(|| fault!("constant bank {bank} is not bound"))?;
        Ok(bytes)
    }

    fn window_at(&self, address: u64) -> Option<(Space, u64)> {
        WINDOWS.into_iter().find_map(|(space, start)| {
            let offset = address.checked_sub(start.into())?;
            (offset < WINDOW_BYTES.into()).then_some((space, offset))
        })
    }

    fn memory_texture(&self, slot: u16) -> Option<Size> {
        MEMORY_TEXTURES.get(usize::from(slot)).copied().filter(|_| self.isa == Isa::Sm35)
    }

    fn read(&mut self, Access { address, .. }: Access, bytes: &mut [u8]) -> Result<(), Cause> {
        bytes.copy_from_slice(self.bytes(address, bytes.len())?);
        Ok(())
    }

    fn write(&mut self, Access { address, .. }: Access, bytes: &[u8]) -> Result<(), Cause> {
        self.bytes(address, bytes.len())?.copy_from_slice(bytes);
        Ok(())
    }
}

impl Launch<'_> {
    /// Runs the kernel with a pointer to each of `buffers` as its arguments.
    pub fn run(self, buffers: &mut [Vec<u8>]) -> Result<(), Trap> {
        self.run_traced(buffers, None)
    }

    pub fn run_traced(
        mut self,
        buffers: &mut [Vec<u8>],
        tracer: Option<Tracer>,
    ) -> Result<(), Trap> {
        // The stack grows down from an aligned top.
        self.limits.local_bytes = self.limits.local_bytes.saturating_add(15) & !15;
        let mut kernel = Kernel::new(self.target.isa, self.code, self.limits.clone())?;
        (kernel.tracer, kernel.fixed_point_angles) = (tracer, true);
        let parameters = self.parameters(buffers.len());
        self.banks.entry(0).or_insert(parameters);
        let mut memory = Memory { isa: self.target.isa, banks: self.banks, buffers };
        Block::new(&kernel, self.block)?.run(&kernel, &mut memory, self.grid)
    }

    fn parameters(&self, buffers: usize) -> Vec<u8> {
        let mut bank = Vec::new();
        let layout = if self.target.isa.is_kepler() { KEPLER } else { MAXWELL };
        for (offset, words) in [
            (layout.windows, &WINDOWS.map(|(_, start)| start)[..]),
            (layout.block_size, &self.block),
            (layout.grid_size, &self.grid.blocks),
            (layout.stack_pointer, &[self.limits.local_bytes]),
        ] {
            bank.resize(offset, 0);
            bank.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        }
        bank.resize(ARGUMENTS, 0);
        bank.extend((0..buffers).flat_map(|index| buffer_address(index).to_le_bytes()));
        bank
    }
}
