//! Raw compute kernels, with their arguments where CUDA puts them.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::block::{Block, Grid};
use super::fault;
use super::host::{Resources, buffer_address, buffer_at};
use super::kernel::{Kernel, Limits};
use crate::chip::Target;
use crate::reference::trace::{Access, Tracer};
use crate::reference::world::{Cause, TextureUnit, Trap};

/// Byte offsets in bank 0.
const BLOCK_SIZE: usize = 0x8;
const GRID_SIZE: usize = 0x14;
const STACK_POINTER: usize = 0x20;
const ARGUMENTS: usize = 0x140;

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
        let mut memory = Memory { banks: self.banks, buffers };
        Block::new(&kernel, self.block)?.run(&kernel, &mut memory, self.grid)
    }

    fn parameters(&self, buffers: usize) -> Vec<u8> {
        let mut bank = Vec::new();
        let sizes = [(BLOCK_SIZE, &self.block[..]), (GRID_SIZE, &self.grid.blocks)];
        for (offset, words) in
            sizes.into_iter().chain([(STACK_POINTER, &[self.limits.local_bytes][..])])
        {
            bank.resize(offset, 0);
            bank.extend(words.iter().flat_map(|word| word.to_le_bytes()));
        }
        bank.resize(ARGUMENTS, 0);
        bank.extend((0..buffers).flat_map(|index| buffer_address(index).to_le_bytes()));
        bank
    }
}
